//! Matrix products, which generated code calls for the loop nests that are contractions.

mod element;
mod view;

use core::ops::Range;

pub use element::{Bf16, E4M3, E5M2, F16, Factor, Sum};
pub use view::{Matrix, Shape};

use crate::Target;
use crate::dispatch::{is_forced, record};

/// What each sum of a product starts from.
#[derive(Clone, Copy, Debug)]
pub enum Mode<C> {
    /// This value. The output is not read.
    Overwrite(C),
    /// The element of the output.
    Accumulate,
}

/// A finished rectangle of a product.
#[derive(Debug)]
pub struct Block<'a, C> {
    /// Its rows in the product. Never empty.
    pub rows: Range<usize>,
    /// Its columns in the product. Never empty.
    pub columns: Range<usize>,
    /// Its sums, row after row with no gaps.
    pub sums: &'a [C],
}

/// Whether to call this module. Below this size the nest's own loops are faster.
#[inline(always)]
pub fn is_worthwhile(Shape { m, n, k }: Shape) -> bool {
    m.saturating_mul(n).saturating_mul(k) >= 256 || is_forced()
}

/// Computes `c = start + a · b`, where `mode` gives the start.
///
/// # Safety
///
/// The CPU runs `target`. Every element of `a` (`m` × `k`) and `b` (`k` × `n`) can be read, and every
/// element of `c` (`m` × `n`) written. Those of `c` are distinct and overlap neither operand.
pub unsafe fn multiply<A: Factor<C>, B: Factor<C>, C: Sum>(
    _target: Target,
    shape: Shape,
    a: Matrix<A>,
    b: Matrix<B>,
    c: Matrix<C>,
    mode: Mode<C>,
) {
    for (i, j) in (0..shape.m).flat_map(|i| (0..shape.n).map(move |j| (i, j))) {
        // SAFETY: the indices are within the shape.
        unsafe {
            let start = if let Mode::Overwrite(start) = mode { start } else { *c.at(i, j) };
            *c.at(i, j) = (0..shape.k).fold(start, |sum, p| {
                sum.plus_product((*a.at(i, p)).widen(), (*b.at(p, j)).widen())
            });
        }
    }
    record(Target::Scalar, shape.m.saturating_mul(shape.n).saturating_mul(shape.k));
}

/// Computes `a · b`, with sums that start from [`Sum::IDENTITY`], and hands each part of it to
/// `finish` once, in no set order.
///
/// # Safety
///
/// As for [`multiply`]. `finish` writes to neither operand.
pub unsafe fn multiply_blocks<A: Factor<C>, B: Factor<C>, C: Sum>(
    target: Target,
    shape: Shape,
    a: Matrix<A>,
    b: Matrix<B>,
    finish: &mut dyn FnMut(Block<'_, C>),
) {
    for (i, j) in (0..shape.m).flat_map(|i| (0..shape.n).map(move |j| (i, j))) {
        let mut sums = [C::IDENTITY];
        let (a, b) = (Matrix { start: a.at(i, 0), ..a }, Matrix { start: b.at(0, j), ..b });
        let c = Matrix::new(sums.as_mut_ptr(), 1, 1);
        // SAFETY: one row and one column of the caller's operands, and a local output.
        unsafe { multiply(target, Shape { m: 1, n: 1, ..shape }, a, b, c, Mode::Accumulate) };
        finish(Block { rows: i..i + 1, columns: j..j + 1, sums: &sums });
    }
}
