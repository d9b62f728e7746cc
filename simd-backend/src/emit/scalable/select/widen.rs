//! From half of a register's lanes to lanes of twice the width.

use super::builder::lanes;
use super::{Selector, by_sign};
use crate::emit::scalable::machine::{Class, Op, Operand, Size, Var};
use crate::ir::Binary;
use crate::vector::{Half, Inst, Reg};

use Op::*;

fn by_half(half: Half, [low, high]: [Op; 2]) -> Op {
    if half == Half::Low { low } else { high }
}

impl Selector<'_> {
    /// Whether the halves that have lanes of this size are even and odd, not first and second.
    pub(super) fn is_interleaved(&self, wide: Size) -> bool {
        self.interleaved_from.is_some_and(|narrowest| wide >= narrowest)
    }

    /// The first or the second half of a vector or a predicate, whose lanes have the size `from`.
    pub(super) fn unpack(&mut self, half: Half, var: Var, from: Size, is_signed: bool) -> Var {
        let (ops, from) = match self.asm.class(var) {
            Class::P => ([Punpklo, Punpkhi], Size::B),
            _ if is_signed => ([Sunpklo, Sunpkhi], from),
            _ => ([Uunpklo, Uunpkhi], from),
        };
        self.asm.resizing(by_half(half, ops), from.wider(), from, &[var])
    }

    /// Of integers or a mask.
    pub(super) fn widen(&mut self, half: Half, a: Reg) -> Var {
        let (var, from, is_signed) = (self.var(a), self.size(a), self.ty(a).is_signed());
        if !self.is_interleaved(from.wider()) {
            self.unpack(half, var, from, is_signed)
        } else if is_signed {
            let operands = vec![lanes(var, from), Operand::Integer(0)];
            self.asm.vector(by_half(half, [Sshllb, Sshllt]), from.wider(), operands)
        } else {
            // More pipelines permute than shift.
            let zero = if self.is_mask(a) { self.asm.none() } else { self.asm.zero() };
            self.asm.plain(by_half(half, [Trn1, Trn2]), from, &[var, zero])
        }
    }

    /// Of `f32`, or of the bits of `f16`.
    pub(super) fn widen_float(&mut self, half: Half, a: Reg) -> Var {
        let (var, from) = (self.var(a), self.size(a));
        if self.is_interleaved(from.wider()) {
            return self.asm.unary(by_half(half, [Fcvt, Fcvtlt]), from.wider(), from, var);
        }
        let spread = self.unpack(half, var, from, false);
        self.asm.unary(Fcvt, from.wider(), from, spread)
    }

    pub(super) fn widening_multiply(&mut self, half: Half, a: Reg, b: Reg) -> Var {
        let (ty, from, factors) = (self.ty(a), self.size(a), [self.var(a), self.var(b)]);
        let long = by_sign(ty, [Smullb, Smullt], [Umullb, Umullt]);
        if self.is_interleaved(from.wider()) {
            return self.asm.resizing(by_half(half, long), from.wider(), from, &factors);
        }
        // The two halves share these two instructions.
        let (parts, size) = if self.has_sve2() {
            (long.map(|op| self.asm.resizing(op, from.wider(), from, &factors)), from.wider())
        } else {
            let ops = [Mul, by_sign(ty, Smulh, Umulh)];
            (ops.map(|op| self.apply(op, from, factors[0], factors[1])), from)
        };
        self.asm.plain(by_half(half, [Zip1, Zip2]), size, &parts)
    }

    /// `a op b` in one instruction, where `b` is defined by a widening one.
    pub(super) fn widening_arithmetic(&mut self, op: Binary, a: Reg, b: &Inst) -> Option<Var> {
        let size = self.size(a);
        if !self.is_interleaved(size) {
            return None;
        }
        let from = size.narrower();
        match (op, b) {
            (Binary::Add, &Inst::WideningMul(half, x, y)) => {
                let op = by_half(half, by_sign(self.ty(x), [Smlalb, Smlalt], [Umlalb, Umlalt]));
                Some(self.asm.accumulating(
                    op,
                    size,
                    self.var(a),
                    from,
                    &[self.var(x), self.var(y)],
                ))
            }
            (Binary::Add | Binary::Sub, &Inst::Widen(half, y)) => {
                let ty = self.ty(y);
                if let Some(&Inst::Widen(same_half, x)) = self.fusable(self.before_sign_change(a))
                    && (same_half, self.ty(x)) == (half, ty)
                {
                    let ops = match op {
                        Binary::Add => by_sign(ty, [Saddlb, Saddlt], [Uaddlb, Uaddlt]),
                        _ => by_sign(ty, [Ssublb, Ssublt], [Usublb, Usublt]),
                    };
                    let sources = [self.var(x), self.var(y)];
                    return Some(self.asm.resizing(by_half(half, ops), size, from, &sources));
                }
                let add = by_half(half, by_sign(ty, [Saddwb, Saddwt], [Uaddwb, Uaddwt]));
                let operands = vec![lanes(self.var(a), size), lanes(self.var(y), from)];
                (op == Binary::Add).then(|| self.asm.vector(add, size, operands))
            }
            _ => None,
        }
    }
}
