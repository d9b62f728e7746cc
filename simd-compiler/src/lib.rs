//! The loop compiler behind `simd_core::vectorize`.
//!
//! This crate serves `simd-macros`, the report and the tests, and has no stable interface.
#![forbid(unsafe_code)]

pub mod backend;
mod cost;
pub mod emit;
mod expand;
mod front;
pub mod ir;
pub mod math;
pub mod passes;
pub mod plan;
mod schedule;
mod stage;
pub mod vector;

pub use {simd_source as source, simd_targets as target};

pub use expand::{
    Error, Expansion, Guard, Host, KernelReport, LoopOutcome, LoopReport, VariantReport, lanewise,
    not_lanewise, resume, vectorize,
};
pub use front::items::Sources;
pub use front::refusal::{Reason, Refusal, Wording};
