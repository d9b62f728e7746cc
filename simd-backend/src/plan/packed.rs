//! Plans a [packed kernel](crate::pack). A step has the fields of its first iteration in the first
//! lanes, then those of the second, and so on.

use std::collections::BTreeSet;

use super::builder::SETUP;
use super::facts::Facts;
use super::machine::Machine;
use super::shape::{Shape, StageShape};
use super::step::Step;
use super::{Idiom, Lowered, Planned, Planner, Summary, prune};
use crate::ir::{Binary, Compare, Kernel, Op, Store, StreamId, Ty, Value};
use crate::pack::{Bit, Packing, Port, ZERO};
use crate::target::Target;
use crate::vector::{BLOCK_BYTES, Inst, Lanes, Place, Program, Reg, RegTy, Stage, StageKind, Stmt};

/// Plans a packed kernel that is legal for a fixed-width target.
pub fn plan_packed(kernel: &Kernel, packing: &Packing, target: Target) -> Planned {
    let (facts, machine) = (Facts::new(kernel), Machine::new(target, kernel));
    let stored = kernel.stores.iter().map(|store| kernel.graph.ty(store.value).bits());
    let lanes = machine.lanes(stored.fold(32, u32::min));
    let iterations = packing.lag.unwrap_or_else(|| whole_registers(packing, lanes));
    let last = (kernel.runs_to_end && iterations > 1).then_some(1);
    let steps = [iterations].into_iter().chain(last);
    let stages = steps.map(|step| StageShape::plain(step, StageKind::Whole)).collect();
    let shape = Shape { lanes: iterations, stages };

    let planner =
        Planner { packing: Some(packing), ..Planner::new(kernel, &facts, machine, lanes) };
    let lowered = planner.lower_packed(packing, &shape);
    Planned { summary: Summary::new(kernel, machine, &shape, &lowered), program: lowered.program }
}

/// The fewest iterations that fill whole registers, and that load whole blocks.
fn whole_registers(packing: &Packing, lanes: u32) -> u32 {
    let streams = packing.signature.streams.iter().zip(&packing.readable);
    let sizes = streams.map(|(stream, offsets)| offsets.len() as u32 * stream.element.bytes());
    let least = sizes.filter(|&size| size > 0).min().unwrap_or(BLOCK_BYTES as u32);
    let to_load = (BLOCK_BYTES as u32).div_ceil(least).next_power_of_two();
    (lanes >> packing.fields.trailing_zeros()).max(to_load)
}

impl<'a> Planner<'a> {
    fn lower_packed(mut self, packing: &'a Packing, shape: &Shape) -> Lowered {
        self.idioms.insert(Idiom::Fields);
        self.idioms.extend(packing.lag.map(|_| Idiom::Recurrence));
        let stage = |shape: &StageShape| self.packed_stage(packing, shape.lanes);
        let stages = shape.stages.iter().map(stage).collect();
        self.code.open_epilogue();
        let result = |&(port, field): &(StreamId, u32)| {
            let ty = self.kernel.signature.streams[port.0].element;
            let lanes = self.machine.lanes(ty.bits());
            let lane = (shape.lanes - 1) * packing.fields + field;
            let all = self.held[&port][(lane / lanes) as usize];
            match lane % lanes {
                0 => (all, ty),
                lane => (self.code.vector(Inst::ShiftIn(all, all, lanes - lane), ty), ty),
            }
        };
        let results = packing.finals.iter().map(result).collect();
        let finish = self.code.close();
        let mut program = Program {
            target: self.machine.target,
            signature: packing.signature.clone(),
            window: self.kernel.window,
            fields: Some(packing.fields),
            setup: self.code.close(),
            registers: self.code.into_registers(),
            stages,
            finish,
            results,
        };
        prune::remove_dead_code(&mut program);
        let Self { narrowest, idioms, accumulators, .. } = self;
        Lowered { program, narrowest, idioms, accumulators }
    }

    fn packed_stage(&mut self, packing: &Packing, iterations: u32) -> Stage {
        let shape = StageShape::plain(iterations * packing.fields, StageKind::Whole);
        self.step = Step::new(StageShape { slice: self.lanes, ..shape });
        self.code.open();
        self.code.open();
        // Each variable has the stream that is stored to it, and one that gives its start.
        let carried = packing.ports.iter().filter_map(|port| match *port {
            Port::Carried { first, next, .. } => Some((next, Some(first))),
            _ => None,
        });
        let variables =
            BTreeSet::from_iter(carried.chain(packing.finals.iter().map(|it| (it.0, None))));
        for &(port, first) in &variables {
            let ty = self.kernel.signature.streams[port.0].element;
            let starts = match first {
                Some(first) => self.all_parts(self.stored_to(first)),
                None => self.parts(ty.bits()).map(|_| self.code.constant(ty, 0)).collect(),
            };
            let regs = starts.into_iter().map(|start| self.code.variable(SETUP, start)).collect();
            self.held.insert(port, regs);
        }
        self.lower_milestones(None);
        let mut effects = Vec::new();
        for &Store { stream, value, .. } in &self.kernel.stores {
            if let Port::Fields(stream, offset) = packing.ports[stream.0] {
                effects.extend(self.store_fields(stream, offset, value));
            }
        }
        let mut updates = Vec::new();
        for (port, _) in variables {
            let next = self.all_parts(self.stored_to(port));
            updates.extend(self.held[&port].iter().copied().zip(next));
        }
        effects.into_iter().for_each(|effect| self.code.push(effect));
        self.code.assign(updates);
        let (body, enter) = (self.code.close(), self.code.close());
        Stage { step: Lanes(iterations), kind: StageKind::Whole, enter, body, leave: Vec::new() }
    }

    fn stored_to(&self, port: StreamId) -> Value {
        let store = self.kernel.stores.iter().find(|store| store.stream == port);
        store.expect("the passes keep every store").value
    }

    fn store_fields(&mut self, stream: StreamId, offset: i64, value: Value) -> Vec<Stmt> {
        let (size, each) = (self.graph.ty(value).bytes(), self.machine.lanes(8));
        let all = self.step.shape.lanes * size;
        let store = |(part, value): (u32, Reg)| {
            let byte = offset * i64::from(size) + i64::from(part * each);
            let (place, bytes) = (Place { iteration: 0, byte }, each.min(all - part * each));
            Stmt::StoreRow { stream, place, bytes, start: 0, value }
        };
        (0..).zip(self.all_parts(value)).map(store).collect()
    }

    /// Whether a load of a packed kernel can make wider lanes at no cost.
    pub(super) fn is_extensible(&self, packing: &Packing, port: StreamId) -> bool {
        matches!(packing.ports[port.0], Port::Bits(_))
            && !self.kernel.signature.streams[port.0].element.is_signed()
    }

    /// Whether `value` is a load of a packed kernel that has no bits outside `mask`, in any lane.
    pub(super) fn is_masked_already(&self, value: Value, mask: Value) -> bool {
        let source = if let Op::Cast(source) = self.graph[value].op { source } else { value };
        let (Some(packing), Some(mask), &Op::Load(port, _)) =
            (self.packing, self.graph.constant(mask), &self.graph[source].op)
        else {
            return false;
        };
        let fields = match &packing.ports[port.0] {
            Port::Bits(fields) => fields,
            Port::Carried { bits: Some(bits), .. } => return mask.trailing_ones() >= *bits,
            _ => return false,
        };
        let is_kept = |(at, &bit): (usize, &Bit)| bit == ZERO || mask >> at & 1 != 0;
        let is_within =
            |bits: &Vec<Bit>| bits.iter().enumerate().all(is_kept) && bits[bits.len() - 1] == ZERO;
        self.graph.ty(source).is_integer() && fields.iter().all(is_within)
    }

    /// The low half of a sum or a difference of numbers that have no other, without the mask.
    pub(super) fn wrapped_in_place(&mut self, value: Value, mask: Value, part: u32) -> Option<Reg> {
        let Op::Binary(op @ (Binary::Add | Binary::Sub), a, b) = self.graph[value].op else {
            return None;
        };
        let mask = self.graph.constant(mask).filter(|_| self.packing.is_some())?;
        let narrow = [Ty::U8, Ty::U16].into_iter().find(|ty| ty.mask() == mask)?;
        let ty = self.graph.ty(value);
        let fits = [a, b].iter().all(|&it| self.facts.ranges.of(it).fits(narrow));
        (fits && narrow.bits() < ty.bits()).then(|| {
            let [a, b] = [a, b].map(|operand| {
                let operand = self.number(operand, part);
                self.code.bitcast(operand, narrow)
            });
            let result = self.code.binary(op, a, b);
            self.code.bitcast(result, ty)
        })
    }

    /// One part of a load of a packed kernel, in lanes of `ty`.
    pub(super) fn load_port(
        &mut self,
        packing: &Packing,
        port: StreamId,
        ty: Ty,
        part: u32,
    ) -> Reg {
        let first = self.first_lane(ty.bits(), part).0;
        let lanes = first..self.step.shape.lanes.min(first + self.machine.lanes(ty.bits()));
        match &packing.ports[port.0] {
            Port::Carried { next, .. } => self.held[next][part as usize],
            Port::Invariants(ops) => {
                let ops = lanes.map(|lane| &ops[lane as usize % ops.len()]);
                self.invariants(&Vec::from_iter(ops), ty)
            }
            Port::Bits(fields) => {
                let mut bits = Vec::new();
                for lane in lanes {
                    let own = fields[(lane % packing.fields) as usize].iter().copied();
                    let own = own.chain(std::iter::repeat(ZERO)).take(ty.bits() as usize);
                    bits.extend(own.map(|bit| packing.in_iteration(bit, lane / packing.fields)));
                }
                let iterations = self.step.shape.lanes / packing.fields;
                let gathered = self.gather_bits(packing, iterations, bits);
                self.code.bitcast(gathered, ty)
            }
            Port::Fields(..) | Port::Held => unreachable!("nothing loads from {port:?}"),
        }
    }

    fn invariants(&mut self, ops: &[&Op], ty: Ty) -> Reg {
        let bytes = |lane: &dyn Fn(&Op) -> u64| {
            let bytes = |op: &&Op| lane(op).to_le_bytes().into_iter().take(ty.bytes() as usize);
            Vec::from_iter(ops.iter().flat_map(bytes))
        };
        let mut all =
            self.pattern(bytes(&|op| if let Op::Const(bits) = *op { bits } else { 0 }), ty);
        for (at, &op) in ops.iter().enumerate() {
            let (&Op::Param(param), false) = (op, ops[..at].contains(&op)) else { continue };
            let marks = self.pattern(bytes(&|other| (other == op).into()), ty.unsigned());
            let one = self.code.constant(ty.unsigned(), 1);
            let mask = self.code.compare(Compare::Eq, marks, one);
            let splat = self.code.emit(Inst::Param(param), RegTy::Vector(ty));
            all = self.code.select(mask, splat, all);
        }
        all
    }

    /// A register that begins with these bytes, and is zero after them.
    pub(super) fn pattern(&mut self, mut bytes: Vec<u8>, ty: Ty) -> Reg {
        bytes.resize(self.machine.lanes(8) as usize, 0);
        self.code.vector(Inst::Pattern(bytes), ty)
    }
}
