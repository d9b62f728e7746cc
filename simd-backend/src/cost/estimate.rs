//! A kernel's time beside that of the user's loop, for any counts.

use super::original::{Original, VectorLoop};
use super::threshold::Threshold;
use super::vector::Selector;
use super::work::Pace;
use super::{Cost, USUAL_ROUNDS, Work};
use crate::ir::{Kernel, Stride};
use crate::target::Operation::*;
use crate::vector::{Program, StageKind, Stmt};

/// Beyond this count, whichever is faster stays so.
const LONG: u64 = 1 << 12;

/// Beyond this count, no kernel gives way to a mere guess that LLVM vectorises the loop.
const SHORT: u64 = 32;

/// The same for the function with no attribute.
const SHORT_FOR_PLAIN: u64 = 64;

/// Dispatch, the call of a variant and the registers that it saves.
const ENTRY: u64 = 5_000;

/// The count at which the report prices a loop whose own is not known.
const MODERATE: u64 = 256;

/// The model is rough, so a kernel must gain one part in so many.
const MARGIN: i128 = 8;

/// Likewise if it stores lane by lane at a variable stride. That is often a constant which the macro
/// cannot see, and with which LLVM unrolls the user's loop and merges its stores.
const STRIDED_MARGIN: i128 = 2;

/// A vector that overlaps a recent scalar store cannot be forwarded from it. It waits until the store
/// retires, and the next store waits for all of the kernel's latency.
const FORWARDING_STALL: u64 = 32_000;

/// How long a loop runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counts {
    /// The kernel's own count.
    pub iterations: u64,
    /// The count of each inner loop that has one.
    pub rounds: u64,
}

impl Counts {
    /// For a kernel of which nothing more is known.
    pub fn usual(kernel: &Kernel) -> Self {
        Self { iterations: kernel.expected_trips.unwrap_or(LONG), rounds: USUAL_ROUNDS }
    }
}

/// One run of a loop, at the count that the source shows or else at a moderate one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UsualRun {
    /// The count, if the source shows it.
    pub count: Option<u64>,
    /// The iterations in one step of the widest stage that runs, if any does.
    pub step: Option<u64>,
    /// The time with the kernel.
    pub kernel: Cost,
    /// That of the user's loop, where LLVM is guessed to vectorise it if it can.
    pub original: Cost,
    /// That of the user's loop as scalar code.
    pub scalar: Cost,
}

#[derive(Clone, Debug)]
struct Stage {
    step: u64,
    kind: StageKind,
    /// What runs before its first step and after its last.
    once: Work,
    body: Work,
}

/// The work of a kernel on one target, and of the loop that it stands for.
#[derive(Clone, Debug)]
pub struct Estimate {
    /// The checks before the kernel, its setup and its results.
    once: Work,
    /// The time for which it waits beside that.
    stall: u64,
    /// The main one is the first.
    stages: Vec<Stage>,
    scalar: Work,
    /// See [`Kernel::expected_trips`].
    usual: Option<u64>,
    /// See [`Original::vectorised`] and [`Original::plain`].
    vectorised: Option<VectorLoop>,
    plain: Vec<VectorLoop>,
    /// See [`MARGIN`].
    margin: i128,
}

impl Estimate {
    /// `program` was planned from `original`, which no pass has changed.
    pub(crate) fn new(original: &Kernel, program: &Program) -> Self {
        let selector = Selector::new(program);
        let mut once = selector.block(&program.setup);
        once.add(&selector.block(&program.finish), 1);
        for stream in &program.signature.streams {
            // Finding how many iterations are in bounds divides by the stride.
            let divisions = u64::from(matches!(stream.stride, Stride::Dynamic(_)));
            let inner = stream.inner_strides.len() as u64;
            once.run(&[(ScalarSimple, 3 + 4 * inner), (Branch, 1), (ScalarDivide, divisions)]);
        }
        once.run(&[
            (ScalarSimple, 4 + 8 * u64::from(program.window.is_some())),
            (Branch, 2 + program.stages.len() as u64),
            (Extract, program.results.len() as u64),
        ]);
        let stages =
            program.stages.iter().skip_while(|&it| !std::ptr::eq(it, program.main_stage()));
        let graph = &original.graph;
        let stages = stages.map(|stage| {
            let mut once = selector.block(&stage.enter);
            once.add(&selector.block(&stage.leave), 1);
            let mut body = selector.step(&stage.body);
            body.wait(super::recurrence::of_step(graph, stage.step.0.into(), &body));
            Stage { step: stage.step.0.into(), kind: stage.kind, once, body }
        });
        let usual = original.expected_trips.filter(|&trips| trips <= LONG);
        let stall = if original.follows_store { FORWARDING_STALL } else { 0 };
        // LLVM sees as well as the passes do that an exit is never taken.
        let leaves = program.statements().iter().any(|it| matches!(it, Stmt::Leave { .. }));
        let original = Kernel { exit: original.exit.filter(|_| leaves), ..original.clone() };
        let original = Original::new(&original, program.target);
        let is_strided = |stmt: &Stmt| {
            matches!(stmt, Stmt::Store(access, _)
                if matches!(program.signature.streams[access.stream.0].stride, Stride::Dynamic(_)))
        };
        let margin =
            if program.main_stage().body.iter().any(is_strided) { STRIDED_MARGIN } else { MARGIN };
        Self {
            margin,
            once,
            stall,
            stages: stages.collect(),
            scalar: original.scalar(),
            usual,
            vectorised: original.vectorised(),
            plain: original.plain(),
        }
    }

    /// Takes the main loop's instructions from an emitter that has chosen them itself.
    #[cfg(feature = "scalable")]
    pub(crate) fn with_main_step(mut self, original: &Kernel, mut step: Work) -> Self {
        step.wait(super::recurrence::of_step(&original.graph, self.stages[0].step, &step));
        self.stages[0].body = step;
        self
    }

    /// One iteration of a long loop.
    pub(crate) fn per_iteration(&self) -> Cost {
        let main = &self.stages[0];
        main.body.per(main.step)
    }

    /// The kernel, with its checks and the iterations that it leaves to the user's loop.
    pub fn kernel(&self, counts: Counts) -> Cost {
        Cost(self.paces(counts.rounds).kernel(counts.iterations))
    }

    /// The user's loop, with no attribute.
    pub fn original(&self, counts: Counts) -> Cost {
        Cost(self.paces(counts.rounds).original(counts.iterations))
    }

    pub(crate) fn usual_run(&self) -> UsualRun {
        let (paces, count) = (self.paces(USUAL_ROUNDS), self.usual.unwrap_or(MODERATE));
        let runs = |stage: &&Stage| stage.step <= count || stage.kind == StageKind::Predicated;
        let scalar = paces.scalar.time(count);
        let vectorised = |(step, pass): (u64, Pace)| {
            pass.time(count / step) + paces.scalar.time(count % step) + paces.once / 2
        };
        UsualRun {
            count: self.usual,
            step: self.stages.iter().find(runs).map(|stage| stage.step),
            kernel: Cost(paces.kernel(count)),
            original: Cost(scalar.min(paces.vectorised.map_or(scalar, vectorised))),
            scalar: Cost(scalar),
        }
    }

    /// The counts at which the kernel is the faster.
    pub fn threshold(&self) -> Threshold {
        Threshold::new(self.scalar.depends_on_rounds(), |rounds| {
            let paces = self.paces(rounds);
            let original = |count| {
                if count <= SHORT { paces.original(count) } else { paces.scalar.time(count) }
            };
            paces.break_even(0, original)
        })
    }

    /// The counts at which it is worth leaving the function with no attribute for a variant.
    pub fn entry_threshold(&self) -> Threshold {
        Threshold::new(self.scalar.depends_on_rounds(), |rounds| {
            let paces = self.paces(rounds);
            paces.break_even(ENTRY, |count| paces.plain(count))
        })
    }

    fn paces(&self, rounds: u64) -> Paces<'_> {
        let stage = |stage: &Stage| (stage.once.pace(rounds).time(1), stage.body.pace(rounds));
        let paced = |it: &VectorLoop| (it.step, it.pass.pace(rounds));
        Paces {
            estimate: self,
            once: self.once.pace(rounds).time(1),
            stages: self.stages.iter().map(stage).collect(),
            scalar: self.scalar.pace(rounds),
            vectorised: self.vectorised.as_ref().map(paced),
            plain: self.plain.iter().map(paced).collect(),
        }
    }
}

/// An [`Estimate`] for one count of the inner loops.
struct Paces<'a> {
    estimate: &'a Estimate,
    once: u64,
    stages: Vec<(u64, Pace)>,
    scalar: Pace,
    vectorised: Option<(u64, Pace)>,
    plain: Vec<(u64, Pace)>,
}

impl Paces<'_> {
    fn kernel(&self, count: u64) -> u64 {
        let (mut time, mut left) = (self.once + self.estimate.stall, count);
        for (stage, &(once, body)) in self.estimate.stages.iter().zip(&self.stages) {
            let steps = match stage.kind {
                StageKind::Overlapping if count >= stage.step => left.div_ceil(stage.step),
                StageKind::Predicated => left.div_ceil(stage.step),
                _ => left / stage.step,
            };
            if steps > 0 {
                time = time.saturating_add(once).saturating_add(body.time(steps));
                left = left.saturating_sub(steps.saturating_mul(stage.step));
            }
        }
        time.saturating_add(self.scalar.time(left))
    }

    fn original(&self, count: u64) -> u64 {
        let scalar = self.scalar.time(count);
        let Some((step, pass)) = self.vectorised else { return scalar };
        // It is only a guess that LLVM vectorises it so well, and a wrong one would lose far more
        // than the kernel can.
        let passes = pass.time(count / step);
        // It has checks and results too, but fewer.
        let rest = self.scalar.time(count % step).saturating_add(self.once / 2);
        scalar.min(passes.saturating_add(passes / 2).saturating_add(rest))
    }

    fn plain(&self, count: u64) -> u64 {
        let (mut time, mut left) = (self.once / 2, count);
        for &(step, pass) in self.plain.iter().filter(|_| count <= SHORT_FOR_PLAIN) {
            (time, left) = (time + pass.time(left / step), left % step);
        }
        self.scalar.time(count).min(time.saturating_add(self.scalar.time(left)))
    }

    /// The count from which the kernel and its `overhead` gain most, if they gain on long loops.
    ///
    /// Neither time rises evenly, so they may cross often. A loss weighs double.
    fn break_even(&self, overhead: u64, original: impl Fn(u64) -> u64) -> Option<u64> {
        let shorter = |&count: &u64| (count > 1).then(|| count - 1 - count / 16);
        let (mut gain, mut best) = (0, (0, None));
        for count in std::iter::successors(Some(LONG), shorter) {
            let [kernel, original] = [self.kernel(count), original(count)].map(i128::from);
            let kernel = kernel + kernel / self.estimate.margin + i128::from(overhead);
            let weight = if kernel > original { 2000 } else { 1000 };
            gain += weight * (original - kernel) / kernel.min(original).max(1);
            if gain > best.0 {
                best = (gain, Some(count));
            }
        }
        // The usual count may lie between two that were priced.
        let usual = self.estimate.usual.filter(|&count| self.kernel(count) < self.original(count));
        best.1.filter(|&count| count <= LONG / 8).into_iter().chain(usual).min()
    }
}
