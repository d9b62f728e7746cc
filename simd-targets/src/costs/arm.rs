//! Arm cores, as llvm-mca has them. A test compares the two.

use super::Core;
use super::Operation::*;
use super::Unit::*;
use crate::{Arch, Target};

/// The cores that variants are ranked for. Dispatch tells them apart by the length of SVE's vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CoreKind {
    /// Neoverse V2. It also stands for any core without SVE.
    V2,
    /// Neoverse V1.
    V1,
    /// Fujitsu A64FX.
    A64fx,
}

impl CoreKind {
    /// Every kind, by rising length. The first is the typical one.
    pub const ALL: [Self; 3] = [Self::V2, Self::V1, Self::A64fx];

    /// The length of its SVE vectors.
    pub const fn sve_bits(self) -> u64 {
        128 << self as u32
    }

    /// The kind that stands for a core with SVE vectors of this length.
    pub const fn with_sve_bits(bits: u64) -> Self {
        match bits {
            ..256 => Self::V2,
            256..512 => Self::V1,
            _ => Self::A64fx,
        }
    }

    /// What a target's instructions cost on it.
    pub const fn core(self, target: Target) -> &'static Core {
        match (target.arch(), self, target.is_scalable()) {
            (Arch::Aarch64, Self::V1, false) => &V1_NEON,
            (Arch::Aarch64, Self::V1, true) => &V1_SVE,
            (Arch::Aarch64, Self::A64fx, false) => &A64FX_NEON,
            (Arch::Aarch64, Self::A64fx, true) => &A64FX_SVE,
            _ => target.row().core,
        }
    }
}

/// Neoverse V2.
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
        MultiplyAdd | Convert32 => &[(Multiplier, 2)],
        DivideF32 => &[(Multiplier, 1), (Divider, 8)],
        DivideF64 => &[(Multiplier, 1), (Divider, 13)],
        Divide32 => &[(Multiplier, 1), (Divider, 21)],
        Divide64 => &[(Multiplier, 1), (Divider, 39)],
        Permute | Extract => &[(Permuter, 1)],
        Load => &[(Loader, 1)],
        Store => &[(Storer, 1), (Permuter, 1)],
        Compact => &[(Permuter, 2), (Predicate, 1)],
        LoadFields { fields: 2, .. } => &[(Loader, 2), (Vector, 2)],
        LoadFields { fields: 3, .. } => &[(Loader, 3), (Vector, 3)],
        LoadFields { .. } => &[(Loader, 4), (Vector, 8)],
        StoreFields { fields: 2, .. } => &[(Storer, 2), (Permuter, 1)],
        StoreFields { fields: 3, .. } => &[(Storer, 9), (Permuter, 9)],
        StoreFields { .. } => &[(Storer, 18), (Permuter, 18)],
        ByteGather => &[(Loader, 4), (Vector, 1)],
        Gather32 => &[(Loader, 6), (Vector, 3)],
        Gather64 => &[(Loader, 3), (Vector, 2)],
        Scatter32 => &[(Storer, 4), (Permuter, 4)],
        Scatter64 => &[(Storer, 2), (Permuter, 2)],
        PredicatePermute => &[(ScalarMultiplier, 1)],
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

/// V1 issues 8 in a cycle, and a pair of accesses takes fewer slots there than it is charged.
const V1_NEON: Core = Core { width: 10, ..NEOVERSE };

/// Neoverse V1 joins its four pipelines in pairs for SVE.
const V1_SVE: Core = Core {
    width: 8,
    throughputs: &[
        (&[Vector, Multiplier, Shifter, Permuter, Comparator], 2),
        (&[Multiplier, Comparator, Divider], 1),
        (&[Shifter], 1),
        (&[Predicate], 1),
        (&[Loader, Storer], 2),
        (&[Brancher], 2),
    ],
    uses: |operation| match operation {
        MultiplyAdd => &[(Multiplier, 1)],
        DivideF32 | DivideF64 | Divide32 | Divide64 => &[(Multiplier, 1), (Divider, 6)],
        Compact => &[(Shifter, 1)],
        LoadFields { fields: 4, .. } => &[(Loader, 4), (Vector, 4)],
        StoreFields { fields: 2, .. } => &[(Storer, 1), (Vector, 1)],
        StoreFields { fields: 3, .. } => &[(Storer, 5), (Vector, 5)],
        StoreFields { .. } => &[(Storer, 9), (Vector, 9)],
        // Three lanes in a cycle at best.
        ByteGather | Gather32 => &[(Loader, 5), (Vector, 2)],
        Gather64 => &[(Loader, 3), (Vector, 2)],
        Scatter32 => &[(Storer, 8), (Vector, 8)],
        Scatter64 => &[(Storer, 4), (Vector, 4)],
        PredicatePermute => &[(Predicate, 1)],
        _ => (NEOVERSE.uses)(operation),
    },
    ..NEOVERSE
};

const A64FX_NEON: Core = Core {
    width: 4,
    throughputs: &[
        (&[Vector, Multiplier, Shifter, Permuter, Comparator], 2),
        (&[Permuter, Comparator, Divider], 1),
        (&[Predicate], 1),
        (&[Loader, Storer], 2),
        (&[Brancher], 1),
    ],
    uses: |operation| match operation {
        MultiplyAdd | Convert32 => &[(Multiplier, 1)],
        Shuffle | Compact => &[(Permuter, 1)],
        Extract => &[(Permuter, 2)],
        Store => &[(Storer, 1)],
        // The divider takes one instruction at a time.
        DivideF32 => &[(Divider, 29)],
        DivideF64 => &[(Divider, 43)],
        PredicatePermute => &[(Predicate, 1)],
        _ => (NEOVERSE.uses)(operation),
    },
    latency: |operation| 2 * (NEOVERSE.latency)(operation),
    window: 40,
};

const A64FX_SVE: Core = Core {
    uses: |operation| match operation {
        Store => &[(Storer, 1), (Comparator, 1)],
        DivideF32 => &[(Divider, 98)],
        DivideF64 => &[(Divider, 154)],
        Divide32 => &[(Divider, 114)],
        Divide64 => &[(Divider, 178)],
        LoadFields { fields: 2, is_narrow: true } => &[(Loader, 9)],
        LoadFields { fields: 3, is_narrow: true } => &[(Loader, 13)],
        LoadFields { is_narrow: true, .. } => &[(Loader, 17)],
        LoadFields { fields: 2, .. } => &[(Loader, 2)],
        LoadFields { fields: 3, .. } => &[(Loader, 3)],
        LoadFields { .. } => &[(Loader, 4)],
        StoreFields { fields: 2, is_narrow: true } => &[(Storer, 2), (Divider, 8)],
        StoreFields { fields: 3, is_narrow: true } => &[(Storer, 3), (Divider, 12)],
        StoreFields { is_narrow: true, .. } => &[(Storer, 4), (Divider, 16)],
        StoreFields { fields: 2, .. } => &[(Storer, 2), (Comparator, 2)],
        StoreFields { fields: 3, .. } => &[(Storer, 3), (Comparator, 3)],
        StoreFields { .. } => &[(Storer, 4), (Comparator, 4)],
        ByteGather | Gather32 => &[(Loader, 8)],
        Gather64 => &[(Loader, 4)],
        Scatter32 => &[(Storer, 8), (Comparator, 8)],
        Scatter64 => &[(Storer, 4), (Comparator, 4)],
        _ => (A64FX_NEON.uses)(operation),
    },
    ..A64FX_NEON
};
