//! Keeps a kernel within single rows, where those are slices of their own.

use super::{Plan, Reach};
use crate::front::lower::RaggedRows;
use crate::ir::Value;

impl Plan<'_, '_> {
    /// Bounds each access by the length of a row. Says whether no call goes from one row to another.
    pub fn keep_within_rows(&mut self) -> bool {
        for RaggedRows { array, index, width, pitch } in self.findings.ragged.clone() {
            let (draft, Some(calls)) = (&mut self.context.draft, &self.calls) else { return false };
            let crosses = |reach: &Reach| {
                let strides = reach.inner.iter().map(|it| it[0]).chain([reach.step]);
                draft.beneath(strides, |_| false).contains(&pitch)
            };
            if calls.arguments.streams.iter().any(|it| it.0 == array && crosses(&it.1))
                || self.schedule.jammed > 1
            {
                return false;
            }
            let flat = [(pitch, draft.size(0))].into();
            for (_, reach) in self.arguments.streams.iter().filter(|it| it.0 == array) {
                let mut column = |value: Value| draft.substitute(&[value], &flat)[0];
                let (first, step) = (column(reach.first), column(reach.step));
                let inner = reach.inner.iter().map(|it| it.map(&mut column)).collect();
                self.limits.push((Reach { first, step, extra: reach.extra, inner }, width));
            }
            self.rows.push((array, Reach::of(draft, &index, 0), width));
        }
        true
    }
}
