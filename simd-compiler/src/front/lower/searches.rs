//! Searches within an iteration: chains that keep one item, and comparisons of slices.

use super::iterate::Walk;
use super::terminal::{Winner, has_reference};
use super::{Flow, Lowering, Place, Slot, Val, refuse};
use crate::front::Scalar;
use crate::front::chain::{Search, Terminal};
use crate::front::refusal::Reason;
use crate::front::site::head;
use crate::front::tree::{Expr, Operator};
use crate::ir::{Compare, Value};

impl<'t, 'a> Lowering<'t, 'a> {
    /// `reduce`, `position`, `find`, `min_by` and the like.
    pub(super) fn kept_item(
        &mut self,
        terminal: Terminal<'t, 'a>,
        (walk, length): (&Walk<'t, 'a>, Option<Value>),
        at: &'t Expr<'a>,
    ) -> Flow<Val> {
        let Some(call) = at.method() else { unreachable!("terminals are methods") };
        if matches!(terminal, Terminal::Search { kind: Search::Position, .. }) && walk.drops_items()
        {
            return refuse(&head(at), Reason::UnsupportedInnerTerminal);
        }
        let [flag, kept] = [at, &call.receiver].map(|it| Slot::Accumulator(it.extent.start));
        self.scoped(|this| {
            let no = Val::truth(this.draft.graph.boolean(false));
            this.state.extend([(flag, no), (kept, Val::Nothing)]);
            this.repeat(length, at, &|this, index| {
                let has_one = this.last_value(flag).expect("it was set");
                let keep = |this: &mut Self, value| {
                    let yes = Val::truth(this.draft.graph.boolean(true));
                    this.state.extend([(flag, yes), (kept, value)]);
                    Ok(Val::Nothing)
                };
                let (pass, old) = (|_: &mut Self| Ok(Val::Nothing), this.state[&kept].clone());
                if let Terminal::Search { kind, test } = terminal {
                    let look = |this: &mut Self| {
                        let item = this.item(walk, index, at)?;
                        let found = match (kind, length) {
                            (Search::Find, _) => this.carriable(item.clone(), at)?,
                            (_, Some(length)) if call.name == "rposition" => {
                                let one = this.draft.size(1);
                                let last = this.difference(length, one);
                                Val::size(this.difference(last, index))
                            }
                            _ => Val::size(index),
                        };
                        let is_found = this.verdict(kind, test, item, at)?;
                        this.branch(is_found, |this| keep(this, found), pass)
                    };
                    return this.branch(has_one, pass, look).map(drop);
                }
                let item = this.item(walk, index, at)?;
                match terminal {
                    Terminal::Extreme { is_max, by } => {
                        let winner = this.contest(is_max, by, item.clone(), at)?;
                        let key = Val::Lane(
                            winner.key,
                            Scalar::Primitive(this.draft.graph.ty(winner.key)),
                        );
                        let new = Val::group(vec![key, this.carriable(item, at)?]);
                        let wins = this.wins(winner, has_one, &old);
                        this.branch(wins, |this| keep(this, new), pass)
                    }
                    Terminal::Reduce(step) => {
                        let item = this.settled(item, at)?;
                        if has_reference(&item) {
                            return refuse(&head(at), Reason::ReducesReferences);
                        }
                        let next = |this: &mut Self| {
                            let total = if old == Val::Nothing { item.clone() } else { old };
                            let total = this.call(step, vec![(total, at), (item.clone(), at)])?;
                            this.settled(total, at)
                        };
                        let total = this.branch(has_one, next, |_| Ok(item.clone()))?;
                        keep(this, total)
                    }
                    _ => unreachable!("no other terminal keeps an item"),
                }
                .map(drop)
            })?;
            let payload = match (terminal, this.state[&kept].clone()) {
                (Terminal::Extreme { .. }, Val::Group { mut items, .. }) => items.swap_remove(1),
                (_, payload) => payload,
            };
            let is_present = this.last_value(flag).expect("it was set");
            Ok(Val::Optional { is_present, payload: Box::new(with_gaps(payload)) })
        })
    }

    /// Whether an item takes the place of the best so far, which is a key and an item.
    fn wins(
        &mut self,
        Winner { key, greater_wins, tie_wins, .. }: Winner,
        has_one: Value,
        best: &Val,
    ) -> Value {
        let is_first = self.draft.not(has_one);
        let Some(&mut best) = best.clone().lane_mut(&[0]) else {
            return self.draft.graph.boolean(true);
        };
        let (lesser, greater) = if greater_wins { (best, key) } else { (key, best) };
        let is_better = self.draft.graph.compare(
            if tie_wins { Compare::Le } else { Compare::Lt },
            lesser,
            greater,
        );
        self.draft.or(is_first, is_better)
    }

    /// The lanes of an item, with nothing in the place of what else it holds.
    fn carriable(&mut self, item: Val, at: &'t Expr<'a>) -> Flow<Val> {
        Ok(match self.settled(item, at)? {
            lane @ Val::Lane(..) => lane,
            Val::Group { items, .. } => Val::group(
                items.into_iter().map(|item| self.carriable(item, at)).collect::<Flow<_>>()?,
            ),
            Val::Ref(place @ (Place::Local(..) | Place::Temporary(_))) => {
                let value = self.read(&place, at)?;
                self.carriable(value, at)?
            }
            _ => Val::Nothing,
        })
    }

    /// Whether two sequences of lanes are equal.
    pub(super) fn are_equal(&mut self, sides: &[Place; 2], at: &'t Expr<'a>) -> Flow<Value> {
        let [ours, theirs] = [self.length(&sides[0], at)?, self.length(&sides[1], at)?];
        let is_as_long = self.draft.graph.compare(Compare::Eq, ours, theirs);
        let is_known =
            self.draft.graph.constant(ours).is_some() || !self.draft.is_invariant(theirs);
        self.agree(is_as_long, sides, if is_known { ours } else { theirs }, at)
    }

    /// `starts_with` or `ends_with`.
    pub(super) fn has_at_end(
        &mut self,
        sequence: &Place,
        part: Place,
        is_last: bool,
        at: &'t Expr<'a>,
    ) -> Flow<Value> {
        let (length, count) = (self.length(sequence, at)?, self.length(&part, at)?);
        let start = if is_last { self.difference(length, count) } else { self.draft.size(0) };
        let (own, fits) = (
            self.slice(sequence, start, count, at)?,
            self.draft.graph.compare(Compare::Le, count, length),
        );
        self.agree(fits, &[own, part], count, at)
    }

    /// Whether `fits` holds, and the sequences agree in their first `count` elements.
    fn agree(
        &mut self,
        fits: Value,
        sides: &[Place; 2],
        count: Value,
        at: &'t Expr<'a>,
    ) -> Flow<Value> {
        let slot = Slot::Accumulator(at.extent.start);
        let no = Val::truth(self.draft.graph.boolean(false));
        let compare = |this: &mut Self| {
            let yes = Val::truth(this.draft.graph.boolean(true));
            this.state.insert(slot, yes);
            this.repeat(Some(count), at, &|this, index| {
                let mut lane =
                    |side| this.element(side, index, at).and_then(|it| this.lane(Val::Ref(it), at));
                let (a, b) = (lane(&sides[0])?, lane(&sides[1])?);
                let (so_far, is_same) = (
                    this.last_value(slot).expect("it was set"),
                    this.test(Operator::Eq, a, b, at)?,
                );
                let all = Val::truth(this.draft.and(so_far, is_same));
                this.state.insert(slot, all);
                Ok(())
            })?;
            Ok(this.state[&slot].clone())
        };
        let agree = self.branch(fits, |this| this.scoped(compare), |_| Ok(no))?;
        self.truth(agree, at)
    }
}

/// What [`Lowering::carriable`] left out must not be used, nor written through.
fn with_gaps(value: Val) -> Val {
    match value {
        Val::Nothing => Val::Unusable,
        Val::Group { items, .. } => {
            Val::Group { items: items.into_iter().map(with_gaps).collect(), is_frozen: true }
        }
        other => other,
    }
}
