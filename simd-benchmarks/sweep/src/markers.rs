//! The calls by which `simd-model` finds a stretch of QEMU's log.

use std::hint::black_box;

#[inline(never)]
pub fn trace_starts() {
    black_box(1);
}

#[inline(never)]
pub fn trace_ends() {
    black_box(2);
}
