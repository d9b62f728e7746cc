//! The cores, and what stands for each in QEMU and in LLVM.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Core {
    /// Neoverse N1: NEON and dot products
    N1,
    /// Neoverse V1: 256-bit SVE
    V1,
    /// Neoverse V2: 128-bit SVE2
    V2,
    /// Fujitsu A64FX: 512-bit SVE, and no dot products in NEON
    A64fx,
    /// V2 with FP8 and 512-bit SME2, which has no model, so that instructions are only counted
    Max,
}

impl Core {
    pub const ALL: [Self; 5] = [Self::N1, Self::V1, Self::V2, Self::A64fx, Self::Max];

    pub fn qemu_cpu(self) -> &'static str {
        match self {
            Self::N1 => "neoverse-n1",
            Self::V1 => "neoverse-v1",
            // It has V2's features and vector length.
            Self::V2 => "neoverse-n2",
            Self::A64fx => "a64fx",
            Self::Max => {
                "max,sme_fa64=off,sve-default-vector-length=16,sme-default-vector-length=64"
            }
        }
    }

    pub fn model(self) -> Option<&'static str> {
        match self {
            Self::N1 => Some("neoverse-n1"),
            Self::V1 => Some("neoverse-v1"),
            Self::V2 => Some("neoverse-v2"),
            Self::A64fx => Some("a64fx"),
            Self::Max => None,
        }
    }

    /// LLVM gets the core's features. Its NEON code at times beats its SVE code, so that runs too.
    pub fn rivals(self) -> &'static [Features] {
        match self {
            Self::N1 => &[Features::Neon],
            Self::V1 => &[Features::Neon, Features::Sve],
            Self::V2 => &[Features::Neon, Features::Sve2],
            Self::A64fx => &[Features::BareNeon, Features::BareSve],
            Self::Max => &[],
        }
    }
}

impl fmt::Display for Core {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::N1 => "N1",
            Self::V1 => "V1",
            Self::V2 => "V2",
            Self::A64fx => "A64FX",
            Self::Max => "FP8 and SME2",
        })
    }
}

/// The target features with which LLVM compiles the kernels on its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Features {
    Neon,
    Sve,
    Sve2,
    BareNeon,
    BareSve,
}

impl Features {
    pub fn flag(self) -> &'static str {
        match self {
            Self::Neon => "-Ctarget-feature=+dotprod,+fp16",
            Self::Sve => "-Ctarget-feature=+dotprod,+fp16,+i8mm,+bf16,+sve",
            Self::Sve2 => "-Ctarget-feature=+dotprod,+fp16,+i8mm,+bf16,+sve,+sve2",
            Self::BareNeon => "-Ctarget-feature=+fp16",
            Self::BareSve => "-Ctarget-feature=+fp16,+sve",
        }
    }
}

impl fmt::Display for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Neon | Self::BareNeon => "LLVM neon",
            Self::Sve | Self::BareSve => "LLVM sve",
            Self::Sve2 => "LLVM sve2",
        })
    }
}
