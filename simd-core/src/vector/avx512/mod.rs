//! The AVX-512 back end.
//!
//! A mask is a register here too. Each comparison spreads its bits into one with [`mask`], and each
//! use takes them back with [`bits`]. LLVM cancels the two, so masks stay in the mask registers.

/// Operations that need AVX-512's F, CD, BW, DQ and VL, and POPCNT, BMI1 and BMI2.
macro_rules! avx512 {
    ($($operations:tt)*) => {
        with_features! { "popcnt,bmi1,bmi2,avx512f,avx512cd,avx512bw,avx512dq,avx512vl" $($operations)* }
    };
}

/// A constant whose lanes of this type hold a function of their number.
macro_rules! sequence {
    ($lane:ty, |$number:ident| $value:expr) => {{
        let mut bytes = [0u8; 64];
        for_lanes!($number in 64 / <$lane>::BYTES => {
            bytes[$number * <$lane>::BYTES] = ($value) as u8;
        });
        core::mem::transmute::<[u8; 64], R>(bytes)
    }};
}

mod accumulate;
mod arithmetic;
mod conversion;
mod memory;
mod moves;
mod pieces;

use core::arch::x86_64::*;
use core::mem::transmute;

use super::Avx512;
use super::isa::blocks::{self, Blocks, Table, Unaligned};
use super::isa::element::*;
use super::isa::{Arithmetic, Moves, Registers};

type R = __m512i;

// SAFETY: any bits are a register.
const ZERO: R = unsafe { transmute([0u64; 8]) };

avx512! {
    /// The top bit of each lane.
    fn bits<T: Element>(mask: R) -> u64 {
        match T::BITS {
            8 => _mm512_movepi8_mask(mask),
            16 => _mm512_movepi16_mask(mask) as u64,
            32 => _mm512_movepi32_mask(mask) as u64,
            _ => _mm512_movepi64_mask(mask) as u64,
        }
    }

    /// Lanes of all ones where their bit is set.
    fn mask<T: Element>(bits: u64) -> R {
        match T::BITS {
            8 => _mm512_movm_epi8(bits),
            16 => _mm512_movm_epi16(bits as u32),
            32 => _mm512_movm_epi32(bits as u16),
            _ => _mm512_movm_epi64(bits as u8),
        }
    }

    /// The lanes of `a` whose bit is set, and else those of `b`.
    fn choose<T: Element>(bits: u64, a: R, b: R) -> R {
        match T::KIND {
            I8 | U8 => _mm512_mask_blend_epi8(bits, b, a),
            I16 | U16 => _mm512_mask_blend_epi16(bits as u32, b, a),
            I32 | U32 => _mm512_mask_blend_epi32(bits as u16, b, a),
            F32 => raw!(_mm512_mask_blend_ps, (bits as u16, b, a)),
            F64 => raw!(_mm512_mask_blend_pd, (bits as u8, b, a)),
            _ => _mm512_mask_blend_epi64(bits as u8, b, a),
        }
    }

    fn half<const HIGH: bool>(a: R) -> __m256i {
        if HIGH { _mm512_extracti64x4_epi64::<1>(a) } else { _mm512_castsi512_si256(a) }
    }

    fn join(low: __m256i, high: __m256i) -> R {
        _mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high)
    }

    /// The lanes of the first or the second half of each block, in alternation.
    fn zip_half<T: Element, const HIGH: bool>(a: R, b: R) -> R {
        match T::BITS {
            8 => if HIGH { _mm512_unpackhi_epi8(a, b) } else { _mm512_unpacklo_epi8(a, b) },
            16 => if HIGH { _mm512_unpackhi_epi16(a, b) } else { _mm512_unpacklo_epi16(a, b) },
            32 => if HIGH { _mm512_unpackhi_epi32(a, b) } else { _mm512_unpacklo_epi32(a, b) },
            _ => if HIGH { _mm512_unpackhi_epi64(a, b) } else { _mm512_unpacklo_epi64(a, b) },
        }
    }
}

impl Registers for Avx512 {
    type Register = R;

    avx512! {
        fn words(word: u64) -> R { _mm512_set1_epi64(word as i64) }

        fn splat<T: Element>(value: T) -> R {
            let word = value.to_word();
            match T::BITS {
                8 => _mm512_set1_epi8(word as i8),
                16 => _mm512_set1_epi16(word as i16),
                32 => _mm512_set1_epi32(word as i32),
                _ => Self::words(word),
            }
        }

        fn and(a: R, b: R) -> R { _mm512_and_si512(a, b) }
        fn or(a: R, b: R) -> R { _mm512_or_si512(a, b) }
        fn xor(a: R, b: R) -> R { _mm512_xor_si512(a, b) }
        fn not(a: R) -> R { Self::xor(a, Self::words(u64::MAX)) }

        // Only the top bit of the mask's lane counts.
        fn select<T: Element>(mask: R, a: R, b: R) -> R { choose::<T>(bits::<T>(mask), a, b) }

        fn shift_in<T: Element>(a: R, b: R) -> R {
            match T::BITS {
                8 => Self::extract::<15>(Self::straddle::<1>(a, b), b),
                16 => Self::extract::<14>(Self::straddle::<1>(a, b), b),
                32 => _mm512_alignr_epi32::<15>(b, a),
                _ => _mm512_alignr_epi64::<7>(b, a),
            }
        }

        fn reverse<T: Element>(a: R, count: usize) -> R {
            if count <= const { 16 / T::BYTES } {
                blocks::reverse::<Self, T>(a, count)
            } else if const { T::BITS == 8 } {
                flip::<u64>(blocks::reverse::<Self, T>(a, 16), count / 8 - 2)
            } else {
                flip::<T>(a, count - 1)
            }
        }

        fn any<T: Element>(mask: R) -> bool { bits::<T>(mask) != 0 }
        fn count_set<T: Element>(mask: R) -> usize { bits::<T>(mask).count_ones() as usize }

        fn first_set<T: Element, const N: usize>(masks: [R; N]) -> usize {
            for_lanes!(index in N => {
                let bits = bits::<T>(masks[index]);
                if bits != 0 {
                    return index * 64 / T::BYTES + bits.trailing_zeros() as usize;
                }
            });
            N * 64 / T::BYTES
        }
    }
}

avx512! {
    /// Flips these bits of each lane's number.
    fn flip<T: Element>(a: R, bits: usize) -> R {
        let indices = Avx512::xor(Avx512::lane_numbers::<T>(0), Avx512::constant::<T>(bits as u64));
        Avx512::shuffle_lanes::<T>(a, indices)
    }
}

impl Blocks for Avx512 {
    const BITS_PER_BYTE: u32 = 1;

    avx512! {
        fn load_block(from: *const u8) -> R {
            _mm512_broadcast_i32x4((*(from as *const Unaligned<__m128i>)).0)
        }

        fn store_block(to: *mut u8, a: R) { *to.cast() = Unaligned(_mm512_castsi512_si128(a)) }

        fn load_spaced<T: Element>(from: *const T, offset: isize, spacing: isize) -> R {
            let (mut from, mut result) = (from.wrapping_offset(offset), ZERO);
            for_lanes!(block in 4 => {
                result = choose::<u64>(0xff << (2 * block), Self::load_block(from.cast()), result);
                from = from.wrapping_offset(spacing);
            });
            result
        }

        fn store_spaced<T: Element>(to: *mut T, offset: isize, spacing: isize, a: R) {
            let (mut to, blocks) = (to.wrapping_offset(offset), transmute::<R, [__m128i; 4]>(a));
            for_lanes!(block in 4 => {
                *to.cast() = Unaligned(blocks[block]);
                to = to.wrapping_offset(spacing);
            });
        }

        fn shuffle(a: R, indices: R) -> R { _mm512_shuffle_epi8(a, indices) }

        fn blend(mask: &Table, a: R, b: R) -> R { Self::select::<u8>(Self::repeat(mask), a, b) }

        fn join_halves<const A: bool, const B: bool>(a: R, b: R) -> R {
            match (A, B) {
                (false, false) => _mm512_unpacklo_epi64(a, b),
                (true, true) => _mm512_unpackhi_epi64(a, b),
                (true, false) => Self::extract::<8>(a, b),
                (false, true) => choose::<u64>(0xaa, b, a),
            }
        }

        fn extract<const START: i32>(a: R, b: R) -> R { _mm512_alignr_epi8::<START>(b, a) }

        fn straddle<const COUNT: usize>(a: R, b: R) -> R {
            match COUNT {
                1 => _mm512_alignr_epi64::<6>(b, a),
                2 => _mm512_alignr_epi64::<4>(b, a),
                3 => _mm512_alignr_epi64::<2>(b, a),
                _ => a,
            }
        }

        fn repeat_last<T: Element, const COUNT: usize>(a: R) -> R {
            if const { T::BITS == 8 } {
                let indices = const { transmute::<[u8; 64], R>(blocks::repetition(COUNT * T::BYTES)) };
                return Self::shuffle(_mm512_shuffle_i64x2::<0xff>(a, a), indices);
            }
            let indices = const { sequence!(T, |lane| 64 / T::BYTES - COUNT + lane % COUNT) };
            Self::shuffle_lanes::<T>(a, indices)
        }

        fn zip<T: Element>(a: R, b: R) -> [R; 2] {
            [zip_half::<T, false>(a, b), zip_half::<T, true>(a, b)]
        }

        fn unzip<T: Element>(a: R, b: R) -> [R; 2] {
            match T::BITS {
                32 => [
                    raw!(_mm512_shuffle_ps::<0b10_00_10_00>, (a, b)),
                    raw!(_mm512_shuffle_ps::<0b11_01_11_01>, (a, b)),
                ],
                64 => Self::zip::<u64>(a, b),
                _ => {
                    let grouping = Self::repeat(const { &blocks::grouping(T::BYTES, 2) });
                    Self::zip::<u64>(Self::shuffle(a, grouping), Self::shuffle(b, grouping))
                }
            }
        }

        fn bitmask(mask: R) -> u64 { bits::<u8>(mask) }
    }
}
