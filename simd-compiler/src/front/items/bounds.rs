//! The traits that a generic type is known to have.

use simd_source::{ItemId, Kind, Namespace, ScopeId, Target};

use super::{Reader, parse};
use crate::front::resolve::{MAX_SUPERTRAITS, bounds, segments, spelling, traits};

/// One of them.
pub struct Bound {
    /// The last name of its path.
    pub name: String,
    /// Its declaration, if it is the crate's.
    pub item: Option<ItemId>,
    /// The text of its first type argument.
    pub argument: Option<String>,
}

impl Reader {
    /// Those of the `impl` or the trait around the function.
    pub fn generics_around(&self) -> Option<&syn::Generics> {
        match self.open().location.owner.map_or_else(|| self.written_impl(), |id| self.item(id))? {
            syn::Item::Impl(it) => Some(&it.generics),
            syn::Item::Trait(it) => Some(&it.generics),
            _ => None,
        }
    }

    /// The trait whose own method the function is.
    pub fn trait_around(&self) -> Option<ItemId> {
        self.open().location.owner.filter(|&id| self.source()[id].kind == Kind::Trait)
    }

    /// The bounds, with their supertraits, on a parameter, on `Self` or on an associated type of either.
    pub fn bounds_on(&self, subject: &str, own: &syn::Generics) -> Vec<Bound> {
        let (source, scope, mut all) = (self.source(), self.open().location.scope, Vec::new());
        for (name, path) in self.generics_around().into_iter().chain([own]).flat_map(bounds) {
            if name == subject {
                self.add_bound(path, scope, &mut all);
            } else if spelling(path) == format!("From<{subject}>") {
                all.push(Bound { name: "Into".into(), item: None, argument: Some(name) });
            }
        }
        if let Some(id) = self.trait_around().filter(|_| subject == "Self") {
            let first = self.generics_around().and_then(|it| it.type_params().next());
            self.add_trait(id, first.map(|it| it.ident.to_string()), &mut all);
        }
        let members = subject.rsplit_once("::").map_or(&[][..], |it| source.named(it.1));
        for &id in members {
            let is_declared = source[id].kind == Kind::Alias
                && source[id].owner.is_some_and(|it| source[it].kind == Kind::Trait);
            if let Some(declared) =
                is_declared.then(|| parse::<syn::TraitItemType>(source.text(id))).flatten()
            {
                traits(&declared.bounds)
                    .for_each(|it| self.add_bound(it, source[id].scope, &mut all));
            }
        }
        all
    }

    fn add_bound(&self, path: &syn::Path, scope: ScopeId, all: &mut Vec<Bound>) {
        let (written, argument) = (segments(path), first_argument(path));
        let found = self.open().lookup.resolve(scope, &written, Namespace::Types);
        match found.map_or(Target::Foreign(written), |it| it.target) {
            Target::Item(id, _) if self.source()[id].kind == Kind::Trait => {
                self.add_trait(id, argument, all)
            }
            Target::Foreign(mut whole) => {
                all.extend(whole.pop().map(|name| Bound { name, item: None, argument }))
            }
            _ => {}
        }
    }

    fn add_trait(&self, id: ItemId, argument: Option<String>, all: &mut Vec<Bound>) {
        if all.iter().filter(|it| it.item.is_some()).count() == MAX_SUPERTRAITS {
            return;
        }
        let item = &self.source()[id];
        all.push(Bound { name: item.name.clone(), item: Some(id), argument });
        if let Some(syn::Item::Trait(declared)) = self.item(id) {
            traits(&declared.supertraits).for_each(|it| self.add_bound(it, item.scope, all));
        }
    }
}

fn first_argument(path: &syn::Path) -> Option<String> {
    let syn::PathArguments::AngleBracketed(list) = &path.segments.last()?.arguments else {
        return None;
    };
    list.args.iter().find(|it| matches!(it, syn::GenericArgument::Type(_))).map(spelling)
}
