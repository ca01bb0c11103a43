# A request for a held resource waits. The highest priority is granted, and the longest waiting
# among equals.
spec priority extends fifo
retracts no-overtaking
promises priority-order

state held(holder)
  waiting highest(waiters)
  hand-over: free holder with p = highest(waiters) -> grant p, remove p from waiters, goto held(p)
