//! Integer scans of which only the last total and sums are read. Integers wrap, so such a scan is a
//! linear function of its inputs, and a stage can put off combining the lanes until it ends.
//!
//! - `h = h * k + x`, over registers of `n` lanes: each lane runs Horner's rule with `kⁿ`, and in
//!   the end lane `j` weighs `kⁿ⁻¹⁻ʲ`.
//! - `a += x; b += a`: a register adds `n × a − Σ j × x[j]` to `b`, with the `a` after it.

use super::builder::{ENTER, tree};
use super::sums::{Addends, Sum};
use super::{Idiom, Planner};
use crate::ir::{Binary, Compare, Op, Reduce, Rule, Scan, Ty, Value};
use crate::passes::{Range, Term, Weighted};
use crate::target::Capability;
use crate::vector::{Inst, Lanes, Reg, StageKind, Terms};

/// A scan whose total is spread over the lanes of a register while a stage runs.
#[derive(Clone)]
pub(super) struct Deferred {
    node: Value,
    factor: Option<Value>,
    /// The variable whose lanes make up the total, once they are weighed.
    shares: Reg,
    /// With no factor: the inputs, and the variable that sums the shares after each register.
    running: Option<(Addends, Reg)>,
    /// The sums that take every total.
    sums: Vec<Sum>,
}

impl<'a> Planner<'a> {
    pub(super) fn is_deferred(&self, value: Value) -> bool {
        self.step.deferred.iter().any(|it| it.node == value)
    }

    /// Runs the scans whose single totals this stage does not need.
    pub(super) fn choose_deferred_scans(&mut self) {
        if self.step.shape.kind != StageKind::Whole || self.step.shape.lanes < self.lanes {
            return;
        }
        for node in self.graph.values() {
            let Some((scan, input, factor)) = self.linear(node) else { continue };
            let (sums, others) = self.readers(node);
            if others > 0 || (sums > 0 && factor.is_some()) {
                continue;
            }
            self.idioms.insert(Idiom::LinearRecurrence);
            let (ty, carry) = (self.graph.ty(node), self.carry(node, scan));
            self.narrowest = self.narrowest.min(ty.bits());
            let (numbers, last) = (self.lane_numbers(ty), self.lane_count(ty, 1));
            let (is_last, zero) =
                (self.code.compare(Compare::Eq, numbers, last), self.code.constant(ty, 0));
            // The carry changes only between stages.
            self.code.changes_at(carry, ENTER);
            let start = self.code.select(is_last, carry, zero);
            self.code.changes_at(carry, ENTER + 1);
            let shares = self.code.variable(ENTER, start);
            let running = match factor {
                Some(factor) => self.horner(shares, input, factor),
                None => self.running_sum(shares, input),
            };
            self.step.deferred.push(Deferred { node, factor, shares, running, sums: Vec::new() });
        }
    }

    /// The input and the invariant factor of an integer sum with a lag of 1.
    fn linear(&self, node: Value) -> Option<(&'a Scan, Value, Option<Value>)> {
        let (graph, ty) = (self.graph, self.graph.ty(node));
        let Op::Scan(scan) = &graph[node].op else { return None };
        let Rule::Associative { op: Reduce::Add, input, factor } = scan.rule else { return None };
        let is_fixed = |factor| graph.ty(factor) == ty && graph.is_known_before(factor);
        (ty.is_integer() && scan.lag() == 1 && factor.is_none_or(is_fixed))
            .then_some((scan, input, factor))
    }

    /// How many inputs of sums a scan is, and how often anything else but a final reads it.
    fn readers(&self, node: Value) -> (usize, usize) {
        let mut rest = self.kernel.clone();
        let mut sums = 0;
        rest.finals.retain(|&value| value != node);
        for sum in rest.reductions.iter_mut().filter(|it| it.op == Reduce::Add) {
            let is_scan = |input: &mut Value| Weighted::of(self.graph, *input).term == Some(node);
            sums += sum.inputs.extract_if(.., is_scan).count();
        }
        (sums, rest.live_values().into_iter().filter(|&value| value == node).count())
    }

    fn horner(&mut self, shares: Reg, input: Value, factor: Value) -> Option<(Addends, Reg)> {
        let (ty, factor) = (self.graph.ty(input), self.number(factor, 0));
        let last = self.lane_count(ty, 1);
        let power = self.power(factor, last);
        let mut power = self.code.binary(Binary::Mul, power, factor);
        let mut terms = Vec::from_iter(self.parts(ty.bits()).map(|part| self.number(input, part)));
        // Pairs first, so that the next step waits for one product only.
        while terms.len() > 1 {
            terms =
                terms.chunks(2).map(|pair| self.scale_and_add(pair[0], power, pair[1])).collect();
            power = self.code.binary(Binary::Mul, power, power);
        }
        let next = self.scale_and_add(shares, power, terms[0]);
        self.step.updates.push((shares, next));
        None
    }

    fn scale_and_add(&mut self, a: Reg, factor: Reg, b: Reg) -> Reg {
        let scaled = self.code.binary(Binary::Mul, a, factor);
        self.code.binary(Binary::Add, scaled, b)
    }

    /// `base` to the power of exponents that are below the number of lanes.
    fn power(&mut self, mut base: Reg, exponents: Reg) -> Reg {
        let ty = self.code.ty(base);
        let mut power = self.code.constant(ty, 1);
        for bit in 0..self.most_lanes(ty).ilog2() {
            let bit = self.code.constant(ty.unsigned(), 1 << bit);
            let own = self.code.binary(Binary::And, exponents, bit);
            let is_set = self.code.compare(Compare::Eq, own, bit);
            let product = self.code.binary(Binary::Mul, power, base);
            power = self.code.select(is_set, product, power);
            base = self.code.binary(Binary::Mul, base, base);
        }
        power
    }

    fn running_sum(&mut self, shares: Reg, input: Value) -> Option<(Addends, Reg)> {
        let ty = self.graph.ty(input);
        let narrow = match Term::of(self.graph, input) {
            Some(Term::Narrow(narrow))
                if !self.graph.ty(narrow).is_signed() && self.graph.ty(narrow).bits() <= 16 =>
            {
                narrow
            }
            _ => input,
        };
        let (addends, zero) = (self.addends(narrow), self.code.constant(ty, 0));
        let history = self.code.variable(ENTER, zero);
        let (mut total, mut totals) = (shares, Vec::new());
        for &reg in &addends.regs {
            total = self.add_into(total, reg);
            totals.push(total);
        }
        let totals = tree(totals, |a, b| self.code.binary(Binary::Add, a, b));
        let next = self.code.binary(Binary::Add, history, totals);
        self.step.updates.extend([(shares, total), (history, next)]);
        Some((addends, history))
    }

    /// Adds unsigned lanes into any lanes of a total that is at least as wide.
    fn add_into(&mut self, total: Reg, mut terms: Reg) -> Reg {
        let ty = self.code.ty(total);
        while self.code.ty(terms).bits() < ty.bits() {
            let wide = match self.code.ty(terms).bits() {
                8 if self.machine.has(Capability::AbsDiffSum) => Ty::U64,
                bits @ (8 | 16)
                    if self.machine.has(Capability::HalfwordDot) && bits * 4 <= ty.bits() =>
                {
                    Ty::integer(false, bits * 4)
                }
                bits => Ty::integer(false, bits * 2),
            };
            if wide == ty {
                return self.code.vector(Inst::Accumulate(total, Terms::Sum(terms)), ty);
            }
            let zero = self.code.constant(wide, 0);
            terms = self.code.vector(Inst::Accumulate(zero, Terms::Sum(terms)), wide);
        }
        // Wider lanes hold sums of eight bytes, so their upper parts are zero.
        let terms = self.code.bitcast(terms, ty);
        self.code.binary(Binary::Add, total, terms)
    }

    /// Adds every total of a scan to a sum, if the scan is deferred.
    pub(super) fn add_running_sum(&mut self, sum: Sum, term: Value) -> bool {
        let Some(deferred) = self.step.deferred.iter_mut().find(|it| it.node == term) else {
            return false;
        };
        deferred.sums.push(sum);
        let (inputs, _) = deferred.running.clone().expect("only a plain sum is summed");
        let (ty, sum) = (self.lane_ty(&inputs), sum.times(-1));
        let numbers = self.lane_numbers(ty);
        let numbers = Addends {
            regs: vec![self.code.bitcast(numbers, ty); inputs.regs.len()],
            range: Range::new(0, (self.most_lanes(ty) - 1).into()),
        };
        if ty.bits() < sum.bits {
            let ranges = [inputs.range, numbers.range];
            let factors = |_: &mut Self| [inputs.clone(), numbers.clone()];
            self.add_products_of(sum, ty, ranges, factors).expect("unsigned factors have a route");
        } else {
            let products = self.map(&inputs, Range::of_type(ty), |planner, reg| {
                planner.code.binary(Binary::Mul, reg, numbers.regs[0])
            });
            self.add_lanes(sum, products);
        }
        true
    }

    /// Ends a stage: gives each deferred scan's total to its carry and its finals.
    pub(super) fn collapse_scans(&mut self) {
        for Deferred { node, factor, mut shares, running, sums } in
            std::mem::take(&mut self.step.deferred)
        {
            let ty = self.graph.ty(node);
            if let Some(factor) = factor {
                let (last, numbers) = (self.lane_count(ty, 1), self.lane_numbers(ty));
                let (base, exponents) =
                    (self.number(factor, 0), self.code.binary(Binary::Sub, last, numbers));
                let weights = self.power(base, exponents);
                shares = self.code.binary(Binary::Mul, shares, weights);
            }
            let total = self.across_lanes(Reduce::Add, shares);
            self.step.updates.push((self.carries[&node], total));
            let finals = self.kernel.finals.iter().zip(&self.finals);
            self.step.updates.extend(finals.filter(|it| *it.0 == node).map(|it| (*it.1, total)));
            let Some((inputs, history)) = running else { continue };
            let lanes = Lanes(self.machine.lanes(self.lane_ty(&inputs).bits()));
            let lanes = self.code.vector(Inst::LaneCount(lanes), ty);
            let addend = self.code.binary(Binary::Mul, history, lanes);
            for sum in sums {
                let set = self.accumulators_of(sum.share(ty));
                self.add_to_variable(self.totals[set].total, addend);
            }
        }
    }

    /// Adds to a variable, on top of any update that it has already.
    fn add_to_variable(&mut self, variable: Reg, addend: Reg) {
        let pending = self.step.updates.extract_if(.., |update| update.0 == variable).next();
        let sum = self.code.binary(Binary::Add, pending.map_or(variable, |it| it.1), addend);
        self.step.updates.push((variable, sum));
    }
}
