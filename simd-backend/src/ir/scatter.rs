//! Writes whose positions the iterations compute.

use super::{Reduce, TableId, Value};

/// `table[index] = value`, or `table[index] ∘= value`. Indices may repeat: all scatters to one
/// table happen in the order of their iterations, and within an iteration in that of the kernel's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scatter<V = Value> {
    /// Nothing else in the kernel reads or writes it.
    pub table: TableId,
    /// A `u32` below 2³¹, which is in bounds where the write happens.
    pub index: V,
    /// Of the elements' type.
    pub value: V,
    /// Where this is false, the element is left alone.
    pub mask: Option<V>,
    /// The `∘`.
    pub op: Option<Reduce>,
}

impl<V> Scatter<V> {
    /// All that it reads.
    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut V> {
        [&mut self.index, &mut self.value].into_iter().chain(&mut self.mask)
    }
}
