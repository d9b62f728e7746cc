//! The options in `#[check(…)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Expr, LitStr, Result};

#[derive(Default)]
pub(crate) struct Options {
    /// Assignments to the fields of a `Check`.
    pub(crate) settings: Vec<TokenStream>,
    /// Calls of `Check::run_emulated`.
    pub(crate) emulated: Vec<TokenStream>,
}

impl Options {
    pub(crate) fn take_from(attributes: &mut Vec<Attribute>) -> Result<Self> {
        let mut options = Self::default();
        for attribute in attributes.extract_if(.., |attribute| attribute.path().is_ident("check")) {
            attribute.parse_nested_meta(|option| options.add(&option))?;
        }
        Ok(options)
    }

    fn add(&mut self, option: &ParseNestedMeta) -> Result<()> {
        let name = option.path.require_ident()?;
        let value = || option.value()?.parse::<Expr>();
        let setting = match name.to_string().as_str() {
            "small" | "panics" | "product" => quote!(#name = true),
            "any_zero" => quote!(closeness.#name = true),
            "ulps" | "tolerance" => value().map(|value| quote!(closeness.#name = #value))?,
            "iterations" => value().map(|value| quote!(#name = |#[allow(unused)] n| #value))?,
            "variants" => {
                let mut targets = Vec::new();
                option.parse_nested_meta(|target| {
                    targets.push(target.path.require_ident()?.to_string());
                    Ok(())
                })?;
                quote!(#name = &[#(#targets),*])
            }
            "executes" | "avoids" => {
                return option.parse_nested_meta(|entry| {
                    let target = entry.path.require_ident()?.to_string();
                    let start: LitStr = entry.value()?.parse()?;
                    self.emulated.push(match name == "executes" {
                        true => quote!(run_emulated(#target, &[#start], &[])),
                        false => quote!(run_emulated(#target, &[], &[#start])),
                    });
                    Ok(())
                });
            }
            _ => return Err(option.error("unknown option")),
        };
        self.settings.push(setting);
        Ok(())
    }
}
