//! The instruction sets that a function can be built for.

use core::fmt;
use core::str::FromStr;

use crate::detect;

/// An instruction set that `#[vectorize]` builds for.
///
/// [`Display`](fmt::Display) and [`FromStr`] use the names that the attribute takes.
///
/// ```
/// use simd_core::Target;
///
/// assert_eq!("sve2".parse(), Ok(Target::Sve2));
/// assert_eq!(Target::available().next(), Some(Target::Scalar));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// The function as it was written. Every CPU runs it.
    Scalar,
    /// AArch64's 128-bit vectors.
    Neon,
    /// 8-bit dot products (SDOT, UDOT). Implies `Neon`.
    Dotprod,
    /// 8-bit matrix products (SMMLA) and mixed-sign dot products. Implies `Dotprod`.
    I8mm,
    /// BFloat16 arithmetic. Implies `Neon`.
    Bf16,
    /// The Scalable Vector Extension, at any length from 128 to 2048 bits. Implies `Neon`.
    Sve,
    /// SVE2. Implies `Sve`.
    Sve2,
    /// 8-bit float multiply-accumulate (FP8FMA). Implies `Sve2`.
    Fp8,
    /// The Scalable Matrix Extension. Implies `I8mm`, but not `Sve`.
    Sme,
    /// SME2. Implies `Sme`.
    Sme2,
    /// x86-64 with AVX2, FMA and F16C.
    Avx2,
}

impl Target {
    /// Every target, each after those that it implies.
    pub(crate) const ALL: [Self; 11] = [
        Self::Scalar,
        Self::Neon,
        Self::Dotprod,
        Self::I8mm,
        Self::Bf16,
        Self::Sve,
        Self::Sve2,
        Self::Fp8,
        Self::Sme,
        Self::Sme2,
        Self::Avx2,
    ];

    /// The targets that this CPU runs, [`Target::Scalar`] first and each after those it implies.
    ///
    /// Without the `std` feature, these are the targets that the build's own features promise.
    pub fn available() -> impl Iterator<Item = Self> + Clone {
        Self::ALL.into_iter().filter(|target| target.is_available())
    }

    /// Whether this CPU runs the target, and so all that it implies.
    ///
    /// Neither `with_target` nor `SIMD_TARGET` changes the answer.
    #[inline]
    pub fn is_available(self) -> bool {
        detect::available().contains(self)
    }

    /// This target and all that it implies.
    pub(crate) const fn lineage(self) -> TargetSet {
        let implied = match self {
            Self::Scalar => TargetSet::EMPTY,
            Self::Neon | Self::Avx2 => Self::Scalar.lineage(),
            Self::Dotprod | Self::Bf16 | Self::Sve => Self::Neon.lineage(),
            Self::I8mm => Self::Dotprod.lineage(),
            Self::Sve2 => Self::Sve.lineage(),
            Self::Fp8 => Self::Sve2.lineage(),
            Self::Sme => Self::I8mm.lineage(),
            Self::Sme2 => Self::Sme.lineage(),
        };
        implied.with(self)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Neon => "neon",
            Self::Dotprod => "dotprod",
            Self::I8mm => "i8mm",
            Self::Bf16 => "bf16",
            Self::Sve => "sve",
            Self::Sve2 => "sve2",
            Self::Fp8 => "fp8",
            Self::Sme => "sme",
            Self::Sme2 => "sme2",
            Self::Avx2 => "avx2",
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Target {
    type Err = ParseTargetError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|target| target.name() == name).ok_or(ParseTargetError)
    }
}

/// The error for a string that names no [`Target`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseTargetError;

impl fmt::Display for ParseTargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, rest @ ..] = Target::ALL;
        write!(f, "unknown target; expected one of {first}")?;
        rest.iter().try_for_each(|target| write!(f, ", {target}"))
    }
}

impl core::error::Error for ParseTargetError {}

/// A set of targets, with the bit `1 << target` for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TargetSet(pub(crate) u16);

impl TargetSet {
    pub(crate) const EMPTY: Self = Self(0);

    #[inline(always)]
    pub(crate) const fn with(self, target: Target) -> Self {
        Self(self.0 | 1 << target as u16)
    }

    #[inline(always)]
    pub(crate) const fn contains(self, target: Target) -> bool {
        self.0 & 1 << target as u16 != 0
    }

    pub(crate) const fn is_subset(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }
}
