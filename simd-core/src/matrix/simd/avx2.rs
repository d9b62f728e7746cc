//! AVX2's registers and kernels.

use core::arch::x86_64::*;
use core::marker::PhantomData;
use core::mem::transmute as cast;

use super::avx512;
use super::fixed::{self, Outer};
use super::lanes::{Instruction, read, splat};
use super::matvec::{Kernels, Lanewise};
use super::tile::Tile;
use crate::Target;
use crate::matrix::element::Element;
use crate::matrix::{Factor, Shape, Sum};

pub(super) type Vector = __m256i;

pub(super) const BASELINE: Target = Target::Avx2;

/// Twelve sums, two operands from `b` and one from `a` leave one of the sixteen registers.
pub(super) const TILE_VECTORS: usize = 2;

#[inline(always)]
pub(super) fn tile<A: Factor<C>, B: Factor<C>, C: Sum>(
    target: Target,
    shape: Shape,
) -> Tile<A, B, C> {
    if avx512::serves(target, shape) {
        return avx512::tile(target);
    }
    by_format! { A, B, C;
        (I8 | U8 | I16, I8 | U8 | I16, I32) => fixed::tile::<Pairs, i16, 2, A, B, C>(BASELINE),
        _ => fixed::tile::<Plain<C>, C, 1, A, B, C>(BASELINE),
    }
}

#[inline(always)]
pub(super) fn matvec<A: Factor<C>, B: Factor<C>, C: Sum>(_: Target) -> Kernels<A, B, C> {
    by_format! { A, B, C;
        (I8 | U8 | I16, I8 | U8 | I16, I32) => Kernels::new::<Lanewise<Pairs, i16>>(BASELINE),
        _ => Kernels::new::<Lanewise<Plain<C>, C>>(BASELINE),
    }
}

/// Multiplies lanes of the sum's own type.
struct Plain<C>(PhantomData<C>);

impl<C: Sum> Instruction for Plain<C> {
    type Left = Vector;
    type Right = Vector;

    #[inline(always)]
    unsafe fn multiply_add(sums: Vector, a: Vector, b: Vector) -> Vector {
        // SAFETY: the caller's promise.
        unsafe {
            by_format! { C;
                F32 => cast(_mm256_fmadd_ps(cast(a), cast(b), cast(sums))),
                F64 => cast(_mm256_fmadd_pd(cast(a), cast(b), cast(sums))),
                _ => _mm256_add_epi32(sums, _mm256_mullo_epi32(a, b)),
            }
        }
    }
}

impl<C: Sum> Outer for Plain<C> {
    #[inline(always)]
    unsafe fn left(from: *const u8, _: bool) -> Vector {
        // SAFETY: the caller's promise.
        unsafe { splat(read::<C>(from)) }
    }
}

/// Multiplies pairs of `i16`. Unlike the instruction for pairs of bytes, it never saturates.
struct Pairs;

impl Instruction for Pairs {
    type Left = Vector;
    type Right = Vector;

    #[inline(always)]
    unsafe fn multiply_add(sums: Vector, a: Vector, b: Vector) -> Vector {
        // SAFETY: the caller's promise.
        unsafe { _mm256_add_epi32(sums, _mm256_madd_epi16(a, b)) }
    }
}

impl Outer for Pairs {
    #[inline(always)]
    unsafe fn left(from: *const u8, _: bool) -> Vector {
        // SAFETY: the caller's promise.
        unsafe { splat(read::<i32>(from)) }
    }
}

/// A register's worth of `P`, converted from as many `E`.
#[inline(always)]
pub(super) unsafe fn load<E: Element, P: Element>(from: *const E) -> Vector {
    // SAFETY: the caller's promise. Each arm reads exactly the elements that it converts.
    unsafe {
        by_format! { E, P;
            (I8, I16) => _mm256_cvtepi8_epi16(read(from)),
            (U8, I16) => _mm256_cvtepu8_epi16(read(from)),
            (I8, I32) => _mm256_cvtepi8_epi32(read_low(from)),
            (U8, I32) => _mm256_cvtepu8_epi32(read_low(from)),
            (I16, I32) => _mm256_cvtepi16_epi32(read(from)),
            (U16, I32) => _mm256_cvtepu16_epi32(read(from)),
            (I8, F32) => cast(_mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(read_low(from)))),
            (U8, F32) => cast(_mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(read_low(from)))),
            (I16, F32) => cast(_mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(read(from)))),
            (F16, F32) => cast(_mm256_cvtph_ps(read(from))),
            (Bf16, F32) => _mm256_slli_epi32::<16>(_mm256_cvtepu16_epi32(read(from))),
            (E5M2, F32) => {
                cast(_mm256_cvtph_ps(_mm_unpacklo_epi8(_mm_setzero_si128(), read_low(from))))
            },
            (E4M3, F32) => {
                // As an `f16`, but for bit 14, which repeats the sign. Adding one flips that bit
                // only for a NaN, so the two differ exactly where the exponent should be all ones.
                let shifted = _mm_slli_epi16::<7>(_mm_cvtepi8_epi16(read_low(from)));
                let next = _mm_add_epi16(shifted, _mm_set1_epi16(1 << 7));
                let half = _mm_xor_si128(shifted, _mm_and_si128(next, _mm_set1_epi16(1 << 14)));
                cast(_mm256_mul_ps(_mm256_cvtph_ps(half), _mm256_set1_ps(256.0)))
            },
            (F32, F64) => cast(_mm256_cvtps_pd(read(from))),
            _ => read(from),
        }
    }
}

#[inline(always)]
unsafe fn read_low<E>(from: *const E) -> __m128i {
    // SAFETY: the caller has eight bytes there.
    unsafe { _mm_cvtsi64_si128(read(from)) }
}

#[inline(always)]
pub(super) unsafe fn add<C: Sum>(a: Vector, b: Vector) -> Vector {
    // SAFETY: the caller's promise.
    unsafe {
        by_format! { C;
            F32 => cast(_mm256_add_ps(cast(a), cast(b))),
            F64 => cast(_mm256_add_pd(cast(a), cast(b))),
            _ => _mm256_add_epi32(a, b),
        }
    }
}

/// For floats.
#[inline(always)]
pub(super) unsafe fn add_distance<const SQUARED: bool, C: Sum>(
    sums: Vector,
    a: Vector,
    b: Vector,
) -> Vector {
    // SAFETY: the caller's promise.
    unsafe {
        let (difference, magnitude): (Vector, _) = by_format! { C;
            F32 => (cast(_mm256_sub_ps(cast(a), cast(b))), _mm256_set1_epi32(i32::MAX)),
            _ => (cast(_mm256_sub_pd(cast(a), cast(b))), _mm256_set1_epi64x(i64::MAX)),
        };
        if SQUARED {
            Plain::<C>::multiply_add(sums, difference, difference)
        } else {
            add::<C>(sums, _mm256_and_si256(difference, magnitude))
        }
    }
}

#[inline(always)]
pub(super) unsafe fn xor(a: Vector, b: Vector) -> Vector {
    // SAFETY: the caller's promise.
    unsafe { _mm256_xor_si256(a, b) }
}

/// Takes a mask of whole bytes.
#[inline(always)]
pub(super) unsafe fn select(mask: Vector, set: Vector, clear: Vector) -> Vector {
    // SAFETY: the caller's promise.
    unsafe { _mm256_blendv_epi8(clear, set, mask) }
}

/// Interleaves lanes of `size` bytes within each segment: the low halves, and the high halves.
#[inline(always)]
pub(super) unsafe fn zip(a: Vector, b: Vector, size: usize) -> [Vector; 2] {
    // SAFETY: the caller's promise.
    unsafe {
        match size {
            1 => [_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)],
            2 => [_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)],
            4 => [_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)],
            _ => [_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)],
        }
    }
}

#[inline(always)]
pub(super) unsafe fn segment(register: Vector, index: usize) -> __m128i {
    // SAFETY: the caller's promise.
    unsafe { cast::<_, [__m128i; 2]>(register)[index] }
}

#[inline(always)]
pub(super) unsafe fn add_segments<C: Sum>(register: Vector) -> __m128i {
    // SAFETY: the caller's promise.
    unsafe { segment(add::<C>(register, _mm256_permute2x128_si256::<1>(register, register)), 0) }
}
