//! The instructions of block sums, on fixed-width targets.

use super::{Lanes, Reg};
use crate::ir::StreamId;

/// An instruction whose lanes are not one for each iteration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PieceInst {
    /// Fills each block with `size` bytes, over and over.
    Load {
        /// Where from.
        stream: StreamId,
        /// A power of two, up to a block.
        size: usize,
        /// For the first two blocks: an iteration of the step, and the bytes from its position. Any
        /// others follow at the same distance.
        places: [(Lanes, i64); 2],
    },
    /// Adds to each `i32` lane the products of its signed bytes in `rows` and those of one lane of
    /// `words` (SDOT by element).
    DotWithWord {
        /// The accumulator.
        total: Reg,
        /// A factor.
        rows: Reg,
        /// The other factor.
        words: Reg,
        /// Its lane.
        word: u32,
    },
    /// Adds to `i32` lane `2i + j` the products of the signed bytes in half `i` of the second
    /// register and half `j` of the third (SMMLA).
    DotHalves(Reg, Reg, Reg),
}

impl PieceInst {
    /// Where a block of a [`PieceInst::Load`] comes from.
    pub fn place([first, second]: [(Lanes, i64); 2], block: usize) -> (Lanes, i64) {
        let iteration = first.0.0 + block as u32 * (second.0.0 - first.0.0);
        (Lanes(iteration), first.1 + block as i64 * (second.1 - first.1))
    }

    pub(super) fn visit_operands(self, visit: &mut dyn FnMut(Reg)) {
        match self {
            Self::Load { .. } => {}
            Self::DotWithWord { total, rows: a, words: b, .. } | Self::DotHalves(total, a, b) => {
                [total, a, b].into_iter().for_each(visit)
            }
        }
    }
}
