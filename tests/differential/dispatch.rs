//! Detection, and which variant runs.

use std::process::Command;
use std::sync::Barrier;
use std::{env, panic, thread};

use simd_core::__private::trace;
use simd_core::{Target, vectorize, with_target};
use simd_harness::vector_bytes;

use crate::domain::REVERSED;

/// The scripts name what each emulated CPU must offer. Of a real one, only the baseline is known.
#[test]
fn the_cpu_offers_exactly_the_expected_targets() {
    assert_eq!(Target::available().next(), Some(Target::Scalar));
    assert_eq!(Target::Neon.is_available(), cfg!(target_arch = "aarch64"));

    let names = Target::available().skip(1).map(|target| target.to_string());
    let lengths = [Target::Sve, Target::Sme]
        .into_iter()
        .filter(|target| target.is_available())
        .map(|target| format!("{target}={}", 8 * vector_bytes(target)));
    if let Ok(expected) = env::var("SIMD_EXPECTED_CPU") {
        assert_eq!(names.chain(lengths).collect::<Vec<_>>().join(","), expected);
    }
}

#[vectorize(neon, sve, i8mm, avx2, avx512)]
fn total(x: &[f32]) -> f32 {
    x.iter().sum()
}

/// The variant whose vector code `total` runs.
fn variant() -> Target {
    let (sum, kernels) = trace(|| total(&[1.0; 4096]));
    assert_eq!(sum, 4096.0);
    kernels.first().map_or(Target::Scalar, |run| run.variant)
}

fn best_available() -> Target {
    Target::available().last().expect("scalar, at least")
}

#[test]
fn a_target_runs_its_own_variant_else_the_best_that_it_implies() {
    for target in Target::available() {
        let expected = match target {
            Target::Scalar | Target::Avx2 => target,
            Target::Avx512 | Target::Avx512Vnni => Target::Avx512,
            Target::Sve | Target::Sve2 | Target::Fp8 => Target::Sve,
            // `i8mm` has nothing to offer floats, and SME does not imply SVE.
            _ => Target::Neon,
        };
        assert_eq!(with_target(target, variant), expected, "{target}");
    }
}

#[test]
fn without_an_override_vector_code_runs_if_it_can() {
    let chosen = variant();
    assert!(chosen.is_available());
    assert_eq!(chosen == Target::Scalar, best_available() == Target::Scalar);
}

#[test]
fn a_target_that_is_not_listed_runs_the_original() {
    #[vectorize(sve)]
    fn clear(x: &mut [u8]) {
        x.iter_mut().for_each(|v| *v &= 1);
    }

    for target in Target::available() {
        let ((), kernels) = with_target(target, || trace(|| clear(&mut [3; 300])));
        let has_sve = matches!(target, Target::Sve | Target::Sve2 | Target::Fp8);
        assert_eq!(!kernels.is_empty(), has_sve, "{target}");
    }
}

#[test]
fn overrides_nest_and_unwind() {
    let free = variant();
    with_target(Target::Scalar, || {
        assert_ne!(
            with_target(best_available(), variant) == Target::Scalar,
            free != Target::Scalar
        );
        assert_eq!(variant(), Target::Scalar);
        let unwind = || panic::resume_unwind(Box::new(()));
        assert!(panic::catch_unwind(|| with_target(best_available(), unwind)).is_err());
        assert_eq!(variant(), Target::Scalar);
    });
    assert_eq!(variant(), free);
}

#[test]
fn an_override_stays_on_its_thread() {
    let free = variant();
    assert_eq!(with_target(Target::Scalar, || thread::spawn(variant).join().unwrap()), free);
}

#[test]
#[should_panic = "this CPU does not support the target"]
fn a_missing_target_panics() {
    with_target(if cfg!(target_arch = "aarch64") { Target::Avx2 } else { Target::Neon }, || {});
}

/// Prints the variant of the first calls that its process makes, when [`fresh_process`] runs it.
#[test]
fn threads_that_race_to_the_first_call_agree() {
    let barrier = Barrier::new(8);
    let race = |pinned: bool| {
        barrier.wait();
        if pinned {
            assert_eq!(with_target(Target::Scalar, variant), Target::Scalar);
        }
        variant()
    };
    let chosen = thread::scope(|scope| {
        let threads =
            [false, true].repeat(4).into_iter().map(|pinned| scope.spawn(move || race(pinned)));
        Vec::from_iter(threads).into_iter().map(|thread| thread.join().unwrap()).collect::<Vec<_>>()
    });
    assert_eq!(chosen, [variant(); 8]);
    println!("<{}>", chosen[0]);
}

/// The variant that a new process runs under this `SIMD_TARGET`, and its standard error.
fn fresh_process(simd_target: &str) -> (Target, String) {
    let runner = env::var("SIMD_EMULATOR").ok();
    let own_path = env::current_exe().unwrap().into_os_string();
    let mut words = runner.map(Into::into).into_iter().chain([own_path]);
    let output = Command::new(words.next().unwrap())
        .args(words)
        .args(["--exact", "--nocapture", "dispatch::threads_that_race_to_the_first_call_agree"])
        .env("SIMD_TARGET", simd_target)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    (stdout.split(['<', '>']).nth(1).unwrap().parse().unwrap(), stderr)
}

#[test]
fn the_environment_pins_the_process() {
    for target in [Target::Scalar, best_available()] {
        let expected = (with_target(target, variant), String::new());
        assert_eq!(fresh_process(&target.to_string()), expected);
    }
}

#[test]
fn a_bad_name_in_the_environment_gets_one_line() {
    let foreign = if cfg!(target_arch = "aarch64") { "avx2" } else { "neon" };
    for (name, reason) in [("sse\n9", "unknown target"), (foreign, "does not support")] {
        let (chosen, stderr) = fresh_process(name);
        assert_eq!(chosen, variant());
        assert!(stderr.contains(reason) && stderr.lines().count() == 1, "{stderr}");
    }
}

#[test]
fn a_short_count_runs_the_kernel_only_if_the_target_is_forced() {
    let kernels_run = || trace(|| assert_eq!(total(&[1.0; 4]), 4.0)).1.len();
    if env::var_os("SIMD_TARGET").is_none() {
        assert_eq!(kernels_run(), 0);
    }
    for target in Target::available().skip(1) {
        assert_eq!(with_target(target, kernels_run), 1, "{target}");
    }
}

#[test]
fn a_small_triangle_does_not_keep_a_long_loop_from_its_kernel() {
    #[vectorize]
    fn predict(samples: &[f64], order: usize, terms: &mut [f64]) {
        terms[0] = samples.iter().sum();
        for i in 1..order {
            let mut rest = 0.0;
            for term in &terms[..i] {
                rest += term;
            }
            terms[i] = rest;
        }
    }

    let (_, runs) = trace(|| predict(&[1.0; 4096], 3, &mut [0.0; 3]));
    assert_eq!(runs.is_empty(), variant() == Target::Scalar);
}

#[test]
fn a_loop_over_a_short_tables_len_unrolls_into_one_kernel() {
    #[vectorize]
    fn reverse(groups: &[[u8; 4]], out: &mut [[u8; 4]]) {
        for (group, out) in groups.iter().zip(out) {
            for k in 0..REVERSED.len() {
                out[k] = group[REVERSED[k] as usize] / 2;
            }
        }
    }

    let mut out = [[0; 4]; 4096];
    let (_, runs) = trace(|| reverse(&[[2, 4, 6, 8]; 4096], &mut out));
    assert_eq!((out[4095], runs.len()), ([4, 3, 2, 1], usize::from(variant() != Target::Scalar)));
}
