//! AVX2's loads for block sums.

use super::{Avx2, R};
use crate::vector::isa::blocks::Blocks;

impl Avx2 {
    avx2! {
        /// Fills each block with `N` bytes of its own.
        #[doc(hidden)]
        pub fn load_each<const N: usize>(from: [*const u8; 2]) -> R {
            vpblendd!(Self::load_repeated::<N>(from[0]), Self::load_repeated::<N>(from[1]); 0xf0)
        }
    }
}
