use crate::support::*;
use arbcheck_adapters::*;
use arbcheck_oracles::{Input, Probe, Status, Topology};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Task {
    Drive,
    Science,
}

impl Enumerated for Task {
    const ALL: &[Self] = &[Self::Drive, Self::Science];
}

/// Grants a request at the next poll.
#[derive(Default)]
pub struct Deferred<const RESOURCES: usize> {
    pending: Option<(Task, u8)>,
    owner: Option<Task>,
}

impl<const RESOURCES: usize> Arbiter for Deferred<RESOURCES> {
    type Process = Task;
    type Resource = u8;

    const RESOURCES: Option<usize> = Some(RESOURCES);
    const PRIORITIES: Option<&[u32]> = Some(&[1, 1]);
    const OWNER: Option<fn(&Self, u8) -> Option<Task>> = Some(|arbiter, _| arbiter.owner);
    const POLL: Option<fn(&mut Self, &mut Replies<Self>) -> bool> = Some(|arbiter, replies| {
        let Some((task, resource)) = arbiter.pending.take() else { return false };
        arbiter.owner = Some(task);
        replies.grant(task, resource);
        true
    });

    fn request(&mut self, task: Task, resource: u8, _: &mut Replies<Self>) -> Status {
        self.pending = Some((task, resource));
        Status::OK
    }

    fn free(&mut self, task: Task, _: u8, _: &mut Replies<Self>) -> Status {
        panic!("{task:?} may not free")
    }
}

struct Generous;

impl Arbiter for Generous {
    type Process = u8;
    type Resource = usize;

    fn request(&mut self, process: u8, _: usize, replies: &mut Replies<Self>) -> Status {
        replies.grant(process, 1 << 32);
        Status::OK
    }

    fn free(&mut self, _: u8, _: usize, _: &mut Replies<Self>) -> Status {
        Status::OK
    }

    fn supports(topology: &Topology) -> bool {
        topology.resources() != 13
    }
}

#[test]
fn traits_are_known_without_an_instance() {
    let subject = Native::new(|_: &Topology| -> Deferred<3> { unreachable!() });
    let expected = Traits {
        priorities: Some(vec![1, 1]),
        processes: Some(2),
        resources: Some(3),
        deferred: true,
        probes: [true, false],
        restricted: true,
        process_names: vec!["Drive".into(), "Science".into()],
        ..Traits::default()
    };
    assert_eq!(subject.open().unwrap().traits(), expected);
    assert_eq!(subject.name(), "Deferred<3>");
}

#[test]
fn inputs_polls_probes_and_panics_get_through() {
    let subject = Native::new(|_: &Topology| Deferred::<3>::default());
    let driver = &mut *subject.open().unwrap();
    assert!(!driver.create(&topology(3, 3)));
    assert!(driver.create(&topology(2, 3)));
    assert_eq!(send(driver, Input::request(1, 2)), (Status::OK, vec![]));
    assert_eq!(driver.probe(Probe::Owner, 2), NOBODY);
    assert_eq!(send(driver, Input::POLL), (Status(1), vec![grant(1, 2)]));
    assert_eq!(send(driver, Input::POLL), (Status(0), vec![]));
    assert_eq!(driver.probe(Probe::Owner, 2), 1);

    let panic = catch_panic(|| send(driver, Input::free(1, 2))).unwrap_err();
    assert_mentions(&panic, &["Science may not free, at ", "native.rs:"]);
}

#[test]
fn numbers_are_never_truncated() {
    let subject = Native::new(|_: &Topology| Generous);
    let driver = &mut *subject.open().unwrap();
    assert!(!driver.create(&topology(257, 1)));
    assert!(!driver.create(&topology(1, 13)));
    assert!(driver.create(&topology(256, 1)));
    assert!(driver.can_send(Input::request(255, i32::MAX)));
    assert!(!driver.can_send(Input::request(256, 0)));
    assert!(!driver.can_send(Input::request(0, -1)));
    assert_eq!(send(driver, Input::request(7, 0)).1, [grant(7, i32::MAX)]);
}

#[test]
fn an_impossible_fixed_size_is_refused() {
    let subject = Native::new(|_: &Topology| Deferred::<0>::default());
    assert_mentions(&refusal(Ok(subject)), &["Deferred<0>", "0 resources"]);
}

#[test]
fn only_a_closure_with_data_captures() {
    let pending = Some((Task::Drive, 0));
    assert!(Native::new(move |_: &Topology| Deferred::<1> { pending, owner: None }).captures());
    assert!(!Native::new(|_: &Topology| Generous).captures());
}
