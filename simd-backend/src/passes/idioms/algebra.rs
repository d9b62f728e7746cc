//! Identities that give the other rules one spelling to match.

use crate::ir::Binary::*;
use crate::ir::{Compare, Op, Ty, Unary, Value};
use crate::passes::Range;
use crate::passes::rewriter::{Rewriter, log2};

/// Drops what the ranges show to be constant or to change nothing.
pub(in crate::passes) fn decided_by_range(r: &mut Rewriter, value: Value) -> Option<Value> {
    let ty = r.ty(value);
    if ty.is_float() {
        return None;
    }
    let range = r.range(value);
    if range.min == range.max {
        return Some(r.integer(ty, range.min));
    }
    match r[value].op {
        Op::Unary(Unary::Abs, a) if r.range(a).min >= 0 => Some(a),
        Op::Binary(op @ (Min | Max), a, b) => {
            let (low, high) = if r.range(a).max <= r.range(b).min { (a, b) } else { (b, a) };
            (r.range(low).max <= r.range(high).min).then_some(if op == Min { low } else { high })
        }
        Op::Binary(And, a, mask) => {
            let mask = r.constant(mask).filter(|&mask| log2(mask + 1).is_some())?;
            r.range(a).within(0, mask).then_some(a)
        }
        Op::Binary(SaturatingAdd, a, b) if r.is_exact(Add, a, b) => Some(r.binary(Add, a, b)),
        Op::Binary(SaturatingSub, a, b) if r.is_exact(Sub, a, b) => Some(r.binary(Sub, a, b)),
        _ => None,
    }
}

pub(in crate::passes) fn constant_to_the_right(r: &mut Rewriter, value: Value) -> Option<Value> {
    let is_constant = |a| r.graph().constant(a).is_some();
    match r[value].op {
        Op::Binary(op, a, b) if op.commutes() && is_constant(a) => Some(r.binary(op, b, a)),
        Op::Compare(op @ (Compare::Eq | Compare::Ne), a, b) if is_constant(a) => {
            Some(r.compare(op, b, a))
        }
        _ => None,
    }
}

pub(super) fn integer(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Binary(op, a, b) = r[value].op else { return None };
    let ty = Some(r.ty(value)).filter(|ty| ty.is_integer())?;
    let flag = |x: Value| match r[x].op {
        Op::Cast(flag) if r.ty(flag) == Ty::Bool => Some(flag),
        _ => None,
    };
    match op {
        Sub if r.constant(a) == Some(0) => Some(r.unary(Unary::Neg, b)),
        Mul if r.constant(b) == Some(-1) => Some(r.unary(Unary::Neg, a)),
        Mul if r.constant(b).is_none() => {
            let (flag, other) = flag(a).map(|flag| (flag, b)).or(flag(b).map(|flag| (flag, a)))?;
            Some(r.select(flag, other, 0))
        }
        Add | Mul | And | Or | Xor => {
            let (x, first) = r.operands(a, op)?;
            r.constant(first).and(r.constant(b))?;
            let both = r.binary(op, first, b);
            Some(r.binary(op, x, both))
        }
        Shr => {
            let ((_, second), (x, first)) = (r.shifted_right(value)?, r.shifted_right(a)?);
            (first + second < ty.bits()).then(|| r.binary(Shr, x, i128::from(first + second)))
        }
        _ => None,
    }
}

pub(super) fn division(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Binary(op @ (Div | Sub), a, b) = r[value].op else { return None };
    let ty = Some(r.ty(value)).filter(|ty| ty.is_integer())?;
    if op == Sub {
        // What is left of `a % 2^n`.
        let (quotient, divisor) = r.with_constant(b, Mul)?;
        let is_remainder = r.with_constant(quotient, Shr) == Some((a, log2(divisor)?));
        return is_remainder.then(|| r.binary(And, a, divisor - 1));
    }
    let (dividend, divisor) = (r.range(a), r.range(b));
    if let Some(amount) = r.constant(b).and_then(log2).filter(|_| dividend.min >= 0) {
        return Some(r.binary(Shr, a, amount));
    }
    // A divisor that may be zero leaves the quotient unbounded, until its type bounds it.
    let negated = Range::new(0, dividend.magnitude());
    let narrow = dividend.union(divisor).union(negated).narrowest(8)?;
    (divisor.min <= 0 && narrow.bits() < ty.bits()).then(|| {
        let quotient = r.binary_in(narrow, Div, a, b);
        r.cast(quotient, ty)
    })
}

pub(super) fn float(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Binary(Div, a, b) = r[value].op else { return None };
    let (ty, divisor) = (r.ty(value), r.graph().float_constant(b)?);
    let is_power_of_two = divisor.is_normal() && divisor.to_bits() << 12 == 0;
    let has_reciprocal = ty.float_value(ty.float_bits(divisor.recip())) == divisor.recip();
    (is_power_of_two && has_reciprocal).then(|| r.binary(Mul, a, divisor.recip()))
}
