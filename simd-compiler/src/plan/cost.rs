//! Measures a program's main stage: its time, its registers and its slow parts.

use std::collections::BTreeSet;

use super::Warning;
use super::machine::Machine;
use super::memory::is_record_stride;
use crate::ir::{Binary, SmallFloat, Stride, Unary};
use crate::rank::USUAL_ROUNDS;
use crate::target::Capability;
use crate::vector::{Access, Extent, Inst, Program, Reg, RegTy, Stmt, Terms};

/// What it takes to count, move the streams and branch.
const LOOP_OPERATIONS: u64 = 4;

/// Operations by the units that run them.
#[derive(Clone, Copy, Default)]
struct Work {
    arithmetic: u64,
    loads: u64,
    stores: u64,
    /// Comparisons that set a predicate.
    comparisons: u64,
    /// Other operations on predicates.
    logic: u64,
    /// Cycles spent waiting in a fold that keeps its order.
    serial_cycles: u64,
}

impl Work {
    /// Thousandths of a cycle, as the busiest unit decides. The rates are llvm-mca's.
    fn time(self, machine: Machine) -> u64 {
        let Self { arithmetic, loads, stores, comparisons, logic, serial_cycles } = self;
        let all = arithmetic + loads + stores + comparisons + logic + LOOP_OPERATIONS;
        let limits = if machine.target.has_blocks() {
            vec![(arithmetic, 3), (loads, 2), (stores, 1), (all, 6)]
        } else {
            // The data of a store passes through a vector pipe, and NEON's paired accesses split.
            let issued =
                all + stores + if machine.is_scalable() { comparisons } else { loads + stores };
            vec![
                (arithmetic + stores + comparisons, 4),
                (loads, 3),
                (stores, 2),
                (comparisons + logic, 1),
                (issued, 6),
            ]
        };
        limits
            .into_iter()
            .map(|(work, rate)| work * 1000 / rate)
            .fold(serial_cycles * 1000, u64::max)
    }
}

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

        let work = meter.block(&program.main_stage().body);
        meter.count_registers();
        let widest_parts = program.main_stage().step.0.div_ceil(machine.lanes(meter.usage.widest));
        Self { time: work.time(machine), widest_parts, ..meter.usage }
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
    fn block(&mut self, block: &[Stmt]) -> Work {
        let mut work = Work::default();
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
            Stmt::Let(_, Inst::Lookup(_, blocks, _)) => work.arithmetic += 2 * u64::from(*blocks),
            Stmt::Let(reg, Inst::Compare(..)) if self.is_predicate(*reg) => work.comparisons += 1,
            Stmt::Let(reg, _) if self.is_predicate(*reg) => work.logic += 1,
            Stmt::Let(reg, inst) => work.arithmetic += self.operations(*reg, inst),
            Stmt::Assign(to, from) => {
                self.spans[to.0].is_assigned = true;
                self.spans[from.0].replaces_variable = true;
            }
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
                if self.machine.is_scalable() {
                    work.logic += masks.len() as u64 - 1;
                } else {
                    work.arithmetic += masks.len() as u64 + 1;
                }
            }
            Stmt::FoldInOrder { total, inputs, .. } => {
                self.usage.warnings.insert(Warning::OrderedReduction);
                let latency = if self.machine.target.has_blocks() { 4 } else { 2 };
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
                add(&mut work.comparisons, round.comparisons);
                add(&mut work.logic, round.logic);
            }
        }
    }

    fn is_predicate(&self, reg: Reg) -> bool {
        self.machine.is_scalable() && matches!(self.program.registers[reg.0], RegTy::Mask(_))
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
            || self.machine.has(Capability::MaskedWords)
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
            Inst::Convert(_) => 2,
            Inst::Narrow(..) if self.machine.target.has_blocks() => 2,
            Inst::SaturatingNarrow(..) | Inst::EncodeF16(..) => 2,
            Inst::Accumulate(_, Terms::SmallFloatProducts { factors: [(format, _), _], .. }) => {
                let has_instruction = match format {
                    SmallFloat::Bf16 => self.machine.has(Capability::Bf16MultiplyAdd),
                    _ => self.machine.has(Capability::F16MultiplyAdd),
                };
                if has_instruction { 1 } else { 3 }
            }
            Inst::Accumulate(..)
                if self.machine.target.has_blocks()
                    || bits == 64 && !self.machine.has(Capability::PairwiseAccumulate) =>
            {
                2
            }
            Inst::Reduce(..) => 4,
            _ => 1,
        }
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
