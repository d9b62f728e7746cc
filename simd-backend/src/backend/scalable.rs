//! The variants that are assembly, whose registers are allocated here and not by LLVM.

use super::{Cost, Estimate, Idiom, Prepared, Summary, Variant, Warning};
use crate::cost::Work;
use crate::ir::Kernel;
use crate::plan::{self, Planned};
use crate::stage::Stage;
use crate::target::{CoreKind, Target};
use crate::{emit, passes};

/// Thousandths of a cycle to set up a block of assembly and to step through its stages. LLVM spares
/// fixed-width code all that where it knows the count.
const ASSEMBLY_CALL: u64 = 5000;

/// The iterations of a loop whose count is a constant that the macro cannot read.
const USUAL_BLOCK: u64 = 64;

impl Prepared {
    /// Whether a scalable target's code has an instruction that its parent lacks.
    pub(super) fn uses_own_instructions(&self, target: Target) -> bool {
        let plan = plan::plan(&passes::legalise(&self.kernel, target), target, u32::MAX);
        emit::scalable::emit(&plan.program).is_some_and(|code| code.uses_own_instructions)
    }

    /// Unrolls less for as long as registers run out.
    pub(super) fn compile_scalable(&self, kernel: &Kernel, target: Target) -> Variant {
        let mut max_unroll = u32::MAX;
        loop {
            let Planned { program, mut summary } = plan::plan(kernel, target, max_unroll);
            Stage::Plan.print(|| &program);
            let emitted = emit::scalable::emit(&program).expect("the target can run the kernel");
            if emitted.spills == 0 || summary.unroll == 1 {
                summary.warnings.extend((emitted.spills > 0).then_some(Warning::Spill));
                let [typical, ..] = emitted.steps.clone();
                let estimate =
                    Estimate::new(&self.original, &program).with_main_step(&self.original, typical);
                let summary = self.priced(summary, &estimate);
                let step = program.main_stage().step.0.into();
                let costs = CoreKind::ALL.map(|kind| {
                    let work = &emitted.steps[kind as usize];
                    scalable_cost(kernel, &summary, work, step, kind.sve_bits() / 128)
                });
                return Variant { target, source: emitted.source, summary, costs };
            }
            max_unroll = summary.unroll / 2;
        }
    }
}

/// One iteration of a loop whose `step` grows with vectors that are `scale` times the least length.
fn scalable_cost(kernel: &Kernel, summary: &Summary, work: &Work, step: u64, scale: u64) -> Cost {
    let trips = kernel.expected_trips.or(kernel.has_constant_trips.then_some(USUAL_BLOCK));
    let goes_lane_by_lane = [Warning::Recurrence, Warning::OrderedReduction]
        .iter()
        .any(|slow| summary.warnings.contains(slow));
    // Lanes past the count do nothing.
    let filled = trips.map_or(scale, |trips| (trips / u64::from(summary.lanes)).clamp(1, scale));
    let Cost(mut time) = work.per(if goes_lane_by_lane { step } else { step * filled });
    if summary.idioms.contains(&Idiom::Scan) {
        // Each doubling of the length takes a round of a loop, which is about as long as the rest.
        time *= 1 + u64::from(scale.ilog2());
    }
    Cost(time + trips.map_or(0, |trips| ASSEMBLY_CALL / trips.max(1)))
}
