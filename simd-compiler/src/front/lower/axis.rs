//! Inner loops whose rounds store to different elements, as axes of a nest.

use std::collections::HashMap;

use super::inner::{Induction, Part, Round};
use super::state::{State, returns};
use super::{Axes, Flow, Lowering, Slot, Val, refuse};
use crate::front::Scalar;
use crate::front::draft::{
    Address, AddressId, Affine, Array, Elements, HostId, Polynomial, intern,
};
use crate::front::refusal::Reason;
use crate::front::tree::Expr;
use crate::ir::{Binary, Compare, LoopId, Op, Ty, Value};

/// The most values that may pass from round to round. Each takes a buffer on the stack.
const MAX_EXPANDED: usize = 8;

/// A value that passes from round to round. Scalar expansion gives it an element of a buffer for
/// each iteration of the outer loop, so that the loops can change places.
struct Expanded {
    part: Part,
    start: Value,
    buffer: AddressId,
}

/// A place outside the nest that an axis changes, which must then be a reduction.
#[derive(Clone, Copy)]
pub struct Subtotal {
    pub host: HostId,
    pub before: Value,
    /// After a single round.
    pub after: Value,
}

impl<'t, 'a> Lowering<'t, 'a> {
    /// Runs the body once for all rounds. Loops of one depth share a counter, which fuses them;
    /// the caller of a nest checks that its accesses allow that.
    pub(super) fn axis(
        &mut self,
        trips: Option<Value>,
        inductions: &[Induction],
        at: &'t Expr<'a>,
        round: Round<'_, 't, 'a>,
    ) -> Flow<()> {
        let (Axes::Inner | Axes::All, Some(trips)) = (self.version.axes, trips) else {
            return refuse(at, Reason::InnerLoopStores);
        };
        self.findings.is_fused |=
            self.findings.axes.len() > self.axis_depth || self.inner_depth > self.axis_depth + 1;
        if self.findings.axes.len() == self.axis_depth {
            let id = LoopId(self.draft.loops);
            self.draft.loops += 1;
            self.draft.trips.insert(id, trips);
            self.findings.axes.push(id);
        }
        let id = self.findings.axes[self.axis_depth];
        self.exit_unless(self.draft.trips[&id], Compare::Eq, trips);
        let counter = self.draft.graph.add(Op::LoopCounter(id), Ty::U32);
        let index = self.draft.graph.cast(counter, Ty::U64);
        let (before, findings, path, loops) =
            (self.state.clone(), self.findings.clone(), self.path, self.draft.loops);
        let mut expanded: Vec<Expanded> = Vec::new();
        // Each with its value before the loop, and a name for that at the top of a round.
        let mut totals: Vec<(HostId, Value, Value)> = Vec::new();
        loop {
            self.enter_round(inductions, index);
            expanded.iter().for_each(|value| self.restore(value, counter));
            totals
                .iter()
                .for_each(|&(host, _, top)| self.set_part(&(Slot::Host(host), Vec::new()), top));
            let top = self.state.clone();
            self.axis_depth += 1;
            let result = returns(self.round(index, at, round));
            self.axis_depth -= 1;
            if result?.is_none() || inductions.iter().any(|it| !self.keeps_pace(it, index)) {
                return refuse(at, Reason::DependentRounds);
            }
            let mut new = self.passed_on(&top, id, at)?;
            new.retain(|(part, _)| {
                inductions.iter().all(|it| it.part != *part)
                    && expanded.iter().all(|it| it.part != *part)
                    && totals.iter().all(|it| Slot::Host(it.0) != part.0)
            });
            if new.is_empty() {
                break;
            }
            for (part, start) in new {
                if let (Slot::Host(host), Axes::Inner) = (part.0, self.version.axes) {
                    let top = self
                        .draft
                        .graph
                        .add(Op::LoopCarried(id, totals.len()), self.draft.graph.ty(start));
                    totals.push((host, start, top));
                    continue;
                }
                let may_expand = self.version.axes == Axes::Inner
                    && self.inner_depth == 1
                    && expanded.len() < MAX_EXPANDED
                    && matches!(
                        part.0,
                        Slot::Local(_) | Slot::Accumulator(_) | Slot::Memory(_) | Slot::Stored(_)
                    );
                if !may_expand {
                    return refuse(at, Reason::DependentRounds);
                }
                let buffer = self.buffer(expanded.len(), self.draft.graph.ty(start), at);
                expanded.push(Expanded { part, start, buffer });
            }
            (self.state, self.findings, self.path, self.draft.loops) =
                (before.clone(), findings.clone(), path, loops);
        }
        self.enter_round(inductions, trips);
        expanded.iter().for_each(|value| self.save(value, id));
        for (host, before, top) in totals {
            let next = self.last_value(Slot::Host(host)).unwrap_or(top);
            if self.draft.beneath([next], |_| false).contains(&before) {
                return refuse(at, Reason::DependentRounds);
            }
            let after = self.draft.substitute(&[next], &HashMap::from([(top, before)]))[0];
            self.set_part(&(Slot::Host(host), Vec::new()), after);
            self.findings.subtotals.push(Subtotal { host, before, after });
        }
        Ok(())
    }

    /// What a round changes beside its own elements.
    fn passed_on(&mut self, top: &State, id: LoopId, at: &'t Expr<'a>) -> Flow<Vec<(Part, Value)>> {
        let mut changes = self.changes(top, at)?;
        changes.retain(|((slot, _), _)| match slot {
            Slot::Memory(address) | Slot::Stored(address) => {
                !self.draft.addresses[address.0].position.inner.contains_key(&id)
            }
            _ => true,
        });
        Ok(changes)
    }

    fn buffer(&mut self, number: usize, ty: Ty, at: &Expr) -> AddressId {
        // The draft outlives a run, and the next may expand values of other types.
        let array = Array::Buffer(number, ty);
        self.draft
            .elements
            .insert(array, Elements { ty: at.ty, scalar: Scalar::Primitive(ty), depth: 0 });
        let position = Affine { step: Polynomial::constant(1), ..Affine::default() };
        AddressId(intern(&mut self.draft.addresses, Address { array, position }))
    }

    fn restore(&mut self, Expanded { part, start, buffer }: &Expanded, counter: Value) {
        let (zero, saved) = (self.draft.graph.integer(Ty::U32, 0), self.draft.load(*buffer));
        let is_first = self.draft.graph.compare(Compare::Eq, counter, zero);
        let top = self.draft.graph.select(is_first, *start, saved);
        self.set_part(part, top);
    }

    /// What follows the loop gets the value in its last round, and only there has an effect.
    fn save(&mut self, Expanded { part, start, buffer }: &Expanded, id: LoopId) {
        let next = self.part_mut(part).map_or(*start, |next| *next);
        let (ty, is_stored) =
            (self.draft.graph.ty(next), Val::truth(self.draft.graph.boolean(true)));
        self.state.insert(Slot::Memory(*buffer), Val::Lane(next, Scalar::Primitive(ty)));
        self.state.insert(Slot::Stored(*buffer), is_stored);
        if !self.draft.variation(next).loops.contains(&id) {
            return;
        }
        // An index made of it must not seem to move with the rounds.
        let (is_last, other) = (self.is_last_round(id), self.draft.graph.add(Op::Const(0), ty));
        let last = self.draft.graph.select(is_last, next, other);
        self.set_part(part, last);
    }

    pub fn is_last_round(&mut self, id: LoopId) -> Value {
        let (graph, trips) = (&mut self.draft.graph, self.draft.trips[&id]);
        let (counter, one) = (graph.add(Op::LoopCounter(id), Ty::U32), graph.integer(Ty::U64, 1));
        let last = graph.binary(Binary::Sub, trips, one);
        let last = graph.cast(last, Ty::U32);
        graph.compare(Compare::Eq, counter, last)
    }
}
