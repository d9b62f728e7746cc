//! One spelling for conditions and choices.

use crate::ir::Binary::*;
use crate::ir::{Compare, Op, Ty, Unary, Value};
use crate::passes::rewriter::Rewriter;

pub(super) fn negated_comparison(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Unary(Unary::Not, condition) = r[value].op else { return None };
    let Op::Compare(op, a, b) = r[condition].op else { return None };
    match op {
        Compare::Ne => Some(r.compare(Compare::Eq, a, b)),
        _ if r.ty(a).is_float() => None,
        Compare::Eq => Some(r.compare(Compare::Ne, a, b)),
        Compare::Lt => Some(r.compare(Compare::Le, b, a)),
        Compare::Le => Some(r.compare(Compare::Lt, b, a)),
    }
}

pub(super) fn tidy(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Select(condition, a, b) = r[value].op else { return None };
    let ty = r.ty(value);
    match (&r[condition].op, &r[a].op, &r[b].op) {
        (&Op::Unary(Unary::Not, opposite), ..) => Some(r.select(opposite, b, a)),
        (_, &Op::Select(again, a, _), _) if again == condition => Some(r.select(condition, a, b)),
        (_, _, &Op::Select(again, _, b)) if again == condition => Some(r.select(condition, a, b)),
        (_, Op::Const(1), Op::Const(0)) if ty.is_integer() => Some(r.cast(condition, ty)),
        (_, Op::Const(0), Op::Const(1)) if ty.is_integer() => {
            let opposite = r.unary(Unary::Not, condition);
            Some(r.cast(opposite, ty))
        }
        (_, Op::Const(1), _) if ty == Ty::Bool => Some(r.binary(Or, condition, b)),
        (_, _, Op::Const(0)) if ty == Ty::Bool => Some(r.binary(And, condition, a)),
        _ => None,
    }
}

/// Chooses first and converts once, where both arms convert alike.
pub(super) fn common_operation(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Select(condition, a, b) = r[value].op else { return None };
    let (x, y) = match (&r[a].op, &r[b].op) {
        (&Op::Cast(x), &Op::Cast(y)) if r.ty(x) == r.ty(y) && r.ty(x) != Ty::Bool => (x, y),
        (&Op::Encode(first, x), &Op::Encode(second, y)) if first == second => (x, y),
        _ => return None,
    };
    let choice = r.select(condition, x, y);
    Some(r.add(r[a].op.map_operands(|_| choice), r.ty(value)))
}
