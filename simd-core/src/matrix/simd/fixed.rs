//! The tile of every fixed-width target: six rows of registers, and one instruction for each.

use super::arch::{self, TILE_VECTORS, Vector};
use super::lanes::{self, Instruction, read, splat, write};
use super::pack::Packer;
use super::tile::{CORE_BLOCK_BYTES, Strip, Tile};
use crate::Target;
use crate::matrix::element::Element;
use crate::matrix::{Factor, Mode, Sum};

const REGISTER_ROWS: usize = 6;

/// The register rows of the tile for the last few rows. Fewer would wait on latency, and save
/// nothing.
const FEWER_REGISTER_ROWS: usize = 4;

/// An instruction that multiplies units of `a` by a register of units of `b`, each with each.
pub(super) trait Outer: Instruction {
    /// The rows of the product in one register.
    const HEIGHT: usize = 1;
    /// The register rows that hold no row of the product.
    const SPARE_ROWS: usize = 0;

    /// The unit of `a` for a register row, of which this is the last one or not.
    #[inline(always)]
    unsafe fn left(from: *const u8, _is_last: bool) -> Self::Left {
        // SAFETY: the caller's promise.
        unsafe { read(from) }
    }

    /// Rearranges finished registers into the product's rows, one after the other.
    #[inline(always)]
    unsafe fn finish<const R: usize, const W: usize>(_sums: &mut [[Vector; W]; R]) {}
}

/// The tile of an instruction that takes `GROUP` terms of type `P` from each lane.
#[inline(always)]
pub(super) fn tile<I, P, const GROUP: usize, A, B, C>(variant: Target) -> Tile<A, B, C>
where
    I: Outer,
    P: Element,
    A: Factor<C>,
    B: Factor<C>,
    C: Sum,
{
    let rows = (REGISTER_ROWS - I::SPARE_ROWS) * I::HEIGHT;
    let columns = TILE_VECTORS * lanes::count::<C>() / I::HEIGHT;
    Tile {
        variant,
        a: Packer::new::<P, C, GROUP>(rows, rows.next_multiple_of(4)),
        b: Packer::new::<P, C, GROUP>(columns, columns),
        reads_in_place: I::HEIGHT == 1 && I::SPARE_ROWS == 0,
        block_bytes: CORE_BLOCK_BYTES,
        run: run::<I, C>,
    }
}

#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,f16c"))]
unsafe fn run<I: Outer, C: Sum>(strip: &Strip<C>) {
    // SAFETY: the caller's promise.
    unsafe {
        if strip.rows > (FEWER_REGISTER_ROWS - I::SPARE_ROWS) * I::HEIGHT {
            run_rows::<I, C, REGISTER_ROWS>(strip);
        } else {
            run_rows::<I, C, FEWER_REGISTER_ROWS>(strip);
        }
    }
}

#[inline(always)]
unsafe fn run_rows<I: Outer, C: Sum, const R: usize>(strip: &Strip<C>) {
    let wide = TILE_VECTORS * lanes::count::<C>() / I::HEIGHT;
    // Register rows past the last row repeat it.
    let (mut a, last) = ([strip.a.start; R], (strip.rows - 1) / I::HEIGHT);
    for (row, start) in a.iter_mut().enumerate() {
        *start = start.wrapping_offset((row.min(last) * I::HEIGHT) as isize * strip.a.lane_stride);
    }

    let mut done = 0;
    while done < strip.columns {
        let left = strip.columns - done;
        let is_wide = left > wide / 2 && (strip.b.is_padded || strip.columns >= wide);
        let width = if is_wide { wide } else { wide / 2 };
        let count = left.min(width);
        // Without padding, the last tile moves left to end with the matrix, and redoes some
        // columns.
        let redone = if strip.b.is_padded { 0 } else { width - count };
        let lane = (done % wide) as isize - redone as isize;
        // SAFETY: the tile reads `width` lanes that exist, and writes the `count` columns from
        // `done`.
        unsafe {
            let (b, c) =
                (strip.b.panel(done / wide).offset(lane * strip.b.lane_stride), strip.c.add(done));
            if is_wide {
                run_tile::<I, C, R, TILE_VECTORS>(strip, &a, b, c, redone, count);
            } else {
                run_tile::<I, C, R, { TILE_VECTORS / 2 }>(strip, &a, b, c, redone, count);
            }
        }
        done += count;
    }
}

/// Computes a tile, and writes `count` of its columns, from `first`, to `c`.
#[inline(always)]
unsafe fn run_tile<I: Outer, C: Sum, const R: usize, const W: usize>(
    strip: &Strip<C>,
    a: &[*const u8; R],
    mut b: *const u8,
    c: *mut C,
    first: usize,
    count: usize,
) {
    // SAFETY: the caller's panels have `steps` steps, and only the strip's rows are written.
    unsafe {
        let mut sums = [[splat(strip.mode.start()); W]; R];
        if I::SPARE_ROWS > 0 {
            sums[R - 1] = [splat(C::IDENTITY); W];
        }
        // Taken from the stride, this is no constant, so LLVM does not pair the loads. In its model
        // of Neoverse V2, dispatch bounds this loop, and a pair takes more slots than two loads.
        let apart = strip.b.lane_stride as usize * (lanes::count::<C>() / I::HEIGHT);
        let mut offset = 0_isize;
        repeat!(step, strip.steps, {
            let mut right = [read::<I::Right>(b); W];
            repeat!(w, W, {
                right[w] = read(b.add(w * apart));
            });
            repeat!(r, R, {
                let left = I::left(a[r].offset(offset), r == R - 1);
                repeat!(w, W, {
                    sums[r][w] = I::multiply_add(sums[r][w], left, right[w]);
                });
            });
            offset = offset.wrapping_add(strip.a.step_stride);
            b = b.wrapping_offset(strip.b.step_stride);
        });
        I::finish(&mut sums);

        let (vectors, lanes) = (W / I::HEIGHT, lanes::count::<C>());
        if count < vectors * lanes || strip.rows < (R - I::SPARE_ROWS) * I::HEIGHT {
            // Only this copy has its address taken, so the sums stay in registers.
            let copy = sums;
            let sums = (&raw const copy).cast::<C>().add(first);
            return store_clipped(
                strip.mode,
                sums,
                vectors * lanes,
                c,
                strip.c_stride,
                strip.rows,
                count,
            );
        }
        repeat!(r, R - I::SPARE_ROWS, {
            repeat!(w, W, {
                let row = c.offset((r * I::HEIGHT + w / vectors) as isize * strip.c_stride);
                store(strip.mode, row.add(w % vectors * lanes), sums[r][w]);
            });
        });
    }
}

/// [`Mode::store`] for a register of sums.
#[inline(always)]
pub(super) unsafe fn store<C: Sum>(mode: Mode<C>, output: *mut C, sums: Vector) {
    // SAFETY: the caller has a register's worth of the output there.
    unsafe {
        match mode {
            Mode::Overwrite(_) => write(output, sums),
            Mode::Accumulate => write(output, arch::add::<C>(read(output), sums)),
        }
    }
}

/// Writes the first `rows` × `columns` of the sums, whose rows are `width` apart.
#[inline(never)]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,f16c"))]
pub(super) unsafe fn store_clipped<C: Sum>(
    mode: Mode<C>,
    sums: *const C,
    width: usize,
    c: *mut C,
    c_stride: isize,
    rows: usize,
    columns: usize,
) {
    let lanes = lanes::count::<C>();
    // SAFETY: the caller has this many rows and columns of both.
    unsafe {
        for column in (0..columns / lanes).map(|vector| vector * lanes) {
            repeat!(row, rows, {
                let output = c.offset(row as isize * c_stride).add(column);
                store(mode, output, read(sums.add(row * width + column)));
            });
        }
        for column in columns - columns % lanes..columns {
            repeat!(row, rows, {
                let output = c.offset(row as isize * c_stride).add(column);
                mode.store(output, *sums.add(row * width + column));
            });
        }
    }
}
