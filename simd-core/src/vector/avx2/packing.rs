//! AVX2's compaction: a permutation that a table gives for the mask's bits.

use core::arch::x86_64::{_mm256_movemask_pd, _mm256_movemask_ps};

use super::{Avx2, R};
use crate::vector::isa::blocks::Blocks;
use crate::vector::isa::element::*;
use crate::vector::isa::packing::{COUNTS, POSITIONS, Packing, pack_block};
use crate::vector::isa::{Memory, Registers};

impl Packing for Avx2 {
    avx2! {
        fn lane_bits<T: Element>(mask: R) -> u64 {
            let bits: i32 = match T::BITS {
                8 => return Self::bitmask(mask),
                16 => return Self::bitmask(vpacksswb!(mask, vpermq!(mask; 0b11_10_11_10))) & 0xffff,
                32 => raw!(_mm256_movemask_ps, (mask)),
                _ => raw!(_mm256_movemask_pd, (mask)),
            };
            bits as u8 as u64
        }

        fn pack<T: Element>(to: *mut T, mask: R, a: R) -> usize {
            if const { T::BITS >= 32 } {
                // A lane of 64 bits moves as two of 32.
                let bits = Self::lane_bits::<u32>(mask) as u8 as usize;
                let indices = vpmovzxbd!(Self::words(u64::from_ne_bytes(POSITIONS[bits])));
                Self::store(to, 0, vpermd!(indices, a));
                return COUNTS[bits] as usize * 4 / T::BYTES;
            }
            let bits = Self::lane_bits::<T>(mask);
            let count = pack_block::<Self, T>(to, bits, a);
            let (high, bits) = (vpermq!(a; 0b11_10_11_10), bits >> (16 / T::BYTES));
            count + pack_block::<Self, T>(to.wrapping_add(count), bits, high)
        }
    }
}
