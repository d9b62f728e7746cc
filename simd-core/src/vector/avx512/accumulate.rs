//! AVX-512's widening sums, without and with VNNI.

use core::arch::x86_64::*;

use super::arithmetic::{products_32, split_bytes};
use super::{Avx512, R, ZERO};
use crate::vector::Avx512Vnni;
use crate::vector::isa::blocks::Blocks;
use crate::vector::isa::element::*;
use crate::vector::isa::{Accumulate, Arithmetic, Conversion, Registers, composed};

impl Accumulate for Avx512 {
    type Isa = Self;

    avx512! {
        fn add_lanes<T: Element, A: Element>(total: R, a: R) -> R {
            if const { T::KIND == U8 && A::BITS == 64 } {
                Self::add::<A>(total, _mm512_sad_epu8(a, ZERO))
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
                Self::add::<A>(total, _mm512_madd_epi16(a, b))
            } else {
                let [first, second] = match T::BITS {
                    16 => Self::zip::<T>(Self::mul::<T>(a, b), Self::mul_high::<T>(a, b)),
                    _ => products_32::<T>(a, b),
                };
                let total = Self::add_lanes::<T::Double, A>(total, first);
                Self::add_lanes::<T::Double, A>(total, second)
            }
        }

        fn add_abs_diffs<A: Element>(total: R, a: R, b: R) -> R {
            match A::BITS {
                64 => Self::add::<A>(total, _mm512_sad_epu8(a, b)),
                _ => Self::add_lanes::<u8, A>(total, Self::abs_diff::<u8>(a, b)),
            }
        }
    }
}

impl Avx512 {
    avx512! {
        /// See that of `Avx2`.
        #[doc(hidden)]
        pub fn add_small_products(total: R, unsigned: R, signed: R) -> R {
            Self::add::<i16>(total, _mm512_maddubs_epi16(unsigned, signed))
        }
    }
}

avx512! {
    /// The sums of four neighbouring products of bytes, in `i32` lanes.
    ///
    /// VPMADDUBSW multiplies unsigned by signed bytes, but saturates. It cannot when the unsigned
    /// byte is split into its top bit and the rest.
    fn dot_bytes<T: Element, U: Element>(a: R, b: R) -> R {
        if const { !T::SIGNED && !U::SIGNED } {
            let (a, b) = (split_bytes::<T>(a), split_bytes::<U>(b));
            return Avx512::add::<i32>(_mm512_madd_epi16(a[0], b[0]), _mm512_madd_epi16(a[1], b[1]));
        }
        let (a, b) = if U::SIGNED { (a, b) } else { (b, a) };
        let top = _mm512_maddubs_epi16(Avx512::and(a, Avx512::constant::<u8>(0x80)), b);
        let rest = _mm512_maddubs_epi16(Avx512::and(a, Avx512::constant::<u8>(0x7f)), b);
        if const { T::SIGNED && U::SIGNED } {
            // The top bit weighs −128. Two products may add up to 2¹⁵, so only the negation fits.
            _mm512_madd_epi16(Avx512::sub::<i16>(top, rest), Avx512::words(u64::MAX))
        } else {
            Avx512::add::<i32>(Avx512::add_pairs::<i16>(top), Avx512::add_pairs::<i16>(rest))
        }
    }
}

impl Accumulate for Avx512Vnni {
    type Isa = Avx512;

    with_features! { "popcnt,bmi1,bmi2,avx512f,avx512cd,avx512bw,avx512dq,avx512vl,avx512vnni"
        fn add_lanes<T: Element, A: Element>(total: R, a: R) -> R {
            Avx512::add_lanes::<T, A>(total, a)
        }

        fn add_products<T: Element, U: Element, A: Element>(total: R, a: R, b: R) -> R {
            if const { T::BITS != 8 || A::BITS != 32 } {
                return Avx512::add_products::<T, U, A>(total, a, b);
            }
            // VPDPBUSD takes unsigned by signed bytes. Flipping a top bit gives the missing kind,
            // and is wrong by as much as that bit alone would give.
            let top = Avx512::constant::<u8>(0x80);
            let (sums, excess) = match (T::SIGNED, U::SIGNED) {
                (false, true) => return _mm512_dpbusd_epi32(total, a, b),
                (true, false) => return _mm512_dpbusd_epi32(total, b, a),
                (true, true) => (
                    _mm512_dpbusd_epi32(total, Avx512::xor(a, top), b),
                    _mm512_dpbusd_epi32(ZERO, top, b),
                ),
                (false, false) => (
                    _mm512_dpbusd_epi32(total, a, Avx512::xor(b, top)),
                    _mm512_dpbusd_epi32(ZERO, a, top),
                ),
            };
            Avx512::sub::<i32>(sums, excess)
        }

        fn add_abs_diffs<A: Element>(total: R, a: R, b: R) -> R {
            Avx512::add_abs_diffs::<A>(total, a, b)
        }
    }
}
