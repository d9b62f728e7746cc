//! From a planned program to Rust source.

pub mod fixed;
pub mod scalable;
