//! Integer operations that some targets lack, or do better in another way.

use crate::ir::Binary::*;
use crate::ir::{Compare, Op, Ty, Value};
use crate::passes::rewriter::{Rewriter, log2};

pub(super) fn multiply_by_shift(r: &mut Rewriter, value: Value) -> Option<Value> {
    let (a, factor) = r.with_constant(value, Mul)?;
    Some(r.binary(Shl, a, log2(factor)?))
}

pub(super) fn rounding_shift(r: &mut Rewriter, value: Value) -> Option<Value> {
    let (a, amount) = r.with_constant(value, RoundingShr)?;
    let bias = r.integer(r.ty(a), 1 << (amount - 1));
    if r.is_exact(Add, a, bias) {
        let biased = r.binary(Add, a, bias);
        return Some(r.binary(Shr, biased, amount));
    }
    let (halves, whole) = (r.binary(Shr, a, amount - 1), r.binary(Shr, a, amount));
    Some(r.binary(Sub, halves, whole))
}

/// On x86, the last bit of a narrow unsigned shift rounds as an average with zero.
pub(super) fn rounding_shift_by_average(r: &mut Rewriter, value: Value) -> Option<Value> {
    let (a, amount) = r.with_constant(value, RoundingShr)?;
    let overflows = r.range(a).max + (1 << (amount - 1)) > r.ty(a).max_value();
    (matches!(r.ty(a), Ty::U8 | Ty::U16) && (overflows || amount == 1)).then(|| {
        let halves = r.binary(Shr, a, amount - 1);
        r.binary(RoundingAverage, halves, 0)
    })
}

pub(super) fn rounding_average(r: &mut Rewriter, value: Value) -> Option<Value> {
    let (a, b) = r.operands(value, RoundingAverage)?;
    let (either, odd) = (r.binary(Or, a, b), r.binary(Xor, a, b));
    let half = r.binary(Shr, odd, 1);
    Some(r.binary(Sub, either, half))
}

pub(super) fn wide_or_signed_average(r: &mut Rewriter, value: Value) -> Option<Value> {
    (!matches!(r.ty(value), Ty::U8 | Ty::U16)).then(|| rounding_average(r, value))?
}

pub(super) fn saturate_by_clamp(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::SaturatingCast(a) = r[value].op else { return None };
    let clamped = r.clamp(a, r.ty(value));
    Some(r.cast(clamped, r.ty(value)))
}

/// No target saturates from unsigned to signed.
pub(super) fn saturate_to_signed(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::SaturatingCast(a) = r[value].op else { return None };
    (!r.ty(a).is_signed() && r.ty(value).is_signed()).then(|| saturate_as_signed(r, a, r.ty(value)))
}

fn saturate_as_signed(r: &mut Rewriter, a: Value, to: Ty) -> Value {
    let signed = r.ty(a).signed();
    let a = if r.range(a).fits(signed) { a } else { r.clamp(a, to) };
    let a = r.cast(a, signed);
    r.add(Op::SaturatingCast(a), to)
}

/// x86 narrows only by saturating from `i32` or `i16`, so a cast that fits needs no mask first.
pub(super) fn pack(r: &mut Rewriter, value: Value) -> Option<Value> {
    let to = r.ty(value);
    match r[value].op {
        Op::SaturatingCast(a) if r.ty(a).bits() == 64 => saturate_by_clamp(r, value),
        Op::SaturatingCast(a) if !r.ty(a).is_signed() => Some(saturate_as_signed(r, a, to)),
        Op::Cast(_) => {
            let a =
                r.cast_from(value).filter(|&a| (to.bits() + 1..64).contains(&r.ty(a).bits()))?;
            let holder =
                [to, to.signed(), to.unsigned()].into_iter().find(|&ty| r.range(a).fits(ty))?;
            let packed = saturate_as_signed(r, a, holder);
            Some(r.cast(packed, to))
        }
        _ => None,
    }
}

/// x86 shifts 64-bit lanes only as unsigned, which will do if the sign's copies are cut off. A
/// clamp between the shift and the cut can come before the shift instead.
pub(super) fn cut_sign(r: &mut Rewriter, value: Value) -> Option<Value> {
    let (Op::Cast(a) | Op::SaturatingCast(a)) = r[value].op else { return None };
    let (to, (mut x, amount)) = (r.ty(value), r.shifted_right(a)?);
    if r.ty(x) != Ty::I64 || !to.is_integer() || amount + to.bits() > 64 {
        return None;
    }
    if matches!(r[value].op, Op::SaturatingCast(_)) {
        let holder = if to.bits() < 32 && amount <= 32 { Ty::I32 } else { to };
        let greatest = ((holder.max_value() + 1) << amount) - 1;
        x = r.binary(Max, x, holder.min_value() << amount);
        x = r.binary(Min, x, greatest.min(Ty::I64.max_value()));
        let shifted = r.binary(Shr, x, i128::from(amount));
        let held = r.cast(shifted, holder);
        return Some(r.add(Op::SaturatingCast(held), to));
    }
    let bits = r.cast(x, Ty::U64);
    let shifted = r.binary(Shr, bits, i128::from(amount));
    Some(r.cast(shifted, to))
}

/// x86 compares only signed integers, and shifts bytes and 64-bit lanes only as unsigned.
pub(super) fn cheaper_signedness(r: &mut Rewriter, value: Value) -> Option<Value> {
    match r[value].op {
        Op::Compare(op @ (Compare::Lt | Compare::Le), a, b) if r.ty(a).is_integer() => {
            let signed = Some(r.ty(a).signed()).filter(|&signed| signed != r.ty(a))?;
            r.range(a).union(r.range(b)).fits(signed).then(|| {
                let (a, b) = (r.cast(a, signed), r.cast(b, signed));
                r.compare(op, a, b)
            })
        }
        Op::Binary(Shr, a, b) if matches!(r.ty(a), Ty::I8 | Ty::I64) && r.range(a).min >= 0 => {
            let shifted = r.binary_in(r.ty(a).unsigned(), Shr, a, b);
            Some(r.cast(shifted, r.ty(a)))
        }
        _ => None,
    }
}
