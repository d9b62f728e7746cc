//! Appends and scatters: the writes whose positions depend on the data.

use std::collections::BTreeSet;

use super::{Idiom, Planner};
use crate::ir::{Scatter, Store, Ty, Value};
use crate::vector::{Access, Extent, Reg, Stmt};

/// The narrowest lanes that hold an index, and that scalable targets can compact.
const WORD_BITS: u32 = 32;

impl Planner<'_> {
    pub(super) fn appends(&mut self) -> Vec<Stmt> {
        let mut stmts = Vec::new();
        for &Store { stream, offset, value, mask } in &self.kernel.appends {
            self.idioms.insert(Idiom::Compaction);
            let least = if self.machine.is_scalable() { WORD_BITS } else { 0 };
            let bits = self.graph.ty(value).bits().max(least);
            for part in self.parts(bits) {
                let mask = self.writing_lanes(mask, bits, part).expect("an append has a mask");
                let first = self.first_lane(bits, part);
                let access = Access { stream, offset, first, extent: Extent::Masked(mask) };
                stmts.push(Stmt::Append(access, self.extended(value, bits, part)));
            }
        }
        stmts
    }

    pub(super) fn scatters(&mut self) -> Vec<Stmt> {
        let (kernel, mut stmts) = (self.kernel, Vec::new());
        for table in BTreeSet::from_iter(kernel.scatters.iter().map(|scatter| scatter.table)) {
            let bits = kernel.signature.tables[table.0].bits().max(WORD_BITS);
            for part in self.parts(bits) {
                let own = kernel.scatters.iter().filter(|scatter| scatter.table == table);
                let writes = own.map(|&Scatter { index, value, mask, op, .. }| Scatter {
                    table,
                    op,
                    index: self.integer_as(index, Ty::integer(false, bits), part),
                    value: self.extended(value, bits, part),
                    mask: self.writing_lanes(mask, bits, part),
                });
                stmts.push(Stmt::Scatter(writes.collect()));
            }
        }
        stmts
    }

    fn writing_lanes(&mut self, mask: Option<Value>, bits: u32, part: u32) -> Option<Reg> {
        self.narrowest = self.narrowest.min(bits);
        let (mask, effective) =
            (mask.map(|mask| self.mask(mask, bits, part)), self.effective(bits, part));
        self.code.both(mask, effective)
    }

    /// A number in lanes that may be wider than itself.
    fn extended(&mut self, value: Value, bits: u32, part: u32) -> Reg {
        match self.graph.ty(value) {
            ty if ty.bits() == bits => self.number(value, part),
            ty => self.integer_as(value, Ty::integer(ty.is_signed(), bits), part),
        }
    }
}
