//! A referee whose topology changes in mid-run, as it does while a log is read.

use crate::{Dice, Faults, addressed, faults};
use arbcheck_oracles::ltl::Property;
use arbcheck_oracles::referee::Referee;
use arbcheck_oracles::spec::Spec;
use arbcheck_oracles::{Input, Process, ReplyKind, Status, Topology};

/// `fifo`, and the index of one more property.
fn fifo_with(property: &str) -> (Spec, usize) {
    let fifo = Spec::builtin("fifo", &[]).unwrap();
    let more = Property::parse_all("test.ltl", property).unwrap();
    (fifo.with_properties(more).unwrap(), fifo.properties().len())
}

/// The process asks, or frees if it is in the line, whose head holds. Returns who is granted.
fn take_turn(referee: &mut Referee, line: &mut Vec<Process>, process: Process) -> Option<Process> {
    let (head, place) = (line.first().copied(), line.iter().position(|&other| other == process));
    match place {
        Some(place) => drop(line.remove(place)),
        None => line.push(process),
    }
    let ticket =
        referee.admit(place.map_or(Input::request(process.into(), 0), |_| Input::free(process.into(), 0)));
    let granted = line.first().copied().filter(|&first| Some(first) != head);
    let replies = addressed(granted.map(|to| (ReplyKind::GRANT, to)).as_slice(), 0);
    referee.judge(ticket.unwrap(), Status::OK, &replies);
    granted
}

/// One step, and the line after it.
struct Turn<'a> {
    priorities: &'a [u32],
    asker: Option<Process>,
    granted: Option<Process>,
    line: &'a [Process],
}

impl Turn<'_> {
    fn rank(&self, process: Process) -> u32 {
        self.priorities[usize::from(process)]
    }
}

/// Changes the priorities of four processes at random. The property needs no memory, so the step
/// and the priorities in force say whether it `is_broken`.
fn follows_the_priorities(property: &str, is_broken: fn(Turn) -> bool) {
    let (spec, property) = fifo_with(&format!("property a for p, q where {property}"));
    let (mut dice, mut violations) = (Dice::new(1), 0);
    // With many bystanders on each level, the referee keeps what it has learnt.
    for (levels, crowded) in [(2, &[][..]), (2, &[1, 2]), (3, &[2, 3]), (3, &[1, 3])] {
        let mut priorities = [vec![1; 4], crowded.repeat(16)].concat();
        let mut referee = Referee::new(&spec, &Topology::new(priorities.clone(), 1).unwrap());
        for _ in 0..150 {
            referee.reset();
            let mut line = Vec::new();
            for _ in 0..12 {
                if dice.below(6) == 0 {
                    priorities[dice.below(4)] = 1 + dice.below(levels) as u32;
                    referee.reprioritise(priorities.clone());
                }
                let process = dice.below(4) as Process;
                let granted = take_turn(&mut referee, &mut line, process);
                let asker = line.contains(&process).then_some(process);
                let is_broken = is_broken(Turn { priorities: &priorities, asker, granted, line: &line });
                assert_eq!(faults(&mut referee), Faults::from_iter(is_broken.then_some((0, Some(property)))));
                if is_broken {
                    violations += 1;
                    break;
                }
            }
        }
    }
    assert!(violations > 60, "{violations}");
}

#[test]
fn a_guard_reads_the_priorities_in_force() {
    follows_the_priorities("p outranks q: G !(grant(q) & pending(p))", |turn| {
        turn.granted.is_some_and(|to| turn.line.iter().any(|&other| turn.rank(other) > turn.rank(to)))
    });
    follows_the_priorities("p outranks q: G !(request(p) & holds(q))", |turn| {
        turn.asker.is_some_and(|asker| turn.rank(asker) > turn.rank(turn.line[0]))
    });
    follows_the_priorities("not (p outranks q or q outranks p): G !(request(p) & idle(q))", |turn| {
        let mut idle = (0..turn.priorities.len() as Process).filter(|other| !turn.line.contains(other));
        turn.asker.is_some_and(|asker| idle.any(|other| turn.rank(other) == turn.rank(asker)))
    });
}

#[test]
fn an_obligation_outlives_a_change_of_topology() {
    // The first clause has no instance until there is a process 2.
    let (spec, property) =
        fifo_with("property once for p where p == 2: G !request(p); for p: G(free(p) -> G !request(p))");
    let broken_by = |process| {
        let (mut referee, mut line) =
            (Referee::new(&spec, &Topology::new(vec![1; 2], 1).unwrap()), Vec::new());
        take_turn(&mut referee, &mut line, 0);
        take_turn(&mut referee, &mut line, 0);
        referee.adopt(Topology::new(vec![1; 4], 2).unwrap());
        take_turn(&mut referee, &mut line, process);
        faults(&mut referee).contains(&(0, Some(property)))
    };
    assert_eq!([0, 1, 2, 3].map(broken_by), [true, false, true, false]);
}

#[test]
fn a_premise_counts_only_while_the_process_has_a_peer() {
    let peers = "p != q and not (p outranks q or q outranks p)";
    let (spec, property) = fifo_with(&format!("property a for p, q where {peers}: G(request(p) -> true)"));
    let [alone, crowded] = [[1, 3, 3], [1, 2, 3]].map(|crowd| [vec![2], crowd.repeat(16)].concat());
    let mut referee = Referee::new(&spec, &Topology::new(alone.clone(), 1).unwrap());
    let counts = [&alone, &crowded, &alone].map(|priorities| {
        referee.reprioritise(priorities.clone());
        let mut line = Vec::new();
        take_turn(&mut referee, &mut line, 0);
        take_turn(&mut referee, &mut line, 0);
        referee.tally().premises(property)
    });
    assert_eq!(counts, [0, 1, 1]);
}

#[test]
fn a_level_can_lose_its_last_bystander_and_gain_one() {
    let peers = "not (p outranks q or q outranks p)";
    let (spec, property) =
        fifo_with(&format!("property a for p, q where {peers}: G(request(p) & idle(q) -> true)"));
    for askers in 2..16 {
        let stages = [20, askers, askers + 1].map(|low| [vec![1; low], vec![2; 40 - low]].concat());
        let mut referee = Referee::new(&spec, &Topology::new(stages[0].clone(), 1).unwrap());
        let counts = stages.map(|priorities| {
            referee.reset();
            referee.reprioritise(priorities);
            let mut line = Vec::new();
            (0..askers).for_each(|process| _ = take_turn(&mut referee, &mut line, process as Process));
            referee.tally().premises(property) as usize
        });
        assert_eq!(counts, [askers, 2 * askers - 1, 3 * askers - 1]);
    }
}
