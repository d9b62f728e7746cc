//! What a tile kernel asks of the shared code, and what it gets.

use super::pack::{Layout, Packer};
use crate::Target;
use crate::matrix::Mode;

/// A kernel that keeps a rectangle of sums in registers while it steps through the depth.
pub(super) struct Tile<A, B, C> {
    pub variant: Target,
    /// Its panels of `a` have as many lanes as it has rows.
    pub a: Packer<A>,
    /// Its panels of `b` have as many lanes as it has columns.
    pub b: Packer<B>,
    /// Whether it takes any strides, so that an operand which needs no conversion needs no packing.
    pub reads_in_place: bool,
    /// How much of `b` to pack at once. It should stay in the level 2 cache.
    pub block_bytes: usize,
    pub run: unsafe fn(&Strip<C>),
}

/// Half of a typical core's level 2 cache, or less.
pub(super) const CORE_BLOCK_BYTES: usize = 256 << 10;

/// Where a kernel finds an operand. Strides count bytes.
#[derive(Clone, Copy)]
pub(super) struct Panels {
    pub start: *const u8,
    pub lane_stride: isize,
    pub step_stride: isize,
    pub panel_stride: isize,
    /// Whether there is something to read in the lanes of the last panel that lie past the matrix.
    pub is_padded: bool,
}

impl Panels {
    #[inline(always)]
    pub fn packed(start: *const u8, layout: &Layout, steps: usize) -> Self {
        Self {
            start,
            lane_stride: layout.unit as isize,
            step_stride: layout.step_bytes() as isize,
            panel_stride: (layout.step_bytes() * steps) as isize,
            is_padded: true,
        }
    }

    #[inline(always)]
    pub fn panel(&self, index: usize) -> *const u8 {
        self.start.wrapping_offset(self.panel_stride.wrapping_mul(index as isize))
    }
}

/// One call of a kernel: a panel of `a` times a row of panels of `b`. No count is zero.
#[derive(Clone, Copy)]
pub(super) struct Strip<C> {
    pub a: Panels,
    pub b: Panels,
    pub steps: usize,
    /// At most the tile's rows.
    pub rows: usize,
    pub columns: usize,
    /// The output, whose rows are contiguous.
    pub c: *mut C,
    /// Counts elements.
    pub c_stride: isize,
    pub mode: Mode<C>,
}
