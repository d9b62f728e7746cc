//! What became of each loop, for tools.

use proc_macro2::Span;

use crate::backend::Summary;
use crate::front::legality::Plan;
use crate::front::refusal::Refusal;
use crate::target::Target;

/// One loop or chain that was vectorised or refused. Loops that pass through have none.
#[derive(Clone, Debug)]
pub struct LoopReport {
    /// The loop's keyword, or the name of the method that consumes the chain.
    pub head: Span,
    /// The whole loop or chain.
    pub span: Span,
    /// What became of it.
    pub outcome: LoopOutcome,
    /// Its refusal, and the others that are known with it.
    pub blockers: Vec<Refusal>,
}

/// What became of a loop.
#[derive(Clone, Debug)]
pub enum LoopOutcome {
    /// It has kernels: one, or one for each choice of types and of invariant conditions.
    Vectorised(Vec<KernelReport>),
    /// It is a nest that runs as a matrix product. Each variant comes with the target of its tiles.
    Contracted(Vec<(Target, Target)>),
    /// Why it cannot be vectorised.
    Refused(Refusal),
}

/// One kernel of a loop.
#[derive(Clone, Debug)]
pub struct KernelReport {
    /// What is checked before it runs.
    pub guards: Vec<Guard>,
    /// Whether one of those checks is seen always to fail.
    pub always_fails: bool,
    /// The greatest inner count at which a short schedule runs.
    pub most_rounds: Option<u64>,
    /// Its code in each of the function's variants, best first. None if nothing is left to compute.
    pub variants: Vec<VariantReport>,
}

/// A kernel in one variant of its function.
#[derive(Clone, Debug)]
pub struct VariantReport {
    /// The function's variant.
    pub variant: Target,
    /// The target whose instructions the kernel uses there.
    pub target: Target,
    /// The items of a module that defines `run`. `simd_core` must be in scope.
    pub source: String,
    /// What the planner decided.
    pub summary: Summary,
}

/// A kind of check before a kernel. Where one fails, the user's loop runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    /// Indices stay within their slices.
    Bounds,
    /// Accesses to one slice are far enough apart.
    Distance,
    /// Accesses to one slice do not overlap.
    Overlap,
    /// A generic parameter or an alias is the listed type.
    Type,
}

impl std::fmt::Display for Guard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Bounds => "bounds",
            Self::Distance => "dependence distance",
            Self::Overlap => "no overlap",
            Self::Type => "type",
        })
    }
}

pub(super) fn guards(plan: &Plan) -> Vec<Guard> {
    let is_indexed = |stream: &(crate::front::draft::Array, _)| {
        matches!(stream.0, crate::front::draft::Array::Host(_))
    };
    let all = [
        (Guard::Bounds, !plan.limits.is_empty() || plan.arguments.streams.iter().any(is_indexed)),
        (Guard::Distance, !plan.hazards.distances.is_empty()),
        (
            Guard::Overlap,
            !plan.hazards.apart.is_empty()
                || plan.calls.as_ref().is_some_and(|calls| !calls.grids.is_empty()),
        ),
        (Guard::Type, !plan.context.consulted.is_empty()),
    ];
    all.into_iter().filter_map(|(guard, is_needed)| is_needed.then_some(guard)).collect()
}
