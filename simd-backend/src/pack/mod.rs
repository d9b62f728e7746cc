//! Lanes within an iteration: the fields that it stores run side by side.
//!
//! From the stores backwards, the values that serve the fields make a *group*, and a group of like
//! operations becomes one operation of a *packed* kernel. That is element-wise, so every pass applies
//! to it. Its streams only stand for the ends of the groups: see [`Port`].
//!
//! A recurrence then passes from step to step as a whole register, with no shuffle in its way.

mod bits;
mod cycles;
#[cfg(test)]
mod tests;

use std::ops::Range;

use bits::Origins;
pub use bits::{Bit, ZERO};
pub use cycles::widen_cycles;

use crate::ir::{
    Binary, Compare, FastMap, Gaps, Kernel, Op, Signature, Store, Stream, StreamId, Stride, Ty,
    Value,
};

/// The most lanes that an iteration and its lag may take.
const MAX_LANES: usize = 32;

/// What a stream of a packed kernel stands for. Each list has an entry for each lane, and repeats.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Port {
    /// A load of these bits of the iteration's memory.
    Bits(Vec<Vec<Bit>>),
    /// A load of these constants and parameters.
    Invariants(Vec<Op>),
    /// A load of what the step before has stored to the stream `next`, or the setup to `first`.
    Carried {
        /// A [`Port::Held`].
        first: StreamId,
        /// Another.
        next: StreamId,
        /// If the lanes were widened, how many of their bits may be set.
        bits: Option<u32>,
    },
    /// A store to the neighbouring elements from this offset on.
    Fields(StreamId, i64),
    /// A store that stays in registers.
    Held,
}

/// How a packed kernel stands for the original.
#[derive(Clone, Debug)]
pub struct Packing {
    /// The original's.
    pub signature: Signature,
    /// The lanes of an iteration.
    pub fields: u32,
    /// With recurrences, the iterations of every step.
    pub lag: Option<u32>,
    /// One for each stream.
    pub ports: Vec<Port>,
    /// For each of the original's finals, a [`Port::Held`] and the field that has it.
    pub finals: Vec<(StreamId, u32)>,
    /// For each of the original's streams, the offsets that may be read in any iteration.
    pub readable: Vec<Vec<i64>>,
}

impl Packing {
    /// The bytes by which a stream moves. One whose stride is no constant has steps of one iteration.
    fn stride(&self, stream: StreamId) -> i64 {
        let stream = &self.signature.streams[stream.0];
        let Stride::Constant(stride) = stream.stride else { return 0 };
        stride * i64::from(stream.element.bytes())
    }

    /// A bit of a later iteration, counted from the position of the first.
    pub fn in_iteration(&self, bit: Bit, iteration: u32) -> Bit {
        let Bit::Memory(stream, at) = bit else { return bit };
        Bit::Memory(stream, at + 8 * self.stride(stream) * i64::from(iteration))
    }

    /// The longest run of bytes around one that a step of so many iterations may read.
    pub fn readable_around(&self, stream: StreamId, iterations: u32, byte: i64) -> Range<i64> {
        let size = i64::from(self.signature.streams[stream.0].element.bytes());
        let is_readable = |element: &i64| {
            let earlier = |by| element - by * self.stride(stream) / size;
            (0..iterations.into()).any(|by| self.readable[stream.0].contains(&earlier(by)))
        };
        // A block's length to each side tells all that a load needs.
        let element = byte.div_euclid(size);
        let [before, after] = [-1, 1].map(|sign| {
            (1..=16 / size).map(|by| element + sign * by).take_while(is_readable).count() as i64
        });
        (element - before) * size..(element + after + 1) * size
    }
}

/// The packed kernel, if the fields of `kernel` have enough in common. One with recurrences has no
/// other way to run. `exit` is the kernel's, unless that is known never to hold.
pub fn pack(kernel: &Kernel, exit: Option<Value>) -> Option<(Kernel, Packing)> {
    let lag = kernel.recurrences.iter().map(|it| it.firsts.len()).max();
    let records = records(kernel)?;
    let fields = records.first().map_or(kernel.finals.len(), |record| record.len());
    let is_plain = exit.is_none()
        && kernel.reductions.is_empty()
        && kernel.picks.is_empty()
        && !kernel.places_by_data()
        && !kernel.has_bitmaps()
        && (lag.is_some() || kernel.finals.is_empty())
        && (lag.unwrap_or(1) == 1 || !kernel.runs_to_end);
    // A step of several iterations stores them all at once.
    let has_records = kernel.signature.streams.iter().any(|it| it.record_size().is_some());
    let is_dense = |record: &Vec<Store>| {
        let stride = kernel.signature.streams[record[0].stream.0].stride;
        record.len() == fields && (lag == Some(1) || stride == Stride::Constant(fields as i64))
    };
    if !is_plain
        || (lag.is_none() && !has_records && fields == 1)
        || !(1..=MAX_LANES).contains(&(fields * lag.unwrap_or(1)))
        || !records.iter().all(is_dense)
    {
        return None;
    }
    let live = kernel.live_values();
    let mut packer = Packer::new(kernel, lag, live.len());
    // A single field gains only by taking a word out of a record with one shuffle.
    let joins = |&value: &Value| packer.origins.joins_fields(kernel, value);
    if fields == 1 && lag.is_none() && !live.iter().any(joins) {
        return None;
    }
    for record in records {
        let value = packer.unify(&Vec::from_iter(record.iter().map(|store| store.value)))?;
        packer.store(Port::Fields(record[0].stream, record[0].offset), value);
    }
    let finals = (0..kernel.finals.len()).map(|index| packer.last(&kernel.finals[index..], fields));
    let finals = finals.collect::<Option<_>>()?;
    packer.close_cycles()?;
    let Packer { mut packed, ports, has_parallel_chains, .. } = packer;
    if lag.is_some() {
        cycles::regroup_sums(&mut packed, &ports);
    }
    let packing = Packing {
        signature: kernel.signature.clone(),
        fields: fields as u32,
        lag: lag.map(|lag| lag as u32),
        ports,
        finals,
        readable: readable(kernel, &live),
    };
    (lag.is_none() || has_parallel_chains).then_some((packed, packing))
}

/// The stores of each stream, if they are unmasked neighbours.
fn records(kernel: &Kernel) -> Option<Vec<Vec<Store>>> {
    let mut stores = kernel.stores.clone();
    stores.sort_by_key(|store| (store.stream, store.offset));
    let records = stores.chunk_by(|a, b| a.stream == b.stream);
    let is_whole = |record: &[Store]| {
        (record[0].offset..).zip(record).all(|(at, it)| it.offset == at && it.mask.is_none())
    };
    records.map(|record| is_whole(record).then(|| record.to_vec())).collect()
}

fn readable(kernel: &Kernel, live: &[Value]) -> Vec<Vec<i64>> {
    let mut all = vec![Vec::new(); kernel.signature.streams.len()];
    for &value in live {
        if let Op::Load(stream, offset) = kernel.graph[value].op {
            let size = kernel.signature.streams[stream.0].record_size().unwrap_or(1);
            all[stream.0].extend((offset - offset % size..).take(size as usize));
        }
    }
    for offsets in &mut all {
        offsets.sort_unstable();
        offsets.dedup();
    }
    all
}

struct Packer<'a> {
    kernel: &'a Kernel,
    origins: Origins,
    lag: Option<usize>,
    packed: Kernel,
    ports: Vec<Port>,
    known: FastMap<Vec<Value>, Value>,
    /// The groups, in the order in which they were packed.
    groups: Vec<Vec<Value>>,
    /// The port of each packed value that has finals.
    results: FastMap<Value, StreamId>,
    /// The carried ports whose next values are yet to be packed, with their recurrences.
    open: Vec<(StreamId, Vec<usize>)>,
    /// How many more groups may be tried. Past the original's size, packing gains nothing.
    budget: usize,
    has_parallel_chains: bool,
}

impl<'a> Packer<'a> {
    fn new(kernel: &'a Kernel, lag: Option<usize>, size: usize) -> Self {
        let signature = Signature { streams: Vec::new(), ..kernel.signature.clone() };
        Self {
            kernel,
            origins: Origins::new(kernel),
            lag,
            packed: Kernel {
                signature,
                window: kernel.window,
                expected_trips: kernel.expected_trips,
                runs_to_end: kernel.runs_to_end,
                ..Kernel::default()
            },
            ports: Vec::new(),
            known: FastMap::default(),
            groups: Vec::new(),
            results: FastMap::default(),
            open: Vec::new(),
            budget: if lag.is_some() { 2 * size } else { size * 2 / 3 + 1 }.min(512),
            has_parallel_chains: false,
        }
    }

    fn port(&mut self, port: Port, element: Ty) -> StreamId {
        self.packed.signature.streams.push(Stream {
            element,
            stride: Stride::Constant(1),
            inner_strides: Vec::new(),
            writable: matches!(port, Port::Fields(..) | Port::Held),
            gaps: Gaps::Unknown,
        });
        self.ports.push(port);
        StreamId(self.ports.len() - 1)
    }

    fn load(&mut self, port: Port, ty: Ty) -> Value {
        let stream = self.port(port, ty);
        self.packed.graph.add(Op::Load(stream, 0), ty)
    }

    fn store(&mut self, port: Port, value: Value) -> StreamId {
        let stream = self.port(port, self.packed.graph.ty(value));
        self.packed.stores.push(Store { stream, offset: 0, value, mask: None });
        stream
    }

    /// Where the first of these finals is. If no group has it, it heads a new one.
    fn last(&mut self, finals: &[Value], fields: usize) -> Option<(StreamId, u32)> {
        let graph = &self.kernel.graph;
        let ty = Some(graph.ty(finals[0])).filter(|&ty| ty != Ty::Bool)?;
        let found = self.groups.iter().find(|it| it.len() == fields && it.contains(&finals[0]));
        let group = found.cloned().unwrap_or_else(|| {
            let is_new = |value: &Value| !self.groups.iter().any(|group| group.contains(value));
            let others =
                finals[1..].iter().copied().filter(|&it| graph.ty(it) == ty).filter(is_new);
            let padding = std::iter::repeat(finals[0]);
            [finals[0]].into_iter().chain(others).chain(padding).take(fields).collect()
        });
        let value = self.unify(&group)?;
        let field = group.iter().position(|&it| it == finals[0])?;
        let known = self.results.get(&value).copied();
        let port = known.unwrap_or_else(|| self.store(Port::Held, value));
        self.results.insert(value, port);
        Some((port, field as u32))
    }

    fn close_cycles(&mut self) -> Option<()> {
        while let Some((port, indices)) = self.open.pop() {
            let recurrences = || indices.iter().map(|&index| &self.kernel.recurrences[index]);
            let lanes = (0..self.lag?).flat_map(|at| recurrences().map(move |it| it.firsts[at]));
            let groups = [lanes.collect(), Vec::from_iter(recurrences().map(|it| it.next))];
            let [first, next] = groups.map(|group| {
                let value = self.unify(&group)?;
                Some(self.store(Port::Held, value))
            });
            self.ports[port.0] = Port::Carried { first: first?, next: next?, bits: None };
        }
        Some(())
    }

    /// The packed value that has the values of a group in its lanes.
    fn unify(&mut self, group: &[Value]) -> Option<Value> {
        if let Some(&value) = self.known.get(group) {
            return Some(value);
        }
        let graph = &self.kernel.graph;
        let ty = graph.ty(group[0]);
        let is_invariant = |&it: &Value| matches!(graph[it].op, Op::Const(_) | Op::Param(_));
        let value = if group.iter().any(|&it| graph.ty(it) != ty) {
            return None;
        } else if group.iter().all(is_invariant) {
            self.invariants(group.iter().map(|&it| graph[it].op.clone()).collect(), ty)?
        } else {
            self.budget = self.budget.checked_sub(1)?;
            match group.iter().map(|&it| self.origins.of(it).map(<[_]>::to_vec)).collect() {
                Some(bits) => self.bits(bits, ty)?,
                None => self.operation(group, ty)?,
            }
        };
        self.known.insert(group.to_vec(), value);
        self.groups.push(group.to_vec());
        Some(value)
    }

    fn invariants(&mut self, ops: Vec<Op>, ty: Ty) -> Option<Value> {
        if ops.iter().all(|op| *op == ops[0]) {
            return Some(self.packed.graph.add(ops[0].clone(), ty));
        }
        (ty != Ty::Bool).then(|| self.load(Port::Invariants(ops), ty))
    }

    /// The passes learn the range of integers from a narrow load and a mask, which cost nothing.
    fn bits(&mut self, mut fields: Vec<Vec<Bit>>, ty: Ty) -> Option<Value> {
        let is_reachable = |bit: &Bit| match *bit {
            Bit::Memory(stream, _) => {
                let stream = &self.kernel.signature.streams[stream.0];
                stream.inner_strides.is_empty()
                    && (self.lag == Some(1) || matches!(stream.stride, Stride::Constant(_)))
            }
            Bit::Constant(_) => true,
        };
        fields.iter().flatten().all(is_reachable).then_some(())?;
        if ty.is_float() {
            return Some(self.load(Port::Bits(fields), ty));
        }
        let last = fields.iter().filter_map(|bits| bits.iter().rposition(|&bit| bit != ZERO)).max();
        let used = last.unwrap_or(0) as u32 + 1;
        let width = used.next_power_of_two().max(8);
        fields.iter_mut().for_each(|bits| bits.truncate(width as usize));
        let narrow = if width == ty.bits() { ty } else { Ty::integer(false, width) };
        let loaded = self.load(Port::Bits(fields), narrow);
        let graph = &mut self.packed.graph;
        let (value, mask) = (graph.cast(loaded, ty), graph.integer(ty, (1 << used) - 1));
        Some(if used < width { graph.binary(Binary::And, value, mask) } else { value })
    }

    /// What must be alike in a group's operations.
    fn kind(&self, value: Value) -> (Option<Op>, Vec<Ty>) {
        let graph = &self.kernel.graph;
        let op = match graph[value].op {
            Op::Const(_) | Op::Param(_) => Some(Op::Const(0)),
            Op::Load(..) => None,
            Op::Earlier(_) => Some(Op::Earlier(0)),
            ref op => Some(op.map_operands(|_| self.kernel.graph.values().next().unwrap_or(value))),
        };
        (op, graph[value].op.operands().into_iter().map(|it| graph.ty(it)).collect())
    }

    fn operation(&mut self, group: &[Value], ty: Ty) -> Option<Value> {
        let graph = &self.kernel.graph;
        let leader = *group.iter().find(|&&it| self.origins.of(it).is_none())?;
        let kind = self.kind(leader);
        let is_alike = Vec::from_iter(group.iter().map(|&it| self.kind(it) == kind));
        if is_alike.contains(&false) {
            return self.blend(group, &is_alike, ty);
        }
        match graph[leader].op {
            Op::Earlier(_) => self.carried(group, ty),
            // A lane that holds no field could have any index.
            Op::Gather(..) if self.lag.is_some() || self.kernel.runs_to_end => None,
            Op::Iteration | Op::Previous { .. } | Op::Scan(_) => None,
            Op::Loop(_) | Op::LoopCounter(_) | Op::LoopCarried(..) | Op::LoopResult(..) => None,
            // Its amount must stay one constant.
            Op::Binary(Binary::RoundingShr, ..) => None,
            ref op => {
                let all = Vec::from_iter(group.iter().map(|&it| graph[it].op.operands()));
                let operand = |at| self.unify(&Vec::from_iter(all.iter().map(|it| it[at])));
                let operands: Option<Vec<_>> = (0..all[0].len()).map(operand).collect();
                let mut operands = operands?.into_iter();
                let op = op.map_operands(|it| operands.next().unwrap_or(it));
                Some(self.packed.graph.add(op, ty))
            }
        }
    }

    /// Computes two kinds of field in all lanes, and chooses between them.
    fn blend(&mut self, group: &[Value], is_first: &[bool], ty: Ty) -> Option<Value> {
        // Unlike variables that make no record are just the state of one recurrence.
        if self.kernel.stores.is_empty() {
            return None;
        }
        let [first, second] = [true, false].map(|side| {
            let own = group[is_first.iter().position(|&it| it == side)?];
            let lanes =
                group.iter().zip(is_first).map(|(&it, &is)| if is == side { it } else { own });
            self.unify(&Vec::from_iter(lanes))
        });
        let (first, second, lanes) = (first?, second?, ty.unsigned());
        let marks = is_first.iter().map(|&it| Op::Const(it.into())).collect();
        let marks = self.invariants(marks, lanes)?;
        let graph = &mut self.packed.graph;
        let one = graph.integer(lanes, 1);
        let mask = graph.compare(Compare::Eq, marks, one);
        Some(graph.select(mask, first, second))
    }

    fn carried(&mut self, group: &[Value], ty: Ty) -> Option<Value> {
        let index = |&value: &Value| match self.kernel.graph[value].op {
            Op::Earlier(index) if Some(self.kernel.recurrences[index].firsts.len()) == self.lag => {
                Some(index)
            }
            _ => None,
        };
        let indices: Vec<usize> = group.iter().map(index).collect::<Option<_>>()?;
        self.has_parallel_chains |=
            self.lag > Some(1) || indices.iter().any(|&it| it != indices[0]);
        // It stands for its own stores until they are packed.
        let port = StreamId(self.ports.len());
        self.open.push((port, indices));
        let open = Port::Carried { first: port, next: port, bits: None };
        (ty != Ty::Bool).then(|| self.load(open, ty))
    }
}
