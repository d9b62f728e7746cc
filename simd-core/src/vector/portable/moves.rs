//! The portable back end's moves of lanes.

use super::{R, is_set};
use crate::vector::Portable;
use crate::vector::isa::element::Element;
use crate::vector::isa::{Arithmetic, Moves, Packing, Registers, Tables};

impl<const N: usize> Moves for Portable<N> {
    plain! {
        fn shuffle_lanes<T: Element>(a: R<N>, indices: R<N>) -> R<N> {
            indices.map(|index: T::AsUnsigned| element(a.lanes::<T>(), index))
        }

        fn interleave<T: Element>(a: R<N>, b: R<N>) -> [R<N>; 2] {
            let both = [a.lanes::<T>(), b.lanes()];
            [0, N / T::BYTES].map(|first| R::from_fn(|at| both[(first + at) % 2][(first + at) / 2]))
        }

        fn deinterleave<T: Element>(a: R<N>, b: R<N>) -> [R<N>; 2] {
            let (both, lanes) = ([a.lanes::<T>(), b.lanes()], N / T::BYTES);
            let lane = |at: usize| both[at / lanes][at % lanes];
            [0, 1].map(|first| R::from_fn(|at| lane(first + 2 * at)))
        }

        fn prefix_sum<T: Element>(mut a: R<N>) -> R<N> {
            for lane in 1..N / T::BYTES {
                let sums = Self::add::<T>(a, Self::splat(a.lanes::<T>()[lane - 1]));
                Self::set_lane(&mut a, lane, sums.lanes::<T>()[lane]);
            }
            a
        }
    }
}

impl<const N: usize> Tables for Portable<N> {
    type Block = R<16>;

    plain! {
        fn load_table<T: Element, const M: usize>(from: *const T, length: u64) -> [R<16>; M] {
            let table = core::slice::from_raw_parts(from, length as usize);
            let first = |block: usize| block * 16 / T::BYTES;
            core::array::from_fn(|block| R::from_fn(|at| element(table, (first(block) + at) as u64)))
        }

        fn look_up<T: Element, const M: usize>(table: &[R<16>; M], indices: R<N>) -> R<N> {
            let table = core::slice::from_raw_parts(table.as_ptr().cast::<T>(), 16 * M / T::BYTES);
            indices.map(|index: T::AsUnsigned| element(table, index))
        }
    }
}

impl<const N: usize> Packing for Portable<N> {
    plain! {
        fn lane_bits<T: Element>(mask: R<N>) -> u64 {
            mask.lanes::<T>().iter().rfold(0, |bits, lane| bits << 1 | u64::from(is_set(lane)))
        }

        fn pack<T: Element>(to: *mut T, mask: R<N>, a: R<N>) -> usize {
            let mut count = 0;
            for (lane, value) in mask.lanes::<T>().iter().zip(a.lanes()) {
                *to.add(count) = *value;
                count += usize::from(is_set(lane));
            }
            count
        }
    }
}

/// The element at an index, or zero past the end.
#[inline]
fn element<T: Element>(table: &[T], index: impl Element) -> T {
    table.get(index.to_word() as usize).copied().unwrap_or_default()
}
