//! Drives a Rust lock as an arbiter, with no runtime: a request is a future, and a hold is a guard.

use crate::native::without_modules;
use crate::{Driver, Error, NOBODY, ReplyBuffer, Subject, Traits};
use arbcheck_oracles::{Input, InputKind, Probe, Reply, ReplyKind, Status, Topology};
use std::any::type_name;
use std::collections::{BTreeMap, VecDeque};
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::task::{Context, Poll, Wake, Waker};

/// One lock for each resource.
///
/// Locks are leaked, so that futures and guards may borrow them. A worker's life bounds the leak.
pub struct Locks<M, A> {
    /// Makes an unlocked lock.
    pub make: M,
    /// Asks for the lock. `None` is a denial.
    pub acquire: A,
    /// Whether a future may be pending.
    pub waits: bool,
}

impl<M, A, L, F, G> Subject for Locks<M, A>
where
    M: Fn() -> L,
    A: Fn(&'static L) -> F,
    L: 'static,
    F: Future<Output = Option<G>> + 'static,
    G: 'static,
{
    fn name(&self) -> String {
        without_modules(type_name::<L>())
    }

    fn open(&self) -> Result<Box<dyn Driver + '_>, Error> {
        Ok(Box::new(Executor {
            subject: self,
            processes: 0,
            locks: Vec::new(),
            tasks: BTreeMap::new(),
            woken: Arc::default(),
        }))
    }

    fn captures(&self) -> bool {
        size_of::<M>() + size_of::<A>() != 0
    }
}

/// A process and a resource.
type Key = (i32, i32);
type RunQueue = Mutex<VecDeque<Arc<Signal>>>;

/// One waker of one task. Only a task's latest waker has any effect, as `Future::poll` specifies.
struct Signal {
    task: Key,
    woken: AtomicBool,
    queue: Weak<RunQueue>,
}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        if !self.woken.swap(true, SeqCst)
            && let Some(queue) = self.queue.upgrade()
        {
            queue.lock().unwrap_or_else(PoisonError::into_inner).push_back(self);
        }
    }
}

enum Task<F, G> {
    Waiting(Pin<Box<F>>, Arc<Signal>),
    Holding { _guard: G },
}

struct Executor<'a, M, A, L: 'static, F, G> {
    subject: &'a Locks<M, A>,
    processes: usize,
    locks: Vec<Option<&'static L>>,
    tasks: BTreeMap<Key, Task<F, G>>,
    woken: Arc<RunQueue>,
}

impl<M, A, L, F: Future<Output = Option<G>>, G> Executor<'_, M, A, L, F, G> {
    fn signal(&self, task: Key) -> Arc<Signal> {
        Arc::new(Signal { task, woken: false.into(), queue: Arc::downgrade(&self.woken) })
    }

    fn woken_signal(&self, task: Key) -> Option<&Arc<Signal>> {
        match self.tasks.get(&task) {
            Some(Task::Waiting(_, signal)) if signal.woken.load(SeqCst) => Some(signal),
            _ => None,
        }
    }

    /// The task that has been woken for longest.
    fn next_woken(&self) -> Option<Key> {
        let mut queue = self.woken.lock().unwrap_or_else(PoisonError::into_inner);
        let is_current =
            |signal: &Arc<Signal>| self.woken_signal(signal.task).is_some_and(|own| Arc::ptr_eq(own, signal));
        std::iter::from_fn(|| queue.pop_front()).find(is_current).map(|signal| signal.task)
    }

    fn poll(&mut self, task: Key, replies: &mut ReplyBuffer) {
        let Some(Task::Waiting(future, signal)) = self.tasks.get_mut(&task) else { return };
        signal.woken.store(false, SeqCst);
        let Poll::Ready(guard) = future.as_mut().poll(&mut Context::from_waker(&Waker::from(signal.clone())))
        else {
            return;
        };
        let kind = if guard.is_some() { ReplyKind::GRANT } else { ReplyKind::DENY };
        replies.push(Reply { kind, process: task.0, resource: task.1 });
        self.tasks.remove(&task);
        self.tasks.extend(guard.map(|_guard| (task, Task::Holding { _guard })));
    }
}

impl<M, A, L, F, G> Driver for Executor<'_, M, A, L, F, G>
where
    M: Fn() -> L,
    A: Fn(&'static L) -> F,
    F: Future<Output = Option<G>>,
{
    fn traits(&self) -> Traits {
        Traits {
            deferred: self.subject.waits,
            tasks: self.subject.waits,
            restricted: true,
            ..Traits::default()
        }
    }

    fn create(&mut self, topology: &Topology) -> bool {
        self.destroy();
        (self.processes, self.locks) = (topology.processes(), vec![None; topology.resources()]);
        true
    }

    fn destroy(&mut self) {
        self.tasks.clear();
        self.woken.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }

    fn can_send(&self, Input { kind, process, resource }: Input) -> bool {
        let task = self.tasks.get(&(process, resource));
        match kind {
            InputKind::Request => {
                task.is_none()
                    && (process as usize) < self.processes
                    && (resource as usize) < self.locks.len()
            }
            InputKind::Free => task.is_some(),
            InputKind::Resume => self.woken_signal((process, resource)).is_some(),
            InputKind::Repoll => matches!(task, Some(Task::Waiting(..))),
            _ => true,
        }
    }

    fn send(&mut self, Input { kind, process, resource }: Input, replies: &mut ReplyBuffer) -> Status {
        let mut task = (process, resource);
        match kind {
            InputKind::Request => {
                let lock = *self.locks[resource as usize]
                    .get_or_insert_with(|| Box::leak(Box::new((self.subject.make)())));
                self.tasks
                    .insert(task, Task::Waiting(Box::pin((self.subject.acquire)(lock)), self.signal(task)));
            }
            InputKind::Free => drop(self.tasks.remove(&task)),
            InputKind::Repoll => {
                let fresh = self.signal(task);
                if let Some(Task::Waiting(_, signal)) = self.tasks.get_mut(&task) {
                    *signal = fresh;
                }
            }
            InputKind::Resume => {}
            _ => match self.next_woken() {
                Some(woken) => task = woken,
                None => return Status(0),
            },
        }
        self.poll(task, replies);
        if kind.is_call() { Status::OK } else { Status(1) }
    }

    fn probe(&mut self, _: Probe, _: i32) -> i32 {
        NOBODY
    }
}
