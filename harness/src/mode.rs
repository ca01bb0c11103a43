//! How the processes reach the arbiter.

use crate::Error;
use crate::settings::Settings;
use arbcheck_adapters::Traits;
use arbcheck_oracles::InputKind::{self, Fork, Join, Poll, React, Repoll, Resume, Settle};
use arbcheck_oracles::referee::{Channel, Delivery};
use arbcheck_oracles::spec::Spec;

#[derive(Clone, Copy)]
pub(crate) struct Mode {
    /// `None` if each call is answered before the next is made.
    pub delivery: Option<Delivery>,
    pub threads: usize,
    /// Processes may free from inside a reply.
    pub callbacks: bool,
}

impl Mode {
    pub fn new(settings: &Settings, traits: &Traits, spec: &Spec) -> Result<Self, Error> {
        let (threads, callbacks, most) =
            (settings.threads.unwrap_or(1), settings.callbacks, Channel::MOST_CALLS);
        let refuse = |why: &str| Err(Error(why.into()));
        let delivery = match threads {
            _ if !(1..=most).contains(&threads) => {
                return Err(Error(format!("cannot call from {threads} threads: choose from 1 to {most}")));
            }
            _ if spec.has_ticks() && !traits.ticks => {
                return Err(Error(format!(
                    "the spec `{}` counts ticks, and the arbiter takes none: add `arbcheck_tick`, or its twin in Rust",
                    spec.name()
                )));
            }
            _ if callbacks && !traits.reentrant => {
                return refuse("only a C library can be called from inside its replies: leave callbacks out");
            }
            1 if traits.tasks => Some(Delivery::Tasks),
            1 if traits.deferred || callbacks => Some(Delivery::Mailbox),
            1 => None,
            _ if !traits.shareable => {
                return refuse("threads need an arbiter that they can share: start from `arbcheck::shared`");
            }
            _ if traits.deferred || callbacks || spec.has_ticks() => {
                return refuse(
                    "threads need calls that answer at once, with no polls, callbacks or ticks: check those from one thread",
                );
            }
            _ => Some(Delivery::Threads),
        };
        Ok(Self { delivery, threads, callbacks })
    }

    /// The steps that schedule the others, each as often as a walk should draw it.
    pub fn scheduling(self, traits: &Traits) -> &'static [InputKind] {
        match self.delivery {
            None => &[],
            Some(Delivery::Threads) => &[Fork, Fork, Fork, Join],
            Some(Delivery::Tasks) => &[Poll, Poll, Resume, Resume, Resume, Repoll, Repoll, Settle],
            Some(Delivery::Mailbox) if !traits.deferred => &[React],
            Some(Delivery::Mailbox) if self.callbacks => {
                &[Poll, Poll, Poll, Poll, Poll, React, React, Settle]
            }
            Some(Delivery::Mailbox) => {
                &[Poll, Poll, Poll, Poll, Poll, Poll, Poll, Poll, Poll, Poll, Poll, Settle]
            }
        }
    }
}
