//! Checks of the emitter's work that share no code with the stages that they check. They run in
//! this crate's tests and with its `verify` feature.

mod allocation;
mod clobbers;

pub use allocation::allocation;
pub use clobbers::clobbers;
