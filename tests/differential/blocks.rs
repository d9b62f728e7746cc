//! Sums within blocks, and register tiles of them. Scales are small powers of two, so that float
//! sums differ only by rounding.

use half::f16;
use simd_harness::{Rng, differential};

use crate::domain::sampled;

#[derive(Clone, Copy)]
struct Nibbles {
    scale: f16,
    packed: [u8; 16],
}

#[derive(Clone, Copy)]
struct Bytes {
    scale: f16,
    values: [i8; 32],
}

#[derive(Clone, Copy)]
struct Grouped {
    scales: [u8; 4],
    zero: u8,
    packed: [u8; 32],
}

sampled!(Nibbles { scale packed } Bytes { scale values } Grouped { scales zero packed });

impl Nibbles {
    fn scaled(rng: &mut Rng) -> Self {
        Self { scale: f16::from_f32(rng.pick(&[0.25, -0.5, 1.0])), packed: rng.any() }
    }

    fn dot(&self, x: &Bytes) -> f32 {
        let mut sum = 0;
        for j in 0..16 {
            sum += ((self.packed[j] & 15) as i32 - 8) * x.values[j] as i32
                + ((self.packed[j] >> 4) as i32 - 8) * x.values[j + 16] as i32;
        }
        sum as f32 * self.scale.to_f32() * x.scale.to_f32()
    }
}

impl Bytes {
    fn scaled(rng: &mut Rng) -> Self {
        Self { scale: f16::ONE, values: rng.any() }
    }
}

const LEVELS: [i8; 16] = [-128, -90, -60, -40, -25, -14, -6, 0, 5, 12, 22, 36, 54, 76, 100, 127];

#[differential]
#[check(
    tolerance = 1e-4,
    iterations = n / 8,
    variants(neon, dotprod, avx2),
    executes(dotprod = "sdot v")
)]
fn scaled_nibbles(
    #[len(n / 8)]
    #[with(Nibbles::scaled(rng))]
    row: &[Nibbles],
    #[len(n / 8)]
    #[with(Bytes::scaled(rng))]
    input: &[Bytes],
) -> f32 {
    row.iter().zip(input).map(|(w, x)| w.dot(x)).sum()
}

/// Neighbouring nibbles, decoded through a table into a local array.
#[differential(neon, dotprod, avx2)]
#[check(iterations = n / 8, variants(neon, dotprod, avx2))]
fn levels(#[len(n / 8)] out: &mut [i32], #[len(n / 8)] row: &[Nibbles], input: &[Bytes]) {
    for ((y, w), x) in out.iter_mut().zip(row).zip(input) {
        let decoded: [i8; 32] =
            std::array::from_fn(|j| LEVELS[usize::from(w.packed[j / 2] >> (j % 2 * 4) & 15)]);
        *y = decoded.iter().zip(&x.values).map(|(&a, &b)| a as i32 * b as i32).sum();
    }
}

/// A scale for each group, a zero point for the block, and a total that needs 64 bits.
#[differential(neon, i8mm, avx2)]
#[check(iterations = n / 8, variants(neon, avx2))]
fn groups_and_zero_points(#[len(n / 8)] row: &[Grouped], #[len(8 * n)] input: &[u8]) -> i64 {
    let mut total = 0;
    for (w, x) in row.iter().zip(input.chunks_exact(64)) {
        for j in 0..64 {
            let weight = (w.packed[j % 32] >> (j / 32 * 4) & 15) as i64 - w.zero as i64;
            total += w.scales[j / 16] as i64 * weight * x[j] as i64;
        }
    }
    total
}

#[differential(neon, dotprod, avx2)]
#[check(iterations = n / 8, variants(neon, avx2))]
fn sign_bits(#[len(n / 8)] signs: &[u32], input: &[[i8; 32]]) -> Vec<i16> {
    let dot = |(&signs, x): (&u32, &[i8; 32])| {
        (0..32).map(|j| if signs & 1 << j != 0 { -(x[j] as i16) } else { x[j] as i16 }).sum()
    };
    signs.iter().zip(input).map(dot).collect()
}

#[differential(neon, avx2)]
#[check(iterations = n / 8, variants(neon, avx2))]
fn nearest_descriptor(#[len(n / 8)] all: &[[u64; 4]], query: [u64; 4]) -> Option<u32> {
    all.iter().map(|it| (0..4).map(|k| (it[k] ^ query[k]).count_ones()).sum::<u32>()).min()
}

/// Near misses: the product wraps before it widens, and the sum before it is scaled.
#[differential(neon, dotprod, avx2)]
#[check(iterations = n / 8, variants(neon, avx2))]
fn wrapping(#[len(n / 8)] row: &[Bytes], input: &[Bytes]) -> i64 {
    let mut total = 0;
    for (w, x) in row.iter().zip(input) {
        let (mut narrow, mut short) = (0, 0_i16);
        for j in 0..32 {
            narrow += w.values[j].wrapping_mul(x.values[j]) as i32;
            short = short.wrapping_add(w.values[j] as i16 * x.values[j] as i16);
        }
        total += narrow as i64 * short as i64;
    }
    total
}

fn rows(n: usize) -> usize {
    n / 8
}

fn tokens(n: usize) -> usize {
    [5, 1, 4, 3][n % 4]
}

/// With rows in the lanes, each sum keeps its order.
#[differential(strict, dotprod, i8mm, avx2, avx512vnni)]
#[check(
    iterations = rows(n) * tokens(n),
    variants(dotprod, i8mm, avx2, avx512vnni),
    executes(dotprod = "sdot v", i8mm = "smmla v")
)]
fn rows_by_tokens(
    #[len(rows(n) * tokens(n))] out: &mut [f32],
    #[len(2 * rows(n))] weights: &[Nibbles],
    #[len(2 * tokens(n))] inputs: &[Bytes],
    #[with(2)] blocks: usize,
) {
    let rows = weights.len() / blocks;
    for (input, out) in inputs.chunks_exact(blocks).zip(out.chunks_mut(rows.max(1))) {
        for (row, y) in weights.chunks_exact(blocks).zip(out) {
            *y = row.iter().zip(input).fold(0.0, |total, (w, x)| total + w.dot(x));
        }
    }
}

/// Bytes of the whole range, into sums that are there already.
#[differential(i8mm, avx2, avx512vnni)]
#[check(iterations = rows(n) * tokens(n), variants(i8mm, avx2, avx512vnni), panics)]
fn adding_to_a_tile(
    #[len(rows(n) * tokens(n) - usize::from(n % 7 == 3 && n > 8))] out: &mut [i32],
    #[len(rows(n))] weights: &[Bytes],
    #[len(tokens(n))] inputs: &[Bytes],
) {
    for (r, w) in weights.iter().enumerate() {
        for (t, x) in inputs.iter().enumerate() {
            let sum: i32 = (0..32).map(|j| w.values[j] as i32 * x.values[j] as i32).sum();
            out[t * weights.len() + r] ^= sum >> (t & 3);
        }
    }
}
