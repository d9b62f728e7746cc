//! SVE's kernels, for any vector length, and those of FP8, which extends it.

use core::arch::asm;

use crate::Target;
use crate::matrix::element::Element;
use crate::matrix::simd::lanes::read;
use crate::matrix::simd::matvec::FourDots;
use crate::matrix::simd::pack::Packer;
use crate::matrix::simd::tile::{CORE_BLOCK_BYTES, Strip, Tile};
use crate::matrix::{Factor, Mode, Shape, Sum, pieces};

const ROWS: usize = 6;
const VECTORS: usize = 4;

/// Needs a CPU with SVE. A thread may change its length, so this is asked anew for each product.
#[inline(always)]
fn vector_bytes() -> usize {
    let bytes;
    // SAFETY: only the kernels of a target with SVE call this.
    unsafe {
        asm!(".arch_extension sve", "cntb {}", out(reg) bytes, options(nomem, nostack, preserves_flags));
    }
    bytes
}

#[inline(always)]
fn columns<C>() -> usize {
    VECTORS * vector_bytes() / size_of::<C>()
}

/// NEON's tile needs no packing for small shapes, and is as fast when vectors are no longer.
#[inline(always)]
pub(super) fn floats_pay<C>(Shape { m, n, k }: Shape) -> bool {
    m.saturating_mul(n).saturating_mul(k) >= 64 * 64 * 64
        && vector_bytes() > 16
        && n >= columns::<C>()
}

#[inline(always)]
fn tile<P: Element, const GROUP: usize, A: Factor<C>, B: Factor<C>, C: Sum>(
    variant: Target,
    rows: usize,
    run: unsafe fn(&Strip<C>),
) -> Tile<A, B, C> {
    let columns = columns::<C>();
    Tile {
        variant,
        a: Packer::new::<P, C, GROUP>(rows, ROWS.next_multiple_of(4)),
        b: Packer::new::<P, C, GROUP>(columns, columns),
        reads_in_place: false,
        block_bytes: CORE_BLOCK_BYTES,
        run,
    }
}

#[inline(always)]
pub(super) fn float_tile<A: Factor<C>, B: Factor<C>, C: Sum>() -> Tile<A, B, C> {
    tile::<C, 1, A, B, C>(
        Target::Sve,
        ROWS,
        by_format!(C; F32 => fmla32::<A, B, C>, _ => fmla64::<A, B, C>),
    )
}

/// Mixed signs work as in [`Flipped`](super::Flipped).
#[inline(always)]
pub(super) fn byte_tile<A: Factor<C>, B: Factor<C>, C: Sum>() -> Tile<A, B, C> {
    let run = by_format! { A, B;
        (I8, I8) => sdot::<A, B, C>,
        (U8, U8) => udot::<A, B, C>,
        (U8, I8) => flipped_sdot::<A, B, C>,
        _ => flipped_udot::<A, B, C>,
    };
    let is_mixed = is!(A, B => (I8, U8) | (U8, I8));
    let mut tile = tile::<u8, 4, A, B, C>(Target::Sve, ROWS - usize::from(is_mixed), run);
    tile.a.layout.flips_sign = is_mixed;
    tile
}

#[inline(always)]
pub(super) fn fp8_tile<A: Factor<C>, B: Factor<C>, C: Sum>() -> Tile<A, B, C> {
    let mut tile = tile::<u8, 4, A, B, C>(Target::Fp8, ROWS, fmlall::<A, B, C>);
    // −0.0 times the +0.0 that pads `b` is −0.0, which changes no sum.
    tile.a.layout.padding = 0x80;
    tile
}

/// The value of FPMR for an instruction whose first source is from `b`, and whose second from `a`.
const fn fp8_mode<A: Element, B: Element>() -> u64 {
    is!(B => E4M3) as u64 | (is!(A => E4M3) as u64) << 3
}

/// Assembly with a line for each of the six rows: `$line!(arguments; its four registers; its own)`.
macro_rules! each_row {
    ($line:ident!($($shared:tt)*) $(, [$r0:tt $r1:tt $r2:tt $r3:tt $r4:tt $r5:tt])?) => {
        concat!(
            $line!($($shared)*; 8 9 10 11 $(; $r0)?),
            $line!($($shared)*; 12 13 14 15 $(; $r1)?),
            $line!($($shared)*; 16 17 18 19 $(; $r2)?),
            $line!($($shared)*; 20 21 22 23 $(; $r3)?),
            $line!($($shared)*; 24 25 26 27 $(; $r4)?),
            $line!($($shared)*; 28 29 30 31 $(; $r5)?),
        )
    };
}

macro_rules! fill {
    ($from:literal; $($sum:literal)*) => { concat!($("mov z", $sum, ".d, ", $from, "\n"),*) };
}

/// The four registers of `b` are z4 to z7. `$unit` and `$within` make up the operand from `a`.
macro_rules! multiply {
    ($op:literal, $wide:literal, $narrow:literal, $within:literal; $s0:literal $s1:literal $s2:literal $s3:literal; $unit:literal) => {
        concat!(
            $op, " z", $s0, $wide, ", z4", $narrow, ", ", $unit, $within, "\n", $op, " z", $s1,
            $wide, ", z5", $narrow, ", ", $unit, $within, "\n", $op, " z", $s2, $wide, ", z6",
            $narrow, ", ", $unit, $within, "\n", $op, " z", $s3, $wide, ", z7", $narrow, ", ",
            $unit, $within, "\n",
        )
    };
}

/// z2 is the flipped zero that the last row multiplies.
macro_rules! start_spare_row {
    () => { concat!("dup z2.b, #-128\n", fill!("#0"; 28 29 30 31)) };
}

/// From x14. No caller expects FPMR to be preserved.
macro_rules! set_fp8_mode {
    () => {
        ".arch_extension sve2\n.arch_extension fp8fma\nmsr S3_3_C4_C4_2, x14\n"
    };
}

macro_rules! subtract_last_row {
    (; $s0:literal $s1:literal $s2:literal $s3:literal) => {
        concat!(
            "sub z",
            $s0,
            ".s, z",
            $s0,
            ".s, z28.s\n",
            "sub z",
            $s1,
            ".s, z",
            $s1,
            ".s, z29.s\n",
            "sub z",
            $s2,
            ".s, z",
            $s2,
            ".s, z30.s\n",
            "sub z",
            $s3,
            ".s, z",
            $s3,
            ".s, z31.s\n",
        )
    };
}

/// Writes a row under p0 to p3, and leaves for label 4 after the last.
macro_rules! store_row {
    ($add:literal, $wide:literal; $s0:literal $s1:literal $s2:literal $s3:literal) => {
        store_row!($add, $wide, (0, $s0) (1, $s1) (2, $s2) (3, $s3))
    };
    ($add:literal, $wide:literal, $(($i:literal, $sum:literal))*) => {
        concat!(
            "cbz {accumulate}, 3f\n",
            $("ld1b {{z", $i, ".b}}, p", $i, "/z, [x12, #", $i, ", mul vl]\n",)*
            $($add, " z", $sum, $wide, ", z", $sum, $wide, ", z", $i, $wide, "\n",)*
            "3:\n",
            $("st1b {{z", $sum, ".b}}, p", $i, ", [x12, #", $i, ", mul vl]\n",)*
            "subs x13, x13, #1\n",
            "b.eq 4f\n",
            "add x12, x12, {c_stride}\n",
        )
    };
}

/// Defines tile kernels. A step of `a` is loaded into every segment of z0 to z2, and `units` names
/// the part of those that belongs to each row.
macro_rules! kernels {
    ($(
        $name:ident: $wide:literal from $narrow:literal, $add:literal, units $units:tt,
        steps [$($op:literal $within:literal),+] $(, before $before:expr)? $(, after $after:expr)?;
    )*) => {$(
        unsafe fn $name<A: Element, B: Element, C: Sum>(strip: &Strip<C>) {
            for (panel, columns) in pieces(strip.columns, columns::<C>()).enumerate() {
                // SAFETY: the panels are packed for this vector length, and predicates and the row
                // count keep to the strip. Every register that is written is declared.
                unsafe {
                    asm!(
                        ".arch_extension sve",
                        "ptrue p0.b",
                        "dup z0.d, {start}",
                        each_row!(fill!("z0.d")),
                        $($before,)?
                        "2:",
                        "ld1rqb {{z0.b}}, p0/z, [x9]",
                        "ld1rqb {{z1.b}}, p0/z, [x9, #16]",
                        ".if {unit} == 8",
                        "ld1rqb {{z2.b}}, p0/z, [x9, #32]",
                        ".endif",
                        "ldr z4, [x10]",
                        "ldr z5, [x10, #1, mul vl]",
                        "ldr z6, [x10, #2, mul vl]",
                        "ldr z7, [x10, #3, mul vl]",
                        "add x9, x9, {a_step}",
                        "add x10, x10, {b_step}",
                        $(each_row!(multiply!($op, $wide, $narrow, $within), $units),)+
                        "subs x11, x11, #1",
                        "b.ne 2b",
                        $($after,)?
                        "whilelo p0.b, xzr, {bytes}",
                        "incb x11",
                        "whilelo p1.b, x11, {bytes}",
                        "incb x11",
                        "whilelo p2.b, x11, {bytes}",
                        "incb x11",
                        "whilelo p3.b, x11, {bytes}",
                        each_row!(store_row!($add, $wide)),
                        "4:",
                        unit = const size_of::<C>(),
                        start = in(reg) read::<u64>(&[strip.mode.start(); 2]),
                        accumulate = in(reg) usize::from(matches!(strip.mode, Mode::Accumulate)),
                        a_step = in(reg) strip.a.step_stride,
                        b_step = in(reg) strip.b.step_stride,
                        bytes = in(reg) columns.len() * size_of::<C>(),
                        c_stride = in(reg) strip.c_stride.wrapping_mul(size_of::<C>() as isize),
                        inout("x9") strip.a.start => _,
                        inout("x10") strip.b.panel(panel) => _,
                        inout("x11") strip.steps => _,
                        inout("x12") strip.c.add(columns.start) => _,
                        inout("x13") strip.rows => _,
                        in("x14") const { fp8_mode::<A, B>() },
                        clobber_abi("C"),
                        options(nostack),
                    );
                }
            }
        }
    )*};
}

kernels! {
    fmla32: ".s" from ".s", "fadd", units ["z0.s[0" "z0.s[1" "z0.s[2" "z0.s[3" "z1.s[0" "z1.s[1"],
        steps ["fmla" "]"];
    fmla64: ".d" from ".d", "fadd", units ["z0.d[0" "z0.d[1" "z1.d[0" "z1.d[1" "z2.d[0" "z2.d[1"],
        steps ["fmla" "]"];
    sdot: ".s" from ".b", "add", units ["z0.b[0" "z0.b[1" "z0.b[2" "z0.b[3" "z1.b[0" "z1.b[1"],
        steps ["sdot" "]"];
    udot: ".s" from ".b", "add", units ["z0.b[0" "z0.b[1" "z0.b[2" "z0.b[3" "z1.b[0" "z1.b[1"],
        steps ["udot" "]"];
    flipped_sdot: ".s" from ".b", "add", units ["z0.b[0" "z0.b[1" "z0.b[2" "z0.b[3" "z1.b[0" "z2.b[0"],
        steps ["sdot" "]"], before start_spare_row!(), after each_row!(subtract_last_row!());
    flipped_udot: ".s" from ".b", "add", units ["z0.b[0" "z0.b[1" "z0.b[2" "z0.b[3" "z1.b[0" "z2.b[0"],
        steps ["udot" "]"], before start_spare_row!(), after each_row!(subtract_last_row!());
    fmlall: ".s" from ".b", "fadd", units ["z0.b[0" "z0.b[4" "z0.b[8" "z0.b[12" "z1.b[0" "z1.b[4"],
        steps ["fmlallbb" "+0]", "fmlallbt" "+1]", "fmlalltb" "+2]", "fmlalltt" "+3]"], before set_fp8_mode!();
}

/// A loop over the bytes of `x`, in z0, and of four others, in z4 to z7, with zeros past their end.
/// Each `$step` and `$total` is assembled for every `(operand, two sums)`.
macro_rules! four_dots {
    ($x:expr, $others:expr, $depth:expr, $mode:expr; $before:expr, $prepare:expr, $step:ident!($($arguments:tt)*), $total:ident) => {{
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
            in(reg) $x, in(reg) $others[0], in(reg) $others[1], in(reg) $others[2], in(reg) $others[3],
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

macro_rules! dot {
    ($op:literal; $other:literal, $sum:literal $spare:literal) => {
        concat!($op, " z", $sum, ".s, z0.b, z", $other, ".b")
    };
    // The first sum is of flipped bytes, and the second of what flipping added.
    ($op:literal flipped; $other:literal, $sum:literal $spare:literal) => {
        concat!(dot!($op; $other, $sum $spare), "\n", $op, " z", $spare, ".s, z1.b, z", $other, ".b")
    };
}

macro_rules! byte_total {
    ($total:literal, $sum:literal $spare:literal) => {
        concat!(
            "sub z",
            $sum,
            ".s, z",
            $sum,
            ".s, z",
            $spare,
            ".s\nuaddv d",
            $total,
            ", p0, z",
            $sum,
            ".s"
        )
    };
}

pub(super) struct ByteDots;

impl<A: Element, B: Element, C: Sum> FourDots<A, B, C> for ByteDots {
    const LEAST_DEPTH: usize = 16;

    #[inline(always)]
    unsafe fn run(x: *const A, others: [*const B; 4], depth: usize) -> [C; 4] {
        macro_rules! run {
            ($prepare:literal, $($step:tt)*) => {
                four_dots!(x, others, depth, 0;
                    concat!("dup z1.b, #-128\n", fill!("#0"; 16 17 18 19 20 21 22 23)), $prepare, dot!($($step)*), byte_total)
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

macro_rules! fp8_dot {
    (; $other:literal, $bottom:literal $top:literal) => {
        concat!(
            "fmlallbb z",
            $bottom,
            ".s, z",
            $other,
            ".b, z0.b\n",
            "fmlalltb z",
            $top,
            ".s, z",
            $other,
            ".b, z0.b\n",
            "fmlallbt z",
            $bottom,
            ".s, z",
            $other,
            ".b, z0.b\n",
            "fmlalltt z",
            $top,
            ".s, z",
            $other,
            ".b, z0.b",
        )
    };
}

/// FADDV would pad a length that is no power of two with +0.0, and lose the sign of a zero sum.
macro_rules! fp8_total {
    ($total:literal, $bottom:literal $top:literal) => {
        concat!(
            "fadd z",
            $bottom,
            ".s, z",
            $bottom,
            ".s, z",
            $top,
            ".s\n",
            "mov z",
            $total,
            ".s, #0x80000000\n",
            "fadda s",
            $total,
            ", p0, s",
            $total,
            ", z",
            $bottom,
            ".s",
        )
    };
}

pub(super) struct Fp8Dots;

impl<A: Element, B: Element, C: Sum> FourDots<A, B, C> for Fp8Dots {
    const LEAST_DEPTH: usize = 4;

    #[inline(always)]
    unsafe fn run(x: *const A, others: [*const B; 4], depth: usize) -> [C; 4] {
        // SAFETY: the predicate keeps to the caller's terms. Every register written is declared.
        unsafe {
            four_dots!(x, others, depth, const { fp8_mode::<A, B>() };
                concat!(set_fp8_mode!(), "dup z1.b, #-128\n", fill!("#0x8000000080000000"; 16 17 18 19 20 21 22 23)),
                // Past the end, −0.0 times +0.0 changes no sum.
                "sel z0.b, p0, z0.b, z1.b",
                fp8_dot!(), fp8_total)
        }
    }
}
