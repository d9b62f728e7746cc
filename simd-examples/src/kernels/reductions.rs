//! Sums and extremes.

use super::vectorize;

/// The dot product.
#[vectorize(neon, sve, i8mm, avx2, avx512)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sum = 0.0;
    for i in 0..a.len() {
        sum += a[i] * b[i];
    }
    sum
}

/// The greatest value, ignoring NaN.
#[vectorize]
pub fn maximum(values: &[f32]) -> f32 {
    values.iter().copied().fold(f32::NEG_INFINITY, f32::max)
}

/// The total, which cannot overflow.
#[vectorize]
pub fn total(values: &[i32]) -> i64 {
    values.iter().map(|&x| i64::from(x)).sum()
}

/// The mean, and the variance about it.
#[vectorize]
pub fn mean_and_variance(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance = values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / count;
    (mean, variance)
}

/// The Euclidean distance.
#[vectorize]
pub fn l2_distance(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(x, y)| (x - y) * (x - y)).sum::<f32>().sqrt()
}

/// One less the cosine of the angle between two vectors.
#[vectorize]
pub fn cosine_distance(a: &[f32], b: &[f32]) -> f32 {
    let (mut ab, mut aa, mut bb) = (0.0, 0.0, 0.0);
    for (x, y) in a.iter().zip(b) {
        ab += x * y;
        aa += x * x;
        bb += y * y;
    }
    1.0 - ab / f32::sqrt(aa * bb)
}

/// The number of bits that differ.
#[vectorize]
pub fn hamming_distance(a: &[u8], b: &[u8]) -> u32 {
    a.iter().zip(b).map(|(x, y)| (x ^ y).count_ones()).sum()
}

/// Scales `x` to a root mean square of 1, and then by `weights`.
#[vectorize]
pub fn rms_norm(x: &[f32], weights: &[f32], out: &mut [f32]) {
    let mean_square = x.iter().map(|v| v * v).sum::<f32>() / x.len() as f32;
    let scale = (mean_square + 1e-5).sqrt().recip();
    for ((y, v), w) in out.iter_mut().zip(x).zip(weights) {
        *y = v * scale * w;
    }
}
