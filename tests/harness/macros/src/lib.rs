//! The attribute that `simd-harness` re-exports and documents.

mod arguments;
mod options;

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Error, Item, Result, parse_quote};

use options::Options;

/// Turns a function, or a module that ends in one, into a differential test.
#[proc_macro_attribute]
pub fn differential(
    arguments: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    let item = syn::parse_macro_input!(item as Item);
    expand(arguments.into(), item).unwrap_or_else(Error::into_compile_error).into()
}

fn expand(arguments: TokenStream, item: Item) -> Result<TokenStream> {
    let (name, mut attributes, mut items) = match item {
        Item::Fn(mut function) => {
            let attributes = std::mem::take(&mut function.attrs);
            function.attrs.push(parse_quote!(#[simd_core::vectorize(#arguments)]));
            (function.sig.ident.clone(), attributes, vec![Item::Fn(function)])
        }
        Item::Mod(syn::ItemMod { ident, attrs, content: Some((_, items)), .. }) => {
            (ident, attrs, items)
        }
        other => return Err(Error::new_spanned(other, "expected a function or a module")),
    };
    let Options { settings, emulated } = Options::take_from(&mut attributes)?;
    let Some(Item::Fn(entry)) = items.last_mut() else {
        return Err(Error::new_spanned(name, "the module must end in the function to call"));
    };
    let driver = arguments::driver(&mut entry.sig)?;
    let mut plain = items.clone();
    plain.iter_mut().for_each(|item| Unvectorise.visit_item_mut(item));

    let imports = quote! {
        #[allow(unused_imports)]
        use {super::super::*, ::simd_core::{lanewise, vectorize}};
    };
    let emulated = (!emulated.is_empty()).then(|| {
        quote! {
            #[test]
            #[cfg(target_arch = "aarch64")]
            #[ignore = "needs QEMU"]
            fn executes() {
                #(check().#emulated;)*
            }
        }
    });
    Ok(quote! {
        #(#attributes)*
        mod #name {
            mod plain { #imports #(#plain)* #driver }
            mod vectorised { #imports #(#items)* #driver }

            fn check() -> ::simd_harness::Check {
                #[allow(unused_imports)]
                use super::*;
                #[allow(unused_mut)]
                let mut check = ::simd_harness::Check::new(plain::drive, vectorised::drive);
                #(check.#settings;)*
                check
            }

            #[test]
            fn matches_scalar() {
                check().run();
            }

            #emulated
        }
    })
}

/// Removes the attributes of `simd-core`.
struct Unvectorise;

impl VisitMut for Unvectorise {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        attributes.retain(|attribute| {
            let name = attribute.path().segments.last().map(|last| last.ident.to_string());
            !matches!(name.as_deref(), Some("vectorize" | "lanewise" | "scalar"))
        });
    }
}
