//! The multiply-add instructions of NEON and its extensions.
//!
//! They are assembly because some have no stable intrinsic, and because LLVM turns a multiplication
//! by a loaded scalar into LD1R, which takes a vector pipe that the indexed forms leave free.

use core::arch::aarch64::*;
use core::arch::asm;
use core::marker::PhantomData;
use core::mem::transmute as cast;

use super::neon::{Vector, load, zip};
use crate::matrix::element::Element;
use crate::matrix::simd::fixed::Outer;
use crate::matrix::simd::lanes::{self, Instruction, read};
use crate::matrix::simd::matvec::AddRows;

macro_rules! instructions {
    ($(
        $name:ident($left:ty as $class:ident, $right:ty) $(in $extension:literal)?
        = $($line:literal)+ $(with $temporary:ident)?;
    )*) => {$(
        pub(super) struct $name;

        impl Instruction for $name {
            type Left = $left;
            type Right = $right;

            #[inline(always)]
            unsafe fn multiply_add(mut sums: Vector, a: $left, b: $right) -> Vector {
                // SAFETY: the caller's CPU has the extension, and only the operands are touched.
                unsafe {
                    asm!(
                        $(concat!(".arch_extension ", $extension),)?
                        $($line,)+
                        s = inout(vreg) sums,
                        a = in($class) a,
                        b = in(vreg) b,
                        $($temporary = out(vreg) _,)?
                        options(pure, nomem, nostack),
                    );
                }
                sums
            }
        }
    )*};
}

instructions! {
    Fmla32Lane(f32 as vreg, Vector) = "fmla {s:v}.4s, {b:v}.4s, {a:v}.s[0]";
    Fmla64Lane(f64 as vreg, Vector) = "fmla {s:v}.2d, {b:v}.2d, {a:v}.d[0]";
    MlaLane(i32 as vreg, Vector) = "mla {s:v}.4s, {b:v}.4s, {a:v}.s[0]";
    SmlalLane(i16 as vreg_low16, int16x4_t) = "smlal {s:v}.4s, {b:v}.4h, {a:v}.h[0]";
    Smlal2Lane(i16 as vreg_low16, Vector) = "smlal2 {s:v}.4s, {b:v}.8h, {a:v}.h[0]";
    SdotLane(i32 as vreg, Vector) in "dotprod" = "sdot {s:v}.4s, {b:v}.16b, {a:v}.4b[0]";
    UdotLane(i32 as vreg, Vector) in "dotprod" = "udot {s:v}.4s, {b:v}.16b, {a:v}.4b[0]";

    Smmla(Vector as vreg, Vector) in "i8mm" = "smmla {s:v}.4s, {a:v}.16b, {b:v}.16b";
    Ummla(Vector as vreg, Vector) in "i8mm" = "ummla {s:v}.4s, {a:v}.16b, {b:v}.16b";
    Usmmla(Vector as vreg, Vector) in "i8mm" = "usmmla {s:v}.4s, {a:v}.16b, {b:v}.16b";

    Fmla32(Vector as vreg, Vector) = "fmla {s:v}.4s, {a:v}.4s, {b:v}.4s";
    Fmla64(Vector as vreg, Vector) = "fmla {s:v}.2d, {a:v}.2d, {b:v}.2d";
    Mla(Vector as vreg, Vector) = "mla {s:v}.4s, {a:v}.4s, {b:v}.4s";
    Smlal(Vector as vreg, Vector) =
        "smlal {s:v}.4s, {a:v}.4h, {b:v}.4h"
        "smlal2 {s:v}.4s, {a:v}.8h, {b:v}.8h";
    SmullSadalp(Vector as vreg, Vector) =
        "smull {t:v}.8h, {a:v}.8b, {b:v}.8b"
        "sadalp {s:v}.4s, {t:v}.8h"
        "smull2 {t:v}.8h, {a:v}.16b, {b:v}.16b"
        "sadalp {s:v}.4s, {t:v}.8h" with t;
    UmullUadalp(Vector as vreg, Vector) =
        "umull {t:v}.8h, {a:v}.8b, {b:v}.8b"
        "uadalp {s:v}.4s, {t:v}.8h"
        "umull2 {t:v}.8h, {a:v}.16b, {b:v}.16b"
        "uadalp {s:v}.4s, {t:v}.8h" with t;
    Sdot(Vector as vreg, Vector) in "dotprod" = "sdot {s:v}.4s, {a:v}.16b, {b:v}.16b";
    Udot(Vector as vreg, Vector) in "dotprod" = "udot {s:v}.4s, {a:v}.16b, {b:v}.16b";
    Usdot(Vector as vreg, Vector) in "i8mm" = "usdot {s:v}.4s, {a:v}.16b, {b:v}.16b";
}

/// `I` with its operands the other way round.
pub(super) struct Swapped<I>(PhantomData<I>);

impl<I: Instruction> Instruction for Swapped<I> {
    type Left = I::Right;
    type Right = I::Left;

    #[inline(always)]
    unsafe fn multiply_add(sums: Vector, a: Self::Left, b: Self::Right) -> Vector {
        // SAFETY: the caller's promise.
        unsafe { I::multiply_add(sums, b, a) }
    }
}

/// Splits each unsigned byte into signed ones: `a = (a - 128) + 64 + 64`.
pub(super) struct UsdotBySdot;

impl Instruction for UsdotBySdot {
    type Left = Vector;
    type Right = Vector;

    #[inline(always)]
    unsafe fn multiply_add(sums: Vector, a: Vector, b: Vector) -> Vector {
        // SAFETY: the caller's promise.
        unsafe {
            let sums = Sdot::multiply_add(sums, veorq_u8(a, vdupq_n_u8(0x80)), b);
            Sdot::multiply_add(Sdot::multiply_add(sums, vdupq_n_u8(64), b), vdupq_n_u8(64), b)
        }
    }
}

impl<C> AddRows<C> for SmlalLane {
    type Lane = i16;
    const GROUP: usize = 1;

    #[inline(always)]
    unsafe fn add<B: Element, const W: usize>(
        sums: &mut [Vector; W],
        scale: *const i16,
        rows: &[*const B; 4],
    ) {
        // SAFETY: the caller's promise.
        unsafe {
            repeat!(pair, W / 2, {
                let row = load::<B, i16>(rows[0].add(pair * lanes::count::<i16>()));
                sums[2 * pair] = Self::multiply_add(sums[2 * pair], *scale, cast(vget_low_u8(row)));
                sums[2 * pair + 1] = Smlal2Lane::multiply_add(sums[2 * pair + 1], *scale, row);
            });
        }
    }
}

impl Outer for Fmla32Lane {}
impl Outer for Fmla64Lane {}
impl Outer for MlaLane {}
impl Outer for SmlalLane {}
impl Outer for SdotLane {}
impl Outer for UdotLane {}

/// Multiplies bytes of mixed signs with an instruction for the sign of `b`.
///
/// Packing flips the top bit of `a`, which gives it that sign and moves every element by 128. The
/// spare row multiplies a flipped zero, so its sums are what the move added to each other row.
pub(super) struct Flipped<I>(PhantomData<I>);

impl<I: Instruction<Left = i32>> Instruction for Flipped<I> {
    type Left = i32;
    type Right = I::Right;

    #[inline(always)]
    unsafe fn multiply_add(sums: Vector, a: i32, b: Self::Right) -> Vector {
        // SAFETY: the caller's promise.
        unsafe { I::multiply_add(sums, a, b) }
    }
}

impl<I: Instruction<Left = i32>> Outer for Flipped<I> {
    const SPARE_ROWS: usize = 1;

    #[inline(always)]
    unsafe fn left(from: *const u8, is_last: bool) -> i32 {
        // SAFETY: the caller's promise.
        if is_last { i32::from_ne_bytes([0x80; 4]) } else { unsafe { read(from) } }
    }

    #[inline(always)]
    unsafe fn finish<const R: usize, const W: usize>(sums: &mut [[Vector; W]; R]) {
        let moved = sums[R - 1];
        for row in &mut sums[..R - 1] {
            for w in 0..W {
                // SAFETY: the caller's promise.
                row[w] = unsafe { cast(vsubq_s32(cast(row[w]), cast(moved[w]))) };
            }
        }
    }
}

/// Each register is a 2 × 2 square. `$rows` turns two that lie side by side into their two rows.
macro_rules! squares {
    ($($name:ty),+: |$left:ident, $right:ident| $rows:expr) => {$(
        impl Outer for $name {
            const HEIGHT: usize = 2;

            #[inline(always)]
            unsafe fn finish<const R: usize, const W: usize>(sums: &mut [[Vector; W]; R]) {
                for sums in sums {
                    let squares = *sums;
                    for w in 0..W / 2 {
                        let ($left, $right) = (squares[2 * w], squares[2 * w + 1]);
                        // SAFETY: the caller's promise.
                        [sums[w], sums[W / 2 + w]] = unsafe { $rows };
                    }
                }
            }
        }
    )+};
}
squares!(Smmla, Ummla, Usmmla: |left, right| zip(left, right, 8));
// There is no SUMMLA, and swapping the operands transposes each square.
squares!(Swapped<Usmmla>: |left, right| cast::<_, [Vector; 2]>(vuzpq_u32(cast(left), cast(right))));
