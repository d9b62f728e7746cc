//! Loads, gathers and stores.

use super::builder::{BODY, ENTER};
use super::{Idiom, Planner};
use crate::ir::{FastMap, Kernel, MAX_RECORD, Op, Store, StreamId, Stride, TableId, Ty, Value};
use crate::vector::{Access, Extent, Inst, Lanes, Reg, RegTy, StageKind, Stmt};

/// How many fields the records of this stride have, if it is one of records.
fn record_size(stride: Stride) -> Option<i64> {
    match stride {
        Stride::Constant(stride) => stride.checked_abs().filter(|n| (2..=MAX_RECORD).contains(n)),
        Stride::Dynamic(_) => None,
    }
}

pub(super) fn is_record_stride(stride: Stride) -> bool {
    record_size(stride).is_some()
}

/// The stores, each alone or with the others that fill its record under the same mask.
pub(super) fn store_groups(kernel: &Kernel) -> Vec<Vec<Store>> {
    let size = |store: &Store| record_size(kernel.signature.streams[store.stream.0].stride);
    let mut records: Vec<Vec<Store>> = Vec::new();
    let mut places = FastMap::default();
    for store in &kernel.stores {
        let key = (store.stream, store.offset / size(store).unwrap_or(1), store.mask);
        let place = *places.entry(key).or_insert(records.len());
        if place == records.len() {
            records.push(Vec::new());
        }
        records[place].push(*store);
    }
    let mut groups = Vec::new();
    for mut fields in records {
        if size(&fields[0]) == Some(fields.len() as i64) {
            fields.sort_by_key(|store| store.offset);
            groups.push(fields);
        } else {
            groups.extend(fields.into_iter().map(|store| vec![store]));
        }
    }
    groups
}

impl Planner<'_> {
    fn stride(&self, stream: StreamId) -> Stride {
        self.kernel.signature.streams[stream.0].stride
    }

    /// Whether a mask keeps an access within the step's iterations, rather than its extent.
    fn masks_accesses(&self) -> bool {
        self.machine.is_scalable() || self.step.shape.kind == StageKind::Predicated
    }

    /// The width, up to `wanted`, of the lanes into which to load a stream's elements.
    pub(super) fn load_bits(&self, stream: StreamId, wanted: u32) -> u32 {
        let widest = match self.stride(stream) {
            Stride::Constant(1 | -1) if self.masks_accesses() && !self.machine.is_scalable() => 8,
            Stride::Constant(1 | -1) => self.machine.widest_load,
            stride if is_record_stride(stride) => 8,
            _ => 64,
        };
        wanted.min(widest).max(self.kernel.signature.streams[stream.0].element.bits())
    }

    /// One part of an [`Op::Load`], in lanes of `ty`.
    pub(super) fn load(&mut self, value: Value, ty: Ty, part: u32) -> Reg {
        let Op::Load(stream, offset) = self.graph[value].op else { unreachable!("{value} loads") };
        let loop_depth = self.loop_depth(value);
        if self.stride(stream) == Stride::Constant(0) {
            // It is in bounds only once there is an iteration to run.
            let is_constant =
                self.kernel.window.is_none() && !self.kernel.signature.streams[stream.0].writable;
            let depth = loop_depth.unwrap_or(if is_constant { ENTER } else { BODY });
            let access = Access { stream, offset, first: Lanes(0), extent: Extent::All };
            return self.code.emit_within(depth, Inst::Load(access), RegTy::Vector(ty));
        }

        self.narrowest = self.narrowest.min(ty.bits());
        let mask = if self.masks_accesses() { self.present(ty.bits(), part) } else { None };
        let access = self.access(stream, offset, ty.bits(), part, mask);
        let (depth, ty) = (loop_depth.unwrap_or(BODY), RegTy::Vector(ty));
        let Some(size) = record_size(self.stride(stream)) else {
            return self.code.emit_within(depth, Inst::Load(access), ty);
        };
        self.idioms.insert(Idiom::Records);
        let access = Access { offset: offset - offset % size, ..access };
        let fields = self.step.records.entry((stream, access.offset, part)).or_insert_with(|| {
            let load = |fields| Stmt::LoadRecords(fields, access);
            self.code.define_many(depth, ty, size as usize, load)
        });
        fields[(offset % size) as usize]
    }

    fn access(
        &self,
        stream: StreamId,
        offset: i64,
        bits: u32,
        part: u32,
        mask: Option<Reg>,
    ) -> Access {
        let extent = match mask {
            Some(mask) => Extent::Masked(mask),
            None if self.is_partial(bits) => Extent::Leading(self.step.shape.lanes),
            None => Extent::All,
        };
        Access { stream, offset, first: self.first_lane(bits, part), extent }
    }

    /// One part of an [`Op::Gather`] at this width. A float may come as its bits.
    pub(super) fn gather(&mut self, value: Value, bits: u32, part: u32) -> Reg {
        let Op::Gather(table, index) = self.graph[value].op else {
            unreachable!("{value} gathers")
        };
        let element = self.graph.ty(value);
        if let Some(blocks) = self.table_blocks(table, index) {
            self.idioms.insert(Idiom::Lookup);
            self.narrowest = self.narrowest.min(element.bits());
            return self.resize(element.bits(), bits, part, &|planner, part| {
                let indices = planner.integer_as(index, element.unsigned(), part);
                let lookup = Inst::Lookup(table, blocks, indices);
                planner.code.emit_within(ENTER, lookup, RegTy::Vector(element))
            });
        }
        let own = element.bits().max(self.graph.ty(index).bits());
        let ty =
            if element.bits() == own { element } else { Ty::integer(element.is_signed(), own) };
        self.resize(own, bits, part, &|planner, part| {
            let indices = planner.integer_as(index, Ty::integer(false, own), part);
            planner.code.emit_within(ENTER, Inst::Gather(table, indices), RegTy::Vector(ty))
        })
    }

    /// How many blocks of a table an index can reach, if registers can hold them.
    fn table_blocks(&self, table: TableId, index: Value) -> Option<u32> {
        let signature = &self.kernel.signature;
        let size = signature.tables[table.0].bytes();
        let bytes = (self.facts.ranges.of(index).max + 1) * i128::from(size);
        let fits = bytes <= if size == 1 { 256 } else { 64 };
        (fits && signature.table_length(table).is_some() && !self.machine.is_scalable())
            .then(|| (bytes as u32).div_ceil(16).next_power_of_two())
    }

    /// Computes what the step stores, and returns the statements that store it.
    pub(super) fn stores(&mut self) -> Vec<Stmt> {
        let mut stmts = Vec::new();
        for fields in store_groups(self.kernel) {
            let Store { stream, offset, value, mask } = fields[0];
            let values = match fields.len() {
                1 => vec![self.untruncated(value)],
                _ => fields.iter().map(|field| field.value).collect(),
            };
            let bits = self.graph.ty(values[0]).bits();
            self.narrowest = self.narrowest.min(bits);
            for part in self.parts(bits) {
                let mut regs: Vec<Reg> =
                    values.iter().map(|&value| self.number(value, part)).collect();
                if matches!(self.step.shape.kind, StageKind::Aligning(_)) {
                    fields
                        .iter()
                        .zip(&mut regs)
                        .for_each(|(store, reg)| self.keep_inputs(store, reg, part));
                }
                let mut mask = mask.map(|mask| self.mask(mask, bits, part));
                if mask.is_some() || self.masks_accesses() {
                    let effective = self.effective(bits, part);
                    mask = self.code.both(mask, effective);
                }
                let access = self.access(stream, offset, bits, part, mask);
                stmts.push(if let [reg] = regs[..] {
                    Stmt::Store(access, reg)
                } else {
                    self.idioms.insert(Idiom::Records);
                    Stmt::StoreRecords(access, regs)
                });
            }
        }
        stmts
    }

    /// Makes a store that updates in place write back the inputs of the lanes that will run again.
    fn keep_inputs(&mut self, store: &Store, stored: &mut Reg, part: u32) {
        if let Some(&input) = self.facts.written_loads.get(&(store.stream, store.offset))
            && let Some(fresh) = self.fresh(self.graph.ty(input).bits(), part)
        {
            let input = self.number(input, part);
            *stored = self.code.select(fresh, *stored, input);
        }
    }

    /// The wider integer that a store can truncate to `value` by itself, or else `value`.
    fn untruncated(&self, value: Value) -> Value {
        let Op::Cast(source) = self.graph[value].op else { return value };
        let (from, to) = (self.graph.ty(source), self.graph.ty(value));
        let truncates = from.is_integer() && to.is_integer() && from.bits() > to.bits();
        if truncates && self.machine.truncates_stores() { source } else { value }
    }
}
