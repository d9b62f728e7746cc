//! The numbers that a generic parameter may be, to judge by its bounds. A wrong guess costs only
//! speed, since any other type runs the user's loop.

use simd_source::{Kind, Namespace, ScopeId, Target};

use super::Reader;
use crate::front::limits::MAX_TYPE_COMBINATIONS;
use crate::front::resolve::{MAX_SUPERTRAITS, bounds, segments, traits};
use crate::front::{Candidate, Scalar};

/// Other crates' traits that, of all numbers, only floats have.
const OF_FLOATS: [&str; 7] =
    ["FftNum", "Float", "FloatConst", "FloatCore", "NdFloat", "Real", "RealField"];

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
    pub fn implied_candidates(&self, own: &syn::Generics) -> Vec<Candidate> {
        let (location, around) = (self.open().location, self.generics_around());
        let all = || around.into_iter().chain([own]);
        let candidate = |parameter: &syn::TypeParam| {
            let name = &parameter.ident;
            let paths = all().flat_map(bounds).filter(|it| *name == it.0).map(|it| it.1);
            let types = self.numbers_with_all(paths, location.scope, &mut { MAX_SUPERTRAITS })?;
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

    /// `None` if none of the traits tells. `budget` is how many more of the crate's may be read.
    fn numbers_with_all<'p>(
        &self,
        paths: impl Iterator<Item = &'p syn::Path>,
        scope: ScopeId,
        budget: &mut usize,
    ) -> Option<Vec<Scalar>> {
        let lists = paths.filter_map(|path| self.numbers_with(path, scope, budget));
        lists.reduce(|a, b| a.into_iter().filter(|it| b.contains(it)).collect())
    }

    fn numbers_with(
        &self,
        path: &syn::Path,
        scope: ScopeId,
        budget: &mut usize,
    ) -> Option<Vec<Scalar>> {
        let (source, written) = (self.source(), segments(path));
        let found = self.open().lookup.resolve(scope, &written, Namespace::Types);
        let id = match found.map_or(Target::Foreign(written), |it| it.target) {
            Target::Item(id, _) if source[id].kind == Kind::Trait => id,
            Target::Foreign(whole) if OF_FLOATS.contains(&whole.last()?.as_str()) => {
                return ["f32", "f64"].into_iter().map(Scalar::named).collect();
            }
            _ => return None,
        };
        *budget = budget.checked_sub(1)?;
        let mut implementors = Vec::new();
        for &block in source.impls_with(&source[id].name) {
            let last = simd_source::words(source.header(block)).last().and_then(Scalar::named);
            let is_bare = |it: &Scalar| source.header(block).trim_end().ends_with(it.name());
            implementors.extend(last.filter(|it| is_bare(it) && !implementors.contains(it)));
        }
        let syn::Item::Trait(declared) = self.item(id)? else { return None };
        match implementors.is_empty() {
            true => self.numbers_with_all(traits(&declared.supertraits), source[id].scope, budget),
            false => Some(implementors),
        }
    }
}
