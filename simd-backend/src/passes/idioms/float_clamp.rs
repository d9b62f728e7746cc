//! Clamps of a float on its way to an integer. `as` saturates, so many change nothing, and the
//! others are cheaper in narrow integer lanes.

use super::min_max::Ordered;
use crate::ir::Binary::{self, Max, Min};
use crate::ir::{Op, Unary, Value};
use crate::passes::rewriter::Rewriter;

/// One side of a clamp.
struct Bounded {
    op: Binary,
    value: Value,
    bound: Value,
    /// Whether NaN passes, or becomes the bound.
    keeps_nan: bool,
}

fn bounded(r: &Rewriter, clamp: Value) -> Option<Bounded> {
    let is_bound = |x| r.graph().float_constant(x).is_some_and(|bound| !bound.is_nan());
    if let Op::Binary(op @ (Min | Max), value, bound) = r[clamp].op {
        return is_bound(bound).then_some(Bounded { op, value, bound, keeps_nan: false });
    }
    let Ordered { low, high, then, otherwise, .. } = Ordered::of(r, clamp)?;
    let op = match (then, otherwise) {
        arms if arms == (low, high) => Min,
        arms if arms == (high, low) => Max,
        _ => return None,
    };
    let keeps_nan = is_bound(then);
    let (value, bound) = if keeps_nan { (otherwise, then) } else { (then, otherwise) };
    is_bound(bound).then_some(Bounded { op, value, bound, keeps_nan })
}

pub(super) fn under_cast(r: &mut Rewriter, cast: Value) -> Option<Value> {
    let Op::Cast(mut clamp) = r[cast].op else { return None };
    let (from, to) = (r.ty(clamp), r.ty(cast));
    if !from.is_float() || !to.is_integer() {
        return None;
    }
    // Rounding is monotonic like the cast, so the clamp may come before it or after it.
    let mut rounding = None;
    if let Op::Unary(op @ (Unary::Floor | Unary::Ceil | Unary::Round | Unary::RoundEven), a) =
        r[clamp].op
    {
        (rounding, clamp) = (Some(op), a);
    }
    let convert = |r: &mut Rewriter, x| {
        let rounded = rounding.map_or(x, |op| r.unary(op, x));
        r.cast(rounded, to)
    };
    let Bounded { op, value, bound, keeps_nan } = bounded(r, clamp)?;
    let bound = convert(r, bound);
    let limit = r.constant(bound)?;
    // With the clamp after the cast, NaN is 0 and then meets the bound.
    let nan_after = if op == Min { limit.min(0) } else { limit.max(0) };
    let nan_agrees = !r.float_range(value).nan || nan_after == if keeps_nan { 0 } else { limit };
    let is_needless = limit == if op == Min { to.max_value() } else { to.min_value() };
    (nan_agrees && (is_needless || to.bits() < from.bits())).then(|| {
        let converted = convert(r, value);
        r.binary(op, converted, bound)
    })
}
