//! The instruction sets that the compiler builds for.

/// A name that `#[vectorize(…)]` accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[expect(missing_docs, reason = "`simd_core::Target` documents each")]
pub enum Target {
    Neon,
    Dotprod,
    I8mm,
    Bf16,
    Sve,
    Sve2,
    Fp8,
    Sme,
    Sme2,
    Avx2,
}

/// A processor architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arch {
    /// 64-bit little-endian Arm.
    Aarch64,
    /// 64-bit x86.
    X86_64,
}

impl Arch {
    /// Every architecture that has a target.
    pub const ALL: [Self; 2] = [Self::Aarch64, Self::X86_64];
}

impl Target {
    /// Every target, each after those that it implies.
    pub const ALL: [Self; 10] = [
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

    /// The name in the attribute.
    pub fn name(self) -> &'static str {
        match self {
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

    /// The architecture that runs it.
    pub fn arch(self) -> Arch {
        if self == Self::Avx2 { Arch::X86_64 } else { Arch::Aarch64 }
    }

    /// The target that this one folds into when it has nothing of its own to offer.
    pub fn parent(self) -> Option<Self> {
        match self {
            Self::Neon | Self::Avx2 => None,
            Self::Dotprod | Self::Bf16 | Self::Sve => Some(Self::Neon),
            Self::I8mm => Some(Self::Dotprod),
            Self::Sve2 => Some(Self::Sve),
            Self::Fp8 => Some(Self::Sve2),
            Self::Sme => Some(Self::I8mm),
            Self::Sme2 => Some(Self::Sme),
        }
    }

    /// This target, then its parent, and so on.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |target| target.parent())
    }

    /// Whether the vector length is known only at run time.
    pub fn is_scalable(self) -> bool {
        matches!(self, Self::Sve | Self::Sve2 | Self::Fp8 | Self::Sme | Self::Sme2)
    }

    /// The length of a vector register; on a scalable target, the least one.
    pub fn register_bits(self) -> u32 {
        if self == Self::Avx2 { 256 } else { 128 }
    }

    /// Whether its own instructions run in streaming mode.
    pub fn is_streaming(self) -> bool {
        matches!(self, Self::Sme | Self::Sme2)
    }

    /// The argument of `#[target_feature(enable = …)]` in generated code.
    ///
    /// Scalable assembly enables its own with `.arch_extension`. LLVM must not know of SVE, since
    /// it would vectorise the code around the loops for lengths that are powers of two.
    pub fn enabled_features(self) -> &'static str {
        if self.lineage().any(|own| own == Self::Sve) { "neon" } else { self.stable_features() }
    }

    /// Its features that stable Rust has names for, which SME and FP8 are not among.
    pub fn stable_features(self) -> &'static str {
        match self {
            Self::Neon => "neon",
            Self::Dotprod => "neon,dotprod",
            Self::I8mm | Self::Sme | Self::Sme2 => "neon,dotprod,i8mm",
            Self::Bf16 => "neon,bf16",
            Self::Sve => "neon,sve",
            Self::Sve2 | Self::Fp8 => "neon,sve,sve2",
            Self::Avx2 => "avx2,fma,f16c",
        }
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
