# As priority, and the holder is rescinded when a waiter outranks it. That happens at most once
# in a hold, and the rescind stands if the waiter withdraws.
spec preemptive extends priority
promises progress if capacity = unbounded

state held(holder)
  counter rescinds up to 1
  preempt before wait: request p if p outranks holder and rescinds = 0
    -> rescind holder, increment rescinds, add p to waiters
