//! Compiles a function's kernels, and decides which variants it has and how they rank.

use std::collections::BTreeMap;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::options::Options;
use super::spell;
use crate::backend::{BreakEven, Prepared, Summary, Variant};
use crate::front::legality::Tiles;
use crate::ir::{Kernel, Ty};
use crate::target::{Arch, Target};

/// A kernel's code for each of the function's variants.
pub struct Compiled {
    number: usize,
    /// The types of its results after the count.
    results: Vec<Ty>,
    /// The target whose code each variant runs.
    pub serves: BTreeMap<Target, Target>,
    /// What a streaming variant runs on short inputs.
    short: Option<Target>,
    pub code: BTreeMap<Target, Variant>,
}

/// A function's variants, best first.
pub struct Variants(pub Vec<Target>);

/// Compiles the kernels for the targets that add something to any of them or to the `products`.
pub fn compile(
    kernels: &[&Kernel],
    products: &[Tiles],
    options: &Options,
    arch: Option<Arch>,
) -> (Variants, Vec<Compiled>) {
    let prepared: Vec<Prepared> = kernels.iter().map(|kernel| Prepared::new(kernel)).collect();
    let streams_loops = options.named.contains(&Target::Sme2);
    let mut cache = BTreeMap::new();
    let mut uses = |target: Target| {
        let code = cache.entry(target).or_insert_with(|| {
            let for_loops =
                if target == Target::Sme2 && !streams_loops { Target::Sme } else { target };
            let tile =
                |tiles: &Tiles| target.lineage().find(|own| tiles.contains(own)).unwrap_or(target);
            prepared
                .iter()
                .map(|kernel| kernel.effective_target(for_loops))
                .chain(products.iter().map(tile))
                .collect::<Vec<_>>()
        });
        code.clone()
    };
    let mut variants = BTreeMap::new();
    for &target in
        options.targets().iter().filter(|target| arch.is_none_or(|arch| target.arch() == arch))
    {
        let code = uses(target);
        variants.insert(
            target.lineage().take_while(|&weaker| uses(weaker) == code).last().unwrap_or(target),
            code,
        );
    }
    let compile = |(number, kernel): (usize, &Prepared)| {
        let serves: BTreeMap<Target, Target> =
            variants.iter().map(|(&variant, code)| (variant, code[number])).collect();
        let short = serves
            .values()
            .any(|target| target.is_streaming())
            .then(|| kernel.effective_target(Target::Sme));
        let mut code = BTreeMap::new();
        for &target in serves.values().chain(&short) {
            code.entry(target).or_insert_with(|| kernel.compile(target));
        }
        Compiled { number, results: kernels[number].result_types(), serves, short, code }
    };
    let compiled: Vec<Compiled> = prepared.iter().enumerate().map(compile).collect();
    let rank = |&variant: &Target| {
        let tiles = products.iter().zip(&variants[&variant][kernels.len()..]);
        let tile_rank: usize =
            tiles.filter_map(|(tiles, own)| tiles.iter().position(|tile| tile == own)).sum();
        let cost = |kernel: &Compiled| kernel.code[&kernel.serves[&variant]].summary.cost.0;
        (
            tile_rank,
            !variant.is_streaming(),
            compiled.iter().map(cost).sum::<u64>(),
            std::cmp::Reverse(variant),
        )
    };
    let mut ranked: Vec<Target> = variants.keys().copied().collect();
    ranked.sort_by_cached_key(rank);
    (Variants(ranked), compiled)
}

impl Compiled {
    pub fn module(&self, target: Target) -> Ident {
        format_ident!("__kernel{}_{}", self.number, target.name())
    }

    /// The least count at which any of an architecture's variants runs it by itself.
    pub fn least_paying(&self, arch: Arch) -> Option<u64> {
        let own = self.code.iter().filter(|(target, _)| target.arch() == arch);
        own.filter_map(|(_, it)| Some(it.summary.pays_from.least()?.max(it.summary.least_count)))
            .min()
    }

    /// A module for each target's code.
    pub fn modules(&self, core: &syn::Path) -> TokenStream {
        let module = |(&target, variant): (&Target, &Variant)| {
            let (only, name) = (spell::only_on(target.arch()), self.module(target));
            let source: TokenStream = variant.source.parse().expect("the emitters write Rust");
            quote!(#only #[allow(clippy::all)] mod #name { use #core as simd_core; #source })
        };
        self.code.iter().map(module).collect()
    }
}

impl Variants {
    /// Whether the kernel for `__target` should run: it is faster than the user's loop over
    /// `__count` iterations, or the target is forced and it would run any of them.
    ///
    /// `rounds` gives the count of the longest inner loop.
    pub fn is_worth_running(
        &self,
        kernel: &Compiled,
        mut rounds: impl FnMut() -> TokenStream,
    ) -> TokenStream {
        let arms = self.0.iter().map(|variant| {
            let Summary { least_count, pays_from, .. } =
                &kernel.code[&kernel.serves[variant]].summary;
            let reaches = |count: u64| {
                let count = Literal::u64_unsuffixed(count.max(*least_count));
                quote!(__count >= #count)
            };
            let test = |step: &BreakEven| step.count.map_or(quote!(false), reaches);
            let (first, later) = pays_from.steps().split_first().expect("a threshold has a step");
            let pays = later.iter().fold(test(first), |fewer_rounds, step| {
                let (rounds, from, test) = (rounds(), step.rounds, test(step));
                quote!((if #rounds >= #from { #test } else { #fewer_rounds }))
            });
            let is_always = |step: &BreakEven| step.count.is_some_and(|it| it <= *least_count);
            let (variant, is_possible) = (spell::target(*variant), reaches(1));
            match pays_from.steps().iter().all(is_always) {
                true => quote!(#variant => #is_possible,),
                false => quote!(#variant => #pays || (__forcing.is_on() && #is_possible),),
            }
        });
        quote!(match __target { #(#arms)* _ => false })
    }

    /// A call of the kernel for `__target`, over `__count` iterations.
    pub fn call(&self, kernel: &Compiled, arguments: &[TokenStream]) -> TokenStream {
        // Dispatch has found the target on this CPU, and the caller has checked the kernel's memory.
        let run = |target| {
            let module = kernel.module(target);
            quote!(unsafe { #module::run(__count, #(#arguments),*) })
        };
        let arm = |(&target, code): (&Target, &Variant)| {
            let users = self.0.iter().filter(|variant| kernel.serves[variant] == target);
            let (only, users) =
                (spell::only_on(target.arch()), Vec::from_iter(users.map(|&it| spell::target(it))));
            let call = match (code.summary.streams_from, kernel.short) {
                _ if users.is_empty() => return None,
                (Some(least), Some(short)) if target.is_streaming() => {
                    let (least, streaming, short) =
                        (Literal::u64_unsuffixed(least), run(target), run(short));
                    quote!(if __count >= #least || __simd::is_forced() { #streaming } else { #short })
                }
                _ => run(target),
            };
            Some(quote!(#only #(#users)|* => #call,))
        };
        let arms = kernel.code.iter().filter_map(arm);
        // A build for another architecture has no other arm to take the type from.
        let results = kernel.results.iter().map(|&ty| spell::lane(ty));
        quote!(match __target { #(#arms)* _ => __simd::no_kernel::<(::core::primitive::usize, #(#results),*)>() })
    }
}
