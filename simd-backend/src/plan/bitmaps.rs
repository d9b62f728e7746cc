//! Masks from bits and bits from masks, on fixed-width targets.

use super::builder::BODY;
use super::{Idiom, Planner};
use crate::ir::{Binary, BitStore, Bitmap, Compare, ParamId, Ty, Value};
use crate::vector::{BitRange, Inst, Lanes, Reg, RegTy, Stmt};

/// Bits are read this many at a time, and tested in lanes as wide.
pub(super) const WORD_BITS: u32 = 32;

impl Planner<'_> {
    /// The bits of up to `most` iterations, from this far into the step.
    fn bit_range(&self, first: ParamId, from: Lanes, most: u32) -> BitRange {
        BitRange { first, from, count: most.min(self.step.shape.lanes - from.0) }
    }

    /// One part of an [`Op::Bit`](crate::ir::Op::Bit).
    pub(super) fn bit(&mut self, bitmap: Bitmap, first: ParamId, part: u32) -> Reg {
        self.idioms.insert(Idiom::Bitmap);
        let lane = self.first_lane(WORD_BITS, part).0;
        let range = self.bit_range(first, Lanes(lane - lane % WORD_BITS), WORD_BITS);
        let word =
            self.code.emit_within(BODY, Inst::LoadBits(bitmap, range), RegTy::Vector(Ty::U32));
        let numbers = self.code.vector(Inst::LaneNumbers(Lanes(lane % WORD_BITS)), Ty::U32);
        let one = self.code.constant(Ty::U32, 1);
        let own = self.code.binary(Binary::Shl, one, numbers);
        let found = self.code.binary(Binary::And, word, own);
        self.code.compare(Compare::Eq, found, own)
    }

    /// For each register of bytes, the lanes in which a `bool` holds and that no other step has.
    fn byte_masks(&mut self, truth: Value, first: ParamId) -> Vec<(BitRange, Reg)> {
        self.idioms.insert(Idiom::Bitmap);
        self.narrowest = 8;
        let masks = self.parts(8).map(|part| {
            let (mask, fresh) = (self.mask(truth, 8, part), self.fresh(8, part));
            let range = self.bit_range(first, self.first_lane(8, part), self.machine.lanes(8));
            (range, self.code.and(mask, fresh))
        });
        masks.collect()
    }

    /// Takes an [`Op::PlacedBit`](crate::ir::Op::PlacedBit) into a reduction.
    pub(super) fn pack_bits(&mut self, reduction: usize, truth: Value, first: ParamId) {
        let (share, op) = (self.plain_share(reduction), self.operator(reduction));
        for (range, mask) in self.byte_masks(truth, first) {
            let word = self.code.emit_within(BODY, Inst::PackBits(range, mask), share.ty);
            self.accumulate(share, |planner, total| planner.combine(op, total, word));
        }
    }

    pub(super) fn bit_stores(&mut self) -> Vec<Stmt> {
        let mut stmts = Vec::new();
        for &store in &self.kernel.bit_stores {
            let BitStore { table, first, op, changes } = store;
            let masks = self.byte_masks(changes, first).into_iter();
            stmts.extend(masks.map(|(range, mask)| Stmt::StoreBits { table, op, range, mask }));
        }
        stmts
    }
}
