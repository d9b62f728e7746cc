//! What rustc makes of a piece of source that uses the attribute.
//!
//! Tests for AArch64 need `scripts/arm-env` on another host. Mark them `#[ignore]`; CI runs them.

mod assembly;
mod rustc;

pub use assembly::{Assembly, Loop};
pub use rustc::{AARCH64, X86_64, compile, host, output_of};
