//! Moving lanes: within a register, out of a table, and together.

use super::element::Element;
use super::registers::Registers;

/// Operations across the whole of a register.
pub trait Moves: Registers {
    /// The lanes of `a` at unsigned indices as wide as `T`. One past the last lane gives any value.
    unsafe fn shuffle_lanes<T: Element>(
        a: Self::Register,
        indices: Self::Register,
    ) -> Self::Register;
    /// The lanes of both registers in alternation.
    unsafe fn interleave<T: Element>(a: Self::Register, b: Self::Register) -> [Self::Register; 2];
    /// The inverse of [`Moves::interleave`].
    unsafe fn deinterleave<T: Element>(a: Self::Register, b: Self::Register)
    -> [Self::Register; 2];
    /// In each lane, the sum of those up to it, in any order.
    unsafe fn prefix_sum<T: Element>(a: Self::Register) -> Self::Register;
}

/// Lookups in a table that is small enough to be held in registers.
///
/// A table has `N` blocks of 16 bytes: a power of two, up to 16 for bytes and up to 4 for wider
/// elements.
pub trait Tables: Registers {
    /// What holds a block.
    type Block: Copy;

    /// Loads the first elements of a table that has `length` of them, in the form that
    /// [`Tables::look_up`] takes. Any values stand in for those past its end.
    unsafe fn load_table<T: Element, const N: usize>(
        from: *const T,
        length: u64,
    ) -> [Self::Block; N];

    /// The elements at unsigned indices as wide as `T`. An index past the `N` blocks gives any
    /// value.
    unsafe fn look_up<T: Element, const N: usize>(
        table: &[Self::Block; N],
        indices: Self::Register,
    ) -> Self::Register;
}

/// Moving the lanes that a mask selects together.
pub trait Packing: Registers {
    /// One bit for each of the first 64 lanes of a mask, with the first lane in the lowest.
    unsafe fn lane_bits<T: Element>(mask: Self::Register) -> u64;

    /// Stores the lanes that a mask selects, and says how many. It may write a whole register.
    unsafe fn pack<T: Element>(to: *mut T, mask: Self::Register, a: Self::Register) -> usize;
}
