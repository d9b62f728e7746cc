//! Memory between two pages that fault on any access.

use std::ptr::null_mut;

/// A multiple of every page size.
const GUARD_BYTES: usize = 1 << 16;

/// Lives until the process ends.
pub struct Region {
    start: *mut u8,
}

impl Region {
    pub const BYTES: usize = 1 << 20;

    pub fn new() -> Self {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: The mapping is new, and the part that becomes accessible lies within it.
        unsafe {
            let total = Self::BYTES + 2 * GUARD_BYTES;
            let mapping = libc::mmap(null_mut(), total, libc::PROT_NONE, flags, -1, 0);
            assert_ne!(mapping, libc::MAP_FAILED);
            let start = mapping.byte_add(GUARD_BYTES);
            assert_eq!(libc::mprotect(start, Self::BYTES, libc::PROT_READ | libc::PROT_WRITE), 0);
            Self { start: start.cast() }
        }
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: These bytes are mapped, initialised and owned by this region.
        unsafe { std::slice::from_raw_parts_mut(self.start, Self::BYTES) }
    }
}
