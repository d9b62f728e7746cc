//! The emitter for SVE and streaming SVE: a program becomes one `asm!` block.

use crate::vector::Program;

/// A program in assembly, and what the planner may want to know about it.
#[derive(Clone, Debug)]
pub struct Emitted {
    /// The `run` function.
    pub source: String,
    /// How many instructions in loops exist only because registers ran out.
    pub spills: usize,
    /// Whether it gains from an instruction that the target's parent lacks.
    pub uses_own_instructions: bool,
}

/// The `run` function of a program for a scalable target.
pub fn function(program: &Program) -> String {
    emit(program).expect("the program is legal in streaming mode").source
}

/// As [`function`], or `None` if the target is a streaming one and the program needs a gather or
/// a scatter.
pub fn emit(_program: &Program) -> Option<Emitted> {
    unimplemented!("instruction selection")
}
