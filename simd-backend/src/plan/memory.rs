//! Loads, gathers and stores.

use super::builder::{BODY, Depth, ENTER};
use super::{Idiom, Planner};
use crate::ir::{
    FastMap, Gaps, Kernel, MAX_RECORD, Op, Store, StreamId, Stride, TableId, Ty, Value,
};
use crate::vector::{Access, BLOCK_BYTES, Extent, Inst, Lanes, Reg, RegTy, StageKind, Stmt};

/// Whether a structure load or store takes the records of this stride.
pub(super) fn is_record_stride(stride: Stride) -> bool {
    matches!(stride, Stride::Constant(stride) if (2..=MAX_RECORD as u64).contains(&stride.unsigned_abs()))
}

/// One store, or those that write a record under one mask.
pub(super) struct StoreGroup {
    pub stream: StreamId,
    /// That of the first field.
    pub offset: i64,
    pub mask: Option<Value>,
    /// A field with no value is rewritten with the one that it holds.
    pub fields: Vec<Option<Value>>,
}

impl StoreGroup {
    fn alone(&Store { stream, offset, value, mask }: &Store) -> Self {
        Self { stream, offset, mask, fields: vec![Some(value)] }
    }

    fn stores(&self) -> impl Iterator<Item = Store> {
        let Self { stream, mask, .. } = *self;
        let fields = (self.offset..).zip(&self.fields);
        fields
            .filter_map(move |(offset, &value)| Some(Store { stream, offset, value: value?, mask }))
    }
}

/// The stores, each alone or with the others of its record.
pub(super) fn store_groups(kernel: &Kernel) -> Vec<StoreGroup> {
    let streams = &kernel.signature.streams;
    let mut records: Vec<StoreGroup> = Vec::new();
    let mut places = FastMap::default();
    for &Store { stream, offset, value, mask } in &kernel.stores {
        let size = streams[stream.0].record_size().unwrap_or(1);
        let (field, offset) = (offset % size, offset - offset % size);
        let place = *places.entry((stream, offset, mask)).or_insert(records.len());
        if place == records.len() {
            records.push(StoreGroup { stream, offset, mask, fields: vec![None; size as usize] });
        }
        records[place].fields[field as usize] = Some(value);
    }
    let is_alone = |stream| places.keys().filter(|place| place.0 == stream).count() == 1;
    let mut groups = Vec::new();
    for record in records {
        let (stream, stored) = (&streams[record.stream.0], record.stores().count());
        // A blend takes about as long as one and a half stores of a lane.
        let lanes = BLOCK_BYTES / stream.element.bytes() as usize;
        let pays = 2 * stored * lanes >= 3 * record.fields.len();
        let may_blend = stream.gaps == Gaps::Rewritable && record.mask.is_none();
        if stored == record.fields.len() || pays && may_blend && is_alone(record.stream) {
            groups.push(record);
        } else {
            groups.extend(record.stores().map(|store| StoreGroup::alone(&store)));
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
    pub(super) fn load_bits(&self, stream: StreamId, offset: i64, wanted: u32) -> u32 {
        let widest = match self.stride(stream) {
            _ if self.packing.is_some_and(|it| self.is_extensible(it, stream)) => 64,
            _ if self.packing.is_some() => 8,
            _ if self.row_around(stream, offset).is_some() => 8,
            Stride::Constant(1 | -1) if self.masks_accesses() && !self.machine.is_scalable() => 8,
            Stride::Constant(1 | -1) => self.machine.widest_load,
            stride if is_record_stride(stride) || self.permutes_loads(stream) => 8,
            _ => 64,
        };
        wanted.min(widest).max(self.kernel.signature.streams[stream.0].element.bits())
    }

    /// One part of an [`Op::Load`], in lanes of `ty`.
    pub(super) fn load(&mut self, value: Value, ty: Ty, part: u32) -> Reg {
        let Op::Load(stream, offset) = self.graph[value].op else { unreachable!("{value} loads") };
        if let Some(packing) = self.packing {
            return self.load_port(packing, stream, ty, part);
        }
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
        let depth = loop_depth.unwrap_or(BODY);
        if is_record_stride(self.stride(stream))
            || self.permutes_loads(stream) && !self.is_partial(ty.bits())
        {
            return self.load_field(depth, stream, offset, ty, part);
        }
        if let Some(row) = self.row_around(stream, offset) {
            return self.load_in_row(depth, (stream, offset), row, part);
        }
        let access = self.load_access(stream, offset, ty.bits(), part);
        self.code.emit_within(depth, Inst::Load(access), RegTy::Vector(ty))
    }

    /// Loads the whole records around a field, unless that is done.
    fn load_field(
        &mut self,
        depth: Depth,
        stream: StreamId,
        offset: i64,
        ty: Ty,
        part: u32,
    ) -> Reg {
        self.idioms.insert(Idiom::Records);
        let size = self.kernel.signature.streams[stream.0].record_size().expect("it has records");
        let key @ (_, first, _) = (stream, offset - offset % size, part);
        if !self.step.records.contains_key(&key) {
            let access = self.load_access(stream, first, ty.bits(), part);
            let fields = if size > MAX_RECORD {
                self.load_and_permute(depth, access)
            } else {
                let load = |fields| Stmt::LoadRecords(fields, access);
                self.code.define_many(depth, RegTy::Vector(ty), size as usize, load)
            };
            self.step.records.insert(key, fields);
        }
        self.step.records[&key][(offset % size) as usize]
    }

    fn load_access(&mut self, stream: StreamId, offset: i64, bits: u32, part: u32) -> Access {
        let mask = if self.masks_accesses() { self.present(bits, part) } else { None };
        self.access(stream, offset, bits, part, mask)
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
        let is_words = element != self.kernel.signature.tables[table.0];
        if let Some(blocks) = self.table_blocks(table, index).filter(|_| !is_words) {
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
            let gather = if is_words { Inst::GatherWords } else { Inst::Gather };
            planner.code.emit_within(ENTER, gather(table, indices), RegTy::Vector(ty))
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
        let (mut stmts, mut singles) = (Vec::new(), Vec::new());
        for group in store_groups(self.kernel) {
            if (2..=MAX_RECORD).contains(&(group.fields.len() as i64))
                || self.permutes_stores(&group)
            {
                stmts.extend(self.store_group(&group));
            } else {
                singles.extend(group.stores());
            }
        }
        stmts.extend(self.store_rows(&mut singles));
        for store in singles {
            stmts.extend(self.store_group(&StoreGroup::alone(&store)));
        }
        stmts
    }

    fn store_group(&mut self, group: &StoreGroup) -> Vec<Stmt> {
        let StoreGroup { stream, offset, mask, .. } = *group;
        let (values, ty) = match group.fields[..] {
            [Some(value)] => {
                (vec![Some(self.untruncated(value))], self.graph.ty(self.untruncated(value)))
            }
            _ => (group.fields.clone(), self.kernel.signature.streams[stream.0].element),
        };
        let (bits, permutes) = (ty.bits(), self.permutes_stores(group));
        // Where permutes cannot blend, a missing field is loaded like any other.
        let blends = permutes && !self.machine.is_scalable();
        self.narrowest = self.narrowest.min(bits);
        self.idioms.extend((values.len() > 1).then_some(Idiom::Records));
        let mut stmts = Vec::new();
        for part in self.parts(bits) {
            let mut regs = Vec::new();
            for (offset, &value) in (offset..).zip(&values) {
                regs.push(match value {
                    Some(value) => Some(self.stored(stream, offset, value, part)),
                    None => (!blends).then(|| self.load_field(BODY, stream, offset, ty, part)),
                });
            }
            let mut mask = mask.map(|mask| self.mask(mask, bits, part));
            if mask.is_some() || self.masks_accesses() {
                let effective = self.effective(bits, part);
                mask = self.code.both(mask, effective);
            }
            let access = self.access(stream, offset, bits, part, mask);
            match regs[..] {
                [Some(reg)] => stmts.push(Stmt::Store(access, reg)),
                _ if permutes => stmts.extend(self.permute_and_store(access, &regs)),
                _ => stmts.push(Stmt::StoreRecords(access, regs.into_iter().flatten().collect())),
            }
        }
        stmts
    }

    /// What a store writes. One that updates in place writes back the inputs of the lanes that will
    /// run again.
    pub(super) fn stored(&mut self, stream: StreamId, offset: i64, value: Value, part: u32) -> Reg {
        let new = self.number(value, part);
        if matches!(self.step.shape.kind, StageKind::Aligning(_))
            && let Some(&input) = self.facts.written_loads.get(&(stream, offset))
            && let Some(fresh) = self.fresh(self.graph.ty(input).bits(), part)
        {
            let input = self.number(input, part);
            return self.code.select(fresh, new, input);
        }
        new
    }

    /// The wider integer that a store can truncate to `value` by itself, or else `value`.
    fn untruncated(&self, value: Value) -> Value {
        let Op::Cast(source) = self.graph[value].op else { return value };
        let (from, to) = (self.graph.ty(source), self.graph.ty(value));
        let truncates = from.is_integer() && to.is_integer() && from.bits() > to.bits();
        if truncates && self.machine.truncates_stores() { source } else { value }
    }
}
