//! The traits of `num-traits` that the macro knows.

pub use core::cmp::Ord;

pub use num_traits::float::FloatCore;
pub use num_traits::real::Real;
pub use num_traits::{
    AsPrimitive, Bounded, Float, FloatConst, FromPrimitive, MulAdd, NumCast, One, PrimInt,
    Saturating, SaturatingAdd, SaturatingMul, SaturatingSub, Signed, ToPrimitive, WrappingAdd,
    WrappingMul, WrappingNeg, WrappingSub, Zero, clamp, one, zero,
};

pub use crate::__simd_has_bound as has_bound;

/// Compiles only if the type is known to have one of the traits.
#[doc(hidden)]
#[macro_export]
macro_rules! __simd_has_bound {
    ($ty:ty: $($bound:ident)*) => {{
        // Each step of method lookup reaches a wrapper that asks for one of them.
        use $crate::__private::glue::numeric as __numeric;
        $(
            struct $bound<T, Next>(::core::marker::PhantomData<T>, Next);
            impl<T: __numeric::$bound, Next> $bound<T, Next> {
                fn __simd_bound(&self) -> __numeric::Found { __numeric::Found }
            }
            impl<T, Next> ::core::ops::Deref for $bound<T, Next> {
                type Target = Next;
                fn deref(&self) -> &Next { &self.1 }
            }
        )*
        let wrapped = __numeric::AnotherTrait;
        $(let wrapped = $bound(::core::marker::PhantomData::<$ty>, wrapped);)*
        __numeric::require_bound(wrapped.__simd_bound());
    }};
}

/// What [`has_bound`] finds where one of the traits is there.
pub struct Found;

/// What it finds otherwise.
pub struct AnotherTrait;

impl AnotherTrait {
    /// The end of the lookup.
    pub fn __simd_bound(&self) -> Self {
        Self
    }
}

/// A lookup that has found a trait.
#[diagnostic::on_unimplemented(
    message = "`#[vectorize]` took this for a method of `num-traits`, but it is another trait's",
    note = "use operators, comparisons and `if`, or put `#[scalar]` on the statement"
)]
pub trait IsFound {}

#[diagnostic::do_not_recommend]
impl IsFound for Found {}

/// Compiles only for [`Found`].
pub fn require_bound(_: impl IsFound) {}
