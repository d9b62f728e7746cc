//! x86 cores.

use super::Core;
use super::Operation::*;
use super::Unit::*;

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
        _ => unreachable!("only SVE has {operation:?}"),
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

/// Skylake's 512-bit vectors, which leave it two pipelines.
pub(crate) const WIDE_X86: Core = Core {
    throughputs: &[
        (&[Vector, Multiplier, Shifter, Permuter], 2),
        (&[Shifter], 1),
        (&[Permuter], 1),
        (&[Loader], 2),
        (&[Storer], 1),
        (&[Scalar, ScalarMultiplier, Brancher], 3),
        (&[ScalarMultiplier], 1),
        (&[Brancher], 1),
        (&[Divider], 1),
    ],
    uses: |operation| match operation {
        Blend => &[(Vector, 1)],
        Shuffle | CompareToPredicate | FloatCompareToPredicate => &[(Permuter, 1)],
        PredicateLogic => &[(Shifter, 1)],
        DivideF32 => &[(Multiplier, 3), (Divider, 8)],
        DivideF64 => &[(Multiplier, 3), (Divider, 14)],
        Divide32 => &[(Permuter, 32), (Scalar, 48), (Divider, 96)],
        Divide64 => &[(Permuter, 20), (Scalar, 48), (Divider, 80)],
        _ => (X86.uses)(operation),
    },
    ..X86
};
