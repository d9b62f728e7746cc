//! `#[lanewise]`: how a function's body reaches the loops of other modules and crates.
//!
//! The attribute declares a macro with the function's name, so every path to the function leads to
//! the macro too. A `#[vectorize]` function that calls an unknown path expands to a call of that
//! macro, which passes the helper's source back to the compiler. If the path has no macro, a
//! fallback of the same name answers that it is no helper.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{Parse, ParseStream};

use super::{Host, checks, spell};
use crate::front::draft::{self, HostType, Step};
use crate::front::lower::{Lowering, Mode};
use crate::front::tree::{Function, HelperKey, Order};
use crate::front::{Candidates, Helper, Helpers, Type, spelling};

/// An expansion that is waiting for the answer about a path.
pub struct Suspended {
    pub is_helper: bool,
    pub arguments: TokenStream,
    pub item: TokenStream,
    pub helpers: Helpers,
}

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

impl ToTokens for Helper {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { key: HelperKey(key), item, helpers } = self;
        tokens.extend(quote!(#key { #item } { #helpers }));
    }
}

impl ToTokens for Helpers {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.0.iter().map(|(path, helper)| quote!((#path) [#helper])));
    }
}

impl Parse for Helper {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let key = HelperKey(input.parse::<syn::LitInt>()?.base10_parse()?);
        let (item, helpers);
        syn::braced!(item in input);
        syn::braced!(helpers in input);
        Ok(Self { key, item: item.parse()?, helpers: helpers.parse()? })
    }
}

impl Parse for Helpers {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut helpers = Self::default();
        while !input.is_empty() {
            let (path, helper);
            syn::parenthesized!(path in input);
            syn::bracketed!(helper in input);
            helpers.0.push((
                path.parse()?,
                if helper.is_empty() { None } else { Some(helper.parse()?) },
            ));
        }
        Ok(helpers)
    }
}

impl Parse for Suspended {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let is_helper = input.parse::<syn::LitBool>()?.value;
        let (arguments, item);
        syn::parenthesized!(arguments in input);
        syn::braced!(item in input);
        Ok(Self {
            is_helper,
            arguments: arguments.parse()?,
            item: item.parse()?,
            helpers: input.parse()?,
        })
    }
}

impl Suspended {
    /// Code that asks whether `path` is a helper. The answer comes in brackets, after these tokens.
    pub fn ask(&self, path: &syn::Path, imports: &[&syn::ItemUse], host: &Host) -> TokenStream {
        let (core, name) = (&host.core, format_ident!("__lanewise{}", self.helpers.0.len()));
        let call = self.question(name.to_token_stream(), path, host);
        let fallback = quote!(use #core::__private::glue::not_lanewise as #name;);
        let imports = imports.iter().map(|import| quote!(#[allow(unused_imports)] #import));
        quote!({ #fallback #(#imports)* { use #path as #name; { #call } } })
    }

    /// Asks among a module's items, where no fallback can stand. The path must be a helper.
    pub fn ask_beside(&self, path: &syn::Path, host: &Host) -> TokenStream {
        self.question(path.to_token_stream(), path, host)
    }

    fn question(&self, callee: TokenStream, path: &syn::Path, host: &Host) -> TokenStream {
        let (Self { is_helper, arguments, item, helpers }, core) = (self, &host.core);
        quote!(#callee! { [#core::__private::glue::resume_expansion] #is_helper (#arguments) { #item } #helpers (#path) })
    }
}

/// The answer to `Suspended::ask` for a path that has no macro.
pub fn not_lanewise(question: TokenStream) -> TokenStream {
    let mut tokens = question.into_iter();
    let Some(proc_macro2::TokenTree::Group(resume)) = tokens.next() else {
        return TokenStream::new();
    };
    let resume = resume.stream();
    quote!(#resume! { #(#tokens)* [] })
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
pub fn key(item: &syn::ItemFn, host: &Host) -> HelperKey {
    HelperKey(hash((item.to_token_stream().to_string(), &host.location)))
}

/// The checks of the helper's names, and the exports of its constants, to stand in a block beside it.
pub fn exports(
    item: &syn::ItemFn,
    function: &Function,
    key: HelperKey,
    host: &Host,
) -> Result<TokenStream, super::Error> {
    let candidates = Candidates { all: &[], chosen: &[] };
    let mut lowering = Lowering::new(
        function,
        candidates,
        Order(function.callables[0].extent.start.0),
        Mode::Chain,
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
            let (name, ty) = (format!("{} as {to}", spelling(tokens)), spell::scalar(to));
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
    let (core, checks) = (&host.core, checks::checks(&lowering.findings.guesses));
    let items = item
        .block
        .stmts
        .iter()
        .filter(|it| matches!(it, syn::Stmt::Item(syn::Item::Const(_) | syn::Item::Use(_))));
    Ok(quote! {
        use #core::__private::glue as __simd;
        #(#[allow(unused)] #items)*
        pub struct __Local;
        #(#exports)*
        #checks
    })
}

/// The macro that carries a helper's source, under the helper's own name.
pub fn carrier(helper: &Helper) -> TokenStream {
    let (name, visibility) = (&helper.item.sig.ident, &helper.item.vis);
    let hidden = format_ident!("__lanewise_{}", helper.key.0, span = Span::call_site());
    let export = matches!(visibility, syn::Visibility::Public(_)).then(|| quote!(#[macro_export]));
    quote! {
        #[doc(hidden)]
        #export
        macro_rules! #hidden {
            ([$($resume:tt)*] $($question:tt)*) => { $($resume)*! { $($question)* [#helper] } };
        }
        #[doc(hidden)]
        #visibility use #hidden as #name;
    }
}
