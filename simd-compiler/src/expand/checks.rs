//! Code that never runs, and that compiles only if the macro read the user's names rightly.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::spell;
use crate::front::Scalar;
use crate::front::library::Item;
use crate::front::lower::Guess;

pub fn checks<'g, 'a: 'g>(guesses: impl IntoIterator<Item = &'g Guess<'a>>) -> TokenStream {
    let mut distinct = Vec::new();
    guesses.into_iter().for_each(|guess| _ = crate::front::draft::intern(&mut distinct, guess));
    let all: TokenStream = distinct.into_iter().map(check).collect();
    if all.is_empty() { all } else { quote!(let _ = || { #all };) }
}

fn check(guess: &Guess) -> TokenStream {
    match guess {
        Guess::TypeName(path, scalar) => {
            let meant = spell::scalar(*scalar);
            quote_spanned!(spell::at(path.span())=> __simd::same_type::<#path, #meant>();)
        }
        Guess::Function(path, item, arguments) => function(path, item, arguments),
        &Guess::Method { name, receiver, through_reference } => {
            method(name, receiver, through_reference)
        }
        Guess::Conversion { path, from, candidate } => {
            let from = candidate
                .as_ref()
                .map_or_else(|| spell::scalar(*from), quote::ToTokens::to_token_stream);
            quote_spanned! {spell::at(path.span())=> let _ = __simd::same_function(<_ as ::core::convert::From<#from>>::from, #path); }
        }
        Guess::Default(path, scalar) => {
            let owner = scalar.map_or(quote!(_), spell::scalar);
            quote_spanned!(spell::at(path.span())=> let _ = __simd::same_function(<#owner as ::core::default::Default>::default, #path);)
        }
        // A name from a glob may not shadow another macro.
        Guess::Macro(name) => {
            let name = syn::Ident::new(&name.to_string(), spell::at(name.span()));
            quote!({ use __simd::macros::*; use #name as _; })
        }
        Guess::Binding(name) => {
            let name = syn::Ident::new(&name.to_string(), spell::at(name.span()));
            quote!({ let #name = __simd::Decoy; let _ = #name; })
        }
    }
}

/// Each function has a type of its own, so two names of one type name one function.
fn function(path: &syn::ExprPath, item: &Item, arguments: &[Scalar]) -> TokenStream {
    let types: Vec<TokenStream> = arguments.iter().map(|&scalar| spell::scalar(scalar)).collect();
    let own = |owner: &Scalar| {
        let (owner, name) =
            (spell::scalar(*owner), path.path.segments.last().map(|last| &last.ident));
        quote!(<#owner>::#name)
    };
    let meant = match item {
        Item::Method(owner, _)
        | Item::FromBits(owner)
        | Item::FromF32(owner)
        | Item::FromBytes { integer: owner, .. } => own(owner),
        Item::From(owner) | Item::TryFrom(owner) => {
            let (conversion, name) = if matches!(item, Item::From(_)) {
                (quote!(From), quote!(from))
            } else {
                (quote!(TryFrom), quote!(try_from))
            };
            let owner = spell::scalar(*owner);
            quote!(<#owner as ::core::convert::#conversion<#(#types)*>>::#name)
        }
        Item::Ordering { name, is_trait } => {
            let (name, ty) = (format_ident!("{name}"), &types[0]);
            if *is_trait {
                quote!(<#ty as ::core::cmp::Ord>::#name)
            } else {
                quote!(::core::cmp::#name::<#ty>)
            }
        }
        Item::Helper(name) => {
            let name = format_ident!("{name}");
            quote!(__simd::scalar::#name)
        }
        Item::Zip => quote!(::core::iter::zip::<[(); 0], [(); 0]>),
        Item::Swap => quote!(::core::mem::swap::<#(#types)*>),
        Item::Replace => quote!(::core::mem::replace::<#(#types)*>),
        Item::SizeOf(scalar) => {
            let ty = spell::scalar(*scalar);
            quote!(::core::mem::size_of::<#ty>)
        }
        Item::Erf => quote!(__simd::erf::<#(#types)*>),
        _ => return quote!(),
    };
    quote_spanned!(spell::at(path.span())=> let _ = __simd::same_function(#meant, #path);)
}

/// A call finds the first method along the receiver's references. A decoy stands just before the
/// type's own, so it is found unless one of the user's comes first.
fn method(name: &syn::Ident, receiver: Scalar, through_reference: bool) -> TokenStream {
    let text = name.to_string();
    let is_fp8 = receiver.small().is_some() && receiver.lane().bits() == 8;
    let takes_reference = text.contains("ascii") || is_fp8;
    let is_ord = receiver.is_integer() && matches!(text.as_str(), "min" | "max" | "clamp");
    let (ty, span) = (spell::scalar(receiver), spell::at(name.span()));
    let name = syn::Ident::new(&text, span);
    let (decoy, calls) = match (takes_reference, through_reference) {
        (true, _) => (
            quote!(fn #name(self) -> __simd::Decoy { __simd::Decoy } ),
            quote_spanned!(span=> impl __Decoy for #ty {} let _: __simd::Decoy = __simd::no_kernel::<#ty>().#name();),
        ),
        (false, true) if !is_ord => (
            quote!(fn #name(&mut self) -> __simd::Decoy { __simd::Decoy }),
            quote_spanned! {span=>
                impl __Decoy for &#ty {}
                impl __Decoy for &mut #ty {}
                let _: __simd::Decoy = __simd::no_kernel::<&#ty>().#name();
                let _: __simd::Decoy = __simd::no_kernel::<&mut #ty>().#name();
            },
        ),
        _ => return quote!(),
    };
    quote!({ trait __Decoy: ::core::marker::Sized { #decoy } #calls })
}

/// An expression that is true, and that compiles only if no trait gives the `Vec` or the array
/// behind `sequence` a method of this name.
pub fn slice_method(name: &str, sequence: &TokenStream, span: proc_macro2::Span) -> TokenStream {
    let name = syn::Ident::new(name, span);
    quote_spanned! {span=> {
        trait __Decoy { fn #name(&mut self) -> __simd::Decoy { __simd::Decoy } }
        impl<T> __Decoy for T {}
        let _ = || -> __simd::Decoy { __simd::owner(&#sequence).#name() };
        true
    }}
}
