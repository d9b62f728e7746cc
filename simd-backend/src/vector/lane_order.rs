//! Decides where the halves of a register may be any lanes, not just its first and its last.
//!
//! SVE2 widens and narrows best between the even and the odd lanes, and AVX2 within each 128-bit
//! block. Both halves of a step compute the same for their own iterations, so it does not matter
//! which iterations a half holds, unless something at that width depends on a lane's position.

use super::{Access, Extent, Inst, Program, Reg, RegTy, Role, Stage, Stmt, walk};
use crate::ir::{Binary, Stride};

/// Where a register's value comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Outside,
    Body,
    /// An accumulator from outside with terms added, any of which may go to any lane.
    Total,
}

/// The least width from which on nothing in a stage's body depends on positions.
pub fn unordered_from(program: &Program, roles: &[Role], stage: &Stage) -> Option<u32> {
    let Positions { ordered, records } = positions(program, roles, stage);
    let fields = records.iter().map(|(_, fields)| &fields[0]);
    let widest = ordered.iter().chain(fields).map(|reg| program.registers[reg.0].bits()).max();
    // A register with lanes to spare has its iterations in the first of them.
    let is_filled = |bits: u32| stage.step.0 * bits >= program.target.register_bits();
    [16, 32, 64].into_iter().find(|&bits| bits > widest.unwrap_or(8) && is_filled(bits / 2))
}

/// The number and the width of the fields, if only whole records of one layout give the lanes of a stage's body their
/// positions. Then any order will do, provided that all loads and stores keep to it.
pub fn unordered_records(program: &Program, roles: &[Role], stage: &Stage) -> Option<(usize, u32)> {
    let Positions { ordered, records } = positions(program, roles, stage);
    let layout = |&(access, fields): &(Access, &[Reg])| {
        let is_forwards = program.signature.streams[access.stream.0].stride
            == Stride::Constant(fields.len() as i64);
        (is_forwards && access.extent == Extent::All)
            .then_some((fields.len(), program.registers[fields[0].0].bits()))
    };
    let first = layout(records.first()?)?;
    (ordered.is_empty() && records.iter().all(|it| layout(it) == Some(first))).then_some(first)
}

/// What depends on positions in a stage's body.
struct Positions<'a> {
    /// Registers whose lanes must be in the order of their iterations.
    ordered: Vec<Reg>,
    /// The loads and stores of records, with their fields.
    records: Vec<(Access, &'a [Reg])>,
}

fn positions<'a>(program: &Program, roles: &[Role], stage: &'a Stage) -> Positions<'a> {
    let bits = |reg: Reg| program.registers[reg.0].bits();
    let mut origins = vec![Origin::Outside; roles.len()];
    let (mut ordered, mut records) = (Vec::<Reg>::new(), Vec::new());
    walk(&stage.body, &mut |stmt| {
        let mut sources = Vec::new();
        stmt.visit_operands(&mut |reg| sources.push(reg));
        let is_total = |reg: &Reg| match origins[reg.0] {
            Origin::Outside => roles[reg.0].is_assigned,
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
            origins[reg.0] != Origin::Body && !roles[reg.0].is_uniform && Some(reg) != total
        }));
        match stmt {
            Stmt::Let(reg, inst) => {
                origins[reg.0] = if total.is_some() { Origin::Total } else { Origin::Body };
                let regroups = matches!(inst, Inst::Bitcast(a) if bits(*a) != bits(*reg));
                if program.varies_by_lane(inst) || regroups || converts_in_order(program, inst) {
                    ordered.extend(sources.iter().chain([reg]));
                }
            }
            Stmt::Assign(reg, _) if origins[reg.0] == Origin::Outside && total.is_none() => {
                ordered.push(*reg);
            }
            Stmt::LoadRecords(fields, access) | Stmt::StoreRecords(access, fields) => {
                stmt.defined().iter().for_each(|reg| origins[reg.0] = Origin::Body);
                records.push((*access, &fields[..]));
            }
            Stmt::Assign(..) | Stmt::Leave { exact: false, .. } | Stmt::BreakIfNone(_) => {}
            _ => ordered.extend(sources),
        }
    });
    Positions { ordered, records }
}

/// AVX2 converts between float formats only across its blocks.
fn converts_in_order(program: &Program, inst: &Inst) -> bool {
    let is_float =
        |reg: Reg| matches!(program.registers[reg.0], RegTy::Vector(ty) if ty.is_float());
    program.target.has_blocks()
        && match *inst {
            Inst::Widen(_, a) | Inst::Narrow(a, _) => is_float(a),
            _ => matches!(inst, Inst::DecodeF16(..) | Inst::EncodeF16(..)),
        }
}

/// The operand to which an instruction adds.
fn addend(inst: &Inst) -> Option<Reg> {
    match *inst {
        Inst::Accumulate(a, _) | Inst::MulAdd(_, _, a) | Inst::Binary(Binary::Add, a, _) => Some(a),
        _ => None,
    }
}
