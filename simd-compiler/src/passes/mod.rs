//! Rewrites of a kernel that keep its meaning.

mod range;
mod terms;

pub use range::{Range, Ranges};
pub use terms::{SmallFloatProduct, Term};

use crate::ir::Kernel;
use crate::target::Target;

/// Simplifies a kernel, whatever the target.
pub fn optimise(kernel: &Kernel) -> Kernel {
    kernel.check_after("the front end");
    let mut kernel = kernel.clone();
    kernel.prune();
    kernel
}

/// Expands the operations that `target` lacks.
pub fn legalise(kernel: &Kernel, _target: Target) -> Kernel {
    kernel.clone()
}
