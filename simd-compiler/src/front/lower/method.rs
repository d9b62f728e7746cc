//! Method calls on lanes, sequences and `Option`s.

use quote::quote;

use super::{Flow, Guess, Lowering, Place, Val, refuse};
use crate::front::chain::Terminal;
use crate::front::draft::{Array, End, HostType, Input, Probe, Step};
use crate::front::guess::{Method, Owner};
use crate::front::refusal::Reason;
use crate::front::tree::Operator;
use crate::front::tree::{Expr, Kind, MethodCall};
use crate::front::{Length, Scalar, Type, TypeId, library, unknown};
use crate::ir::{Compare, Ty, Value};

/// Methods that a `Vec` or an array has only by way of its slice, so that a trait's come first.
const SLICE_METHODS: &str = "clone_from_slice contains copy_from_slice copy_within ends_with fill get \
    get_mut get_unchecked get_unchecked_mut reverse rotate_left rotate_right sort sort_unstable \
    split_at split_at_mut starts_with swap swap_with_slice";

impl<'t, 'a> Lowering<'t, 'a> {
    pub(super) fn method(&mut self, call: &'t MethodCall<'a>, at: &'t Expr<'a>) -> Flow<Val> {
        let value = match self.function.types[call.receiver.ty] {
            _ if self.function.named_method(call, &self.function.types).is_some() => {
                self.named_method(call, at)?
            }
            Type::Scalar(Scalar::BOOL) if matches!(call.name.as_str(), "then" | "then_some") => {
                self.then(call)?
            }
            _ if self.is_numeric(call) => self.numeric_method(call, at)?,
            Type::Ordering => self.ordering_method(call)?,
            Type::Pointer(_) => self.pointer_method(call, at)?,
            Type::Scalar(_) | Type::Candidate(_) => self.scalar_method(call, at)?,
            _ => self.other_method(call, at)?,
        };
        value.map_or_else(|| self.unknown_method(call), Ok)
    }

    fn other_method(&mut self, call: &'t MethodCall<'a>, at: &'t Expr<'a>) -> Flow<Option<Val>> {
        let types = &self.function.types;
        if let Some((terminal, chain)) = Terminal::of(at, types) {
            return self.inner_chain(terminal, chain, at).map(Some);
        }
        match (&types[call.receiver.ty], &call.receiver.kind, call.arguments.as_slice()) {
            (_, Kind::Range { start, end, is_inclusive }, [value]) if call.name == "contains" => {
                if let Type::Range(bound) = types[call.receiver.ty]
                    && self.is_spelled(bound)
                {
                    self.guess(Guess::Method(method_of(call, Owner::Borrowed), call.receiver.ty));
                }
                let (value, bounds) = (self.operand(value)?, [start.as_deref(), end.as_deref()]);
                self.is_in_range(value, bounds, *is_inclusive, at)
                    .map(|within| Some(Val::truth(within)))
            }
            (&Type::Range(bound), _, [value]) if call.name == "contains" => {
                self.outer_range_contains(call, bound, value, at)
            }
            (&Type::Elements(element), _, []) if call.name == "next" => {
                self.next_element(call, element, at)
            }
            (Type::Optional(_), ..) => self.optional_method(call, at),
            (Type::Sequence(..) | Type::Text, ..) => self.sequence_method(call, at),
            (Type::Unknown(_), ..)
                if matches!(call.name.as_str(), "len" | "is_empty" | "as_bytes") =>
            {
                self.sequence_method(call, at)
            }
            // What stands in the way is the earlier call.
            (Type::Unknown(_), Kind::Method(_) | Kind::Call(..), _) => {
                self.operand(&call.receiver).map(|_| None)
            }
            (Type::Unknown(_), ..) if library::is_method_of_numbers(&call.name) => {
                self.operand(&call.receiver).map(|_| None)
            }
            _ => Ok(None),
        }
    }

    /// `contains`, of a range that was made outside the loop.
    fn outer_range_contains(
        &mut self,
        call: &'t MethodCall<'a>,
        bound: TypeId,
        value: &'t Expr<'a>,
        at: &'t Expr<'a>,
    ) -> Flow<Option<Val>> {
        let (Place::Host { id, .. }, true) = (self.target(&call.receiver)?, self.is_spelled(bound))
        else {
            return Ok(None);
        };
        // The probe leaves out the pointers to the range, for which a trait may come first.
        if let Some(reader) =
            self.function.reader.filter(|it| it.source().has_trait_member("contains"))
        {
            reader.insist();
            return Ok(None);
        }
        self.guess(Guess::Method(method_of(call, Owner::Borrowed), call.receiver.ty));
        self.findings.aliases.push((Array::Host(id), at));
        let (value, edge) = (self.operand(value)?, HostType::Inferred(bound));
        let mut read = |step, ty| {
            let place = self.host(step, ty, quote!(), at);
            self.lane(Val::Ref(place), at)
        };
        let (first, last) =
            (read(Step::Edge(id, End::Front), edge)?, read(Step::Edge(id, End::Back), edge)?);
        let [has_last, lacks_first, lacks_last] =
            [Probe::IsInclusive, Probe::IsOpen(End::Front), Probe::IsOpen(End::Back)]
                .map(|it| read(Step::Probe(id, it), HostType::Known(Scalar::BOOL)).map(|it| it.0));
        let (from_first, to_last, below) = (
            self.test(Operator::Ge, value, first, at)?,
            self.test(Operator::Le, value, last, at)?,
            self.test(Operator::Lt, value, last, at)?,
        );
        let to_last = self.draft.select(has_last?, to_last, below);
        let (from_first, to_last) =
            (self.draft.or(from_first, lacks_first?), self.draft.or(to_last, lacks_last?));
        Ok(Some(Val::truth(self.draft.and(from_first, to_last))))
    }

    fn unknown_method<T>(&self, call: &MethodCall) -> Flow<T> {
        let name = &call.syntax.method;
        match (self.scalar(call.receiver.ty), call.name.as_str()) {
            (Some(scalar), _) => refuse(name, Reason::NoVectorMethod(scalar, name.to_string())),
            (_, "push" | "push_back" | "insert" | "extend" | "extend_from_slice") => {
                refuse(name, Reason::GrowsCollection(name.to_string()))
            }
            _ => refuse(name, Reason::UnknownMethod(name.to_string())),
        }
    }

    fn scalar_method(&mut self, call: &'t MethodCall<'a>, at: &'t Expr<'a>) -> Flow<Option<Val>> {
        if let Some(case) = call.name.strip_prefix("make_ascii_") {
            return self.change_case(call, case, at);
        }
        let receiver = self.value(&call.receiver)?;
        self.apply_method(receiver, call, at)
    }

    /// `make_ascii_lowercase` or `make_ascii_uppercase`.
    fn change_case(
        &mut self,
        call: &'t MethodCall<'a>,
        case: &str,
        at: &'t Expr<'a>,
    ) -> Flow<Option<Val>> {
        let place = self.assigned(&call.receiver)?;
        let (place, old) = (self.peel(place.clone()), self.lane(Val::Ref(place), at)?);
        let Some(new) = self.lane_method(&format!("to_ascii_{case}"), &[old], at) else {
            return Ok(None);
        };
        self.guess(Guess::Alone(call.syntax.method.clone(), old.1));
        self.assign(&place, new, &call.receiver).map(|()| Some(Val::Nothing))
    }

    fn apply_method(
        &mut self,
        receiver: Val,
        call: &'t MethodCall<'a>,
        at: &'t Expr<'a>,
    ) -> Flow<Option<Val>> {
        let is_reference = matches!(receiver, Val::Ref(_));
        let (value, scalar) = self.lane(receiver, &call.receiver)?;
        let result = match (call.name.as_str(), &self.function.types[at.ty]) {
            ("clone" | "to_owned", _) => {
                self.guess(Guess::Method(method_of(call, Owner::Borrowed), call.receiver.ty));
                return Ok(Some(Val::Lane(value, scalar)));
            }
            ("into", _) => {
                let to = self.scalar_of(at)?;
                return Ok(self
                    .lanes(scalar, |lanes| lanes.convert(value, to))
                    .map(|it| Val::Lane(it, to)));
            }
            ("to_int_unchecked", _) if scalar.is_float() => {
                let to = self.scalar_of(at)?;
                self.lanes(scalar, |lanes| lanes.cast(value, to)).map(|it| Val::Lane(it, to))
            }
            ("try_into", &Type::Optional(payload)) => {
                let to = self
                    .scalar(payload)
                    .ok_or_else(|| unknown::explain(self.function, at, payload))?;
                return Ok(self.try_convert((value, scalar), to));
            }
            (name, _) if library::Method::of(scalar, name).is_none() && !is_composite(name) => None,
            (name, _) => {
                let mut lanes = vec![(value, scalar)];
                for argument in &call.arguments {
                    lanes.push(self.operand(argument)?);
                }
                self.lane_method(name, &lanes, at)
            }
        };
        if result.is_some() {
            self.confirm_method(call, (value, scalar), is_reference)?;
        }
        Ok(result)
    }

    /// References from outside the loop are read as their values, so only syntax can tell.
    fn may_be_reference(&self, receiver: &Expr) -> bool {
        match receiver.kind {
            Kind::Variable(id) => {
                !self.function.variables[id.0].is_plain
                    && !self.state.contains_key(&super::Slot::Local(id))
            }
            _ => false,
        }
    }

    /// Makes sure that the method is the lane type's own.
    fn confirm_method(
        &mut self,
        call: &'t MethodCall<'a>,
        (value, scalar): (Value, Scalar),
        is_reference: bool,
    ) -> Flow<()> {
        let (name, receiver) = (&call.syntax.method, &call.receiver);
        // `Ord` holds for references too, so a trait of the user's would be ambiguous with it.
        let is_ord = scalar.is_integer() && matches!(call.name.as_str(), "min" | "max" | "clamp");
        let is_fp8 = scalar.small().is_some() && scalar.lane().bits() == 8;
        if call.name.contains("ascii") || is_fp8 {
            self.guess(Guess::Method(method_of(call, Owner::Borrowed), receiver.ty));
        } else if !is_ord {
            let method = method_of(call, Owner::Value);
            match self.origin(value).filter(|_| !is_reference && !self.is_own_body) {
                Some(id) => {
                    self.probe(&Place::Host { id, derefs: 0 }, Probe::Method(method), receiver)
                }
                None if is_reference || self.may_be_reference(receiver) => {
                    self.guess(Guess::Method(method, receiver.ty));
                }
                None => {}
            }
        }
        let Type::Candidate(index) = self.function.types[receiver.ty] else { return Ok(()) };
        let candidate = &self.candidates.all[index];
        if candidate.is_parameter && !is_ord {
            return refuse(name, Reason::TraitMethod(name.to_string()));
        }
        let (written, own) = (&candidate.name, scalar.path());
        let is_own = self.outside_truth(
            quote!(__simd::is_same_item(&<#written>::#name, &<#own>::#name)),
            &call.receiver,
        );
        self.guard(is_own);
        Ok(())
    }

    /// The value behind one reference.
    pub(super) fn copied(&mut self, value: Val, at: &'t Expr<'a>) -> Flow<Val> {
        if let Val::Ref(place) = &value { self.read(place, at) } else { Ok(value) }
    }

    /// The length of a sequence, whose type may be unknown.
    fn any_length(&mut self, sequence: &Place, at: &'t Expr<'a>) -> Flow<Value> {
        match (sequence, &self.function.types[at.ty]) {
            (&Place::Host { id, .. }, Type::Unknown(_)) => {
                Ok(self.draft.input(Input::Length(Array::Host(id)), Ty::U64))
            }
            _ => self.length(sequence, at),
        }
    }

    /// The bytes of a string outside the loop.
    fn bytes(&mut self, text: &Place, at: &'t Expr<'a>) -> Option<Place> {
        let &Place::Host { id, .. } = text else { return None };
        Some(self.host(Step::Bytes(id), HostType::Inferred(at.ty), quote!(), at))
    }

    fn sequence_method(&mut self, call: &'t MethodCall<'a>, at: &'t Expr<'a>) -> Flow<Option<Val>> {
        let receiver = &call.receiver;
        let sequence = self.target(receiver)?;
        let is_host = matches!(sequence, Place::Host { .. });
        let is_array = self.is_spelled(receiver.ty)
            && matches!(&self.function.types[receiver.ty], Type::Sequence(_, length) if length.is_constant());
        match call.name.as_str() {
            "len" if is_host => self.probe(&sequence, Probe::Len, receiver),
            "is_empty" if is_host => self.probe(&sequence, Probe::IsEmpty, receiver),
            "as_slice" => self.probe(&sequence, Probe::AsSlice, receiver),
            "as_bytes" => self.probe(&sequence, Probe::AsBytes, receiver),
            "map" if is_array => {
                self.guess(Guess::Method(method_of(call, Owner::Value), receiver.ty));
            }
            name if SLICE_METHODS.split(' ').any(|it| it == name)
                || library::SlicePart::named(name).is_some()
                || matches!(name, "len" | "is_empty") =>
            {
                let method = Method::of_slice(name, call.arguments.len());
                self.confirm_slice_method(&sequence, method, receiver);
            }
            _ => {}
        }
        Ok(Some(match (call.name.as_str(), call.arguments.as_slice()) {
            ("len", []) => Val::size(self.any_length(&sequence, receiver)?),
            ("is_empty", []) => {
                let (length, zero) = (self.any_length(&sequence, receiver)?, self.draft.size(0));
                Val::truth(self.draft.graph.compare(Compare::Eq, length, zero))
            }
            ("as_slice" | "as_mut_slice", []) => Val::Ref(sequence),
            ("as_ptr" | "as_mut_ptr", []) => self.start_of_slice(sequence, call),
            ("as_bytes", []) => return Ok(self.bytes(&sequence, at).map(Val::Ref)),
            ("get_unchecked" | "get_unchecked_mut", [index]) => {
                Val::Ref(self.index(sequence, index, at)?)
            }
            ("get" | "get_mut", [index]) if !matches!(index.kind, Kind::Range { .. }) => {
                let (index, length) = (self.size_of(index)?, self.length(&sequence, receiver)?);
                let payload = Box::new(Val::Ref(self.element(&sequence, index, at)?));
                Val::Optional {
                    is_present: self.draft.graph.compare(Compare::Lt, index, length),
                    payload,
                }
            }
            ("split_at" | "split_at_mut", [middle]) => {
                let (middle, length) = (self.size_of(middle)?, self.length(&sequence, receiver)?);
                self.exit_unless(middle, Compare::Le, length);
                let (zero, rest) = (self.draft.size(0), self.difference(length, middle));
                let halves = [
                    self.slice(&sequence, zero, middle, at)?,
                    self.slice(&sequence, middle, rest, at)?,
                ];
                Val::group(halves.map(Val::Ref).into())
            }
            ("try_into", []) => {
                let is_reference = self.borrowed_arrays.contains(&at.extent.start);
                return self.as_array(&sequence, at.ty, is_reference, at);
            }
            ("map", [function]) if is_array || !is_host => {
                let Some(items) = self.items(&sequence, at)? else { return Ok(None) };
                let mapped = items.into_iter().map(|item| self.call(function, vec![(item, at)]));
                Val::group(mapped.collect::<Flow<_>>()?)
            }
            ("contains", [value]) => {
                let (value, Some(items)) = (self.operand(value)?, self.items(&sequence, at)?)
                else {
                    return Ok(None);
                };
                let mut any = self.draft.graph.boolean(false);
                for item in items {
                    let item = self.lane(item, receiver)?;
                    let is_it = self.test(Operator::Eq, value, item, at)?;
                    any = self.draft.or(any, is_it);
                }
                Val::truth(any)
            }
            ("reverse", []) => {
                let Some(mut items) = self.items(&sequence, at)? else { return Ok(None) };
                items.reverse();
                self.assign(&sequence, Val::group(items), at)?;
                Val::Nothing
            }
            ("swap", [a, b]) => {
                let (a, b) = (self.index(sequence.clone(), a, at)?, self.index(sequence, b, at)?);
                let (first, second) = (self.read(&a, at)?, self.read(&b, at)?);
                self.assign(&a, second, at)?;
                self.assign(&b, first, at)?;
                Val::Nothing
            }
            ("push" | "extend" | "extend_from_slice", [_]) => {
                return self.push_call(&sequence, call);
            }
            ("fill", [value]) => {
                let value = self.value(value)?;
                self.for_each_element(&sequence, at, |this, element, _| {
                    this.assign(&element, value.clone(), at)
                })?
            }
            ("copy_from_slice" | "clone_from_slice", [other]) => {
                let source = self.target(other)?;
                let lengths = (self.length(&sequence, receiver)?, self.length(&source, other)?);
                self.exit_unless(lengths.0, Compare::Eq, lengths.1);
                self.for_each_element(&sequence, at, |this, element, index| {
                    let original = this.element(&source, index, other)?;
                    let value = this.read(&original, other)?;
                    this.assign(&element, value, at)
                })?
            }
            ("clone", [])
                if self.is_spelled(receiver.ty)
                    && matches!(
                        self.function.types[receiver.ty],
                        Type::Sequence(_, Length::Fixed(_))
                    ) =>
            {
                self.guess(Guess::Method(method_of(call, Owner::Borrowed), receiver.ty));
                return Ok(self.items(&sequence, at)?.map(Val::group));
            }
            ("starts_with" | "ends_with", [part])
                if matches!(self.function.types[receiver.ty], Type::Sequence(..)) =>
            {
                let part = self.target(part)?;
                Val::truth(self.has_at_end(&sequence, part, call.name == "ends_with", at)?)
            }
            (
                "rotate_left" | "rotate_right" | "sort" | "sort_unstable" | "copy_within"
                | "swap_with_slice",
                _,
            ) => {
                return self.rearrange(&sequence, call, at);
            }
            _ => return self.slice_part(sequence, call, at),
        }))
    }

    pub(super) fn for_each_element(
        &mut self,
        sequence: &Place,
        at: &'t Expr<'a>,
        action: impl Fn(&mut Self, Place, Value) -> Flow<()>,
    ) -> Flow<Val> {
        let length = self.length(sequence, at)?;
        self.repeat(Some(length), at, &|this, index| {
            let element = this.element(sequence, index, at)?;
            action(this, element, index)
        })?;
        Ok(Val::Nothing)
    }
}

/// Whether the method is made of others, or gives more than one lane.
fn is_composite(name: &str) -> bool {
    matches!(name, "sin_cos" | "log")
        || name.ends_with("e_bytes")
        || library::checked_operation(name).is_some()
}

pub(super) fn method_of(call: &MethodCall, owner: Owner) -> Method {
    Method { name: call.name.clone(), arity: call.arguments.len(), owner }
}
