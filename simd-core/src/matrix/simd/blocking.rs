//! Cuts a product into blocks that stay in cache, and runs a tile over them.
//!
//! A block of `b` stays in the level 2 cache while all of `a` passes by, one panel at a time in the
//! level 1 cache. Tiles move along the rows of `c`, which prefetchers follow.

use core::ops::Range;
use core::ptr::null_mut;

use super::pack::{Packer, Part};
use super::tile::{Panels, Strip, Tile};
use crate::matrix::{Matrix, Mode, Product, Shape, Sum, pieces, with_scratch};

/// The steps that a tile takes before it writes its sums out.
const MOST_STEPS: usize = 256;

/// An operand of up to this size stays in the level 1 cache in any order, so packing gains nothing.
const SMALL_BYTES: usize = 32 << 10;

/// With up to this many rows in `a`, each element of `b` is used too few times to repay packing.
const STREAMED_ROWS: usize = 12;

/// The rows of a large `b` that are then read side by side. More would evict each other from the
/// level 1 cache when their stride is a power of two.
const STREAMED_STEPS: usize = 8;

/// The rows of `a` to pack at once when they are adjacent in memory, to use whole cache lines.
const ADJACENT_ROWS: usize = 48;

/// An operand as a tile sees it: the matrix has a row for each lane.
struct Operand<'a, E> {
    matrix: Matrix<E>,
    lanes: usize,
    packer: &'a Packer<E>,
    in_place: bool,
}

impl<E> Operand<'_, E> {
    /// The scratch memory for one step of one panel.
    #[inline(always)]
    fn step_bytes(&self) -> usize {
        if self.in_place { 0 } else { self.packer.layout.step_bytes() }
    }

    #[inline(always)]
    unsafe fn panels(
        &self,
        lanes: &Range<usize>,
        terms: &Range<usize>,
        scratch: *mut u8,
    ) -> Panels {
        let layout = &self.packer.layout;
        let matrix = self.matrix.offset(lanes.start, terms.start);
        if self.in_place {
            let bytes =
                |stride: isize, count| stride.wrapping_mul((count * size_of::<E>()) as isize);
            return Panels {
                start: matrix.start.cast(),
                lane_stride: bytes(matrix.row_stride, 1),
                step_stride: bytes(matrix.column_stride, layout.group),
                panel_stride: bytes(matrix.row_stride, layout.lanes),
                is_padded: false,
            };
        }
        let readable_lanes = self.lanes - lanes.start;
        let part = Part { matrix, lanes: lanes.len(), readable_lanes, depth: terms.len() };
        // SAFETY: the caller's ranges are in the operand, and their panels fit the scratch memory.
        unsafe { (self.packer.run)(layout, &part, scratch) };
        Panels::packed(scratch, layout, terms.len().div_ceil(layout.group))
    }
}

/// The size of a block.
#[derive(Clone, Copy)]
struct Blocks {
    steps: usize,
    a_panels: usize,
    b_panels: usize,
}

/// Takes a product whose output has contiguous rows.
#[inline(always)]
pub(super) unsafe fn multiply<A: Copy, B: Copy, C: Sum>(
    tile: &Tile<A, B, C>,
    product: &Product<A, B, C>,
) {
    let Product { shape: Shape { m, n, k }, a, b, .. } = *product;
    let (rows, columns, group) = (tile.a.layout.lanes, tile.b.layout.lanes, tile.a.layout.group);
    let is_small = |lanes: usize, size: usize| lanes.saturating_mul(k) <= SMALL_BYTES / size;

    let a_in_place = tile.reads_in_place
        && !tile.a.converts
        && match a.column_stride {
            1 => k.is_multiple_of(group),
            _ => group == 1 && is_small(m, size_of::<A>()),
        };
    let b_in_place = tile.reads_in_place
        && !tile.b.converts
        && (group, b.column_stride) == (1, 1)
        && n >= columns / 2
        && (m <= STREAMED_ROWS || is_small(n, size_of::<B>()));
    let a = Operand { matrix: a, lanes: m, packer: &tile.a, in_place: a_in_place };
    let b = Operand { matrix: b.transposed(), lanes: n, packer: &tile.b, in_place: b_in_place };
    let (a_step, b_step) = (a.step_bytes(), b.step_bytes());

    let is_streamed = b_in_place && !is_small(n, size_of::<B>());
    let steps = balance(k.div_ceil(group), if is_streamed { STREAMED_STEPS } else { MOST_STEPS });
    let a_rows = match (a_in_place, a.matrix.column_stride) {
        (true, _) => m,
        (false, 1) => 1,
        (false, _) => m.min(ADJACENT_ROWS),
    };
    let (panel_bytes, mut b_panels) = (steps * tile.b.layout.step_bytes(), n.div_ceil(columns));
    if b_panels.saturating_mul(panel_bytes) > tile.block_bytes {
        b_panels = balance(b_panels, (tile.block_bytes / panel_bytes).max(1));
    }
    let blocks = Blocks { steps, a_panels: a_rows.div_ceil(rows), b_panels };
    let wanted = steps * (blocks.a_panels * a_step + b_panels * b_step);
    if wanted == 0 {
        // SAFETY: the caller's promise. Nothing is packed.
        return unsafe { multiply_in(blocks, null_mut(), tile, product, &a, &b) };
    }
    with_scratch(wanted, &mut |scratch, bytes| {
        let mut blocks = blocks;
        if bytes < wanted {
            // Depth saves writing sums out, and width saves packing `a` again: keep some of each.
            blocks.a_panels = 1;
            blocks.b_panels = b_panels.min((bytes / 32 / b_step.max(1)).max(1));
            blocks.steps = bytes / (a_step + blocks.b_panels * b_step);
        }
        // SAFETY: the caller's promise, and the blocks fit.
        unsafe { multiply_in(blocks, scratch, tile, product, &a, &b) }
    });
}

/// The size that cuts `total` into as few pieces as `most` does, without leaving a sliver.
#[inline(always)]
fn balance(total: usize, most: usize) -> usize {
    if total <= most { total } else { total.div_ceil(total.div_ceil(most)) }
}

#[inline(always)]
unsafe fn multiply_in<A, B, C: Sum>(
    blocks: Blocks,
    scratch: *mut u8,
    tile: &Tile<A, B, C>,
    product: &Product<A, B, C>,
    a: &Operand<A>,
    b: &Operand<B>,
) {
    let (Shape { m, n, k }, c) = (product.shape, product.c);
    let (height, width, group) = (tile.a.layout.lanes, tile.b.layout.lanes, tile.a.layout.group);
    let a_scratch = scratch.wrapping_add(blocks.steps * blocks.b_panels * b.step_bytes());
    for columns in pieces(n, blocks.b_panels * width) {
        for terms in pieces(k, blocks.steps * group) {
            let mode = if terms.start == 0 { product.mode } else { Mode::Accumulate };
            // SAFETY: the ranges are within the shape, and no larger than the blocks.
            let b = unsafe { b.panels(&columns, &terms, scratch) };
            for block in pieces(m, blocks.a_panels * height) {
                // SAFETY: likewise.
                let a = unsafe { a.panels(&block, &terms, a_scratch) };
                for (index, rows) in pieces(block.len(), height).enumerate() {
                    let strip = Strip {
                        a: Panels { start: a.panel(index), ..a },
                        b,
                        steps: terms.len().div_ceil(group),
                        rows: rows.len(),
                        columns: columns.len(),
                        c: c.at(block.start + rows.start, columns.start),
                        c_stride: c.row_stride,
                        mode,
                    };
                    // SAFETY: the panels are as the tile asked, and the strip lies within `c`.
                    unsafe { (tile.run)(&strip) };
                }
            }
        }
    }
}
