//! The table of instruction sets that `simd-core` and its compiler share.
//!
//! A target is a [`Row`] of data. This crate has no stable interface.
#![no_std]
#![forbid(unsafe_code)]

mod capability;
mod costs;
mod table;

pub use capability::{Capabilities, Capability};
pub use costs::{Core, CoreKind, Operation, Unit};

macro_rules! declare {
    ($($(#[$doc:meta])* $target:ident = $row:ident,)*) => {
        /// A name that `#[vectorize(…)]` accepts.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Target {
            $($(#[$doc])* $target,)*
        }

        impl Target {
            /// Every target, each after those that it implies.
            pub const ALL: [Self; [$(Self::$target),*].len()] = [$(Self::$target),*];

            /// All that is known about it.
            pub const fn row(self) -> &'static Row {
                match self {
                    $(Self::$target => &table::$row,)*
                }
            }
        }
    };
}

for_all_targets!(declare);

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

/// A family of targets whose instructions are chosen and written in one way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionSet {
    /// Arm's fixed-width vectors.
    Neon,
    /// Arm's scalable vectors, streaming or not.
    Sve,
    /// x86's vectors.
    Avx,
}

/// All that is known about a target.
#[derive(Debug)]
pub struct Row {
    /// The name in the attribute.
    pub name: &'static str,
    /// The target that it implies, and folds into when it has nothing of its own to offer.
    pub parent: Option<Target>,
    /// Its family.
    pub instruction_set: InstructionSet,
    /// Whether the build that this crate is part of assumes its own extension everywhere.
    pub is_built_in: bool,
    /// Its features that stable Rust has names for, which SME and FP8 are not among.
    pub stable_features: &'static str,
    /// The argument of `#[target_feature(enable = …)]` in generated code. LLVM must not know of
    /// SVE, since it would vectorise the code around the loops for lengths that are powers of two.
    pub enabled_features: &'static str,
    /// What its assembly enables with `.arch_extension`.
    pub assembler_extensions: &'static [&'static str],
    /// The length of a vector register; on a scalable target, the least one.
    pub register_bits: u32,
    /// How many vector registers it has.
    pub registers: u32,
    /// Its instructions.
    pub capabilities: Capabilities,
    /// What they cost.
    pub core: &'static Core,
    /// What suits its cores.
    pub tuning: Tuning,
}

/// Choices that change only the speed.
#[derive(Debug)]
pub struct Tuning {
    /// Whether long chains of float operations should be interleaved, even if that spills.
    pub interleaves_chains: bool,
    /// Whether an argmin should first test if a step holds a new extreme, as blends are slow.
    pub screens_extrema: bool,
}

impl Target {
    /// The name in the attribute.
    pub const fn name(self) -> &'static str {
        self.row().name
    }

    /// The architecture that runs it.
    pub const fn arch(self) -> Arch {
        match self.row().instruction_set {
            InstructionSet::Neon | InstructionSet::Sve => Arch::Aarch64,
            InstructionSet::Avx => Arch::X86_64,
        }
    }

    /// This target, then its parent, and so on.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        core::iter::successors(Some(self), |target| target.row().parent)
    }

    /// The best target that it implies and whose registers are narrower.
    pub fn narrower(self) -> Option<Self> {
        self.lineage().find(|weaker| weaker.register_bits() < self.register_bits())
    }

    /// Whether it has these instructions.
    pub const fn has(self, capability: Capability) -> bool {
        self.row().capabilities.contains(capability)
    }

    /// Whether a mask can govern an access of consecutive elements of this width.
    pub const fn masks_accesses_of(self, bits: u32) -> bool {
        self.has_mask_registers() || self.has(Capability::MaskedWords) && bits >= 32
    }

    /// Whether masks take no vector registers.
    pub const fn has_mask_registers(self) -> bool {
        self.has(Capability::Predicates) || self.has(Capability::MaskRegisters)
    }

    /// Whether the vector length is known only at run time.
    pub const fn is_scalable(self) -> bool {
        matches!(self.row().instruction_set, InstructionSet::Sve)
    }

    /// Whether its own instructions run in streaming mode.
    pub const fn is_streaming(self) -> bool {
        self.has(Capability::Streaming)
    }

    /// Whether a register is several blocks of 128 bits, which most shuffles do not cross.
    pub const fn has_blocks(self) -> bool {
        self.register_bits() > 128
    }

    /// See [`Row::register_bits`].
    pub const fn register_bits(self) -> u32 {
        self.row().register_bits
    }

    /// See [`Row::enabled_features`].
    pub const fn enabled_features(self) -> &'static str {
        self.row().enabled_features
    }

    /// See [`Row::stable_features`].
    pub const fn stable_features(self) -> &'static str {
        self.row().stable_features
    }
}

impl core::fmt::Display for Target {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_follows_its_parent_and_has_its_features() {
        for target in Target::ALL {
            let Some(parent) = target.row().parent else { continue };
            assert!(parent < target && parent.arch() == target.arch(), "{target}");
            assert!(target.stable_features().starts_with(parent.stable_features()), "{target}");
        }
    }
}
