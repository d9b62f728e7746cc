//! How long a loop over an argument can be, whatever type the argument turns out to have.

use core::ops::Deref;

/// An argument. Its `bound()` is its value or its length, if it has one that cannot change.
pub struct Size<'a, T>(pub &'a T);

/// What any other [`Size`] dereferences to.
pub struct Unbounded;

impl<T> Deref for Size<'_, T> {
    type Target = Unbounded;

    #[inline(always)]
    fn deref(&self) -> &Unbounded {
        &Unbounded
    }
}

impl Unbounded {
    /// More than any count.
    #[inline(always)]
    pub fn bound(&self) -> u64 {
        u64::MAX
    }
}

macro_rules! bounds {
    ($($(#[$only:meta])* [$($generics:tt)*] $ty:ty => |$it:ident| $bound:expr;)*) => {$(
        $(#[$only])*
        impl<$($generics)*> Size<'_, $ty> {
            /// Its value or its length. That of a negative number is huge.
            #[inline(always)]
            pub fn bound(&self) -> u64 {
                let $it = self.0;
                $bound as u64
            }
        }
    )*};
}

bounds! {
    [] usize => |it| *it;
    [] u32 => |it| *it;
    [] u16 => |it| *it;
    [] u8 => |it| *it;
    [] i32 => |it| *it;
    [T] &[T] => |it| it.len();
    [T] &mut [T] => |it| it.len();
    [T, const N: usize] &[T; N] => |it| it.len();
    [T, const N: usize] &mut [T; N] => |it| it.len();
    #[cfg(feature = "alloc")]
    [T] &alloc::vec::Vec<T> => |it| it.len();
}

/// Whether an integer's bound is its value, and that is not this one.
#[inline(always)]
pub fn differs(bound: u64, value: u64) -> bool {
    bound != value && bound != Unbounded.bound()
}
