//! What a target can do.

/// A group of instructions that some targets have. The compiler asks for these, and never which
/// target it is compiling for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capability {
    /// Masks live in registers of their own, and govern any access or operation.
    Predicates,
    /// Masked loads and stores of consecutive 32- and 64-bit elements (VMASKMOV).
    MaskedWords,
    /// Masks live in registers of their own, and govern any access of consecutive elements.
    MaskRegisters,
    /// x86's conversions between `f64` and 64-bit integers (VCVTTPD2QQ).
    WideConvert,
    /// Loads that extend each element to a wider lane.
    ExtendingLoads,
    /// Loads and stores of two registers at once, which take no index (LDP, STP).
    PairedAccesses,
    /// Four products of bytes of one signedness, summed into a lane (SDOT, UDOT).
    ByteDot,
    /// The same for unsigned by signed bytes (USDOT).
    MixedByteDot,
    /// Two rows of eight bytes by two more, summed into four lanes (SMMLA).
    ByteMatrix,
    /// Four products of 16-bit lanes, summed into a 64-bit lane.
    HalfwordDot,
    /// Two neighbouring products, summed into a lane (PMADDWD, PMADDUBSW).
    PairwiseDot,
    /// Four products of unsigned by signed bytes, summed into a lane (VPDPBUSD).
    QuadDot,
    /// Eight absolute differences of bytes, summed into a lane (PSADBW).
    AbsDiffSum,
    /// Neighbouring lanes of any width, added into a wider accumulator (SADALP).
    PairwiseAccumulate,
    /// Widening and narrowing operations on the even and the odd lanes (SMLALB, SQXTNT).
    EvenOddLanes,
    /// Halving adds, rounding shifts and doubling multiplies (SHADD, SRSHR, SQDMULH).
    FixedPoint,
    /// A right shift that narrows both halves of a register (SHRN, SHRN2).
    NarrowingShift,
    /// Conversions to integers that round in any direction (FCVTMS, FCVTNS).
    RoundingConvert,
    /// A float minimum and maximum that a NaN loses (FMINNM).
    MinMaxNumber,
    /// A float minimum and maximum that are a comparison and a choice (MINPS).
    MinMaxSelect,
    /// Products of `f16`, added into `f32` (FMLALB).
    F16MultiplyAdd,
    /// Products of `bf16`, added into `f32` (BFMLALB).
    Bf16MultiplyAdd,
    /// Products of 8-bit floats, added into `f32` (FMLALLBB).
    Fp8MultiplyAdd,
    /// Its instructions run in streaming mode, which has no gathers and no scatters.
    Streaming,
    /// Operations on groups of two and four registers.
    MultiVector,
}

/// A set of [`Capability`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities(u64);

impl Capabilities {
    pub(crate) const NONE: Self = Self(0);

    pub(crate) const fn with(mut self, mut more: &[Capability]) -> Self {
        while let [capability, rest @ ..] = more {
            self.0 |= 1 << *capability as u32;
            more = rest;
        }
        self
    }

    pub(crate) const fn contains(self, capability: Capability) -> bool {
        self.0 & 1 << capability as u32 != 0
    }
}
