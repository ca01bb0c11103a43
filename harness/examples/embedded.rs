//! Firmware as it is usually written: `core` only, sizes fixed by const generics, enums for tasks
//! and devices, and one static instance. `cargo run --example embedded` checks it unchanged.
#![no_std]

/// The code that ships. It knows nothing of arbcheck.
mod firmware {
    use core::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};

    /// In rising order of urgency.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub enum Task {
        Logger,
        Science,
        Drive,
        Safety,
    }

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub enum Device {
        Arm,
        Radio,
    }

    pub static DEVICES: Bank<4, 2> = Bank::new();

    const NOBODY: u8 = u8::MAX;

    /// Gives each device to the most urgent task that waits. Call it with interrupts masked.
    pub struct Bank<const TASKS: usize, const DEVICES: usize> {
        holders: [AtomicU8; DEVICES],
        wanted: [[AtomicBool; TASKS]; DEVICES],
    }

    impl<const TASKS: usize, const DEVICES: usize> Bank<TASKS, DEVICES> {
        const fn new() -> Self {
            Self {
                holders: [const { AtomicU8::new(NOBODY) }; DEVICES],
                wanted: [const { [const { AtomicBool::new(false) }; TASKS] }; DEVICES],
            }
        }

        pub fn reset(&self) {
            self.holders.iter().for_each(|holder| holder.store(NOBODY, Relaxed));
            self.wanted.as_flattened().iter().for_each(|flag| flag.store(false, Relaxed));
        }

        /// Records whether a task wants a device, and returns the number of a new holder.
        pub fn set(&self, task: Task, device: Device, wants: bool) -> Option<usize> {
            let (holder, wanted) = (&self.holders[device as usize], &self.wanted[device as usize]);
            wanted[task as usize].store(wants, Relaxed);
            if wanted.get(usize::from(holder.load(Relaxed))).is_some_and(|flag| flag.load(Relaxed)) {
                return None;
            }
            let next = wanted.iter().rposition(|flag| flag.load(Relaxed));
            holder.store(next.map_or(NOBODY, |next| next as u8), Relaxed);
            next
        }
    }
}

// The rest runs on the host, and in a real project lives under `tests/`.
extern crate std;

use arbcheck::{Arbiter, Check, Enumerated, Replies, Status};
use firmware::{DEVICES, Device, Task};

// The enums fix the topology, and their names appear in traces.
impl Enumerated for Task {
    const ALL: &[Self] = &[Self::Logger, Self::Science, Self::Drive, Self::Safety];
}

impl Enumerated for Device {
    const ALL: &[Self] = &[Self::Arm, Self::Radio];
}

/// Stands for the static instance.
struct Firmware;

fn send(task: Task, device: Device, wants: bool, replies: &mut Replies<Firmware>) -> Status {
    if let Some(holder) = DEVICES.set(task, device, wants) {
        replies.grant(Task::ALL[holder], device);
    }
    Status::OK
}

impl Arbiter for Firmware {
    type Process = Task;
    type Resource = Device;

    const PRIORITIES: Option<&[u32]> = Some(&[1, 2, 3, 4]);

    fn request(&mut self, task: Task, device: Device, replies: &mut Replies<Self>) -> Status {
        send(task, device, true, replies)
    }

    fn free(&mut self, task: Task, device: Device, replies: &mut Replies<Self>) -> Status {
        send(task, device, false, replies)
    }
}

/// A worker has one arbiter at a time, so each may reuse the static storage.
fn check() -> Check<'static> {
    let restart = |_: &_| {
        DEVICES.reset();
        Firmware
    };
    arbcheck::arbiter(restart).spec("priority")
}

fn main() {
    std::print!("{}", check().assert_conforms());
}

#[test]
fn the_firmware_conforms() {
    check().seed(1).assert_conforms();
}
