//! Structs whose layout generated code has confirmed.

use super::{Is, Memory};

/// Whether a type has this size, and nothing happens when it is dropped.
#[inline(always)]
pub fn is_plain_data<T>(size: usize) -> bool {
    size_of::<T>() == size && !core::mem::needs_drop::<T>()
}

/// Compiles only if the field has the type that is meant.
#[inline(always)]
pub fn same_field<Record, Meant, Field: Is<Meant>>(_: fn(&Record) -> *const Field) {}

/// A field that its name does not reach.
///
/// # Safety
///
/// The record holds a `Field` at this offset.
#[inline(always)]
pub unsafe fn field<Record, Field>(record: &Record, offset: usize) -> &Field {
    assert!(offset + size_of::<Field>() <= size_of::<Record>());
    // SAFETY: the caller's promise.
    unsafe { &*core::ptr::from_ref(record).byte_add(offset).cast() }
}

/// As [`field`].
///
/// # Safety
///
/// Also, what is stored there is what the record's own methods would store.
#[inline(always)]
pub unsafe fn field_mut<Record, Field>(record: &mut Record, offset: usize) -> &mut Field {
    assert!(offset + size_of::<Field>() <= size_of::<Record>());
    // SAFETY: the caller's promise.
    unsafe { &mut *core::ptr::from_mut(record).byte_add(offset).cast() }
}

impl<'a, T> Memory<'a, T> {
    /// Compiles only if the elements have the type that is meant.
    #[inline(always)]
    pub fn of<Meant>(self) -> Self
    where
        T: Is<Meant>,
    {
        self
    }

    /// The same records, for a kernel that may load what lies between their fields.
    ///
    /// Padding is uninitialised, and another thread may write an atomic field. The assembly stands
    /// for code that gives such bytes fixed values, in a copy if the memory is shared. No result
    /// depends on them, so it need do nothing.
    #[inline(always)]
    pub fn frozen(self) -> Self {
        #[allow(unused_mut, reason = "other architectures have no kernels")]
        let mut start = self.at::<u8>(0);
        #[cfg(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
        // SAFETY: it is a comment.
        unsafe {
            core::arch::asm!("/* {0} */", inout(reg) start, options(nostack, preserves_flags));
        }
        Self::from_parts(start.cast(), self.size() as usize)
    }

    /// All of the records' bytes, as lanes.
    #[inline(always)]
    pub fn lanes<L>(&self) -> Memory<'a, L> {
        Memory::from_parts(self.at(0), self.size() as usize * size_of::<T>() / size_of::<L>())
    }

    /// The address of an element, if it is in bounds.
    #[inline(always)]
    pub fn checked(&self, position: u64) -> Option<*mut T> {
        (position < self.size()).then(|| self.at(position))
    }
}
