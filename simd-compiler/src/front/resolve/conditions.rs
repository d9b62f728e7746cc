//! Whether an `impl` is for a type: by the name in its header, and by its bounds.

use simd_source::{ItemId, Kind as ItemKind, Namespace, Target, words};

use super::instances::bounds;
use super::{Owner, Resolver};
use crate::front::TypeId;
use crate::front::items::{Trait, is_library};

/// Every number has these. The others of the standard library's tell some numbers from others.
const OF_ALL_NUMBERS: [&str; 21] = [
    "Add",
    "AddAssign",
    "Clone",
    "Copy",
    "Debug",
    "Default",
    "Div",
    "DivAssign",
    "Mul",
    "MulAssign",
    "Num",
    "One",
    "PartialEq",
    "PartialOrd",
    "Rem",
    "Send",
    "Sized",
    "Sub",
    "SubAssign",
    "Sync",
    "Zero",
];

/// What the source shows of the bounds of an `impl`, for some type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bounds {
    Met,
    Unknown,
    /// Nothing in sight implements one of them.
    Unmet,
}

impl Resolver<'_> {
    /// Whether the crate may implement a standard trait for one of its structs or enums.
    pub fn may_implement(&mut self, id: ItemId, of: &str) -> bool {
        let Some(source) = self.function.reader.map(|it| it.source()) else { return true };
        source[id].derives(of)
            || source.macros_may_add(of, &source[id].name)
            || self.is_seen_to_implement(id, of)
    }

    /// Likewise, by an `impl` that the source shows.
    pub fn is_seen_to_implement(&mut self, id: ItemId, of: &str) -> bool {
        let Some(source) = self.function.reader.map(|it| it.source()) else { return true };
        let is_it = |&block: &ItemId| match self.parsed(block) {
            Some(syn::Item::Impl(header)) => {
                let path = header.trait_.as_ref().and_then(|it| it.1.segments.last());
                path.is_some_and(|it| it.ident == of) && self.may_be_for(block, id)
            }
            _ => true,
        };
        source.impls_with(of).iter().any(is_it)
    }

    /// Whether the source shows a struct's `Deref` to give a slice, an array or a `Vec`.
    pub fn derefs_to_slice(&mut self, id: ItemId) -> bool {
        let Some(source) = self.function.reader.map(|it| it.source()) else { return false };
        let gives_slice = |block| {
            let target =
                source.member(block, "Target").and_then(|it| source.text(it).split_once('='));
            target
                .is_some_and(|it| ["[", "Vec<"].iter().any(|start| it.1.trim().starts_with(start)))
        };
        let mut all = source.impls_with("Deref").to_vec();
        all.retain(|&block| self.may_be_for(block, id));
        !all.is_empty() && all.into_iter().all(gives_slice)
    }

    /// Whether an `impl` may be for one of the crate's structs or enums.
    pub fn may_be_for(&mut self, block: ItemId, id: ItemId) -> bool {
        let Some(opened) = self.function.reader.map(|it| it.open()) else { return true };
        let (source, scope) = (&opened.source, opened.source[block].scope);
        let is_named_by = |text: &str| words(text).any(|it| it == source[id].name);
        // A struct beside the `impl` has the bare name, whatever an attribute makes of it.
        let is_bare = matches!(self.parsed(block), Some(syn::Item::Impl(header))
            if matches!(&*header.self_ty, syn::Type::Path(it)
                if super::seen::segments(&it.path) == [source[id].name.as_str()]));
        let is_namesake = |&it: &ItemId| {
            is_bare && it != id && source[it].scope == scope && source[it].kind == ItemKind::Struct
        };
        let target = match self.parsed(block) {
            Some(syn::Item::Impl(header)) => match &*header.self_ty {
                syn::Type::Path(name) => opened.lookup.resolve(
                    scope,
                    &super::seen::segments(&name.path),
                    Namespace::Types,
                ),
                _ => None,
            },
            _ => None,
        };
        match target.filter(|it| it.is_certain).map(|it| it.target) {
            Some(Target::Item(alias, _)) if source[alias].kind == ItemKind::Alias => {
                let is_alias = |&it: &ItemId| source[it].kind == ItemKind::Alias && it != alias;
                is_named_by(source.text(alias))
                    || words(source.text(alias)).any(|it| source.named(it).iter().any(is_alias))
            }
            Some(Target::Item(own, _)) => own == id,
            _ if source.named(&source[id].name).iter().any(is_namesake) => false,
            _ => is_named_by(source.header(block)) || source.is_renamed(&source[id].name),
        }
    }

    /// Those of an `impl`, for the types that its parameters now have.
    pub fn bounds_of(&mut self, block: ItemId, owner: &Owner) -> Bounds {
        let (Some(reader), Some(generics)) = (self.function.reader, self.generics_of(block)) else {
            return Bounds::Unknown;
        };
        if is_library(reader.source(), block) {
            return Bounds::Met;
        }
        self.at_home(owner.origin.clone(), |this| {
            let each = bounds(generics).map(|(name, path)| {
                match owner.origin.bindings.iter().rfind(|it| it.0 == name) {
                    Some(&(_, ty)) => this.bound_on(ty, path),
                    None => Bounds::Unknown,
                }
            });
            each.max().unwrap_or(Bounds::Met)
        })
    }

    /// Whether each parameter of an `impl` has a bound that no reference meets. Our types leave
    /// references out, so otherwise it may apply beside an `impl` for what looks like the same type.
    pub fn rules_out_references(&mut self, block: ItemId, owner: &Owner) -> bool {
        let Some(generics) = self.generics_of(block) else { return false };
        self.at_home(owner.origin.clone(), |this| {
            generics.type_params().all(|parameter| {
                let mut own = bounds(generics).filter(|it| parameter.ident == it.0);
                own.any(|(_, path)| this.is_only_for_values(path))
            })
        })
    }

    fn is_only_for_values(&mut self, bound: &syn::Path) -> bool {
        let Trait::Crate(of) = self.find_trait(bound) else { return false };
        let is_plain =
            |it: &Owner| it.origin.bindings.len() == 1 && !it.is_for_references && !it.is_for_boxes;
        self.all_impls(of).is_some_and(|all| all.iter().all(is_plain))
    }

    /// Whether nothing but the crate's own structs and enums has this trait.
    pub fn is_only_for_records(&mut self, of: ItemId) -> bool {
        let (all, source) = (self.all_impls(of), self.function.reader.map(|it| it.source()));
        let is_declared = |it: &Owner| {
            let item = self.types.record(it.self_type).and_then(|it| it.definition.item);
            item.zip(source).is_some_and(|(id, source)| !is_library(source, id))
        };
        all.is_some_and(|all| all.iter().all(is_declared))
    }

    /// Those of one of the crate's traits, if there can be no others.
    fn all_impls(&mut self, of: ItemId) -> Option<Vec<Owner>> {
        let reader = self.function.reader?;
        let (source, name) = (reader.source(), &reader.source()[of].name);
        if source.macros_mention(name) || source.is_renamed(name) {
            return None;
        }
        reader.open().lookup.rely_on_members();
        let owners = source.impls_with(name).iter().map(|&it| self.owner(it));
        let mut owners = owners.collect::<Option<Vec<_>>>()?;
        owners.retain(|it| it.implements == Some(Trait::Crate(of)));
        Some(owners)
    }

    fn bound_on(&mut self, ty: TypeId, path: &syn::Path) -> Bounds {
        let Some(source) = self.function.reader.map(|it| it.source()) else {
            return Bounds::Unknown;
        };
        match self.find_trait(path) {
            Trait::Standard(name) => {
                let is_met = self.types.lane(ty).is_some_and(|number| match name.as_str() {
                    "Float" => number.is_float(),
                    "Neg" => number.is_float() || number.lane().min_value() < 0,
                    name => OF_ALL_NUMBERS.contains(&name) && number != crate::front::Scalar::BOOL,
                });
                if is_met { Bounds::Met } else { Bounds::Unknown }
            }
            Trait::Crate(of) => {
                let name = &source[of].name;
                let owners = source.impls_with(name).iter().filter_map(|&it| self.owner(it));
                let mut owners = Vec::from_iter(owners);
                owners.retain(|it| {
                    it.implements == Some(Trait::Crate(of))
                        && self.types.fits(&[(it.self_type, ty)]).is_some()
                });
                let is_plain = |it: &Owner| it.origin.bindings.len() == 1 && !it.is_for_references;
                let may_be_written = source.macros_mention(name)
                    || source.is_renamed(name)
                    || self
                        .types
                        .record(ty)
                        .and_then(|it| it.definition.item)
                        .is_some_and(|it| source[it].derives(name));
                match &owners[..] {
                    [] if !may_be_written => Bounds::Unmet,
                    _ if self.types.key(ty).is_some() && owners.iter().any(is_plain) => Bounds::Met,
                    _ => Bounds::Unknown,
                }
            }
            Trait::Foreign => Bounds::Unknown,
        }
    }
}
