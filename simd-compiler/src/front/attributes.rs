//! Attributes within a function. One that is not known here could mean anything.

use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

/// They change nothing that the code computes.
const INERT: [&str; 15] = [
    "allow",
    "cold",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "forbid",
    "inline",
    "lanewise",
    "must_use",
    "scalar",
    "target_feature",
    "track_caller",
    "vectorize",
    "warn",
];

pub fn is_attribute(attribute: &Attribute, name: &str) -> bool {
    attribute.path().segments.last().is_some_and(|last| last.ident == name)
}

pub fn has_attribute(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| is_attribute(attribute, name))
}

/// Whether the attribute is there, or is there in some configuration.
pub fn may_have_attribute(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| any_applied(&attribute.meta, &|path| path.is_ident(name)))
}

/// Whether one of them may remove or rewrite what it stands on. A macro sees code before `#[cfg]`
/// and other attribute macros have acted on it.
pub fn may_change_code(attributes: &[Attribute]) -> bool {
    let is_unknown = |path: &syn::Path| {
        let is_for_a_tool = path.segments.len() > 1
            && ["clippy", "rustfmt", "diagnostic"]
                .iter()
                .any(|tool| path.segments[0].ident == tool);
        let is_inert = |last: &syn::PathSegment| INERT.iter().any(|name| last.ident == name);
        !is_for_a_tool && !path.segments.last().is_some_and(is_inert)
    };
    attributes.iter().any(|attribute| any_applied(&attribute.meta, &is_unknown))
}

/// Whether `test` holds for the attribute's path, or for one that its `cfg_attr` may apply.
fn any_applied(meta: &Meta, test: &impl Fn(&syn::Path) -> bool) -> bool {
    match meta {
        Meta::List(list) if list.path.is_ident("cfg_attr") => {
            match list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated) {
                Ok(parts) => parts.iter().skip(1).any(|part| any_applied(part, test)),
                Err(_) => true,
            }
        }
        _ => test(meta.path()),
    }
}

/// The attributes before an expression. Those of `a += b` and the like are kept on `a`.
pub fn attributes_of(mut expr: &syn::Expr) -> &[Attribute] {
    use syn::Expr as E;
    while let E::Assign(syn::ExprAssign { left, .. })
    | E::Binary(syn::ExprBinary { left, .. })
    | E::Cast(syn::ExprCast { expr: left, .. }) = expr
    {
        expr = left;
    }
    macro_rules! attributes {
        ($($variant:ident)*) => {
            match expr {
                $(E::$variant(expr) => &expr.attrs,)*
                _ => &[],
            }
        };
    }
    attributes!(Array Block Break Call Closure Const Continue Field ForLoop Group If Index Let Lit Loop Macro Match
        MethodCall Paren Path Reference Repeat Return Struct Try Tuple Unary Unsafe While)
}

/// The lints that a statement or an expression within `block` allows or expects.
pub fn allowed_lints(block: &syn::Block) -> Vec<proc_macro2::TokenStream> {
    struct Lints(Vec<proc_macro2::TokenStream>);

    impl syn::visit::Visit<'_> for Lints {
        fn visit_meta_list(&mut self, list: &syn::MetaList) {
            if list.path.is_ident("allow") || list.path.is_ident("expect") {
                self.0.push(list.tokens.clone());
            }
        }
    }

    let mut lints = Lints(Vec::new());
    syn::visit::Visit::visit_block(&mut lints, block);
    lints.0
}
