//! AVX-512's loads for block sums.

use super::{Avx512, R, choose};
use crate::vector::isa::Registers;
use crate::vector::isa::blocks::{Blocks, Unaligned};

impl Avx512 {
    avx512! {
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
        pub fn load_each<const N: usize>(from: [*const u8; 4]) -> R {
            let mut all = Self::load_repeated::<N>(from[0]);
            for_lanes!(block in 3 => {
                all = choose::<u32>(0xf0 << (4 * block), Self::load_repeated::<N>(from[block + 1]), all);
            });
            all
        }
    }
}
