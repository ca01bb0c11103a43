# A request for a held resource waits. The holder's free leaves the resource free, and any one
# waiter is granted by quiescence. Until then a newcomer may take it.
spec any extends fifo
retracts no-overtaking
set waiters

state freed
  waiting any
  woken-repeats:   request p if p in waiters -> repeated-request
  woken-withdraws: free p if withdrawal and p in waiters -> remove p from waiters
  hand-over:       internal for p in waiters -> grant p, remove p from waiters, goto held(p)

state held(holder)
  waiting any
