# A request for a held resource waits. The first waiter after the holder is granted, in cyclic
# order of process numbers.
spec round-robin extends fifo
retracts no-overtaking
promises bounded-overtaking
set waiters

state held(holder)
  waiting next-after(holder, waiters)
  hand-over: free holder with p = next-after(holder, waiters)
    -> grant p, remove p from waiters, goto held(p)
