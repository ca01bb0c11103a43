//! Short stories of one resource behind a channel, and what each must end in.

use arbcheck_oracles::referee::{Channel, Delivery, Fault, Referee, Verdict};
use arbcheck_oracles::spec::{Spec, Stimulus};
use arbcheck_oracles::{Input, Reply, ReplyKind, Status, Topology};

struct Story {
    spec: Spec,
    referee: Referee,
    channel: Channel,
}

impl Story {
    /// Three processes, of which the last outranks the others.
    fn of(spec: Spec, delivery: Delivery) -> Self {
        let mut referee = Referee::new(&spec, &Topology::new(vec![1, 1, 2], 1).unwrap());
        Self { channel: Channel::new(&mut referee, delivery), referee, spec }
    }

    fn new(name: &str, delivery: Delivery) -> Self {
        Self::of(Spec::builtin(name, &[]).unwrap(), delivery)
    }

    fn admits(&mut self, input: Input) -> bool {
        self.channel.admit(&mut self.referee, input).is_some()
    }

    fn send(&mut self, input: Input, status: Status) -> Option<Verdict> {
        self.channel.send(&mut self.referee, input, status);
        self.channel.take_verdict(&mut self.referee)
    }

    /// Plays steps such as `request 0; request 1; grant 0, deny 1; settle`, and gives the last verdict.
    fn tell(&mut self, story: &str) -> Option<Verdict> {
        story.split("; ").fold(None, |_, step| {
            match step.split_once(' ') {
                Some(("request", sender)) => {
                    return self.send(Input::request(sender.parse().unwrap(), 0), Status::OK);
                }
                Some(("free", sender)) => {
                    return self.send(Input::free(sender.parse().unwrap(), 0), Status::OK);
                }
                Some(_) => self.channel.receive(&mut self.referee, &replies(step), false),
                None if step == "tick" => return self.send(Input::TICK, Status::OK),
                None => self.channel.receive(&mut self.referee, &[], true),
            }
            self.channel.take_verdict(&mut self.referee)
        })
    }

    /// The properties that are blamed once the story has settled.
    fn blamed(&mut self, story: &str) -> Vec<String> {
        let verdict = self.tell(&format!("{story}; settle")).unwrap();
        let name = |fault: Fault| match fault {
            Fault::Violation { violation, .. } => {
                self.spec.properties()[violation.property].name().to_owned()
            }
            Fault::Deviation { .. } => panic!("a deviation is given as a reason"),
        };
        verdict.faults.into_iter().map(name).collect()
    }
}

fn replies(text: &str) -> Vec<Reply> {
    let reply = |(word, process): (&str, &str)| Reply {
        kind: ReplyKind::ALL.into_iter().find(|kind| kind.word() == Some(word)).unwrap(),
        process: process.parse().unwrap(),
        resource: 0,
    };
    text.split(", ").map(|part| reply(part.split_once(' ').unwrap())).collect()
}

fn expected(verdict: Option<Verdict>) -> Vec<Vec<Reply>> {
    verdict.unwrap().expected.into_iter().map(|answer| answer.replies).collect()
}

#[test]
fn replies_to_different_tasks_may_overtake_each_other() {
    let is_wrong = |delivery, story| Story::new("index", delivery).tell(story).is_some();
    let overtaking = "request 0; request 1; deny 1, grant 0";
    assert!(is_wrong(Delivery::Mailbox, overtaking) && !is_wrong(Delivery::Tasks, overtaking));
    assert!(is_wrong(Delivery::Tasks, "request 0; request 2; rescind 0, grant 0"));
}

#[test]
fn a_task_that_frees_loses_its_own_replies_and_no_others() {
    let verdict = Story::new("index", Delivery::Tasks).tell("request 0; request 1; free 0; settle");
    assert!(verdict.as_ref().unwrap().reason.unwrap().starts_with("lost wake-up"));
    assert_eq!(expected(verdict), [replies("deny 1")]);
}

#[test]
fn what_is_expected_begins_with_what_the_poll_got_right() {
    let waiting = Story::new("index", Delivery::Mailbox);
    let Story { spec, referee, channel } = Story::new("index", Delivery::Mailbox);
    for mut story in [waiting, Story { spec, channel: channel.without_blame(&referee), referee }] {
        let verdict = story.tell("request 0; request 1; request 2; grant 0, deny 1, grant 2");
        assert_eq!(expected(verdict), [replies("grant 0, deny 1, rescind 0")]);
    }
}

#[test]
fn silence_is_not_among_the_answers_while_a_hand_over_is_due() {
    let verdict = Story::new("any", Delivery::Mailbox).tell("request 0; grant 0; request 1; free 0; settle");
    assert_eq!(expected(verdict), [replies("grant 1")]);
}

#[test]
fn orders_that_meet_in_one_state_keep_their_own_replies() {
    let text = "spec a extends try-lock\nstate held(h)\noverflow: request p -> deny p | rescind h, deny p";
    for answer in ["deny 1", "rescind 0, deny 1"] {
        let mut story = Story::of(Spec::parse("test.spec", text, &[]).unwrap(), Delivery::Mailbox);
        assert!(story.tell(&format!("request 0; request 1; grant 0, {answer}")).is_none(), "{answer}");
    }
}

#[test]
fn the_status_of_a_call_is_judged_at_once() {
    let reason = |delivery, input, status| Story::new("index", delivery).send(input, status)?.reason;
    let (valid, invalid) = (Input::request(0, 0), Input::request(0, 1));
    assert!(Story::new("index", Delivery::Mailbox).admits(invalid));
    assert_eq!(reason(Delivery::Mailbox, invalid, Status::REFUSED), None);
    assert!(reason(Delivery::Mailbox, invalid, Status(5)).unwrap().ends_with("an invalid number"));
    assert!(reason(Delivery::Tasks, valid, Status(5)).unwrap().ends_with("what the call returned"));
}

#[test]
fn outside_a_strict_spec_each_input_waits_for_quiescence() {
    for (name, is_strict) in [("fifo", true), ("index", false)] {
        let mut story = Story::new(name, Delivery::Mailbox);
        assert!(story.tell("request 0; deny 0; settle; request 1").is_none());
        assert_eq!(story.admits(Input::request(2, 0)), !is_strict, "{name}");
        story.tell("grant 1; settle");
        assert!(story.admits(Input::request(2, 0)), "{name}");
        assert_eq!(story.admits(Input::request(1, 0)), !is_strict, "{name}");
    }
}

#[test]
fn inputs_are_held_back_once_the_orders_are_many() {
    let text = "spec a\ncounter n up to 99\nstate s\nrequest p -> ignore | increment n\nfree p -> ignore";
    let mut story = Story::of(Spec::parse("test.spec", text, &[]).unwrap(), Delivery::Mailbox);
    let request = Input::request(0, 0);
    let sent = (0..100).take_while(|_| story.admits(request) && story.send(request, Status::OK).is_none());
    assert_eq!(sent.count(), 64);
}

#[test]
fn a_property_is_not_blamed_where_the_readings_are_too_many_to_try() {
    let backlog = format!("{}request 0; {}", "request 0; free 0; ".repeat(100), "grant 0; ".repeat(100));
    let mut story = Story::new("fifo", Delivery::Mailbox);
    assert_eq!(story.blamed(&format!("{backlog}deny 1, grant 0")), [""; 0]);
    assert_eq!(story.blamed("request 1; grant 1"), ["mutual-exclusion"]);
}

#[test]
fn the_monitors_go_on_from_the_kindest_reading() {
    let mut story = Story::new("fifo", Delivery::Mailbox);
    assert_eq!(story.blamed("request 0; free 0; request 0; deny 1, grant 0, grant 0"), [""; 0]);
    assert_eq!(story.blamed("free 0; request 1"), ["availability"]);
}

#[test]
fn inputs_ticks_and_internal_steps_count_for_their_own_rules() {
    let text = "spec a extends any\nparam misuse = ignore\nstate freed\n\
                give-up: tick with p = first(waiters) -> deny p, remove p from waiters";
    let mut story = Story::of(Spec::parse("test.spec", text, &[]).unwrap(), Delivery::Mailbox);
    assert!(story.admits(Input::TICK));
    for ending in ["free 1", "grant 1; free 1", "tick; deny 1"] {
        let round = format!("request 0; grant 0; request 1; free 2; free 0; {ending}; settle");
        assert!(story.tell(&round).is_none(), "{ending}");
    }
    let (rules, tally) = (story.spec.rules(), story.referee.tally());
    let times = |name| tally.rule(rules.iter().position(|rule| rule.name == name).unwrap());
    assert_eq!(["woken-withdraws", "hand-over", "give-up", "free-by-other"].map(times), [1, 1, 1, 3]);
}

#[test]
fn a_recorded_step_is_agreed_once_every_order_has_it() {
    let mut story = Story::new("any", Delivery::Mailbox);
    story.tell("request 0; grant 0; request 1; settle");
    let Story { channel, referee, .. } = &mut story;
    let mut agreed_after = |input| {
        assert!(channel.post(referee, 0, input));
        channel.agree_on_one(referee, 0).map(|agreed| agreed.stimulus)
    };
    assert_eq!(agreed_after(Input::free(0, 0)), Some(Stimulus::Free(0)));
    // It withdraws, or it frees a grant that is still on its way.
    assert_eq!(agreed_after(Input::free(1, 0)), None);
}
