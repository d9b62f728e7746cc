//! Tests from hand-written programs. Every emission also passes through the checkers, and the
//! workspace's differential tests execute the emitter's work.

mod checkers;
mod pressure;
mod snapshots;

use crate::ir::{Binary, ParamId, Signature, Stream, StreamId, Stride, Ty};
use crate::target::Target;
use crate::vector::{Access, Extent, Inst, Lanes, Program, Reg, RegTy, Stage, StageKind, Stmt};

/// Writes a program of one stage.
struct Sketch {
    program: Program,
    stage: Stage,
}

impl Sketch {
    fn new(target: Target, step: u32) -> Self {
        let program = Program {
            target,
            signature: Signature::default(),
            registers: vec![],
            window: None,
            fields: None,
            setup: vec![],
            stages: vec![],
            finish: vec![],
            results: vec![],
        };
        let (enter, body, leave) = Default::default();
        Self {
            program,
            stage: Stage { step: Lanes(step), kind: StageKind::Whole, enter, body, leave },
        }
    }

    fn reg(&mut self, ty: RegTy) -> Reg {
        self.program.registers.push(ty);
        Reg(self.program.registers.len() - 1)
    }

    fn define(&mut self, ty: RegTy, inst: Inst) -> Reg {
        let reg = self.reg(ty);
        self.stage.body.push(Stmt::Let(reg, inst));
        reg
    }

    fn vector(&mut self, ty: Ty, inst: Inst) -> Reg {
        self.define(RegTy::Vector(ty), inst)
    }

    fn binary(&mut self, op: Binary, a: Reg, b: Reg) -> Reg {
        self.define(self.program.registers[a.0], Inst::Binary(op, a, b))
    }

    fn param(&mut self, ty: Ty) -> Reg {
        self.program.signature.params.push(ty);
        self.vector(ty, Inst::Param(ParamId(self.program.signature.params.len() - 1)))
    }

    /// A result that starts from zero and that the body assigns.
    fn total(&mut self, ty: Ty) -> Reg {
        let reg = self.reg(RegTy::Vector(ty));
        self.program.setup.push(Stmt::Let(reg, Inst::Const(0)));
        self.program.results.push((reg, ty));
        reg
    }

    /// The start of a new stream.
    fn stream(&mut self, element: Ty, stride: i64) -> Access {
        let streams = &mut self.program.signature.streams;
        let stride = Stride::Constant(stride);
        streams.push(Stream {
            element,
            stride,
            inner_strides: vec![],
            writable: true,
            gaps: crate::ir::Gaps::Unknown,
        });
        let stream = StreamId(streams.len() - 1);
        Access { stream, offset: 0, first: Lanes(0), extent: Extent::All }
    }

    /// Every register of one step of a new stream.
    fn load(&mut self, ty: Ty) -> Vec<Reg> {
        let access = self.stream(ty, 1);
        let firsts = (0..self.stage.step.0).step_by(128 / ty.bits() as usize);
        firsts
            .map(|first| self.vector(ty, Inst::Load(Access { first: Lanes(first), ..access })))
            .collect()
    }

    fn store(&mut self, ty: Ty, value: Reg, extent: Extent) {
        let access = self.stream(ty, 1);
        self.stage.body.push(Stmt::Store(Access { extent, ..access }, value));
    }

    fn finish(mut self) -> Program {
        self.program.stages.push(self.stage);
        self.program
    }
}

/// The lines of the `asm!` block in a function's source.
fn assembly(source: &str) -> Vec<&str> {
    source.lines().filter_map(|line| line.trim().strip_prefix('"')?.strip_suffix("\",")).collect()
}
