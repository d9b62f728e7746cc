//! The upper half of a product, which needs no wider lanes than its factors.

use crate::ir::Binary::*;
use crate::ir::{Ty, Value};
use crate::passes::Range;
use crate::passes::rewriter::Rewriter;

/// `(a * b) >> n`. Where `n` is less than the factors' width, one must have room to make it up.
pub(super) fn from_shift(r: &mut Rewriter, value: Value) -> Option<Value> {
    let (product, amount) = r.shifted_right(value)?;
    let (a, b) = r.exact_operands(product, Mul)?;
    let narrow = r.range(a).union(r.range(b)).narrowest(r.origin_bits(product))?;
    let (ty, bits) = (r.ty(value), narrow.bits());
    if bits >= ty.bits() || amount >= 2 * bits || r.range(product).fits(narrow) {
        return None;
    }
    let shortfall = bits.saturating_sub(amount);
    let has_room = |x| {
        let Range { min, max } = r.range(x);
        Range::new(min << shortfall, max << shortfall).fits(narrow)
    };
    // An invariant is shifted before the loop.
    let orders = [(a, b), (b, a)].into_iter().filter(|&(_, b)| has_room(b));
    let (a, b) = orders.min_by_key(|&(_, b)| shortfall > 0 && !r.is_invariant(b))?;
    // Bytes have no fast upper half, so they gain only where it is all that is asked for.
    if narrow.unsigned() == Ty::U8 && amount != bits {
        return None;
    }
    let b = r.binary(Shl, b, i128::from(shortfall));
    let high = r.binary_in(narrow, MulHigh, a, b);
    let shifted = r.binary(Shr, high, i128::from(amount.saturating_sub(bits)));
    Some(r.cast(shifted, ty))
}
