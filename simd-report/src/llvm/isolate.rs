//! The edits that leave a file's loops to LLVM alone.
//!
//! The attribute is blanked, and each reported function is kept apart from its callers, so that its
//! loops are compiled once and for any arguments.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, GenericParam, Meta};

use crate::source::{Edits, File, Function, operands, takes_impl_trait};

/// `number` tells the crate's files apart.
pub fn isolate(file: &File, number: usize, reported: &[&Function]) -> Edits {
    let attributes = reported.iter().flat_map(|function| &function.item.attrs);
    let inlines = attributes.filter(|attribute| attribute.path().is_ident("inline"));
    let blanks = inlines.map(|it| it.span().byte_range()).chain(file.our_attributes.clone());
    let mut insertions = Vec::new();
    for function in reported {
        // An exported function is compiled even if nothing calls it.
        let symbol = format!("vectorize_report_{number}_{}", function.bytes.start);
        let export = format!("#[unsafe(export_name = \"{symbol}\")] ");
        if let Some(instance) = first_instance(function) {
            let start = function.owner.as_ref().map_or(function.bytes.start, |owner| owner.start);
            insertions.push((start, format!("{export} fn {symbol} {instance} ")));
        } else if !function.is_generic() && !has_symbol(function) {
            insertions.push((function.bytes.start, export));
        }
        insertions.push((function.bytes.start, "#[inline(never)] ".to_owned()));
    }
    Edits { blanks: blanks.collect(), insertions }
}

fn has_symbol(function: &Function) -> bool {
    let mut texts = function.item.attrs.iter().map(|it| it.meta.to_token_stream().to_string());
    texts.any(|text| {
        !text.starts_with("doc") && (text.contains("no_mangle") || text.contains("export_name"))
    })
}

/// All but the name of a function that instantiates a generic one with the first candidates of
/// `types(…)`, if they cover its parameters.
fn first_instance(function: &Function) -> Option<TokenStream> {
    let (sig, owner) = (&function.item.sig, function.owner.as_ref());
    let arguments = function.arguments.as_ref().filter(|_| function.is_generic())?;
    if sig.inputs.iter().any(takes_impl_trait) {
        return None;
    }
    let options = operands(&syn::parse_quote!(vectorize(#arguments)));
    let Meta::List(types) = options.iter().find(|option| option.path().is_ident("types"))? else {
        return None;
    };
    let candidates = operands(types);
    let alias = |parameter: &GenericParam| {
        let GenericParam::Type(syn::TypeParam { ident, .. }) = parameter else { return None };
        let list = candidates.iter().find(|list| list.path().is_ident(ident))?;
        let Expr::Array(list) = &list.require_name_value().ok()?.value else { return None };
        let first = list.elems.first()?;
        Some(quote!(type #ident = #first;))
    };
    let aliases = function.parameters().map(alias).collect::<Option<TokenStream>>()?;
    let scope = match owner {
        Some(owner) => owner.path.as_ref().map(|path| quote!(#path::))?,
        None => TokenStream::new(),
    };
    let lifetimes = owner.into_iter().flat_map(|owner| owner.generics.lifetimes());
    let (name, own) = (&sig.ident, sig.generics.type_params().map(|parameter| &parameter.ident));
    Some(quote!(<#(#lifetimes),*>() -> *const () { #aliases #scope #name::<#(#own),*> as _ }))
}
