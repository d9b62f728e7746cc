//! NEON's registers.

use core::arch::aarch64::*;
use core::arch::asm;
use core::mem::transmute as cast;

use crate::matrix::Sum;
use crate::matrix::element::Element;
use crate::matrix::simd::lanes::read;

pub type Vector = uint8x16_t;

/// A register's worth of `P`, converted from as many `E`.
#[inline(always)]
pub unsafe fn load<E: Element, P: Element>(from: *const E) -> Vector {
    // SAFETY: the caller's promise. Each arm reads exactly the elements that it converts.
    unsafe {
        by_format! { E, P;
            (I8, I16) => cast(vmovl_s8(read(from))),
            (U8, I16) => cast(vmovl_u8(read(from))),
            (I8, I32) => cast(load_i8(from)),
            (U8, I32) => cast(vmovl_u16(vget_low_u16(vmovl_u8(read_low(from))))),
            (I16, I32) => cast(vmovl_s16(read(from))),
            (U16, I32) => cast(vmovl_u16(read(from))),
            (I8, F32) => cast(vcvtq_f32_s32(load_i8(from))),
            (U8, F32) => cast(vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(read_low(from)))))),
            (I16, F32) => cast(vcvtq_f32_s32(vmovl_s16(read(from)))),
            (F16, F32) => cast(widen_f16(read(from))),
            (Bf16, F32) => cast(vshll_n_u16::<16>(read(from))),
            (E5M2, F32) => cast(widen_f16(vget_low_u16(vshll_n_u8::<8>(read_low(from))))),
            (E4M3, F32) => {
                // As an `f16`, but for bit 14, which repeats the sign. Adding one flips that bit
                // only for a NaN, so the two differ exactly where the exponent should be all ones.
                let shifted = cast(vget_low_s16(vshll_n_s8::<7>(cast(read_low(from)))));
                let next = vadd_u16(shifted, vdup_n_u16(1 << 7));
                let half = veor_u16(shifted, vand_u16(next, vdup_n_u16(1 << 14)));
                cast(vmulq_n_f32(widen_f16(half), 256.0))
            },
            (F32, F64) => cast(vcvt_f64_f32(read(from))),
            _ => read(from),
        }
    }
}

#[inline(always)]
unsafe fn load_i8<E>(from: *const E) -> int32x4_t {
    // SAFETY: the caller has four bytes there.
    unsafe { vmovl_s16(vget_low_s16(vmovl_s8(cast(read_low(from))))) }
}

#[inline(always)]
unsafe fn read_low<E>(from: *const E) -> uint8x8_t {
    // SAFETY: the caller has four bytes there.
    unsafe { cast(vset_lane_u32::<0>(read(from), vdup_n_u32(0))) }
}

#[inline(always)]
fn widen_f16(halves: uint16x4_t) -> float32x4_t {
    let singles;
    // SAFETY: every NEON CPU has it, and it touches only its operands.
    unsafe {
        asm!(
            "fcvtl {:v}.4s, {:v}.4h",
            lateout(vreg) singles,
            in(vreg) halves,
            options(pure, nomem, nostack),
        );
    }
    singles
}

#[inline(always)]
pub unsafe fn add<C: Sum>(a: Vector, b: Vector) -> Vector {
    // SAFETY: the caller's promise.
    unsafe {
        by_format! { C;
            F32 => cast(vaddq_f32(cast(a), cast(b))),
            F64 => cast(vaddq_f64(cast(a), cast(b))),
            _ => cast(vaddq_s32(cast(a), cast(b))),
        }
    }
}

/// For floats.
#[inline(always)]
pub unsafe fn add_distance<const SQUARED: bool, C: Sum>(
    sums: Vector,
    a: Vector,
    b: Vector,
) -> Vector {
    // SAFETY: the caller's promise.
    unsafe {
        let distance: Vector = by_format! { C;
            F32 => cast(vabdq_f32(cast(a), cast(b))),
            _ => cast(vabdq_f64(cast(a), cast(b))),
        };
        if !SQUARED {
            return add::<C>(sums, distance);
        }
        by_format! { C;
            F32 => cast(vfmaq_f32(cast(sums), cast(distance), cast(distance))),
            _ => cast(vfmaq_f64(cast(sums), cast(distance), cast(distance))),
        }
    }
}

#[inline(always)]
pub unsafe fn xor(a: Vector, b: Vector) -> Vector {
    // SAFETY: the caller's promise.
    unsafe { veorq_u8(a, b) }
}

#[inline(always)]
pub unsafe fn select(mask: Vector, set: Vector, clear: Vector) -> Vector {
    // SAFETY: the caller's promise.
    unsafe { vbslq_u8(mask, set, clear) }
}

/// Interleaves lanes of `size` bytes: the low halves, and the high halves.
#[inline(always)]
pub unsafe fn zip(a: Vector, b: Vector, size: usize) -> [Vector; 2] {
    // SAFETY: the caller's promise.
    unsafe {
        match size {
            1 => cast(vzipq_u8(a, b)),
            2 => cast(vzipq_u16(cast(a), cast(b))),
            4 => cast(vzipq_u32(cast(a), cast(b))),
            _ => cast([vzip1q_u64(cast(a), cast(b)), vzip2q_u64(cast(a), cast(b))]),
        }
    }
}

/// A register is one segment.
#[inline(always)]
pub unsafe fn segment(register: Vector, _index: usize) -> Vector {
    register
}

#[inline(always)]
#[expect(clippy::extra_unused_type_parameters, reason = "wider registers need it")]
pub unsafe fn add_segments<C>(register: Vector) -> Vector {
    register
}
