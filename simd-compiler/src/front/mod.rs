//! The front end: from a function's syntax to a kernel for each loop.
//!
//! `resolve` makes a tree of the function and `infer` types it. `nesting` finds the loops. For
//! each, `lower` runs one iteration into a `draft`, and `legality` makes a `nest` of it and shows
//! which of its points can run side by side. Nothing here knows a price.

pub mod attributes;
pub mod chain;
pub mod configured;
pub mod draft;
mod effects;
pub mod flattening;
pub mod guess;
pub mod holder;
mod infer;
pub mod items;
pub mod layout;
pub mod legality;
pub mod library;
pub mod limits;
pub mod lower;
mod named;
pub mod nest;
pub mod nesting;
pub mod origins;
pub mod passing;
pub mod refusal;
mod resolve;
pub mod rewrite;
mod rivals;
mod scalar;
pub mod site;
pub mod tree;
mod types;
mod unknown;
pub mod unknowns;

use std::collections::HashMap;
use std::rc::Rc;

pub use attributes::{attributes_of, has_attribute, is_attribute};
use refusal::Refusable;
pub use resolve::{Macros, identifiers, spelling};
pub use scalar::Scalar;
use tree::{Function, HelperKey};
pub use types::{Hints, Length, Type, TypeId, Types};

/// A name in `types(…)`.
#[derive(Clone)]
pub struct Candidate {
    pub name: syn::Path,
    pub types: Vec<Scalar>,
    /// It is a generic parameter, so its methods are those of its bounds.
    pub is_parameter: bool,
    /// The user has not listed it, so a type that is refused is only left out.
    pub is_implied: bool,
}

impl Candidate {
    /// Every way to choose a type for each.
    pub fn combinations(all: &[Self]) -> Vec<Vec<Scalar>> {
        all.iter().fold(vec![Vec::new()], |all, candidate| {
            let extend = |chosen: &Vec<Scalar>| {
                candidate.types.iter().map(|&ty| [&chosen[..], &[ty]].concat()).collect::<Vec<_>>()
            };
            all.iter().flat_map(extend).collect()
        })
    }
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
pub struct Helpers(pub Vec<(syn::Path, Option<Rc<Helper>>)>);

impl Helpers {
    fn get(&self, path: &str) -> Option<Option<&Helper>> {
        self.0
            .iter()
            .find(|(known, _)| spelling(known) == path)
            .map(|(_, helper)| helper.as_deref())
    }

    /// Every helper that they lead to, once.
    fn all(&self) -> Vec<&Helper> {
        let (mut all, mut pending) = (Vec::<&Helper>::new(), vec![self]);
        while let Some(helpers) = pending.pop() {
            for helper in helpers.0.iter().filter_map(|(_, helper)| helper.as_deref()) {
                if !all.iter().any(|&known| std::ptr::eq(known, helper)) {
                    all.push(helper);
                    pending.push(&helper.helpers);
                }
            }
        }
        all
    }
}

/// What a function is read with.
#[derive(Clone, Copy, Default)]
pub struct Surroundings<'s> {
    pub candidates: &'s [Candidate],
    pub casts: &'s [String],
    /// Without one, nothing of the rest of the crate is seen.
    pub reader: Option<&'s items::Reader>,
    /// Whether the function is `#[lanewise]`, so that all of it may be inlined.
    pub is_helper: bool,
}

/// Each may find more places at which rustc follows a `Deref`.
const MAX_READINGS: usize = 3;

/// Reads a function and gives it to `then`.
pub fn read<R>(
    item: &syn::ItemFn,
    helpers: &Helpers,
    Surroundings { candidates, casts, reader, is_helper }: Surroundings,
    then: impl FnOnce(&Function) -> R,
) -> Refusable<R> {
    let mut macros = Macros::default();
    macros.read(item, false, &|name| reader?.macro_rules(name, None));
    for helper in helpers.all() {
        macros.read(&helper.item, true, &|_| None);
    }
    let names: Vec<String> = candidates.iter().map(|candidate| spelling(&candidate.name)).collect();
    let mut coerced = HashMap::new();
    for reading in 1.. {
        let parameters =
            (0..candidates.len()).filter(|&index| candidates[index].is_parameter).collect();
        let options = tree::Named { candidates: names.clone(), parameters, casts: casts.to_vec() };
        let (known, empty) =
            (coerced.len(), Function { options, reader, coerced, ..Function::default() });
        let mut function =
            resolve::resolve(empty, item, (&macros, helpers), (candidates, &names), is_helper)?;
        infer::infer(&mut function);
        if function.coerced.len() == known || reading == MAX_READINGS {
            reader.inspect(|it| it.note_derefs(&function));
            return Ok(then(&function));
        }
        coerced = function.coerced;
    }
    unreachable!("the last reading returns")
}
