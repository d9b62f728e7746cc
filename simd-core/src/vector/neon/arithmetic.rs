//! NEON's arithmetic.

use core::arch::aarch64::*;

use super::{Neon, R};
use crate::vector::isa::blocks::{self, Blocks};
use crate::vector::isa::element::*;
use crate::vector::isa::{ADD, Arithmetic, Conversion, MAX, MIN, Registers, composed};

/// The result of an intrinsic that reduces a vector, in every lane.
macro_rules! across {
    ($a:ident: $($kind:pat => $intrinsic:ident),+) => {
        match T::KIND {
            $($kind => Neon::splat($intrinsic(raw!(core::convert::identity::<R>, ($a)))),)+
            _ => by_halves::<T, OP>($a),
        }
    };
}

impl Arithmetic for Neon {
    neon! {
        fn add<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 | U8 => vaddq_u8, I16 | U16 => vaddq_u16, I32 | U32 => vaddq_u32,
                I64 | U64 => vaddq_u64, F32 => vaddq_f32, F64 => vaddq_f64)
        }

        fn sub<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 | U8 => vsubq_u8, I16 | U16 => vsubq_u16, I32 | U32 => vsubq_u32,
                I64 | U64 => vsubq_u64, F32 => vsubq_f32, F64 => vsubq_f64)
        }

        fn mul<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 | U8 => vmulq_u8, I16 | U16 => vmulq_u16, I32 | U32 => vmulq_u32,
                I64 | U64 => mul_64, F32 => vmulq_f32, F64 => vmulq_f64)
        }

        fn div<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b): F32 => vdivq_f32, F64 => vdivq_f64;
                else composed::div::<Self, T>(a, b))
        }

        fn mul_add<T: Element>(a: R, b: R, c: R) -> R {
            by_type!(T, (c, a, b): F32 => vfmaq_f32, F64 => vfmaq_f64;
                else Self::add::<T>(Self::mul::<T>(a, b), c))
        }

        fn neg<T: Element>(a: R) -> R {
            by_type!(T, (a):
                I8 | U8 => vnegq_s8, I16 | U16 => vnegq_s16, I32 | U32 => vnegq_s32,
                I64 | U64 => vnegq_s64, F32 => vnegq_f32, F64 => vnegq_f64)
        }

        fn abs<T: Element>(a: R) -> R {
            by_type!(T, (a):
                I8 => vabsq_s8, I16 => vabsq_s16, I32 => vabsq_s32, I64 => vabsq_s64,
                F32 => vabsq_f32, F64 => vabsq_f64)
        }

        fn min<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 => vminq_s8, I16 => vminq_s16, I32 => vminq_s32, F32 => vminnmq_f32,
                U8 => vminq_u8, U16 => vminq_u16, U32 => vminq_u32, F64 => vminnmq_f64;
                else blocks::min::<Self, T>(a, b))
        }

        fn max<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 => vmaxq_s8, I16 => vmaxq_s16, I32 => vmaxq_s32, F32 => vmaxnmq_f32,
                U8 => vmaxq_u8, U16 => vmaxq_u16, U32 => vmaxq_u32, F64 => vmaxnmq_f64;
                else blocks::max::<Self, T>(a, b))
        }

        fn equal<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 | U8 => vceqq_u8, I16 | U16 => vceqq_u16, I32 | U32 => vceqq_u32,
                I64 | U64 => vceqq_u64, F32 => vceqq_f32, F64 => vceqq_f64)
        }

        fn less<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 => vcltq_s8, I16 => vcltq_s16, I32 => vcltq_s32, I64 => vcltq_s64,
                U8 => vcltq_u8, U16 => vcltq_u16, U32 => vcltq_u32, U64 => vcltq_u64,
                F32 => vcltq_f32, F64 => vcltq_f64)
        }

        fn less_or_equal<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 => vcleq_s8, I16 => vcleq_s16, I32 => vcleq_s32, I64 => vcleq_s64,
                U8 => vcleq_u8, U16 => vcleq_u16, U32 => vcleq_u32, U64 => vcleq_u64,
                F32 => vcleq_f32, F64 => vcleq_f64)
        }

        fn sqrt<T: Element>(a: R) -> R { by_type!(T, (a): F32 => vsqrtq_f32, F64 => vsqrtq_f64) }
        fn floor<T: Element>(a: R) -> R { by_type!(T, (a): F32 => vrndmq_f32, F64 => vrndmq_f64) }
        fn ceil<T: Element>(a: R) -> R { by_type!(T, (a): F32 => vrndpq_f32, F64 => vrndpq_f64) }
        fn trunc<T: Element>(a: R) -> R { by_type!(T, (a): F32 => vrndq_f32, F64 => vrndq_f64) }
        fn round<T: Element>(a: R) -> R { by_type!(T, (a): F32 => vrndaq_f32, F64 => vrndaq_f64) }

        fn round_ties_even<T: Element>(a: R) -> R {
            by_type!(T, (a): F32 => vrndnq_f32, F64 => vrndnq_f64)
        }

        fn copysign<T: Element>(a: R, b: R) -> R { vbslq_u8(Self::constant::<T>(T::TOP_BIT), b, a) }

        // A negative amount shifts to the right.
        fn shl<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 => vshlq_s8, I16 => vshlq_s16, I32 => vshlq_s32, I64 => vshlq_s64,
                U8 => vshlq_u8, U16 => vshlq_u16, U32 => vshlq_u32, U64 => vshlq_u64)
        }

        fn shr<T: Element>(a: R, b: R) -> R { Self::shl::<T>(a, Self::neg::<T>(b)) }

        fn shl_by<T: Element>(a: R, amount: u32) -> R {
            Self::shl::<T>(a, Self::constant::<T>(amount as u64))
        }

        fn shr_by<T: Element>(a: R, amount: u32) -> R {
            Self::shl::<T>(a, Self::constant::<T>(-(amount as i64) as u64))
        }

        fn rounding_shr_by<T: Element>(a: R, amount: u32) -> R {
            let b = Self::constant::<T>(-(amount as i64) as u64);
            by_type!(T, (a, b):
                I8 => vrshlq_s8, I16 => vrshlq_s16, I32 => vrshlq_s32, I64 => vrshlq_s64,
                U8 => vrshlq_u8, U16 => vrshlq_u16, U32 => vrshlq_u32, U64 => vrshlq_u64)
        }

        fn saturating_add<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 => vqaddq_s8, I16 => vqaddq_s16, I32 => vqaddq_s32, I64 => vqaddq_s64,
                U8 => vqaddq_u8, U16 => vqaddq_u16, U32 => vqaddq_u32, U64 => vqaddq_u64)
        }

        fn saturating_sub<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 => vqsubq_s8, I16 => vqsubq_s16, I32 => vqsubq_s32, I64 => vqsubq_s64,
                U8 => vqsubq_u8, U16 => vqsubq_u16, U32 => vqsubq_u32, U64 => vqsubq_u64)
        }

        fn abs_diff<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 => vabdq_s8, I16 => vabdq_s16, I32 => vabdq_s32,
                U8 => vabdq_u8, U16 => vabdq_u16, U32 => vabdq_u32;
                else blocks::abs_diff::<Self, T>(a, b))
        }

        fn mul_high<T: Element>(a: R, b: R) -> R {
            if const { T::BITS == 64 } {
                return composed::mul_high::<Self, T>(a, b);
            }
            let low = Self::widening_mul::<T, false>(a, b);
            Self::unzip::<T>(low, Self::widening_mul::<T, true>(a, b))[1]
        }

        fn rounding_average<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 => vrhaddq_s8, I16 => vrhaddq_s16, I32 => vrhaddq_s32,
                U8 => vrhaddq_u8, U16 => vrhaddq_u16, U32 => vrhaddq_u32;
                else blocks::rounding_average::<Self, T>(a, b))
        }

        fn count_ones<T: Element>(a: R) -> R {
            match T::BITS {
                8 => vcntq_u8(a),
                _ => Self::add_pairs::<T::Half>(Self::count_ones::<T::Half>(a)),
            }
        }

        fn leading_zeros<T: Element>(a: R) -> R {
            by_type!(T, (a): I8 | U8 => vclzq_u8, I16 | U16 => vclzq_u16, I32 | U32 => vclzq_u32;
                else blocks::leading_zeros_by_halves::<Self, T>(a))
        }

        fn reduce<T: Element, const OP: u8>(a: R) -> R {
            match OP {
                ADD => across!(a:
                    I8 | U8 => vaddvq_u8, I16 | U16 => vaddvq_u16, I32 | U32 => vaddvq_u32,
                    I64 | U64 => vaddvq_u64, F32 => vaddvq_f32, F64 => vaddvq_f64),
                MIN => across!(a:
                    I8 => vminvq_s8, I16 => vminvq_s16, I32 => vminvq_s32, F32 => vminnmvq_f32,
                    U8 => vminvq_u8, U16 => vminvq_u16, U32 => vminvq_u32, F64 => vminnmvq_f64),
                MAX => across!(a:
                    I8 => vmaxvq_s8, I16 => vmaxvq_s16, I32 => vmaxvq_s32, F32 => vmaxnmvq_f32,
                    U8 => vmaxvq_u8, U16 => vmaxvq_u16, U32 => vmaxvq_u32, F64 => vmaxnmvq_f64),
                _ => by_halves::<T, OP>(a),
            }
        }
    }
}

neon! {
    fn mul_64(a: R, b: R) -> R {
        let crossed = Neon::mul::<u32>(a, raw!(vrev64q_u32, (b)));
        let middle = Neon::shl_by::<u64>(Neon::add_pairs::<u32>(crossed), 32);
        let (a, b): (uint32x2_t, uint32x2_t) = (raw!(vmovn_u64, (a)), raw!(vmovn_u64, (b)));
        raw!(vmlal_u32, (middle, a, b))
    }

    /// Reduces by combining a register with its own rotations.
    fn by_halves<T: Element, const OP: u8>(a: R) -> R {
        let mut a = Neon::combine::<T, OP>(a, vextq_u8::<8>(a, a));
        if const { T::BITS < 64 } {
            a = Neon::combine::<T, OP>(a, vextq_u8::<4>(a, a));
        }
        if const { T::BITS < 32 } {
            a = Neon::combine::<T, OP>(a, vextq_u8::<2>(a, a));
        }
        if const { T::BITS < 16 } {
            a = Neon::combine::<T, OP>(a, vextq_u8::<1>(a, a));
        }
        a
    }
}
