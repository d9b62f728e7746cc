//! The register-level program that the planner makes and both emitters print.
//!
//! Here a value is one machine register. Widths, unrolling, accumulators and tails are already
//! decided, so an emitter only chooses instructions.

mod inst;
mod program;

pub use inst::*;
pub use program::*;
