//! Decides where the halves of a register may be its even and its odd lanes.
//!
//! SVE2 widens from, and narrows into, the bottom and the top of each pair of lanes. Both halves
//! of a planned step compute the same for their own iterations, so it does not matter which
//! iterations a half holds, unless something at that width depends on a lane's position.

use super::{Selector, facts};
use crate::emit::scalable::machine::Size;
use crate::ir::Binary;
use crate::vector::{Inst, Reg, Stage, Stmt};

/// Where a register's value comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Outside,
    Body,
    /// An accumulator from outside with terms added, any of which may go to any lane.
    Total,
}

/// The least width from which on nothing in the stage's body depends on positions.
pub fn narrowest_width(selector: &Selector, stage: &Stage) -> Option<Size> {
    if !selector.has_sve2() {
        return None;
    }
    let mut origins = vec![Origin::Outside; selector.program.registers.len()];
    // The registers whose lanes must be in the order of their iterations.
    let mut ordered: Vec<Reg> = Vec::new();
    facts::walk(&stage.body, &mut |stmt| {
        let mut sources = Vec::new();
        stmt.visit_operands(&mut |reg| sources.push(reg));
        let is_total = |reg: &Reg| match origins[reg.0] {
            Origin::Outside => selector.facts[reg.0].is_assigned,
            origin => origin == Origin::Total,
        };
        let total = match *stmt {
            Stmt::Let(_, ref inst) => addend(inst).filter(is_total),
            Stmt::Assign(reg, value) if origins[reg.0] == Origin::Outside => {
                Some(value).filter(|value| origins[value.0] == Origin::Total)
            }
            _ => None,
        };
        // What comes from outside the body was laid out there.
        ordered.extend(sources.iter().filter(|&&reg| {
            origins[reg.0] != Origin::Body
                && !selector.facts[reg.0].is_uniform
                && Some(reg) != total
        }));
        match stmt {
            Stmt::Let(reg, inst) => {
                origins[reg.0] = if total.is_some() { Origin::Total } else { Origin::Body };
                let regroups =
                    matches!(inst, Inst::Bitcast(a) if selector.size(*a) != selector.size(*reg));
                if facts::varies_by_lane(inst) || regroups {
                    ordered.extend(sources.iter().chain([reg]));
                }
            }
            Stmt::Assign(reg, _) if origins[reg.0] == Origin::Outside && total.is_none() => {
                ordered.push(*reg);
            }
            Stmt::LoadRecords(fields, _) => ordered.extend(fields),
            Stmt::Assign(..) | Stmt::Leave { exact: false, .. } | Stmt::BreakIfNone(_) => {}
            _ => ordered.extend(sources),
        }
    });
    let widest = ordered.iter().map(|&reg| selector.size(reg)).max().unwrap_or(Size::B);
    // A register with lanes to spare has its iterations in the first of them.
    let is_free = |size: &Size| *size > widest && size.narrower().lanes() <= stage.step.0.into();
    Size::ALL.into_iter().find(is_free)
}

/// The operand to which an instruction adds.
fn addend(inst: &Inst) -> Option<Reg> {
    match *inst {
        Inst::Accumulate(a, _) | Inst::MulAdd(_, _, a) | Inst::Binary(Binary::Add, a, _) => Some(a),
        _ => None,
    }
}

impl Selector<'_> {
    /// Whether the halves that have lanes of this size are even and odd, not first and second.
    pub(super) fn is_interleaved(&self, wide: Size) -> bool {
        self.interleaved_from.is_some_and(|narrowest| wide >= narrowest)
    }
}
