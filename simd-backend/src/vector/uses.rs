//! What holds for a register throughout a program.

use super::{Inst, Program, Stmt};
use crate::ir::Stride;

/// Calls `visit` with each statement, those of inner loops included.
pub fn walk<'a>(stmts: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in stmts {
        visit(stmt);
        if let Stmt::Loop { body, .. } = stmt {
            walk(body, visit);
        }
    }
}

/// One register's part in a program.
#[derive(Clone, Copy, Debug, Default)]
pub struct Role {
    /// How often it is read.
    pub uses: usize,
    /// Whether it changes after its definition.
    pub is_assigned: bool,
    /// Whether its lanes are all alike.
    pub is_uniform: bool,
}

impl Program {
    /// Every statement, in the order of the text.
    pub fn statements(&self) -> Vec<&Stmt> {
        let mut stmts = Vec::new();
        let stages = self.stages.iter().flat_map(|stage| [&stage.enter, &stage.body, &stage.leave]);
        for block in [&self.setup].into_iter().chain(stages).chain([&self.finish]) {
            walk(block, &mut |stmt| stmts.push(stmt));
        }
        stmts
    }

    /// The role of each register.
    pub fn roles(&self) -> Vec<Role> {
        let stmts = self.statements();
        let mut roles = vec![Role::default(); self.registers.len()];
        self.results.iter().for_each(|(reg, _)| roles[reg.0].uses += 1);
        for stmt in &stmts {
            stmt.visit_operands(&mut |reg| roles[reg.0].uses += 1);
            if let Stmt::Assign(reg, _) | Stmt::FoldInOrder { total: reg, .. } = stmt {
                roles[reg.0].is_assigned = true;
            }
        }
        for stmt in stmts {
            if let Stmt::Let(reg, inst) = stmt {
                let mut is_uniform = !roles[reg.0].is_assigned && !self.varies_by_lane(inst);
                inst.visit_operands(&mut |operand| is_uniform &= roles[operand.0].is_uniform);
                roles[reg.0].is_uniform = is_uniform;
            }
        }
        roles
    }

    /// Whether a lane's result depends on where the lane is.
    pub(super) fn varies_by_lane(&self, inst: &Inst) -> bool {
        use Inst::*;
        match inst {
            LoadBits(..) | PackBits(..) | Hold { .. } | Piece(_) => true,
            LoadRows(_) | Pattern(_) | ShuffleBytes(..) => true,
            Load(access) => self.signature.streams[access.stream.0].stride != Stride::Constant(0),
            LoadInterleaved(..) | Permute(..) | Repeat(..) | Shuffle(..) | LastWhere(..) => true,
            _ => matches!(inst, LaneNumbers(_) | Active(_) | ShiftIn(..) | Before(_)),
        }
    }
}
