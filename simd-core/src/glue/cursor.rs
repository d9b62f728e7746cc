//! Slices as leaves.

use core::marker::PhantomData;
use core::slice;

use super::Memory;
use super::resume::{Leaf, stay_scalar};

/// Items of kind `K` at evenly spaced positions of a slice.
///
/// Each of the `count` positions from `first` on is in bounds. Mutable items never overlap.
pub struct Cursor<'a, T, K> {
    start: *mut T,
    len: usize,
    first: usize,
    /// Wrapping, so that it can be negative.
    step: usize,
    /// The length of a piece.
    width: usize,
    /// Whether the slice's end may cut the last piece short.
    is_ragged: bool,
    count: usize,
    kind: PhantomData<(&'a [T], K)>,
}

/// What a cursor yields.
pub trait Kind<'a, T> {
    /// The item.
    type Item;

    /// # Safety
    ///
    /// The elements are borrowed for `'a` as the item needs, and no other item borrows them mutably.
    unsafe fn item(start: *mut T, width: usize) -> Self::Item;
}

/// A kind of cursor that may write.
#[diagnostic::on_unimplemented(
    message = "`#[vectorize]` took this for a write through a mutable reference"
)]
pub trait Mutable {}

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident: $($bound:path)?, $item:ty = |$start:ident, $width:pat_param| $make:expr;)*) => {$(
        $(#[$doc])*
        pub struct $kind;

        impl<'a, T: 'a $(+ $bound)?> Kind<'a, T> for $kind {
            type Item = $item;

            #[inline(always)]
            unsafe fn item($start: *mut T, $width: usize) -> $item {
                // SAFETY: the caller's promise.
                unsafe { $make }
            }
        }
    )*};
}

kinds! {
    /// Yields copies.
    Copies: Copy, T = |start, _| *start;
    /// Yields references.
    Shared: , &'a T = |start, _| &*start;
    /// Yields mutable references.
    Exclusive: , &'a mut T = |start, _| &mut *start;
    /// Yields sub-slices.
    Pieces: , &'a [T] = |start, width| slice::from_raw_parts(start, width);
    /// Yields mutable sub-slices.
    PiecesMut: , &'a mut [T] = |start, width| slice::from_raw_parts_mut(start, width);
}

impl Mutable for Exclusive {}
impl Mutable for PiecesMut {}

impl<T, K> Cursor<'_, T, K> {
    #[inline(always)]
    fn new(slice: *mut [T], step: usize, width: usize, count: usize) -> Self {
        Self {
            start: slice.cast(),
            len: slice.len(),
            first: 0,
            step,
            width,
            is_ragged: false,
            count,
            kind: PhantomData,
        }
    }

    #[inline(always)]
    fn over(slice: *const [T]) -> Self {
        Self::new(slice.cast_mut(), 1, 1, slice.len())
    }

    /// The position of the next item.
    #[inline(always)]
    pub fn first(&self) -> u64 {
        self.first as u64
    }

    /// The signed distance between items.
    #[inline(always)]
    pub fn step(&self) -> u64 {
        self.step as isize as u64
    }

    /// The length of a piece.
    #[inline(always)]
    pub fn width(&self) -> u64 {
        self.width as u64
    }

    /// The whole slice, for reading.
    #[inline(always)]
    pub fn shared(&self) -> Memory<'_, T> {
        Memory::from_parts(self.start, self.len)
    }

    /// The whole slice, for writing.
    #[inline(always)]
    pub fn exclusive(&mut self) -> Memory<'_, T>
    where
        K: Mutable,
    {
        self.shared()
    }
}

impl<'a, T, K, const N: usize> Cursor<'a, [T; N], K> {
    /// The elements of all the arrays, and how many each has. No adapter has moved it yet.
    #[inline(always)]
    pub fn flattened(self) -> (Cursor<'a, T, K>, usize) {
        let len = self.len.saturating_mul(N);
        (Cursor::new(core::ptr::slice_from_raw_parts_mut(self.start.cast(), len), 1, 1, len), N)
    }
}

impl<'a, T, K: Kind<'a, T>> Iterator for Cursor<'a, T, K> {
    type Item = K::Item;

    #[inline(always)]
    fn next(&mut self) -> Option<K::Item> {
        if self.count == 0 {
            return None;
        }
        stay_scalar();
        let (position, room) = (self.first, self.len - self.first);
        self.count -= 1;
        self.first = position.wrapping_add(self.step);
        // SAFETY: the position is in bounds, the width ends within the slice, and the cursor has
        // moved past the item.
        Some(unsafe {
            K::item(
                self.start.add(position),
                if self.is_ragged && room < self.width { room } else { self.width },
            )
        })
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.count, Some(self.count))
    }
}

impl<'a, T, K: Kind<'a, T>> Leaf for Cursor<'a, T, K> {
    #[inline(always)]
    fn remaining(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn uniform(&self) -> usize {
        let last = self.first.wrapping_add(self.step.wrapping_mul(self.count.wrapping_sub(1)));
        self.count - (self.is_ragged && self.count > 0 && self.len - last < self.width) as usize
    }

    #[inline(always)]
    fn advance(&mut self, count: usize) {
        self.first = self.first.wrapping_add(self.step.wrapping_mul(count));
        self.count = self.count.saturating_sub(count);
    }

    #[inline(always)]
    fn truncate(&mut self, count: usize) {
        if count < self.count {
            self.count = count;
        }
    }

    #[inline(always)]
    fn thin(&mut self, step: usize) {
        self.count = self.count.div_ceil(step);
        self.step = self.step.wrapping_mul(step);
    }

    #[inline(always)]
    fn reverse(&mut self) {
        self.first = self.first.wrapping_add(self.step.wrapping_mul(self.count.wrapping_sub(1)));
        self.step = self.step.wrapping_neg();
    }
}

/// A reference to an iterator over the elements of a slice, an array or a `Vec`.
#[diagnostic::on_unimplemented(
    message = "`#[vectorize]` took this for the elements of a slice, an array or a `Vec`",
    label = "another kind of iterator",
    note = "iterate over a slice or a range, or put `#[scalar]` on the statement"
)]
pub trait Elements {
    /// The leaf that yields the same items.
    type Cursor;

    /// Makes that leaf, and leaves the iterator as it is.
    ///
    /// # Safety
    ///
    /// Once the iterator is used again, neither the leaf nor any of its items is.
    unsafe fn cursor(self) -> Self::Cursor;
}

macro_rules! iterators {
    ($($(#[$only:meta])* [$($generics:tt)*] $iterator:ty => $cursor:ty, |$it:ident| $slice:expr;)*) => {$(
        $(#[$only])*
        #[diagnostic::do_not_recommend]
        impl<'s, $($generics)*> Elements for &'s mut $iterator {
            type Cursor = $cursor;

            #[inline(always)]
            unsafe fn cursor(self) -> $cursor {
                let $it = self;
                Cursor::over($slice)
            }
        }
    )*};
}

iterators! {
    ['a, T] slice::Iter<'a, T> => Cursor<'a, T, Shared>, |it| it.as_slice();
    ['a, T] slice::IterMut<'a, T> => Cursor<'a, T, Exclusive>,
        // SAFETY: the copy has no destructor, and reborrows the elements for as long as the caller
        // leaves the iterator alone.
        |it| core::ptr::from_mut(unsafe { core::ptr::read(it) }.into_slice());
    [T: Copy, const N: usize] core::array::IntoIter<T, N> => Cursor<'s, T, Copies>, |it| it.as_slice();
    #[cfg(feature = "alloc")]
    [T: Copy] alloc::vec::IntoIter<T> => Cursor<'s, T, Copies>, |it| it.as_slice();
}

/// The leaf of the standard library's iterator.
///
/// # Safety
///
/// As for `Elements::cursor`.
#[inline(always)]
pub unsafe fn elements<I: Elements>(iterator: I) -> I::Cursor {
    // SAFETY: the caller's promise.
    unsafe { iterator.cursor() }
}

/// As `str::bytes`.
#[inline(always)]
pub fn bytes_of(text: &str) -> Cursor<'_, u8, Copies> {
    Cursor::over(text.as_bytes())
}

/// As `windows`.
#[inline(always)]
pub fn windows<T>(slice: &[T], size: usize) -> Cursor<'_, T, Pieces> {
    Cursor::new(core::ptr::from_ref(slice).cast_mut(), 1, size, slice.windows(size).len())
}

/// As `chunks_exact` or `chunks`.
#[inline(always)]
pub fn chunks<T>(slice: &[T], size: usize, is_exact: bool) -> Cursor<'_, T, Pieces> {
    let count = if is_exact { slice.chunks_exact(size).len() } else { slice.chunks(size).len() };
    let cursor = Cursor::new(core::ptr::from_ref(slice).cast_mut(), size, size, count);
    Cursor { is_ragged: !is_exact, ..cursor }
}

/// As `chunks_exact_mut` or `chunks_mut`.
///
/// # Safety
///
/// Once the slice is used again, neither the leaf nor any of its items is.
#[inline(always)]
pub unsafe fn chunks_mut<'a, T>(
    slice: &mut &'a mut [T],
    size: usize,
    is_exact: bool,
) -> Cursor<'a, T, PiecesMut> {
    let count = chunks(slice, size, is_exact).count;
    Cursor { is_ragged: !is_exact, ..Cursor::new(&raw mut **slice, size, size, count) }
}
