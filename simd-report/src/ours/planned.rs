//! One target's code for one loop, in the report's terms.

use simd_compiler::VariantReport;
use simd_compiler::backend::{self, Idiom, ReductionSummary, Tail};
use simd_compiler::ir::Reduce;
use simd_compiler::target::Target;

use crate::model::{BreakEven, Variant, Width};

pub struct Planned {
    /// The function's variant. This loop may use the instructions of a weaker target in it.
    pub target: Target,
    code: Code,
}

enum Code {
    Kernel(VariantReport),
    /// A matrix product, in simd-core's tiles for this target.
    Tiles(Target),
}

impl Planned {
    pub fn kernel(report: &VariantReport) -> Self {
        Self { target: report.variant, code: Code::Kernel(report.clone()) }
    }

    pub fn tiles(target: Target, tiles: Target) -> Self {
        Self { target, code: Code::Tiles(tiles) }
    }

    /// Items that define the function `run`.
    pub fn source(&self) -> Option<&str> {
        if let Code::Kernel(report) = &self.code { Some(&report.source) } else { None }
    }

    /// Whether it covers the inner loops too.
    pub fn is_nest(&self) -> bool {
        let Code::Kernel(report) = &self.code else { return true };
        report.summary.idioms.contains(&Idiom::OuterLoop)
    }

    /// The iterations of one step of the main loop.
    pub fn step(&self) -> Option<Width> {
        let Code::Kernel(report) = &self.code else { return None };
        Some(lanes(report).times(report.summary.unroll))
    }

    pub fn describe(&self) -> Variant {
        let target = self.target.to_string();
        let report = match &self.code {
            Code::Kernel(report) => report,
            Code::Tiles(tiles) => {
                let (instructions, idioms) = (tiles.to_string(), vec!["matrix product".into()]);
                return Variant { target, instructions, idioms, ..Variant::default() };
            }
        };
        let summary = &report.summary;
        let tail = match summary.tail {
            Tail::Remainder => "scalar",
            Tail::Narrower => "narrower",
            Tail::Overlapping => "overlapping",
            Tail::Predicated => "predicated",
        };
        let break_even = |step: &backend::BreakEven| BreakEven {
            inner_count: step.rounds,
            count: step.count.map(|count| count.max(summary.least_count)),
        };
        Variant {
            target,
            instructions: report.target.to_string(),
            lanes: Some(lanes(report)),
            unroll: Some(summary.unroll),
            tail: Some(tail.into()),
            reductions: summary.reductions.iter().map(describe_reduction).collect(),
            reorders: summary.reductions.iter().any(reorders),
            idioms: summary.idioms.iter().map(ToString::to_string).collect(),
            warnings: summary.warnings.iter().map(ToString::to_string).collect(),
            pays_from: summary.pays_from.steps().iter().map(break_even).collect(),
            never_pays: summary.pays_from.least().is_none(),
            ..Variant::default()
        }
    }
}

fn lanes(report: &VariantReport) -> Width {
    Width { count: report.summary.lanes, scalable: report.target.is_scalable() }
}

fn reorders(reduction: &ReductionSummary) -> bool {
    reduction.ty.is_float()
        && matches!(reduction.op, Reduce::Add | Reduce::Mul)
        && !reduction.ordered
}

fn describe_reduction(reduction: &ReductionSummary) -> String {
    let ReductionSummary { op, ty, ordered, accumulators } = *reduction;
    let name = match op {
        Reduce::Add => "sum",
        Reduce::SaturatingAdd => "saturating sum",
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
