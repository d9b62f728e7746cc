//! One target's code for one loop, in the report's terms.

use simd_compiler::VariantReport;
use simd_compiler::backend::{self, Idiom, ReductionSummary, Tail, UsualRun};
use simd_compiler::ir::Reduce;
use simd_compiler::target::Target;

use crate::model::{BreakEven, Variant, Verdict, Width};

pub struct Planned {
    /// The function's variant. This loop may use the instructions of a weaker target in it.
    pub target: Target,
    code: Code,
    /// Whether a check before it always fails.
    is_unreachable: bool,
}

enum Code {
    Kernel(Box<VariantReport>),
    /// A matrix product, in simd-core's tiles for this target.
    Tiles(Target),
}

impl Planned {
    pub fn kernel(report: &VariantReport, is_unreachable: bool) -> Self {
        Self {
            target: report.variant,
            code: Code::Kernel(Box::new(report.clone())),
            is_unreachable,
        }
    }

    pub fn tiles(target: Target, tiles: Target) -> Self {
        Self { target, code: Code::Tiles(tiles), is_unreachable: false }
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

    /// Whether it runs at some count, or at the one that the source shows.
    pub fn pays(&self) -> bool {
        let Code::Kernel(report) = &self.code else { return true };
        let summary = &report.summary;
        let is_reached = |least: u64| {
            summary.usual.count.is_none_or(|count| count >= least.max(summary.least_count))
        };
        !self.is_unreachable && summary.pays_from.least().is_some_and(is_reached)
    }

    /// Whether its main stage takes most of the time.
    pub fn is_long(&self) -> bool {
        let is_long = |it: &VariantReport| it.summary.usual.count.is_none_or(|count| count >= 256);
        self.pays() && matches!(&self.code, Code::Kernel(report) if is_long(report))
    }

    /// The cycles of a usual run, as LLVM compiles the loop and with the kernel. Tiles have none.
    pub fn cycles(&self, llvm: &Verdict) -> Option<[f64; 2]> {
        let Code::Kernel(report) = &self.code else { return None };
        let UsualRun { kernel, original, scalar, .. } = report.summary.usual;
        let [kernel, guess, scalar] =
            [kernel, original, scalar].map(|time| time.0.max(1) as f64 / 1e3);
        // LLVM's vector code gains little if it calls for each lane, or adds the lanes in order.
        let is_hindered = llvm.calls || report.summary.reductions.iter().any(reorders);
        let original = match llvm.vectorized {
            Some(false) if !llvm.from_assembly => scalar,
            Some(true) if llvm.from_assembly && !self.is_nest() => guess.min(kernel),
            Some(true) if !is_hindered => {
                guess.min(scalar / f64::from(llvm.width.map_or(4, |it| it.count.min(8))))
            }
            _ => guess,
        };
        Some([original, if self.pays() { kernel } else { original }])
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
        let step = summary.usual.step.filter(|_| summary.usual.count.is_some());
        let step = step.map_or(summary.lanes * summary.unroll, |step| step as u32);
        Variant {
            target,
            instructions: report.target.to_string(),
            lanes: Some(Width { count: summary.lanes.min(step), ..lanes(report) }),
            unroll: Some(step.div_ceil(summary.lanes)),
            count: summary.usual.count,
            tail: Some(tail.into()),
            reductions: summary.reductions.iter().map(describe_reduction).collect(),
            reorders: summary.reductions.iter().any(reorders),
            idioms: summary.idioms.iter().map(ToString::to_string).collect(),
            warnings: summary.warnings.iter().map(ToString::to_string).collect(),
            pays_from: summary.pays_from.steps().iter().map(break_even).collect(),
            never_pays: !self.pays(),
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
