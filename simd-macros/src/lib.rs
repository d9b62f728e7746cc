//! The attributes that `simd-core` re-exports.

use proc_macro::TokenStream;

/// Compiles the function's loops to vector code.
#[proc_macro_attribute]
pub fn vectorize(_arguments: TokenStream, item: TokenStream) -> TokenStream {
    item
}

/// Lets vectorised loops call this function.
#[proc_macro_attribute]
pub fn lanewise(_arguments: TokenStream, item: TokenStream) -> TokenStream {
    item
}
