//! Has rustc confirm that a call is one of a function of `num-traits`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};

use super::named::name_of;
use crate::front::Scalar;
use crate::front::guess::{Callee, Spelled};

/// A condition that holds, or else does not compile, for any but a very odd program.
pub fn is_meant(
    callee: Callee,
    traits: &[&str],
    (owner, lane): (&Spelled, Scalar),
    other: Option<&Spelled>,
) -> TokenStream {
    let (name, lane) = (name_of(callee), lane.path());
    let traits = Vec::from_iter(traits.iter().map(|it| format_ident!("{it}", span = name.span())));
    let (written, references) = match callee {
        Callee::Path(path) => (quote!(#path), quote!()),
        Callee::Method(_) => (
            quote_spanned!(name.span()=> <#owner>::#name),
            quote!(__simd::no_other_method!(#name, &#owner); __simd::no_other_method!(#name, &mut #owner);),
        ),
    };
    if let [only] = &traits[..] {
        let meant = match name == "from" {
            true => quote!(<#owner as __simd::numeric::#only>::#name::<#other>),
            false => quote!(<#owner as __simd::numeric::#only<#other>>::#name),
        };
        return quote_spanned! {name.span()=>
            ({ __simd::unexecuted! { let _ = __simd::same_function(#meant, #written); #references } true })
        };
    }
    // Only the bounds say which trait it is, so the functions are compared once the type is known.
    quote_spanned! {name.span()=>
        ({
            __simd::unexecuted! { __simd::numeric::has_bound!(#owner: #(#traits)*); #references }
            #(__simd::is_same_item(&#written, &<#lane as __simd::numeric::#traits>::#name))||*
        })
    }
}
