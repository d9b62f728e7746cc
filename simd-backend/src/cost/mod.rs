//! The cost model: how long a kernel takes, and how long the loop that it stands for.
//!
//! `vector` and `original` foresee the instructions of each, and the scalable emitter names its own.
//! The target's row says which pipelines run them, and `work` lets the busiest set the time.
//! The model knows nothing of caches, and takes branches to be predicted.

mod estimate;
mod original;
mod recurrence;
#[cfg(test)]
mod tests;
mod threshold;
mod vector;
mod work;

pub use estimate::{Counts, Estimate, UsualRun};
pub use threshold::{BreakEven, Threshold};
pub(crate) use work::Work;

use crate::ir::Kernel;
use crate::target::Core;
use crate::vector::Program;

/// The rounds that an inner loop is taken to run where nothing says how many it does.
pub(crate) const USUAL_ROUNDS: u64 = 8;

/// Thousandths of a cycle on a typical core. It is a rough figure, good for comparing code for one
/// architecture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost(pub u64);

/// One step of the main stage.
pub(crate) fn of_step(program: &Program) -> Cost {
    let step = vector::Selector::new(program).step(&program.main_stage().body);
    Cost(step.pace(USUAL_ROUNDS).steady())
}

/// The main stage's step on any core, with the time for which it waits for serial scans.
pub(crate) fn step_on(original: &Kernel, program: &Program, core: &'static Core) -> Work {
    let (mut selector, stage) = (vector::Selector::new(program), program.main_stage());
    selector.core = core;
    let mut step = selector.step(&stage.body);
    step.wait(recurrence::of_step(&original.graph, stage.step.0.into(), &step));
    step
}
