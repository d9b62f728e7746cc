//! Block sums: the elements of each iteration, added up into its lane.
//!
//! Terms are summed in registers that run along the elements, and the registers of a group's
//! iterations are then folded into one, which costs less than one addition across lanes each. Where
//! several sums share a factor, `tiles` does without the fold.

use super::pieces::WORDS;
use super::sums::{product, times};
use super::{Idiom, Planner};
use crate::ir::{Binary, Elements, Op, Ty, Value};
use crate::passes::{Range, Term};
use crate::target::Capability;
use crate::vector::{Half, Inst, Permutation, Reg, Terms};

/// The `i32` lanes of a sum so far, and 16-bit lanes that have yet to join them.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Partial {
    words: Option<Reg>,
    halves: Option<(Reg, Range)>,
}

/// A product of bytes, as `(left + bias) * right - bias * right`.
#[derive(Clone, Copy)]
pub(super) struct ByteProduct {
    pub left: Value,
    pub right: Value,
    /// Pairwise products are quickest where one factor is unsigned and small.
    pub bias: i128,
}

impl Planner<'_> {
    /// One part of an [`Op::Across`].
    pub(super) fn block_sum(&mut self, sum: Value, inputs: &[Elements], group: u32) -> Reg {
        self.idioms.insert(Idiom::BlockSum);
        self.step.is_within_block = true;
        let (mut total, mut folded) = (None, inputs.to_vec());
        if self.is_tiled(sum) {
            total = Some(self.tile_sum(sum, group));
            folded.clear();
        }
        let products = Vec::from_iter(inputs.iter().filter_map(|it| self.byte_product(it)));
        // What the bias adds to a factor that all iterations share is summed only once.
        let shared = Vec::from_iter(
            products.into_iter().filter(|it| it.bias != 0 && self.facts.is_shared(it.right)),
        );
        if !shared.is_empty() {
            let mut excess = Partial::default();
            shared.iter().for_each(|&product| self.add_excess(&mut excess, product));
            let excess = self.fold([excess; 4]);
            let start = total.unwrap_or_else(|| self.code.constant(Ty::I32, 0));
            total = Some(self.code.binary(Binary::Sub, start, excess));
        }
        let (bytes, wider): (Vec<_>, Vec<_>) =
            folded.into_iter().partition(|it| self.blocks() == 1 || self.blocks_of(it) == 1);
        let sums = [(&bytes, false), (&wider, true)].map(|(inputs, is_wide)| {
            (!inputs.is_empty()).then(|| self.folded_sum(inputs, group, is_wide))
        });
        self.step.is_within_block = false;
        let sums = sums.into_iter().flatten().chain(total);
        let sums = sums.reduce(|a, b| self.code.binary(Binary::Add, a, b));
        self.in_order(sums.expect("a sum has inputs"))
    }

    /// With `is_wide`, each register of the inputs holds elements of only one iteration.
    fn folded_sum(&mut self, inputs: &[Elements], group: u32, is_wide: bool) -> Reg {
        let rows = if is_wide { self.machine.lanes(32) } else { WORDS };
        let row = |planner: &mut Self, row: u32| {
            let mut partial = Partial::default();
            for input in inputs {
                let each = planner.blocks_of(input) * WORDS / rows;
                let first = (group * rows + row) * each;
                (first..first + each)
                    .for_each(|part| planner.add_elements(&mut partial, input, part));
            }
            partial
        };
        if !is_wide {
            let rows = [0, 1, 2, 3].map(|at| row(self, at));
            return self.fold(rows);
        }
        assert_eq!(self.blocks(), 2, "wider registers have only products of bytes");
        let [low, high] = [0, 1].map(|half| {
            let rows = [0, 2, 4, 6].map(|at| row(self, at + half));
            let sums = self.fold(rows);
            let swapped = self.code.vector(Inst::ShiftIn(sums, sums, WORDS), Ty::I32);
            self.code.binary(Binary::Add, sums, swapped)
        });
        self.code.vector(Inst::ShiftIn(low, high, WORDS), Ty::I32)
    }

    /// In each block, the sum of each row's lanes.
    fn fold(&mut self, rows @ [a, b, c, d]: [Partial; 4]) -> Reg {
        if rows == [a; 4] && !self.machine.has(Capability::PairwiseAccumulate) {
            return [2, 1].into_iter().fold(self.finish(a), |sums, lanes| {
                let turned =
                    self.code.vector(Inst::Permute(Permutation::Slide(lanes), sums, sums), Ty::I32);
                self.code.binary(Binary::Add, sums, turned)
            });
        }
        let pairs = [[a, b], [c, d]].map(|pair| self.join(pair, Ty::I32));
        let all = self.join(pairs, Ty::I64);
        self.finish(all)
    }

    /// Halves the words of each row in two registers, whose rows alternate in units of `unit`.
    /// 16-bit lanes stay so while they have room.
    fn join(&mut self, pair: [Partial; 2], unit: Ty) -> Partial {
        let halves = match pair.map(|it| it.halves.filter(|_| it.words.is_none())) {
            [Some((a, range)), Some((b, _))] if times(range, 2).fits(Ty::I16) => {
                Some(([a, b], times(range, 2)))
            }
            _ => None,
        };
        let (regs @ [a, b], ty) =
            halves.map_or_else(|| (pair.map(|it| self.finish(it)), Ty::I32), |it| (it.0, Ty::I16));
        let [first, second] = match self.machine.has(Capability::PairwiseAccumulate) {
            true => [Permutation::Even, Permutation::Odd]
                .map(|it| self.code.vector(Inst::Permute(it, a, b), ty)),
            false => [Half::Low, Half::High].map(|half| self.zipped(half, regs, unit)),
        }
        .map(|reg| self.code.bitcast(reg, ty));
        let sums = self.code.binary(Binary::Add, first, second);
        Partial { words: halves.is_none().then_some(sums), halves: halves.map(|it| (sums, it.1)) }
    }

    /// The narrow form of an input, where that fills whole blocks and has instructions of its own.
    fn narrow_term(&self, input: &Elements) -> Option<(Term, u32)> {
        let term = Term::of(self.graph, input.value)?;
        let (Term::Product(a, _) | Term::AbsDiff(a, _) | Term::Narrow(a)) = term else {
            return (input.count == 16).then_some((term, 8));
        };
        let bits = self.graph.ty(a).bits();
        (bits < 32 && input.count * bits >= 128).then_some((term, bits))
    }

    /// The blocks that one iteration's terms fill.
    fn blocks_of(&self, input: &Elements) -> u32 {
        input.count * self.narrow_term(input).map_or(32, |(_, bits)| bits) / 128
    }

    pub(super) fn byte_product(&self, input: &Elements) -> Option<ByteProduct> {
        let (Term::Product(a, b), 8) = self.narrow_term(input)? else { return None };
        let range = |value| self.facts.ranges.of(value);
        let biased = |(left, right): (Value, Value)| {
            let bias = -range(left).min.min(0);
            let unsigned = Range::new(0, range(left).max.max(0) + bias);
            let fits = |left| times(product(left, range(right)), 2).fits(Ty::I16);
            let is_small = range(right).fits(Ty::I8) && fits(unsigned) && fits(range(left));
            let is_quad = self.machine.has(Capability::QuadDot)
                && range(right).fits(Ty::I8)
                && (bias == 0 || self.facts.is_shared(right));
            let is_quick = is_quad || is_small && self.machine.has(Capability::PairwiseDot);
            is_quick.then_some(ByteProduct { left, right, bias })
        };
        let cost = |it: &ByteProduct| (it.bias != 0, !self.facts.is_shared(it.right), it.bias);
        let best = [(a, b), (b, a)].into_iter().filter_map(biased).min_by_key(cost);
        Some(best.unwrap_or(ByteProduct { left: a, right: b, bias: 0 }))
    }

    fn add_elements(&mut self, partial: &mut Partial, input: &Elements, part: u32) {
        if let Some(product) = self.byte_product(input) {
            let factors = [self.biased(product, part), self.number(product.right, part)];
            if product.bias == 0 || self.facts.is_shared(product.right) {
                return self.add_byte_products(partial, product, factors);
            }
            let [left, right] = [product.left, product.right].map(|it| self.facts.ranges.of(it));
            return self.add_halves(
                partial,
                times(super::sums::product(left, right), 2),
                |planner, halves| {
                    let (left, right) = (
                        planner.code.bitcast(factors[0], Ty::U8),
                        planner.code.bitcast(factors[1], Ty::I8),
                    );
                    let halves = planner
                        .code
                        .vector(Inst::Accumulate(halves, Terms::Products(left, right)), Ty::I16);
                    let excess = planner.excess(product, part);
                    planner.code.binary(Binary::Sub, halves, excess)
                },
            );
        }
        let terms = match self.narrow_term(input).map(|it| it.0) {
            Some(Term::Product(a, b)) => {
                let is_signed = [a, b].iter().all(|&it| self.facts.ranges.of(it).fits(Ty::I16));
                let [a, b] = [a, b].map(|factor| {
                    let reg = self.number(factor, part);
                    if is_signed { self.code.bitcast(reg, Ty::I16) } else { reg }
                });
                Terms::Products(a, b)
            }
            Some(Term::AbsDiff(a, b)) => {
                let [a, b] = [a, b].map(|side| self.number(side, part));
                let distance = self.code.binary(Binary::AbsDiff, a, b);
                let unsigned = self.code.ty(a).unsigned();
                let is_own = self.code.ty(a) == Ty::U8 && self.machine.has(Capability::AbsDiffSum);
                if is_own {
                    Terms::AbsDiffs(a, b)
                } else {
                    Terms::Sum(self.code.bitcast(distance, unsigned))
                }
            }
            Some(Term::Narrow(a)) => Terms::Sum(self.number(a, part)),
            Some(Term::Count(condition)) => {
                let mask = self.mask(condition, 8, part);
                Terms::Sum(self.zero_or_one(mask, Ty::U8))
            }
            None => {
                let words = self.number(input.value, part);
                return self.add_words(partial, words);
            }
        };
        let is_unsigned =
            matches!(terms, Terms::AbsDiffs(a, _) | Terms::Sum(a) if self.code.ty(a) == Ty::U8);
        if is_unsigned && self.machine.has(Capability::AbsDiffSum) {
            let zero = self.code.constant(Ty::U64, 0);
            let sums = self.code.vector(Inst::Accumulate(zero, terms), Ty::U64);
            let words = self.code.bitcast(sums, Ty::I32);
            return self.add_words(partial, words);
        }
        self.accumulate_words(partial, terms);
    }

    /// One part of a product's left factor, with its bias.
    pub(super) fn biased(&mut self, ByteProduct { left, bias, .. }: ByteProduct, part: u32) -> Reg {
        let (graph, ty) = (self.graph, self.graph.ty(left));
        if bias == 0 {
            return self.number(left, part);
        }
        let is_constant = |value, number| graph.constant(value) == Some(ty.integer_bits(number));
        match graph[self.same_bits(left)].op {
            Op::Binary(Binary::Sub, a, b) if is_constant(b, bias) => self.number(a, part),
            Op::Binary(Binary::Add, a, b) if is_constant(b, -bias) => self.number(a, part),
            _ => {
                let (left, bias) = (self.number(left, part), self.code.constant(ty, bias as u64));
                self.code.binary(Binary::Add, left, bias)
            }
        }
    }

    /// An integer before any change of its signedness.
    pub(super) fn same_bits(&self, value: Value) -> Value {
        match self.graph[value].op {
            Op::Cast(a) if self.graph.ty(a).bits() == self.graph.ty(value).bits() => {
                self.same_bits(a)
            }
            _ => value,
        }
    }

    fn excess_terms(&mut self, ByteProduct { right, bias, .. }: ByteProduct, part: u32) -> Terms {
        let (bytes, factor) = (self.number(right, part), self.code.constant(Ty::U8, bias as u64));
        Terms::Products(factor, self.code.bitcast(bytes, Ty::I8))
    }

    /// What the bias adds to pairs of products.
    fn excess(&mut self, of: ByteProduct, part: u32) -> Reg {
        let (terms, zero) = (self.excess_terms(of, part), self.code.constant(Ty::I16, 0));
        self.code.vector(Inst::Accumulate(zero, terms), Ty::I16)
    }

    fn add_excess(&mut self, partial: &mut Partial, of: ByteProduct) {
        if self.machine.has(Capability::QuadDot) {
            let terms = self.excess_terms(of, 0);
            return self.accumulate_words(partial, terms);
        }
        let range = times(product(Range::new(of.bias, of.bias), self.facts.ranges.of(of.right)), 2);
        let excess = self.excess(of, 0);
        self.add_halves(partial, range, |planner, halves| {
            planner.code.binary(Binary::Add, halves, excess)
        });
    }

    /// Adds the products of the bytes of two registers, which have the values of [`Planner::biased`]
    /// and of the right factor.
    pub(super) fn add_byte_products(
        &mut self,
        partial: &mut Partial,
        of: ByteProduct,
        regs: [Reg; 2],
    ) {
        let [left, right] = [of.left, of.right].map(|factor| self.facts.ranges.of(factor));
        let left = Range::new(left.min + of.bias, left.max + of.bias);
        let pairs = times(product(left, right), 2);
        let common = [Ty::I8, Ty::U8].into_iter().find(|&ty| left.fits(ty) && right.fits(ty));
        let is_pairwise =
            self.machine.has(Capability::PairwiseDot) && left.fits(Ty::U8) && right.fits(Ty::I8);
        let own = [left, right].map(|range| if range.fits(Ty::I8) { Ty::I8 } else { Ty::U8 });
        let types = if is_pairwise { [Ty::U8, Ty::I8] } else { common.map_or(own, |ty| [ty; 2]) };
        let [a, b] = [0, 1].map(|side| self.code.bitcast(regs[side], types[side]));
        let multiplies_long =
            !self.machine.has(Capability::PairwiseDot) && !self.machine.has(Capability::ByteDot);
        if is_pairwise && pairs.fits(Ty::I16) && !self.machine.has(Capability::QuadDot) {
            self.add_halves(partial, pairs, |planner, halves| {
                planner.code.vector(Inst::Accumulate(halves, Terms::Products(a, b)), Ty::I16)
            });
        } else if multiplies_long && common == Some(Ty::I8) && pairs.fits(Ty::I16) {
            self.add_halves(partial, pairs, |planner, halves| {
                [Half::Low, Half::High].into_iter().fold(halves, |halves, half| {
                    let products = planner.code.vector(Inst::WideningMul(half, a, b), Ty::I16);
                    planner.code.binary(Binary::Add, halves, products)
                })
            });
        } else {
            self.accumulate_words(partial, Terms::Products(a, b));
        }
    }

    /// Lets `add` add numbers of a range to the 16-bit lanes, which are flushed first if they might overflow.
    pub(super) fn add_halves(
        &mut self,
        partial: &mut Partial,
        range: Range,
        add: impl FnOnce(&mut Self, Reg) -> Reg,
    ) {
        let with = |held: Range| Range::new(held.min + range.min, held.max + range.max);
        if partial.halves.is_some_and(|(_, held)| !with(held).fits(Ty::I16)) {
            self.flush(partial);
        }
        let (halves, held) =
            partial.halves.unwrap_or_else(|| (self.code.constant(Ty::I16, 0), Range::new(0, 0)));
        partial.halves = Some((add(self, halves), with(held)));
    }

    pub(super) fn flush(&mut self, partial: &mut Partial) {
        if let Some((halves, _)) = partial.halves.take() {
            self.accumulate_words(partial, Terms::Sum(halves));
        }
    }

    fn accumulate_words(&mut self, partial: &mut Partial, terms: Terms) {
        let words = partial.words.unwrap_or_else(|| self.code.constant(Ty::I32, 0));
        partial.words = Some(self.code.vector(Inst::Accumulate(words, terms), Ty::I32));
    }

    fn add_words(&mut self, partial: &mut Partial, more: Reg) {
        partial.words =
            Some(partial.words.map_or(more, |words| self.code.binary(Binary::Add, words, more)));
    }

    pub(super) fn finish(&mut self, mut partial: Partial) -> Reg {
        self.flush(&mut partial);
        partial.words.expect("a sum has terms")
    }
}
