//! NEON's compaction: a shuffle that a table gives for the mask's bits.

use core::arch::aarch64::*;

use super::{Neon, R};
use crate::vector::isa::blocks::{Blocks, Table};
use crate::vector::isa::element::*;
use crate::vector::isa::packing::pack_block;
use crate::vector::isa::{Packing, Registers};

/// Each lane's own bit. Those of bytes start again in the second half.
const fn weights(size: usize) -> Table {
    let mut table = [0; 16];
    for_lanes!(lane in 16 / size => { table[lane * size] = 1 << (lane % 8); });
    table
}

impl Packing for Neon {
    neon! {
        fn lane_bits<T: Element>(mask: R) -> u64 {
            let bits = Self::and(mask, Self::repeat(const { &weights(T::BYTES) }));
            match T::BITS {
                8 => {
                    let pairs = vzip1q_u8(bits, vextq_u8::<8>(bits, bits));
                    vaddvq_u16(vreinterpretq_u16_u8(pairs)).into()
                }
                16 => vaddvq_u16(vreinterpretq_u16_u8(bits)).into(),
                _ => vaddvq_u32(vreinterpretq_u32_u8(bits)).into(),
            }
        }

        fn pack<T: Element>(to: *mut T, mask: R, a: R) -> usize {
            pack_block::<Self, T>(to, Self::lane_bits::<T>(mask), a)
        }
    }
}
