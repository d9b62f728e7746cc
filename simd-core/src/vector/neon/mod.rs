//! The NEON back end.

/// Operations that need only NEON.
macro_rules! neon {
    ($($operations:tt)*) => { with_features! { "neon" $($operations)* } };
}

/// Runs an instruction that has no stable intrinsic. It changes `{d}` and reads the others. One that
/// is `float` may set the exception flags of FPSR.
macro_rules! instruction {
    (float $($instruction:tt)*) => { instruction!([] $($instruction)*) };
    ($template:literal $($operands:tt)*) => { instruction!([preserves_flags] $template $($operands)*) };
    ([$($option:ident)?] $template:literal, d = $d:expr $(, $name:ident = $source:expr)*) => {{
        let mut result: R = $d;
        core::arch::asm!(
            $template,
            d = inout(vreg) result,
            $($name = in(vreg) $source,)*
            options(pure, nomem, nostack $(, $option)?),
        );
        result
    }};
    ([$($option:ident)?] $template:literal $(, $name:ident = $source:expr)*) => {{
        let result: R;
        core::arch::asm!(
            $template,
            d = lateout(vreg) result,
            $($name = in(vreg) $source,)*
            options(pure, nomem, nostack $(, $option)?),
        );
        result
    }};
}

mod accumulate;
mod arithmetic;
mod conversion;
mod memory;
mod moves;
mod packing;
mod pieces;
mod tables;

use core::arch::aarch64::*;
use core::mem::transmute;

use super::Neon;
use super::isa::blocks::{self, Blocks};
use super::isa::element::*;
use super::isa::{Memory, Registers};

type R = uint8x16_t;

impl Registers for Neon {
    type Register = R;

    neon! {
        fn words(word: u64) -> R { transmute::<[u64; 2], R>([word, word]) }

        fn splat<T: Element>(value: T) -> R {
            let word = value.to_word();
            match T::BITS {
                8 => vdupq_n_u8(word as u8),
                16 => raw!(vdupq_n_u16, (word as u16)),
                32 => raw!(vdupq_n_u32, (word as u32)),
                _ => raw!(vdupq_n_u64, (word)),
            }
        }

        fn and(a: R, b: R) -> R { vandq_u8(a, b) }
        fn or(a: R, b: R) -> R { vorrq_u8(a, b) }
        fn xor(a: R, b: R) -> R { veorq_u8(a, b) }
        fn not(a: R) -> R { vmvnq_u8(a) }

        // Only at the comparison's own width does LLVM keep this one instruction.
        fn select<T: Element>(mask: R, a: R, b: R) -> R {
            by_type!(T::AsUnsigned, (mask, a, b):
                U8 => vbslq_u8, U16 => vbslq_u16, U32 => vbslq_u32, U64 => vbslq_u64)
        }

        fn shift_in<T: Element>(a: R, b: R) -> R {
            match T::BITS {
                8 => vextq_u8::<15>(a, b),
                16 => vextq_u8::<14>(a, b),
                32 => vextq_u8::<12>(a, b),
                _ => vextq_u8::<8>(a, b),
            }
        }

        fn reverse<T: Element>(a: R, count: usize) -> R { blocks::reverse::<Self, T>(a, count) }

        fn any<T: Element>(mask: R) -> bool { Self::first::<u64>(raw!(vpmaxq_u32, (mask, mask))) != 0 }
        fn count_set<T: Element>(mask: R) -> usize { blocks::count_set::<Self, T>(mask) }

        fn first_set<T: Element, const N: usize>(masks: [R; N]) -> usize {
            blocks::first_set::<Self, T, N>(masks)
        }
    }
}

impl Blocks for Neon {
    const BITS_PER_BYTE: u32 = 4;

    neon! {
        fn load_block(from: *const u8) -> R { Self::load(from, 0) }
        fn store_block(to: *mut u8, a: R) { Self::store(to, 0, a) }

        fn load_spaced<T: Element>(from: *const T, offset: isize, _spacing: isize) -> R {
            Self::load(from, offset)
        }

        fn store_spaced<T: Element>(to: *mut T, offset: isize, _spacing: isize, a: R) {
            Self::store(to, offset, a)
        }

        fn shuffle(a: R, indices: R) -> R { vqtbl1q_u8(a, indices) }

        // LLVM would merge either of these and its neighbours into lookups in pairs of registers.
        fn blend(mask: &blocks::Table, a: R, b: R) -> R {
            instruction!("bit {d:v}.16b, {a:v}.16b, {m:v}.16b", d = b, a = a, m = Self::repeat(mask))
        }

        fn join_halves<const A: bool, const B: bool>(a: R, b: R) -> R {
            match (A, B) {
                (false, false) => instruction!("zip1 {d:v}.2d, {a:v}.2d, {b:v}.2d", a = a, b = b),
                (true, true) => instruction!("zip2 {d:v}.2d, {a:v}.2d, {b:v}.2d", a = a, b = b),
                (true, false) => instruction!("ext {d:v}.16b, {a:v}.16b, {b:v}.16b, #8", a = a, b = b),
                (false, true) => instruction!("mov {d:v}.d[1], {b:v}.d[1]", d = a, b = b),
            }
        }

        fn extract<const START: i32>(a: R, b: R) -> R { vextq_u8::<START>(a, b) }

        fn straddle<const COUNT: usize>(a: R, _b: R) -> R { a }

        fn repeat_last<T: Element, const COUNT: usize>(a: R) -> R {
            vqtbl1q_u8(a, Self::repeat(const { &blocks::repetition(COUNT * T::BYTES) }))
        }

        fn zip<T: Element>(a: R, b: R) -> [R; 2] {
            match T::BITS {
                8 => [vzip1q_u8(a, b), vzip2q_u8(a, b)],
                16 => [raw!(vzip1q_u16, (a, b)), raw!(vzip2q_u16, (a, b))],
                32 => [raw!(vzip1q_u32, (a, b)), raw!(vzip2q_u32, (a, b))],
                _ => [raw!(vzip1q_u64, (a, b)), raw!(vzip2q_u64, (a, b))],
            }
        }

        fn unzip<T: Element>(a: R, b: R) -> [R; 2] {
            match T::BITS {
                8 => [vuzp1q_u8(a, b), vuzp2q_u8(a, b)],
                16 => [raw!(vuzp1q_u16, (a, b)), raw!(vuzp2q_u16, (a, b))],
                32 => [raw!(vuzp1q_u32, (a, b)), raw!(vuzp2q_u32, (a, b))],
                _ => Self::zip::<T>(a, b),
            }
        }

        fn bitmask(mask: R) -> u64 { raw!(vshrn_n_u16::<4>, (mask)) }
    }
}
