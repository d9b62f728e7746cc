//! What a function's declarations show of its variables, before any type is inferred.

use std::collections::HashSet;

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Expr, Ident};

use crate::front::Scalar;
use crate::front::holder::Holder;
use crate::front::resolve::names_in;

#[derive(Default)]
pub struct Bindings {
    all: HashSet<Ident>,
    pub mutable: HashSet<Ident>,
    pub pointers: HashSet<Ident>,
    pub in_macros: HashSet<Ident>,
    pub owners: HashSet<Ident>,
    /// Whether the pattern that comes next is seen to be a reference, or to hold only numbers.
    is_plain: bool,
    /// What the declaration shows of the pattern that comes next.
    holder: Holder,
}

impl Bindings {
    pub fn of(pat: &syn::Pat) -> HashSet<Ident> {
        let mut bindings = Self::default();
        bindings.visit_pat(pat);
        bindings.all
    }
}

impl Visit<'_> for Bindings {
    fn visit_item_macro(&mut self, declared: &syn::ItemMacro) {
        self.in_macros.extend(names_in(declared.mac.tokens.clone()));
    }

    fn visit_receiver(&mut self, receiver: &syn::Receiver) {
        let is_mutable = receiver.mutability.is_some() && receiver.reference.is_none();
        self.mutable.extend(is_mutable.then(|| Ident::from(receiver.self_token)));
        self.pointers.extend(is_mutable.then(|| Ident::from(receiver.self_token)));
        self.owners.extend(receiver.reference.is_none().then(|| Ident::from(receiver.self_token)));
    }

    fn visit_local(&mut self, local: &syn::Local) {
        if let (syn::Pat::Ident(syn::PatIdent { by_ref: None, .. }), Some(init)) =
            (&local.pat, &local.init)
        {
            self.holder = Holder::of_value(&init.expr);
            self.is_plain = matches!(*init.expr, Expr::Cast(_) | Expr::Lit(_) | Expr::Reference(_));
        }
        visit::visit_local(self, local);
    }

    fn visit_pat_type(&mut self, typed: &syn::PatType) {
        if let syn::Pat::Ident(syn::PatIdent { by_ref: None, .. }) = *typed.pat {
            self.holder = Holder::of_type(&typed.ty);
            let is_plain = |it: &Ident| it == "Vec" || Scalar::named(&it.to_string()).is_some();
            self.is_plain = matches!(*typed.ty, syn::Type::Reference(_))
                || names_in(typed.ty.to_token_stream()).iter().all(is_plain);
        }
        visit::visit_pat_type(self, typed);
    }

    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        self.all.insert(binding.ident.unraw());
        self.owners.extend((!std::mem::take(&mut self.is_plain)).then(|| binding.ident.unraw()));
        self.mutable.extend(binding.mutability.map(|_| binding.ident.unraw()));
        if !matches!(std::mem::take(&mut self.holder), Holder::Inline | Holder::Owner) {
            self.pointers.extend(binding.mutability.map(|_| binding.ident.unraw()));
        }
        visit::visit_pat_ident(self, binding);
    }
}
