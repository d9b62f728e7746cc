//! Instructions, added up by the pipelines that run them.

use super::{Cost, USUAL_ROUNDS};
use crate::target::{Core, Operation, Target, Unit};

/// Keeps sums and products of counts from overflowing.
const MOST: u64 = u32::MAX as u64;

/// Straight-line code: how many micro-operations each unit has to run.
#[derive(Clone, Copy, Debug, Default)]
struct Pressure {
    counts: [u64; Unit::COUNT],
    /// Cycles that each iteration has to wait for the one before.
    recurrence: u64,
}

impl Pressure {
    fn add(&mut self, other: &Self, times: u64) {
        let add = |total: &mut u64, each: u64| {
            *total = total.saturating_add(each.saturating_mul(times)).min(MOST);
        };
        self.counts.iter_mut().zip(other.counts).for_each(|(total, each)| add(total, each));
        add(&mut self.recurrence, other.recurrence);
    }

    fn issued(&self) -> u64 {
        self.counts.iter().sum::<u64>() - self.counts[Unit::Divider as usize]
    }
}

/// Code with inner loops: what runs once, what runs in each round, in each round of a round….
#[derive(Clone, Debug)]
pub struct Work {
    core: &'static Core,
    by_depth: Vec<Pressure>,
    /// The cycles that [`Work::run`] has added, if each instruction waits for the one before.
    pub in_turn: u64,
}

impl Work {
    pub fn new(target: Target) -> Self {
        Self::on(target.row().core)
    }

    pub fn on(core: &'static Core) -> Self {
        Self { core, by_depth: vec![Pressure::default()], in_turn: 0 }
    }

    /// Adds so many instructions of each kind.
    pub fn run(&mut self, operations: &[(Operation, u64)]) {
        for &(operation, times) in operations {
            self.in_turn += self.latency(operation) * times;
            for &(unit, count) in (self.core.uses)(operation) {
                self.by_depth[0].counts[unit as usize] += count * times;
            }
        }
    }

    /// Makes the next iteration wait so many cycles longer for this one.
    pub fn wait(&mut self, cycles: u64) {
        self.by_depth[0].recurrence += cycles;
    }

    pub fn latency(&self, operation: Operation) -> u64 {
        (self.core.latency)(operation)
    }

    pub fn add(&mut self, other: &Self, times: u64) {
        self.add_at(0, other, times);
    }

    /// Adds an inner loop whose count is known only at run time.
    pub fn add_loop(&mut self, round: &Self) {
        self.add_at(1, round, 1);
    }

    fn add_at(&mut self, depth: usize, other: &Self, times: u64) {
        let depths = self.by_depth.len().max(depth + other.by_depth.len());
        self.by_depth.resize(depths, Pressure::default());
        let pairs = self.by_depth[depth..].iter_mut().zip(&other.by_depth);
        pairs.for_each(|(total, each)| total.add(each, times));
    }

    pub fn depends_on_rounds(&self) -> bool {
        self.by_depth.len() > 1
    }

    /// The time of one of its iterations, as the body of a long loop.
    pub fn per(&self, iterations: u64) -> Cost {
        Cost(self.pace(USUAL_ROUNDS).steady().div_ceil(iterations))
    }

    /// Its speed as the body of a loop, when each inner loop runs so many rounds.
    pub fn pace(&self, rounds: u64) -> Pace {
        let mut inner = Pressure::default();
        for round in self.by_depth[1..].iter().rev() {
            let mut total = Pressure::default();
            total.add(round, rounds);
            total.add(&inner, rounds);
            inner = total;
        }
        let mut total = self.by_depth[0];
        // An inner loop's chain ends with the iteration, so the next one overlaps what fits.
        let overlapped = inner.recurrence * self.core.window / inner.issued().max(1);
        inner.recurrence = inner.recurrence.saturating_sub(overlapped);
        total.add(&inner, 1);

        let busy = |units: &[Unit]| units.iter().map(|&unit| total.counts[unit as usize]).sum();
        let limits = self.core.throughputs.iter().map(|&(units, rate)| (busy(units), rate));
        let (mut first, mut second) = (0, 0);
        for (work, rate) in limits.chain([(total.issued(), self.core.width)]) {
            let time = work * 1000 / rate;
            (first, second) = (first.max(time), second.max(first.min(time)));
        }
        Pace {
            // A scheduler is not perfect, so the runner-up gets in the way too.
            throughput: first + second / 8,
            latency: total.recurrence * 1000,
            overlapped: self.core.window / total.issued().max(1),
        }
    }
}

/// How fast a loop runs, in thousandths of a cycle for one pass through its body.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// As the busiest pipelines allow.
    throughput: u64,
    /// As its recurrences allow.
    latency: u64,
    /// How many passes can still be waiting when the code after the loop begins.
    overlapped: u64,
}

impl Pace {
    /// One pass of a long loop.
    pub fn steady(self) -> u64 {
        self.throughput.max(self.latency)
    }

    pub fn time(self, passes: u64) -> u64 {
        let waiting = passes.saturating_sub(self.overlapped).saturating_mul(self.latency);
        passes.saturating_mul(self.throughput).max(waiting)
    }
}
