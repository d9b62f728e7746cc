//! AVX-512's moves of lanes. All but bytes cross its blocks by indices, from one register or two.

use core::arch::x86_64::*;

use super::arithmetic::compare;
use super::{Avx512, R, ZERO, bits, choose, half};
use crate::vector::isa::blocks::{self, Blocks, Unaligned};
use crate::vector::isa::element::*;
use crate::vector::isa::{Conversion, Memory, Moves, Packing, Registers, Tables, tables};

impl Moves for Avx512 {
    avx512! {
        fn shuffle_lanes<T: Element>(a: R, indices: R) -> R {
            by_type!(T::AsUnsigned, (indices, a):
                U16 => _mm512_permutexvar_epi16, U32 => _mm512_permutexvar_epi32,
                U64 => _mm512_permutexvar_epi64;
                else {
                    let blocks = [
                        _mm512_shuffle_i64x2::<0x00>(a, a), _mm512_shuffle_i64x2::<0x55>(a, a),
                        _mm512_shuffle_i64x2::<0xaa>(a, a), _mm512_shuffle_i64x2::<0xff>(a, a),
                    ];
                    Self::look_up::<u8, 4>(&blocks, indices)
                })
        }

        fn interleave<T: Element>(a: R, b: R) -> [R; 2] { join_fields::<T, 2>([a, b]) }
        fn deinterleave<T: Element>(a: R, b: R) -> [R; 2] { split_fields::<T, 2>([a, b]) }
        fn prefix_sum<T: Element>(a: R) -> R { blocks::prefix_sum::<Self, T>(a) }
    }
}

/// For each of `K` registers, the indices that split records into fields or join them. A field is
/// `unit` lanes.
const fn record_indices<T: Element, const K: usize>(unit: usize, joins: bool) -> [R; K] {
    let (mut indices, units) = ([ZERO; K], 64 / T::BYTES / unit);
    for_lanes!(register in K => {
        // SAFETY: any bits are a register.
        indices[register] = unsafe {
            sequence!(T, |lane| {
                let place = register * units + lane / unit;
                let source = if joins { place % K * units + place / K } else { lane / unit * K + register };
                source * unit + lane % unit
            })
        };
    });
    indices
}

avx512! {
    /// A register for each field of the records. Bytes move by blocks, and then within them.
    pub(super) fn split_fields<T: Element, const K: usize>(records: [R; K]) -> [R; K] {
        if const { T::BITS == 8 } {
            let blocks = permute::<u64, K>(records, const { record_indices::<u64, K>(2, false) });
            return blocks::deinterleave::<Avx512, T, K>(blocks);
        }
        permute::<T, K>(records, const { record_indices::<T, K>(1, false) })
    }

    /// The inverse of [`split_fields`].
    pub(super) fn join_fields<T: Element, const K: usize>(fields: [R; K]) -> [R; K] {
        if const { T::BITS == 8 } {
            let blocks = blocks::interleave::<Avx512, T, K>(fields);
            return permute::<u64, K>(blocks, const { record_indices::<u64, K>(2, true) });
        }
        permute::<T, K>(fields, const { record_indices::<T, K>(1, true) })
    }

    /// The lanes of 2 to 4 registers, at indices that count through all of them.
    fn permute<T: Element, const K: usize>(from: [R; K], mut indices: [R; K]) -> [R; K] {
        let third = Avx512::constant::<T>(const { 128 / T::BYTES as u64 });
        for_lanes!(register in K => {
            let own = indices[register];
            let early = from_two::<T>(from[0], own, from[1]);
            let late = match K {
                2 => early,
                3 => Avx512::shuffle_lanes::<T>(from[K - 1], own),
                _ => from_two::<T>(from[K - 2], own, from[K - 1]),
            };
            indices[register] = choose::<T>(compare::<T::AsUnsigned, _MM_CMPINT_LT>(own, third), early, late);
        });
        indices
    }

    fn from_two<T: Element>(a: R, indices: R, b: R) -> R {
        by_type!(T::AsUnsigned, (a, indices, b):
            U16 => _mm512_permutex2var_epi16, U32 => _mm512_permutex2var_epi32,
            U64 => _mm512_permutex2var_epi64)
    }
}

impl Tables for Avx512 {
    type Block = R;

    inlined! {
        // Wider elements than bytes all go to the first register.
        fn load_table<T: Element, const N: usize>(from: *const T, length: u64) -> [R; N] {
            let mut table = tables::load_blocks::<Self, T, N>(from, length);
            for_lanes!(block in const { if T::BITS > 8 && N <= 4 { N } else { 0 } } => {
                table[0] = choose::<u64>(3 << (2 * block), table[block], table[0]);
            });
            table
        }
    }

    avx512! {
        fn look_up<T: Element, const N: usize>(table: &[R; N], indices: R) -> R {
            if const { T::BITS > 8 } {
                return Self::shuffle_lanes::<T>(table[0], indices);
            }
            // A top bit would make VPSHUFB give zero.
            let places = if const { N > 8 } { Self::and(indices, Self::constant::<u8>(15)) } else { indices };
            let mut result = Self::shuffle(table[0], places);
            for_lanes!(block in N - 1 => {
                let end = Self::constant::<u8>(16 * (block as u64 + 1));
                let is_later = compare::<u8, _MM_CMPINT_LE>(end, indices);
                result = choose::<u8>(is_later, Self::shuffle(table[block + 1], places), result);
            });
            result
        }
    }
}

impl Packing for Avx512 {
    avx512! {
        fn lane_bits<T: Element>(mask: R) -> u64 { bits::<T>(mask) }

        // Some CPUs are very slow to compress straight to memory.
        fn pack<T: Element>(to: *mut T, mask: R, a: R) -> usize {
            let bits = bits::<T>(mask);
            match T::BITS {
                64 => Self::store(to, 0, _mm512_maskz_compress_epi64(bits as u8, a)),
                32 => Self::store(to, 0, _mm512_maskz_compress_epi32(bits as u16, a)),
                _ => pack_as_words(to, bits, a),
            }
            bits.count_ones() as usize
        }
    }
}

impl Avx512 {
    avx512! {
        /// [`Packing::pack`] for lanes of 32 or 64 bits, which writes nothing past the last of them.
        #[doc(hidden)]
        pub fn pack_exactly<T: Element>(to: *mut T, mask: R, a: R) -> usize {
            let bits = bits::<T>(mask);
            let count = bits.count_ones();
            let leading = (1u32 << count) - 1;
            if const { T::BITS == 64 } {
                _mm512_mask_storeu_epi64(to.cast(), leading as u8, _mm512_maskz_compress_epi64(bits as u8, a));
            } else {
                _mm512_mask_storeu_epi32(to.cast(), leading as u16, _mm512_maskz_compress_epi32(bits as u16, a));
            }
            count as usize
        }
    }
}

avx512! {
    /// Only lanes of 32 or 64 bits compress, so narrower ones go sixteen at a time.
    fn pack_as_words<T: Element>(mut to: *mut T, mut bits: u64, mut a: R) {
        for_lanes!(group in 4 / T::BYTES => {
            let words = _mm512_maskz_compress_epi32(bits as u16, Avx512::extend::<T::AsUnsigned, u32>(a));
            if const { T::BITS == 8 } {
                *to.cast() = Unaligned(_mm512_cvtepi32_epi8(words));
                a = Avx512::straddle::<3>(a, a);
            } else {
                *to.cast() = Unaligned(_mm512_cvtepi32_epi16(words));
                a = _mm512_castsi256_si512(half::<true>(a));
            }
            to = to.wrapping_add((bits as u16).count_ones() as usize);
            bits >>= 16;
        });
    }
}
