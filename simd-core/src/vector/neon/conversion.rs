//! NEON's conversions.

use core::arch::aarch64::*;
use core::arch::asm;

use super::{Neon, R};
use crate::vector::isa::Conversion;
use crate::vector::isa::blocks;
use crate::vector::isa::element::*;

/// Narrows each register with the intrinsic that a table gives, and joins the results.
macro_rules! narrow_both {
    ($a:ident, $b:ident: $($table:tt)*) => {
        vcombine_u8(by_type!(T, ($a): $($table)*), by_type!(T, ($b): $($table)*))
    };
}

impl Conversion for Neon {
    neon! {
        fn to_float<T: Element>(a: R) -> R {
            by_type!(T, (a):
                I32 => vcvtq_f32_s32, U32 => vcvtq_f32_u32,
                I64 => vcvtq_f64_s64, U64 => vcvtq_f64_u64)
        }

        fn to_integer<T: Element>(a: R) -> R {
            by_type!(T, (a):
                I32 => vcvtq_s32_f32, U32 => vcvtq_u32_f32,
                I64 => vcvtq_s64_f64, U64 => vcvtq_u64_f64)
        }

        fn widen<T: Element, const HIGH: bool>(a: R) -> R {
            let a = half::<T, HIGH>(a);
            by_type!(T, (a):
                I8 => vmovl_s8, I16 => vmovl_s16, I32 => vmovl_s32,
                U8 => vmovl_u8, U16 => vmovl_u16, U32 => vmovl_u32, F32 => vcvt_f64_f32)
        }

        fn widening_mul<T: Element, const HIGH: bool>(a: R, b: R) -> R {
            let (a, b) = (half::<T, HIGH>(a), half::<T, HIGH>(b));
            by_type!(T, (a, b):
                I8 => vmull_s8, I16 => vmull_s16, I32 => vmull_s32,
                U8 => vmull_u8, U16 => vmull_u16, U32 => vmull_u32)
        }

        fn add_pairs<T: Element>(a: R) -> R {
            by_type!(T, (a):
                I8 => vpaddlq_s8, I16 => vpaddlq_s16, I32 => vpaddlq_s32,
                U8 => vpaddlq_u8, U16 => vpaddlq_u16, U32 => vpaddlq_u32)
        }

        fn narrow<T: Element>(a: R, b: R) -> R {
            narrow_both!(a, b:
                I16 | U16 => vmovn_u16, I32 | U32 => vmovn_u32, I64 | U64 => vmovn_u64,
                F64 => vcvt_f32_f64)
        }

        fn saturating_narrow<T: Element, N: Element>(a: R, b: R) -> R {
            if const { T::SIGNED == N::SIGNED } {
                narrow_both!(a, b:
                    I16 => vqmovn_s16, I32 => vqmovn_s32, I64 => vqmovn_s64,
                    U16 => vqmovn_u16, U32 => vqmovn_u32, U64 => vqmovn_u64)
            } else if T::SIGNED {
                narrow_both!(a, b: I16 => vqmovun_s16, I32 => vqmovun_s32, I64 => vqmovun_s64)
            } else {
                Self::narrow::<T>(blocks::clamp::<Self, T, N>(a), blocks::clamp::<Self, T, N>(b))
            }
        }

        fn decode_f16<const HIGH: bool>(a: R) -> R {
            match HIGH {
                false => instruction!(float "fcvtl {d:v}.4s, {a:v}.4h", a = a),
                true => instruction!(float "fcvtl2 {d:v}.4s, {a:v}.8h", a = a),
            }
        }

        fn encode_f16(a: R, b: R) -> R {
            let low = instruction!(float "fcvtn {d:v}.4h, {a:v}.4s", a = a);
            instruction!(float "fcvtn2 {d:v}.8h, {b:v}.4s", d = low, b = b)
        }
    }
}

/// What generated code uses on NEON alone.
#[doc(hidden)]
impl Neon {
    neon! {
        /// The same bits, about which LLVM knows nothing. It would merge two widenings or two
        /// narrowings into more instructions than they take apart.
        pub fn opaque(a: R) -> R { instruction!("/* {d:v} */", d = a) }

        /// `narrow` of integer lanes shifted right by at most half of their width.
        pub fn shift_and_narrow<T: Element, const ROUNDS: bool, const BY: u32>(a: R, b: R) -> R {
            macro_rules! pair {
                ($name:literal, $low:literal, $all:literal, $wide:literal) => {{
                    let result;
                    asm!(
                        concat!($name, " {0:v}.", $low, ", {1:v}.", $wide, ", #{3}"),
                        concat!($name, "2 {0:v}.", $all, ", {2:v}.", $wide, ", #{3}"),
                        out(vreg) result, in(vreg) a, in(vreg) b, const BY,
                        options(pure, nomem, nostack, preserves_flags),
                    );
                    result
                }};
            }
            match T::BITS {
                16 if ROUNDS => pair!("rshrn", "8b", "16b", "8h"),
                32 if ROUNDS => pair!("rshrn", "4h", "8h", "4s"),
                64 if ROUNDS => pair!("rshrn", "2s", "4s", "2d"),
                16 => pair!("shrn", "8b", "16b", "8h"),
                32 => pair!("shrn", "4h", "8h", "4s"),
                _ => pair!("shrn", "2s", "4s", "2d"),
            }
        }

        /// `to_integer` after `floor`.
        pub fn floor_to_integer<T: Element>(a: R) -> R {
            by_type!(T, (a):
                I32 => vcvtmq_s32_f32, U32 => vcvtmq_u32_f32,
                I64 => vcvtmq_s64_f64, U64 => vcvtmq_u64_f64)
        }

        /// `to_integer` after `ceil`.
        pub fn ceil_to_integer<T: Element>(a: R) -> R {
            by_type!(T, (a):
                I32 => vcvtpq_s32_f32, U32 => vcvtpq_u32_f32,
                I64 => vcvtpq_s64_f64, U64 => vcvtpq_u64_f64)
        }

        /// `to_integer` after `round`.
        pub fn round_to_integer<T: Element>(a: R) -> R {
            by_type!(T, (a):
                I32 => vcvtaq_s32_f32, U32 => vcvtaq_u32_f32,
                I64 => vcvtaq_s64_f64, U64 => vcvtaq_u64_f64)
        }

        /// `to_integer` after `round_ties_even`.
        pub fn round_ties_even_to_integer<T: Element>(a: R) -> R {
            by_type!(T, (a):
                I32 => vcvtnq_s32_f32, U32 => vcvtnq_u32_f32,
                I64 => vcvtnq_s64_f64, U64 => vcvtnq_u64_f64)
        }

        /// Half of the exact sum, rounded down.
        pub fn halving_add<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 => vhaddq_s8, I16 => vhaddq_s16, I32 => vhaddq_s32,
                U8 => vhaddq_u8, U16 => vhaddq_u16, U32 => vhaddq_u32)
        }

        /// The exact product, shifted right by one bit less than the width, and saturated.
        pub fn fixed_point_mul<T: Element, const ROUNDS: bool>(a: R, b: R) -> R {
            match ROUNDS {
                false => by_type!(T, (a, b): I16 => vqdmulhq_s16, I32 => vqdmulhq_s32),
                true => by_type!(T, (a, b): I16 => vqrdmulhq_s16, I32 => vqrdmulhq_s32),
            }
        }

        /// Floats: the lesser, or NaN if either is.
        pub fn min_or_nan<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b): F32 => vminq_f32, F64 => vminq_f64)
        }

        /// Floats: the greater, or NaN if either is.
        pub fn max_or_nan<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b): F32 => vmaxq_f32, F64 => vmaxq_f64)
        }
    }
}

neon! {
    /// LLVM folds this into the instruction that uses it only if it sees the lane type.
    fn half<T: Element, const HIGH: bool>(a: R) -> uint8x8_t {
        match HIGH {
            false => by_type!(T, (a):
                I8 | U8 => vget_low_u8, I16 | U16 => vget_low_u16, I32 | U32 => vget_low_u32,
                F32 => vget_low_f32),
            true => by_type!(T, (a):
                I8 | U8 => vget_high_u8, I16 | U16 => vget_high_u16, I32 | U32 => vget_high_u32,
                F32 => vget_high_f32),
        }
    }
}
