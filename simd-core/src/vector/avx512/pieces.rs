//! AVX-512's loads for block sums.

use super::{Avx512, R, choose};
use crate::vector::isa::blocks::Blocks;

impl Avx512 {
    avx512! {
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
