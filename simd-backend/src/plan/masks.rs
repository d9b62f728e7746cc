//! Lowers `bool`s. Each is computed at one width, and then resized for those who use it.

use super::Planner;
use crate::ir::{Compare, Op, Ty, Value};
use crate::vector::{Inst, Reg, RegTy};

impl Planner<'_> {
    /// One part of a `bool`, as a mask for lanes of this width.
    pub(super) fn mask(&mut self, value: Value, bits: u32, part: u32) -> Reg {
        self.once(value, bits, part, Self::lower_mask)
    }

    fn lower_mask(&mut self, value: Value, bits: u32, part: u32) -> Reg {
        let op = &self.graph[value].op;
        let own = match *op {
            Op::Compare(_, a, _) => self.graph.ty(a).bits(),
            _ => self.facts.mask_bits(value).unwrap_or(bits),
        };
        if own != bits {
            return self.resize(own, bits, part, &|planner, part| planner.mask(value, own, part));
        }
        let inst = match *op {
            Op::Const(truth) => Inst::Const(truth),
            Op::Param(param) => Inst::Param(param),
            Op::Compare(op, a, b) => Inst::Compare(op, self.number(a, part), self.number(b, part)),
            Op::Unary(op, a) => Inst::Unary(op, self.mask(a, bits, part)),
            Op::Binary(op, a, b) => {
                Inst::Binary(op, self.mask(a, bits, part), self.mask(b, bits, part))
            }
            Op::Select(condition, a, b) => {
                let [condition, a, b] = [condition, a, b].map(|mask| self.mask(mask, bits, part));
                return self.code.select(condition, a, b);
            }
            Op::Bitcast(a) => return self.mask(a, bits, part),
            Op::Bit(bitmap, first) => return self.bit(bitmap, first, part),
            Op::Previous { .. } => {
                let previous = self.previous(value, part);
                let zero = self.code.constant(self.code.ty(previous), 0);
                Inst::Compare(Compare::Ne, previous, zero)
            }
            Op::LoopCarried(..) | Op::LoopResult(..) => return self.loop_value(value, part),
            _ => unreachable!("{op:?} is no `bool`"),
        };
        self.code.emit(inst, RegTy::Mask(bits))
    }

    /// 1 in the lanes of a mask and 0 in the others, in an integer type of its width.
    pub(super) fn zero_or_one(&mut self, mask: Reg, ty: Ty) -> Reg {
        let [zero, one] = [0, 1].map(|bits| self.code.constant(ty, bits));
        self.code.select(mask, one, zero)
    }

    /// One part of a value in a vector of this width: a number as it is, a `bool` as 0 or 1.
    pub(super) fn as_vector(&mut self, value: Value, bits: u32, part: u32) -> Reg {
        let reg = self.any_value(value, bits, part);
        match self.code.reg_ty(reg) {
            RegTy::Mask(_) => self.zero_or_one(reg, Ty::integer(false, bits)),
            RegTy::Vector(_) => reg,
        }
    }
}
