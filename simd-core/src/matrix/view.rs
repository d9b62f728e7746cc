//! Shapes, and matrices of any layout.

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
}
