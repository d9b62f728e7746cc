//! The AVX2 back end.

/// Operations that need AVX2, FMA and F16C.
macro_rules! avx2 {
    ($($operations:tt)*) => { with_features! { "avx2,fma,f16c" $($operations)* } };
}

#[macro_use]
mod instructions;

mod accumulate;
mod arithmetic;
mod conversion;
mod memory;
mod moves;
mod packing;
mod pieces;
mod tables;

use core::arch::asm;
use core::arch::x86_64::{__m128i, __m256i, _mm256_movemask_epi8};
use core::mem::transmute;

use super::Avx2;
use super::isa::Registers;
use super::isa::blocks::{self, Blocks, Table, Unaligned};
use super::isa::element::*;

type R = __m256i;

const ZERO: R = repeated(0);
const ONES: R = repeated(u64::MAX);

const fn repeated(word: u64) -> R {
    // SAFETY: any bits are a register.
    unsafe { transmute([word; 4]) }
}

/// Indices for `vpermd`.
const fn indices(lanes: [u32; 8]) -> R {
    // SAFETY: any bits are a register.
    unsafe { transmute(lanes) }
}

/// Indices for `vpermd` that repeat this many last lanes.
const fn last_words(count: usize) -> R {
    let mut lanes = [0; 8];
    for_lanes!(lane in 8 => { lanes[lane] = (8 - count + lane % count) as u32; });
    indices(lanes)
}

impl Registers for Avx2 {
    type Register = R;

    avx2! {
        fn words(word: u64) -> R { vpbroadcastq!(word) }

        fn splat<T: Element>(value: T) -> R {
            let word = value.to_word();
            by_kind!(T, (word):
                I8 | U8 => vpbroadcastb, I16 | U16 => vpbroadcastw,
                I32 | U32 | F32 => vpbroadcastd, I64 | U64 | F64 => vpbroadcastq)
        }

        fn and(a: R, b: R) -> R { vpand!(a, b) }
        fn or(a: R, b: R) -> R { vpor!(a, b) }
        fn xor(a: R, b: R) -> R { vpxor!(a, b) }
        fn not(a: R) -> R { vpxor!(a, ONES) }

        // For bytes and for 32 and 64 bits, only the top bit of the mask's lane counts.
        fn select<T: Element>(mask: R, a: R, b: R) -> R {
            by_kind!(T, (b, a, mask): I32 | U32 | F32 => vblendvps, I64 | U64 | F64 => vblendvpd;
                else vpblendvb!(b, a, mask))
        }

        fn shift_in<T: Element>(a: R, b: R) -> R {
            let before = vperm2i128!(a, b; 0x21);
            match T::BITS {
                8 => vpalignr!(b, before; 15),
                16 => vpalignr!(b, before; 14),
                32 => vpalignr!(b, before; 12),
                _ => vpalignr!(b, before; 8),
            }
        }

        fn reverse<T: Element>(a: R, count: usize) -> R {
            if count <= const { 16 / T::BYTES } {
                return blocks::reverse::<Self, T>(a, count);
            }
            match T::BITS {
                32 => vpermd!(const { indices([7, 6, 5, 4, 3, 2, 1, 0]) }, a),
                64 => vpermq!(a; 0b00_01_10_11),
                _ => vpermq!(blocks::reverse::<Self, T>(a, count / 2); 0b01_00_11_10),
            }
        }

        fn any<T: Element>(mask: R) -> bool { Self::bitmask(mask) != 0 }
        fn count_set<T: Element>(mask: R) -> usize { blocks::count_set::<Self, T>(mask) }

        fn first_set<T: Element, const N: usize>(masks: [R; N]) -> usize {
            blocks::first_set::<Self, T, N>(masks)
        }
    }
}

impl Blocks for Avx2 {
    const BITS_PER_BYTE: u32 = 1;

    avx2! {
        fn load_block(from: *const u8) -> R {
            let block = (*(from as *const Unaligned<__m128i>)).0;
            instruction!(vinserti128, "{0}, {1:y}, {1}, 1" (in(xmm_reg) block),
                x86::_mm256_broadcastsi128_si256(block))
        }

        fn store_block(to: *mut u8, a: R) { *(to as *mut Table) = transmute::<R, [Table; 2]>(a)[0] }

        fn load_spaced<T: Element>(mut from: *const T, offset: isize, spacing: isize) -> R {
            // If LLVM saw the store of a whole register there, it would cut that up word by word.
            core::arch::asm!("/* {} */", inout(reg) from, options(pure, readonly, nostack, preserves_flags));
            let low = from.wrapping_offset(offset);
            let high = low.wrapping_offset(spacing);
            vpblendd!(Self::load_block(low.cast()), Self::load_block(high.cast()); 0xf0)
        }

        fn store_spaced<T: Element>(to: *mut T, offset: isize, spacing: isize, a: R) {
            let (to, [low, high]) = (to.wrapping_offset(offset), transmute::<R, [__m128i; 2]>(a));
            *to.cast() = Unaligned(low);
            *to.wrapping_offset(spacing).cast() = Unaligned(high);
        }

        fn shuffle(a: R, indices: R) -> R { vpshufb!(a, indices) }

        fn blend(mask: &Table, a: R, b: R) -> R { vpblendvb!(b, a, Self::repeat(mask)) }

        fn join_halves<const A: bool, const B: bool>(a: R, b: R) -> R {
            match (A, B) {
                (false, false) => vpunpcklqdq!(a, b),
                (true, true) => vpunpckhqdq!(a, b),
                (true, false) => vpalignr!(b, a; 8),
                (false, true) => vpblendd!(a, b; 0b1100_1100),
            }
        }

        fn extract<const START: i32>(a: R, b: R) -> R { vpalignr!(b, a; START) }

        fn straddle<const COUNT: usize>(a: R, b: R) -> R {
            if COUNT == 1 { vperm2i128!(a, b; 0x21) } else { a }
        }

        fn repeat_last<T: Element, const COUNT: usize>(a: R) -> R {
            if const { T::BITS >= 32 } {
                vpermd!(const { last_words((COUNT * T::BYTES).div_ceil(4)) }, a)
            } else {
                let indices = const { transmute::<[u8; 32], R>(blocks::repetition(COUNT * T::BYTES)) };
                vpshufb!(vpermq!(a; 0b11_10_11_10), indices)
            }
        }

        fn zip<T: Element>(a: R, b: R) -> [R; 2] {
            [zip_half::<T, false>(a, b), zip_half::<T, true>(a, b)]
        }

        fn unzip<T: Element>(a: R, b: R) -> [R; 2] {
            let [even, odd] = match T::BITS {
                32 => [vshufps!(a, b; 0b10_00_10_00), vshufps!(a, b; 0b11_01_11_01)],
                64 => Self::zip::<u64>(a, b),
                _ => {
                    let grouping = Self::repeat(const { &blocks::grouping(T::BYTES, 2) });
                    Self::zip::<u64>(vpshufb!(a, grouping), vpshufb!(b, grouping))
                }
            };
            // LLVM would turn their sum and their difference into slow horizontal instructions.
            [even, opaque(odd)]
        }

        fn bitmask(mask: R) -> u64 { _mm256_movemask_epi8(mask) as u32 as u64 }
    }
}

avx2! {
    /// The lanes of the first or the second half of each block, in alternation.
    fn zip_half<T: Element, const HIGH: bool>(a: R, b: R) -> R {
        match T::BITS {
            8 => if HIGH { vpunpckhbw!(a, b) } else { vpunpcklbw!(a, b) },
            16 => if HIGH { vpunpckhwd!(a, b) } else { vpunpcklwd!(a, b) },
            32 => if HIGH { vpunpckhdq!(a, b) } else { vpunpckldq!(a, b) },
            _ => if HIGH { vpunpckhqdq!(a, b) } else { vpunpcklqdq!(a, b) },
        }
    }

    /// The same bits, about which LLVM knows nothing.
    fn opaque(mut a: R) -> R {
        asm!("/* {} */", inout(ymm_reg) a, options(pure, nomem, nostack, preserves_flags));
        a
    }
}
