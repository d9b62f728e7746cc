//! The cost tables against llvm-mca, so that they cannot drift.

use std::io::Write;
use std::process::{Command, Stdio};

use simd_targets::Operation::{self, *};
use simd_targets::{CoreKind, Target};

/// One entry stands for several instructions, so it may be off by this factor.
const TOLERANCE: f64 = 1.35;

/// Where a table departs from the model on purpose.
fn is_excepted(cpu: &str, target: Target, operation: Operation) -> bool {
    matches!(
        (cpu, target, operation),
        // Its NEON shares the table of V2.
        ("neoverse-v1", Target::Neon, DivideF64 | Permute)
            // The model moves more lanes in a cycle than the core has pipelines for memory.
            | ("neoverse-v1", Target::Sve, ByteGather | Gather32 | Gather64 | Scatter32 | Scatter64)
            // The model pipelines the divider for NEON, though not for SVE.
            | ("a64fx", Target::Neon, DivideF32 | DivideF64)
            // The model leaves open the third pipeline, which 512-bit instructions close.
            | ("skylake-avx512", Target::Avx512, Simple)
    )
}

type Samples = &'static [(Operation, &'static str)];

const NEON: Samples = &[
    (Simple, "add v0.4s, v1.4s, v2.4s"),
    (Blend, "bsl v0.16b, v1.16b, v2.16b"),
    (Shift, "ushr v0.4s, v1.4s, #3"),
    (Multiply, "smull v0.4s, v1.4h, v2.4h"),
    (Multiply32, "mul v0.4s, v1.4s, v2.4s"),
    (FloatAdd, "fadd v0.4s, v1.4s, v2.4s"),
    (FloatMultiply, "fmul v0.4s, v1.4s, v2.4s"),
    (Convert32, "fcvtzs v0.4s, v1.4s"),
    (Convert64, "fcvtzs v0.2d, v1.2d"),
    (DivideF32, "fdiv v0.4s, v1.4s, v2.4s"),
    (DivideF64, "fdiv v0.2d, v1.2d, v2.2d"),
    (Shuffle, "zip1 v0.4s, v1.4s, v2.4s"),
    (Permute, "tbl v0.16b, {v1.16b}, v2.16b"),
    (Load, "ldr q0, [x0]"),
    (Store, "str q0, [x0]"),
];

const SVE: Samples = &[
    (Simple, "add z0.s, z1.s, z2.s"),
    (Shift, "lsr z0.s, z1.s, #3"),
    (Multiply32, "mul z0.s, p0/m, z0.s, z2.s"),
    (MultiplyAdd, "mla z0.s, p0/m, z1.s, z2.s"),
    (FloatAdd, "fadd z0.s, z1.s, z2.s"),
    (FloatMultiply, "fmul z0.s, z1.s, z2.s"),
    (Convert32, "fcvtzs z0.s, p0/m, z1.s"),
    (DivideF32, "fdiv z0.s, p0/m, z0.s, z2.s"),
    (DivideF64, "fdiv z0.d, p0/m, z0.d, z2.d"),
    (Divide32, "sdiv z0.s, p0/m, z0.s, z2.s"),
    (Divide64, "sdiv z0.d, p0/m, z0.d, z2.d"),
    (Shuffle, "zip1 z0.s, z1.s, z2.s"),
    (Compact, "compact z0.s, p0, z1.s"),
    (Load, "ld1w {z0.s}, p0/z, [x0]"),
    (Store, "st1w {z0.s}, p0, [x0]"),
    (LoadFields { fields: 2, is_narrow: false }, "ld2w {z0.s, z1.s}, p0/z, [x0]"),
    (LoadFields { fields: 3, is_narrow: true }, "ld3b {z0.b - z2.b}, p0/z, [x0]"),
    (LoadFields { fields: 4, is_narrow: true }, "ld4b {z0.b - z3.b}, p0/z, [x0]"),
    (StoreFields { fields: 2, is_narrow: false }, "st2w {z0.s, z1.s}, p0, [x0]"),
    (StoreFields { fields: 3, is_narrow: true }, "st3b {z0.b - z2.b}, p0, [x0]"),
    (StoreFields { fields: 4, is_narrow: true }, "st4b {z0.b - z3.b}, p0, [x0]"),
    (ByteGather, "ld1b {z0.s}, p0/z, [x0, z1.s, uxtw]"),
    (Gather32, "ld1w {z0.s}, p0/z, [x0, z1.s, uxtw #2]"),
    (Gather64, "ld1d {z0.d}, p0/z, [x0, z1.d, lsl #3]"),
    (Scatter32, "st1w {z0.s}, p0, [x0, z1.s, uxtw #2]"),
    (Scatter64, "st1d {z0.d}, p0, [x0, z1.d, lsl #3]"),
    (CompareToPredicate, "cmpeq p1.s, p0/z, z1.s, z2.s"),
    (FloatCompareToPredicate, "fcmgt p1.s, p0/z, z1.s, z2.s"),
    (PredicateLogic, "and p1.b, p0/z, p2.b, p3.b"),
    (PredicatePermute, "punpklo p1.h, p2.b"),
];

const AVX2: Samples = &[
    (Simple, "vpaddd %ymm1, %ymm2, %ymm0"),
    (Blend, "vblendvps %ymm3, %ymm1, %ymm2, %ymm0"),
    (Shift, "vpsrld $3, %ymm1, %ymm0"),
    (Multiply, "vpmullw %ymm1, %ymm2, %ymm0"),
    (Multiply32, "vpmulld %ymm1, %ymm2, %ymm0"),
    (FloatMultiply, "vmulps %ymm1, %ymm2, %ymm0"),
    (Convert32, "vcvttps2dq %ymm1, %ymm0"),
    (DivideF32, "vdivps %ymm1, %ymm2, %ymm0"),
    (DivideF64, "vdivpd %ymm1, %ymm2, %ymm0"),
    (Shuffle, "vpshufb %ymm1, %ymm2, %ymm0"),
    (Permute, "vpermd %ymm1, %ymm2, %ymm0"),
    (Load, "vmovups (%rax), %ymm0"),
    (Store, "vmovups %ymm0, (%rax)"),
];

const AVX512: Samples = &[
    (Simple, "vpaddd %zmm1, %zmm2, %zmm0"),
    (Blend, "vblendmps %zmm1, %zmm2, %zmm0 {%k1}"),
    (Shift, "vpsrld $3, %zmm1, %zmm0"),
    (Multiply32, "vpmulld %zmm1, %zmm2, %zmm0"),
    (FloatMultiply, "vmulps %zmm1, %zmm2, %zmm0"),
    (DivideF32, "vdivps %zmm1, %zmm2, %zmm0"),
    (DivideF64, "vdivpd %zmm1, %zmm2, %zmm0"),
    (Shuffle, "vpshufb %zmm1, %zmm2, %zmm0"),
    (Permute, "vpermd %zmm1, %zmm2, %zmm0"),
    (CompareToPredicate, "vpcmpeqd %zmm1, %zmm2, %k1"),
    (PredicateLogic, "kandw %k1, %k2, %k3"),
    (Load, "vmovups (%rax), %zmm0"),
    (Store, "vmovups %zmm0, (%rax)"),
];

/// The cycles for which each sample keeps its busiest pipelines.
fn modelled(triple: &str, cpu: &str, samples: Samples) -> Vec<f64> {
    let mut mca = Command::new("llvm-mca-22")
        .args([format!("-mtriple={triple}"), format!("-mcpu={cpu}")])
        .args(["-iterations=1", "-all-views=0", "-instruction-info"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("llvm-mca starts");
    let mut input = mca.stdin.take().unwrap();
    samples.iter().for_each(|(_, instruction)| writeln!(input, "{instruction}").unwrap());
    drop(input);
    let report = String::from_utf8(mca.wait_with_output().unwrap().stdout).unwrap();
    let rows = report.lines().skip_while(|line| !line.ends_with("Instructions:")).skip(1);
    let cycles = Vec::from_iter(rows.filter_map(|row| row.split_whitespace().nth(2)?.parse().ok()));
    assert_eq!(cycles.len(), samples.len(), "{report}");
    cycles
}

/// The entries that lie outside the range of the CPUs' models.
fn strays(target: Target, kind: CoreKind, cpus: &[&str], samples: Samples) -> Vec<String> {
    let (core, triple) = (kind.core(target), format!("{:?}", target.arch()).to_lowercase());
    let models = Vec::from_iter(cpus.iter().map(|cpu| modelled(&triple, cpu, samples)));
    let stray = |(index, (operation, _)): (usize, &(Operation, &str))| {
        let ours = core.occupancy(*operation) as f64 / 1000.0;
        let theirs = Vec::from_iter(models.iter().map(|model| model[index]));
        let is_within = theirs.iter().any(|it| *it <= ours * TOLERANCE)
            && theirs.iter().any(|it| ours <= it * TOLERANCE);
        (!is_within && !is_excepted(cpus[0], target, *operation))
            .then(|| format!("{cpus:?}, {operation:?}: {ours} and not {theirs:?}"))
    };
    samples.iter().enumerate().filter_map(stray).collect()
}

#[test]
#[ignore = "needs llvm-mca: run it under scripts/arm-env"]
fn throughputs_are_those_of_llvm_mca() {
    let mut all = Vec::new();
    for (kind, cpu) in CoreKind::ALL.into_iter().zip(["neoverse-v2", "neoverse-v1", "a64fx"]) {
        for (target, samples) in [(Target::Neon, NEON), (Target::Sve, SVE)] {
            all.extend(strays(target, kind, &[cpu], samples));
        }
    }
    all.extend(strays(Target::Avx2, CoreKind::V2, &["skylake", "icelake-server", "znver4"], AVX2));
    all.extend(strays(Target::Avx512, CoreKind::V2, &["skylake-avx512"], AVX512));
    assert!(all.is_empty(), "{}", all.join("\n"));
}
