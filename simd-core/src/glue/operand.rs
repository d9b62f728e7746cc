//! Reading the user's variables. The traits are closed, so a type that only looks like a number or
//! a slice is a compile error.

#[cfg(feature = "alloc")]
use alloc::{borrow::Cow, boxed::Box, rc::Rc, sync::Arc, vec::Vec};

/// A `T`, behind as many references as `Depth` counts.
#[diagnostic::on_unimplemented(
    message = "`#[vectorize]` took this for a `{T}`, but it is a `{Self}`",
    label = "not a `{T}`",
    note = "copy it into a variable with a written type before the loop, or put `#[scalar]` on the loop"
)]
pub trait Operand<T, Depth> {
    /// Its value.
    fn value(&self) -> &T;
}

impl<T> Operand<T, ()> for T {
    #[inline(always)]
    fn value(&self) -> &T {
        self
    }
}

/// Something that indexes as the slice that it holds.
#[diagnostic::on_unimplemented(
    message = "`#[vectorize]` took this for a slice, an array or a `Vec`, but it is a `{Self}`",
    label = "its own indexing may differ from a slice's",
    note = "bind the slice before the loop, as in `let values: &[f32] = &values;`, or put `#[scalar]` on the loop"
)]
pub trait Contiguous: sealed::Sealed {
    /// The type of its elements.
    type Element;

    /// Whether they lie within it.
    const IS_ARRAY: bool = false;

    /// All of them.
    fn elements(&self) -> &[Self::Element];
}

mod sealed {
    pub trait Sealed {}
    pub trait Number {}
}

macro_rules! sequences {
    ($($(#[$only:meta])* [$($generics:tt)*] $sequence:ty: $is_array:literal;)*) => {$(
        $(#[$only])*
        impl<$($generics)*> sealed::Sealed for $sequence {}

        $(#[$only])*
        impl<$($generics)*> Contiguous for $sequence {
            type Element = T;
            const IS_ARRAY: bool = $is_array;

            #[inline(always)]
            fn elements(&self) -> &[T] {
                self
            }
        }
    )*};
}

sequences! {
    [T] [T]: true;
    [T, const N: usize] [T; N]: true;
    #[cfg(feature = "alloc")] [T] Vec<T>: false;
    #[cfg(feature = "alloc")] [T: Clone] Cow<'_, [T]>: false;
}

macro_rules! pointers {
    ($($(#[$only:meta])* $pointer:ty;)*) => {$(
        $(#[$only])*
        impl<T, Depth, P: Operand<T, Depth>> Operand<T, [Depth; 1]> for $pointer {
            #[inline(always)]
            fn value(&self) -> &T {
                P::value(self)
            }
        }

        $(#[$only])*
        impl<P: ?Sized> sealed::Sealed for $pointer {}

        $(#[$only])*
        #[diagnostic::do_not_recommend]
        impl<P: Contiguous + ?Sized> Contiguous for $pointer {
            type Element = P::Element;

            #[inline(always)]
            fn elements(&self) -> &[P::Element] {
                P::elements(self)
            }
        }
    )*};
}

pointers! {
    &P;
    &mut P;
    #[cfg(feature = "alloc")] Box<P>;
    #[cfg(feature = "alloc")] Rc<P>;
    #[cfg(all(feature = "alloc", target_has_atomic = "ptr"))] Arc<P>;
}

/// The `T` that a place holds or points to.
#[inline(always)]
pub fn read<T, Depth, P: Operand<T, Depth>>(place: &P) -> &T {
    place.value()
}

/// The elements that a place holds or points to.
#[inline(always)]
pub fn slice<S: Contiguous + ?Sized>(place: &S) -> &[S::Element] {
    place.elements()
}

/// Takes the operands of `chunks` and its kin, borrowed as that call would borrow them.
pub trait AsSlice {
    /// The slice and the size.
    #[inline(always)]
    fn __simd_pieces(&self, size: usize) -> (&Self, usize) {
        (self, size)
    }

    /// The slice and the size.
    #[inline(always)]
    fn __simd_pieces_mut(&mut self, size: usize) -> (&mut Self, usize) {
        (self, size)
    }
}

impl<T> AsSlice for [T] {}

macro_rules! iterators {
    ($($(#[$only:meta])* [$($generics:tt)*] $iterator:ty;)*) => {$(
        $(#[$only])*
        impl<$($generics)*> sealed::Sealed for $iterator {}

        /// Its elements are those that it has yet to yield.
        $(#[$only])*
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Contiguous for $iterator {
            type Element = T;

            #[inline(always)]
            fn elements(&self) -> &[T] {
                self.as_slice()
            }
        }

        $(#[$only])*
        impl<$($generics)*> AsIterator for $iterator {}
    )*};
}

iterators! {
    [T] core::slice::Iter<'_, T>;
    [T] core::slice::IterMut<'_, T>;
    [T, const N: usize] core::array::IntoIter<T, N>;
    #[cfg(feature = "alloc")] [T] alloc::vec::IntoIter<T>;
}

/// Borrows a slice's iterator as calling `next` would.
pub trait AsIterator {
    /// The iterator itself.
    #[inline(always)]
    fn __simd_iterator(&mut self) -> &mut Self {
        self
    }
}

/// An iterator through whose items a loop writes.
pub trait AsUnvisited<T> {
    /// The elements that it has yet to yield.
    fn __simd_unvisited(&mut self) -> &mut [T];
}

impl<T> AsUnvisited<T> for core::slice::IterMut<'_, T> {
    #[inline(always)]
    fn __simd_unvisited(&mut self) -> &mut [T] {
        // SAFETY: the copy has no destructor, and `self` stays borrowed while its elements are.
        unsafe { core::ptr::read(self) }.into_slice()
    }
}

/// A slice to which a loop assigns a part of itself.
#[diagnostic::on_unimplemented(
    message = "`#[vectorize]` took this for a slice, but it is a `{Self}`"
)]
pub trait Shrinks {
    /// Leaves out its first elements.
    fn drop_front(&mut self, count: usize);
    /// Leaves out its last elements.
    fn drop_back(&mut self, count: usize);
}

macro_rules! slices {
    ($([$($borrow:tt)*])*) => {$(
        impl<T> Shrinks for $($borrow)* [T] {
            #[inline(always)]
            fn drop_front(&mut self, count: usize) {
                *self = $($borrow)* core::mem::take(self)[count..];
            }

            #[inline(always)]
            fn drop_back(&mut self, count: usize) {
                let end = self.len() - count;
                *self = $($borrow)* core::mem::take(self)[..end];
            }
        }
    )*};
}

slices!([&] [&mut]);

/// Borrows a string as calling `bytes` would.
pub trait AsText {
    /// The string itself.
    #[inline(always)]
    fn __simd_text(&self) -> &Self {
        self
    }
}

impl AsText for str {}

/// Borrows the receiver of `extend`, and follows none of its `Deref`s.
pub trait AsReceiver {
    /// The receiver itself.
    #[inline(always)]
    fn __simd_receiver(&mut self) -> &mut Self {
        self
    }
}

impl<T: ?Sized> AsReceiver for T {}

/// Borrows a `Vec` as calling `extend` would.
pub trait AsVector {
    /// The `Vec` itself.
    #[inline(always)]
    fn __simd_vector(&mut self) -> &mut Self {
        self
    }
}

#[cfg(feature = "alloc")]
impl<T> AsVector for Vec<T> {}

/// A collection that `collect` fills in order, and that can take over a `Vec`'s elements.
#[cfg(feature = "alloc")]
#[diagnostic::on_unimplemented(
    message = "`#[vectorize]` cannot collect into a `{Self}`",
    note = "collect into a `Vec<{T}>`, or put `#[scalar]` on the statement"
)]
pub trait Collected<T>: From<Vec<T>> {
    /// The collection of these elements.
    #[inline(always)]
    fn from_vec(elements: Vec<T>) -> Self {
        elements.into()
    }
}

macro_rules! collections {
    ($($(#[$only:meta])* $collection:ty;)*) => {$(
        #[cfg(feature = "alloc")]
        $(#[$only])*
        impl<T> Collected<T> for $collection {}
    )*};
}

collections! {
    Vec<T>;
    alloc::collections::VecDeque<T>;
    Box<[T]>;
    Rc<[T]>;
    #[cfg(target_has_atomic = "ptr")] Arc<[T]>;
}

/// The bytes of a string.
#[inline(always)]
pub fn bytes(text: &str) -> &[u8] {
    text.as_bytes()
}

/// A type that a kernel can hold.
pub trait Lane: Copy + sealed::Number {
    /// The kernel's type.
    type Raw;

    /// Converts to it.
    fn into_raw(self) -> Self::Raw;

    /// Converts from it.
    fn from_raw(raw: Self::Raw) -> Self;
}

macro_rules! lanes {
    (itself: $($own:ident)*) => {
        lanes! { $($own as $own, |it| it, it;)* }
    };
    ($($(#[$only:meta])* $own:ty as $raw:ty, |$it:ident| $into:expr, $from:expr;)*) => {$(
        $(#[$only])*
        impl sealed::Number for $own {}

        $(#[$only])*
        impl Lane for $own {
            type Raw = $raw;

            #[inline(always)]
            fn into_raw(self) -> $raw {
                let $it = self;
                $into
            }

            #[inline(always)]
            fn from_raw($it: $raw) -> Self {
                $from
            }
        }
    )*};
}

lanes!(itself: bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64);
lanes! {
    usize as u64, |it| it as u64, it as usize;
    isize as i64, |it| it as i64, it as isize;
    #[cfg(feature = "half")] half::f16 as u16, |it| it.to_bits(), Self::from_bits(it);
    #[cfg(feature = "half")] half::bf16 as u16, |it| it.to_bits(), Self::from_bits(it);
    #[cfg(feature = "float8")] float8::F8E4M3 as u8, |it| it.to_bits(), Self::from_bits(it);
    #[cfg(feature = "float8")] float8::F8E5M2 as u8, |it| it.to_bits(), Self::from_bits(it);
}
