//! From a planned program to Rust source.

pub mod scalable;
