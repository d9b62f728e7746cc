//! The instructions that a vector program becomes.

use super::{USUAL_ROUNDS, Work};
use crate::ir::{Binary, FastMap, MAX_RECORD, SmallFloat, StreamId, Stride, Ty, Unary};
use crate::target::Capability::{self, *};
use crate::target::Core;
use crate::target::Operation::{self, *};
use crate::vector::{
    Access, Extent, Inst, Permutation, PieceInst, Program, Reg, RegTy, Role, Stmt, Terms, walk,
};

/// The scalar instructions that find the address of a lane which is accessed on its own.
const LANE_OVERHEAD: u64 = 2;

const CACHE_LINE_BITS: u32 = 512;

pub struct Selector<'a> {
    program: &'a Program,
    /// What runs it, which is at first the target's typical core.
    pub core: &'static Core,
    roles: Vec<Role>,
    definitions: Vec<Option<&'a Inst>>,
    /// How many of a register's readers do the work of its definition themselves.
    absorbed_uses: Vec<usize>,
}

impl<'a> Selector<'a> {
    pub fn new(program: &'a Program) -> Self {
        let count = program.registers.len();
        let mut selector = Self {
            program,
            core: program.target.row().core,
            roles: program.roles(),
            definitions: vec![None; count],
            absorbed_uses: vec![0; count],
        };
        for stage in &program.stages {
            walk(&stage.body, &mut |stmt| {
                if let Stmt::Let(reg, inst) = stmt {
                    selector.definitions[reg.0] = Some(inst);
                    if program.target.has(FixedPoint) {
                        selector.absorb_operands(*reg, inst);
                    }
                }
            });
        }
        selector
    }

    /// A stage's body, and what it takes to count, move the streams and branch.
    pub fn step(&self, body: &[Stmt]) -> Work {
        let mut work = self.block(body);
        if self.program.fields.is_some() {
            work.wait(self.longest_cycle(body));
        }
        let pointers = self.program.signature.streams.len() as u64;
        work.run(&[
            (ScalarSimple, 1 + pointers * u64::from(self.has(PairedAccesses))),
            (Branch, 1),
        ]);
        work
    }

    /// The most cycles from a variable to its own next value.
    fn longest_cycle(&self, body: &[Stmt]) -> u64 {
        let cycle = |variable: Reg, next: Reg| {
            let mut ready = FastMap::from_iter([(variable, 0)]);
            for stmt in body {
                let mut start = None;
                stmt.visit_operands(&mut |reg| start = start.max(ready.get(&reg).copied()));
                if let (Some(start), &[reg]) = (start, stmt.defined()) {
                    ready.insert(reg, start + self.block(std::slice::from_ref(stmt)).in_turn);
                }
            }
            ready.get(&next).copied()
        };
        let cycles = body.iter().filter_map(|stmt| match *stmt {
            Stmt::Assign(variable, next) => cycle(variable, next),
            _ => None,
        });
        cycles.max().unwrap_or(0)
    }

    pub fn block(&self, block: &[Stmt]) -> Work {
        let mut work = Work::on(self.core);
        block.iter().for_each(|stmt| self.statement(stmt, &mut work));
        work
    }

    fn has(&self, capability: Capability) -> bool {
        self.program.target.has(capability)
    }

    fn ty(&self, reg: Reg) -> Ty {
        match self.program.registers[reg.0] {
            RegTy::Vector(ty) => ty,
            RegTy::Mask(bits) => Ty::integer(false, bits),
        }
    }

    fn lanes(&self, reg: Reg) -> u64 {
        (self.program.target.register_bits() / self.ty(reg).bits()).into()
    }

    /// The permutations that bring the lanes of each block of 128 bits back in order.
    fn crossings(&self) -> u64 {
        self.program.target.has_blocks().into()
    }

    /// The register of which `reg` is another view, or else `reg`.
    fn source(&self, reg: Reg) -> Reg {
        match self.definitions[reg.0] {
            Some(&Inst::Bitcast(source)) => self.source(source),
            _ => reg,
        }
    }

    /// Lets a reader do the work of `reg`, if that is of the right kind.
    fn absorb(&mut self, reg: Reg, is_right: impl Fn(&Inst) -> bool) -> bool {
        let reg = self.source(reg);
        let fits = self.definitions[reg.0].is_some_and(is_right);
        self.absorbed_uses[reg.0] += usize::from(fits);
        fits
    }

    /// Arm's instructions that also widen, shift, invert or add.
    fn absorb_operands(&mut self, reg: Reg, inst: &Inst) {
        let widens = |inst: &Inst| matches!(inst, Inst::Widen(..));
        let shifts = |inst: &Inst| matches!(inst, Inst::ShiftBy(op, ..) if *op != Binary::Shl);
        let inverts = |inst: &Inst| matches!(inst, Inst::Unary(Unary::Not, _));
        let multiplies =
            |inst: &Inst| matches!(inst, Inst::WideningMul(..) | Inst::Binary(Binary::Mul, ..));
        match *inst {
            Inst::Select(mask, ..) => _ = self.absorb(mask, inverts),
            Inst::Binary(Binary::And, a, b) => {
                _ = self.absorb(a, inverts) || self.absorb(b, inverts)
            }
            _ if self.ty(reg).is_float() => {}
            Inst::Binary(Binary::Add | Binary::Sub, a, b) => {
                let accumulates = |operand: Reg| {
                    let operand = self.source(operand);
                    self.roles[operand.0].uses == 1
                        && self.definitions[operand.0]
                            .is_some_and(|it| shifts(it) || multiplies(it))
                };
                if accumulates(a) || accumulates(b) {
                    self.absorbed_uses[reg.0] = self.roles[reg.0].uses;
                } else {
                    _ = [a, b].map(|operand| self.absorb(operand, widens));
                }
            }
            Inst::ShiftBy(Binary::Shl, a, _) => _ = self.absorb(a, widens),
            Inst::Narrow(a, b) | Inst::SaturatingNarrow(a, b) => {
                _ = [a, b].map(|operand| self.absorb(operand, shifts));
            }
            _ => {}
        }
    }

    fn statement(&self, stmt: &Stmt, work: &mut Work) {
        match *stmt {
            Stmt::Let(reg, _) if self.absorbed_uses[reg.0] >= self.roles[reg.0].uses => {}
            Stmt::Let(reg, Inst::Load(ref access)) => self.load(access, reg, work),
            Stmt::Let(reg, ref inst) => self.instruction(reg, inst, work),
            Stmt::Assign(..) => {}
            Stmt::LoadRecords(ref fields, _) => self.load_records(fields, work),
            Stmt::Store(ref access, reg) => self.store(access, reg, work),
            Stmt::StoreInterleaved(..) => {
                work.run(&[(Store, 1 + self.crossings()), self.pairing()])
            }
            Stmt::StoreRow { stream, bytes, start, .. } => {
                let pieces = u64::from(bytes.count_ones());
                let moves = pieces - u64::from(start % 8 == 0 && bytes >= 8 || start == 0);
                work.run(&[(Store, pieces), (Shuffle, moves), self.row_address(stream, 1)]);
            }
            Stmt::StoreRecords(ref access, ref fields) => self.store_records(access, fields, work),
            Stmt::Append(_, reg) => {
                let groups = self.lanes(reg).div_ceil(8);
                work.run(&[
                    (Extract, 1),
                    (Simple, 2 - 2 * self.crossings()),
                    (Permute, 1 + self.crossings()),
                ]);
                work.run(&[(Load, 2 * groups), (Store, groups), (ScalarSimple, 3 * groups)]);
                // NEON sums its mask into bits, and moves the buffer out in steps of one register.
                if !self.program.target.has_blocks() {
                    work.run(&[(Shift, 2), (Load, 1), (Store, 1), (ScalarSimple, 2)]);
                }
            }
            Stmt::StoreBits { .. } => {
                work.run(&[
                    (Extract, 1),
                    (Simple, 4 - 4 * self.crossings()),
                    (Load, 1),
                    (ScalarStore, 1),
                ]);
                work.run(&[(ScalarSimple, 4), (Branch, 1)]);
            }
            Stmt::Scatter(ref writes) => {
                for write in writes {
                    let (lanes, updates) = (self.lanes(write.index), u64::from(write.op.is_some()));
                    // A lane that is read back from a wider store waits longer.
                    let loads = (1 + 3 * self.crossings() + updates) * lanes;
                    work.run(&[(Store, 2), (Load, loads), (ScalarStore, lanes)]);
                    let tests = 2 * u64::from(write.mask.is_some());
                    work.run(&[(ScalarSimple, (updates + tests) * lanes), (Branch, tests * 4)]);
                }
            }
            Stmt::Leave { ref masks, .. } | Stmt::BreakIfNone(ref masks) => {
                let masks = masks.len() as u64;
                match self.program.target.has_mask_registers() {
                    true => {
                        work.run(&[(PredicateLogic, masks - 1 + self.crossings()), (Branch, 1)])
                    }
                    false => {
                        work.run(&[(Simple, masks), (Extract, 2 - self.crossings()), (Branch, 1)])
                    }
                }
            }
            Stmt::FoldInOrder { total, ref inputs, .. } => {
                let terms = self.lanes(total) * inputs.len() as u64;
                work.run(&[(FloatAdd, terms), (Shuffle, terms)]);
                work.wait(terms * work.latency(FloatAdd));
            }
            Stmt::Loop { rare: true, ref body, .. } => {
                let test = body.iter().take_while(|stmt| !matches!(stmt, Stmt::BreakIfNone(_)));
                work.add(&self.block(&body[..=test.count()]), 1);
            }
            Stmt::Loop { ref body, trips, .. } => {
                let mut round = self.block(body);
                round.run(&[(ScalarSimple, 2), (Branch, 1)]);
                if trips.is_some() { work.add_loop(&round) } else { work.add(&round, USUAL_ROUNDS) }
            }
        }
    }

    fn stride(&self, access: &Access) -> Stride {
        self.program.signature.streams[access.stream.0].stride
    }

    fn accessed_lanes(&self, access: &Access, reg: Reg) -> u64 {
        if let Extent::Leading(count) = access.extent { count.into() } else { self.lanes(reg) }
    }

    /// A pair of accesses issues as three operations, and seldom fills a cycle's slots. So each
    /// access counts one more.
    fn pairing(&self) -> (Operation, u64) {
        (ScalarSimple, self.has(PairedAccesses).into())
    }

    /// What it takes to find so many rows of a stream.
    fn row_address(&self, stream: StreamId, rows: u64) -> (Operation, u64) {
        let is_dynamic =
            matches!(self.program.signature.streams[stream.0].stride, Stride::Dynamic(_));
        (ScalarSimple, rows * u64::from(is_dynamic))
    }

    fn load(&self, access: &Access, reg: Reg, work: &mut Work) {
        let lanes = self.accessed_lanes(access, reg);
        let stream = &self.program.signature.streams[access.stream.0];
        let is_extended = stream.element.bits() < self.ty(reg).bits();
        if is_extended {
            work.run(&[(Permute, self.crossings())]);
        }
        // A window that slides is seldom aligned, so a load as long as a cache line reads two.
        let straddles = self.program.target.register_bits() >= CACHE_LINE_BITS
            && !is_extended
            && !stream.inner_strides.is_empty();
        match self.stride(access) {
            Stride::Constant(1) if straddles => work.run(&[(Load, 2)]),
            Stride::Constant(0 | 1) => work.run(&[(Load, 1), self.pairing()]),
            Stride::Constant(-1) => work.run(&[(Load, 1), (Permute, 1), self.pairing()]),
            Stride::Constant(stride) if stride.abs() <= MAX_RECORD => {
                work.run(&[(Load, stride.unsigned_abs()), (Shuffle, stride.unsigned_abs())]);
            }
            // Each insertion waits for the one before, and narrow lanes make that chain long.
            _ if self.ty(reg).bits() < 32 => work.run(&[
                (Load, lanes),
                (Shuffle, 2 * lanes),
                (ScalarSimple, LANE_OVERHEAD * lanes),
            ]),
            _ => work.run(&[(Load, lanes), (Shuffle, lanes), (ScalarSimple, lanes)]),
        }
    }

    /// Whether one permute of two registers gives each field of a record, or each register of records.
    fn permutes_pairs(&self, fields: &[Reg]) -> bool {
        self.has(MaskRegisters) && fields.len() == 2 && self.ty(fields[0]).bits() > 8
    }

    fn load_records(&self, fields: &[Reg], work: &mut Work) {
        if self.permutes_pairs(fields) {
            return work.run(&[(Load, 2), (Permute, 2)]);
        }
        let fields = fields.len() as u64;
        let shuffles = if fields == 4 { 8 } else { fields * (1 + self.crossings()) };
        work.run(&[(Load, fields), (Shuffle, shuffles)]);
    }

    fn masks_stores(&self, access: &Access) -> bool {
        let element = self.program.signature.streams[access.stream.0].element;
        self.has(Predicates)
            || self.program.target.masks_accesses_of(element.bits())
                && matches!(self.stride(access), Stride::Constant(1 | -1))
    }

    fn store(&self, access: &Access, reg: Reg, work: &mut Work) {
        let lanes = self.accessed_lanes(access, reg);
        match (access.extent, self.stride(access)) {
            (Extent::Masked(_), _) if !self.masks_stores(access) => {
                work.run(&[(Store, lanes), (Extract, 2), (ScalarSimple, 4 * lanes)])
            }
            (Extent::Masked(_), _) if !self.program.target.has_mask_registers() => {
                work.run(&[(Store, 3), (Simple, 2)])
            }
            (_, Stride::Constant(1)) => work.run(&[(Store, 1), self.pairing()]),
            (_, Stride::Constant(-1)) => work.run(&[(Store, 1), (Permute, 1), self.pairing()]),
            _ => work.run(&[
                (Store, lanes + lanes / 4),
                (Shuffle, lanes),
                (ScalarSimple, LANE_OVERHEAD * lanes * self.crossings()),
            ]),
        }
    }

    fn store_records(&self, access: &Access, fields: &[Reg], work: &mut Work) {
        if matches!(access.extent, Extent::Masked(_)) && !self.masks_stores(access) {
            return fields.iter().for_each(|&field| self.store(access, field, work));
        }
        let count = fields.len() as u64;
        match self.program.target.has_blocks() {
            _ if self.permutes_pairs(fields) => work.run(&[(Store, 2), (Permute, 2)]),
            true => work.run(&[(Store, count), (Shuffle, 2 * count)]),
            false => work.run(&[(Store, count), (Permute, if count == 4 { 8 } else { count })]),
        }
    }

    fn instruction(&self, reg: Reg, inst: &Inst, work: &mut Work) {
        let (ty, lanes, crossings) = (self.ty(reg), self.lanes(reg), self.crossings());
        let (is_float, is_wide) = (ty.is_float(), ty.bits() == 64);
        let is_predicate = self.program.target.has_mask_registers()
            && matches!(self.program.registers[reg.0], RegTy::Mask(_));
        let convert = if is_wide { Convert64 } else { Convert32 };
        let operations: &[(Operation, u64)] = match *inst {
            Inst::Bitcast(_) | Inst::Copy(_) => &[],
            Inst::Compare(_, a, _) if is_predicate && self.ty(a).is_float() => {
                &[(FloatCompareToPredicate, 1)]
            }
            Inst::Compare(..) if is_predicate => &[(CompareToPredicate, 1)],
            _ if is_predicate => &[(PredicateLogic, 1)],
            Inst::MaskBits(_) => &[(Simple, self.program.target.has_mask_registers().into())],
            Inst::Const(_) | Inst::Pattern(_) => &[(Load, 1)],
            Inst::LoadRows(ref rows) => {
                let (blocks, pieces) =
                    (rows.places.len() as u64, u64::from(rows.bytes.count_ones()));
                &[
                    (Load, blocks * pieces),
                    (Shuffle, blocks * (pieces - 1)),
                    (Simple, blocks - 1),
                    self.row_address(rows.stream, blocks),
                ]
            }
            Inst::Param(_) => &[(Shuffle, 1)],
            Inst::Piece(PieceInst::Load { places: [a, b], .. }) if a.0 != b.0 => {
                &[(Load, 1 + crossings), (Simple, crossings)]
            }
            Inst::Piece(PieceInst::Load { .. }) => &[(Load, 1)],
            Inst::Piece(_) => &[(Dot, 1)],
            Inst::LoadInterleaved(..) => &[(Load, 1 + crossings), (Simple, crossings)],
            Inst::Permute(Permutation::Bytes(_), a, b) if a != b && ty.bits() >= 32 => {
                &[(Simple, 1)]
            }
            Inst::Permute(Permutation::Bytes(_), a, b) if a != b => &[(Blend, 1)],
            Inst::Permute(Permutation::Even | Permutation::Odd, ..) if ty.bits() < 32 => {
                &[(Shuffle, 1 + crossings)]
            }
            Inst::Permute(..) | Inst::Shuffle(..) | Inst::ShuffleBytes(..) => &[(Shuffle, 1)],
            Inst::Repeat(..) => &[(Permute, 1), (Shuffle, crossings * u64::from(ty.bits() < 32))],
            Inst::ShiftIn(.., 2..) => &[(Permute, crossings), (Shuffle, 1)],
            Inst::LoadBits(..) => &[(Load, 1), (ScalarSimple, 3), (Permute, 1)],
            Inst::PackBits(..) => &[(Extract, 2), (Simple, 4 - 4 * crossings), (ScalarSimple, 2)],
            Inst::Hold { .. } => &[(Simple, 1), (Load, 1), (Permute, 1), (Blend, 1)],
            Inst::LastWhere(..) => &[(Extract, 1), (ScalarSimple, 3), (Store, 1), (Load, 1)],
            Inst::Gather(..) | Inst::GatherWords(..) if self.has(Predicates) => {
                &[(Load, lanes), (Shuffle, lanes + 1)]
            }
            // The indices come out a word at a time.
            Inst::Gather(..) | Inst::GatherWords(..) => {
                let extracts = if crossings > 0 {
                    5 * lanes * u64::from(ty.bits()) / 256
                } else {
                    3 * lanes / 2
                };
                &[
                    (Extract, extracts),
                    (Load, lanes),
                    (Shuffle, lanes),
                    (ScalarSimple, (1 + crossings) * lanes),
                ]
            }
            Inst::Lookup(..) if self.has(MaskRegisters) && ty.bits() > 8 => &[(Permute, 1)],
            Inst::Lookup(_, blocks, _) if self.has(MaskRegisters) => {
                &[(Shuffle, blocks.into()), (CompareToPredicate, u64::from(blocks - 1))]
            }
            Inst::Lookup(_, blocks, _) if crossings > 0 => {
                &[(Shuffle, blocks.into()), (Simple, 2 * u64::from(blocks - 1))]
            }
            Inst::Lookup(_, ..=2, _) => &[(Permute, 1)],
            Inst::Lookup(_, blocks, _) => {
                &[(Permute, u64::from(blocks) * 3 / 4), (Simple, u64::from(blocks) / 2 - 2)]
            }
            Inst::Binary(Binary::Div, ..) if !is_float => {
                &[(if is_wide { Divide64 } else { Divide32 }, 1)]
            }
            Inst::Binary(Binary::Div, ..) | Inst::Unary(Unary::Sqrt, _) => {
                &[(if is_wide { DivideF64 } else { DivideF32 }, 1)]
            }
            Inst::Unary(Unary::CountOnes, _) => {
                &[(Simple, u64::from(ty.bits().ilog2()) - 2 + 5 * crossings)]
            }
            Inst::Unary(
                Unary::Floor | Unary::Ceil | Unary::Trunc | Unary::Round | Unary::RoundEven,
                _,
            )
            | Inst::Convert(_)
            | Inst::ConvertInRange(_)
            | Inst::RoundedConvert(..)
            | Inst::DecodeF16(..) => &[(convert, 1)],
            Inst::EncodeF16(..) => &[(Convert32, 2)],
            Inst::Widen(..) if is_float => &[(Convert64, 1), (Permute, crossings)],
            Inst::Narrow(..) if is_float => &[(Convert64, 2), (Permute, crossings)],
            Inst::Select(..) => &[(Blend, 1)],
            // The addend is copied if it is needed again.
            Inst::MulAdd(_, _, addend) if is_float => {
                let Role { uses, is_assigned, is_uniform } = self.roles[addend.0];
                let is_needed = is_uniform || uses > 1 && !is_assigned;
                &[(FloatMultiply, 1), (Simple, (is_needed && self.has(PairedAccesses)).into())]
            }
            Inst::Binary(Binary::Mul, ..) if is_float => &[(FloatMultiply, 1)],
            Inst::Binary(Binary::Min | Binary::Max, ..) if is_float && !self.has(MinMaxNumber) => {
                &[(FloatAdd, 2), (Blend, 1)]
            }
            Inst::Reduce(..) => &[(Shift, 2 + crossings), (Simple, 2 + crossings)],
            _ if is_float && !matches!(inst, Inst::Accumulate(..)) => &[(FloatAdd, 1)],
            Inst::Binary(Binary::Mul | Binary::MulHigh, ..) if self.has(Predicates) => {
                &[(Multiply, 1 + u64::from(is_wide))]
            }
            Inst::Binary(Binary::Mul, ..) if is_wide && self.has(MaskRegisters) => &[(Multiply, 3)],
            Inst::Binary(Binary::Mul, ..) | Inst::MulAdd(..) if is_wide => {
                &[(Multiply, 2 + crossings), (Shift, 1 + crossings), (Simple, 3)]
            }
            Inst::Binary(Binary::MulHigh, ..) if is_wide => {
                &[(Extract, 3 * lanes), (ScalarMultiply, lanes), (ScalarSimple, lanes)]
            }
            Inst::Binary(Binary::MulHigh, ..) if ty.bits() == 16 && self.has(PairwiseDot) => {
                &[(Multiply, 1)]
            }
            Inst::Binary(Binary::MulHigh, ..) => &[(Multiply, 2), (Shuffle, 1 + crossings)],
            Inst::Binary(Binary::Min | Binary::Max, ..) if is_wide && !self.has(MaskRegisters) => {
                &[(Simple, 1), (Blend, 1)]
            }
            Inst::Binary(Binary::Mul, ..) | Inst::MulAdd(..) if ty.bits() == 32 => {
                &[(Multiply32, 1)]
            }
            Inst::Binary(Binary::Mul, ..)
            | Inst::MulAdd(..)
            | Inst::WideningMul(..)
            | Inst::FixedPointMul { .. } => &[(Multiply, 1)],
            Inst::Binary(Binary::Shl | Binary::Shr | Binary::RoundingShr, ..)
            | Inst::ShiftBy(..)
            | Inst::Widen(..) => &[(Shift, 1)],
            Inst::Narrow(..) | Inst::SaturatingNarrow(..) if crossings > 0 => {
                &[(Shuffle, 1), (Simple, 1)]
            }
            Inst::Narrow(a, _) => match self.definitions[self.source(a).0] {
                Some(&Inst::ShiftBy(Binary::Shr, _, amount)) if amount == ty.bits() => {
                    &[(Shuffle, 1)]
                }
                Some(Inst::ShiftBy(Binary::Shr | Binary::RoundingShr, ..)) => &[(Shift, 2)],
                _ => &[(Shuffle, 1)],
            },
            Inst::SaturatingNarrow(..) => &[(Shift, 2)],
            // x86 has only products of unsigned by signed bytes, and most of those saturate.
            Inst::Accumulate(_, Terms::Products(a, b))
                if self.has(PairwiseDot) && (self.ty(a).bits(), ty.bits()) == (8, 32) =>
            {
                match (self.has(QuadDot), self.ty(a) == self.ty(b)) {
                    (true, false) => &[(Dot, 1)],
                    (true, true) => &[(Dot, 2), (Simple, 2)],
                    (false, _) => &[(Dot, 3), (Simple, 4)],
                }
            }
            Inst::Accumulate(_, terms) => self.accumulation(terms, is_wide),
            _ => &[(Simple, 1)],
        };
        work.run(operations);
    }

    fn accumulation(&self, terms: Terms, is_wide: bool) -> &'static [(Operation, u64)] {
        match terms {
            Terms::SmallFloatProducts { factors: [(format, _), _], .. } => {
                let own = if format == SmallFloat::Bf16 { Bf16MultiplyAdd } else { F16MultiplyAdd };
                if self.has(own) {
                    &[(FloatMultiply, 1)]
                } else {
                    &[(FloatMultiply, 1), (Simple, 2)]
                }
            }
            _ if self.has(PairwiseDot) || is_wide && !self.has(PairwiseAccumulate) => {
                &[(Dot, 1), (Simple, 1)]
            }
            Terms::Sum(_) | Terms::AbsDiffs(..) => &[(Shift, 1)],
            Terms::Products(..) => &[(Dot, 1)],
        }
    }
}
