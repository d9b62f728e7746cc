//! The tile: six rows of four vectors.

use core::arch::asm;

use super::fp8_mode;
use crate::Target;
use crate::matrix::element::Element;
use crate::matrix::simd::lanes::read;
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
        asm!(
            ".arch_extension sve",
            "cntb {}",
            out(reg) bytes,
            options(nomem, nostack, preserves_flags),
        );
    }
    bytes
}

#[inline(always)]
fn columns<C>() -> usize {
    VECTORS * vector_bytes() / size_of::<C>()
}

/// NEON's tile needs no packing for small shapes, and is as fast when vectors are no longer.
#[inline(always)]
pub fn floats_pay<C>(Shape { m, n, k }: Shape) -> bool {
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
pub fn float_tile<A: Factor<C>, B: Factor<C>, C: Sum>() -> Tile<A, B, C> {
    tile::<C, 1, A, B, C>(
        Target::Sve,
        ROWS,
        by_format!(C; F32 => fmla32::<A, B, C>, _ => fmla64::<A, B, C>),
    )
}

/// Mixed signs work as in [`Flipped`](super::super::Flipped).
#[inline(always)]
pub fn byte_tile<A: Factor<C>, B: Factor<C>, C: Sum>() -> Tile<A, B, C> {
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
pub fn fp8_tile<A: Factor<C>, B: Factor<C>, C: Sum>() -> Tile<A, B, C> {
    let mut tile = tile::<u8, 4, A, B, C>(Target::Fp8, ROWS, fmlall::<A, B, C>);
    // −0.0 times the +0.0 that pads `b` is −0.0, which changes no sum.
    tile.a.layout.padding = 0x80;
    tile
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

/// The four registers of `b` are z4 to z7. `$unit` and `$end` make up the operand from `a`.
#[rustfmt::skip]
macro_rules! multiply {
    ($op:tt, $wide:tt, $narrow:tt, $end:tt; $s0:tt $s1:tt $s2:tt $s3:tt; $unit:tt) => { concat!(
        $op, " z", $s0, $wide, ", z4", $narrow, ", ", $unit, $end, "\n",
        $op, " z", $s1, $wide, ", z5", $narrow, ", ", $unit, $end, "\n",
        $op, " z", $s2, $wide, ", z6", $narrow, ", ", $unit, $end, "\n",
        $op, " z", $s3, $wide, ", z7", $narrow, ", ", $unit, $end, "\n",
    ) };
}

/// z2 is the flipped zero that the last row multiplies.
macro_rules! start_spare_row {
    () => { concat!("dup z2.b, #-128\n", fill!("#0"; 28 29 30 31)) };
}

#[rustfmt::skip]
macro_rules! subtract_last_row {
    (; $s0:tt $s1:tt $s2:tt $s3:tt) => { concat!(
        "sub z", $s0, ".s, z", $s0, ".s, z28.s\n",
        "sub z", $s1, ".s, z", $s1, ".s, z29.s\n",
        "sub z", $s2, ".s, z", $s2, ".s, z30.s\n",
        "sub z", $s3, ".s, z", $s3, ".s, z31.s\n",
    ) };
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

/// Defines tile kernels. A step of `a` is loaded into every segment of z0 to z2. `units` names each
/// row's part of those, up to the end of the index, which each instruction of `steps` supplies.
macro_rules! kernels {
    ($(
        $name:ident: $wide:literal from $narrow:literal, $add:literal, units $units:tt,
        steps [$($op:literal $end:literal),+] $(, before $before:expr)? $(, after $after:expr)?;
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
                        $(each_row!(multiply!($op, $wide, $narrow, $end), $units),)+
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
    fmla32: ".s" from ".s", "fadd",
        units ["z0.s[0" "z0.s[1" "z0.s[2" "z0.s[3" "z1.s[0" "z1.s[1"], steps ["fmla" "]"];
    fmla64: ".d" from ".d", "fadd",
        units ["z0.d[0" "z0.d[1" "z1.d[0" "z1.d[1" "z2.d[0" "z2.d[1"], steps ["fmla" "]"];
    sdot: ".s" from ".b", "add",
        units ["z0.b[0" "z0.b[1" "z0.b[2" "z0.b[3" "z1.b[0" "z1.b[1"], steps ["sdot" "]"];
    udot: ".s" from ".b", "add",
        units ["z0.b[0" "z0.b[1" "z0.b[2" "z0.b[3" "z1.b[0" "z1.b[1"], steps ["udot" "]"];
    flipped_sdot: ".s" from ".b", "add",
        units ["z0.b[0" "z0.b[1" "z0.b[2" "z0.b[3" "z1.b[0" "z2.b[0"], steps ["sdot" "]"],
        before start_spare_row!(), after each_row!(subtract_last_row!());
    flipped_udot: ".s" from ".b", "add",
        units ["z0.b[0" "z0.b[1" "z0.b[2" "z0.b[3" "z1.b[0" "z2.b[0"], steps ["udot" "]"],
        before start_spare_row!(), after each_row!(subtract_last_row!());
    fmlall: ".s" from ".b", "fadd",
        units ["z0.b[0" "z0.b[4" "z0.b[8" "z0.b[12" "z1.b[0" "z1.b[4"],
        steps ["fmlallbb" "+0]", "fmlallbt" "+1]", "fmlalltb" "+2]", "fmlalltt" "+3]"],
        before set_fp8_mode!();
}
