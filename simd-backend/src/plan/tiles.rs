//! Block sums that share their varying factors, as a row of weights is shared by several tokens.
//!
//! Those factors are decoded and transposed once, so that each 32-bit lane has four bytes of its own
//! iteration. The other factors are the same in all iterations, and no sum crosses lanes.

use super::blocks::{ByteProduct, Partial};
use super::pieces::WORDS;
use super::widths::half;
use super::{Idiom, Planner};
use crate::ir::{Binary, Compare, Op, Ty, Unary, Value};
use crate::passes::Range;
use crate::target::Capability;
use crate::vector::{Half, Inst, Permutation, PieceInst, Reg, Terms};

/// A product, and its varying and its shared factor.
type Factors = (ByteProduct, [Value; 2]);

impl Planner<'_> {
    /// The inputs of a block sum, if each is a product of varying bytes and shared ones.
    fn factors(&self, sum: Value) -> Option<Vec<Factors>> {
        let Op::Across(inputs) = &self.graph[sum].op else { return None };
        let factors = |input| {
            let product @ ByteProduct { left, right, .. } = self.byte_product(input)?;
            match [left, right].map(|factor| self.facts.is_shared(factor)) {
                [false, true] => Some((product, [left, right])),
                [true, false] if product.bias == 0 => Some((product, [right, left])),
                _ => None,
            }
        };
        inputs.iter().map(factors).collect()
    }

    /// The sums that have the same varying factors as this one, itself included.
    fn tile(&self, sum: Value) -> Vec<Value> {
        let varying = |sum| {
            Some(Vec::from_iter(self.factors(sum)?.into_iter().map(|it| (it.1[0], it.0.bias))))
        };
        let Some(own) = varying(sum) else { return Vec::new() };
        let is_beside = |&other: &Value| {
            self.facts.scopes.inner_loop(other) == self.facts.scopes.inner_loop(sum)
                && varying(other).as_ref() == Some(&own)
        };
        self.facts.block_sums.iter().copied().filter(is_beside).collect()
    }

    fn is_signed(&self, sum: Value) -> bool {
        let factors = self.factors(sum).into_iter().flatten().flat_map(|it| it.1);
        factors.into_iter().all(|factor| self.facts.ranges.of(factor).fits(Ty::I8))
    }

    pub(super) fn is_tiled(&self, sum: Value) -> bool {
        (self.machine.has(Capability::PairwiseDot) || self.machine.has(Capability::ByteDot))
            && self.tile(sum).len() > 1
    }

    /// A block sum for a group of iterations, with the excess of any bias.
    pub(super) fn tile_sum(&mut self, sum: Value, group: u32) -> Reg {
        self.idioms.insert(Idiom::RegisterTile);
        let tile = self.tile(sum);
        let position = tile.iter().position(|&it| it == sum).expect("it is in its own tile");
        if self.machine.has(Capability::ByteMatrix)
            && let Some(&pair) = tile.as_chunks().0.get(position / 2)
            && pair.iter().all(|&sum| self.is_signed(sum))
        {
            return self.paired_sum(pair, half(position as u32), group);
        }
        if self.machine.has(Capability::ByteDot) && self.is_signed(sum) {
            return self.sum_by_element(sum, group);
        }
        // All sums take each word in turn, so that few registers are live. Later ones find theirs done.
        let sums = Vec::from_iter(tile.iter().map(|&sum| self.factors(sum).expect("it is tiled")));
        let (mut partials, mut shortfall) =
            (vec![Partial::default(); sums.len()], Partial::default());
        let mut complements = false;
        for (input, &(product, [varying, _])) in sums[0].iter().enumerate() {
            let rows = self.rows(product, varying, group);
            let is_complemented = sums.iter().all(|sum| self.saturates(sum[input].0));
            complements |= is_complemented;
            for word in 0..WORDS {
                let rows = self.transposed(rows, word);
                let signs =
                    is_complemented.then(|| self.magnitudes_and_signs(rows, &mut shortfall));
                for (partial, sum) in partials.iter_mut().zip(&sums) {
                    let (product, [_, shared]) = sum[input];
                    let words = self.repeated_word(shared, word);
                    match signs {
                        Some(signs) => self.add_complemented(partial, signs, words),
                        None if varying == product.left => {
                            self.add_byte_products(partial, product, [rows, words])
                        }
                        None => self.add_byte_products(partial, product, [words, rows]),
                    }
                }
            }
        }
        let total = self.finish(partials[position]);
        if !complements {
            return total;
        }
        let shortfall = self.finish(shortfall);
        self.code.binary(Binary::Add, total, shortfall)
    }

    /// Whether a product of signed bytes is too large for the pairwise instruction as it stands.
    fn saturates(&self, ByteProduct { left, right, bias }: ByteProduct) -> bool {
        let ranges = [left, right].map(|factor| self.facts.ranges.of(factor));
        self.machine.has(Capability::PairwiseDot) && bias == 0 && ranges.iter().all(|it| it.min < 0)
    }

    /// For a negative `a`, `a × b = |a| × !b + |a|`, and no pair of those products saturates, as one
    /// of `|a| × −b` may. All sums of a tile fall short by the same `|a|`.
    fn magnitudes_and_signs(&mut self, rows: Reg, shortfall: &mut Partial) -> [Reg; 2] {
        let (rows, zero) = (self.code.bitcast(rows, Ty::I8), self.code.constant(Ty::I8, 0));
        let magnitudes = self.code.vector(Inst::Unary(Unary::Abs, rows), Ty::I8);
        let (magnitudes, signs) =
            (self.code.bitcast(magnitudes, Ty::U8), self.code.compare(Compare::Lt, rows, zero));
        let signs = self.code.vector(Inst::MaskBits(signs), Ty::I8);
        let zero = self.code.constant(Ty::I16, 0);
        let negated =
            self.code.vector(Inst::Accumulate(zero, Terms::Products(magnitudes, signs)), Ty::I16);
        self.add_halves(shortfall, Range::new(0, 256), |planner, halves| {
            planner.code.binary(Binary::Sub, halves, negated)
        });
        [magnitudes, signs]
    }

    fn add_complemented(
        &mut self,
        partial: &mut Partial,
        [magnitudes, signs]: [Reg; 2],
        words: Reg,
    ) {
        let words = self.code.bitcast(words, Ty::I8);
        let terms = Terms::Products(magnitudes, self.code.binary(Binary::Xor, words, signs));
        self.add_halves(partial, Range::of_type(Ty::I16), |planner, halves| {
            planner.code.vector(Inst::Accumulate(halves, terms), Ty::I16)
        });
        self.flush(partial);
    }

    fn sum_by_element(&mut self, sum: Value, group: u32) -> Reg {
        let mut total = self.code.constant(Ty::I32, 0);
        for (product, [varying, shared]) in self.factors(sum).expect("it is tiled") {
            let (rows, words) = (self.rows(product, varying, group), self.number(shared, 0));
            for word in 0..WORDS {
                let dot = PieceInst::DotWithWord {
                    total,
                    rows: self.transposed(rows, word),
                    words,
                    word,
                };
                total = self.code.vector(Inst::Piece(dot), Ty::I32);
            }
        }
        total
    }

    fn rows(&mut self, product: ByteProduct, varying: Value, group: u32) -> [Reg; 4] {
        [0, 1, 2, 3]
            .map(|row| self.biased(ByteProduct { left: varying, ..product }, WORDS * group + row))
    }

    fn repeated_word(&mut self, shared: Value, word: u32) -> Reg {
        let is_free = self.machine.has(Capability::ExtendingLoads);
        is_free.then(|| self.shared_word(self.same_bits(shared), word)).flatten().unwrap_or_else(
            || {
                let bytes = self.number(shared, 0);
                let order = std::array::from_fn(|at| (4 * word as usize + at % 4) as u8);
                self.code.vector(
                    Inst::Permute(Permutation::Bytes(order), bytes, bytes),
                    self.code.ty(bytes),
                )
            },
        )
    }

    /// One of two sums that are computed together, for two iterations at a time.
    fn paired_sum(&mut self, pair: [Value; 2], which: Half, group: u32) -> Reg {
        let [first, second] = pair.map(|sum| self.factors(sum).expect("it is tiled"));
        let mut totals = [self.code.constant(Ty::I32, 0); 2];
        for ((product, [varying, a]), (_, [_, b])) in first.into_iter().zip(second) {
            let (rows, shared) =
                (self.rows(product, varying, group), [a, b].map(|it| self.number(it, 0)));
            for half in [Half::Low, Half::High] {
                let shared = self.zipped(half, shared, Ty::U64);
                for (total, &rows) in totals.iter_mut().zip(rows.as_chunks().0) {
                    let dot =
                        PieceInst::DotHalves(*total, shared, self.zipped(half, rows, Ty::U64));
                    *total = self.code.vector(Inst::Piece(dot), Ty::I32);
                }
            }
        }
        let sums = self.zipped(which, totals, Ty::U64);
        self.code.bitcast(sums, Ty::I32)
    }
}
