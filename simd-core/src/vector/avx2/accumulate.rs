//! AVX2's widening sums.

use core::arch::x86_64::*;

use super::arithmetic::{products_32, split_bytes};
use super::conversion::products_16;
use super::{Avx2, R};
use crate::vector::isa::element::*;
use crate::vector::isa::{Accumulate, Arithmetic, Conversion, Registers, composed};

impl Accumulate for Avx2 {
    type Isa = Self;

    avx2! {
        fn add_lanes<T: Element, A: Element>(total: R, a: R) -> R {
            if const { T::KIND == U8 && A::BITS == 64 } {
                Self::add::<A>(total, _mm256_sad_epu8(a, Self::words(0)))
            } else if const { T::KIND == I8 && A::BITS == 64 } {
                let biased = Self::xor(a, Self::constant::<T>(0x80));
                Self::sub::<A>(Self::add_lanes::<u8, A>(total, biased), Self::words(8 * 0x80))
            } else {
                composed::add_lanes::<Self, T, A>(total, a)
            }
        }

        fn add_products<T: Element, U: Element, A: Element>(total: R, a: R, b: R) -> R {
            if const { T::BITS == 8 && A::BITS >= 32 } {
                Self::add_lanes::<i32, A>(total, dot_bytes::<T, U>(a, b))
            } else if const { T::BITS == 8 || T::KIND != U::KIND } {
                composed::add_products::<Self, T, U, A>(total, a, b)
            } else if const { T::KIND == I16 && A::BITS == 32 } {
                Self::add::<A>(total, _mm256_madd_epi16(a, b))
            } else if const { T::KIND == I16 } {
                // Only the greatest sum of two products overflows, and only by one.
                let sums = Self::sub::<i32>(_mm256_madd_epi16(a, b), Self::constant::<i32>(1));
                Self::add::<A>(Self::add_lanes::<i32, A>(total, sums), Self::words(2))
            } else {
                let [first, second] = match T::BITS {
                    16 => products_16::<T>(a, b),
                    _ => products_32::<T>(a, b),
                };
                Self::add_lanes::<T::Double, A>(Self::add_lanes::<T::Double, A>(total, first), second)
            }
        }

        fn add_abs_diffs<A: Element>(total: R, a: R, b: R) -> R {
            match A::BITS {
                64 => Self::add::<A>(total, _mm256_sad_epu8(a, b)),
                _ => Self::add_lanes::<u8, A>(total, Self::abs_diff::<u8>(a, b)),
            }
        }
    }
}

impl Avx2 {
    avx2! {
        /// Adds the products of `u8` and `i8` lanes to 16-bit lanes, where each sum of two
        /// neighbouring products is known to fit an `i16`.
        #[doc(hidden)]
        pub fn add_small_products(total: R, unsigned: R, signed: R) -> R {
            _mm256_add_epi16(total, _mm256_maddubs_epi16(unsigned, signed))
        }
    }
}

avx2! {
    /// The sums of four neighbouring products of bytes, in `i32` lanes.
    ///
    /// VPMADDUBSW multiplies unsigned by signed bytes, but saturates. It cannot when the unsigned
    /// byte is split into its top bit and the rest.
    fn dot_bytes<T: Element, U: Element>(a: R, b: R) -> R {
        if const { !T::SIGNED && !U::SIGNED } {
            let ([even_a, odd_a], [even_b, odd_b]) = (split_bytes::<T>(a), split_bytes::<U>(b));
            let even = _mm256_madd_epi16(even_a, even_b);
            return Avx2::add::<i32>(even, _mm256_madd_epi16(odd_a, odd_b));
        }
        let (a, b) = if U::SIGNED { (a, b) } else { (b, a) };
        let top_bit = Avx2::constant::<u8>(0x80);
        let top = _mm256_maddubs_epi16(Avx2::and(a, top_bit), b);
        let rest = _mm256_maddubs_epi16(_mm256_andnot_si256(top_bit, a), b);
        if const { T::SIGNED && U::SIGNED } {
            // The top bit weighs −128. Two products may add up to 2¹⁵, so only the negation fits.
            _mm256_madd_epi16(Avx2::sub::<i16>(top, rest), Avx2::words(u64::MAX))
        } else {
            Avx2::add::<i32>(Avx2::add_pairs::<i16>(top), Avx2::add_pairs::<i16>(rest))
        }
    }
}
