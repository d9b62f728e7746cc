//! AVX2's arithmetic. It has few operations on bytes and on 64-bit integers, so those are built
//! from neighbouring widths.

use core::arch::x86_64::{_CMP_EQ_OQ, _CMP_LE_OQ, _CMP_LT_OQ, _CMP_UNORD_Q};
use core::arch::x86_64::{_MM_FROUND_CEIL, _MM_FROUND_FLOOR, _MM_FROUND_NINT, _MM_FROUND_TRUNC};

use super::{Avx2, R, ZERO};
use crate::vector::isa::blocks;
use crate::vector::isa::element::*;
use crate::vector::isa::{Arithmetic, Conversion, Registers, composed};

impl Arithmetic for Avx2 {
    avx2! {
        fn add<T: Element>(a: R, b: R) -> R {
            by_kind!(T, (a, b):
                I8 | U8 => vpaddb, I16 | U16 => vpaddw,
                I32 | U32 => vpaddd, I64 | U64 => vpaddq,
                F32 => vaddps, F64 => vaddpd)
        }

        fn sub<T: Element>(a: R, b: R) -> R {
            by_kind!(T, (a, b):
                I8 | U8 => vpsubb, I16 | U16 => vpsubw,
                I32 | U32 => vpsubd, I64 | U64 => vpsubq,
                F32 => vsubps, F64 => vsubpd)
        }

        fn mul<T: Element>(a: R, b: R) -> R {
            by_kind!(T, (a, b):
                I16 | U16 => vpmullw, I32 | U32 => vpmulld, F32 => vmulps, F64 => vmulpd;
                else if const { T::BITS == 8 } { mul_8(a, b) } else { mul_64(a, b) })
        }

        fn div<T: Element>(a: R, b: R) -> R {
            by_kind!(T, (a, b): F32 => vdivps, F64 => vdivpd;
                else composed::div::<Self, T>(a, b))
        }

        fn mul_add<T: Element>(a: R, b: R, c: R) -> R {
            match T::KIND {
                F32 => fused!(vfmadd231ps _mm256_fmadd_ps: a, b, c),
                F64 => fused!(vfmadd231pd _mm256_fmadd_pd: a, b, c),
                _ => Self::add::<T>(Self::mul::<T>(a, b), c),
            }
        }

        fn neg<T: Element>(a: R) -> R {
            match T::FLOAT {
                true => vpxor!(a, lanes!(T, T::TOP_BIT)),
                false => Self::sub::<T>(ZERO, a),
            }
        }

        fn abs<T: Element>(a: R) -> R {
            match T::KIND {
                I8 => vpabsb!(a),
                I16 => vpabsw!(a),
                I32 => vpabsd!(a),
                I64 => Avx2::select::<T>(a, Self::neg::<T>(a), a),
                _ => vpand!(a, lanes!(T, !T::TOP_BIT)),
            }
        }

        fn min<T: Element>(a: R, b: R) -> R {
            by_kind!(T, (a, b):
                I8 => vpminsb, I16 => vpminsw, I32 => vpminsd,
                U8 => vpminub, U16 => vpminuw, U32 => vpminud;
                else match T::FLOAT {
                    true => Self::select::<T>(is_nan::<T>(b), a, Self::lesser::<T>(a, b)),
                    false => blocks::min::<Self, T>(a, b),
                })
        }

        fn max<T: Element>(a: R, b: R) -> R {
            by_kind!(T, (a, b):
                I8 => vpmaxsb, I16 => vpmaxsw, I32 => vpmaxsd,
                U8 => vpmaxub, U16 => vpmaxuw, U32 => vpmaxud;
                else match T::FLOAT {
                    true => Self::select::<T>(is_nan::<T>(b), a, Self::greater::<T>(a, b)),
                    false => blocks::max::<Self, T>(a, b),
                })
        }

        fn lesser<T: Element>(a: R, b: R) -> R {
            by_kind!(T, (a, b): F32 => vminps, F64 => vminpd)
        }

        fn greater<T: Element>(a: R, b: R) -> R {
            by_kind!(T, (a, b): F32 => vmaxps, F64 => vmaxpd)
        }

        fn equal<T: Element>(a: R, b: R) -> R {
            by_kind!(T, (a, b):
                I8 | U8 => vpcmpeqb, I16 | U16 => vpcmpeqw, I32 | U32 => vpcmpeqd,
                I64 | U64 => vpcmpeqq;
                else by_kind!(T, (a, b; _CMP_EQ_OQ): F32 => vcmpps, F64 => vcmppd))
        }

        fn less<T: Element>(a: R, b: R) -> R {
            by_kind!(T, (b, a): I8 => vpcmpgtb, I16 => vpcmpgtw, I32 => vpcmpgtd, I64 => vpcmpgtq;
                else by_kind!(T, (a, b; _CMP_LT_OQ): F32 => vcmpps, F64 => vcmppd; else {
                    let bias = lanes!(T, T::TOP_BIT);
                    Self::less::<T::AsSigned>(vpxor!(a, bias), vpxor!(b, bias))
                }))
        }

        fn less_or_equal<T: Element>(a: R, b: R) -> R {
            by_kind!(T, (a, b; _CMP_LE_OQ): F32 => vcmpps, F64 => vcmppd;
                else Self::not(Self::less::<T>(b, a)))
        }

        fn sqrt<T: Element>(a: R) -> R {
            by_kind!(T, (a): F32 => vsqrtps, F64 => vsqrtpd)
        }

        fn floor<T: Element>(a: R) -> R { round::<T, _MM_FROUND_FLOOR>(a) }
        fn ceil<T: Element>(a: R) -> R { round::<T, _MM_FROUND_CEIL>(a) }
        fn trunc<T: Element>(a: R) -> R { round::<T, _MM_FROUND_TRUNC>(a) }
        fn round_ties_even<T: Element>(a: R) -> R { round::<T, _MM_FROUND_NINT>(a) }

        // With 0.5 itself, the sum for the float just below 0.5 would round up to 1.
        fn round<T: Element>(a: R) -> R {
            let almost_half = match T::BITS {
                32 => lanes!(u32, 0.5f32.next_down().to_bits() as u64),
                _ => lanes!(u64, 0.5f64.next_down().to_bits()),
            };
            let nudge = vpor!(almost_half, vpand!(a, lanes!(T, T::TOP_BIT)));
            Self::trunc::<T>(Self::add::<T>(a, nudge))
        }

        fn copysign<T: Element>(a: R, b: R) -> R {
            vpor!(Self::abs::<T>(a), vpand!(b, lanes!(T, T::TOP_BIT)))
        }

        fn shl<T: Element>(a: R, b: R) -> R {
            match T::BITS {
                8 => shift_bytes::<T, true>(a, b),
                16 => {
                    let low = lanes!(u32, 0xffff);
                    let even = vpsllvd!(a, vpand!(b, low));
                    let odd = vpandn!(low, a);
                    let odd = vpsllvd!(odd, vpsrld!(b, 16));
                    vpblendw!(even, odd; 0xaa)
                }
                32 => vpsllvd!(a, b),
                _ => vpsllvq!(a, b),
            }
        }

        fn shr<T: Element>(a: R, b: R) -> R {
            match T::KIND {
                I8 | U8 => shift_bytes::<T, false>(a, b),
                I16 | U16 => {
                    let amounts = vpand!(b, lanes!(u32, 0xffff));
                    let even = Self::shr::<T::Double>(vpslld!(a, 16), amounts);
                    let odd = Self::shr::<T::Double>(a, vpsrld!(b, 16));
                    vpblendw!(vpsrld!(even, 16), odd; 0xaa)
                }
                I32 => vpsravd!(a, b),
                U32 => vpsrlvd!(a, b),
                U64 => vpsrlvq!(a, b),
                _ => {
                    let sign = vpsrlvq!(lanes!(u64, T::TOP_BIT), b);
                    Self::sub::<T>(vpxor!(vpsrlvq!(a, b), sign), sign)
                }
            }
        }

        fn shl_by<T: Element>(a: R, amount: u32) -> R {
            match T::BITS {
                8 => vpand!(vpsllw!(a, amount), Self::constant::<u8>(0xff << amount)),
                16 => vpsllw!(a, amount),
                32 => vpslld!(a, amount),
                _ => vpsllq!(a, amount),
            }
        }

        fn shr_by<T: Element>(a: R, amount: u32) -> R {
            match T::KIND {
                U8 => vpand!(vpsrlw!(a, amount), Self::constant::<u8>(0xff >> amount)),
                U16 => vpsrlw!(a, amount),
                U32 => vpsrld!(a, amount),
                U64 => vpsrlq!(a, amount),
                I16 => vpsraw!(a, amount),
                I32 => vpsrad!(a, amount),
                _ if amount == T::BITS - 1 => Self::less::<T>(a, ZERO),
                _ => {
                    let sign = Self::constant::<T>(T::TOP_BIT >> amount);
                    Self::sub::<T>(vpxor!(Self::shr_by::<T::AsUnsigned>(a, amount), sign), sign)
                }
            }
        }

        fn rounding_shr_by<T: Element>(a: R, amount: u32) -> R {
            if const { T::KIND == I16 } {
                return vpmulhrsw!(a, Self::constant::<T>(0x8000 >> amount));
            }
            Self::rounding_average::<T>(Self::shr_by::<T>(a, amount - 1), ZERO)
        }

        fn saturating_add<T: Element>(a: R, b: R) -> R {
            by_kind!(T, (a, b):
                I8 => vpaddsb, I16 => vpaddsw,
                U8 => vpaddusb, U16 => vpaddusw;
                else if T::SIGNED {
                    let sum = Self::add::<T>(a, b);
                    saturate::<T>(sum, vpand!(vpxor!(sum, a), vpxor!(sum, b)))
                } else {
                    Self::add::<T>(Self::min::<T>(a, Self::not(b)), b)
                })
        }

        fn saturating_sub<T: Element>(a: R, b: R) -> R {
            by_kind!(T, (a, b):
                I8 => vpsubsb, I16 => vpsubsw,
                U8 => vpsubusb, U16 => vpsubusw;
                else if T::SIGNED {
                    let difference = Self::sub::<T>(a, b);
                    saturate::<T>(difference, vpand!(vpxor!(difference, a), vpxor!(a, b)))
                } else {
                    Self::sub::<T>(Self::max::<T>(a, b), b)
                })
        }

        fn abs_diff<T: Element>(a: R, b: R) -> R { blocks::abs_diff::<Self, T>(a, b) }

        fn mul_high<T: Element>(a: R, b: R) -> R {
            match T::BITS {
                8 => mul_high_8::<T>(a, b),
                16 => by_kind!(T, (a, b): I16 => vpmulhw, U16 => vpmulhuw),
                32 => mul_high_32::<T>(a, b),
                _ => composed::mul_high::<Self, T>(a, b),
            }
        }

        fn rounding_average<T: Element>(a: R, b: R) -> R {
            by_kind!(T, (a, b): U8 => vpavgb, U16 => vpavgw;
                else blocks::rounding_average::<Self, T>(a, b))
        }

        fn count_ones<T: Element>(a: R) -> R {
            let bytes = blocks::count_ones_of_bytes::<Self>(a);
            match T::BITS {
                8 => bytes,
                16 => Self::add_pairs::<u8>(bytes),
                32 => Self::add_pairs::<i16>(Self::add_pairs::<u8>(bytes)),
                _ => vpsadbw!(bytes, ZERO),
            }
        }

        fn leading_zeros<T: Element>(a: R) -> R {
            match T::BITS {
                8 => blocks::leading_zeros_of_bytes::<Self>(a),
                // A float's exponent. Clearing a bit below the first keeps it from rounding up,
                // and a negative float's sign makes the difference saturate to zero.
                32 => {
                    let float = vcvtdq2ps!(vpandn!(vpsrld!(a, 8), a));
                    let exponent = vpsrld!(float, 23);
                    let zeros = vpsubusw!(lanes!(T, 127 + 31), exponent);
                    Self::min::<i32>(zeros, lanes!(T, 32))
                }
                _ => blocks::leading_zeros_by_halves::<Self, T>(a),
            }
        }

        fn reduce<T: Element, const OP: u8>(a: R) -> R {
            blocks::reduce_blocks::<Self, T, OP>(Self::combine::<T, OP>(a, vperm2i128!(a, a; 1)))
        }
    }
}

avx2! {
    /// The exact products of the even and of the odd 32-bit lanes.
    pub(super) fn products_32<T: Element>(a: R, b: R) -> [R; 2] {
        let (odd_a, odd_b) = (vpsrlq!(a, 32), vpsrlq!(b, 32));
        match T::SIGNED {
            true => [vpmuldq!(a, b), vpmuldq!(odd_a, odd_b)],
            false => [vpmuludq!(a, b), vpmuludq!(odd_a, odd_b)],
        }
    }

    /// The even and the odd bytes, each extended to 16 bits.
    pub(super) fn split_bytes<T: Element>(a: R) -> [R; 2] {
        let even = Avx2::shr_by::<T::Double>(vpsllw!(a, 8), 8);
        [even, Avx2::shr_by::<T::Double>(a, 8)]
    }

    pub(super) fn is_nan<T: Element>(a: R) -> R {
        by_kind!(T, (a, a; _CMP_UNORD_Q): F32 => vcmpps, F64 => vcmppd)
    }

    /// Where the top bit of `overflow` is set, `wrapped` has the wrong sign and becomes a limit.
    fn saturate<T: Element>(wrapped: R, overflow: R) -> R {
        let (min, max) = (lanes!(T, T::MIN_WORD), lanes!(T, T::MAX_WORD));
        Avx2::select::<T>(overflow, Avx2::select::<T>(wrapped, max, min), wrapped)
    }

    fn round<T: Element, const MODE: i32>(a: R) -> R {
        by_kind!(T, (a; MODE): F32 => vroundps, F64 => vroundpd)
    }

    fn mul_8(a: R, b: R) -> R {
        let low = lanes!(u16, 0xff);
        let odd = vpmullw!(vpsrlw!(a, 8), vpandn!(low, b));
        vpor!(vpand!(vpmullw!(a, b), low), odd)
    }

    fn mul_64(a: R, b: R) -> R {
        let (high_a, high_b) = (vpsrlq!(a, 32), vpsrlq!(b, 32));
        let middle = vpaddq!(vpmuludq!(high_a, b), vpmuludq!(a, high_b));
        vpaddq!(vpmuludq!(a, b), vpsllq!(middle, 32))
    }

    fn mul_high_8<T: Element>(a: R, b: R) -> R {
        let ([even_a, odd_a], [even_b, odd_b]) = (split_bytes::<T>(a), split_bytes::<T>(b));
        let even = vpsrlw!(vpmullw!(even_a, even_b), 8);
        vpor!(even, vpand!(vpmullw!(odd_a, odd_b), lanes!(u16, 0xff00)))
    }

    fn mul_high_32<T: Element>(a: R, b: R) -> R {
        let [even, odd] = products_32::<T>(a, b);
        vpblendd!(vpsrlq!(even, 32), odd; 0xaa)
    }

    /// Shifts by 4, 2 and 1 in turn, as each amount's bits say.
    fn shift_bytes<T: Element, const LEFT: bool>(mut a: R, amounts: R) -> R {
        let mut bits = vpsllw!(amounts, 5);
        for_lanes!(step in 3 => {
            let by = 4 >> step;
            let shifted = if LEFT { Avx2::shl_by::<T>(a, by) } else { Avx2::shr_by::<T>(a, by) };
            a = Avx2::select::<T>(bits, shifted, a);
            bits = vpaddb!(bits, bits);
        });
        a
    }
}
