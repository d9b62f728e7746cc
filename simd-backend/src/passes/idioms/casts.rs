//! Casts that add nothing to the cast after them.

use crate::ir::{Binary, Compare, Op, Ty, Unary, Value};
use crate::passes::rewriter::Rewriter;

pub(super) fn chain(r: &mut Rewriter, value: Value) -> Option<Value> {
    let to = r.ty(value);
    let middle = match r[value].op {
        Op::Bitcast(a) if to.is_integer() && r.ty(a).is_integer() => return Some(r.cast(a, to)),
        Op::Cast(a) => a,
        _ => return None,
    };
    let source = match r[middle].op {
        Op::Cast(source) => source,
        Op::Compare(Compare::Ne, bit, zero) if r.constant(zero) == Some(0) => {
            return r.range(bit).within(0, 1).then(|| r.cast(bit, to));
        }
        _ => return None,
    };
    let (from, via) = (r.ty(source), r.ty(middle));
    let is_needless = match (from, via) {
        (Ty::F32, Ty::F64) => true,
        (Ty::F32 | Ty::F64, _) | (_, Ty::F32 | Ty::F64) => false,
        (Ty::Bool, _) => to.is_integer(),
        _ => {
            r.range(source).fits(via) && from.bits() <= via.bits().max(to.bits())
                || to.is_integer() && to.bits() <= via.bits()
        }
    };
    is_needless.then(|| r.cast(source, to))
}

pub(super) fn from_float(r: &mut Rewriter, value: Value) -> Option<Value> {
    let to = r.ty(value);
    match r[value].op {
        Op::Cast(a) if to.is_integer() && r.ty(a).is_float() => match r[a].op {
            Op::Unary(Unary::Trunc, x) => Some(r.cast(x, to)),
            Op::Unary(Unary::Floor, x) if !to.is_signed() => Some(r.cast(x, to)),
            _ if to.bits() >= 32 && to != Ty::I32 && r.range(value).fits(Ty::I32) => {
                let is_exact = r.float_range(a).truncated().fits(to) && r.ty(a) == Ty::F32;
                is_exact.then(|| {
                    let narrow = r.cast(a, Ty::I32);
                    r.cast(narrow, to)
                })
            }
            _ => None,
        },
        // `(x as usize).min(last)`, for a table, needs no 64-bit conversion.
        Op::Binary(Binary::Min, a, bound) if to == Ty::U64 && r.range(bound).fits(Ty::U32) => {
            let Op::Cast(x) = r[a].op else { return None };
            (r.ty(x) == Ty::F32).then(|| {
                let narrow = r.binary_in(Ty::U32, Binary::Min, x, bound);
                r.cast(narrow, to)
            })
        }
        // Nor does its bounds check.
        Op::Compare(op, a, b) if r.ty(a) == Ty::U64 => {
            let (x, bound) = match (&r[a].op, &r[b].op) {
                (&Op::Cast(x), _) if r.ty(x) == Ty::F32 => (x, b),
                (_, &Op::Cast(x)) if r.ty(x) == Ty::F32 => (x, a),
                _ => return None,
            };
            (r.range(bound).max < Ty::U32.max_value()).then(|| {
                let (x, narrow) = (r.cast(x, Ty::U32), r.cast(bound, Ty::U32));
                if bound == b { r.compare(op, x, narrow) } else { r.compare(op, narrow, x) }
            })
        }
        _ => None,
    }
}

/// The bounds check of a signed index needs only 32 bits: a negative one is past 2³¹ in those too.
pub(super) fn signed_index(r: &mut Rewriter, value: Value) -> Option<Value> {
    let (index, length) = match r[value].op {
        Op::Compare(Compare::Lt, index, length) | Op::Compare(Compare::Le, length, index) => {
            (index, length)
        }
        _ => return None,
    };
    let signed = r.cast_from(index).filter(|&x| r.range(x).min < 0 && r.ty(x).bits() <= 32)?;
    (r.ty(index) == Ty::U64 && r.range(length).within(0, 1 << 31)).then(|| {
        let [index_32, length_32] = [signed, length].map(|operand| r.cast(operand, Ty::U32));
        let narrow = r[value].op.map_operands(|it| if it == index { index_32 } else { length_32 });
        r.add(narrow, Ty::Bool)
    })
}
