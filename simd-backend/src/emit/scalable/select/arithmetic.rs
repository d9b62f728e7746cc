//! Lane operations that keep their width.

use super::builder::lanes;
use super::constants::{is_bitmask, replicate, signed};
use super::{Selector, by_sign, by_type};
use crate::emit::scalable::machine::{Op, Operand, Size, Var};
use crate::ir::{Binary, Ty, Unary};
use crate::vector::{Inst, Reg};

use Op::*;

/// The mnemonic of an operation, if one instruction does it.
fn mnemonic(op: Binary, ty: Ty) -> Option<Op> {
    Some(match op {
        Binary::Add => by_type(ty, Fadd, Add, Add),
        Binary::Sub => by_type(ty, Fsub, Sub, Sub),
        Binary::Mul => by_type(ty, Fmul, Mul, Mul),
        Binary::Div => by_type(ty, Fdiv, Sdiv, Udiv),
        Binary::Min => by_type(ty, Fminnm, Smin, Umin),
        Binary::Max => by_type(ty, Fmaxnm, Smax, Umax),
        Binary::And => And,
        Binary::Or => Orr,
        Binary::Xor => Eor,
        Binary::Shl => Lsl,
        Binary::Shr => by_sign(ty, Asr, Lsr),
        Binary::SaturatingAdd => by_sign(ty, Sqadd, Uqadd),
        Binary::SaturatingSub => by_sign(ty, Sqsub, Uqsub),
        Binary::AbsDiff => by_sign(ty, Sabd, Uabd),
        Binary::MulHigh => by_sign(ty, Smulh, Umulh),
        Binary::RoundingAverage => by_sign(ty, Srhadd, Urhadd),
        Binary::CopySign | Binary::RoundingShr => return None,
    })
}

/// The operand of `op zdn, zdn, #constant`, if there is such a form.
fn immediate(op: Op, size: Size, bits: u64) -> Option<Operand> {
    match op {
        Add | Sub | Uqadd | Uqsub | Umin | Umax if bits < 256 => {
            Some(Operand::Integer(bits as i64))
        }
        Mul | Smin | Smax => {
            i8::try_from(signed(bits, size)).ok().map(|n| Operand::Integer(n.into()))
        }
        And | Orr | Eor if is_bitmask(replicate(bits, size)) => Some(Operand::Bits(bits)),
        _ => None,
    }
}

/// Whether `a op bits` is `a`.
fn is_identity(op: Binary, ty: Ty, bits: u64) -> bool {
    match op {
        Binary::Add if ty.is_float() => bits == ty.sign_bit(),
        Binary::Add | Binary::Sub | Binary::Or | Binary::Xor => bits == 0,
        _ => false,
    }
}

fn commutes(op: Binary) -> bool {
    use Binary::*;
    matches!(op, Add | Mul | Min | Max | And | Or | Xor | AbsDiff | MulHigh)
}

/// The orders in which the operands of `op` may be taken.
fn orders(op: Binary, a: Reg, b: Reg) -> impl Iterator<Item = (Reg, Reg)> {
    [(a, b), (b, a)].into_iter().take(if commutes(op) { 2 } else { 1 })
}

impl Selector<'_> {
    pub(super) fn unary(&mut self, op: Unary, a: Reg) -> Var {
        let (ty, size) = (self.ty(a), self.size(a));
        if let (Unary::Abs, Some(&Inst::Binary(Binary::Sub, x, y))) = (op, self.fusable(a))
            && ty.is_float()
        {
            return self.asm.predicated(Fabd, size, None, self.var(x), self.var(y));
        }
        let op = match op {
            Unary::Neg => by_type(ty, Fneg, Neg, Neg),
            Unary::Abs => by_type(ty, Fabs, Abs, Abs),
            Unary::Not => Not,
            Unary::Sqrt => Fsqrt,
            Unary::Floor => Frintm,
            Unary::Ceil => Frintp,
            Unary::Trunc => Frintz,
            Unary::Round => Frinta,
            Unary::RoundEven => Frintn,
            Unary::CountOnes => Cnt,
            Unary::LeadingZeros => Clz,
            Unary::SwapBytes => Revb,
        };
        self.asm.unary(op, size, size, self.var(a))
    }

    /// `op` on every lane, in the form that spares its operands if there is one.
    pub(super) fn apply(&mut self, op: Op, size: Size, a: Var, b: Var) -> Var {
        match op {
            And | Orr | Eor | Bic => self.asm.plain(op, Size::D, &[a, b]),
            _ if self.has_three_operands(op) => self.asm.plain(op, size, &[a, b]),
            _ => self.asm.predicated(op, size, None, a, b),
        }
    }

    fn has_three_operands(&self, op: Op) -> bool {
        matches!(op, Add | Sub | Fadd | Fsub | Fmul | Sqadd | Uqadd | Sqsub | Uqsub)
            || matches!(op, And | Orr | Eor)
            || self.has_sve2() && matches!(op, Mul | Smulh | Umulh)
    }

    /// `a op bits`. An immediate overwrites `a`, which costs a copy unless that is its last use.
    pub(super) fn apply_constant(
        &mut self,
        op: Op,
        size: Size,
        a: Var,
        bits: u64,
        is_last_use: bool,
    ) -> Var {
        match immediate(op, size, bits).filter(|_| is_last_use || !self.has_three_operands(op)) {
            Some(immediate) => self.asm.onto(op, size, a, vec![Operand::Again, immediate]),
            None => {
                let constant = self.asm.splat(bits, size);
                self.apply(op, size, a, constant)
            }
        }
    }

    pub(super) fn binary(&mut self, op: Binary, a: Reg, b: Reg) -> Var {
        let (ty, size) = (self.ty(a), self.size(a));
        if let Some(fused) = orders(op, a, b).find_map(|(a, b)| self.fused(op, a, b)) {
            return fused;
        }
        let (x, y) = (self.var(a), self.var(b));
        match (op, mnemonic(op, ty), self.constant(b)) {
            (Binary::Shl | Binary::Shr | Binary::RoundingShr, _, Some(amount))
                if (1..ty.bits().into()).contains(&amount) =>
            {
                self.shift_by(op, a, amount as u32)
            }
            (Binary::RoundingAverage, ..) if !self.has_sve2() => {
                // (a | b) - ((a ^ b) >> 1)
                let (either, one) = (self.apply(Orr, size, x, y), self.apply(Eor, size, x, y));
                let half = self.asm.shift(by_sign(ty, Asr, Lsr), size, one, 1);
                self.apply(Sub, size, either, half)
            }
            (Binary::CopySign, ..) => self.copy_sign(ty, x, y),
            (_, Some(op), Some(bits)) => {
                self.apply_constant(op, size, x, bits, self.roles[a.0].uses == 1)
            }
            (_, Some(op), None) => self.apply(op, size, x, y),
            (_, None, _) => unreachable!("a rounding shift is by a constant"),
        }
    }

    /// `a op b` in one instruction with what defines `b`.
    fn fused(&mut self, op: Binary, a: Reg, b: Reg) -> Option<Var> {
        let (ty, size, x) = (self.ty(a), self.size(a), self.var(a));
        Some(match (op, self.fusable(self.before_sign_change(b))?) {
            (_, &Inst::Select(mask, value, otherwise))
                if self.constant(otherwise).is_some_and(|bits| is_identity(op, ty, bits)) =>
            {
                self.merged(op, a, value, self.var(mask))?
            }
            _ if ty.is_float() => return None,
            (Binary::Add | Binary::Sub, &Inst::MaskBits(mask)) => {
                let ones = self.asm.splat(u64::MAX, size);
                self.asm.predicated(mnemonic(op, ty)?, size, Some(self.var(mask)), x, ones)
            }
            (Binary::Add | Binary::Sub, &Inst::Binary(Binary::Mul, m, n)) => {
                let op = if op == Binary::Add { Mla } else { Mls };
                self.asm.multiply_add(op, size, None, [self.var(m), self.var(n), x])
            }
            (Binary::And, &Inst::Unary(Unary::Not, y)) => self.apply(Bic, size, x, self.var(y)),
            (Binary::Add, &Inst::ShiftBy(Binary::Shr, y, amount))
                if self.has_sve2() && self.roles[a.0].uses == 1 && !self.roles[a.0].is_assigned =>
            {
                let operands = vec![lanes(self.var(y), size), Operand::Integer(amount.into())];
                self.asm.onto(by_sign(self.ty(y), Ssra, Usra), size, x, operands)
            }
            (_, inst) => self.widening_arithmetic(op, a, inst)?,
        })
    }

    /// `if mask { a op b } else { a }`, if one instruction does it.
    fn merged(&mut self, op: Binary, a: Reg, b: Reg, mask: Var) -> Option<Var> {
        let (ty, size) = (self.ty(a), self.size(a));
        let needs_sve2 =
            matches!(op, Binary::SaturatingAdd | Binary::SaturatingSub | Binary::RoundingAverage);
        if needs_sve2 && !self.has_sve2() {
            return None;
        }
        if let (Binary::Add, Some(&Inst::Binary(Binary::Mul, m, n))) = (op, self.fusable(b))
            && ty.is_integer()
        {
            return Some(self.multiply_add(m, n, a, Some(mask)));
        }
        let y = self.var(b);
        Some(self.asm.predicated(mnemonic(op, ty)?, size, Some(mask), self.var(a), y))
    }

    /// `if mask { changed } else { kept }`, if `changed` is one instruction applied to `kept`.
    pub(super) fn merged_into(&mut self, kept: Reg, changed: Reg, mask: Var) -> Option<Var> {
        match *self.fusable(changed)? {
            Inst::Binary(op, a, b) => {
                let (_, other) = orders(op, a, b).find(|&(first, _)| first == kept)?;
                self.merged(op, kept, other, mask)
            }
            Inst::MulAdd(a, b, c) if c == kept => Some(self.multiply_add(a, b, c, Some(mask))),
            _ => None,
        }
    }

    fn copy_sign(&mut self, ty: Ty, magnitude: Var, sign: Var) -> Var {
        let size = Size::of(ty.bits());
        if self.has_sve2() {
            let keep = self.asm.splat(!ty.sign_bit(), size);
            let operands = vec![Operand::Again, lanes(sign, Size::D), lanes(keep, Size::D)];
            return self.asm.onto(Bsl, Size::D, magnitude, operands);
        }
        let magnitude = self.apply_constant(And, size, magnitude, ty.sign_bit() - 1, false);
        let sign = self.apply_constant(And, size, sign, ty.sign_bit(), false);
        self.apply(Orr, size, magnitude, sign)
    }

    pub(super) fn shift_by(&mut self, op: Binary, a: Reg, amount: u32) -> Var {
        let (ty, size, x) = (self.ty(a), self.size(a), self.var(a));
        let right = by_sign(ty, Asr, Lsr);
        match op {
            Binary::Shl => self.asm.shift(Lsl, size, x, amount),
            Binary::Shr => self.asm.shift(right, size, x, amount),
            _ if self.has_sve2() => {
                let operands =
                    vec![self.asm.merging(None), Operand::Again, Operand::Integer(amount.into())];
                self.asm.onto(by_sign(ty, Srshr, Urshr), size, x, operands)
            }
            _ => {
                // Halving `t = a >> (amount - 1)` and rounding up is `t - (t >> 1)`.
                let twice =
                    if amount == 1 { x } else { self.asm.shift(right, size, x, amount - 1) };
                let floor = self.asm.shift(right, size, x, amount);
                self.apply(Sub, size, twice, floor)
            }
        }
    }

    /// `a * b + c`, and `c` outside the mask.
    pub(super) fn multiply_add(&mut self, a: Reg, b: Reg, c: Reg, mask: Option<Var>) -> Var {
        let signed = |reg: Reg| match self.definition(reg) {
            Some(&Inst::Unary(Unary::Neg, positive)) => (true, self.var(positive)),
            _ => (false, self.var(reg)),
        };
        let (is_float, (minus_a, x), (minus_b, y)) = (self.ty(a).is_float(), signed(a), signed(b));
        let (minus_c, z) =
            if is_float && mask.is_none() { signed(c) } else { (false, self.var(c)) };
        let op = match (is_float, minus_a != minus_b, minus_c) {
            (false, false, _) => Mla,
            (false, true, _) => Mls,
            (true, false, false) => Fmla,
            (true, true, false) => Fmls,
            (true, false, true) => Fnmls,
            (true, true, true) => Fnmla,
        };
        self.asm.multiply_add(op, self.size(a), mask, [x, y, z])
    }
}
