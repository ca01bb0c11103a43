# A request for a held resource waits, and the longest waiting is granted.
spec fifo
param capacity = unbounded       # how many may wait
param full = deny                # the answer to one more
param withdrawal = yes           # a waiter's free ends its wait
param misuse = forbid            # the default of the next three
param repeated-request = misuse  # a request by the holder or a waiter
param stray-free = misuse        # a free that ends neither a hold nor a wait
param invalid-number = misuse    # a process or resource that does not exist
promises mutual-exclusion, availability, response, no-overtaking
queue waiters

state freed
  take:           request p -> grant p, goto held(p)
  free-unheld:    free p -> stray-free

state held(holder)
  owner holder
  waiting first(waiters)
  holder-repeats: request holder -> repeated-request
  overflow:       request p if size(waiters) >= capacity -> full
  waiter-repeats before overflow: request p if p in waiters -> repeated-request
  wait:           request p -> add p to waiters
  hand-over:      free holder with p = first(waiters) -> grant p, remove p from waiters, goto held(p)
  release:        free holder -> goto freed
  withdraw:       free p if withdrawal and p in waiters -> remove p from waiters
  free-by-other:  free p -> stray-free
