//! Small integers and small floats.

use float8::F8E4M3;
use half::{bf16, f16};

use super::vectorize;

/// The dot product of signed bytes.
#[vectorize]
pub fn dot_i8(a: &[i8], b: &[i8]) -> i32 {
    a.iter().zip(b).map(|(&x, &y)| x as i32 * y as i32).sum()
}

/// The dot product of unsigned activations and signed weights.
#[vectorize]
pub fn dot_u8_i8(activations: &[u8], weights: &[i8]) -> i32 {
    let mut sum = 0;
    for (&x, &w) in activations.iter().zip(weights) {
        sum += i32::from(x) * i32::from(w);
    }
    sum
}

/// The dot product of half-precision floats.
#[vectorize]
pub fn dot_f16(a: &[f16], b: &[f16]) -> f32 {
    a.iter().zip(b).map(|(x, y)| x.to_f32() * y.to_f32()).sum()
}

/// The dot product of brain floats.
#[vectorize]
pub fn dot_bf16(a: &[bf16], b: &[bf16]) -> f32 {
    a.iter().zip(b).map(|(&x, &y)| f32::from(x) * f32::from(y)).sum()
}

/// The dot product of 8-bit floats.
#[vectorize]
pub fn dot_fp8(a: &[F8E4M3], b: &[F8E4M3]) -> f32 {
    a.iter().zip(b).map(|(x, y)| x.to_f32() * y.to_f32()).sum()
}

/// Rounds to half precision.
#[vectorize]
pub fn to_f16(values: &[f32], out: &mut [f16]) {
    for (y, &x) in out.iter_mut().zip(values) {
        *y = f16::from_f32(x);
    }
}

/// Maps the greatest magnitude to ±127, and returns the value of one step.
#[vectorize]
pub fn quantise(values: &[f32], out: &mut [i8]) -> f32 {
    let peak = values.iter().fold(0.0_f32, |peak, x| peak.max(x.abs()));
    let steps_per_unit = 127.0 / peak;
    for (q, x) in out.iter_mut().zip(values) {
        *q = (x * steps_per_unit).round() as i8;
    }
    peak / 127.0
}

/// Brings accumulators back to bytes: multiplies by `multiplier / 2³¹` and adds the zero point.
#[vectorize]
pub fn requantise(sums: &[i32], multiplier: i32, zero_point: i8, out: &mut [i8]) {
    for (q, &sum) in out.iter_mut().zip(sums) {
        let scaled = (sum as i64 * multiplier as i64 + (1 << 30)) >> 31;
        *q = (scaled + zero_point as i64).clamp(-128, 127) as i8;
    }
}

/// Drops eight fractional bits, with rounding and saturation.
#[vectorize(neon, sve2, sme2, avx2, avx512)]
pub fn narrow(values: &[u32], out: &mut [u16]) {
    for (y, &x) in out.iter_mut().zip(values) {
        *y = ((u64::from(x) + 128) >> 8).min(65535) as u16;
    }
}

/// 32 weights of four bits each, with one scale.
#[derive(Clone, Copy)]
pub struct Block {
    /// The value of one step.
    pub scale: f16,
    /// The first 16 weights in the low halves and the rest in the high halves, each plus 8.
    pub nibbles: [u8; 16],
}

/// Expands block-quantised weights.
#[vectorize]
pub fn decode_blocks(blocks: &[Block], weights: &mut [f32]) {
    for (block, out) in blocks.iter().zip(weights.chunks_exact_mut(32)) {
        let scale = block.scale.to_f32();
        for i in 0..16 {
            let byte: u8 = block.nibbles[i];
            out[i] = ((byte & 15) as i32 - 8) as f32 * scale;
            out[i + 16] = ((byte >> 4) as i32 - 8) as f32 * scale;
        }
    }
}
