//! The items beside a `#[lanewise]` function: the checks of its names, and the exports of its constants.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use super::render::Edits;
use super::{Environment, checks, spell};
use crate::front::draft::{self, HostType, Step};
use crate::front::lower::{Lowering, Version};
use crate::front::tree::{Function, HelperKey, Order};
use crate::front::{Candidates, Type, spelling};

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn key_type(key: HelperKey, constant: Option<&str>) -> TokenStream {
    let [function, item] = [key.0, constant.map_or(0, hash)].map(Literal::u64_unsuffixed);
    quote!(__simd::Key<#function, #item>)
}

/// A reference to a constant that a helper names, or else the helper's own identity.
pub fn exported(key: HelperKey, constant: Option<&str>) -> TokenStream {
    let key = key_type(key, constant);
    quote!(<#key as __simd::Exported<_>>::get())
}

pub fn check_signature(item: &syn::ItemFn) -> syn::Result<()> {
    let signature = &item.sig;
    let refuse = |at: &dyn ToTokens, problem: &str| {
        Err(syn::Error::new_spanned(at, format!("a `#[lanewise]` function {problem}")))
    };
    if let Some(receiver) = signature.receiver() {
        return refuse(receiver, "cannot be a method\nhelp: make it a free function");
    }
    if let Some(parameter) =
        signature.generics.params.iter().find(|it| !matches!(it, syn::GenericParam::Lifetime(_)))
    {
        return refuse(parameter, "cannot be generic\nhelp: write one for each type");
    }
    signature.asyncness.map_or(Ok(()), |token| refuse(&token, "cannot be `async`"))
}

/// Tells helpers apart, also two with one text.
pub fn key(item: &syn::ItemFn, host: &Environment) -> HelperKey {
    HelperKey(hash((item.to_token_stream().to_string(), &host.location)))
}

/// The checks of the helper's names, and the exports of its constants, to stand in a block beside it.
pub fn exports(
    item: &syn::ItemFn,
    function: &Function,
    key: HelperKey,
    core: &syn::Path,
) -> Result<TokenStream, super::Error> {
    let candidates = Candidates { all: &[], chosen: &[] };
    let mut lowering = Lowering::new(
        function,
        candidates,
        Order(function.callables[0].extent.start.0),
        Version::default(),
    );
    lowering.own_body()?;
    let export = |constant: Option<&str>, ty: TokenStream, value: TokenStream| {
        let key = key_type(key, constant);
        quote!(impl __simd::Exported<__Local> for #key { type Value = #ty; #[inline(always)] fn get() -> #ty { #value } })
    };
    let name = &item.sig.ident;
    let mut exports =
        vec![export(None, quote!(::core::any::TypeId), quote!(__simd::item_identity(&#name)))];
    let hosts = &lowering.draft.hosts;
    for (id, constant) in hosts.iter().enumerate() {
        if let Step::Cast(number, to) = constant.step
            && let draft::Host { step: Step::Outside(_), tokens, .. } = &hosts[number.0]
        {
            let (name, ty) = (format!("{} as {to}", spelling(tokens)), to.path());
            exports.push(export(
                Some(&name),
                quote!(&'static #ty),
                quote!(&const { #tokens as #ty }),
            ));
        }
        let is_converted =
            || hosts.iter().any(|other| matches!(other.step, Step::Cast(from, _) if from.0 == id));
        let (Step::Outside(_), HostType::Inferred(ty), tokens) =
            (&constant.step, constant.ty, &constant.tokens)
        else {
            continue;
        };
        let spell = |ty| spell::ty(&function.types, candidates, ty);
        let (ty, value) = match function.types[ty] {
            Type::Scalar(_) => (spell(ty), quote!(&#tokens)),
            Type::Sequence(element, _) => {
                let element = spell(element);
                (quote!([#element]), quote!(__simd::slice(&#tokens)))
            }
            _ if is_converted() => continue,
            _ => {
                let problem =
                    "a `#[lanewise]` function can use only constants that are numbers or arrays";
                return Err(syn::Error::new_spanned(tokens, problem).into());
            }
        };
        exports.push(export(Some(&spelling(tokens)), quote!(&'static #ty), value));
    }
    let is_meant = |callee: &draft::Host| {
        let (Step::IsHelper(key, _), path) = (&callee.step, &callee.tokens) else { return None };
        let identity = exported(*key, None);
        Some(quote!(__simd::item_identity(&#path) == #identity))
    };
    let guesses = &lowering.findings.guesses;
    let holds =
        hosts.iter().filter_map(is_meant).chain(checks::condition(guesses, function, candidates));
    let is_confirmed = quote!(if true #(&& #holds)* { &true } else { &false });
    exports.push(export(
        Some(HelperKey::IS_CONFIRMED),
        quote!(&'static ::core::primitive::bool),
        is_confirmed,
    ));
    let checks = checks::checks(guesses, function, &mut Edits::default());
    let items = item
        .block
        .stmts
        .iter()
        .filter(|it| matches!(it, syn::Stmt::Item(syn::Item::Const(_) | syn::Item::Use(_))));
    let items = spell::ours(quote!(#(#items)*));
    Ok(quote! {
        use #core::__private::glue as __simd;
        #items
        pub struct __Local;
        #(#exports)*
        let _ = || { #checks };
    })
}
