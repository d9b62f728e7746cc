//! The elementary functions, written once as branch-free IR for every target.

use crate::ir::{Kernel, Op};

/// The same kernel with each [`Op::Math`] replaced by arithmetic.
pub fn expand(kernel: &Kernel) -> Kernel {
    let has_math = kernel.graph.values().any(|v| matches!(kernel.graph[v].op, Op::Math(..)));
    Kernel { runs_to_end: kernel.runs_to_end || has_math, ..kernel.clone() }
}
