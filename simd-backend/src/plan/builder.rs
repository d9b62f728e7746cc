//! Collects statements into nested blocks.
//!
//! An instruction goes into the outermost block in which its operands are known, and only once.
//! That is all there is to hoisting invariants and to sharing common subexpressions.

use crate::ir::{Binary, Compare, FastMap, Ty};
use crate::vector::{Inst, Reg, RegTy, Stmt};

/// How many open blocks surround one.
pub(super) type Depth = usize;

pub(super) const SETUP: Depth = 0;
pub(super) const ENTER: Depth = 1;
/// A step. Inner loops are deeper.
pub(super) const BODY: Depth = 2;

/// Where an instruction belongs in its block. Finishing one slice of the lanes before starting the
/// next keeps few registers live, and the registers within a slice give independent work.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    pub slice: u32,
    /// The position in the graph of the value that it computes.
    pub order: usize,
}

#[derive(Default)]
pub(super) struct Block {
    /// A statement with no rank has an effect, and nothing moves past it.
    stmts: Vec<(Option<Rank>, Stmt)>,
    known: FastMap<(Inst, RegTy), Reg>,
    /// It runs once, so hoisting from it would only keep registers busy.
    is_epilogue: bool,
}

struct Register {
    ty: RegTy,
    /// The block in which its value can change.
    depth: Depth,
    rank: Rank,
}

pub(super) struct Builder {
    registers: Vec<Register>,
    blocks: Vec<Block>,
    /// The least rank of the next instructions.
    pub rank: Rank,
}

impl Builder {
    /// A builder whose setup block is open.
    pub fn new() -> Self {
        Self { registers: Vec::new(), blocks: vec![Block::default()], rank: Rank::default() }
    }

    pub fn into_registers(self) -> Vec<RegTy> {
        self.registers.into_iter().map(|register| register.ty).collect()
    }

    pub fn open(&mut self) {
        self.blocks.push(Block::default());
    }

    pub fn open_epilogue(&mut self) {
        self.blocks.push(Block { is_epilogue: true, ..Block::default() });
    }

    pub fn close(&mut self) -> Vec<Stmt> {
        let mut stmts = self.blocks.pop().expect("a block is open").stmts;
        for run in stmts.split_mut(|(rank, _)| rank.is_none()) {
            run.sort_by_key(|&(rank, _)| rank);
        }
        stmts.into_iter().map(|(_, stmt)| stmt).collect()
    }

    /// Sets aside the blocks deeper than `depth`, until [`Builder::resume`].
    pub fn suspend(&mut self, depth: Depth) -> Vec<Block> {
        self.blocks.split_off(depth + 1)
    }

    pub fn resume(&mut self, blocks: Vec<Block>) {
        self.blocks.extend(blocks);
    }

    /// The depth of the innermost open block.
    pub fn depth(&self) -> Depth {
        self.blocks.len() - 1
    }

    pub fn reg_ty(&self, reg: Reg) -> RegTy {
        self.registers[reg.0].ty
    }

    /// The type of a vector's lanes.
    pub fn ty(&self, reg: Reg) -> Ty {
        match self.reg_ty(reg) {
            RegTy::Vector(ty) => ty,
            RegTy::Mask(_) => unreachable!("{reg} is a mask"),
        }
    }

    fn register(&mut self, ty: RegTy, depth: Depth, rank: Rank) -> Reg {
        self.registers.push(Register { ty, depth, rank });
        Reg(self.registers.len() - 1)
    }

    pub fn emit(&mut self, inst: Inst, ty: RegTy) -> Reg {
        self.emit_within(SETUP, inst, ty)
    }

    /// Emits an instruction that may not be hoisted out of the block at `depth`.
    pub fn emit_within(&mut self, mut depth: Depth, inst: Inst, ty: RegTy) -> Reg {
        inst.visit_operands(&mut |reg| depth = depth.max(self.registers[reg.0].depth));
        let innermost = self.depth();
        depth = depth.min(innermost);
        let key = (inst, ty);
        if let Some(&reg) = self.blocks[depth].known.get(&key) {
            return reg;
        }
        if depth < innermost && self.blocks[innermost].is_epilogue {
            return self.emit_within(innermost, key.0, ty);
        }
        let reg = self.define(depth, key.0.clone(), ty);
        self.blocks[depth].known.insert(key, reg);
        reg
    }

    fn define(&mut self, depth: Depth, inst: Inst, ty: RegTy) -> Reg {
        let reg = self.register(ty, depth, Rank::default());
        self.place(depth, Stmt::Let(reg, inst));
        reg
    }

    /// Emits a statement that defines `count` registers of one type.
    pub fn define_many(
        &mut self,
        depth: Depth,
        ty: RegTy,
        count: usize,
        stmt: impl FnOnce(Vec<Reg>) -> Stmt,
    ) -> Vec<Reg> {
        let regs: Vec<Reg> = (0..count).map(|_| self.register(ty, depth, self.rank)).collect();
        self.place(depth, stmt(regs.clone()));
        regs
    }

    /// Adds a definition, ranked no earlier than its operands.
    fn place(&mut self, depth: Depth, stmt: Stmt) {
        let mut rank = if depth >= BODY { self.rank } else { Rank::default() };
        stmt.visit_operands(&mut |reg| {
            let operand = self.registers[reg.0].rank;
            rank.slice = rank.slice.max(operand.slice);
            rank.order = rank.order.max(operand.order);
        });
        for reg in stmt.defined() {
            self.registers[reg.0].rank = rank;
        }
        self.blocks[depth].stmts.push((Some(rank), stmt));
    }

    /// Adds a statement with an effect to the innermost block.
    pub fn push(&mut self, stmt: Stmt) {
        let depth = self.depth();
        self.blocks[depth].stmts.push((None, stmt));
    }

    /// A register that starts as `start` in the block at `depth`, and is assigned in a step.
    pub fn variable(&mut self, depth: Depth, start: Reg) -> Reg {
        let reg = self.define(depth, Inst::Copy(start), self.reg_ty(start));
        self.changes_at(reg, BODY);
        reg
    }

    /// Keeps whatever reads a variable within the block at `depth`.
    pub fn changes_at(&mut self, variable: Reg, depth: Depth) {
        self.registers[variable.0].depth = depth;
    }

    /// Assigns all variables at once. Nothing later in the block may read them.
    pub fn assign(&mut self, mut updates: Vec<(Reg, Reg)>) {
        updates.retain(|(to, from)| to != from);
        let mut variables: Vec<Reg> = updates.iter().map(|&(to, _)| to).collect();
        variables.sort();
        for (_, from) in &mut updates {
            if variables.binary_search(from).is_ok() {
                *from = self.define(self.depth(), Inst::Copy(*from), self.reg_ty(*from));
            }
        }
        updates.into_iter().for_each(|(to, from)| self.push(Stmt::Assign(to, from)));
    }

    pub fn vector(&mut self, inst: Inst, ty: Ty) -> Reg {
        self.emit(inst, RegTy::Vector(ty))
    }

    pub fn constant(&mut self, ty: Ty, bits: u64) -> Reg {
        self.vector(Inst::Const(bits & ty.mask()), ty)
    }

    pub fn binary(&mut self, op: Binary, a: Reg, b: Reg) -> Reg {
        self.emit(Inst::Binary(op, a, b), self.reg_ty(a))
    }

    pub fn compare(&mut self, op: Compare, a: Reg, b: Reg) -> Reg {
        self.emit(Inst::Compare(op, a, b), RegTy::Mask(self.ty(a).bits()))
    }

    pub fn bitcast(&mut self, a: Reg, ty: Ty) -> Reg {
        if self.ty(a) == ty { a } else { self.vector(Inst::Bitcast(a), ty) }
    }

    /// `mask`, within `other` if there is one.
    pub fn and(&mut self, mask: Reg, other: Option<Reg>) -> Reg {
        other.map_or(mask, |other| self.binary(Binary::And, other, mask))
    }

    /// The lanes in both masks, where `None` is all lanes.
    pub fn both(&mut self, a: Option<Reg>, b: Option<Reg>) -> Option<Reg> {
        a.map(|a| self.and(a, b)).or(b)
    }

    /// A choice between two vectors, or between two masks.
    pub fn select(&mut self, mask: Reg, a: Reg, b: Reg) -> Reg {
        match self.reg_ty(a) {
            RegTy::Vector(ty) => self.vector(Inst::Select(mask, a, b), ty),
            RegTy::Mask(_) => {
                let difference = self.binary(Binary::Xor, a, b);
                let change = self.binary(Binary::And, mask, difference);
                self.binary(Binary::Xor, b, change)
            }
        }
    }
}

/// Combines neighbours until one item is left, which takes the least time.
pub(super) fn tree<T>(mut items: Vec<T>, mut combine: impl FnMut(T, T) -> T) -> T {
    while items.len() > 1 {
        let mut rest = std::mem::take(&mut items).into_iter();
        while let Some(a) = rest.next() {
            items.push(match rest.next() {
                Some(b) => combine(a, b),
                None => a,
            });
        }
    }
    items.pop().expect("there is an item")
}
