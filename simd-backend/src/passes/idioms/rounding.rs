//! Rounding shifts and averages. Their instructions keep the carry, so a sum that may wrap is no
//! match.

use crate::ir::Binary::*;
use crate::ir::{Op, Value};
use crate::passes::rewriter::Rewriter;

/// How deep in a sum the bias may be.
const MAX_DEPTH: u32 = 8;

/// `(x + 2^(n-1)) >> n`.
pub(super) fn shift(r: &mut Rewriter, value: Value) -> Option<Value> {
    let (sum, amount) = r.shifted_right(value)?;
    let ty = r.ty(value);
    let bias = r.integer(r.ty(r.uncast(sum)), 1 << (amount - 1));
    let x = without(r, r.uncast(sum), bias, MAX_DEPTH)?;
    (amount < r.ty(x).bits() && r.is_exact(Add, x, bias)).then(|| {
        let rounded = r.binary(RoundingShr, x, i128::from(amount));
        r.cast(rounded, ty)
    })
}

/// The other terms of a sum that has `term` among them.
fn without(r: &mut Rewriter, sum: Value, term: Value, depth: u32) -> Option<Value> {
    let Op::Binary(op @ (Add | Sub), a, b) = r[sum].op else { return None };
    let depth = depth.checked_sub(1)?;
    if op == Add && b == term {
        return Some(a);
    }
    if let Some(a) = without(r, a, term, depth) {
        return Some(r.binary(op, a, b));
    }
    let b = (op == Add).then(|| without(r, b, term, depth))??;
    Some(r.binary(Add, a, b))
}

/// The spellings that avoid overflow: `(x >> n) + (x >> (n - 1) & 1)` and
/// `(a | b) - ((a ^ b) >> 1)`.
pub(super) fn from_bits(r: &mut Rewriter, value: Value) -> Option<Value> {
    match r[value].op {
        Op::Binary(Add, a, b) => [(a, b), (b, a)].into_iter().find_map(|(whole, half)| {
            let (x, amount) = r.shifted_right(whole)?;
            let (bit, 1) = r.with_constant(half, And)? else { return None };
            let is_next_bit =
                r.shifted_right(bit).filter(|_| amount > 1).unwrap_or((bit, 0)) == (x, amount - 1);
            is_next_bit.then(|| r.binary(RoundingShr, x, i128::from(amount)))
        }),
        Op::Binary(Sub, either, half) => {
            let ((a, b), (odd, 1)) = (r.operands(either, Or)?, r.shifted_right(half)?) else {
                return None;
            };
            let is_average =
                r.operands(odd, Xor).is_some_and(|pair| pair == (a, b) || pair == (b, a));
            is_average.then(|| r.binary(RoundingAverage, a, b))
        }
        Op::Binary(RoundingShr, a, b) => {
            let (x, first) = r.shifted_right(a)?;
            let amount = i128::from(first) + r.constant(b)?;
            (amount < r.ty(x).bits().into()).then(|| r.binary(RoundingShr, x, amount))
        }
        _ => None,
    }
}

/// Half of a sum of two, which needs no wider lanes than they do.
pub(super) fn average(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Binary(op @ (Shr | RoundingShr), sum, amount) = r[value].op else { return None };
    let (a, b) = r.exact_operands(sum, Add).filter(|_| r.constant(amount) == Some(1))?;
    if op == RoundingShr {
        return Some(r.binary(RoundingAverage, a, b));
    }
    let narrow = r.range(a).union(r.range(b)).narrowest(r.origin_bits(sum))?;
    (narrow.bits() < r.ty(value).bits() && !r.range(sum).fits(narrow)).then(|| {
        let (both, odd) = (r.binary_in(narrow, And, a, b), r.binary_in(narrow, Xor, a, b));
        let half = r.binary(Shr, odd, 1);
        let average = r.binary(Add, both, half);
        r.cast(average, r.ty(value))
    })
}
