//! Loops over a user's own [types](super::types), and the same loops over arrays and numbers.

use super::types::{Complex, Q15, Rgba, Vec3};
use super::vectorize;

/// As [`complex_multiply`](super::audio::complex_multiply).
#[vectorize]
pub fn multiply_structs(spectrum: &mut [Complex], response: &[Complex]) {
    for (bin, &gain) in spectrum.iter_mut().zip(response) {
        *bin *= gain;
    }
}

/// As [`alpha_blend`](super::pixels::alpha_blend).
#[vectorize]
pub fn blend_structs(source: &[Rgba], background: &mut [Rgba]) {
    for (under, over) in background.iter_mut().zip(source) {
        *under = over.over(*under);
    }
}

/// Gives each direction the length 1.
#[vectorize]
pub fn normalise_structs(directions: &mut [Vec3]) {
    for direction in directions {
        *direction = *direction * direction.length().recip();
    }
}

/// As [`normalise_structs`].
#[vectorize]
pub fn normalise(directions: &mut [[f32; 3]]) {
    for direction in directions {
        let [x, y, z] = *direction;
        let scale = (x * x + y * y + z * z).sqrt().recip();
        *direction = [x * scale, y * scale, z * scale];
    }
}

/// Adds a track to a bus.
#[vectorize]
pub fn mix_structs(track: &[Q15], gain: Q15, bus: &mut [Q15]) {
    for (sum, &sample) in bus.iter_mut().zip(track) {
        *sum += sample * gain;
    }
}

/// As [`mix_structs`].
#[vectorize]
pub fn mix_track(track: &[i16], gain: i16, bus: &mut [i16]) {
    for (sum, &sample) in bus.iter_mut().zip(track) {
        let product = (i32::from(sample) * i32::from(gain) + (1 << 14)) >> 15;
        *sum = sum.saturating_add(product.min(32767) as i16);
    }
}
