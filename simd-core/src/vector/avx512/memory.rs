//! AVX-512's loads and stores. Those of half a register or less are AVX2's.

use core::arch::x86_64::*;

use super::moves::{join_fields, split_fields};
use super::{Avx512, R, ZERO, bits, half, join};
use crate::vector::Avx2;
use crate::vector::isa::Memory;
use crate::vector::isa::blocks::{self, Unaligned};
use crate::vector::isa::element::*;

impl Memory for Avx512 {
    avx512! {
        fn load<T: Element>(from: *const T, offset: isize) -> R {
            (*(from.wrapping_offset(offset) as *const Unaligned<R>)).0
        }

        fn store<T: Element>(to: *mut T, offset: isize, a: R) {
            (*(to.wrapping_offset(offset) as *mut Unaligned<R>)).0 = a;
        }

        fn load_leading<T: Element>(from: *const T, offset: isize, count: usize) -> R {
            _mm512_zextsi256_si512(match count * T::BYTES {
                32 => Avx2::load(from, offset),
                _ => Avx2::load_leading(from, offset, count),
            })
        }

        fn store_leading<T: Element>(to: *mut T, offset: isize, count: usize, a: R) {
            match count * T::BYTES {
                32 => Avx2::store(to, offset, half::<false>(a)),
                _ => Avx2::store_leading(to, offset, count, half::<false>(a)),
            }
        }

        fn load_records<T: Element, const K: usize>(from: *const T, offset: isize) -> [R; K] {
            split_fields::<T, K>((*(from.wrapping_offset(offset) as *const Unaligned<[R; K]>)).0)
        }

        fn store_records<T: Element, const K: usize>(to: *mut T, offset: isize, fields: [R; K]) {
            store_all(to, offset, join_fields::<T, K>(fields))
        }

        fn store_strided_masked<T: Element>(to: *mut T, offset: isize, stride: isize, mask: R, a: R) {
            blocks::store_strided_masked::<Self, T>(to.wrapping_offset(offset), stride, mask, a)
        }

        fn store_masked<T: Element>(to: *mut T, offset: isize, mask: R, a: R) {
            let (to, bits) = (to.wrapping_offset(offset), bits::<T>(mask));
            match T::BITS {
                8 => _mm512_mask_storeu_epi8(to.cast(), bits, a),
                16 => _mm512_mask_storeu_epi16(to.cast(), bits as u32, a),
                32 => _mm512_mask_storeu_epi32(to.cast(), bits as u16, a),
                _ => _mm512_mask_storeu_epi64(to.cast(), bits as u8, a),
            }
        }

        // On many CPUs, loading lane by lane beats VPGATHER.
        fn gather_as<E: Element, W: Element, T: Element>(table: *const E, indices: R) -> R {
            let low = Avx2::gather_as::<E, W, T>(table, half::<false>(indices));
            join(low, Avx2::gather_as::<E, W, T>(table, half::<true>(indices)))
        }
    }

    inlined! {
        fn load_leading_records<T: Element, const K: usize>(
            from: *const T,
            offset: isize,
            count: usize,
        ) -> [R; K] {
            if count * T::BYTES < 32 {
                return blocks::load_leading_records::<Self, T, K>(from.wrapping_offset(offset), count);
            }
            let (halves, mut fields) = (Avx2::load_records::<T, K>(from, offset), [ZERO; K]);
            for_lanes!(field in K => { fields[field] = _mm512_zextsi256_si512(halves[field]); });
            fields
        }

        fn store_leading_records<T: Element, const K: usize>(
            to: *mut T,
            offset: isize,
            count: usize,
            fields: [R; K],
        ) {
            if count * T::BYTES < 32 {
                return blocks::store_leading_records::<Self, T, K>(to.wrapping_offset(offset), count, fields);
            }
            let mut halves = [half::<false>(ZERO); K];
            for_lanes!(field in K => { halves[field] = half::<false>(fields[field]); });
            Avx2::store_records(to, offset, halves)
        }
    }
}

/// What generated code uses on x86 alone: see those of `Avx2`.
#[doc(hidden)]
impl Avx512 {
    avx512! {
        pub fn load_records_blocks<T: Element, const K: usize>(from: *const T, offset: isize) -> [R; K] {
            let records = (*(from.wrapping_offset(offset) as *const Unaligned<[R; K]>)).0;
            blocks::deinterleave::<Self, T, K>(records)
        }

        pub fn store_records_blocks<T: Element, const K: usize>(to: *mut T, offset: isize, fields: [R; K]) {
            store_all(to, offset, blocks::interleave::<Self, T, K>(fields))
        }

        pub fn load_masked<T: Element>(from: *const T, offset: isize, mask: R) -> R {
            let (from, bits) = (from.wrapping_offset(offset), bits::<T>(mask));
            match T::BITS {
                8 => _mm512_maskz_loadu_epi8(bits, from.cast()),
                16 => _mm512_maskz_loadu_epi16(bits as u32, from.cast()),
                32 => _mm512_maskz_loadu_epi32(bits as u16, from.cast()),
                _ => _mm512_maskz_loadu_epi64(bits as u8, from.cast()),
            }
        }
    }
}

avx512! {
    fn store_all<T: Element, const K: usize>(to: *mut T, offset: isize, registers: [R; K]) {
        for_lanes!(index in K => {
            Avx512::store(to, offset.wrapping_add((index * 64 / T::BYTES) as isize), registers[index]);
        });
    }
}
