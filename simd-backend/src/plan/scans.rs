//! Scans, and the values that the last iteration leaves.
//!
//! A register is scanned by itself, in steps that double their distance. Then it takes the *carry*,
//! in which each lane holds the total that it goes on from.
//!
//! ```text
//! inputs        a    b     c      d
//! distance 1    a    ab    bc     cd
//! distance 2    a    ab    abc    abcd
//! carry t       ta   tab   tabc   tabcd
//! ```

use super::builder::{BODY, Rank, SETUP};
use super::{Idiom, Planner};
use crate::ir::{Binary, Compare, LoopId, Op, Reduce, Rule, Scan, Stroke, Ty, Unary, Value};
use crate::vector::{BLOCK_BYTES, Inst, Lanes, Permutation, Reg, RegTy, Stmt};

/// The name of the loops that a scan runs. It moves no stream.
const SCAN_LOOP: LoopId = LoopId(usize::MAX);

/// How an associative scan weighs the earlier total.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Factor {
    One,
    /// Lanes of all ones keep it, and lanes of zero drop it.
    Gate,
    Integer,
}

#[derive(Clone, Copy)]
struct Algebra {
    op: Reduce,
    factor: Factor,
}

/// What a run of iterations does to a total, in each lane: `(total × factor) ∘ input`.
#[derive(Clone, Copy)]
struct Run {
    input: Reg,
    factor: Option<Reg>,
}

impl Run {
    fn map(self, mut change: impl FnMut(Reg) -> Reg) -> Self {
        Self { input: change(self.input), factor: self.factor.map(change) }
    }

    fn zip(self, other: Self, mut change: impl FnMut(Reg, Reg) -> Reg) -> Self {
        let input = change(self.input, other.input);
        Self { input, factor: self.factor.zip(other.factor).map(|(a, b)| change(a, b)) }
    }
}

impl Planner<'_> {
    /// All parts of a scan. They are lowered together, outside any inner loop that is open.
    pub(super) fn scan(&mut self, node: Value, scan: &Scan) -> Vec<Reg> {
        if !self.step.scans.contains_key(&node) {
            let (loops, rank) = (std::mem::take(&mut self.step.open_loops), self.code.rank);
            let blocks = self.code.suspend(BODY);
            let totals = self.lower_scan(node, scan);
            self.code.resume(blocks);
            (self.step.open_loops, self.code.rank) = (loops, rank);
            self.step.scans.insert(node, totals);
        }
        self.step.scans[&node].clone()
    }

    fn lower_scan(&mut self, node: Value, scan: &Scan) -> Vec<Reg> {
        let (ty, lag) = (self.graph.ty(node), scan.lag());
        let (variable, lanes) = (self.carry(node, scan), self.machine.lanes(ty.bits()));
        if let Some(totals) = self.hold_by_table(node, scan, variable) {
            return totals;
        }
        let runs = match scan.rule {
            Rule::Associative { op, input, factor } => Some(self.runs(op, input, factor, lag)),
            Rule::Serial { .. } => None,
        };
        let (mut carry, mut totals) = (variable, Vec::new());
        for part in self.parts(ty.bits()) {
            self.enter_part(node, part);
            let run = runs.as_ref().map(|(algebra, runs)| (*algebra, runs[part as usize]));
            let total = match run {
                Some((algebra, run)) => self.apply(algebra, carry, run),
                None => self.serial(scan, carry, part),
            };
            carry = match run {
                _ if self.is_partial(ty.bits()) => {
                    let before = self.shift_in(carry, carry, lanes - lag);
                    let recent = self.shift_in(before, total, lanes - self.step.shape.lanes);
                    self.repeat_last(recent, lag)
                }
                // Then the next register waits for one operation, and for no shuffle.
                Some((algebra, run)) if lag.is_power_of_two() => {
                    let whole = run.map(|reg| self.repeat_last(reg, lag));
                    self.apply(algebra, carry, whole)
                }
                _ => self.repeat_last(total, lag),
            };
            totals.push(total);
        }
        self.step.updates.push((variable, carry));
        totals
    }

    /// A value that is only held needs no steps, where one permutation reaches all of eight lanes.
    fn hold_by_table(&mut self, node: Value, scan: &Scan, variable: Reg) -> Option<Vec<Reg>> {
        let Rule::Associative { op: Reduce::Or, input, factor: Some(keeps) } = scan.rule else {
            return None;
        };
        let (graph, ty) = (self.graph, self.graph.ty(node));
        let held = match graph[input].op {
            Op::Select(test, zero, held) if test == keeps && graph.constant(zero) == Some(0) => {
                held
            }
            Op::Select(test, held, zero)
                if graph[keeps].op == Op::Unary(Unary::Not, test)
                    && graph.constant(zero) == Some(0) =>
            {
                held
            }
            _ => return None,
        };
        let fits = ty.bits() == 32 && self.machine.lanes(32) == 8 && !self.is_partial(32);
        (fits && scan.lag() == 1).then_some(())?;
        self.idioms.insert(Idiom::Scan);
        let (mut carry, mut totals) = (variable, Vec::new());
        for part in self.parts(32) {
            self.enter_part(node, part);
            let (keeps, values) = (self.mask(keeps, 32, part), self.number(held, part));
            let [total, next] = [false, true]
                .map(|to_end| self.code.vector(Inst::Hold { keeps, carry, values, to_end }, ty));
            totals.push(total);
            carry = next;
        }
        self.step.updates.push((variable, carry));
        Some(totals)
    }

    fn enter_part(&mut self, node: Value, part: u32) {
        let slice = self.first_lane(self.own_bits(node), part).0 / self.step.shape.slice;
        self.code.rank = Rank { slice, order: node.index() };
    }

    /// The variable that holds a scan's carry.
    pub(super) fn carry(&mut self, node: Value, scan: &Scan) -> Reg {
        if !self.carries.contains_key(&node) {
            let mut start = self.number(scan.firsts[scan.firsts.len() - 1], 0);
            for &first in scan.firsts.iter().rev().skip(1) {
                let first = self.number(first, 0);
                start = self.shift_in(first, start, 1);
            }
            if scan.lag() > 1 {
                start = self.repeat_first(start, scan.lag());
            }
            self.carries.insert(node, self.code.variable(SETUP, start));
        }
        self.carries[&node]
    }

    /// For each part, what its lanes up to each one do to the carry.
    fn runs(
        &mut self,
        op: Reduce,
        input: Value,
        factor: Option<Value>,
        lag: u32,
    ) -> (Algebra, Vec<Run>) {
        self.idioms.insert(Idiom::Scan);
        let ty = self.graph.ty(input);
        let kind = match factor.map(|factor| self.graph.ty(factor)) {
            None => Factor::One,
            Some(Ty::Bool) => Factor::Gate,
            Some(_) => Factor::Integer,
        };
        let (algebra, mut runs) = (Algebra { op, factor: kind }, Vec::new());
        for part in self.parts(ty.bits()) {
            self.enter_part(input, part);
            let factor = factor.map(|factor| match self.any_value(factor, ty.bits(), part) {
                mask if kind == Factor::Gate => {
                    self.code.vector(Inst::MaskBits(mask), ty.unsigned())
                }
                number => number,
            });
            let run = Run { input: self.number(input, part), factor };
            runs.push(self.scan_register(algebra, run, lag));
        }
        (algebra, self.scan_long_registers(algebra, runs, lag))
    }

    /// All lanes combined, in every lane.
    pub(super) fn scan_to_total(&mut self, op: Reduce, input: Reg) -> Reg {
        let algebra = Algebra { op, factor: Factor::One };
        let run = self.scan_register(algebra, Run { input, factor: None }, 1);
        let run = self.scan_long_registers(algebra, vec![run], 1)[0];
        self.repeat_last(run.input, 1)
    }

    /// The distances within a block of 16 bytes.
    fn distances(&self, reg: Reg, lag: u32) -> impl Iterator<Item = u32> + use<> {
        let lanes = BLOCK_BYTES as u32 / self.code.ty(reg).bytes();
        (0..).map(move |doublings| lag << doublings).take_while(move |&distance| distance < lanes)
    }

    /// Scans a register, or on a scalable target as far as its least length needs.
    fn scan_register(&mut self, algebra: Algebra, mut run: Run, lag: u32) -> Run {
        let ty = self.code.ty(run.input);
        let nothing = Run {
            input: self.identity(algebra.op, RegTy::Vector(ty)),
            factor: run.factor.map(|factor| {
                let one = if algebra.factor == Factor::Gate { u64::MAX } else { 1 };
                self.code.constant(self.code.ty(factor), one)
            }),
        };
        for distance in self.distances(run.input, lag) {
            if self.machine.is_scalable() {
                let skipped = self.code.constant(ty.unsigned(), (distance - 1).into());
                run = self.reach_back(algebra, run, skipped);
                continue;
            }
            let slid = |a, b| Inst::Permute(Permutation::Slide(distance), a, b);
            let earlier = nothing.zip(run, |a, b| self.code.vector(slid(a, b), self.code.ty(b)));
            run = self.compose(algebra, earlier, run);
        }
        if !self.machine.target.has_blocks() {
            return run;
        }
        // Each block goes on from the last lanes of an earlier one.
        let (size, last) = (ty.bytes() as usize, (lag * ty.bytes()) as usize);
        let filled = self.step.shape.lanes.min(self.machine.lanes(ty.bits())) as usize * size;
        for distance in
            (0..).map(|doublings| BLOCK_BYTES << doublings).take_while(|&it| it < filled)
        {
            let source = |byte| BLOCK_BYTES - last + (distance - BLOCK_BYTES + byte) % last;
            let sources = std::array::from_fn(|byte| source(byte) as u8);
            let earlier = nothing.zip(run, |nothing, own| {
                let repeated = Inst::Permute(Permutation::Bytes(sources), own, own);
                let repeated = self.code.vector(repeated, self.code.ty(own));
                self.shift_in(nothing, repeated, (distance / size) as u32)
            });
            run = self.compose(algebra, earlier, run);
        }
        run
    }

    /// Goes on doubling, for as long as the registers are longer than the distance.
    fn scan_long_registers(&mut self, algebra: Algebra, runs: Vec<Run>, lag: u32) -> Vec<Run> {
        if !self.machine.is_scalable() {
            return runs;
        }
        let (depth, ty) = (self.code.depth(), self.code.ty(runs[0].input).unsigned());
        let distance = self.distances(runs[0].input, lag).last().map_or(lag, |last| 2 * last);
        let skipped = self.code.constant(ty, (distance - 1).into());
        let skipped = self.code.variable(depth, skipped);
        let mut variables = vec![skipped];
        let runs = Vec::from_iter(runs.into_iter().map(|run| {
            run.map(|reg| {
                variables.push(self.code.variable(depth, reg));
                variables[variables.len() - 1]
            })
        }));
        self.while_lanes_follow(skipped, &variables, true, |planner| {
            let mut updates = Vec::new();
            for &run in &runs {
                let next = planner.reach_back(algebra, run, skipped);
                updates.push((run.input, next.input));
                updates.extend(run.factor.zip(next.factor));
            }
            let one = planner.code.constant(ty, 1);
            let distance = planner.code.binary(Binary::SaturatingAdd, skipped, one);
            updates.push((skipped, planner.code.binary(Binary::SaturatingAdd, skipped, distance)));
            updates
        });
        runs
    }

    /// A loop that runs while there is a lane after the one that `position` numbers. Each `round`
    /// gives the next values of the `variables`.
    fn while_lanes_follow(
        &mut self,
        position: Reg,
        variables: &[Reg],
        rare: bool,
        round: impl FnOnce(&mut Self) -> Vec<(Reg, Reg)>,
    ) {
        let depth = self.code.depth();
        variables.iter().for_each(|&variable| self.code.changes_at(variable, depth + 1));
        self.code.open();
        let numbers = self.lane_numbers(self.code.ty(position));
        let follow = self.code.compare(Compare::Lt, position, numbers);
        self.code.push(Stmt::BreakIfNone(vec![follow]));
        let updates = round(self);
        self.code.assign(updates);
        let body = self.code.close();
        self.code.push(Stmt::Loop { id: SCAN_LOOP, trips: None, rare, body });
        variables.iter().for_each(|&variable| self.code.changes_at(variable, depth));
    }

    /// Has each lane take in the one that lies before it, with `skipped` lanes between them.
    fn reach_back(&mut self, algebra: Algebra, run: Run, skipped: Reg) -> Run {
        let ty = self.code.ty(skipped);
        let (numbers, back) =
            (self.lane_numbers(ty), self.code.vector(Inst::Unary(Unary::Not, skipped), ty));
        let indices = self.code.binary(Binary::Add, numbers, back);
        let earlier =
            run.map(|reg| self.code.vector(Inst::Shuffle(reg, indices), self.code.ty(reg)));
        let (exists, both) =
            (self.code.compare(Compare::Lt, skipped, numbers), self.compose(algebra, earlier, run));
        both.zip(run, |both, own| self.code.select(exists, both, own))
    }

    fn compose(&mut self, algebra: Algebra, earlier: Run, later: Run) -> Run {
        let times = if algebra.factor == Factor::Gate { Binary::And } else { Binary::Mul };
        let factor = later.factor.zip(earlier.factor).map(|(a, b)| self.code.binary(times, a, b));
        Run { input: self.apply(algebra, earlier.input, later), factor }
    }

    fn apply(&mut self, Algebra { op, factor: kind }: Algebra, total: Reg, run: Run) -> Reg {
        let ty = self.code.ty(total);
        let total = match run.factor {
            Some(gate) if kind == Factor::Gate => {
                let mut bits = self.code.bitcast(total, ty.unsigned());
                let identity = self.code.constant(ty.unsigned(), op.identity(ty));
                let flip = (op.identity(ty) != 0).then_some((Binary::Xor, identity));
                for (op, operand) in [flip, Some((Binary::And, gate)), flip].into_iter().flatten() {
                    bits = self.code.binary(op, bits, operand);
                }
                self.code.bitcast(bits, ty)
            }
            Some(factor) => self.code.binary(Binary::Mul, total, factor),
            None => total,
        };
        self.combine(op, total, run.input)
    }

    /// One part of a scan with any formula. Each round gets as many more lanes right as the lag.
    fn serial(&mut self, scan: &Scan, carry: Reg, part: u32) -> Reg {
        let Rule::Serial { inputs, strokes } = &scan.rule else {
            unreachable!("{scan:?} is serial")
        };
        let (ty, lag) = (self.code.ty(carry), scan.lag());
        let inputs = Vec::from_iter(inputs.iter().map(|&it| self.any_value(it, ty.bits(), part)));
        let lanes = self.machine.lanes(ty.bits());
        let mut total = self.formula(strokes, &inputs, carry);
        if !self.machine.is_scalable() {
            let before = self.shift_in(carry, carry, lanes - lag);
            for _ in 1..lanes.min(self.step.shape.lanes).div_ceil(lag) {
                let earlier = self.shift_in(before, total, lag);
                total = self.formula(strokes, &inputs, earlier);
            }
            return total;
        }
        let (numbers, lag_lanes) =
            (self.lane_numbers(ty), self.code.constant(ty.unsigned(), lag.into()));
        let indices = self.code.binary(Binary::Sub, numbers, lag_lanes);
        let is_first = self.code.compare(Compare::Lt, numbers, lag_lanes);
        let last_right = self.code.constant(ty.unsigned(), (lag - 1).into());
        let [total, last_right] = [total, last_right].map(|start| self.code.variable(BODY, start));
        self.while_lanes_follow(last_right, &[total, last_right], false, |planner| {
            let earlier = planner.code.vector(Inst::Shuffle(total, indices), ty);
            let earlier = planner.code.select(is_first, carry, earlier);
            let further = planner.code.binary(Binary::SaturatingAdd, last_right, lag_lanes);
            vec![(total, planner.formula(strokes, &inputs, earlier)), (last_right, further)]
        });
        total
    }

    fn formula(&mut self, strokes: &[Stroke], inputs: &[Reg], total: Reg) -> Reg {
        let (ty, mut all) = (self.code.ty(total), Vec::<Reg>::new());
        for &stroke in strokes {
            all.push(match stroke {
                Stroke::Total => total,
                Stroke::Input(index) => inputs[index],
                Stroke::Unary(op, a) => self.code.vector(Inst::Unary(op, all[a]), ty),
                Stroke::Binary(op, a, b) => self.code.binary(op, all[a], all[b]),
                Stroke::Compare(op, a, b) => self.code.compare(op, all[a], all[b]),
                Stroke::MulAdd(a, b, c) => {
                    self.code.vector(Inst::MulAdd(all[a], all[b], all[c]), ty)
                }
                Stroke::Select(test, a, b) => self.code.select(all[test], all[a], all[b]),
            });
        }
        all[all.len() - 1]
    }

    /// The unsigned numbers of lanes as wide as `ty`.
    pub(super) fn lane_numbers(&mut self, ty: Ty) -> Reg {
        self.code.vector(Inst::LaneNumbers(Lanes(0)), ty.unsigned())
    }

    /// How many lanes as wide as `ty` a register has, less `fewer`, in every such lane.
    pub(super) fn lane_count(&mut self, ty: Ty, fewer: u32) -> Reg {
        let count = Inst::LaneCount(Lanes(self.machine.lanes(ty.bits())));
        let (count, fewer) = (
            self.code.vector(count, ty.unsigned()),
            self.code.constant(ty.unsigned(), fewer.into()),
        );
        self.code.binary(Binary::Sub, count, fewer)
    }

    fn shift_in(&mut self, a: Reg, b: Reg, count: u32) -> Reg {
        if count == 0 { b } else { self.code.vector(Inst::ShiftIn(a, b, count), self.code.ty(b)) }
    }

    /// The last `count` lanes, over and over.
    pub(super) fn repeat_last(&mut self, reg: Reg, count: u32) -> Reg {
        let ty = self.code.ty(reg);
        if !self.machine.is_scalable() {
            return self.code.vector(Inst::Repeat(reg, count), ty);
        }
        let mut indices = self.lane_count(ty, count);
        if count > 1 {
            let cycle = self.cycle(ty, count);
            indices = self.code.binary(Binary::Add, indices, cycle);
        }
        self.code.vector(Inst::Shuffle(reg, indices), ty)
    }

    fn repeat_first(&mut self, reg: Reg, count: u32) -> Reg {
        let ty = self.code.ty(reg);
        if self.machine.is_scalable() {
            let indices = self.cycle(ty, count);
            return self.code.vector(Inst::Shuffle(reg, indices), ty);
        }
        let last = self.shift_in(reg, reg, self.machine.lanes(ty.bits()) - count);
        self.repeat_last(last, count)
    }

    /// The lanes' numbers modulo `period`, on a scalable target.
    fn cycle(&mut self, ty: Ty, period: u32) -> Reg {
        let (most, mut rest) = (self.most_lanes(ty), self.lane_numbers(ty));
        for multiple in (0..8).rev().map(|bit| period << bit).filter(|&multiple| multiple < most) {
            // A difference that wraps is the greater.
            let multiple = self.code.constant(ty.unsigned(), multiple.into());
            let less = self.code.binary(Binary::Sub, rest, multiple);
            rest = self.code.binary(Binary::Min, rest, less);
        }
        rest
    }

    /// The lanes of the longest register.
    pub(super) fn most_lanes(&self, ty: Ty) -> u32 {
        self.machine.lanes(ty.bits()) * if self.machine.is_scalable() { 16 } else { 1 }
    }

    fn final_ty(&self, value: Value) -> Ty {
        match self.graph.ty(value) {
            Ty::Bool => Ty::integer(false, self.own_bits(value)),
            ty => ty,
        }
    }

    pub(super) fn start_finals(&mut self) {
        for &value in &self.kernel.finals {
            let zero = self.code.constant(self.final_ty(value), 0);
            self.finals.push(self.code.variable(SETUP, zero));
        }
    }

    pub(super) fn save_finals(&mut self) {
        for (&value, variable) in self.kernel.finals.iter().zip(self.finals.clone()) {
            if self.is_deferred(value) {
                continue;
            }
            let (ty, mut last) = (self.final_ty(value), None);
            self.narrowest = self.narrowest.min(ty.bits());
            // Every part is lowered, since only the first hands a previous value to the next step.
            for part in self.parts(ty.bits()) {
                let lanes = self.as_vector(value, ty.bits(), part);
                last = Some(self.effective(ty.bits(), part).map_or(lanes, |mask| {
                    let before = last.unwrap_or_else(|| self.repeat_last(variable, 1));
                    self.code.vector(Inst::LastWhere(mask, before, lanes), ty)
                }));
            }
            self.step.updates.extend(last.map(|last| (variable, last)));
        }
    }

    pub(super) fn finish_finals(&mut self) -> Vec<Reg> {
        let finals = self.kernel.finals.iter().zip(self.finals.clone());
        let finals = finals.map(|(&value, variable)| match self.repeat_last(variable, 1) {
            truth if self.graph.ty(value) == Ty::Bool => self.code.bitcast(truth, Ty::U8),
            number => number,
        });
        finals.collect()
    }
}
