//! The functions under test: each as a vectorised loop, beside its two references.

use simd_core::{erf, vectorize};

use super::exact::{self, Exact};
use super::inputs::Domain;
use crate::Precision;
use crate::wide::{LN_2, LN_10, PI, Wide};

unsafe extern "C" {
    #[link_name = "erf"]
    safe fn libm_erf(x: f64) -> f64;
}

/// How `f(−x)` follows from `f(x)`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Symmetry {
    None,
    Odd,
    Even,
}

/// An elementary function. Those of one argument ignore their second.
pub struct Function {
    /// The method's name.
    pub name: &'static str,
    /// The documented bound, in ULP.
    pub bound: f64,
    pub(super) domain: Domain,
    pub(super) symmetry: Symmetry,
    pub(super) single: fn(&[f32], &[f32], &mut [f32]),
    double: fn(&[f64], &[f64], &mut [f64]),
    /// The platform's, which is the reference for `f32` and for special values.
    pub(super) libm: fn(f64, f64) -> f64,
    /// The reference for `f64`, up to its sign, where `libm` is finite and not zero.
    pub(super) exact: fn(f64, f64) -> Exact,
}

impl Function {
    /// Whether it takes one argument.
    pub fn is_unary(&self) -> bool {
        !matches!(self.domain, Domain::Power | Domain::Plane | Domain::Base)
    }

    /// Runs the vectorised loop.
    pub fn run(&self, format: Precision, inputs: &[[f64; 2]]) -> Vec<f64> {
        let [x, y] = [0, 1].map(|i| inputs.iter().map(|pair| pair[i]).collect::<Vec<_>>());
        if format == Precision::Double {
            let mut results = vec![0.0; inputs.len()];
            (self.double)(&x, &y, &mut results);
            return results;
        }
        let [x, y] = [x, y].map(|wide| wide.into_iter().map(|v| v as f32).collect::<Vec<_>>());
        let mut results = vec![0.0; inputs.len()];
        (self.single)(&x, &y, &mut results);
        results.into_iter().map(f64::from).collect()
    }
}

macro_rules! kernel {
    ($float:ident, |$x:ident, $y:ident| $body:expr) => {{
        #[vectorize]
        fn kernel(first: &[$float], second: &[$float], results: &mut [$float]) {
            for ((result, &$x), &$y) in results.iter_mut().zip(first).zip(second) {
                *result = $body;
            }
        }
        kernel
    }};
}

macro_rules! functions {
    ($($name:ident, $bound:literal, $symmetry:ident, $domain:expr,
        |$x:ident, $y:ident| $call:expr $(, libm $libm:expr)? => $exact:expr;)*) => {
        /// Every elementary function that the attribute knows.
        pub static FUNCTIONS: &[Function] = &[$(Function {
            name: stringify!($name),
            bound: $bound,
            domain: $domain,
            symmetry: Symmetry::$symmetry,
            single: kernel!(f32, |$x, $y| $call),
            double: kernel!(f64, |$x, $y| $call),
            libm: |$x, $y| functions!(@first $($libm,)? $call,),
            exact: |$x, $y| $exact.into(),
        },)*];
    };
    (@first $first:expr, $($rest:expr,)*) => { $first };
}

functions! {
    exp, 1.0, None, Domain::Exponent, |x, _y| x.exp() => Wide::new(x).exp_parts();
    exp2, 1.0, None, Domain::Exponent, |x, _y| x.exp2() => (*LN_2 * x).exp_parts();
    exp_m1, 2.0, None, Domain::Exponent, |x, _y| x.exp_m1() => Wide::new(x.max(-99.0)).exp_m1();
    ln, 1.0, None, Domain::Around(1.0, 2.0), |x, _y| x.ln() => Wide::new(x).ln();
    log2, 2.0, None, Domain::Around(1.0, 2.0), |x, _y| x.log2() => Wide::new(x).ln() / *LN_2;
    log10, 2.0, None, Domain::Around(1.0, 2.0), |x, _y| x.log10() => Wide::new(x).ln() / *LN_10;
    ln_1p, 2.0, None, Domain::Around(0.0, 2.0), |x, _y| x.ln_1p() => Wide::new(x).ln_1p();
    sin, 2.0, Odd, Domain::Angle, |x, _y| x.sin() => exact::sine(x, 0);
    cos, 2.0, Even, Domain::Angle, |x, _y| x.cos() => exact::sine(x, 1);
    tan, 4.0, Odd, Domain::Angle, |x, _y| x.tan() => exact::sine(x, 0) / exact::sine(x, 1);
    asin, 2.0, Odd, Domain::Sine, |x, _y| x.asin() => Wide::new(x).asin();
    acos, 2.0, None, Domain::Sine, |x, _y| x.acos() => *PI * 0.5 - Wide::new(x).asin();
    atan, 2.0, Odd, Domain::Around(0.0, 8.0), |x, _y| x.atan() => exact::atan2(x, 1.0);
    sinh, 2.0, Odd, Domain::Exponent, |x, _y| x.sinh() => exact::sinh(x);
    cosh, 2.0, Even, Domain::Exponent, |x, _y| x.cosh() => exact::hyperbolic(x, 1.0);
    tanh, 2.0, Odd, Domain::Around(0.0, 20.0), |x, _y| x.tanh()
        => Wide::new(x.abs().min(50.0)).tanh();
    erf, 2.0, Odd, Domain::Around(0.0, 6.5), |x, _y| erf(x), libm libm_erf(x) => exact::erf(x);
    cbrt, 2.0, Odd, Domain::Around(0.0, 8.0), |x, _y| x.cbrt()
        => (Wide::new(x.abs()).ln() / 3.0).exp_parts();
    powf, 2.0, None, Domain::Power, |x, y| x.powf(y) => (Wide::new(x.abs()).ln() * y).exp_parts();
    log, 4.5, None, Domain::Base, |x, y| x.log(y) => Wide::new(x).ln() / Wide::new(y).ln();
    atan2, 2.0, None, Domain::Plane, |y, x| y.atan2(x) => exact::atan2(y, x);
    hypot, 2.0, None, Domain::Plane, |x, y| x.hypot(y) => exact::hypot(x, y);
}
