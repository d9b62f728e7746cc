//! Temporary memory.

use core::mem::MaybeUninit;

/// What is lent from the stack. A product holds at most four such loans at once.
pub(super) const STACK_BYTES: usize = 8 << 10;

const CACHE_LINE: usize = 64;

/// Runs `work` on uninitialised memory that starts at a cache line, and tells it the size.
///
/// That is `bytes`, or only [`STACK_BYTES`] if there is no heap to take more from.
pub(super) fn with_scratch(bytes: usize, work: &mut dyn FnMut(*mut u8, usize)) {
    #[cfg(feature = "alloc")]
    if bytes > STACK_BYTES {
        let mut heap = alloc::vec::Vec::<u8>::new();
        // Aligning by hand keeps to the allocator's fast path.
        if heap.try_reserve_exact(bytes + CACHE_LINE).is_ok() {
            let start = heap.as_mut_ptr().map_addr(|address| address.next_multiple_of(CACHE_LINE));
            return work(start, bytes);
        }
    }
    on_stack(bytes, work);
}

#[inline(never)]
fn on_stack(bytes: usize, work: &mut dyn FnMut(*mut u8, usize)) {
    #[repr(align(64))]
    struct Aligned<T>(T);
    const { assert!(align_of::<Aligned<u8>>() == CACHE_LINE) };

    let mut stack = Aligned(MaybeUninit::<[u8; STACK_BYTES]>::uninit());
    work(stack.0.as_mut_ptr().cast(), bytes.min(STACK_BYTES));
}
