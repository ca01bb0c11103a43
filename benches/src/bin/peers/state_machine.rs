//! The proptest-state-machine harness that one would write for an index arbiter.
//!
//! It has every advantage: no fork, no time-out, no monitors, and a model that never allocates.

use crate::library::{Answer, Arbiter, DENY, GRANT, Input, Library, PRIORITIES, RESCIND, RESOURCES};
use anyhow::{Result, anyhow};
use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};
use proptest_state_machine::{ReferenceStateMachine, StateMachineTest};
use std::cell::Cell;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

const MEAN_CASE_LENGTH: usize = 100;

/// `init_test` takes no context.
static LIBRARY: OnceLock<Library> = OnceLock::new();

#[derive(Clone, Copy, Debug, Default)]
enum Resource {
    #[default]
    Freed,
    Busy(u8),
    Contested {
        holder: u8,
        challenger: u8,
        waits: bool,
    },
}

impl Resource {
    /// The next state, and the kind and receiver of the reply.
    fn step(self, Input { is_free, process, .. }: Input) -> (Self, Option<(u32, u8)>) {
        use Resource::*;
        let outranks = |holder: u8| PRIORITIES[usize::from(process)] > PRIORITIES[usize::from(holder)];
        match (self, is_free) {
            (Freed, false) => (Busy(process), Some((GRANT, process))),
            (Contested { holder, challenger, waits: true }, true) if process == holder => {
                (Busy(challenger), Some((GRANT, challenger)))
            }
            (Busy(holder) | Contested { holder, .. }, _) if process == holder => {
                (if is_free { Freed } else { self }, None)
            }
            (Contested { holder, challenger, .. }, _) if process == challenger => {
                (Contested { holder, challenger, waits: !is_free }, None)
            }
            (Busy(holder), false) if outranks(holder) => {
                (Contested { holder, challenger: process, waits: true }, Some((RESCIND, holder)))
            }
            (_, false) => (self, Some((DENY, process))),
            (_, true) => (self, None),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    resources: [Resource; RESOURCES],
    expected: Answer,
}

impl ReferenceStateMachine for Model {
    type State = Self;
    type Transition = Input;

    fn init_state() -> BoxedStrategy<Self> {
        Just(Self::default()).boxed()
    }

    fn transitions(_: &Self) -> BoxedStrategy<Input> {
        (any::<bool>(), 0..PRIORITIES.len() as u8, 0..RESOURCES as u8)
            .prop_map(|(is_free, process, resource)| Input { is_free, process, resource })
            .boxed()
    }

    fn apply(mut model: Self, &input: &Input) -> Self {
        let resource = &mut model.resources[usize::from(input.resource)];
        let (next, reply) = resource.step(input);
        *resource = next;
        model.expected = reply.map_or_else(Answer::default, |(kind, process)| Answer {
            status: 0,
            replies: 1,
            last: (kind, process.into(), input.resource.into()),
        });
        model
    }
}

impl StateMachineTest for Arbiter {
    type SystemUnderTest = Self;
    type Reference = Model;

    fn init_test(_: &Model) -> Self {
        LIBRARY.wait().create().unwrap()
    }

    fn apply(mut arbiter: Self, model: &Model, input: Input) -> Self {
        assert_eq!(arbiter.send(input), model.expected);
        arbiter
    }
}

pub fn run(library: Library, steps: u64) -> Result<(u64, Duration)> {
    LIBRARY.get_or_init(|| library);
    let cases = steps.div_ceil(MEAN_CASE_LENGTH as u64).try_into()?;
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    let strategy = Model::sequential_strategy(1..2 * MEAN_CASE_LENGTH);
    let sent = Cell::new(0);

    let start = Instant::now();
    TestRunner::new(config.clone())
        .run(&strategy, |(model, inputs, seen)| {
            sent.set(sent.get() + inputs.len() as u64);
            Arbiter::test_sequential(config.clone(), model, inputs, seen);
            Ok(())
        })
        .map_err(|failure| anyhow!("{failure}"))?;
    Ok((sent.get(), start.elapsed()))
}
