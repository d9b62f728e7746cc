//! AVX-512's conversions.

use core::arch::x86_64::*;

use super::arithmetic::{compare, even_products, products_32};
use super::{Avx512, R, ZERO, bits, choose, half, join, mask, zip_half};
use crate::vector::isa::blocks::{self, Blocks};
use crate::vector::isa::element::*;
use crate::vector::isa::{Arithmetic, Conversion, Moves, Registers};

impl Conversion for Avx512 {
    avx512! {
        fn to_float<T: Element>(a: R) -> R {
            by_type!(T, (a):
                I32 => _mm512_cvtepi32_ps, U32 => _mm512_cvtepu32_ps,
                I64 => _mm512_cvtepi64_pd, U64 => _mm512_cvtepu64_pd)
        }

        fn to_integer<T: Element>(a: R) -> R {
            if const { T::BITS == 32 } {
                truncate::<f32, T>(a, Self::splat((1u32 << 31) as f32))
            } else {
                truncate::<f64, T>(a, Self::splat((1u64 << 63) as f64))
            }
        }

        fn widen<T: Element, const HIGH: bool>(a: R) -> R {
            by_type!(T, (half::<HIGH>(a)):
                I8 => _mm512_cvtepi8_epi16, I16 => _mm512_cvtepi16_epi32, I32 => _mm512_cvtepi32_epi64,
                U8 => _mm512_cvtepu8_epi16, U16 => _mm512_cvtepu16_epi32, U32 => _mm512_cvtepu32_epi64,
                F32 => _mm512_cvtps_pd)
        }

        fn extend<T: Element, W: Element>(a: R) -> R {
            let block = _mm512_castsi512_si128(a);
            match const { W::BITS / T::BITS } {
                2 => Self::widen::<T, false>(a),
                4 => by_type!(T, (block):
                    I8 => _mm512_cvtepi8_epi32, I16 => _mm512_cvtepi16_epi64,
                    U8 => _mm512_cvtepu8_epi32, U16 => _mm512_cvtepu16_epi64),
                _ => by_type!(T, (block): I8 => _mm512_cvtepi8_epi64, U8 => _mm512_cvtepu8_epi64),
            }
        }

        fn widening_mul<T: Element, const HIGH: bool>(a: R, b: R) -> R {
            if const { T::BITS == 16 } {
                let [low, high] = Self::zip::<T>(Self::mul::<T>(a, b), Self::mul_high::<T>(a, b));
                let blocks = const { sequence!(u64, |at| 4 * HIGH as usize + at / 4 * 2 + at % 2 + at / 2 % 2 * 8) };
                return _mm512_permutex2var_epi64(low, blocks, high);
            }
            let (a, b) = (Self::widen::<T, HIGH>(a), Self::widen::<T, HIGH>(b));
            if const { T::BITS == 8 } { Self::mul::<u16>(a, b) } else { even_products::<T>(a, b) }
        }

        fn add_pairs<T: Element>(a: R) -> R {
            let ones = Self::constant::<T>(1);
            match T::KIND {
                U8 => _mm512_maddubs_epi16(a, ones),
                I8 => _mm512_maddubs_epi16(ones, a),
                I16 => _mm512_madd_epi16(a, ones),
                _ => {
                    let even = Self::shr_by::<T::Double>(Self::shl_by::<T::Double>(a, T::BITS), T::BITS);
                    Self::add::<T::Double>(even, Self::shr_by::<T::Double>(a, T::BITS))
                }
            }
        }

        fn narrow<T: Element>(a: R, b: R) -> R {
            match T::KIND {
                F64 => join(raw!(_mm512_cvtpd_ps, (a)), raw!(_mm512_cvtpd_ps, (b))),
                I64 | U64 => Self::deinterleave::<u32>(a, b)[0],
                _ => sort_halves(Self::narrow_blocks::<T>(a, b)),
            }
        }

        fn narrow_mask<T: Element>(a: R, b: R) -> R {
            mask::<T::Half>(bits::<T>(a) | bits::<T>(b) << (64 / T::BYTES))
        }

        fn saturating_narrow<T: Element, N: Element>(a: R, b: R) -> R {
            sort_halves(Self::saturating_narrow_blocks::<T, N>(a, b))
        }

        fn decode_f16<const HIGH: bool>(a: R) -> R { raw!(_mm512_cvtph_ps, (half::<HIGH>(a))) }

        fn encode_f16(a: R, b: R) -> R {
            const NEAREST: i32 = _MM_FROUND_TO_NEAREST_INT;
            join(raw!(_mm512_cvtps_ph::<NEAREST>, (a)), raw!(_mm512_cvtps_ph::<NEAREST>, (b)))
        }
    }
}

/// What generated code uses on x86 alone: see those of `Avx2`.
#[doc(hidden)]
impl Avx512 {
    avx512! {
        pub fn to_i32_or_min(a: R) -> R { raw!(_mm512_cvttps_epi32, (a)) }

        pub fn widen_blocks<T: Element, const HIGH: bool>(a: R) -> R {
            let extension = if T::SIGNED { Self::less::<T>(a, ZERO) } else { ZERO };
            zip_half::<T, HIGH>(a, extension)
        }

        pub fn widening_mul_blocks<T: Element, const HIGH: bool>(a: R, b: R) -> R {
            match T::BITS {
                8 => Self::mul::<u16>(Self::widen_blocks::<T, HIGH>(a), Self::widen_blocks::<T, HIGH>(b)),
                16 => zip_half::<T, HIGH>(Self::mul::<T>(a, b), Self::mul_high::<T>(a, b)),
                _ => {
                    let [even, odd] = products_32::<T>(a, b);
                    zip_half::<u64, HIGH>(even, odd)
                }
            }
        }

        pub fn narrow_blocks<T: Element>(a: R, b: R) -> R {
            let low = Self::constant::<T>(T::Half::ONES);
            by_type!(T, (Self::and(a, low), Self::and(b, low)):
                I16 | U16 => _mm512_packus_epi16, I32 | U32 => _mm512_packus_epi32;
                else Self::unzip::<u32>(a, b)[0])
        }

        pub fn narrow_mask_blocks<T: Element>(a: R, b: R) -> R {
            if const { T::BITS == 16 } { _mm512_packs_epi16(a, b) } else { _mm512_packs_epi32(a, b) }
        }

        // The instructions take their lanes as signed.
        pub fn saturating_narrow_blocks<T: Element, N: Element>(mut a: R, mut b: R) -> R {
            if const { T::BITS == 64 || !T::SIGNED } {
                (a, b) = (blocks::clamp::<Self, T, N>(a), blocks::clamp::<Self, T, N>(b));
            }
            by_type!(N, (a, b):
                I8 => _mm512_packs_epi16, I16 => _mm512_packs_epi32,
                U8 => _mm512_packus_epi16, U16 => _mm512_packus_epi32;
                else Self::narrow_blocks::<T>(a, b))
        }

        pub fn sort_eighths(a: R) -> R {
            Self::shuffle_lanes::<u32>(a, const { sequence!(u32, |at| at % 4 * 4 + at / 4) })
        }
    }
}

avx512! {
    /// Sorts the lanes of two registers that were narrowed block by block.
    fn sort_halves(a: R) -> R {
        Avx512::shuffle_lanes::<u64>(a, const { sequence!(u64, |at| at % 4 * 2 + at / 4) })
    }

    /// Rust's `as`. What does not fit becomes the least signed or the greatest unsigned integer, so
    /// the other end and NaN need mending. `limit` is the least float above the signed ones.
    fn truncate<F: Element, T: Element>(a: R, limit: R) -> R {
        let whole = by_type!(T, (a):
            I32 => _mm512_cvttps_epi32, U32 => _mm512_cvttps_epu32,
            I64 => _mm512_cvttpd_epi64, U64 => _mm512_cvttpd_epu64);
        if !T::SIGNED {
            return choose::<T>(compare::<F, _MM_CMPINT_LT>(ZERO, a), whole, ZERO);
        }
        let whole = choose::<T>(compare::<F, _MM_CMPINT_EQ>(a, a), whole, ZERO);
        choose::<T>(compare::<F, _MM_CMPINT_LE>(limit, a), Avx512::constant::<T>(T::MAX_WORD), whole)
    }
}
