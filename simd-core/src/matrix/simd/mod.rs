//! Products in vector code.
//!
//! `matvec` multiplies by a few vectors, straight from the operands. Any other product goes to
//! `blocking`, which cuts it up, has `pack` lay the pieces out, and runs a `tile` over them. `arch`
//! holds what differs between instruction sets, and chooses the kernels.

/// Whether the formats of some element types match a pattern. As a constant condition, it keeps the
/// branch that is not taken from being compiled at all, in debug builds too.
macro_rules! is {
    ($($element:ty),+ => $pattern:pat) => {
        const {
            use crate::matrix::element::Format::*;
            matches!(($(<$element>::FORMAT),+), $pattern)
        }
    };
}

/// A `match` on the formats of some element types, made of [`is!`].
macro_rules! by_format {
    ($($element:ty),+; _ => $otherwise:expr $(,)?) => { $otherwise };
    ($($element:ty),+; $pattern:pat => $value:expr, $($rest:tt)+) => {
        if is!($($element),+ => $pattern) { $value } else { by_format!($($element),+; $($rest)+) }
    };
}

/// `for index in 0..end`, for the innermost loops. In a debug build, a step of a range costs more
/// than the instruction that the loop is there for.
macro_rules! repeat {
    ($index:ident, $end:expr, $body:block) => {{
        let mut $index = 0;
        while $index < $end {
            $body
            $index += 1;
        }
    }};
}

#[cfg_attr(target_arch = "aarch64", path = "aarch64/mod.rs")]
#[cfg_attr(target_arch = "x86_64", path = "avx2.rs")]
#[expect(clippy::missing_transmute_annotations, reason = "intrinsics name the lane types")]
mod arch;
#[cfg(target_arch = "x86_64")]
#[expect(clippy::missing_transmute_annotations, reason = "intrinsics name the lane types")]
mod avx512;
mod blocking;
mod distances;
mod fixed;
mod lanes;
mod matvec;
mod pack;
mod tile;

pub(super) use distances::sum_distances;
use matvec::Kernels;

use super::{FEW, Factor, Multiply, Product, Shape, Sum, multiply_blocks};
use crate::Target;
use crate::dispatch::record;

/// Takes a product that has no empty dimension.
pub(super) unsafe fn multiply<A: Factor<C>, B: Factor<C>, C: Sum>(
    target: Target,
    product: &Product<A, B, C>,
) {
    let Product { shape: Shape { m, n, .. }, c, .. } = *product;
    // Kernels take vectors as rows of `a`, and write along rows of `c`.
    let vectors_are_in_b = n <= FEW && (m > FEW || n == 1);
    // SAFETY: the caller's promise holds for the transposed product too.
    unsafe {
        if vectors_are_in_b && try_vectors(target, &product.transposed())
            || m <= FEW && try_vectors(target, product)
        {
            return;
        }
        if c.column_stride == 1 || n == 1 {
            run_tile(target, product);
        } else if c.row_stride == 1 {
            run_tile(target, &product.transposed());
        } else {
            scatter(super::multiply, target, product);
        }
    }
}

/// Computes a product of [`FEW`] rows without packing, if its layout and size allow.
#[inline]
unsafe fn try_vectors<A: Factor<C>, B: Factor<C>, C: Sum>(
    target: Target,
    product: &Product<A, B, C>,
) -> bool {
    let Product { shape, b, c, .. } = *product;
    let Kernels { dots, rows } = arch::matvec::<A, B, C>(target);
    // A tile loads each register of `b` once for all rows, but converts nothing.
    let tile_is_better = shape.m > 2 && size_of::<A>() + size_of::<B>() == 2 * size_of::<C>();
    // SAFETY: the caller's promise, and the conditions that each kernel adds are checked here.
    unsafe {
        if b.row_stride == 1 && shape.k >= dots.least {
            (dots.run)(product);
            note(dots.variant, shape);
        } else if b.column_stride != 1 || shape.n < rows.least {
            return false;
        } else if c.column_stride != 1 {
            scatter(super::multiply, target, product);
        } else if tile_is_better {
            run_tile(arch::BASELINE, product);
        } else {
            (rows.run)(product);
            note(rows.variant, shape);
        }
    }
    true
}

/// For an output whose rows are contiguous.
#[inline(never)]
unsafe fn run_tile<A: Factor<C>, B: Factor<C>, C: Sum>(target: Target, product: &Product<A, B, C>) {
    let tile = arch::tile::<A, B, C>(target, product.shape);
    #[cfg(target_arch = "aarch64")]
    let _flags = matches!(tile.variant, Target::Sme | Target::Sme2).then(arch::SavedFlags::new);
    // SAFETY: the caller's promise, and the tile is one that `target` runs.
    unsafe { blocking::multiply(&tile, product) };
    note(tile.variant, product.shape);
}

#[inline(always)]
fn note(variant: Target, Shape { m, n, k }: Shape) {
    record(variant, m.saturating_mul(n).saturating_mul(k));
}

/// For an output whose rows are not contiguous.
#[inline(never)]
unsafe fn scatter<A: Factor<C>, B: Factor<C>, C: Sum>(
    multiply: Multiply<A, B, C>,
    target: Target,
    product: &Product<A, B, C>,
) {
    let Product { shape, a, b, c, mode } = *product;
    // SAFETY: the caller's promise, and blocks lie within the shape.
    unsafe {
        multiply_blocks(multiply, target, shape, a, b, &mut |block| {
            for (i, sums) in block.rows.zip(block.sums.chunks(block.columns.len())) {
                for (j, &sum) in block.columns.clone().zip(sums) {
                    mode.store(c.at(i, j), mode.start().plus(sum));
                }
            }
        });
    }
}
