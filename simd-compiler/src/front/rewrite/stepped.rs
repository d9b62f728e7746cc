//! Writes `while let Some(item) = chain.next()` as a `for`.

use quote::ToTokens;

use crate::front::Type;
use crate::front::resolve::names_in;
use crate::front::tree::{Expr, Function, Kind, Pat, PatKind, Syntax};

/// The function with that done to this site, if nothing else in the loop names the chain.
pub fn as_for_loop(item: &syn::ItemFn, function: &Function, site: &Expr) -> Option<syn::ItemFn> {
    let (Kind::While(Some(test), _), Syntax::Expr(old)) = (&site.kind, site.syntax) else {
        return None;
    };
    let Kind::Matches(next, Pat { kind: PatKind::Present(bound), .. }, None) = &test.kind else {
        return None;
    };
    let (call, syn::Expr::While(written)) = (next.method()?, old) else { return None };
    let syn::ExprWhile { attrs, label, while_token, body, .. } = written;
    let (chain, pattern) = (&call.syntax.receiver, bound.syntax);
    let name = syn::parse2::<syn::Ident>(chain.to_token_stream()).ok()?;
    let is_stepped = call.name == "next"
        && matches!(function.types[call.receiver.ty], Type::Iterator(_))
        && cannot_fail(bound)
        && !names_in(body.to_token_stream()).contains(&syn::ext::IdentExt::unraw(&name))
        && !function.reader?.source().has_trait_member("next");
    let keyword = syn::Token![for](while_token.span);
    let new = is_stepped
        .then(|| quote::quote!(#(#attrs)* #label #keyword #pattern in &mut #chain #body))?;
    super::replaced(item, old, syn::parse2(new).ok()?)
}

fn cannot_fail(pattern: &Pat) -> bool {
    match &pattern.kind {
        PatKind::Reference(inner) => cannot_fail(inner),
        PatKind::Tuple(parts) => parts.iter().all(cannot_fail),
        other => matches!(other, PatKind::Wild | PatKind::Bind(_, None)),
    }
}
