//! Removes what nothing reads, variables that only feed themselves included.

use crate::vector::{Program, Reg, Stmt};

pub(super) fn remove_dead_code(program: &mut Program) {
    let count = program.registers.len();
    let mut pending: Vec<Reg> = program.results.iter().map(|&(reg, _)| reg).collect();
    let mut writers = vec![Vec::new(); count];
    let stages = program.stages.iter().flat_map(|stage| [&stage.enter, &stage.body, &stage.leave]);
    for block in stages.chain([&program.setup, &program.finish]) {
        find_writers(block, &mut writers, &mut pending);
    }

    let mut is_live = vec![false; count];
    while let Some(reg) = pending.pop() {
        if !std::mem::replace(&mut is_live[reg.0], true) {
            for writer in &writers[reg.0] {
                writer.visit_operands(&mut |operand| pending.push(operand));
            }
        }
    }

    let stages = program.stages.iter_mut();
    let stages = stages.flat_map(|stage| [&mut stage.enter, &mut stage.body, &mut stage.leave]);
    stages
        .chain([&mut program.setup, &mut program.finish])
        .for_each(|block| sweep(block, &is_live));
}

/// The registers whose value is all that a statement is for. With none, it has an effect.
fn written(stmt: &Stmt) -> &[Reg] {
    match stmt {
        Stmt::Assign(to, _) => std::slice::from_ref(to),
        _ => stmt.defined(),
    }
}

fn find_writers<'a>(block: &'a [Stmt], writers: &mut [Vec<&'a Stmt>], needed: &mut Vec<Reg>) {
    for stmt in block {
        match (stmt, written(stmt)) {
            (Stmt::Loop { body, .. }, _) => find_writers(body, writers, needed),
            (_, []) => stmt.visit_operands(&mut |operand| needed.push(operand)),
            (_, regs) => regs.iter().for_each(|reg| writers[reg.0].push(stmt)),
        }
    }
}

fn sweep(block: &mut Vec<Stmt>, is_live: &[bool]) {
    block.retain_mut(|stmt| {
        if let Stmt::Loop { body, .. } = stmt {
            sweep(body, is_live);
        }
        let regs = written(stmt);
        regs.is_empty() || regs.iter().any(|reg| is_live[reg.0])
    });
}
