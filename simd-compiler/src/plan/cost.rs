//! Measures a program's first stage: its time, its registers and its slow parts.

use std::collections::BTreeSet;

use super::Warning;
use super::machine::Machine;
use super::memory::is_record_stride;
use crate::ir::{Binary, Stride, Unary};
use crate::vector::{Access, Extent, Inst, Program, Reg, RegTy, Stmt};

/// The rounds that an inner loop is taken to run.
const USUAL_ROUNDS: u64 = 8;

/// Operations by the units that run them.
#[derive(Clone, Copy, Default)]
struct Work {
    arithmetic: u64,
    loads: u64,
    stores: u64,
    /// Cycles spent waiting in a fold that keeps its order.
    serial_cycles: u64,
}

/// What one step uses.
#[derive(Default)]
pub(super) struct Usage {
    /// Thousandths of a cycle, if nothing waits for an accumulator.
    pub time: u64,
    /// Statements, which the build pays for.
    pub size: u32,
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
            usage: Self::default(),
            spans: Vec::new(),
            barriers: Vec::new(),
        };
        meter.spans = vec![Span::default(); program.registers.len()];
        let work = meter.block(&program.stages[0].body);
        meter.count_registers();
        let (pipes, load_ports, store_ports) =
            if machine.is_avx2() { (3, 2, 1) } else { (4, 3, 2) };
        // On Arm, the data of a store passes through a vector pipe.
        let arithmetic = work.arithmetic + if machine.is_avx2() { 0 } else { work.stores };
        let limits = [
            (arithmetic, pipes),
            (work.loads, load_ports),
            (work.stores, store_ports),
            (work.serial_cycles, 1),
        ];
        let time = limits.into_iter().map(|(work, rate)| work.saturating_mul(1000) / rate);
        Self { time: time.fold(100, u64::max), ..meter.usage }
    }
}

/// The statements of a step, numbered from 1, between which a register is live.
#[derive(Clone, Copy, Default)]
struct Span {
    /// 0 if it is defined before the step.
    start: u32,
    end: u32,
    is_assigned: bool,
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
    fn block(&mut self, block: &[Stmt]) -> Work {
        let mut work = Work::default();
        for stmt in block {
            self.usage.size += 1;
            let now = self.usage.size;
            stmt.visit_operands(&mut |reg| self.spans[reg.0].end = now);
            for &reg in stmt.defined() {
                self.spans[reg.0] = Span { start: now, end: now, is_assigned: false };
                self.usage.widest = self.usage.widest.max(self.program.registers[reg.0].bits());
            }
            if stmt.defined().is_empty() && !matches!(stmt, Stmt::Assign(..)) {
                self.barriers.push(now);
            }
            self.stmt(stmt, &mut work);
        }
        work
    }

    fn stmt(&mut self, stmt: &Stmt, work: &mut Work) {
        match stmt {
            Stmt::Let(reg, Inst::Load(access)) => {
                work.loads += self.accesses(access, *reg, Warning::Gather)
            }
            Stmt::Let(reg, Inst::Gather(..)) => {
                self.usage.warnings.insert(Warning::Gather);
                work.loads += 2 * self.lanes(*reg);
            }
            Stmt::Let(reg, inst) => work.arithmetic += self.operations(*reg, inst),
            Stmt::Assign(to, _) => self.spans[to.0].is_assigned = true,
            Stmt::LoadRecords(fields, _) => {
                work.loads += fields.len() as u64;
                work.arithmetic += 2 * fields.len() as u64;
            }
            Stmt::Store(access, reg) => work.stores += self.stores(access, *reg, false),
            Stmt::StoreRecords(access, fields) => {
                work.stores += self.stores(access, fields[0], true) * fields.len() as u64;
                work.arithmetic += 2 * fields.len() as u64;
            }
            Stmt::Leave { masks, .. } | Stmt::BreakIfNone(masks) => {
                work.arithmetic += masks.len() as u64 + 1;
            }
            Stmt::FoldInOrder { total, inputs, .. } => {
                self.usage.warnings.insert(Warning::OrderedReduction);
                let latency = if self.machine.is_avx2() { 4 } else { 2 };
                work.serial_cycles += latency * self.lanes(*total) * inputs.len() as u64;
            }
            Stmt::Loop { rare: true, body, .. } => {
                let test = body.iter().take_while(|stmt| !matches!(stmt, Stmt::BreakIfNone(_)));
                work.arithmetic += self.block(&body[..=test.count()]).arithmetic;
                self.usage.has_cold_code = true;
            }
            Stmt::Loop { body, .. } => {
                self.usage.has_inner_loop = true;
                let start = self.usage.size;
                let round = self.block(body);
                let end = self.usage.size;
                for span in
                    self.spans.iter_mut().filter(|span| span.start < start && span.end > start)
                {
                    span.end = end;
                }
                let add = |total: &mut u64, each: u64| {
                    *total = total
                        .saturating_add(each.saturating_mul(USUAL_ROUNDS))
                        .min(u32::MAX.into());
                };
                add(&mut work.arithmetic, round.arithmetic);
                add(&mut work.loads, round.loads);
            }
        }
    }

    fn lanes(&self, reg: Reg) -> u64 {
        self.machine.lanes(self.program.registers[reg.0].bits()).into()
    }

    /// How many accesses move one register.
    fn accesses(&mut self, access: &Access, reg: Reg, warning: Warning) -> u64 {
        if matches!(
            self.program.signature.streams[access.stream.0].stride,
            Stride::Constant(-1..=1)
        ) {
            return 1;
        }
        self.usage.warnings.insert(warning);
        2 * self.lanes(reg)
    }

    fn stores(&mut self, access: &Access, reg: Reg, is_record: bool) -> u64 {
        let stream = &self.program.signature.streams[access.stream.0];
        let has_masked_store = self.machine.is_scalable()
            || self.machine.is_avx2()
                && stream.element.bits() >= 32
                && !is_record_stride(stream.stride);
        if matches!(access.extent, Extent::Masked(_)) && !has_masked_store {
            self.usage.warnings.insert(Warning::MaskedStore);
            return 2 * self.lanes(reg);
        }
        if is_record { 1 } else { self.accesses(access, reg, Warning::Scatter) }
    }

    /// How many simple operations an instruction is worth.
    fn operations(&mut self, reg: Reg, inst: &Inst) -> u64 {
        let is_integer =
            matches!(self.program.registers[reg.0], RegTy::Vector(ty) if ty.is_integer());
        let bits = self.program.registers[reg.0].bits();
        match inst {
            Inst::Bitcast(_) | Inst::Copy(_) => 0,
            Inst::MaskBits(_) => self.machine.is_scalable().into(),
            Inst::Binary(Binary::Div, ..) | Inst::Unary(Unary::Sqrt, _) => {
                self.usage.warnings.insert(Warning::Division);
                if is_integer { 40 } else { 16 }
            }
            Inst::Binary(Binary::Mul, ..)
                if is_integer && bits == 64 && !self.machine.is_scalable() =>
            {
                8
            }
            Inst::Binary(Binary::Mul | Binary::MulHigh, ..) if is_integer => 2,
            Inst::WideningMul(..) | Inst::ShiftBy(..) | Inst::Convert(_) => 2,
            Inst::Narrow(..) | Inst::SaturatingNarrow(..) | Inst::EncodeF16(..) => 2,
            Inst::Accumulate(..) if !self.machine.has_dot() => 2,
            Inst::Reduce(..) => 4,
            _ => 1,
        }
    }

    fn count_registers(&mut self) {
        let mut changes = vec![0i32; self.usage.size as usize + 2];
        for (span, ty) in self.spans.iter().zip(&self.program.registers) {
            if self.machine.is_scalable() && matches!(ty, RegTy::Mask(_)) {
                continue;
            }
            match span {
                Span { start: 0, is_assigned: true, .. } => self.usage.variables += 1,
                Span { start: 0, end, .. } => self.usage.invariants += u32::from(*end > 0),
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
