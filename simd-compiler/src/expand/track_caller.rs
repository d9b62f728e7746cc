//! A method inherits `#[track_caller]` from its trait, where the attribute cannot see it.

use std::path::Path;

use syn::visit::Visit;

use crate::front::attributes::may_have_attribute;

/// Whether the function may be a method of a trait that tracks its caller: `Index`, `IndexMut`, or
/// one that is declared in its `file`.
pub fn may_inherit(function: &syn::ItemFn, file: Option<&Path>) -> bool {
    let name = &function.sig.ident;
    if !matches!(function.vis, syn::Visibility::Inherited) {
        return false;
    }
    if function.sig.receiver().is_some() && (name == "index" || name == "index_mut") {
        return true;
    }
    let text = file.and_then(|file| std::fs::read_to_string(file).ok());
    let syntax = text
        .filter(|text| text.contains("track_caller"))
        .and_then(|text| syn::parse_file(&text).ok());
    let mut search = Search { name, is_found: false };
    syntax.iter().for_each(|syntax| search.visit_file(syntax));
    search.is_found
}

struct Search<'s> {
    name: &'s syn::Ident,
    is_found: bool,
}

impl Visit<'_> for Search<'_> {
    fn visit_trait_item_fn(&mut self, method: &syn::TraitItemFn) {
        self.is_found |=
            method.sig.ident == *self.name && may_have_attribute(&method.attrs, "track_caller");
    }
}
