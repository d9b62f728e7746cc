//! The bounds of a range that a loop asks for `contains`.

use core::ops::{Bound, Range, RangeBounds, RangeInclusive};

/// A range that has both of its ends.
#[diagnostic::on_unimplemented(
    message = "`#[vectorize]` took this for a range of `{T}` with both ends, but it is a `{Self}`",
    note = "compare with its ends instead, or put `#[scalar]` on the loop"
)]
pub trait Interval<T> {
    /// Its start.
    fn first(&self) -> &T;

    /// Its end.
    fn last(&self) -> &T;

    /// Whether it includes that. A `RangeInclusive` that has run out does not.
    fn has_last(&self) -> bool;
}

macro_rules! intervals {
    ($([$($generics:tt)*] $range:ty: |$it:ident| $first:expr, $last:expr, $has_last:expr;)*) => {$(
        impl<$($generics)*> Interval<T> for $range {
            #[inline(always)]
            fn first(&self) -> &T {
                let $it = self;
                $first
            }

            #[inline(always)]
            fn last(&self) -> &T {
                let $it = self;
                $last
            }

            #[inline(always)]
            fn has_last(&self) -> bool {
                let $it = self;
                $has_last
            }
        }
    )*};
}

intervals! {
    [T] Range<T>: |it| &it.start, &it.end, matches!(it.end_bound(), Bound::Included(_));
    [T] RangeInclusive<T>: |it| it.start(), it.end(), matches!(it.end_bound(), Bound::Included(_));
    [T, R: Interval<T>] &R: |it| R::first(it), R::last(it), R::has_last(it);
    [T, R: Interval<T>] &mut R: |it| R::first(it), R::last(it), R::has_last(it);
}
