//! Matrix products, which generated code calls for the loop nests that are contractions.
//!
//! Nearly all of it is generic over the elements, so only a crate that has such a nest compiles it,
//! and only for its own types.

mod distances;
mod element;
mod negated;
mod scratch;
#[cfg(all(
    target_pointer_width = "64",
    target_endian = "little",
    any(
        all(target_arch = "aarch64", target_feature = "neon"),
        all(target_arch = "x86_64", target_feature = "sse2"),
    ),
))]
mod simd;
mod view;

/// Where no target can run, every product is a scalar one.
#[cfg(not(all(
    target_pointer_width = "64",
    target_endian = "little",
    any(
        all(target_arch = "aarch64", target_feature = "neon"),
        all(target_arch = "x86_64", target_feature = "sse2"),
    ),
)))]
mod simd {
    use super::{Factor, Product, Sum, Target, distances, sum_scalar};

    pub(super) unsafe fn multiply<A: Factor<C>, B: Factor<C>, C: Sum>(
        _: Target,
        product: &Product<A, B, C>,
    ) {
        // SAFETY: the caller's promise.
        unsafe { sum_scalar(product, C::times) }
    }

    pub(super) unsafe fn sum_distances<const SQUARED: bool, A: Factor<C>, B: Factor<C>, C: Sum>(
        _: Target,
        product: &Product<A, B, C>,
    ) {
        // SAFETY: the caller's promise.
        unsafe { sum_scalar(product, distances::term::<SQUARED, C>) }
    }
}

use core::ops::Range;
use core::slice;

pub use distances::{has_many_pairs, sum_distances};
pub use element::{Bf16, E4M3, E5M2, F16, Factor, Sum};
pub use negated::multiply_negated;
use scratch::{STACK_BYTES, with_scratch};
pub use view::{Matrix, Mode, Shape};
use view::{Product, pieces};

use crate::Target;
use crate::dispatch::is_forced;

/// Up to this many rows or columns, a product is that many matrix-vector products.
const FEW: usize = 4;

/// The most that one [`Block`] holds.
const BLOCK_BYTES: usize = 256 << 10;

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

/// A product of fewer terms than this does not repay a call of this module.
pub const LEAST_WORK: usize = 256;

/// Whether the nest is fastest as it was written. If the right operand has dense rows, lanes across
/// four of its columns pay however small it is.
#[inline(always)]
pub fn is_tiny(Shape { m, n, k }: Shape, has_dense_rows: bool) -> bool {
    m.saturating_mul(n).saturating_mul(k) < LEAST_WORK
        && !(has_dense_rows && n >= 4)
        && !is_forced()
}

/// Whether to call this module. With little work or two tiny dimensions, the nest's own loops are faster.
#[inline(always)]
pub fn is_worthwhile(Shape { m, n, k }: Shape) -> bool {
    let (middle, least) = (m.max(n).min(k).max(m.min(n)), m.min(n).min(k));
    (m.saturating_mul(n).saturating_mul(k) >= LEAST_WORK && middle.saturating_mul(least) >= 16)
        || is_forced()
}

/// Computes `c = start + a · b`, where `mode` gives the start, with the best kernel of `target` or
/// of a target that it implies.
///
/// # Safety
///
/// The CPU runs `target`. Every element of `a` (`m` × `k`) and `b` (`k` × `n`) can be read, and
/// every element of `c` (`m` × `n`) written. Those of `c` are distinct and overlap neither operand.
#[inline]
pub unsafe fn multiply<A: Factor<C>, B: Factor<C>, C: Sum>(
    target: Target,
    shape: Shape,
    a: Matrix<A>,
    b: Matrix<B>,
    c: Matrix<C>,
    mode: Mode<C>,
) {
    if shape.m == 0 || shape.n == 0 {
        return;
    }
    let product = Product { shape, a, b, c, mode };
    // SAFETY: the caller's promise.
    unsafe {
        if target == Target::Scalar || shape.k == 0 {
            sum_scalar(&product, C::times);
        } else {
            simd::multiply(target, &product);
        }
    }
}

/// [`multiply`], [`multiply_negated`] or [`sum_distances`].
type Multiply<A, B, C> = unsafe fn(Target, Shape, Matrix<A>, Matrix<B>, Matrix<C>, Mode<C>);

/// Has `multiply` compute a product, with sums that start from [`Sum::IDENTITY`], and hands each
/// part of it to `finish` once, in no set order.
///
/// # Safety
///
/// As for [`multiply`]. `finish` writes to neither operand.
pub unsafe fn multiply_blocks<A: Factor<C>, B: Factor<C>, C: Sum>(
    multiply: Multiply<A, B, C>,
    target: Target,
    Shape { m, n, k }: Shape,
    a: Matrix<A>,
    b: Matrix<B>,
    finish: &mut dyn FnMut(Block<'_, C>),
) {
    if m == 0 || n == 0 {
        return;
    }
    // Each block packs its operands anew, so it should be large and square. Vectors pack nothing.
    let limit = if m.min(n) <= FEW { STACK_BYTES } else { BLOCK_BYTES };
    let wanted = m.saturating_mul(n).saturating_mul(size_of::<C>());
    with_scratch(wanted.min(limit), &mut |scratch, bytes| {
        let (sums, room) = (scratch.cast::<C>(), bytes / size_of::<C>());
        let (height, width) = if wanted == bytes {
            (m, n)
        } else {
            let width = 1 << (room / m).max(room.isqrt()).ilog2();
            (room / n.min(width), width)
        };
        for columns in pieces(n, width) {
            for rows in pieces(m, height) {
                let shape = Shape { m: rows.len(), n: columns.len(), k };
                let (a, b) = (a.offset(rows.start, 0), b.offset(0, columns.start));
                let c = Matrix::new(sums, shape.n as isize, 1);
                // SAFETY: these are parts of the caller's operands. The block fits the scratch
                // memory, and the product initialises all of it.
                let sums = unsafe {
                    multiply(target, shape, a, b, c, Mode::Overwrite(C::IDENTITY));
                    slice::from_raw_parts(sums, shape.m * shape.n)
                };
                finish(Block { rows, columns: columns.clone(), sums });
            }
        }
    });
}

#[cold]
unsafe fn sum_scalar<A: Factor<C>, B: Factor<C>, C: Sum>(
    product: &Product<A, B, C>,
    term: impl Fn(C, C) -> C,
) {
    let Product { shape, a, b, c, mode } = *product;
    for i in 0..shape.m {
        for j in 0..shape.n {
            // SAFETY: the indices are within the shape.
            let term = |p| unsafe { term((*a.at(i, p)).widen(), (*b.at(p, j)).widen()) };
            // SAFETY: likewise.
            unsafe { mode.store(c.at(i, j), (0..shape.k).map(term).fold(mode.start(), C::plus)) };
        }
    }
}
