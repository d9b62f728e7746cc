//! The results of comparisons.

use core::marker::PhantomData;
use core::{fmt, ops};

use super::isa::{Conversion, Register, Registers};
use super::{Lane, Simd, Vector, Widen};

/// One truth value for each lane of a [`Vector<T, S>`]. It has the operators `&`, `|`, `^` and `!`.
#[derive(Clone, Copy)]
pub struct Mask<T: Lane, S: Simd>(Register<S>, PhantomData<T>);

impl<T: Lane, S: Simd> Mask<T, S> {
    /// # Safety
    ///
    /// The CPU must have the features of `S`.
    #[inline(always)]
    pub(super) unsafe fn new(register: Register<S>) -> Self {
        Self(register, PhantomData)
    }

    #[inline(always)]
    pub(super) fn register(self) -> Register<S> {
        self.0
    }

    /// `if self { then } else { otherwise }` in each lane.
    #[inline(always)]
    #[must_use]
    pub fn select(self, then: Vector<T, S>, otherwise: Vector<T, S>) -> Vector<T, S> {
        // SAFETY: a mask proves the features.
        unsafe { Vector::new(S::Isa::select::<T>(self.0, then.register(), otherwise.register())) }
    }

    /// Whether any lane is set.
    #[inline(always)]
    pub fn any(self) -> bool {
        // SAFETY: a mask proves the features.
        unsafe { S::Isa::any::<T>(self.0) }
    }

    /// Whether every lane is set.
    #[inline(always)]
    pub fn all(self) -> bool {
        !(!self).any()
    }

    /// How many lanes are set.
    #[inline(always)]
    pub fn count(self) -> usize {
        // SAFETY: a mask proves the features.
        unsafe { S::Isa::count_set::<T>(self.0) }
    }

    /// The number of the first lane that is set.
    #[inline(always)]
    pub fn first(self) -> Option<usize> {
        // SAFETY: a mask proves the features.
        let lane = unsafe { S::Isa::first_set::<T, 1>([self.0]) };
        (lane < Vector::<T, S>::LANES).then_some(lane)
    }

    /// The same truth values for another lane type of the same width.
    #[inline(always)]
    #[must_use]
    pub fn cast<U: Lane>(self) -> Mask<U, S> {
        const { assert!(T::BITS == U::BITS, "`cast` keeps the width; see `widen` and `narrow`") };
        Mask(self.0, PhantomData)
    }
}

impl<T: Widen, S: Simd> Mask<T, S> {
    /// The masks for the two results of [`Vector::widen`].
    #[inline(always)]
    #[must_use]
    pub fn widen(self) -> [Mask<T::Wide, S>; 2] {
        // SAFETY: a mask proves the features.
        unsafe {
            let low = S::Isa::widen::<T::AsSigned, false>(self.0);
            [Mask::new(low), Mask::new(S::Isa::widen::<T::AsSigned, true>(self.0))]
        }
    }

    /// The inverse of [`Mask::widen`].
    #[inline(always)]
    #[must_use]
    pub fn narrow([low, high]: [Mask<T::Wide, S>; 2]) -> Self {
        // SAFETY: a mask proves the features.
        unsafe { Self::new(S::Isa::narrow_mask::<T::Wide>(low.0, high.0)) }
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident, $assign:ident::$assign_method:ident = $op:ident;)*) => {$(
        impl<T: Lane, S: Simd> ops::$trait for Mask<T, S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: a mask proves the features.
                unsafe { Self::new(S::Isa::$op(self.0, other.0)) }
            }
        }

        impl<T: Lane, S: Simd> ops::$assign for Mask<T, S> {
            #[inline(always)]
            fn $assign_method(&mut self, other: Self) {
                *self = ops::$trait::$method(*self, other);
            }
        }
    )*};
}

operators! {
    BitAnd::bitand, BitAndAssign::bitand_assign = and;
    BitOr::bitor, BitOrAssign::bitor_assign = or;
    BitXor::bitxor, BitXorAssign::bitxor_assign = xor;
}

impl<T: Lane, S: Simd> ops::Not for Mask<T, S> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        // SAFETY: a mask proves the features.
        unsafe { Self::new(S::Isa::not(self.0)) }
    }
}

impl<T: Lane, S: Simd> fmt::Debug for Mask<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: a mask proves the features.
        let lanes = unsafe { Vector::<T, S>::new(self.0) };
        f.debug_list().entries(lanes.as_slice().iter().map(|lane| lane.to_word() != 0)).finish()
    }
}
