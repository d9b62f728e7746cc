//! Decides where the halves of a register may be its even and its odd lanes.
//!
//! SVE2 widens from, and narrows into, the bottom and the top of each pair of lanes. Both halves
//! of a planned step compute the same for their own iterations, so it does not matter which
//! iterations a half holds, unless something at that width depends on a lane's position.

use super::{Selector, facts};
use crate::emit::scalable::machine::Size;
use crate::ir::Binary;
use crate::vector::{Inst, Reg, Stage, Stmt};

/// The least width from which on nothing in the stage's body depends on positions.
pub fn narrowest_width(selector: &Selector, stage: &Stage) -> Option<Size> {
    if !selector.has_sve2() {
        return None;
    }
    let mut definitions = vec![None; selector.program.registers.len()];
    // The registers whose lanes must be in the order of their iterations.
    let mut ordered: Vec<Reg> = Vec::new();
    facts::walk(&stage.body, &mut |stmt| {
        let sources = facts::sources(stmt);
        let total = match stmt {
            Stmt::Let(_, inst) => added_to(selector, inst),
            _ => None,
        };
        // What comes from outside the body was laid out there.
        ordered.extend(sources.iter().filter(|&&reg| {
            definitions[reg.0].is_none() && !selector.facts[reg.0].is_uniform && Some(reg) != total
        }));
        match stmt {
            Stmt::Let(reg, inst) => {
                definitions[reg.0] = Some(inst);
                let regroups =
                    matches!(inst, Inst::Bitcast(a) if selector.size(*a) != selector.size(*reg));
                let reads_total = total.is_some_and(|total| definitions[total.0].is_none())
                    && selector.facts[reg.0].uses > 1;
                if facts::varies_by_lane(inst) || regroups || reads_total {
                    ordered.extend(sources.iter().chain([reg]));
                }
            }
            Stmt::Assign(reg, value) => {
                let total = definitions[value.0].and_then(|inst| added_to(selector, inst));
                if definitions[reg.0].is_none() && total.is_none() {
                    ordered.push(*reg);
                }
            }
            Stmt::LoadRecords(fields, _) => ordered.extend(fields),
            Stmt::Leave { exact: false, .. } | Stmt::BreakIfNone(_) => {}
            _ => ordered.extend(sources),
        }
    });
    let widest = ordered.iter().map(|&reg| selector.size(reg)).max().unwrap_or(Size::B);
    // A register with lanes to spare has its iterations in the first of them.
    let is_free = |size: &Size| *size > widest && size.narrower().lanes() <= stage.step.0.into();
    Size::ALL.into_iter().find(is_free)
}

/// The accumulator to which an instruction adds. Any of its lanes may take any term.
fn added_to(selector: &Selector, inst: &Inst) -> Option<Reg> {
    match *inst {
        Inst::Accumulate(total, _) => Some(total),
        Inst::MulAdd(_, _, total) | Inst::Binary(Binary::Add, total, _) => {
            selector.facts[total.0].is_assigned.then_some(total)
        }
        _ => None,
    }
}

impl Selector<'_> {
    /// Whether the halves that have lanes of this size are even and odd, not first and second.
    pub(super) fn is_interleaved(&self, wide: Size) -> bool {
        self.interleaved_from.is_some_and(|narrowest| wide >= narrowest)
    }
}
