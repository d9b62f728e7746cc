//! AVX2's lookups. VPERMD takes a register of 32-bit elements, and VPSHUFB a block of bytes.

use super::{Avx2, R, ZERO, opaque};
use crate::vector::isa::element::*;
use crate::vector::isa::{Tables, tables};

/// How many blocks a byte reaches before its top bit makes VPSHUFB give zero.
const RUN: usize = 8;

impl Tables for Avx2 {
    type Block = R;

    inlined! {
        fn load_table<T: Element, const N: usize>(from: *const T, length: u64) -> [R; N] {
            arrange::<T, N>(tables::load_blocks::<Self, T, N>(from, length))
        }
    }

    avx2! {
        fn look_up<T: Element, const N: usize>(table: &[R; N], indices: R) -> R {
            if const { T::BITS == 32 && N <= 2 } {
                return vpermd!(indices, table[0]);
            } else if const { T::BITS == 32 } {
                let (low, high) = (vpermd!(indices, table[0]), vpermd!(indices, table[2]));
                return vblendvps!(low, high, vpslld!(indices, 28));
            }
            let indices = tables::byte_indices::<Self, T>(indices);
            let low = look_up_run::<N, 0>(table, indices);
            if const { N <= RUN } {
                return low;
            }
            vpor!(low, look_up_run::<N, RUN>(table, vpxor!(indices, lanes!(u8, 0x80))))
        }
    }
}

avx2! {
    /// Joins blocks in pairs for VPERMD. For VPSHUFB, leaves in each block of a run its difference
    /// from the one before.
    fn arrange<T: Element, const N: usize>(blocks: [R; N]) -> [R; N] {
        let mut table = blocks;
        for_lanes!(block in N => {
            if const { T::BITS == 32 } {
                table[block] = vpblendd!(blocks[block], blocks[(block + 1) % N]; 0xf0);
            } else if block % RUN != 0 {
                table[block] = vpxor!(blocks[block], blocks[block - 1]);
            }
        });
        table
    }

    /// An index picks from its own block and all before it, whose differences add up to its own.
    /// A negative one gives zero.
    fn look_up_run<const N: usize, const FIRST: usize>(table: &[R; N], mut indices: R) -> R {
        let mut result = ZERO;
        for_lanes!(block in const { if N < RUN { N } else { RUN } } => {
            result = vpxor!(result, vpshufb!(table[FIRST + block], indices));
            // LLVM would give each step a constant of its own, and run out of registers.
            indices = opaque(vpsubsb!(indices, lanes!(u8, 16)));
        });
        result
    }
}
