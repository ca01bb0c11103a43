# As preemptive, and a holder that ignores the rescind for a set number of ticks is revoked.
spec lease extends preemptive
param ticks = 3 at least 1  # the revoke comes with this tick after the rescind

state held(holder)
  counter ticks-left up to ticks
  preempt: request p if p outranks holder and rescinds = 0
    -> rescind holder, increment rescinds, set ticks-left to ticks, add p to waiters
  count-down: tick if ticks-left > 1 -> decrement ticks-left
  evict: tick with p = highest(waiters) if ticks-left = 1
    -> revoke holder, grant p, remove p from waiters, goto held(p)
  expire: tick if ticks-left = 1 -> revoke holder, goto freed
