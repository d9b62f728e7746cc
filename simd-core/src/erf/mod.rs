//! The error function, which the standard library does not offer on stable Rust.

#[rustfmt::skip]
mod coefficients;

use coefficients::{ERF_FAR, ERF_NEAR, EXP2};

/// The error function of an `f32` or an `f64`, within 2 ULP.
///
/// Loops under [`vectorize`](crate::vectorize) may call it. It needs neither `std` nor a libm.
///
/// ```
/// use simd_core::{erf, vectorize};
///
/// #[vectorize]
/// fn gelu(values: &mut [f32]) {
///     for x in values {
///         *x *= 0.5 + 0.5 * erf(*x * core::f32::consts::FRAC_1_SQRT_2);
///     }
/// }
///
/// let mut values = [-10.0, 1.0, 10.0];
/// gelu(&mut values);
/// assert_eq!(values.map(|x| (x * 1000.0).round()), [0.0, 841.0, 10_000.0]);
/// ```
#[inline]
pub fn erf<T: Float>(x: T) -> T {
    x.erf()
}

/// `f32` or `f64`. No other crate can name this trait.
pub trait Float {
    /// See [`erf`].
    fn erf(self) -> Self;
}

impl Float for f32 {
    fn erf(self) -> f32 {
        erf(f64::from(self)) as f32
    }
}

impl Float for f64 {
    fn erf(self) -> f64 {
        let a = self.abs();
        let magnitude = match a {
            6.0.. => 1.0,
            1.0.. => 1.0 - exp2(polynomial(a - 1.0, ERF_FAR)),
            _ => a + a * polynomial(a * a, ERF_NEAR),
        };
        magnitude.copysign(self)
    }
}

/// For negative arguments with a normal result.
fn exp2(x: f64) -> f64 {
    let n = (x - 0.5) as i32;
    let r = x - f64::from(n);
    (1.0 + r * polynomial(r, EXP2)) * f64::from_bits(((1023 + n) as u64) << 52)
}

fn polynomial(x: f64, coefficients: &[f64]) -> f64 {
    coefficients.iter().rfold(0.0, |sum, coefficient| sum * x + coefficient)
}
