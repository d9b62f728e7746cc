//! Conversions on AVX2, whose only instructions are between `f32` and `i32` and do not saturate.

use super::floats::{greater, lesser};
use crate::ir::Binary::*;
use crate::ir::{Compare, Op, Ty, Unary, Value};
use crate::passes::rewriter::Rewriter;

/// 2⁵² + 2⁵¹. Added to an integer of up to [`MAGIC_LIMIT`], it leaves that in its low bits.
const MAGIC: f64 = (3u64 << 51) as f64;
const MAGIC_LIMIT: i128 = (1 << 51) - 1;

const TWO_TO_32: f64 = (1u64 << 32) as f64;

pub(super) fn from_f32(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Cast(a) = r[value].op else { return None };
    let to = r.ty(value);
    if r.ty(a) != Ty::F32 || !to.is_integer() || to.bits() > 32 {
        return None;
    }
    let mut x = unrounded(r, a, to);
    let may_overflow = r.float_range(x).truncated().max > Ty::I32.max_value();
    if to.bits() == 32 && may_overflow {
        return None;
    }
    if may_overflow {
        let max = r.float(Ty::F32, to.max_value() as f64);
        x = lesser(r, max, x);
    }
    // Otherwise NaN becomes `i32::MIN`, which saturates to 0 only if that is the least value.
    if to.is_signed() {
        x = zero_if_nan(r, x);
    }
    let whole = r.add(Op::CastOrMin(x), Ty::I32);
    if to.bits() < 32 {
        return Some(r.add(Op::SaturatingCast(whole), to));
    }
    let clamped = r.clamp(whole, to);
    Some(r.cast(clamped, to))
}

/// `a` without the parts of its rounding that a cast to `to` does anyway.
fn unrounded(r: &mut Rewriter, a: Value, to: Ty) -> Value {
    let Op::Unary(Unary::Trunc, sum) = r[a].op else { return a };
    if let Some((x, bias)) = r.operands(sum, Add)
        && let Some((half, sign)) = r.operands(bias, CopySign)
        && r.graph().float_constant(half).is_some_and(|half| (0.0..1.0).contains(&half))
        && sign == x
        && (!to.is_signed() || r.float_range(x).min >= 0.0)
    {
        return r.binary(Add, x, half);
    }
    sum
}

fn zero_if_nan(r: &mut Rewriter, x: Value) -> Value {
    if !r.float_range(x).nan {
        return x;
    }
    let is_number = r.compare(Compare::Eq, x, x);
    r.select(is_number, x, 0.0)
}

pub(super) fn from_f64(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Cast(a) = r[value].op else { return None };
    let to = r.ty(value);
    if r.ty(a) != Ty::F64 || !to.is_integer() {
        return None;
    }
    let mut x = unrounded(r, a, to);
    let range = r.float_range(x).truncated();
    if to.is_signed() {
        x = zero_if_nan(r, x);
    }
    if range.min < to.min_value() || r.float_range(x).nan {
        let min = r.float(Ty::F64, to.min_value() as f64);
        x = greater(r, x, min);
    }
    if to.bits() < 64 && range.max > to.max_value() {
        let max = r.float(Ty::F64, to.max_value() as f64);
        x = lesser(r, x, max);
    }
    let whole = r.unary(Unary::Trunc, x);
    if r.range(value).magnitude() <= MAGIC_LIMIT {
        return Some(small_integer(r, whole, to));
    }
    let scaled = r.binary(Mul, whole, TWO_TO_32.recip());
    let high = r.unary(Unary::Floor, scaled);
    let unit = r.float(Ty::F64, -TWO_TO_32);
    let low = r.add(Op::MulAdd(high, unit, whole), Ty::F64);
    let (high, low) = (small_integer(r, high, to), small_integer(r, low, to));
    let high = r.binary(Shl, high, 32);
    let result = r.binary(Or, high, low);
    let fits = r.compare(Compare::Lt, x, to.max_value() as f64);
    Some(r.select(fits, result, to.max_value()))
}

/// A whole `f64` of up to [`MAGIC_LIMIT`], wrapped to `to`.
pub(super) fn small_integer(r: &mut Rewriter, whole: Value, to: Ty) -> Value {
    let biased = r.binary(Add, whole, MAGIC);
    let mut bits = r.bitcast(biased, Ty::I64);
    if to.bits() == 64 {
        bits = r.binary(Sub, bits, i128::from(MAGIC.to_bits()));
    }
    r.cast(bits, to)
}

pub(super) fn to_f64(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Cast(a) = r[value].op else { return None };
    if !r.ty(a).is_integer() || r.ty(value) != Ty::F64 {
        return None;
    }
    if r.range(a).magnitude() <= MAGIC_LIMIT {
        let wide = r.cast(a, Ty::I64);
        let bits = r.binary(Add, wide, i128::from(MAGIC.to_bits()));
        let biased = r.bitcast(bits, Ty::F64);
        return Some(r.binary(Sub, biased, MAGIC));
    }
    // Both halves convert exactly, so their fused sum rounds once.
    let (high, low) = (r.binary(Shr, a, 32), r.binary(And, a, Ty::U32.max_value()));
    let (high, low) = (r.cast(high, Ty::F64), r.cast(low, Ty::F64));
    let unit = r.float(Ty::F64, TWO_TO_32);
    Some(r.add(Op::MulAdd(high, unit, low), Ty::F64))
}
