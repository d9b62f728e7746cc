//! The loop compiler behind `simd_core::vectorize`.
//!
//! This crate serves `simd-macros`, the report and the tests, and has no stable interface.
#![forbid(unsafe_code)]

mod expand;
mod front;
mod schedule;

pub use simd_backend::{backend, ir};
use simd_backend::{pack, passes, stage};
pub use {simd_source as source, simd_targets as target};

pub use expand::{
    Environment, Error, Expansion, Guard, KernelReport, LoopOutcome, LoopReport, VariantReport,
    lanewise, not_lanewise, resume, vectorize,
};
pub use front::items::Sources;
pub use front::refusal::{Reason, Refusal, Wording};
