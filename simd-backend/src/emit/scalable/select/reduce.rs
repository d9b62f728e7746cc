//! Sums of narrow lanes, and combining the lanes of a register.

use super::builder::{lanes, whole};
use super::{Selector, by_sign, by_type};
use crate::emit::scalable::machine::{Class, Condition, Op, Operand, Size, Var, View};
use crate::ir::{Reduce, SmallFloat, Ty};
use crate::target::Capability;
use crate::vector::{Half, Reg, Terms};

use Op::*;

/// A vector of integers.
#[derive(Clone, Copy)]
struct Typed {
    var: Var,
    ty: Ty,
}

impl Typed {
    fn size(self) -> Size {
        Size::of(self.ty.bits())
    }
}

/// The value of FPMR that multiplies these formats and scales the products down.
fn fp8_mode(formats: [SmallFloat; 2], downscale: u8) -> i64 {
    let [first, second] = formats.map(|format| i64::from(format == SmallFloat::E4M3));
    first | second << 3 | i64::from(downscale) << 16
}

impl Selector<'_> {
    fn typed(&self, reg: Reg) -> Typed {
        Typed { var: self.var(reg), ty: self.ty(reg) }
    }

    pub(super) fn accumulate(&mut self, total: Reg, terms: Terms) -> Var {
        let (size, total) = (self.size(total), self.var(total));
        match terms {
            Terms::Sum(a) => self.add_lanes(total, size, self.typed(a)),
            Terms::Products(a, b) => self.add_products(total, size, self.typed(a), self.typed(b)),
            Terms::AbsDiffs(a, b) => {
                let var = self.apply(Uabd, self.size(a), self.var(a), self.var(b));
                self.add_lanes(total, size, Typed { var, ty: self.ty(a) })
            }
            Terms::SmallFloatProducts { factors, downscale, part } => {
                let (formats, vars) = (factors.map(|f| f.0), factors.map(|f| self.var(f.1)));
                self.add_small_floats(total, formats, vars, downscale, part.into())
            }
        }
    }

    fn unpacked(&mut self, half: Half, a: Typed) -> Typed {
        let var = self.unpack(half, a.var, a.size(), a.ty.is_signed());
        Typed { var, ty: Ty::integer(a.ty.is_signed(), 2 * a.ty.bits()) }
    }

    fn add_lanes(&mut self, total: Var, size: Size, a: Typed) -> Var {
        match size.bits() / a.ty.bits() {
            1 => self.apply(Add, size, total, a.var),
            2 if self.has_sve2() => {
                let operands = vec![self.asm.merging(None), lanes(a.var, a.size())];
                self.asm.onto(by_sign(a.ty, Sadalp, Uadalp), size, total, operands)
            }
            2 => {
                let [low, high] = [Half::Low, Half::High].map(|half| self.unpacked(half, a).var);
                let pairs = self.apply(Add, size, low, high);
                self.apply(Add, size, total, pairs)
            }
            _ => {
                let ones = Typed { var: self.asm.splat(1, a.size()), ty: a.ty };
                self.add_products(total, size, a, ones)
            }
        }
    }

    fn add_products(&mut self, total: Var, size: Size, a: Typed, b: Typed) -> Var {
        let (from, factors, dot) = (a.size(), [a.var, b.var], by_sign(a.ty, Sdot, Udot));
        let target = self.program.target;
        match (size.bits() / from.bits(), a.ty == b.ty) {
            (1, _) => self.asm.multiply_add(Mla, size, None, [a.var, b.var, total]),
            (2, true) if target.has(Capability::MultiVector) && from == Size::H => {
                self.asm.accumulating(dot, size, total, from, &factors)
            }
            (2, true) if self.has_sve2() => {
                let ops = by_sign(a.ty, [Smlalb, Smlalt], [Umlalb, Umlalt]);
                ops.into_iter()
                    .fold(total, |sum, op| self.asm.accumulating(op, size, sum, from, &factors))
            }
            (2, _) => [Half::Low, Half::High].into_iter().fold(total, |sum, half| {
                let [a, b] = [a, b].map(|factor| self.unpacked(half, factor));
                self.add_products(sum, size, a, b)
            }),
            (4, true) => self.asm.accumulating(dot, size, total, from, &factors),
            (4, false) if a.ty.is_signed() => self.add_products(total, size, b, a),
            (4, false) if target.is_streaming() && from == Size::B => {
                self.asm.accumulating(Usdot, size, total, from, &factors)
            }
            (4, false) => {
                // With `m` the least signed value, `a + m` is signed, and `ab = (a + m)b - mb`.
                let (least, zero) = (self.asm.splat(a.ty.sign_bit(), from), self.asm.zero());
                let biased = self.apply(Eor, from, a.var, least);
                let excess = self.asm.accumulating(Sdot, size, zero, from, &[least, b.var]);
                let total = self.apply(Sub, size, total, excess);
                self.asm.accumulating(Sdot, size, total, from, &[biased, b.var])
            }
            _ => {
                let zero = self.asm.zero();
                let var = self.add_products(zero, Size::S, a, b);
                let ty = Ty::integer(a.ty.is_signed() || b.ty.is_signed(), 32);
                self.add_lanes(total, size, Typed { var, ty })
            }
        }
    }

    fn add_small_floats(
        &mut self,
        total: Var,
        formats: [SmallFloat; 2],
        factors: [Var; 2],
        downscale: u8,
        part: usize,
    ) -> Var {
        use SmallFloat::{Bf16, E4M3, E5M2, F16};
        let (op, from) = match formats {
            [E4M3 | E5M2, _] => {
                let mode = fp8_mode(formats, downscale);
                if self.fp8_mode.replace(mode) != Some(mode) {
                    let mode = self.asm.integer(mode);
                    self.asm.push(Msr, vec![Operand::Fpmr, whole(mode)]);
                }
                ([Fmlallbb, Fmlallbt, Fmlalltb, Fmlalltt][part], Size::B)
            }
            [F16, F16] if self.has_sve2() => ([Fmlalb, Fmlalt][part], Size::H),
            [Bf16, Bf16] if self.program.target.is_streaming() => {
                ([Bfmlalb, Bfmlalt][part], Size::H)
            }
            _ => {
                let [a, b] =
                    [0, 1].map(|side| self.decode(formats[side], factors[side], part == 1));
                return self.asm.multiply_add(Fmla, Size::S, None, [a, b, total]);
            }
        };
        self.asm.accumulating(op, Size::S, total, from, &factors)
    }

    /// The even or the odd lanes of a 16-bit format, as `f32`.
    fn decode(&mut self, format: SmallFloat, raw: Var, is_odd: bool) -> Var {
        if format == SmallFloat::Bf16 {
            let zero = self.asm.zero();
            return self.asm.plain(if is_odd { Trn2 } else { Trn1 }, Size::H, &[zero, raw]);
        }
        let even = if is_odd { self.asm.plain(Trn2, Size::H, &[raw, raw]) } else { raw };
        self.asm.unary(Fcvt, Size::S, Size::H, even)
    }

    /// Sets the FP8 mode just once, if it never changes.
    pub(super) fn hoist_fp8_mode(&mut self) {
        let mut writes = self.asm.code.insts.iter().filter(|inst| inst.op == Msr);
        if let Some(mut first) = writes.next().cloned()
            && writes.all(|write| write.operands == first.operands)
        {
            first.heat = 0;
            self.asm.code.insts.retain(|inst| inst.op != Msr);
            self.asm.prologue.push(first);
        }
    }

    /// `op` across the lanes, into the first lane of the result.
    fn across(&mut self, op: Op, size: Size, a: Var) -> Var {
        let result = View::Scalar(if op == Uaddv { Size::D } else { size });
        let guard = self.asm.guard(None, View::Whole);
        self.asm.define(op, (Class::Z, result), None, vec![guard, lanes(a, size)])
    }

    pub(super) fn reduce(&mut self, op: Reduce, a: Reg) -> Var {
        let (ty, size, var) = (self.ty(a), self.size(a), self.var(a));
        let first = match op {
            Reduce::Add if ty.is_float() => self.float_sum(ty, var),
            Reduce::Add => self.across(Uaddv, size, var),
            Reduce::And => self.across(Andv, size, var),
            Reduce::Or => self.across(Orv, size, var),
            Reduce::Xor => self.across(Eorv, size, var),
            Reduce::Min | Reduce::Max => {
                let ops = by_type(ty, [Fminnmv, Fmaxnmv], [Sminv, Smaxv], [Uminv, Umaxv]);
                self.across(ops[usize::from(op == Reduce::Max)], size, var)
            }
            Reduce::Mul => {
                let one = self.asm.splat(if ty.is_float() { ty.float_bits(1.0) } else { 1 }, size);
                let product = self.asm.variable(one);
                self.lane_by_lane(by_type(ty, Fmul, Mul, Mul), product, &[a]);
                product
            }
            Reduce::Least | Reduce::Greatest => unreachable!("the planner reduces by Min and Max"),
            Reduce::SaturatingAdd => unreachable!("the planner scans for {op:?}"),
        };
        self.asm.vector(Dup, size, vec![Operand::Reg(first, View::FirstLane(size))])
    }

    fn float_sum(&mut self, ty: Ty, a: Var) -> Var {
        let size = Size::of(ty.bits());
        let sum = self.across(Faddv, size, a);
        if self.program.target.is_streaming() {
            return sum;
        }
        // FADDV pads a length that is no power of two with +0, which would lose a sum of -0. If
        // every lane is negative, so is the sum.
        let common = self.across(Andv, size, a);
        let sign = self.apply_constant(And, size, common, ty.sign_bit(), true);
        self.apply(Orr, size, sum, sign)
    }

    pub(super) fn fold_in_order(&mut self, op: Reduce, total: Reg, inputs: &[Reg]) {
        let (size, total) = (self.size(total), self.var(total));
        match (op, inputs) {
            (Reduce::Add, &[input]) => {
                let (guard, input) =
                    (self.asm.guard(None, View::Whole), lanes(self.var(input), size));
                let operands =
                    vec![Operand::Reg(total, View::Scalar(size)), guard, Operand::Again, input];
                self.asm.update(Fadda, operands, Some(total));
            }
            _ => self.lane_by_lane(if op == Reduce::Add { Fadd } else { Fmul }, total, inputs),
        }
    }

    /// Folds the inputs into the first lane of `total`, by rotating each lane to the front.
    fn lane_by_lane(&mut self, op: Op, total: Var, inputs: &[Reg]) {
        let size = self.size(inputs[0]);
        let rotating: Vec<Var> =
            inputs.iter().map(|&reg| self.asm.variable(self.var(reg))).collect();
        let count = self.asm.scaled(size.lanes());
        let (remaining, top) = (self.asm.variable(count), self.asm.label());
        self.asm.heat += 1;
        self.asm.place(top);
        for input in rotating {
            let folded = self.apply(op, size, total, input);
            self.asm.assign(total, folded);
            let bytes = Operand::Integer((size.bits() / 8).into());
            let operands =
                vec![lanes(input, Size::B), Operand::Again, lanes(input, Size::B), bytes];
            self.asm.update(Ext, operands, Some(input));
        }
        self.count_down(remaining, Operand::Integer(1), Condition::Ne, top);
        self.asm.heat -= 1;
    }
}
