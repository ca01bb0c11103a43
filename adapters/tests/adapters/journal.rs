use crate::support::grant;
use arbcheck_adapters::{Journal, Phase, ReplyBuffer, catch_panic};
use arbcheck_oracles::{Input, InputKind};

#[test]
fn a_new_run_forgets_inputs_and_keeps_messages() {
    let journal = Journal::new();
    assert_eq!(journal.phase(), Phase::Loading);
    journal.record(Input::TICK);
    journal.post(&"two\nlines");
    journal.begin(7, 900);
    journal.record(Input::free(-1, i32::MAX));
    journal.post(&"last");

    assert_eq!((journal.run(), journal.steps_before()), (7, 900));
    assert_eq!(journal.phase(), Phase::Creating);
    assert_eq!(journal.inputs(), [Input::free(-1, i32::MAX)]);
    assert_eq!(journal.messages::<String>(), ["two\nlines", "last"]);
}

#[test]
fn every_kind_of_input_and_every_phase_reads_back() {
    let journal = Journal::new();
    let inputs = InputKind::ALL.map(|kind| Input { kind, process: 3, resource: 4 });
    inputs.into_iter().for_each(|input| journal.record(input));
    assert_eq!(journal.inputs(), inputs);

    for phase in
        [Phase::Loading, Phase::Creating, Phase::Running, Phase::Destroying, Phase::Discarding, Phase::Idle]
    {
        journal.set_phase(phase);
        assert_eq!(journal.phase(), phase);
    }
}

#[test]
fn inputs_past_the_capacity_are_ignored() {
    let journal = Journal::new();
    journal.post(&1);
    (0..Journal::CAPACITY + 5).for_each(|_| journal.record(Input::POLL));
    assert_eq!(journal.len(), Journal::CAPACITY);
    assert_eq!(journal.messages::<u8>(), [1]);
}

#[test]
fn replies_past_the_capacity_are_a_flood() {
    let mut replies = ReplyBuffer::new();
    (0..ReplyBuffer::CAPACITY).for_each(|_| replies.push(grant(0, 0)));
    assert!(!replies.flooded());
    replies.push(grant(1, 1));
    assert!(replies.flooded());
    assert_eq!(replies.as_slice().len(), ReplyBuffer::CAPACITY);
    replies.clear();
    assert!(!replies.flooded() && replies.as_slice().is_empty());
}

#[test]
fn endless_replies_panic_outside_a_worker() {
    let mut replies = ReplyBuffer::new();
    let panic = catch_panic(|| (0..i32::MAX).for_each(|process| replies.push(grant(process, 0))));
    assert!(panic.unwrap_err().contains("without returning"));
    assert!(replies.flooded());
}
