//! AVX2's loads for block sums.

use super::{Avx2, R};
use crate::vector::isa::Registers;
use crate::vector::isa::blocks::{Blocks, Unaligned};

impl Avx2 {
    avx2! {
        /// Fills the register with `N` bytes, over and over.
        #[doc(hidden)]
        pub fn load_repeated<const N: usize>(from: *const u8) -> R {
            match N {
                1 => Self::splat(*from),
                2 => Self::splat((*from.cast::<Unaligned<u16>>()).0),
                4 => Self::splat((*from.cast::<Unaligned<u32>>()).0),
                8 => Self::splat((*from.cast::<Unaligned<u64>>()).0),
                _ => Self::load_block(from),
            }
        }

        /// Fills each block with `N` bytes of its own.
        #[doc(hidden)]
        pub fn load_each<const N: usize>(from: [*const u8; 2]) -> R {
            vpblendd!(Self::load_repeated::<N>(from[0]), Self::load_repeated::<N>(from[1]); 0xf0)
        }
    }
}
