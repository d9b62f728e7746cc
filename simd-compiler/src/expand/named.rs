//! Has rustc confirm calls that were taken for an operator or for a conversion.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::spell;
use crate::front::Scalar;
use crate::front::guess::{Callee, Spelled};
use crate::front::library::{OperatorMethod, converted_type};

impl ToTokens for Spelled {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::Lane(scalar) => tokens.extend(scalar.path()),
            Self::Candidate(name) => name.to_tokens(tokens),
        }
    }
}

pub fn name_of(callee: Callee) -> Ident {
    let name = match callee {
        Callee::Path(path) => &path.path.segments.last().expect("a path has a name").ident,
        Callee::Method(call) => &call.method,
    };
    Ident::new(&name.to_string(), spell::at(name.span()))
}

/// Statements that compile only if the callee is the method of the operator's trait.
pub fn operator(callee: Callee, method: OperatorMethod, operands: &[Spelled]) -> TokenStream {
    let (name, (module, owner)) = (name_of(callee), method.owner());
    let (module, owner) = (format_ident!("{module}"), format_ident!("{owner}"));
    let (left, right) = (&operands[0], operands.get(1).filter(|_| owner != "Ord"));
    let meant = quote!(<#left as ::core::#module::#owner<#right>>::#name);
    match callee {
        Callee::Path(path) => {
            quote_spanned!(spell::at(path.span())=> __simd::same_function(#meant, #path);)
        }
        // A trait of the user's with this method, for the type or a reference to it, is ambiguous.
        Callee::Method(_) => {
            let references = match (left, method) {
                _ if module == "cmp" => [quote!(&), quote!(&mut)].map(|borrow| {
                    let right = right.map(|right| quote!(#borrow #right));
                    quote!(let _ = __simd::same_function(<#borrow #left as ::core::cmp::#owner<#right>>::#name, <#borrow #left>::#name);)
                }).into_iter().collect(),
                (
                    Spelled::Lane(_),
                    OperatorMethod::Binary(_) | OperatorMethod::Neg | OperatorMethod::Not,
                ) => quote! {
                    __simd::same_function(<&#left as ::core::ops::#owner<#right>>::#name, <&#left>::#name);
                    __simd::no_other_method!(#name, &mut #left);
                },
                _ => quote!(__simd::no_other_method!(#name, &mut #left);),
            };
            quote_spanned!(name.span()=> __simd::same_function(#meant, <#left>::#name); #references)
        }
    }
}

/// A condition that holds, and that compiles only if the callee converts between these types.
/// With debug assertions it panics unless the callee does what `as` does.
pub fn cast(callee: Callee, [from, to]: [&Spelled; 2], lanes: [Scalar; 2]) -> TokenStream {
    let name = name_of(callee);
    let call = match callee {
        Callee::Path(path) => quote!(#path(__value)),
        Callee::Method(syn::ExprMethodCall { turbofish, .. }) => quote!(__value.#name #turbofish()),
    };
    let (text, [narrow, wide]) = (name.to_string(), lanes.map(Scalar::path));
    quote_spanned! {name.span()=>
        (!::core::cfg!(debug_assertions)
            || __simd::check_cast(#text, |__value: #from| -> #to { #call }, |__value: #narrow| __value as #wide))
    }
}

/// The standard conversion to the array that the path names. `elements` are the types of a tuple's
/// fields, or that of a slice's elements.
pub fn to_array(path: &syn::ExprPath, elements: &[TokenStream]) -> TokenStream {
    let to = converted_type(path);
    let is_shared = matches!(to, Some(syn::Type::Reference(it)) if it.mutability.is_none());
    let slice = if is_shared { quote!(&[#(#elements)*]) } else { quote!(&mut [#(#elements)*]) };
    match name_of(Callee::Path(path)).to_string().as_str() {
        "from" => quote!(<#to as ::core::convert::From<(#(#elements,)*)>>::from),
        "try_from" => quote!(<#to as ::core::convert::TryFrom<#slice>>::try_from),
        _ => quote!(<#slice as ::core::convert::TryInto<#to>>::try_into),
    }
}
