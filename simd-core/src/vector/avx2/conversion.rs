//! AVX2's conversions.

use super::arithmetic::{is_nan, products_32};
use super::{Avx2, R, ZERO, indices, zip_half};
use crate::vector::isa::blocks::{self, Blocks};
use crate::vector::isa::element::*;
use crate::vector::isa::{Arithmetic, Conversion, Registers};

const TWO_31: f32 = (1u64 << 31) as f32;
const TWO_52: f64 = (1u64 << 52) as f64;
const TWO_63: f64 = (1u64 << 63) as f64;
const TWO_84: f64 = (1u128 << 84) as f64;

/// A constant float in every lane.
macro_rules! float {
    ($lane:ident, $value:expr) => {
        lanes!($lane, $lane::to_bits($value) as u64)
    };
}

/// The block that `HIGH` chooses, as the first.
macro_rules! half {
    ($a:ident) => {
        if HIGH { vperm2i128!($a, $a; 0x11) } else { $a }
    };
}

impl Conversion for Avx2 {
    avx2! {
        fn to_float<T: Element>(a: R) -> R {
            match T::KIND {
                I32 => vcvtdq2ps!(a),
                // Both halves convert exactly, so only their sum rounds.
                U32 => {
                    let low = vcvtdq2ps!(vpand!(a, lanes!(T, 0xffff)));
                    let high = vcvtdq2ps!(vpsrld!(a, 16));
                    Self::mul_add::<f32>(high, float!(f32, 65536.0), low)
                }
                // Likewise, with each half placed in the significand of a power of two.
                _ => {
                    let low = vpblendd!(a, float!(f64, TWO_52); 0xaa);
                    let high = lanes!(u64, TWO_84.to_bits() | (T::SIGNED as u64) << 31);
                    let high = vpxor!(vpsrlq!(a, 32), high);
                    let bias = float!(f64, TWO_84 + TWO_52 + if T::SIGNED { TWO_63 } else { 0.0 });
                    vaddpd!(vsubpd!(high, bias), low)
                }
            }
        }

        fn to_integer<T: Element>(a: R) -> R {
            match T::KIND {
                I32 => {
                    let is_large = Self::less_or_equal::<f32>(float!(f32, TWO_31), a);
                    let clamped = vpxor!(vcvttps2dq!(a), is_large);
                    vpandn!(is_nan::<f32>(a), clamped)
                }
                U32 => {
                    let a = Self::greater::<f32>(a, ZERO);
                    let low = vcvttps2dq!(a);
                    let excess = vcvttps2dq!(Self::sub::<f32>(a, float!(f32, TWO_31)));
                    let value = vpor!(low, vpand!(excess, vpsrad!(low, 31)));
                    vpor!(value, Self::less_or_equal::<f32>(float!(f32, 2.0 * TWO_31), a))
                }
                I64 => {
                    let sign = Self::less::<i64>(a, ZERO);
                    let size = Self::abs::<f64>(a);
                    let value = Self::sub::<T>(vpxor!(integer_part(size), sign), sign);
                    let is_large = Self::less_or_equal::<f64>(float!(f64, TWO_63), size);
                    Self::select::<T>(is_large, vpxor!(lanes!(u64, T::MAX_WORD), sign), value)
                }
                _ => {
                    let is_large = Self::less_or_equal::<f64>(float!(f64, 2.0 * TWO_63), a);
                    vpor!(integer_part(a), is_large)
                }
            }
        }

        fn widen<T: Element, const HIGH: bool>(a: R) -> R {
            by_kind!(T, (half!(a)):
                I8 => vpmovsxbw, I16 => vpmovsxwd, I32 => vpmovsxdq,
                U8 => vpmovzxbw, U16 => vpmovzxwd, U32 => vpmovzxdq, F32 => vcvtps2pd)
        }

        fn extend<T: Element, W: Element>(a: R) -> R {
            match const { W::BITS / T::BITS } {
                2 => Self::widen::<T, false>(a),
                4 => by_kind!(T, (a):
                    I8 => vpmovsxbd, I16 => vpmovsxwq, U8 => vpmovzxbd, U16 => vpmovzxwq),
                _ => by_kind!(T, (a): I8 => vpmovsxbq, U8 => vpmovzxbq),
            }
        }

        fn widening_mul<T: Element, const HIGH: bool>(a: R, b: R) -> R {
            if const { T::BITS == 16 } {
                let [low, high] = Self::zip::<T>(vpmullw!(a, b), Self::mul_high::<T>(a, b));
                return match HIGH {
                    false => vperm2i128!(low, high; 0x20),
                    true => vperm2i128!(low, high; 0x31),
                };
            }
            let (a, b) = (Self::widen::<T, HIGH>(a), Self::widen::<T, HIGH>(b));
            by_kind!(T, (a, b): I8 | U8 => vpmullw, I32 => vpmuldq, U32 => vpmuludq)
        }

        fn add_pairs<T: Element>(a: R) -> R {
            let ones = lanes!(T, 1);
            match T::KIND {
                U8 => vpmaddubsw!(a, ones),
                I8 => vpmaddubsw!(ones, a),
                I16 => vpmaddwd!(a, ones),
                I32 => {
                    let [even, odd] = products_32::<T>(a, ones);
                    Self::add::<i64>(even, odd)
                }
                _ => {
                    let even = vpand!(a, lanes!(T::Double, T::ONES));
                    Self::add::<T::Double>(even, Self::shr_by::<T::Double>(a, T::BITS))
                }
            }
        }

        fn narrow<T: Element>(a: R, b: R) -> R {
            match T::KIND {
                F64 => vperm2i128!(vcvtpd2ps!(a), vcvtpd2ps!(b); 0x20),
                _ => sort_quarters(Self::narrow_blocks::<T>(a, b)),
            }
        }

        fn narrow_mask<T: Element>(a: R, b: R) -> R {
            sort_quarters(Self::narrow_mask_blocks::<T>(a, b))
        }

        fn saturating_narrow<T: Element, N: Element>(a: R, b: R) -> R {
            sort_quarters(Self::saturating_narrow_blocks::<T, N>(a, b))
        }

        fn decode_f16<const HIGH: bool>(a: R) -> R { vcvtph2ps!(half!(a)) }

        fn encode_f16(a: R, b: R) -> R {
            const NEAREST: i32 = core::arch::x86_64::_MM_FROUND_TO_NEAREST_INT;
            vperm2i128!(vcvtps2ph!(a; NEAREST), vcvtps2ph!(b; NEAREST); 0x20)
        }
    }
}

/// What generated code uses on AVX2 alone. A name that ends in `_blocks` is the integer operation
/// of that name on each 16-byte block by itself, which saves a shuffle across the blocks.
#[doc(hidden)]
impl Avx2 {
    avx2! {
        /// `f32` lanes truncated to `i32`, or `i32::MIN` for those that do not fit.
        pub fn to_i32_or_min(a: R) -> R { vcvttps2dq!(a) }

        /// `mul_high` of `u16` lanes. Given constants that differ, LLVM would widen the lanes.
        pub fn mul_high_exactly(mut a: R, b: R) -> R {
            core::arch::asm!("vpmulhuw {0}, {0}, {1}", inout(ymm_reg) a, in(ymm_reg) b,
                options(pure, nomem, nostack, preserves_flags));
            a
        }

        pub fn widen_blocks<T: Element, const HIGH: bool>(a: R) -> R {
            let extension = if T::SIGNED { Self::less::<T>(a, ZERO) } else { ZERO };
            zip_half::<T, HIGH>(a, extension)
        }

        pub fn widening_mul_blocks<T: Element, const HIGH: bool>(a: R, b: R) -> R {
            match T::BITS {
                8 => vpmullw!(Self::widen_blocks::<T, HIGH>(a), Self::widen_blocks::<T, HIGH>(b)),
                16 => zip_half::<T, HIGH>(vpmullw!(a, b), Self::mul_high::<T>(a, b)),
                _ => {
                    let [even, odd] = products_32::<T>(a, b);
                    zip_half::<u64, HIGH>(even, odd)
                }
            }
        }

        pub fn narrow_blocks<T: Element>(a: R, b: R) -> R {
            let low = lanes!(T, T::Half::ONES);
            by_kind!(T, (vpand!(a, low), vpand!(b, low)):
                I16 | U16 => vpackuswb, I32 | U32 => vpackusdw;
                else vshufps!(a, b; 0b10_00_10_00))
        }

        pub fn narrow_mask_blocks<T: Element>(a: R, b: R) -> R {
            if const { T::BITS == 16 } { vpacksswb!(a, b) } else { vpackssdw!(a, b) }
        }

        // The instructions take their lanes as signed.
        pub fn saturating_narrow_blocks<T: Element, N: Element>(mut a: R, mut b: R) -> R {
            if const { T::BITS == 64 || !T::SIGNED } {
                (a, b) = (blocks::clamp::<Self, T, N>(a), blocks::clamp::<Self, T, N>(b));
            }
            by_kind!(N, (a, b):
                I8 => vpacksswb, I16 => vpackssdw, U8 => vpackuswb, U16 => vpackusdw;
                else Self::narrow_blocks::<T>(a, b))
        }

        /// Sorts the lanes of four registers that were narrowed twice, block by block.
        pub fn sort_eighths(a: R) -> R { vpermd!(const { indices([0, 4, 1, 5, 2, 6, 3, 7]) }, a) }
    }
}

avx2! {
    /// Sorts the lanes of two registers that were narrowed block by block.
    fn sort_quarters(a: R) -> R { vpermq!(a; 0b11_01_10_00) }

    /// The integer part of each `f64` in `0..2^64`. For any other, NaN included, the shift is out
    /// of range and gives zero.
    fn integer_part(a: R) -> R {
        let significand = vpor!(vpsllq!(a, 11), lanes!(u64, 1 << 63));
        let shift = vpsubq!(lanes!(u64, 1023 + 63), vpsrlq!(a, 52));
        vpsrlvq!(significand, shift)
    }
}
