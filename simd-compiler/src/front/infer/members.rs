//! Which of the crate's methods and associated items a call finds.

use simd_source::{Crate, ItemId, Kind as ItemKind, words};

use super::Inference;
use crate::front::items::{Obstacle, Trait, is_library};
use crate::front::resolve::{Bounds, Owner, Signature};
use crate::front::{Scalar, Type, TypeId};

/// Methods that take `self`, of traits that a type has with no `impl` in sight.
const BLANKET_METHODS: [&str; 2] = ["into", "try_into"];

/// Methods that a trait provides or that `derive` writes, and how they take `self`.
const PROVIDED_METHODS: [(&str, &[&str], Receiver); 5] = [
    ("Clone", &["clone", "to_owned"], Receiver::Shared),
    ("Ord", &["clamp", "max", "min"], Receiver::Value),
    ("Ord", &["cmp"], Receiver::Shared),
    ("PartialEq", &["eq", "ne"], Receiver::Shared),
    ("PartialOrd", &["ge", "gt", "le", "lt", "partial_cmp"], Receiver::Shared),
];

/// How a method takes `self`. Methods that differ in this are tried at different steps of a call.
#[derive(Clone, Copy, PartialEq)]
enum Receiver {
    Value,
    Shared,
    Exclusive,
}

/// What is known of a call.
pub struct Query<'q> {
    pub name: &'q str,
    pub owner: TypeId,
    pub of: Option<Trait>,
    /// With the receiver. A constant has none.
    pub arguments: &'q [TypeId],
    pub is_method: bool,
}

/// A function or a constant whose types fit.
pub struct Found {
    pub id: ItemId,
    pub owner: Option<Owner>,
    pub signature: Signature,
    pub choices: Vec<(usize, Scalar)>,
    pub bounds: Bounds,
    /// It is of a generic `impl`, which cannot apply if one for just the call's types exists.
    pub yields: bool,
}

impl Found {
    pub fn of(&self) -> Option<&Trait> {
        self.owner.as_ref()?.implements.as_ref()
    }

    fn receiver(&self, source: &Crate) -> Receiver {
        let first = source.header(self.id).split(',').find(|it| it.contains("self"));
        let block = source[self.id]
            .owner
            .filter(|_| self.owner.as_ref().is_some_and(|it| it.is_for_references));
        let mut texts = first.into_iter().chain(block.map(|it| source.header(it)));
        match self.signature.references.first() {
            Some(true) if texts.any(|text| words(text).any(|it| it == "mut")) => {
                Receiver::Exclusive
            }
            Some(true) => Receiver::Shared,
            _ => Receiver::Value,
        }
    }
}

impl Inference<'_, '_> {
    /// The members that a call may find, which differ only in references and in the choices of `types(…)`.
    pub(super) fn members(&mut self, query: &Query) -> Result<Vec<Found>, Obstacle> {
        let found = self.visible_members(query)?;
        let source = self.function.reader.ok_or(Obstacle::Unwritten)?.source();
        // Where a bound is not met, the call finds something else.
        let is_doubtful = |it: &Found| match it.bounds {
            Bounds::Met => false,
            Bounds::Unknown => self.macros_may_add(source, query),
            Bounds::Unmet => true,
        };
        // A literal has its default type if there is an `impl` for that too.
        let may_default = |it: &Found| {
            query.arguments.iter().zip(&it.signature.parameters).any(|(&given, &own)| {
                let Type::Unknown(hints) = &self.types[given] else { return false };
                hints.fallback.is_some_and(|default| {
                    it.of().is_some()
                        && self.types.lane(own).is_some_and(|own| own != default)
                        && source.macros_may_write(&["impl", query.name, default.name()])
                })
            })
        };
        if found.iter().any(|it| is_doubtful(it) || may_default(it)) {
            Err(Obstacle::Ambiguous)
        } else {
            Ok(found)
        }
    }

    fn macros_may_add(&self, source: &Crate, query: &Query) -> bool {
        let name = match &self.types[query.owner] {
            Type::Record(record) => &record.definition.name,
            Type::Scalar(scalar) => scalar.name(),
            _ => return source.macros_mention(query.name),
        };
        source.macros_may_add(query.name, name)
    }

    fn visible_members(&mut self, query: &Query) -> Result<Vec<Found>, Obstacle> {
        let (reader, origin) = self.resolver(|it| it.origin()).ok_or(Obstacle::Unwritten)?;
        let (source, lookup) = (reader.source(), &reader.open().lookup);
        lookup.rely_on(query.name);
        let mut all = Vec::new();
        for (id, block) in self.declarations(source, query) {
            all.extend(self.fitting(source, query, id, block)?);
        }
        let imports = &self.function.imported;
        all.retain(|found| match (found.of(), &query.of) {
            (own, Some(wanted)) => own == Some(wanted),
            (Some(&Trait::Crate(id)), None) => {
                origin.bounds.contains(&id)
                    || imports
                        .iter()
                        .any(|it| it.as_ref().is_none_or(|name| *name == source[id].name))
                    || lookup.is_in_scope(id, origin.scope)
            }
            _ => true,
        });
        let (inherent, mut of_traits): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|it| it.of().is_none());
        if query.of.is_none() && !of_traits.is_empty() && self.is_record(query.owner) {
            lookup.rely_on_members();
        }
        if self.is_parameter(query.owner) && !of_traits.is_empty() {
            // On a generic parameter, only the bounds count.
            let name = self.types.record(query.owner).map(|it| &it.definition.name);
            let may_be_concrete = name
                .zip(origin.generic_text.as_ref())
                .is_some_and(|(name, text)| text.contains(name));
            if may_be_concrete && !inherent.is_empty() {
                return Err(Obstacle::Ambiguous);
            }
            of_traits.retain(|it| {
                !matches!(it.of(), Some(Trait::Crate(id)) if !origin.bounds.contains(id))
                    || inherent.is_empty()
            });
            return one_trait(of_traits);
        }
        let Some(first) = inherent.first() else {
            let may_be_hidden = query.of.is_none()
                && self
                    .types
                    .record(query.owner)
                    .is_some_and(|it| source.macros_may_add(query.name, &it.definition.name));
            return if may_be_hidden { Err(Obstacle::Ambiguous) } else { one_trait(of_traits) };
        };
        // rustc passes over a private member, and over one whose bounds are not met.
        let may_be_skipped = |it: &Found| {
            !source.is_visible(it.id, origin.scope)
                || (it.bounds != Bounds::Met && !of_traits.is_empty())
        };
        // A method that takes `self` comes before one that takes `&self`, or after it on a reference.
        let own = first.receiver(source);
        let item = self.types.record(query.owner).and_then(|it| it.definition.item);
        let is_provided = PROVIDED_METHODS.iter().any(|&(of, names, receiver)| {
            names.contains(&query.name)
                && receiver != own
                && item.is_some_and(|it| self.resolver(|this| this.may_implement(it, of)))
        });
        let has_rival = of_traits.iter().any(|it| it.receiver(source) != own)
            || is_provided
            || (own != Receiver::Value && BLANKET_METHODS.contains(&query.name))
            || item.is_some_and(|it| source.macros_may_implement(query.name, &source[it].name));
        if inherent.iter().any(may_be_skipped) || (query.is_method && has_rival) {
            return Err(Obstacle::Ambiguous);
        }
        Ok(inherent)
    }

    /// Each member of that name, with the `impl` that has it or that takes it from its trait.
    fn declarations(&self, source: &Crate, query: &Query) -> Vec<(ItemId, ItemId)> {
        let name = self.types.record(query.owner).map(|it| it.definition.name.as_str());
        // Most `impl`s need no parsing to see that they are for another type.
        let blocks =
            name.filter(|name| !source.is_renamed(name)).map(|name| source.impls_for(name));
        let may_apply = |block: ItemId| blocks.as_ref().is_none_or(|all| all.contains(&block));
        let mut all = Vec::new();
        for &id in source.named(query.name) {
            let Some(owner) = source[id]
                .owner
                .filter(|_| matches!(source[id].kind, ItemKind::Function | ItemKind::Constant))
            else {
                continue;
            };
            if source[owner].kind == ItemKind::Impl {
                all.extend(may_apply(owner).then_some((id, owner)));
            } else if source.body(id).is_some() {
                let impls = source.impls_with(&source[owner].name).iter();
                all.extend(
                    impls
                        .filter(|&&it| source.member(it, query.name).is_none())
                        .map(|&it| (id, it)),
                );
            }
        }
        let has_library_type = query.arguments.iter().chain([&query.owner]).any(|&ty| {
            self.types
                .record(ty)
                .and_then(|it| it.definition.item)
                .is_some_and(|it| is_library(source, it))
        });
        let may_be_of_trait = |block: ItemId| match &query.of {
            Some(Trait::Standard(of)) if !source.is_renamed(of) => {
                source.impls_with(of).contains(&block)
            }
            _ => true,
        };
        all.retain(|&(_, block)| {
            may_be_of_trait(block)
                && may_apply(block)
                && (has_library_type || !is_library(source, block))
        });
        all
    }

    fn fitting(
        &mut self,
        source: &Crate,
        query: &Query,
        id: ItemId,
        block: ItemId,
    ) -> Result<Option<Found>, Obstacle> {
        let Some(mut owner) = self.resolver(|it| it.owner(block)) else {
            return Err(Obstacle::Rewritten);
        };
        let Some(choices) = self.types.fits(&[(owner.self_type, query.owner)]) else {
            // The source may not show which type the header names.
            let item = self.types.record(query.owner).and_then(|it| it.definition.item);
            let may_be_it = matches!(self.types[owner.self_type], Type::Unknown(_))
                && item.is_some_and(|item| self.resolver(|it| it.may_be_for(block, item)));
            return if may_be_it { Err(Obstacle::Ambiguous) } else { Ok(None) };
        };
        if choices.is_empty() && self.types.key(query.owner).is_some() {
            self.types.unify(owner.self_type, query.owner);
        }
        let bounds = self.resolver(|it| it.bounds_of(block, &owner));
        let is_unseen =
            |&it: &ItemId| source[it].kind == ItemKind::MacroCall && !source[it].is_expanded;
        let has_macro = || source[block].members.iter().any(is_unseen);
        let has_arguments = simd_source::has_trait_arguments(source.header(block));
        // Our types leave pointers out, and a trait's arguments too.
        let is_generic = owner.origin.bindings.len() > 1 || has_arguments;
        let may_not_apply = |of: &Trait| match *of {
            Trait::Crate(of) => {
                let name = &source[of].name;
                (is_generic && source.macros_mention(name))
                    || source.macros_may_implement_for_pointers(name)
            }
            _ => false,
        };
        if owner.is_for_boxes {
            return Err(Obstacle::Ambiguous);
        }
        if let Some(declared) = source[id].owner.filter(|&it| it != block) {
            if owner.implements != Some(Trait::Crate(declared)) {
                return Ok(None);
            }
            let default = self
                .resolver(|it| it.owner(declared))
                .filter(|_| !has_macro())
                .ok_or(Obstacle::Rewritten)?;
            self.types.unify(default.self_type, owner.self_type);
            owner = Owner { is_for_references: owner.is_for_references, ..default };
        }
        let is_readable = source[id].is_as_written()
            && source[block].is_as_written()
            && !owner.implements.as_ref().is_some_and(may_not_apply);
        let signature = self
            .resolver(|it| it.signature(id, Some(&owner)))
            .filter(|_| is_readable)
            .ok_or(Obstacle::Rewritten)?;
        if signature.parameters.len() != query.arguments.len()
            || (query.is_method && !signature.has_receiver)
        {
            return Ok(None);
        }
        // Only a trait's `impl`s are told apart by their arguments, which may be coerced.
        let mut pairs = vec![(owner.self_type, query.owner)];
        if matches!(owner.implements, Some(Trait::Standard(_))) || has_arguments {
            pairs.extend(signature.parameters.iter().copied().zip(query.arguments.iter().copied()));
        }
        let is_known = |ty| self.types.key(ty).is_some();
        let is_given = |ty| {
            let is_it = |own| self.types.root(own) == self.types.root(ty);
            is_known(ty) || pairs.iter().any(|&(own, given)| is_it(own) && is_known(given))
        };
        let yields = owner.origin.bindings.len() > 1
            && owner.origin.bindings.iter().all(|it| is_given(it.1))
            && self.resolver(|it| it.rules_out_references(block, &owner));
        Ok(self.types.fits(&pairs).map(|choices| Found {
            id,
            owner: Some(owner),
            signature,
            choices,
            bounds,
            yields,
        }))
    }

    /// Whether the current code may know the type only as a generic parameter.
    pub(super) fn is_parameter(&mut self, ty: TypeId) -> bool {
        if let Type::Candidate(index) = self.types[ty]
            && self.function.options.parameters.contains(&index)
        {
            return true;
        }
        let Some((reader, origin)) = self.resolver(|it| it.origin()) else { return false };
        let is_in_trait =
            origin.owner.is_some_and(|it| reader.source()[it].kind == ItemKind::Trait);
        let mut parameters = origin.bindings.iter().filter(|it| is_in_trait || it.0 != "Self");
        origin.generic_text.as_ref().is_some_and(|text| {
            text.contains("impl ")
                || parameters.any(|it| self.types.key(it.1) == self.types.key(ty))
        })
    }
}

/// They must be `impl`s of one trait. By coherence, one for the type itself leaves no room for a
/// blanket one.
fn one_trait(mut all: Vec<Found>) -> Result<Vec<Found>, Obstacle> {
    let is_generic = |it: &Found| it.owner.as_ref().is_some_and(|it| it.origin.bindings.len() > 1);
    if all.iter().any(|it| it.of() != all[0].of()) {
        return Err(Obstacle::Ambiguous);
    }
    let specific = all.iter().filter(|it| !is_generic(it));
    let specific =
        Vec::from_iter(specific.map(|it| (it.signature.references.clone(), it.choices.clone())));
    let is_displaced = |it: &Found| {
        specific.iter().any(|(references, choices)| {
            *references == it.signature.references
                && choices.iter().all(|choice| it.choices.contains(choice))
        })
    };
    all.retain(|it| !it.yields || !is_displaced(it));
    if all.is_empty() { Err(Obstacle::Unwritten) } else { Ok(all) }
}
