//! Measures a program's main stage: its time, its registers and its slow parts.

use std::collections::BTreeSet;

use super::Warning;
use super::machine::Machine;
use super::memory::is_record_stride;
use crate::cost;
use crate::ir::{Binary, Stride, Unary};
use crate::target::Capability;
use crate::vector::{Access, Extent, Inst, Program, Reg, RegTy, Stmt};

/// What one step uses.
#[derive(Default)]
pub(super) struct Usage {
    /// Thousandths of a cycle, if nothing waits for an accumulator.
    pub time: u64,
    /// Statements, which the build pays for.
    pub size: u32,
    /// The most float operations that wait for each other in turn.
    pub chain: u32,
    /// The width of the widest lanes.
    pub widest: u32,
    /// Registers that the step reads and never changes.
    pub invariants: u32,
    /// Registers that pass from step to step.
    pub variables: u32,
    /// The most registers of the step's own that are live at once.
    pub temporaries: u32,
    /// How many of those are live across an inner loop, an exit or the stores, so that unrolling
    /// multiplies them.
    pub held: u32,
    /// How many registers a vector of the widest lanes fills.
    pub widest_parts: u32,
    pub has_inner_loop: bool,
    /// Whether it has a rare loop, of which the figures cover only the test.
    pub has_cold_code: bool,
    pub warnings: BTreeSet<Warning>,
}

impl Usage {
    pub fn of(program: &Program, machine: Machine) -> Self {
        let mut meter = Meter {
            program,
            machine,
            usage: Self { widest: 8, ..Self::default() },
            spans: vec![Span::default(); program.registers.len()],
            barriers: Vec::new(),
        };

        meter.block(&program.main_stage().body);
        meter.count_registers();
        let widest_parts = program.main_stage().step.0.div_ceil(machine.lanes(meter.usage.widest));
        Self { time: cost::of_step(program).0, widest_parts, ..meter.usage }
    }
}

/// The statements of a step, numbered from 1, between which a register is live.
#[derive(Clone, Copy, Default)]
struct Span {
    /// 0 if it is defined before the step.
    start: u32,
    end: u32,
    /// The [`Usage::chain`] that ends in it.
    chain: u32,
    is_assigned: bool,
    /// It is a variable's next value, and so shares its register.
    replaces_variable: bool,
}

struct Meter<'a> {
    program: &'a Program,
    machine: Machine,
    usage: Usage,
    spans: Vec<Span>,
    /// Statements that wait for all parts.
    barriers: Vec<u32>,
}

impl Meter<'_> {
    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            self.usage.size += 1;
            let now = self.usage.size;
            let mut before = 0;
            stmt.visit_operands(&mut |reg| {
                self.spans[reg.0].end = now;
                before = before.max(self.spans[reg.0].chain);
            });
            for &reg in stmt.defined() {
                let is_float =
                    matches!(self.program.registers[reg.0], RegTy::Vector(ty) if ty.is_float());
                let chain = before + u32::from(is_float);
                self.usage.chain = self.usage.chain.max(chain);
                self.spans[reg.0] = Span { start: now, end: now, chain, ..Span::default() };
                self.usage.widest = self.usage.widest.max(self.program.registers[reg.0].bits());
            }
            if stmt.defined().is_empty() && !matches!(stmt, Stmt::Assign(..)) {
                self.barriers.push(now);
            }
            self.stmt(stmt);
        }
    }

    fn stmt(&mut self, stmt: &Stmt) {
        self.usage.warnings.extend(self.warning(stmt));
        match stmt {
            Stmt::Assign(to, from) => {
                self.spans[to.0].is_assigned = true;
                self.spans[from.0].replaces_variable = true;
            }
            Stmt::Loop { rare: true, body, .. } => {
                let test = body.iter().take_while(|stmt| !matches!(stmt, Stmt::BreakIfNone(_)));
                self.block(&body[..=test.count()]);
                self.usage.has_cold_code = true;
            }
            Stmt::Loop { body, .. } => {
                self.usage.has_inner_loop = true;
                let start = self.usage.size;
                self.block(body);
                let end = self.usage.size;
                for span in
                    self.spans.iter_mut().filter(|span| span.start < start && span.end > start)
                {
                    span.end = end;
                }
            }
            _ => {}
        }
    }

    fn warning(&self, stmt: &Stmt) -> Option<Warning> {
        let stream = |access: &Access| &self.program.signature.streams[access.stream.0];
        let is_spaced = |access| !matches!(stream(access).stride, Stride::Constant(-1..=1));
        let is_masked_by_lane = |access: &Access| {
            let has_masked_store = self.machine.has(Capability::Predicates)
                || self.machine.target.masks_accesses_of(stream(access).element.bits())
                    && !is_record_stride(stream(access).stride);
            matches!(access.extent, Extent::Masked(_)) && !has_masked_store
        };
        Some(match stmt {
            Stmt::Let(_, Inst::Load(access)) if is_spaced(access) => Warning::Gather,
            Stmt::Let(_, Inst::Gather(..) | Inst::GatherWords(..)) => Warning::Gather,
            Stmt::Let(_, Inst::Binary(Binary::Div, ..) | Inst::Unary(Unary::Sqrt, _)) => {
                Warning::Division
            }
            Stmt::Store(access, _) | Stmt::StoreRecords(access, _) if is_masked_by_lane(access) => {
                Warning::MaskedStore
            }
            Stmt::Store(access, _) if is_spaced(access) => Warning::Scatter,
            Stmt::Scatter(_) => Warning::Scatter,
            Stmt::FoldInOrder { .. } => Warning::OrderedReduction,
            _ => return None,
        })
    }

    fn is_predicate(&self, reg: Reg) -> bool {
        self.machine.target.has_mask_registers()
            && matches!(self.program.registers[reg.0], RegTy::Mask(_))
    }

    fn count_registers(&mut self) {
        let mut changes = vec![0i32; self.usage.size as usize + 2];
        for (index, span) in self.spans.iter().enumerate() {
            if self.is_predicate(Reg(index)) {
                continue;
            }
            match span {
                Span { start: 0, is_assigned: true, .. } => self.usage.variables += 1,
                Span { start: 0, end, .. } => self.usage.invariants += u32::from(*end > 0),
                Span { replaces_variable: true, is_assigned: false, .. } => {}
                Span { start, end, .. } => {
                    changes[*start as usize + 1] += 1;
                    changes[*end as usize + 1] -= 1;
                }
            }
        }
        let live = changes.into_iter().scan(0, |live, change| {
            *live += change;
            Some(*live as u32)
        });
        let live: Vec<u32> = live.collect();
        self.usage.temporaries = live.iter().copied().max().unwrap_or(0);
        self.usage.held = self.barriers.iter().map(|&at| live[at as usize]).max().unwrap_or(0);
    }
}
