//! Lanes within an iteration: the channels of a pixel, fields of bits, and rows that are transposed.

use simd_core::__private::trace;
use simd_core::{Target, with_target};
use simd_harness::differential;

// SVE has no variant of its own for a recurrence, so `neon`'s serves it.
#[differential]
#[check(variants(neon, avx2))]
fn paeth_at_a_variable_lag(row: &mut [u8], above: &[u8], #[with(3 + n % 2)] size: usize) {
    for i in 0..row.len() {
        let a = if i >= size { row[i - size] } else { 0 };
        let (b, c) = (above[i], if i < size { 0 } else { above[i - size] });
        let guess = a as i32 + b as i32 - c as i32;
        let [pa, pb, pc] = [a, b, c].map(|byte| (guess - byte as i32).abs());
        let nearer = if pb <= pc { b } else { c };
        row[i] = row[i].wrapping_add(if pa <= pb && pa <= pc { a } else { nearer });
    }
}

#[differential]
#[check(variants(neon, avx2))]
fn pixels_that_follow_the_one_before(
    #[len(3 * n + 1)] row: &mut [u8],
    #[len(3 * n)] above: &[u8],
    start: u8,
) -> ([u8; 3], [u8; 3]) {
    let (mut left, mut corner) = ([start, 7, 0], [0u8; 3]);
    for (pixel, above) in row.chunks_exact_mut(3).zip(above.chunks_exact(3)) {
        for k in 0..3 {
            let bar = i16::from(corner[k]) * 3 - (i16::from(left[k]) + i16::from(above[k]));
            let (low, high) = (left[k].min(above[k]), left[k].max(above[k]));
            let other = if i16::from(high) <= bar { low } else { corner[k] };
            pixel[k] = pixel[k].wrapping_add(if bar <= i16::from(low) { high } else { other });
            (left[k], corner[k]) = (pixel[k], above[k]);
        }
    }
    (left, corner)
}

#[differential]
#[check(variants(neon, avx2), panics)]
fn mean_at_a_lag_of_six(#[len(n + 6)] row: &mut [u8], #[len(n + 6 - n % 5 / 4)] above: &[u8]) {
    for i in 6..row.len() {
        row[i] = row[i].wrapping_add(((row[i - 6] as u16 + above[i] as u16) / 2) as u8);
    }
}

/// The states feed each other, and each channel has a gain of its own.
#[differential]
#[check(variants(neon, avx2))]
fn filters_of_any_number_of_channels(
    #[len(4 * n)] samples: &mut [f32],
    #[len(12)] states: &mut [f32],
    #[with(3 + n % 2)] channels: usize,
) {
    for frame in samples.chunks_exact_mut(channels) {
        for c in 0..channels {
            let out = frame[c] * states[8 + c] + states[c];
            states[c] = frame[c] - 0.5 * out + states[4 + c];
            states[4 + c] = 0.25 * out;
            frame[c] = out;
        }
    }
}

#[differential]
#[check(variants(neon, avx2))]
fn four_hashes(stripes: &[[u32; 4]], seed: u32) -> [u32; 4] {
    let mut hashes = [seed, !seed, 0, 1];
    for stripe in stripes {
        for k in 0..4 {
            hashes[k] = hashes[k].wrapping_add(stripe[k]).rotate_left(13).wrapping_mul(77);
        }
    }
    hashes
}

#[differential]
#[check(executes(neon = "ushl v"))]
fn unpack_ten_bits(#[len(5 * n)] bytes: &[u8], out: &mut [[u16; 4]]) {
    for (bytes, out) in bytes.chunks_exact(5).zip(out) {
        let word = u64::from_be_bytes([0, 0, 0, bytes[0], bytes[1], bytes[2], bytes[3], bytes[4]]);
        for k in 0..4 {
            out[k] = (word >> (30 - 10 * k)) as u16 & 0x3ff;
        }
    }
}

#[differential]
fn pack_ten_bits(samples: &[[u16; 4]], #[len(5 * n)] out: &mut [u8]) {
    for (samples, out) in samples.iter().zip(out.chunks_exact_mut(5)) {
        let mut word = 0u64;
        for k in 0..4 {
            word |= u64::from(samples[k] & 0x3ff) << (10 * k);
        }
        out.copy_from_slice(&word.to_le_bytes()[..5]);
    }
}

#[differential]
fn base64(triples: &[[u8; 3]], #[len(64)] alphabet: &[u8], out: &mut [[u8; 4]]) {
    for (&[a, b, c], out) in triples.iter().zip(out) {
        let word = u32::from_be_bytes([0, a, b, c]) as usize;
        *out = [18, 12, 6, 0].map(|shift| alphabet[word >> shift & 63]);
    }
}

/// Rows of five bytes and of three words, which may overlap.
#[differential]
#[check(iterations = n / 2)]
fn rows_at_any_stride(
    #[len(9 * n + 5)] bytes: &[u8],
    #[len(9 * n + 3)] out: &mut [i32],
    #[with(n)] rows: usize,
    #[with(if n % 4 == 0 && n < 40 { 2 } else { 3 + n % 7 })] stride: usize,
) {
    for y in 0..rows {
        let [a, b, c, d, e]: [i32; 5] = std::array::from_fn(|x| bytes[y * stride + x].into());
        out[y * stride..][..3].copy_from_slice(&[a * b - c, d + e * a, c - e]);
    }
}

/// The last rows make no tile, and the last column may be out of bounds.
#[differential]
#[check(panics, iterations = n / 8 * 8 * 11)]
fn a_transpose(
    #[len(11 * n)] from: &[u16],
    #[len(11 * n - usize::from(n % 16 == 9))] to: &mut [u16],
    #[with(11)] width: usize,
    #[with(n)] height: usize,
) {
    for y in 0..height {
        for x in 0..width {
            to[x * height + (height - 1 - y)] = from[y * width + x] ^ y as u16;
        }
    }
}

/// Either pixel beside an edge may change, and the rows may overlap.
fn soften(pixels: &mut [u8], at: usize, step: usize, limit: u8) {
    let [a, b, c, d] = [0, 1, 2, 3].map(|k| pixels[at + k * step]);
    if b.abs_diff(c) <= limit {
        pixels[at + step] = b.midpoint(c);
        if a < d {
            pixels[at + 2 * step] = c.wrapping_sub(d >> 2);
        }
    }
}

#[differential]
#[check(panics, iterations = if n < 40 { 0 } else { 64 })]
fn filter_across_edges(
    #[len(20 * n)] pixels: &mut [u8],
    #[with(if n < 40 { n } else { 16 + n % 5 })] stride: usize,
    limit: u8,
) {
    for y in (4..13).step_by(4) {
        for x in 0..16 {
            soften(pixels, (y - 2) * stride + x, stride, limit);
        }
    }
    for y in 0..16 {
        soften(&mut pixels[y * stride..][..4], 0, 1, limit);
    }
}

#[differential]
#[check(iterations = n / 2)]
fn filter_along_an_edge(
    #[len(9 * n + 4)] pixels: &mut [u8],
    #[with(n)] rows: usize,
    #[with(if n < 30 { n % 9 } else { 4 + n % 5 })] stride: usize,
    limit: u8,
) {
    for y in 0..rows {
        soften(pixels, y * stride, 1, limit);
    }
}

#[differential]
#[check(variants(neon, avx2))]
fn pixels_of_a_size_that_is_named(#[len(8 * n)] row: &mut [u8]) -> ([i16; 4], [u8; 8]) {
    const SIZE: usize = 4;
    let mut left = [0; SIZE];
    for pixel in row.chunks_exact_mut(SIZE) {
        for k in 0..SIZE {
            pixel[k] = pixel[k].wrapping_add((left[k] * 3 / 4) as u8);
        }
        left = [pixel[0] as i16, pixel[1] as i16, pixel[2] as i16, pixel[3] as i16];
    }
    let mut sums = [0u8; 8];
    for pixel in row.chunks_exact_mut(8) {
        sums = std::array::from_fn(|k| sums[k].wrapping_add(pixel[k]));
        pixel.copy_from_slice(&sums);
    }
    (left, sums)
}

#[differential]
fn a_matrix_on_points(points: &mut [[i32; 4]], seed: i16) {
    let matrix: [[i32; 4]; 4] = [[1, 2, 3, 4], [5, 6, 7, 8], [9, 8, 7, 6], [5, 4, 3, seed.into()]];
    for p in points {
        *p = matrix.map(|row| row[0].wrapping_mul(p[0]) ^ row[1] & p[1] ^ row[3] & p[3]);
    }
}

#[simd_core::vectorize]
fn smooth<const N: usize>(row: &mut [u8]) -> [u8; N] {
    let mut left = [7; N];
    for pixel in row.chunks_exact_mut(N) {
        left = std::array::from_fn(|k| pixel[k] ^ left[k].midpoint(9));
        pixel.copy_from_slice(&left);
    }
    left
}

#[simd_core::vectorize]
fn double<const N: usize>(grey: &[u8], out: &mut [u8]) {
    let mut pairs = out.chunks_exact_mut(N * 2);
    for (pair, &grey) in (&mut pairs).zip(grey) {
        (pair[0], pair[1], pair[N], pair[N + 1]) = (grey, !grey, grey / 2, 1);
    }
    pairs.into_remainder().fill(2);
}

#[test]
fn a_const_parameter_is_guessed() {
    fn check<const N: usize>(target: Target) {
        let grey = Vec::from_iter((0..=255u8).map(|it| it.wrapping_mul(37)));
        let run = || {
            let (mut row, mut out) = (grey.clone(), vec![5; 2 * N * 256 + 1]);
            let (left, kernels) = trace(|| smooth::<N>(&mut row));
            double::<N>(&grey, &mut out);
            ((left, row, out), kernels.iter().map(|run| run.iterations).sum::<usize>())
        };
        let (ours, iterations) = with_target(target, run);
        assert_eq!(ours, with_target(Target::Scalar, run).0);
        assert_eq!(iterations, if matches!(N, 3 | 4) { 256 / N } else { 0 });
    }
    for target in [Target::Neon, Target::Avx2].into_iter().filter(|it| it.is_available()) {
        [check::<2>, check::<3>, check::<4>, check::<5>].iter().for_each(|check| check(target));
    }
}

#[differential]
fn upper_half_of_a_byte_times_a_word(bytes: &[u8], out: &mut [u16], weight: u16) {
    for (out, &byte) in out.iter_mut().zip(bytes) {
        *out = (((u32::from(byte) * 33050) >> 8) ^ ((u32::from(weight) * u32::from(byte)) >> 11))
            as u16;
    }
}
