//! Runs several iterations of the outer loop in each lane. An access that walks down a column then
//! covers a row of a tile, which is one load or store: that is how a transpose runs.

use std::collections::HashMap;

use super::{AxisId, Nest, OUTERMOST, Schedule};
use crate::front::draft::{Address, stored_as};
use crate::front::legality::accessed;
use crate::ir::{Binary, Kernel, MAX_WIDE_RECORD, Ty};

/// The least rows of a tile, and the least bytes in each.
const LEAST_ROWS: u32 = 8;
const LEAST_BYTES: u32 = 16;

impl Nest<'_, '_> {
    /// The schedule, if the points are independent and some access lies along the outer axis.
    pub(super) fn jammed_schedule(&self) -> Option<Schedule> {
        let (draft, body) = (&self.context.draft, &self.body);
        let [outer, inner] = self.axes[..] else { return None };
        let mut sizes = Vec::new();
        for id in accessed(draft, body) {
            let Address { array, position } = &draft.addresses[id.0];
            match inner.stride(position).as_constant().map(i64::unsigned_abs) {
                Some(0 | 1) => {}
                // A whole record is read, and the bounds of a tile's are not those of its rows'.
                Some(stride) if stride <= MAX_WIDE_RECORD as u64 => return None,
                _ if matches!(outer.stride(position).as_constant(), Some(1 | -1)) => {
                    sizes.push(stored_as(draft.elements[array].scalar).bytes())
                }
                _ => return None,
            }
        }
        let is_plain = self.dependences.are_none()
            && body.reductions.is_empty()
            && draft.pointers.is_empty()
            && !self.findings.has_inner_loop;
        let rows = LEAST_ROWS.max(LEAST_BYTES / sizes.into_iter().min()?);
        let (around, lanes) = (vec![OUTERMOST], vec![AxisId(1)]);
        is_plain.then(|| Schedule { around, lanes, within: Vec::new(), jammed: rows.into() })
    }

    /// The body for so many iterations of the outer loop at once.
    pub(super) fn jammed(&mut self, rows: u64) -> Kernel {
        let (draft, outer) = (&mut self.context.draft, self.axes[OUTERMOST.0]);
        let mut stores = Vec::new();
        for row in 0..rows as i64 {
            let (counter, ahead) = (outer.counter(draft), draft.graph.integer(Ty::U32, row.into()));
            let later = HashMap::from([(counter, draft.graph.binary(Binary::Add, counter, ahead))]);
            let mut copy = self.body.clone();
            draft.readdress(&mut copy, later, |Address { position, .. }| {
                position.first = position.first.plus(&outer.stride(position), row);
            });
            stores.extend(copy.stores);
        }
        Kernel { stores, ..self.body.clone() }
    }
}
