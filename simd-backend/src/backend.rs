//! Everything after the front end: from a kernel to the source of its variants.

pub use crate::cost::{BreakEven, Cost, Counts, Estimate, Threshold};
use crate::ir::{Kernel, Op};
use crate::plan::{self, Plan};
pub use crate::plan::{Idiom, ReductionSummary, Summary, Tail, Warning};
use crate::stage::Stage;
use crate::target::Target;
use crate::{emit, math, passes};

/// Thousandths of a cycle to set up a block of assembly and to step through its stages. LLVM spares
/// fixed-width code all that where it knows the count.
const ASSEMBLY_CALL: u64 = 5000;

/// The iterations of a loop whose count is a constant that the macro cannot read.
const USUAL_BLOCK: u64 = 64;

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

/// Prices a kernel on one target beside the loop that it stands for, and emits nothing.
///
/// Of two kernels for one nest, the better has the lesser [`Estimate::kernel`] for the same work.
pub fn estimate(kernel: &Kernel, target: Target) -> Estimate {
    Prepared::new(kernel).estimate(target)
}

/// A kernel after the passes that all targets share.
#[derive(Clone, Debug)]
pub struct Prepared {
    original: Kernel,
    kernel: Kernel,
}

impl Prepared {
    /// Runs the shared passes.
    pub fn new(kernel: &Kernel) -> Self {
        let optimised = math::expand(&passes::optimise(kernel));
        Stage::Passes.print(|| &optimised);
        Self { original: kernel.clone(), kernel: optimised }
    }

    /// The first target in `target`'s lineage that has something of its own to offer this kernel.
    /// Both compile to the same variant.
    pub fn effective_target(&self, target: Target) -> Target {
        let serves = |&target: &Target| {
            plan::has_own_code(&self.kernel, target)
                && (!target.is_streaming() || self.uses_own_instructions(target))
        };
        target.lineage().find(serves).expect("the root of a lineage serves every kernel")
    }

    /// Whether a scalable target's code has an instruction that its parent lacks.
    fn uses_own_instructions(&self, target: Target) -> bool {
        let plan = plan::plan(&passes::legalise(&self.kernel, target), target, u32::MAX);
        emit::scalable::emit(&plan.program).is_some_and(|code| code.uses_own_instructions)
    }

    /// See [`estimate`].
    pub fn estimate(&self, target: Target) -> Estimate {
        let target = self.effective_target(target);
        let plan = plan::plan(&passes::legalise(&self.kernel, target), target, u32::MAX);
        Estimate::new(&self.original, &plan.program)
    }

    /// The variant that serves `target`.
    pub fn compile(&self, target: Target) -> Variant {
        let target = self.effective_target(target);
        let kernel = passes::legalise(&self.kernel, target);
        Stage::Legalise.print(|| &kernel);
        if target.is_scalable() {
            return self.compile_scalable(&kernel, target);
        }
        let Plan { program, summary } = plan::plan(&kernel, target, u32::MAX);
        Stage::Plan.print(|| &program);
        let summary = self.priced(summary, &Estimate::new(&self.original, &program));
        Variant { target, source: emit::fixed::function(&program), summary }
    }

    /// Unrolls less for as long as registers run out.
    fn compile_scalable(&self, kernel: &Kernel, target: Target) -> Variant {
        let mut max_unroll = u32::MAX;
        loop {
            let Plan { program, mut summary } = plan::plan(kernel, target, max_unroll);
            Stage::Plan.print(|| &program);
            let emitted = emit::scalable::emit(&program).expect("the target can run the kernel");
            if emitted.spills == 0 || summary.unroll == 1 {
                summary.warnings.extend((emitted.spills > 0).then_some(Warning::Spill));
                let estimate = Estimate::new(&self.original, &program).with_main_step(emitted.step);
                let mut summary = self.priced(summary, &estimate);
                let trips =
                    kernel.expected_trips.or(kernel.has_constant_trips.then_some(USUAL_BLOCK));
                summary.cost.0 += trips.map_or(0, |trips| ASSEMBLY_CALL / trips.max(1));
                return Variant { target, source: emitted.source, summary };
            }
            max_unroll = summary.unroll / 2;
        }
    }

    fn priced(&self, summary: Summary, estimate: &Estimate) -> Summary {
        // The user's loop rounds these differently, and a result must not depend on the count.
        let graph = &self.original.graph;
        let has_math = graph.values().any(|value| matches!(graph[value].op, Op::Math(..)));
        let pays_from = if has_math { Threshold::default() } else { estimate.threshold() };
        let summary = Summary { cost: estimate.per_iteration(), pays_from, ..summary };
        Stage::Cost.print(|| format!("{:?} {:?}", summary.cost, summary.pays_from));
        summary
    }
}
