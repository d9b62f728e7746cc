//! Products of a few vectors, the rows of `a`, with a matrix `b`.
//!
//! Each element of `b` is used too few times to repay packing, so it is converted in registers.

mod dots;
mod rows;

use core::marker::PhantomData;

pub(super) use dots::FourDots;
pub(super) use rows::AddRows;

use crate::Target;
use crate::matrix::{Factor, Product, Sum};

/// How much of `b` one vector goes through before the next does, while it is in the level 1 cache.
const REUSED_BYTES: usize = 16 << 10;

pub(super) struct Kernel<A, B, C> {
    pub variant: Target,
    /// The least length of the contiguous columns or rows of `b`.
    pub least: usize,
    pub run: unsafe fn(&Product<A, B, C>),
}

impl<A: Factor<C>, B: Factor<C>, C: Sum> Kernel<A, B, C> {
    #[inline(always)]
    pub fn dots<D: FourDots<A, B, C>>(variant: Target) -> Self {
        Self { variant, least: D::LEAST_DEPTH, run: dots::multiply::<D, A, B, C> }
    }
}

/// A kernel for each layout.
pub(super) struct Kernels<A, B, C> {
    /// For a `b` whose columns are contiguous: takes dot products with them.
    pub dots: Kernel<A, B, C>,
    /// For a `b` and a `c` whose rows are contiguous: adds up the scaled rows of `b`.
    pub rows: Kernel<A, B, C>,
}

impl<A: Factor<C>, B: Factor<C>, C: Sum> Kernels<A, B, C> {
    #[inline(always)]
    pub fn new<K: FourDots<A, B, C> + AddRows<C>>(variant: Target) -> Self {
        Self::from_parts::<K, K>(variant)
    }

    #[inline(always)]
    pub fn from_parts<D: FourDots<A, B, C>, R: AddRows<C>>(variant: Target) -> Self {
        let rows = Kernel {
            variant,
            least: super::lanes::count::<R::Lane>(),
            run: rows::multiply::<R, A, B, C>,
        };
        Self { dots: Kernel::dots::<D>(variant), rows }
    }
}

/// The kernels of an instruction that multiplies two registers of `L`, lane by lane.
pub(super) struct Lanewise<I, L>(PhantomData<(I, L)>);
