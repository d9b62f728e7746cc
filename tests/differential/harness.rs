//! The harness notices each kind of fault.

use simd_core::__private::{choose, record};
use simd_core::Target;
use simd_harness::{Case, Check};

/// Stands in for a vectorised function that does what `body` does to a slice.
fn pretend(case: &Case, share: usize, body: fn(&mut [f32])) {
    let variant = choose(&[Target::Sve, Target::Neon, Target::Avx2]);
    if variant != Target::Scalar {
        record(variant, case.n() / share);
    }
    body(case.slice("x", case.n(), &mut |rng, _| rng.any()));
}

fn against_doing_nothing(vectorised: fn(&Case)) {
    Check::new(|case| pretend(case, 1, |_| {}), vectorised).run();
}

#[test]
fn equal_functions_pass() {
    against_doing_nothing(|case| pretend(case, 1, |_| {}));
}

#[test]
#[should_panic = "of x is Float(0.0, 0) and should be Float(-0.0, 0)"]
fn the_sign_of_a_zero_counts() {
    against_doing_nothing(|case| pretend(case, 1, |x| x.iter_mut().for_each(|x| *x += 0.0)));
}

#[test]
#[should_panic = "the vectorised panic"]
fn a_panic_counts() {
    against_doing_nothing(|case| pretend(case, 1, |x| assert_ne!(x.len(), 129)));
}

#[test]
#[should_panic = "vector code did"]
fn too_few_vector_iterations_count() {
    let cpu_has_vectors = Target::available().count() > 1;
    assert!(cpu_has_vectors, "vector code did nothing");
    against_doing_nothing(|case| pretend(case, 2, |_| {}));
}

#[test]
#[cfg(target_arch = "aarch64")]
#[ignore = "needs QEMU"]
fn executes_only_what_the_closure_reaches() {
    use simd_harness::assert_instructions;

    assert_instructions(Target::Sve, &["rdvl x"], &["rdsvl"], || {
        std::hint::black_box(simd_harness::vector_bytes(Target::Sve));
    });
    assert_instructions(Target::Sme, &["rdsvl x"], &["rdvl"], || {
        std::hint::black_box(simd_harness::vector_bytes(Target::Sme));
    });
}
