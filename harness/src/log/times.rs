//! How long processes wait and hold, where a log has times.

use super::clock::Clock;
use super::mark::Mark;
use arbcheck_oracles::Process;
use arbcheck_reports::{Durations, Timing};
use std::collections::BTreeMap;

#[derive(Clone, Copy)]
pub(super) enum Span {
    Waiting,
    Holding,
}

#[derive(Default)]
pub(super) struct Stopwatch {
    /// By process, since an inferred priority may yet change, and then by [`Span`].
    sums: Vec<[Sum; 2]>,
    clock: Clock,
    first_unreadable: Option<u64>,
    /// The furthest line whose time has been read, and that time.
    latest: Option<(u64, f64)>,
    has_advanced: bool,
    /// The first line after which the clock goes back.
    first_backwards: Option<u64>,
}

#[derive(Clone, Copy, Default)]
struct Sum {
    count: u64,
    total: f64,
    longest: f64,
    longest_line: u64,
}

impl Sum {
    #[inline]
    fn add(&mut self, other: Self) {
        if self.count == 0 || other.longest > self.longest {
            (self.longest, self.longest_line) = (other.longest, other.longest_line);
        }
        self.count += other.count;
        self.total += other.total;
    }

    fn durations(self) -> Option<Durations> {
        let Self { count, total, longest, longest_line } = self;
        (count > 0 && total.is_finite()).then(|| Durations {
            count,
            mean: total / count as f64,
            longest,
            longest_line,
        })
    }
}

impl Stopwatch {
    /// The time of a line, if it has one that can be read.
    #[inline]
    pub fn read(&mut self, mark: Mark) -> Option<f64> {
        let time = self.clock.read(mark.time()?);
        match time {
            Some(time) => self.follow(mark.line, time),
            None => _ = self.first_unreadable.get_or_insert(mark.line),
        }
        time
    }

    #[inline]
    fn follow(&mut self, line: u64, time: f64) {
        let (last, before) = *self.latest.get_or_insert((line, time));
        // Where replies lag, lines are not read in their order.
        if line > last {
            self.latest = Some((line, time));
            self.has_advanced |= time > before;
            self.first_backwards = self.first_backwards.or((time < before).then_some(last));
        }
    }

    /// A line after which the clock goes back, if the times only ever fall.
    pub fn newest_first(&self) -> Option<u64> {
        self.first_backwards.filter(|_| !self.has_advanced)
    }

    /// Counts a span that began at this line.
    #[inline]
    pub fn count(&mut self, process: Process, span: Span, line: u64, start: Option<f64>, end: Option<f64>) {
        let Some(length) = end.zip(start).map(|(end, start)| end - start) else { return };
        if length < 0.0 {
            self.first_backwards.get_or_insert(line);
            return;
        }
        let process = usize::from(process);
        self.sums.resize(self.sums.len().max(process + 1), Default::default());
        self.sums[process][span as usize].add(Sum {
            count: 1,
            total: length,
            longest: length,
            longest_line: line,
        });
    }

    /// The times by priority, the highest first; without priorities, those of all processes together.
    pub fn timings(&self, priorities: Option<&[u32]>) -> Vec<Timing> {
        let mut levels = BTreeMap::<_, [Sum; 2]>::new();
        for (process, sums) in self.sums.iter().enumerate() {
            for (span, &sum) in sums.iter().enumerate().filter(|(_, sum)| sum.count > 0) {
                levels.entry(priorities.map(|all| all[process])).or_default()[span].add(sum);
            }
        }
        let timing = |(priority, [waiting, holding]): (_, [Sum; 2])| Timing {
            priority,
            in_seconds: self.clock.in_seconds,
            waiting: waiting.durations(),
            holding: holding.durations(),
        };
        levels.into_iter().rev().map(timing).collect()
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        let unreadable = self.first_unreadable.map(|line| {
            format!(
                "The time at line {line} is neither a number nor like 2026-01-31T12:00:00.5 or 12:00:00.5; \
                 such lines are left out of the waiting and holding times."
            )
        });
        let backwards = self.first_backwards.map(|line| {
            format!(
                "The clock runs backwards after line {line}. Lines are judged in the order of the file, so sort \
                 a log that was put together from several by time."
            )
        });
        unreadable.into_iter().chain(backwards)
    }
}
