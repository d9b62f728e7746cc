//! Where the user's places are. Two names may lead to one place, and one name to two at two times.

use core::mem::MaybeUninit;

use super::operand::Contiguous;
use super::probe::Receiver;

/// The address of a place, which may be unaligned. It is used within the statement that makes it.
pub struct Place<P: ?Sized>(*const P);

impl<P: ?Sized> Clone for Place<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: ?Sized> Copy for Place<P> {}

impl<P: ?Sized> Place<P> {
    /// A place that can be borrowed.
    #[inline(always)]
    pub fn of(place: &P) -> Self {
        Self(place)
    }

    /// A place that may be a field of a packed struct.
    ///
    /// # Safety
    ///
    /// It stays valid for reads while the result is used, and is aligned unless it is `Sized`.
    #[inline(always)]
    pub unsafe fn at(place: *const P) -> Self {
        Self(place)
    }

    /// Tells it from any other place of its type.
    #[inline(always)]
    pub fn identity(self) -> [usize; 2] {
        let is_sized = size_of::<*const P>() == size_of::<usize>();
        // SAFETY: a place that is not `Sized` is valid and aligned.
        [self.0.addr(), if is_sized { 0 } else { size_of_val(unsafe { &*self.0 }) }]
    }

    /// Whether it is a `T` itself, and no pointer to one.
    #[inline(always)]
    pub fn is<T>(self) -> bool {
        super::is_same_type::<P, T>()
    }

    /// For code that is only type-checked.
    pub fn receiver(self) -> Receiver<P> {
        super::never()
    }
}

impl<P> Place<P> {
    /// Its bytes.
    #[inline(always)]
    pub fn extent(self) -> Extent {
        Extent { start: self.0.addr(), bytes: size_of::<P>() }
    }

    /// A copy of it that is aligned, and that owns nothing.
    #[inline(always)]
    pub fn copy(self) -> Copied<P> {
        // SAFETY: the place is valid for reads.
        Copied(unsafe { self.0.cast::<MaybeUninit<P>>().read_unaligned() })
    }
}

/// The bits of a place.
pub struct Copied<P>(MaybeUninit<P>);

impl<P> Copied<P> {
    /// The place's value.
    #[inline(always)]
    pub fn get(&self) -> &P {
        // SAFETY: they are those of a valid `P`, which the user's code cannot change within the
        // statement.
        unsafe { self.0.assume_init_ref() }
    }
}

/// What a place that is no pointer answers. The methods of pointers are inherent, and so come first.
pub trait Referent: Sized {
    /// The place itself.
    #[inline(always)]
    fn referent(self) -> Self {
        self
    }

    /// It does not.
    #[inline(always)]
    fn holds_raw_pointer(self) -> bool {
        false
    }
}

impl<P: ?Sized> Referent for Place<P> {}

macro_rules! pointers {
    ($($reference:ty, $raw:ty;)*) => {$(
        impl<P: ?Sized> Place<$reference> {
            /// The place that it refers to.
            #[inline(always)]
            pub fn referent(self) -> Place<P> {
                // SAFETY: the place is valid for reads, and a reference has a pointer's layout.
                Place(unsafe { self.0.cast::<*const P>().read_unaligned() })
            }
        }

        impl<P: ?Sized> Place<$raw> {
            /// It does.
            #[inline(always)]
            pub fn holds_raw_pointer(self) -> bool {
                true
            }
        }
    )*};
}

pointers! {
    &P, *const P;
    &mut P, *mut P;
}

/// A run of bytes.
#[derive(Clone, Copy)]
pub struct Extent {
    start: usize,
    bytes: usize,
}

impl Extent {
    #[inline(always)]
    pub(super) fn run<T>(start: *mut T, count: usize) -> Self {
        Self { start: start.addr(), bytes: count.saturating_mul(size_of::<T>()) }
    }

    /// Those of a sequence's elements.
    #[inline(always)]
    pub fn of<S: Contiguous + ?Sized>(sequence: &S) -> Self {
        let elements = sequence.elements();
        Self { start: elements.as_ptr().addr(), bytes: size_of_val(elements) }
    }

    /// Those of its elements that lie within the sequence itself, where a field can overlap them.
    #[inline(always)]
    pub fn within<S: Contiguous + ?Sized>(sequence: &S) -> Self {
        if S::IS_ARRAY { Self::of(sequence) } else { Self { start: 0, bytes: 0 } }
    }

    /// Whether they have no byte in common.
    #[inline(always)]
    pub fn is_apart_from(self, other: Self) -> bool {
        self.start.saturating_add(self.bytes) <= other.start
            || other.start.saturating_add(other.bytes) <= self.start
    }
}
