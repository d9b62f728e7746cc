//! The numbers that a generic parameter may be, to judge by its bounds. A wrong guess costs only
//! speed, since any other type runs the user's loop.

use simd_source::{Kind, Namespace, ScopeId, Target};

use super::Reader;
use crate::front::library::numeric;
use crate::front::limits::MAX_TYPE_COMBINATIONS;
use crate::front::resolve::{MAX_SUPERTRAITS, bounds, segments, traits};
use crate::front::{Candidate, Scalar};

/// Other crates' traits that, of all numbers, only floats have.
const OF_FLOATS: [&str; 7] =
    ["FftNum", "Float", "FloatConst", "FloatCore", "NdFloat", "Real", "RealField"];

/// The usual numbers for other traits of `num-traits`. The first that a parameter has counts.
const USUAL: [(&str, &[&str]); 4] = [
    ("Unsigned", &["u8", "u16", "u32", "u64"]),
    ("PrimInt", &["u8", "u16", "i32", "u32", "u64"]),
    ("Num NumAssign NumCast NumOps Signed", &["f32", "f64", "i32"]),
    ("AsPrimitive", &["u8", "u16", "f32"]),
];

/// How far to go by the bounds.
#[derive(Clone, Copy, PartialEq)]
pub enum Implied {
    /// Only the numbers that they allow.
    Allowed,
    /// Where they allow any, the usual ones.
    Usual,
    UsualFloats,
}

/// What the bounds of a parameter have shown.
struct Search {
    /// How many more of the crate's traits may be read.
    budget: usize,
    /// An entry of [`USUAL`].
    usual: Option<usize>,
}

impl Reader {
    /// Those of the `impl` or the trait around the function.
    pub fn generics_around(&self) -> Option<&syn::Generics> {
        match self.open().location.owner.map_or_else(|| self.written_impl(), |id| self.item(id))? {
            syn::Item::Impl(it) => Some(&it.generics),
            syn::Item::Trait(it) => Some(&it.generics),
            _ => None,
        }
    }

    /// What `types(…)` would list for the parameters of a function and of the `impl` around it.
    pub fn implied_candidates(&self, own: &syn::Generics, implied: Implied) -> Vec<Candidate> {
        let (location, around) = (self.open().location, self.generics_around());
        let all = || around.into_iter().chain([own]);
        let candidate = |parameter: &syn::TypeParam| {
            let name = &parameter.ident;
            let paths = all().flat_map(bounds).filter(|it| *name == it.0).map(|it| it.1);
            let mut search = Search { budget: MAX_SUPERTRAITS, usual: None };
            let types =
                self.numbers_with_all(paths, location.scope, &mut search).or_else(|| {
                    let usual = USUAL[search.usual.filter(|_| implied != Implied::Allowed)?].1;
                    let usual = usual.iter().filter_map(|it| Scalar::named(it));
                    Some(usual.filter(|it| implied == Implied::Usual || it.is_float()).collect())
                })?;
            (!types.is_empty()).then(|| Candidate {
                name: name.clone().into(),
                types,
                is_parameter: true,
            })
        };
        let found = Vec::from_iter(all().flat_map(|it| it.type_params()).filter_map(candidate));
        let combinations = found.iter().fold(1, |all, it| it.types.len().saturating_mul(all));
        if combinations <= MAX_TYPE_COMBINATIONS { found } else { Vec::new() }
    }

    /// `None` if none of the traits tells.
    fn numbers_with_all<'p>(
        &self,
        paths: impl Iterator<Item = &'p syn::Path>,
        scope: ScopeId,
        search: &mut Search,
    ) -> Option<Vec<Scalar>> {
        let lists = paths.filter_map(|path| self.numbers_with(path, scope, search));
        lists.reduce(|a, b| a.into_iter().filter(|it| b.contains(it)).collect())
    }

    fn numbers_with(
        &self,
        path: &syn::Path,
        scope: ScopeId,
        search: &mut Search,
    ) -> Option<Vec<Scalar>> {
        let (source, written) = (self.source(), segments(path));
        let found = self.open().lookup.resolve(scope, &written, Namespace::Types);
        let id = match found.map_or(Target::Foreign(written), |it| it.target) {
            Target::Item(id, _) if source[id].kind == Kind::Trait => id,
            Target::Foreign(whole) if OF_FLOATS.contains(&whole.last()?.as_str()) => {
                return ["f32", "f64"].into_iter().map(Scalar::named).collect();
            }
            Target::Foreign(whole) if numeric::IS_ON => {
                let usual = USUAL
                    .iter()
                    .position(|it| it.0.split(' ').any(|it| whole.ends_with(&[it.into()])));
                search.usual = search.usual.into_iter().chain(usual).min();
                return None;
            }
            _ => return None,
        };
        search.budget = search.budget.checked_sub(1)?;
        let mut implementors = Vec::new();
        for &block in source.impls_with(&source[id].name) {
            let header = source.header(block).trim_end();
            // A generic `impl` names the trait as a bound.
            let is_generic = source.is_generic_impl(block);
            let last = simd_source::words(header).last().and_then(Scalar::named);
            let is_bare = |it: &Scalar| !is_generic && header.ends_with(it.name());
            implementors.extend(last.filter(|it| is_bare(it) && !implementors.contains(it)));
        }
        let syn::Item::Trait(declared) = self.item(id)? else { return None };
        match implementors.is_empty() {
            true => self.numbers_with_all(traits(&declared.supertraits), source[id].scope, search),
            false => Some(implementors),
        }
    }
}
