//! The text that a macro writes has lost its hygiene, which matters only to the names that it binds.

use std::collections::BTreeSet;

use syn::ext::IdentExt;
use syn::visit::{self, Visit};

use crate::front::resolve::names_in;

/// Finds the variables and labels that have one of some names.
pub struct Clash<'n> {
    names: &'n BTreeSet<String>,
    is_found: bool,
}

/// Whether the code that `visit` shows binds none of the names.
pub fn binds_none(names: &BTreeSet<String>, visit: impl FnOnce(&mut Clash)) -> bool {
    let mut clash = Clash { names, is_found: false };
    if !names.is_empty() {
        visit(&mut clash);
    }
    !clash.is_found
}

impl Visit<'_> for Clash<'_> {
    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        self.is_found |= self.names.contains(&binding.ident.unraw().to_string());
        visit::visit_pat_ident(self, binding);
    }

    fn visit_label(&mut self, label: &syn::Label) {
        self.is_found |= self.names.contains(&format!("'{}", label.name.ident.unraw()));
    }

    /// It may bind any name that it is given.
    fn visit_macro(&mut self, call: &syn::Macro) {
        let is_shared = |name: &syn::Ident| {
            self.names.contains(&name.to_string()) || self.names.contains(&format!("'{name}"))
        };
        let is_check = call.path.get_ident().is_some_and(|it| it.to_string().contains("assert"));
        self.is_found |= !is_check && names_in(call.tokens.clone()).iter().any(is_shared);
    }
}
