//! A user's crate without `std` or an allocator. `scripts/test-no-std` builds it.
#![no_std]
#![deny(warnings)]

use simd_core::vectorize;

/// rustc rejects this if any dependency links `std`, which has one of its own.
#[panic_handler]
fn halt(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

#[unsafe(no_mangle)]
#[vectorize]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[unsafe(no_mangle)]
#[vectorize]
pub fn find(text: &[u8], needle: u8) -> Option<usize> {
    text.iter().position(|&b| b == needle)
}

#[unsafe(no_mangle)]
#[vectorize]
pub fn multiply(c: &mut [f32], a: &[f32], b: &[f32], n: usize) {
    for i in 0..n {
        for k in 0..n {
            for j in 0..n {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        }
    }
}
