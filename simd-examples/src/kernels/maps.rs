//! Each output comes from the inputs at its own position, or next to it.

use super::vectorize;

/// `out = a + b`
#[vectorize]
pub fn add(a: &[f32], b: &[f32], out: &mut [f32]) {
    for i in 0..out.len() {
        out[i] = a[i] + b[i];
    }
}

/// `y += alpha * x`
#[vectorize]
pub fn axpy(alpha: f32, x: &[f32], y: &mut [f32]) {
    for (y, x) in y.iter_mut().zip(x) {
        *y += alpha * x;
    }
}

/// Replaces negative values by zero.
#[vectorize]
pub fn relu(values: &mut [f32]) {
    for x in values {
        *x = x.max(0.0);
    }
}

/// Replaces the readings that are NaN or infinite.
#[vectorize]
pub fn fill_gaps(readings: &mut [f64], filler: f64) {
    for reading in readings {
        if !reading.is_finite() {
            *reading = filler;
        }
    }
}

/// Each value's difference from the one before.
#[vectorize]
pub fn delta_encode(values: &[i32], deltas: &mut [i32]) {
    let mut previous = 0;
    for (delta, &value) in deltas.iter_mut().zip(values) {
        *delta = value.wrapping_sub(previous);
        previous = value;
    }
}

/// The text with its ASCII letters in lower case.
#[vectorize]
pub fn lowercase(text: &[u8]) -> Vec<u8> {
    text.iter().map(|&byte| if byte.is_ascii_uppercase() { byte + 32 } else { byte }).collect()
}

/// Looks each code up in a table.
#[vectorize]
pub fn look_up(table: &[f32], codes: &[u32], out: &mut [f32]) {
    for (y, &code) in out.iter_mut().zip(codes) {
        *y = table[code as usize];
    }
}
