//! The functions of `simd_core::scalar`, as IR.

use crate::ir::{Binary, Compare, Graph, Op, Ty, Value};

/// A function of `simd_core::scalar`. None of them panics.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Helper {
    /// The types of its arguments.
    pub parameters: Vec<Ty>,
    /// The type of its result.
    pub result: Ty,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Narrow,
    RoundNarrow,
    Binary(Binary),
}

impl Helper {
    /// What a name of this form would mean. Whether the function exists is for rustc to check.
    pub fn lookup(name: &str) -> Option<Self> {
        let integer = |name| Ty::ALL.into_iter().find(|ty| ty.is_integer() && ty.name() == name);
        let (stem, result) = name.rsplit_once('_')?;
        let result = integer(result)?;
        let source = |name| integer(name).filter(|ty| ty.bits() > result.bits());
        let (kind, parameters) = match stem.split('_').collect::<Vec<_>>()[..] {
            ["narrow", from, "to"] => (Kind::Narrow, vec![source(from)?]),
            ["round", "narrow", from, "to"] => (Kind::RoundNarrow, vec![source(from)?, Ty::U32]),
            ["rounding", "average"] => (Kind::Binary(Binary::RoundingAverage), vec![result; 2]),
            ["mul", "high"] => (Kind::Binary(Binary::MulHigh), vec![result; 2]),
            _ => return None,
        };
        Some(Self { parameters, result, kind })
    }

    /// Its result, for arguments of the types in [`Helper::parameters`].
    pub fn build(&self, graph: &mut Graph, arguments: &[Value]) -> Value {
        let wide = match self.kind {
            Kind::Binary(op) => return graph.binary(op, arguments[0], arguments[1]),
            Kind::Narrow => arguments[0],
            Kind::RoundNarrow => rounding_shift(graph, arguments[0], arguments[1]),
        };
        graph.add(Op::SaturatingCast(wide), self.result)
    }
}

/// [`Binary::RoundingShr`] by any `u32`.
fn rounding_shift(graph: &mut Graph, x: Value, shift: Value) -> Value {
    let ty = graph.ty(x);
    let bits = i128::from(ty.bits());
    if let Some(amount) = graph.integer_constant(shift).filter(|amount| (1..bits).contains(amount))
    {
        let amount = graph.integer(ty, amount);
        return graph.binary(Binary::RoundingShr, x, amount);
    }
    // `(x >> shift) + (x >> (shift - 1) & 1)`. The amounts are usually invariant, so the cases
    // at the ends are put into them and into two masks.
    let [zero, one, last] = [0, 1, bits - 1].map(|number| graph.integer(Ty::U32, number));
    // With all of its bits shifted out, a signed number rounds to zero.
    let last_half = graph.integer(Ty::U32, bits - 1 - i128::from(ty.is_signed()));
    let before = graph.binary(Binary::Sub, shift, one);
    let [whole, half] = [(shift, last, -1), (before, last_half, 1)].map(|(amount, last, mask)| {
        let is_valid = graph.compare(Compare::Le, amount, last);
        let amount = graph.select(is_valid, amount, zero);
        let (amount, mask, none) =
            (graph.cast(amount, ty), graph.integer(ty, mask), graph.integer(ty, 0));
        let mask = graph.select(is_valid, mask, none);
        let shifted = graph.binary(Binary::Shr, x, amount);
        graph.binary(Binary::And, shifted, mask)
    });
    graph.binary(Binary::Add, whole, half)
}
