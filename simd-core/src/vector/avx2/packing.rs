//! AVX2's permutations that a table gives for a mask's bits.

use core::arch::x86_64::{_mm256_movemask_pd, _mm256_movemask_ps};

use super::{Avx2, R};
use crate::vector::isa::blocks::Blocks;
use crate::vector::isa::element::*;
use crate::vector::isa::packing::{COUNTS, POSITIONS, pack_block};
use crate::vector::isa::{Memory, Packing, Registers};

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

/// For each set of lanes, and each lane: the nearest one up to it that is not in the set, or −1.
static NEAREST: [[i32; 8]; 256] = {
    let mut table = [[-1; 8]; 256];
    for_lanes!(set in 256 => {
        let mut nearest = -1;
        for_lanes!(lane in 8 => {
            if set >> lane & 1 == 0 {
                nearest = lane as i32;
            }
            table[set][lane] = nearest;
        });
    });
    table
};

impl Avx2 {
    avx2! {
        /// In each lane of 32 bits, the nearest lane of `values` that `keeps` does not select, or
        /// else its lane of `carry`. It looks back from its own lane, or from the last.
        #[doc(hidden)]
        pub fn hold<const TO_END: bool>(keeps: R, carry: R, values: R) -> R {
            let nearest = &NEAREST[Self::lane_bits::<u32>(keeps) as u8 as usize];
            let indices = if TO_END { Self::splat(nearest[7]) } else { Self::load(nearest.as_ptr(), 0) };
            vblendvps!(vpermd!(indices, values), carry, indices)
        }
    }
}
