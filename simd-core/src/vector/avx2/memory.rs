//! AVX2's loads and stores.

use core::arch::asm;
use core::arch::x86_64::{_mm256_maskload_epi32, _mm256_maskstore_epi32, _mm256_maskstore_epi64};
use core::cmp::Ordering;

use super::{Avx2, R, ZERO};
use crate::vector::isa::blocks::{self, Blocks, Unaligned};
use crate::vector::isa::element::*;
use crate::vector::isa::{Memory, Registers};

impl Memory for Avx2 {
    avx2! {
        fn load<T: Element>(from: *const T, offset: isize) -> R {
            (*(from.wrapping_offset(offset) as *const Unaligned<R>)).0
        }

        fn store<T: Element>(to: *mut T, offset: isize, a: R) {
            (*(to.wrapping_offset(offset) as *mut Unaligned<R>)).0 = a;
        }

        fn load_leading<T: Element>(from: *const T, offset: isize, count: usize) -> R {
            blocks::load_bytes::<Self>(from.wrapping_offset(offset).cast(), count * T::BYTES)
        }

        fn store_leading<T: Element>(to: *mut T, offset: isize, count: usize, a: R) {
            blocks::store_bytes::<Self>(to.wrapping_offset(offset).cast(), count * T::BYTES, a)
        }

        // The first half of the records goes to the low blocks, so no shuffle crosses a block.
        fn load_records<T: Element, const K: usize>(from: *const T, offset: isize) -> [R; K] {
            let from = from.wrapping_offset(offset) as *const u8;
            let mut pairs = [ZERO; K];
            for_lanes!(block in K => {
                let low = Self::load_block(from.wrapping_add(16 * block));
                let high = Self::load_block(from.wrapping_add(16 * (K + block)));
                pairs[block] = vpblendd!(low, high; 0xf0);
            });
            blocks::deinterleave::<Self, T, K>(pairs)
        }

        fn store_records<T: Element, const K: usize>(to: *mut T, offset: isize, fields: [R; K]) {
            let to = to.wrapping_offset(offset) as *mut Unaligned<R>;
            let pairs = blocks::interleave::<Self, T, K>(fields);
            for_lanes!(index in K => {
                let (a, b) = (pairs[2 * index % K], pairs[(2 * index + 1) % K]);
                (*to.wrapping_add(index)).0 = match (2 * index + 1).cmp(&K) {
                    Ordering::Less => vperm2i128!(a, b; 0x20),
                    Ordering::Equal => vperm2i128!(a, b; 0x30),
                    Ordering::Greater => vperm2i128!(a, b; 0x31),
                };
            });
        }

        fn store_strided_masked<T: Element>(
            to: *mut T,
            offset: isize,
            stride: isize,
            mask: R,
            a: R,
        ) {
            blocks::store_strided_masked::<Self, T>(to.wrapping_offset(offset), stride, mask, a)
        }

        fn store_masked<T: Element>(to: *mut T, offset: isize, mask: R, a: R) {
            let to = to.wrapping_offset(offset);
            match T::BITS {
                32 => _mm256_maskstore_epi32(to.cast(), mask, a),
                64 => _mm256_maskstore_epi64(to.cast(), mask, a),
                _ => blocks::store_strided_masked::<Self, T>(to, 1, mask, a),
            }
        }
    }

    leading_records!();

    inlined! {
        // On many CPUs this beats VPGATHER. Taking a lane out of a register costs most, so each
        // time a whole word comes out.
        fn gather_as<E: Element, W: Element, T: Element>(table: *const E, indices: R) -> R {
            let (mut result, per_word) = (indices, 8 / T::BYTES);
            for_lanes!(index in 4 => {
                let mut word = Self::lane::<u64>(&indices, index);
                asm!("/* {} */", inout(reg) word, options(pure, nomem, nostack, preserves_flags));
                for_lanes!(part in per_word => {
                    let position = word >> (part as u32 * T::BITS) & T::ONES;
                    let place = table.wrapping_add(position as usize) as *const Unaligned<W>;
                    let element = { (*place).0 }.to_word();
                    Self::set_lane(&mut result, index * per_word + part, T::from_word(element));
                });
            });
            result
        }
    }
}

impl Avx2 {
    avx2! {
        /// Loads records of 2 or 4 fields, each into a lane of the block that it lies in.
        #[doc(hidden)]
        pub fn load_records_blocks<T: Element, const K: usize>(from: *const T, offset: isize) -> [R; K] {
            let records = (*(from.wrapping_offset(offset) as *const Unaligned<[R; K]>)).0;
            blocks::deinterleave::<Self, T, K>(records)
        }

        /// The inverse of [`Self::load_records_blocks`].
        #[doc(hidden)]
        pub fn store_records_blocks<T: Element, const K: usize>(
            to: *mut T,
            offset: isize,
            fields: [R; K],
        ) {
            let records = blocks::interleave::<Self, T, K>(fields);
            for_lanes!(index in K => {
                Self::store(to, offset.wrapping_add((index * 32 / T::BYTES) as isize), records[index]);
            });
        }

        /// Loads the lanes of 32 or 64 bits that a mask selects, and touches no others.
        #[doc(hidden)]
        pub fn load_masked<T: Element>(from: *const T, offset: isize, mask: R) -> R {
            const { assert!(T::BITS >= 32) };
            _mm256_maskload_epi32(from.wrapping_offset(offset).cast(), mask)
        }
    }
}
