//! The inner loops of codecs, spelt as their authors would.
#![allow(clippy::needless_range_loop, reason = "the spelling is the point")]

use std::hint::black_box;

use super::vectorize;
use crate::{Case, Data, SIDE};

fn nearest(left: u8, above: u8, corner: u8) -> u8 {
    let guess = i16::from(left) + i16::from(above) - i16::from(corner);
    let distance = |byte: u8| (guess - i16::from(byte)).abs();
    if distance(left) <= distance(above) && distance(left) <= distance(corner) {
        left
    } else if distance(above) <= distance(corner) {
        above
    } else {
        corner
    }
}

#[vectorize]
fn paeth<const N: usize>(row: &mut [u8], above: &[u8]) {
    let (mut left, mut corner) = ([0u8; N], [0u8; N]);
    for (pixel, above) in row.chunks_exact_mut(N).zip(above.chunks_exact(N)) {
        for k in 0..N {
            pixel[k] = pixel[k].wrapping_add(nearest(left[k], above[k], corner[k]));
        }
        left.copy_from_slice(pixel);
        corner.copy_from_slice(above);
    }
}

#[vectorize]
fn paeth_by_index(row: &mut [u8], above: &[u8], size: usize) {
    for i in size..row.len() {
        row[i] = row[i].wrapping_add(nearest(row[i - size], above[i], above[i - size]));
    }
}

#[vectorize]
fn average(row: &mut [u8], above: &[u8]) {
    let mut left = [0u8; 3];
    for (pixel, above) in row.chunks_exact_mut(3).zip(above.chunks_exact(3)) {
        let mean = |k: usize| ((u16::from(left[k]) + u16::from(above[k])) / 2) as u8;
        left = std::array::from_fn(|k| pixel[k].wrapping_add(mean(k)));
        pixel.copy_from_slice(&left);
    }
}

/// A number with 12 bits after the point.
const fn fixed(x: f32) -> i32 {
    (x * 4096.0 + 0.5) as i32
}

/// The inverse transform of Loeffler, Ligtenberg and Moschytz, scaled by 4096.
#[inline(always)]
fn idct_line(s: [i32; 8], bias: i32) -> [i32; 8] {
    let shared = (s[2] + s[6]) * fixed(0.541_196);
    let (low, high) = (shared - s[6] * fixed(1.847_759), shared + s[2] * fixed(0.765_367));
    let (sum, difference) = (((s[0] + s[4]) << 12) + bias, ((s[0] - s[4]) << 12) + bias);
    let even = [sum + high, difference + low, difference - low, sum - high];
    let all = (s[1] + s[3] + s[5] + s[7]) * fixed(1.175_876);
    let outer = all - (s[1] + s[7]) * fixed(0.899_976);
    let inner = all - (s[3] + s[5]) * fixed(2.562_915);
    let (late, early) = ((s[3] + s[7]) * fixed(1.961_571), (s[1] + s[5]) * fixed(0.390_181));
    let odd = [
        s[1] * fixed(1.501_321) + outer - early,
        s[3] * fixed(3.072_711) + inner - late,
        s[5] * fixed(2.053_12) + inner - early,
        s[7] * fixed(0.298_631) + outer - late,
    ];
    std::array::from_fn(|k| if k < 4 { even[k] + odd[k] } else { even[7 - k] - odd[7 - k] })
}

#[vectorize]
fn idct(coefficients: &[i16; 64], steps: &[u16; 64], out: &mut [u8], stride: usize) {
    let mut middle = [0i32; 64];
    for x in 0..8 {
        let scaled = |y: usize| i32::from(coefficients[8 * y + x]) * i32::from(steps[8 * y + x]);
        let line = idct_line(std::array::from_fn(scaled), 1 << 9);
        for y in 0..8 {
            middle[8 * y + x] = line[y] >> 10;
        }
    }
    for (row, out) in middle.chunks_exact(8).zip(out.chunks_mut(stride)) {
        let line = idct_line(row.try_into().unwrap(), (1 << 16) + (128 << 17));
        for (out, sample) in out[..8].iter_mut().zip(line) {
            *out = (sample >> 17).clamp(0, 255) as u8;
        }
    }
}

#[inline(always)]
fn hadamard_line(mut line: [i32; 8]) -> [i32; 8] {
    for span in [1, 2, 4] {
        for k in 0..8 {
            if k & span == 0 {
                (line[k], line[k + span]) = (line[k] + line[k + span], line[k] - line[k + span]);
            }
        }
    }
    line
}

#[vectorize]
fn hadamard_cost(a: &[u8], b: &[u8], stride: usize) -> u32 {
    let mut rows = [[0i32; 8]; 8];
    for (y, row) in rows.iter_mut().enumerate() {
        let (a, b) = (&a[y * stride..][..8], &b[y * stride..][..8]);
        *row = hadamard_line(std::array::from_fn(|x| i32::from(a[x]) - i32::from(b[x])));
    }
    let mut cost = 0;
    for x in 0..8 {
        let column = hadamard_line(std::array::from_fn(|y| rows[y][x]));
        cost += column.iter().map(|it| it.unsigned_abs()).sum::<u32>();
    }
    cost
}

#[vectorize]
fn transpose(from: &[u8], to: &mut [u8], width: usize, height: usize) {
    for y in 0..height {
        for x in 0..width {
            to[x * height + y] = from[y * width + x];
        }
    }
}

#[vectorize]
fn transpose_floats(from: &[f32], to: &mut [f32], width: usize, height: usize) {
    for (y, row) in from.chunks_exact(width).enumerate() {
        for (x, &value) in row.iter().enumerate() {
            to[x * height + y] = value;
        }
    }
}

#[vectorize]
fn transform_points(matrix: &[[f32; 4]; 4], points: &[[f32; 4]], out: &mut [[f32; 4]]) {
    for (p, out) in points.iter().zip(out) {
        *out = matrix.map(|row| row[0] * p[0] + row[1] * p[1] + row[2] * p[2] + row[3] * p[3]);
    }
}

const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

#[vectorize]
fn to_base64(bytes: &[u8], text: &mut [u8]) {
    for (three, four) in bytes.chunks_exact(3).zip(text.chunks_exact_mut(4)) {
        four[0] = ALPHABET[usize::from(three[0] >> 2)];
        four[1] = ALPHABET[usize::from((three[0] & 3) << 4 | three[1] >> 4)];
        four[2] = ALPHABET[usize::from((three[1] & 15) << 2 | three[2] >> 6)];
        four[3] = ALPHABET[usize::from(three[2] & 63)];
    }
}

const DIGITS: [u8; 256] = {
    let (mut digits, mut digit) = ([255; 256], 0);
    while digit < 64 {
        digits[ALPHABET[digit] as usize] = digit as u8;
        digit += 1;
    }
    digits
};

#[vectorize]
fn from_base64(text: &[u8], bytes: &mut [u8]) -> Result<(), usize> {
    for (at, (four, three)) in text.chunks_exact(4).zip(bytes.chunks_exact_mut(3)).enumerate() {
        let mut word = 0u32;
        for &letter in four {
            let digit = DIGITS[usize::from(letter)];
            if digit == 255 {
                return Err(at);
            }
            word = word << 6 | u32::from(digit);
        }
        three.copy_from_slice(&word.to_be_bytes()[1..]);
    }
    Ok(())
}

/// As a camera's sensor sends them: four high bytes, and then all the low bits.
#[vectorize]
fn unpack_10_bits(bytes: &[u8], samples: &mut [u16]) {
    for (five, four) in bytes.chunks_exact(5).zip(samples.chunks_exact_mut(4)) {
        for k in 0..4 {
            four[k] = u16::from(five[k]) << 2 | u16::from(five[4] >> (2 * k) & 3);
        }
    }
}

#[vectorize]
fn unpack_12_bits(bytes: &[u8], samples: &mut [u16]) {
    for i in 0..samples.len() / 2 {
        let [a, b, c] = [0, 1, 2].map(|k| u16::from(bytes[3 * i + k]));
        samples[2 * i] = a << 4 | b >> 4;
        samples[2 * i + 1] = (b & 15) << 8 | c;
    }
}

#[vectorize]
fn pack_12_bits(samples: &[u16], bytes: &mut [u8]) {
    for (two, three) in samples.chunks_exact(2).zip(bytes.chunks_exact_mut(3)) {
        let word = u32::from(two[0] & 0xfff) | u32::from(two[1] & 0xfff) << 12;
        three.copy_from_slice(&word.to_le_bytes()[..3]);
    }
}

/// Where each block of a square begins.
fn corners() -> impl Iterator<Item = usize> {
    (0..SIDE * SIDE / 64).map(|block| block / (SIDE / 8) * 8 * SIDE + block % (SIDE / 8) * 8)
}

pub fn cases() -> Vec<Case> {
    let case = |name, is_in_mean, run: fn(&mut Data)| Case { name, is_in_mean, run };
    vec![
        case("Paeth, 3 bytes", true, |it| paeth::<3>(&mut it.out_bytes, &it.bytes)),
        case("Paeth, 4 bytes", true, |it| paeth::<4>(&mut it.out_bytes, &it.bytes)),
        case("8 × 8 IDCT", true, |it| {
            for (block, at) in it.coefficients.as_chunks().0.iter().zip(corners()) {
                idct(block, black_box(&[3; 64]), &mut it.out_bytes[at..], black_box(SIDE));
            }
        }),
        case("8 × 8 Hadamard cost", true, |it| {
            let cost = |at| hadamard_cost(&it.bytes[at..], &it.text[at..], black_box(SIDE));
            it.total = corners().map(cost).sum();
        }),
        case("Transpose of bytes", true, |it| {
            transpose(&it.bytes, &mut it.out_bytes, black_box(SIDE), black_box(SIDE));
        }),
        case("To base64", true, |it| to_base64(&it.bytes, &mut it.out_bytes)),
        case("Unpacking 10 bits", true, |it| unpack_10_bits(&it.bytes, &mut it.samples)),
        case("Paeth by index, 3 bytes", false, |it| {
            paeth_by_index(&mut it.out_bytes, &it.bytes, black_box(3));
        }),
        case("Average, 3 bytes", false, |it| average(&mut it.out_bytes, &it.bytes)),
        case("Transpose of floats", false, |it| {
            transpose_floats(&it.floats, &mut it.out_floats, black_box(SIDE), black_box(SIDE));
        }),
        case("4 × 4 matrix on points", false, |it| {
            let (points, out) = (it.floats.as_chunks().0, it.out_floats.as_chunks_mut().0);
            transform_points(&points.as_chunks().0[0], points, out);
        }),
        case("From base64", false, |it| from_base64(&it.text, &mut it.out_bytes).unwrap()),
        case("Unpacking 12 bits", false, |it| unpack_12_bits(&it.bytes, &mut it.samples[..2048])),
        case("Packing 12 bits", false, |it| pack_12_bits(&it.samples, &mut it.out_bytes)),
    ]
}
