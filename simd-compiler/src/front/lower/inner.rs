//! Loops within the iteration: unrolled, run by every lane for itself, or left to `axis`.

use super::state::State;
use super::{Axes, Flow, Label, Lowering, Slot, Val, refuse};
use crate::front::chain::Source;
use crate::front::draft::Input;
use crate::front::limits::MAX_INNER_DEPTH;
use crate::front::refusal::{Limit, Reason, refusal};
use crate::front::tree::{Expr, Kind, Order};
use crate::ir::{Carried, Compare, InnerLoop, LoopId, Op, Ty, Value};

/// The most rounds of a loop whose length differs from lane to lane. Lanes past an exit run it too,
/// on any data, so it must end soon. The user's loop runs the iterations that need more.
const MAX_OWN_ROUNDS: u64 = 1 << 16;

/// One round, given its number as a `u64`.
pub(super) type Round<'r, 't, 'a> = &'r dyn Fn(&mut Lowering<'t, 'a>, Value) -> Flow<()>;

/// A lane within a slot's groups.
pub(super) type Part = (Slot, Vec<usize>);

/// An index that grows by the same amount in every round.
pub(super) struct Induction {
    pub part: Part,
    start: Value,
    step: Value,
}

/// One run through the body of a loop that does not unroll.
struct Attempt {
    id: LoopId,
    /// With their values before the loop.
    carried: Vec<(Part, Value)>,
    proceed: Value,
}

impl<'t, 'a> Lowering<'t, 'a> {
    pub(super) fn inner_loop(&mut self, expr: &'t Expr<'a>) -> Flow<Val> {
        match &expr.kind {
            Kind::For(pat, source, body) => {
                let (walk, length) =
                    self.inner_walk(&Source::read(source, &self.function.types)?)?;
                self.repeat(length, expr, &|this, index| {
                    let item = this.item(&walk, index, expr)?;
                    this.bind(pat, item, source)?;
                    this.block(body).map(drop)
                })?;
            }
            Kind::While(condition, body) => {
                let body = |this: &mut Self, _| this.block(body).map(drop);
                let run = |this: &mut Self| {
                    this.lane_loop(None, condition.as_deref(), expr, &body).map(|()| Val::Nothing)
                };
                return self.labelled(Label::Break(expr.extent.start), run);
            }
            _ => {}
        }
        Ok(Val::Nothing)
    }

    /// `break`, for the loop or the block at `destination`.
    pub(super) fn leave(&mut self, destination: Order, value: Val) -> Flow<Val> {
        if value != Val::Nothing || !self.state.contains_key(&Slot::Broken(destination)) {
            return self.jump_out(Label::Break(destination), value);
        }
        let broken = Val::truth(self.draft.graph.boolean(true));
        self.state.insert(Slot::Broken(destination), broken);
        self.jump_out(Label::Continue(destination), Val::Nothing)
    }

    /// A jump. Out of a loop that every lane runs for itself, it is a `break` and a note of where
    /// to go on once the other lanes are through.
    pub(super) fn jump_out(&mut self, label: Label, value: Val) -> Flow<Val> {
        let labels = self.targets.iter().rev().map(|target| target.label);
        let crossed = labels.take_while(|&other| other != label).find_map(|other| match other {
            Label::Continue(at) if self.state.contains_key(&Slot::Broken(at)) => Some(at),
            _ => None,
        });
        let Some(position) = crossed.filter(|_| self.is_within(label)) else {
            return self.jump(label, value);
        };
        let is_taken = Val::truth(self.draft.graph.boolean(true));
        self.state.insert(Slot::Escape(position, label), Val::group(vec![is_taken, value]));
        self.leave(position, Val::Nothing)
    }

    /// Goes on with the jumps out of the loop at `position`.
    fn resume_jumps(&mut self, position: Order) -> Flow<()> {
        let is_own =
            |slot: &Slot, _: &mut Val| matches!(slot, Slot::Escape(at, _) if *at == position);
        for (slot, note) in Vec::from_iter(self.state.extract_if(.., is_own)) {
            if let (Slot::Escape(_, label), Val::Group { items, .. }) = (slot, note)
                && let Ok([Val::Lane(is_taken, _), value]) = <[Val; 2]>::try_from(items)
            {
                self.branch(is_taken, |this| this.jump_out(label, value), |_| Ok(Val::Nothing))?;
            }
        }
        Ok(())
    }

    /// Runs `round` for each index below `length`.
    pub(super) fn repeat(
        &mut self,
        length: Option<Value>,
        at: &'t Expr<'a>,
        round: Round<'_, 't, 'a>,
    ) -> Flow<()> {
        let constant = length
            .and_then(|length| self.draft.graph.constant(length).or_else(|| self.channels(length)));
        let may_unroll = match self.version.axes {
            Axes::Outermost => true,
            Axes::Inner => self.inner_depth > 0,
            Axes::All => false,
        };
        let enter = |count| Some((count, self.unrolling.enter(count, at.extent.start)?));
        let Some((count, outer)) = constant.filter(|_| may_unroll).and_then(enter) else {
            return self.lane_loop(length, None, at, round);
        };
        let rounds = |this: &mut Self| {
            for index in 0..count {
                let index = this.draft.size(index);
                this.round(index, at, round)?;
            }
            Ok(Val::Nothing)
        };
        let result = self.labelled(Label::Break(at.extent.start), rounds).map(drop);
        self.unrolling.leave(outer);
        result
    }

    pub(super) fn round(&mut self, index: Value, at: &Expr, round: Round<'_, 't, 'a>) -> Flow<()> {
        let body = |this: &mut Self| round(this, index).map(|()| Val::Nothing);
        self.scoped(|this| this.labelled(Label::Continue(at.extent.start), body)).map(drop)
    }

    fn lane_loop(
        &mut self,
        length: Option<Value>,
        condition: Option<&'t Expr<'a>>,
        at: &'t Expr<'a>,
        round: Round<'_, 't, 'a>,
    ) -> Flow<()> {
        if self.inner_depth == MAX_INNER_DEPTH {
            return Err(refusal(at, Reason::PastLimit(Limit::InnerDepth)).into());
        }
        self.inner_depth += 1;
        let result = self.scoped(|this| this.settle_loop(length, condition, at, round));
        self.inner_depth -= 1;
        result?;
        self.resume_jumps(at.extent.start)
    }

    /// Runs the body until it shows no more values that pass from round to round.
    fn settle_loop(
        &mut self,
        length: Option<Value>,
        condition: Option<&'t Expr<'a>>,
        at: &'t Expr<'a>,
        round: Round<'_, 't, 'a>,
    ) -> Flow<()> {
        let (broken, id) = (Slot::Broken(at.extent.start), LoopId(self.draft.loops));
        self.draft.loops += 1;
        self.draft.trips.remove(&id);
        let trips = length.filter(|&length| self.draft.is_invariant(length));
        if let Some(trips) = trips {
            let (zero, most) = (self.draft.size(0), self.draft.size(i32::MAX as u64));
            self.exit_unless(zero, Compare::Lt, trips);
            self.exit_unless(trips, Compare::Le, most);
            self.draft.trips.insert(id, trips);
        }
        let own_length = length.filter(|_| trips.is_none()).map(|length| {
            let most = self.draft.size(MAX_OWN_ROUNDS);
            self.exit_unless(length, Compare::Le, most);
            let (fits, zero) =
                (self.draft.graph.compare(Compare::Le, length, most), self.draft.size(0));
            self.draft.select(fits, length, zero)
        });
        let is_cut_short = length.is_none() && self.version.cuts_loops_short;
        if is_cut_short {
            let most = self.draft.size(MAX_OWN_ROUNDS + 1);
            self.draft.trips.insert(id, most);
        }
        let unbroken = Val::truth(self.draft.graph.boolean(false));
        self.state.insert(broken, unbroken);
        let (mut before, findings, entry) = (self.state.clone(), self.findings.clone(), self.path);
        let mut attempt = Attempt { id, carried: Vec::new(), proceed: entry };
        // They are guessed after the first run, and dropped if a later one proves any wrong.
        let (mut inductions, mut may_guess) = (Vec::new(), trips.is_some());
        loop {
            // With the same names as before, a run finds most of its values in the graph.
            self.draft.loops = id.0 + 1;
            for (number, (part, start)) in attempt.carried.iter().enumerate() {
                let top =
                    self.draft.graph.add(Op::LoopCarried(id, number), self.draft.graph.ty(*start));
                self.set_part(part, top);
            }
            let counter = self.draft.graph.add(Op::LoopCounter(id), Ty::U32);
            let index = self.draft.graph.cast(counter, Ty::U64);
            self.enter_round(&inductions, index);
            let top = self.state.clone();
            attempt.proceed = self.proceeds(index, own_length, condition, at)?;
            if is_cut_short {
                let last = self.draft.graph.integer(Ty::U32, MAX_OWN_ROUNDS.into());
                self.exit_unless(counter, Compare::Ne, last);
            }
            self.round(index, at, round)?;
            if self.fill_unassigned(&mut before) {
                (self.state, self.findings, self.path) = (before.clone(), findings.clone(), entry);
                continue;
            }
            let changed = self.changes(&top, at)?;
            let is_wrong = inductions.iter().any(|it| !self.keeps_pace(it, index));
            let guessed =
                if std::mem::take(&mut may_guess) { self.inductions(&changed) } else { Vec::new() };
            if is_wrong || !guessed.is_empty() {
                attempt.carried = guessed.iter().map(|it| (it.part.clone(), it.start)).collect();
                inductions = guessed;
                (self.state, self.findings, self.path) = (before.clone(), findings.clone(), entry);
                continue;
            }
            if self.writes_across(id) || self.reads_rows_across(id) {
                (self.state, self.findings, self.path) = (before, findings, entry);
                self.draft.loops = id.0 + 1;
                return self.axis(trips, &inductions, at, round);
            }
            let known = attempt.carried.len();
            for (part, start) in changed {
                if attempt.carried.iter().all(|(other, _)| *other != part) {
                    attempt.carried.push((part, start));
                }
            }
            if attempt.carried.len() == known {
                if trips.is_none() {
                    // Lanes that skip the loop hold values on which it may never end.
                    attempt.proceed = self.draft.and(entry, attempt.proceed);
                }
                if let Some(count) = trips.and_then(|trips| self.draft.graph.constant(trips)) {
                    let is_integer = |it: &(Part, Value)| self.draft.graph.ty(it.1).is_integer();
                    let may_be_block = attempt.carried.iter().any(is_integer)
                        && (self.version.axes != Axes::Inner || self.inner_depth > 1);
                    self.unrolling.passed_over(count, at.extent.start, may_be_block);
                }
                self.close_loop(attempt, findings.exits.len(), entry);
                self.findings.has_unbounded_loop |= length.is_none() && !is_cut_short;
                return Ok(());
            }
            (self.state, self.findings, self.path) = (before.clone(), findings.clone(), entry);
        }
    }

    /// The indices that grew by an invariant in a round that began with these values.
    fn inductions(&mut self, changed: &[(Part, Value)]) -> Vec<Induction> {
        let induction = |(part, start): &(Part, Value)| {
            let ty = self.draft.graph.ty(*start);
            (matches!(part.0, Slot::Local(_) | Slot::Host(_))
                && ty.is_integer()
                && ty.bits() == 64)
                .then_some(())?;
            let next = *self.part_mut(part)?;
            let step = self.difference(next, *start);
            self.draft.is_invariant(step).then(|| Induction {
                part: part.clone(),
                start: *start,
                step,
            })
        };
        changed.iter().filter_map(induction).collect()
    }

    /// Gives them their values after `index` rounds.
    pub(super) fn enter_round(&mut self, inductions: &[Induction], index: Value) {
        for Induction { part, start, step } in inductions {
            let top = self.draft.stepped(*start, *step, index);
            self.set_part(part, top);
        }
    }

    /// Whether the round at `index` has moved it on by its step.
    pub(super) fn keeps_pace(
        &mut self,
        Induction { part, start, step }: &Induction,
        index: Value,
    ) -> bool {
        let top = self.draft.stepped(*start, *step, index);
        self.part_mut(part).copied().is_some_and(|next| self.difference(next, top) == *step)
    }

    /// Gives zeros to the slots that first get a value within the loop. Says whether there were any.
    fn fill_unassigned(&mut self, before: &mut State) -> bool {
        let mut is_filled = false;
        for (slot, now) in self.state.clone() {
            let was = before.get(&slot).cloned().or_else(|| self.initial(slot));
            if was == Some(Val::Nothing) && now != Val::Nothing {
                before.insert(slot, self.zero_like(now));
                is_filled = true;
            }
        }
        is_filled
    }

    fn zero_like(&mut self, value: Val) -> Val {
        match value {
            Val::Lane(_, scalar) => self.zero(scalar),
            Val::Group { items, .. } => {
                Val::group(items.into_iter().map(|item| self.zero_like(item)).collect())
            }
            Val::Optional { payload, .. } => Val::Optional {
                is_present: self.draft.graph.boolean(false),
                payload: Box::new(self.zero_like(*payload)),
            },
            Val::Nothing => Val::Nothing,
            // No round can give it this value, so the change is noticed and refused.
            _ => Val::group(Vec::new()).borrowed(),
        }
    }

    /// Whether a lane runs the round, apart from the bound that all lanes share.
    fn proceeds(
        &mut self,
        index: Value,
        length: Option<Value>,
        condition: Option<&'t Expr<'a>>,
        at: &'t Expr<'a>,
    ) -> Flow<Value> {
        let broken = self.last_value(Slot::Broken(at.extent.start));
        let within = length.map(|length| self.draft.graph.compare(Compare::Lt, index, length));
        let mut parts =
            vec![broken.map(|broken| (broken, false)), within.map(|within| (within, true))];
        if let Some(condition) = condition {
            let (before, older_exits) = (self.state.clone(), self.findings.exits.len());
            let holds = self.condition(condition)?;
            // A lane that fails a check within the condition runs the round, which notes its exit.
            let fails = self.findings.exits[older_exits..].iter();
            parts.push(Some((fails.fold(holds, |any, &exit| self.draft.or(any, exit)), true)));
            if self.state != before {
                return refuse(condition, Reason::ConditionAssigns);
            }
        }
        Ok(self.draft.conjunction(parts.into_iter().flatten()))
    }

    /// The lanes that differ from `top`, with their values there.
    pub(super) fn changes(&mut self, top: &State, at: &'t Expr<'a>) -> Flow<Vec<(Part, Value)>> {
        let mut pending = Vec::new();
        for (slot, now) in self.state.clone() {
            pending.extend(
                top.get(&slot)
                    .cloned()
                    .or_else(|| self.initial(slot))
                    .map(|was| ((slot, Vec::new()), was, now)),
            );
        }
        let mut changed = Vec::new();
        while let Some(((slot, path), was, now)) = pending.pop() {
            match (was, now) {
                (was, now) if was == now => {}
                (Val::Lane(was, _), Val::Lane(..)) => changed.push(((slot, path), was)),
                (Val::Group { items: was, .. }, Val::Group { items: now, .. }) => {
                    let parts = was.into_iter().zip(now).enumerate();
                    pending.extend(parts.map(|(index, (was, now))| {
                        ((slot, [&path[..], &[index]].concat()), was, now)
                    }));
                }
                (
                    Val::Optional { is_present: a, payload: x },
                    Val::Optional { is_present: b, payload: y },
                ) => {
                    let pair =
                        |is_present, payload| Val::group(vec![Val::truth(is_present), payload]);
                    pending.push(((slot, path), pair(a, *x), pair(b, *y)));
                }
                _ => {
                    return refuse(at, Reason::InnerLoopCarriesReference);
                }
            }
        }
        Ok(changed)
    }

    pub(super) fn part_mut(&mut self, (slot, path): &Part) -> Option<&mut Value> {
        if let Some(initial) = self.initial(*slot) {
            self.state.entry(*slot).or_insert(initial);
        }
        self.state.get_mut(slot)?.lane_mut(path)
    }

    pub(super) fn set_part(&mut self, part: &Part, value: Value) {
        self.part_mut(part).into_iter().for_each(|lane| *lane = value);
    }

    /// Whether the rounds of this loop store to different elements.
    fn writes_across(&self, id: LoopId) -> bool {
        self.state.keys().any(|slot| match slot {
            Slot::Memory(address) => {
                self.draft.addresses[address.0].position.inner.contains_key(&id)
            }
            _ => false,
        })
    }

    fn close_loop(
        &mut self,
        Attempt { id, carried, mut proceed }: Attempt,
        older_exits: usize,
        entry: Value,
    ) {
        let trips = self.draft.trips.get(&id).copied();
        let runs_all = self.draft.graph.constant(proceed) == Some(1);
        let mut values = Vec::new();
        for (part, start) in &carried {
            values.push(Carried {
                start: *start,
                next: self.part_mut(part).map_or(*start, |next| *next),
            });
        }
        let exits = self.findings.exits.split_off(older_exits);
        let (inner, outer): (Vec<_>, Vec<_>) =
            exits.into_iter().partition(|&exit| self.draft.variation(exit).loops.contains(&id));
        self.findings.exits.extend(outer);
        let has_exit = !inner.is_empty();
        if has_exit {
            let exited = self.draft.graph.add(Op::LoopCarried(id, values.len()), Ty::Bool);
            let next = inner.into_iter().fold(exited, |any, exit| self.draft.or(any, exit));
            values.push(Carried { start: self.draft.graph.boolean(false), next });
            if !runs_all {
                let stays = self.draft.not(exited);
                proceed = self.draft.and(proceed, stays);
            }
        }
        let inner = InnerLoop {
            id,
            trips: trips.map(|trips| self.draft.parameter(Input::Computed(trips))),
            proceed: Some(proceed).filter(|_| !runs_all || trips.is_none()),
            carried: values.clone(),
        };
        let node = self.draft.graph.add(Op::Loop(Box::new(inner)), Ty::Bool);
        for (number, value) in values.iter().enumerate() {
            let is_settled = runs_all
                && trips.is_some()
                && !self.draft.variation(value.next).loops.contains(&id);
            let result = Op::LoopResult(node, number);
            let result = if is_settled {
                value.next
            } else {
                self.draft.graph.add(result, self.draft.graph.ty(value.start))
            };
            match carried.get(number) {
                Some((part, _)) => self.set_part(part, result),
                None => self.findings.exits.push(result),
            }
        }
        self.findings.has_inner_loop = true;
        self.path = entry;
    }
}
