//! Operations on untyped registers: what each back end implements, and what generated code calls.
//!
//! The lane type is a generic argument, and a mask is a register whose lanes are all ones or all
//! zeros. An operation takes the lane types that its description names, and panics on others.
//!
//! # Safety
//!
//! Every operation needs the CPU features of its back end. One that takes a pointer also needs the
//! elements that it touches to be valid for that access; it touches no others.
//!
//! # Inlining
//!
//! A back end's operations are `#[inline]` functions with its target features. An optimised build
//! reduces each to a few instructions and then inlines it. An unoptimised one compiles it once per
//! lane type, without the arms for other types, and spends only a call on each use.
#![expect(clippy::missing_safety_doc, reason = "the operations share the module's contract")]

mod accumulate;
mod arithmetic;
#[cfg(any(
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"),
    all(target_arch = "x86_64", target_feature = "sse2"),
))]
pub(super) mod bits;
#[cfg(any(
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"),
    all(target_arch = "x86_64", target_feature = "sse2"),
))]
pub(super) mod blocks;
pub(super) mod composed;
mod conversion;
pub(super) mod element;
mod memory;
mod moves;
#[cfg(any(
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"),
    all(target_arch = "x86_64", target_feature = "sse2"),
))]
pub(super) mod packing;
mod registers;
#[cfg(any(
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"),
    all(target_arch = "x86_64", target_feature = "sse2"),
))]
pub(super) mod rows;
#[cfg(any(
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"),
    all(target_arch = "x86_64", target_feature = "sse2"),
))]
pub(super) mod tables;

pub use accumulate::Accumulate;
pub(super) use accumulate::Register;
pub use arithmetic::{Arithmetic, operator::*};
pub use conversion::Conversion;
pub use memory::Memory;
pub use moves::{Moves, Packing, Tables};
pub use registers::Registers;

/// Asks for the cache line at any address, which need not be valid.
#[inline(always)]
pub fn prefetch(_line: *const u8) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse", not(miri)))]
    // SAFETY: a prefetch has no effect, and never faults.
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(_line.cast());
    }
    #[cfg(all(target_arch = "aarch64", not(miri)))]
    // SAFETY: likewise.
    unsafe {
        core::arch::asm!("prfm pldl1keep, [{}]", in(reg) _line.addr(), options(nomem, nostack, preserves_flags));
    }
}

pub use crate::glue::rarely;

/// Keeps LLVM from unrolling or vectorising the loop that holds it, and costs no instruction.
#[inline(always)]
pub fn keep_rolled() {
    #[cfg(all(any(target_arch = "aarch64", target_arch = "x86_64"), not(miri)))]
    // SAFETY: there is no instruction.
    unsafe {
        core::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
}
