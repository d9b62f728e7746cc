//! The AVX2 back end.

/// Operations that need AVX2, FMA and F16C.
macro_rules! avx2 {
    ($($operations:tt)*) => { with_features! { "avx2,fma,f16c" $($operations)* } };
}

mod accumulate;
mod arithmetic;
mod conversion;
mod memory;

use core::arch::x86_64::*;
use core::mem::transmute;

use super::Avx2;
use super::isa::Registers;
use super::isa::blocks::{self, Blocks, Table, Unaligned};
use super::isa::element::*;

type R = __m256i;

impl Registers for Avx2 {
    type Register = R;

    avx2! {
        fn words(word: u64) -> R { transmute::<[u64; 4], R>([word, word, word, word]) }

        fn splat<T: Element>(value: T) -> R {
            let word = value.to_word();
            match T::BITS {
                8 => _mm256_set1_epi8(word as i8),
                16 => _mm256_set1_epi16(word as i16),
                32 => _mm256_set1_epi32(word as i32),
                _ => Self::words(word),
            }
        }

        fn and(a: R, b: R) -> R { _mm256_and_si256(a, b) }
        fn or(a: R, b: R) -> R { _mm256_or_si256(a, b) }
        fn xor(a: R, b: R) -> R { _mm256_xor_si256(a, b) }
        fn not(a: R) -> R { _mm256_xor_si256(a, const { transmute::<[i8; 32], R>([-1; 32]) }) }

        fn select<T: Element>(mask: R, a: R, b: R) -> R {
            by_type!(T, (b, a, mask):
                I32 | U32 | F32 => _mm256_blendv_ps, I64 | U64 | F64 => _mm256_blendv_pd;
                else _mm256_blendv_epi8(b, a, mask))
        }

        fn shift_in<T: Element>(a: R, b: R) -> R {
            let before = _mm256_permute2x128_si256::<0x21>(a, b);
            match T::BITS {
                8 => _mm256_alignr_epi8::<15>(b, before),
                16 => _mm256_alignr_epi8::<14>(b, before),
                32 => _mm256_alignr_epi8::<12>(b, before),
                _ => _mm256_alignr_epi8::<8>(b, before),
            }
        }

        fn reverse<T: Element>(a: R, count: usize) -> R {
            if count * T::BYTES <= 16 {
                return blocks::reverse::<Self, T>(a, count);
            }
            match T::BITS {
                32 => _mm256_permutevar8x32_epi32(a, _mm256_set_epi32(0, 1, 2, 3, 4, 5, 6, 7)),
                64 => _mm256_permute4x64_epi64::<0b00_01_10_11>(a),
                _ => swap_blocks(blocks::reverse::<Self, T>(a, count / 2)),
            }
        }

        fn any(mask: R) -> bool { _mm256_movemask_epi8(mask) != 0 }
        fn count_set<T: Element>(mask: R) -> usize { blocks::count_set::<Self, T>(mask) }

        fn first_set<T: Element, const N: usize>(masks: [R; N]) -> usize {
            blocks::first_set::<Self, T, N>(masks)
        }
    }
}

impl Blocks for Avx2 {
    const BITS_PER_BYTE: u32 = 1;

    avx2! {
        fn repeat(table: &Table) -> R { transmute::<[Table; 2], R>([*table, *table]) }

        fn load_block(from: *const u8) -> R {
            _mm256_zextsi128_si256((*from.cast::<Unaligned<__m128i>>()).0)
        }

        fn store_block(to: *mut u8, a: R) { *to.cast() = Unaligned(half::<false>(a)) }
        fn shuffle(a: R, indices: R) -> R { _mm256_shuffle_epi8(a, indices) }

        fn zip<T: Element>(a: R, b: R) -> [R; 2] {
            match T::BITS {
                8 => [_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)],
                16 => [_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)],
                32 => [_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)],
                _ => [_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)],
            }
        }

        fn unzip<T: Element>(a: R, b: R) -> [R; 2] {
            match T::BITS {
                32 => [
                    raw!(_mm256_shuffle_ps::<0b10_00_10_00>, (a, b)),
                    raw!(_mm256_shuffle_ps::<0b11_01_11_01>, (a, b)),
                ],
                64 => Self::zip::<u64>(a, b),
                _ => {
                    let grouping = Self::repeat(&const { blocks::grouping(T::BYTES, 2) });
                    Self::zip::<u64>(Self::shuffle(a, grouping), Self::shuffle(b, grouping))
                }
            }
        }

        fn bitmask(mask: R) -> u64 { _mm256_movemask_epi8(mask) as u32 as u64 }
    }
}

avx2! {
    fn half<const HIGH: bool>(a: R) -> __m128i {
        if HIGH { _mm256_extracti128_si256::<1>(a) } else { _mm256_castsi256_si128(a) }
    }

    fn swap_blocks(a: R) -> R { _mm256_permute4x64_epi64::<0b01_00_11_10>(a) }
}
