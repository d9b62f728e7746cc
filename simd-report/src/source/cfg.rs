//! Conditional compilation, so that the report shows only what was built.

use quote::ToTokens;
use simd_compiler::source;
use simd_compiler::target::{Arch, Target};
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, MetaList, Token};

/// What `rustc --print cfg` says.
pub struct Configuration(pub source::Configuration);

impl Configuration {
    pub fn new(printed: &str) -> Self {
        Self(source::Configuration::printed(printed))
    }

    pub fn arch(&self) -> Option<Arch> {
        let names = [("x86_64", Arch::X86_64), ("aarch64", Arch::Aarch64)];
        let is_built = |name: &str| self.0.holds(&format!("target_arch={name:?}"));
        names.into_iter().find(|(name, _)| is_built(name)).map(|(_, arch)| arch)
    }

    /// Whether some CPU of the platform has the target. Apple's have SVE only in streaming mode.
    pub fn may_have(&self, target: Target) -> bool {
        let needs_sve = target.is_scalable() && !target.is_streaming();
        !(needs_sve && self.0.holds(r#"target_vendor="apple""#))
    }

    /// Whether an item with these attributes is compiled.
    pub fn keeps(&self, attributes: &[Attribute]) -> bool {
        let keeps = |meta: Meta| match &meta {
            Meta::List(list) if list.path.is_ident("cfg") => self.holds(&list.tokens),
            _ => !meta.path().is_ident("test"),
        };
        attributes.iter().flat_map(|attribute| self.expand(&attribute.meta)).all(keeps)
    }

    /// The attributes that one stands for, once `cfg_attr` is resolved.
    pub fn expand(&self, meta: &Meta) -> Vec<Meta> {
        match meta {
            Meta::List(list) if list.path.is_ident("cfg_attr") => match &operands(list)[..] {
                [predicate, rest @ ..] if self.holds(predicate) => {
                    rest.iter().flat_map(|meta| self.expand(meta)).collect()
                }
                _ => Vec::new(),
            },
            _ => vec![meta.clone()],
        }
    }

    fn holds(&self, predicate: &impl ToTokens) -> bool {
        self.0.holds(predicate.to_token_stream().to_string().trim_end_matches([',', ' ']))
    }
}

pub fn operands(list: &MetaList) -> Vec<Meta> {
    let operands = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
    operands.into_iter().flatten().collect()
}
