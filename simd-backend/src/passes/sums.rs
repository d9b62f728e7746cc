//! Splits the inputs of integer sums until each product or distance is an input of its own, where
//! [`Term`](super::Term) finds it.
//!
//! Integer sums wrap, so they obey the distributive law exactly. That takes zero points out of a
//! dot product: `Σ (a − z)·b = Σ a·b − z·Σ b`, whose terms are bytes again.

use super::rewriter::Rewriter;
use crate::ir::Binary::*;
use crate::ir::{Op, Reduce, Ty, Unary, Value};

/// How deep in an input a term may be.
const MAX_DEPTH: u32 = 6;

/// Each weight takes accumulators of its own.
const MAX_WEIGHTS: usize = 4;

/// `value * weight`, in the type of a sum. The weight is known before the loop.
#[derive(Clone, Copy)]
struct Part {
    value: Value,
    weight: Value,
}

/// For each input that has a weight: its reduction, its position, and the weight. The weights are
/// kept apart so that narrowing leaves them in the sum's type.
#[must_use]
pub(super) struct Weights(Vec<(usize, usize, Value)>);

impl Weights {
    /// Multiplies the inputs by their weights.
    pub fn restore(self, r: &mut Rewriter) {
        for (reduction, position, weight) in self.0 {
            let input = r.kernel.reductions[reduction].inputs[position];
            let weighted = r.add_verbatim(Op::Binary(Mul, input, weight), r.ty(input));
            r.kernel.reductions[reduction].inputs[position] = weighted;
        }
    }
}

pub(super) fn split(r: &mut Rewriter) -> Weights {
    let mut weights = Vec::new();
    for index in 0..r.kernel.reductions.len() {
        let reduction = &r.kernel.reductions[index];
        let total = r.ty(reduction.start);
        if reduction.op != Reduce::Add || !total.is_integer() {
            continue;
        }
        let mut inputs = Vec::new();
        for input in reduction.inputs.clone() {
            let mut splitter = Splitter { r, total };
            let parts = splitter.parts(input, MAX_DEPTH).map(|parts| splitter.merged(parts));
            let parts = parts.filter(|parts| weight_count(parts) <= MAX_WEIGHTS);
            for Part { value, weight } in parts.unwrap_or_else(|| splitter.whole(input)) {
                weights.push((index, inputs.len(), weight));
                inputs.push(value);
            }
        }
        r.kernel.reductions[index].inputs = inputs;
    }
    Weights(weights)
}

fn weight_count(parts: &[Part]) -> usize {
    parts.iter().map(|part| part.weight).collect::<std::collections::BTreeSet<_>>().len()
}

struct Splitter<'a> {
    r: &'a mut Rewriter,
    total: Ty,
}

impl Splitter<'_> {
    /// Parts that add up to `value`, if any of them has an instruction of its own.
    fn parts(&mut self, value: Value, depth: u32) -> Option<Vec<Part>> {
        let depth = depth.checked_sub(1)?;
        let r = &*self.r;
        let is_narrow = (1..self.total.bits()).contains(&r.origin_bits(value));
        if !is_narrow && !matches!(r[value].op, Op::Binary(Add | Sub, ..)) {
            return None;
        }
        match r[value].op {
            Op::Cast(_) => self.through_cast(value).and_then(|source| self.parts(source, depth)),
            Op::Unary(Unary::Neg, a) if r.ty(value).bits() >= self.total.bits() => {
                let parts = self.parts(a, depth).unwrap_or_else(|| self.whole(a));
                Some(self.negated(parts))
            }
            Op::Binary(op @ (Add | Sub), a, b) if self.is_linear(value) => {
                let [left, right] = [a, b].map(|operand| self.parts(operand, depth));
                left.as_ref().or(right.as_ref())?;
                let (left, right) =
                    (left.unwrap_or_else(|| self.whole(a)), right.unwrap_or_else(|| self.whole(b)));
                Some([left, if op == Sub { self.negated(right) } else { right }].concat())
            }
            Op::Binary(Mul, a, b) if self.is_linear(value) => {
                let weighted =
                    [(a, b), (b, a)].into_iter().find(|&(_, weight)| self.is_weight(weight));
                let Some((x, weight)) = weighted else { return self.product(value, a, b) };
                let parts = self.parts(x, depth).unwrap_or_else(|| self.whole(x));
                Some(self.scaled(parts, weight))
            }
            Op::Binary(AbsDiff, ..) => Some(self.whole(value)),
            Op::Select(condition, then, otherwise) => {
                self.masked_product(condition, then, otherwise)
            }
            _ => None,
        }
    }

    /// The operand of a cast that changes no bit of the sum.
    fn through_cast(&self, value: Value) -> Option<Value> {
        let (source, ty) = (self.r.cast_from(value)?, self.r.ty(value));
        (ty.bits() >= self.total.bits() || self.r.range(source).fits(ty)).then_some(source)
    }

    /// Whether an operation could as well be done in the sum's type.
    fn is_linear(&self, value: Value) -> bool {
        self.r.ty(value).bits() >= self.total.bits()
            || matches!(self.r[value].op, Op::Binary(op, a, b) if self.r.is_exact(op, a, b))
    }

    fn is_weight(&self, value: Value) -> bool {
        self.r.is_invariant(value) && self.r.graph().is_known_before(value)
    }

    fn whole(&mut self, value: Value) -> Vec<Part> {
        vec![Part { value: self.r.cast(value, self.total), weight: self.r.integer(self.total, 1) }]
    }

    fn scaled(&mut self, mut parts: Vec<Part>, factor: Value) -> Vec<Part> {
        for part in &mut parts {
            part.weight = self.r.binary_in(self.total, Mul, part.weight, factor);
        }
        parts
    }

    fn negated(&mut self, parts: Vec<Part>) -> Vec<Part> {
        let minus_one = self.r.integer(self.total, -1);
        self.scaled(parts, minus_one)
    }

    /// Adds up the weights of equal values.
    fn merged(&mut self, parts: Vec<Part>) -> Vec<Part> {
        let mut merged: Vec<Part> = Vec::new();
        for part in parts {
            match merged.iter_mut().find(|other| other.value == part.value) {
                Some(other) => other.weight = self.r.binary(Add, other.weight, part.weight),
                None => merged.push(part),
            }
        }
        merged
    }

    fn product(&mut self, product: Value, a: Value, b: Value) -> Option<Vec<Part>> {
        let [left, right] = [a, b].map(|factor| self.offset(factor));
        let (x, y) = (left.map_or(a, |left| left.0), right.map_or(b, |right| right.0));
        let width = |x, y| self.width(x).max(self.width(y));
        if width(x, y) >= width(a, b).min(self.total.bits()) {
            return self.r.is_exact(Mul, a, b).then(|| self.whole(product));
        }
        let [left, right] = [(x, left), (y, right)].map(|(value, offset)| {
            let mut parts = self.whole(value);
            if let Some((_, is_negated, offset)) = offset {
                let one = self.r.integer(self.total, 1);
                let sign = self.r.integer(self.total, if is_negated { -1 } else { 1 });
                parts.extend(self.scaled(vec![Part { value: one, weight: sign }], offset));
            }
            parts
        });
        let pairs = left.iter().flat_map(|x| right.iter().map(move |y| (x, y)));
        let products = pairs.map(|(x, y)| Part {
            value: self.r.binary(Mul, x.value, y.value),
            weight: self.r.binary(Mul, x.weight, y.weight),
        });
        Some(products.collect())
    }

    /// The narrowest lanes in which a factor can be had.
    fn width(&self, factor: Value) -> u32 {
        self.r.range(factor).narrowest(self.r.origin_bits(factor)).map_or(64, Ty::bits)
    }

    /// `factor` as `x + offset`, or with `true` as `x - offset`.
    fn offset(&self, factor: Value) -> Option<(Value, bool, Value)> {
        if let Some(source) = self.through_cast(factor) {
            return self.offset(source);
        }
        let found = match self.r[factor].op {
            Op::Binary(op @ (Add | Sub), x, offset) if self.is_weight(offset) => {
                (x, op == Sub, offset)
            }
            Op::Binary(Add, offset, x) if self.is_weight(offset) => (x, false, offset),
            _ => return None,
        };
        (self.is_linear(factor) && self.width(found.0) < self.width(factor)).then_some(found)
    }

    /// A product is zero where one factor is.
    fn masked_product(
        &mut self,
        condition: Value,
        then: Value,
        otherwise: Value,
    ) -> Option<Vec<Part>> {
        let r = &mut *self.r;
        let is_masked_if_true = r.constant(then) == Some(0);
        let (zero, kept) = if is_masked_if_true { (then, otherwise) } else { (otherwise, then) };
        let (a, b) =
            r.exact_operands(r.uncast(kept), Mul).filter(|_| r.constant(zero) == Some(0))?;
        let zero = r.integer(r.ty(a), 0);
        let (then, otherwise) = if is_masked_if_true { (zero, a) } else { (a, zero) };
        let masked = r.select(condition, then, otherwise);
        let product = r.binary(Mul, masked, if a == b { masked } else { b });
        Some(self.whole(product))
    }
}
