//! Random kernels that mix widths, memory shapes, effects and inner loops.

use super::oracle::{Rng, TABLE_LENGTH, check};
use crate::ir::*;

const NUMBERS: [Ty; 10] = {
    use Ty::*;
    [I8, U8, I16, U16, I32, U32, I64, U64, F32, F64]
};

/// Set `SIMD_RANDOM_KERNELS` for a longer run.
#[test]
fn programs_do_what_their_kernels_do() {
    let count = std::env::var("SIMD_RANDOM_KERNELS").map_or(150, |count| count.parse().unwrap());
    for seed in 0..count {
        let mut generator = Generator::new(seed);
        generator.effects();
        check(&generator.kernel, &mut generator.rng);
    }
}

struct Generator {
    rng: Rng,
    kernel: Kernel,
    /// Values that are in scope.
    made: Vec<Value>,
    /// The loops whose bodies are being made.
    open: Vec<LoopId>,
    loops: usize,
}

impl Generator {
    fn new(seed: u64) -> Self {
        Self {
            rng: Rng::new(seed),
            kernel: Kernel::default(),
            made: vec![],
            open: vec![],
            loops: 0,
        }
    }

    fn effects(&mut self) {
        for _ in 0..self.rng.pick(&[1, 1, 1, 2, 3]) {
            match self.rng.below(14) {
                0..3 => self.store(),
                3 | 4 => self.reduction(),
                5 | 6 => self.narrow_sum(),
                7 => self.pick(),
                12 => self.packed_bits(),
                10 => self.append(),
                11 => self.scatters(),
                8 | 9 => self.running_total(),
                _ => self.exit(),
            }
        }
        if self.rng.one_in(6) {
            self.exit();
        }
        self.kernel.runs_to_end = self.rng.one_in(4);
        self.kernel.expected_trips = self.rng.one_in(6).then(|| self.rng.pick(&[3, 8, 32, 100]));
        self.kernel.window = self.rng.one_in(10).then(|| self.param(Ty::U64));
    }

    fn add(&mut self, op: Op, ty: Ty) -> Value {
        self.kernel.graph.add(op, ty)
    }

    fn param(&mut self, ty: Ty) -> ParamId {
        self.kernel.signature.params.push(ty);
        ParamId(self.kernel.signature.params.len() - 1)
    }

    fn invariant(&mut self, ty: Ty) -> Value {
        let op = if self.rng.one_in(2) {
            Op::Const(self.rng.sample(ty))
        } else {
            Op::Param(self.param(ty))
        };
        self.add(op, ty)
    }

    fn stream(&mut self, element: Ty, writable: bool) -> StreamId {
        let stride = match self.rng.below(12) {
            0 => Stride::Dynamic(self.param(Ty::I64)),
            1 if !writable => Stride::Constant(0),
            2..5 => Stride::Constant(self.rng.pick(&[-1, 2, 3, 4, -2, -3, 7])),
            5 => Stride::Constant(self.rng.pick(&[5, 6, 8, 8, 9, 10, 12, 15, 16, -8])),
            _ => Stride::Constant(1),
        };
        let mut inner_strides = Vec::new();
        for id in self.open.clone() {
            inner_strides.extend(self.rng.one_in(2).then(|| (id, self.param(Ty::I64))));
        }
        let known = if writable { Gaps::Rewritable } else { Gaps::Readable };
        let gaps = self.rng.pick(&[Gaps::Unknown, known, known, known]);
        self.kernel.signature.streams.push(Stream {
            element,
            stride,
            inner_strides,
            writable,
            gaps,
        });
        StreamId(self.kernel.signature.streams.len() - 1)
    }

    fn load(&mut self, ty: Ty) -> Value {
        let op = Op::Load(self.stream(ty, false), self.rng.below(12) as i64);
        self.add(op, ty)
    }

    fn mask(&mut self) -> Option<Value> {
        self.rng.one_in(3).then(|| self.value(Ty::Bool, 2))
    }

    fn store(&mut self) {
        let ty = self.rng.pick(&NUMBERS);
        let (stream, mask) = (self.stream(ty, true), self.mask());
        let stride = self.kernel.signature.streams[stream.0].stride;
        if stride == Stride::Constant(1) && self.rng.one_in(2) {
            // It reads the element that it writes, or one that a later iteration does.
            let op = Op::Load(stream, self.rng.below(2) as i64);
            let own = self.add(op, ty);
            self.made.extend([own; 4]);
        }
        let fields = self.kernel.signature.streams[stream.0].record_size().unwrap_or(1);
        let (has_gaps, sure) = (self.rng.one_in(2), self.rng.below(fields as usize) as i64);
        for offset in (0..fields).rev() {
            if has_gaps && offset != sure && self.rng.one_in(2) {
                continue;
            }
            let value = self.value(ty, if fields > MAX_RECORD { 0 } else { 3 });
            self.kernel.stores.push(Store { stream, offset, value, mask });
        }
    }

    /// Bits of one word, and of a comparison, gathered into another.
    fn packed_bits(&mut self) {
        let (ty, [word, from, to]) =
            (self.rng.pick(&[Ty::U32, Ty::U64]), [(); 3].map(|()| self.param(Ty::U64)));
        let (bit, other) =
            (self.add(Op::Bit(Bitmap::Word(word), from), Ty::Bool), self.value(Ty::Bool, 1));
        let truth = self.kernel.graph.binary(Binary::Xor, bit, other);
        let (start, inputs) = (self.invariant(ty), vec![self.add(Op::PlacedBit(truth, to), ty)]);
        let op = self.rng.pick(&[Reduce::Or, Reduce::Xor, Reduce::Add]);
        self.kernel.reductions.push(Reduction { op, start, inputs, ordered: false });
    }

    fn append(&mut self) {
        let ty = self.rng.pick(&NUMBERS);
        let (stream, value, mask) =
            (self.stream(ty, true), self.value(ty, 2), self.value(Ty::Bool, 1));
        self.kernel.signature.streams[stream.0].stride = Stride::Constant(1);
        self.kernel.appends.push(Store { stream, offset: 0, value, mask: Some(mask) });
    }

    fn scatters(&mut self) {
        let (ty, table) =
            (self.rng.pick(&NUMBERS[..8]), TableId(self.kernel.signature.tables.len()));
        self.kernel.signature.tables.push(ty);
        for _ in 0..=self.rng.below(2) {
            let (index, graph) = (self.value(Ty::U32, 1), &mut self.kernel.graph);
            let last = graph.integer(Ty::U32, TABLE_LENGTH as i128 - 1);
            let (index, value) = (graph.binary(Binary::And, index, last), self.value(ty, 1));
            let (mask, op) =
                (self.mask(), self.rng.pick(&[None, Some(Reduce::Add), Some(Reduce::Max)]));
            self.kernel.scatters.push(Scatter { table, index, value, mask, op });
        }
    }

    fn exit(&mut self) {
        let (ty, rarely) = (self.rng.pick(&NUMBERS), self.load(Ty::U8));
        let (value, marker) = (self.value(ty, 1), self.invariant(ty));
        let limit = self.kernel.graph.integer(Ty::U8, 100);
        let graph = &mut self.kernel.graph;
        let (found, rare) =
            (graph.compare(Compare::Eq, value, marker), graph.compare(Compare::Eq, rarely, limit));
        self.kernel.exit =
            Some(self.rng.pick(&[found, rare, graph.binary(Binary::Or, found, rare)]));
    }

    fn reduction(&mut self) {
        use Reduce::*;
        let ty = if self.rng.one_in(8) { Ty::Bool } else { self.rng.pick(&NUMBERS) };
        let ty = self.rng.pick(&[ty, ty, Ty::F32]);
        let op = match ty {
            Ty::Bool => self.rng.pick(&[And, Or, Xor]),
            Ty::F32 | Ty::F64 => self.rng.pick(&[Add, Add, Mul, Min, Max, Least, Greatest]),
            _ if !ty.is_signed() && self.rng.one_in(8) => SaturatingAdd,
            _ => self.rng.pick(&[Add, Mul, And, Or, Xor, Min, Max]),
        };
        let rounds = ty.is_float() && matches!(op, Add | Mul);
        let ordered = rounds && self.rng.one_in(3);
        let is_exact = rounds && !ordered;
        let start = if is_exact {
            self.kernel.graph.float(ty, self.rng.pick(&[-0.0, 3.0]))
        } else {
            self.invariant(ty)
        };
        let inputs = (0..=self.rng.below(2))
            .map(|_| if is_exact { self.exact_input(op, ty) } else { self.value(ty, 2) })
            .collect();
        self.kernel.reductions.push(Reduction { op, start, inputs, ordered });
    }

    /// A float whose sum or product is the same in any order.
    fn exact_input(&mut self, op: Reduce, ty: Ty) -> Value {
        if op == Reduce::Mul {
            let condition = self.value(Ty::Bool, 1);
            let [a, b] = [-1.0, 1.0].map(|sign| self.kernel.graph.float(ty, sign));
            return self.kernel.graph.select(condition, a, b);
        }
        let format = self.rng.pick(&[None, Some(SmallFloat::Bf16), Some(SmallFloat::E5M2)]);
        let [a, b] = [(); 2].map(|()| {
            let format = format.filter(|_| ty == Ty::F32);
            let storage = format.map_or(Ty::U8, SmallFloat::storage);
            let (bits, graph) = (self.value(storage, 1), &mut self.kernel.graph);
            // A small float is then ±0 or ±2.
            let kept = graph.integer(storage, format.map_or(15, |_| 3 << (storage.bits() - 2)));
            let bits = graph.binary(Binary::And, bits, kept);
            self.add(format.map_or(Op::Cast(bits), |format| Op::Decode(format, bits)), ty)
        });
        let graph = &mut self.kernel.graph;
        let (product, half) = (graph.binary(Binary::Mul, a, b), graph.float(ty, 0.5));
        let others = [graph.unary(Unary::Neg, product), graph.binary(Binary::Mul, product, half)];
        self.rng.pick(&[a, product, product, others[0], others[1]])
    }

    fn narrow_sum(&mut self) {
        let bits = self.rng.pick(&[8, 8, 8, 16, 32]);
        let ty = Ty::integer(self.rng.one_in(2), self.rng.pick(&[16, 32, 32, 64]).max(bits * 2));
        let types = [(); 2].map(|()| Ty::integer(self.rng.one_in(2), bits));
        let narrow = types.map(|ty| {
            let (value, low) = (self.load(ty), self.kernel.graph.integer(ty, 15));
            let small = self.kernel.graph.binary(Binary::And, value, low);
            self.rng.pick(&[value, value, value, small])
        });
        let [a, b] = narrow.map(|value| self.kernel.graph.cast(value, ty));
        let (condition, graph) = (self.value(Ty::Bool, 1), &mut self.kernel.graph);
        let other = graph.cast(narrow[1], types[0]);
        let distance = graph.binary(Binary::AbsDiff, narrow[0], other);
        let distance = graph.cast(distance, types[0].unsigned());
        let distance = graph.cast(distance, ty);
        let [product, square] =
            [(a, b), (distance, distance)].map(|(a, b)| graph.binary(Binary::Mul, a, b));
        let count = graph.cast(condition, ty);
        let term = self.rng.pick(&[a, count, product, product, product, distance, square]);
        let [start, zero_point, scale] = [(); 3].map(|()| self.invariant(ty));
        let centred = self.kernel.graph.binary(Binary::Sub, term, zero_point);
        let scaled = self.kernel.graph.binary(Binary::Mul, centred, scale);
        let inputs = vec![self.rng.pick(&[term, term, centred, scaled])];
        self.kernel.reductions.push(Reduction { op: Reduce::Add, start, inputs, ordered: false });
    }

    /// A scan that is stored, summed or only a result.
    fn running_total(&mut self) {
        let ty = self.rng.pick(&NUMBERS);
        let value = self.scan(ty, 2);
        match self.rng.below(3) {
            0 => {
                let stream = self.stream(ty, true);
                self.kernel.stores.push(Store { stream, offset: 0, value, mask: None });
            }
            1 if ty.is_integer() => {
                let (start, inputs) = (self.invariant(ty), vec![value]);
                self.kernel.reductions.push(Reduction {
                    op: Reduce::Add,
                    start,
                    inputs,
                    ordered: false,
                });
            }
            _ => {}
        }
        let other = self.value(Ty::Bool, 1);
        self.kernel.finals.push(self.rng.pick(&[value, value, value, other]));
    }

    fn scan(&mut self, ty: Ty, depth: u32) -> Value {
        use Reduce::*;
        let any_lag = 1 + self.rng.below(MAX_LAG_BYTES / ty.bytes() as usize);
        let lag = self.rng.pick(&[1, 1, any_lag]);
        if ty.is_float() {
            let firsts = (0..lag).map(|at| self.kernel.graph.float(ty, at as f64)).collect();
            let rule = Rule::Associative {
                op: Add,
                input: self.exact_input(Add, ty),
                factor: self.mask(),
            };
            return self.add(Op::Scan(Box::new(Scan { rule, firsts })), ty);
        }
        let firsts = (0..lag).map(|_| self.invariant(ty)).collect();
        let (byte, any) = (self.load(Ty::U8), self.value(ty, depth));
        let input = self.rng.pick(&[any, self.kernel.graph.cast(byte, ty)]);
        let op = self.rng.pick(&[Add, Mul, And, Or, Xor, Min, Max, SaturatingAdd]);
        let rule = match self.rng.below(6) {
            0 => Rule::Associative { op: Add, input, factor: Some(self.invariant(ty)) },
            1 => Rule::Associative { op: Add, input, factor: Some(self.value(ty, 0)) },
            2 => Rule::Serial {
                inputs: vec![input],
                strokes: vec![
                    Stroke::Total,
                    Stroke::Input(0),
                    Stroke::Binary(Binary::Xor, 0, 1),
                    Stroke::Binary(Binary::Add, 2, 1),
                ],
            },
            3 if self.rng.one_in(2) => {
                let (keeps, zero) = (self.value(Ty::Bool, 1), self.kernel.graph.integer(ty, 0));
                let input = self.kernel.graph.select(keeps, zero, input);
                Rule::Associative { op: Or, input, factor: Some(keeps) }
            }
            3 | 4 if op.accepts(ty) => Rule::Associative { op, input, factor: self.mask() },
            _ => Rule::Associative { op: Add, input, factor: None },
        };
        self.add(Op::Scan(Box::new(Scan { rule, firsts })), ty)
    }

    fn pick(&mut self) {
        let ty = self.rng.pick(&NUMBERS);
        let contest = (!self.rng.one_in(3)).then(|| Contest {
            key: self.value(ty, 1),
            start: self.invariant(ty),
            greater_wins: self.rng.one_in(2),
            tie_wins: self.rng.one_in(2),
        });
        let mut payloads: Vec<Value> = contest.iter().map(|contest| contest.key).collect();
        for _ in 0..self.rng.below(3) {
            let ty = self.any_type();
            payloads.push(self.value(ty, 1));
        }
        let mask = self.mask();
        self.kernel.picks.push(Pick { mask, contest, payloads });
    }

    fn any_type(&mut self) -> Ty {
        if self.rng.one_in(6) { Ty::Bool } else { self.rng.pick(&NUMBERS) }
    }

    fn value(&mut self, ty: Ty, depth: u32) -> Value {
        let graph = &self.kernel.graph;
        let earlier: Vec<Value> =
            self.made.iter().copied().filter(|&v| graph.ty(v) == ty).collect();
        let value = match self.rng.below(16) {
            0..4 if !earlier.is_empty() => return self.rng.pick(&earlier),
            4 => self.invariant(ty),
            _ if depth == 0 && ty == Ty::Bool => self.comparison(0),
            5 if depth == 0 => {
                let iteration = self.add(Op::Iteration, Ty::U32);
                let (number, factor) = (self.kernel.graph.cast(iteration, ty), self.invariant(ty));
                self.rng.pick(&[number, self.kernel.graph.binary(Binary::Mul, number, factor)])
            }
            _ if depth == 0 => self.load(ty),
            5 if self.open.is_empty() => {
                let op =
                    Op::Previous { value: self.value(ty, depth - 1), first: self.invariant(ty) };
                self.add(op, ty)
            }
            12 if ty.is_float() && self.rng.one_in(8) => {
                let op = Op::Math(
                    self.rng.pick(&[Math::Exp, Math::Sin]),
                    vec![self.value(ty, depth - 1)],
                );
                self.add(op, ty)
            }
            6 if self.loops < 3 => self.inner_loop(ty, depth - 1),
            7 => {
                let [c, a, b] = [Ty::Bool, ty, ty].map(|ty| self.value(ty, depth - 1));
                self.kernel.graph.select(c, a, b)
            }
            8..13 if ty == Ty::Bool => self.comparison(depth - 1),
            8 => self.gather(ty, depth - 1),
            9..12 => self.conversion(ty, depth - 1),
            _ => self.arithmetic(ty, depth - 1),
        };
        self.made.push(value);
        value
    }

    fn comparison(&mut self, depth: u32) -> Value {
        let ty = self.rng.pick(&NUMBERS);
        let [a, b] = [depth, 0].map(|depth| self.value(ty, depth));
        self.kernel.graph.compare(self.rng.pick(&[Compare::Lt, Compare::Le, Compare::Ne]), a, b)
    }

    fn gather(&mut self, ty: Ty, depth: u32) -> Value {
        let index_ty = self.rng.pick(&[Ty::U32, Ty::U64]);
        let (index, graph) = (self.value(index_ty, depth), &mut self.kernel.graph);
        let last = graph.integer(index_ty, TABLE_LENGTH as i128 - 1);
        let index = graph.binary(Binary::And, index, last);
        let table = TableId(self.kernel.signature.tables.len());
        self.kernel.signature.tables.push(ty);
        if self.rng.pick(&[false, true]) {
            let length = self.param(Ty::U64);
            self.kernel.signature.table_lengths.push((table, length));
        }
        self.add(Op::Gather(table, index), ty)
    }

    fn conversion(&mut self, ty: Ty, depth: u32) -> Value {
        let from = if ty.is_float() { self.rng.pick(&NUMBERS) } else { self.any_type() };
        let value = self.value(from, depth);
        let op = match (from, ty) {
            (Ty::U16, Ty::F32) => Op::Decode(SmallFloat::F16, value),
            (Ty::F32, Ty::U16) => Op::Encode(SmallFloat::F16, value),
            _ if from.is_integer() && ty.is_integer() && from.bits() > ty.bits() => {
                if self.rng.one_in(2) { Op::SaturatingCast(value) } else { Op::Cast(value) }
            }
            _ => Op::Cast(value),
        };
        self.add(op, ty)
    }

    fn arithmetic(&mut self, ty: Ty, depth: u32) -> Value {
        use Binary::*;
        let [a, b] = [(); 2].map(|()| self.value(ty, depth));
        let op = match ty {
            Ty::Bool => self.rng.pick(&[And, Or, Xor]),
            Ty::F32 | Ty::F64 => self.rng.pick(&[Add, Sub, Mul, Min]),
            _ => self.rng.pick(&[Add, Sub, Mul, Mul, Xor, Max, RoundingShr]),
        };
        let b = if op == RoundingShr { self.kernel.graph.integer(ty, 3) } else { b };
        self.kernel.graph.binary(op, a, b)
    }

    fn inner_loop(&mut self, ty: Ty, depth: u32) -> Value {
        let id = LoopId(self.loops);
        self.loops += 1;
        let types = [ty, ty, self.any_type(), Ty::U16];
        let mut starts = types.map(|ty| self.value(ty, 0));
        let few = self.kernel.graph.integer(Ty::U16, 3);
        starts[3] = self.kernel.graph.binary(Binary::And, starts[3], few);

        let outside = self.made.len();
        self.open.push(id);
        let carried = [0, 1, 2, 3].map(|slot| self.add(Op::LoopCarried(id, slot), types[slot]));
        let counter = self.add(Op::LoopCounter(id), Ty::U32);
        self.made.extend(carried.into_iter().chain([counter]));
        let (other, graph) = (self.value(ty, depth + 1), &mut self.kernel.graph);
        let op = if ty == Ty::Bool { Binary::Xor } else { Binary::Add };
        let one = graph.integer(Ty::U16, 1);
        let (sum, rounds) =
            (graph.binary(op, carried[1], other), graph.binary(Binary::Add, carried[3], one));
        let goes_on = graph.compare(Compare::Ne, carried[3], few);
        let nexts = [sum, carried[0], self.value(types[2], 1), rounds];
        let also = self.value(Ty::Bool, 0);
        let both = self.kernel.graph.binary(Binary::And, goes_on, also);
        self.open.pop();
        self.made.truncate(outside);

        let proceed = self.rng.pick(&[None, Some(goes_on), Some(both)]);
        let trips = (proceed.is_none() || self.rng.one_in(2)).then(|| self.param(Ty::U64));
        let carried = starts.into_iter().zip(nexts).map(|(start, next)| Carried { start, next });
        let inner = InnerLoop { id, trips, proceed, carried: carried.collect() };
        let node = self.add(Op::Loop(Box::new(inner)), Ty::Bool);
        let rounds = self.add(Op::LoopResult(node, 3), Ty::U16);
        self.made.push(rounds);
        self.add(Op::LoopResult(node, 0), ty)
    }
}
