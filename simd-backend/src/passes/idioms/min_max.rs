//! Minimum, maximum and clamps that are written with `if`.

use crate::ir::Binary::*;
use crate::ir::{Compare, Op, Value};
use crate::passes::rewriter::Rewriter;

/// How many operations [`from_threshold`] looks through.
const MAX_CHAIN: usize = 6;

/// `if low < high { then } else { otherwise }`, or the same with `<=`.
pub(super) struct Ordered {
    pub low: Value,
    pub high: Value,
    pub is_strict: bool,
    pub then: Value,
    pub otherwise: Value,
}

impl Ordered {
    pub fn of(r: &Rewriter, value: Value) -> Option<Self> {
        let Op::Select(condition, then, otherwise) = r[value].op else { return None };
        let Op::Compare(op @ (Compare::Lt | Compare::Le), low, high) = r[condition].op else {
            return None;
        };
        Some(Self { low, high, is_strict: op == Compare::Lt, then, otherwise })
    }

    pub fn of_integers(r: &Rewriter, value: Value) -> Option<Self> {
        Self::of(r, value).filter(|found| r.ty(value).is_integer() && r.ty(found.low).is_integer())
    }
}

pub(super) fn from_select(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Ordered { low, high, then, otherwise, .. } = Ordered::of_integers(r, value)?;
    let op = if r.same(then, low) && r.same(otherwise, high) {
        Min
    } else if r.same(then, high) && r.same(otherwise, low) {
        Max
    } else {
        return None;
    };
    Some(r.binary(op, then, otherwise))
}

/// `if x < c { f(c) } else { f(x) }` is `f(max(x, c))`, and likewise for `min`. That covers
/// `if x < 0 { 0 } else if x > 255 { 255 } else { x as u8 }` in any order.
pub(super) fn from_threshold(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Ordered { low, high, is_strict, then, otherwise } = Ordered::of_integers(r, value)?;
    let is_flat_if_true = r.constant(then).is_some();
    let (flat, sloped) = if is_flat_if_true { (then, otherwise) } else { (otherwise, then) };
    r.constant(flat)?;
    // The condition changes between `split` and `split + 1`.
    let (x, split) = match (r.constant(low), r.constant(high)) {
        (_, Some(bound)) => (low, bound - i128::from(is_strict)),
        (Some(bound), _) => (high, bound - i128::from(!is_strict)),
        _ => return None,
    };
    let (x, chain) = chain_from(r, x, sloped)?;
    let op = if (r.constant(high).is_some()) == is_flat_if_true { Max } else { Min };
    let ty = r.ty(x);
    let bound = [split, split + 1].into_iter().find(|&bound| {
        let constant = r.integer(ty, bound);
        r.constant(constant) == Some(bound) && replay(r, &chain, constant) == flat
    })?;
    let clamped = r.binary(op, x, bound);
    Some(replay(r, &chain, clamped))
}

/// The operations that lead from the number `x` to `end`, each of which reads only the one before
/// and constants.
fn chain_from(r: &Rewriter, x: Value, end: Value) -> Option<(Value, Vec<Value>)> {
    let (mut chain, mut value) = (Vec::new(), end);
    while value != r.uncast(x) && value != x {
        chain.push(value);
        value = match r[value].op {
            _ if chain.len() > MAX_CHAIN => return None,
            Op::Cast(a) | Op::SaturatingCast(a) => a,
            Op::Binary(Min | Max | Shr | RoundingShr, a, b) if r.constant(b).is_some() => a,
            _ => return None,
        };
    }
    Some((value, chain))
}

fn replay(r: &mut Rewriter, chain: &[Value], start: Value) -> Value {
    chain.iter().rev().fold(start, |input, &step| {
        let op = r[step].op.map_operands(|a| if r.constant(a).is_some() { a } else { input });
        r.add(op, r.ty(step))
    })
}

/// Of two bounds on one side, the tighter is enough.
pub(super) fn nested(r: &mut Rewriter, value: Value) -> Option<Value> {
    let Op::Binary(op @ (Min | Max), inner, second) = r[value].op else { return None };
    let (x, first) = r.operands(inner, op)?;
    r.constant(first).and(r.constant(second))?;
    let bound = r.binary(op, first, second);
    Some(r.binary(op, x, bound))
}
