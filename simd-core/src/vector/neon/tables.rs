//! NEON's lookups. TBL takes up to four registers, and gives zero for an index past them.

use core::arch::aarch64::*;

use super::{Neon, R};
use crate::vector::isa::element::*;
use crate::vector::isa::{Tables, tables};

impl Tables for Neon {
    type Block = R;

    inlined! {
        fn load_table<T: Element, const N: usize>(from: *const T, length: u64) -> [R; N] {
            tables::load_blocks::<Self, T, N>(from, length)
        }
    }

    neon! {
        fn look_up<T: Element, const N: usize>(table: &[R; N], indices: R) -> R {
            let mut indices = tables::byte_indices::<Self, T>(indices);
            match N {
                1 => vqtbl1q_u8(table[0], indices),
                2 => vqtbl2q_u8(uint8x16x2_t(table[0], table[1]), indices),
                _ => {
                    let mut result = vdupq_n_u8(0);
                    for &[a, b, c, d] in table.as_chunks().0 {
                        result = vorrq_u8(result, vqtbl4q_u8(uint8x16x4_t(a, b, c, d), indices));
                        indices = vsubq_u8(indices, vdupq_n_u8(64));
                    }
                    result
                }
            }
        }
    }
}
