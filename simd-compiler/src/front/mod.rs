//! The front end: from a function's syntax to a kernel for each loop.
//!
//! `resolve` makes a tree of the function and `infer` types it. `nesting` finds the loops. For
//! each, `lower` runs one iteration into a `draft`, and `legality` makes a `nest` of it and shows
//! which of its points can run side by side. Nothing here knows a price.

pub mod chain;
pub mod draft;
mod infer;
mod kept;
pub mod legality;
pub mod library;
pub mod limits;
pub mod lower;
pub mod nest;
pub mod nesting;
pub mod refusal;
mod resolve;
mod scalar;
pub mod site;
pub mod tree;
mod types;
mod unknown;

pub use kept::inline_kept_chains;
use refusal::Refusable;
pub use resolve::{Macros, spelling};
pub use scalar::Scalar;
use tree::{Function, HelperKey};
pub use types::{Hints, Length, Type, TypeId, Types};

/// A name in `types(…)`.
pub struct Candidate {
    pub name: syn::Path,
    pub types: Vec<Scalar>,
    /// It is one of the function's own generic parameters.
    pub is_parameter: bool,
}

/// One choice of a type for each candidate.
#[derive(Clone, Copy)]
pub struct Candidates<'t> {
    pub all: &'t [Candidate],
    pub chosen: &'t [Scalar],
}

/// A `#[lanewise]` function from elsewhere.
pub struct Helper {
    pub key: HelperKey,
    pub item: syn::ItemFn,
    pub helpers: Helpers,
}

/// The paths that have been looked up, each with its function if that is `#[lanewise]`.
#[derive(Default)]
pub struct Helpers(pub Vec<(syn::Path, Option<Helper>)>);

impl Helpers {
    fn get(&self, path: &str) -> Option<Option<&Helper>> {
        self.0.iter().find(|(known, _)| spelling(known) == path).map(|(_, helper)| helper.as_ref())
    }

    fn parse_macros(&self, macros: &mut Macros) {
        for helper in self.0.iter().filter_map(|(_, helper)| helper.as_ref()) {
            syn::visit::Visit::visit_item_fn(macros, &helper.item);
            helper.helpers.parse_macros(macros);
        }
    }
}

/// Reads a function and gives it to `then`.
pub fn read<R>(
    item: &syn::ItemFn,
    helpers: &Helpers,
    candidates: &[Candidate],
    is_helper: bool,
    then: impl FnOnce(&Function) -> R,
) -> Refusable<R> {
    let mut macros = Macros::default();
    syn::visit::Visit::visit_item_fn(&mut macros, item);
    helpers.parse_macros(&mut macros);
    let names: Vec<String> = candidates.iter().map(|candidate| spelling(&candidate.name)).collect();
    let mut function = resolve::resolve(item, &macros, helpers, &names, is_helper)?;
    infer::infer(&mut function);
    Ok(then(&function))
}

pub fn is_attribute(attribute: &syn::Attribute, name: &str) -> bool {
    attribute.path().segments.last().is_some_and(|last| last.ident == name)
}

pub fn has_attribute(attributes: &[syn::Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| is_attribute(attribute, name))
}

/// The attributes before an expression. Those of `a += b` and the like are kept on `a`.
pub fn attributes_of(mut expr: &syn::Expr) -> &[syn::Attribute] {
    use syn::Expr as E;
    while let E::Assign(syn::ExprAssign { left, .. })
    | E::Binary(syn::ExprBinary { left, .. })
    | E::Cast(syn::ExprCast { expr: left, .. }) = expr
    {
        expr = left;
    }
    macro_rules! attributes {
        ($($variant:ident)*) => {
            match expr {
                $(E::$variant(expr) => &expr.attrs,)*
                _ => &[],
            }
        };
    }
    attributes!(Array Block Break Call Closure Continue Field ForLoop Group If Index Lit Loop Macro Match
        MethodCall Paren Path Reference Repeat Return Struct Try Tuple Unary Unsafe While)
}
