//! What the macro makes of a function.

mod kernels;
mod planned;
mod trial;

use std::ops::Range;

pub use kernels::Kernels;
pub use planned::Planned;
use quote::ToTokens;
use simd_compiler::source::{Build, Position};
use simd_compiler::target::Arch;
use simd_compiler::{Expansion, Guard, Host, LoopOutcome, LoopReport, Sources};
use syn::Expr;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

pub use trial::try_attribute;

use crate::model::Refusal;
use crate::source::{File, Function};

/// The functions of one file that have loops to report.
pub type Findings<'a> = (&'a File, Vec<(&'a Function, Vec<Loop>)>);

#[derive(Default)]
pub struct Loop {
    pub bytes: Range<usize>,
    pub refusal: Option<Refusal>,
    /// How many kernels it has. `plans` describes the first.
    pub kernels: usize,
    pub guards: Vec<String>,
    /// Those of the architecture being built first, and the best of each architecture first.
    pub plans: Vec<Planned>,
}

/// A function without the attribute is treated as if it had a bare one.
pub fn loops(
    file: &File,
    function: &Function,
    (build, helpers): (&Option<Build>, &[syn::ItemFn]),
    arch: Arch,
) -> Vec<Loop> {
    let name = file.extent(&function.item.sig.ident.span().byte_range());
    let positions =
        vec![Position { file: file.path.clone().into(), line: name.line, column: name.column }];
    // The trial shows whether `simd-core` has the feature.
    let sources = Sources { build: build.clone(), positions, has_complex: true };
    let host = Host { helpers: Some(helpers.to_vec()), sources, ..Host::default() };
    let expand = |item: &syn::ItemFn| {
        let arguments = function.arguments.clone().unwrap_or_default();
        simd_compiler::vectorize(arguments, item.to_token_stream(), &host)
    };
    let Expansion { errors, loops, .. } = expand(&function.item);
    let Some(error) = errors.first().filter(|_| loops.is_empty()) else {
        return loops.iter().map(|report| read(file, report, arch)).collect();
    };

    // The function is refused as a whole. If its signature is why, the macro can still find its loops.
    let mut plain = function.item.clone();
    (plain.sig.constness, plain.sig.asyncness) = (None, None);
    let mut places = Innermost(Vec::new());
    if plain.sig != function.item.sig {
        places.0.extend(expand(&plain).loops.iter().map(|report| report.span.byte_range()));
    } else {
        places.visit_block(&plain.block);
    }
    let refused =
        |bytes| Loop { refusal: Some(refusal(error, file, &bytes)), bytes, ..Loop::default() };
    places.0.into_iter().map(refused).collect()
}

fn read(file: &File, report: &LoopReport, arch: Arch) -> Loop {
    let mut found = Loop { bytes: report.span.byte_range(), ..Loop::default() };
    match &report.outcome {
        LoopOutcome::Refused(error) => {
            found.refusal = Some(refusal(&error.clone().into(), file, &found.bytes))
        }
        LoopOutcome::Contracted(variants) => {
            found.kernels = 1;
            found.guards = [Guard::Bounds, Guard::Overlap].map(|it| it.to_string()).into();
            found.plans = variants.iter().map(|&(own, tiles)| Planned::tiles(own, tiles)).collect();
        }
        LoopOutcome::Vectorised(kernels) => {
            let mut with_code = kernels.iter().filter(|kernel| !kernel.variants.is_empty());
            found.kernels = with_code.clone().count();
            if let Some(first) = with_code.next() {
                found.guards = first.guards.iter().map(ToString::to_string).collect();
                found.plans = first.variants.iter().map(Planned::kernel).collect();
            }
        }
    }
    found.plans.sort_by_key(|plan| plan.target.arch() != arch);
    found
}

fn refusal(error: &simd_compiler::Error, file: &File, within: &Range<usize>) -> Refusal {
    let span = error.worded().span();
    let bytes = span.byte_range();
    // A helper's tokens may be in another file.
    let is_here = within.start <= bytes.start
        && bytes.end <= within.end
        && span.source_text().as_deref() == file.text.get(bytes.clone());
    let at = is_here.then(|| file.extent(&bytes));
    match error.reason().map(simd_compiler::Reason::wording) {
        Some(wording) => Refusal { reason: wording.problem, help: wording.help, at },
        None => Refusal::new(&error.to_string(), at),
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
