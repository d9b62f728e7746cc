//! Instruction selection.
//!
//! Each statement is lowered where it stands. A rule may look through the definitions of its
//! operands and do their work too; what is then left unused is removed afterwards.

mod address;
mod arithmetic;
mod builder;
mod constants;
mod control;
mod masks;
mod memory;
mod multivector;
mod narrow;
mod placing;
mod reduce;
mod widen;

use builder::{Builder, lanes};
use constants::lane_source;

use super::machine::{Code, Label, Op, Operand, Size, Var, View};
use crate::ir::{FastMap, ParamId, StreamId, Ty};
use crate::target::Capability;
use crate::vector::{Half, Inst, Lanes, Permutation, Program, Reg, RegTy, Role, Stmt};

/// What a register is, once its `Let` is lowered.
#[derive(Clone, Copy, Default)]
struct Binding<'a> {
    var: Option<Var>,
    inst: Option<&'a Inst>,
    /// When it last got a value.
    written: usize,
}

struct Selector<'a> {
    program: &'a Program,
    roles: Vec<Role>,
    asm: Builder,
    bindings: Vec<Binding<'a>>,
    /// The number of statements so far.
    now: usize,
    /// When the current straight run of statements began.
    block_start: usize,
    /// The count, the streams, the tables and the parameters.
    arguments: Vec<Var>,
    /// How many iterations may run.
    count: Var,
    /// How many have.
    done: Var,
    /// Where each stream stands.
    cursors: Vec<Var>,
    /// How many elements each stream has taken by appends.
    appended: FastMap<StreamId, Var>,
    stage: Option<control::Running>,
    /// The ends of the enclosing inner loops.
    breaks: Vec<Label>,
    /// Rarely taken paths, to go after the rest.
    detours: Vec<super::machine::Inst>,
    /// From this width on, halves are the even and the odd lanes.
    interleaved_from: Option<Size>,
    /// The FP8 mode that this block has set.
    fp8_mode: Option<i64>,
}

/// The program's instructions, over as many variables as they like.
pub fn select(program: &Program) -> Code {
    let signature = &program.signature;
    let mut asm = Builder::default();
    let arguments =
        asm.enter(1 + signature.streams.len() + signature.tables.len() + signature.params.len());
    let zero = asm.integer(0);
    let mut selector = Selector {
        program,
        roles: program.roles(),
        bindings: vec![Binding::default(); program.registers.len()],
        now: 0,
        block_start: 0,
        count: asm.variable(arguments[0]),
        done: asm.variable(zero),
        cursors: Vec::new(),
        appended: FastMap::default(),
        stage: None,
        breaks: Vec::new(),
        detours: Vec::new(),
        interleaved_from: None,
        fp8_mode: None,
        arguments,
        asm,
    };
    selector.function();
    selector.hoist_fp8_mode();
    let mut code = selector.asm.finish();
    code.remove_dead();
    if program.target.has(Capability::MultiVector) {
        multivector::combine(&mut code);
    }
    code
}

/// The choice among the float, the signed and the unsigned form of an instruction.
fn by_type<T>(ty: Ty, float: T, signed: T, unsigned: T) -> T {
    if ty.is_float() { float } else { by_sign(ty, signed, unsigned) }
}

fn by_sign<T>(ty: Ty, signed: T, unsigned: T) -> T {
    if ty.is_signed() { signed } else { unsigned }
}

impl<'a> Selector<'a> {
    fn has_sve2(&self) -> bool {
        self.program.target.has(Capability::EvenOddLanes)
    }

    fn param(&self, param: ParamId) -> Var {
        let signature = &self.program.signature;
        self.arguments[1 + signature.streams.len() + signature.tables.len() + param.0]
    }

    fn var(&self, reg: Reg) -> Var {
        self.bindings[reg.0].var.expect("a register is defined before it is used")
    }

    fn is_mask(&self, reg: Reg) -> bool {
        matches!(self.program.registers[reg.0], RegTy::Mask(_))
    }

    /// The type of a register's lanes; for a mask, the unsigned one of its width.
    fn ty(&self, reg: Reg) -> Ty {
        match self.program.registers[reg.0] {
            RegTy::Vector(ty) => ty,
            RegTy::Mask(bits) => Ty::integer(false, bits),
        }
    }

    fn size(&self, reg: Reg) -> Size {
        Size::of(self.ty(reg).bits())
    }

    /// The instruction that defined `reg`, if running it now would give the same.
    fn definition(&self, reg: Reg) -> Option<&'a Inst> {
        let Binding { inst, written, .. } = self.bindings[reg.0];
        let is_unchanged = |operand: Reg| {
            !self.roles[operand.0].is_assigned
                || written >= self.block_start && self.bindings[operand.0].written < written
        };
        inst.filter(|inst| {
            let mut all_are = true;
            inst.visit_operands(&mut |operand| all_are &= is_unchanged(operand));
            all_are
        })
    }

    /// As [`Self::definition`], if doing its work in the current instruction saves doing it.
    fn fusable(&self, reg: Reg) -> Option<&'a Inst> {
        let is_local = self.bindings[reg.0].written >= self.block_start;
        let Role { uses, is_uniform, .. } = self.roles[reg.0];
        if is_local && uses == 1 && !is_uniform { self.definition(reg) } else { None }
    }

    /// The integer register of which `reg` only changes the signedness, or else `reg`.
    fn before_sign_change(&self, reg: Reg) -> Reg {
        match self.fusable(reg) {
            Some(&Inst::Bitcast(a))
                if self.ty(a).is_integer()
                    && self.ty(reg).is_integer()
                    && self.size(a) == self.size(reg) =>
            {
                a
            }
            _ => reg,
        }
    }

    fn constant(&self, reg: Reg) -> Option<u64> {
        match self.bindings[reg.0].inst {
            Some(&Inst::Const(bits)) => Some(bits),
            _ => None,
        }
    }

    fn bind(&mut self, reg: Reg, mut var: Var, mut inst: Option<&'a Inst>) {
        if self.roles[reg.0].is_assigned {
            (var, inst) = (self.asm.variable(var), None);
        } else if self.asm.is_variable(var) {
            var = self.asm.snapshot(var);
        }
        self.bindings[reg.0] = Binding { var: Some(var), inst, written: self.now };
    }

    fn start_block(&mut self) {
        self.block_start = self.now + 1;
        self.fp8_mode = None;
    }

    fn block(&mut self, stmts: &'a [Stmt]) {
        self.start_block();
        for stmt in stmts {
            self.now += 1;
            self.statement(stmt);
        }
        self.start_block();
    }

    fn statement(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::Let(reg, inst) => {
                let var = self.value(*reg, inst);
                self.bind(*reg, var, Some(inst));
            }
            Stmt::Assign(reg, value) => {
                self.asm.assign(self.var(*reg), self.var(*value));
                self.bindings[reg.0].written = self.now;
            }
            Stmt::LoadRecords(fields, access) => {
                let vars = self.load_records(access, self.size(fields[0]), fields.len());
                fields.iter().zip(vars).for_each(|(&field, var)| self.bind(field, var, None));
            }
            Stmt::Store(access, value) => self.store(access, *value),
            Stmt::StoreInterleaved(access, block, value) => {
                self.store_interleaved(access, *block, *value)
            }
            Stmt::StoreRecords(access, fields) => self.store_records(access, fields),
            Stmt::Append(access, value) => self.append(access, *value),
            Stmt::StoreBits { .. } | Stmt::StoreRow { .. } => {
                unreachable!("{stmt:?} is for fixed-width targets")
            }
            Stmt::Scatter(writes) => self.scatter_in_order(writes),
            Stmt::Leave { masks, exact } => self.leave(masks, *exact),
            Stmt::FoldInOrder { op, total, inputs } => {
                self.fold_in_order(*op, *total, inputs);
                self.bindings[total.0].written = self.now;
            }
            Stmt::Loop { id, trips, rare, body } => self.inner_loop(*id, *trips, *rare, body),
            Stmt::BreakIfNone(masks) => self.break_if_none(masks),
        }
    }

    fn value(&mut self, reg: Reg, inst: &Inst) -> Var {
        let (ty, size, is_mask) = (self.ty(reg), self.size(reg), self.is_mask(reg));
        match *inst {
            Inst::Const(0) if is_mask => self.asm.none(),
            Inst::Const(_) if is_mask => self.asm.all(size),
            Inst::Const(bits) => self.asm.splat(bits, size),
            Inst::Param(param) => {
                let splat = self.asm.broadcast(self.param(param), size);
                if is_mask { self.nonzero(splat, size) } else { splat }
            }
            Inst::Copy(a) | Inst::Bitcast(a) => self.var(a),
            Inst::LaneNumbers(Lanes(first)) => {
                let first = match first {
                    0 => Operand::Integer(0),
                    _ => lane_source(self.asm.scaled(first.into()), size),
                };
                self.asm.vector(Op::Index, size, vec![first, Operand::Integer(1)])
            }
            Inst::LaneCount(Lanes(count)) => {
                let count = self.asm.scaled(count.into());
                self.asm.broadcast(count, size)
            }
            Inst::Active(Lanes(first)) => self.active(first.into(), size),
            Inst::Load(ref access) => self.load(access, size),
            Inst::Piece(_) => unreachable!("{inst:?} is for fixed-width targets"),
            Inst::Gather(table, indices) => self.look_up(table, indices),
            Inst::GatherWords(table, indices) => self.gather_words(table, indices),
            Inst::LoadInterleaved(ref access, block) => self.load_interleaved(access, block),
            Inst::LoadRows(_) | Inst::Pattern(_) | Inst::ShuffleBytes(..) => {
                unreachable!("{inst:?} is for fixed-width targets")
            }
            Inst::Permute(permutation, a, b) => {
                let op = match permutation {
                    Permutation::Zip(Half::Low) => Op::Zip1,
                    Permutation::Zip(Half::High) => Op::Zip2,
                    Permutation::Even => Op::Uzp1,
                    Permutation::Odd => Op::Uzp2,
                    Permutation::Slide(_) | Permutation::Bytes(_) => {
                        unreachable!("{inst:?} is for fixed-width targets")
                    }
                };
                self.asm.plain(op, size, &[self.var(a), self.var(b)])
            }
            Inst::ShiftIn(a, b, count) if is_mask => {
                let [a, b] = [a, b].map(|mask| self.mask_bits(mask));
                let shifted = self.shift_in(a, b, count, size);
                self.nonzero(shifted, size)
            }
            Inst::ShiftIn(a, b, count) => self.shift_in(self.var(a), self.var(b), count, size),
            Inst::Shuffle(a, indices) => {
                let table = Operand::List(vec![self.var(a)], size);
                self.asm.vector(Op::Tbl, size, vec![table, lanes(self.var(indices), size)])
            }
            Inst::LastWhere(mask, otherwise, a) => {
                let mask = Operand::Guard(self.var(mask), View::Whole);
                let operands = vec![mask, Operand::Again, lanes(self.var(a), size)];
                self.asm.onto(Op::Clastb, size, self.var(otherwise), operands)
            }
            Inst::Unary(_, a) if is_mask => self.asm.logic(Op::Not, size, &[self.var(a)]),
            Inst::Unary(op, a) => self.unary(op, a),
            Inst::Binary(op, a, b) if is_mask => self.mask_logic(op, a, b),
            Inst::Binary(op, a, b) => self.binary(op, a, b),
            Inst::ShiftBy(op, a, amount) => self.shift_by(op, a, amount),
            Inst::Compare(op, a, b) => self.compare(op, a, b, None),
            Inst::MulAdd(a, b, c) => self.multiply_add(a, b, c, None),
            Inst::Select(mask, a, b) => self.choose(mask, a, b),
            Inst::MaskBits(mask) => self.mask_bits(mask),
            Inst::Before(mask) => self.asm.logic(Op::Brkb, size, &[self.var(mask)]),
            Inst::Convert(a) => {
                let from_integer = by_sign(self.ty(a), Op::Scvtf, Op::Ucvtf);
                let op = by_type(ty, from_integer, Op::Fcvtzs, Op::Fcvtzu);
                self.asm.unary(op, size, size, self.var(a))
            }
            Inst::Widen(half, a) if ty.is_float() => self.widen_float(half, a),
            Inst::Widen(half, a) => self.widen(half, a),
            Inst::DecodeF16(half, a) => self.widen_float(half, a),
            Inst::WideningMul(half, a, b) => self.widening_multiply(half, a, b),
            Inst::Narrow(a, b) if ty.is_float() => self.narrow_float(a, b),
            Inst::EncodeF16(a, b) => self.narrow_float(a, b),
            Inst::Narrow(a, b) => self.narrow(ty, [a, b], false),
            Inst::SaturatingNarrow(a, b) => self.narrow(ty, [a, b], true),
            Inst::Accumulate(total, terms) => self.accumulate(total, terms),
            Inst::Reduce(op, a) => self.reduce(op, a),
            Inst::HalvingAdd(a, b) => {
                self.apply(by_sign(ty, Op::Shadd, Op::Uhadd), size, self.var(a), self.var(b))
            }
            Inst::FixedPointMul { a, b, rounds } => {
                let op = if rounds { Op::Sqrdmulh } else { Op::Sqdmulh };
                self.asm.plain(op, size, &[self.var(a), self.var(b)])
            }
            Inst::Lesser(..)
            | Inst::Greater(..)
            | Inst::ConvertInRange(_)
            | Inst::RoundedConvert(..)
            | Inst::LoadBits(..)
            | Inst::PackBits(..)
            | Inst::Hold { .. }
            | Inst::Repeat(..)
            | Inst::Lookup(..) => {
                unreachable!("{inst:?} is for fixed-width targets")
            }
        }
    }

    fn shift_in(&mut self, a: Var, b: Var, count: u32, size: Size) -> Var {
        let first = if count == 1 {
            self.asm.predicate(Op::Ptrue, size, vec![Operand::OneLane])
        } else {
            let bounds = [0, count.into()].map(|bound| builder::whole(self.asm.integer(bound)));
            self.asm.predicate(Op::Whilelo, size, bounds.into())
        };
        let last = Operand::Guard(self.asm.plain(Op::Rev, size, &[first]), View::Whole);
        self.asm.onto(Op::Splice, size, a, vec![last, Operand::Again, lanes(b, size)])
    }
}
