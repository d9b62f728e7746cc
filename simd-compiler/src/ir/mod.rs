//! The typed loop IR: what one iteration computes, as a pure graph.
//!
//! Every operation is total and has no effect, so any of them may run on any lane in any order.
//! Whatever would panic or leave the loop is collected in [`Kernel::exit`], and the user's own
//! loop resumes from there.

mod graph;
mod kernel;
mod op;
mod ty;

pub use graph::{Graph, Node, Value};
pub use kernel::*;
pub use op::*;
pub use ty::{SmallFloat, Ty};
