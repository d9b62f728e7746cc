//! What selection needs to know about a program's registers before it reaches their uses.

use crate::ir::{Binary, Unary};
use crate::vector::{Inst, Program, Reg, RegTy, Stmt};

/// Calls `visit` with each statement, those of inner loops included.
pub fn walk<'a>(stmts: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in stmts {
        visit(stmt);
        if let Stmt::Loop { body, .. } = stmt {
            walk(body, visit);
        }
    }
}

/// Whether every register that an instruction reads passes the test.
pub fn all_operands(inst: &Inst, test: impl Fn(Reg) -> bool) -> bool {
    let mut passes = true;
    inst.visit_operands(&mut |reg| passes &= test(reg));
    passes
}

/// One register's part in the program.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub uses: usize,
    /// Whether it changes after its definition.
    pub is_assigned: bool,
    /// Whether a lane may be a signalling NaN.
    pub may_signal: bool,
    /// Whether its lanes are all alike.
    pub is_uniform: bool,
}

/// The facts of each register.
pub fn gather(program: &Program) -> Vec<Facts> {
    let mut stmts = Vec::new();
    let stages = program.stages.iter().flat_map(|stage| [&stage.enter, &stage.body, &stage.leave]);
    for section in [&program.setup].into_iter().chain(stages).chain([&program.finish]) {
        walk(section, &mut |stmt| stmts.push(stmt));
    }

    let mut facts = vec![Facts::default(); program.registers.len()];
    program.results.iter().for_each(|(reg, _)| facts[reg.0].uses += 1);
    for stmt in &stmts {
        stmt.visit_operands(&mut |reg| facts[reg.0].uses += 1);
        if let Stmt::Assign(reg, _) | Stmt::FoldInOrder { total: reg, .. } = stmt {
            facts[reg.0].is_assigned = true;
        }
    }
    for stmt in &stmts {
        if let Stmt::Let(reg, inst) = stmt {
            facts[reg.0].is_uniform = !facts[reg.0].is_assigned
                && !varies_by_lane(inst)
                && all_operands(inst, |operand| facts[operand.0].is_uniform);
        }
    }
    while spread_signalling(program, &stmts, &mut facts) {}
    facts
}

/// Whether a lane's result depends on where the lane is.
pub fn varies_by_lane(inst: &Inst) -> bool {
    use Inst::*;
    matches!(inst, LaneNumbers(_) | Active(_) | Load(_) | ShiftIn(..) | Before(_))
}

/// Returns whether it found more registers that may hold a signalling NaN.
fn spread_signalling(program: &Program, stmts: &[&Stmt], facts: &mut [Facts]) -> bool {
    let is_float =
        |reg: Reg| matches!(program.registers[reg.0], RegTy::Vector(ty) if ty.is_float());
    let mut found = false;
    for stmt in stmts {
        let signals = |reg: &Reg| facts[reg.0].may_signal;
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
            found |= !std::mem::replace(&mut facts[reg.0].may_signal, true);
        }
    }
    found
}
