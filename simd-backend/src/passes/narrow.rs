//! Computes each integer in the narrowest lanes that are exact and pay.
//!
//! An operation may use narrow lanes if its result fits them, or if only its low bits are ever
//! read. It pays if no more values are packed than before: narrow inputs widen as late as they
//! can, and a truncation moves up only along a single path.
//!
//! Each replacement keeps its old type and the bits that are read. It is a cast of the narrow
//! operation, which cancels against the casts of its users.

use super::rewriter::Rewriter;
use super::{Range, idioms};
use crate::ir::Binary::*;
use crate::ir::{Op, Reduce, Ty, Unary, Value};

pub(super) fn narrow(r: &mut Rewriter) {
    let widths = Widths::choose(r);
    r.set_rules(idioms::CAST_RULES);
    r.rebuild(|r, old, op| widths.build(r, old, op));
}

/// What the lanes of an operation must hold.
#[derive(Clone, Copy)]
enum Needs {
    /// The low bits of its result, which depend only on the low bits of its operands.
    LowBits,
    /// Its operands, whose values all lie in this range.
    Operands(Range),
    /// Its own type.
    Everything,
}

struct Widths {
    /// How many low bits of each value are read.
    demanded: Vec<u32>,
    /// The lane width of each operation. For a `bool` it is that of the comparisons beneath it,
    /// and for an invariant, which is cast before the loop, it is 0.
    lanes: Vec<u32>,
}

impl Widths {
    fn choose(r: &Rewriter) -> Self {
        let live: Vec<_> =
            r.kernel.live_values().into_iter().map(|v| (v, r[v].op.operands())).collect();
        let count = r.graph().values().len();
        let mut widths = Self { demanded: vec![0; count], lanes: vec![0; count] };
        // The widest lanes in which each value is used.
        let mut used = vec![0; count];
        for root in r.kernel.roots() {
            widths.demanded[root.index()] = r.ty(root).bits();
            used[root.index()] = r.ty(root).bits();
        }
        for (value, operands) in live.iter().rev() {
            widths.demand_operands(r, *value, operands);
        }

        let mut least = vec![0; count];
        for value in summed_products(r) {
            least[value.index()] = factor_types(r, value).map_or(0, |types| 2 * types[0].bits());
        }
        for (value, operands) in live.iter().filter(|(value, _)| !r.is_invariant(*value)) {
            let index = value.index();
            least[index] = least[index].max(widths.least(r, *value));
            let inherited = operands.iter().map(|a| widths.lanes[a.index()]).max().unwrap_or(0);
            widths.lanes[index] = match r[*value].op {
                Op::Compare(_, a, _) => inherited.max(least[index]).min(r.ty(a).bits()),
                _ if r.ty(*value) == Ty::Bool => inherited.max(8),
                // These are slow enough in wide lanes to be worth a packing.
                Op::Binary(Div, ..) => least[index],
                Op::Binary(Mul, ..) => inherited.min(32).max(least[index]),
                _ => inherited.max(least[index]),
            };
            if r.ty(*value) != Ty::Bool {
                widths.lanes[index] = widths.lanes[index].min(r.ty(*value).bits());
            }
        }

        for (value, operands) in live.iter().rev() {
            let index = value.index();
            let wanted = used[index].max(least[index]);
            let packed = operands.iter().filter(|a| widths.lanes[a.index()] > wanted).count();
            if r.ty(*value).is_integer() && packed <= 1 {
                widths.lanes[index] = widths.lanes[index].min(wanted);
            }
            let taken = if r.cast_from(*value).is_some() {
                wanted.min(r.ty(*value).bits())
            } else {
                widths.lanes[index]
            };
            for operand in operands {
                let is_whole = matches!(r[*value].op, Op::Loop(_) | Op::Gather(..));
                used[operand.index()] =
                    used[operand.index()].max(if is_whole { 64 } else { taken });
            }
        }
        widths
    }

    fn demand_operands(&mut self, r: &Rewriter, value: Value, operands: &[Value]) {
        let demanded = self.demanded[value.index()];
        let bits = match (needs(r, value), &r[value].op) {
            (_, Op::Binary(Shr, ..)) => r.shifted_right(value).map_or(64, |(_, n)| demanded + n),
            (Needs::LowBits, &Op::Binary(And, _, mask)) => match r.constant(mask) {
                Some(mask @ 1..) => demanded.min(mask.ilog2() + 1),
                _ => demanded,
            },
            (Needs::LowBits, _) => demanded,
            _ => 64,
        };
        for &operand in operands {
            let is_amount = matches!(r[value].op, Op::Binary(Shl | Shr, _, b) if b == operand);
            let bits = if is_amount { 64 } else { bits }.min(r.ty(operand).bits());
            self.demanded[operand.index()] = self.demanded[operand.index()].max(bits);
        }
    }

    /// The narrowest lanes that are exact.
    fn least(&self, r: &Rewriter, value: Value) -> u32 {
        let width = |range: Range| range.narrowest(8).map_or(64, Ty::bits);
        let demanded = self.demanded[value.index()];
        let bits = match needs(r, value) {
            _ if r.cast_from(value).is_some() => 8,
            Needs::LowBits => demanded.min(width(r.range(value))),
            Needs::Operands(range) => {
                width(range).min(r.shifted_right(value).map_or(64, |(_, n)| demanded + n))
            }
            Needs::Everything => r.ty(value).bits(),
        };
        let for_amount = match r[value].op {
            Op::Binary(Shl | Shr | RoundingShr, _, amount) => match r.range(amount) {
                Range { min: 0.., max: max @ ..64 } => max as u32 + 1,
                _ => 64,
            },
            _ => 0,
        };
        bits.max(for_amount).next_power_of_two().max(8)
    }

    /// The replacement of `old`, given its operation on the replacements of its operands.
    fn build(&self, r: &mut Rewriter, old: Value, op: Op) -> Value {
        let (ty, bits) = (r.ty(old), self.lanes[old.index()]);
        let range = match (needs(r, old), &op) {
            (_, &Op::Gather(table, index)) => {
                let is_small = r.range(r[old].op.operands()[0]).fits(Ty::I32);
                let index = if is_small { r.cast(index, Ty::U32) } else { index };
                return r.add(Op::Gather(table, index), ty);
            }
            (Needs::Everything, _) | (_, Op::Cast(_)) => return r.add(op, ty),
            _ if r.is_invariant(old) => return r.add(op, ty),
            (Needs::LowBits, _) => r.range(old),
            (Needs::Operands(range), _) => range,
        };
        let own = if let Op::Compare(_, a, _) = op { r.ty(a) } else { ty };
        let lanes = if bits >= own.bits() { own } else { Ty::integer(range.min < 0, bits) };
        let narrow = match (&op, factor_types(r, old)) {
            (&Op::Binary(Mul, a, b), Some(types)) if 2 * types[0].bits() == lanes.bits() => {
                widening_product(r, [a, b], types)
            }
            (&Op::Select(condition, a, b), _) => {
                let (a, b) = (r.cast(a, lanes), r.cast(b, lanes));
                r.select(condition, a, b)
            }
            _ => {
                let op = op.map_operands(|operand| r.cast(operand, lanes));
                r.add(op, if ty == Ty::Bool { ty } else { lanes })
            }
        };
        let reading = match op {
            Op::Compare(..) => return narrow,
            Op::Unary(Unary::Abs, _) | Op::Binary(AbsDiff, ..) => lanes.unsigned(),
            _ => lanes,
        };
        let narrow = if lanes == own { narrow } else { r.cast(narrow, reading) };
        r.cast(narrow, ty)
    }
}

fn needs(r: &Rewriter, value: Value) -> Needs {
    let both = |a, b| Needs::Operands(r.range(a).union(r.range(b)));
    match r[value].op {
        Op::Compare(_, a, b) if r.ty(a).is_integer() => both(a, b),
        _ if !r.ty(value).is_integer() => Needs::Everything,
        Op::Cast(a) if !r.ty(a).is_float() => Needs::LowBits,
        Op::Binary(Add | Sub | Mul | And | Or | Xor | Shl, ..)
        | Op::Unary(Unary::Neg | Unary::Not, _)
        | Op::Select(..)
        | Op::Previous { .. } => Needs::LowBits,
        Op::Binary(Min | Max | AbsDiff | RoundingAverage, a, b) => both(a, b),
        Op::Binary(SaturatingSub, a, b) if !r.ty(a).is_signed() => both(a, b),
        Op::Binary(Div, a, b) if r.range(b).min > 0 => both(a, b),
        Op::Binary(Shr | RoundingShr, a, _) => Needs::Operands(r.range(a)),
        Op::Unary(Unary::Abs, a) if r.range(a).min < 0 => Needs::Operands(r.range(a)),
        Op::Unary(Unary::CountOnes, a) if r.range(a).min >= 0 => Needs::Operands(r.range(a)),
        _ => Needs::Everything,
    }
}

/// The products that integer sums add up. A dot product instruction wants their factors apart,
/// even where the product would fit the factors' lanes.
fn summed_products(r: &Rewriter) -> impl Iterator<Item = Value> {
    let sums = r.kernel.reductions.iter().filter(|reduction| reduction.op == Reduce::Add);
    let blocks = r.graph().values().filter(|&value| matches!(r[value].op, Op::Across(_)));
    let inputs = sums.flat_map(|sum| sum.inputs.iter().copied());
    let inputs = inputs.chain(blocks.flat_map(|sum| r[sum].op.operands())).map(|it| r.uncast(it));
    inputs.filter(|&input| r.operands(input, Mul).is_some_and(|(_, b)| r.constant(b).is_none()))
}

/// The narrowest types of one width that hold the factors of a product, alike if possible.
fn factor_types(r: &Rewriter, product: Value) -> Option<[Ty; 2]> {
    let ty = Some(r.ty(product)).filter(|ty| ty.is_integer())?;
    let (a, b) = r.operands(product, Mul)?;
    [8, 16, 32].into_iter().filter(|&bits| bits < ty.bits()).find_map(|bits| {
        let (signed, unsigned) = (Ty::integer(true, bits), Ty::integer(false, bits));
        // Only bytes have an unsigned dot product everywhere.
        let (first, second) = if bits == 8 { (unsigned, signed) } else { (signed, unsigned) };
        let choices = [[first; 2], [second; 2], [unsigned, signed], [signed, unsigned]];
        choices.into_iter().find(|types| r.is_born_in(a, types[0]) && r.is_born_in(b, types[1]))
    })
}

/// The product of two factors that each extend from exactly half of its width.
fn widening_product(r: &mut Rewriter, factors: [Value; 2], types: [Ty; 2]) -> Value {
    let wide = Ty::integer(types.iter().any(|ty| ty.is_signed()), 2 * types[0].bits());
    let [a, b] = [0, 1].map(|side| {
        let half = r.cast(factors[side], types[side]);
        r.add_verbatim(Op::Cast(half), wide)
    });
    r.binary(Mul, a, b)
}
