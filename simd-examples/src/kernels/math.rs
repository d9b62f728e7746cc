//! Loops that call elementary functions.

use std::f32::consts::FRAC_1_SQRT_2;

use simd_core::erf;

use super::vectorize;

/// The exponential of each value.
#[vectorize]
pub fn exp(values: &[f32], out: &mut [f32]) {
    for (y, x) in out.iter_mut().zip(values) {
        *y = x.exp();
    }
}

/// The natural logarithm of each value.
#[vectorize]
pub fn ln(values: &[f32], out: &mut [f32]) {
    for (y, x) in out.iter_mut().zip(values) {
        *y = x.ln();
    }
}

/// The hyperbolic tangent of each value.
#[vectorize]
pub fn tanh(values: &[f32], out: &mut [f32]) {
    for (y, x) in out.iter_mut().zip(values) {
        *y = x.tanh();
    }
}

/// Turns scores into probabilities.
#[vectorize]
pub fn softmax(scores: &mut [f32]) {
    let greatest = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let mut sum = 0.0;
    for score in scores.iter_mut() {
        *score = (*score - greatest).exp();
        sum += *score;
    }
    for score in scores.iter_mut() {
        *score /= sum;
    }
}

/// The Gaussian error linear unit.
#[vectorize]
pub fn gelu(values: &[f32], out: &mut [f32]) {
    for (y, &x) in out.iter_mut().zip(values) {
        *y = 0.5 * x * (1.0 + erf(x * FRAC_1_SQRT_2));
    }
}

/// Decodes sRGB samples to linear light.
#[vectorize]
pub fn srgb_to_linear(samples: &[f32], out: &mut [f32]) {
    for (y, &x) in out.iter_mut().zip(samples) {
        *y = if x <= 0.04045 { x / 12.92 } else { ((x + 0.055) / 1.055).powf(2.4) };
    }
}

/// The magnitude and the phase of each complex number.
#[vectorize]
pub fn to_polar(numbers: &[[f32; 2]], out: &mut [[f32; 2]]) {
    for (polar, &[re, im]) in out.iter_mut().zip(numbers) {
        *polar = [re.hypot(im), im.atan2(re)];
    }
}

/// The entropy of a distribution, in bits.
#[vectorize]
pub fn entropy(probabilities: &[f64]) -> f64 {
    probabilities.iter().filter(|&&p| p > 0.0).map(|p| -p * p.log2()).sum()
}
