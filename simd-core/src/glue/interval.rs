//! The bounds of a range that a loop asks for `contains`.

#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
use alloc::sync::Arc;
#[cfg(feature = "alloc")]
use alloc::{boxed::Box, rc::Rc};
use core::ops::{Bound, Range, RangeBounds, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};

/// A range that has an end, or a pointer to one.
#[diagnostic::on_unimplemented(
    message = "`#[vectorize]` took this for a range of `{T}`, but it is a `{Self}`",
    note = "compare with its ends instead, or put `#[scalar]` on the loop"
)]
pub trait Interval<T> {
    /// Its start and its end. A `RangeInclusive` that has run out excludes the latter.
    fn bounds(&self) -> [Bound<&T>; 2];

    /// The value of the one at this index. Where it lacks that, it is the other's.
    #[inline(always)]
    fn edge(&self, index: usize) -> &T {
        match (self.bounds()[index], self.bounds()[1 - index]) {
            (Bound::Included(edge) | Bound::Excluded(edge), _)
            | (_, Bound::Included(edge) | Bound::Excluded(edge)) => edge,
            _ => unreachable!(),
        }
    }
}

macro_rules! ranges {
    ($($range:ident)*) => {$(
        impl<T> Interval<T> for $range<T> {
            #[inline(always)]
            fn bounds(&self) -> [Bound<&T>; 2] {
                [self.start_bound(), self.end_bound()]
            }
        }
    )*};
}

ranges!(Range RangeFrom RangeInclusive RangeTo RangeToInclusive);

macro_rules! pointers {
    ($($(#[$only:meta])* $pointer:ty;)*) => {$(
        $(#[$only])*
        impl<T, R: Interval<T>> Interval<T> for $pointer {
            #[inline(always)]
            fn bounds(&self) -> [Bound<&T>; 2] {
                R::bounds(self)
            }
        }
    )*};
}

pointers! {
    &R;
    &mut R;
    #[cfg(feature = "alloc")] Box<R>;
    #[cfg(feature = "alloc")] Rc<R>;
    #[cfg(all(feature = "alloc", target_has_atomic = "ptr"))] Arc<R>;
}
