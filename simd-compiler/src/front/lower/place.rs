//! Places: finding them, reading them and assigning to them.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;

use super::{Flow, Guess, Lowering, Place, Slot, Val, refuse};
use crate::front::draft::{Array, HostId, HostType, Input, Probe, Step};
use crate::front::holder::Holder;
use crate::front::items::Home;
use crate::front::library::Item;
use crate::front::refusal::Reason;
use crate::front::resolve::spelling;
use crate::front::tree::{CallableId, CallableKind, Expr, Kind, VariableId};
use crate::front::{Length, Scalar, Type, TypeId, guess, unknown};
use crate::ir::{Compare, Value};

impl<'t, 'a> Lowering<'t, 'a> {
    pub(super) fn place(&mut self, expr: &'t Expr<'a>) -> Flow<Place> {
        let place = self.assignable(expr)?;
        self.remaining(place, expr)
    }

    /// As [`Lowering::place`], but a slice that the loop shortens is its variable.
    pub(super) fn assignable(&mut self, expr: &'t Expr<'a>) -> Flow<Place> {
        if let Some(place) = self.seen_place(expr)? {
            return Ok(place);
        }
        match &expr.kind {
            Kind::Variable(id) => {
                let place = self.variable(*id, expr)?;
                self.confirm_hygiene(expr);
                self.confirm_capture(&place, expr);
                Ok(place)
            }
            Kind::Path(path) if Item::at(path) != Some(Item::Absent) => self.outside(path, expr),
            Kind::ConstantPattern(_) | Kind::Literal(syn::Lit::ByteStr(_)) => {
                self.outside(expr, expr)
            }
            Kind::Constant(index) if self.function.tables.contains_key(index) => {
                self.outside(&self.function.tables[index], expr)
            }
            Kind::Constant(index) if self.scalar(expr.ty).is_none() && self.can_name(expr) => {
                let value = self.value(&self.function.constants[*index]).ok();
                let is_short =
                    |value: &Val| matches!(value, Val::Group { items, .. } if items.len() <= 4);
                let is_certain = !self.function.is_obscured(expr.extent.start);
                Ok(match value.filter(|value| is_certain && is_short(value)) {
                    Some(value) => Place::Temporary(Box::new(value)),
                    None => self.outside(expr, expr)?,
                })
            }
            Kind::Deref(pointer) if matches!(self.function.types[pointer.ty], Type::Pointer(_)) => {
                let pointer = self.value(pointer)?;
                self.pointee(pointer, expr)
            }
            Kind::Deref(pointer) => {
                self.borrow_arrays(pointer);
                let place = self.assignable(pointer)?;
                self.deref(place, expr)
            }
            Kind::Field(base, member) => {
                if let Some(copy) = self.copied_capture(expr) {
                    return Ok(copy);
                }
                let place = self.target(base)?;
                // Generated code leaves the `*` out, and a smart pointer may have such a field too.
                if let (Place::Host { derefs: 1.., .. }, Kind::Deref(pointer)) =
                    (&place, &base.kind)
                    && matches!(pointer.kind, Kind::Variable(id) if !self.state.contains_key(&Slot::Local(id)))
                {
                    let is_same = self.outside_truth(
                        quote!(::core::ptr::addr_eq(&raw const #expr, &raw const #pointer.#member)),
                        expr,
                    );
                    self.guard(is_same);
                }
                let field = match self
                    .function
                    .types
                    .record(base.ty)
                    .and(self.function.types.position(base.ty, member))
                {
                    Some(position) => self.member(place, base.ty, position, expr)?,
                    None => self.field(place, member, expr.ty, expr)?,
                };
                self.confirm_capture(&field, expr);
                Ok(field)
            }
            Kind::Index(base, index) => {
                let base = self.target(base)?;
                self.index(base, index, expr)
            }
            _ => Ok(Place::Temporary(Box::new(self.value(expr)?))),
        }
    }

    /// The place that `expr` is, or that it refers to through any number of references.
    pub(super) fn target(&mut self, expr: &'t Expr<'a>) -> Flow<Place> {
        let place = self.place(expr)?;
        Ok(self.peel(place))
    }

    pub(super) fn peel(&mut self, mut place: Place) -> Place {
        while let Some(Val::Ref(inner)) = self.held(&place) {
            place = inner;
        }
        place
    }

    /// The value in a place that is no part of memory.
    pub(super) fn held(&self, place: &Place) -> Option<Val> {
        match place {
            Place::Temporary(value) => Some((**value).clone()),
            Place::Local(slot, path) => {
                let part =
                    path.iter().try_fold(self.state.get(slot)?, |value, &index| match value {
                        Val::Group { items, .. } => items.get(index),
                        _ => None,
                    });
                part.cloned()
            }
            _ => None,
        }
    }

    pub(super) fn deref(&mut self, place: Place, at: &'t Expr<'a>) -> Flow<Place> {
        Ok(match (self.held(&place), place) {
            (Some(Val::Ref(inner)), _) => inner,
            (_, Place::Host { id, derefs }) => Place::Host { id, derefs: derefs + 1 },
            // A reference from outside the loop was read as its value.
            (_, other) => Place::Temporary(Box::new(self.read(&other, at)?)),
        })
    }

    fn variable(&mut self, id: VariableId, at: &'t Expr<'a>) -> Flow<Place> {
        let variable = &self.function.variables[id.0];
        let name = &variable.name;
        let is_local = self.state.contains_key(&Slot::Local(id));
        let mut copies = self.calls.iter().filter(|(call, _)| {
            let callable = &self.function.callables[call.0];
            callable.kind == CallableKind::Closure { moves: true }
                && variable.is_mutable
                && variable.scope.start < callable.extent.start
        });
        let is_copy = copies.clone().next().is_some();
        if copies.any(|&(_, by_name)| by_name || is_local) {
            return refuse(at, Reason::MovedCopy(name.to_string()));
        }
        if !is_local && variable.holder == Holder::Owner && self.owner_of(id).is_some() {
            return refuse(at, Reason::MovedOwner(name.to_string()));
        }
        if is_local {
            return Ok(Place::Local(Slot::Local(id), Vec::new()));
        }
        if !self.function.is_nameable(id, self.position) {
            return refuse(at, Reason::ShadowedCapture(name.to_string()));
        }
        let ty = HostType::Inferred(variable.ty);
        let id = self.draft.host(Step::Variable(id), ty, at.to_token_stream(), at.span());
        self.findings.aliases.extend(is_copy.then_some((Array::Host(id), at)));
        Ok(Place::Host { id, derefs: 0 })
    }

    pub(super) fn host(
        &mut self,
        step: Step,
        ty: HostType,
        tokens: TokenStream,
        at: &Expr,
    ) -> Place {
        Place::Host { id: self.draft.host(step, ty, tokens, at.span()), derefs: 0 }
    }

    /// Whether the code beside the loop can repeat the name of an item.
    pub(super) fn can_name(&self, item: &Expr) -> bool {
        self.is_own() && self.function.means_the_same(item, self.position)
    }

    /// Something that is named outside the loop.
    pub(super) fn outside(&mut self, name: &impl ToTokens, at: &'t Expr<'a>) -> Flow<Place> {
        self.confirm_hygiene(at);
        let (ty, mut tokens) = (HostType::Inferred(at.ty), name.to_token_stream());
        match self.home {
            Home::Own => {}
            Home::Lanewise(key) => {
                return Ok(self.host(Step::Exported(key, spelling(name)), ty, tokens, at));
            }
            // The resolver has spelt its paths out.
            Home::Crate(_) => {
                return Ok(self.host(Step::Outside(tokens.to_string()), ty, tokens, at));
            }
        }
        let renamed = if let Kind::Path(path) = at.kind { self.name_of(path, at) } else { None };
        match renamed {
            Some(renamed) => tokens = renamed,
            None if self.can_name(at) => {}
            None if self.function.is_obscured(self.position)
                && self.outside_callable(at).is_some() =>
            {
                self.give_up()
            }
            None => return refuse(at, Reason::ShadowedItem(spelling(name))),
        }
        Ok(self.host(Step::Outside(tokens.to_string()), ty, tokens, at))
    }

    /// How the code beside the loop names the item that `path` names where it is written.
    pub(super) fn name_of(&mut self, path: &'a syn::ExprPath, at: &Expr) -> Option<TokenStream> {
        let is_closure = |id: &CallableId| {
            matches!(self.function.callables[id.0].kind, CallableKind::Closure { .. })
        };
        let (closure, written) = (self.outside_callable(at).filter(is_closure), at.extent.start);
        let may_be_variable = closure.is_some()
            && path
                .path
                .get_ident()
                .is_some_and(|name| !name.to_string().starts_with(char::is_uppercase))
            && self.function.may_be_rebound(written, self.position);
        if self.can_name(at) && !may_be_variable {
            return Some(path.to_token_stream());
        }
        let body = &self.function.callables[closure?.0].extent;
        // The closure's own items do not reach the place where it is made.
        let is_own =
            |scope: &std::ops::Range<_>| body.contains(&scope.start) && scope.end <= body.end;
        let name = guess::outside_name(written);
        (!self.function.items.iter().any(|item| is_own(&item.1))).then(|| {
            self.guess_within(closure, Guess::Outside(path, written));
            quote!((*#name))
        })
    }

    /// The value of some Rust code of ours that gives a `bool`.
    pub(super) fn outside_truth(&mut self, code: TokenStream, at: &Expr) -> Value {
        let ty = HostType::Known(Scalar::BOOL);
        let id = self.draft.host(Step::Outside(code.to_string()), ty, code, at.span());
        self.draft.input(Input::Read(id), crate::ir::Ty::Bool)
    }

    pub(super) fn field(
        &mut self,
        base: Place,
        member: &syn::Member,
        ty: TypeId,
        at: &'t Expr<'a>,
    ) -> Flow<Place> {
        match (base, member) {
            (Place::Host { id, .. }, _) => {
                Ok(self.host(Step::Field(id, member.clone()), HostType::Inferred(ty), quote!(), at))
            }
            (
                base @ (Place::Local(..)
                | Place::Temporary(_)
                | Place::Records(_)
                | Place::Chosen(..)),
                syn::Member::Unnamed(index),
            ) => self.part(base, index.index as usize, at),
            _ => refuse(at, Reason::VaryingField),
        }
    }

    /// One item of a group.
    pub(super) fn part(&mut self, group: Place, index: usize, at: &'t Expr<'a>) -> Flow<Place> {
        match (self.held(&group), group) {
            (_, Place::Records(records)) if records.length.is_none() => {
                self.member(Place::Records(records.clone()), records.ty, index, at)
            }
            (_, Place::Chosen(options, choice)) => {
                let options = options.into_iter().map(|option| self.part(option, index, at));
                Ok(Place::Chosen(options.collect::<Flow<_>>()?, choice))
            }
            (Some(Val::Group { items, is_frozen: false }), Place::Local(slot, mut path))
                if index < items.len() =>
            {
                path.push(index);
                Ok(Place::Local(slot, path))
            }
            (Some(Val::Group { mut items, .. }), _) if index < items.len() => {
                Ok(Place::Temporary(Box::new(items.swap_remove(index))))
            }
            _ => Err(unknown::explain(self.function, at, at.ty).into()),
        }
    }

    pub(super) fn read(&mut self, place: &Place, at: &'t Expr<'a>) -> Flow<Val> {
        match place {
            Place::Local(..) | Place::Temporary(_) => Ok(self.held(place).unwrap_or(Val::Unusable)),
            &Place::Host { id, derefs } => match self.read_outer_record(id, derefs, at)? {
                Some(record) => Ok(record),
                None => self.read_host(id, at),
            },
            Place::Records(records) => self.read_records(records, at),
            Place::WordPart(part) => self.read_word_part(part, at),
            Place::Memory(view) if view.extents.is_empty() => self.load(view, at),
            Place::Memory(view) => match self.items(place, at)? {
                Some(items) => Ok(Val::group(items)),
                None => Ok(self.alias(view.array, place, at)),
            },
            Place::Chosen(options, index) => {
                let mut chosen = Val::Nothing;
                for (position, option) in options.iter().enumerate().rev() {
                    let (value, is_it) = (self.read(option, at)?, self.is_at(*index, position));
                    chosen = self.merge(is_it, value, chosen);
                }
                Ok(chosen)
            }
        }
    }

    fn is_at(&mut self, index: Value, position: usize) -> Value {
        let position = self.draft.size(position as u64);
        self.draft.graph.compare(Compare::Eq, index, position)
    }

    /// The values of a sequence that is short enough for registers.
    pub(super) fn items(&mut self, sequence: &Place, at: &'t Expr<'a>) -> Flow<Option<Vec<Val>>> {
        let length = self.length(sequence, at)?;
        let Some(length) =
            self.draft.graph.constant(length).filter(|&n| self.unrolling.takes_array(n))
        else {
            return Ok(None);
        };
        let item = |position| {
            let index = self.draft.size(position);
            let element = self.element(sequence, index, at)?;
            self.read(&element, at)
        };
        (0..length).map(item).collect::<Flow<_>>().map(Some)
    }

    fn alias(&mut self, array: Array, place: &Place, at: &'t Expr<'a>) -> Val {
        self.findings.aliases.push((array, at));
        Val::Ref(place.clone())
    }

    fn read_host(&mut self, id: HostId, at: &'t Expr<'a>) -> Flow<Val> {
        if let Some(scalar) = self.host_scalar(id) {
            return Ok(match self.promised_value(id) {
                Some(value) if scalar.is_integer() => {
                    Val::Lane(self.known(Input::Read(id), scalar.lane(), value), scalar)
                }
                _ => self.current(Slot::Host(id)).unwrap_or(Val::Unusable),
            });
        }
        let place = Place::Host { id, derefs: 0 };
        let HostType::Inferred(ty) = self.draft.hosts[id.0].ty else { return Ok(Val::Unusable) };
        let items = match &self.function.types[ty] {
            Type::Tuple(fields) => {
                let read = |(index, &ty): (usize, _)| {
                    let field = self.field(place.clone(), &index.into(), ty, at)?;
                    self.read(&field, at)
                };
                Some(fields.iter().enumerate().map(read).collect::<Flow<_>>()?)
            }
            Type::Sequence(_, length) if self.likely_length(length).is_some() => {
                self.items(&place, at)?
            }
            Type::Pointer(_) => return Ok(self.outer_pointer(id, at)),
            _ => None,
        };
        Ok(match items {
            Some(items) => Val::Group { items, is_frozen: !self.is_accumulator(id) },
            None => self.alias(Array::Host(id), &place, at),
        })
    }

    pub(super) fn is_accumulator(&self, id: HostId) -> bool {
        self.draft
            .ancestry(id)
            .any(|id| matches!(self.draft.hosts[id.0].step, Step::Accumulator | Step::State(_)))
    }

    /// The value that a variable's literal or a name such as `u8::MAX` promises.
    fn promised_value(&self, id: HostId) -> Option<i128> {
        let host = &self.draft.hosts[id.0];
        match host.step {
            _ if self.version.units.contains(&Input::Read(id)) => Some(self.version.unit),
            _ if self.promised.contains_key(&id) => Some(self.promised[&id][0]),
            Step::Variable(variable) => {
                let variable = &self.function.variables[variable.0];
                variable.literal.or(self.guessed(variable.multiple)).map(i128::from)
            }
            Step::Outside(_) | Step::Exported(..) => {
                match Item::at(&syn::parse2(host.tokens.clone()).ok()?)? {
                    Item::Constant(_, value) => value,
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The lane that a value is or refers to.
    pub(super) fn lane(&mut self, value: Val, at: &'t Expr<'a>) -> Flow<(Value, Scalar)> {
        let place = self.peel(Place::Temporary(Box::new(value)));
        let place = self.tag_of(&place, at)?.unwrap_or(place);
        match self.read(&place, at)? {
            Val::Lane(value, scalar) => Ok((value, scalar)),
            _ => Err(unknown::explain(self.function, at, at.ty).into()),
        }
    }

    /// `at` is the user's name for the place.
    pub(super) fn assign(&mut self, place: &Place, value: Val, at: &'t Expr<'a>) -> Flow<()> {
        match (place, value) {
            (Place::Local(slot, path), value) => {
                let part =
                    path.iter().fold(self.state.get_mut(slot), |whole, &index| match whole {
                        Some(Val::Group { items, .. }) => items.get_mut(index),
                        _ => None,
                    });
                part.into_iter().for_each(|part| *part = value.clone());
                Ok(())
            }
            (Place::WordPart(part), value) => self.write_word_part(part, value, at),
            (Place::Chosen(options, index), value) => {
                for (position, option) in options.iter().enumerate() {
                    let (old, is_it) = (self.read(option, at)?, self.is_at(*index, position));
                    let new = self.merge(is_it, value.clone(), old);
                    self.assign(option, new, at)?;
                }
                Ok(())
            }
            (Place::Temporary(_), _)
                if self
                    .findings
                    .followers
                    .values()
                    .any(|follower| std::ptr::eq(follower.expr, at)) =>
            {
                super::memory::refuse_scatter(at)
            }
            (Place::Temporary(_), _) => refuse(at, Reason::WriteThroughUnknownReference),
            (&Place::Host { id, derefs }, pointer) if self.is_pointer(id) => {
                self.move_pointer(id, derefs, pointer, at)
            }
            (_, Val::Group { items, .. }) => match self.assign_record(place, &items, at)? {
                true => Ok(()),
                false => self.assign_items(place, items, at),
            },
            (Place::Memory(view), value) if view.extents.is_empty() => {
                let lane = self.lane(value, at)?;
                self.store(view, lane, at)
            }
            (&Place::Host { id, derefs }, value @ Val::Lane(..)) => match self.tag_of(place, at)? {
                Some(tag) => {
                    if derefs == 0 {
                        self.probe(place, Probe::IsPlain, at);
                    }
                    self.assign(&tag, value, at)
                }
                None => self.assign_host(id, derefs, value, at),
            },
            (&Place::Host { id, derefs }, Val::Optional { is_present, payload })
                if self.draft.graph.constant(is_present) == Some(1) =>
            {
                let Val::Lane(_, scalar) = *payload else { return Self::refuse_value(at) };
                self.draft.hosts[id.0].derefs = derefs;
                let step = Step::Payload(id);
                let id = self.draft.host(step, HostType::Known(scalar), quote!(), at.span());
                self.assign_host(id, derefs, *payload, at)
            }
            (&Place::Host { id, derefs }, Val::Ref(part)) if self.is_part_of(&part, id) => {
                self.shorten(id, derefs, part, at)
            }
            (_, Val::Ref(source)) if self.is_sequence(place) => match self.items(&source, at)? {
                Some(items) => self.assign_items(place, items, at),
                None => Self::refuse_value(at),
            },
            _ => Self::refuse_value(at),
        }
    }

    fn is_sequence(&self, place: &Place) -> bool {
        matches!(place, Place::Memory(view) if !view.extents.is_empty())
    }

    fn refuse_value(at: &Expr) -> Flow<()> {
        refuse(at, Reason::CarriesNonNumber(unknown::quoted(at)))
    }

    fn assign_items(&mut self, place: &Place, items: Vec<Val>, at: &'t Expr<'a>) -> Flow<()> {
        let fields = match place {
            Place::Records(run)
                if run.length.and_then(|it| self.draft.graph.constant(it))
                    != Some(items.len() as u64) =>
            {
                return Self::refuse_value(at);
            }
            Place::Host { id, .. } => match self.draft.hosts[id.0].ty {
                HostType::Inferred(ty) => match &self.function.types[ty] {
                    Type::Tuple(fields) => Some(fields),
                    Type::Sequence(_, Length::Fixed(_)) => None,
                    Type::Sequence(_, Length::Named(_)) => {
                        self.known(
                            Input::Length(Array::Host(*id)),
                            Scalar::Usize.lane(),
                            items.len() as i128,
                        );
                        None
                    }
                    _ => return Self::refuse_value(at),
                },
                HostType::Known(_) => return Self::refuse_value(at),
            },
            _ => None,
        };
        for (index, item) in items.into_iter().enumerate() {
            let part = match fields.and_then(|fields| fields.get(index)) {
                Some(&ty) => self.field(place.clone(), &index.into(), ty, at)?,
                None => {
                    let index = self.draft.size(index as u64);
                    self.element(place, index, at)?
                }
            };
            self.assign(&part, item, at)?;
        }
        Ok(())
    }

    pub(super) fn assign_host(
        &mut self,
        id: HostId,
        derefs: usize,
        value: Val,
        at: &'t Expr<'a>,
    ) -> Flow<()> {
        if !matches!(value, Val::Lane(_, scalar) if Some(scalar) == self.host_scalar(id)) {
            return Err(unknown::explain(self.function, at, at.ty).into());
        }
        self.check_writable(id, derefs, at)?;
        self.draft.hosts[id.0].derefs = derefs;
        self.findings.writes.entry(id).or_insert(at);
        self.state.insert(Slot::Host(id), value);
        Ok(())
    }

    /// Refuses a write that generated code could not repeat beside the loop.
    pub(super) fn check_writable(&self, id: HostId, derefs: usize, at: &Expr) -> Flow<()> {
        if self.draft.ancestry(id).any(|id| matches!(self.draft.hosts[id.0].step, Step::Bound(..)))
        {
            return refuse(at, Reason::WriteIntoEnum);
        }
        let is_read_only = |id: HostId| {
            matches!(self.draft.hosts[id.0].step, Step::Getter(..) | Step::Twinned(..))
        };
        if self.draft.ancestry(id).any(is_read_only) {
            return refuse(at, Reason::PrivateField(String::new(), unknown::quoted(at)));
        }
        let root = self.draft.ancestry(id).last().map(|root| &self.draft.hosts[root.0].step);
        let variable = match root {
            Some(&Step::Variable(variable)) => &self.function.variables[variable.0],
            Some(Step::Accumulator | Step::State(_) | Step::Collection | Step::Lanes(..)) => {
                return Ok(());
            }
            _ => {
                return refuse(at, Reason::WriteToStatic);
            }
        };
        for &(call, by_name) in &self.calls {
            let callable = &self.function.callables[call.0];
            let is_older = by_name && callable.extent.start < self.position;
            let is_copy = callable.kind == CallableKind::Closure { moves: true }
                && derefs == 0
                && variable.is_mutable;
            let CallableKind::Closure { .. } = callable.kind else { continue };
            if (is_older || is_copy)
                && callable.extent.contains(&at.extent.start)
                && self.names_root(at)
            {
                return refuse(at, Reason::ClosureWritesCapture(variable.name.to_string()));
            }
        }
        Ok(())
    }

    /// Whether the place starts at a variable from outside the loop, and not at a reference to it.
    pub(super) fn names_root(&self, place: &Expr) -> bool {
        match &place.kind {
            Kind::Variable(id) => !self.state.contains_key(&Slot::Local(*id)),
            Kind::Borrow(base)
            | Kind::Deref(base)
            | Kind::Field(base, _)
            | Kind::Index(base, _) => self.names_root(base),
            _ => false,
        }
    }
}
