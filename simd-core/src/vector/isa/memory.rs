//! Loads and stores.

use super::element::Element;
use super::registers::Registers;

/// Moves lanes between registers and memory, starting `offset` elements from a pointer.
///
/// A `count` of leading lanes is a power of two, and at most half of the lanes. A load leaves any
/// values in the others. A record has 2 to 4 fields.
pub trait Memory: Registers {
    /// Loads every lane.
    unsafe fn load<T: Element>(from: *const T, offset: isize) -> Self::Register;
    /// Stores every lane.
    unsafe fn store<T: Element>(to: *mut T, offset: isize, a: Self::Register);

    /// Loads `count` leading lanes.
    unsafe fn load_leading<T: Element>(
        from: *const T,
        offset: isize,
        count: usize,
    ) -> Self::Register;
    /// Stores `count` leading lanes.
    unsafe fn store_leading<T: Element>(to: *mut T, offset: isize, count: usize, a: Self::Register);

    /// Loads a record for every lane, one field into each register.
    unsafe fn load_records<T: Element, const K: usize>(
        from: *const T,
        offset: isize,
    ) -> [Self::Register; K];
    /// The inverse of [`Memory::load_records`].
    unsafe fn store_records<T: Element, const K: usize>(
        to: *mut T,
        offset: isize,
        fields: [Self::Register; K],
    );

    /// Loads a record for each of `count` leading lanes.
    unsafe fn load_leading_records<T: Element, const K: usize>(
        from: *const T,
        offset: isize,
        count: usize,
    ) -> [Self::Register; K];
    /// The inverse of [`Memory::load_leading_records`].
    unsafe fn store_leading_records<T: Element, const K: usize>(
        to: *mut T,
        offset: isize,
        count: usize,
        fields: [Self::Register; K],
    );

    /// Stores the lanes that a mask selects, `stride` elements apart.
    unsafe fn store_strided_masked<T: Element>(
        to: *mut T,
        offset: isize,
        stride: isize,
        mask: Self::Register,
        a: Self::Register,
    );

    inlined! {
        /// Stores the lanes that a mask selects.
        fn store_masked<T: Element>(
            to: *mut T,
            offset: isize,
            mask: Self::Register,
            a: Self::Register,
        ) {
            Self::store_strided_masked(to, offset, 1, mask, a)
        }

        /// One element in every lane. An integer extends by its own signedness.
        fn load_splat<E: Element, T: Element>(from: *const E, offset: isize) -> Self::Register {
            Self::splat(T::from_word((*from.wrapping_offset(offset)).to_word()))
        }

        /// Loads any number of leading lanes, `stride` elements apart. Integers extend by their
        /// own signedness.
        fn load_strided<E: Element, T: Element>(
            from: *const E,
            offset: isize,
            stride: isize,
            count: usize,
        ) -> Self::Register {
            let (mut result, mut from) = (Self::words(0), from.wrapping_offset(offset));
            for_lanes!(lane in count => {
                Self::set_lane(&mut result, lane, T::from_word((*from).to_word()));
                from = from.wrapping_offset(stride);
            });
            result
        }

        /// Stores any number of leading lanes, `stride` elements apart.
        fn store_strided<T: Element>(
            to: *mut T,
            offset: isize,
            stride: isize,
            count: usize,
            a: Self::Register,
        ) {
            let mut to = to.wrapping_offset(offset);
            for_lanes!(lane in count => {
                *to = Self::lane(&a, lane);
                to = to.wrapping_offset(stride);
            });
        }

        /// A table's elements at unsigned indices as wide as `T`. Integers extend by their own
        /// signedness, and a float gives its bits.
        fn gather<E: Element, T: Element>(
            table: *const E,
            indices: Self::Register,
        ) -> Self::Register {
            Self::gather_as::<E, E, T>(table, indices)
        }

        /// As [`Memory::gather`], but reads an unaligned `W` that starts at each element.
        fn gather_as<E: Element, W: Element, T: Element>(
            table: *const E,
            indices: Self::Register,
        ) -> Self::Register {
            let mut result = indices;
            for_lanes!(lane in Self::BYTES / T::BYTES => {
                let index = Self::lane::<T::AsUnsigned>(&indices, lane).to_word() as usize;
                let element = table.wrapping_add(index).cast::<W>().read_unaligned();
                Self::set_lane(&mut result, lane, T::from_word(element.to_word()));
            });
            result
        }
    }
}
