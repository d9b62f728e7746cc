//! Chooses the stages: how far to unroll, and how to run what is left.

use super::cost::Usage;
use super::facts::Facts;
use super::machine::Machine;
use super::{Tail, Warning};
use crate::ir::{Kernel, Op, Reduce, Reduction, Stride};
use crate::vector::{Alignment, StageKind};

/// A step should take about this many thousandths of a cycle. That hides the latency of a float
/// addition, and the loop's own instructions.
const STEP_TIME: u64 = 8000;
/// The most statements that unrolling may make of a step.
const MAX_UNROLLED_SIZE: u32 = 128;
/// A step with at most this many statements does little but load and accumulate.
const TINY_SIZE: u32 = 5;
/// A step with at most this many statements costs little to copy.
const SMALL_SIZE: u32 = 12;
/// A step with more statements does not wait for memory, so alignment gains it little.
const MEMORY_BOUND_SIZE: u32 = 16;
/// It takes this many steps of the main loop to repay a step that aligns it.
const STEPS_TO_ALIGN: u32 = 8;
/// A step with more statements is not copied for the sake of a few iterations.
const LARGE_SIZE: u32 = 48;
/// Below this many iterations, the user's own loop is as quick as a vector.
const SHORTEST_VECTOR: u32 = 4;

#[derive(Clone, Copy)]
pub(super) struct StageShape {
    /// The iterations of a step.
    pub lanes: u32,
    pub kind: StageKind,
    /// The most accumulators of one kind.
    pub accumulators: u32,
    /// How many iterations' instructions are interleaved.
    pub slice: u32,
}

impl StageShape {
    pub fn plain(lanes: u32, kind: StageKind) -> Self {
        Self { lanes, kind, accumulators: 1, slice: lanes }
    }
}

pub(super) struct Shape {
    /// The iterations in one register of the narrowest type.
    pub lanes: u32,
    pub stages: Vec<StageShape>,
}

impl Shape {
    /// A single vector that uses the fewest registers, to be measured.
    pub fn probe(lanes: u32) -> Self {
        let stage = StageShape { slice: 1, ..StageShape::plain(lanes, StageKind::Whole) };
        Self { lanes, stages: vec![stage] }
    }

    /// `usage` is that of [`Shape::probe`].
    pub fn choose(
        kernel: &Kernel,
        facts: &Facts,
        machine: Machine,
        lanes: u32,
        usage: &Usage,
        max_unroll: u32,
    ) -> Self {
        // Invariants that do not fit are read from memory, which costs little.
        let invariants = usage.invariants.min(machine.registers() / 4);
        let spare =
            machine.registers().saturating_sub(invariants + usage.variables + usage.temporaries);
        let unroll = unroll(kernel, machine, lanes, usage, spare).min(max_unroll);
        let spare = spare.saturating_sub((unroll - 1) * usage.held);
        // LLVM moves loads up until x86's registers run out, and a longer body hides latency anyway.
        let most = if machine.is_avx2() && usage.size > TINY_SIZE { 4 } else { 8 };
        let accumulators = floor_power_of_two((1 + spare / usage.variables.max(1)).min(most));
        let spare = spare - (accumulators - 1) * usage.variables;
        let interleaved = if spare >= usage.temporaries { 2 } else { 1 };
        let slice = machine.lanes(usage.widest.max(8)) * interleaved;

        let mut steps = Vec::new();
        if machine.is_scalable() {
            // Each part of a predicated step needs a predicate of its own.
            if unroll > 1 || usage.widest_parts > 1 || !is_large(usage) {
                steps.push((lanes * unroll, StageKind::Whole));
            }
            steps.push((lanes, StageKind::Predicated));
        } else {
            steps = fixed_steps(kernel, facts, machine, lanes, unroll, usage);
        }
        let stages = steps.into_iter().enumerate().map(|(index, (lanes, kind))| {
            let accumulators = if index == 0 { accumulators } else { 1 };
            StageShape { lanes, kind, accumulators, slice }
        });
        let alignment = alignment(kernel, facts, machine, lanes, unroll)
            .filter(|_| usage.size <= MEMORY_BOUND_SIZE);
        let aligning =
            alignment.map(|alignment| StageShape::plain(lanes, StageKind::Aligning(alignment)));
        Self { lanes, stages: aligning.into_iter().chain(stages).collect() }
    }

    pub fn tail(&self) -> Tail {
        let has = |kind| self.stages.iter().any(|stage| stage.kind == kind);
        if has(StageKind::Predicated) {
            Tail::Predicated
        } else if has(StageKind::Overlapping) {
            Tail::Overlapping
        } else if self.stages.iter().any(|stage| stage.lanes < self.lanes) {
            Tail::Narrower
        } else {
            Tail::Remainder
        }
    }
}

fn is_large(usage: &Usage) -> bool {
    usage.size > LARGE_SIZE || usage.has_cold_code
}

fn floor_power_of_two(n: u32) -> u32 {
    1 << n.max(1).ilog2()
}

/// How many vectors the main loop's step covers, given the registers that one leaves spare.
fn unroll(kernel: &Kernel, machine: Machine, lanes: u32, usage: &Usage, spare: u32) -> u32 {
    let has_float_chain =
        kernel.reductions.iter().any(|r| !r.ordered && kernel.graph.ty(r.start).is_float());
    let is_slow = usage.warnings.iter().any(|&warning| warning != Warning::Division);
    let wanted = if is_slow {
        1
    } else if usage.has_inner_loop {
        // The rounds of one vector wait for each other, which costs more than a spill.
        (8 / usage.widest_parts).min(machine.registers() / usage.held.max(1))
    } else {
        let for_time = STEP_TIME.div_ceil(usage.time).next_power_of_two() as u32;
        let most = if has_float_chain { 8 } else { 4 };
        for_time.max(2 / usage.widest_parts).min(most).min(1 + spare / usage.held.max(1))
    };
    let by_size = MAX_UNROLLED_SIZE / usage.size.max(1);
    let by_trips =
        kernel.expected_trips.map_or(8, |trips| (trips / u64::from(lanes)).min(8) as u32);
    floor_power_of_two(wanted.min(by_size).min(by_trips))
}

/// The access to align, on the one target whose registers are wider than what allocators align.
fn alignment(
    kernel: &Kernel,
    facts: &Facts,
    machine: Machine,
    lanes: u32,
    unroll: u32,
) -> Option<Alignment> {
    let graph = &kernel.graph;
    // How a float sum rounds must not depend on an address.
    let rounds =
        |r: &Reduction| graph.ty(r.start).is_float() && matches!(r.op, Reduce::Add | Reduce::Mul);
    // An element that is updated in place can be put back for its second run.
    let stored: Vec<_> = kernel.stores.iter().map(|store| (store.stream, store.offset)).collect();
    let may_repeat =
        facts.is_stateless && facts.written_loads.keys().all(|place| stored.contains(place));
    if !machine.is_avx2()
        || !may_repeat
        || unroll == 1
        || kernel.expected_trips.is_some()
        || kernel.reductions.iter().any(rounds)
    {
        return None;
    }
    let loaded = graph.values().filter_map(|value| match graph[value].op {
        Op::Load(stream, offset) => Some((stream, offset)),
        _ => None,
    });
    let (stream, offset) = stored.iter().copied().chain(loaded).find(|(stream, _)| {
        let stream = &kernel.signature.streams[stream.0];
        stream.stride == Stride::Constant(1)
            && stream.inner_strides.is_empty()
            && machine.lanes(stream.element.bits()) <= lanes
    })?;
    Some(Alignment { stream, offset, least_count: STEPS_TO_ALIGN * unroll * lanes })
}

/// The unrolled step, a single vector, and ever shorter ones.
fn fixed_steps(
    kernel: &Kernel,
    facts: &Facts,
    machine: Machine,
    lanes: u32,
    unroll: u32,
    usage: &Usage,
) -> Vec<(u32, StageKind)> {
    if kernel.runs_to_end && machine.can_predicate(kernel) {
        return vec![(lanes * unroll, StageKind::Whole), (lanes, StageKind::Predicated)];
    }
    let usual_trips = kernel.expected_trips.map_or(lanes, |trips| trips.min(lanes.into()) as u32);
    let lanes = floor_power_of_two(usual_trips.max(SHORTEST_VECTOR)).min(lanes);
    let is_ordered = kernel.reductions.iter().any(|reduction| reduction.ordered);
    let overlaps = facts.is_stateless && facts.written_loads.is_empty() && !is_ordered;
    let kind = if overlaps { StageKind::Overlapping } else { StageKind::Whole };
    let mut steps = Vec::new();
    if unroll > 1 {
        // One more step of an inner loop is quicker than a few single vectors, which wait on themselves.
        steps.push((lanes * unroll, if usage.has_inner_loop { kind } else { StageKind::Whole }));
    }
    // An overlapping stage works out where it stands in every step, which a short step notices.
    let is_short = usage.size <= if unroll > 1 { SMALL_SIZE } else { LARGE_SIZE };
    if overlaps && is_short && !usage.has_inner_loop && !usage.has_cold_code {
        steps.push((lanes, StageKind::Whole));
    }
    steps.push((lanes, kind));

    // Shorter steps after an overlapping one serve only short counts. A fold in order takes every
    // lane's time, present or not.
    let shortest = match () {
        _ if is_ordered => lanes,
        _ if overlaps || is_large(usage) => 2 * SHORTEST_VECTOR,
        _ => SHORTEST_VECTOR,
    };
    let mut step = lanes;
    while step > shortest {
        step = (step / 4).max(shortest);
        steps.push((step, kind));
    }
    if kernel.runs_to_end {
        steps.push((1, StageKind::Whole));
    } else if let Some(trips) = kernel.expected_trips.filter(|&trips| trips >= step.into()) {
        // After an exit, the shorter steps still have work to do.
        let divides = |&(step, _): &(u32, _)| trips.is_multiple_of(step.into());
        if let Some(last) = steps.iter().position(divides).filter(|_| kernel.exit.is_none()) {
            steps.truncate(last + 1);
            steps[last].1 = StageKind::Whole;
        }
    }
    steps
}
