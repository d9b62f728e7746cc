//! What each kind of instruction costs on a typical core.

use Operation::*;
use Unit::*;

/// A kind of instruction. It works on vectors unless its name says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Integer addition, comparison, minimum or logic.
    Simple,
    /// A choice of lanes by a mask.
    Blend,
    /// A shift, or a widening, narrowing or pairwise addition that the shifter does.
    Shift,
    /// A product of integer lanes whose factors have up to 16 bits, or a widening one.
    Multiply,
    /// The low half of a product of 32-bit lanes.
    Multiply32,
    /// A dot product of bytes.
    Dot,
    /// Float addition, comparison or minimum, of vectors or scalars.
    FloatAdd,
    /// A float product, fused or not, of vectors or scalars.
    FloatMultiply,
    /// A rounding or a conversion of 64-bit lanes or of a scalar.
    Convert64,
    /// The same, of narrower lanes.
    Convert32,
    /// A division or a square root of `f32` lanes.
    DivideF32,
    /// A division or a square root of `f64` lanes.
    DivideF64,
    /// A division of 32-bit integer lanes.
    Divide32,
    /// A division of 64-bit integer lanes.
    Divide64,
    /// A fixed permutation within 128 bits, or the insertion of a lane.
    Shuffle,
    /// A permutation by indices, or across blocks of 128 bits.
    Permute,
    /// A move to a scalar register.
    Extract,
    /// A load.
    Load,
    /// A store.
    Store,
    /// An integer comparison that sets a predicate.
    CompareToPredicate,
    /// A float comparison that sets a predicate.
    FloatCompareToPredicate,
    /// Logic on predicates.
    PredicateLogic,
    /// Scalar addition, logic, shift or choice.
    ScalarSimple,
    /// A scalar integer product.
    ScalarMultiply,
    /// A scalar integer division.
    ScalarDivide,
    /// A scalar division or square root of a float.
    ScalarFloatDivide,
    /// A scalar store.
    ScalarStore,
    /// A comparison and a branch that is predicted.
    Branch,
}

/// A group of pipelines. A core says which groups overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Any vector pipeline.
    Vector,
    /// Those that multiply and convert.
    Multiplier,
    /// Those that shift.
    Shifter,
    /// Those that permute lanes and move them to memory or to scalars.
    Permuter,
    /// The one that sets predicates from vectors.
    Comparator,
    /// Those that combine predicates.
    Predicate,
    /// Those that load.
    Loader,
    /// Those that store.
    Storer,
    /// Any integer pipeline.
    Scalar,
    /// Those that multiply scalars.
    ScalarMultiplier,
    /// Those that branch.
    Brancher,
    /// The cycles for which a divider is blocked. They issue nothing.
    Divider,
}

impl Unit {
    /// How many there are.
    pub const COUNT: usize = Divider as usize + 1;
}

/// The pipelines of a typical core.
#[derive(Debug)]
pub struct Core {
    /// How many micro-operations it issues in a cycle.
    pub width: u64,
    /// Groups of units, and how many micro-operations each runs in a cycle.
    pub throughputs: &'static [(&'static [Unit], u64)],
    /// The micro-operations of an instruction.
    pub uses: fn(Operation) -> &'static [(Unit, u64)],
    /// The cycles until an instruction's result is ready.
    pub latency: fn(Operation) -> u64,
    /// How many micro-operations can wait for their operands while later ones run.
    pub window: u64,
}

/// Neoverse V2, as llvm-mca has it.
pub(crate) const NEOVERSE: Core = Core {
    width: 6,
    throughputs: &[
        (&[Vector, Multiplier, Shifter, Permuter, Comparator], 4),
        (&[Multiplier, Comparator, Divider], 2),
        (&[Shifter], 2),
        (&[Permuter, Comparator], 2),
        (&[Comparator], 1),
        (&[Predicate], 1),
        (&[Loader, Storer], 3),
        (&[ScalarMultiplier], 2),
        (&[Brancher], 2),
    ],
    uses: |operation| match operation {
        Simple | Blend | Dot | FloatAdd | FloatMultiply | Shuffle => &[(Vector, 1)],
        Shift => &[(Shifter, 1)],
        Multiply | Multiply32 | Convert64 => &[(Multiplier, 1)],
        Convert32 => &[(Multiplier, 2)],
        DivideF32 => &[(Multiplier, 1), (Divider, 8)],
        DivideF64 => &[(Multiplier, 1), (Divider, 13)],
        Divide32 => &[(Multiplier, 1), (Divider, 21)],
        Divide64 => &[(Multiplier, 1), (Divider, 39)],
        Permute | Extract => &[(Permuter, 1)],
        Load => &[(Loader, 1)],
        Store => &[(Storer, 1), (Permuter, 1)],
        CompareToPredicate => &[(Comparator, 1), (Predicate, 1)],
        FloatCompareToPredicate => &[(Comparator, 1)],
        PredicateLogic => &[(Predicate, 1)],
        ScalarSimple => &[(Scalar, 1)],
        ScalarMultiply => &[(ScalarMultiplier, 1)],
        ScalarDivide => &[(Scalar, 1), (Divider, 24)],
        ScalarFloatDivide => &[(Multiplier, 1), (Divider, 5)],
        ScalarStore => &[(Storer, 1), (Scalar, 1)],
        Branch => &[(Brancher, 1)],
    },
    latency: |operation| match operation {
        ScalarSimple | Branch | Store | ScalarStore => 1,
        Multiply | Multiply32 | Load => 4,
        Dot | FloatMultiply | Convert32 | Convert64 => 3,
        DivideF32 | DivideF64 | Divide32 | Divide64 | ScalarDivide | ScalarFloatDivide => 12,
        _ => 2,
    },
    window: 96,
};

/// Between Skylake and Zen 4.
pub(crate) const X86: Core = Core {
    width: 5,
    throughputs: &[
        (&[Vector, Multiplier, Shifter, Permuter], 3),
        (&[Multiplier], 2),
        (&[Shifter], 2),
        (&[Permuter], 1),
        (&[Loader], 2),
        (&[Storer], 1),
        (&[Scalar, ScalarMultiplier, Brancher], 4),
        (&[ScalarMultiplier], 1),
        (&[Brancher], 2),
        (&[Divider], 1),
    ],
    uses: |operation| match operation {
        Simple | FloatAdd | CompareToPredicate | FloatCompareToPredicate | PredicateLogic => {
            &[(Vector, 1)]
        }
        Blend => &[(Vector, 2)],
        Shift | Shuffle => &[(Shifter, 1)],
        Multiply | Dot | FloatMultiply | Convert32 | Convert64 => &[(Multiplier, 1)],
        Multiply32 => &[(Multiplier, 2)],
        DivideF32 => &[(Multiplier, 1), (Divider, 4)],
        DivideF64 => &[(Multiplier, 1), (Divider, 7)],
        // Each lane is divided as a scalar.
        Divide32 => &[(Permuter, 16), (Scalar, 24), (Divider, 48)],
        Divide64 => &[(Permuter, 10), (Scalar, 24), (Divider, 40)],
        Permute | Extract => &[(Permuter, 1)],
        Load => &[(Loader, 1)],
        Store | ScalarStore => &[(Storer, 1)],
        ScalarSimple => &[(Scalar, 1)],
        ScalarMultiply => &[(ScalarMultiplier, 1)],
        ScalarDivide => &[(Scalar, 3), (Divider, 7)],
        ScalarFloatDivide => &[(Multiplier, 1), (Divider, 3)],
        Branch => &[(Brancher, 1)],
    },
    latency: |operation| match operation {
        FloatAdd | Multiply | Dot | Permute | Extract | ScalarMultiply => 3,
        FloatMultiply | Convert32 | Convert64 | Load => 4,
        Multiply32 => 6,
        DivideF32 | DivideF64 | Divide32 | Divide64 | ScalarDivide | ScalarFloatDivide => 12,
        _ => 1,
    },
    window: 96,
};
