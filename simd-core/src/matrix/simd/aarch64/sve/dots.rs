//! Dot products of bytes, four at a time.

use core::arch::asm;

use super::fp8_mode;
use crate::matrix::Sum;
use crate::matrix::element::Element;
use crate::matrix::simd::lanes::read;
use crate::matrix::simd::matvec::FourDots;

/// A loop over the bytes of `x`, in z0, and of four others, in z4 to z7, with zeros past their end.
/// Each `$step` and `$total` is assembled for every `(operand, two sums)`.
macro_rules! four_dots {
    (
        $x:expr, $others:expr, $depth:expr, $mode:expr;
        $before:expr, $prepare:expr, $step:ident!($($arguments:tt)*), $total:ident
    ) => {{
        let (t0, t1, t2, t3): (u32, u32, u32, u32);
        asm!(
            ".arch_extension sve",
            $before,
            "whilelo p0.b, xzr, {depth}",
            "2:",
            "ld1b {{z0.b}}, p0/z, [{}, x9]",
            "ld1b {{z4.b}}, p0/z, [{}, x9]",
            "ld1b {{z5.b}}, p0/z, [{}, x9]",
            "ld1b {{z6.b}}, p0/z, [{}, x9]",
            "ld1b {{z7.b}}, p0/z, [{}, x9]",
            $prepare,
            $step!($($arguments)*; 4, 16 20),
            $step!($($arguments)*; 5, 17 21),
            $step!($($arguments)*; 6, 18 22),
            $step!($($arguments)*; 7, 19 23),
            "incb x9",
            "whilelo p0.b, x9, {depth}",
            "b.first 2b",
            "ptrue p0.b",
            $total!(0, 16 20), $total!(1, 17 21), $total!(2, 18 22), $total!(3, 19 23),
            in(reg) $x,
            in(reg) $others[0], in(reg) $others[1], in(reg) $others[2], in(reg) $others[3],
            depth = in(reg) $depth,
            inout("x9") 0_usize => _,
            in("x14") $mode,
            out("v0") t0, out("v1") t1, out("v2") t2, out("v3") t3,
            clobber_abi("C"),
            options(readonly, nostack),
        );
        read(&[t0, t1, t2, t3])
    }};
}

#[rustfmt::skip]
macro_rules! dot {
    ($op:tt; $other:tt, $sum:tt $spare:tt) => {
        concat!($op, " z", $sum, ".s, z0.b, z", $other, ".b")
    };
    // The first sum is of flipped bytes, and the second of what flipping added.
    ($op:tt flipped; $other:tt, $sum:tt $spare:tt) => { concat!(
        $op, " z", $sum, ".s, z0.b, z", $other, ".b\n",
        $op, " z", $spare, ".s, z1.b, z", $other, ".b",
    ) };
}

#[rustfmt::skip]
macro_rules! byte_total {
    ($total:tt, $sum:tt $spare:tt) => { concat!(
        "sub z", $sum, ".s, z", $sum, ".s, z", $spare, ".s\n",
        "uaddv d", $total, ", p0, z", $sum, ".s",
    ) };
}

pub struct ByteDots;

impl<A: Element, B: Element, C: Sum> FourDots<A, B, C> for ByteDots {
    const LEAST_DEPTH: usize = 16;

    #[inline(always)]
    unsafe fn run(x: *const A, others: [*const B; 4], depth: usize) -> [C; 4] {
        macro_rules! run {
            ($prepare:literal, $($step:tt)*) => {
                four_dots!(x, others, depth, 0;
                    concat!("dup z1.b, #-128\n", fill!("#0"; 16 17 18 19 20 21 22 23)),
                    $prepare, dot!($($step)*), byte_total)
            };
        }
        // SAFETY: the predicate keeps to the caller's terms. Every register written is declared.
        unsafe {
            by_format! { A, B;
                (I8, I8) => run!("", "sdot"),
                (U8, U8) => run!("", "udot"),
                (U8, I8) => run!("eor z0.d, z0.d, z1.d", "sdot" flipped),
                _ => run!("eor z0.d, z0.d, z1.d", "udot" flipped),
            }
        }
    }
}

#[rustfmt::skip]
macro_rules! fp8_dot {
    (; $other:tt, $bottom:tt $top:tt) => { concat!(
        "fmlallbb z", $bottom, ".s, z", $other, ".b, z0.b\n",
        "fmlalltb z", $top, ".s, z", $other, ".b, z0.b\n",
        "fmlallbt z", $bottom, ".s, z", $other, ".b, z0.b\n",
        "fmlalltt z", $top, ".s, z", $other, ".b, z0.b",
    ) };
}

/// FADDV would pad a length that is no power of two with +0.0, and lose the sign of a zero sum.
#[rustfmt::skip]
macro_rules! fp8_total {
    ($total:tt, $bottom:tt $top:tt) => { concat!(
        "fadd z", $bottom, ".s, z", $bottom, ".s, z", $top, ".s\n",
        "mov z", $total, ".s, #0x80000000\n",
        "fadda s", $total, ", p0, s", $total, ", z", $bottom, ".s",
    ) };
}

pub struct Fp8Dots;

impl<A: Element, B: Element, C: Sum> FourDots<A, B, C> for Fp8Dots {
    const LEAST_DEPTH: usize = 4;

    #[inline(always)]
    unsafe fn run(x: *const A, others: [*const B; 4], depth: usize) -> [C; 4] {
        // SAFETY: the predicate keeps to the caller's terms. Every register written is declared.
        unsafe {
            four_dots!(x, others, depth, const { fp8_mode::<A, B>() };
                concat!(
                    set_fp8_mode!(),
                    "dup z1.b, #-128\n",
                    fill!("#0x8000000080000000"; 16 17 18 19 20 21 22 23),
                ),
                // Past the end, −0.0 times +0.0 changes no sum.
                "sel z0.b, p0, z0.b, z1.b",
                fp8_dot!(), fp8_total)
        }
    }
}
