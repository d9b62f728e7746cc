//! What one step hands to the next: the iterations' numbers, and previous values.

use std::collections::BTreeSet;

use super::Planner;
use super::builder::SETUP;
use crate::ir::{Binary, Compare, Op, Reduce, Ty, Value};
use crate::vector::{Inst, Lanes, Reg};

const COUNTER_TYPES: [Ty; 4] = [Ty::U8, Ty::U16, Ty::U32, Ty::U64];

/// A variable whose lanes hold their iterations' numbers, times a factor if there is one.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    variable: Reg,
    factor: Option<Value>,
}

impl Planner<'_> {
    /// Counts at every width and for every factor, which is cheaper than resizing or multiplying.
    /// Unused counters are pruned.
    pub(super) fn start_counters(&mut self) {
        let types = COUNTER_TYPES.into_iter().filter(|_| self.facts.counts_iterations);
        let factors: BTreeSet<Value> = self.facts.inductions.values().copied().collect();
        let scaled = factors.into_iter().map(|factor| (self.graph.ty(factor), Some(factor)));
        for (ty, factor) in types.map(|ty| (ty, None)).chain(scaled).collect::<Vec<_>>() {
            let start = self.scaled(Inst::LaneNumbers(Lanes(0)), ty, factor);
            self.counters.push(Counter { variable: self.code.variable(SETUP, start), factor });
        }
    }

    fn scaled(&mut self, iterations: Inst, ty: Ty, factor: Option<Value>) -> Reg {
        let iterations = self.code.vector(iterations, ty);
        let factor = factor.map(|factor| self.number(factor, 0));
        factor.map_or(iterations, |factor| self.code.binary(Binary::Mul, iterations, factor))
    }

    /// A counter, this many iterations on.
    fn advanced(&mut self, Counter { variable, factor }: Counter, distance: Lanes) -> Reg {
        if distance == Lanes(0) {
            return variable;
        }
        let distance = self.scaled(Inst::LaneCount(distance), self.code.ty(variable), factor);
        self.code.binary(Binary::Add, variable, distance)
    }

    pub(super) fn advance_counters(&mut self) {
        for counter in self.counters.clone() {
            let next = self.advanced(counter, Lanes(self.step.shape.lanes));
            self.step.updates.push((counter.variable, next));
        }
    }

    /// The numbers of one part's iterations, wrapped to unsigned lanes of this width.
    pub(super) fn iteration(&mut self, bits: u32, part: u32) -> Reg {
        self.narrowest = self.narrowest.min(bits);
        self.advanced(self.counters[(bits / 8).ilog2() as usize], self.first_lane(bits, part))
    }

    /// The numbers of one part's iterations, times one of the factors of the kernel's inductions.
    pub(super) fn induction(&mut self, factor: Value, part: u32) -> Reg {
        let counter = self.counters.iter().find(|counter| counter.factor == Some(factor));
        let first = self.first_lane(self.graph.ty(factor).bits(), part);
        self.advanced(*counter.expect("each factor has a counter"), first)
    }

    pub(super) fn add_iterations(&mut self, numbers: Reg, distance: Lanes) -> Reg {
        self.advanced(Counter { variable: numbers, factor: None }, distance)
    }

    /// One part of an [`Op::Previous`]; of a `bool`, as 0 or 1.
    pub(super) fn previous(&mut self, node: Value, part: u32) -> Reg {
        let (value, first) = self.previous_operands(node);
        let bits = self.own_bits(node);
        let before = if part > 0 {
            self.as_vector(value, bits, part - 1)
        } else {
            self.step.unsaved.push(node);
            let first = self.as_vector(first, bits, 0);
            *self.previous.entry(node).or_insert_with(|| self.code.variable(SETUP, first))
        };
        let current = self.as_vector(value, bits, part);
        self.code.vector(Inst::ShiftIn(before, current, 1), self.code.ty(current))
    }

    fn previous_operands(&self, node: Value) -> (Value, Value) {
        match self.graph[node].op {
            Op::Previous { value, first } => (value, first),
            _ => unreachable!("{node} is a previous value"),
        }
    }

    /// Leaves the last iteration's values in the last lanes, where the next step looks for them.
    pub(super) fn save_previous_values(&mut self) {
        while let Some(node) = self.step.unsaved.pop() {
            let (value, bits) = (self.previous_operands(node).0, self.own_bits(node));
            let mut last = self.as_vector(value, bits, self.parts(bits).end - 1);
            if self.is_partial(bits) {
                let ty = Ty::integer(false, bits);
                let ordinals = self.code.vector(Inst::LaneNumbers(Lanes(1)), ty);
                let count = self.code.vector(Inst::LaneCount(Lanes(self.step.shape.lanes)), ty);
                let is_last = self.code.compare(Compare::Eq, ordinals, count);
                last = self.broadcast(&[(is_last, last)]);
            }
            self.step.updates.push((self.previous[&node], last));
        }
    }

    /// In every lane, the one lane that the masks select from their vectors.
    pub(super) fn broadcast(&mut self, candidates: &[(Reg, Reg)]) -> Reg {
        let ty = self.code.ty(candidates[0].1);
        let mut chosen = self.code.constant(ty, 0);
        for &(mask, vector) in candidates {
            chosen = self.code.select(mask, vector, chosen);
        }
        let bits = self.code.bitcast(chosen, ty.unsigned());

        let everywhere = self.code.vector(Inst::Reduce(Reduce::Add, bits), ty.unsigned());
        self.code.bitcast(everywhere, ty)
    }
}
