//! Makes one value of a row: the same operation of 8 or 16 terms.

use super::Roller;
use super::fields::Field;
use super::terms::is_lane_operation;
use crate::ir::{Binary, Compare, Node, Op, PIECE_BYTES, Piece, StreamId, Ty, Unary, Value};
use crate::passes::Range;

/// Past this, multiplying a term out costs more than wide lanes do.
const MAX_PARTS: usize = 4;

/// `weight` times the sum of a value's elements.
pub(super) struct Monomial {
    /// In the type of the sum.
    pub weight: Value,
    /// An `i32`, or else ones.
    pub elements: Option<Value>,
    pub count: u32,
    /// 1 if each term stands twice, so that a row of 8 bytes fills a register.
    pub repeats: u32,
    /// The greatest of any element, before it wraps.
    pub magnitude: i128,
}

/// A weight times a product of rows.
#[derive(Clone)]
struct Part {
    weight: Value,
    factors: Vec<Vec<Value>>,
}

fn is_shared(row: &[Value]) -> bool {
    row.iter().all(|&value| value == row[0])
}

impl Roller<'_> {
    /// The range of an integer. Those that this pass has made have their type's.
    pub(super) fn range(&self, value: Value) -> Range {
        match value.index() < self.uses.len() {
            true => self.ranges.of(value),
            false => Range::of_type(self.graph.ty(value)),
        }
    }

    fn row_range(&self, row: &[Value]) -> Range {
        row.iter().map(|&value| self.range(value)).reduce(Range::union).expect("a row has terms")
    }

    /// The sum of a row of terms, if its loads are near enough to each other.
    pub(super) fn row(&mut self, row: &[Value], total: Ty) -> Option<Vec<Monomial>> {
        let mut monomials = Vec::new();
        for Part { weight, factors } in self.parts(row, total, false) {
            let magnitudes = factors.iter().map(|row| self.row_range(row).magnitude());
            let magnitude = magnitudes.fold(1, i128::saturating_mul);
            let most = u32::from(row.len() < PIECE_BYTES);
            let (repeats, elements) = (0..=most).find_map(|repeats| {
                let mut product = None;
                for factor in &factors {
                    let factor = self.elements(&factor.repeat(1 << repeats), false)?;
                    let factor = self.graph.cast(factor, Ty::I32);
                    product = Some(
                        product.map_or(factor, |it| self.graph.binary(Binary::Mul, it, factor)),
                    );
                }
                Some((repeats, product))
            })?;
            let count = (row.len() as u32) << repeats;
            monomials.push(Monomial { weight, elements, count, repeats, magnitude });
        }
        monomials.iter().any(|it| it.elements.is_some()).then_some(monomials)
    }

    /// The word of 16 bits or more whose set bits a term counts.
    pub(super) fn counted_word(&self, term: Value) -> Option<Value> {
        match self.graph[term].op {
            Op::Cast(a) if self.graph.ty(a).is_integer() => self.counted_word(a),
            Op::Unary(Unary::CountOnes, word) if self.graph.ty(word).bits() > 8 => Some(word),
            _ => None,
        }
    }

    /// The set bits of words are those of their bytes.
    pub(super) fn bit_counts(&mut self, row: &[Value], total: Ty) -> Option<Vec<Monomial>> {
        let words = row.iter().map(|&term| self.counted_word(term)).collect::<Option<Vec<_>>>()?;
        let bytes = self.elements(&words, true)?;
        let counts = self.graph.unary(Unary::CountOnes, bytes);
        let (elements, weight) =
            (Some(self.graph.cast(counts, Ty::I32)), self.graph.integer(total, 1));
        Some(vec![Monomial {
            weight,
            elements,
            count: PIECE_BYTES as u32,
            repeats: 0,
            magnitude: 8,
        }])
    }

    /// The rows of a row's operands.
    fn operands(&self, row: &[Value]) -> Vec<Vec<Value>> {
        let all = Vec::from_iter(row.iter().map(|&value| self.graph[value].op.operands()));
        (0..all[0].len()).map(|side| all.iter().map(|operands| operands[side]).collect()).collect()
    }

    /// Multiplies a row out, as far as that takes shared numbers out of it. Integer sums wrap, so they
    /// obey the distributive law exactly.
    fn parts(&mut self, row: &[Value], total: Ty, is_factor: bool) -> Vec<Part> {
        if is_shared(row) {
            return vec![Part { weight: self.graph.cast(row[0], total), factors: Vec::new() }];
        }
        let whole =
            vec![Part { weight: self.graph.integer(total, 1), factors: vec![row.to_vec()] }];
        let range = self.row_range(row);
        let is_byte = range.fits(Ty::I8) || range.fits(Ty::U8);
        if is_byte && is_factor
            || self.field(row[0]).is_some()
            || !row.iter().all(|&it| self.is_linear(it, total))
        {
            return whole;
        }
        let operands = self.operands(row);
        let shared = operands.iter().position(|row| is_shared(row));
        let parts = match self.graph[row[0]].op {
            Op::Cast(_) => self.parts(&operands[0], total, is_factor),
            Op::Binary(op @ (Binary::Add | Binary::Sub), ..) if !is_factor || shared.is_some() => {
                let [left, mut right] =
                    [0, 1].map(|side| self.parts(&operands[side], total, is_factor));
                for part in right.iter_mut().filter(|_| op == Binary::Sub) {
                    part.weight = self.graph.unary(Unary::Neg, part.weight);
                }
                [left, right].concat()
            }
            Op::Binary(Binary::Mul, ..) => {
                let is_factor = is_factor || shared.is_none();
                let [left, right] =
                    [0, 1].map(|side| self.parts(&operands[side], total, is_factor));
                let pairs = left.iter().flat_map(|a| right.iter().map(move |b| (a, b)));
                Vec::from_iter(pairs.map(|(a, b)| Part {
                    weight: self.graph.binary(Binary::Mul, a.weight, b.weight),
                    factors: [&a.factors[..], &b.factors].concat(),
                }))
            }
            _ => return whole,
        };
        if parts.len() > MAX_PARTS { whole } else { parts }
    }

    /// The value whose elements are the row's, or with `as_bytes` their bytes.
    fn elements(&mut self, row: &[Value], as_bytes: bool) -> Option<Value> {
        let Node { op, ty } = self.graph[row[0]].clone();
        let is_uniform = row[0].index() < self.uses.len() && self.scopes.is_uniform(row[0]);
        if !as_bytes {
            if is_shared(row) && (is_uniform || matches!(op, Op::Const(_))) {
                return Some(row[0]);
            } else if let Some((_, is_set)) = self.tested_bit(row[0]) {
                let bits = row
                    .iter()
                    .map(|&it| Some(self.tested_bit(it)?.0))
                    .collect::<Option<Vec<_>>>()?;
                return self.bits(&bits, if is_set { Compare::Ne } else { Compare::Eq });
            } else if self.field(row[0]).is_some() {
                let fields = row.iter().map(|&it| self.field(it)).collect::<Option<Vec<_>>>()?;
                return self.fields(&fields, ty);
            }
        }
        if let Op::Load(stream, _) = op {
            let (size, lane) = (i64::from(ty.bytes()), if as_bytes { Ty::U8 } else { ty });
            let offsets = row.iter().flat_map(|&load| {
                let Op::Load(_, offset) = self.graph[load].op else {
                    unreachable!("a row has one shape")
                };
                (offset * size..(offset + 1) * size).step_by(lane.bytes() as usize)
            });
            // Wider elements that differ are no quicker side by side.
            (lane.bits() <= 16 || is_shared(row)).then_some(())?;
            return self.piece(stream, offsets.collect(), lane);
        }
        let is_bitwise = matches!(
            op,
            Op::Unary(Unary::Not, _) | Op::Binary(Binary::And | Binary::Or | Binary::Xor, ..)
        );
        let is_lanewise = if as_bytes {
            is_bitwise && self.field(row[0]).is_none()
        } else {
            is_lane_operation(&op)
        };
        (is_lanewise && self.is_modelled(row[0])).then_some(())?;
        let operands = self.operands(row).into_iter().map(|row| self.elements(&row, as_bytes));
        let mut operands = operands.collect::<Option<Vec<_>>>()?.into_iter();
        let op = op.map_operands(|_| operands.next().expect("it has as many"));
        Some(self.graph.add(op, if as_bytes { Ty::U8 } else { ty }))
    }

    fn piece(&mut self, stream: StreamId, offsets: Vec<i64>, ty: Ty) -> Option<Value> {
        let holds_all = |run: &&std::ops::Range<i64>| offsets.iter().all(|at| run.contains(at));
        let readable = self.runs[stream.0].iter().find(holds_all)?.clone();
        let (piece, size) = (Piece { stream, offsets, readable }, ty.bytes() as usize);
        let is_loadable = !self.kernel.signature.streams[stream.0].writable
            && piece.offsets.len() * size >= PIECE_BYTES
            && piece.fetches(size).is_some();
        is_loadable.then(|| self.graph.add(Op::Piece(Box::new(piece)), ty))
    }

    fn bytes(&mut self, fields: &[Field]) -> Option<Value> {
        self.piece(fields[0].stream, fields.iter().map(|it| it.first / 8).collect(), Ty::U8)
    }

    /// Compares single bits with zero.
    fn bits(&mut self, bits: &[Field], op: Compare) -> Option<Value> {
        let bytes = self.bytes(bits)?;
        let masks: [u8; PIECE_BYTES] = std::array::from_fn(|at| 1 << (bits[at].first % 8));
        let masks = match masks == [masks[0]; PIECE_BYTES] {
            true => self.graph.integer(Ty::U8, masks[0].into()),
            false => self.graph.add(Op::Pattern(masks), Ty::U8),
        };
        let (masked, zero) =
            (self.graph.binary(Binary::And, bytes, masks), self.graph.integer(Ty::U8, 0));
        Some(self.graph.compare(op, masked, zero))
    }

    fn fields(&mut self, fields: &[Field], ty: Ty) -> Option<Value> {
        let Field { first, width, shift, .. } = fields[0];
        if fields.iter().any(|it| it.first % 8 != first % 8) {
            let is_set = self.bits(fields, Compare::Ne)?;
            let [set, clear] = [1 << shift, 0].map(|number| self.graph.integer(ty, number));
            return Some(self.graph.select(is_set, set, clear));
        }
        let (bytes, graph) = (self.bytes(fields)?, &mut self.graph);
        let [down, mask] =
            [(first % 8).into(), (1 << width) - 1].map(|it| graph.integer(Ty::U8, it));
        let shifted = graph.binary(Binary::Shr, bytes, down);
        let masked = graph.binary(Binary::And, shifted, mask);
        let (wide, up) = (graph.cast(masked, ty), graph.integer(ty, shift.into()));
        Some(graph.binary(Binary::Shl, wide, up))
    }
}
