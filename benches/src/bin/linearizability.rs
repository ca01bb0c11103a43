//! Times arbcheck's linearizability checker beside stateright's, on the same histories.
//!
//!     cargo run --release --manifest-path benches/Cargo.toml --bin linearizability
//!
//! Both step the same compiled spec, on one resource, so only the searches differ. arbcheck's time
//! also has its monitors.

#[path = "../../../oracles/tests/histories/mod.rs"]
mod histories;

use arbcheck_oracles::referee::{Channel, Delivery, Referee};
use arbcheck_oracles::spec::{Outcomes, State};
use arbcheck_oracles::{Input, Reply, Status};
use histories::{Generator, History, Model, judge};
use stateright::semantics::{ConsistencyTester, LinearizabilityTester, SequentialSpec};
use std::cell::RefCell;
use std::time::Instant;

const HISTORIES: usize = 100;
/// Threads, and the calls that they make between them. The last takes minutes to reject.
const SIZES: [(u32, usize); 4] = [(2, 8), (4, 8), (4, 16), (8, 12)];

#[derive(Clone)]
struct Reference<'a> {
    model: &'a Model,
    states: Vec<State>,
    scratch: &'a RefCell<Outcomes>,
}

impl SequentialSpec for Reference<'_> {
    type Op = Input;
    /// `None` for an input that the spec forbids.
    type Ret = Option<(Status, Vec<Reply>)>;

    fn invoke(&mut self, input: &Input) -> Self::Ret {
        let replies = self.model.apply(&mut self.states, *input, &mut self.scratch.borrow_mut())?;
        Some((Status::OK, replies))
    }
}

/// A tester that has been told the history. That is not timed.
fn tester<'a>(reference: Reference<'a>, history: &History) -> LinearizabilityTester<i32, Reference<'a>> {
    let mut events: Vec<_> =
        history.iter().flatten().flat_map(|call| [(call.start, call), (call.end, call)]).collect();
    events.sort_by_key(|&(time, _)| time);
    let mut tester = LinearizabilityTester::new(reference);
    for (time, call) in events {
        let thread = call.input.process;
        let noted = match time == call.start {
            true => tester.on_invoke(thread, call.input),
            false => tester.on_return(thread, Some((call.status, call.replies.clone()))),
        };
        noted.expect("a thread makes one call at a time");
    }
    tester
}

/// The verdicts, and the microseconds for each in the fastest of three passes.
fn time<T>(items: &[T], mut decide: impl FnMut(&T) -> Option<bool>) -> (Vec<Option<bool>>, f64) {
    let pass = |_| {
        let start = Instant::now();
        (items.iter().map(&mut decide).collect(), start.elapsed().as_secs_f64() * 1e6 / items.len() as f64)
    };
    (0..3).map(pass).min_by(|a, b| a.1.total_cmp(&b.1)).expect("there are three")
}

/// The microseconds that arbcheck and stateright take for a history.
fn measure(model: &Model, calls: usize, spoilt: bool) -> (f64, f64) {
    let mut generator = Generator::new(model, 1);
    let mut histories: Vec<_> = (0..HISTORIES).map(|_| generator.history(&[calls])).collect();
    if spoilt {
        histories.iter_mut().for_each(|history| generator.spoil(history));
    }
    let mut referee = Referee::new(&model.spec, &model.topology);
    let mut channel = Channel::new(&mut referee, Delivery::Threads).without_blame(&referee);
    let (our_verdicts, ours) = time(&histories, |history| judge(&mut channel, &mut referee, history));

    let reference = Reference { model, states: model.initial(), scratch: &RefCell::default() };
    let testers: Vec<_> = histories.iter().map(|history| tester(reference.clone(), history)).collect();
    let (their_verdicts, theirs) = time(&testers, |tester| Some(tester.is_consistent()));
    assert_eq!(our_verdicts, their_verdicts);
    (ours, theirs)
}

fn main() {
    println!("| spec | threads | calls | histories | arbcheck, µs | stateright, µs | ratio |");
    println!("|---|--:|--:|---|--:|--:|--:|");
    for (kind, spoilt, sizes) in
        [("linearizable", false, &SIZES[..]), ("one answer changed", true, &SIZES[..3])]
    {
        for spec in ["index", "fifo"] {
            for &(threads, calls) in sizes {
                let (ours, theirs) = measure(&Model::new(spec, threads, 1), calls, spoilt);
                let ratio = theirs / ours;
                println!("| {spec} | {threads} | {calls} | {kind} | {ours:.1} | {theirs:.1} | {ratio:.2} |");
            }
        }
    }
}
