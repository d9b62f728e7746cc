//! Runs a function's body under the target features of the variant that dispatch chooses.
//!
//! The body becomes an always-inlined closure, which a small `#[target_feature]` function for each
//! variant calls. So it is written once, its errors are reported once, and it keeps `Self` and the
//! generics around it. The arguments go through those functions as arguments, which keeps their
//! registers, their aliasing facts and the order of their drops.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::visit::Visit;

use super::ranking::Rank;
use super::spell;
use super::variants::Variants;
use crate::front::attributes::may_have_attribute;

/// Whether a closure can stand in for the function's body.
fn can_wrap(function: &syn::ItemFn) -> bool {
    struct Opaque(bool);

    impl Visit<'_> for Opaque {
        fn visit_type_impl_trait(&mut self, _: &syn::TypeImplTrait) {
            self.0 = true;
        }
    }

    let mut returns_opaque = Opaque(false);
    returns_opaque.visit_return_type(&function.sig.output);
    let is_plain =
        |input: &syn::FnArg| !matches!(input, syn::FnArg::Typed(typed) if !typed.attrs.is_empty());
    !returns_opaque.0
        && !may_have_attribute(&function.attrs, "track_caller")
        && function.sig.variadic.is_none()
        && function.sig.inputs.iter().all(is_plain)
}

/// Whether [`enter`] can send short inputs past every wider variant.
pub fn can_narrow(function: &syn::ItemFn, variants: &Variants) -> bool {
    can_wrap(function) && variants.all.iter().all(|&it| it.narrower() == variants.narrower(it))
}

/// The name under which the outer function takes a parameter. It has the pattern's hygiene, since
/// the signature and the body may come from different expansions.
fn outer_name(index: usize, pat: &syn::Pat) -> Ident {
    match pat {
        syn::Pat::Ident(binding) if binding.subpat.is_none() => binding.ident.clone(),
        _ => Ident::new(&format!("__argument{index}"), syn::spanned::Spanned::span(pat)),
    }
}

/// The function with this body, which [`enter`] made.
pub fn function(function: &syn::ItemFn, body: TokenStream) -> TokenStream {
    let mut signature = function.sig.clone();
    for (index, input) in signature.inputs.iter_mut().enumerate().filter(|_| can_wrap(function)) {
        if let syn::FnArg::Typed(typed) = input {
            *typed.pat = syn::Pat::Verbatim(outer_name(index, &typed.pat).into_token_stream());
        }
    }
    let (inner, outer): (Vec<_>, Vec<_>) =
        function.attrs.iter().partition(|it| matches!(it.style, syn::AttrStyle::Inner(_)));
    let visibility = &function.vis;
    quote!(#(#outer)* #visibility #signature { #(#inner)* #body })
}

/// The constant that lists the variants of this architecture.
pub fn ranking(variants: &Variants) -> TokenStream {
    let entries = variants.ranks.iter().map(|&Rank { variant, passed_over_by }| {
        let (only, name) = (spell::only_on(variant.arch()), spell::target(variant));
        quote!(#only __simd::Rank(#name, #passed_over_by))
    });
    quote!(const __RANKED: &[__simd::Rank] = &[#(#entries),*];)
}

/// Dispatches without target features, for code that the function's own dispatch does not reach.
pub fn choose() -> TokenStream {
    quote!(let (__target, __forcing) = __simd::choose_and_force(__RANKED);)
}

/// The same for a loop whose constant count is too small. Even a test would keep LLVM from inlining
/// the function that holds it.
pub fn choose_scalar() -> TokenStream {
    quote!(let (__target, __forcing) = __simd::choose_if_traced(__RANKED);)
}

/// Runs `block`, in which `__target` is the chosen variant, with the function's own parameters.
/// Where `is_small` holds, no variant is chosen unless one is forced, and where `is_short` holds, no
/// wider one.
pub fn enter(
    function: &syn::ItemFn,
    variants: Option<&Variants>,
    is_small: Option<TokenStream>,
    is_short: Option<TokenStream>,
    block: TokenStream,
) -> TokenStream {
    // The body keeps the user's braces, whose edition decides when its last temporaries are dropped.
    let after = |first: TokenStream| -> TokenStream {
        let begin = |braces| match braces {
            TokenTree::Group(braces) => {
                let statements = braces.stream();
                spell::bracketed(Delimiter::Brace, braces.span(), quote!(#first #statements))
            }
            other => other.into(),
        };
        block.clone().into_iter().map(begin).collect()
    };
    if !can_wrap(function) {
        return after(variants.map_or(quote!(let () = ();), |_| choose()));
    }
    let typed = function.sig.inputs.iter().enumerate().filter_map(|(index, input)| match input {
        syn::FnArg::Typed(typed) => Some((outer_name(index, &typed.pat), &typed.pat)),
        syn::FnArg::Receiver(_) => None,
    });
    let (outer, patterns): (Vec<_>, Vec<_>) = typed.unzip();
    let Some(variants) = variants else {
        return after(quote!(let () = (); #(let #patterns = #outer;)*));
    };
    let names: Vec<_> = (0..outer.len()).map(|index| format_ident!("__a{index}")).collect();
    let types: Vec<_> = (0..outer.len()).map(|index| format_ident!("__A{index}")).collect();
    let generics = quote!(<#(#types,)* __R, __F: ::core::ops::FnOnce(__simd::Target, __simd::Forcing, #(#types),*) -> __R>);
    let (parameters, arguments) =
        (quote!(#(#names: #types,)* __body: __F), quote!(#(#names,)* __body));
    // Clippy counts the parameters of generated functions too.
    let allow = quote!(#[allow(clippy::too_many_arguments)]);
    let (mut runners, mut arms) = (Vec::new(), Vec::new());
    for &variant in &variants.all {
        let (only, target, name) = (
            spell::only_on(variant.arch()),
            spell::target(variant),
            format_ident!("__{}", variant.name()),
        );
        let features = variants.features(variant);
        runners.push(quote! {
            #only #allow #[inline] #[target_feature(enable = #features)]
            unsafe fn #name #generics(__forcing: __simd::Forcing, #parameters) -> __R { __body(#target, __forcing, #(#names),*) }
        });
        // Dispatch chooses only targets that the CPU has.
        if let Some(narrower) = variants.narrower(variant).filter(|_| is_short.is_some()) {
            let name = format_ident!("__{}", narrower.name());
            arms.push(quote!(#only #target if __is_short && !__forcing.is_on() => unsafe { #name(__forcing, #arguments) },));
        }
        arms.push(quote!(#only #target => unsafe { #name(__forcing, #arguments) },));
    }
    let output = match &function.sig.output {
        syn::ReturnType::Default => quote!(-> ()),
        written => written.to_token_stream(),
    };
    let capture_self = function.sig.receiver().map(|receiver| {
        let token = receiver.self_token;
        quote!(let _ = &#token;)
    });
    let body = after(capture_self.unwrap_or_default());
    let leave = is_small.is_some().then(|| quote!(return));
    // One more argument could keep the cold call from being a jump, so there are two functions.
    let detector = |name: TokenStream, is_short: bool| {
        quote! {
            #allow #[cold] #[inline(never)]
            fn #name #generics(#parameters) -> __R { __run(__simd::choose_slow(__RANKED), __simd::Forcing::of_thread(), #is_short, #arguments) }
        }
    };
    let (mut detectors, mut detect) =
        (detector(quote!(__detect), false), quote!(__detect(#arguments)));
    if is_short.is_some() {
        detectors.extend(detector(quote!(__detect_short), true));
        detect = quote!(if __is_short { __detect_short(#arguments) } else { #detect });
    }
    let is_short = is_short.unwrap_or(quote!(false));
    let chosen = quote! {
        ::core::option::Option::Some(__target) => #leave __run(__target, __simd::Forcing::of_process(), __is_short, #arguments),
        ::core::option::Option::None => #leave #detect,
    };
    // A CPU with no variant comes to the same copy of the body. If only small counts did, LLVM
    // would unroll its loops where it vectorises those of the plain function.
    let choose = match is_small {
        Some(_) => quote! {
            if !(__is_small && __simd::is_unconstrained()) {
                match __simd::choose_fast(__RANKED) { ::core::option::Option::Some(__simd::Target::Scalar) => {} #chosen }
            }
            __body(__simd::Target::Scalar, __simd::Forcing::OFF, #(#names),*)
        },
        None => quote!(match __simd::choose_fast(__RANKED) { #chosen }),
    };
    let flag = is_small.is_some().then(|| quote!(__is_small: ::core::primitive::bool,));
    let is_small = is_small.iter();
    quote! {
        #(#runners)*
        #allow #[inline(never)]
        fn __scalar #generics(#parameters) -> __R { __body(__simd::Target::Scalar, __simd::Forcing::OFF, #(#names),*) }
        #allow #[inline(always)]
        fn __run #generics(__target: __simd::Target, __forcing: __simd::Forcing, __is_short: ::core::primitive::bool, #parameters) -> __R {
            match __target { #(#arms)* _ => __scalar(#arguments) }
        }
        #detectors
        #allow #[inline(always)]
        fn __enter #generics(#flag __is_short: ::core::primitive::bool, #parameters) -> __R { #choose }
        __enter(#(#is_small,)* #is_short, #(#outer,)* #[inline(always)] move |__target, __forcing, #(#patterns),*| #output #body)
    }
}
