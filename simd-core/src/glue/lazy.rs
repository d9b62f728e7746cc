//! Tables that are made when they are first read, which only the user's loop may do.

use super::operand::Contiguous;

/// A slice, or a `LazyLock` of one.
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
