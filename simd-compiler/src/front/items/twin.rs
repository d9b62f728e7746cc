//! A struct of the same fields as one whose fields are private, which rustc lays out alike.

use proc_macro2::TokenStream;
use quote::quote;
use simd_source::{ItemId, Namespace, Target};
use syn::visit_mut::{self, VisitMut};

use super::{Reader, identifier};

/// Respells a type so that it means the same at the loop.
struct Respelling<'r> {
    reader: &'r Reader,
    item: ItemId,
    is_whole: bool,
}

impl Reader {
    /// The types of its fields, unless it is generic or one of them cannot be named at the loop.
    pub fn twin_fields(&self, item: ItemId, declared: &syn::ItemStruct) -> Option<TokenStream> {
        let is_generic = declared.generics.params.len() > declared.generics.lifetimes().count();
        let mut respelling = Respelling { reader: self, item, is_whole: !is_generic };
        let mut types = Vec::from_iter(declared.fields.iter().map(|field| field.ty.clone()));
        types.iter_mut().for_each(|ty| respelling.visit_type_mut(ty));
        respelling.is_whole.then(|| quote!(#(#types),*))
    }
}

impl Respelling<'_> {
    fn absolute(&self, path: &syn::Path, space: Namespace) -> Option<syn::Path> {
        let (lookup, scope) = (&self.reader.open().lookup, self.reader.source()[self.item].scope);
        let written = crate::front::resolve::segments(path);
        let found = lookup.resolve(scope, &written, space)?;
        let tokens = match found.target {
            Target::Item(id, rest) if rest.is_empty() && found.is_certain => {
                self.reader.path_to(id, space).filter(|it| it.to_string().starts_with("crate"))?
            }
            Target::Foreign(whole) => {
                let is_bare = whole.len() == 1;
                let is_known = ["Box", "Option", "String", "Vec", "char", "str"]
                    .contains(&whole[0].as_str())
                    || crate::front::Scalar::named(&whole[0]).is_some();
                let (root, names) =
                    ((!is_bare).then(|| quote!(::)), whole.iter().map(|it| identifier(it)));
                (!is_bare || is_known).then(|| quote!(#root #(#names)::*))?
            }
            _ => return None,
        };
        let arguments = &path.segments.last()?.arguments;
        syn::parse2(quote!(#tokens #arguments)).ok()
    }

    fn respell(&mut self, path: &mut syn::Path, space: Namespace) {
        match self.absolute(path, space) {
            Some(absolute) => *path = absolute,
            None => self.is_whole = false,
        }
        visit_mut::visit_path_mut(self, path);
    }
}

impl VisitMut for Respelling<'_> {
    fn visit_path_mut(&mut self, path: &mut syn::Path) {
        self.respell(path, Namespace::Types);
    }

    fn visit_expr_path_mut(&mut self, path: &mut syn::ExprPath) {
        self.respell(&mut path.path, Namespace::Values);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
        *lifetime = syn::parse_quote!('static);
    }

    fn visit_qself_mut(&mut self, _: &mut syn::QSelf) {
        self.is_whole = false;
    }

    fn visit_bound_lifetimes_mut(&mut self, _: &mut syn::BoundLifetimes) {
        self.is_whole = false;
    }

    fn visit_macro_mut(&mut self, _: &mut syn::Macro) {
        self.is_whole = false;
    }
}
