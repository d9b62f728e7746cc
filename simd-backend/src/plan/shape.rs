//! Chooses the stages: how far to unroll, and how to run what is left.

use super::facts::Facts;
use super::machine::Machine;
use super::reductions::needs_priming;
use super::usage::Usage;
use super::{Tail, Warning};
use crate::ir::{Kernel, Op, Reduce, Reduction, StreamId, Stride};
use crate::target::Capability;
use crate::vector::{Alignment, StageKind};

/// A step should take about this many thousandths of a cycle. That hides the latency of a float
/// addition, and the loop's own instructions.
const STEP_TIME: u64 = 9000;
/// The most statements that unrolling may make of a step.
const MAX_UNROLLED_SIZE: u32 = 128;
/// So many dependent float operations make a long chain.
const LONG_CHAIN: u32 = 10;
/// How many long chains run side by side, and the most statements that they may have in all.
const CHAINS: u32 = 4;
const MAX_CHAINS_SIZE: u32 = 400;
/// A step with at most this many statements does little but load and accumulate.
const TINY_SIZE: u32 = 5;
/// A step with at most this many statements costs little to copy.
const SMALL_SIZE: u32 = 12;
/// A step with more statements does not wait for memory, so alignment gains it little.
const MEMORY_BOUND_SIZE: u32 = 16;
/// The bits to which allocators align.
const ALLOCATOR_ALIGNMENT: u32 = 128;
/// It takes this many steps of the main loop to repay a step that aligns it.
const STEPS_TO_ALIGN: u32 = 8;
/// A step with more statements is not copied for the sake of a few iterations.
const LARGE_SIZE: u32 = 48;
/// The most lanes that a round loads one by one. LLVM spills the addresses of more.
const MAX_ADDRESSES: u32 = 32;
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
    /// It runs only until this reduction has met a number.
    pub primes: Option<usize>,
}

impl StageShape {
    pub fn plain(lanes: u32, kind: StageKind) -> Self {
        Self { lanes, kind, accumulators: 1, slice: lanes, primes: None }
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

    /// The stages of a kernel that has block sums. One group of iterations is work enough for a step,
    /// and a single iteration still fills registers.
    pub fn of_blocks(kernel: &Kernel, facts: &Facts, machine: Machine) -> Option<Self> {
        facts.block_sums.first()?;
        let lanes = machine.lanes(32);
        let is_ordered = kernel.reductions.iter().any(|reduction| reduction.ordered);
        let has_loop = kernel.graph.values().any(|it| matches!(kernel.graph[it].op, Op::Loop(_)));
        let overlaps =
            has_loop && facts.is_stateless && facts.written_loads.is_empty() && !is_ordered;
        let kind = if overlaps { StageKind::Overlapping } else { StageKind::Whole };
        // Two groups share the rearranging of a tile's other operands.
        let is_paired = overlaps
            && kernel.stores.len() > 1
            && facts.block_sums.len() <= 4
            && machine.has(Capability::ByteMatrix);
        let main = StageShape::plain(lanes << u32::from(is_paired), kind);
        let mut stages = vec![StageShape { slice: lanes, ..main }];
        if !has_loop && machine.target.register_bits() == 256 {
            stages.push(StageShape::plain(2, StageKind::Whole));
        }
        if !has_loop || kernel.runs_to_end && !(overlaps && kernel.may_decline) {
            stages.push(StageShape::plain(1, StageKind::Whole));
        }
        Some(Self { lanes: machine.lanes(facts.narrowest), stages })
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

fn floor_power_of_two(n: u32) -> u32 {
    1 << n.max(1).ilog2()
}

/// A kernel, and what one vector of it uses.
pub(super) struct Measured<'a> {
    pub kernel: &'a Kernel,
    pub facts: &'a Facts,
    pub machine: Machine,
    pub lanes: u32,
    /// That of [`Shape::probe`].
    pub usage: Usage,
}

/// The iterations of a step, and the kind of its stage.
type Steps = Vec<(u32, StageKind)>;

impl Measured<'_> {
    pub fn shape(&self, max_unroll: u32) -> Shape {
        let Self { machine, lanes, ref usage, .. } = *self;
        // Invariants that do not fit are read from memory, which costs little.
        let invariants = usage.invariants.min(machine.registers() / 4);
        let spare =
            machine.registers().saturating_sub(invariants + usage.variables + usage.temporaries);
        let unroll = self.unroll(spare).min(max_unroll);
        let spare = spare.saturating_sub((unroll - 1) * usage.held);
        // LLVM moves loads up until a few registers run out, and a longer body hides more latency.
        let most = if machine.registers() < 32 && usage.size > TINY_SIZE { 4 } else { 8 };
        let accumulators = floor_power_of_two((1 + spare / usage.variables.max(1)).min(most));
        let spare = spare - (accumulators - 1) * usage.variables;
        let interleaved = match spare >= usage.temporaries {
            _ if self.is_long_chain() => CHAINS,
            true => 2,
            false => 1,
        };
        let slice = machine.lanes(usage.widest) * interleaved;

        let steps = if self.ends_predicated() {
            self.predicated_steps(unroll)
        } else {
            self.fixed_steps(unroll)
        };
        let is_unrolled = steps[0].0 > lanes && steps[0].1 == StageKind::Whole;
        let priming = self.unprimed().filter(|_| is_unrolled).map(|index| StageShape {
            primes: Some(index),
            ..StageShape::plain(lanes, StageKind::Whole)
        });
        let stages = steps.into_iter().enumerate().map(|(index, (lanes, kind))| {
            let accumulators = if index == 0 { accumulators } else { 1 };
            StageShape { lanes, kind, accumulators, slice, primes: None }
        });
        let aligning = self.alignment(unroll).map(StageKind::Aligning);
        let aligning = aligning.map(|kind| StageShape::plain(lanes, kind));
        Shape { lanes, stages: aligning.into_iter().chain(priming).chain(stages).collect() }
    }

    /// The reductions that need a priming stage before an unrolled one.
    fn unprimed(&self) -> impl Iterator<Item = usize> {
        let Self { kernel, machine, .. } = *self;
        (0..kernel.reductions.len())
            .filter(move |&index| needs_priming(kernel, &kernel.reductions[index], machine))
    }

    fn loads_lane_by_lane(&self) -> bool {
        !self.machine.is_scalable() && self.usage.warnings.contains(&Warning::Gather)
    }

    fn is_large(&self) -> bool {
        self.usage.size > LARGE_SIZE || self.usage.has_cold_code
    }

    /// A core's scheduler holds only a few such chains, unless their operations come in turns. That
    /// gains more than the spills cost.
    fn is_long_chain(&self) -> bool {
        let usage = &self.usage;
        self.machine.tuning().interleaves_chains
            && usage.chain >= LONG_CHAIN
            && usage.size * CHAINS <= MAX_CHAINS_SIZE * usage.widest_parts
            && !usage.has_inner_loop
            && !usage.has_cold_code
            && usage.warnings.iter().all(|&warning| warning == Warning::Division)
    }

    /// The most iterations that the kernel is expected to run.
    fn usual_trips(&self) -> u32 {
        self.kernel.expected_trips.and_then(|trips| trips.try_into().ok()).unwrap_or(u32::MAX)
    }

    fn float_reductions(&self) -> impl Iterator<Item = &Reduction> {
        self.kernel
            .reductions
            .iter()
            .filter(|reduction| self.kernel.graph.ty(reduction.start).is_float())
    }

    /// How many vectors the main loop's step covers, given the registers that one leaves spare.
    fn unroll(&self, spare: u32) -> u32 {
        let usage = &self.usage;
        if self.is_long_chain() {
            return floor_power_of_two(
                (CHAINS / usage.widest_parts).min(self.usual_trips() / self.lanes),
            );
        }
        let wanted = if usage.has_inner_loop {
            // The rounds of one vector wait for each other, which costs more than a spill.
            let most =
                if self.loads_lane_by_lane() { MAX_ADDRESSES / self.lanes } else { u32::MAX };
            (8 / usage.widest_parts).min(self.machine.registers() / usage.held.max(1)).min(most)
        } else if usage.warnings.iter().any(|&warning| warning != Warning::Division) {
            1
        } else {
            let for_time = STEP_TIME.div_ceil(usage.time).next_power_of_two() as u32;
            let is_screened = self.machine.tuning().screens_extrema
                && self.kernel.picks.iter().any(|pick| pick.contest.is_some());
            let most = if is_screened || self.float_reductions().next().is_some() { 8 } else { 4 };
            for_time.max(2 / usage.widest_parts).min(most).min(1 + spare / usage.held.max(1))
        };
        let by_size = MAX_UNROLLED_SIZE / usage.size.max(1);
        floor_power_of_two(wanted.min(by_size).min(self.usual_trips() / self.lanes))
    }

    /// The access to align, on a target whose registers are wider than allocators align.
    fn alignment(&self, unroll: u32) -> Option<Alignment> {
        let Self { kernel, facts, machine, lanes, ref usage } = *self;
        let pays = machine.target.register_bits() > ALLOCATOR_ALIGNMENT
            && unroll > 1
            && usage.size <= MEMORY_BOUND_SIZE
            && !self.loads_lane_by_lane()
            && kernel.expected_trips.is_none();
        // How a float sum rounds must not depend on an address.
        let rounds = self.float_reductions().any(|r| matches!(r.op, Reduce::Add | Reduce::Mul));
        if !pays || rounds || !facts.is_stateless {
            return None;
        }
        // An element that is updated in place can be put back for its second run.
        let stored: Vec<_> =
            kernel.stores.iter().map(|store| (store.stream, store.offset)).collect();
        let is_sole = |place: &(StreamId, i64)| {
            let is_record = kernel.signature.streams[place.0.0].record_size().is_some();
            is_record || stored.iter().all(|other| other.0 != place.0 || other == place)
        };
        if !facts.written_loads.keys().all(|place| stored.contains(place) && is_sole(place)) {
            return None;
        }
        let loaded = kernel.graph.values().filter_map(|value| match kernel.graph[value].op {
            Op::Load(stream, offset) => Some((stream, offset)),
            _ => None,
        });
        let (stream, offset) = stored.into_iter().chain(loaded).find(|(stream, _)| {
            let stream = &kernel.signature.streams[stream.0];
            stream.stride == Stride::Constant(1)
                && stream.inner_strides.is_empty()
                && machine.lanes(stream.element.bits()) <= lanes
        })?;
        Some(Alignment { stream, offset, least_count: STEPS_TO_ALIGN * unroll * lanes })
    }

    /// Masked accesses without mask registers are slow, and beat only a step for each iteration that is left.
    fn ends_predicated(&self) -> bool {
        let pays = self.kernel.runs_to_end || self.machine.target.has_mask_registers();
        self.machine.is_scalable() || pays && self.machine.can_predicate(self.kernel)
    }

    fn predicated_steps(&self, unroll: u32) -> Steps {
        // One predicate for each step is nothing beside a large body.
        let is_enough = self.machine.target.has_mask_registers()
            && self.is_large()
            && unroll * self.usage.widest_parts == 1;
        let whole = (!is_enough).then_some((self.lanes * unroll, StageKind::Whole));
        whole.into_iter().chain([(self.lanes, StageKind::Predicated)]).collect()
    }

    /// The unrolled step, a single vector, and ever shorter ones.
    fn fixed_steps(&self, unroll: u32) -> Steps {
        let Self { kernel, facts, ref usage, .. } = *self;
        let lanes = floor_power_of_two(self.usual_trips().max(SHORTEST_VECTOR)).min(self.lanes);
        let is_ordered = kernel.reductions.iter().any(|reduction| reduction.ordered);
        let overlaps = facts.is_stateless && facts.written_loads.is_empty() && !is_ordered;
        let kind = if overlaps { StageKind::Overlapping } else { StageKind::Whole };
        let mut steps = Vec::new();
        if unroll > 1 {
            // In an inner loop, one more unrolled step is quicker than a few single vectors.
            steps
                .push((lanes * unroll, if usage.has_inner_loop { kind } else { StageKind::Whole }));
        }
        // An overlapping stage works out where it stands in every step, which a short step notices.
        let is_short = usage.size <= if unroll > 1 { SMALL_SIZE } else { LARGE_SIZE };
        if overlaps && is_short && !usage.has_inner_loop && !usage.has_cold_code {
            steps.push((lanes, StageKind::Whole));
        }
        steps.push((lanes, kind));

        // A fold in order takes every lane's time, present or not. Shorter steps after an
        // overlapping one serve only short counts.
        let shortest = if is_ordered {
            lanes
        } else if overlaps || self.is_large() {
            2 * SHORTEST_VECTOR
        } else {
            SHORTEST_VECTOR
        };
        let mut step = lanes;
        while step > shortest {
            step = (step / 4).max(shortest);
            steps.push((step, kind));
        }
        if overlaps && !self.is_large() && step > SHORTEST_VECTOR {
            steps.push((SHORTEST_VECTOR, kind));
        }
        if kernel.runs_to_end {
            steps.push((1, StageKind::Whole));
        } else if kernel.exit.is_none() && self.unprimed().next().is_none() {
            self.drop_unexpected(&mut steps);
        }
        steps
    }

    /// Ends with the first stage that leaves nothing of the expected count.
    fn drop_unexpected(&self, steps: &mut Steps) {
        let Some(trips) = self.kernel.expected_trips else { return };
        if let Some(last) = steps.iter().position(|&(step, _)| trips.is_multiple_of(step.into())) {
            steps.truncate(last + 1);
            steps[last].1 = StageKind::Whole;
        }
    }
}
