//! Conversions between a float and an integer of another width, as steps that keep the width.

use crate::ir::Binary::*;
use crate::ir::{Compare, Op, Ty, Value};
use crate::passes::rewriter::Rewriter;

pub(super) fn to_float(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Cast(a) = r[value].op else { return None };
    let (from, to) = (r.ty(a), r.ty(value));
    if !from.is_integer() || !to.is_float() {
        return None;
    }
    let step = if r.range(a).fits(to.signed()) && from != to.signed() {
        r.cast(a, to.signed())
    } else if from.bits() == to.bits() {
        return None;
    } else if r.range(a).fits(to.unsigned()) {
        r.cast(a, to.unsigned())
    } else {
        let odd = round_to_odd(r, a);
        r.cast(odd, Ty::F64)
    };
    Some(r.cast(step, to))
}

/// A 64-bit integer that `f64` holds exactly and that rounds to the same `f32`. The bits that
/// `f64` would round away only have to say whether any of them is set.
fn round_to_odd(r: &mut Rewriter, a: Value) -> Value {
    const EXACT: i128 = 1 << 53;
    const LOW_BITS: i128 = 0x7ff;
    let offset = if r.ty(a).is_signed() { EXACT } else { 0 };
    let moved = r.binary(Add, a, offset);
    let moved = r.cast(moved, Ty::U64);
    let is_exact = r.compare(Compare::Le, moved, EXACT + offset);
    let low = r.binary(And, a, LOW_BITS);
    let carry = r.binary(Add, low, LOW_BITS);
    let sticky = r.binary(Or, a, carry);
    let rounded = r.binary(And, sticky, !LOW_BITS);
    r.select(is_exact, a, rounded)
}

pub(super) fn to_integer(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Cast(a) = r[value].op else { return None };
    let (from, to) = (r.ty(a), r.ty(value));
    if !from.is_float() || !to.is_integer() || from.bits() == to.bits() {
        return None;
    }
    if to.bits() > from.bits() {
        let wide = r.cast(a, Ty::F64);
        return Some(r.cast(wide, to));
    }
    let wide = r.cast(a, Ty::integer(to.is_signed(), from.bits()));
    Some(if r.range(wide).fits(to) {
        r.cast(wide, to)
    } else {
        r.add(Op::SaturatingCast(wide), to)
    })
}
