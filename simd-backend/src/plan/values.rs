//! Lowers numbers.

use super::builder::Rank;
use super::facts::DEFAULT_MASK_BITS;
use super::targets::half_width_source;
use super::widths::half;
use super::{Idiom, Planner};
use crate::ir::{Binary, Compare, Node, Op, SmallFloat, Ty, Value};
use crate::target::Capability;
use crate::vector::{Inst, Reg, RegTy};

impl Planner<'_> {
    /// One part of a number.
    pub(super) fn number(&mut self, value: Value, part: u32) -> Reg {
        self.once(value, self.graph.ty(value).bits(), part, Self::lower_number)
    }

    /// Lowers a value at one width, unless that is done.
    pub(super) fn once(
        &mut self,
        value: Value,
        bits: u32,
        part: u32,
        lower: fn(&mut Self, Value, u32, u32) -> Reg,
    ) -> Reg {
        let is_uniform = self.facts.scopes.is_uniform(value);
        let part = if is_uniform { 0 } else { part };
        if let Some(&reg) = self.step.lowered.get(&(value, bits, part)) {
            return reg;
        }
        if !is_uniform {
            self.narrowest = self.narrowest.min(bits);
        }
        let slice = self.first_lane(bits, part).0 / self.step.shape.slice;
        // A block sum asks for its registers in the order that keeps few of them live.
        let own = Rank { slice, order: value.index() };
        let outer = self.code.rank;
        self.code.rank = if self.step.is_within_block { outer } else { own };
        let reg = lower(self, value, bits, part);
        self.code.rank = outer;
        self.step.lowered.insert((value, bits, part), reg);
        reg
    }

    /// The width at which a value of any type is computed.
    pub(super) fn own_bits(&self, value: Value) -> u32 {
        match self.graph.ty(value) {
            Ty::Bool => self.facts.mask_bits(value).unwrap_or(DEFAULT_MASK_BITS),
            ty => ty.bits(),
        }
    }

    /// One part of a number, or of a mask at this width.
    pub(super) fn any_value(&mut self, value: Value, bits: u32, part: u32) -> Reg {
        match self.graph.ty(value) {
            Ty::Bool => self.mask(value, bits, part),
            _ => self.number(value, part),
        }
    }

    pub(super) fn all_parts(&mut self, value: Value) -> Vec<Reg> {
        let bits = self.own_bits(value);
        self.parts(bits).map(|part| self.any_value(value, bits, part)).collect()
    }

    fn lower_number(&mut self, value: Value, bits: u32, part: u32) -> Reg {
        let Node { ref op, ty } = self.graph[value];
        let inst = match *op {
            Op::Const(bits) => Inst::Const(bits),
            Op::Param(param) => Inst::Param(param),
            Op::Iteration => return self.iteration(bits, part),
            Op::Load(..) => return self.load(value, ty, part),
            Op::Gather(..) => {
                let gathered = self.gather(value, bits, part);
                return self.code.bitcast(gathered, ty);
            }
            Op::Piece(_) => return self.piece(value, part),
            Op::Pattern(bytes) => Inst::Pattern(bytes.repeat(self.blocks() as usize)),
            Op::Across(ref inputs) => return self.block_sum(value, inputs, part),
            Op::Previous { .. } => return self.previous(value, part),
            Op::Scan(ref scan) => return self.scan(value, scan)[part as usize],
            Op::Unary(op, a) => Inst::Unary(op, self.number(a, part)),
            Op::Binary(op, a, b) => {
                if let Some(half) = self.halving_add(value, part) {
                    return half;
                }
                return match self.facts.inductions.get(&value) {
                    Some(&factor) => self.induction(factor, part),
                    None => self.arithmetic(op, a, b, part),
                };
            }
            Op::MulAdd(a, b, c) => {
                self.idioms.insert(Idiom::FusedMultiplyAdd);
                Inst::MulAdd(self.number(a, part), self.number(b, part), self.number(c, part))
            }
            Op::Select(condition, a, b) => return self.choice(condition, a, b, part),
            Op::Cast(a) => return self.cast(a, ty, part),
            Op::CastOrMin(a) => Inst::ConvertInRange(self.number(a, part)),
            Op::SaturatingCast(a) => return self.saturating_cast(a, ty, part),
            Op::Bitcast(a) => {
                let a = self.number(a, part);
                return self.code.bitcast(a, ty);
            }
            Op::Decode(SmallFloat::F16, a) => Inst::DecodeF16(half(part), self.number(a, part / 2)),
            Op::Encode(SmallFloat::F16, a) => {
                let [low, high] = self.pair(bits, part).map(|part| self.number(a, part));
                Inst::EncodeF16(low, high)
            }
            Op::LoopCounter(_) | Op::LoopCarried(..) | Op::LoopResult(..) => {
                return self.loop_value(value, part);
            }
            Op::Bit(..)
            | Op::Earlier(_)
            | Op::PlacedBit(..)
            | Op::Compare(..)
            | Op::Loop(_)
            | Op::Decode(..)
            | Op::Encode(..)
            | Op::Math(..) => {
                unreachable!("{op:?} is no number of a legal kernel")
            }
        };
        self.code.vector(inst, ty)
    }

    fn arithmetic(&mut self, op: Binary, a: Value, b: Value, part: u32) -> Reg {
        let ty = self.graph.ty(a);
        if op == Binary::And && self.is_masked_already(a, b) {
            return self.number(a, part);
        }
        if op == Binary::And
            && let Some(wrapped) = self.wrapped_in_place(a, b, part)
        {
            return wrapped;
        }
        if op == Binary::RoundingShr {
            self.idioms.insert(Idiom::RoundingShift);
        }
        if op == Binary::Mul
            && let Some(product) = self.widening_multiply(a, b, part)
        {
            return self.code.bitcast(product, ty);
        }
        let a = self.number(a, part);
        let is_shift = matches!(op, Binary::Shl | Binary::Shr | Binary::RoundingShr);
        let inst = match self.graph.constant(b) {
            Some(amount) if is_shift && (1..u64::from(ty.bits())).contains(&amount) => {
                Inst::ShiftBy(op, a, amount as u32)
            }
            _ => Inst::Binary(op, a, self.number(b, part)),
        };
        self.code.vector(inst, ty)
    }

    /// The product of two integers that both fit one type of half their width.
    fn widening_multiply(&mut self, a: Value, b: Value, part: u32) -> Option<Reg> {
        let graph = self.graph;
        let left = half_width_source(graph, a)?;
        let right = half_width_source(graph, b).or(graph.constant(b).map(|_| b))?;
        let narrow = graph.ty(left);
        let fits = |&ty: &Ty| [left, right].iter().all(|&x| self.facts.ranges.of(x).fits(ty));
        let ty = [narrow.unsigned(), narrow.signed()].into_iter().find(fits)?;
        if !self.machine.has_widening_multiply(ty.bits()) {
            return None;
        }
        self.idioms.insert(Idiom::WideningMultiply);
        let [a, b] = [left, right].map(|factor| self.integer_as(factor, ty, part / 2));
        let wide = Ty::integer(ty.is_signed(), ty.bits() * 2);
        Some(self.code.vector(Inst::WideningMul(half(part), a, b), wide))
    }

    fn choice(&mut self, condition: Value, a: Value, b: Value, part: u32) -> Reg {
        let ty = self.graph.ty(a);
        if self.machine.has(Capability::MinMaxSelect)
            && ty.is_float()
            && let Op::Compare(Compare::Lt, low, high) = self.graph[condition].op
            && ([low, high] == [a, b] || [low, high] == [b, a])
        {
            let inst = if low == a { Inst::Lesser } else { Inst::Greater };
            let inst = inst(self.number(a, part), self.number(b, part));
            return self.code.vector(inst, ty);
        }
        let (mask, otherwise) = (self.mask(condition, ty.bits(), part), self.number(b, part));
        self.update_where(mask, a, self.incremented(a) == Some(b), otherwise, part)
    }

    /// The integer that `value` is one more than.
    pub(super) fn incremented(&self, value: Value) -> Option<Value> {
        let Op::Binary(Binary::Add, base, step) = self.graph[value].op else { return None };
        (self.graph.integer_constant(step) == Some(1)).then_some(base)
    }

    /// `new` in the lanes of `mask`, else `current`. If it `counts`, `new` is `current + 1`.
    pub(super) fn update_where(
        &mut self,
        mask: Reg,
        new: Value,
        counts: bool,
        current: Reg,
        part: u32,
    ) -> Reg {
        if counts {
            return self.increment(current, mask);
        }
        let new = self.any_value(new, self.code.reg_ty(mask).bits(), part);
        self.code.select(mask, new, current)
    }

    /// Adds 1 in the lanes of a mask.
    pub(super) fn increment(&mut self, integer: Reg, mask: Reg) -> Reg {
        let ty = self.code.ty(integer);
        if self.machine.is_scalable() {
            let one = self.code.constant(ty, 1);
            let sum = self.code.binary(Binary::Add, integer, one);
            self.code.select(mask, sum, integer)
        } else {
            let minus_one = self.code.emit(Inst::MaskBits(mask), RegTy::Vector(ty));
            self.code.binary(Binary::Sub, integer, minus_one)
        }
    }
}
