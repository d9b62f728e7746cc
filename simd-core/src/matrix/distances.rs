//! Distances between all pairs of rows and columns, which take the tiles of a product.

use super::{Factor, Matrix, Mode, Product, Shape, Sum, simd, sum_scalar};
use crate::Target;
use crate::dispatch::is_forced;

/// With fewer rows or columns, one pair at a time is as quick.
const LEAST_SIDE: usize = 6;

/// Whether [`sum_distances`] repays its packing.
#[inline(always)]
pub fn has_many_pairs(Shape { m, n, .. }: Shape) -> bool {
    m.min(n) >= LEAST_SIDE || is_forced()
}

/// As [`multiply`](super::multiply) for float sums, but each term is the distance of two elements,
/// or its square.
///
/// # Safety
///
/// As for `multiply`.
#[inline]
pub unsafe fn sum_distances<const SQUARED: bool, A: Factor<C>, B: Factor<C>, C: Sum>(
    target: Target,
    shape: Shape,
    a: Matrix<A>,
    b: Matrix<B>,
    c: Matrix<C>,
    mode: Mode<C>,
) {
    let product = Product { shape, a, b, c, mode };
    // SAFETY: the caller's promise.
    unsafe {
        if target == Target::Scalar || shape.m.min(shape.n).min(shape.k) == 0 {
            sum_scalar(&product, term::<SQUARED, C>);
        } else {
            simd::sum_distances::<SQUARED, A, B, C>(target, &product);
        }
    }
}

pub(super) fn term<const SQUARED: bool, C: Sum>(a: C, b: C) -> C {
    let distance = a.distance(b);
    if SQUARED { distance.times(distance) } else { distance }
}
