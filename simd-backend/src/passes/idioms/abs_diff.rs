//! Magnitudes and distances of integers.

use super::min_max::Ordered;
use crate::ir::Binary::*;
use crate::ir::{Op, Unary, Value};
use crate::passes::rewriter::Rewriter;

pub(super) fn from_select(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Ordered { low, high, then, otherwise, .. } = Ordered::of_integers(r, value)?;
    if let Some((a, b)) = r.operands(then, Sub)
        && r.operands(otherwise, Sub) == Some((b, a))
        && r.same(a, high)
        && r.same(b, low)
    {
        return Some(r.binary(AbsDiff, b, a));
    }
    let (x, if_negative, if_positive) = match (r.constant(low), r.constant(high)) {
        (_, Some(0)) => (low, then, otherwise),
        (Some(0), _) => (high, otherwise, then),
        _ => return None,
    };
    let is_abs = r.same(x, if_positive) && is_negation(r, if_negative, if_positive);
    is_abs.then(|| r.unary(Unary::Abs, if_positive))
}

pub(super) fn from_arithmetic(r: &mut Rewriter, value: Value) -> Option<Value> {
    let ty = Some(r.ty(value)).filter(|ty| ty.is_integer())?;
    let is_pair = |found, (a, b)| found == Some((a, b)) || found == Some((b, a));
    match r[value].op {
        Op::Unary(Unary::Abs, difference) => {
            let (a, b) = r.exact_operands(difference, Sub)?;
            Some(r.binary(AbsDiff, a, b))
        }
        Op::Binary(Max, a, b) if is_negation(r, b, a) => Some(r.unary(Unary::Abs, a)),
        Op::Binary(Max, a, b) if is_negation(r, a, b) => Some(r.unary(Unary::Abs, b)),
        Op::Binary(Sub, high, low) => {
            let (a, b) = r.operands(high, Max)?;
            is_pair(r.operands(low, Min), (a, b)).then(|| r.binary(AbsDiff, a, b))
        }
        Op::Binary(Add | Or, left, right) if !ty.is_signed() => {
            let (a, b) = r.operands(left, SaturatingSub)?;
            (r.operands(right, SaturatingSub) == Some((b, a))).then(|| r.binary(AbsDiff, a, b))
        }
        // A distance fits the operands' own width, where their difference does not.
        Op::Binary(Mul, left, right) if left == right => {
            let (a, b) = r.exact_operands(r.uncast(left), Sub)?;
            let narrow = r.range(a).union(r.range(b)).narrowest(8)?;
            let is_narrow = r.is_born_in(a, narrow) && r.is_born_in(b, narrow);
            (is_narrow && narrow.bits() < ty.bits() && r.range(left).min < 0).then(|| {
                let distance = r.binary_in(narrow, AbsDiff, a, b);
                let distance = r.cast(distance, narrow.unsigned());
                r.binary_in(ty, Mul, distance, distance)
            })
        }
        _ => None,
    }
}

/// Whether `a` is the wrapping negation of the signed integer `b`.
fn is_negation(r: &Rewriter, a: Value, b: Value) -> bool {
    r.ty(a).is_signed()
        && (r[a].op == Op::Unary(Unary::Neg, b)
            || r.operands(a, Sub).is_some_and(|(x, y)| r.operands(b, Sub) == Some((y, x))))
}
