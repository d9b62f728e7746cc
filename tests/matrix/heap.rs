//! An allocator that can watch and refuse one thread's requests for scratch memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// Smaller requests are the trace's, or the test runner's.
const SCRATCH_BYTES: usize = 8 << 10;

thread_local! {
    static REFUSES: Cell<bool> = const { Cell::new(false) };
    static LARGEST: Cell<usize> = const { Cell::new(0) };
}

struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

// SAFETY: it is the system's allocator, but for failing at times.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > SCRATCH_BYTES {
            LARGEST.set(LARGEST.get().max(layout.size()));
            if REFUSES.get() {
                return std::ptr::null_mut();
            }
        }
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The most scratch memory that `f` asked for at once.
pub fn largest_request(f: impl FnOnce()) -> usize {
    LARGEST.set(0);
    f();
    LARGEST.get()
}

/// Runs `f` as it would run without the `alloc` feature.
pub fn without(f: impl FnOnce()) {
    REFUSES.set(true);
    f();
    REFUSES.set(false);
}
