//! Conditional compilation, so that the report shows only what was built.

use std::collections::HashSet;

use simd_compiler::target::Arch;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, Lit, Meta, MetaList, Token};

/// What `rustc --print cfg` says.
pub struct Configuration(HashSet<String>);

impl Configuration {
    pub fn new(printed: &str) -> Self {
        Self(printed.lines().map(str::to_owned).collect())
    }

    pub fn arch(&self) -> Option<Arch> {
        let names = [("x86_64", Arch::X86_64), ("aarch64", Arch::Aarch64)];
        let is_built = |name: &str| self.0.contains(&format!("target_arch={name:?}"));
        names.into_iter().find(|(name, _)| is_built(name)).map(|(_, arch)| arch)
    }

    /// Whether an item with these attributes is compiled.
    pub fn keeps(&self, attributes: &[Attribute]) -> bool {
        let keeps = |meta: Meta| match &meta {
            Meta::List(list) if list.path.is_ident("cfg") => {
                list.tokens.to_string() == "true" || operands(list).iter().any(|p| self.holds(p))
            }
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

    fn holds(&self, predicate: &Meta) -> bool {
        let name = predicate.path().get_ident().map(ToString::to_string).unwrap_or_default();
        match predicate {
            Meta::Path(_) => self.0.contains(&name),
            Meta::NameValue(pair) => {
                matches!(&pair.value, Expr::Lit(ExprLit { lit: Lit::Str(value), .. })
                if self.0.contains(&format!("{name}={:?}", value.value())))
            }
            Meta::List(list) => {
                let mut results = operands(list).into_iter().map(|operand| self.holds(&operand));
                match name.as_str() {
                    "all" => results.all(|holds| holds),
                    "any" => results.any(|holds| holds),
                    _ => !results.any(|holds| holds),
                }
            }
        }
    }
}

pub fn operands(list: &MetaList) -> Vec<Meta> {
    let operands = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
    operands.into_iter().flatten().collect()
}
