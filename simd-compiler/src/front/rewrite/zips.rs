//! Writes `itertools::izip!` out as the chain that it stands for.

use quote::{format_ident, quote, quote_spanned};
use simd_source::{Kind, Namespace, Target};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};

use super::kept::may_hold_temporary;
use crate::front::chain::is_adapter;
use crate::front::identifiers;
use crate::front::items::{Opened, Reader};
use crate::front::resolve::segments;

/// The function with that done to each call that is certainly of that macro.
pub fn written_out(function: &syn::ItemFn, reader: &Reader) -> Option<syn::ItemFn> {
    let names = identifiers(quote!(#function));
    let declares = names.iter().any(|it| it == "use" || it == "macro_rules" || it == "mod");
    if declares || !names.iter().any(|it| it == "izip") {
        return None;
    }
    let (mut copy, mut writer) = (function.clone(), Writer { reader, paths: Vec::new() });
    writer.visit_block_mut(&mut copy.block);
    // The import would otherwise be unused.
    let paths = Some(writer.paths).filter(|all| !all.is_empty())?;
    let uses = quote!(let _ = (#(#paths!([(); 0]),)*););
    copy.block.stmts.insert(0, syn::Stmt::Item(syn::Item::Verbatim(uses)));
    Some(copy)
}

struct Writer<'r> {
    reader: &'r Reader,
    paths: Vec<syn::Path>,
}

impl Writer<'_> {
    fn chain(&self, call: &syn::Macro) -> Option<syn::Expr> {
        let Opened { source, lookup, location } = self.reader.open();
        let found = lookup.resolve(location.scope, &segments(&call.path), Namespace::Values)?;
        (found.target == Target::Foreign(vec!["itertools".into(), "izip".into()])
            && source.named("izip").iter().all(|&id| source[id].kind != Kind::MacroDefinition))
        .then_some(())?;
        let all = call.parse_body_with(Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated);
        let all = Vec::from_iter(all.ok()?);
        let [first, others @ ..] = &all[..] else { return None };
        // Versions of the macro differ in how long temporaries live, and none calls `into_iter` as late as `zip`.
        let has_own_iterables = !source.impls_with("IntoIterator").is_empty();
        let is_call =
            |it: &syn::Expr| matches!(source_of(it), syn::Expr::Call(_) | syn::Expr::Macro(_));
        if all.iter().map(source_of).any(may_hold_temporary)
            || (has_own_iterables && others.iter().any(is_call))
        {
            return None;
        }
        let names = Vec::from_iter((0..all.len()).map(|at| format_ident!("__zipped{at}")));
        let span = proc_macro2::Span::call_site().located_at(call.path.span());
        let (mut chain, mut nested) = (quote!(#first), quote!(__zipped0));
        for (other, name) in others.iter().zip(&names[1..]) {
            chain = quote_spanned!(span=> ::core::iter::zip(#chain, #other));
            nested = quote!((#nested, #name));
        }
        let flat = (others.len() > 1).then(|| quote_spanned!(span=> .map(|#nested| (#(#names),*))));
        syn::parse2(quote!(#chain #flat)).ok().filter(|_| !others.is_empty())
    }
}

/// What a chain's adapters consume.
fn source_of(chain: &syn::Expr) -> &syn::Expr {
    match chain {
        syn::Expr::MethodCall(call)
            if is_adapter(&call.method.to_string())
                && !call.args.iter().any(may_hold_temporary) =>
        {
            source_of(&call.receiver)
        }
        _ => chain,
    }
}

impl VisitMut for Writer<'_> {
    fn visit_expr_mut(&mut self, expr: &mut syn::Expr) {
        if let syn::Expr::Macro(syn::ExprMacro { attrs, mac }) = expr
            && attrs.is_empty()
            && let Some(chain) = self.chain(mac)
        {
            self.paths.push(mac.path.clone());
            *expr = chain;
        }
        visit_mut::visit_expr_mut(self, expr);
    }
}
