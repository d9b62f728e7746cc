//! From a kernel's IR to its price and its code on each target. Nothing here knows Rust's syntax.
//!
//! This crate serves `simd-compiler`, and has no stable interface.
#![forbid(unsafe_code)]

pub mod backend;
mod cost;
pub mod emit;
pub mod ir;
pub mod math;
pub mod pack;
pub mod passes;
pub mod plan;
pub mod stage;
pub mod vector;

use simd_targets as target;
