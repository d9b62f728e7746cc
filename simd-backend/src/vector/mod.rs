//! The register-level program that the planner makes and both emitters print.
//!
//! Here a value is one machine register. Widths, unrolling, accumulators and tails are already
//! decided, so an emitter only chooses instructions.

mod inst;
#[cfg(test)]
pub(crate) mod interpret;
mod lane_order;
mod operands;
mod pieces;
mod print;
mod program;
mod uses;

pub use inst::*;
pub use lane_order::{unordered_from, unordered_records};
pub use pieces::PieceInst;
pub use program::*;
pub use uses::{Role, walk};
