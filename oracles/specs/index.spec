# The rover's protocol (Neyzov, 2026). A request for a held resource is denied, unless it
# outranks the holder: then the holder is rescinded and that one requester waits.
spec index
priority-levels 2 else preemptive
param invalid-number = ignore
promises mutual-exclusion, availability, progress, response

state freed
  request i -> grant i, goto busy_i(i)
  free i    -> ignore

state busy_i(i)
  owner i
  request i -> ignore
  free i    -> goto freed
  preempt: request j if j outranks i -> rescind i, goto wait_j(i, j)
  request j -> deny j
  free j    -> ignore

state wait_j(i, j)
  owner i
  waiting j
  request i -> ignore
  free i    -> grant j, goto busy_j(i, j)
  request j -> ignore
  free j    -> goto cancel_j(i, j)
  request k -> deny k
  free k    -> ignore

state busy_j(i, j)
  owner j
  request i -> deny i
  free i    -> ignore
  request j -> ignore
  free j    -> goto freed
  request k -> deny k
  free k    -> ignore

state cancel_j(i, j)
  owner i
  request i -> ignore
  free i    -> goto freed
  request j -> goto wait_j(i, j)
  free j    -> ignore
  request k -> deny k
  free k    -> ignore

# The paper's properties of the core.
claim phi1 "after a grant to i, nobody is granted until i frees":
  G(grant(i) -> X(!grant(anyone) W free(i)))
claim phi2 "after a grant to j, nobody is granted until j frees":
  G(grant(j) -> X(!grant(anyone) W free(j)))
claim phi3 "a request for a free resource is granted":
  G(freed & X request(anyone) -> X grant(i))
claim phi4 "a request that outranks i is granted, if i frees and j does not withdraw":
  G F free(i) & G !free(j) -> G(busy_i & X(request(j) & j outranks i) -> X F grant(j))
