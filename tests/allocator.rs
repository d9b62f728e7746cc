//! An allocator that calls a vectorised function, and so makes the first dispatch of its process.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::env;
use std::hint::black_box;
use std::process::{self, Command};

use simd_core::Target;

#[simd_core::vectorize]
fn total(values: &[i32]) -> i32 {
    values.iter().sum()
}

thread_local! {
    static IS_ALLOCATING: Cell<bool> = const { Cell::new(false) };
}

struct Summing;

#[global_allocator]
static ALLOCATOR: Summing = Summing;

// SAFETY: it is the system's allocator, and does not unwind.
unsafe impl GlobalAlloc for Summing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if IS_ALLOCATING.replace(true) || total(black_box(&[1; 64])) != 64 {
            process::abort();
        }
        IS_ALLOCATING.set(false);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn the_first_dispatch_does_not_allocate() {
    let best = Target::available().last().unwrap().to_string();
    let foreign = if cfg!(target_arch = "aarch64") { "avx2" } else { "neon" };
    let long = "\u{e9}".repeat(500);
    for (name, lines) in [("", 0), ("scalar", 0), (&best, 0), (foreign, 1), ("sse", 1), (&long, 1)]
    {
        let own_path = env::current_exe().unwrap().into_os_string();
        let mut words = env::var_os("SIMD_EMULATOR").into_iter().chain([own_path]);
        let mut command = Command::new(words.next().unwrap());
        let output = command.args(words).arg("--list").env("SIMD_TARGET", name).output().unwrap();
        assert!(output.status.success(), "{name}: {output:?}");
        assert_eq!(output.stderr.iter().filter(|&&byte| byte == b'\n').count(), lines, "{name}");
    }
}
