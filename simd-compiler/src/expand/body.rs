//! The new body of a function whose loops all have kernels.

use std::rc::Rc;

use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;

use super::options::Options;
use super::profile::Probes;
use super::render::Edits;
use super::report::{self, KernelReport, LoopOutcome, LoopReport, VariantReport};
use super::shortcut::Shortcut;
use super::variants::{self, Compiled, Request, Variants};
use super::{Environment, call, checks, dispatch, halves, product, resume, spell};
use crate::front::attributes::allowed_lints;
use crate::front::legality::{Context, Contraction, Finish, Plan};
use crate::front::lower::Findings;
use crate::front::site::{Site, head};
use crate::front::tree::{CallableId, Function, Syntax};
use crate::front::{nesting, unknowns};
use crate::ir::Kernel;
use crate::schedule::{Decision, Verdict};
use crate::target::Arch;

/// The borrow checker's time is quadratic in a body's size. Past this many kernels, the code around
/// each is a closure, which is a body of its own.
const MOST_KERNELS_IN_A_BODY: usize = 16;

/// A loop that only counts needs no kernel.
fn kernel_of<'p>(plan: &'p Plan) -> Option<&'p Kernel> {
    Some(&plan.kernel).filter(|kernel| !kernel.roots().is_empty())
}

fn epilogue_of<'p>(nest: &'p Contraction) -> Option<&'p Kernel> {
    if let Finish::Epilogue { kernel, .. } = &nest.finish { Some(kernel) } else { None }
}

/// The body, and a report on each decision. A refused loop stays as it is.
pub fn body<'t, 'a>(
    item: &syn::ItemFn,
    function: &'t Function<'a>,
    decisions: &[Rc<Decision<'t, 'a>>],
    options: &Options,
    host: &Environment,
) -> (TokenStream, Vec<LoopReport>) {
    let request = |is_fallback| move |kernel| Request { kernel, is_fallback };
    let (mut kernels, mut products) = (Vec::new(), Vec::new());
    for decision in decisions {
        match &decision.verdict {
            Verdict::Vectorised(_, plans) => {
                kernels.extend(plans.iter().filter_map(kernel_of).map(request(false)))
            }
            Verdict::Contracted(nests, by_loop) => {
                kernels.extend(nests.iter().filter_map(epilogue_of).map(request(false)));
                let plans = by_loop.iter().flat_map(|(_, plans)| plans);
                kernels.extend(plans.filter_map(kernel_of).map(request(true)));
                products.extend(nests.iter().map(Contraction::tiles));
            }
            Verdict::Refused(_) => {}
        }
    }
    let (variants, mut compiled) = variants::compile(&kernels, &products, options, host);
    let lints = allowed_lints(&item.block);
    let allow = spell::ours(quote!(#(#[allow(#lints)])*));
    let (mut edits, shortcut) = (Edits::default(), Shortcut::new(item, function, &variants));
    if let ([decision], [kernel]) = (decisions, &mut compiled[..])
        && let Verdict::Vectorised(site, plans) = &decision.verdict
        && let [plan] = &plans[..]
        && function.callables.iter().skip(1).all(|it| !it.extent.contains(&site.expr.extent.start))
        && dispatch::can_narrow(item, &variants)
        && shortcut.is_bounded(site, plan)
    {
        kernel.assume_long();
    }
    halves::convert_in_hardware(function, &mut edits);
    let probes = Probes { are_on: host.is_profiled };
    let mut writer = Writer {
        variants: &variants,
        compiled: compiled.iter(),
        edits,
        allow,
        shortcut,
        probes,
        is_large: kernels.len() > MOST_KERNELS_IN_A_BODY,
    };
    let reports = decisions.iter().map(|decision| writer.decision(decision, function)).collect();
    if let Some(Decision { expr, verdict: Verdict::Contracted(nests, _) }) =
        decisions.last().map(|it| &**it)
        && decisions.iter().all(|it| expr.extent.contains(&it.expr.extent.start))
        && !nests.iter().any(Contraction::has_dense_rows)
    {
        writer.shortcut.leave_tiny(expr);
    }
    let (core, ranking) =
        (options.core.as_ref().unwrap_or(&host.core), dispatch::ranking(&variants));
    let modules = compiled.iter().map(|kernel| kernel.modules(core));
    let enter = dispatch::enter(
        item,
        Some(&variants),
        probes.is_small(writer.shortcut.condition()),
        writer.shortcut.is_short(),
        writer.edits.block(&item.block),
    );
    let (glue, probe) = (probes.glue(core), probes.call(&item.sig.ident));
    let imports = quote! {
        #glue
        use #core::__private::glue::{AsIterator as _, AsUnvisited as _, AsReceiver as _, AsSlice as _, AsText as _, AsVector as _, Referent as _};
    };
    (quote!(#imports #(#modules)* #ranking #probe #enter), reports)
}

struct Writer<'w, 't, 'a> {
    variants: &'w Variants,
    /// In the order of the decisions.
    compiled: std::slice::Iter<'w, Compiled>,
    edits: Edits,
    /// The code around a kernel repeats names on which the user may have allowed a lint.
    allow: TokenStream,
    shortcut: Shortcut<'t, 'a>,
    probes: Probes,
    /// See [`MOST_KERNELS_IN_A_BODY`].
    is_large: bool,
}

/// The value of the first block that gives something other than 0.
fn first_of(blocks: Vec<TokenStream>) -> TokenStream {
    let chained = blocks
        .into_iter()
        .rev()
        .reduce(|later, block| quote!(match #block { 0 => #later, __done => __done }));
    chained.unwrap_or_default()
}

/// The block, or 0 if a guess behind it does not hold.
fn confirmed(block: TokenStream, findings: &Findings, context: &Context) -> TokenStream {
    match checks::condition(&findings.guesses, context.function, context.candidates) {
        Some(holds) => quote!((if #holds { #block } else { 0 })),
        None => block,
    }
}

impl<'t, 'a> Writer<'_, 't, 'a> {
    fn decision(&mut self, decision: &Decision<'t, 'a>, function: &'t Function<'a>) -> LoopReport {
        let expr = decision.expr;
        let blockers = match &decision.verdict {
            Verdict::Refused(first) => unknowns::all(function, expr, first),
            _ => Vec::new(),
        };
        let report =
            |outcome| LoopReport { head: head(expr).span(), span: expr.span(), outcome, blockers };
        let Syntax::Expr(syntax) = expr.syntax else { unreachable!("sites are expressions") };
        // A closure that captured the function's choice would be another kind of closure. Rayon
        // takes any kind, and the choice must reach its threads.
        let parallel = nesting::parallel_closures(function);
        let is_nested = function.callables.iter().enumerate().skip(1).any(|(id, callable)| {
            callable.extent.contains(&expr.extent.start) && !parallel.contains(&CallableId(id))
        });
        let choose = is_nested.then(dispatch::choose);
        let (code, outcome) = match &decision.verdict {
            Verdict::Refused(error) => return report(LoopOutcome::Refused(error.clone())),
            Verdict::Vectorised(site, plans) => {
                let (code, reports) = self.vectorised(site, plans, choose);
                (code, LoopOutcome::Vectorised(reports))
            }
            Verdict::Contracted(nests, by_loop) => {
                self.shortcut.add_product();
                let block = |nest: &Contraction| {
                    let epilogue = epilogue_of(nest).and_then(|_| self.compiled.next());
                    confirmed(
                        product::product_block(nest, epilogue, self.variants),
                        &nest.findings,
                        &nest.context,
                    )
                };
                let product = first_of(nests.iter().map(block).collect());
                let product = self.probes.around_product(head(expr).span(), product);
                let tile = |&variant: &crate::target::Target| {
                    Some((variant, variant.lineage().find(|own| nests[0].tiles().contains(own))?))
                };
                let tiles = self.variants.all.iter().filter_map(tile).collect();
                let checks = checks::checks(
                    nests.iter().flat_map(|nest| &nest.findings.guesses),
                    function,
                    &mut self.edits,
                );
                let by_loop = match by_loop {
                    Some((site, plans)) => self.vectorised(site, plans, None).0,
                    None => self.edits.expr(syntax),
                };
                let (tiny, original) = (product::TINY, Edits::default().expr(syntax));
                let code = quote!({
                    #choose #checks
                    match if __simd::is_scalar(__target) { #tiny } else { #product } {
                        0 => { #by_loop }
                        #tiny => #original,
                        _ => {}
                    }
                });
                (code, LoopOutcome::Contracted(tiles))
            }
        };
        self.edits.replace(syntax, code);
        report(outcome)
    }

    fn vectorised(
        &mut self,
        site: &Site<'t, 'a>,
        plans: &[Plan],
        choose: Option<TokenStream>,
    ) -> (TokenStream, Vec<KernelReport>) {
        let guesses = plans.iter().flat_map(|plan| &plan.findings.guesses);
        let checks = checks::checks(guesses, plans[0].context.function, &mut self.edits);
        let kernels: Vec<_> = plans
            .iter()
            .map(|plan| (plan, kernel_of(plan).and_then(|_| self.compiled.next())))
            .collect();
        kernels.iter().for_each(|&(plan, kernel)| self.shortcut.add(site, plan, kernel));
        let never_pays = |&(plan, kernel): &(&Plan, Option<&Compiled>)| {
            let trips = plan.kernel.expected_trips.zip(kernel);
            trips.is_some_and(|(trips, it)| {
                Arch::ALL
                    .iter()
                    .all(|&arch| it.least_paying(arch).is_none_or(|least| trips < least))
            })
        };
        let choose = choose.map(|usual| {
            if kernels.iter().all(never_pays) { dispatch::choose_scalar() } else { usual }
        });
        let vector = |count: &TokenStream, output: &TokenStream| {
            let block = |&(plan, kernel): &(&Plan, _)| {
                confirmed(
                    call::vector_block(plan, kernel, (self.variants, self.probes), count, output),
                    &plan.findings,
                    &plan.context,
                )
            };
            let (allow, mut blocks) = (&self.allow, first_of(kernels.iter().map(block).collect()));
            if self.is_large {
                blocks = quote!(__simd::call(#[inline(always)] || #blocks));
            }
            let blocks = self.probes.around(head(site.expr).span(), count, blocks);
            if allow.is_empty() { blocks } else { quote!({ #allow let __done = #blocks; __done }) }
        };
        let reports = kernels.iter().map(|&(plan, kernel)| self.kernel_report(plan, kernel));
        (
            resume::site(site, plans, &self.edits, quote!(#choose #checks), &vector),
            reports.collect(),
        )
    }

    fn kernel_report(&self, plan: &Plan, kernel: Option<&Compiled>) -> KernelReport {
        let variant = |&variant: &crate::target::Target| {
            let kernel = kernel?;
            let target = kernel.serves[&variant];
            Some(VariantReport {
                variant,
                target,
                source: kernel.code[&target].source.clone(),
                summary: kernel.code[&target].summary.clone(),
            })
        };
        KernelReport {
            guards: report::guards(plan),
            most_rounds: plan.most_rounds,
            always_fails: plan.hazards.always_fails,
            variants: self.variants.all.iter().filter_map(variant).collect(),
        }
    }
}
