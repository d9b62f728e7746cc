//! AVX2's widening sums.

use super::arithmetic::{products_32, split_bytes};
use super::{Avx2, ONES, R, ZERO};
use crate::vector::isa::blocks::Blocks;
use crate::vector::isa::element::*;
use crate::vector::isa::{Accumulate, Arithmetic, Conversion, composed};

impl Accumulate for Avx2 {
    type Isa = Self;

    avx2! {
        fn add_lanes<T: Element, A: Element>(total: R, a: R) -> R {
            if const { T::KIND == U8 && A::BITS == 64 } {
                Self::add::<A>(total, vpsadbw!(a, ZERO))
            } else if const { T::KIND == I8 && A::BITS == 64 } {
                let biased = vpxor!(a, lanes!(T, 0x80));
                Self::sub::<A>(Self::add_lanes::<u8, A>(total, biased), lanes!(u64, 8 * 0x80))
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
                Self::add::<A>(total, vpmaddwd!(a, b))
            } else if const { T::KIND == I16 } {
                // Only the greatest sum of two products overflows, and only by one.
                let sums = Self::sub::<i32>(vpmaddwd!(a, b), lanes!(i32, 1));
                Self::add::<A>(Self::add_lanes::<i32, A>(total, sums), lanes!(u64, 2))
            } else {
                let [first, second] = match T::BITS {
                    16 => Self::zip::<T>(vpmullw!(a, b), Self::mul_high::<T>(a, b)),
                    _ => products_32::<T>(a, b),
                };
                let total = Self::add_lanes::<T::Double, A>(total, first);
                Self::add_lanes::<T::Double, A>(total, second)
            }
        }

        fn add_abs_diffs<A: Element>(total: R, a: R, b: R) -> R {
            match A::BITS {
                64 => Self::add::<A>(total, vpsadbw!(a, b)),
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
            vpaddw!(total, vpmaddubsw!(unsigned, signed))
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
            let even = vpmaddwd!(even_a, even_b);
            return Avx2::add::<i32>(even, vpmaddwd!(odd_a, odd_b));
        }
        let (a, b) = if U::SIGNED { (a, b) } else { (b, a) };
        let top_bit = lanes!(u8, 0x80);
        let top = vpmaddubsw!(vpand!(a, top_bit), b);
        let rest = vpmaddubsw!(vpandn!(top_bit, a), b);
        if const { T::SIGNED && U::SIGNED } {
            // The top bit weighs −128. Two products may add up to 2¹⁵, so only the negation fits.
            vpmaddwd!(Avx2::sub::<i16>(top, rest), ONES)
        } else {
            Avx2::add::<i32>(Avx2::add_pairs::<i16>(top), Avx2::add_pairs::<i16>(rest))
        }
    }
}
