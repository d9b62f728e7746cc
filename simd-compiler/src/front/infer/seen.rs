//! The types of what the crate's source declares, and the bodies of the functions that loops call.

use simd_source::{ItemId, Kind as ItemKind, Namespace};

use super::coercions::is_of_slices;
use super::members::{Found, Query};
use super::{Demand, Inference};
use crate::front::draft::intern;
use crate::front::guess::{self, Guess};
use crate::front::items::{
    Callee, Constant, Derived, Home, Meaning, Mention, Obstacle, Record, Shape, Trait, is_library,
};
use crate::front::library::{Item, Method, numeric};
use crate::front::limits::{MAX_NEEDED_BYTES, MAX_OPTIONAL_BYTES};
use crate::front::resolve::{Bounds, Resolver};
use crate::front::tree::{CallableId, Expr, Kind, MethodCall, Order};
use crate::front::{Length, Type, TypeId};

impl<'a> Inference<'_, 'a> {
    /// Lets the resolver go on, with the names of the current code.
    pub(super) fn resolver<R>(&mut self, read: impl FnOnce(&mut Resolver<'a>) -> R) -> R {
        Resolver::resume(self.function, self.types, self.home.clone(), read)
    }

    pub(super) fn is_record(&self, ty: TypeId) -> bool {
        matches!(self.types[ty], Type::Record(_))
    }

    pub(super) fn is_settled(&self, expr: &Expr) -> bool {
        self.function.meanings.contains_key(&expr.extent.start)
    }

    pub(super) fn mean(&mut self, expr: &Expr, meaning: Meaning) -> bool {
        self.function.meanings.insert(expr.extent.start, meaning);
        true
    }

    /// Gives up on a node, once no later round can know more.
    pub(super) fn stumble(&mut self, expr: &Expr, obstacle: Obstacle, types: &[TypeId]) -> bool {
        self.escape(types.iter().copied());
        !self.is_last_round || self.mean(expr, Meaning::Refused(obstacle))
    }

    /// A path that is not called. Says whether the source gave its type.
    pub(super) fn seen_value(&mut self, expr: &Expr<'a>) -> bool {
        let Some(mention) = self.function.mentions.get(&expr.extent.start).cloned() else {
            return false;
        };
        if self.is_settled(expr) {
            return true;
        }
        // A function that is passed on is called with what its new name is called with.
        if let Type::Function(parameters, result) = self.types[expr.ty].clone() {
            return self.seen_call(expr, &parameters, result);
        }
        let found = match mention {
            Mention::Length(array) => {
                let element = self.types.item(array);
                self.types.unify(expr.ty, element);
                let Type::Sequence(_, length) = &self.types[array] else { return true };
                let value = if let Length::Fixed(value) = *length { Some(value) } else { None };
                return !length.is_constant() || self.mean(expr, Meaning::Length(array, value));
            }
            Mention::Constructor(ty)
                if self.types.record(ty).is_some_and(|it| it.definition.members().is_empty()) =>
            {
                self.types.unify(expr.ty, ty);
                return self.mean(expr, Meaning::Constructor);
            }
            Mention::Constructor(_) => return false,
            Mention::Item(id, _) => self.free_item(id),
            Mention::Associated { owner, of, name, .. } => {
                if let Some(Shape::Enum { tag, variants, .. }) =
                    self.types.record(owner).map(|it| &it.definition.shape)
                    && let Some(variant) = variants.iter().find(|it| it.0 == name)
                {
                    let meaning = Meaning::Variant(variant.1, *tag);
                    self.types.unify(expr.ty, owner);
                    return self.mean(expr, meaning);
                }
                if matches!(self.types[owner], Type::Unknown(_)) {
                    return false;
                }
                let found = self.members(&Query {
                    name: &name,
                    owner,
                    of,
                    arguments: &[],
                    is_method: false,
                });
                if let (Err(_), &Type::Scalar(scalar)) = (&found, &self.types[owner])
                    && let Some(Item::Constant(ty, _)) = Item::associated(scalar, &name)
                        .filter(|_| matches!(name.as_str(), "MIN" | "MAX" | "BITS"))
                {
                    self.is(expr.ty, ty);
                }
                for it in found.iter().flatten().filter(|it| it.choices.is_empty()) {
                    it.owner.iter().for_each(|own| self.types.unify(own.self_type, owner));
                }
                found
            }
        };
        found.is_ok_and(|found| self.constant(expr, found))
    }

    fn free_item(&mut self, id: ItemId) -> Result<Vec<Found>, Obstacle> {
        let signature = self.resolver(|it| it.signature(id, None)).ok_or(Obstacle::Rewritten)?;
        Ok(vec![Found {
            id,
            owner: None,
            signature,
            choices: Vec::new(),
            bounds: Bounds::Met,
            yields: false,
        }])
    }

    fn constant(&mut self, expr: &Expr<'a>, found: Vec<Found>) -> bool {
        let (Some(reader), first) = (self.function.reader, &found[0]) else { return false };
        let (source, id, ty) = (reader.source(), first.id, first.signature.result);
        if source[id].kind == ItemKind::Function {
            return false;
        }
        self.unify_results(&found, &[], expr.ty);
        let (origin, mut constant) = (first.signature.origin.clone(), Constant::default());
        if self.demand != Demand::Signature && first.choices.is_empty() && found.len() == 1 {
            constant.values = self.resolver(|it| it.values(id, origin, ty));
        }
        let is_mutable = source.header(id).split_whitespace().nth(1) == Some("mut");
        if matches!(expr.kind, Kind::Item) && !is_mutable {
            if let (Type::Sequence(..), None) = (&self.types[ty], source[id].owner) {
                constant.place =
                    reader.path_to(id, Namespace::Values).or_else(|| reader.copy_of(id));
            }
            if constant.place.is_none() {
                constant.callees = self.callees(&found).unwrap_or_default();
            }
        }
        self.mean(expr, Meaning::Constant(constant))
    }

    /// A call of a path. Says whether the source has a say in it.
    pub(super) fn seen_call(
        &mut self,
        callee: &Expr<'a>,
        arguments: &[TypeId],
        result: TypeId,
    ) -> bool {
        if self.is_settled(callee) {
            return true;
        }
        let mention = match (self.function.mentions.get(&callee.extent.start), &callee.kind) {
            (Some(mention), _) => mention.clone(),
            (_, Kind::Path(path)) if arguments.iter().any(|&it| self.is_record(it)) => {
                let Some(Item::From(to)) = Item::at(path) else { return false };
                let owner = self.types.scalar(to);
                return self.conversion(callee, arguments[0], owner) && self.same(owner, result);
            }
            _ => return false,
        };
        let all = [arguments, &[result]].concat();
        let (found, explicit) = match mention {
            Mention::Length(_) => return false,
            Mention::Constructor(ty) => {
                let fields = self.fields(ty).unwrap_or_default();
                fields
                    .iter()
                    .zip(arguments)
                    .for_each(|(field, &given)| self.types.unify(field.ty, given));
                self.types.unify(result, ty);
                return self.mean(callee, Meaning::Constructor);
            }
            Mention::Item(id, explicit) => (self.free_item(id), explicit),
            Mention::Associated { owner, of, name, arguments: explicit } => {
                if matches!(self.types[owner], Type::Unknown(_)) && of.is_some() {
                    let gives_self = matches!(of, Some(Trait::Standard(_))) || arguments.is_empty();
                    let takes_self = self.takes_self(of.as_ref(), &name);
                    if takes_self || gives_self {
                        self.types.unify(owner, if takes_self { all[0] } else { result });
                    }
                }
                let is_listed = self.function.options.casts.contains(&name);
                if matches!(self.types[owner], Type::Unknown(_)) || is_listed {
                    return !is_listed
                        && matches!(callee.kind, Kind::Item)
                        && self.stumble(callee, Obstacle::Unwritten, &all);
                }
                let found = self.members(&Query {
                    name: &name,
                    owner,
                    of: of.clone(),
                    arguments,
                    is_method: false,
                });
                let is_derived = |it: &Record| it.definition.derives.contains(&"Default");
                if matches!((&found, name.as_str()), (Err(Obstacle::Unwritten), "default"))
                    && self.types.record(owner).is_some_and(is_derived)
                {
                    // Only the result may tell the type's arguments.
                    self.types.unify(result, owner);
                }
                match (&found, name.as_str(), arguments) {
                    (Err(Obstacle::Unwritten), "default", []) if self.derives(owner, "Default") => {
                        return self.same(result, owner)
                            && self.mean(callee, Meaning::Derived(Derived::Default));
                    }
                    (Err(Obstacle::Unwritten), "from", &[from]) => {
                        return self.same(result, owner) && self.conversion(callee, from, owner);
                    }
                    (Err(_), ..)
                        if matches!(callee.kind, Kind::Path(_)) && !self.is_record(owner) =>
                    {
                        return false;
                    }
                    _ => {}
                }
                for it in found.iter().flatten().filter(|it| it.choices.is_empty()) {
                    it.owner.iter().for_each(|own| self.types.unify(own.self_type, owner));
                }
                if of.is_none() && found.is_ok() {
                    self.require_no_inherent(callee.extent.start, owner, &name);
                }
                (found, explicit)
            }
        };
        for it in found.iter().flatten() {
            it.signature.generics.iter().zip(&explicit).for_each(|(&a, &b)| self.types.unify(a, b));
        }
        let generics =
            found.iter().flatten().flat_map(|it| it.signature.generics.clone()).collect();
        if let Some(Guess::Item(_, _, arguments)) =
            self.function.witnesses.get_mut(&callee.extent.start)
        {
            *arguments = generics;
        }
        self.call_one_of(callee, found, arguments, result)
    }

    fn takes_self(&self, of: Option<&Trait>, name: &str) -> bool {
        let (Some(reader), Some(&Trait::Crate(id))) = (self.function.reader, of) else {
            return false;
        };
        let header = reader.source().member(id, name).map(|it| reader.source().header(it));
        header.is_some_and(|it| simd_source::words(it).any(|word| word == "self"))
    }

    /// `From`, where one of the two types is the crate's or is a helper's parameter.
    pub(super) fn conversion(&mut self, at: &Expr<'a>, from: TypeId, to: TypeId) -> bool {
        let is_number = |ty| matches!(self.types[ty], Type::Scalar(_) | Type::Candidate(_));
        let is_same = self.types.key(from).is_some_and(|key| Some(key) == self.types.key(to));
        if is_same || (is_number(from) && is_number(to)) {
            return self.mean(at, Meaning::Derived(Derived::Conversion));
        }
        if matches!(self.types[to], Type::Unknown(_)) {
            return self.stumble(at, Obstacle::Ambiguous, &[to]);
        }
        let of = Some(Trait::Standard("From".to_owned()));
        let found = self.members(&Query {
            name: "from",
            owner: to,
            of,
            arguments: &[from],
            is_method: false,
        });
        self.call_one_of(at, found, &[from], to)
    }

    /// A method call whose receiver is visited. Says whether the source has a say in it.
    pub(super) fn seen_method(&mut self, expr: &Expr<'a>, call: &MethodCall<'a>) -> bool {
        let (receiver, name) = (call.receiver.ty, call.name.as_str());
        let Some(reader) = self.function.reader.filter(|_| !matches!(self.home, Home::Lanewise(_)))
        else {
            return false;
        };
        let is_in_crate = matches!(self.home, Home::Crate(_));
        let is_lane = matches!(self.types[receiver], Type::Scalar(_) | Type::Candidate(_));
        let is_conversion = name == "into" && (self.is_record(receiver) || self.is_record(expr.ty));
        let is_standard = Method::named(name).is_some() || name == "into" || name == "clone";
        if !self.is_settled(expr) && !self.is_record(receiver) && !is_conversion {
            let is_listed = self.function.options.casts.contains(&call.name);
            let is_plain = matches!(self.types[receiver], Type::Scalar(_)) && is_standard;
            if is_listed || (!is_in_crate && (!is_lane || is_plain)) {
                return false;
            }
            let is_parameter = is_lane && self.is_parameter(receiver);
            let Some((_, origin)) = self.resolver(|it| it.origin()) else { return false };
            let source = reader.source();
            let traits = source.named(name).iter().filter_map(|&it| Some((it, source[it].owner?)));
            let traits = Vec::from_iter(traits.filter(|it| source[it.1].kind == ItemKind::Trait));
            let is_bound = is_parameter && traits.iter().any(|it| origin.bounds.contains(&it.1));
            if is_in_crate && is_parameter && !is_bound && origin.has_unknown_bounds {
                return self.stumble(expr, Obstacle::Unwritten, &[expr.ty]);
            }
            // No number has these of its own, so they may be of any other crate.
            if is_in_crate
                && is_lane
                && traits.is_empty()
                && numeric::ON_ANY_NUMBER.contains(&name)
                && !self.resolver(|it| it.sees_numeric(&numeric::traits_with(name)))
            {
                return self.stumble(expr, Obstacle::Unwritten, &[expr.ty]);
            }
            if !is_bound && (!is_lane || is_standard || traits.is_empty()) {
                let is_last_round = self.is_last_round;
                // Nothing can ask rustc whether a trait's method comes first in a helper.
                let may_come_first = |&(method, of): &(ItemId, ItemId)| {
                    let is_wide = |&it: &ItemId| source.header(it).contains(['&', '<']);
                    let takes_value = !source.header(method).replace(' ', "").contains("(&");
                    let comes_after = is_lane
                        && takes_value
                        && !source.macros_mention(&source[of].name)
                        && !source.impls_with(&source[of].name).iter().any(is_wide);
                    !comes_after
                        && reader.open().lookup.is_in_scope(of, origin.scope)
                        && !self.resolver(|it| it.is_only_for_records(of))
                };
                if is_in_crate && is_last_round && traits.iter().any(may_come_first) {
                    self.mean(expr, Meaning::Refused(Obstacle::Ambiguous));
                }
                return false;
            }
        }
        call.arguments.iter().for_each(|argument| self.visit(argument));
        if self.is_settled(expr) {
            return true;
        }
        let arguments =
            Vec::from_iter([&call.receiver].into_iter().chain(&call.arguments).map(|it| it.ty));
        let found = self.members(&Query {
            name,
            owner: receiver,
            of: None,
            arguments: &arguments,
            is_method: true,
        });
        // A number's operators take `self`, and so may come first.
        let is_operator = matches!(self.types[receiver], Type::Scalar(_))
            && crate::front::library::OperatorMethod::named(name, arguments.len()).is_some();
        let has_rival = |all: &Vec<_>| {
            is_operator
                && all.iter().any(|it: &Found| it.signature.references.first() == Some(&true))
        };
        if found.as_ref().is_ok_and(has_rival) {
            return self.stumble(expr, Obstacle::Ambiguous, &[expr.ty]);
        }
        match (&found, name) {
            // An `impl Into` for one type leaves room for a `From` for another.
            (Ok(found), "into") if found[0].of().is_some() && self.types.key(expr.ty).is_none() => {
                return self.stumble(expr, Obstacle::Ambiguous, &[expr.ty]);
            }
            (Ok(found), "into")
                if found
                    .iter()
                    .all(|it| self.types.fits(&[(it.signature.result, expr.ty)]).is_none()) =>
            {
                return self.conversion(expr, receiver, expr.ty);
            }
            (Err(Obstacle::Unwritten), "into") => return self.conversion(expr, receiver, expr.ty),
            (Err(Obstacle::Unwritten), "clone" | "to_owned")
                if (self.is_record(receiver) || is_in_crate) && self.derives(receiver, "Clone") =>
            {
                return self.same(expr.ty, receiver)
                    && self.mean(expr, Meaning::Derived(Derived::Clone));
            }
            (Err(Obstacle::Unwritten), _) if self.is_record(receiver) && is_of_slices(name) => self
                .ask_for_deref(
                    &call.receiver,
                    Some(guess::Method::of_slice(name, call.arguments.len())),
                ),
            (Err(_), _) if !self.is_record(receiver) && !is_in_crate => {
                if !self.has_in_bound(call) {
                    return false;
                }
                // Without the crate, it would be taken for a method of `num-traits`.
                if !matches!(name, "min" | "max" | "clamp") {
                    reader.insist();
                }
            }
            (Ok(found), _) => {
                let generics = found
                    .iter()
                    .flat_map(|it| it.signature.generics.iter().zip(&call.generic_arguments));
                generics.for_each(|(&own, &given)| self.types.unify(own, given));
                self.require_no_inherent(expr.extent.start, receiver, name);
            }
            _ => {}
        }
        self.call_one_of(expr, found, &arguments, expr.ty);
        let text = self.resolver(|it| it.origin()).and_then(|it| it.1.generic_text.clone());
        if let (Type::Scalar(scalar), Some(text), true) = (&self.types[receiver], text, is_standard)
            && let Some(Meaning::Calls(callees)) =
                self.function.meanings.get_mut(&expr.extent.start)
        {
            callees.iter_mut().for_each(|callee| callee.has_rival = text.contains(scalar.name()));
        }
        true
    }

    /// A number's own method comes before a trait's, and the macro does not know them all.
    fn require_no_inherent(&mut self, position: Order, owner: TypeId, name: &str) {
        if !self.is_record(owner) && !self.is_parameter(owner) {
            self.function.trait_methods.insert(position, (owner, name.to_owned()));
        }
    }

    /// Notes that a node calls whichever of these its operands choose.
    pub(super) fn call_one_of(
        &mut self,
        at: &Expr<'a>,
        found: Result<Vec<Found>, Obstacle>,
        arguments: &[TypeId],
        result: TypeId,
    ) -> bool {
        match self.typed_callees(found, arguments, result) {
            Ok(callees) => self.mean(at, Meaning::Calls(callees)),
            Err(Obstacle::TooLarge) => self.mean(at, Meaning::Refused(Obstacle::TooLarge)),
            Err(obstacle) => self.stumble(at, obstacle, &[arguments, &[result]].concat()),
        }
    }

    pub(super) fn typed_callees(
        &mut self,
        found: Result<Vec<Found>, Obstacle>,
        arguments: &[TypeId],
        result: TypeId,
    ) -> Result<Vec<Callee>, Obstacle> {
        let mut found = found?;
        let is_twin = |a: &Found, b: &Found| {
            a.choices == b.choices && a.signature.references == b.signature.references
        };
        let has_twins = |all: &[Found]| {
            (0..all.len()).any(|at| all[..at].iter().any(|it| is_twin(it, &all[at])))
        };
        if has_twins(&found) {
            // The `impl`s of a generic trait may differ only in what they give.
            found.retain_mut(|it| {
                let Some(choices) = self.types.fits(&[(it.signature.result, result)]) else {
                    return false;
                };
                let agrees =
                    |new: &(usize, _)| it.choices.iter().all(|old| old.0 != new.0 || old == new);
                let is_possible = choices.iter().all(agrees);
                choices.into_iter().for_each(|new| _ = intern(&mut it.choices, new));
                is_possible
            });
        }
        if self.is_last_round && has_twins(&found) {
            // A literal that nothing else decides has its default type.
            let defaults = Vec::from_iter(arguments.iter().map(|&it| self.types.with_fallback(it)));
            found.retain(|it| {
                self.types
                    .fits(&Vec::from_iter(
                        it.signature.parameters.iter().copied().zip(defaults.iter().copied()),
                    ))
                    .is_some()
            });
        }
        if found.is_empty()
            || has_twins(&found)
            || found[0].signature.parameters.len() != arguments.len()
        {
            return Err(Obstacle::Ambiguous);
        }
        self.unify_results(&found, arguments, result);
        self.callees(&found)
    }

    /// Gives a call the types that its callees have in common. One that follows a choice in
    /// `types(…)` is that name.
    fn unify_results(&mut self, found: &[Found], arguments: &[TypeId], result: TypeId) {
        for (position, &given) in arguments.iter().chain([&result]).enumerate() {
            let own = |it: &Found| {
                it.signature.parameters.get(position).copied().unwrap_or(it.signature.result)
            };
            let follows = |it: &Found| {
                it.choices
                    .iter()
                    .find(|choice| self.types.lane(own(it)) == Some(choice.1))
                    .map(|it| it.0)
            };
            let is_fixed = found.len() > 1
                && found.iter().all(|it| self.types.key(own(it)) == self.types.key(own(&found[0])));
            match follows(&found[0])
                .filter(|_| !is_fixed && found.iter().all(|it| follows(it) == follows(&found[0])))
            {
                Some(index) => self.types.require(given, Type::Candidate(index)),
                None if is_fixed
                    || found.iter().all(|it| it.choices.is_empty())
                    || found.len() == 1 =>
                {
                    found.iter().for_each(|it| self.types.unify(own(it), given))
                }
                // A blanket `impl` stands beside those for single numbers.
                None => {
                    for ty in found.iter().filter(|it| it.choices.is_empty()).map(own) {
                        if matches!(self.types[ty], Type::Unknown(_)) {
                            self.types.unify(ty, given);
                        }
                    }
                }
            }
            self.settle_lengths();
        }
    }

    /// Joins each array whose length is a constant parameter with that parameter.
    pub(super) fn settle_lengths(&mut self) {
        for _ in 0..2 {
            self.function
                .open_lengths
                .retain(|&(array, parameter)| !self.types.share_length(array, parameter));
        }
    }

    fn callees(&mut self, found: &[Found]) -> Result<Vec<Callee>, Obstacle> {
        let source = self.function.reader.ok_or(Obstacle::Unwritten)?.source();
        let callee = |it: &Found| {
            let has_siblings =
                found.iter().any(|other| other.signature.references != it.signature.references);
            let may_have_siblings = matches!(it.of(), Some(Trait::Standard(name)) if !is_library(source, it.id) && source.macros_mention(name));
            let references =
                (has_siblings || may_have_siblings).then(|| it.signature.references.clone());
            Ok(Callee {
                id: self.instance(it)?,
                choices: it.choices.clone(),
                references,
                has_rival: false,
            })
        };
        found.iter().map(callee).collect()
    }

    /// A function's body for the types that its signature now has.
    fn instance(&mut self, Found { id, signature, .. }: &Found) -> Result<CallableId, Obstacle> {
        let reader = self.function.reader.ok_or(Obstacle::Unwritten)?;
        let generic = signature.parameters.iter().filter(|_| {
            signature.origin.generic_text.as_ref().is_some_and(|it| it.contains("impl "))
        });
        let types = signature.origin.bindings.iter().map(|it| it.1).chain(generic.copied());
        let key =
            types.map(|ty| self.types.key(ty)).collect::<Option<Vec<_>>>().map(|key| (*id, key));
        let known = key.as_ref().and_then(|key| self.instances.get(key)).copied();
        let callable = match (known, self.demand) {
            (Some(known), _) => known,
            (_, Demand::Signature) => return Err(Obstacle::TooLarge),
            (_, demand) => {
                let budget =
                    if demand == Demand::Needed { MAX_NEEDED_BYTES } else { MAX_OPTIONAL_BYTES };
                if self.depth > crate::front::limits::MAX_INLINE_DEPTH
                    || !reader.afford(*id, budget)
                {
                    return Err(Obstacle::TooLarge);
                }
                self.resolver(|it| it.instance(*id, signature)).ok_or(Obstacle::Rewritten)?
            }
        };
        self.instances.extend(key.map(|key| (key, callable)));
        let read = self.function.callables[callable.0].clone();
        read.parameters
            .iter()
            .zip(&signature.parameters)
            .for_each(|(own, &ty)| self.types.unify(own.ty, ty));
        self.types.unify(read.result, signature.result);
        if known.is_none() {
            self.depth += 1;
            self.callable(callable);
            self.depth -= 1;
        }
        Ok(callable)
    }
}
