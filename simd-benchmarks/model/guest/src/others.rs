//! Loops of inference, vector search, codecs and images that are not among the examples. They keep
//! the tuning general.

use half::{bf16, f16};

use super::vectorize;

#[vectorize]
pub fn silu_gate(gate: &mut [f32], up: &[f32]) {
    for (g, u) in gate.iter_mut().zip(up) {
        *g = *g / (1.0 + (-*g).exp()) * u;
    }
}

#[vectorize]
pub fn leaky_relu(values: &mut [f32], slope: f32) {
    for x in values {
        *x = if *x > 0.0 { *x } else { *x * slope };
    }
}

#[vectorize]
pub fn dequantise(codes: &[u8], zero: u8, scale: f32, out: &mut [f32]) {
    for (y, &code) in out.iter_mut().zip(codes) {
        *y = (code as i32 - zero as i32) as f32 * scale;
    }
}

#[vectorize]
pub fn to_bytes(values: &[f32], out: &mut [u8]) {
    for (y, x) in out.iter_mut().zip(values) {
        *y = (x * 255.0).round().clamp(0.0, 255.0) as u8;
    }
}

#[vectorize]
pub fn dot_q8(weights: &[i8], scales: &[f32], x: &[i8]) -> f32 {
    let mut total = 0.0;
    for ((w, x), scale) in weights.chunks_exact(32).zip(x.chunks_exact(32)).zip(scales) {
        let sum: i32 = w.iter().zip(x).map(|(&w, &x)| w as i32 * x as i32).sum();
        total += sum as f32 * scale;
    }
    total
}

#[vectorize]
pub fn axpy_f16(weight: f32, values: &[f16], out: &mut [f32]) {
    for (y, x) in out.iter_mut().zip(values) {
        *y += weight * x.to_f32();
    }
}

#[vectorize]
pub fn to_bf16(values: &[f32], out: &mut [bf16]) {
    for (y, &x) in out.iter_mut().zip(values) {
        *y = bf16::from_f32(x);
    }
}

#[vectorize]
pub fn adam(weights: &mut [f32], gradients: &[f32], mean: &mut [f32], variance: &mut [f32]) {
    for i in 0..weights.len() {
        mean[i] = 0.9 * mean[i] + 0.1 * gradients[i];
        variance[i] = 0.999 * variance[i].abs() + 0.001 * gradients[i] * gradients[i];
        weights[i] -= 0.01 * mean[i] / (variance[i].sqrt() + 1e-8);
    }
}

#[vectorize]
pub fn l2_bytes(a: &[u8], b: &[u8]) -> u32 {
    a.iter().zip(b).map(|(&x, &y)| (x as i32 - y as i32).pow(2) as u32).sum()
}

#[vectorize]
pub fn manhattan(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(x, y)| (x - y).abs()).sum()
}

#[vectorize]
pub fn jaccard(a: &[u64], b: &[u64]) -> (u32, u32) {
    let (mut both, mut either) = (0, 0);
    for (x, y) in a.iter().zip(b) {
        both += (x & y).count_ones();
        either += (x | y).count_ones();
    }
    (both, either)
}

#[vectorize]
pub fn dot_f32_bytes(query: &[f32], codes: &[u8]) -> f32 {
    query.iter().zip(codes).map(|(q, &code)| q * code as f32).sum()
}

#[vectorize]
pub fn code_distance(table: &[f32], codes: &[u8]) -> f32 {
    codes.iter().enumerate().map(|(i, &code)| table[i * 16 + (code & 15) as usize]).sum()
}

#[vectorize]
pub fn extremes(samples: &[i16]) -> (i16, i16) {
    let (mut least, mut greatest) = (i16::MAX, i16::MIN);
    for &sample in samples {
        least = least.min(sample);
        greatest = greatest.max(sample);
    }
    (least, greatest)
}

#[vectorize]
pub fn count_above(scores: &[f32], threshold: f32) -> usize {
    scores.iter().filter(|&&score| score > threshold).count()
}

#[vectorize]
pub fn energy(samples: &[i16]) -> i64 {
    samples.iter().map(|&x| x as i64 * x as i64).sum()
}

#[vectorize]
pub fn gain_q15(samples: &mut [i16], gain: i16) {
    for x in samples {
        *x = ((*x as i32 * gain as i32 + (1 << 14)) >> 15).clamp(-32768, 32767) as i16;
    }
}

#[vectorize]
pub fn downmix(stereo: &[i16], mono: &mut [i16]) {
    for (y, frame) in mono.iter_mut().zip(stereo.chunks_exact(2)) {
        *y = ((frame[0] as i32 + frame[1] as i32) >> 1) as i16;
    }
}

#[vectorize]
pub fn add_residual(pixels: &mut [u8], residual: &[i16]) {
    for (pixel, &r) in pixels.iter_mut().zip(residual) {
        *pixel = (*pixel as i32 + r as i32).clamp(0, 255) as u8;
    }
}

#[vectorize]
pub fn half_pel(row: &[u8], out: &mut [u8]) {
    for (y, w) in out.iter_mut().zip(row.windows(6)) {
        let tap = |i: usize| w[i] as i32;
        let sum = tap(0) - 5 * tap(1) + 20 * tap(2) + 20 * tap(3) - 5 * tap(4) + tap(5);
        *y = ((sum + 16) >> 5).clamp(0, 255) as u8;
    }
}

#[vectorize]
pub fn paeth(row: &[u8], above: &[u8], out: &mut [u8]) {
    for i in 1..out.len() {
        let (a, b, c) = (row[i - 1] as i16, above[i] as i16, above[i - 1] as i16);
        let p = a + b - c;
        let (pa, pb, pc) = ((p - a).abs(), (p - b).abs(), (p - c).abs());
        let nearest = if pa <= pb && pa <= pc {
            a
        } else if pb <= pc {
            b
        } else {
            c
        };
        out[i] = row[i].wrapping_sub(nearest as u8);
    }
}

#[vectorize]
pub fn yuv_to_rgb(y: &[u8], u: &[u8], v: &[u8], rgb: &mut [[u8; 3]]) {
    for (i, pixel) in rgb.iter_mut().enumerate() {
        let (c, d, e) = (298 * (y[i] as i32 - 16) + 128, u[i] as i32 - 128, v[i] as i32 - 128);
        let byte = |x: i32| (x >> 8).clamp(0, 255) as u8;
        *pixel = [byte(c + 409 * e), byte(c - 100 * d - 208 * e), byte(c + 516 * d)];
    }
}

#[vectorize]
pub fn premultiply(pixels: &mut [[u8; 4]]) {
    for pixel in pixels {
        let [r, g, b, a] = *pixel;
        let scaled = |x: u8| (x as u32 * a as u32 / 255) as u8;
        *pixel = [scaled(r), scaled(g), scaled(b), a];
    }
}

#[vectorize]
pub fn swap_red_and_blue(pixels: &mut [u8]) {
    for pixel in pixels.chunks_exact_mut(4) {
        (pixel[0], pixel[2]) = (pixel[2], pixel[0]);
    }
}

#[vectorize]
pub fn sobel(above: &[u8], row: &[u8], below: &[u8], out: &mut [u8]) {
    for x in 0..out.len() {
        let column = |i: usize| above[i] as i32 + 2 * row[i] as i32 + below[i] as i32;
        let line = |of: &[u8]| of[x] as i32 + 2 * of[x + 1] as i32 + of[x + 2] as i32;
        let (across, down) = (column(x + 2) - column(x), line(below) - line(above));
        out[x] = (across.abs() + down.abs()).min(255) as u8;
    }
}

#[vectorize]
pub fn halve(upper: &[u8], lower: &[u8], out: &mut [u8]) {
    for (i, y) in out.iter_mut().enumerate() {
        let pair = |row: &[u8]| row[2 * i] as u16 + row[2 * i + 1] as u16;
        *y = ((pair(upper) + pair(lower) + 2) >> 2) as u8;
    }
}

#[vectorize]
pub fn apply_curve(samples: &mut [u8], curve: &[u8; 256]) {
    for sample in samples {
        *sample = curve[*sample as usize];
    }
}

#[vectorize]
pub fn colour_key(source: &[u32], screen: &mut [u32]) {
    for (pixel, &over) in screen.iter_mut().zip(source) {
        if over >> 30 != 0 {
            *pixel = over;
        }
    }
}

#[vectorize]
pub fn mirror(row: &[u8], out: &mut [u8]) {
    for (y, &x) in out.iter_mut().zip(row.iter().rev()) {
        *y = x;
    }
}

#[vectorize]
pub fn to_hex(bytes: &[u8], text: &mut [[u8; 2]]) {
    let digit = |x: u8| if x < 10 { b'0' + x } else { b'a' + x - 10 };
    for (pair, &byte) in text.iter_mut().zip(bytes) {
        *pair = [digit(byte >> 4), digit(byte & 15)];
    }
}

#[vectorize]
pub fn weighted_checksum(bytes: &[u8]) -> (u32, u32) {
    let (mut plain, mut weighted) = (0, 0);
    for (i, &byte) in bytes.iter().enumerate() {
        plain += byte as u32;
        weighted += i as u32 * byte as u32;
    }
    (plain, weighted)
}

#[vectorize]
pub fn hash_keys(keys: &mut [u32]) {
    for key in keys {
        let x = (*key ^ *key >> 16).wrapping_mul(0x85eb_ca6b);
        *key = x.rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64);
    }
}

#[vectorize]
pub fn hash_wide_keys(keys: &mut [u64]) {
    for key in keys {
        let x = (*key ^ *key >> 33).wrapping_mul(0xff51_afd7_ed55_8ccd);
        *key = x ^ x >> 33;
    }
}

#[vectorize]
pub fn prefix_sum(x: &mut [u32]) {
    for i in 1..x.len() {
        x[i] = x[i].wrapping_add(x[i - 1]);
    }
}

#[vectorize]
pub fn keep_even(x: &[u32], out: &mut [u32]) -> usize {
    let mut len = 0;
    for &v in x {
        if v & 1 == 0 {
            out[len] = v;
            len += 1;
        }
    }
    len
}

#[vectorize]
pub fn polynomial_hash(text: &[u8]) -> u32 {
    text.iter().fold(0u32, |h, &c| h.wrapping_mul(31).wrapping_add(c as u32))
}

#[vectorize]
pub fn adler32(data: &[u8]) -> u32 {
    let (mut a, mut b) = (1u32, 0u32);
    for &byte in data {
        a = (a + byte as u32) % 65521;
        b = (b + a) % 65521;
    }
    b << 16 | a
}

#[vectorize]
pub fn pack_bits(x: &[f32], bits: &mut [u8]) {
    for (i, &v) in x.iter().enumerate() {
        bits[i / 8] |= ((v > 0.0) as u8) << (i % 8);
    }
}

#[vectorize]
pub fn masked_sum(x: &[u32], valid: &[u8]) -> u32 {
    let is_valid = |i: usize| valid[i / 8] >> (i % 8) & 1 != 0;
    x.iter()
        .enumerate()
        .filter(|&(i, _)| is_valid(i))
        .fold(0, |sum: u32, (_, &v)| sum.wrapping_add(v))
}

#[vectorize]
pub fn histogram(x: &[f32], counts: &mut [u32]) {
    for &v in x {
        let bin = ((v * 32.0 + 32.0) as usize).min(63);
        counts[bin] = counts[bin].wrapping_add(1);
    }
}
