//! The contenders, the workloads and the report. `benches/kernels.rs` runs them under criterion.

mod arguments;
mod builds;
mod contender;
mod inputs;
mod kernel;
mod peers;
mod race;
pub mod report;
mod suite;

pub use kernel::{Kernel, Size};
pub use race::{Race, Times};
pub use suite::kernels;
