//! Kernels as a user writes them: plain, safe Rust, and one attribute.
//!
//! The kernels take their attribute from the module above them. So a benchmark can include
//! `kernels/mod.rs` again with `#[path]`, under an attribute that does something else.
#![forbid(unsafe_code)]

pub mod kernels;
pub mod utf8;

use simd_core::vectorize;
