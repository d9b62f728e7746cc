//! Finds out which of the `#[cfg]`s in a function hold.
//!
//! The function is written once for each truth of a predicate, under that `#[cfg]` and with the attribute
//! again. rustc drops one copy before it expands the other, so nothing is guessed.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Environment;
use super::options::{DECIDED, Options};
use crate::front::{configured, identifiers};

/// Each takes one level of rustc's macro recursion.
const MAX_PREDICATES: usize = 16;

/// The two copies, if a predicate is left for rustc. A tool knows the configuration, and decides them all.
pub fn ask(
    function: &mut syn::ItemFn,
    arguments: &mut TokenStream,
    host: &Environment,
) -> Option<TokenStream> {
    // Outside the function, a predicate would be beyond an `allow` of this lint.
    let is_excused =
        |it: &syn::ItemFn| identifiers(quote!(#it)).iter().any(|it| it == "unexpected_cfgs");
    loop {
        let predicate =
            configured::first_predicate(&function.block).filter(|_| !is_excused(function))?;
        let options = Options::parse(arguments.clone(), &function.sig.generics).ok();
        let options = options.filter(|it| it.decided_predicates < MAX_PREDICATES)?;
        let mark = format_ident!("{DECIDED}");
        let marked = quote!(#mark, #arguments);
        if host.helpers.is_some() {
            let holds = host.sources.build.as_ref()?.configuration.holds(&predicate.to_string());
            configured::decide(&mut function.block, &predicate, holds);
            *arguments = marked;
            continue;
        }
        let core = options.core.as_ref().unwrap_or(&host.core);
        let [with, without] = [true, false].map(|holds| {
            let mut copy = function.clone();
            configured::decide(&mut copy.block, &predicate, holds);
            copy
        });
        return Some(quote! {
            #[cfg(#predicate)] #[#core::vectorize(#marked)] #with
            #[cfg(not(#predicate))] #[#core::vectorize(#marked)] #without
        });
    }
}
