//! Fills a register with any bits of a step's memory.
//!
//! A *term* takes any two bytes into each lane of 16 bits, shifts the lane by an amount of its own,
//! and masks it. The register is the union of its terms, of which whole bytes need only one.

use std::collections::{BTreeMap, BTreeSet};

use super::Planner;
use super::builder::BODY;
use crate::ir::{Binary, StreamId, Ty};
use crate::pack::{Bit, Packing};
use crate::target::Capability;
use crate::vector::{BLOCK_BYTES, Inst, Place, Reg, RegTy, Rows};

/// A byte of memory, counted from the stream's position at the start of the step.
type Byte = (StreamId, i64);

/// The index of a shuffle that gives zero.
const NONE: u8 = 128;

/// One lane of a term.
#[derive(Clone, Copy, Default)]
struct Word {
    bytes: [Option<Byte>; 2],
    /// To the left, or if it is negative to the right.
    shift: i64,
    mask: u16,
}

/// The words of a lane that shift left, if at all, and those that shift right.
type Words = [Vec<Word>; 2];

/// Pairs the *pieces* of a lane: the bits of one byte that move by one distance.
/// Those that could go either way, and have no partner, are also listed, last, in the first form.
fn words(bits: &[Bit]) -> (Words, Vec<Word>) {
    let mut pieces = BTreeMap::<(i64, Byte), u16>::new();
    for (at, &bit) in (0..).zip(bits) {
        if let Bit::Memory(stream, from) = bit {
            let byte = (stream, from.div_euclid(8));
            *pieces.entry((at - from.rem_euclid(8), byte)).or_default() |= 1 << at;
        }
    }
    let (mut words, mut free) = (Words::default(), Vec::new());
    while let Some(((shift, byte), mask)) = pieces.pop_first() {
        let partner = pieces.keys().copied().find(|piece| piece.0 == shift + 8);
        match partner.and_then(|piece| pieces.remove_entry(&piece)) {
            Some(((_, high), more)) => words[usize::from(shift < 0)].push(Word {
                bytes: [Some(byte), Some(high)],
                shift,
                mask: mask | more,
            }),
            None if shift >= 8 => {
                words[0].push(Word { bytes: [None, Some(byte)], shift: shift - 8, mask })
            }
            None if shift < 0 => words[1].push(Word { bytes: [Some(byte), None], shift, mask }),
            None => free.push(Word { bytes: [Some(byte), None], shift, mask }),
        }
    }
    (words, free)
}

/// The words of each term, lane by lane, and whether it shifts right.
fn terms(bits: &[Bit]) -> Vec<(bool, Vec<Word>)> {
    let mut lanes = Vec::from_iter(bits.chunks(16).map(words));
    let rights = lanes.iter().map(|lane| lane.0[1].len()).max().unwrap_or(0);
    for ([left, right], free) in &mut lanes {
        for word in free.drain(..) {
            if right.len() < rights {
                right.push(Word { bytes: [None, word.bytes[0]], shift: word.shift - 8, ..word });
            } else {
                left.push(word);
            }
        }
    }
    let term = |side: usize, at: usize| {
        let words = lanes.iter().map(|lane| lane.0[side].get(at).copied().unwrap_or_default());
        Some((side == 1, Vec::from_iter(words))).filter(|it| it.1.iter().any(|word| word.mask != 0))
    };
    (0..2).flat_map(|side| (0..).map_while(move |at| term(side, at))).collect()
}

impl Word {
    /// Whether the shift leaves nothing that the mask must clear.
    fn is_clean(self) -> bool {
        let loaded = self.bytes.map(|byte| if byte.is_some() { u8::MAX } else { 0 });
        let loaded = u16::from_le_bytes(loaded);
        self.mask == if self.shift < 0 { loaded >> -self.shift } else { loaded << self.shift }
    }
}

impl Planner<'_> {
    /// A register that begins with these bits of so many iterations, and is zero after them.
    pub(super) fn gather_bits(
        &mut self,
        packing: &Packing,
        iterations: u32,
        bits: Vec<Bit>,
    ) -> Reg {
        let windows = self.windows(packing, iterations, &bits);
        let mut parts = Vec::new();
        for (is_right, words) in terms(&bits) {
            let bytes = Vec::from_iter(words.iter().flat_map(|word| word.bytes));
            let mut term = self.gather_bytes(&windows, &bytes);
            term = self.shift_words(term, &words, is_right);
            if !words.iter().all(|word| word.is_clean()) {
                let masks = words.iter().flat_map(|word| word.mask.to_le_bytes()).collect();
                let masks = self.pattern(masks, Ty::U16);
                term = self.code.binary(Binary::And, term, masks);
            }
            parts.push(term);
        }
        if parts.is_empty() || bits.contains(&Bit::Constant(true)) {
            let byte = |bits: &[Bit]| {
                bits.iter().rfold(0, |all, &bit| all << 1 | u8::from(bit == Bit::Constant(true)))
            };
            parts.push(self.pattern(bits.chunks(8).map(byte).collect(), Ty::U16));
        }
        super::builder::tree(parts, |a, b| self.code.binary(Binary::Or, a, b))
    }

    fn shift_words(&mut self, term: Reg, words: &[Word], is_right: bool) -> Reg {
        let used = words.iter().filter(|word| word.mask != 0);
        let amounts =
            Vec::from_iter(BTreeSet::from_iter(used.map(|word| word.shift.unsigned_abs() as u32)));
        let shift = if is_right { Binary::Shr } else { Binary::Shl };
        // AVX2 has no shift of such lanes by amounts of their own.
        let (op, operand): (_, fn(i64) -> u16) = match amounts[..] {
            [0] => return term,
            [amount] => return self.code.vector(Inst::ShiftBy(shift, term, amount), Ty::U16),
            _ if !self.machine.has(Capability::PairwiseDot) => {
                (shift, |by| by.unsigned_abs() as u16)
            }
            _ if is_right => (Binary::MulHigh, |by| (1u32 << (16 + by)) as u16),
            _ => (Binary::Mul, |by| 1 << by),
        };
        let operands = words.iter().flat_map(|word| operand(word.shift).to_le_bytes()).collect();
        let operands = self.pattern(operands, Ty::U16);
        self.code.binary(op, term, operands)
    }

    /// Loads that between them give each block all the bytes that it has bits of.
    fn windows(&self, packing: &Packing, iterations: u32, bits: &[Bit]) -> Vec<Rows> {
        let blocks = Vec::from_iter(bits.chunks(8 * BLOCK_BYTES));
        let mut starts = BTreeMap::<(StreamId, u32), Vec<Vec<i64>>>::new();
        for (block, bits) in blocks.iter().enumerate() {
            let mut needed = BTreeSet::from_iter(bits.iter().filter_map(|&bit| match bit {
                Bit::Memory(stream, at) => Some((stream, at.div_euclid(8))),
                Bit::Constant(_) => None,
            }));
            while let Some(&(stream, byte)) = needed.first() {
                let run = packing.readable_around(stream, iterations, byte);
                let length = (run.end - run.start).min(BLOCK_BYTES as i64);
                let start = byte.min(run.end - length);
                needed.retain(|&other| other >= (stream, start + length));
                let all = starts.entry((stream, length as u32));
                all.or_insert_with(|| vec![Vec::new(); blocks.len()])[block].push(start);
            }
        }
        let mut windows = Vec::new();
        for ((stream, bytes), blocks) in starts {
            for at in 0.. {
                let Some(&any) = blocks.iter().find_map(|own| own.get(at)) else { break };
                let place =
                    |own: &Vec<i64>| Place { iteration: 0, byte: *own.get(at).unwrap_or(&any) };
                windows.push(Rows { stream, places: blocks.iter().map(place).collect(), bytes });
            }
        }
        windows
    }

    /// A register of these bytes, with zero for the others.
    fn gather_bytes(&mut self, windows: &[Rows], bytes: &[Option<Byte>]) -> Reg {
        let (mut missing, mut parts) = (bytes.to_vec(), Vec::new());
        for window in windows {
            let mut indices = vec![NONE; self.machine.lanes(8) as usize];
            for (at, wanted) in missing.iter_mut().enumerate() {
                let start = window.places[at / BLOCK_BYTES].byte;
                let within =
                    (window.stream, start)..(window.stream, start + i64::from(window.bytes));
                if let Some((_, byte)) = wanted.take_if(|byte| within.contains(byte)) {
                    indices[at] = (byte - start) as u8;
                }
            }
            if indices.iter().any(|&index| index != NONE) {
                let load = Inst::LoadRows(window.clone());
                let loaded = self.code.emit_within(BODY, load, RegTy::Vector(Ty::U16));
                let indices = self.pattern(indices, Ty::U8);
                parts.push(self.code.vector(Inst::ShuffleBytes(loaded, indices), Ty::U16));
            }
        }
        super::builder::tree(parts, |a, b| self.code.binary(Binary::Or, a, b))
    }
}
