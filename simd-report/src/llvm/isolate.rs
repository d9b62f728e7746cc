//! The edits that leave a file's loops to LLVM alone.
//!
//! The attribute is blanked, and each reported function is kept apart from its callers, so that its
//! loops are compiled once and for any arguments.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, GenericParam, Ident, Meta, TypeParam, WherePredicate};

use crate::source::{Edits, File, Function, operands, takes_impl_trait, words};

/// `number` tells the crate's files apart. With `guesses`, a reader or a writer gets an instance too.
pub fn isolate(file: &File, number: usize, reported: &[&Function], guesses: bool) -> Edits {
    let attributes = reported.iter().flat_map(|function| &function.item.attrs);
    let inlines = attributes.filter(|attribute| attribute.path().is_ident("inline"));
    let blanks = inlines.map(|it| it.span().byte_range()).chain(file.our_attributes.clone());
    let mut insertions = Vec::new();
    for function in reported {
        // An exported function is compiled even if nothing calls it.
        let symbol = format!("vectorize_report_{number}_{}", function.bytes.start);
        let export = format!("#[unsafe(export_name = \"{symbol}\")] ");
        if let Some(instance) = first_instance(function, guesses) {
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

/// The first candidate of `types(…)` for a parameter.
fn first_candidate(function: &Function, parameter: &Ident) -> Option<TokenStream> {
    let arguments = function.arguments.as_ref()?;
    let options = operands(&syn::parse_quote!(vectorize(#arguments)));
    let Meta::List(types) = options.iter().find(|option| option.path().is_ident("types"))? else {
        return None;
    };
    let list = operands(types).into_iter().find(|list| list.path().is_ident(parameter))?;
    let Expr::Array(list) = &list.require_name_value().ok()?.value else { return None };
    Some(list.elems.first()?.to_token_stream())
}

/// A type for a parameter that is bound only by the traits of `std::io`.
fn stream(function: &Function, parameter: &TypeParam) -> Option<TokenStream> {
    let owner = function.owner.iter().map(|owner| &owner.generics);
    let clauses = owner.chain([&function.item.sig.generics]).flat_map(|it| &it.where_clause);
    let more = clauses.flat_map(|it| &it.predicates).filter_map(|predicate| match predicate {
        WherePredicate::Type(it)
            if parameter.ident == it.bounded_ty.to_token_stream().to_string() =>
        {
            Some(&it.bounds)
        }
        _ => None,
    });
    let bounds = more.chain([&parameter.bounds]).flatten();
    let bounds = quote!(#(#bounds)+*).to_string();
    let is_io = |word| ["BufRead", "Read", "Seek", "Write"].contains(&word);
    let is_met = |word| is_io(word) || ["std", "io", "Send", "Sized", "Sync"].contains(&word);
    let fits = words(&bounds).any(is_io) && words(&bounds).all(is_met);
    fits.then(|| quote!(::std::io::Cursor<::std::vec::Vec<u8>>))
}

/// All but the name of a function that instantiates a generic one, if each parameter has a type.
fn first_instance(function: &Function, guesses: bool) -> Option<TokenStream> {
    let (sig, owner) = (&function.item.sig, function.owner.as_ref());
    if !function.is_generic() || sig.inputs.iter().any(takes_impl_trait) {
        return None;
    }
    let alias = |parameter: &GenericParam| {
        let GenericParam::Type(parameter @ TypeParam { ident, .. }) = parameter else {
            return None;
        };
        let guess = || stream(function, parameter).filter(|_| guesses);
        let first = first_candidate(function, ident).or_else(guess)?;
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
