//! Compiles a function's kernels, and decides which variants it has and how they rank.

use std::collections::BTreeMap;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::options::Options;
use super::ranking::{self, Rank};
use super::{Environment, spell};
use crate::backend::{BreakEven, Idiom, Prepared, Summary, Variant};
use crate::front::legality::Tiles;
use crate::ir::{Kernel, Ty};
use crate::target::{Arch, CoreKind, Target};

/// A target that was not named must be modelled this many percent as fast as a narrower one, or its
/// code is not worth building.
const WIDER_GAIN: u64 = 130;

/// A wider kernel leaves to the narrower one any count at which it saves fewer thousandths of a cycle
/// than this. That is what its masked tail and its longer reductions may take back.
const WIDER_SAVING: u64 = 16_000;

/// The least and the most vectors that such a count is taken to be.
const WIDER_VECTORS: (u64, u64) = (4, 16);

/// A kernel's code for each of the function's variants.
pub struct Compiled {
    number: usize,
    /// The types of its results after the count.
    results: Vec<Ty>,
    /// The target whose code each variant runs.
    pub serves: BTreeMap<Target, Target>,
    /// For code that pays only on long inputs: from which count, and what runs below that.
    short: BTreeMap<Target, (u64, Target)>,
    /// The least of those counts for code with wider registers, if it has any.
    pub wider_from: Option<u64>,
    pub code: BTreeMap<Target, Variant>,
}

/// A function's variants.
#[derive(Default)]
pub struct Variants {
    /// Best first on the typical core.
    pub all: Vec<Target>,
    /// As dispatch tries them.
    pub ranks: Vec<Rank>,
    /// Those that have kernels with wider registers. Others may have only such a tile.
    wider: Vec<Target>,
}

/// A kernel to compile.
#[derive(Clone, Copy)]
pub struct Request<'k> {
    pub kernel: &'k Kernel,
    /// Whether it runs only where a matrix product is too small for a tile.
    pub is_fallback: bool,
}

/// A kernel, and the code that it has been compiled to so far.
struct Builder<'k> {
    kernel: &'k Kernel,
    is_fallback: bool,
    prepared: Prepared,
    code: BTreeMap<Target, Variant>,
}

impl Builder<'_> {
    fn compile(&mut self, target: Target) -> &Variant {
        self.code.entry(target).or_insert_with(|| self.prepared.compile(target))
    }

    /// The target whose code serves `target`. Wider registers must gain, unless they are `wanted`.
    fn serving(&mut self, target: Target, wanted: bool) -> Target {
        let own = self.prepared.effective_target(target);
        let Some(narrower) = own.narrower().filter(|_| !wanted) else { return own };
        let narrower = self.prepared.effective_target(narrower);
        let before = self.compile(narrower).summary.clone();
        let gains = !self.is_fallback
            && before.pays_from.least().is_some()
            && self.compile(own).summary.cost.0 * WIDER_GAIN <= before.cost.0 * 100;
        if gains { own } else { narrower }
    }

    fn short(&mut self, target: Target) -> Option<(u64, Target)> {
        let &Summary { streams_from, lanes, unroll, cost, .. } = &self.compile(target).summary;
        let (least, weaker) = match streams_from {
            Some(least) => (least, Target::Sme),
            None => {
                let (narrower, lanes) = (target.narrower()?, u64::from(lanes));
                let served = self.prepared.effective_target(narrower);
                let saving = self.compile(served).summary.cost.0.saturating_sub(cost.0);
                let vectors = WIDER_SAVING / (saving * lanes).max(1);
                let long =
                    lanes * vectors.clamp(WIDER_VECTORS.0, WIDER_VECTORS.1).max(unroll.into());
                let usual = self.kernel.expected_trips.map_or(long, |it| it.max(lanes));
                (long.min(usual), narrower)
            }
        };
        let weaker = self.prepared.effective_target(weaker);
        Some((least, self.compile(weaker).target))
    }

    fn finish(mut self, number: usize, serves: BTreeMap<Target, Target>) -> Compiled {
        let short: BTreeMap<_, _> =
            serves.values().filter_map(|&target| Some((target, self.short(target)?))).collect();
        let used = || serves.values().chain(short.values().map(|(_, weaker)| weaker));
        self.code.retain(|target, _| used().any(|it| it == target));
        let wider = short.iter().filter(|(target, _)| target.narrower().is_some());
        let wider_from = wider.map(|(_, &(least, _))| least).min();
        let results = self.kernel.result_types();
        Compiled { number, results, serves, short, wider_from, code: self.code }
    }
}

/// Compiles the kernels for the targets that add something to any of them or to the `products`.
pub fn compile(
    kernels: &[Request],
    products: &[Tiles],
    options: &Options,
    host: &Environment,
) -> (Variants, Vec<Compiled>) {
    // A check has no use for kernels. The code around them holds all that rustc must confirm.
    if host.is_in_editor || host.sources.build.as_ref().is_some_and(|it| it.is_check) {
        let unbuilt =
            kernels.iter().enumerate().map(|(number, it)| Compiled::unbuilt(number, it.kernel));
        return (Variants::default(), unbuilt.collect());
    }
    let builder = |&Request { kernel, is_fallback }| Builder {
        kernel,
        is_fallback,
        prepared: Prepared::new(kernel),
        code: BTreeMap::new(),
    };
    let mut builders: Vec<Builder> = kernels.iter().map(builder).collect();
    let holds =
        |option| host.sources.build.as_ref().is_some_and(|it| it.configuration.holds(option));
    // Tests set this option, to reach the code that the model would leave out.
    let builds_all = holds("simd_every_target");
    let wants_wider = builds_all || options.named.iter().any(|it| it.narrower().is_some());
    let skips_wider = !wants_wider && holds("debug_assertions");
    let streams_loops = options.named.contains(&Target::Sme2);
    let mut cache = BTreeMap::new();
    let mut uses = |target: Target| {
        let code = cache.entry(target).or_insert_with(|| {
            let target = target.narrower().filter(|_| skips_wider).unwrap_or(target);
            let for_loops =
                if target == Target::Sme2 && !streams_loops { Target::Sme } else { target };
            let tile =
                |tiles: &Tiles| target.lineage().find(|own| tiles.contains(own)).unwrap_or(target);
            builders
                .iter_mut()
                .map(|kernel| kernel.serving(for_loops, wants_wider))
                .chain(products.iter().map(tile))
                .collect::<Vec<_>>()
        });
        code.clone()
    };
    let mut variants = BTreeMap::new();
    let is_listed = |target: Target| options.targets().contains(&target);
    let is_built = |target: &Target| {
        host.arch.is_none_or(|arch| target.arch() == arch)
            && (is_listed(*target) || builds_all && target.narrower().is_some_and(is_listed))
    };
    for target in Target::ALL.into_iter().filter(is_built) {
        let code = uses(target);
        variants.insert(
            target.lineage().take_while(|&weaker| uses(weaker) == code).last().unwrap_or(target),
            code,
        );
    }
    let finish = |(number, kernel): (usize, Builder)| {
        kernel.finish(number, variants.iter().map(|(&it, code)| (it, code[number])).collect())
    };
    let compiled: Vec<Compiled> = builders.into_iter().enumerate().map(finish).collect();
    let rank = |variant: Target, kind: CoreKind| {
        let tiles = products.iter().zip(&variants[&variant][kernels.len()..]);
        let tile_rank: usize =
            tiles.filter_map(|(tiles, own)| tiles.iter().position(|tile| tile == own)).sum();
        let cost = |kernel: &Compiled| kernel.code[&kernel.serves[&variant]].costs[kind as usize].0;
        (
            variant.arch() as u8,
            tile_rank,
            !variant.is_streaming(),
            compiled.iter().map(cost).sum::<u64>(),
            std::cmp::Reverse(variant),
        )
    };
    let orders = CoreKind::ALL.map(|kind| {
        let mut order: Vec<Target> = variants.keys().copied().collect();
        order.sort_by_cached_key(|&variant| rank(variant, kind));
        order
    });
    let ranks = ranking::merge(&orders);
    let [all, ..] = orders;
    let has_wider =
        |variant: &Target| compiled.iter().any(|it| it.serves[variant].narrower().is_some());
    let wider = all.iter().copied().filter(has_wider).collect();
    (Variants { all, ranks, wider }, compiled)
}

impl Compiled {
    fn unbuilt(number: usize, kernel: &Kernel) -> Self {
        let (serves, short, code) = Default::default();
        Self { number, results: kernel.result_types(), serves, short, wider_from: None, code }
    }

    /// The module of `target`'s code, for a variant to call.
    ///
    /// A wider variant has a copy of its own. LLVM inlines a large kernel only into a sole caller.
    fn module(&self, target: Target, variant: Target) -> Ident {
        let (number, name) = (self.number, target.name());
        match variant.register_bits() > target.register_bits() {
            true => format_ident!("__kernel{number}_{name}_in_{}", variant.name()),
            false => format_ident!("__kernel{number}_{name}"),
        }
    }

    /// Drops the narrower code from the wider variants, which short inputs do not reach.
    pub fn assume_long(&mut self) {
        self.short.retain(|target, _| target.narrower().is_none());
    }

    /// The code that a variant runs, and then any that it runs on short inputs.
    fn runs(&self, variant: Target) -> impl Iterator<Item = Target> {
        let own = self.serves[&variant];
        [own].into_iter().chain(self.short.get(&own).map(|&(_, weaker)| weaker))
    }

    /// The least count at which any of an architecture's variants runs it by itself.
    pub fn least_paying(&self, arch: Arch) -> Option<u64> {
        let own = self.code.iter().filter(|(target, _)| target.arch() == arch);
        own.filter_map(|(_, it)| Some(it.summary.pays_from.least()?.max(it.summary.least_count)))
            .min()
    }

    /// The least count at which it is worth the dispatch too.
    pub fn least_entering(&self, arch: Arch) -> Option<u64> {
        let own = self.code.iter().filter(|(target, _)| target.arch() == arch);
        let least = own.filter_map(|(_, it)| it.summary.enters_from.least()).min();
        self.least_paying(arch).map(|paying| paying.max(least.unwrap_or(0)))
    }

    /// A module for each target's code.
    pub fn modules(&self, core: &syn::Path) -> TokenStream {
        let calls = self.serves.keys().flat_map(|&variant| {
            self.runs(variant).map(move |target| (self.module(target, variant), target))
        });
        let module = |(name, target): (Ident, Target)| {
            let only = spell::only_on(target.arch());
            let source: TokenStream =
                self.code[&target].source.parse().expect("the emitters write Rust");
            quote!(#only #[allow(clippy::all)] mod #name { use #core as simd_core; #source })
        };
        BTreeMap::from_iter(calls).into_iter().map(module).collect()
    }
}

impl Variants {
    /// The variant that a wider one leaves short inputs to, if the function has it.
    pub fn narrower(&self, variant: Target) -> Option<Target> {
        variant.narrower().filter(|it| self.all.contains(it))
    }

    /// The features of a variant's function. With more than it needs, LLVM would widen the user's loops.
    pub fn features(&self, variant: Target) -> &'static str {
        variant
            .narrower()
            .filter(|_| !self.wider.contains(&variant))
            .unwrap_or(variant)
            .enabled_features()
    }

    /// Whether the kernel for `__target` should run: it is faster than the user's loop over
    /// `__count` iterations, or the target is forced and it would run any of them.
    ///
    /// `rounds` gives the count of the longest inner loop.
    pub fn is_worth_running(
        &self,
        kernel: &Compiled,
        mut rounds: impl FnMut() -> TokenStream,
    ) -> TokenStream {
        let arms = self.all.iter().map(|variant| {
            // Wider code leaves the counts that are in doubt to the narrower.
            let own = kernel.serves[variant];
            let judged = kernel.runs(*variant).last().filter(|_| !own.is_streaming());
            let Summary { least_count, pays_from, .. } =
                &kernel.code[&judged.unwrap_or(own)].summary;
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
        let arm = |&variant: &Target| {
            let run = |target| {
                let module = kernel.module(target, variant);
                let call = quote!(unsafe { #module::run(__count, #(#arguments),*) });
                // Inlined, it would compare into mask registers, for which a recurrence has no time.
                let recurs = kernel.code[&target].summary.idioms.contains(&Idiom::Recurrence);
                match recurs && variant.register_bits() > target.register_bits() {
                    true => quote!(__simd::apart(|| #call)),
                    false => call,
                }
            };
            let own = kernel.serves[&variant];
            let call = kernel.short.get(&own).map_or(run(own), |&(least, weaker)| {
                let (least, long, short) = (Literal::u64_unsuffixed(least), run(own), run(weaker));
                quote!(if __count >= #least || __forcing.is_on() { #long } else { #short })
            });
            (kernel.module(own, variant), (variant, call))
        };
        // Variants that run the same module share an arm.
        let mut calls = BTreeMap::<Ident, (Vec<Target>, TokenStream)>::new();
        for (module, (variant, call)) in self.all.iter().map(arm) {
            calls.entry(module).or_insert((Vec::new(), call)).0.push(variant);
        }
        let arms = calls.into_values().map(|(users, call)| {
            let only = spell::only_on(users[0].arch());
            let users = users.into_iter().map(spell::target);
            quote!(#only #(#users)|* => #call,)
        });
        // A build for another architecture has no other arm to take the type from.
        let results = kernel.results.iter().map(|&ty| spell::lane(ty));
        quote!(match __target { #(#arms)* _ => __simd::no_kernel::<(::core::primitive::usize, #(#results),*)>() })
    }
}
