//! The typed loop IR: what one iteration computes, as a pure graph.
//!
//! Every operation is total and has no effect, so any of them may run on any lane in any order.
//! Whatever would panic or leave the loop is collected in [`Kernel::exit`], and the user's own
//! loop resumes from there.

mod bitmap;
mod blocks;
mod eval;
mod fold;
mod graph;
mod hash;
mod interpret;
mod kernel;
mod logic;
mod op;
mod print;
mod rewrite;
mod scan;
mod scatter;
mod scopes;
mod small_float;
#[cfg(test)]
mod tests;
mod ty;
mod verify;

pub use bitmap::{BitStore, Bitmap};
pub use blocks::{Elements, Fetch, PIECE_BYTES, Piece};
pub use eval::eval;
pub use graph::{Graph, Node, Value};
pub(crate) use hash::FastMap;
#[cfg(test)]
pub(crate) use interpret::update;
pub use interpret::{Arguments, Buffer, Outcome, interpret};
pub use kernel::*;
pub use op::*;
pub use scan::{MAX_LAG_BYTES, Rule, Scan, Stroke};
pub use scatter::Scatter;
pub use scopes::Scopes;
pub use small_float::SmallFloat;
pub use ty::Ty;
pub use verify::{Malformed, verify};
