//! The emitter for SVE and streaming SVE.
//!
//! Stable Rust cannot hold a scalable vector, so a program becomes one `asm!` block, in three
//! stages: `select` chooses `machine` instructions, `allocate` gives them registers, and `print`
//! writes the text. The code is right at every vector length from 128 to 2048 bits.

mod allocate;
mod check;
mod machine;
mod print;
mod select;
#[cfg(test)]
mod tests;
mod work;

use machine::{Inst, MAIN_HEAT, Offset, Operand, Place, Placed};

use crate::cost::Work;
use crate::target::CoreKind;
use crate::vector::Program;

/// A program in assembly, and what the planner may want to know about it.
#[derive(Clone, Debug)]
pub struct Emitted {
    /// The `run` function.
    pub source: String,
    /// How many instructions in the main loop exist only because registers ran out.
    pub spills: usize,
    /// One step of the main loop, on each kind of core.
    pub(crate) steps: [Work; CoreKind::ALL.len()],
    /// Whether it gains from an instruction that the target's parent lacks.
    pub uses_own_instructions: bool,
}

/// The `run` function of a program for a scalable target.
pub fn function(program: &Program) -> String {
    emit(program).expect("the program is legal in streaming mode").source
}

/// As [`function`], or `None` if the target is a streaming one and the program needs a gather or
/// a scatter.
pub fn emit(program: &Program) -> Option<Emitted> {
    let mut code = select::select(program);
    if program.target.is_streaming() && code.insts.iter().any(is_gather_or_scatter) {
        return None;
    }
    allocate::commute(&mut code);
    let placed = allocate::allocate(&code);
    let source = print::function(program, &placed);
    if cfg!(any(test, feature = "verify"))
        && let Err(fault) =
            check::allocation(&code, &placed).and_then(|()| check::clobbers(&source))
    {
        panic!("after register allocation: {fault}\n{source}");
    }
    Some(Emitted {
        source,
        spills: placed.iter().filter(|placed| is_spill_in_main_loop(placed)).count(),
        steps: CoreKind::ALL.map(|kind| work::of_main_loop(&placed, kind.core(program.target))),
        uses_own_instructions: code.insts.iter().any(|inst| inst.op.target() == program.target),
    })
}

fn is_gather_or_scatter(inst: &Inst) -> bool {
    matches!(
        inst.operands.last(),
        Some(Operand::Address(_, Offset::Words(..) | Offset::Doublewords(..)))
    )
}

fn is_spill_in_main_loop(Placed { inst, origin }: &Placed) -> bool {
    let is_move = matches!(inst.as_copy(), Some((Place::Register(..), Place::Register(..))));
    origin.is_none() && inst.heat >= MAIN_HEAT && !is_move
}
