//! Loops of the kinds that real crates have, and that do not suit vectors as they are written.

use std::hint::black_box;

use super::vectorize;
use crate::case::Case;

const SIDE: usize = 256;

#[vectorize]
fn column_walk(image: &mut [[f32; SIDE]], offsets: &[[f32; SIDE]]) {
    for x in 0..SIDE {
        for y in 0..SIDE {
            image[y][x] += offsets[y][x];
        }
    }
}

/// The read and the write cross in the middle.
#[vectorize]
fn crossing_halves(values: &mut [f32], bias: &[f32], count: usize) {
    for i in 0..count {
        values[i] = values[count - 1 - i] + bias[i];
    }
}

#[vectorize]
fn minimum_from_nan(values: &[f32]) -> f32 {
    values.iter().fold(f32::NAN, |least, &value| least.min(value))
}

#[vectorize]
fn helper_of_four(values: &[f32]) -> f32 {
    fn four(values: &[f32]) -> f32 {
        let mut total = 0.0;
        for i in 0..4 {
            total += values[i];
        }
        total
    }
    let first = four(values) + four(&values[4..]) + four(&values[8..]);
    first + four(&values[12..]) + four(&values[16..]) + four(&values[20..])
}

#[vectorize]
fn odd_elements(values: &mut [f32], bias: &[f32], count: usize) {
    for i in (1..count).step_by(2) {
        values[i] = values[i - 1] + bias[i];
    }
}

#[vectorize]
fn reads_its_first_output(values: &mut [f32], bias: &[f32]) {
    for i in 0..values.len() {
        values[i] = values[0] + bias[i];
    }
}

#[vectorize]
fn invariant_remainder(values: &mut [u32], modulus: i64) {
    for value in values {
        *value = (value.wrapping_mul(*value) as i64 % modulus) as u32;
    }
}

/// The outer loop is the long and contiguous one.
#[vectorize]
fn short_inner_stores(grid: &mut [f64], rows: usize, columns: usize) {
    for row in 0..rows / 2 {
        for column in 0..columns {
            let mirrored = rows - 1 - row;
            grid[column * rows + row] = 0.25;
            grid[(columns + column) * rows + row] = 0.75;
            grid[column * rows + mirrored] = 0.25;
            grid[(columns + column) * rows + mirrored] = 0.75;
        }
    }
}

#[vectorize]
fn short_inner_sum(matrix: &[f64], norms: &mut [f64], width: usize) {
    for row in 0..norms.len() {
        let mut total = 0.0;
        for column in 0..width {
            let value = matrix[row * width + column];
            total += value * value;
        }
        norms[row] = total;
    }
}

#[vectorize]
fn unrolled_gather(sums: &mut [f32], table: &[f32], indices: &[i32], count: usize) {
    for i in (0..count).step_by(5) {
        sums[i] += table[indices[i] as usize];
        sums[i + 1] += table[indices[i + 1] as usize];
        sums[i + 2] += table[indices[i + 2] as usize];
        sums[i + 3] += table[indices[i + 3] as usize];
        sums[i + 4] += table[indices[i + 4] as usize];
    }
}

#[vectorize]
fn unrolled_neighbours(values: &mut [f32], count: usize) {
    for i in (0..count - 5).step_by(5) {
        values[i] *= values[i + 1];
        values[i + 1] *= values[i + 2];
        values[i + 2] *= values[i + 3];
        values[i + 3] *= values[i + 4];
        values[i + 4] *= values[i + 5];
    }
}

#[vectorize]
fn variable_step(sums: &mut [f32], terms: &[f32], step: usize) {
    for i in (0..sums.len()).step_by(step) {
        sums[i] += terms[i];
    }
}

/// Each sample depends on the one before.
#[vectorize]
fn linear_prediction<const ORDER: usize>(samples: &mut [i32], weights: &[i32; ORDER], shift: u32) {
    for i in ORDER..samples.len() {
        let past = &samples[i - ORDER..i];
        let prediction: i64 = weights.iter().zip(past).map(|(&w, &s)| w as i64 * s as i64).sum();
        samples[i] += (prediction >> shift) as i32;
    }
}

#[vectorize]
fn block_difference(a: &[u8], b: &[u8], stride: usize, side: usize) -> u32 {
    let mut total = 0;
    for row in 0..side {
        for column in 0..side {
            total += a[row * stride + column].abs_diff(b[row * stride + column]) as u32;
        }
    }
    total
}

#[vectorize]
fn two_of_four_fields(pixels: &mut [u8]) {
    for pixel in pixels.chunks_exact_mut(4) {
        pixel[0] = pixel[0].wrapping_add(pixel[1]);
        pixel[2] = pixel[2].wrapping_add(pixel[1]);
    }
}

#[vectorize]
fn palette(indices: &[u8], colours: &[[u8; 4]; 256], pixels: &mut [u8]) {
    for (pixel, &index) in pixels.chunks_exact_mut(4).zip(indices) {
        pixel.copy_from_slice(&colours[index as usize]);
    }
}

type Unlisted = u8;

#[vectorize(types(Unlisted = [f32, f64]))]
fn unlisted_type(a: &[Unlisted], b: &[Unlisted]) -> i32 {
    a.iter().zip(b).map(|(&x, &y)| x as i32 * y as i32).sum()
}

fn first<T, const N: usize>(items: &[T]) -> &[T; N] {
    items.first_chunk().expect("the buffers are long")
}

pub fn cases() -> Vec<Case> {
    macro_rules! cases {
        (|$all:ident, $n:ident| $($name:literal => $call:expr,)*) => {
            vec![$(Case {
                name: $name,
                is_nest: false,
                run: |$all, size| {
                    let $n = size.count;
                    _ = black_box(($call, $n));
                },
            }),*]
        };
    }
    cases! { |all, n|
        "column_walk" => column_walk(all.f32.out.as_chunks_mut().0, all.f32.a.as_chunks().0),
        "crossing_halves" => crossing_halves(all.f32.out, all.f32.a, n),
        "minimum_from_nan" => minimum_from_nan(&all.f32.a[..n]),
        "helper_of_four" => helper_of_four(all.f32.a),
        "odd_elements" => odd_elements(all.f32.out, all.f32.a, n),
        "reads_its_first_output" => reads_its_first_output(&mut all.f32.out[..n], all.f32.a),
        "invariant_remainder" => invariant_remainder(&mut all.u32.out[..n], black_box(1_000_003)),
        "short_inner_stores" => short_inner_stores(all.f64.out, n / 6, black_box(3)),
        "short_inner_sum" => short_inner_sum(all.f64.a, &mut all.f64.out[..n / 5], black_box(5)),
        "unrolled_gather" => unrolled_gather(all.f32.out, all.f32.a, all.i32.a, n),
        "unrolled_neighbours" => unrolled_neighbours(all.f32.out, n),
        "variable_step" => variable_step(&mut all.f32.out[..n], all.f32.a, black_box(1)),
        "linear_prediction_4" => linear_prediction::<4>(&mut all.i32.out[..n], first(all.i32.a), black_box(9)),
        "linear_prediction_12" => linear_prediction::<12>(&mut all.i32.out[..n], first(all.i32.a), black_box(9)),
        "block_difference_8" => block_difference(all.u8.a, all.u8.b, black_box(SIDE), black_box(8)),
        "block_difference_16" => block_difference(all.u8.a, all.u8.b, black_box(SIDE), black_box(16)),
        "two_of_four_fields" => two_of_four_fields(&mut all.u8.out[..n]),
        "palette" => palette(&all.u8.a[..n], first(all.u8.b.as_chunks().0), all.u8.out),
        "unlisted_type" => unlisted_type(&all.u8.a[..n], all.u8.b),
    }
}
