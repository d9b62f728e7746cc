//! Everything after the front end: from a kernel to the source of its variants.

#[cfg(feature = "scalable")]
mod scalable;

pub use crate::cost::{BreakEven, Cost, Counts, Estimate, Threshold, UsualRun};
use crate::ir::{Kernel, Op};
use crate::pack::{Packing, pack, widen_cycles};
use crate::plan::{self, Planned};
pub use crate::plan::{Idiom, ReductionSummary, Summary, Tail, Warning};
use crate::stage::Stage;
use crate::target::{CoreKind, Target};
use crate::{cost, emit, math, passes};

/// A kernel compiled for one target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    /// The weakest target that runs it: see [`Prepared::effective_target`].
    pub target: Target,
    /// The items of a module that defines `run`. `simd_core` must be in scope.
    pub source: String,
    /// What the planner decided.
    pub summary: Summary,
    /// The time of one iteration on each kind of core, by which variants rank.
    pub costs: [Cost; CoreKind::ALL.len()],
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
    /// The same with lanes within an iteration, for fixed-width targets.
    packed: Option<(Kernel, Packing)>,
}

impl Prepared {
    /// Runs the shared passes.
    pub fn new(kernel: &Kernel) -> Self {
        let optimise = |kernel: &Kernel| {
            let optimised = math::expand(&passes::optimise(kernel));
            Stage::Passes.print(|| &optimised);
            optimised
        };
        let across = kernel.recurrences.is_empty().then(|| optimise(kernel));
        // The passes may show that no iteration leaves.
        let exit = kernel.exit.filter(|_| across.as_ref().is_none_or(|it| it.exit.is_some()));
        let packed = pack(kernel, exit).map(|(packed, mut packing)| {
            let mut packed = optimise(&packed);
            widen_cycles(&mut packed, &mut packing);
            packed.check_after("widening cycles");
            (packed, packing)
        });
        let optimised = across.or_else(|| Some(packed.as_ref()?.0.clone()));
        let optimised = optimised.expect("a kernel with recurrences can be packed");
        Self { original: kernel.clone(), kernel: optimised, packed }
    }

    /// The first target in `target`'s lineage that has something of its own to offer this kernel.
    /// Both compile to the same variant.
    pub fn effective_target(&self, target: Target) -> Target {
        let serves = |&target: &Target| {
            let has_own_code = plan::has_own_code(&self.kernel, target)
                && (plan::can_pack(target) || self.original.recurrences.is_empty());
            #[cfg(feature = "scalable")]
            if has_own_code && target.is_streaming() {
                return self.uses_own_instructions(target);
            }
            has_own_code
        };
        target.lineage().find(serves).expect("the root of a lineage serves every kernel")
    }

    /// See [`estimate`].
    pub fn estimate(&self, target: Target) -> Estimate {
        self.cheapest(self.effective_target(target)).1
    }

    /// The plan with lanes across iterations, or the one with lanes within them.
    pub(crate) fn cheapest(&self, target: Target) -> (Planned, Estimate) {
        let legalise = |kernel| {
            let legal = passes::legalise(kernel, target);
            Stage::Legalise.print(|| &legal);
            legal
        };
        let is_parallel = self.original.recurrences.is_empty();
        let across = is_parallel.then(|| plan::plan(&legalise(&self.kernel), target, u32::MAX));
        let packed = self.packed.as_ref().filter(|_| plan::can_pack(target));
        let within = packed.map(|(it, packing)| plan::plan_packed(&legalise(it), packing, target));
        let priced = across.into_iter().chain(within).map(|plan| {
            let estimate = Estimate::new(&self.original, &plan.program);
            (plan, estimate)
        });
        let counts = Counts::usual(&self.original);
        let cheapest = priced.min_by_key(|(_, estimate)| estimate.kernel(counts));
        cheapest.expect("every kernel has a plan")
    }

    /// The variant that serves `target`.
    pub fn compile(&self, target: Target) -> Variant {
        let target = self.effective_target(target);
        #[cfg(feature = "scalable")]
        if target.is_scalable() {
            let kernel = passes::legalise(&self.kernel, target);
            Stage::Legalise.print(|| &kernel);
            return self.compile_scalable(&kernel, target);
        }
        let (Planned { program, summary }, estimate) = self.cheapest(target);
        Stage::Plan.print(|| &program);
        let summary = self.priced(summary, &estimate);
        let costs = CoreKind::ALL.map(|kind| match kind.core(target) {
            core if std::ptr::eq(core, target.row().core) => summary.cost,
            core => cost::step_on(&self.original, &program, core)
                .per(program.main_stage().step.0.into()),
        });
        Variant { target, source: emit::fixed::function(&program), summary, costs }
    }

    fn priced(&self, summary: Summary, estimate: &Estimate) -> Summary {
        // The user's loop rounds these differently, and a result must not depend on the count.
        let graph = &self.original.graph;
        let has_math = graph.values().any(|value| matches!(graph[value].op, Op::Math(..)));
        let pays_from = if has_math { Threshold::default() } else { estimate.threshold() };
        // With fewer rows than lanes, the loop over a row's blocks is the better one to vectorise.
        let spans_rows = !has_math
            && summary.idioms.contains(&Idiom::BlockSum)
            && summary.idioms.contains(&Idiom::OuterLoop);
        let pays_from =
            if spans_rows { pays_from.at_least(summary.lanes.into()) } else { pays_from };
        let summary = Summary {
            cost: estimate.per_iteration(),
            enters_from: if has_math { Threshold::default() } else { estimate.entry_threshold() },
            pays_from,
            usual: estimate.usual_run(),
            ..summary
        };
        Stage::Cost.print(|| format!("{:?} {:?}", summary.cost, summary.pays_from));
        summary
    }
}
