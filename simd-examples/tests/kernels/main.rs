//! Every example agrees with its scalar original, on every target of the CPU.

mod single;
mod utf8;
mod whole;

use simd_core::__private::trace;
use simd_core::{Target, with_target};
use simd_harness::{Closeness, Observe, Value};

/// Checks that `example` runs vector code and gives what it gives without. Floats may differ by
/// `tolerance` times the larger of 1 and their size.
#[track_caller]
fn assert_agrees<R: Observe>(tolerance: f64, example: impl Fn() -> R) {
    let run = |target| {
        let (result, kernels) = trace(|| with_target(target, &example));
        let mut values: Vec<Value> = Vec::new();
        result.observe(&mut values);
        (values, kernels)
    };
    let closeness = Closeness { tolerance, ..Closeness::default() };
    let (expected, _) = run(Target::Scalar);
    for target in Target::available().skip(1) {
        let (values, kernels) = run(target);
        assert!(kernels.iter().any(|kernel| kernel.iterations > 0), "{target} ran no vector code");
        assert_eq!(values.len(), expected.len(), "{target}");
        for (i, (&plain, &vector)) in expected.iter().zip(&values).enumerate() {
            assert!(closeness.accepts(plain, vector), "{target}, value {i}: {vector:?}, {plain:?}");
        }
    }
}
