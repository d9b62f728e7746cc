//! AVX-512's arithmetic. Products and shifts of bytes are built from those of 16 bits.

use core::arch::asm;
use core::arch::x86_64::*;

use super::{Avx512, R, ZERO, bits, choose, mask};
use crate::vector::isa::blocks;
use crate::vector::isa::element::*;
use crate::vector::isa::{Arithmetic, Conversion, Registers, composed};

impl Arithmetic for Avx512 {
    avx512! {
        fn add<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 | U8 => _mm512_add_epi8, I16 | U16 => _mm512_add_epi16,
                I32 | U32 => _mm512_add_epi32, I64 | U64 => _mm512_add_epi64,
                F32 => _mm512_add_ps, F64 => _mm512_add_pd)
        }

        fn sub<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 | U8 => _mm512_sub_epi8, I16 | U16 => _mm512_sub_epi16,
                I32 | U32 => _mm512_sub_epi32, I64 | U64 => _mm512_sub_epi64,
                F32 => _mm512_sub_ps, F64 => _mm512_sub_pd)
        }

        fn mul<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I16 | U16 => _mm512_mullo_epi16, I32 | U32 => _mm512_mullo_epi32,
                I64 | U64 => _mm512_mullo_epi64, F32 => _mm512_mul_ps, F64 => _mm512_mul_pd;
                else {
                    let odd = Self::mul::<u16>(Self::shr_by::<u16>(a, 8), odd_bytes(b, ZERO));
                    odd_bytes(odd, Self::mul::<u16>(a, b))
                })
        }

        fn div<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b): F32 => _mm512_div_ps, F64 => _mm512_div_pd;
                else composed::div::<Self, T>(a, b))
        }

        fn mul_add<T: Element>(a: R, b: R, c: R) -> R {
            by_type!(T, (a, b, c): F32 => _mm512_fmadd_ps, F64 => _mm512_fmadd_pd;
                else Self::add::<T>(Self::mul::<T>(a, b), c))
        }

        fn neg<T: Element>(a: R) -> R {
            if T::FLOAT { Self::xor(a, Self::constant::<T>(T::TOP_BIT)) } else { Self::sub::<T>(ZERO, a) }
        }

        fn abs<T: Element>(a: R) -> R {
            by_type!(T, (a):
                I8 => _mm512_abs_epi8, I16 => _mm512_abs_epi16,
                I32 => _mm512_abs_epi32, I64 => _mm512_abs_epi64;
                else Self::and(a, Self::constant::<T>(!T::TOP_BIT)))
        }

        fn min<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 => _mm512_min_epi8, I16 => _mm512_min_epi16,
                I32 => _mm512_min_epi32, I64 => _mm512_min_epi64,
                U8 => _mm512_min_epu8, U16 => _mm512_min_epu16,
                U32 => _mm512_min_epu32, U64 => _mm512_min_epu64;
                else Self::select::<T>(Self::equal::<T>(b, b), Self::lesser::<T>(a, b), a))
        }

        fn max<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 => _mm512_max_epi8, I16 => _mm512_max_epi16,
                I32 => _mm512_max_epi32, I64 => _mm512_max_epi64,
                U8 => _mm512_max_epu8, U16 => _mm512_max_epu16,
                U32 => _mm512_max_epu32, U64 => _mm512_max_epu64;
                else Self::select::<T>(Self::equal::<T>(b, b), Self::greater::<T>(a, b), a))
        }

        fn lesser<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b): F32 => _mm512_min_ps, F64 => _mm512_min_pd)
        }

        fn greater<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b): F32 => _mm512_max_ps, F64 => _mm512_max_pd)
        }

        fn equal<T: Element>(a: R, b: R) -> R { mask::<T>(compare::<T, _MM_CMPINT_EQ>(a, b)) }
        fn not_equal<T: Element>(a: R, b: R) -> R { mask::<T>(compare::<T, _MM_CMPINT_NE>(a, b)) }
        fn less<T: Element>(a: R, b: R) -> R { mask::<T>(compare::<T, _MM_CMPINT_LT>(a, b)) }
        fn less_or_equal<T: Element>(a: R, b: R) -> R { mask::<T>(compare::<T, _MM_CMPINT_LE>(a, b)) }

        fn leading_mask<T: Element>(count: usize) -> R {
            mask::<T>(if count < 64 { (1 << count) - 1 } else { u64::MAX })
        }

        fn sqrt<T: Element>(a: R) -> R { by_type!(T, (a): F32 => _mm512_sqrt_ps, F64 => _mm512_sqrt_pd) }

        fn floor<T: Element>(a: R) -> R { round::<T, _MM_FROUND_FLOOR>(a) }
        fn ceil<T: Element>(a: R) -> R { round::<T, _MM_FROUND_CEIL>(a) }
        fn trunc<T: Element>(a: R) -> R { round::<T, _MM_FROUND_TRUNC>(a) }
        fn round_ties_even<T: Element>(a: R) -> R { round::<T, _MM_FROUND_NINT>(a) }

        // With 0.5 itself, the sum for the float just below 0.5 would round up to 1.
        fn round<T: Element>(a: R) -> R {
            let almost_half = match T::BITS {
                32 => Self::splat(0.5f32.next_down()),
                _ => Self::splat(0.5f64.next_down()),
            };
            Self::trunc::<T>(Self::add::<T>(a, Self::copysign::<T>(almost_half, a)))
        }

        fn copysign<T: Element>(a: R, b: R) -> R {
            Self::or(Self::abs::<T>(a), Self::and(b, Self::constant::<T>(T::TOP_BIT)))
        }

        fn shl<T: Element>(a: R, b: R) -> R {
            by_type!(T::AsUnsigned, (a, b):
                U16 => _mm512_sllv_epi16, U32 => _mm512_sllv_epi32, U64 => _mm512_sllv_epi64;
                else {
                    let [even, odd] = split_bytes::<u8>(b);
                    odd_bytes(Self::shl::<u16>(odd_bytes(a, ZERO), odd), Self::shl::<u16>(a, even))
                })
        }

        fn shr<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I16 => _mm512_srav_epi16, I32 => _mm512_srav_epi32, I64 => _mm512_srav_epi64,
                U16 => _mm512_srlv_epi16, U32 => _mm512_srlv_epi32, U64 => _mm512_srlv_epi64;
                else {
                    let ([low, _], [even, odd]) = (split_bytes::<T>(a), split_bytes::<u8>(b));
                    odd_bytes(Self::shr::<T::Double>(a, odd), Self::shr::<T::Double>(low, even))
                })
        }

        fn shl_by<T: Element>(a: R, amount: u32) -> R {
            by_type!(T::AsUnsigned, (a, _mm_cvtsi32_si128(amount as i32)):
                U16 => _mm512_sll_epi16, U32 => _mm512_sll_epi32, U64 => _mm512_sll_epi64;
                else Self::and(Self::shl_by::<u16>(a, amount), Self::constant::<u8>(0xff << amount)))
        }

        fn shr_by<T: Element>(a: R, amount: u32) -> R {
            by_type!(T, (a, _mm_cvtsi32_si128(amount as i32)):
                I16 => _mm512_sra_epi16, I32 => _mm512_sra_epi32, I64 => _mm512_sra_epi64,
                U16 => _mm512_srl_epi16, U32 => _mm512_srl_epi32, U64 => _mm512_srl_epi64;
                else {
                    let kept = Self::constant::<u8>(0xff >> amount);
                    let shifted = Self::and(Self::shr_by::<u16>(a, amount), kept);
                    let sign = Self::constant::<u8>(if T::SIGNED { 0x80 >> amount } else { 0 });
                    Self::sub::<u8>(Self::xor(shifted, sign), sign)
                })
        }

        fn rounding_shr_by<T: Element>(a: R, amount: u32) -> R {
            if const { T::KIND == I16 } {
                return _mm512_mulhrs_epi16(a, Self::constant::<T>(0x8000 >> amount));
            }
            Self::rounding_average::<T>(Self::shr_by::<T>(a, amount - 1), ZERO)
        }

        fn saturating_add<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 => _mm512_adds_epi8, I16 => _mm512_adds_epi16,
                U8 => _mm512_adds_epu8, U16 => _mm512_adds_epu16;
                else if T::SIGNED {
                    let sum = Self::add::<T>(a, b);
                    saturate::<T>(sum, Self::and(Self::xor(sum, a), Self::xor(sum, b)))
                } else {
                    Self::add::<T>(Self::min::<T>(a, Self::not(b)), b)
                })
        }

        fn saturating_sub<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 => _mm512_subs_epi8, I16 => _mm512_subs_epi16,
                U8 => _mm512_subs_epu8, U16 => _mm512_subs_epu16;
                else if T::SIGNED {
                    let difference = Self::sub::<T>(a, b);
                    saturate::<T>(difference, Self::and(Self::xor(difference, a), Self::xor(a, b)))
                } else {
                    Self::sub::<T>(Self::max::<T>(a, b), b)
                })
        }

        fn abs_diff<T: Element>(a: R, b: R) -> R {
            Self::sub::<T>(Self::max::<T>(a, b), Self::min::<T>(a, b))
        }

        fn mul_high<T: Element>(a: R, b: R) -> R {
            match T::BITS {
                8 => {
                    let (a, b) = (split_bytes::<T>(a), split_bytes::<T>(b));
                    let even = Self::shr_by::<u16>(Self::mul::<u16>(a[0], b[0]), 8);
                    odd_bytes(Self::mul::<u16>(a[1], b[1]), even)
                }
                16 => by_type!(T, (a, b): I16 => _mm512_mulhi_epi16, U16 => _mm512_mulhi_epu16),
                32 => {
                    let [even, odd] = products_32::<T>(a, b);
                    choose::<u32>(0xaaaa, odd, Self::shr_by::<u64>(even, 32))
                }
                _ => composed::mul_high::<Self, T>(a, b),
            }
        }

        fn rounding_average<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b): U8 => _mm512_avg_epu8, U16 => _mm512_avg_epu16;
                else blocks::rounding_average::<Self, T>(a, b))
        }

        fn count_ones<T: Element>(a: R) -> R {
            let bytes = blocks::count_ones_of_bytes::<Self>(a);
            match T::BITS {
                8 => bytes,
                16 => Self::add_pairs::<u8>(bytes),
                32 => Self::add_pairs::<i16>(Self::add_pairs::<u8>(bytes)),
                _ => _mm512_sad_epu8(bytes, ZERO),
            }
        }

        fn leading_zeros<T: Element>(a: R) -> R {
            match T::BITS {
                8 => blocks::leading_zeros_of_bytes::<Self>(a),
                16 => blocks::leading_zeros_by_halves::<Self, T>(a),
                32 => _mm512_lzcnt_epi32(a),
                _ => _mm512_lzcnt_epi64(a),
            }
        }

        fn reduce<T: Element, const OP: u8>(mut a: R) -> R {
            a = Self::combine::<T, OP>(a, _mm512_shuffle_i64x2::<0b01_00_11_10>(a, a));
            a = Self::combine::<T, OP>(a, _mm512_shuffle_i64x2::<0b10_11_00_01>(a, a));
            blocks::reduce_blocks::<Self, T, OP>(a)
        }
    }
}

avx512! {
    /// The numbers of these four predicates mean the same for floats as for integers.
    pub(super) fn compare<T: Element, const TEST: i32>(a: R, b: R) -> u64 {
        match T::KIND {
            I8 => _mm512_cmp_epi8_mask::<TEST>(a, b),
            U8 => _mm512_cmp_epu8_mask::<TEST>(a, b),
            I16 => _mm512_cmp_epi16_mask::<TEST>(a, b) as u64,
            U16 => _mm512_cmp_epu16_mask::<TEST>(a, b) as u64,
            I32 => _mm512_cmp_epi32_mask::<TEST>(a, b) as u64,
            U32 => _mm512_cmp_epu32_mask::<TEST>(a, b) as u64,
            I64 => _mm512_cmp_epi64_mask::<TEST>(a, b) as u64,
            U64 => _mm512_cmp_epu64_mask::<TEST>(a, b) as u64,
            F32 => _mm512_cmp_ps_mask::<TEST>(_mm512_castsi512_ps(a), _mm512_castsi512_ps(b)) as u64,
            _ => _mm512_cmp_pd_mask::<TEST>(_mm512_castsi512_pd(a), _mm512_castsi512_pd(b)) as u64,
        }
    }

    /// The exact products of the even 32-bit lanes.
    pub(super) fn even_products<T: Element>(a: R, b: R) -> R {
        if !T::SIGNED {
            return _mm512_mul_epu32(a, b);
        }
        // LLVM splits the intrinsic up, and after hoisting a part of it multiplies all 64 bits.
        let product;
        asm!(
            "vpmuldq {}, {}, {}", lateout(zmm_reg) product, in(zmm_reg) a, in(zmm_reg) b,
            options(pure, nomem, nostack, preserves_flags),
        );
        product
    }

    /// The exact products of the even and of the odd 32-bit lanes.
    pub(super) fn products_32<T: Element>(a: R, b: R) -> [R; 2] {
        let (odd_a, odd_b) = (Avx512::shr_by::<u64>(a, 32), Avx512::shr_by::<u64>(b, 32));
        [even_products::<T>(a, b), even_products::<T>(odd_a, odd_b)]
    }

    /// The even and the odd bytes, each extended to 16 bits.
    pub(super) fn split_bytes<T: Element>(a: R) -> [R; 2] {
        let even = Avx512::shr_by::<T::Double>(Avx512::shl_by::<u16>(a, 8), 8);
        [even, Avx512::shr_by::<T::Double>(a, 8)]
    }

    /// The odd bytes of the first register, and the even ones of the second.
    fn odd_bytes(odd: R, even: R) -> R { choose::<u8>(0xaaaa_aaaa_aaaa_aaaa, odd, even) }

    /// Where the top bit of `overflow` is set, `wrapped` has the wrong sign and becomes a limit.
    fn saturate<T: Element>(wrapped: R, overflow: R) -> R {
        let sign = Avx512::shr_by::<T>(wrapped, T::BITS - 1);
        choose::<T>(bits::<T>(overflow), Avx512::xor(sign, Avx512::constant::<T>(T::TOP_BIT)), wrapped)
    }

    fn round<T: Element, const MODE: i32>(a: R) -> R {
        by_type!(T, (a): F32 => _mm512_roundscale_ps::<MODE>, F64 => _mm512_roundscale_pd::<MODE>)
    }
}
