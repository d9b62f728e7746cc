//! Asks rustc which method a call of the user's finds, in code that never runs.
//!
//! A decoy trait puts a method of the same name just before the standard library's in the order of
//! lookup. So a call finds the decoy, unless one of the user's own comes first.

use core::marker::PhantomData;
use core::ops::{Deref, DerefMut, Index};

use super::is_same_type;

/// What a decoy returns.
pub struct Decoy;

/// Type-checks statements, which neither run nor borrow.
///
/// The borrow checker skips what follows a call that returns `!`. That type is settled only at the
/// end, or the statements would be linted as unreachable, which a crate may forbid.
#[doc(hidden)]
#[macro_export]
macro_rules! __simd_unexecuted {
    ($($statements:tt)*) => {
        if false {
            let never = ::core::marker::PhantomData;
            $crate::__private::glue::value_of(never);
            { $($statements)* }
            $crate::__private::glue::settle(never, $crate::__private::glue::never);
        }
    };
}

/// The type of an expression, as a `PhantomData`.
#[doc(hidden)]
#[macro_export]
macro_rules! __simd_type_of {
    ($expression:expr) => {{
        let found = ::core::marker::PhantomData;
        $crate::__simd_unexecuted! { $crate::__private::glue::settle_as(found, $expression); }
        found
    }};
}

/// What a method of a slice, a string or a `Vec` finds on this receiver, as a `PhantomData`.
///
/// A reference takes `&mut self` methods before the `&self` ones of what it refers to, so the call is
/// tried with the references and without them.
#[doc(hidden)]
#[macro_export]
macro_rules! __simd_owner_method {
    ($family:ident, $receiver:expr, $name:ident[$($this:tt)*]($($parameter:ty = $argument:expr),*)) => {{
        use $crate::__private::glue::{self as __glue, Referent as _};
        trait __Decoy<M> {
            fn $name($($this)*, $(_: $parameter),*) -> __glue::Decoy { __glue::Decoy }
        }
        impl<M, L: __glue::Precedes<__glue::family::$family, M>> __Decoy<M> for L {}
        // It comes before a slice's `&mut self` methods, and after all those of a `Vec` or an array.
        trait __LastDecoy {
            fn $name(&self, $(_: $parameter),*) -> __glue::Decoy { __glue::Decoy }
        }
        impl<T> __LastDecoy for [T] {}
        let found = ::core::marker::PhantomData;
        $crate::__simd_unexecuted! {
            let place = __glue::Place::of(&$receiver);
            let whole = place.receiver().$name($($argument),*);
            let bare = place.referent().referent().receiver().$name($($argument),*);
            __glue::settle_as(found, (whole, bare));
        }
        found
    }};
}

/// What a method that takes `self` finds on references to this type, as a `PhantomData`.
#[doc(hidden)]
#[macro_export]
macro_rules! __simd_reference_method {
    ($ty:ty, $name:ident($($parameter:ty),*)) => {{
        use $crate::__private::glue as __glue;
        trait __Decoy {
            fn $name(&mut self, $(_: $parameter),*) -> __glue::Decoy { __glue::Decoy }
        }
        impl<T> __Decoy for &T where T: __glue::Value {}
        impl<T> __Decoy for &mut T where T: __glue::Value {}
        $crate::__simd_type_of!((
            __glue::conjure::<&&$ty>().$name($(__glue::conjure_for::<$parameter, _>()),*),
            __glue::conjure::<&&mut $ty>().$name($(__glue::conjure_for::<$parameter, _>()),*),
        ))
    }};
}

/// What a method that takes `&self` finds on these types, as a `PhantomData`. A method of the user's
/// that takes `self` is ambiguous with the decoy.
#[doc(hidden)]
#[macro_export]
macro_rules! __simd_borrowing_method {
    ($first:ty, $second:ty, $name:ident) => {{
        use $crate::__private::glue as __glue;
        trait VectorizeNeedsTheStandardMethod: ::core::marker::Sized {
            fn $name(self) -> __glue::Decoy {
                __glue::Decoy
            }
        }
        impl<T> VectorizeNeedsTheStandardMethod for T {}
        $crate::__simd_type_of!((
            __glue::conjure::<$first>().$name(),
            __glue::conjure::<$second>().$name(),
        ))
    }};
}

/// What `position`, `find`, `any` or `all` finds on this iterator, as a `PhantomData`.
#[doc(hidden)]
#[macro_export]
macro_rules! __simd_search_method {
    ($iterator:tt, $name:ident) => {{
        use $crate::__private::glue as __glue;
        trait __Decoy {
            fn $name(&self, _: impl ::core::ops::Fn(()) -> bool) -> __glue::Decoy {
                __glue::Decoy
            }
        }
        impl<T> __Decoy for T {}
        let found = ::core::marker::PhantomData;
        $crate::__simd_unexecuted! {
            __glue::settle_as(found, ($iterator.$name(|_| false), __glue::Decoy));
        }
        found
    }};
}

/// Compiles only if no trait in scope gives this type a method of this name.
#[doc(hidden)]
#[macro_export]
macro_rules! __simd_no_other_method {
    ($name:ident, $ty:ty) => {{
        trait VectorizeNeedsTheStandardMethod {
            fn $name() {}
        }
        impl<T: ?Sized> VectorizeNeedsTheStandardMethod for T {}
        <$ty>::$name();
    }};
}

/// Its own constant is found if the type has `Index`, and otherwise that of [`Unindexed`].
pub struct Indexed<T>(PhantomData<T>);

impl<T: Index<usize>> Indexed<T> {
    /// The answer for a type that has it.
    pub const LACKS_INDEX: bool = false;
}

/// See [`Indexed`].
pub trait Unindexed {
    /// The answer for any other type.
    const LACKS_INDEX: bool = true;
}

impl<T> Unindexed for Indexed<T> {}

/// Whether both calls of a probe found the decoy. It is a constant once optimised.
#[inline(always)]
pub fn is_standard<Found>(_: PhantomData<Found>) -> bool {
    is_same_type::<Found, (Decoy, Decoy)>()
}

/// What a probe finds where the method is the standard library's.
#[diagnostic::on_unimplemented(
    message = "`#[vectorize]` took this for the standard library's method, but another comes first",
    label = "a method of this name hides the standard one",
    note = "call it before the loop, or put `#[scalar]` on the statement"
)]
pub trait Standard {}

#[diagnostic::do_not_recommend]
impl Standard for (Decoy, Decoy) {}

/// Compiles only if both calls of a probe found the decoy.
#[inline(always)]
pub fn require_standard<Found: Standard>(_: PhantomData<Found>) {}

/// The kinds of method that [`Precedes`] knows.
pub mod family {
    /// Those of a slice or a string that take `&self`.
    pub struct Shared;
    /// Those of a slice that take `&mut self`.
    pub struct Mutable;
    /// `extend`, of a `Vec`.
    pub struct Extend;
}

/// A type at which method lookup is about to reach the standard library's method. `How` keeps the
/// implementations apart.
pub trait Precedes<Family, How> {}

/// A type whose own methods are the standard library's.
pub trait Owns<Family> {}

impl<Family, L: Deref<Target: Owns<Family>>> Precedes<Family, ()> for L {}
impl<T, const N: usize> Precedes<family::Shared, Decoy> for [T; N] {}
#[cfg(feature = "alloc")]
impl<T> Precedes<family::Extend, Decoy> for alloc::vec::Vec<T> {}

impl<T> Owns<family::Shared> for [T] {}
impl<T> Owns<family::Shared> for &[T] {}
impl Owns<family::Shared> for str {}
impl Owns<family::Shared> for &str {}
impl<T> Owns<family::Mutable> for &mut [T] {}
#[cfg(feature = "alloc")]
impl<T> Owns<family::Extend> for &mut alloc::vec::Vec<T> {}

/// A lane or an array: the end of a chain of references.
pub trait Value {}

impl<T: super::Lane> Value for T {}
impl<T, const N: usize> Value for [T; N] {}

/// Looks methods up as a `P` does, one step later.
pub struct Receiver<P: ?Sized>(PhantomData<P>);

impl<P: ?Sized> Deref for Receiver<P> {
    type Target = P;

    fn deref(&self) -> &P {
        never()
    }
}

impl<P: ?Sized> DerefMut for Receiver<P> {
    fn deref_mut(&mut self) -> &mut P {
        never()
    }
}

/// For code that is only type-checked.
pub fn never() -> ! {
    unreachable!()
}

/// A value of any type, for code that is only type-checked.
pub fn conjure<T>() -> T {
    never()
}

/// As [`conjure`], once for each `Parameter` of a macro's list.
pub fn conjure_for<Parameter, T>() -> T {
    never()
}

/// As [`conjure`], for a type that cannot be named.
pub fn value_of<T>(_: PhantomData<T>) -> T {
    never()
}

/// Settles a type as that of a function's result.
pub fn settle<T>(_: PhantomData<T>, _: fn() -> T) {}

/// Settles a type as that of a value.
pub fn settle_as<T>(_: PhantomData<T>, _: T) {}
