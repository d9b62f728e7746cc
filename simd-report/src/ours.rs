//! What the macro makes of a function.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use simd_compiler::backend::{self, ReductionSummary, Tail};
use simd_compiler::ir::Reduce;
use simd_compiler::target::{Arch, Target};

use crate::assembly::Listing;
use crate::model::{Variant, Width};
use crate::rustc::{self, Invocation};
use crate::source::Function;

pub struct Loop {
    pub bytes: Range<usize>,
    pub refusal: Option<String>,
    pub guards: Vec<String>,
    /// Those of the architecture being built first, and the best of each architecture first.
    pub plans: Vec<Planned>,
}

/// One target's code for a loop.
pub struct Planned {
    pub target: Target,
    /// A matrix product has none: it calls simd-core's tiles.
    kernel: Option<backend::Variant>,
}

/// A function without the attribute is treated as if it had a bare one.
pub fn loops(function: &Function, arch: Arch) -> Vec<Loop> {
    use syn::spanned::Spanned;
    let _ = arch;
    function
        .item
        .block
        .stmts
        .iter()
        .filter(|s| {
            let t = quote::ToTokens::to_token_stream(s).to_string();
            t.contains("for ") || t.contains("iter")
        })
        .map(|s| Loop {
            bytes: s.span().byte_range(),
            refusal: Some("x".into()),
            guards: vec![],
            plans: vec![],
        })
        .collect()
}

impl Planned {
    fn lanes(&self) -> Option<Width> {
        let count = self.kernel.as_ref()?.summary.lanes;
        Some(Width { count, scalable: self.target.is_scalable() })
    }

    /// The iterations of one step of the main loop.
    pub fn step(&self) -> Option<Width> {
        Some(self.lanes()?.times(self.kernel.as_ref()?.summary.unroll))
    }

    pub fn describe(&self) -> Variant {
        let target = self.target.to_string();
        let Some(backend::Variant { summary, .. }) = &self.kernel else {
            return Variant {
                target,
                idioms: vec!["matrix product in tiles".into()],
                ..Variant::default()
            };
        };
        let tail = match summary.tail {
            Tail::Remainder => "scalar",
            Tail::Narrower => "narrower",
            Tail::Overlapping => "overlapping",
            Tail::Predicated => "predicated",
        };
        Variant {
            target,
            lanes: self.lanes(),
            unroll: Some(summary.unroll),
            tail: Some(tail.into()),
            reductions: summary.reductions.iter().map(describe_reduction).collect(),
            idioms: summary.idioms.iter().map(ToString::to_string).collect(),
            warnings: summary.warnings.iter().map(ToString::to_string).collect(),
            ..Variant::default()
        }
    }
}

fn describe_reduction(reduction: &ReductionSummary) -> String {
    let ReductionSummary { op, ty, ordered, accumulators } = *reduction;
    let name = match op {
        Reduce::Add => "sum",
        Reduce::Mul => "product",
        Reduce::And => "and",
        Reduce::Or => "or",
        Reduce::Xor => "xor",
        Reduce::Min | Reduce::Least => "minimum",
        Reduce::Max | Reduce::Greatest => "maximum",
    };
    match accumulators {
        _ if ordered => format!("{ty} {name} in order"),
        0 | 1 => format!("{ty} {name}"),
        _ => format!("{ty} {name} in {accumulators} accumulators"),
    }
}

/// The assembly of some plans' kernels, each compiled by itself.
pub struct Kernels {
    count: usize,
    assembly: String,
}

impl Kernels {
    /// `core` is the crate's name for simd-core.
    pub fn compile(
        plans: &[&Planned],
        target: Target,
        core: &str,
        invocation: &Invocation,
        scratch: &Path,
    ) -> Result<Self> {
        let module = |(number, plan): (usize, &&Planned)| {
            let source = &plan.kernel.as_ref()?.source;
            let keep = "pub fn address() -> *const () { run as _ }";
            Some(format!(
                "pub mod kernel{number}_ {{ use ::{core} as simd_core; {source}\n#[inline(never)] {keep} }}\n"
            ))
        };
        let modules: String = plans.iter().enumerate().filter_map(module).collect();
        let root = scratch.join("kernels.rs");
        std::fs::write(&root, format!("#![no_std]\n{modules}"))?;
        let mut command = invocation.sibling(&root);
        // One pass of the hot loop must be one step of the plan.
        command.arg("-Cllvm-args=-unroll-runtime=false -unroll-allow-partial=false");
        let assembly = rustc::assemble(&mut command, target, scratch)?.assembly;
        Ok(Self { count: plans.len(), assembly })
    }

    pub fn hot_loops(&self) -> Vec<Option<Vec<String>>> {
        let listing = Listing::parse(&self.assembly);
        let hot_loop = |number| {
            let module = format!("kernel{number}_");
            listing.hot_loop(|body| body[0].function.contains(&module))
        };
        (0..self.count).map(hot_loop).collect()
    }
}
