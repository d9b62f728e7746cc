//! Products that are subtracted.
//!
//! `start - Σ ab` is not the sum of `start` and each `-ab`: where the terms cancel, it leaves a
//! start of −0 negative. So the smaller operand is negated, and the products are added.

use core::ops::Neg;

use super::scratch::with_scratch;
use super::view::{Product, pieces};
use super::{BLOCK_BYTES, Factor, Matrix, Mode, Shape, Sum, multiply};
use crate::Target;

/// Computes `c = start + (-a) · b`.
///
/// # Safety
///
/// As for [`multiply`].
pub unsafe fn multiply_negated<A: Factor<C>, B: Factor<C>, C: Sum + Neg<Output = C>>(
    target: Target,
    shape: Shape,
    a: Matrix<A>,
    b: Matrix<B>,
    c: Matrix<C>,
    mode: Mode<C>,
) {
    let product = Product { shape, a, b, c, mode };
    // SAFETY: the caller's promise holds for the transposed product too.
    unsafe {
        if shape.m == 0 || shape.n == 0 || shape.k == 0 {
            multiply(target, shape, a, b, c, mode);
        } else if shape.m <= shape.n {
            negate_left(target, &product);
        } else {
            negate_left(target, &product.transposed());
        }
    }
}

/// Takes a product that has no empty dimension.
unsafe fn negate_left<A: Factor<C>, B: Factor<C>, C: Sum + Neg<Output = C>>(
    target: Target,
    &Product { shape: Shape { m, n, k }, a, b, c, mode }: &Product<A, B, C>,
) {
    let wanted = m.saturating_mul(k).saturating_mul(size_of::<C>());
    with_scratch(wanted.min(BLOCK_BYTES), &mut |scratch, bytes| {
        let room = bytes / size_of::<C>();
        let depth = k.min((room / m).max(room.isqrt()));
        for terms in pieces(k, depth) {
            let mode = if terms.start == 0 { mode } else { Mode::Accumulate };
            for rows in pieces(m, room / depth) {
                let shape = Shape { m: rows.len(), n, k: terms.len() };
                let (a, b) = (a.offset(rows.start, terms.start), b.offset(terms.start, 0));
                // SAFETY: these are parts of the caller's matrices, and the copy fits the scratch
                // memory.
                unsafe {
                    let a = if a.row_stride == 1 && a.column_stride != 1 {
                        negated(a.transposed(), [shape.k, shape.m], scratch.cast()).transposed()
                    } else {
                        negated(a, [shape.m, shape.k], scratch.cast())
                    };
                    multiply::<C, B, C>(target, shape, a, b, c.offset(rows.start, 0), mode);
                }
            }
        }
    });
}

/// Writes `-from` to `to`, row after row.
unsafe fn negated<A: Factor<C>, C: Sum + Neg<Output = C>>(
    from: Matrix<A>,
    [rows, columns]: [usize; 2],
    to: *mut C,
) -> Matrix<C> {
    let to = Matrix::new(to, columns as isize, 1);
    for row in 0..rows {
        for column in 0..columns {
            // SAFETY: the caller has these elements, and room for their copies.
            unsafe { *to.at(row, column) = -(*from.at(row, column)).widen() };
        }
    }
    to
}
