//! AVX-512's tile: six rows of four registers, with a mask for the last columns.
//!
//! Packing and the matrix-vector kernels wait for memory, and are AVX2's.

use core::arch::x86_64::*;
use core::marker::PhantomData;
use core::mem::transmute as cast;

use super::distances::Distance;
use super::lanes::read;
use super::pack::Packer;
use super::tile::{CORE_BLOCK_BYTES, Strip, Tile};
use crate::Target;
use crate::dispatch::is_forced;
use crate::matrix::element::Element;
use crate::matrix::{Factor, Mode, Shape, Sum};

type Vector = __m512i;

const fn lanes<C>() -> usize {
    size_of::<Vector>() / size_of::<C>()
}

/// Whether the target has this tile and it beats AVX2's, which wastes fewer lanes and rows on a small product.
#[inline(always)]
pub(super) fn serves(target: Target, Shape { m, n, k }: Shape) -> bool {
    target.lineage().contains(Target::Avx512) && (m > 6 && n >= 32 && k >= 16 || is_forced())
}

#[inline(always)]
pub(super) fn tile<A: Factor<C>, B: Factor<C>, C: Sum>(target: Target) -> Tile<A, B, C> {
    use Target::{Avx512, Avx512Vnni};
    if is!(A, B, C => (I8 | U8, I8 | U8, I32)) && target == Avx512Vnni {
        if const { !Quads::<A, B>::FLIPS } {
            return sized::<u8, 4, A, B, C>(target, (6, 4), run_vnni::<Quads<A, B>, C, 6, 4>);
        }
        // The correction takes one more row of registers, which must therefore be shorter.
        let mut tile = sized::<u8, 4, A, B, C>(target, (8, 3), run_vnni::<Quads<A, B>, C, 8, 3>);
        (tile.a.layout.flips_sign, tile.a.converts) = (true, true);
        return tile;
    }
    by_format! { A, B, C;
        (I8 | U8 | I16, I8 | U8 | I16, I32) => sized::<i16, 2, A, B, C>(Avx512, (6, 4), run::<Pairs, C, 6, 4>),
        _ => sized::<C, 1, A, B, C>(Avx512, (6, 4), run::<Plain<C>, C, 6, 4>),
    }
}

#[inline(always)]
pub(super) fn distance_tile<const SQUARED: bool, A: Factor<C>, B: Factor<C>, C: Sum>()
-> Tile<A, B, C> {
    sized::<C, 1, A, B, C>(Target::Avx512, (6, 4), run::<Distance<SQUARED, C>, C, 6, 4>)
}

/// The tile of a kernel that has so many rows of so many registers.
#[inline(always)]
fn sized<P: Element, const GROUP: usize, A: Factor<C>, B: Factor<C>, C: Sum>(
    variant: Target,
    (rows, vectors): (usize, usize),
    run: unsafe fn(&Strip<C>),
) -> Tile<A, B, C> {
    let columns = vectors * lanes::<C>();
    Tile {
        variant,
        a: Packer::new::<P, C, GROUP>(rows, rows.next_multiple_of(4)),
        b: Packer::new::<P, C, GROUP>(columns, columns),
        reads_in_place: true,
        block_bytes: CORE_BLOCK_BYTES,
        run,
    }
}

/// Adds the products of a unit of `a`, which fills its register, and a register of units of `b`.
trait Instruction {
    /// Whether `a` is packed with its top bits flipped. That adds the products of those bits alone.
    const FLIPS: bool = false;

    unsafe fn multiply_add(sums: Vector, a: Vector, b: Vector) -> Vector;
}

/// Lanes of the sum's own type.
struct Plain<C>(PhantomData<C>);

impl<C: Sum> Instruction for Plain<C> {
    #[inline(always)]
    unsafe fn multiply_add(sums: Vector, a: Vector, b: Vector) -> Vector {
        // SAFETY: the caller's promise.
        unsafe {
            by_format! { C;
                F32 => cast(_mm512_fmadd_ps(cast(a), cast(b), cast(sums))),
                F64 => cast(_mm512_fmadd_pd(cast(a), cast(b), cast(sums))),
                _ => _mm512_add_epi32(sums, _mm512_mullo_epi32(a, b)),
            }
        }
    }
}

impl<const SQUARED: bool, C: Sum> Instruction for Distance<SQUARED, C> {
    #[inline(always)]
    unsafe fn multiply_add(sums: Vector, a: Vector, b: Vector) -> Vector {
        // SAFETY: the caller's promise.
        unsafe {
            let difference: Vector = by_format! { C;
                F32 => cast(_mm512_sub_ps(cast(a), cast(b))),
                _ => cast(_mm512_sub_pd(cast(a), cast(b))),
            };
            if SQUARED {
                return Plain::<C>::multiply_add(sums, difference, difference);
            }
            by_format! { C;
                F32 => cast(_mm512_add_ps(cast(sums), _mm512_abs_ps(cast(difference)))),
                _ => cast(_mm512_add_pd(cast(sums), _mm512_abs_pd(cast(difference)))),
            }
        }
    }
}

/// Pairs of `i16`.
struct Pairs;

impl Instruction for Pairs {
    #[inline(always)]
    unsafe fn multiply_add(sums: Vector, a: Vector, b: Vector) -> Vector {
        // SAFETY: the caller's promise.
        unsafe { _mm512_add_epi32(sums, _mm512_madd_epi16(a, b)) }
    }
}

/// Four bytes, of which VPDPBUSD wants exactly one side signed.
struct Quads<A, B>(PhantomData<(A, B)>);

impl<A: Element, B: Element> Instruction for Quads<A, B> {
    const FLIPS: bool = is!(A, B => (I8, I8) | (U8, U8));

    #[inline(always)]
    unsafe fn multiply_add(sums: Vector, a: Vector, b: Vector) -> Vector {
        let (unsigned, signed) = if is!(B => I8) { (a, b) } else { (b, a) };
        // SAFETY: the caller's promise.
        unsafe { _mm512_dpbusd_epi32(sums, unsigned, signed) }
    }
}

#[target_feature(enable = "avx512f,avx512bw")]
unsafe fn run<I: Instruction, C: Sum, const ROWS: usize, const VECTORS: usize>(strip: &Strip<C>) {
    // SAFETY: the caller's promise.
    unsafe { run_strip::<I, C, ROWS, VECTORS>(strip) }
}

#[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
unsafe fn run_vnni<I: Instruction, C: Sum, const ROWS: usize, const VECTORS: usize>(
    strip: &Strip<C>,
) {
    // SAFETY: the caller's promise.
    unsafe { run_strip::<I, C, ROWS, VECTORS>(strip) }
}

#[inline(always)]
unsafe fn run_strip<I: Instruction, C: Sum, const ROWS: usize, const VECTORS: usize>(
    strip: &Strip<C>,
) {
    // Rows past the last repeat it.
    let mut a = [strip.a.start; ROWS];
    repeat!(row, ROWS, {
        a[row] = a[row].wrapping_offset(row.min(strip.rows - 1) as isize * strip.a.lane_stride);
    });
    let wide = VECTORS * lanes::<C>();
    repeat!(panel, strip.columns.div_ceil(wide), {
        let count = wide.min(strip.columns - panel * wide);
        let (b, c) = (strip.b.panel(panel), strip.c.wrapping_add(panel * wide));
        // SAFETY: the strip has `count` columns there.
        unsafe {
            match count.div_ceil(lanes::<C>()) {
                1 => run_tile::<I, C, ROWS, 1>(strip, &a, b, c, count),
                2 => run_tile::<I, C, ROWS, 2>(strip, &a, b, c, count),
                3 if const { VECTORS > 3 } => run_tile::<I, C, ROWS, 3>(strip, &a, b, c, count),
                _ => run_tile::<I, C, ROWS, VECTORS>(strip, &a, b, c, count),
            }
        }
    });
}

/// Computes and writes `count` columns, which reach into the last of `W` registers.
///
/// Unoptimised, every width in one frame would take too much of the stack.
#[cfg_attr(debug_assertions, inline)]
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn run_tile<I: Instruction, C: Sum, const ROWS: usize, const W: usize>(
    strip: &Strip<C>,
    a: &[*const u8; ROWS],
    mut b: *const u8,
    c: *mut C,
    count: usize,
) {
    // Without padding, the last register moves left to end with the matrix, which is wider than it.
    let missing = W * lanes::<C>() - count;
    let redone = if strip.b.is_padded { 0 } else { missing };
    let first =
        |w: usize| (w * lanes::<C>()) as isize - if w == W - 1 { redone as isize } else { 0 };
    let words = size_of::<C>() / 4;
    let last_mask = u16::MAX >> (missing * words) << (redone * words);
    // SAFETY: the panels have `steps` steps of the lanes that are read, and the masks keep to the
    // strip's columns of its own rows.
    unsafe {
        let mut sums = [[splat(strip.mode.start()); W]; ROWS];
        let (mut excess, mut offset) = ([_mm512_setzero_si512(); W], 0_isize);
        repeat!(step, strip.steps, {
            let mut right = excess;
            repeat!(w, W, {
                right[w] = read(b.offset(first(w) * size_of::<C>() as isize));
                if I::FLIPS {
                    excess[w] = I::multiply_add(excess[w], _mm512_set1_epi8(i8::MIN), right[w]);
                }
            });
            repeat!(row, ROWS, {
                let left = splat(read::<C>(a[row].offset(offset)));
                repeat!(w, W, {
                    sums[row][w] = I::multiply_add(sums[row][w], left, right[w]);
                });
            });
            offset = offset.wrapping_add(strip.a.step_stride);
            b = b.wrapping_offset(strip.b.step_stride);
        });
        repeat!(row, ROWS, {
            repeat!(w, W, {
                if row < strip.rows {
                    let output = c.wrapping_offset(row as isize * strip.c_stride + first(w));
                    let sum = sums[row][w];
                    let sum = if I::FLIPS { _mm512_sub_epi32(sum, excess[w]) } else { sum };
                    store(strip.mode, output, if w == W - 1 { last_mask } else { u16::MAX }, sum);
                }
            });
        });
    }
}

#[inline(always)]
unsafe fn splat<C: Sum>(value: C) -> Vector {
    // SAFETY: the caller's promise, and a sum has four or eight bytes.
    unsafe {
        by_format! { C;
            F64 => _mm512_set1_epi64(read(&value)),
            _ => _mm512_set1_epi32(read(&value)),
        }
    }
}

/// [`Mode::store`] for the 32-bit words that the mask selects.
#[inline(always)]
unsafe fn store<C: Sum>(mode: Mode<C>, output: *mut C, mask: u16, mut sums: Vector) {
    // SAFETY: the caller has those words of the output.
    unsafe {
        if let Mode::Accumulate = mode {
            let old = _mm512_maskz_loadu_epi32(mask, output.cast());
            sums = by_format! { C;
                F32 => cast(_mm512_add_ps(cast(old), cast(sums))),
                F64 => cast(_mm512_add_pd(cast(old), cast(sums))),
                _ => _mm512_add_epi32(old, sums),
            };
        }
        _mm512_mask_storeu_epi32(output.cast(), mask, sums);
    }
}
