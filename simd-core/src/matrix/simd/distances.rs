//! The tile of distances, for floats.

use core::marker::PhantomData;

use super::arch::{self, BASELINE, Vector};
use super::fixed::{self, Outer};
use super::lanes::{Instruction, read, splat};
use super::{blocking, note, scatter};
use crate::Target;
use crate::matrix::{self, Factor, Product, Sum};

pub(super) struct Distance<const SQUARED: bool, C>(PhantomData<C>);

impl<const SQUARED: bool, C: Sum> Instruction for Distance<SQUARED, C> {
    type Left = Vector;
    type Right = Vector;

    #[inline(always)]
    unsafe fn multiply_add(sums: Vector, a: Vector, b: Vector) -> Vector {
        // SAFETY: the caller's promise.
        unsafe { arch::add_distance::<SQUARED, C>(sums, a, b) }
    }
}

impl<const SQUARED: bool, C: Sum> Outer for Distance<SQUARED, C> {
    #[inline(always)]
    unsafe fn left(from: *const u8, _: bool) -> Vector {
        // SAFETY: the caller's promise.
        unsafe { splat(read::<C>(from)) }
    }
}

/// Takes a shape that has no empty dimension.
pub(in crate::matrix) unsafe fn sum_distances<
    const SQUARED: bool,
    A: Factor<C>,
    B: Factor<C>,
    C: Sum,
>(
    target: Target,
    product: &Product<A, B, C>,
) {
    // SAFETY: the caller's promise holds for the transposed sums too, as a distance is symmetric.
    unsafe {
        if product.c.column_stride == 1 || product.shape.n == 1 {
            run_tile::<SQUARED, A, B, C>(target, product);
        } else if product.c.row_stride == 1 {
            run_tile::<SQUARED, B, A, C>(target, &product.transposed());
        } else {
            scatter(matrix::sum_distances::<SQUARED, A, B, C>, target, product);
        }
    }
}

#[inline(never)]
unsafe fn run_tile<const SQUARED: bool, A: Factor<C>, B: Factor<C>, C: Sum>(
    _target: Target,
    product: &Product<A, B, C>,
) {
    const { assert!(!is!(C => I32), "only floats have this tile") };
    let tile = fixed::tile::<Distance<SQUARED, C>, C, 1, A, B, C>(BASELINE);
    #[cfg(target_arch = "x86_64")]
    let tile = match super::avx512::serves(_target, product.shape) {
        true => super::avx512::distance_tile::<SQUARED, A, B, C>(),
        false => tile,
    };
    // SAFETY: the caller's promise, and the tile is one that the target runs.
    unsafe { blocking::multiply(&tile, product) };
    note(tile.variant, product.shape);
}
