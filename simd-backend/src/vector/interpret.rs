//! Runs a program by the letter of its documentation, to test the planner.
//!
//! It panics on whatever the documentation forbids, and puts noise wherever that allows any value.

use super::{
    Access, Alignment, BLOCK_BYTES, BitRange, Extent, Half, Inst, Permutation, PieceInst, Place,
    Program, Reg, RegTy, Stage, StageKind, Stmt, Terms,
};
use crate::ir::{
    Arguments, Binary, Buffer, Compare, LoopId, Outcome, Reduce, Scatter, SmallFloat, Stream,
    StreamId, Stride, Ty, update,
};
use crate::target::Capability;

/// Runs a program on registers that are `scale` times their least length.
pub fn run(program: &Program, arguments: &mut Arguments, scale: usize) -> Outcome {
    let bits = scale * program.target.register_bits() as usize;
    let registers = vec![None; program.registers.len()];
    let (rounds, noise) = (Vec::new(), 1);
    let mut machine = Machine {
        program,
        arguments,
        scale,
        bits,
        registers,
        done: 0,
        start: 0,
        end: 0,
        rounds,
        appended: vec![0; program.signature.streams.len()],
        noise,
    };
    machine.block(&program.setup);
    for stage in &program.stages {
        if machine.stage(stage) == Some(Jump::Stop) {
            break;
        }
    }
    machine.block(&program.finish);
    let results = program.results.iter().map(|&(reg, ty)| {
        assert_eq!(machine.ty(reg), if ty == Ty::Bool { Ty::U8 } else { ty });
        machine.get(reg)[0]
    });
    Outcome { iterations: machine.done, results: results.collect() }
}

/// For each lane that touches memory, its number and the range of its bytes.
type Places = Vec<(usize, std::ops::Range<usize>)>;

#[derive(Clone, Copy, PartialEq)]
enum Jump {
    Break,
    Leave,
    Stop,
}

struct Machine<'a> {
    program: &'a Program,
    arguments: &'a mut Arguments,
    scale: usize,
    bits: usize,
    /// The lanes of each register that is in scope.
    registers: Vec<Option<Vec<u64>>>,
    /// The iterations that are complete.
    done: usize,
    /// The first iteration of this step.
    start: usize,
    /// The iterations that this stage may complete.
    end: usize,
    rounds: Vec<(LoopId, i64)>,
    /// How many elements each stream has taken.
    appended: Vec<usize>,
    noise: u64,
}

impl Machine<'_> {
    fn stage(&mut self, stage: &Stage) -> Option<Jump> {
        let (step, count) = (stage.step.0 as usize * self.scale, self.arguments.count);
        let window = self.program.window.map_or(u64::MAX, |id| self.arguments.params[id.0]);
        let is_scalable = self.program.target.is_scalable();
        self.end = count;
        if let StageKind::Aligning(Alignment { stream, offset, least_count }) = stage.kind {
            // Each buffer starts at an aligned address.
            let lanes =
                self.bits / self.program.signature.streams[stream.0].element.bits() as usize;
            let position = self.arguments.streams[stream.0].origin + offset as usize;
            assert!(
                lanes <= step && step <= least_count as usize && self.done == 0 && !is_scalable
            );
            self.end =
                if count >= least_count as usize { position.wrapping_neg() % lanes } else { 0 };
        }
        let end = self.end;
        let is_cut_short = is_scalable && stage.kind == StageKind::Predicated;
        let lanes = if is_cut_short { step.min(count) } else { step };
        let next = |done: usize| match stage.kind {
            _ if done == end || window < lanes as u64 => None,
            StageKind::Aligning(_) => Some(done),
            StageKind::Whole => (done + step <= count).then_some(done),
            StageKind::Predicated
                if is_scalable || self.program.target.has(Capability::MaskedWords) =>
            {
                Some(done)
            }
            StageKind::Overlapping if !is_scalable => Some(done.min(count.checked_sub(step)?)),
            kind => panic!("the target has no {kind:?} stage"),
        };
        next(self.done)?;
        self.block(&stage.enter);
        let mut jump = None;
        while let Some(start) = next(self.done).filter(|_| jump.is_none()) {
            self.start = start;
            jump = self.block(&stage.body);
            self.forget(&stage.body);
            if jump.is_none() {
                self.done = end.min(start + step);
            }
        }
        self.block(&stage.leave);
        self.forget(&stage.enter);
        self.forget(&stage.leave);
        jump
    }

    fn forget(&mut self, block: &[Stmt]) {
        block.iter().flat_map(Stmt::defined).for_each(|reg| self.registers[reg.0] = None);
    }

    fn block(&mut self, block: &[Stmt]) -> Option<Jump> {
        block.iter().find_map(|stmt| self.stmt(stmt))
    }

    fn stmt(&mut self, stmt: &Stmt) -> Option<Jump> {
        match *stmt {
            Stmt::Let(reg, ref inst) => {
                let lanes = self.inst(reg, inst);
                self.set(reg, lanes);
            }
            Stmt::Assign(to, from) => {
                assert!(self.registers[to.0].is_some(), "{to} is not defined");
                self.set(to, self.alike(to, from));
            }
            Stmt::LoadRecords(ref fields, access) => {
                for (offset, &field) in (access.offset..).zip(fields) {
                    let lanes = self.load(field, Access { offset, ..access });
                    self.set(field, lanes);
                }
            }
            Stmt::Store(access, value) => self.store(access, value),
            Stmt::StoreInterleaved(access, block, value) => {
                self.write(access, value, self.interleaved_places(value, access, block));
            }
            Stmt::StoreRecords(access, ref fields) => {
                for (offset, &field) in (access.offset..).zip(fields) {
                    self.store(Access { offset, ..access }, field);
                }
            }
            Stmt::StoreRow { stream, place, bytes, start, value } => {
                assert!(start.is_multiple_of(1 << bytes.ilog2()));
                let (row, all) = (self.row(stream, place, bytes), self.bytes(value));
                self.arguments.streams[stream.0].bytes[row]
                    .copy_from_slice(&all[start as usize..][..bytes as usize]);
            }
            Stmt::Append(access, value) => {
                let (element, lanes) =
                    (self.program.signature.streams[access.stream.0].element, self.get(value));
                for (lane, _) in self.places(value, access) {
                    let Buffer { bytes, origin } = &mut self.arguments.streams[access.stream.0];
                    let taken = &mut self.appended[access.stream.0];
                    update(
                        bytes,
                        element,
                        *origin + access.offset as usize + *taken,
                        None,
                        lanes[lane],
                    );
                    *taken += 1;
                }
            }
            Stmt::StoreBits { table, op, range, mask } => {
                for iteration in self.set_bits(range, mask) {
                    self.arguments.change_bit(table, op, range.first, iteration);
                }
            }
            Stmt::Scatter(ref writes) => {
                for lane in 0..self.lanes(writes[0].index) {
                    for &Scatter { table, index, value, mask, op } in writes {
                        if mask.is_none_or(|mask| self.mask(value, mask)[lane] != 0) {
                            let (index, bits) =
                                (self.get(index)[lane] as usize, self.get(value)[lane]);
                            let ty = self.program.signature.tables[table.0];
                            update(&mut self.arguments.tables[table.0], ty, index, op, bits);
                        }
                    }
                }
            }
            Stmt::Leave { ref masks, exact } => {
                let lane = self.first_set(masks)?;
                if exact {
                    self.done = self.start + lane;
                }
                return Some(if exact { Jump::Stop } else { Jump::Leave });
            }
            Stmt::FoldInOrder { op, total, ref inputs } => {
                let inputs: Vec<_> = inputs.iter().map(|&input| self.alike(total, input)).collect();
                let mut lanes = self.noise(total);
                let in_order =
                    (0..lanes.len()).flat_map(|lane| inputs.iter().map(move |x| x[lane]));
                let combine = |a, b| operator(op).eval(self.ty(total), a, b);
                lanes[0] = in_order.fold(self.get(total)[0], combine);
                self.set(total, lanes);
            }
            Stmt::Loop { id, trips, ref body, .. } => {
                let trips = trips.map(|trips| self.arguments.params[trips.0] as i64);
                for round in 0..trips.unwrap_or(i64::MAX) {
                    assert!(round < 1000, "a lane never stops");
                    self.rounds.push((id, round));
                    let jump = self.block(body);
                    self.rounds.pop();
                    self.forget(body);
                    if jump.is_some() {
                        break;
                    }
                }
            }
            Stmt::BreakIfNone(ref masks) => {
                return self.first_set(masks).is_none().then_some(Jump::Break);
            }
        }
        None
    }

    /// The iterations of a range.
    fn iterations(&self, range: BitRange) -> std::ops::Range<usize> {
        let first = self.start + range.from.0 as usize;
        first..first + range.count as usize
    }

    fn set_bits(&self, range: BitRange, mask: Reg) -> Vec<usize> {
        let (lanes, iterations) = (self.get(mask), self.iterations(range));
        assert!(lanes[iterations.len()..].iter().all(|&lane| lane == 0), "{mask} has more lanes");
        iterations.zip(lanes).filter(|it| it.1 != 0).map(|it| it.0).collect()
    }

    fn first_set(&self, masks: &[Reg]) -> Option<usize> {
        assert_eq!(self.ty(masks[0]), Ty::Bool);
        masks.iter().flat_map(|&mask| self.alike(masks[0], mask)).position(|lane| lane != 0)
    }

    /// The type of a register's lanes; `bool` for a mask.
    fn ty(&self, reg: Reg) -> Ty {
        if let RegTy::Vector(ty) = self.program.registers[reg.0] { ty } else { Ty::Bool }
    }

    fn lanes(&self, reg: Reg) -> usize {
        self.bits / self.program.registers[reg.0].bits() as usize
    }

    fn get(&self, reg: Reg) -> Vec<u64> {
        self.registers[reg.0].clone().unwrap_or_else(|| panic!("{reg} is not in scope"))
    }

    /// The lanes of `reg`, whose type must be that of `other`.
    fn alike(&self, other: Reg, reg: Reg) -> Vec<u64> {
        assert_eq!(self.program.registers[reg.0], self.program.registers[other.0], "{reg}");
        self.get(reg)
    }

    /// The lanes of a mask for `vector`.
    fn mask(&self, vector: Reg, mask: Reg) -> Vec<u64> {
        let bits = self.ty(vector).bits();
        assert_eq!(self.program.registers[mask.0], RegTy::Mask(bits), "{mask}");
        self.get(mask)
    }

    fn set(&mut self, reg: Reg, mut lanes: Vec<u64>) {
        assert_eq!(lanes.len(), self.lanes(reg), "{reg}");
        lanes.iter_mut().for_each(|lane| *lane &= self.ty(reg).mask());
        self.registers[reg.0] = Some(lanes);
    }

    fn noise(&mut self, reg: Reg) -> Vec<u64> {
        let (count, mask) = (self.lanes(reg), self.ty(reg).mask());
        let next = |_| {
            self.noise = self.noise.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
            self.noise.rotate_left(32) & mask
        };
        (0..count).map(next).collect()
    }

    fn places(&self, reg: Reg, access: Access) -> Places {
        self.places_by(reg, access, |lane| (lane, 0))
    }

    fn interleaved_places(&self, reg: Reg, access: Access, block: u32) -> Places {
        let stream = &self.program.signature.streams[access.stream.0];
        let (size, lanes) = (stream.record_size().expect("it has records"), self.block_lanes(reg));
        assert!(stream.stride == Stride::Constant(size) && stream.element == self.ty(reg));
        assert!(access.extent == Extent::All || self.program.target.is_scalable());
        self.places_by(reg, access, |lane| {
            let element = block as usize * lanes + lane % lanes;
            (lane / lanes * lanes + element / size as usize, element as i64 % size)
        })
    }

    fn row(&self, stream: StreamId, place: Place, bytes: u32) -> std::ops::Range<usize> {
        assert!(!self.program.target.is_scalable());
        let (first, extent) = (super::Lanes(place.iteration), Extent::Leading(1));
        let position = self.places(Reg(0), Access { stream, offset: 0, first, extent })[0].1.start;
        let start = position + place.byte as usize;
        start..start + bytes as usize
    }

    fn bytes(&self, reg: Reg) -> Vec<u8> {
        let size = self.ty(reg).bytes() as usize;
        self.get(reg).into_iter().flat_map(|a| a.to_le_bytes().into_iter().take(size)).collect()
    }

    fn block_lanes(&self, reg: Reg) -> usize {
        let blocks = self.program.target.register_bits() as usize / 8 / BLOCK_BYTES;
        self.lanes(reg) / blocks
    }

    fn permute(&self, reg: Reg, permutation: Permutation, a: Reg, b: Reg) -> Vec<u64> {
        let (a, b, lanes) = (self.alike(reg, a), self.alike(reg, b), self.block_lanes(reg));
        let lane = |both: &[u64], lane: usize| match permutation {
            Permutation::Zip(half) => both[lane % 2 * lanes + (half as usize * lanes + lane) / 2],
            Permutation::Even => both[2 * lane],
            Permutation::Odd => both[2 * lane + 1],
            Permutation::Slide(count) => both[lanes - count as usize + lane],
            Permutation::Bytes(sources) => {
                assert!(!self.program.target.is_scalable());
                let size = BLOCK_BYTES / lanes;
                let byte = |&at: &u8| both[at as usize / size].to_le_bytes()[at as usize % size];
                read(self.ty(reg), &Vec::from_iter(sources[lane * size..][..size].iter().map(byte)))
            }
        };
        let blocks = a.chunks(lanes).zip(b.chunks(lanes)).map(|(a, b)| [a, b].concat());
        blocks.flat_map(|both| (0..lanes).map(move |at| lane(&both, at))).collect()
    }

    /// `locate` gives each lane's iteration, counted from the access's first, and its field.
    fn places_by(
        &self,
        reg: Reg,
        access: Access,
        locate: impl Fn(usize) -> (usize, i64),
    ) -> Places {
        let (stream, params) =
            (&self.program.signature.streams[access.stream.0], &self.arguments.params);
        let stride = match stream.stride {
            Stride::Constant(stride) => stride,
            Stride::Dynamic(id) => params[id.0] as i64,
        };
        let mut base = self.arguments.streams[access.stream.0].origin as i64 + access.offset;
        for &(id, stride) in &stream.inner_strides {
            let round =
                self.rounds.iter().find(|round| round.0 == id).expect("its loop is running");
            base += round.1 * params[stride.0] as i64;
        }
        let touches = match access.extent {
            Extent::All => vec![1; self.lanes(reg)],
            Extent::Leading(count) if !self.program.target.is_scalable() => vec![1; count as usize],
            Extent::Leading(_) => panic!("a scalable target has no leading lanes"),
            Extent::Masked(mask) => self.mask(reg, mask),
        };
        let (first, size) =
            (self.start + access.first.0 as usize * self.scale, stream.element.bytes() as usize);
        let place = |lane: usize| {
            let (iteration, field) = locate(lane);
            assert!(
                first + iteration < self.arguments.count || stride == 0,
                "lane {lane} is too far"
            );
            let start = (base + stride * (first + iteration) as i64 + field) as usize * size;
            (lane, start..start + size)
        };
        (0..touches.len()).filter(|&lane| touches[lane] != 0).map(place).collect()
    }

    fn load(&mut self, reg: Reg, access: Access) -> Vec<u64> {
        let Stream { element, stride, .. } = self.program.signature.streams[access.stream.0];
        if matches!(access.extent, Extent::Masked(_)) && !self.program.target.is_scalable() {
            assert!(self.program.target.masks_accesses_of(element.bits()));
            assert!(element == self.ty(reg) && stride == Stride::Constant(1));
        }
        self.read(reg, access, self.places(reg, access))
    }

    fn read(&mut self, reg: Reg, access: Access, places: Places) -> Vec<u64> {
        let element = self.program.signature.streams[access.stream.0].element;
        let mut lanes = self.noise(reg);
        for (lane, bytes) in places {
            lanes[lane] = read(element, &self.arguments.streams[access.stream.0].bytes[bytes]);
        }
        lanes
    }

    fn store(&mut self, access: Access, reg: Reg) {
        let element = self.program.signature.streams[access.stream.0].element;
        assert!(self.ty(reg) == element || self.program.target.is_scalable(), "{reg} is wider");
        self.write(access, reg, self.places(reg, access));
    }

    fn write(&mut self, access: Access, reg: Reg, places: Places) {
        let lanes = self.get(reg);
        for (lane, bytes) in places {
            let memory = &mut self.arguments.streams[access.stream.0].bytes[bytes];
            memory.copy_from_slice(&lanes[lane].to_le_bytes()[..memory.len()]);
        }
    }

    fn inst(&mut self, reg: Reg, inst: &Inst) -> Vec<u64> {
        let (ty, count) = (self.ty(reg), self.lanes(reg));
        let each = |lane: &dyn Fn(usize) -> u64| (0..count).map(lane).collect();
        let zip = |a: Vec<u64>, b: Vec<u64>, f: &dyn Fn(u64, u64) -> u64| each(&|i| f(a[i], b[i]));
        let map = |a: Vec<u64>, f: &dyn Fn(u64) -> u64| a.into_iter().map(f).collect::<Vec<_>>();
        let from_bytes =
            |all: &[u8]| all.chunks(ty.bytes() as usize).map(|bytes| read(ty, bytes)).collect();
        match *inst {
            Inst::Const(bits) => vec![bits; count],
            Inst::Param(id) => vec![self.arguments.params[id.0]; count],
            Inst::Copy(a) => self.alike(reg, a),
            Inst::LaneNumbers(first) => each(&|i| (first.0 as usize * self.scale + i) as u64),
            Inst::LaneCount(lanes) => vec![u64::from(lanes.0) * self.scale as u64; count],
            Inst::Active(first) => {
                let first = self.start + first.0 as usize * self.scale;
                each(&|i| (self.done..self.end).contains(&(first + i)).into())
            }
            Inst::Load(access) => self.load(reg, access),
            Inst::LoadInterleaved(access, block) => {
                self.read(reg, access, self.interleaved_places(reg, access, block))
            }
            Inst::Piece(inst) => self.piece(reg, inst),
            Inst::Permute(permutation, a, b) => self.permute(reg, permutation, a, b),
            Inst::GatherWords(table, indices) => map(self.alike(reg, indices), &|index| {
                let start = index * u64::from(self.program.signature.tables[table.0].bytes());
                read(ty, &self.arguments.tables[table.0][start as usize..][..ty.bytes() as usize])
            }),
            Inst::Gather(table, indices) => {
                let element = self.program.signature.tables[table.0];
                let mut elements = self.arguments.tables[table.0].chunks(element.bytes() as usize);
                let at = |index| elements.clone().nth(index as usize).expect("it is in bounds");
                let lanes = map(self.get(indices), &|index| read(element, at(index)));
                assert!(elements.next().is_some() && ty.bits() >= 32);
                lanes
            }
            Inst::Lookup(table, blocks, indices) => {
                let elements = &self.arguments.tables[table.0];
                let held = &elements[..elements.len().min(16 * blocks as usize)];
                assert!(self.program.signature.table_length(table).is_some());
                let at = |index| held.chunks(ty.bytes() as usize).nth(index as usize);
                map(self.get(indices), &|index| read(ty, at(index).expect("it is in bounds")))
            }
            Inst::ShiftIn(a, b, lanes) => {
                self.both(a, b)[count - lanes as usize..][..count].to_vec()
            }
            Inst::LoadBits(bitmap, range) => {
                let (noise, iterations) = (self.noise(reg)[0], self.iterations(range));
                assert!(iterations.end <= self.arguments.count, "a bit is too far");
                let bits = iterations.map(|at| self.arguments.bit(bitmap, range.first, at));
                vec![bits.rfold(noise, |word, bit| word << 1 | u64::from(bit)); count]
            }
            Inst::PackBits(range, mask) => {
                let first = self.arguments.params[range.first.0];
                let bit = |at: usize| 1 << (first.wrapping_add(at as u64) % u64::from(ty.bits()));
                let word: u64 = self.set_bits(range, mask).into_iter().map(bit).sum();
                each(&|i| if i == 0 { word } else { 0 })
            }
            Inst::Hold { keeps, carry, values, to_end } => {
                let (keeps, carry, values) =
                    (self.mask(reg, keeps), self.get(carry), self.get(values));
                let nearest = |i| {
                    keeps[..=if to_end { count - 1 } else { i }].iter().rposition(|&it| it == 0)
                };
                each(&|i| nearest(i).map_or(carry[i], |lane| values[lane]))
            }
            Inst::Repeat(a, lanes) => {
                assert!(!self.program.target.is_scalable() && lanes * ty.bytes() <= 16);
                let last = self.alike(reg, a).split_off(count - lanes as usize);
                each(&|i| last[i % last.len()])
            }
            Inst::Shuffle(a, indices) => {
                assert!(self.program.target.is_scalable());
                let (noise, a) = (self.noise(reg), self.alike(reg, a));
                zip(self.get(indices), noise, &|at, any| a.get(at as usize).map_or(any, |&it| it))
            }
            Inst::LastWhere(mask, otherwise, a) => {
                match self.mask(reg, mask).iter().rposition(|&lane| lane != 0) {
                    Some(last) => vec![self.alike(reg, a)[last]; count],
                    None => self.alike(reg, otherwise),
                }
            }
            Inst::Unary(op, a) => map(self.alike(reg, a), &|a| op.eval(ty, a)),
            Inst::Binary(op, a, b) => {
                zip(self.alike(reg, a), self.alike(reg, b), &|a, b| op.eval(ty, a, b))
            }
            Inst::ShiftBy(op, a, amount) => {
                map(self.alike(reg, a), &|a| op.eval(ty, a, amount.into()))
            }
            Inst::Compare(op, a, b) => {
                zip(self.get(a), self.alike(a, b), &|x, y| op.eval(self.ty(a), x, y).into())
            }
            Inst::MulAdd(a, b, c) => {
                let [a, b, c] = [a, b, c].map(|operand| self.alike(reg, operand));
                each(&|i| match [a[i], b[i], c[i]].map(|bits| ty.float_value(bits)) {
                    [a, b, c] if ty == Ty::F64 => a.mul_add(b, c).to_bits(),
                    [a, b, c] => (a as f32).mul_add(b as f32, c as f32).to_bits().into(),
                })
            }
            Inst::Select(mask, a, b) => {
                let (mask, a, b) = (self.mask(reg, mask), self.alike(reg, a), self.alike(reg, b));
                each(&|i| if mask[i] != 0 { a[i] } else { b[i] })
            }
            Inst::Lesser(a, b) => zip(self.get(a), self.get(b), &|a, b| {
                if Compare::Lt.eval(ty, a, b) { a } else { b }
            }),
            Inst::Greater(a, b) => zip(self.get(a), self.get(b), &|a, b| {
                if Compare::Lt.eval(ty, b, a) { a } else { b }
            }),
            Inst::MaskBits(mask) => map(self.mask(reg, mask), &u64::wrapping_neg),
            Inst::Before(mask) => {
                let first = self.first_set(&[mask]).unwrap_or(count);
                each(&|i| (i < first).into())
            }
            Inst::Bitcast(a) => from_bytes(&self.bytes(a)),
            Inst::Pattern(ref bytes) => from_bytes(bytes),
            Inst::LoadRows(ref rows) => {
                let noise = self.noise(reg);
                self.set(reg, noise);
                let mut all = self.bytes(reg);
                for (block, &place) in rows.places.iter().enumerate() {
                    let row = self.row(rows.stream, place, rows.bytes);
                    all[block * BLOCK_BYTES..][..BLOCK_BYTES][..row.len()]
                        .copy_from_slice(&self.arguments.streams[rows.stream.0].bytes[row]);
                }
                from_bytes(&all)
            }
            Inst::ShuffleBytes(a, indices) => {
                let a = self.bytes(a);
                let byte = |(at, index): (usize, u8)| match index {
                    128 => 0,
                    _ => a[at - at % BLOCK_BYTES..][..BLOCK_BYTES][usize::from(index)],
                };
                from_bytes(&Vec::from_iter(self.bytes(indices).into_iter().enumerate().map(byte)))
            }
            Inst::Convert(a) => map(self.get(a), &|bits| cast(self.ty(a), ty, bits)),
            Inst::RoundedConvert(op, a) => {
                map(self.get(a), &|bits| cast(self.ty(a), ty, op.eval(self.ty(a), bits)))
            }
            Inst::HalvingAdd(a, b) => zip(self.get(a), self.get(b), &|a, b| {
                ty.integer_bits((ty.integer_value(a) + ty.integer_value(b)) >> 1)
            }),
            Inst::FixedPointMul { a, b, rounds } => zip(self.get(a), self.get(b), &|a, b| {
                let (product, shift) = (ty.integer_value(a) * ty.integer_value(b), ty.bits() - 1);
                let bias = i128::from(rounds) << (shift - 1);
                ty.integer_bits(((product + bias) >> shift).min(ty.max_value()))
            }),
            Inst::ConvertInRange(a) => map(self.get(a), &|bits| match Ty::F32.float_value(bits) {
                ..2_147_483_648.0 => cast(Ty::F32, ty, bits),
                _ => ty.sign_bit(),
            }),
            Inst::Widen(half, a) => map(self.half(half, a), &|bits| cast(self.ty(a), ty, bits)),
            Inst::Narrow(a, b) => map(self.both(a, b), &|bits| cast(self.ty(a), ty, bits)),
            Inst::SaturatingNarrow(a, b) => map(self.both(a, b), &|bits| {
                self.ty(a).integer_value(bits).clamp(ty.min_value(), ty.max_value()) as u64
            }),
            Inst::WideningMul(half, a, b) => {
                assert_eq!(self.ty(a), self.ty(b));
                let value = |bits| self.ty(a).integer_value(bits);
                zip(self.half(half, a), self.half(half, b), &|a, b| (value(a) * value(b)) as u64)
            }
            Inst::DecodeF16(half, a) => map(self.half(half, a), &|bits| {
                SmallFloat::F16.decode(bits as u16).to_bits().into()
            }),
            Inst::EncodeF16(a, b) => map(self.both(a, b), &|bits| {
                SmallFloat::F16.encode(f32::from_bits(bits as u32)).into()
            }),
            Inst::Accumulate(total, terms) => self.accumulate(ty, self.alike(reg, total), terms),
            Inst::Reduce(op, a) => {
                if matches!(op, Reduce::Least | Reduce::Greatest) {
                    let is_nan = |&bits: &u64| ty.float_value(bits).is_nan();
                    let nans = self.alike(reg, a).into_iter().filter(is_nan).count();
                    assert!(nans % count == 0, "only some lanes of {a} are NaN");
                }
                let total =
                    self.alike(reg, a).into_iter().reduce(|a, b| operator(op).eval(ty, a, b));
                vec![total.expect("a register has lanes"); count]
            }
        }
    }

    fn piece(&self, reg: Reg, inst: PieceInst) -> Vec<u64> {
        let signed = |reg: Reg| {
            let size = self.ty(reg).bytes() as usize;
            let bytes =
                self.get(reg).into_iter().flat_map(|it| it.to_le_bytes().into_iter().take(size));
            Vec::from_iter(bytes.map(|byte| byte as i8 as u64))
        };
        let dots = |total, [a, b]: [Reg; 2], length, firsts: &dyn Fn(usize) -> [usize; 2]| {
            let (a, b) = (signed(a), signed(b));
            let dot = |(lane, total): (usize, u64)| {
                let [i, j] = firsts(lane);
                (0..length)
                    .fold(total, |sum, at| sum.wrapping_add(a[i + at].wrapping_mul(b[j + at])))
            };
            self.alike(reg, total).into_iter().enumerate().map(dot).collect()
        };
        match inst {
            PieceInst::Load { stream, size, places } => {
                let byte = |at: usize| {
                    let (first, offset) = PieceInst::place(places, at / BLOCK_BYTES);
                    let access = Access { stream, offset: 0, first, extent: Extent::Leading(1) };
                    let start = self.places(reg, access)[0].1.start + offset as usize;
                    self.arguments.streams[stream.0].bytes[start + at % size].into()
                };
                (0..self.lanes(reg)).map(byte).collect()
            }
            PieceInst::DotWithWord { total, rows, words, word } => {
                dots(total, [rows, words], 4, &|lane| [4 * lane, 4 * word as usize])
            }
            PieceInst::DotHalves(total, a, b) => {
                dots(total, [a, b], 8, &|lane| [lane / 2 * 8, lane % 2 * 8])
            }
        }
    }

    fn half(&self, half: Half, reg: Reg) -> Vec<u64> {
        let mut low = self.get(reg);
        let high = low.split_off(low.len() / 2);
        if half == Half::Low { low } else { high }
    }

    fn both(&self, a: Reg, b: Reg) -> Vec<u64> {
        [self.get(a), self.alike(a, b)].concat()
    }

    fn accumulate(&self, ty: Ty, mut total: Vec<u64>, terms: Terms) -> Vec<u64> {
        let values = |reg| self.get(reg).into_iter().map(move |x| self.ty(reg).integer_value(x));
        let terms: Vec<i128> = match terms {
            Terms::Sum(a) => values(a).collect(),
            Terms::Products(a, b) => values(a).zip(values(b)).map(|(a, b)| a * b).collect(),
            Terms::AbsDiffs(a, b) => values(a).zip(values(b)).map(|(a, b)| (a - b).abs()).collect(),
            Terms::SmallFloatProducts { factors, downscale, part } => {
                let [a, b] = factors.map(|(format, reg)| {
                    values(reg)
                        .map(|bits| f64::from(format.decode(bits as u16)))
                        .collect::<Vec<_>>()
                });
                let ratio = a.len() / total.len();
                for (lane, total) in total.iter_mut().enumerate() {
                    let at = lane * ratio + usize::from(part);
                    let product = a[at] * b[at] * 0.5f64.powi(downscale.into());
                    *total = ty.float_bits(ty.float_value(*total) + product);
                }
                return total;
            }
        };
        let shares =
            terms.chunks(terms.len() / total.len()).map(|share| share.iter().sum::<i128>());
        let saturates = self.program.target.has(Capability::PairwiseDot) && ty == Ty::I16;
        let add = |(total, share): (u64, i128)| {
            assert!(!saturates || i16::try_from(share).is_ok(), "{share} saturates");
            total.wrapping_add(share as u64)
        };
        total.into_iter().zip(shares).map(add).collect()
    }
}

/// An element's bits, extended by its own signedness.
fn read(element: Ty, bytes: &[u8]) -> u64 {
    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    element.integer_value(bits) as u64
}

fn cast(from: Ty, to: Ty, bits: u64) -> u64 {
    match (from.is_float(), to) {
        (true, Ty::F32 | Ty::F64) => to.float_bits(from.float_value(bits)),
        (true, _) => (from.float_value(bits) as i128).clamp(to.min_value(), to.max_value()) as u64,
        (false, Ty::F32) => (from.integer_value(bits) as f32).to_bits().into(),
        (false, Ty::F64) => (from.integer_value(bits) as f64).to_bits(),
        (false, _) => from.integer_value(bits) as u64,
    }
}

fn operator(op: Reduce) -> Binary {
    op.binary().unwrap_or(if op == Reduce::Least { Binary::Min } else { Binary::Max })
}
