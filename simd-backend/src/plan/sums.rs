//! Integer sums of narrow terms: dot products, distances, counts and plain widening sums.
//!
//! Terms climb to the total's width through the instructions that add neighbouring lanes. Lanes at
//! least as wide as the total may wrap, so they last for the whole loop. Narrower ones are flushed
//! within the step, as late as their ranges allow, so no count can overflow them.

use super::accumulators::{Share, Weight};
use super::builder::tree;
use super::{Idiom, Planner};
use crate::ir::{Binary, Op, Reduce, Ty, Unary, Value};
use crate::passes::{Range, Term, Weighted};
use crate::target::Capability;

use crate::vector::{Inst, Reg, RegTy, Terms};

/// This many counts of bits are added as bytes before they are widened.
const COUNTS_PER_BYTE: usize = 4;

/// Where terms are going.
#[derive(Clone, Copy)]
pub(super) struct Sum {
    pub reduction: usize,
    /// The width of the total.
    pub bits: u32,
    pub weight: Weight,
}

impl Sum {
    /// For terms that count this many times.
    pub fn times(self, constant: i64) -> Self {
        let constant = self.weight.constant.wrapping_mul(constant);
        Self { weight: Weight { constant, ..self.weight }, ..self }
    }

    pub fn share(self, ty: Ty) -> Share {
        Share { reduction: self.reduction, ty: RegTy::Vector(ty), weight: self.weight }
    }
}

/// The registers of all parts of an integer, and bounds on their lanes.
#[derive(Clone)]
pub(super) struct Addends {
    pub regs: Vec<Reg>,
    pub range: Range,
}

/// The sum of up to `count` values of a range.
pub(super) fn times(range: Range, count: usize) -> Range {
    Range::new(range.min.min(0) * count as i128, range.max.max(0) * count as i128)
}

pub(super) fn product(a: Range, b: Range) -> Range {
    let corners = [a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max];
    corners.into_iter().fold(Range::new(0, 0), |all, x| Range::new(all.min.min(x), all.max.max(x)))
}

impl Planner<'_> {
    /// Adds `input` to a sum if it is an integer. Its weight waits until the end.
    pub(super) fn add_integers(&mut self, reduction: usize, input: Value) -> bool {
        let ty = self.graph.ty(input);
        if !ty.is_integer() {
            return false;
        }
        let Weighted { term, constant, factor } = Weighted::of(self.graph, input);
        let sum = Sum { reduction, bits: ty.bits(), weight: Weight { constant, factor } };
        match term {
            None => self.add_ones(sum),
            Some(term) if self.add_running_sum(sum, term) => {}
            Some(term) if self.add_bit_counts(sum, term) => {}
            Some(term) if self.add_narrow_term(sum, term) => {}
            Some(_) if sum.weight == Weight::ONE => return false,
            Some(term) => {
                let addends = self.fresh_addends(term);
                self.add_lanes(sum, addends);
            }
        }
        true
    }

    /// Adds 1 for each iteration.
    fn add_ones(&mut self, sum: Sum) {
        let (ty, parts) = (Ty::integer(false, sum.bits), self.parts(sum.bits));
        let masks: Vec<Reg> = parts.clone().filter_map(|part| self.fresh(sum.bits, part)).collect();
        self.accumulate(sum.share(ty), |planner, total| {
            if masks.is_empty() {
                let per_lane = planner.code.constant(ty, parts.end.into());
                return planner.code.binary(Binary::Add, total, per_lane);
            }
            masks.into_iter().fold(total, |total, mask| planner.increment(total, mask))
        });
    }

    /// Adds the set bits of wide lanes byte by byte, which spares summing them within each lane.
    fn add_bit_counts(&mut self, sum: Sum, mut term: Value) -> bool {
        let graph = self.graph;
        while let Op::Cast(source) = graph[term].op
            && graph.ty(source).is_integer()
        {
            term = source;
        }
        let Op::Unary(Unary::CountOnes, word) = graph[term].op else { return false };
        if graph.ty(word).bits() == 8 {
            return false;
        }
        let words = self.fresh_addends(word);
        let counts = self.map(&words, Range::new(0, 8), |planner, reg| {
            let bytes = planner.code.bitcast(reg, Ty::U8);
            planner.code.vector(Inst::Unary(Unary::CountOnes, bytes), Ty::U8)
        });
        let add = |regs: &[Reg]| tree(regs.to_vec(), |a, b| self.code.binary(Binary::Add, a, b));
        let regs = counts.regs.chunks(COUNTS_PER_BYTE).map(add).collect();
        self.add_lanes(sum, Addends { regs, range: times(counts.range, COUNTS_PER_BYTE) });
        self.idioms.insert(Idiom::WideningSum);
        true
    }

    /// Adds `input` without widening it first, if that is better.
    fn add_narrow_term(&mut self, sum: Sum, input: Value) -> bool {
        let Some(term) = Term::of(self.graph, input) else { return false };
        let idiom = match term {
            Term::Count(condition) => self.add_count(sum, condition),
            Term::Product(a, b) => match self.add_products(sum, a, b) {
                Some(idiom) => idiom,
                None => return false,
            },
            Term::AbsDiff(a, b) => self.add_distances(sum, a, b),
            Term::Narrow(a) if !self.machine.adds_pairs(self.graph.ty(a)) => return false,
            Term::Narrow(a) => {
                let addends = self.fresh_addends(a);
                self.add_lanes(sum, addends);
                Idiom::WideningSum
            }
        };
        self.idioms.insert(idiom);
        true
    }

    pub(super) fn addends(&mut self, value: Value) -> Addends {
        self.narrowest = self.narrowest.min(self.own_bits(value));
        Addends { regs: self.all_parts(value), range: self.facts.ranges.of(value) }
    }

    /// A value with zeros in the lanes that do not count.
    pub(super) fn fresh_addends(&mut self, value: Value) -> Addends {
        let addends = self.addends(value);
        self.zero_stale_lanes(addends)
    }

    fn zero_stale_lanes(&mut self, mut addends: Addends) -> Addends {
        for (part, reg) in (0..).zip(&mut addends.regs) {
            let mask = self.fresh(self.code.ty(*reg).bits(), part);
            *reg = self.or_identity(Reduce::Add, mask, *reg);
        }
        Addends { range: times(addends.range, 1), ..addends }
    }

    pub(super) fn lane_ty(&self, addends: &Addends) -> Ty {
        self.code.ty(addends.regs[0])
    }

    pub(super) fn map(
        &mut self,
        addends: &Addends,
        range: Range,
        f: impl Fn(&mut Self, Reg) -> Reg,
    ) -> Addends {
        Addends { regs: addends.regs.iter().map(|&reg| f(self, reg)).collect(), range }
    }

    /// The same numbers in another type of their width, which holds them.
    pub(super) fn retyped(&mut self, addends: &Addends, ty: Ty) -> Addends {
        self.map(addends, addends.range, |planner, reg| planner.code.bitcast(reg, ty))
    }

    /// A constant in place of each register.
    fn repeated(&mut self, like: &Addends, ty: Ty, value: i128) -> Addends {
        let constant = self.code.constant(ty, ty.integer_bits(value));
        Addends { regs: vec![constant; like.regs.len()], range: Range::new(value, value) }
    }

    fn add_count(&mut self, sum: Sum, condition: Value) -> Idiom {
        let ty = Ty::integer(false, self.facts.mask_bits(condition).unwrap_or(sum.bits));
        self.narrowest = self.narrowest.min(ty.bits());
        let mut count = self.code.constant(ty, 0);
        for part in self.parts(ty.bits()) {
            let (mask, fresh) =
                (self.mask(condition, ty.bits(), part), self.fresh(ty.bits(), part));
            let mask = self.code.and(mask, fresh);
            if ty.bits() >= sum.bits {
                self.accumulate(sum.share(ty), |planner, total| planner.increment(total, mask));
            } else {
                count = self.increment(count, mask);
            }
        }
        if ty.bits() < sum.bits {
            let range = Range::new(0, self.parts(ty.bits()).end.into());
            self.add_lanes(sum, Addends { regs: vec![count], range });
        }
        Idiom::Count
    }

    fn add_distances(&mut self, sum: Sum, a: Value, b: Value) -> Idiom {
        let (a, b) = (self.addends(a), self.addends(b));
        let ty = self.lane_ty(&a);
        let range = Range::new(0, (a.range.max - b.range.min).max(b.range.max - a.range.min));
        let mut pairs = a.regs.into_iter().zip(b.regs).collect::<Vec<_>>();
        if self.machine.has(Capability::AbsDiffSum) {
            for (part, (a, b)) in (0..).zip(&mut pairs) {
                if let Some(mask) = self.fresh(ty.bits(), part) {
                    *a = self.code.select(mask, *a, *b);
                }
            }
            if ty == Ty::U8 {
                let terms = pairs.into_iter().map(|(a, b)| Terms::AbsDiffs(a, b)).collect();
                self.add_terms(sum, Ty::U64, terms, times(range, 8));
                return Idiom::AbsDiffSum;
            }
        }
        let distances = pairs.into_iter().map(|(a, b)| {
            let distance = self.code.binary(Binary::AbsDiff, a, b);
            self.code.bitcast(distance, ty.unsigned())
        });
        let mut distances = Addends { regs: distances.collect(), range };
        if !self.machine.has(Capability::AbsDiffSum) {
            distances = self.zero_stale_lanes(distances);
        }
        self.add_lanes(sum, distances);
        Idiom::AbsDiffSum
    }

    /// Adds all lanes to the sum.
    pub(super) fn add_lanes(&mut self, sum: Sum, addends: Addends) {
        let (ty, range) = (self.lane_ty(&addends), addends.range);
        let (machine, bits) = (self.machine, ty.bits());
        if bits >= sum.bits {
            for reg in addends.regs {
                self.accumulate(sum.share(ty), |planner, total| {
                    planner.code.binary(Binary::Add, total, reg)
                });
            }
            return;
        }
        let (addends, wide_bits) = if machine.has(Capability::AbsDiffSum) && range.fits(Ty::U8) {
            // The upper bytes of wider lanes are zero, so they add nothing.
            (self.retyped(&addends, Ty::U8), 64)
        } else if machine.has(Capability::PairwiseDot) && bits == 8 {
            let ones = self.repeated(&addends, Ty::U8, 1);
            return self.add_dots(sum, Ty::I16, &ones, &addends);
        } else if machine.has(Capability::PairwiseDot) && bits == 16 && range.fits(Ty::I16) {
            let (addends, ones) =
                (self.retyped(&addends, Ty::I16), self.repeated(&addends, Ty::I16, 1));
            return self.add_dots(sum, Ty::I32, &addends, &ones);
        } else if machine.has(Capability::HalfwordDot) && bits < 32 {
            (addends, bits * 4)
        } else if machine.has(Capability::ByteDot) && bits == 8 && sum.bits >= 32 {
            let ones = self.repeated(&addends, ty, 1);
            return self.add_dots(sum, Ty::integer(ty.is_signed(), 32), &addends, &ones);
        } else {
            (addends, bits * 2)
        };
        let ty = self.lane_ty(&addends);
        let terms = addends.regs.into_iter().map(Terms::Sum).collect();
        let range = times(range, (wide_bits / ty.bits()) as usize);
        self.add_terms(sum, Ty::integer(ty.is_signed(), wide_bits), terms, range);
    }

    /// Adds terms through lanes of `ty`, to each of which one of them adds a number in `range`.
    fn add_terms(&mut self, sum: Sum, ty: Ty, terms: Vec<Terms>, range: Range) {
        if ty.bits() >= sum.bits {
            return terms.into_iter().for_each(|terms| self.accumulate_terms(sum.share(ty), terms));
        }
        let run = (1..=terms.len()).take_while(|&run| times(range, run).fits(ty)).last();
        let run = run.expect("a lane holds its share of one register");
        let regs = terms.chunks(run).map(|run| self.partial_sum(ty, run)).collect();
        self.add_lanes(sum, Addends { regs, range: times(range, run) });
    }

    fn partial_sum(&mut self, ty: Ty, terms: &[Terms]) -> Reg {
        let zero = self.code.constant(ty, 0);
        terms.iter().fold(zero, |sum, &terms| self.code.vector(Inst::Accumulate(sum, terms), ty))
    }

    /// Adds products with the instruction that sums neighbouring ones into lanes of `ty`.
    pub(super) fn add_dots(&mut self, sum: Sum, ty: Ty, a: &Addends, b: &Addends) {
        let terms = a.regs.iter().zip(&b.regs).map(|(&a, &b)| Terms::Products(a, b)).collect();
        let per_lane = ty.bits() / self.lane_ty(a).bits();
        self.add_terms(sum, ty, terms, times(product(a.range, b.range), per_lane as usize));
    }
}
