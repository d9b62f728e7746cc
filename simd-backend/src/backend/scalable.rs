//! The variants that are assembly, whose registers are allocated here and not by LLVM.

use super::{Estimate, Prepared, Variant, Warning};
use crate::ir::Kernel;
use crate::plan::{self, Plan};
use crate::stage::Stage;
use crate::target::Target;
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
}
