//! Turns a draft into a kernel, and says what Rust code must pass to it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::front::draft::{Address, AddressId, Affine, Array, Draft, Input, intern, stored_as};
use crate::ir::{
    Binary, BitStore, Bitmap, Gaps, Graph, Kernel, MAX_RECORD, MAX_WIDE_RECORD, Op, ParamId,
    Stream, StreamId, Stride, TableId, Ty, Value,
};

/// Constant strides and offsets stay well within what an instruction's arithmetic holds.
const MAX_CONSTANT: u64 = 1 << 16;

/// A loop of no more iterations would lose much of its vector work with the last of them.
const SHORT_TRIPS: u64 = 64;

/// The positions that an access visits, as invariant `u64`s.
#[derive(Clone, PartialEq)]
pub struct Reach {
    pub first: Value,
    pub step: Value,
    /// How many more elements after each position.
    pub extra: u64,
    /// The stride and the rounds of each inner loop.
    pub inner: Vec<[Value; 2]>,
}

/// A kernel's arguments after the count.
#[derive(Clone, Default)]
pub struct Arguments {
    pub streams: Vec<(Array, Reach)>,
    pub tables: Vec<Array>,
    /// The window, if there is one, comes after these.
    pub scalars: Vec<Value>,
}

impl Reach {
    pub fn of(draft: &mut Draft, position: &Affine, extra: u64) -> Self {
        let inner = position
            .inner
            .iter()
            .map(|(id, stride)| [draft.evaluate(stride), draft.trips[id]])
            .collect();
        Self {
            first: draft.evaluate(&position.first),
            step: draft.evaluate(&position.step),
            extra,
            inner,
        }
    }
}

/// What decides how a loop's addresses become streams.
pub struct Layout<'l> {
    pub written: &'l BTreeSet<Array>,
    /// Arrays that are known to hold whole records.
    pub dense: &'l [Array],
}

/// The addresses that the kernel's loads read.
pub fn loaded(draft: &Draft, kernel: &Kernel) -> BTreeSet<AddressId> {
    let address = |value: Value| match draft.graph[value].op {
        Op::Load(address, _) => Some(AddressId(address.0)),
        _ => None,
    };
    draft.beneath(kernel.roots(), |_| false).into_iter().filter_map(address).collect()
}

/// The addresses of the kernel's loads and stores.
pub fn accessed(draft: &Draft, kernel: &Kernel) -> BTreeSet<AddressId> {
    let mut used = loaded(draft, kernel);
    used.extend(kernel.stores.iter().chain(&kernel.appends).map(|store| AddressId(store.stream.0)));
    used
}

/// Gives `kernel`, whose values are the draft's and whose stores name addresses, its own graph.
pub fn finish(draft: &mut Draft, kernel: &mut Kernel, layout: &Layout) -> Arguments {
    let used = accessed(draft, kernel);
    let mut builder =
        Builder { draft, kernel, arguments: Arguments::default(), placed: HashMap::new() };
    let mut groups: BTreeMap<(Array, Affine), BTreeMap<i64, AddressId>> = BTreeMap::new();
    for id in used {
        let Address { array, position } = &builder.draft.addresses[id.0];
        groups
            .entry((*array, position.with_offset(0)))
            .or_default()
            .insert(position.first.offset(), id);
    }
    for ((array, position), offsets) in groups {
        let offsets = Vec::from_iter(offsets);
        let mut rest = &offsets[..];
        while let Some(&(least, _)) = rest.first() {
            let (near, far) = rest
                .split_at(rest.partition_point(|other| other.0.abs_diff(least) <= MAX_CONSTANT));
            builder.stream(array, &position, near, layout);
            rest = far;
        }
    }
    builder.copy_graph();
    builder.arguments
}

struct Builder<'b> {
    draft: &'b mut Draft,
    kernel: &'b mut Kernel,
    arguments: Arguments,
    placed: HashMap<AddressId, (StreamId, i64)>,
}

impl Builder<'_> {
    fn scalar(&mut self, value: Value) -> ParamId {
        let index = intern(&mut self.arguments.scalars, value);
        if index == self.kernel.signature.params.len() {
            self.kernel.signature.params.push(self.draft.graph.ty(value));
        }
        ParamId(index)
    }

    fn stride(&mut self, stride: &crate::front::draft::Polynomial) -> ParamId {
        let value = self.draft.evaluate(stride);
        let signed = self.draft.graph.cast(value, Ty::I64);
        self.scalar(signed)
    }

    /// One stream for addresses that differ only in these offsets, which ascend.
    fn stream(
        &mut self,
        array: Array,
        position: &Affine,
        offsets: &[(i64, AddressId)],
        layout: &Layout,
    ) {
        let (least, greatest) = (offsets[0].0, offsets[offsets.len() - 1].0);
        let mut step =
            position.step.as_constant().filter(|step| step.unsigned_abs() <= MAX_CONSTANT);
        let (mut base, mut extra) = (least, greatest.abs_diff(least));
        let mut gaps = Gaps::Unknown;
        if self.draft.pointers.contains(&array) {
            // Only what the loop itself touches is known to be there.
            step = step.filter(|&step| step.abs() <= 1 || self.fills_records(step.abs(), offsets));
            gaps = if step.is_some_and(|step| step > 1) { Gaps::Readable } else { gaps };
        } else if let Some(record) =
            step.map(i64::abs).filter(|record| (2..=MAX_WIDE_RECORD).contains(record))
        {
            let is_dense = layout.dense.contains(&self.draft.whole(array));
            let padding = record - 1 - (extra % record as u64) as i64;
            let is_aligned = is_dense || position.first.is_aligned_to(record);
            let below = match () {
                () if is_aligned => least.rem_euclid(record),
                // A record that sticks out then costs the last iteration, and not the first.
                () if step < Some(0) => padding,
                () => 0,
            };
            let may_stick_out = !is_dense && padding + below > 0;
            let is_short = self.kernel.expected_trips.is_some_and(|trips| trips <= SHORT_TRIPS);
            let needs_last =
                self.kernel.runs_to_end || record > MAX_RECORD && is_short && !is_aligned;
            if may_stick_out && needs_last {
                step = step.filter(|_| record > MAX_RECORD);
            } else if record <= MAX_RECORD || step > Some(0) {
                let is_rewritable = self.has_all_stores(array, offsets);
                gaps = if is_rewritable { Gaps::Rewritable } else { Gaps::Readable };
                base = least.wrapping_sub(below);
                extra = (extra + below as u64 + 1).next_multiple_of(record as u64) - 1;
            }
        }
        let id = StreamId(self.kernel.signature.streams.len());
        self.placed.extend(
            offsets.iter().map(|&(offset, address)| (address, (id, offset.wrapping_sub(base)))),
        );
        let stream = Stream {
            element: stored_as(self.draft.elements[&array].scalar),
            stride: step
                .map_or_else(|| Stride::Dynamic(self.stride(&position.step)), Stride::Constant),
            inner_strides: position
                .inner
                .iter()
                .map(|(&id, stride)| (id, self.stride(stride)))
                .collect(),
            writable: layout.written.contains(&array),
            gaps,
        };
        self.kernel.signature.streams.push(stream);
        self.arguments
            .streams
            .push((array, Reach::of(self.draft, &position.with_offset(base), extra)));
    }

    /// Whether these addresses are a whole record, of which the kernel reads all or nothing.
    fn fills_records(&self, record: i64, offsets: &[(i64, AddressId)]) -> bool {
        let loaded = loaded(self.draft, self.kernel);
        let reads = offsets.iter().filter(|(_, id)| loaded.contains(id)).count();
        offsets.len() as i64 == record
            && offsets[offsets.len() - 1].0 - offsets[0].0 == record - 1
            && (reads == 0 || reads == offsets.len())
    }

    /// Whether the kernel stores to an array that already has values, and only at these addresses.
    fn has_all_stores(&self, array: Array, offsets: &[(i64, AddressId)]) -> bool {
        let stored = self.kernel.stores.iter().map(|store| AddressId(store.stream.0));
        let mut stored = stored
            .filter(|id| {
                self.draft.whole(self.draft.addresses[id.0].array) == self.draft.whole(array)
            })
            .peekable();
        !matches!(self.draft.whole(array), Array::Output | Array::Spare(_))
            && !self.draft.opaque_gaps.contains(&array)
            && stored.peek().is_some()
            && stored.all(|id| offsets.iter().any(|&(_, own)| own == id))
    }

    /// Whether Rust code computes it. Other invariants stay, since the passes learn from them.
    fn is_hoisted(&mut self, value: Value) -> bool {
        let graph = &self.draft.graph;
        let is_wide = |operand| graph.ty(operand).is_integer() && graph.ty(operand).bits() == 64;
        let is_better_outside = match graph[value].op {
            Op::Const(_) => false,
            Op::Param(_) | Op::Binary(Binary::Div, ..) => true,
            ref op => graph.ty(value) == Ty::Bool || op.operands().into_iter().any(is_wide),
        };
        is_better_outside && self.draft.is_invariant(value)
    }

    fn copy_graph(&mut self) {
        let all = self.draft.beneath(self.kernel.roots(), |_| false);
        let hoisted: BTreeSet<Value> =
            all.into_iter().filter(|&value| self.is_hoisted(value)).collect();
        let (mut graph, mut copies) = (Graph::default(), HashMap::new());
        for value in self.draft.beneath(self.kernel.roots(), |value| hoisted.contains(&value)) {
            let op = match hoisted.contains(&value) {
                true => Op::Param(self.scalar(value)),
                false => self
                    .renamed(self.draft.graph[value].op.map_operands(|operand| copies[&operand])),
            };
            copies.insert(value, graph.add(op, self.draft.graph.ty(value)));
        }
        self.kernel.graph = graph;
        self.kernel.roots_mut().into_iter().for_each(|root| *root = copies[root]);
        for index in 0..self.kernel.bit_stores.len() {
            let store = self.kernel.bit_stores[index];
            let (table, first) = (self.table(store.table), self.computed(store.first));
            self.kernel.bit_stores[index] = BitStore { table, first, ..store };
        }
        for index in 0..self.kernel.scatters.len() {
            self.kernel.scatters[index].table = self.table(self.kernel.scatters[index].table);
        }
        for store in self.kernel.stores.iter_mut().chain(&mut self.kernel.appends) {
            (store.stream, store.offset) = self.placed[&AddressId(store.stream.0)];
        }
    }

    /// The kernel's own name for an [`Input::Computed`].
    fn computed(&mut self, id: ParamId) -> ParamId {
        if let Input::Computed(value) = self.draft.inputs[id.0] { self.scalar(value) } else { id }
    }

    /// The kernel's own name for one of the draft's tables.
    fn table(&mut self, table: TableId) -> TableId {
        let array = self.draft.tables[table.0];
        let (table, elements) =
            (TableId(intern(&mut self.arguments.tables, array)), self.draft.elements[&array]);
        if table.0 == self.kernel.signature.tables.len() {
            self.kernel.signature.tables.push(stored_as(elements.scalar));
            if elements.depth == 0 && !matches!(array, Array::Spare(_)) {
                let length = self.draft.input(Input::Length(array), Ty::U64);
                let length = self.scalar(length);
                self.kernel.signature.table_lengths.push((table, length));
            }
        }
        table
    }

    /// The operation with the kernel's own names for memory and parameters.
    fn renamed(&mut self, op: Op) -> Op {
        match op {
            Op::Load(address, _) => {
                let (stream, offset) = self.placed[&AddressId(address.0)];
                Op::Load(stream, offset)
            }
            Op::Gather(table, index) => Op::Gather(self.table(table), index),
            Op::Bit(Bitmap::Table(table), first) => {
                Op::Bit(Bitmap::Table(self.table(table)), self.computed(first))
            }
            Op::Bit(Bitmap::Word(word), first) => {
                Op::Bit(Bitmap::Word(self.computed(word)), self.computed(first))
            }
            Op::PlacedBit(bit, first) => Op::PlacedBit(bit, self.computed(first)),
            Op::Loop(mut inner) => {
                inner.trips = inner.trips.map(|trips| self.computed(trips));
                Op::Loop(inner)
            }
            other => other,
        }
    }
}
