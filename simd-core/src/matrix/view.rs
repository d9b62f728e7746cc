//! Shapes, matrices of any layout, and the products that they make up.

use core::ops::Range;

use super::Sum;

/// The sizes in a product of an `m` × `k` and a `k` × `n` matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The rows of the product.
    pub m: usize,
    /// The columns of the product.
    pub n: usize,
    /// The terms in each of its sums.
    pub k: usize,
}

/// Where the elements of a matrix are. Strides count elements, and may be negative or zero.
#[derive(Clone, Copy, Debug)]
pub struct Matrix<T> {
    pub(super) start: *mut T,
    pub(super) row_stride: isize,
    pub(super) column_stride: isize,
}

impl<T> Matrix<T> {
    /// Element `(i, j)` is at `start + i * row_stride + j * column_stride`.
    ///
    /// For an output, `start` must come from a pointer that allows writes.
    #[inline(always)]
    pub const fn new(start: *const T, row_stride: isize, column_stride: isize) -> Self {
        Self { start: start.cast_mut(), row_stride, column_stride }
    }

    #[inline(always)]
    pub(super) fn at(&self, row: usize, column: usize) -> *mut T {
        let down = (row as isize).wrapping_mul(self.row_stride);
        let across = (column as isize).wrapping_mul(self.column_stride);
        self.start.wrapping_offset(down.wrapping_add(across))
    }

    /// The matrix that starts at this element.
    #[inline(always)]
    pub(super) fn offset(&self, row: usize, column: usize) -> Self {
        Self::new(self.at(row, column), self.row_stride, self.column_stride)
    }

    #[inline(always)]
    pub(super) fn transposed(&self) -> Self {
        Self::new(self.start, self.column_stride, self.row_stride)
    }
}

/// What each sum of a product starts from.
#[derive(Clone, Copy, Debug)]
pub enum Mode<C> {
    /// This value. The output is not read.
    Overwrite(C),
    /// The element of the output.
    Accumulate,
}

impl<C: Sum> Mode<C> {
    /// What accumulators hold before their first term.
    #[inline(always)]
    pub(super) fn start(self) -> C {
        if let Self::Overwrite(start) = self { start } else { C::IDENTITY }
    }

    /// Writes out an accumulator that began as [`Self::start`].
    #[inline(always)]
    pub(super) unsafe fn store(self, output: *mut C, sum: C) {
        // SAFETY: the caller passes an element of the output.
        unsafe { *output = if let Self::Accumulate = self { (*output).plus(sum) } else { sum } }
    }
}

/// `c = start + a · b`. A function that takes one is unsafe, and needs what
/// [`multiply`](super::multiply) needs.
#[derive(Clone, Copy)]
pub(super) struct Product<A, B, C> {
    pub shape: Shape,
    pub a: Matrix<A>,
    pub b: Matrix<B>,
    pub c: Matrix<C>,
    pub mode: Mode<C>,
}

impl<A, B, C: Copy> Product<A, B, C> {
    /// The same sums, as `cᵀ = start + bᵀ · aᵀ`.
    #[inline(always)]
    pub fn transposed(&self) -> Product<B, A, C> {
        let Self { shape: Shape { m, n, k }, a, b, c, mode } = self;
        let shape = Shape { m: *n, n: *m, k: *k };
        Product { shape, a: b.transposed(), b: a.transposed(), c: c.transposed(), mode: *mode }
    }
}

/// `0..length`, in pieces of at most `most`, which is not zero.
#[inline(always)]
pub(super) fn pieces(length: usize, most: usize) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    core::iter::from_fn(move || {
        let start = end;
        end += most.min(length - start);
        (start < end).then_some(start..end)
    })
}
