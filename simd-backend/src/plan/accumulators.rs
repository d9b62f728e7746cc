//! The registers that hold the partial results of reductions.
//!
//! Updates of one register wait for each other, so a stage deals them out among several. The first
//! passes from stage to stage, and the others are merged into it when their stage ends.

use super::Planner;
use super::builder::{ENTER, SETUP, tree};
use crate::ir::Value;
use crate::vector::{Reg, RegTy};

/// A kind of partial result. A sum may have several, since its terms can go different ways.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Share {
    /// The position of the reduction in the kernel.
    pub reduction: usize,
    pub ty: RegTy,
    pub weight: Weight,
}

/// How many times an integer sum takes a share: a constant, times a value of the sum's type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Weight {
    pub constant: i64,
    pub factor: Option<Value>,
}

impl Weight {
    pub const ONE: Self = Self { constant: 1, factor: None };
}

/// The accumulator of one share that lasts to the end.
#[derive(Clone, Copy)]
pub(super) struct Accumulators {
    pub share: Share,
    pub total: Reg,
}

/// One set's accumulators in a step.
#[derive(Default)]
pub(super) struct Slots {
    /// For each, the position of its update among the step's.
    updates: Vec<usize>,
    variables: Vec<Reg>,
    turns: usize,
}

impl Planner<'_> {
    /// The position of a share's set of accumulators, which starts out empty.
    pub(super) fn accumulators_of(&mut self, share: Share) -> usize {
        self.totals.iter().position(|set| set.share == share).unwrap_or_else(|| {
            let empty = self.empty_accumulator(share);
            self.totals.push(Accumulators { share, total: self.code.variable(SETUP, empty) });
            self.totals.len() - 1
        })
    }

    /// Applies `update` to the accumulator whose turn it is.
    pub(super) fn accumulate(&mut self, share: Share, update: impl FnOnce(&mut Self, Reg) -> Reg) {
        let set = self.accumulators_of(share);
        self.step.slots.resize_with(self.totals.len(), Slots::default);
        let turn = self.step.slots[set].turns % self.accumulator_limit(share) as usize;
        if turn == self.step.slots[set].variables.len() {
            let variable = if turn == 0 {
                self.totals[set].total
            } else {
                let start = match self.is_primed(share.reduction) {
                    true => self.totals[set].total,
                    false => self.empty_accumulator(share),
                };
                self.code.variable(ENTER, start)
            };
            self.step.slots[set].variables.push(variable);
            self.step.slots[set].updates.push(self.step.updates.len());
            self.step.updates.push((variable, variable));
        }
        self.step.slots[set].turns += 1;
        let position = self.step.slots[set].updates[turn];
        self.step.updates[position].1 = update(self, self.step.updates[position].1);
    }

    /// Integer operations are quick, so fewer accumulators hide their latency.
    fn accumulator_limit(&self, share: Share) -> u32 {
        let limit = self.step.shape.accumulators;
        if matches!(share.ty, RegTy::Vector(ty) if ty.is_float()) { limit } else { limit.min(4) }
    }

    pub(super) fn merge_accumulators(&mut self) {
        let mut counts = vec![0; self.kernel.reductions.len()];
        for (set, slots) in std::mem::take(&mut self.step.slots).into_iter().enumerate() {
            let Accumulators { share, total } = self.totals[set];
            counts[share.reduction] += slots.variables.len() as u32;
            if slots.variables.len() > 1 {
                let op = self.operator(share.reduction);
                let merged = tree(slots.variables, |a, b| self.combine(op, a, b));
                self.step.updates.push((total, merged));
            }
        }
        self.accumulators.resize(counts.len(), 1);
        self.accumulators.iter_mut().zip(counts).for_each(|(most, count)| *most = count.max(*most));
    }
}
