//! Stand-ins for `#[vectorize]`. They ignore their arguments.

use proc_macro::TokenStream;
use quote::quote;
use syn::{ItemFn, parse_macro_input};

/// Leaves the function as it is.
#[proc_macro_attribute]
pub fn plain(_: TokenStream, function: TokenStream) -> TokenStream {
    function
}

/// Applies `multiversion`, with the features of our own targets. It does not accept methods.
#[proc_macro_attribute]
pub fn multiversioned(_: TokenStream, function: TokenStream) -> TokenStream {
    let function = parse_macro_input!(function as ItemFn);
    let attribute = function.sig.receiver().is_none().then(|| {
        quote!(#[multiversion::multiversion(targets(
            "x86_64+avx2+fma+f16c+popcnt+bmi1+bmi2+avx512f+avx512cd+avx512bw+avx512dq+avx512vl+avx512vnni",
            "x86_64+avx2+fma+f16c",
            "aarch64+neon+dotprod+i8mm+bf16+sve2",
            "aarch64+neon+dotprod+i8mm+bf16+sve",
            "aarch64+neon+dotprod+i8mm+bf16",
            "aarch64+neon+dotprod",
        ))])
    });
    quote!(#attribute #function).into()
}
