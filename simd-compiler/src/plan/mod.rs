//! From a kernel to a register-level program for one target.

mod summary;

pub use summary::*;
