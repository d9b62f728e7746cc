//! The vector type and its arithmetic.

use core::marker::PhantomData;
use core::{fmt, ops};

use super::isa::{ADD, AND, Arithmetic, MAX, MIN, MUL, OR, Register, Registers, XOR};
use super::{Float, Integer, Lane, Mask, Signed, Simd};

/// One register of the token `S`, full of lanes of type `T`.
///
/// The operators work lane by lane. Integers wrap, and float results are exactly those of scalar
/// Rust, except for the payloads of NaNs. A shift takes its amount modulo the lane's width, as
/// `wrapping_shl` does; the amount is a `u32` or another vector.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Vector<T: Lane, S: Simd>(Register<S>, PhantomData<T>);

/// Methods that apply the register operation of the same name.
macro_rules! lanewise {
    ($($(#[$doc:meta])* $name:ident($($other:ident),*) -> $result:ty $(= $op:ident)?;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        #[must_use]
        pub fn $name(self $(, $other: Self)*) -> $result {
            // SAFETY: a vector proves the features.
            unsafe { <$result>::new(lanewise!(@op $($op)? $name)(self.0 $(, $other.0)*)) }
        }
    )*};
    (@op $op:ident $($name:ident)?) => { S::Isa::$op::<T> };
}

macro_rules! reductions {
    ($($(#[$doc:meta])* $name:ident = $op:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        #[must_use]
        pub fn $name(self) -> T {
            // SAFETY: a vector proves the features.
            unsafe { S::Isa::first(S::Isa::reduce::<T, $op>(self.0)) }
        }
    )*};
}

impl<T: Lane, S: Simd> Vector<T, S> {
    /// How many lanes it has.
    pub const LANES: usize = S::Isa::BYTES / T::BYTES;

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

    lanewise! {
        /// `self * factor + term`. Floats round once.
        mul_add(factor, term) -> Self;
        /// The lesser lanes. For floats, as [`f32::min`].
        min(other) -> Self;
        /// The greater lanes. For floats, as [`f32::max`].
        max(other) -> Self;
        /// Where `self == other`.
        eq(other) -> Mask<T, S> = equal;
        /// Where `self != other`.
        ne(other) -> Mask<T, S> = not_equal;
        /// Where `self < other`.
        lt(other) -> Mask<T, S> = less;
        /// Where `self <= other`.
        le(other) -> Mask<T, S> = less_or_equal;
        /// The last lane of `self`, and then all but the last lane of `next`.
        shift_in(next) -> Self;
    }

    /// Where `self > other`.
    #[inline(always)]
    #[must_use]
    pub fn gt(self, other: Self) -> Mask<T, S> {
        other.lt(self)
    }

    /// Where `self >= other`.
    #[inline(always)]
    #[must_use]
    pub fn ge(self, other: Self) -> Mask<T, S> {
        other.le(self)
    }

    /// The lanes in reverse order.
    #[inline(always)]
    #[must_use]
    pub fn reverse(self) -> Self {
        // SAFETY: a vector proves the features.
        unsafe { Self::new(S::Isa::reverse::<T>(self.0, Self::LANES)) }
    }

    reductions! {
        /// The sum of the lanes, in any order.
        reduce_add = ADD;
        /// The product of the lanes, in any order.
        reduce_mul = MUL;
        /// The least lane, by [`Vector::min`].
        reduce_min = MIN;
        /// The greatest lane, by [`Vector::max`].
        reduce_max = MAX;
    }
}

impl<T: Signed, S: Simd> Vector<T, S> {
    lanewise! {
        /// The magnitudes. The least integer wraps to itself.
        abs() -> Self;
    }
}

impl<T: Float, S: Simd> Vector<T, S> {
    lanewise! {
        /// The square roots.
        sqrt() -> Self;
        /// Rounds down.
        floor() -> Self;
        /// Rounds up.
        ceil() -> Self;
        /// Rounds towards zero.
        trunc() -> Self;
        /// Rounds to nearest, with ties away from zero.
        round() -> Self;
        /// Rounds to nearest, with ties to even.
        round_ties_even() -> Self;
        /// The magnitudes of `self` with the signs of `sign`.
        copysign(sign) -> Self;
    }
}

impl<T: Integer, S: Simd> Vector<T, S> {
    lanewise! {
        /// The sums, clamped to the type.
        saturating_add(other) -> Self;
        /// The differences, clamped to the type.
        saturating_sub(other) -> Self;
        /// The distances.
        abs_diff(other) -> Vector<T::Unsigned, S>;
        /// The upper halves of the exact products.
        mul_high(other) -> Self;
        /// `(self + other + 1) >> 1`, without overflow.
        rounding_average(other) -> Self;
        /// The numbers of set bits.
        count_ones() -> Self;
        /// The numbers of leading zero bits.
        leading_zeros() -> Self;
    }

    /// `self / 2^amount` to nearest, with ties up and without overflow. The amount is taken modulo
    /// the lane's width.
    #[inline(always)]
    #[must_use]
    pub fn rounding_shr(self, amount: u32) -> Self {
        match self::amount::<T>(amount) {
            0 => self,
            // SAFETY: a vector proves the features.
            amount => unsafe { Self::new(S::Isa::rounding_shr_by::<T>(self.0, amount)) },
        }
    }

    reductions! {
        /// The bits that are set in all lanes.
        reduce_and = AND;
        /// The bits that are set in any lane.
        reduce_or = OR;
        /// The bits that are set in an odd number of lanes.
        reduce_xor = XOR;
    }
}

macro_rules! operators {
    ($($bound:ident: $trait:ident::$method:ident, $assign:ident::$assign_method:ident,
        |$a:ident, $b:ident: $other:ty| $value:expr;)*) => {$(
        impl<T: $bound, S: Simd> ops::$trait<$other> for Vector<T, S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $b: $other) -> Self {
                let $a = self.0;
                // SAFETY: a vector proves the features.
                unsafe { Self::new($value) }
            }
        }

        impl<T: $bound, S: Simd> ops::$assign<$other> for Vector<T, S> {
            #[inline(always)]
            fn $assign_method(&mut self, other: $other) {
                *self = ops::$trait::$method(*self, other);
            }
        }
    )*};
}

operators! {
    Lane: Add::add, AddAssign::add_assign, |a, b: Self| S::Isa::add::<T>(a, b.0);
    Lane: Sub::sub, SubAssign::sub_assign, |a, b: Self| S::Isa::sub::<T>(a, b.0);
    Lane: Mul::mul, MulAssign::mul_assign, |a, b: Self| S::Isa::mul::<T>(a, b.0);
    Float: Div::div, DivAssign::div_assign, |a, b: Self| S::Isa::div::<T>(a, b.0);
    Integer: BitAnd::bitand, BitAndAssign::bitand_assign, |a, b: Self| S::Isa::and(a, b.0);
    Integer: BitOr::bitor, BitOrAssign::bitor_assign, |a, b: Self| S::Isa::or(a, b.0);
    Integer: BitXor::bitxor, BitXorAssign::bitxor_assign, |a, b: Self| S::Isa::xor(a, b.0);
    Integer: Shl::shl, ShlAssign::shl_assign, |a, b: u32| S::Isa::shl_by::<T>(a, amount::<T>(b));
    Integer: Shr::shr, ShrAssign::shr_assign, |a, b: u32| S::Isa::shr_by::<T>(a, amount::<T>(b));
    Integer: Shl::shl, ShlAssign::shl_assign, |a, b: Self| S::Isa::shl::<T>(a, b.amounts());
    Integer: Shr::shr, ShrAssign::shr_assign, |a, b: Self| S::Isa::shr::<T>(a, b.amounts());
}

#[inline(always)]
fn amount<T: Lane>(any: u32) -> u32 {
    any % T::BITS
}

impl<T: Integer, S: Simd> Vector<T, S> {
    /// The lanes modulo their width.
    #[inline(always)]
    fn amounts(self) -> Register<S> {
        // SAFETY: a vector proves the features.
        unsafe { S::Isa::and(self.0, S::Isa::constant::<T>((T::BITS - 1).into())) }
    }
}

impl<T: Signed, S: Simd> ops::Neg for Vector<T, S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        // SAFETY: a vector proves the features.
        unsafe { Self::new(S::Isa::neg::<T>(self.0)) }
    }
}

impl<T: Integer, S: Simd> ops::Not for Vector<T, S> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        // SAFETY: a vector proves the features.
        unsafe { Self::new(S::Isa::not(self.0)) }
    }
}

impl<T: Lane, S: Simd> fmt::Debug for Vector<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_slice().fmt(f)
    }
}
