//! One row for each target.

use crate::Capability::*;
use crate::costs::{NEOVERSE, WIDE_X86, X86};
use crate::{Capabilities, InstructionSet, Row, Target, Tuning};

/// Calls a macro with every target's documentation, name and row, each after those that it implies.
#[macro_export]
macro_rules! for_all_targets {
    ($declare:ident) => {
        $declare! {
            /// AArch64's 128-bit vectors.
            Neon = NEON,
            /// 8-bit dot products (SDOT, UDOT). Implies `Neon`.
            Dotprod = DOTPROD,
            /// 8-bit matrix products (SMMLA) and mixed-sign dot products. Implies `Dotprod`.
            I8mm = I8MM,
            /// BFloat16 arithmetic. Implies `Neon`.
            Bf16 = BF16,
            /// The Scalable Vector Extension, at any length from 128 to 2048 bits. Implies `Neon`.
            Sve = SVE,
            /// SVE2. Implies `Sve`.
            Sve2 = SVE2,
            /// 8-bit float multiply-accumulate (FP8FMA). Implies `Sve2`.
            Fp8 = FP8,
            /// The Scalable Matrix Extension. Implies `I8mm`, but not `Sve`.
            Sme = SME,
            /// SME2. Implies `Sme`.
            Sme2 = SME2,
            /// x86-64 with AVX2, FMA and F16C.
            Avx2 = AVX2,
            /// AVX-512's F, CD, BW, DQ and VL, and POPCNT, BMI1 and BMI2. Implies `Avx2`.
            Avx512 = AVX512,
            /// 8-bit dot products (VPDPBUSD). Implies `Avx512`.
            Avx512Vnni = AVX512_VNNI,
        }
    };
}

pub const NEON: Row = Row {
    name: "neon",
    parent: None,
    instruction_set: InstructionSet::Neon,
    is_built_in: cfg!(all(target_arch = "aarch64", target_feature = "neon")),
    stable_features: "neon",
    enabled_features: "neon",
    assembler_extensions: &[],
    register_bits: 128,
    registers: 32,
    capabilities: Capabilities::NONE.with(&[
        PairedAccesses,
        PairwiseAccumulate,
        FixedPoint,
        NarrowingShift,
        RoundingConvert,
        MinMaxNumber,
    ]),
    core: &NEOVERSE,
    tuning: Tuning { interleaves_chains: false, screens_extrema: false },
};

pub const DOTPROD: Row = Row {
    name: "dotprod",
    parent: Some(Target::Neon),
    is_built_in: cfg!(target_feature = "dotprod"),
    stable_features: "neon,dotprod",
    enabled_features: "neon,dotprod",
    capabilities: NEON.capabilities.with(&[ByteDot]),
    ..NEON
};

pub const I8MM: Row = Row {
    name: "i8mm",
    parent: Some(Target::Dotprod),
    is_built_in: cfg!(target_feature = "i8mm"),
    stable_features: "neon,dotprod,i8mm",
    enabled_features: "neon,dotprod,i8mm",
    capabilities: DOTPROD.capabilities.with(&[MixedByteDot, ByteMatrix]),
    ..DOTPROD
};

pub const BF16: Row = Row {
    name: "bf16",
    parent: Some(Target::Neon),
    is_built_in: cfg!(target_feature = "bf16"),
    stable_features: "neon,bf16",
    enabled_features: "neon,bf16",
    capabilities: NEON.capabilities.with(&[Bf16MultiplyAdd]),
    ..NEON
};

pub const SVE: Row = Row {
    name: "sve",
    parent: Some(Target::Neon),
    instruction_set: InstructionSet::Sve,
    is_built_in: cfg!(target_feature = "sve"),
    stable_features: "neon,sve",
    assembler_extensions: &["sve"],
    capabilities: Capabilities::NONE.with(&[
        Predicates,
        ExtendingLoads,
        ByteDot,
        HalfwordDot,
        MinMaxNumber,
    ]),
    ..NEON
};

pub const SVE2: Row = Row {
    name: "sve2",
    parent: Some(Target::Sve),
    is_built_in: cfg!(target_feature = "sve2"),
    stable_features: "neon,sve,sve2",
    assembler_extensions: &["sve2"],
    capabilities: SVE.capabilities.with(&[
        EvenOddLanes,
        PairwiseAccumulate,
        FixedPoint,
        F16MultiplyAdd,
    ]),
    ..SVE
};

pub const FP8: Row = Row {
    name: "fp8",
    parent: Some(Target::Sve2),
    is_built_in: cfg!(target_feature = "fp8fma"),
    assembler_extensions: &["sve2", "fp8fma"],
    capabilities: SVE2.capabilities.with(&[Fp8MultiplyAdd]),
    ..SVE2
};

pub const SME: Row = Row {
    name: "sme",
    parent: Some(Target::I8mm),
    is_built_in: cfg!(target_feature = "sme"),
    stable_features: I8MM.stable_features,
    enabled_features: I8MM.enabled_features,
    assembler_extensions: &["sme"],
    capabilities: SVE2.capabilities.with(&[Streaming, MixedByteDot, Bf16MultiplyAdd]),
    ..SVE2
};

pub const SME2: Row = Row {
    name: "sme2",
    parent: Some(Target::Sme),
    is_built_in: cfg!(target_feature = "sme2"),
    assembler_extensions: &["sme2"],
    capabilities: SME.capabilities.with(&[MultiVector]),
    ..SME
};

pub const AVX2: Row = Row {
    name: "avx2",
    parent: None,
    instruction_set: InstructionSet::Avx,
    is_built_in: cfg!(all(
        target_feature = "avx2",
        target_feature = "fma",
        target_feature = "f16c"
    )),
    stable_features: "avx2,fma,f16c",
    enabled_features: "avx2,fma,f16c",
    assembler_extensions: &[],
    register_bits: 256,
    registers: 16,
    capabilities: Capabilities::NONE.with(&[
        MaskedWords,
        ExtendingLoads,
        PairwiseDot,
        AbsDiffSum,
        MinMaxSelect,
    ]),
    core: &X86,
    tuning: Tuning { interleaves_chains: true, screens_extrema: true },
};

pub const AVX512: Row = Row {
    name: "avx512",
    parent: Some(Target::Avx2),
    is_built_in: cfg!(all(
        target_feature = "popcnt",
        target_feature = "bmi1",
        target_feature = "bmi2",
        target_feature = "avx512f",
        target_feature = "avx512cd",
        target_feature = "avx512bw",
        target_feature = "avx512dq",
        target_feature = "avx512vl"
    )),
    stable_features: "avx2,fma,f16c,popcnt,bmi1,bmi2,avx512f,avx512cd,avx512bw,avx512dq,avx512vl",
    enabled_features: "avx2,fma,f16c,popcnt,bmi1,bmi2,avx512f,avx512cd,avx512bw,avx512dq,avx512vl",
    register_bits: 512,
    registers: 32,
    capabilities: AVX2.capabilities.with(&[MaskRegisters, WideConvert]),
    core: &WIDE_X86,
    ..AVX2
};

pub const AVX512_VNNI: Row = Row {
    name: "avx512vnni",
    parent: Some(Target::Avx512),
    is_built_in: cfg!(target_feature = "avx512vnni"),
    stable_features: "avx2,fma,f16c,popcnt,bmi1,bmi2,avx512f,avx512cd,avx512bw,avx512dq,avx512vl,avx512vnni",
    enabled_features: "avx2,fma,f16c,popcnt,bmi1,bmi2,avx512f,avx512cd,avx512bw,avx512dq,avx512vl,avx512vnni",
    capabilities: AVX512.capabilities.with(&[QuadDot]),
    ..AVX512
};
