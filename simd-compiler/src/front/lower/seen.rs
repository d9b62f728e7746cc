//! The nodes that the crate's source explains: its functions, operators and constants.

use quote::quote;

use super::call::Argument;
use super::{Flow, Guess, Lowering, Place, Slot, Stop, Val, refuse};
use crate::front::draft::{HostType, Input, Probe, Step};
use crate::front::items::{Callee, Constant, Derived, Home, Meaning, Obstacle};
use crate::front::refusal::{Reason, refusal};
use crate::front::site::head;
use crate::front::tree::{Expr, Kind};
use crate::front::{Length, Scalar, Type, unknown};
use crate::ir::Ty;

impl<'t, 'a> Lowering<'t, 'a> {
    pub(super) fn is_own(&self) -> bool {
        matches!(self.home, Home::Own)
    }

    /// What the crate's source says of a node. rustc confirms the names in it.
    pub(super) fn meaning(&mut self, expr: &Expr) -> Option<&'t Meaning> {
        let (function, position) = (self.function, expr.extent.start);
        let meaning = function
            .meanings
            .get(&position)
            .filter(|_| !matches!(expr.kind, Kind::Unsupported(..)))?;
        self.confirm_name(position);
        if let Some((ty, name)) = function.trait_methods.get(&position)
            && let Some(scalar) = self.scalar(*ty)
        {
            self.premise(Guess::NoInherent(scalar, name.clone()));
        }
        Some(meaning)
    }

    pub(super) fn confirm_name(&mut self, position: crate::front::tree::Order) {
        if let Some(witness) = self.function.witnesses.get(&position) {
            self.guess(witness.clone());
        }
    }

    /// The value of a node, unless it needs nothing of the crate's source.
    pub(super) fn seen_value(&mut self, expr: &'t Expr<'a>) -> Flow<Option<Val>> {
        let (node, operands): (_, Vec<&Expr>) = match &expr.kind {
            Kind::Call(callee, arguments) => (&**callee, arguments.iter().collect()),
            Kind::Index(..) => return Ok(None),
            _ => (expr, expr.children()),
        };
        let Some(meaning) = self.meaning(node) else { return Ok(None) };
        // These borrow their first operands by themselves.
        let borrowed = match expr.kind {
            Kind::Method(_) | Kind::Assign(..) => 1,
            Kind::Binary(operator, ..) if operator.is_comparison() => 2,
            _ => 0,
        };
        let is_named = matches!(expr.kind, Kind::Item | Kind::Path(_));
        Ok(Some(match meaning {
            Meaning::Sum(..) | Meaning::Indexes(..) => return Ok(None),
            Meaning::Constant(_) if matches!(expr.kind, Kind::Path(_)) => return Ok(None),
            Meaning::Constant(constant) => {
                let place = self.constant_place(constant, expr)?;
                self.read(&place, expr)?
            }
            &Meaning::Variant(value, tag) => {
                Val::Lane(self.draft.graph.integer(tag.lane(), value), tag)
            }
            &Meaning::Length(array, _) => self.constant_parameter(array, expr)?,
            _ if is_named && matches!(self.function.types[expr.ty], Type::Function(..)) => {
                Val::Unusable
            }
            Meaning::Calls(callees) => {
                let value = self.call_with(callees, node, &operands, borrowed, expr)?;
                match self.function.negated.contains(&expr.extent.start) {
                    true => {
                        self.truth(value, expr).map(|equal| Val::truth(self.draft.not(equal)))?
                    }
                    false => value,
                }
            }
            Meaning::Refused(_) => self.apply_meaning(meaning, node, Vec::new(), expr.ty)?,
            _ => {
                let arguments = operands.iter().map(|&it| Ok((self.value(it)?, it)));
                let arguments = arguments.collect::<Flow<_>>()?;
                self.apply_meaning(meaning, node, arguments, expr.ty)?
            }
        }))
    }

    /// Calls what `callee` means, with values that are known.
    pub(super) fn apply_meaning(
        &mut self,
        meaning: &'t Meaning,
        callee: &'t Expr<'a>,
        arguments: Vec<Argument<'t, 'a>>,
        result: crate::front::TypeId,
    ) -> Flow<Val> {
        match (meaning, &arguments[..], &callee.kind) {
            (Meaning::Calls(callees) | Meaning::Sum(callees, ..), ..) => {
                let references = arguments.iter().map(|it| {
                    Some(matches!(it.0, Val::Ref(_)) && !matches!(meaning, Meaning::Sum(..)))
                });
                let chosen = self.choose(callees, &Vec::from_iter(references), callee)?;
                let takes = &self.function.callables[chosen.id.0].references;
                let argument = |((value, at), &is_reference): (Argument<'t, 'a>, _)| {
                    Ok((self.passed(value, is_reference, at)?, at))
                };
                let arguments =
                    arguments.into_iter().zip(takes).map(argument).collect::<Flow<_>>()?;
                self.enter(chosen, callee, arguments)
            }
            (Meaning::Constructor, ..) => self.construct(
                result,
                arguments.into_iter().map(|it| it.0).enumerate().collect(),
                None,
                callee,
            ),
            (Meaning::Derived(Derived::Default), ..) => self.default_of(result, callee),
            (Meaning::Derived(Derived::Comparison), [a, b], &Kind::Binary(operator, ..)) => {
                self.compare_fields(operator, [a.0.clone(), b.0.clone()], callee)
            }
            (Meaning::Derived(_), [(value, at)], _) => {
                match (self.owned(value.clone(), at)?, self.scalar(result)) {
                    (Val::Lane(lane, from), Some(to)) => match self
                        .lanes(from, |lanes| lanes.convert(lane, to))
                    {
                        Some(converted) => Ok(Val::Lane(converted, to)),
                        None => {
                            refuse(callee, Reason::NoVectorOperator(unknown::quoted(callee), from))
                        }
                    },
                    (copy, _) => Ok(copy),
                }
            }
            (&Meaning::Refused(obstacle), ..) => refuse_call(callee, obstacle),
            _ => refuse_call(callee, Obstacle::Unwritten),
        }
    }

    fn call_with(
        &mut self,
        callees: &'t [Callee],
        callee: &'t Expr<'a>,
        operands: &[&'t Expr<'a>],
        borrowed: usize,
        at: &'t Expr<'a>,
    ) -> Flow<Val> {
        let is_method = matches!(at.kind, Kind::Method(_));
        let is_choice = callees.iter().any(|it| it.references.is_some());
        let takes = &self.function.callables[callees[0].id.0].references;
        let (mut values, mut references) = (Vec::new(), Vec::new());
        for (index, &operand) in operands.iter().enumerate() {
            let value = match takes.get(index) {
                Some(true) if index < borrowed => self.borrow(operand)?,
                Some(true) if !is_choice => self.reference(operand)?,
                _ if matches!(self.function.types[operand.ty], Type::Function(..)) => {
                    self.function_value(operand)?
                }
                _ => self.value(operand)?,
            };
            let is_told =
                is_choice && (index >= borrowed || (is_method && callees.len() > 1 && index > 0));
            references.push(if is_told {
                Some(self.is_a_reference(&value, operand)?)
            } else {
                None
            });
            values.push(value);
        }
        let chosen = self.choose(callees, &references, callee)?;
        let takes = &self.function.callables[chosen.id.0].references;
        let argument = |((value, &at), &is_reference): ((_, &&'t Expr<'a>), _)| {
            Ok((self.passed(value, is_reference, at)?, at))
        };
        let arguments: Vec<_> =
            values.into_iter().zip(operands).zip(takes).map(argument).collect::<Flow<_>>()?;
        let value = self.enter(chosen, callee, arguments.clone())?;
        if let (true, Some(call)) = (chosen.has_rival, at.method()) {
            let lanes = arguments
                .into_iter()
                .map(|(value, at)| self.lane(value, at))
                .collect::<Flow<Vec<_>>>()?;
            if self.lane_method(&call.name, &lanes, at).is_some_and(|own| own != value) {
                return refuse_call(callee, Obstacle::Ambiguous);
            }
        }
        Ok(value)
    }

    fn choose(
        &mut self,
        callees: &'t [Callee],
        references: &[Option<bool>],
        at: &Expr,
    ) -> Flow<&'t Callee> {
        self.consulted
            .borrow_mut()
            .extend(callees.iter().flat_map(|it| &it.choices).map(|it| it.0));
        let mut fitting = callees.iter().filter(|callee| {
            let mut pairs = callee.references.iter().flatten().zip(references);
            callee.choices.iter().all(|&(index, scalar)| self.candidates.chosen[index] == scalar)
                && pairs.all(|(&own, given)| given.is_none_or(|given| given == own))
        });
        match (fitting.next(), fitting.next()) {
            (Some(only), None) => Ok(only),
            (None, _) => refuse_call(at, Obstacle::Unwritten),
            _ => refuse_call(at, Obstacle::Ambiguous),
        }
    }

    /// Inlines one of the crate's functions. Its tokens are nowhere in the user's function, so the call
    /// takes the blame for them.
    fn enter(
        &mut self,
        chosen: &Callee,
        callee: &'t Expr<'a>,
        arguments: Vec<Argument<'t, 'a>>,
    ) -> Flow<Val> {
        for (value, at) in &arguments {
            let place = self.peel(Place::Temporary(Box::new(value.clone())));
            self.confirm_type(&place, at)?;
        }
        let callable = &self.function.callables[chosen.id.0];
        match self.inline(chosen.id, callee, arguments, |this| this.block(&callable.body)) {
            Err(Stop::Refused(error)) if self.is_own() => {
                let (at, is_limit) = (head(callee), matches!(error.reason, Reason::PastLimit(_)));
                let reason = if is_limit {
                    error.reason
                } else {
                    Reason::InHelper(unknown::quoted(&at), Box::new(error.reason))
                };
                Err(refusal(&at, reason).into())
            }
            result => result,
        }
    }

    /// A value as a parameter takes it. References from outside the loop are read as their values, and
    /// a method's receiver may be behind some.
    fn passed(&mut self, value: Val, is_reference: bool, at: &'t Expr<'a>) -> Flow<Val> {
        let is_data = self.scalar(at.ty).is_some() || self.function.types.record(at.ty).is_some();
        match value {
            Val::Ref(_) if is_reference => Ok(value),
            _ if is_reference => Ok(value.borrowed()),
            _ if is_data && self.is_plain(at.ty) => self.owned(value, at),
            _ => Ok(value),
        }
    }

    /// An argument that is a reference itself.
    pub(super) fn reference(&mut self, argument: &'t Expr<'a>) -> Flow<Val> {
        if !matches!(argument.kind, Kind::Variable(_) | Kind::Field(..)) {
            return self.value(argument);
        }
        match self.place(argument)? {
            Place::Host { id, derefs } => Ok(Val::Ref(Place::Host { id, derefs: derefs + 1 })),
            // What is left of a slice that the loop shortens.
            place @ Place::Memory(_) => Ok(Val::Ref(place)),
            place => self.read(&place, argument),
        }
    }

    /// The reference that a method takes to its receiver.
    fn borrow(&mut self, receiver: &'t Expr<'a>) -> Flow<Val> {
        let is_mutable =
            |id: crate::front::tree::VariableId| self.function.variables[id.0].is_mutable;
        Ok(Val::Ref(match self.target(receiver)? {
            Place::Host { id, derefs: 0 } => {
                let is_pointer =
                    matches!(self.draft.hosts[id.0].step, Step::Variable(id) if !is_mutable(id));
                Place::Host { id, derefs: (is_pointer || self.host_scalar(id).is_none()).into() }
            }
            // It may be the copy of a reference from outside the loop, and must then not be written.
            place @ Place::Local(Slot::Local(id), _) => match self.held(&place) {
                Some(copy)
                    if !is_mutable(id) || matches!(copy, Val::Group { is_frozen: true, .. }) =>
                {
                    Place::Temporary(Box::new(copy))
                }
                _ => place,
            },
            place => place,
        }))
    }

    /// Whether an operand is a reference, which decides between two `impl`s.
    fn is_a_reference(&mut self, value: &Val, operand: &'t Expr<'a>) -> Flow<bool> {
        if matches!(operand.kind, Kind::Variable(_) | Kind::Field(..) | Kind::Path(_))
            && let place @ Place::Host { id, .. } = self.place(operand)?
        {
            self.confirm_type(&place, operand)?;
            let is_reference = matches!(operand.kind, Kind::Variable(id) if self.function.variables[id.0].is_reference);
            let (step, ty) = (Step::Probe(id, Probe::IsPlain), HostType::Known(Scalar::BOOL));
            let probe = self.draft.host(step, ty, quote!(), syn::spanned::Spanned::span(operand));
            let is_plain = self.draft.input(Input::Read(probe), Ty::Bool);
            let holds = self.draft.conjunction([(is_plain, !is_reference)]);
            self.guard(holds);
            return Ok(is_reference);
        }
        match value {
            Val::Group { is_frozen: true, .. } => refuse_call(operand, Obstacle::Ambiguous),
            _ => Ok(self.is_reference(value, operand)),
        }
    }

    /// A closure or a function that is passed to a helper.
    fn function_value(&mut self, function: &'t Expr<'a>) -> Flow<Val> {
        self.functions.push((function, self.home.clone()));
        Ok(Val::Function(self.functions.len() - 1))
    }

    /// Calls a helper's parameter, if that is what `callee` is.
    pub(super) fn call_parameter(
        &mut self,
        callee: &'t Expr<'a>,
        arguments: &[Argument<'t, 'a>],
    ) -> Option<Flow<Val>> {
        let (function, home) = self.functions[self.passed_function(callee)?].clone();
        let outer = std::mem::replace(&mut self.home, home);
        let result = self.call(function, arguments.to_vec());
        self.home = outer;
        Some(result)
    }

    pub(super) fn passed_function(&self, callee: &Expr) -> Option<usize> {
        match callee.kind {
            Kind::Borrow(ref inner) => self.passed_function(inner),
            Kind::Variable(id) => match self.state.get(&Slot::Local(id))? {
                &Val::Function(index) => Some(index),
                _ => None,
            },
            _ => None,
        }
    }

    /// The place of a node, unless it needs nothing of the crate's source.
    pub(super) fn seen_place(&mut self, expr: &'t Expr<'a>) -> Flow<Option<Place>> {
        if !matches!(expr.kind, Kind::Deref(_) | Kind::Index(..) | Kind::Item | Kind::Path(_)) {
            return Ok(None);
        }
        Ok(Some(match (self.meaning(expr), &expr.kind) {
            (None, _) => return Ok(None),
            (Some(Meaning::Indexes(shared, exclusive)), _) => {
                let operands = expr.children();
                match self.function.coercions.get(&expr.extent.start) {
                    Some(Some(method)) => self.guess(Guess::Method(method.clone(), operands[0].ty)),
                    Some(None) => self.guess(Guess::NoIndex(operands[0].ty)),
                    None => {}
                }
                if exclusive.is_some() && operands[1..].iter().any(|it| self.function.may_write(it))
                {
                    return refuse(expr, Reason::OrderOfOperands);
                }
                let element = self.call_with(shared, expr, &operands, 1, expr)?;
                let other = exclusive
                    .as_ref()
                    .map(|it| self.call_with(it, expr, &operands, 1, expr))
                    .transpose()?;
                match element {
                    Val::Ref(place) if other.as_ref().is_none_or(|other| *other == element) => {
                        place
                    }
                    // A `match` on the index gives the field's value, which can only be read.
                    Val::Lane(..) if other.as_ref().is_none_or(|other| *other == element) => {
                        Place::Temporary(Box::new(element))
                    }
                    _ => return refuse_call(expr, Obstacle::Ambiguous),
                }
            }
            (Some(Meaning::Constant(constant)), &Kind::Path(path)) => {
                let place = self.outside(path, expr)?;
                self.promise(&place, constant);
                place
            }
            (Some(Meaning::Constant(constant)), _) => self.constant_place(constant, expr)?,
            (Some(&Meaning::Refused(obstacle)), _) => return refuse_call(expr, obstacle),
            _ => Place::Temporary(Box::new(self.value(expr)?)),
        }))
    }

    fn promise(&mut self, place: &Place, constant: &Constant) {
        if let (&Place::Host { id, .. }, Some(values)) = (place, &constant.values) {
            self.promised.insert(id, values.clone());
        }
    }

    /// A constant that a helper names.
    fn constant_place(&mut self, constant: &'t Constant, at: &'t Expr<'a>) -> Flow<Place> {
        if let Some(tokens) = &constant.place {
            let place = self.host(
                Step::Outside(tokens.to_string()),
                HostType::Inferred(at.ty),
                tokens.clone(),
                at,
            );
            self.promise(&place, constant);
            return Ok(place);
        }
        let value = match (&constant.values, self.scalar(at.ty)) {
            (Some(values), Some(scalar)) => {
                Val::Lane(self.draft.graph.integer(scalar.lane(), values[0]), scalar)
            }
            _ => {
                let chosen = self.choose(&constant.callees, &[], at)?;
                self.enter(chosen, at, Vec::new())?
            }
        };
        Ok(Place::Temporary(Box::new(value)))
    }

    fn constant_parameter(&mut self, array: crate::front::TypeId, at: &'t Expr<'a>) -> Flow<Val> {
        let scalar = self.scalar_of(at)?;
        let length = match &self.function.types[array] {
            Type::Sequence(_, length @ Length::Fixed(_)) => self.extent(length, at),
            Type::Sequence(_, length) if scalar == Scalar::Usize => self.extent(length, at),
            Type::Sequence(_, Length::Named(name)) => {
                let (step, ty) = (Step::Outside(name.to_string()), HostType::Known(scalar));
                let place = self.host(step, ty, quote!((#name)), at);
                return self.read(&place, at);
            }
            _ => None,
        };
        let Some(length) = length else { return refuse_call(at, Obstacle::Unwritten) };
        Ok(Val::Lane(self.draft.graph.cast(length, scalar.lane()), scalar))
    }
}

pub(super) fn refuse_call<T>(callee: &Expr, obstacle: Obstacle) -> Flow<T> {
    refuse(&head(callee), Reason::Unseen(unknown::quoted(&head(callee)), obstacle))
}
