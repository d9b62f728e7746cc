//! Words that hold one bit for each iteration, with the first in the lowest.
//!
//! Each names the position of iteration 0's bit by a `u64` parameter.

use super::{ParamId, Reduce, TableId, Value};

/// Where an [`Op::Bit`](super::Op::Bit) is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bitmap {
    /// A table of unsigned words and of known length, in which every iteration's bit lies.
    Table(TableId),
    /// A `u64`, over and over.
    Word(ParamId),
}

/// Changes each iteration's bit in a table like that of [`Bitmap::Table`]. Bits that stay as they
/// are may be rewritten.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitStore<V = Value> {
    /// Nothing else in the kernel reads or writes it, but other such stores with the same `first`.
    pub table: TableId,
    /// The position of iteration 0's bit.
    pub first: ParamId,
    /// `Or` sets the bit, `And` clears it and `Xor` flips it.
    pub op: Reduce,
    /// Whether it does.
    pub changes: V,
}
