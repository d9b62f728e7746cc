//! Attributes that do nothing, which leave a kernel to LLVM.

use proc_macro::TokenStream;

/// Stands in for `#[vectorize]` and `#[lanewise]`.
#[proc_macro_attribute]
pub fn unchanged(_: TokenStream, item: TokenStream) -> TokenStream {
    item
}
