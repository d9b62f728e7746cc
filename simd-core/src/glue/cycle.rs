//! A slice's elements over and over, as a leaf.

use core::mem::MaybeUninit;

use super::cursor::Cursor;
use super::{Leaf, Memory, is_forced};

const TILE_BYTES: usize = 4096;
/// Fewer items do not repay the copies.
const LEAST_ITEMS: usize = 96;
/// A kernel runs this many items, or a multiple, in whole steps.
const STEP: usize = 128;

#[repr(align(64))]
struct Tile([MaybeUninit<u8>; TILE_BYTES]);

/// It shows a kernel its next items as one run in memory: the slice's own, or copies in a tile.
pub struct Cycle<'a, T, K> {
    elements: Cursor<'a, T, K>,
    /// The position of the next item in the slice.
    phase: usize,
    count: usize,
    tile: Tile,
    /// The tile holds this many items of the cycle, from the position `tile_phase` on.
    filled: usize,
    tile_phase: usize,
}

impl<'a, T, K> Cycle<'a, T, K> {
    const CAPACITY: usize = match TILE_BYTES.checked_div(size_of::<T>()) {
        Some(capacity) if align_of::<T>() <= align_of::<Tile>() => capacity,
        _ => 0,
    };

    /// The cycle of a whole slice.
    #[inline(always)]
    pub fn new(elements: Cursor<'a, T, K>) -> Self {
        let count = if elements.shared().size() == 0 { 0 } else { usize::MAX };
        let tile = Tile([MaybeUninit::uninit(); TILE_BYTES]);
        Self { elements, phase: 0, count, tile, filled: 0, tile_phase: 0 }
    }

    #[inline(always)]
    fn length(&self) -> usize {
        self.elements.shared().size() as usize
    }

    /// Brings a long run of the next `wanted` items together, unless there is one. Says whether a
    /// kernel should run.
    #[inline(always)]
    pub fn show(&mut self, wanted: usize) -> bool {
        let (length, shown) = (self.length(), self.shared().size() as usize);
        if shown >= wanted.min(Self::CAPACITY / 2) {
            return true;
        }
        let pays = wanted >= LEAST_ITEMS || is_forced();
        if pays {
            self.fill(wanted, length);
        }
        pays
    }

    #[inline(always)]
    fn fill(&mut self, wanted: usize, length: usize) {
        // A short slice fills the tile once, for every phase.
        let is_short = length <= Self::CAPACITY / 2;
        let first = if is_short { 0 } else { self.phase };
        let total = wanted.saturating_add(if is_short { length } else { 0 }).min(Self::CAPACITY);
        let (slice, tile) =
            (self.elements.shared().at::<T>(0), self.tile.0.as_mut_ptr().cast::<T>());
        let mut filled = 0;
        while filled < total && length > 0 {
            // The end of the slice, then its start, and then the whole rounds so far.
            let (from, available) = match filled {
                0 => (slice.wrapping_add(first), length - first),
                _ if filled < length => (slice, first),
                _ => (tile, filled),
            };
            let count = available.min(total - filled);
            // SAFETY: `from` has that many elements, and the tile has room for them after those
            // that it holds. The copies are only read as numbers.
            unsafe { core::ptr::copy_nonoverlapping(from, tile.add(filled), count) };
            filled += count;
        }
        (self.filled, self.tile_phase) = (filled, first);
    }

    /// The longest run in memory that begins with the next item.
    #[inline(always)]
    pub fn shared(&self) -> Memory<'_, T> {
        let own = self.length() - self.phase;
        let skipped = match self.phase.checked_sub(self.tile_phase) {
            Some(ahead) => ahead,
            None => self.phase + (self.length() - self.tile_phase),
        };
        match self.filled.saturating_sub(skipped) {
            copied if copied > own => {
                let tile = self.tile.0.as_ptr().cast::<T>().cast_mut();
                Memory::from_parts(tile.wrapping_add(skipped), copied)
            }
            _ => Memory::from_parts(self.elements.shared().at(self.phase as u64), own),
        }
    }

    /// The position of the next item in that run.
    #[inline(always)]
    pub fn first(&self) -> u64 {
        0
    }

    /// The distance between items.
    #[inline(always)]
    pub fn step(&self) -> u64 {
        1
    }
}

/// Only the user's own iterator yields the items.
impl<T, K> Iterator for Cycle<'_, T, K> {
    type Item = core::convert::Infallible;

    fn next(&mut self) -> Option<Self::Item> {
        None
    }
}

impl<T, K> Leaf for Cycle<'_, T, K> {
    #[inline(always)]
    fn remaining(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn uniform(&self) -> usize {
        let shown = self.shared().size() as usize;
        self.count.min(if shown > STEP && self.filled == Self::CAPACITY {
            shown - shown % STEP
        } else {
            shown
        })
    }

    #[inline(always)]
    fn advance(&mut self, count: usize) {
        if let Some(ahead) = count.checked_rem(self.length()) {
            let left = self.length() - self.phase;
            self.phase = if ahead < left { self.phase + ahead } else { ahead - left };
        }
        if self.count != usize::MAX {
            self.count = self.count.saturating_sub(count);
        }
    }

    #[inline(always)]
    fn truncate(&mut self, count: usize) {
        self.count = self.count.min(count);
    }

    fn thin(&mut self, _: usize) {
        unreachable!("the macro refuses `step_by` after `cycle`")
    }

    fn reverse(&mut self) {
        unreachable!("a cycle has no end")
    }
}
