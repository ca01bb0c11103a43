//! Threads that call one arbiter at the same moment.

use crate::ReplyBuffer;
use arbcheck_oracles::referee::Call;
use arbcheck_oracles::{Input, Status};
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::{hint, thread};

/// A waiting thread spins this often, so that all start within nanoseconds, before it gives way.
const SPINS: usize = 400;
/// It gives way this often before it sleeps.
const YIELDS: usize = 50;

/// Sends a request or a free to the live arbiter, from any thread.
pub type Shared = Arc<dyn Fn(Input, &mut ReplyBuffer) -> Status + Send + Sync>;

/// What the threads of one group have in common.
struct Group {
    send: Shared,
    work: Vec<(usize, Input)>,
    /// The threads that are not at the start yet.
    absent: AtomicUsize,
    clock: AtomicU64,
    /// Varies which thread is a little ahead.
    round: usize,
}

/// A thread's calls with their places in the group, or the message of its panic.
type Share = Result<Vec<(usize, Call)>, String>;

/// Threads that are started once and kept for many groups of calls. The caller is thread 0.
#[derive(Default)]
pub struct Crew {
    hands: Vec<(Sender<Arc<Group>>, Receiver<Share>)>,
    replies: ReplyBuffer,
    rounds: usize,
}

impl Crew {
    /// Makes each input from the thread beside it, and returns the calls in the same order.
    ///
    /// # Panics
    /// If the arbiter does, on any thread.
    pub fn call(&mut self, send: &Shared, work: &[(usize, Input)]) -> Vec<Call> {
        let threads = work.iter().map(|&(thread, _)| thread + 1).max().unwrap_or(1);
        while self.hands.len() + 1 < threads {
            self.hire();
        }
        self.rounds += 1;
        let group = Arc::new(Group {
            send: send.clone(),
            work: work.into(),
            absent: threads.into(),
            clock: 0.into(),
            round: self.rounds,
        });
        let hands = &self.hands[..threads - 1];
        hands
            .iter()
            .for_each(|(groups, _)| groups.send(group.clone()).expect("a thread lives as long as its crew"));
        let mut calls = group.play(0, &mut self.replies);
        for (_, shares) in hands {
            let share = receive(shares).expect("a thread lives as long as its crew");
            calls.extend(share.unwrap_or_else(|message| resume_unwind(Box::new(message))));
        }
        calls.sort_unstable_by_key(|&(place, _)| place);
        calls.into_iter().map(|(_, call)| call).collect()
    }

    fn hire(&mut self) {
        let ((to_hand, groups), (shares, from_hand)) = (channel::<Arc<Group>>(), channel());
        let thread = self.hands.len() + 1;
        thread::spawn(move || {
            let mut replies = ReplyBuffer::new();
            while let Some(group) = receive(&groups)
                && shares.send(crate::catch_panic(|| group.play(thread, &mut replies))).is_ok()
            {}
        });
        self.hands.push((to_hand, from_hand));
    }
}

impl Group {
    fn play(&self, thread: usize, replies: &mut ReplyBuffer) -> Vec<(usize, Call)> {
        let mut calls = Vec::with_capacity(self.work.len());
        self.absent.fetch_sub(1, SeqCst);
        (0..).take_while(|_| self.absent.load(SeqCst) > 0).for_each(pause);
        (0..(self.round >> (2 * (thread % 4))) % 4 * 2).for_each(|_| hint::spin_loop());
        for (place, &(_, input)) in self.work.iter().enumerate().filter(|(_, work)| work.0 == thread) {
            replies.clear();
            let start = self.clock.fetch_add(1, SeqCst);
            let status = (self.send)(input, replies);
            let end = self.clock.fetch_add(1, SeqCst);
            calls.push((place, Call { input, start, end, status, replies: replies.as_slice().into() }));
        }
        calls
    }
}

fn pause(round: usize) {
    if round < SPINS { hint::spin_loop() } else { thread::yield_now() }
}

/// Waking from sleep takes far longer than a group of calls, so it is put off.
fn receive<T>(from: &Receiver<T>) -> Option<T> {
    let early = (0..SPINS + YIELDS).find_map(|round| from.try_recv().inspect_err(|_| pause(round)).ok());
    early.or_else(|| from.recv().ok())
}
