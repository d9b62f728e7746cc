//! The instructions of the user's own loop: scalar, and as LLVM vectorises it within a variant.
//!
//! It reads the kernel as the front end left it, which is the user's arithmetic.

use std::collections::BTreeSet;

use super::{USUAL_ROUNDS, Work, recurrence};
use crate::ir::{
    Binary, FastMap, Kernel, LoopId, MAX_RECORD, Op, Reduce, Scopes, Stride, Ty, Unary, Value,
};
use crate::target::Operation::{self, *};
use crate::target::{Capability, Target};

/// How many vectors one pass of LLVM's loop covers.
const INTERLEAVE: u32 = 2;

/// The registers of SSE2 and of NEON.
const BASELINE_BITS: u32 = 128;

/// The step of the vector loop that LLVM puts after one over narrow elements.
const EPILOGUE_LANES: u32 = 4;

#[derive(Clone, Debug)]
pub struct VectorLoop {
    /// The iterations in one pass.
    pub step: u64,
    pub pass: Work,
}

pub struct Original<'a> {
    kernel: &'a Kernel,
    target: Target,
    scopes: Scopes,
    /// What an iteration computes.
    values: Vec<Value>,
}

/// The clamps that keep gathers in bounds, and the offsets that a scalar address takes in for free.
fn addressing(kernel: &Kernel) -> BTreeSet<Value> {
    let graph = &kernel.graph;
    let index = |value| if let Op::Gather(_, index) = graph[value].op { Some(index) } else { None };
    let mut pending = Vec::from_iter(kernel.live_values().into_iter().filter_map(index));
    pending.extend(kernel.scatters.iter().map(|scatter| scatter.index));
    let mut free = BTreeSet::new();
    while let Some(value) = pending.pop() {
        let operands = graph[value].op.operands();
        let is_free = match graph[value].op {
            Op::Cast(source) => graph.ty(source).is_integer(),
            Op::Binary(Binary::Min | Binary::Add, a, b) => {
                graph.is_known_before(a) || graph.is_known_before(b)
            }
            Op::Binary(Binary::Mul, a, b) => {
                [a, b].iter().any(|&it| matches!(graph.constant(it), Some(2 | 4 | 8)))
            }
            _ => false,
        };
        if is_free && free.insert(value) {
            pending.extend(operands);
        }
    }
    free
}

impl<'a> Original<'a> {
    pub fn new(kernel: &'a Kernel, target: Target) -> Self {
        let scopes = Scopes::new(kernel);
        let mut values = kernel.live_values();
        values.retain(|&value| !scopes.is_invariant(value));
        let free = addressing(kernel);
        values.retain(|value| !free.contains(value));
        Self { kernel, target, scopes, values }
    }

    /// One iteration.
    pub fn scalar(&self) -> Work {
        let Self { kernel, target, .. } = *self;
        let mut bodies: FastMap<Option<LoopId>, Work> = FastMap::default();
        for &value in &self.values {
            let mut work = Work::new(target);
            if let Op::Loop(inner) = &kernel.graph[value].op {
                let mut round = bodies.remove(&Some(inner.id)).unwrap_or_else(|| work.clone());
                round.run(&[(ScalarSimple, 1), (Branch, 1 + u64::from(inner.proceed.is_some()))]);
                let chains = inner.carried.iter().map(|it| self.latency(it.next, &round));
                round.wait(chains.max().unwrap_or(0));
                work.run(&[(ScalarSimple, 3), (Branch, 2)]);
                match inner.trips {
                    Some(_) => work.add_loop(&round),
                    None => work.add(&round, USUAL_ROUNDS),
                }
            } else {
                work.run(self.scalar_operations(value));
            }
            let scope = self.scopes.inner_loop(value);
            bodies.entry(scope).or_insert_with(|| Work::new(target)).add(&work, 1);
        }

        let mut work = bodies.remove(&None).unwrap_or_else(|| Work::new(target));
        work.run(&[(ScalarSimple, 2 * kernel.narrow_positions), (Branch, kernel.narrow_positions)]);
        for store in &kernel.stores {
            // Some of the branches around a store are mispredicted.
            work.run(&[(ScalarStore, 1), (Branch, 4 * u64::from(store.mask.is_some()))]);
        }
        for _ in &kernel.appends {
            work.run(&[(ScalarStore, 1), (Branch, 5)]);
        }
        for _ in &kernel.bit_stores {
            work.run(&[(Load, 1), (ScalarSimple, 5), (ScalarStore, 1), (Branch, 1)]);
        }
        for scatter in &kernel.scatters {
            let updates = u64::from(scatter.op.is_some());
            work.run(&[(Load, updates), (ScalarSimple, updates), (ScalarStore, 1)]);
            work.run(&[(Branch, 4 * u64::from(scatter.mask.is_some()))]);
        }
        let mut chain = 0;
        for reduction in &kernel.reductions {
            let operations: &[_] = match (reduction.op, kernel.graph.ty(reduction.start).is_float())
            {
                (Reduce::Mul, true) => &[(FloatMultiply, 1)],
                (Reduce::Mul, false) => &[(ScalarMultiply, 1)],
                (Reduce::Min | Reduce::Max, true) => self.float_extremum(),
                (Reduce::Min | Reduce::Max, false) => &[(ScalarSimple, 2)],
                (_, true) => &[(FloatAdd, 1)],
                (_, false) => &[(ScalarSimple, 1)],
            };
            let inputs = reduction.inputs.len() as u64;
            (0..inputs).for_each(|_| work.run(operations));
            chain = chain.max(inputs * work.latency(operations[0].0) * operations[0].1);
        }
        for pick in &kernel.picks {
            work.run(&[(ScalarSimple, 2 + pick.payloads.len() as u64), (Branch, 1)]);
            chain = chain.max(if pick.contest.is_some() { 2 } else { 1 });
        }
        for &value in &self.values {
            if let Op::Scan(scan) = &kernel.graph[value].op {
                let operations = recurrence::operations(&kernel.graph, scan);
                operations.into_iter().for_each(|operation| work.run(&[(operation, 1)]));
                chain = chain
                    .max(recurrence::latency(&kernel.graph, scan, &work) / u64::from(scan.lag()));
            }
        }
        let cycles = (0..kernel.recurrences.len()).map(|index| self.cycle(index));
        work.wait(cycles.fold(chain, u64::max));
        work.run(&[(ScalarSimple, 1), (Branch, 1 + u64::from(kernel.exit.is_some()))]);
        work
    }

    /// The cycles for which a recurrence makes each iteration wait.
    fn cycle(&self, index: usize) -> u64 {
        let (graph, recurrence) = (&self.kernel.graph, &self.kernel.recurrences[index]);
        let mut ready = FastMap::default();
        for &value in &self.values {
            let start = graph[value].op.operands().iter().filter_map(|it| ready.get(it)).max();
            let start = start.copied().or((graph[value].op == Op::Earlier(index)).then_some(0));
            let mut work = Work::new(self.target);
            work.run(self.scalar_operations(value));
            ready.extend(start.map(|start| (value, start + work.in_turn)));
        }
        ready.get(&recurrence.next).map_or(0, |cycles| cycles / recurrence.firsts.len() as u64)
    }

    /// The cycles that the last operation of a carried value takes.
    fn latency(&self, value: Value, work: &Work) -> u64 {
        self.scalar_operations(value).first().map_or(0, |&(operation, _)| work.latency(operation))
    }

    fn float_extremum(&self) -> &'static [(Operation, u64)] {
        match self.target.has(Capability::MinMaxNumber) {
            true => &[(FloatAdd, 1)],
            false => &[(FloatAdd, 2), (Blend, 1)],
        }
    }

    /// Where conversions cannot round, a build with no target flags has no rounding or fusing at all.
    fn is_library_call(&self, value: Value) -> bool {
        use Unary::{Ceil, Floor, Round, RoundEven, Trunc};
        let op = &self.kernel.graph[value].op;
        !self.target.has(Capability::RoundingConvert)
            && matches!(op, Op::Unary(Floor | Ceil | Trunc | Round | RoundEven, _) | Op::MulAdd(..))
    }

    fn scalar_operations(&self, value: Value) -> &'static [(Operation, u64)] {
        let graph = &self.kernel.graph;
        let is_float = |value| graph.ty(value).is_float();
        match graph[value].op {
            Op::Load(..) | Op::Gather(..) => &[(Load, 1)],
            Op::Earlier(index) if self.kernel.recurrences[index].firsts.len() > 1 => &[(Load, 1)],
            Op::Bit(..) => &[(Load, 1), (ScalarSimple, 4), (Branch, 1)],
            Op::PlacedBit(..) => &[(ScalarSimple, 3)],
            Op::Math(..) => &[(FloatMultiply, 16), (ScalarSimple, 24), (Load, 8), (Branch, 6)],
            Op::Decode(..) | Op::Encode(..) => &[(ScalarSimple, 8), (Branch, 2)],
            Op::Cast(a) if is_float(a) && !is_float(value) => {
                match self.target.has(Capability::RoundingConvert) {
                    true => &[(Convert64, 1), (Extract, 1)],
                    false => &[(Convert64, 1), (Extract, 1), (FloatAdd, 2), (ScalarSimple, 2)],
                }
            }
            _ if self.is_library_call(value) => &[(FloatAdd, 3), (ScalarSimple, 8), (Branch, 4)],
            // x86 has no POPCNT without a flag, and Arm counts in a vector register.
            Op::Unary(Unary::CountOnes, _) => match self.target.has(Capability::PairwiseAccumulate)
            {
                true => &[(Shuffle, 1), (Simple, 2), (Extract, 1)],
                false => &[(ScalarSimple, 13)],
            },
            Op::Cast(a) if is_float(a) || is_float(value) => &[(Convert64, 1), (Shuffle, 1)],
            Op::Binary(Binary::Div, ..) | Op::Unary(Unary::Sqrt, _) if is_float(value) => {
                &[(ScalarFloatDivide, 1)]
            }
            Op::Binary(Binary::Div, _, by) if graph.constant(by).is_none() => &[(ScalarDivide, 1)],
            Op::Binary(Binary::Div, ..) => &[(ScalarMultiply, 1), (ScalarSimple, 2)],
            Op::Binary(Binary::Mul, ..) | Op::MulAdd(..) if is_float(value) => {
                &[(FloatMultiply, 1)]
            }
            Op::Binary(Binary::Mul | Binary::MulHigh, ..) => &[(ScalarMultiply, 1)],
            Op::Binary(Binary::Min | Binary::Max, ..) if is_float(value) => self.float_extremum(),
            Op::Select(..) if is_float(value) => &[(Blend, 1)],
            Op::Compare(_, a, _) if is_float(a) => &[(FloatAdd, 1)],
            Op::Unary(..) | Op::Binary(..) if is_float(value) => &[(FloatAdd, 1)],
            Op::Binary(Binary::Min | Binary::Max, ..) => &[(ScalarSimple, 2)],
            Op::Binary(Binary::SaturatingAdd | Binary::SaturatingSub | Binary::AbsDiff, ..)
            | Op::SaturatingCast(_) => &[(ScalarSimple, 4)],
            // Conditions are branches, of which each fuses with its comparison.
            Op::Unary(..) | Op::Binary(..) if graph.ty(value) == Ty::Bool => &[],
            Op::Unary(..) | Op::Binary(..) | Op::Compare(..) | Op::Select(..) => {
                &[(ScalarSimple, 1)]
            }
            _ => &[],
        }
    }

    /// LLVM's vector loop within a variant, if it makes one.
    pub fn vectorised(&self) -> Option<VectorLoop> {
        self.vector_loop(self.target.register_bits(), INTERLEAVE)
    }

    /// Its loops in the function with no attribute, longest step first.
    pub fn plain(&self) -> Vec<VectorLoop> {
        let Some(main) = self.vector_loop(BASELINE_BITS, INTERLEAVE) else { return Vec::new() };
        let lanes = main.step as u32 / INTERLEAVE;
        let epilogue =
            (lanes >= 2 * EPILOGUE_LANES).then(|| BASELINE_BITS * EPILOGUE_LANES / lanes);
        [main].into_iter().chain(epilogue.and_then(|bits| self.vector_loop(bits, 1))).collect()
    }

    fn vector_loop(&self, bits: u32, interleave: u32) -> Option<VectorLoop> {
        let Self { kernel, .. } = *self;
        let graph = &kernel.graph;
        // It may reorder no floats, and has no masked stores.
        let is_plain = kernel.exit.is_none()
            && !kernel.places_by_data()
            && !kernel.has_bitmaps()
            && kernel.picks.is_empty()
            && kernel.recurrences.is_empty()
            && kernel.stores.iter().all(|store| store.mask.is_none())
            && kernel.reductions.iter().all(|reduction| !graph.ty(reduction.start).is_float());
        let is_consecutive = |stride| matches!(stride, Stride::Constant(-1..=1));
        let is_dense = |stride| match stride {
            Stride::Constant(stride) if self.target.has(Capability::PairedAccesses) => {
                stride.abs() <= MAX_RECORD
            }
            _ => is_consecutive(stride),
        };
        if !is_plain || !kernel.signature.streams.iter().all(|stream| is_dense(stream.stride)) {
            return None;
        }
        let elements = kernel.signature.streams.iter().map(|stream| stream.element.bits());
        let totals = kernel.reductions.iter().map(|reduction| graph.ty(reduction.start).bits());
        let widest = elements.chain(totals).max()?.max(8);
        let (lanes, register) = (bits / widest, bits.max(BASELINE_BITS));
        let registers = |value| u64::from((lanes * graph.ty(value).bits()).div_ceil(register));

        let mut vector = Work::new(self.target);
        for &value in &self.values {
            let operations: &[_] = match graph[value].op {
                Op::Gather(..)
                | Op::Scan(_)
                | Op::Loop(_)
                | Op::Math(..)
                | Op::Decode(..)
                | Op::Encode(..) => {
                    return None;
                }
                _ if self.is_library_call(value) => return None,
                // It saturates one lane at a time, unless the instruction does.
                Op::Cast(a)
                    if graph.ty(a).is_float()
                        && !graph.ty(value).is_float()
                        && !self.target.has(Capability::RoundingConvert) =>
                {
                    return None;
                }
                Op::Load(stream, _)
                    if !is_consecutive(kernel.signature.streams[stream.0].stride) =>
                {
                    &[(Load, 1), (Shuffle, 2)]
                }
                Op::Cast(a) if graph.ty(a).bits() != graph.ty(value).bits() => &[(Shift, 2)],
                _ => self.scalar_operations(value),
            };
            for &(operation, count) in operations {
                let (operation, count) = match operation {
                    ScalarDivide => return None,
                    ScalarSimple | Extract => (Simple, count),
                    ScalarMultiply if graph.ty(value).bits() > 16 => (Multiply32, 2 * count),
                    ScalarMultiply => (Multiply, count),
                    ScalarFloatDivide if graph.ty(value).bits() == 64 => (DivideF64, count),
                    ScalarFloatDivide => (DivideF32, count),
                    Convert64 => (Convert32, count),
                    _ => (operation, count),
                };
                vector.run(&[(operation, count * registers(value))]);
            }
        }
        for store in &kernel.stores {
            let is_record = !is_consecutive(kernel.signature.streams[store.stream.0].stride);
            vector.run(&[(Store, 1), (Permute, 2 * u64::from(is_record))]);
        }
        if self.target.has(Capability::PairedAccesses) {
            let loads =
                self.values.iter().filter(|&&value| matches!(graph[value].op, Op::Load(..)));
            vector.run(&[(ScalarSimple, (loads.count() + kernel.stores.len()) as u64)]);
        }
        let inputs = kernel.reductions.iter().map(|reduction| reduction.inputs.len() as u64);
        vector.run(&[(Simple, inputs.sum())]);

        let mut pass = Work::new(self.target);
        pass.add(&vector, interleave.into());
        pass.run(&[(ScalarSimple, 1 + kernel.signature.streams.len() as u64), (Branch, 1)]);
        Some(VectorLoop { step: (lanes * interleave).into(), pass })
    }
}
