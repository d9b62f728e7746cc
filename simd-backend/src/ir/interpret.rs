//! Runs a kernel one iteration at a time: the oracle for the passes and the planner.

use super::{
    Bitmap, Compare, FastMap, InnerLoop, Kernel, LoopId, Node, Op, ParamId, Reduce, Scatter,
    Scopes, StreamId, Stride, TableId, Ty, Value, eval,
};

/// The memory of one stream.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Buffer {
    /// Little-endian elements.
    pub bytes: Vec<u8>,
    /// The element at which the stream starts.
    pub origin: usize,
}

impl Buffer {
    /// The bits of an element, counted from the start of the bytes.
    pub fn element(&self, ty: Ty, index: usize) -> u64 {
        read(&self.bytes, ty, index)
    }
}

/// A kernel's arguments, in the order of its [`Signature`](super::Signature).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Arguments {
    /// How many iterations to run.
    pub count: usize,
    /// Stores change these.
    pub streams: Vec<Buffer>,
    /// Little-endian elements.
    pub tables: Vec<Vec<u8>>,
    /// Zero-extended bits.
    pub params: Vec<u64>,
}

impl Arguments {
    /// An iteration's [`Op::Bit`].
    pub(crate) fn bit(&self, bitmap: Bitmap, first: ParamId, iteration: usize) -> bool {
        let position = (self.params[first.0] as usize).wrapping_add(iteration);
        match bitmap {
            Bitmap::Table(table) => self.tables[table.0][position / 8] >> (position % 8) & 1 != 0,
            Bitmap::Word(word) => self.params[word.0] >> (position % 64) & 1 != 0,
        }
    }

    /// What a [`BitStore`](super::BitStore) does in an iteration that changes its bit.
    pub(crate) fn change_bit(
        &mut self,
        table: TableId,
        op: Reduce,
        first: ParamId,
        iteration: usize,
    ) {
        let position = self.params[first.0] as usize + iteration;
        let bit = 1 << (position % 8);
        let operand = if op == Reduce::And { !bit } else { bit };
        update(&mut self.tables[table.0], Ty::U8, position / 8, Some(op), operand);
    }
}

/// What a kernel returns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The count, or the number of the first iteration whose exit holds.
    pub iterations: usize,
    /// Zero-extended bits, of [`Kernel::result_types`]. The payloads of a pick with no winner are 0.
    pub results: Vec<u64>,
}

/// Runs a kernel as far as it may go. Reductions keep their order.
///
/// # Panics
///
/// On an access out of bounds, or an [`Op::Math`] that is not yet expanded.
pub fn interpret(kernel: &Kernel, arguments: &mut Arguments) -> Outcome {
    let scopes = Scopes::new(kernel);
    let mut bodies = Bodies::default();
    for value in kernel.live_values() {
        bodies.entry(scopes.inner_loop(value)).or_default().push(value);
    }
    let bits = vec![0; kernel.graph.values().len()];
    let (previous, rounds) = (bits.clone(), FastMap::default());
    let scans = FastMap::default();
    let mut machine = Machine {
        kernel,
        bodies: &bodies,
        arguments,
        iteration: 0,
        bits,
        previous,
        rounds,
        scans,
        handed_on: Vec::new(),
    };
    machine.run()
}

/// The values of each inner loop, and of the iteration itself.
type Bodies = FastMap<Option<LoopId>, Vec<Value>>;

#[derive(Default)]
struct Round {
    counter: u64,
    carried: Vec<u64>,
}

struct Machine<'a> {
    kernel: &'a Kernel,
    bodies: &'a Bodies,
    arguments: &'a mut Arguments,
    iteration: usize,
    bits: Vec<u64>,
    previous: Vec<u64>,
    rounds: FastMap<LoopId, Round>,
    /// Each scan's first values, and then its totals so far.
    scans: FastMap<Value, Vec<u64>>,
    /// What each iteration so far has left in each recurrence.
    handed_on: Vec<Vec<u64>>,
}

impl Machine<'_> {
    fn run(&mut self) -> Outcome {
        let kernel = self.kernel;
        let mut totals = vec![0; kernel.reductions.len()];
        let mut appended = vec![0; kernel.appends.len()];
        let mut finals = vec![0; kernel.finals.len()];
        let mut bests = vec![0; kernel.picks.len()];
        let no_winner = |payloads| [vec![u32::MAX.into()], vec![0; payloads]].concat();
        let mut winners: Vec<_> =
            kernel.picks.iter().map(|p| no_winner(p.payloads.len())).collect();
        while self.iteration < self.arguments.count {
            std::mem::swap(&mut self.bits, &mut self.previous);
            self.run_body(None);
            if kernel.exit.is_some_and(|exit| self.get(exit) != 0) {
                break;
            }
            self.store();
            self.place(&mut appended);
            self.reduce(&mut totals);
            finals = kernel.finals.iter().map(|&value| self.get(value)).collect();
            self.pick(&mut bests, &mut winners);
            self.handed_on.push(kernel.recurrences.iter().map(|it| self.get(it.next)).collect());
            self.iteration += 1;
        }
        Outcome { iterations: self.iteration, results: [totals, finals, winners.concat()].concat() }
    }

    fn get(&self, value: Value) -> u64 {
        self.bits[value.index()]
    }

    fn allows(&self, mask: Option<Value>) -> bool {
        mask.is_none_or(|mask| self.get(mask) != 0)
    }

    fn run_body(&mut self, scope: Option<LoopId>) {
        for &value in self.bodies.get(&scope).into_iter().flatten() {
            self.bits[value.index()] = self.compute(value);
        }
    }

    /// A value that is known before the loop, wherever it stands in the graph.
    fn compute_start(&mut self, value: Value) -> u64 {
        for operand in self.kernel.graph[value].op.operands() {
            self.bits[operand.index()] = self.compute_start(operand);
        }
        self.compute(value)
    }

    /// One element of a value that may have several.
    fn element(&self, value: Value, at: usize) -> u64 {
        let graph = &self.kernel.graph;
        let Node { ref op, ty } = graph[value];
        match *op {
            Op::Pattern(bytes) => bytes[at].into(),
            Op::Piece(ref piece) => {
                let size = self.kernel.signature.streams[piece.stream.0].element.bytes() as usize;
                let first = self.position(piece.stream, 0) * size + piece.offsets[at] as usize;
                read(&self.arguments.streams[piece.stream.0].bytes[first..], ty, 0)
            }
            Op::Gather(table, index) => {
                read(&self.arguments.tables[table.0], ty, self.element(index, at) as usize)
            }
            _ => eval(graph, op, ty, |it| Some(self.element(it, at))).unwrap_or(self.get(value)),
        }
    }

    fn compute(&mut self, value: Value) -> u64 {
        let graph = &self.kernel.graph;
        let Node { ref op, ty } = graph[value];
        match *op {
            Op::Param(param) => self.arguments.params[param.0],
            Op::Iteration => self.iteration as u64,
            Op::Load(stream, offset) => {
                self.arguments.streams[stream.0].element(ty, self.position(stream, offset))
            }
            Op::Gather(table, index) => {
                let size = self.kernel.signature.tables[table.0].bytes() as usize;
                read(&self.arguments.tables[table.0][self.get(index) as usize * size..], ty, 0)
            }
            Op::Piece(_) | Op::Pattern(_) => self.element(value, 0),
            Op::Across(ref inputs) => {
                let elements = inputs.iter().flat_map(|it| (0..it.count).map(|at| (it.value, at)));
                elements.map(|(value, at)| self.element(value, at as usize)).sum::<u64>()
                    & ty.mask()
            }
            Op::Previous { first, .. } if self.iteration == 0 => self.get(first),
            Op::Previous { value, .. } => self.previous[value.index()],
            Op::Earlier(index) => {
                let firsts = &self.kernel.recurrences[index].firsts;
                match self.iteration.checked_sub(firsts.len()) {
                    Some(earlier) => self.handed_on[earlier][index],
                    None => self.compute_start(firsts[self.iteration]),
                }
            }
            Op::Bit(bitmap, first) => self.arguments.bit(bitmap, first, self.iteration).into(),
            Op::PlacedBit(bit, first) => {
                let position = self.arguments.params[first.0].wrapping_add(self.iteration as u64);
                self.get(bit) << (position % u64::from(ty.bits()))
            }
            Op::Scan(ref scan) => {
                let bits = |operand: Value| self.bits[operand.index()];
                let firsts = || scan.firsts.iter().copied().map(bits).collect();
                let totals = self.scans.entry(value).or_insert_with(firsts);
                let total = scan.rule.eval(graph, ty, totals[self.iteration], bits);
                totals.push(total);
                total
            }
            Op::Loop(ref inner) => {
                self.run_loop(inner);
                0
            }
            Op::LoopCounter(id) => self.rounds[&id].counter,
            Op::LoopCarried(id, slot) => self.rounds[&id].carried[slot],
            Op::LoopResult(node, slot) => match &graph[node].op {
                Op::Loop(inner) => self.rounds[&inner.id].carried[slot],
                _ => unreachable!("{node} is not a loop"),
            },
            _ => eval(graph, op, ty, |a| Some(self.get(a))).expect("math is expanded"),
        }
    }

    fn run_loop(&mut self, inner: &InnerLoop) {
        let trips = inner.trips.map_or(u64::MAX, |trips| self.arguments.params[trips.0]);
        let mut carried: Vec<u64> = inner.carried.iter().map(|c| self.get(c.start)).collect();
        for counter in 0..trips {
            self.rounds.insert(inner.id, Round { counter, carried: carried.clone() });
            self.run_body(Some(inner.id));
            if !self.allows(inner.proceed) {
                break;
            }
            carried = inner.carried.iter().map(|c| self.get(c.next)).collect();
        }
        self.rounds.insert(inner.id, Round { counter: 0, carried });
    }

    fn position(&self, id: StreamId, offset: i64) -> usize {
        let stream = &self.kernel.signature.streams[id.0];
        let params = &self.arguments.params;
        let stride = match stream.stride {
            Stride::Constant(stride) => stride,
            Stride::Dynamic(param) => params[param.0] as i64,
        };
        let mut position = self.arguments.streams[id.0].origin as i64 + offset;
        position += stride * self.iteration as i64;
        for (inner, stride) in &stream.inner_strides {
            position +=
                self.rounds.get(inner).map_or(0, |r| r.counter as i64) * params[stride.0] as i64;
        }
        position as usize
    }

    fn store(&mut self) {
        for store in &self.kernel.stores {
            if self.allows(store.mask) {
                let size = self.kernel.graph.ty(store.value).bytes() as usize;
                let start = self.position(store.stream, store.offset) * size;
                let bytes = self.get(store.value).to_le_bytes();
                let memory = &mut self.arguments.streams[store.stream.0].bytes;
                memory[start..][..size].copy_from_slice(&bytes[..size]);
            }
        }
    }

    fn place(&mut self, appended: &mut [usize]) {
        let kernel = self.kernel;
        for (append, taken) in kernel.appends.iter().zip(appended) {
            if self.allows(append.mask) {
                let bits = self.get(append.value);
                let Buffer { bytes, origin } = &mut self.arguments.streams[append.stream.0];
                let index = *origin + append.offset as usize + *taken;
                update(bytes, kernel.graph.ty(append.value), index, None, bits);
                *taken += 1;
            }
        }
        for store in &kernel.bit_stores {
            if self.get(store.changes) != 0 {
                self.arguments.change_bit(store.table, store.op, store.first, self.iteration);
            }
        }
        for &Scatter { table, index, value, mask, op } in &kernel.scatters {
            if self.allows(mask) {
                let (ty, index, bits) = (kernel.graph.ty(value), self.get(index), self.get(value));
                update(&mut self.arguments.tables[table.0], ty, index as usize, op, bits);
            }
        }
    }

    fn reduce(&self, totals: &mut [u64]) {
        for (reduction, total) in self.kernel.reductions.iter().zip(totals) {
            if self.iteration == 0 {
                *total = self.get(reduction.start);
            }
            let ty = self.kernel.graph.ty(reduction.start);
            for &input in &reduction.inputs {
                *total = reduction.op.eval(ty, *total, self.get(input));
            }
        }
    }

    fn pick(&self, bests: &mut [u64], winners: &mut [Vec<u64>]) {
        for ((pick, best), winner) in self.kernel.picks.iter().zip(bests).zip(winners) {
            let mut wins = self.allows(pick.mask);
            if let Some(contest) = pick.contest {
                if self.iteration == 0 {
                    *best = self.get(contest.start);
                }
                let key = self.get(contest.key);
                let (low, high) = if contest.greater_wins { (*best, key) } else { (key, *best) };
                let beats = if contest.tie_wins { Compare::Le } else { Compare::Lt };
                wins &= beats.eval(self.kernel.graph.ty(contest.key), low, high);
                *best = if wins { key } else { *best };
            }
            if wins {
                *winner = vec![self.iteration as u64];
                winner.extend(pick.payloads.iter().map(|&payload| self.get(payload)));
            }
        }
    }
}

fn read(memory: &[u8], ty: Ty, index: usize) -> u64 {
    let size = ty.bytes() as usize;
    let mut bytes = [0; 8];
    bytes[..size].copy_from_slice(&memory[index * size..][..size]);
    u64::from_le_bytes(bytes)
}

/// `memory[index] = bits`, or `memory[index] ∘= bits`.
pub(crate) fn update(memory: &mut [u8], ty: Ty, index: usize, op: Option<Reduce>, bits: u64) {
    let size = ty.bytes() as usize;
    let bits = op.map_or(bits, |op| op.eval(ty, read(memory, ty, index), bits & ty.mask()));
    memory[index * size..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
}
