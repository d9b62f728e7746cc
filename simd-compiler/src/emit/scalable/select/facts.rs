//! What selection needs to know about a program's registers before it reaches their uses.

use crate::ir::{Binary, Unary};
use crate::vector::{Inst, Program, Reg, RegTy, Stmt};

/// Whether every register that an instruction reads passes the test.
pub fn all_operands(inst: &Inst, test: impl Fn(Reg) -> bool) -> bool {
    let mut passes = true;
    inst.visit_operands(&mut |reg| passes &= test(reg));
    passes
}

/// For each register, whether a lane may be a signalling NaN.
pub fn may_signal(program: &Program) -> Vec<bool> {
    let (stmts, mut found) = (program.statements(), vec![false; program.registers.len()]);
    while spread_signalling(program, &stmts, &mut found) {}
    found
}

/// Returns whether it found more registers that may hold a signalling NaN.
fn spread_signalling(program: &Program, stmts: &[&Stmt], signalling: &mut [bool]) -> bool {
    let is_float =
        |reg: Reg| matches!(program.registers[reg.0], RegTy::Vector(ty) if ty.is_float());
    let mut found = false;
    for stmt in stmts {
        let signals = |reg: &Reg| signalling[reg.0];
        let (regs, may_signal) = match stmt {
            Stmt::Let(reg, inst) => {
                let RegTy::Vector(ty) = program.registers[reg.0] else { continue };
                let may_signal = match inst {
                    _ if !ty.is_float() => continue,
                    Inst::Const(bits) => {
                        let quiet_bit = 1 << if ty.bits() == 32 { 22 } else { 51 };
                        ty.float_value(*bits).is_nan() && bits & quiet_bit == 0
                    }
                    Inst::Param(_) | Inst::Load(_) | Inst::Gather(..) | Inst::Bitcast(_) => true,
                    Inst::Copy(a)
                    | Inst::Unary(Unary::Neg | Unary::Abs, a)
                    | Inst::Binary(Binary::CopySign, a, _) => signals(a),
                    Inst::Select(_, a, b) | Inst::ShiftIn(a, b) => signals(a) || signals(b),
                    _ => false,
                };
                (std::slice::from_ref(reg), may_signal)
            }
            Stmt::Assign(reg, value) => (std::slice::from_ref(reg), signals(value)),
            Stmt::LoadRecords(fields, _) => (&fields[..], is_float(fields[0])),
            _ => continue,
        };
        for reg in regs.iter().filter(|_| may_signal) {
            found |= !std::mem::replace(&mut signalling[reg.0], true);
        }
    }
    found
}
