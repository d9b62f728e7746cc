//! Everything after the front end: from a kernel to the source of its variants.

use crate::ir::Kernel;
pub use crate::plan::{Cost, Idiom, ReductionSummary, Summary, Tail, Warning};
use crate::target::Target;
use crate::{math, passes};

/// A kernel compiled for one target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    /// The weakest target that runs it: see [`Prepared::effective_target`].
    pub target: Target,
    /// The items of a module that defines `run`. `simd_core` must be in scope.
    pub source: String,
    /// What the planner decided.
    pub summary: Summary,
}

/// Compiles a kernel for one target. For several, use [`Prepared`].
pub fn compile(kernel: &Kernel, target: Target) -> Variant {
    Prepared::new(kernel).compile(target)
}

/// A kernel after the passes that all targets share.
#[derive(Clone, Debug)]
pub struct Prepared {
    kernel: Kernel,
}

impl Prepared {
    /// Runs the shared passes.
    pub fn new(kernel: &Kernel) -> Self {
        Self { kernel: math::expand(&passes::optimise(kernel)) }
    }

    /// The first target in `target`'s lineage that has something of its own to offer this kernel.
    /// Both compile to the same variant.
    pub fn effective_target(&self, target: Target) -> Target {
        let is_base = |target: &Target| matches!(target, Target::Neon | Target::Sve);
        target.lineage().find(is_base).unwrap_or(target)
    }

    /// The variant that serves `target`.
    pub fn compile(&self, target: Target) -> Variant {
        let target = self.effective_target(target);
        unimplemented!("planning for {target}: {}", passes::legalise(&self.kernel, target))
    }
}
