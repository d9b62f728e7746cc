//! Checks of what the macro took a name to mean.

use core::any::TypeId;
use core::marker::PhantomData;

use super::Lane;

/// The identity of a type with its lifetimes erased, which therefore need not be `'static`.
#[inline(always)]
fn identity<T: ?Sized>() -> TypeId {
    trait Identified {
        fn identity(&self) -> TypeId
        where
            Self: 'static;
    }

    impl<T: ?Sized> Identified for PhantomData<T> {
        #[inline(always)]
        fn identity(&self) -> TypeId
        where
            Self: 'static,
        {
            TypeId::of::<T>()
        }
    }

    let marker: &dyn Identified = &PhantomData::<T>;
    // SAFETY: only a lifetime changes, and the object holds no data that could outlive its own.
    let marker =
        unsafe { core::mem::transmute::<&dyn Identified, &(dyn Identified + 'static)>(marker) };
    marker.identity()
}

/// Whether two types are one, but for lifetimes. It is a constant once optimised.
#[inline(always)]
pub fn is_same_type<T: ?Sized, U: ?Sized>() -> bool {
    identity::<T>() == identity::<U>()
}

/// Whether two names are of one function.
#[inline(always)]
pub fn is_same_item<T, U>(_: &T, _: &U) -> bool {
    is_same_type::<T, U>()
}

/// The identity of a function.
#[inline(always)]
pub fn item_identity<T>(_: &T) -> TypeId {
    identity::<T>()
}

/// A lane under another name of its type, `L`.
///
/// # Panics
///
/// If the types differ.
#[inline(always)]
pub fn retype<From, To, L: Lane>(lane: &From) -> To {
    assert!(is_same_type::<From, L>() && is_same_type::<To, L>());
    // SAFETY: both types are `L`, which is `Copy` and has no lifetime.
    unsafe { core::mem::transmute_copy(lane) }
}

/// Compiles only if `Self` is `Meant`.
#[diagnostic::on_unimplemented(
    message = "`#[vectorize]` took this name for a function that it knows, but it is another",
    label = "an item or an import gives this name another meaning",
    note = "rename it, or put `#[scalar]` on the statement"
)]
pub trait IsFunction<Meant> {}

impl<T> IsFunction<T> for T {}

/// Compiles only if both name one function.
#[inline(always)]
pub fn same_function<Meant, Written: IsFunction<Meant>>(_: Meant, _: Written) {}

/// Compiles only if `Self` is `Matched`.
#[diagnostic::on_unimplemented(
    message = "`#[vectorize]` took this name for a new variable, but it is a constant",
    note = "write the constant's name in capitals, or put `#[scalar]` on the statement"
)]
pub trait IsBinding<Matched> {}

impl<T> IsBinding<T> for T {}

/// Compiles only if no pattern has settled this type.
pub fn binds<Matched, Any: IsBinding<Matched>>(_: PhantomData<Matched>, _: Any) {}

/// Compiles only if `Self` is `Meant`.
#[diagnostic::on_unimplemented(
    message = "`#[vectorize]` took this name for `{Meant}`, but it is `{Self}`",
    note = "write the type's own name, or put `#[scalar]` on the loop"
)]
pub trait Is<Meant: ?Sized> {}

impl<T: ?Sized> Is<T> for T {}

/// Compiles only if the two types are one.
#[inline(always)]
pub fn same_type<Written: Is<Meant> + ?Sized, Meant: ?Sized>() {}

/// The type of a closure, noted where it is made.
#[inline(always)]
pub fn type_of_value<T>(_: &T) -> PhantomData<fn() -> T> {
    PhantomData
}

/// Compiles only if `Self` is `Meant`.
#[diagnostic::on_unimplemented(
    message = "`#[vectorize]` took this name for the closure or function that it can see, but it is another",
    label = "a macro or an import gives this name another meaning",
    note = "rename one of them, or put `#[scalar]` on the statement"
)]
pub trait IsCallee<Meant> {}

impl<T> IsCallee<T> for T {}

/// Compiles only if the callee has the type that was noted.
pub fn same_callee<Meant, Written: IsCallee<Meant>>(_: PhantomData<fn() -> Meant>, _: &Written) {}

/// Whether they are equal, which is quick to see if they are one.
#[inline(always)]
pub fn are_same_bytes(a: &[u8], b: &[u8]) -> bool {
    core::ptr::eq(a, b) || a == b
}

/// Whether a value's type is `Meant`.
#[inline(always)]
pub fn has_type<Meant, T>(_: &T) -> bool {
    is_same_type::<T, Meant>()
}

/// Whether nothing happens when a value of this type is dropped.
#[inline(always)]
pub fn drops_silently<T>(_: PhantomData<T>) -> bool {
    !core::mem::needs_drop::<T>()
}

/// The macros that a loop may use.
pub mod macros {
    pub use core::{
        assert, assert_eq, assert_ne, debug_assert, debug_assert_eq, debug_assert_ne, matches,
    };
}

/// Names something that a `#[lanewise]` function uses: the function's key, and a key within it.
pub struct Key<const FUNCTION: u64, const ITEM: u64>;

/// The value that a [`Key`] names. `Local` is a type of the defining crate, which lets it implement this.
pub trait Exported<Local> {
    /// Its type.
    type Value;

    /// The value.
    fn get() -> Self::Value;
}
