//! Memory between two pages that fault when touched.

use region::{Allocation, Protection, page};

/// Zeroed, page-aligned memory with a guard page on either side.
pub struct Guarded(Allocation);

impl Guarded {
    /// At least `size` bytes. Pages cost nothing until they are written.
    pub fn new(size: usize) -> Self {
        let size = size.max(1).next_multiple_of(page::size()) + 2 * page::size();
        let mut guarded = Self(region::alloc(size, Protection::NONE).expect("address space"));
        guarded.protect(Protection::READ_WRITE);
        guarded
    }

    /// All the bytes between the guards.
    pub fn bytes(&mut self) -> &mut [u8] {
        let bytes = self.raw();
        // SAFETY: the pages are mapped and initialised, and `self` owns them.
        unsafe { &mut *bytes }
    }

    /// Runs `f` on the bytes while any store to them faults, even of the value that is there.
    pub fn write_protected<R>(&mut self, f: impl FnOnce(&mut [u8]) -> R) -> R {
        self.protect(Protection::READ);
        let result = f(self.bytes());
        self.protect(Protection::READ_WRITE);
        result
    }

    pub(crate) fn raw(&mut self) -> *mut [u8] {
        let start = self.0.as_mut_ptr::<u8>().wrapping_add(page::size());
        std::ptr::slice_from_raw_parts_mut(start, self.0.len() - 2 * page::size())
    }

    fn protect(&mut self, protection: Protection) {
        let bytes = self.raw();
        // SAFETY: `self` owns the pages, and nothing borrows them.
        unsafe { region::protect(bytes.cast::<u8>(), bytes.len(), protection) }.expect("own pages");
    }
}
