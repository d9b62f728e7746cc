//! Tables that are made when they are first read, which only the user's loop may do.

use super::operand::Contiguous;

/// A slice, a `LazyLock` of one, or a reference to that.
#[diagnostic::on_unimplemented(
    message = "`#[vectorize]` took this for a `LazyLock` of a slice, but it is a `{Self}`",
    note = "bind the slice to a variable with a written type, or put `#[scalar]` on the loop"
)]
pub trait Table {
    /// That of the slice.
    type Element;

    /// `None` until it has been made.
    fn made(&self) -> Option<&[Self::Element]>;
}

impl<P: Contiguous + ?Sized> Table for P {
    type Element = P::Element;

    #[inline(always)]
    fn made(&self) -> Option<&[P::Element]> {
        Some(self.elements())
    }
}

#[cfg(feature = "std")]
impl<P: Contiguous, F> Table for std::sync::LazyLock<P, F> {
    type Element = P::Element;

    #[inline(always)]
    fn made(&self) -> Option<&[P::Element]> {
        Self::get(self).map(P::elements)
    }
}

#[cfg(feature = "std")]
impl<P: Contiguous, F> Table for &std::sync::LazyLock<P, F> {
    type Element = P::Element;

    #[inline(always)]
    fn made(&self) -> Option<&[P::Element]> {
        Table::made(*self)
    }
}
