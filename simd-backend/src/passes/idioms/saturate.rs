//! Saturating casts, sums and differences.

use super::min_max::Ordered;
use crate::ir::Binary::*;
use crate::ir::{Compare, Op, Ty, Value};
use crate::passes::rewriter::Rewriter;

/// A cast of a value that a clamp has made to fit.
pub(super) fn from_clamp(r: &mut Rewriter, value: Value) -> Option<Value> {
    let (clamped, to) = (r.cast_from(value)?, r.ty(value));
    let is_clamp = matches!(r[clamped].op, Op::Binary(Min | Max, ..));
    let fits = to.bits() < r.ty(clamped).bits() && r.range(clamped).fits(to);
    (is_clamp && fits).then(|| through_bound(r, clamped, to))?
}

/// Moves a bound to the narrow side of a saturating cast, where it often changes nothing.
fn through_bound(r: &mut Rewriter, clamped: Value, to: Ty) -> Option<Value> {
    let Op::Binary(op @ (Min | Max), a, b) = r[clamped].op else { return None };
    let is_bound = |x| r.is_invariant(x) || r.is_born_in(x, to);
    (is_bound(a) || is_bound(b)).then(|| {
        let (a, b) = (saturate(r, a, to), saturate(r, b, to));
        r.binary(op, a, b)
    })
}

/// The integer `value` clamped to `to`, of any width.
fn saturate(r: &mut Rewriter, value: Value, to: Ty) -> Value {
    if to.bits() < r.ty(value).bits() {
        return r.add(Op::SaturatingCast(value), to);
    }
    let clamped = r.clamp(value, to);
    r.cast(clamped, to)
}

pub(super) fn cast(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::SaturatingCast(a) = r[value].op else { return None };
    let (from, to) = (r.ty(a), r.ty(value));
    if r.range(a).fits(to) {
        return Some(r.cast(a, to));
    }
    let covers = from.min_value() <= to.min_value();
    match r[a].op {
        Op::Cast(x) if r.ty(x).is_float() => covers.then(|| r.cast(x, to)),
        Op::Cast(x) if r.range(x).fits(from) && r.ty(x).bits() <= from.bits() => {
            Some(saturate(r, x, to))
        }
        Op::SaturatingCast(x) if covers => Some(saturate(r, x, to)),
        Op::Binary(op @ (Add | Sub), x, y)
            if r.is_exact(op, x, y) && r.is_born_in(x, to) && r.is_born_in(y, to) =>
        {
            Some(r.binary_in(to, if op == Add { SaturatingAdd } else { SaturatingSub }, x, y))
        }
        // A narrow offset can be added after most of the narrowing.
        Op::Binary(op @ (Add | Sub), x, y)
            if from.is_signed() && from.bits() > 2 * to.bits() && r.is_exact(op, x, y) =>
        {
            let (half, bits) = (Ty::integer(true, 2 * to.bits()), to.bits());
            let is_offset = |y| r.origin_bits(y) <= bits && r.range(y).magnitude() <= 1 << bits;
            (!r.range(x).fits(half) && is_offset(y)
                || op == Add && !r.range(y).fits(half) && is_offset(x))
            .then(|| {
                let (x, y) = (saturate(r, x, half), saturate(r, y, half));
                let sum = r.binary(if op == Add { SaturatingAdd } else { SaturatingSub }, x, y);
                saturate(r, sum, to)
            })
        }
        // A bias that saturates is as good as an exact one where the result saturates anyway.
        Op::Binary(Shr, ..) => {
            let (biased, amount) = r.shifted_right(a)?;
            let (x, bias) = r.with_constant(biased, SaturatingAdd)?;
            (bias == 1 << (amount - 1) && from.max_value() >> amount >= to.max_value()).then(|| {
                let rounded = r.binary(RoundingShr, x, i128::from(amount));
                saturate(r, rounded, to)
            })
        }
        _ => through_bound(r, a, to),
    }
}

/// `max(a - b, 0)` of narrow numbers that are not negative, and `max(a, b) - b`.
pub(super) fn difference(r: &mut Rewriter, value: Value) -> Option<Value> {
    let ty = Some(r.ty(value)).filter(|ty| ty.is_integer())?;
    let (a, b) = match r[value].op {
        Op::Binary(Max, x, zero) if r.constant(zero) == Some(0) => r.exact_operands(x, Sub)?,
        Op::Binary(Sub, x, y) => match (r.operands(x, Max), r.operands(y, Min)) {
            (Some((a, b) | (b, a)), _) if b == y => (a, b),
            (_, Some((a, b) | (b, a))) if a == x => (a, b),
            _ => return None,
        },
        _ => return None,
    };
    positive_difference(r, a, b, ty)
}

fn positive_difference(r: &mut Rewriter, a: Value, b: Value, ty: Ty) -> Option<Value> {
    let is_narrow = r.is_born_in(a, Ty::U16) && r.is_born_in(b, Ty::U16);
    (is_narrow || !ty.is_signed()).then(|| {
        let difference = r.binary_in(ty.unsigned(), SaturatingSub, a, b);
        r.cast(difference, ty)
    })
}

/// `a.checked_add(b).unwrap_or(MAX)`, and `a.checked_sub(b).unwrap_or(0)`, of unsigned integers.
pub(super) fn from_checked(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Select(fits, wrapped, otherwise) = r[value].op else { return None };
    let Op::Compare(Compare::Eq, same, saturated) = r[fits].op else { return None };
    let ty = r.ty(value);
    let (operands, limit) = match r[saturated].op {
        Op::Binary(SaturatingAdd, a, b) => (Op::Binary(Add, a, b), ty.max_value()),
        Op::Binary(SaturatingSub, a, b) => (Op::Binary(Sub, a, b), 0),
        _ => return None,
    };
    let is_checked = same == wrapped && r[wrapped].op == operands && !ty.is_signed();
    (is_checked && r.constant(otherwise) == Some(limit)).then_some(saturated)
}

/// `if b < a { a - b } else { 0 }`, and `if a + b < a { MAX } else { a + b }`.
pub(super) fn from_select(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Ordered { low, high, is_strict, then, otherwise } = Ordered::of_integers(r, value)?;
    let ty = r.ty(value);
    let ways = [(low, high, is_strict, then, otherwise), (high, low, !is_strict, otherwise, then)];
    ways.into_iter().find_map(|(low, high, is_strict, then, otherwise)| {
        if r.constant(otherwise) == Some(0) {
            let (a, b) =
                r.operands(then, Sub).filter(|&(a, b)| r.same(a, high) && r.same(b, low))?;
            return positive_difference(r, a, b, ty);
        }
        let (a, b) = r.operands(otherwise, Add)?;
        let is_carry = !ty.is_signed() && is_strict && low == otherwise && (high == a || high == b);
        (is_carry && r.constant(then) == Some(ty.max_value()))
            .then(|| r.binary(SaturatingAdd, a, b))
    })
}
