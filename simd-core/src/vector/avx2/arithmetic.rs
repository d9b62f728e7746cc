//! AVX2's arithmetic. It has few operations on bytes and on 64-bit integers, so those are built
//! from neighbouring widths.

use core::arch::x86_64::*;

use super::{Avx2, R, swap_blocks};
use crate::vector::isa::blocks::{self, Blocks, Table};
use crate::vector::isa::element::*;
use crate::vector::isa::{Arithmetic, Conversion, Registers, composed};

impl Arithmetic for Avx2 {
    avx2! {
        fn add<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 | U8 => _mm256_add_epi8, I16 | U16 => _mm256_add_epi16,
                I32 | U32 => _mm256_add_epi32, I64 | U64 => _mm256_add_epi64,
                F32 => _mm256_add_ps, F64 => _mm256_add_pd)
        }

        fn sub<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 | U8 => _mm256_sub_epi8, I16 | U16 => _mm256_sub_epi16,
                I32 | U32 => _mm256_sub_epi32, I64 | U64 => _mm256_sub_epi64,
                F32 => _mm256_sub_ps, F64 => _mm256_sub_pd)
        }

        fn mul<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 | U8 => mul_8, I16 | U16 => _mm256_mullo_epi16,
                I32 | U32 => _mm256_mullo_epi32, I64 | U64 => mul_64,
                F32 => _mm256_mul_ps, F64 => _mm256_mul_pd)
        }

        fn div<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b): F32 => _mm256_div_ps, F64 => _mm256_div_pd;
                else composed::div::<Self, T>(a, b))
        }

        fn mul_add<T: Element>(a: R, b: R, c: R) -> R {
            by_type!(T, (a, b, c): F32 => _mm256_fmadd_ps, F64 => _mm256_fmadd_pd;
                else Self::add::<T>(Self::mul::<T>(a, b), c))
        }

        fn neg<T: Element>(a: R) -> R {
            match T::FLOAT {
                true => Self::xor(a, Self::constant::<T>(T::TOP_BIT)),
                false => Self::sub::<T>(Self::words(0), a),
            }
        }

        fn abs<T: Element>(a: R) -> R {
            match T::KIND {
                I8 => _mm256_abs_epi8(a),
                I16 => _mm256_abs_epi16(a),
                I32 => _mm256_abs_epi32(a),
                I64 => by_top_bit::<T>(a, Self::neg::<T>(a), a),
                _ => Self::and(a, Self::constant::<T>(!T::TOP_BIT)),
            }
        }

        fn min<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 => _mm256_min_epi8, I16 => _mm256_min_epi16, I32 => _mm256_min_epi32,
                U8 => _mm256_min_epu8, U16 => _mm256_min_epu16, U32 => _mm256_min_epu32,
                I64 | U64 => blocks::min::<Self, T>;
                else Self::select::<T>(is_nan::<T>(b), a, Self::lesser::<T>(a, b)))
        }

        fn max<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 => _mm256_max_epi8, I16 => _mm256_max_epi16, I32 => _mm256_max_epi32,
                U8 => _mm256_max_epu8, U16 => _mm256_max_epu16, U32 => _mm256_max_epu32,
                I64 | U64 => blocks::max::<Self, T>;
                else Self::select::<T>(is_nan::<T>(b), a, Self::greater::<T>(a, b)))
        }

        fn lesser<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b): F32 => _mm256_min_ps, F64 => _mm256_min_pd)
        }

        fn greater<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b): F32 => _mm256_max_ps, F64 => _mm256_max_pd)
        }

        fn equal<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 | U8 => _mm256_cmpeq_epi8, I16 | U16 => _mm256_cmpeq_epi16,
                I32 | U32 => _mm256_cmpeq_epi32, I64 | U64 => _mm256_cmpeq_epi64,
                F32 => _mm256_cmp_ps::<_CMP_EQ_OQ>, F64 => _mm256_cmp_pd::<_CMP_EQ_OQ>)
        }

        fn less<T: Element>(a: R, b: R) -> R {
            by_type!(T, (b, a):
                I8 => _mm256_cmpgt_epi8, I16 => _mm256_cmpgt_epi16,
                I32 => _mm256_cmpgt_epi32, I64 => _mm256_cmpgt_epi64,
                F32 => _mm256_cmp_ps::<_CMP_GT_OQ>, F64 => _mm256_cmp_pd::<_CMP_GT_OQ>;
                else {
                    let bias = Self::constant::<T>(T::TOP_BIT);
                    Self::less::<T::AsSigned>(Self::xor(a, bias), Self::xor(b, bias))
                })
        }

        fn less_or_equal<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                F32 => _mm256_cmp_ps::<_CMP_LE_OQ>, F64 => _mm256_cmp_pd::<_CMP_LE_OQ>;
                else Self::not(Self::less::<T>(b, a)))
        }

        fn sqrt<T: Element>(a: R) -> R {
            by_type!(T, (a): F32 => _mm256_sqrt_ps, F64 => _mm256_sqrt_pd)
        }

        fn floor<T: Element>(a: R) -> R { round::<T, _MM_FROUND_FLOOR>(a) }
        fn ceil<T: Element>(a: R) -> R { round::<T, _MM_FROUND_CEIL>(a) }
        fn trunc<T: Element>(a: R) -> R { round::<T, _MM_FROUND_TRUNC>(a) }
        fn round_ties_even<T: Element>(a: R) -> R { round::<T, _MM_FROUND_NINT>(a) }

        // With 0.5 itself, the sum for the float just below 0.5 would round up to 1.
        fn round<T: Element>(a: R) -> R {
            let half = if T::BITS == 32 { 0.5f32.to_word() } else { 0.5f64.to_word() };
            let nudge = Self::copysign::<T>(Self::constant::<T>(half - 1), a);
            Self::trunc::<T>(Self::add::<T>(a, nudge))
        }

        fn copysign<T: Element>(a: R, b: R) -> R {
            Self::or(Self::abs::<T>(a), Self::and(b, Self::constant::<T>(T::TOP_BIT)))
        }

        fn shl<T: Element>(a: R, b: R) -> R {
            match T::BITS {
                8 => shift_bytes::<T, true>(a, b),
                16 => {
                    let low = Self::constant::<u32>(0xffff);
                    let even = _mm256_sllv_epi32(a, Self::and(b, low));
                    let odd = _mm256_andnot_si256(low, a);
                    let odd = _mm256_sllv_epi32(odd, _mm256_srli_epi32::<16>(b));
                    _mm256_blend_epi16::<0xaa>(even, odd)
                }
                32 => _mm256_sllv_epi32(a, b),
                _ => _mm256_sllv_epi64(a, b),
            }
        }

        fn shr<T: Element>(a: R, b: R) -> R {
            match T::KIND {
                I8 | U8 => shift_bytes::<T, false>(a, b),
                I16 | U16 => {
                    let amounts = Self::and(b, Self::constant::<u32>(0xffff));
                    let even = Self::shr::<T::Double>(_mm256_slli_epi32::<16>(a), amounts);
                    let odd = Self::shr::<T::Double>(a, _mm256_srli_epi32::<16>(b));
                    _mm256_blend_epi16::<0xaa>(_mm256_srli_epi32::<16>(even), odd)
                }
                I32 => _mm256_srav_epi32(a, b),
                U32 => _mm256_srlv_epi32(a, b),
                U64 => _mm256_srlv_epi64(a, b),
                _ => {
                    let sign = _mm256_srlv_epi64(Self::words(T::TOP_BIT), b);
                    Self::sub::<T>(Self::xor(_mm256_srlv_epi64(a, b), sign), sign)
                }
            }
        }

        fn shl_by<T: Element>(a: R, amount: u32) -> R {
            let count = _mm_cvtsi32_si128(amount as i32);
            match T::BITS {
                8 => Self::and(_mm256_sll_epi16(a, count), Self::constant::<u8>(0xff << amount)),
                16 => _mm256_sll_epi16(a, count),
                32 => _mm256_sll_epi32(a, count),
                _ => _mm256_sll_epi64(a, count),
            }
        }

        fn shr_by<T: Element>(a: R, amount: u32) -> R {
            let count = _mm_cvtsi32_si128(amount as i32);
            match T::KIND {
                U8 => Self::and(_mm256_srl_epi16(a, count), Self::constant::<u8>(0xff >> amount)),
                U16 => _mm256_srl_epi16(a, count),
                U32 => _mm256_srl_epi32(a, count),
                U64 => _mm256_srl_epi64(a, count),
                I16 => _mm256_sra_epi16(a, count),
                I32 => _mm256_sra_epi32(a, count),
                _ if amount == T::BITS - 1 => Self::less::<T>(a, Self::words(0)),
                _ => {
                    let sign = Self::constant::<T>(T::TOP_BIT >> amount);
                    Self::sub::<T>(Self::xor(Self::shr_by::<T::AsUnsigned>(a, amount), sign), sign)
                }
            }
        }

        fn rounding_shr_by<T: Element>(a: R, amount: u32) -> R {
            if const { T::KIND == I16 } {
                return _mm256_mulhrs_epi16(a, Self::constant::<T>(0x8000 >> amount));
            }
            Self::rounding_average::<T>(Self::shr_by::<T>(a, amount - 1), Self::words(0))
        }

        fn saturating_add<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 => _mm256_adds_epi8, I16 => _mm256_adds_epi16,
                U8 => _mm256_adds_epu8, U16 => _mm256_adds_epu16;
                else if T::SIGNED {
                    let sum = Self::add::<T>(a, b);
                    saturate::<T>(sum, Self::and(Self::xor(sum, a), Self::xor(sum, b)))
                } else {
                    Self::add::<T>(Self::min::<T>(a, Self::not(b)), b)
                })
        }

        fn saturating_sub<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 => _mm256_subs_epi8, I16 => _mm256_subs_epi16,
                U8 => _mm256_subs_epu8, U16 => _mm256_subs_epu16;
                else if T::SIGNED {
                    let difference = Self::sub::<T>(a, b);
                    saturate::<T>(difference, Self::and(Self::xor(difference, a), Self::xor(a, b)))
                } else {
                    Self::sub::<T>(Self::max::<T>(a, b), b)
                })
        }

        fn abs_diff<T: Element>(a: R, b: R) -> R { blocks::abs_diff::<Self, T>(a, b) }

        fn mul_high<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b):
                I8 | U8 => mul_high_8::<T>, I16 => _mm256_mulhi_epi16, U16 => _mm256_mulhi_epu16,
                I32 | U32 => mul_high_32::<T>;
                else composed::mul_high::<Self, T>(a, b))
        }

        fn rounding_average<T: Element>(a: R, b: R) -> R {
            by_type!(T, (a, b): U8 => _mm256_avg_epu8, U16 => _mm256_avg_epu16;
                else blocks::rounding_average::<Self, T>(a, b))
        }

        fn count_ones<T: Element>(a: R) -> R {
            const COUNTS: Table = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];
            let [low, high] = look_up_nibbles(a, &COUNTS, &COUNTS);
            let bytes = Self::add::<u8>(low, high);
            match T::BITS {
                8 => bytes,
                16 => Self::add_pairs::<u8>(bytes),
                32 => Self::add_pairs::<i16>(Self::add_pairs::<u8>(bytes)),
                _ => _mm256_sad_epu8(bytes, Self::words(0)),
            }
        }

        fn leading_zeros<T: Element>(a: R) -> R {
            match T::BITS {
                8 => {
                    const LOW: Table = [8, 7, 6, 6, 5, 5, 5, 5, 4, 4, 4, 4, 4, 4, 4, 4];
                    const HIGH: Table = [8, 3, 2, 2, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0];
                    let [low, high] = look_up_nibbles(a, &LOW, &HIGH);
                    Self::min::<u8>(low, high)
                }
                // A float's exponent. Clearing a bit below the first keeps it from rounding up,
                // and a negative float's sign makes the difference saturate to zero.
                32 => {
                    let float = Self::to_float::<i32>(_mm256_andnot_si256(_mm256_srli_epi32::<8>(a), a));
                    let exponent = _mm256_srli_epi32::<23>(float);
                    let zeros = _mm256_subs_epu16(Self::constant::<T>(127 + 31), exponent);
                    Self::min::<i32>(zeros, Self::constant::<T>(32))
                }
                _ => blocks::leading_zeros_by_halves::<Self, T>(a),
            }
        }

        fn reduce<T: Element, const OP: u8>(a: R) -> R {
            let mut a = Self::combine::<T, OP>(a, swap_blocks(a));
            a = Self::combine::<T, OP>(a, _mm256_alignr_epi8::<8>(a, a));
            if const { T::BITS < 64 } {
                a = Self::combine::<T, OP>(a, _mm256_alignr_epi8::<4>(a, a));
            }
            if const { T::BITS < 32 } {
                a = Self::combine::<T, OP>(a, _mm256_alignr_epi8::<2>(a, a));
            }
            if const { T::BITS < 16 } {
                a = Self::combine::<T, OP>(a, _mm256_alignr_epi8::<1>(a, a));
            }
            a
        }
    }
}

avx2! {
    /// The exact products of the even and of the odd 32-bit lanes.
    pub(super) fn products_32<T: Element>(a: R, b: R) -> [R; 2] {
        let (odd_a, odd_b) = (_mm256_srli_epi64::<32>(a), _mm256_srli_epi64::<32>(b));
        match T::SIGNED {
            true => [_mm256_mul_epi32(a, b), _mm256_mul_epi32(odd_a, odd_b)],
            false => [_mm256_mul_epu32(a, b), _mm256_mul_epu32(odd_a, odd_b)],
        }
    }

    /// The even and the odd bytes, each extended to 16 bits.
    pub(super) fn split_bytes<T: Element>(a: R) -> [R; 2] {
        let even = Avx2::shr_by::<T::Double>(_mm256_slli_epi16::<8>(a), 8);
        [even, Avx2::shr_by::<T::Double>(a, 8)]
    }

    pub(super) fn is_nan<T: Element>(a: R) -> R {
        by_type!(T, (a, a):
            F32 => _mm256_cmp_ps::<_CMP_UNORD_Q>, F64 => _mm256_cmp_pd::<_CMP_UNORD_Q>)
    }

    /// `a` where the top bit of `test`'s lane is set, and `b` elsewhere.
    fn by_top_bit<T: Element>(test: R, a: R, b: R) -> R {
        by_type!(T, (b, a, test):
            I8 | U8 => _mm256_blendv_epi8, I32 => _mm256_blendv_ps, I64 => _mm256_blendv_pd)
    }

    /// Where the top bit of `overflow` is set, `wrapped` has the wrong sign and becomes a limit.
    fn saturate<T: Element>(wrapped: R, overflow: R) -> R {
        let (min, max) = (Avx2::constant::<T>(T::MIN_WORD), Avx2::constant::<T>(T::MAX_WORD));
        by_top_bit::<T>(overflow, by_top_bit::<T>(wrapped, max, min), wrapped)
    }

    fn round<T: Element, const MODE: i32>(a: R) -> R {
        by_type!(T, (a): F32 => _mm256_round_ps::<MODE>, F64 => _mm256_round_pd::<MODE>)
    }

    fn mul_8(a: R, b: R) -> R {
        let low = Avx2::constant::<u16>(0xff);
        let odd = _mm256_mullo_epi16(_mm256_srli_epi16::<8>(a), _mm256_andnot_si256(low, b));
        Avx2::or(Avx2::and(_mm256_mullo_epi16(a, b), low), odd)
    }

    fn mul_64(a: R, b: R) -> R {
        let (high_a, high_b) = (_mm256_srli_epi64::<32>(a), _mm256_srli_epi64::<32>(b));
        let middle = _mm256_add_epi64(_mm256_mul_epu32(high_a, b), _mm256_mul_epu32(a, high_b));
        _mm256_add_epi64(_mm256_mul_epu32(a, b), _mm256_slli_epi64::<32>(middle))
    }

    fn mul_high_8<T: Element>(a: R, b: R) -> R {
        let ([even_a, odd_a], [even_b, odd_b]) = (split_bytes::<T>(a), split_bytes::<T>(b));
        let even = _mm256_srli_epi16::<8>(_mm256_mullo_epi16(even_a, even_b));
        Avx2::or(even, Avx2::and(_mm256_mullo_epi16(odd_a, odd_b), Avx2::constant::<u16>(0xff00)))
    }

    fn mul_high_32<T: Element>(a: R, b: R) -> R {
        let [even, odd] = products_32::<T>(a, b);
        _mm256_blend_epi32::<0xaa>(_mm256_srli_epi64::<32>(even), odd)
    }

    /// Shifts by 4, 2 and 1 in turn, as each amount's bits say.
    fn shift_bytes<T: Element, const LEFT: bool>(mut a: R, amounts: R) -> R {
        let mut bits = _mm256_slli_epi16::<5>(amounts);
        for_lanes!(step in 3 => {
            let by = 4 >> step;
            let shifted = if LEFT { Avx2::shl_by::<T>(a, by) } else { Avx2::shr_by::<T>(a, by) };
            a = by_top_bit::<T>(bits, shifted, a);
            bits = _mm256_add_epi8(bits, bits);
        });
        a
    }

    fn look_up_nibbles(a: R, low: &Table, high: &Table) -> [R; 2] {
        let low = Avx2::shuffle(Avx2::repeat(low), Avx2::and(a, Avx2::constant::<u8>(0xf)));
        [low, Avx2::shuffle(Avx2::repeat(high), Avx2::shr_by::<u8>(a, 4))]
    }
}
