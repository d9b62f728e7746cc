//! From a planned program to Rust source.

pub mod fixed;
#[cfg(feature = "scalable")]
pub mod scalable;
