//! From a kernel to a register-level program for one target.
//!
//! A *step* covers some number of iterations. In it a value of `b` bits fills
//! `iterations × b / register bits` registers, its *parts*, so mixed widths and unrolling are one
//! mechanism. Where that is less than one register, only the leading lanes are present.
//!
//! The planner lowers one step of a single vector, measures it, chooses the stages from that
//! (`shape`), and lowers a step for each. Lowering is on demand, from the kernel's effects
//! backwards, so a value that an idiom swallows is never computed.

mod accumulators;
mod arm;
mod bit_fields;
mod bitmaps;
mod blocks;
mod builder;
mod carried;
mod dots;
mod facts;
mod inner;
mod linear;
mod machine;
mod masks;
mod memory;
mod packed;
mod picks;
mod pieces;
mod placing;
mod prune;
mod records;
mod reductions;
mod rows;
mod scans;
mod shape;
mod step;
mod summary;
mod sums;
mod targets;
#[cfg(test)]
mod tests;
mod tiles;
mod usage;
mod values;
mod widths;

use std::collections::BTreeSet;

use builder::Builder;
use facts::Facts;
use machine::Machine;
pub use packed::plan_packed;
use shape::{Measured, Shape};
use step::Step;
pub use summary::*;
pub use targets::{can_pack, has_own_code};
use usage::Usage;

use crate::ir::{FastMap, Graph, Kernel, StreamId, Value};
use crate::pack::Packing;
use crate::target::Target;
use crate::vector::{Program, Reg};

/// A kernel planned for one target.
#[derive(Clone, Debug)]
pub struct Planned {
    /// What to emit.
    pub program: Program,
    /// What was decided.
    pub summary: Summary,
}

/// Plans a kernel that is legal for `target`, unrolling it at most `max_unroll` times.
pub fn plan(kernel: &Kernel, target: Target, max_unroll: u32) -> Planned {
    let facts = Facts::new(kernel);
    let machine = Machine::new(target, kernel);
    let lower = |shape: &Shape| Planner::new(kernel, &facts, machine, shape.lanes).lower(shape);

    let shape = Shape::of_blocks(kernel, &facts, machine).unwrap_or_else(|| {
        // Extending loads and idioms may leave the narrowest type without a register of its own.
        let mut lanes = machine.lanes(facts.narrowest);
        let mut probe = lower(&Shape::probe(lanes));
        if machine.lanes(probe.narrowest) != lanes {
            lanes = machine.lanes(probe.narrowest);
            probe = lower(&Shape::probe(lanes));
        }
        let usage = Usage::of(&probe.program, machine);
        Measured { kernel, facts: &facts, machine, lanes, usage }.shape(max_unroll)
    });
    let lowered = lower(&shape);
    let summary = Summary::new(kernel, machine, &shape, &lowered);
    Planned { program: lowered.program, summary }
}

/// A program, and what lowering it showed.
struct Lowered {
    program: Program,
    /// The width of the narrowest lanes that differ from each other.
    narrowest: u32,
    idioms: BTreeSet<Idiom>,
    /// For each reduction, the most registers that a stage gives it.
    accumulators: Vec<u32>,
}

/// The state of lowering one kernel. Each file of this module adds the methods for one concern.
struct Planner<'a> {
    kernel: &'a Kernel,
    graph: &'a Graph,
    facts: &'a Facts,
    machine: Machine,
    /// The iterations in one register of the narrowest type.
    lanes: u32,
    /// What the kernel's streams stand for, if it is packed.
    packing: Option<&'a Packing>,
    code: Builder,
    step: Step,
    // Registers that pass from stage to stage.
    totals: Vec<accumulators::Accumulators>,
    winners: Vec<picks::Winners>,
    counters: Vec<carried::Counter>,
    previous: FastMap<Value, Reg>,
    /// For each scan, the totals that the lanes of the next register go on from.
    carries: FastMap<Value, Reg>,
    /// For each of the kernel's finals, a register whose last lane has it.
    finals: Vec<Reg>,
    /// The parts of what a packed kernel stores to registers.
    held: FastMap<StreamId, Vec<Reg>>,
    // What `Lowered` reports.
    narrowest: u32,
    idioms: BTreeSet<Idiom>,
    accumulators: Vec<u32>,
}

impl<'a> Planner<'a> {
    fn new(kernel: &'a Kernel, facts: &'a Facts, machine: Machine, lanes: u32) -> Self {
        Self {
            kernel,
            graph: &kernel.graph,
            facts,
            machine,
            lanes,
            packing: None,
            held: FastMap::default(),
            code: Builder::new(),
            step: Step::outside(lanes),
            totals: Vec::new(),
            winners: Vec::new(),
            counters: Vec::new(),
            previous: FastMap::default(),
            carries: FastMap::default(),
            finals: Vec::new(),
            narrowest: 64,
            idioms: BTreeSet::new(),
            accumulators: Vec::new(),
        }
    }

    fn lower(mut self, shape: &Shape) -> Lowered {
        self.start_counters();
        self.start_finals();
        self.start_picks();
        let stages = shape.stages.iter().map(|&stage| self.stage(stage)).collect();

        self.step = Step::outside(self.lanes);
        self.code.open_epilogue();
        let mut results = self.finish_reductions();
        results.extend(self.finish_finals());
        results.extend(self.finish_picks());
        let finish = self.code.close();

        let mut program = Program {
            target: self.machine.target,
            signature: self.kernel.signature.clone(),
            window: self.kernel.window,
            fields: None,
            setup: self.code.close(),
            registers: self.code.into_registers(),
            stages,
            finish,
            results: results.into_iter().zip(self.kernel.result_types()).collect(),
        };
        prune::remove_dead_code(&mut program);
        let Self { narrowest, idioms, accumulators, .. } = self;
        Lowered { program, narrowest, idioms, accumulators }
    }
}
