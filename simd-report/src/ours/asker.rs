//! Runs the macro's compiler on a function, as the macro would within this crate.

use std::ops::Range;

use anyhow::{Context, Result};
use proc_macro2::TokenStream;
use quote::ToTokens;
use simd_compiler::source::{Build, Position};
use simd_compiler::target::Arch;
use simd_compiler::{
    Environment, Error, Expansion, Guard, LoopOutcome, LoopReport, Reason, Sources,
};
use syn::Expr;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

use super::{Dependency, Finding, Loop, Planned, blockers};
use crate::model::Refusal;
use crate::rustc::Invocation;
use crate::source::{Configuration, File, Function, Helpers};

pub struct Asker<'a> {
    pub files: &'a [File],
    pub helpers: Helpers,
    pub arch: Arch,
    configuration: &'a Configuration,
    build: Option<Build>,
    has_complex: bool,
    /// Whether the variants of other architectures are wanted.
    plans_others: bool,
}

impl<'a> Asker<'a> {
    pub fn new(
        invocation: &Invocation,
        (files, configuration): (&'a [File], &'a Configuration),
        dependency: Option<&Dependency>,
    ) -> Result<Self> {
        let build = invocation.source_build();
        Ok(Self {
            files,
            helpers: Helpers::new(files, &invocation.dependencies_files(), configuration),
            arch: configuration.arch().context("only x86-64 and AArch64 have vector targets")?,
            configuration,
            build: build.map(|build| Build {
                configuration: configuration.0.clone(),
                is_check: false,
                ..build
            }),
            has_complex: dependency.is_some_and(|it| it.has_complex),
            plans_others: true,
        })
    }

    pub fn for_this_arch(self) -> Self {
        Self { plans_others: false, ..self }
    }

    /// A function without the attribute is treated as if it had one.
    pub fn findings(&self, is_wanted: impl Fn(&File, &Function) -> bool) -> Vec<Finding<'a>> {
        let functions = self
            .files
            .iter()
            .enumerate()
            .flat_map(|(number, file)| file.functions.iter().map(move |it| (number, it)));
        let wanted = functions.filter(|&(number, it)| is_wanted(&self.files[number], it));
        wanted.filter_map(|(number, function)| Finding::new(self, number, function)).collect()
    }

    /// A function that `compiles` has whatever features it needs.
    pub(super) fn loops(
        &self,
        file: &File,
        item: &syn::ItemFn,
        arguments: TokenStream,
        compiles: bool,
    ) -> Vec<Loop> {
        let name = file.extent(&item.sig.ident.span().byte_range());
        let positions =
            vec![Position { file: file.path.clone().into(), line: name.line, column: name.column }];
        let sources = Sources {
            build: self.build.clone(),
            positions,
            has_complex: self.has_complex || compiles,
        };
        let arch = Some(self.arch).filter(|_| !self.plans_others);
        let host = Environment {
            helpers: Some(self.helpers.seen_from(file)),
            sources,
            arch,
            ..Environment::default()
        };
        let expand = |item: &syn::ItemFn| {
            simd_compiler::vectorize(arguments.clone(), item.to_token_stream(), &host)
        };
        let Expansion { errors, loops, .. } = expand(item);
        let Some(error) = errors.first().filter(|_| loops.is_empty()) else {
            return loops.iter().map(|report| self.read(file, report)).collect();
        };

        // The function is refused as a whole. If its signature is why, the macro can still find its loops.
        let mut plain = item.clone();
        (plain.sig.constness, plain.sig.asyncness) = (None, None);
        let mut places = Innermost(Vec::new());
        if plain.sig != item.sig {
            places.0.extend(expand(&plain).loops.iter().map(|report| report.span.byte_range()));
        } else {
            places.visit_block(&plain.block);
        }
        places
            .0
            .into_iter()
            .map(|bytes| refused(file, bytes, std::slice::from_ref(error)))
            .collect()
    }

    fn read(&self, file: &File, report: &LoopReport) -> Loop {
        let mut found = Loop { bytes: report.span.byte_range(), ..Loop::default() };
        match &report.outcome {
            LoopOutcome::Refused(_) => {
                return refused(
                    file,
                    found.bytes,
                    &Vec::from_iter(report.blockers.iter().cloned().map(Error::from)),
                );
            }
            LoopOutcome::Contracted(variants) => {
                found.kernels = 1;
                found.guards = [Guard::Bounds, Guard::Overlap].map(|it| it.to_string()).into();
                found.plans =
                    variants.iter().map(|&(own, tiles)| Planned::tiles(own, tiles)).collect();
            }
            LoopOutcome::Vectorised(kernels) => {
                let with_code = kernels.iter().filter(|kernel| !kernel.variants.is_empty());
                found.kernels = with_code.clone().count();
                if let Some(main) =
                    with_code.min_by_key(|it| (it.always_fails, it.most_rounds.is_some()))
                {
                    found.guards = main.guards.iter().map(ToString::to_string).collect();
                    found.plans = main
                        .variants
                        .iter()
                        .map(|it| Planned::kernel(it, main.always_fails))
                        .collect();
                }
            }
        }
        found.plans.retain(|plan| self.configuration.may_have(plan.target));
        // Many x86 CPUs lack the wider targets, so those are no headline.
        found
            .plans
            .sort_by_key(|it| (it.target.arch() != self.arch, it.target.narrower().is_some()));
        found
    }
}

fn refused(file: &File, bytes: Range<usize>, errors: &[Error]) -> Loop {
    let fault = |error: &Error| {
        let span = error.worded().span();
        let at = span.byte_range();
        // A helper's tokens may be in another file.
        let is_here = bytes.start <= at.start
            && at.end <= bytes.end
            && span.source_text().as_deref() == file.text.get(at.clone());
        is_here.then_some(at)
    };
    let refusal = |error: &Error| {
        let at = fault(error).map(|it| file.extent(&it));
        match error.reason().map(Reason::wording) {
            Some(wording) => Refusal { reason: wording.problem, help: wording.help, at },
            None => Refusal::new(&error.to_string(), at),
        }
    };
    let reasons = || errors.iter().filter_map(Error::reason);
    Loop {
        blockers: errors.iter().map(refusal).collect(),
        fault: errors.first().and_then(fault),
        is_uncounted: reasons().any(|it| *it == Reason::Uncounted),
        is_hopeless: reasons().any(blockers::is_hopeless),
        bytes,
        ..Loop::default()
    }
}

/// The bytes of each `for`, `while` and `loop` that holds no other.
struct Innermost(Vec<Range<usize>>);

impl Visit<'_> for Innermost {
    fn visit_expr(&mut self, expr: &syn::Expr) {
        let before = self.0.len();
        visit::visit_expr(self, expr);
        let is_loop = matches!(expr, Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_));
        if is_loop && self.0.len() == before {
            self.0.push(expr.span().byte_range());
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}
