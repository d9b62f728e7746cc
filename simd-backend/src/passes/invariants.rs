//! Keeps a wide invariant, such as a length, from widening the lanes that meet it.

use super::rewriter::{Rewriter, Rule};
use crate::ir::Binary::*;
use crate::ir::{Compare, Op, Ty, Unary, Value};

pub(super) const RULES: &[Rule] = &[comparison, bound];

/// A varying integer, a wider invariant beside it, and the lanes that the first needs.
fn mismatch(r: &Rewriter, a: Value, b: Value) -> Option<(Value, Value, Ty)> {
    let (x, invariant) = if r.is_invariant(a) { (b, a) } else { (a, b) };
    if !r.ty(x).is_integer() || r.is_invariant(x) || !r.is_invariant(invariant) {
        return None;
    }
    let lanes = r.range(x).narrowest(r.origin_bits(x))?;
    let gains = lanes.bits() < r.ty(x).bits() && !r.range(invariant).fits(lanes);
    gains.then_some((x, invariant, lanes))
}

/// Compares with the invariant clamped to the lanes, and corrects the answer where that mattered.
fn comparison(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Compare(op, a, b) = r[value].op else { return None };
    let (x, invariant, lanes) = mismatch(r, a, b)?;
    let clamped = r.clamp(invariant, lanes);
    let mut result = if x == a { r.compare(op, x, clamped) } else { r.compare(op, clamped, x) };
    let (range, reach) = (r.range(x), r.range(invariant));
    let ends = [
        (true, range.max == lanes.max_value() && reach.max > range.max),
        (false, range.min == lanes.min_value() && reach.min < range.min),
    ];
    for (is_above, can_tie) in ends {
        let answer_on_tie = matches!(op, Compare::Eq | Compare::Le);
        let answer = match op {
            Compare::Eq | Compare::Ne => !answer_on_tie,
            Compare::Lt | Compare::Le => is_above == (x == a),
        };
        if can_tie && answer != answer_on_tie {
            let is_outside = if is_above {
                r.exceeds(invariant, range.max)
            } else {
                r.compare(Compare::Lt, invariant, range.min)
            };
            result = if answer {
                r.binary(Or, result, is_outside)
            } else {
                let is_inside = r.unary(Unary::Not, is_outside);
                r.binary(And, result, is_inside)
            };
        }
    }
    Some(result)
}

fn bound(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Binary(op @ (Min | Max), a, b) = r[value].op else { return None };
    let (x, invariant, lanes) = mismatch(r, a, b)?;
    r.range(value).fits(lanes).then(|| {
        let clamped = r.clamp(invariant, lanes);
        r.binary(op, x, clamped)
    })
}
