//! Float minimum, maximum and rounding, where the two architectures differ.

use crate::ir::Binary::*;
use crate::ir::{Compare, Op, Ty, Unary, Value};
use crate::passes::rewriter::Rewriter;

/// x86's minimum, which gives `b` if either is NaN.
pub(super) fn lesser(r: &mut Rewriter, a: Value, b: Value) -> Value {
    let is_less = r.compare(Compare::Lt, a, b);
    r.select(is_less, a, b)
}

/// x86's maximum, which gives `b` if either is NaN.
pub(super) fn greater(r: &mut Rewriter, a: Value, b: Value) -> Value {
    let is_greater = r.exceeds(a, b);
    r.select(is_greater, a, b)
}

/// On x86, one instruction is enough where an operand is never NaN.
pub(super) fn min_max_to_select(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Binary(op @ (Min | Max), a, b) = r[value].op else { return None };
    if !r.ty(value).is_float() {
        return None;
    }
    let (a, b) = [(a, b), (b, a)].into_iter().find(|&(_, b)| !r.float_range(b).nan)?;
    Some(if op == Min { lesser(r, a, b) } else { greater(r, a, b) })
}

/// On Arm, a choice between the operands of a comparison is one instruction, where it cannot
/// choose NaN and the two are never zeros of different signs.
pub(super) fn select_to_min_max(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Select(condition, then, otherwise) = r[value].op else { return None };
    let Op::Compare(Compare::Lt | Compare::Le, low, high) = r[condition].op else { return None };
    let op = match (then, otherwise) {
        _ if !r.ty(value).is_float() => return None,
        arms if arms == (low, high) => Min,
        arms if arms == (high, low) => Max,
        _ => return None,
    };
    let ranges = [then, otherwise].map(|arm| r.float_range(arm));
    let has_no_tie = ranges.iter().any(|range| range.min > 0.0 || range.max < 0.0);
    (has_no_tie && !ranges[1].nan).then(|| r.binary(op, then, otherwise))
}

/// Adds the greatest float below a half, and truncates. A whole half would carry 0.49999997 to 1.
pub(super) fn round(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Unary(Unary::Round, x) = r[value].op else { return None };
    let ty = r.ty(x);
    let half = if ty == Ty::F32 { 0.5f32.next_down().into() } else { 0.5f64.next_down() };
    let half = r.float(ty, half);
    let bias = r.binary(CopySign, half, x);
    let biased = r.binary(Add, x, bias);
    Some(r.unary(Unary::Trunc, biased))
}
