//! Compiles scalar loops to NEON, SVE, SME and AVX2 with one attribute.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

pub use simd_macros::{lanewise, vectorize};

/// What generated code calls. It changes with the macros and is no part of the interface.
#[doc(hidden)]
pub mod __private {}
