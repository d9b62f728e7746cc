//! A table that is private to its module cannot be named at the loop, so it is declared again there.

use proc_macro2::TokenStream;
use quote::quote;
use simd_source::{ItemId, Kind, Namespace, Target};

use syn::visit::Visit;

use super::hygiene::binds_none;
use super::{Reader, identifier};
use crate::front::limits::MAX_TABLE_BYTES;
use crate::front::resolve::names_in;

impl Reader {
    /// A place that holds the value of a constant or a static. It must need nothing of the crate's
    /// but constants, aliases and `const fn`s that are named as they are declared.
    pub fn copy_of(&self, table: ItemId) -> Option<TokenStream> {
        let (source, lookup) = (self.source(), &self.open().lookup);
        let (mut needed, mut copies, mut bytes) = (vec![table], Vec::new(), 0);
        while let Some(&id) = needed.get(copies.len()) {
            bytes += source.text(id).len();
            let text = Some(source.text(id)).filter(|_| bytes <= MAX_TABLE_BYTES)?;
            let tokens: TokenStream = text.parse().ok()?;
            let shared = source.shared_names(id);
            let item = if shared.is_empty() { None } else { Some(self.item(id)?) };
            binds_none(shared, |it| item.into_iter().for_each(|item| it.visit_item(item)))
                .then_some(())?;
            let mut names =
                Vec::from_iter(names_in(tokens.clone()).iter().map(|it| it.to_string()));
            names.sort();
            names.dedup();
            for name in names {
                if matches!(name.as_str(), "Self" | "self" | "super" | "crate" | "unsafe") {
                    return None;
                }
                for space in [Namespace::Types, Namespace::Values] {
                    match lookup
                        .resolve(source[id].scope, std::slice::from_ref(&name), space)?
                        .target
                    {
                        Target::Foreign(path) if path.len() == 1 => {}
                        Target::Item(other, _) if needed.contains(&other) => {}
                        Target::Item(other, _) if source[other].name == name => {
                            let is_copied = match source[other].kind {
                                Kind::Function => source.text(other).starts_with("const"),
                                kind => matches!(kind, Kind::Constant | Kind::Alias),
                            };
                            let is_taken = needed.iter().any(|&it| source[it].name == name);
                            needed.push(Some(other).filter(|_| is_copied && !is_taken)?);
                        }
                        _ => return None,
                    }
                }
            }
            // A macro could be the crate's own, or look for a file beside its call.
            let calls_macro = text.split('!').skip(1).any(|rest| rest.starts_with(['(', '[', '{']));
            copies.push(Some(tokens).filter(|_| !calls_macro)?);
        }
        let name = identifier(&source[table].name);
        Some(quote!((*{ mod __copy { #(pub #copies)* } &__copy::#name })))
    }
}
