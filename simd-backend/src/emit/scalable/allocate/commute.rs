//! Turns destructive instructions round, so that they overwrite a value that is no longer needed.

use super::liveness;
use crate::emit::scalable::machine::{Code, Operand, Var, View};

pub fn commute(code: &mut Code) {
    let lives = liveness::lives(code);
    let mut writes = vec![0; code.classes.len()];
    code.insts.iter().for_each(|inst| inst.each_result(|var| writes[var.0] += 1));

    for (index, inst) in code.insts.iter_mut().enumerate() {
        // A variable that is written again is probably where the result is going.
        let merit = |var: Var| match lives[var.0].contains(2 * index + 2) {
            true => 0,
            false => writes[var.0],
        };
        let (Some(tied), [_, Operand::Guard(_, View::AllTrue), first, Operand::Reg(last, _)]) =
            (&mut inst.tied, &mut inst.operands[..])
        else {
            continue;
        };
        let turned = match first {
            Operand::Reg(factor, _) => {
                if merit(*factor) > merit(*last) {
                    std::mem::swap(factor, last);
                }
                inst.op.overwriting_factor()
            }
            _ => inst.op.reversed(),
        };
        if let Some(turned) = turned
            && merit(*last) > merit(*tied)
        {
            inst.op = turned;
            std::mem::swap(tied, last);
        }
    }
}
