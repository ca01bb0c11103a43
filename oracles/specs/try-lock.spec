# A request for a held resource is denied. Nobody waits.
spec try-lock
param full = deny                # the answer to a request for a held resource
param misuse = forbid            # the default of the next three
param repeated-request = misuse  # a request by the holder
param stray-free = misuse        # a free by anyone but the holder
param invalid-number = misuse    # a process or resource that does not exist
promises mutual-exclusion, availability, response

state freed
  take:           request p -> grant p, goto held(p)
  free-unheld:    free p -> stray-free

state held(holder)
  owner holder
  holder-repeats: request holder -> repeated-request
  overflow:       request p -> full
  release:        free holder -> goto freed
  free-by-other:  free p -> stray-free
