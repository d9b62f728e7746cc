//! The top of an iteration: a loop's body, or one step of the call that consumes a chain.

use quote::quote;

use super::Guess;
use super::iterate::Walk;
use super::state::View;
use super::{Flow, Label, Lowering, Place, Slot, Stop, Val, refuse};
use crate::front::chain::{Ranking, Search, Source, Terminal};
use crate::front::draft::{Array, HostType, Step};
use crate::front::library::Item;
use crate::front::refusal::{Reason, Refusable, refusal};
use crate::front::site::{Site, head};
use crate::front::tree::{Expr, Kind, Operator};
use crate::front::{Scalar, Type, TypeId, unknown};
use crate::ir::{Binary, Compare, Op, Value};

/// What a chain's terminal needs beside stores and carried values.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    pub winner: Option<Winner>,
    /// The type of the running result.
    pub total: Option<TypeId>,
    /// Whether a search counts the items that it passes, as its running result.
    pub counts_items: bool,
    /// Whether the items that a chain collects may be fewer than its leaves have.
    pub pushes_items: bool,
}

/// The contest of `min_by_key` and its kin.
#[derive(Clone, Copy)]
pub struct Winner {
    pub key: Value,
    /// Whether the item takes part.
    pub mask: Value,
    pub greater_wins: bool,
    /// The last of equal items wins `max`, and the first wins `min`.
    pub tie_wins: bool,
}

impl<'t, 'a> Lowering<'t, 'a> {
    /// Runs one iteration of the site's loop from a fresh state.
    pub fn iteration(&mut self, site: &Site<'t, 'a>) -> Refusable<Outcome> {
        self.restart();

        let shortened = self.shortened_slices();
        let counts_items = site.source.as_ref().is_some_and(Source::filters);
        let pushes_items = counts_items || site.source.as_ref().is_some_and(Source::ends_early);
        let mut outcome = Outcome { counts_items, pushes_items, ..Outcome::default() };
        let result = self.step(site, &mut outcome).map(|()| Val::Nothing);
        // The run has read a slice as it was before the loop, and then found it to change.
        if self.shortened_slices() > shortened {
            return self.iteration(site);
        }
        self.conclude(result, site.expr).map(|()| outcome)
    }

    /// Runs a whole nest from a fresh state.
    pub fn nest(&mut self, expr: &'t Expr<'a>) -> Refusable<()> {
        self.restart();
        let result = self.value(expr);
        self.conclude(result, expr)
    }

    /// Runs the body of the function itself, whose parameters are then outside the loop.
    pub fn own_body(&mut self) -> Refusable<()> {
        let callable = &self.function.callables[0];
        self.is_own_body = true;
        self.guess_names(&callable.result_names);
        for parameter in &callable.parameters {
            if let crate::front::tree::PatKind::Typed(_, names) = &parameter.kind {
                self.guess_names(names);
            }
        }
        match self.labelled(Label::Return, |this| this.block(&callable.body)) {
            Err(Stop::Refused(error)) => Err(error),
            _ => Ok(()),
        }
    }

    fn conclude(&self, result: Flow<Val>, at: &Expr) -> Refusable<()> {
        match (result, self.findings.unreadable.first()) {
            (Ok(_), _) => Ok(()),
            (Err(Stop::Left), _) => Err(refusal(&head(at), Reason::NoSecondIteration)),
            (Err(Stop::Refused(error)), Some(&(leaf, element)))
                if matches!(
                    error.reason,
                    Reason::Type(..) | Reason::WriteThroughUnknownReference
                ) =>
            {
                Err(unknown::explain_elements(self.function, leaf, element.unwrap_or(leaf.ty)))
            }
            (Err(Stop::Refused(error)), _) => Err(error),
        }
    }

    fn step(&mut self, site: &Site<'t, 'a>, outcome: &mut Outcome) -> Flow<()> {
        let (at, period) = (site.expr, site.period(self.function));
        outcome.total = site.terminal.map(|terminal| self.accumulator_type(terminal, at));
        self.findings.starts_late = site.source.as_ref().is_some_and(Source::cycles)
            || matches!(
                site.terminal,
                Some(Terminal::Reduce(_) | Terminal::Extreme { by: Ranking::Itself, .. })
            );
        let walk = site.source.as_ref().map(|source| self.outer_walk(source)).transpose()?;
        for number in 0..period {
            self.consumed = self.item_number(period, number);
            self.labelled(Label::Continue(at.extent.start), |this| {
                let index = this.draft.size(number);
                let item = walk.as_ref().map(|walk| this.item(walk, index, at)).transpose()?;
                this.take_item(site, item, outcome).map(|()| Val::Nothing)
            })?;
        }
        Ok(())
    }

    fn take_item(
        &mut self,
        site: &Site<'t, 'a>,
        item: Option<Val>,
        outcome: &mut Outcome,
    ) -> Flow<()> {
        let at = site.expr;
        match (&at.kind, item, site.terminal) {
            (Kind::For(pat, source, body), Some(item), _) => {
                self.bind(pat, item, source)?;
                self.block(body).map(drop)
            }
            (Kind::While(condition, body), ..) => {
                if let Some(condition) = condition {
                    let holds = self.condition(condition)?;
                    let ends = self.draft.not(holds);
                    self.exit_if(ends);
                }
                self.block(body).map(drop)
            }
            (Kind::Method(call), _, Some(Terminal::Retain(test))) => {
                self.retain(&call.receiver, test, at)
            }
            (_, Some(item), Some(terminal)) => self.consume(terminal, item, at, outcome),
            _ => Ok(()),
        }
    }

    /// A reference to the state of a `scan`, in the chain of the loop that `owner` is.
    pub(super) fn scan_state(&mut self, start: &Expr, owner: &Expr, call: &Expr) -> Flow<Val> {
        if owner.extent.start != self.position || self.inner_depth > 0 || !self.calls.is_empty() {
            return refuse(&head(call), Reason::UnknownAdapter("scan".into()));
        }
        let (position, ty) = (start.extent.start, HostType::Inferred(start.ty));
        let name = crate::front::guess::state_name(position);
        Ok(Val::Ref(self.host(Step::State(position), ty, quote!(#name), start)))
    }

    /// The type of a terminal's running result.
    pub fn accumulator_type(&self, terminal: Terminal, at: &Expr) -> TypeId {
        match (terminal, &self.function.types[at.ty]) {
            (
                Terminal::Reduce(_) | Terminal::Extreme { .. } | Terminal::TryFold { .. },
                &Type::Optional(item),
            ) => item,
            _ => at.ty,
        }
    }

    fn consume(
        &mut self,
        terminal: Terminal<'t, 'a>,
        item: Val,
        at: &'t Expr<'a>,
        outcome: &mut Outcome,
    ) -> Flow<()> {
        match terminal {
            Terminal::Search { kind, test } => {
                let holds = self.verdict(kind, test, item, at)?;
                let is_found = if kind == Search::All { self.draft.not(holds) } else { holds };
                let (exits, always) =
                    (self.draft.and(self.path, is_found), self.draft.graph.boolean(true));
                let path = std::mem::replace(&mut self.path, always);
                self.exit_if(exits);
                self.path = path;
                // A position counts only the items that pass the filters.
                if kind == Search::Position && outcome.counts_items {
                    let count =
                        self.host(Step::Accumulator, HostType::Known(Scalar::Usize), quote!(), at);
                    self.accumulate(Terminal::Count, &count, Val::Nothing, at)?;
                }
                Ok(())
            }
            Terminal::Collect | Terminal::Extend { .. } => {
                self.collect(item, terminal, outcome.pushes_items, at)
            }
            Terminal::Extreme { is_max, by }
                if !matches!((by, &item), (Ranking::Itself, Val::Lane(..))) =>
            {
                outcome.winner = Some(self.contest(is_max, by, item, at)?);
                Ok(())
            }
            Terminal::Fold { start, .. } if matches!(start.kind, Kind::Borrow(_)) => {
                refuse(&head(at), Reason::ReducesReferences)
            }
            Terminal::Reduce(_) if has_reference(&item) => {
                refuse(&head(at), Reason::ReducesReferences)
            }
            _ => {
                let ty = HostType::Inferred(self.accumulator_type(terminal, at));
                let total = self.host(Step::Accumulator, ty, quote!(), at);
                self.accumulate(terminal, &total, item, at)
            }
        }
    }

    pub(super) fn verdict(
        &mut self,
        kind: Search,
        test: &'t Expr<'a>,
        item: Val,
        at: &'t Expr<'a>,
    ) -> Flow<Value> {
        let item = if kind == Search::Find { item.borrowed() } else { item };
        let verdict = self.call(test, vec![(item, at)])?;
        match kind {
            Search::FindMap => Ok(self.unpack(verdict, test)?.0),
            Search::Failure => self.unpack(verdict, test).map(|it| self.draft.not(it.0)),
            _ => self.truth(verdict, test),
        }
    }

    /// One step of a terminal that folds its items into `total`.
    fn accumulate(
        &mut self,
        terminal: Terminal<'t, 'a>,
        total: &Place,
        item: Val,
        at: &'t Expr<'a>,
    ) -> Flow<()> {
        if let Terminal::ForEach(body) = terminal {
            return self.call(body, vec![(item, at)]).map(drop);
        }
        let old = self.read(total, at)?;
        let new = match terminal {
            Terminal::Sum if self.function.meanings.contains_key(&at.extent.start) => {
                let (meaning, item) =
                    (&self.function.meanings[&at.extent.start], self.owned(item, at)?);
                self.apply_meaning(meaning, at, vec![(old, at), (item, at)], at.ty)?
            }
            Terminal::Fold { step, .. } | Terminal::Reduce(step) => {
                self.call(step, vec![(old, at), (item, at)])?
            }
            Terminal::TryFold { step, .. } => {
                let next = self.call(step, vec![(old, at), (item, at)])?;
                let (goes_on, next) = self.unpack(next, step)?;
                self.branch(goes_on, |_| Ok(next), Self::leave_loop)?
            }
            Terminal::Count => {
                let (count, one) = (self.lane(old, at)?.0, self.draft.size(1));
                Val::size(self.draft.graph.binary(Binary::Add, count, one))
            }
            Terminal::Search { kind, test } => {
                let was = self.truth(old, at)?;
                let decided = Val::truth(self.draft.graph.boolean(kind != Search::All));
                let goes_on = if kind == Search::All { was } else { self.draft.not(was) };
                let verdict = |this: &mut Self| this.verdict(kind, test, item, at).map(Val::truth);
                self.branch(goes_on, verdict, |_| Ok(decided))?
            }
            _ => {
                let (item, old) = (self.lane(item, at)?, self.lane(old, at)?);
                if item.1.small().is_some() {
                    return refuse(&head(at), Reason::SmallFloatSum(item.1));
                }
                match terminal {
                    Terminal::Extreme { is_max, .. } if item.1.is_integer() => self
                        .lane_method(if is_max { "max" } else { "min" }, &[old, item], at)
                        .unwrap_or(Val::Unusable),
                    Terminal::Sum => self.operate(Operator::Add, old, item, at)?,
                    Terminal::Product => self.operate(Operator::Mul, old, item, at)?,
                    _ => return refuse(&head(at), Reason::RanksNonIntegers),
                }
            }
        };
        let new = self.settled(new, at)?;
        self.assign(total, new, at)
    }

    fn collect(
        &mut self,
        item: Val,
        terminal: Terminal<'t, 'a>,
        pushes: bool,
        at: &'t Expr<'a>,
    ) -> Flow<()> {
        let vector = if let Terminal::Extend { vector } = terminal { vector } else { at };
        let Type::Sequence(element, _) = self.function.types[vector.ty] else {
            return refuse(&head(at), Reason::CollectsOtherThanVec);
        };
        if pushes {
            let (ty, span) = (HostType::Inferred(vector.ty), syn::spanned::Spanned::span(at));
            let vector = self.draft.host(Step::Collection, ty, quote!((*__vector)), span);
            return self.push(vector, element, item, at);
        }
        if self.holds_records(element) && self.is_plain(element) {
            let (iteration, item) = (self.draft.iteration(), self.owned(item, at)?);
            let place = self.records(Array::Output, element, iteration, None, at)?;
            let item = if let Place::Memory(view) = &place {
                self.whole_element(item, &view.extents, at)?
            } else {
                item
            };
            return self.assign(&place, item, at);
        }
        let Some(extents) = self.describe(Array::Output, element, at) else {
            return Err(unknown::explain_elements(self.function, at, element).into());
        };
        let item = self.whole_element(item, &extents, at)?;
        let offset = extents.iter().fold(self.consumed, |size, &extent| {
            self.draft.graph.binary(Binary::Mul, size, extent)
        });
        self.assign(&Place::Memory(View { array: Array::Output, offset, extents }), item, at)
    }

    /// The lanes of an item that fills an element with these extents. rustc confirms the extents, so
    /// no lane of the `Vec` is left uninitialised, whatever was misread.
    pub(super) fn whole_element(
        &mut self,
        item: Val,
        extents: &[Value],
        at: &'t Expr<'a>,
    ) -> Flow<Val> {
        let Some((&extent, inner)) = extents.split_first() else {
            return self.lane(item, at).map(|(lane, scalar)| Val::Lane(lane, scalar));
        };
        let place = self.peel(Place::Temporary(Box::new(item)));
        let Some(items) = self.items(&place, at)? else {
            return Err(unknown::explain_elements(self.function, at, at.ty).into());
        };
        let count = self.draft.size(items.len() as u64);
        let fills = self.draft.graph.compare(Compare::Eq, count, extent);
        self.guard(fills);
        let items = items.into_iter().map(|item| self.whole_element(item, inner, at));
        Ok(Val::group(items.collect::<Flow<_>>()?))
    }

    pub(super) fn contest(
        &mut self,
        is_max: bool,
        by: Ranking<'t, 'a>,
        item: Val,
        at: &'t Expr<'a>,
    ) -> Flow<Winner> {
        let (key, is_reversed) = match by {
            Ranking::Itself => (self.lane(item, at)?, false),
            Ranking::Key(key) => {
                let value = self.call(key, vec![(item.borrowed(), at)])?;
                (self.lane(value, key)?, false)
            }
            Ranking::Comparison(order) => self.compared_key(order, item.borrowed(), at)?,
        };
        let key = match key {
            (truth, Scalar::BOOL) => self.draft.graph.cast(truth, crate::ir::Ty::U8),
            (key, scalar) => self.lanes(scalar, |lanes| lanes.decode(key)),
        };
        // Only the user's loop knows what the comparison makes of a NaN.
        let is_nan = self.draft.graph.compare(Compare::Ne, key, key);
        self.exit_if(is_nan);
        Ok(Winner { key, mask: self.path, greater_wins: is_max != is_reversed, tie_wins: is_max })
    }

    /// The key that a comparison such as `|a, b| a.1.total_cmp(b.1)` takes from both of its items,
    /// and whether it compares them in reverse.
    fn compared_key(
        &mut self,
        order: &'t Expr<'a>,
        item: Val,
        at: &'t Expr<'a>,
    ) -> Flow<((Value, Scalar), bool)> {
        let unknown = || refuse(order, Reason::UnknownComparison);
        if let Kind::Path(path) = order.kind
            && let Some(Item::Method(scalar, name)) = Item::at(path)
            && name == if scalar.is_float() { "total_cmp" } else { "cmp" }
        {
            self.guess(Guess::Function(path, Item::Method(scalar, name), Vec::new()));
            let key = self.lane(item, at)?.0;
            return Ok((self.totally_ordered(key, scalar), false));
        }
        let Kind::Callable(id) = order.kind else { return unknown() };
        let body = &self.function.callables[id.0].body;
        let mut call = body.tail.as_deref().filter(|_| body.statements.is_empty());
        while let Some(inner) = call.and_then(unwrapped) {
            call = Some(inner);
        }
        let Some((call, [other])) =
            call.and_then(Expr::method).map(|call| (call, call.arguments.as_slice()))
        else {
            return unknown();
        };
        if !matches!(call.name.as_str(), "cmp" | "partial_cmp" | "total_cmp") {
            return unknown();
        }
        // Each side must use one of the two items alone, and take the same key from it.
        let mut key_of = |side: &'t Expr<'a>, position: usize| {
            let parameters = &self.function.callables[id.0].parameters;
            let unused = parameters.get(1 - position)?;
            if side.mentions(&|variable| unused.declares(&|own| own == variable)) {
                return None;
            }
            let arguments = vec![(item.clone(), at), (item.clone(), at)];
            let key = self.inline(id, order, arguments, |this| {
                this.operand(side).map(|(v, s)| Val::Lane(v, s))
            });
            Some(key.and_then(|key| self.lane(key, side)))
        };
        for is_reversed in [false, true] {
            let first = usize::from(is_reversed);
            let (Some(left), Some(right)) =
                (key_of(&call.receiver, first), key_of(other, 1 - first))
            else {
                continue;
            };
            let ((key, scalar), right) = (left?, right?);
            return match call.name == "total_cmp" {
                _ if (key, scalar) != right => unknown(),
                true if scalar.is_float() => Ok((self.totally_ordered(key, scalar), is_reversed)),
                true => unknown(),
                false => Ok(((key, scalar), is_reversed)),
            };
        }
        unknown()
    }

    /// An integer whose order is the lane's own, or for a float that of `total_cmp`.
    fn totally_ordered(&mut self, key: Value, scalar: Scalar) -> (Value, Scalar) {
        match scalar.is_float() {
            true => (self.lanes(scalar, |lanes| lanes.total_order(key)), scalar.signed()),
            false => (key, scalar),
        }
    }

    /// A chain within the iteration.
    pub(super) fn inner_chain(
        &mut self,
        terminal: Terminal<'t, 'a>,
        chain: &'t Expr<'a>,
        at: &'t Expr<'a>,
    ) -> Flow<Val> {
        let (walk, length) =
            self.inner_walk(&Source::consumed(chain, at, &self.function.types)?)?;
        let keeps_an_item = match terminal {
            Terminal::Extreme { by: Ranking::Itself, .. } => walk.drops_items(),
            Terminal::Search { kind, .. } => matches!(kind, Search::Position | Search::Find),
            _ => matches!(terminal, Terminal::Extreme { .. } | Terminal::Reduce(_)),
        };
        if keeps_an_item {
            return self.kept_item(terminal, (&walk, length), at);
        }
        let slot = Slot::Accumulator(at.extent.start);
        let start = self.start_of(terminal, at)?;
        let total = Place::Local(slot, Vec::new());
        let result = self.scoped(|this| {
            this.state.insert(slot, start);
            this.repeat(length, at, &|this, index| {
                let item = this.item(&walk, index, at)?;
                this.accumulate(terminal, &total, item, at)
            })?;
            this.read(&total, at)
        })?;
        Ok(match (terminal, length) {
            (Terminal::Extreme { .. }, Some(length)) => {
                let zero = self.draft.size(0);
                Val::Optional {
                    is_present: self.draft.graph.compare(Compare::Lt, zero, length),
                    payload: Box::new(result),
                }
            }
            _ => result,
        })
    }

    fn start_of(&mut self, terminal: Terminal<'t, 'a>, at: &'t Expr<'a>) -> Flow<Val> {
        use crate::ir::Reduce;
        let identity = match terminal {
            Terminal::Fold { start, .. } => return self.value(start),
            Terminal::ForEach(_) => return Ok(Val::Nothing),
            Terminal::Sum if self.function.sums_from_zero.contains(&at.extent.start) => {
                return self.default_of(at.ty, at);
            }
            Terminal::Sum | Terminal::Count | Terminal::Search { kind: Search::Any, .. } => {
                Reduce::Add
            }
            Terminal::Product => Reduce::Mul,
            Terminal::Search { kind: Search::All, .. } => Reduce::And,
            Terminal::Extreme { is_max, by: Ranking::Itself } => {
                if is_max {
                    Reduce::Max
                } else {
                    Reduce::Min
                }
            }
            _ => {
                return refuse(&head(at), Reason::UnsupportedInnerTerminal);
            }
        };
        let ty = self.accumulator_type(terminal, at);
        let scalar = self.scalar(ty).ok_or_else(|| unknown::explain(self.function, at, ty))?;
        Ok(Val::Lane(
            self.draft.graph.add(Op::Const(identity.identity(scalar.lane())), scalar.lane()),
            scalar,
        ))
    }
}

impl Walk<'_, '_> {
    pub(super) fn drops_items(&self) -> bool {
        use crate::front::chain::Adapter::{Filter, FilterMap, MapWhile, Scan, TakeWhile};
        match self {
            Self::Adapted(inner, adapter, _) => {
                matches!(
                    adapter,
                    Filter(_) | FilterMap(_) | MapWhile(_) | Scan { .. } | TakeWhile(_)
                ) || inner.drops_items()
            }
            Self::Stepped { inner, .. } => inner.drops_items(),
            Self::Flattened(flattened) => flattened.inner.drops_items(),
            _ => false,
        }
    }
}

pub(super) fn has_reference(value: &Val) -> bool {
    match value {
        Val::Group { items, .. } => items.iter().any(has_reference),
        other => matches!(other, Val::Ref(_)),
    }
}

/// What is inside a block, or inside a call that only deals with the `None` of `partial_cmp`.
fn unwrapped<'t, 'a>(expr: &'t Expr<'a>) -> Option<&'t Expr<'a>> {
    match &expr.kind {
        Kind::Block(block) if block.statements.is_empty() => block.tail.as_deref(),
        Kind::Method(call) if matches!(call.name.as_str(), "unwrap" | "expect" | "unwrap_or") => {
            call.arguments.iter().all(Expr::is_inert).then_some(&call.receiver)
        }
        _ => None,
    }
}
