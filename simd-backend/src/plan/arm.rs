//! Arm's instructions that each stand for several operations of the IR.

use super::Planner;
use super::targets::half_width_source;
use crate::ir::{Binary, Graph, Op, Ty, Unary, Value};
use crate::target::Capability;
use crate::vector::{Inst, Reg};

fn operands(graph: &Graph, value: Value, op: Binary) -> Option<(Value, Value)> {
    match graph[value].op {
        Op::Binary(own, a, b) if own == op => Some((a, b)),
        _ => None,
    }
}

/// `(a & b) + ((a ^ b) >> 1)`, which is how the passes spell half of a sum.
pub(super) fn halved_sum(graph: &Graph, value: Value) -> Option<(Value, Value)> {
    let (left, right) = operands(graph, value, Binary::Add)?;
    [(left, right), (right, left)].into_iter().find_map(|(both, half)| {
        let (a, b) = operands(graph, both, Binary::And)?;
        let (odd, amount) = operands(graph, half, Binary::Shr)?;
        let differing = operands(graph, odd, Binary::Xor)?;
        (graph.constant(amount) == Some(1) && [(a, b), (b, a)].contains(&differing))
            .then_some((a, b))
    })
}

impl Planner<'_> {
    /// A float as an integer of its width, if the target can round it on the way.
    pub(super) fn rounded_convert(&mut self, float: Value, to: Ty, part: u32) -> Option<Reg> {
        use Unary::{Ceil, Floor, Round, RoundEven};
        let Op::Unary(op @ (Floor | Ceil | Round | RoundEven), a) = self.graph[float].op else {
            return None;
        };
        self.machine.has(Capability::RoundingConvert).then(|| {
            let a = self.number(a, part);
            self.code.vector(Inst::RoundedConvert(op, a), to)
        })
    }

    pub(super) fn halving_add(&mut self, value: Value, part: u32) -> Option<Reg> {
        let ty = self.graph.ty(value);
        let (a, b) = halved_sum(self.graph, value)?;
        if self.machine.has(Capability::FixedPoint) && ty.bits() < 64 {
            let inst = Inst::HalvingAdd(self.number(a, part), self.number(b, part));
            return Some(self.code.vector(inst, ty));
        }
        // x86 rounds a mean up, which is to round that of the complements down.
        (self.machine.has(Capability::PairwiseDot) && matches!(ty, Ty::U8 | Ty::U16)).then(|| {
            let [a, b] = [a, b].map(|operand| {
                let operand = self.number(operand, part);
                self.code.vector(Inst::Unary(Unary::Not, operand), ty)
            });
            let mean = self.code.binary(Binary::RoundingAverage, a, b);
            self.code.vector(Inst::Unary(Unary::Not, mean), ty)
        })
    }

    /// The product of two fractions of 15 or 31 bits, saturated to their own type `to`.
    pub(super) fn fixed_point_mul(&mut self, wide: Value, to: Ty, part: u32) -> Option<Reg> {
        let graph = self.graph;
        let Op::Binary(op @ (Binary::Shr | Binary::RoundingShr), product, amount) = graph[wide].op
        else {
            return None;
        };
        let (a, b) = operands(graph, product, Binary::Mul)?;
        let factor = |x: Value| {
            let narrow = half_width_source(graph, x).or(graph.constant(x).map(|_| x))?;
            self.facts.ranges.of(narrow).fits(to).then_some(narrow)
        };
        let factors = [factor(a)?, factor(b)?];
        let applies = self.machine.has(Capability::FixedPoint)
            && matches!((to, graph.ty(wide)), (Ty::I16, Ty::I32) | (Ty::I32, Ty::I64))
            && graph.constant(amount) == Some(u64::from(to.bits()) - 1);
        applies.then(|| {
            let [a, b] = factors.map(|factor| self.integer_as(factor, to, part));
            self.code.vector(Inst::FixedPointMul { a, b, rounds: op == Binary::RoundingShr }, to)
        })
    }
}
