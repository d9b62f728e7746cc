//! What a plan amounts to, for the dispatcher and the report.

use super::Lowered;
use super::machine::Machine;
use super::shape::Shape;
use super::usage::Usage;
use crate::cost::{Cost, Threshold, UsualRun};
use crate::ir::{Kernel, Reduce, Ty};

/// Streaming mode pays once a loop has this much work, in thousandths of a cycle. Entering and
/// leaving it takes some hundred cycles, and results come back from its unit slowly.
const STREAMING_WORK: u64 = 2_000_000;

/// The decisions behind one variant. On a scalable target, numbers of iterations are those at a
/// vector length of 128 bits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// The iterations in one register of the narrowest type.
    pub lanes: u32,
    /// How many times `lanes` one step of the main loop covers.
    pub unroll: u32,
    /// What follows the main loop.
    pub tail: Tail,
    /// The kernel's reductions, in order.
    pub reductions: Vec<ReductionSummary>,
    /// The special instructions that it uses, sorted.
    pub idioms: Vec<Idiom>,
    /// Its slow parts, sorted.
    pub warnings: Vec<Warning>,
    /// With a smaller count it runs no iteration.
    pub least_count: u64,
    /// For a streaming variant, the least count that repays the change of mode.
    pub streams_from: Option<u64>,
    /// With a smaller count the user's loop is faster, and runs unless the target is forced.
    pub pays_from: Threshold,
    /// Likewise, below these counts a function with no other kernel is faster with no dispatch.
    pub enters_from: Threshold,
    /// The main loop's estimated time for one iteration.
    pub cost: Cost,
    /// What the report says of it.
    pub usual: UsualRun,
}

impl Summary {
    pub(super) fn new(kernel: &Kernel, machine: Machine, shape: &Shape, lowered: &Lowered) -> Self {
        let mut usage = Usage::of(&lowered.program, machine);
        // The scalable emitter allocates registers itself, and knows.
        if !machine.is_scalable() && usage.variables + usage.temporaries > machine.registers() {
            usage.warnings.insert(Warning::Spill);
        }
        usage.warnings.extend(kernel.graph.has_serial_scan().then_some(Warning::Recurrence));
        let step = lowered.program.main_stage().step.0;
        let cost = usage.time.div_ceil(step.into());
        let reductions = kernel.reductions.iter().zip(&lowered.accumulators);
        let reductions = reductions.map(|(reduction, &accumulators)| ReductionSummary {
            op: reduction.op,
            ty: kernel.graph.ty(reduction.start),
            ordered: reduction.ordered,
            accumulators,
        });
        let shortest = shape.stages.iter().map(|stage| stage.lanes).min();
        let tail = shape.tail();
        Self {
            lanes: shape.lanes.min(step),
            unroll: step.div_ceil(shape.lanes),
            tail,
            reductions: reductions.collect(),
            idioms: lowered.idioms.iter().copied().collect(),
            warnings: usage.warnings.into_iter().collect(),
            least_count: shortest.filter(|_| tail != Tail::Predicated).map_or(1, u64::from),
            pays_from: Threshold::default(),
            enters_from: Threshold::default(),
            streams_from: machine.target.is_streaming().then(|| STREAMING_WORK.div_ceil(cost)),
            cost: Cost(cost),
            usual: UsualRun::default(),
        }
    }
}

/// How the iterations after the last whole vector run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tail {
    /// In the user's own loop.
    #[default]
    Remainder,
    /// In narrower vectors, and what is left then in the user's own loop.
    Narrower,
    /// In one more vector, which overlaps the one before.
    Overlapping,
    /// In a vector with inactive lanes.
    Predicated,
}

/// How a reduction runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReductionSummary {
    /// Its operator.
    pub op: Reduce,
    /// The type of its total.
    pub ty: Ty,
    /// Whether it keeps the scalar order.
    pub ordered: bool,
    /// How many registers of the main loop hold a part of it.
    pub accumulators: u32,
}

macro_rules! described {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name {
            $(#[doc = $text] $variant,)*
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self {
                    $(Self::$variant => $text,)*
                })
            }
        }
    };
}

described! {
    /// A pattern that has instructions of its own.
    Idiom {
        FusedMultiplyAdd = "fused multiply-add",
        DotProduct = "widening dot product",
        MixedSignDotProduct = "mixed-sign dot product",
        SmallFloatDotProduct = "small-float dot product",
        AbsDiffSum = "sum of absolute differences",
        WideningSum = "widening sum",
        Count = "count",
        WideningMultiply = "widening multiply",
        SaturatingNarrow = "saturating narrow",
        RoundingShift = "rounding shift",
        Lookup = "table in registers",
        Records = "interleaved records",
        Fields = "lanes within an iteration",
        Recurrence = "recurrences side by side",
        Transpose = "transpose in registers",
        EarlyExit = "early exit",
        Pick = "choice of an iteration",
        Scan = "scan",
        LinearRecurrence = "linear recurrence",
        Compaction = "compaction",
        Bitmap = "bitmap",
        BlockSum = "sums within blocks",
        RegisterTile = "register tile",
        OuterLoop = "outer-loop vectorisation",
    }
}

described! {
    /// Something that keeps a loop well below the speed of its vector width.
    Warning {
        Gather = "gather",
        Scatter = "scatter",
        MaskedStore = "masked store, lane by lane",
        Division = "division or square root",
        OrderedReduction = "reduction in scalar order",
        Recurrence = "recurrence, lane by lane",
        Spill = "register spill",
    }
}
