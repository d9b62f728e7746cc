//! Values that have several elements in each iteration.
//!
//! Their registers hold the iterations of a *group*: those that fill one register of 32-bit lanes.
//! The elements lie end to end, iteration after iteration, so they widen and narrow as any lanes do.
//! A register of two blocks takes the iterations in the order 0, 4, 1, 5 and so on. One of four takes
//! them as 0, 4, 8, 12, 1 and so on, and has only pieces of bytes and of one word. Then the four
//! registers of a value of bytes are a matrix of words, which transposes within blocks:
//!
//! ```text
//! [ 0000 | 4444 ]        [ 0123 | 4567 ]   the first word of each iteration
//! [ 1111 | 5555 ]   ->   [ 0123 | 4567 ]   the second
//! [ 2222 | 6666 ]        [ 0123 | 4567 ]
//! [ 3333 | 7777 ]        [ 0123 | 4567 ]
//! ```

use super::Planner;
use super::builder::{BODY, Depth};
use crate::ir::{Fetch, Op, Piece, Stride, Ty, Value};
use crate::vector::{BLOCK_BYTES, Half, Inst, Lanes, Permutation, PieceInst, Reg, RegTy};

/// The 32-bit lanes of a block.
pub(super) const WORDS: u32 = 4;

/// The iterations whose elements the first two blocks of a register hold.
#[derive(Clone, Copy)]
struct Source<'a> {
    piece: &'a Piece,
    depth: Depth,
    iterations: [u32; 2],
}

impl<'a> Planner<'a> {
    /// The blocks of a register.
    pub(super) fn blocks(&self) -> u32 {
        self.machine.lanes(32) / WORDS
    }

    /// The two blocks whose places say where all of a register's come from.
    fn first_blocks(&self) -> [u32; 2] {
        [0, 1 % self.blocks()]
    }

    /// The iteration at a position in a group's order. A short step repeats its last.
    fn iteration_at(&self, group: u32, position: u32) -> u32 {
        let spacing = if self.is_one_per_block() { 1 } else { WORDS };
        let within =
            position % self.blocks() * spacing + position / self.blocks() * spacing / WORDS;
        (group * self.machine.lanes(32) + within).min(self.step.shape.lanes - 1)
    }

    /// Whether the step has just one iteration for each of two blocks.
    fn is_one_per_block(&self) -> bool {
        self.blocks() == 2 && self.step.shape.lanes == 2
    }

    /// The words of a group in the order of its iterations.
    pub(super) fn in_order(&mut self, words: Reg) -> Reg {
        if !self.is_one_per_block() {
            return words;
        }
        let ty = self.code.ty(words);
        let swapped = self.code.vector(Inst::ShiftIn(words, words, WORDS), ty);
        self.zipped(Half::Low, [words, swapped], ty)
    }

    fn source(&self, value: Value, iterations: [u32; 2]) -> Source<'a> {
        let Op::Piece(piece) = &self.graph[value].op else { unreachable!("{value} is a piece") };
        let stays = self.kernel.signature.streams[piece.stream.0].stride == Stride::Constant(0);
        let iterations = if stays { [0; 2] } else { iterations };
        Source { piece, depth: self.loop_depth(value).unwrap_or(BODY), iterations }
    }

    /// One part of an [`Op::Piece`].
    pub(super) fn piece(&mut self, value: Value, part: u32) -> Reg {
        let (ty, piece) = (self.graph.ty(value), self.source(value, [0; 2]).piece);
        if let [offset] = piece.offsets[..] {
            return self.word(value, offset, part);
        }
        let fetches = piece.fetches(ty.bytes() as usize).expect("a piece can be loaded");
        let (each, group) = (fetches.len() as u32, self.machine.lanes(32));
        let blocks = self.first_blocks().map(|block| part * self.blocks() + block);
        let iterations = blocks.map(|at| self.iteration_at(at / each / group, at / each % group));
        let [low, high] = blocks.map(|at| fetches[(at % each) as usize]);
        let source = self.source(value, iterations);
        let reg = self.fetch(source, [low, high], ty).unwrap_or_else(|| {
            let [low, high] =
                [low, high].map(|it| self.fetch(source, [it; 2], ty).expect("they are alike"));
            self.code.vector(Inst::ShiftIn(low, high, self.machine.lanes(ty.bits()) / 2), ty)
        });
        self.code.bitcast(reg, ty)
    }

    /// Loads both blocks at once, if they differ only in where they start.
    fn fetch(&mut self, source: Source, fetches: [Fetch; 2], ty: Ty) -> Option<Reg> {
        match fetches {
            [
                Fetch::Window { first, size, order },
                Fetch::Window { first: second, size: other, order: same },
            ] if (size, order) == (other, same) => {
                let bytes = self.load_window(source, [first, second], size);
                let is_in_order =
                    order.iter().enumerate().all(|(at, &from)| at % size == from.into());
                let shuffle = Inst::Permute(Permutation::Bytes(order), bytes, bytes);
                let bytes = if is_in_order { bytes } else { self.code.vector(shuffle, Ty::U8) };
                Some(self.code.bitcast(bytes, ty))
            }
            [
                Fetch::Field { first, fields, field },
                Fetch::Field { first: second, fields: other, field: same },
            ] if (fields, field) == (other, same) => {
                Some(self.load_field_of(source, [first, second], (fields, field), ty))
            }
            _ => None,
        }
    }

    fn load_window(&mut self, source: Source, firsts: [i64; 2], size: usize) -> Reg {
        let places = [0, 1].map(|block| (Lanes(source.iterations[block]), firsts[block]));
        let load = PieceInst::Load { stream: source.piece.stream, size, places };
        self.code.emit_within(source.depth, Inst::Piece(load), RegTy::Vector(Ty::U8))
    }

    /// Takes every second element, as often as it halves the records.
    fn load_field_of(
        &mut self,
        source: Source,
        firsts: [i64; 2],
        (fields, field): (i64, i64),
        ty: Ty,
    ) -> Reg {
        if fields == 1 {
            let bytes = self.load_window(source, firsts, BLOCK_BYTES);
            return self.code.bitcast(bytes, ty);
        }
        let half = fields / 2;
        let [a, b] = [0, half * BLOCK_BYTES as i64].map(|past| {
            self.load_field_of(source, firsts.map(|it| it + past), (half, field % half), ty)
        });
        let which = if field < half { Permutation::Even } else { Permutation::Odd };
        self.code.vector(Inst::Permute(which, a, b), ty)
    }

    /// A word of each iteration of a group. Neighbouring words share their loads.
    fn word(&mut self, value: Value, offset: i64, group: u32) -> Reg {
        let readable = &self.source(value, [0; 2]).piece.readable;
        let fits = |&size: &i64| size <= readable.end - readable.start;
        let size = [16, 8, 4].into_iter().find(fits).expect("the word can be read");
        let last = readable.end - size - (readable.end - offset) % 4;
        let first = (offset - (offset - readable.start) % size).min(last);
        let (first, size) = if first < readable.start { (offset, 4) } else { (first, size) };
        let rows = std::array::from_fn(|row| {
            let position = row as u32 * self.blocks();
            let iterations = self.first_blocks().map(|it| self.iteration_at(group, position + it));
            self.load_window(self.source(value, iterations), [first; 2], size as usize)
        });
        let words = self.transposed(rows, (offset - first) as u32 / 4);
        self.in_order(words)
    }

    /// Where a piece of 16 neighbouring bytes is the same in all iterations, a word of it in every lane.
    pub(super) fn shared_word(&mut self, value: Value, word: u32) -> Option<Reg> {
        let Op::Piece(piece) = &self.graph[value].op else { return None };
        let first = piece.offsets[0];
        let is_plain = piece.offsets.iter().copied().eq(first..first + BLOCK_BYTES as i64);
        is_plain.then(|| {
            self.load_window(self.source(value, [0; 2]), [first + 4 * i64::from(word); 2], 4)
        })
    }

    pub(super) fn zipped(&mut self, half: Half, [a, b]: [Reg; 2], ty: Ty) -> Reg {
        let [a, b] = [a, b].map(|reg| self.code.bitcast(reg, ty));
        self.code.vector(Inst::Permute(Permutation::Zip(half), a, b), ty)
    }

    /// One word of each row, in each block.
    pub(super) fn transposed(&mut self, [a, b, c, d]: [Reg; 4], word: u32) -> Reg {
        let pairs =
            [[a, b], [c, d]].map(|pair| self.zipped(super::widths::half(word / 2), pair, Ty::U32));
        let words = self.zipped(super::widths::half(word), pairs, Ty::U64);
        self.code.bitcast(words, Ty::U32)
    }
}
