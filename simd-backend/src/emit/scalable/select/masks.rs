//! Comparisons, the logic of masks, and choices by them.

use super::builder::{lanes, whole};
use super::constants::signed;
use super::{Selector, by_type};
use crate::emit::scalable::machine::{Op, Operand, Size, Var, View};
use crate::ir::{Binary, Compare, Ty, Unary};
use crate::vector::{Extent, Half, Inst, Reg};

use Op::*;

/// The mnemonics for the operands in their order, and swapped.
fn mnemonics(op: Compare, ty: Ty) -> [Op; 2] {
    match op {
        Compare::Eq => [by_type(ty, Fcmeq, Cmpeq, Cmpeq); 2],
        Compare::Ne => [by_type(ty, Fcmne, Cmpne, Cmpne); 2],
        Compare::Lt => by_type(ty, [Fcmlt, Fcmgt], [Cmplt, Cmpgt], [Cmplo, Cmphi]),
        Compare::Le => by_type(ty, [Fcmle, Fcmge], [Cmple, Cmpge], [Cmpls, Cmphs]),
    }
}

fn immediate(op: Compare, ty: Ty, bits: u64) -> Option<Operand> {
    if ty.is_float() {
        (bits & !ty.sign_bit() == 0).then_some(Operand::Float(0))
    } else if ty.is_signed() || matches!(op, Compare::Eq | Compare::Ne) {
        let value = signed(bits, Size::of(ty.bits()));
        (-16..16).contains(&value).then_some(Operand::Integer(value))
    } else {
        (bits < 128).then_some(Operand::Integer(bits as i64))
    }
}

impl Selector<'_> {
    /// The lanes of `within` in which the comparison holds.
    pub(super) fn compare(&mut self, op: Compare, a: Reg, b: Reg, within: Option<Var>) -> Var {
        let (ty, size) = (self.ty(a), self.size(a));
        let [forwards, backwards] = mnemonics(op, ty);
        let as_immediate = |reg| immediate(op, ty, self.constant(reg)?);
        let (op, left, right) = match (as_immediate(a), as_immediate(b)) {
            (_, Some(right)) => (forwards, a, right),
            (Some(right), _) => (backwards, b, right),
            _ => (forwards, a, lanes(self.var(b), size)),
        };
        let guard = self.asm.guard(within, View::Zeroing);
        self.asm.predicate(op, size, vec![guard, lanes(self.var(left), size), right])
    }

    /// The lanes below the count, from the step's iteration `first` on. All widths unpack one
    /// predicate of the whole step, which is quicker than comparing for each.
    pub(super) fn active(&mut self, first: i64, size: Size) -> Var {
        let step = self.stage.as_ref().map_or(0, |stage| stage.step.0.into());
        if size > Size::B && size.lanes() < step && first % size.lanes() == 0 {
            let into_pair = first % size.narrower().lanes();
            let pair = self.active(first - into_pair, size.narrower());
            let half = if into_pair == 0 { Half::Low } else { Half::High };
            return self.unpack(half, pair, size.narrower(), false);
        }
        let done = self.read_done();
        let from = self.asm.plus_scaled(done, first);
        self.asm.predicate(Whilelo, size, vec![whole(from), whole(self.count)])
    }

    pub(super) fn nonzero(&mut self, vector: Var, size: Size) -> Var {
        let guard = self.asm.guard(None, View::Zeroing);
        self.asm.predicate(Cmpne, size, vec![guard, lanes(vector, size), Operand::Integer(0)])
    }

    pub(super) fn mask_bits(&mut self, mask: Reg) -> Var {
        let operands = vec![Operand::Reg(self.var(mask), View::Zeroing), Operand::Integer(-1)];
        self.asm.vector(Mov, self.size(mask), operands)
    }

    pub(super) fn mask_logic(&mut self, op: Binary, a: Reg, b: Reg) -> Var {
        for (a, b) in [(a, b), (b, a)].into_iter().filter(|_| op == Binary::And) {
            match self.fusable(b) {
                Some(&Inst::Compare(op, x, y)) => return self.compare(op, x, y, Some(self.var(a))),
                Some(&Inst::Unary(Unary::Not, b)) => {
                    return self.asm.logic(Bic, Size::B, &[self.var(a), self.var(b)]);
                }
                _ => {}
            }
        }
        let op = match op {
            Binary::And => And,
            Binary::Or => Orr,
            Binary::Xor => Eor,
            _ => unreachable!("masks have no {op:?}"),
        };
        self.asm.logic(op, Size::B, &[self.var(a), self.var(b)])
    }

    /// Whether a register is zero outside the mask.
    fn is_zero_outside(&self, reg: Reg, mask: Reg) -> bool {
        matches!(self.definition(reg), Some(Inst::Load(load)) if load.extent == Extent::Masked(mask))
    }

    /// The instruction for `if mask { bound } else { x }` where that clamps a float and keeps a NaN.
    /// A bound of zero would lose the sign of a zero.
    fn clamping(&self, mask: Reg, bound: Reg, x: Reg) -> Option<Op> {
        let ty = self.ty(x);
        self.constant(bound).filter(|&bits| ty.is_float() && ty.float_value(bits).abs() > 0.0)?;
        match *self.definition(mask)? {
            Inst::Compare(Compare::Lt | Compare::Le, a, b) if (a, b) == (bound, x) => Some(Fmin),
            Inst::Compare(Compare::Lt | Compare::Le, a, b) if (a, b) == (x, bound) => Some(Fmax),
            _ => None,
        }
    }

    /// `if mask { a } else { b }`
    pub(super) fn choose(&mut self, mask: Reg, a: Reg, b: Reg) -> Var {
        if self.constant(b) == Some(0) && self.is_zero_outside(a, mask) {
            return self.var(a);
        }
        if let Some(op) = self.clamping(mask, a, b) {
            return self.apply(op, self.size(a), self.var(b), self.var(a));
        }
        if let Some(merged) = self.merged_into(b, a, self.var(mask)) {
            return merged;
        }
        if let Some(&Inst::Unary(Unary::Not, opposite)) = self.definition(mask) {
            return self.choose(opposite, b, a);
        }
        let size = self.size(a);
        let operands =
            vec![whole(self.var(mask)), lanes(self.var(a), size), lanes(self.var(b), size)];
        self.asm.vector(Sel, size, operands)
    }
}
