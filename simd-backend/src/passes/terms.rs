//! The shapes in which the passes leave the inputs of sums, for the planner to match.

use crate::ir::{Binary, Graph, Op, SmallFloat, Ty, Value};
use crate::target::{Capability, Target};

/// A term of an integer sum. Each part is narrower than the sum, and extends by its own
/// signedness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    /// 1 where a `bool` holds.
    Count(Value),
    /// The exact product of two integers of one width, whose signedness may differ.
    Product(Value, Value),
    /// The exact distance between two integers of one type.
    AbsDiff(Value, Value),
    /// Any other narrow integer.
    Narrow(Value),
}

impl Term {
    /// What `input` is, unless it needs the whole width of its sum.
    pub fn of(graph: &Graph, input: Value) -> Option<Self> {
        let narrow = extended(graph, input);
        let core = narrow.unwrap_or(input);
        let ty = graph.ty(core);
        if ty == Ty::Bool {
            return narrow.map(Self::Count);
        }
        let bits = reinterpreted(graph, core);
        match graph[bits].op {
            Op::Binary(Binary::Mul, a, b) => {
                let factor = |x| extended(graph, x).filter(|&x| graph.ty(x).is_integer());
                if let (Some(a), Some(b)) = (factor(a), factor(b)) {
                    let (left, right) = (graph.ty(a), graph.ty(b));
                    let holds_product = ty.is_signed() == (left.is_signed() || right.is_signed());
                    if left.bits() == right.bits() && (narrow.is_none() || holds_product) {
                        return Some(Self::Product(a, b));
                    }
                }
            }
            Op::Binary(Binary::AbsDiff, a, b) if narrow.is_some() && !ty.is_signed() => {
                return Some(Self::AbsDiff(a, b));
            }
            _ => {}
        }
        narrow.map(Self::Narrow)
    }
}

/// An input of an integer sum as `term * constant * factor`. The terms may be summed first, and
/// their total multiplied once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Weighted {
    /// Of the sum's type. `None` stands for 1, where the whole input is known before the loop.
    pub term: Option<Value>,
    /// The weight, as far as it is known now.
    pub constant: i64,
    /// The rest of it, of the sum's type. See [`Graph::is_known_before`].
    pub factor: Option<Value>,
}

impl Weighted {
    /// Takes an input apart.
    pub fn of(graph: &Graph, input: Value) -> Self {
        let (term, weight) = match graph[input].op {
            _ if graph.is_known_before(input) => (None, input),
            Op::Binary(Binary::Mul, term, weight) if graph.is_known_before(weight) => {
                (Some(term), weight)
            }
            Op::Binary(Binary::Shl, term, amount) if graph.constant(amount).is_some() => {
                let constant = 1i64.wrapping_shl(graph.constant(amount).unwrap_or(0) as u32);
                return Self { term: Some(term), constant, factor: None };
            }
            _ => return Self { term: Some(input), constant: 1, factor: None },
        };
        match graph.integer_constant(weight) {
            Some(constant) => Self { term, constant: constant as i64, factor: None },
            None => Self { term, constant: 1, factor: Some(weight) },
        }
    }
}

/// The narrower integer or `bool` of which the integer `value` is an extension.
fn extended(graph: &Graph, value: Value) -> Option<Value> {
    let Op::Cast(source) = graph[value].op else { return None };
    let (from, to) = (graph.ty(source), graph.ty(value));
    (to.is_integer() && !from.is_float() && from.bits() < to.bits()).then_some(source)
}

/// `value` before any change of signedness.
fn reinterpreted(graph: &Graph, value: Value) -> Value {
    match graph[value].op {
        Op::Cast(source) if graph.ty(source).is_integer() && graph.ty(value).is_integer() => {
            if graph.ty(source).bits() == graph.ty(value).bits() {
                source
            } else {
                value
            }
        }
        _ => value,
    }
}

/// An input of an unordered `f32` sum that the target accumulates straight from raw bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SmallFloatProduct {
    /// The format and the raw bits of each factor.
    pub factors: [(SmallFloat, Value); 2],
    /// The product is multiplied by `2^-downscale`.
    pub downscale: u8,
}

impl SmallFloatProduct {
    /// Up to here the least FP8 product, 2⁻³², scales exactly in `f32`.
    pub(super) const MAX_DOWNSCALE: u8 = 117;

    /// What `input` is, if `target` has an instruction for it.
    pub fn of(graph: &Graph, input: Value, target: Target) -> Option<Self> {
        let found = Self::find(graph, input)?;
        let formats = found.factors.map(|factor| factor.0);
        let supported = match formats {
            // Without BFMLAL, the even and the odd lanes still decode in one instruction each.
            [SmallFloat::Bf16, SmallFloat::Bf16] => found.downscale == 0,
            [SmallFloat::F16, SmallFloat::F16] => found.downscale == 0 && target.is_scalable(),
            _ => {
                target.has(Capability::Fp8MultiplyAdd)
                    && formats.iter().all(|format| format.storage() == Ty::U8)
            }
        };
        supported.then_some(found)
    }

    fn find(graph: &Graph, input: Value) -> Option<Self> {
        let Op::Binary(Binary::Mul, a, b) = graph[input].op else { return None };
        if let (&Op::Decode(left, a), &Op::Decode(right, b)) = (&graph[a].op, &graph[b].op) {
            return Some(Self { factors: [(left, a), (right, b)], downscale: 0 });
        }
        let scale = graph.float_constant(b)?;
        let downscale = (0..=Self::MAX_DOWNSCALE).find(|&n| scale * (1u128 << n) as f64 == 1.0)?;
        let product = Self::find(graph, a).filter(|product| product.downscale == 0)?;
        Some(Self { downscale, ..product })
    }
}
