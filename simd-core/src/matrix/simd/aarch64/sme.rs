//! SME's tile: outer products into the four 32-bit tiles of ZA, which form one square.

use core::arch::asm;

use crate::Target;
use crate::matrix::element::Element;
use crate::matrix::simd::lanes::read;
use crate::matrix::simd::pack::Packer;
use crate::matrix::simd::tile::{Strip, Tile};
use crate::matrix::{Factor, Mode, Shape, Sum};

/// The unit reads from a cache that a whole cluster shares. It also outruns packing by so much that
/// `a` should be packed as seldom as can be.
const BLOCK_BYTES: usize = 1 << 20;

/// Whether the product repays the switches to streaming mode, and fills enough of ZA.
#[inline(always)]
pub(super) fn pays(Shape { m, n, k }: Shape) -> bool {
    m.min(n).min(k) >= 16 && m.saturating_mul(n).saturating_mul(k) >= 48 * 48 * 48
}

/// For `f32` sums, or for bytes. `variant` is `Sme` or `Sme2`.
#[inline(always)]
pub(super) fn tile<A: Factor<C>, B: Factor<C>, C: Sum>(variant: Target) -> Tile<A, B, C> {
    let side = 2 * streaming_bytes() / size_of::<C>();
    let (a, b) = by_format! { C;
        F32 => (Packer::new::<C, C, 1>(side, side), Packer::new::<C, C, 1>(side, side)),
        _ => (Packer::new::<u8, C, 4>(side, side), Packer::new::<u8, C, 4>(side, side)),
    };
    let run = if variant == Target::Sme2 { run::<A, B, C, true> } else { run::<A, B, C, false> };
    Tile { variant, a, b, reads_in_place: false, block_bytes: BLOCK_BYTES, run }
}

/// Each thread has its own streaming length, so this is asked anew for each product.
#[inline(always)]
fn streaming_bytes() -> usize {
    let bytes;
    // SAFETY: only the kernels of a target with SME call this, and it is legal in either mode.
    unsafe {
        asm!(
            ".arch_extension sme",
            "rdsvl {}, #1",
            out(reg) bytes,
            options(nomem, nostack, preserves_flags),
        );
    }
    bytes
}

/// Puts FPSR back when it is dropped. Each switch of mode sets all of its exception flags.
pub struct SavedFlags(u64);

impl SavedFlags {
    #[inline(always)]
    pub fn new() -> Self {
        let status;
        // SAFETY: it only writes its output.
        unsafe { asm!("mrs {}, fpsr", out(reg) status, options(nomem, nostack, preserves_flags)) };
        Self(status)
    }
}

impl Drop for SavedFlags {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: FPSR has only flags, which the block is free to change.
        unsafe { asm!("msr fpsr, {}", in(reg) self.0, options(nomem, nostack)) };
    }
}

/// What `TPIDR2_EL0` points to while a caller's ZA is dormant, as AAPCS64 lays it out.
#[repr(C)]
struct LazySave {
    buffer: *mut u8,
    slices: u16,
    reserved: [u8; 6],
}

/// Saves a caller's dormant ZA, if there is one, and tells it so. ZA is off afterwards.
#[inline]
unsafe fn commit_lazy_save() {
    let pending: *const LazySave;
    // SAFETY: the CPU has SME. A caller that set the register keeps the block and its buffer alive,
    // and has left ZA on, which is all that STR needs.
    unsafe {
        asm!(
            ".arch_extension sme",
            "mrs {}, TPIDR2_EL0",
            out(reg) pending,
            options(nostack, preserves_flags),
        );
        let Some(save) = pending.as_ref() else { return };
        assert!(
            save.reserved == [0; 6],
            "a caller's ZA needs a kind of lazy save that is not known"
        );
        asm!(
            ".arch_extension sme",
            "cbz {slices:w}, 3f",
            "2:",
            "str za[w12, 0], [{buffer}]",
            "addsvl {buffer}, {buffer}, #1",
            "add w12, w12, #1",
            "cmp w12, {slices:w}",
            "b.lo 2b",
            "3:",
            "msr TPIDR2_EL0, xzr",
            "smstop za",
            slices = in(reg) if save.buffer.is_null() { 0 } else { u32::from(save.slices) },
            buffer = inout(reg) save.buffer => _,
            inout("w12") 0 => _,
            options(nostack),
        );
    }
}

/// Moves the strip's rows between ZA and the output at x13: the upper two tiles, then the lower
/// two.
#[rustfmt::skip]
macro_rules! each_row {
    ($op:tt, $zeroing:tt) => { concat!(
        "mov x14, x13\n",
        each_row!($op, $zeroing, "{upper_rows:w}", "za0h", "za1h"),
        each_row!($op, $zeroing, "{lower_rows:w}", "za2h", "za3h"),
    ) };
    ($op:tt, $zeroing:tt, $rows:tt, $left:tt, $right:tt) => { concat!(
        "mov w12, #0\n",
        "cbz ", $rows, ", 8f\n",
        "7:\n",
        $op, " {{", $left, ".s[w12, 0]}}, p1", $zeroing, ", [x14]\n",
        $op, " {{", $right, ".s[w12, 0]}}, p2", $zeroing, ", [x14, {lanes}, lsl #2]\n",
        "add x14, x14, {c_stride}\n",
        "add w12, w12, #1\n",
        "cmp w12, ", $rows, "\n",
        "b.lo 7b\n",
        "8:\n",
    ) };
}

unsafe fn run<A: Element, B: Element, C: Sum, const HAS_SME2: bool>(strip: &Strip<C>) {
    let lanes = streaming_bytes() / size_of::<C>();
    // x9 and x10 walk the panels of `a` and `b`, and x11 counts their steps. x13 is the tile's
    // place in the output, and x15 the columns from there to the end.
    macro_rules! run {
        ($op:literal, $size:literal) => {
            asm!(
                ".arch_extension sme",
                "smstart",
                "ptrue p0.b",
                ".if {has_sme2}",
                ".arch_extension sme2",
                "ptrue pn8.b",
                ".endif",
                "dup z4.s, {start:w}",
                "2:",
                "whilelt p1.s, xzr, x15",
                "whilelt p2.s, {lanes}, x15",
                "cbz {accumulate}, 3f",
                each_row!("ld1w", "/z"),
                "b 5f",
                // ZERO would give +0.0.
                "3:",
                "mov w12, #0",
                "4:",
                "mova za0h.s[w12, 0], p0/m, z4.s",
                "mova za1h.s[w12, 0], p0/m, z4.s",
                "mova za2h.s[w12, 0], p0/m, z4.s",
                "mova za3h.s[w12, 0], p0/m, z4.s",
                "add w12, w12, #1",
                "cmp w12, {upper_rows:w}",
                "b.lo 4b",
                "5:",
                "mov x9, {a}",
                "mov x11, {steps}",
                "6:",
                ".if {has_sme2}",
                "ld1b {{z0.b, z1.b}}, pn8/z, [x9]",
                "ld1b {{z2.b, z3.b}}, pn8/z, [x10]",
                ".else",
                "ldr z0, [x9]",
                "ldr z1, [x9, #1, mul vl]",
                "ldr z2, [x10]",
                "ldr z3, [x10, #1, mul vl]",
                ".endif",
                "addvl x9, x9, #2",
                "addvl x10, x10, #2",
                concat!($op, " za0.s, p0/m, p0/m, z0", $size, ", z2", $size),
                concat!($op, " za1.s, p0/m, p0/m, z0", $size, ", z3", $size),
                concat!($op, " za2.s, p0/m, p0/m, z1", $size, ", z2", $size),
                concat!($op, " za3.s, p0/m, p0/m, z1", $size, ", z3", $size),
                "subs x11, x11, #1",
                "b.ne 6b",
                each_row!("st1w", ""),
                "addvl x13, x13, #2",
                "subs x15, x15, {lanes}, lsl #1",
                "b.gt 2b",
                "smstop",
                has_sme2 = const HAS_SME2 as u8,
                lanes = in(reg) lanes,
                a = in(reg) strip.a.start,
                steps = in(reg) strip.steps,
                upper_rows = in(reg) strip.rows.min(lanes),
                lower_rows = in(reg) strip.rows.saturating_sub(lanes),
                c_stride = in(reg) strip.c_stride.wrapping_mul(size_of::<C>() as isize),
                start = in(reg) read::<u32>(&strip.mode.start()),
                accumulate = in(reg) usize::from(matches!(strip.mode, Mode::Accumulate)),
                out("x9") _,
                inout("x10") strip.b.start => _,
                out("x11") _,
                out("x12") _,
                inout("x13") strip.c => _,
                out("x14") _,
                inout("x15") strip.columns => _,
                clobber_abi("C"),
                options(nostack),
            )
        };
    }
    // SAFETY: the panels are packed for this streaming length, one after the other, and predicates
    // and the row counts keep to the strip. ZA is free to use, and is left off. Switching modes
    // zeroes every vector and predicate register, which are all declared.
    unsafe {
        commit_lazy_save();
        by_format! { A, B, C;
            (_, _, F32) => run!("fmopa", ".s"),
            (I8, I8, _) => run!("smopa", ".b"),
            (U8, U8, _) => run!("umopa", ".b"),
            (I8, U8, _) => run!("sumopa", ".b"),
            _ => run!("usmopa", ".b"),
        }
    }
}
