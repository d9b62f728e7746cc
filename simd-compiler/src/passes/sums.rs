//! Splits the inputs of integer sums until each product or distance is an input of its own, where
//! [`Term`](super::Term) finds it.

use super::rewriter::Rewriter;
use crate::ir::Binary::*;
use crate::ir::{Op, Reduce, Ty, Value};

/// How deep in an input a term may be.
const MAX_DEPTH: u32 = 6;

pub(super) fn split(r: &mut Rewriter) {
    for index in 0..r.kernel.reductions.len() {
        let reduction = &r.kernel.reductions[index];
        let total = r.ty(reduction.start);
        if reduction.op == Reduce::Add && total.is_integer() {
            let mut inputs = Vec::new();
            for input in reduction.inputs.clone() {
                inputs.extend(terms(r, input, total, MAX_DEPTH).unwrap_or(vec![input]));
            }
            r.kernel.reductions[index].inputs = inputs;
        }
    }
}

/// Values of type `total` that add up to `value`, if any of them has an instruction of its own.
fn terms(r: &mut Rewriter, value: Value, total: Ty, depth: u32) -> Option<Vec<Value>> {
    let depth = depth.checked_sub(1)?;
    let wraps_alike = r.ty(value).bits() >= total.bits();
    let has_narrow_inputs = r.origin_bits(value) < total.bits();
    match r[value].op {
        Op::Cast(_) => {
            let source = r.cast_from(value)?;
            let keeps_bits = wraps_alike || r.range(source).fits(r.ty(value));
            keeps_bits.then(|| terms(r, source, total, depth))?
        }
        Op::Binary(Add, a, b) if wraps_alike || r.is_exact(Add, a, b) => {
            let parts = [a, b].map(|part| terms(r, part, total, depth));
            parts.iter().any(Option::is_some).then(|| {
                let parts = parts.into_iter().zip([a, b]);
                parts
                    .flat_map(|(terms, part)| terms.unwrap_or_else(|| vec![r.cast(part, total)]))
                    .collect()
            })
        }
        Op::Binary(Mul, a, b) if r.constant(b).is_some() || !r.is_exact(Mul, a, b) => None,
        Op::Binary(Mul | AbsDiff, ..) if has_narrow_inputs => Some(vec![r.cast(value, total)]),
        // A product is zero where one factor is.
        Op::Select(condition, then, otherwise) => {
            let is_masked_if_true = r.constant(then) == Some(0);
            let (zero, kept) =
                if is_masked_if_true { (then, otherwise) } else { (otherwise, then) };
            let (a, b) = r.exact_operands(r.uncast(kept), Mul)?;
            (r.constant(zero) == Some(0) && has_narrow_inputs).then(|| {
                let zero = r.integer(r.ty(a), 0);
                let (then, otherwise) = if is_masked_if_true { (zero, a) } else { (a, zero) };
                let masked = r.select(condition, then, otherwise);
                let product = r.binary(Mul, masked, if a == b { masked } else { b });
                vec![r.cast(product, total)]
            })
        }
        _ => None,
    }
}
