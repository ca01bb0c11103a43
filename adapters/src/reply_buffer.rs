//! Collects the replies to one call, and stops a call that never stops replying.

use arbcheck_oracles::Reply;
use std::mem::MaybeUninit;

/// The replies to one call, in order.
pub struct ReplyBuffer {
    slots: Box<[MaybeUninit<Reply>]>,
    /// Counts on past the capacity. The slots below it are initialised.
    pushed: usize,
}

impl ReplyBuffer {
    /// The most replies that are kept.
    pub const CAPACITY: usize = 1 << 17;
    /// A call that emits this many is taken never to return.
    const ENDLESS: usize = 2 * Self::CAPACITY;

    /// An empty buffer.
    pub fn new() -> Self {
        Self { slots: Box::new_uninit_slice(Self::CAPACITY), pushed: 0 }
    }

    /// Forgets the replies, and any flood.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.pushed = 0;
    }

    /// Appends a reply. Past the capacity it is dropped, and the buffer is flooded.
    ///
    /// # Panics
    /// At twice the capacity. A worker ends instead, as [`crate::Ending::Flooded`].
    #[inline(always)]
    pub fn push(&mut self, reply: Reply) {
        if self.pushed < Self::CAPACITY {
            self.slots[self.pushed] = MaybeUninit::new(reply);
        } else if self.pushed >= Self::ENDLESS {
            stop_endless_stream();
        }
        self.pushed += 1;
    }

    /// The replies that were kept.
    #[inline(always)]
    pub fn as_slice(&self) -> &[Reply] {
        let kept = if self.flooded() { Self::CAPACITY } else { self.pushed };
        // SAFETY: `push` has initialised the first `kept` slots.
        unsafe { &*std::ptr::slice_from_raw_parts(&raw const *self.slots as *const Reply, kept) }
    }

    /// Whether replies were dropped.
    #[inline(always)]
    pub fn flooded(&self) -> bool {
        self.pushed > Self::CAPACITY
    }
}

impl Default for ReplyBuffer {
    fn default() -> Self {
        Self::new()
    }
}

#[cold]
fn stop_endless_stream() -> ! {
    crate::isolation::end_worker_as_flooded();
    panic!("the arbiter emitted {} replies in one call without returning", ReplyBuffer::ENDLESS)
}
