//! Signals: interleaved channels, complex samples and filters.

use super::vectorize;

/// Splits interleaved stereo into the mean of the channels and half of their difference.
#[vectorize]
pub fn mid_side(stereo: &[f32], mid: &mut [f32], side: &mut [f32]) {
    for ((frame, mid), side) in stereo.chunks_exact(2).zip(mid).zip(side) {
        *mid = (frame[0] + frame[1]) * 0.5;
        *side = (frame[0] - frame[1]) * 0.5;
    }
}

/// Multiplies a spectrum by a frequency response.
#[vectorize]
pub fn complex_multiply(spectrum: &mut [[f32; 2]], response: &[[f32; 2]]) {
    for (bin, &[c, d]) in spectrum.iter_mut().zip(response) {
        let [a, b] = *bin;
        *bin = [a * c - b * d, a * d + b * c];
    }
}

/// Converts samples between −1 and 1 to 16-bit PCM, and clips the others.
#[vectorize]
pub fn to_pcm(samples: &[f32], pcm: &mut [i16]) {
    for (out, sample) in pcm.iter_mut().zip(samples) {
        *out = (sample * 32767.0).round() as i16;
    }
}

/// A FIR filter. The signal has `taps.len() - 1` samples more than the output.
#[vectorize]
pub fn fir(signal: &[f32], taps: &[f32], out: &mut [f32]) {
    for i in 0..out.len() {
        let mut sum = 0.0;
        for k in 0..taps.len() {
            sum += signal[i + k] * taps[k];
        }
        out[i] = sum;
    }
}

/// An amplifier that clips.
pub struct Limiter {
    /// The factor.
    pub gain: f32,
    /// The greatest magnitude that it lets through.
    pub ceiling: f32,
}

impl Limiter {
    /// Amplifies and clips in place.
    #[vectorize]
    pub fn process(&self, samples: &mut [f32]) {
        for sample in samples {
            *sample = (*sample * self.gain).clamp(-self.ceiling, self.ceiling);
        }
    }
}
