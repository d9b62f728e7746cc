//! Which of the crate's methods and associated items a call finds.

use simd_source::{Crate, ItemId, Kind as ItemKind};

use super::Inference;
use crate::front::items::{Obstacle, Trait, is_library};
use crate::front::resolve::{Owner, Signature};
use crate::front::{Scalar, Type, TypeId};

/// Methods that take `self`, of traits that a type has with no `impl` in sight.
const BLANKET_METHODS: [&str; 2] = ["into", "try_into"];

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
}

impl Found {
    pub fn of(&self) -> Option<&Trait> {
        self.owner.as_ref()?.implements.as_ref()
    }
}

impl Inference<'_, '_> {
    /// The members that a call may find, which differ only in references and in the choices of `types(…)`.
    pub(super) fn members(&mut self, query: &Query) -> Result<Vec<Found>, Obstacle> {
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
        // A method that takes `self` comes before one that takes `&self`, or after it on a reference.
        let borrows = |it: &Found| it.signature.references.first() == Some(&true);
        let is_ord = matches!(query.name, "min" | "max" | "clamp")
            && self
                .types
                .record(query.owner)
                .is_some_and(|it| it.definition.derives.contains(&"Ord"));
        let has_rival = of_traits.iter().any(|it| borrows(it) != borrows(first))
            || (borrows(first) && (is_ord || BLANKET_METHODS.contains(&query.name)));
        if query.is_method && has_rival { Err(Obstacle::Ambiguous) } else { Ok(inherent) }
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
        all.retain(|&(_, block)| {
            may_apply(block) && (has_library_type || !is_library(source, block))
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
        if self.types.fits(&[(owner.self_type, query.owner)]).is_none() {
            return Ok(None);
        }
        let has_macro =
            || source[block].members.iter().any(|&it| source[it].kind == ItemKind::MacroCall);
        let is_generic = owner.origin.bindings.len() > 1;
        let may_not_apply = |of: &Trait| matches!(of, &Trait::Crate(of) if is_generic && source.macros_mention(&source[of].name));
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
        if matches!(owner.implements, Some(Trait::Standard(_)))
            || source.header(block).contains("> for")
        {
            pairs.extend(signature.parameters.iter().copied().zip(query.arguments.iter().copied()));
        }
        Ok(self.types.fits(&pairs).map(|choices| Found {
            id,
            owner: Some(owner),
            signature,
            choices,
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
    let specific = Vec::from_iter(
        all.iter()
            .filter(|it| !is_generic(it) && it.choices.is_empty())
            .map(|it| it.signature.references.clone()),
    );
    all.retain(|it| !is_generic(it) || !specific.contains(&it.signature.references));
    if all.is_empty() { Err(Obstacle::Unwritten) } else { Ok(all) }
}
