//! AVX2's conversions.

use core::arch::x86_64::*;

use super::arithmetic::{is_nan, products_32};
use super::{Avx2, R, half};
use crate::vector::isa::blocks::{self, Blocks};
use crate::vector::isa::element::*;
use crate::vector::isa::{Arithmetic, Conversion, Registers};

const TWO_31: f32 = (1u64 << 31) as f32;
const TWO_52: f64 = (1u64 << 52) as f64;
const TWO_63: f64 = (1u64 << 63) as f64;
const TWO_84: f64 = (1u128 << 84) as f64;

impl Conversion for Avx2 {
    avx2! {
        fn to_float<T: Element>(a: R) -> R {
            match T::KIND {
                I32 => raw!(_mm256_cvtepi32_ps, (a)),
                // Both halves convert exactly, so only their sum rounds.
                U32 => {
                    let low = Self::to_float::<i32>(Self::and(a, Self::constant::<T>(0xffff)));
                    let high = Self::to_float::<i32>(_mm256_srli_epi32::<16>(a));
                    Self::mul_add::<f32>(high, Self::splat(65536f32), low)
                }
                // Likewise, with each half placed in the significand of a power of two.
                _ => {
                    let (bias, offset) = if T::SIGNED { (1 << 31, TWO_63) } else { (0, 0.0) };
                    let low = _mm256_blend_epi32::<0xaa>(a, Self::splat(TWO_52));
                    let high = Self::words(TWO_84.to_bits() | bias);
                    let high = Self::xor(_mm256_srli_epi64::<32>(a), high);
                    let high = Self::sub::<f64>(high, Self::splat(TWO_84 + offset + TWO_52));
                    Self::add::<f64>(high, low)
                }
            }
        }

        fn to_integer<T: Element>(a: R) -> R {
            match T::KIND {
                I32 => {
                    let is_large = Self::less_or_equal::<f32>(Self::splat(TWO_31), a);
                    let clamped = Self::xor(Self::to_i32_or_min(a), is_large);
                    _mm256_andnot_si256(is_nan::<f32>(a), clamped)
                }
                U32 => {
                    let a = Self::greater::<f32>(a, Self::words(0));
                    let low = Self::to_i32_or_min(a);
                    let excess = Self::to_i32_or_min(Self::sub::<f32>(a, Self::splat(TWO_31)));
                    let value = Self::or(low, Self::and(excess, _mm256_srai_epi32::<31>(low)));
                    Self::or(value, Self::less_or_equal::<f32>(Self::splat(2.0 * TWO_31), a))
                }
                I64 => {
                    let sign = Self::less::<i64>(a, Self::words(0));
                    let size = Self::abs::<f64>(a);
                    let value = Self::sub::<T>(Self::xor(integer_part(size), sign), sign);
                    let is_large = Self::less_or_equal::<f64>(Self::splat(TWO_63), size);
                    Self::select::<T>(is_large, Self::xor(Self::words(T::MAX_WORD), sign), value)
                }
                _ => {
                    let is_large = Self::less_or_equal::<f64>(Self::splat(2.0 * TWO_63), a);
                    Self::or(integer_part(a), is_large)
                }
            }
        }

        fn widen<T: Element, const HIGH: bool>(a: R) -> R {
            let a = half::<HIGH>(a);
            by_type!(T, (a):
                I8 => _mm256_cvtepi8_epi16, I16 => _mm256_cvtepi16_epi32,
                U8 => _mm256_cvtepu8_epi16, U16 => _mm256_cvtepu16_epi32,
                I32 => _mm256_cvtepi32_epi64, U32 => _mm256_cvtepu32_epi64, F32 => _mm256_cvtps_pd)
        }

        fn extend<T: Element, W: Element>(a: R) -> R {
            let low = half::<false>(a);
            match const { W::BITS / T::BITS } {
                2 => Self::widen::<T, false>(a),
                4 => by_type!(T, (low):
                    I8 => _mm256_cvtepi8_epi32, I16 => _mm256_cvtepi16_epi64,
                    U8 => _mm256_cvtepu8_epi32, U16 => _mm256_cvtepu16_epi64),
                _ => by_type!(T, (low): I8 => _mm256_cvtepi8_epi64, U8 => _mm256_cvtepu8_epi64),
            }
        }

        fn widening_mul<T: Element, const HIGH: bool>(a: R, b: R) -> R {
            if const { T::BITS == 16 } {
                let [first, second] = products_16::<T>(a, b);
                return _mm256_set_m128i(half::<HIGH>(second), half::<HIGH>(first));
            }
            let (a, b) = (Self::widen::<T, HIGH>(a), Self::widen::<T, HIGH>(b));
            by_type!(T, (a, b):
                I8 | U8 => _mm256_mullo_epi16, I32 => _mm256_mul_epi32, U32 => _mm256_mul_epu32)
        }

        fn add_pairs<T: Element>(a: R) -> R {
            let ones = Self::constant::<T>(1);
            match T::KIND {
                U8 => _mm256_maddubs_epi16(a, ones),
                I8 => _mm256_maddubs_epi16(ones, a),
                I16 => _mm256_madd_epi16(a, ones),
                I32 => {
                    let [even, odd] = products_32::<T>(a, ones);
                    Self::add::<i64>(even, odd)
                }
                _ => {
                    let even = Self::and(a, Self::constant::<T::Double>(T::ONES));
                    Self::add::<T::Double>(even, Self::shr_by::<T::Double>(a, T::BITS))
                }
            }
        }

        fn narrow<T: Element>(a: R, b: R) -> R {
            match T::KIND {
                F64 => _mm256_set_m128i(raw!(_mm256_cvtpd_ps, (b)), raw!(_mm256_cvtpd_ps, (a))),
                I64 | U64 => in_order(Self::unzip::<u32>(a, b)[0]),
                _ => {
                    let low = Self::constant::<T>(T::Half::ONES);
                    pack::<T, false>(Self::and(a, low), Self::and(b, low))
                }
            }
        }

        fn narrow_mask<T: Element>(a: R, b: R) -> R {
            if const { T::BITS == 64 } { Self::narrow::<i64>(a, b) } else { pack::<T, true>(a, b) }
        }

        fn saturating_narrow<T: Element, N: Element>(mut a: R, mut b: R) -> R {
            if const { T::BITS == 64 || !T::SIGNED } {
                (a, b) = (blocks::clamp::<Self, T, N>(a), blocks::clamp::<Self, T, N>(b));
            }
            match T::BITS {
                64 => Self::narrow::<T>(a, b),
                _ if N::SIGNED => pack::<T, true>(a, b),
                _ => pack::<T, false>(a, b),
            }
        }

        fn decode_f16<const HIGH: bool>(a: R) -> R { raw!(_mm256_cvtph_ps, (half::<HIGH>(a))) }

        fn encode_f16(a: R, b: R) -> R {
            let low = raw!(_mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>, (a));
            _mm256_set_m128i(raw!(_mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>, (b)), low)
        }
    }
}

impl Avx2 {
    avx2! {
        /// `f32` lanes truncated to `i32`, or `i32::MIN` for those that do not fit.
        #[doc(hidden)]
        pub fn to_i32_or_min(a: R) -> R { raw!(_mm256_cvttps_epi32, (a)) }

        /// One half of the integer lanes of each block, at twice the width.
        #[doc(hidden)]
        pub fn widen_in_blocks<T: Element, const HIGH: bool>(a: R) -> R {
            let zero = Self::words(0);
            let upper = if T::SIGNED { Self::less::<T>(a, zero) } else { zero };
            Self::zip::<T>(a, upper)[HIGH as usize]
        }

        /// The exact products of the lanes that `widen_in_blocks` takes.
        #[doc(hidden)]
        pub fn widening_mul_in_blocks<T: Element, const HIGH: bool>(a: R, b: R) -> R {
            if const { T::BITS == 16 } {
                return products_16::<T>(a, b)[HIGH as usize];
            }
            let a = Self::widen_in_blocks::<T, HIGH>(a);
            let b = Self::widen_in_blocks::<T, HIGH>(b);
            by_type!(T, (a, b):
                I8 | U8 => _mm256_mullo_epi16, I32 => _mm256_mul_epi32, U32 => _mm256_mul_epu32)
        }

        /// Turns the result of narrowing into the inverse of `widen_in_blocks`. Its shuffle cancels
        /// the one with which narrowing ends.
        #[doc(hidden)]
        pub fn narrowed_in_blocks(a: R) -> R { in_order(a) }
    }
}

avx2! {
    /// The exact products of 16-bit lanes: of the first half of each block, and of the second.
    pub(super) fn products_16<T: Element>(a: R, b: R) -> [R; 2] {
        Avx2::zip::<u16>(_mm256_mullo_epi16(a, b), Avx2::mul_high::<T>(a, b))
    }

    /// Narrows 16- or 32-bit lanes, which it takes as signed, with saturation.
    fn pack<T: Element, const TO_SIGNED: bool>(a: R, b: R) -> R {
        in_order(match T::BITS {
            16 if TO_SIGNED => _mm256_packs_epi16(a, b),
            16 => _mm256_packus_epi16(a, b),
            _ if TO_SIGNED => _mm256_packs_epi32(a, b),
            _ => _mm256_packus_epi32(a, b),
        })
    }

    /// Sorts the quarters of two registers that were narrowed block by block.
    fn in_order(a: R) -> R { _mm256_permute4x64_epi64::<0b11_01_10_00>(a) }

    /// The integer part of each `f64` in `0..2^64`. For any other, NaN included, the shift is out
    /// of range and gives zero.
    fn integer_part(a: R) -> R {
        let significand = Avx2::or(_mm256_slli_epi64::<11>(a), Avx2::words(1 << 63));
        let shift = _mm256_sub_epi64(Avx2::words(1023 + 63), _mm256_srli_epi64::<52>(a));
        _mm256_srlv_epi64(significand, shift)
    }
}
