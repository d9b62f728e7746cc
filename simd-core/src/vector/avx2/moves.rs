//! AVX2's moves of lanes. Only lanes of 32 bits cross its blocks by indices.

use super::{Avx2, R};
use crate::vector::isa::blocks::{self, Blocks};
use crate::vector::isa::element::*;
use crate::vector::isa::{Moves, tables};

impl Moves for Avx2 {
    avx2! {
        fn shuffle_lanes<T: Element>(a: R, indices: R) -> R {
            match T::BITS {
                32 => vpermd!(indices, a),
                64 => {
                    let halves = vpor!(vpsllq!(indices, 1), vpsllq!(indices, 33));
                    vpermd!(vpor!(halves, lanes!(u64, 1 << 32)), a)
                }
                _ => {
                    let indices = tables::byte_indices::<Self, T>(indices);
                    let low = vpshufb!(vperm2i128!(a, a; 0x00), indices);
                    let high = vpshufb!(vperm2i128!(a, a; 0x11), indices);
                    vpblendvb!(low, high, vpsllw!(indices, 3))
                }
            }
        }

        fn interleave<T: Element>(a: R, b: R) -> [R; 2] {
            let [low, high] = Self::zip::<T>(a, b);
            [vperm2i128!(low, high; 0x20), vperm2i128!(low, high; 0x31)]
        }

        fn deinterleave<T: Element>(a: R, b: R) -> [R; 2] {
            let [even, odd] = Self::unzip::<T>(a, b);
            [vpermq!(even; 0b11_01_10_00), vpermq!(odd; 0b11_01_10_00)]
        }

        fn prefix_sum<T: Element>(a: R) -> R { blocks::prefix_sum::<Self, T>(a) }
    }
}
