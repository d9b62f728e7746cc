//! Bitmaps as shifts, gathers and scatters, for registers whose lanes no word can count.

use crate::ir::Binary::*;
use crate::ir::{
    BitStore, Bitmap, Compare, Op, ParamId, Reduce, Scatter, TableId, Ty, Unary, Value,
};
use crate::passes::rewriter::Rewriter;

/// The number of the iteration's bit within a word of `ty`, as such a word.
fn amount(r: &mut Rewriter, first: ParamId, ty: Ty) -> Value {
    let (first, iteration) = (r.add(Op::Param(first), Ty::U64), r.add(Op::Iteration, Ty::U32));
    let position = r.binary_in(ty, Add, first, iteration);
    r.binary(And, position, i128::from(ty.bits() - 1))
}

/// The index of the word that has it, held within the table.
fn index(r: &mut Rewriter, table: TableId, first: ParamId) -> Value {
    let signature = &r.kernel.signature;
    let (bits, length) = (signature.tables[table.0].bits(), signature.table_length(table));
    let [first, length] =
        [first, length.expect("a bitmap has a length")].map(|id| r.add(Op::Param(id), Ty::U64));
    let (shift, iteration) = (i128::from(bits.ilog2()), r.add(Op::Iteration, Ty::U32));
    let (word, within) = (r.binary(Shr, first, shift), r.binary(And, first, i128::from(bits - 1)));
    let position = r.binary_in(Ty::U32, Add, within, iteration);
    let (further, last) = (r.binary(Shr, position, shift), r.binary(Sub, length, 1));
    let index = r.binary_in(Ty::U32, Add, word, further);
    r.binary_in(Ty::U32, Min, index, last)
}

fn placed(r: &mut Rewriter, is_set: Value, first: ParamId, ty: Ty) -> Value {
    let (bit, amount) = (r.cast(is_set, ty), amount(r, first, ty));
    r.binary(Shl, bit, amount)
}

pub(super) fn by_shifts(r: &mut Rewriter, value: Value) -> Option<Value> {
    let (word, first) = match r[value].op {
        Op::PlacedBit(is_set, first) => return Some(placed(r, is_set, first, r.ty(value))),
        Op::Bit(Bitmap::Word(word), first) => (r.add(Op::Param(word), Ty::U64), first),
        Op::Bit(Bitmap::Table(table), first) => {
            let index = index(r, table, first);
            (r.add(Op::Gather(table, index), r.kernel.signature.tables[table.0]), first)
        }
        _ => return None,
    };
    let amount = amount(r, first, r.ty(word));
    let shifted = r.binary(Shr, word, amount);
    let bit = r.binary(And, shifted, 1);
    Some(r.compare(Compare::Ne, bit, 0))
}

pub(super) fn stores_as_scatters(r: &mut Rewriter) {
    for BitStore { table, first, op, changes } in std::mem::take(&mut r.kernel.bit_stores) {
        let bit = placed(r, changes, first, r.kernel.signature.tables[table.0]);
        let value = if op == Reduce::And { r.unary(Unary::Not, bit) } else { bit };
        let index = index(r, table, first);
        r.kernel.scatters.push(Scatter { table, index, value, mask: None, op: Some(op) });
    }
}
