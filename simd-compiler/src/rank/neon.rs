//! The instructions that LLVM will choose for a NEON program's main loop.

use super::Unit::{Load, Multiply, Scalar, Shift, Store, Transfer, Vector};
use super::{Pressure, USUAL_ROUNDS, Unit};
use crate::ir::{Binary, SmallFloat, Stride, Ty, Unary};
use crate::target::Capability;
use crate::vector::{Access, Extent, Inst, Program, Reg, RegTy, Role, Stmt, Terms, walk};

/// Thousandths of a cycle for one step of the main stage.
pub fn time(program: &Program) -> u64 {
    let body = &program.main_stage().body;
    let count = program.registers.len();
    let mut pricer = Pricer {
        program,
        roles: program.roles(),
        definitions: vec![None; count],
        absorbed_uses: vec![0; count],
    };
    walk(body, &mut |stmt| {
        if let Stmt::Let(reg, inst) = stmt {
            pricer.definitions[reg.0] = Some(inst);
            pricer.absorb_operands(*reg, inst);
        }
    });
    let mut pressure = pricer.block(body);
    // Each stream has a pointer, and the loop counts and branches.
    pressure.add(one(Scalar), program.signature.streams.len() as u64 + 2);
    pressure.time()
}

fn one(unit: Unit) -> Pressure {
    Pressure::of(&[(unit, 1)])
}

struct Pricer<'a> {
    program: &'a Program,
    roles: Vec<Role>,
    /// Of the registers that the loop defines.
    definitions: Vec<Option<&'a Inst>>,
    /// How many of a register's readers do the work of its definition themselves.
    absorbed_uses: Vec<usize>,
}

impl Pricer<'_> {
    fn ty(&self, reg: Reg) -> Ty {
        match self.program.registers[reg.0] {
            RegTy::Vector(ty) => ty,
            RegTy::Mask(bits) => Ty::integer(false, bits),
        }
    }

    fn lanes(&self, reg: Reg) -> u64 {
        (128 / self.ty(reg).bits()).into()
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

    fn absorb_operands(&mut self, reg: Reg, inst: &Inst) {
        let widens = |inst: &Inst| matches!(inst, Inst::Widen(..));
        let shifts = |inst: &Inst| matches!(inst, Inst::ShiftBy(op, ..) if *op != Binary::Shl);
        let inverts = |inst: &Inst| matches!(inst, Inst::Unary(Unary::Not, _));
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
                        && self.definitions[operand.0].is_some_and(|inst| {
                            shifts(inst)
                                || matches!(
                                    inst,
                                    Inst::WideningMul(..) | Inst::Binary(Binary::Mul, ..)
                                )
                        })
                };
                // The product or the shift adds too.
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

    fn block(&self, block: &[Stmt]) -> Pressure {
        let mut total = Pressure::default();
        block.iter().for_each(|stmt| total.add(self.statement(stmt), 1));
        total
    }

    fn stride(&self, access: &Access) -> Stride {
        self.program.signature.streams[access.stream.0].stride
    }

    fn statement(&self, stmt: &Stmt) -> Pressure {
        match *stmt {
            Stmt::Let(reg, _) if self.absorbed_uses[reg.0] >= self.roles[reg.0].uses => {
                Pressure::default()
            }
            Stmt::Let(reg, ref inst) => self.instruction(reg, inst),
            Stmt::Assign(..) => Pressure::default(),
            Stmt::LoadRecords(ref fields, _) => {
                let count = fields.len() as u64;
                Pressure::of(&[(Load, count), (Vector, if count == 4 { 8 } else { count })])
            }
            Stmt::Store(ref access, reg) => self.store(access, reg),
            Stmt::StoreRecords(ref access, ref fields) => {
                let count = fields.len() as u64;
                if matches!(access.extent, Extent::Masked(_)) {
                    let mut all = Pressure::default();
                    all.add(self.store(access, fields[0]), count);
                    return all;
                }
                Pressure::of(&[(Store, count), (Transfer, if count == 4 { 12 } else { 2 * count })])
            }
            Stmt::Leave { ref masks, .. } | Stmt::BreakIfNone(ref masks) => {
                Pressure::of(&[(Vector, masks.len() as u64), (Transfer, 2), (Scalar, 1)])
            }
            Stmt::FoldInOrder { total, ref inputs, .. } => {
                Pressure::serial(2 * self.lanes(total) * inputs.len() as u64)
            }
            Stmt::Loop { rare: true, ref body, .. } => {
                let test = body.iter().take_while(|stmt| !matches!(stmt, Stmt::BreakIfNone(_)));
                self.block(&body[..=test.count()])
            }
            Stmt::Loop { ref body, .. } => {
                let mut rounds = Pressure::default();
                rounds.add(self.block(body), USUAL_ROUNDS);
                rounds.add(one(Scalar), 3 * USUAL_ROUNDS);
                rounds
            }
        }
    }

    /// A pair of accesses issues as three operations, and seldom fills a cycle's slots. So each
    /// access counts one more.
    fn store(&self, access: &Access, reg: Reg) -> Pressure {
        let lanes = self.lanes(reg);
        match (access.extent, self.stride(access)) {
            (Extent::Masked(_), _) => {
                Pressure::of(&[(Store, lanes), (Transfer, lanes + 2), (Scalar, 4 * lanes)])
            }
            (_, Stride::Constant(1)) => Pressure::of(&[(Store, 1), (Transfer, 1), (Scalar, 1)]),
            (_, Stride::Constant(-1)) => Pressure::of(&[(Store, 1), (Transfer, 2), (Scalar, 1)]),
            _ => Pressure::of(&[(Store, lanes), (Transfer, lanes), (Vector, lanes)]),
        }
    }

    fn instruction(&self, reg: Reg, inst: &Inst) -> Pressure {
        let (ty, lanes) = (self.ty(reg), self.lanes(reg));
        let (is_float, is_wide) = (ty.is_float(), ty.bits() == 64);
        let conversion = if is_wide { 1 } else { 2 };
        let uses: &[(Unit, u64)] = match *inst {
            Inst::Bitcast(_) | Inst::Copy(_) | Inst::MaskBits(_) => &[],
            Inst::Load(ref access) => match self.stride(access) {
                Stride::Constant(0 | 1) => &[(Load, 1), (Scalar, 1)],
                Stride::Constant(-1) => &[(Load, 1), (Scalar, 1), (Transfer, 1)],
                _ => &[(Load, lanes), (Vector, lanes), (Scalar, lanes)],
            },
            Inst::Gather(..) => {
                &[(Transfer, 2 * lanes), (Load, lanes), (Vector, lanes), (Scalar, lanes)]
            }
            Inst::Lookup(_, ..=2, _) => &[(Transfer, 1)],
            Inst::Lookup(_, blocks, _) => {
                &[(Transfer, u64::from(blocks) * 3 / 4), (Vector, u64::from(blocks) / 2 - 2)]
            }
            Inst::Binary(Binary::Div, ..) if !is_float => return Pressure::division(40),
            Inst::Binary(Binary::Div, ..) | Inst::Unary(Unary::Sqrt, _) => {
                return Pressure::division(if is_wide { 14 } else { 10 });
            }
            Inst::Unary(Unary::CountOnes, _) => &[(Vector, u64::from(ty.bits().ilog2()) - 2)],
            Inst::Unary(
                Unary::Floor | Unary::Ceil | Unary::Trunc | Unary::Round | Unary::RoundEven,
                _,
            )
            | Inst::Convert(_)
            | Inst::RoundedConvert(..)
            | Inst::DecodeF16(..) => &[(Multiply, conversion)],
            Inst::EncodeF16(..) => &[(Multiply, 4)],
            Inst::Widen(..) if is_float => &[(Multiply, 1)],
            Inst::Narrow(..) if is_float => &[(Multiply, 2)],
            // The addend is copied if it is needed again.
            Inst::MulAdd(_, _, addend) if is_float => {
                let Role { uses, is_assigned, is_uniform } = self.roles[addend.0];
                &[(Vector, 1 + u64::from(is_uniform || uses > 1 && !is_assigned))]
            }
            _ if is_float => &[(Vector, 1)],
            Inst::Binary(Binary::Mul, ..) | Inst::MulAdd(..) if is_wide => {
                &[(Multiply, 2), (Shift, 1), (Vector, 3)]
            }
            Inst::Binary(Binary::MulHigh, ..) if is_wide => &[(Transfer, 6), (Scalar, 4)],
            Inst::Binary(Binary::MulHigh, ..) => &[(Multiply, 2), (Vector, 1)],
            Inst::Binary(Binary::Min | Binary::Max, ..) if is_wide => &[(Vector, 2)],
            Inst::Binary(Binary::Mul, ..)
            | Inst::MulAdd(..)
            | Inst::WideningMul(..)
            | Inst::FixedPointMul { .. } => &[(Multiply, 1)],
            Inst::Binary(Binary::Shl | Binary::Shr | Binary::RoundingShr, ..)
            | Inst::ShiftBy(..)
            | Inst::Widen(..) => &[(Shift, 1)],
            Inst::Narrow(a, _) => match self.definitions[self.source(a).0] {
                Some(&Inst::ShiftBy(Binary::Shr, _, amount)) if amount == ty.bits() => {
                    &[(Vector, 1)]
                }
                Some(Inst::ShiftBy(Binary::Shr | Binary::RoundingShr, ..)) => &[(Shift, 2)],
                _ => &[(Vector, 1)],
            },
            Inst::SaturatingNarrow(..) => &[(Shift, 2)],
            Inst::Reduce(..) => &[(Shift, 2), (Vector, 2)],
            _ => &[(Vector, 1)],
        };
        match *inst {
            Inst::Accumulate(_, terms) => self.accumulation(terms),
            _ => Pressure::of(uses),
        }
    }

    fn accumulation(&self, terms: Terms) -> Pressure {
        match terms {
            Terms::Sum(_) | Terms::AbsDiffs(..) => one(Shift),
            Terms::SmallFloatProducts { factors: [(SmallFloat::Bf16, _), _], .. }
                if !self.program.target.has(Capability::Bf16MultiplyAdd) =>
            {
                Pressure::of(&[(Vector, 3)])
            }
            Terms::Products(..) | Terms::SmallFloatProducts { .. } => one(Vector),
        }
    }
}
