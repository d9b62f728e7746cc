//! The user's raw pointers. Only the loop's own accesses say what memory lies behind one.

use super::{Memory, Shrinks};

/// The position of a pointer's own element in the memory around it. Lowering adds the same.
const MIDDLE: u64 = 1 << 40;

/// A raw pointer.
#[diagnostic::on_unimplemented(
    message = "`#[vectorize]` took this for a raw pointer, but it is a `{Self}`"
)]
pub trait Pointer<T>: Copy {
    /// Where it leads.
    fn address(self) -> *mut T;

    /// Whether an element can lie there.
    #[inline(always)]
    fn is_aligned(self) -> bool {
        self.address().is_aligned()
    }

    /// Positions on both sides of it, of which a kernel may use only those that the loop would.
    #[inline(always)]
    fn around<'a>(self) -> Memory<'a, T> {
        Memory::from_parts(self.address().wrapping_sub(MIDDLE as usize), (2 * MIDDLE) as usize)
    }
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<T> Pointer<T> for $pointer {
            #[inline(always)]
            fn address(self) -> *mut T {
                self as *mut T
            }
        }

        impl<T> Shrinks for $pointer {
            #[inline(always)]
            fn drop_front(&mut self, count: usize) {
                *self = self.wrapping_add(count);
            }

            /// It has no end.
            #[inline(always)]
            fn drop_back(&mut self, _: usize) {}
        }
    )*};
}

pointers!(*const T, *mut T);
