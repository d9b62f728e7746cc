//! Moving lanes: shuffles, lookups, compression and prefix sums.

use super::isa::{Moves, Packing, Tables};
use super::{Integer, Lane, Mask, Simd, Vector};

impl<T: Lane, S: Simd> Vector<T, S> {
    /// The lanes at the indices, which are unsigned and as wide as the lanes. An index of
    /// [`Vector::LANES`] or more gives any value.
    #[inline(always)]
    #[must_use]
    pub fn shuffle<I: Integer<Unsigned = I>>(self, indices: Vector<I, S>) -> Self {
        const { assert!(T::BITS == I::BITS, "the indices must be as wide as the lanes") };
        // SAFETY: a vector proves the features.
        unsafe { Self::new(S::Isa::shuffle_lanes::<T>(self.register(), indices.register())) }
    }

    /// The lanes of both vectors in alternation, beginning with the first of `self`.
    #[inline(always)]
    #[must_use]
    pub fn interleave(self, other: Self) -> [Self; 2] {
        // SAFETY: a vector proves the features.
        unsafe {
            let [low, high] = S::Isa::interleave::<T>(self.register(), other.register());
            [Self::new(low), Self::new(high)]
        }
    }

    /// The even and the odd lanes of `self` and then `next`: the inverse of [`Vector::interleave`].
    #[inline(always)]
    #[must_use]
    pub fn deinterleave(self, next: Self) -> [Self; 2] {
        // SAFETY: a vector proves the features.
        unsafe {
            let [even, odd] = S::Isa::deinterleave::<T>(self.register(), next.register());
            [Self::new(even), Self::new(odd)]
        }
    }

    /// In each lane, the sum of the lanes up to and including it, added in any order.
    #[inline(always)]
    #[must_use]
    pub fn prefix_sum(self) -> Self {
        // SAFETY: a vector proves the features.
        unsafe { Self::new(S::Isa::prefix_sum::<T>(self.register())) }
    }

    /// Writes the lanes that a mask selects to the start of a slice, and returns their number. The
    /// rest of its first [`Vector::LANES`] elements get any values.
    ///
    /// # Panics
    ///
    /// If it has fewer than that.
    #[inline(always)]
    #[track_caller]
    pub fn store_compressed(self, mask: Mask<T, S>, to: &mut [T]) -> usize {
        let to = &mut to[..Self::LANES];
        // SAFETY: a vector proves the features, and `to` has room for a register.
        unsafe { S::Isa::pack(to.as_mut_ptr(), mask.register(), self.register()) }
    }
}

impl<T: Lane, S: Simd> Mask<T, S> {
    /// One bit for each lane, with the first lane in the lowest.
    #[inline(always)]
    pub fn to_bits(self) -> u64 {
        const { assert!(Vector::<T, S>::LANES <= 64, "the lanes do not fit a `u64`") };
        // SAFETY: a mask proves the features.
        unsafe { S::Isa::lane_bits::<T>(self.register()) }
    }
}

/// [`Simd::look_up`], for indices that are in the table.
#[inline(always)]
pub(super) fn look_up<T: Lane, I: Lane, S: Simd, const N: usize>(
    table: &[T; N],
    indices: Vector<I, S>,
) -> Vector<T, S> {
    macro_rules! in_blocks {
        ($blocks:literal) => {{
            let table = S::Isa::load_table::<T, $blocks>(table.as_ptr(), N as u64);
            Vector::new(S::Isa::look_up::<T, $blocks>(&table, indices.register()))
        }};
    }
    // SAFETY: a vector proves the features, and the table has that length.
    unsafe {
        match const { N * T::BYTES / 16 } {
            0 | 1 => in_blocks!(1),
            2 => in_blocks!(2),
            4 => in_blocks!(4),
            8 => in_blocks!(8),
            _ => in_blocks!(16),
        }
    }
}
