//! What one step hands to the next: the iterations' numbers, and previous values.

use super::Planner;
use super::builder::SETUP;
use crate::ir::{Binary, Compare, Op, Reduce, Ty, Value};
use crate::vector::{Inst, Lanes, Reg};

const COUNTER_TYPES: [Ty; 4] = [Ty::U8, Ty::U16, Ty::U32, Ty::U64];

impl Planner<'_> {
    /// Counts at every width, which is cheaper than resizing. Unused counters are pruned.
    pub(super) fn start_counters(&mut self) {
        if self.facts.counts_iterations {
            for ty in COUNTER_TYPES {
                let start = self.code.vector(Inst::LaneNumbers(Lanes(0)), ty);
                self.counters.push(self.code.variable(SETUP, start));
            }
        }
    }

    pub(super) fn advance_counters(&mut self) {
        for counter in self.counters.clone() {
            let next = self.add_iterations(counter, Lanes(self.step.shape.lanes));
            self.step.updates.push((counter, next));
        }
    }

    /// The numbers of one part's iterations, wrapped to unsigned lanes of this width.
    pub(super) fn iteration(&mut self, bits: u32, part: u32) -> Reg {
        self.narrowest = self.narrowest.min(bits);
        let counter = self.counters[(bits / 8).ilog2() as usize];
        self.add_iterations(counter, self.first_lane(bits, part))
    }

    pub(super) fn add_iterations(&mut self, numbers: Reg, distance: Lanes) -> Reg {
        if distance == Lanes(0) {
            return numbers;
        }
        let distance = self.code.vector(Inst::LaneCount(distance), self.code.ty(numbers));
        self.code.binary(Binary::Add, numbers, distance)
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
        self.code.vector(Inst::ShiftIn(before, current), self.code.ty(current))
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
