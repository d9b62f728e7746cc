//! The errors of the vectorised functions, measured through the attribute itself.

mod exact;
mod exhaustive;
mod functions;
mod inputs;

use simd_core::__private::observe;
use simd_core::{Target, with_target};

use crate::Precision;
use exact::Expected;
pub use functions::{FUNCTIONS, Function};

/// The greatest error that was seen.
#[derive(Clone, Copy, Debug, Default)]
pub struct Worst {
    /// In ULP.
    pub error: f64,
    /// The arguments.
    pub input: [f64; 2],
    /// What they gave.
    pub result: f64,
}

impl Worst {
    /// The worse of the two.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        if other.error > self.error || other.error.is_nan() { other } else { self }
    }
}

/// Inputs to one function, with their reference results.
pub struct Cases {
    function: &'static Function,
    format: Precision,
    inputs: Vec<[f64; 2]>,
    expected: Vec<Expected>,
}

impl Cases {
    /// Computes the references.
    pub fn new(function: &'static Function, format: Precision, inputs: Vec<[f64; 2]>) -> Self {
        let expected = inputs.iter().map(|&input| Expected::new(function, format, input)).collect();
        Self { function, format, inputs, expected }
    }

    /// The worst result under `target`.
    ///
    /// # Panics
    ///
    /// If the scalar loop runs in place of a vector variant.
    pub fn measure(&self, target: Target) -> Worst {
        self.judge(&run_on(target, || self.function.run(self.format, &self.inputs)))
    }

    fn judge(&self, results: &[f64]) -> Worst {
        let cases = self.inputs.iter().zip(&self.expected).zip(results);
        cases.fold(Worst::default(), |worst, ((&input, expected), &result)| {
            worst.or(Worst { error: expected.error(self.format, result), input, result })
        })
    }
}

fn run_on<R>(target: Target, kernel: impl FnOnce() -> R) -> R {
    let (result, variant) = with_target(target, || observe(kernel));
    let is_vector = variant.is_some_and(|variant| variant != Target::Scalar);
    assert!(is_vector || target == Target::Scalar, "no vector variant ran under `{target}`");
    result
}
