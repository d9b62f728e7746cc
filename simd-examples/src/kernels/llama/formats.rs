//! Ways to store a matrix, and its product with the rows of another.

use float8::F8E4M3;
use half::{bf16, f16};

use super::vectorize;

/// The values that share a scale. The rows of [`Q8`] and [`Q4`] are whole blocks.
pub const BLOCK: usize = 32;

/// A matrix, row by row.
pub struct Rows<T> {
    items: Vec<T>,
    /// The items of a row.
    depth: usize,
    /// For FP8, what each row is multiplied by.
    scales: Vec<f32>,
}

impl<T> Rows<T> {
    fn new(items: Vec<T>, depth: usize) -> Self {
        Self { items, depth, scales: Vec::new() }
    }

    fn count(&self) -> usize {
        self.items.len() / self.depth
    }

    fn row(&self, index: usize) -> &[T] {
        &self.items[index * self.depth..][..self.depth]
    }
}

/// A number, or a block of numbers.
pub trait Item: Sized + Send + Sync {
    /// Rounds rows of `width` values.
    fn encode(values: &[f32], width: usize) -> Rows<Self>;
}

/// What weights are made of.
pub trait Format: Item {
    /// What their inputs are rounded to.
    type Input: Item;

    /// The values of one row.
    fn decode(rows: &Rows<Self>, index: usize) -> Vec<f32>;

    /// For each input, its dot product with each row of weights.
    fn multiply(weights: &Rows<Self>, inputs: &Rows<Self::Input>) -> Vec<f32>;
}

impl Item for f32 {
    fn encode(values: &[f32], width: usize) -> Rows<Self> {
        Rows::new(values.to_vec(), width)
    }
}

impl Item for bf16 {
    fn encode(values: &[f32], width: usize) -> Rows<Self> {
        Rows::new(values.iter().copied().map(bf16::from_f32).collect(), width)
    }
}

impl Format for bf16 {
    type Input = f32;

    fn decode(rows: &Rows<Self>, index: usize) -> Vec<f32> {
        rows.row(index).iter().map(|w| w.to_f32()).collect()
    }

    fn multiply(weights: &Rows<Self>, inputs: &Rows<f32>) -> Vec<f32> {
        let mut out = vec![0.0; inputs.count() * weights.count()];
        multiply_bf16(&weights.items, &inputs.items, weights.depth, &mut out);
        out
    }
}

#[vectorize]
fn multiply_bf16(weights: &[bf16], inputs: &[f32], depth: usize, out: &mut [f32]) {
    let rows = weights.len() / depth;
    for (input, out) in inputs.chunks_exact(depth).zip(out.chunks_exact_mut(rows)) {
        for (row, y) in weights.chunks_exact(depth).zip(out) {
            *y = row.iter().zip(input).map(|(w, x)| w.to_f32() * x).sum();
        }
    }
}

impl Item for F8E4M3 {
    fn encode(values: &[f32], width: usize) -> Rows<Self> {
        let mut items = vec![Self::ZERO; values.len()];
        let rows = values.chunks_exact(width).zip(items.chunks_exact_mut(width));
        let scales = rows.map(|(row, out)| round_to_fp8(row, out)).collect();
        Rows { items, depth: width, scales }
    }
}

/// Maps the greatest magnitude to the greatest number, and returns what 1 stands for.
#[vectorize]
fn round_to_fp8(values: &[f32], out: &mut [F8E4M3]) -> f32 {
    let scale = values.iter().fold(1e-20_f32, |peak, x| peak.max(x.abs())) / 448.0;
    for (y, x) in out.iter_mut().zip(values) {
        *y = F8E4M3::from_f32(x / scale);
    }
    scale
}

impl Format for F8E4M3 {
    type Input = Self;

    fn decode(rows: &Rows<Self>, index: usize) -> Vec<f32> {
        rows.row(index).iter().map(|w| w.to_f32() * rows.scales[index]).collect()
    }

    fn multiply(weights: &Rows<Self>, inputs: &Rows<Self>) -> Vec<f32> {
        let mut out = vec![0.0; inputs.count() * weights.count()];
        multiply_fp8(&weights.items, &weights.scales, &inputs.items, &inputs.scales, &mut out);
        out
    }
}

#[vectorize]
fn multiply_fp8(w: &[F8E4M3], w_scales: &[f32], x: &[F8E4M3], x_scales: &[f32], out: &mut [f32]) {
    let rows = w_scales.len();
    let depth = w.len() / rows;
    for token in 0..x_scales.len() {
        for row in 0..rows {
            let mut sum = 0.0;
            for i in 0..depth {
                sum += w[row * depth + i].to_f32() * x[token * depth + i].to_f32();
            }
            out[token * rows + row] = sum * w_scales[row] * x_scales[token];
        }
    }
}

/// A block of the format Q8_0.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Q8 {
    scale: f16,
    values: [i8; BLOCK],
}

impl Item for Q8 {
    fn encode(values: &[f32], width: usize) -> Rows<Self> {
        assert!(width.is_multiple_of(BLOCK), "a row of {width} values is not whole blocks");
        let mut blocks = vec![Self::default(); values.len() / BLOCK];
        round_to_q8(values, &mut blocks);
        Rows::new(blocks, width / BLOCK)
    }
}

#[vectorize]
fn round_to_q8(values: &[f32], blocks: &mut [Q8]) {
    for (block, values) in blocks.iter_mut().zip(values.chunks_exact(BLOCK)) {
        let peak = values.iter().fold(1e-20_f32, |peak, x| peak.max(x.abs()));
        let steps_per_unit = 127.0 / peak;
        block.scale = f16::from_f32(peak / 127.0);
        for (q, x) in block.values.iter_mut().zip(values) {
            *q = (x * steps_per_unit).round_ties_even() as i8;
        }
    }
}

impl Format for Q8 {
    type Input = Self;

    fn decode(rows: &Rows<Self>, index: usize) -> Vec<f32> {
        let values = |block: &Self| block.values.map(|q| q as f32 * block.scale.to_f32());
        rows.row(index).iter().flat_map(values).collect()
    }

    fn multiply(weights: &Rows<Self>, inputs: &Rows<Self>) -> Vec<f32> {
        let mut out = vec![0.0; inputs.count() * weights.count()];
        multiply_q8(&weights.items, &inputs.items, weights.depth, &mut out);
        out
    }
}

#[vectorize]
fn multiply_q8(weights: &[Q8], inputs: &[Q8], depth: usize, out: &mut [f32]) {
    let rows = weights.len() / depth;
    for (input, out) in inputs.chunks_exact(depth).zip(out.chunks_exact_mut(rows)) {
        for (row, y) in weights.chunks_exact(depth).zip(out) {
            let mut total = 0.0;
            for (w, x) in row.iter().zip(input) {
                let sum: i32 = (0..BLOCK).map(|j| w.values[j] as i32 * x.values[j] as i32).sum();
                total += sum as f32 * w.scale.to_f32() * x.scale.to_f32();
            }
            *y = total;
        }
    }
}

/// A block of the format Q4_0.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Q4 {
    scale: f16,
    /// The first 16 values in the low halves and the rest in the high halves, each plus 8.
    nibbles: [u8; BLOCK / 2],
}

impl Q4 {
    /// The value of the greatest magnitude becomes −8, which has no positive twin.
    fn new(values: &[f32; BLOCK]) -> Self {
        let peak = values.iter().fold(1e-20_f32, |a, &b| if b.abs() > a.abs() { b } else { a });
        let steps_per_unit = -8.0 / peak;
        let code = |j: usize| ((values[j] * steps_per_unit + 8.5) as u8).min(15);
        let nibbles = std::array::from_fn(|j| code(j) | code(j + BLOCK / 2) << 4);
        Self { scale: f16::from_f32(peak / -8.0), nibbles }
    }

    fn value(&self, j: usize) -> i32 {
        (self.nibbles[j % (BLOCK / 2)] >> (j / (BLOCK / 2) * 4) & 15) as i32 - 8
    }
}

impl Item for Q4 {
    fn encode(values: &[f32], width: usize) -> Rows<Self> {
        assert!(width.is_multiple_of(BLOCK), "a row of {width} values is not whole blocks");
        Rows::new(values.as_chunks().0.iter().map(Self::new).collect(), width / BLOCK)
    }
}

impl Format for Q4 {
    type Input = Q8;

    fn decode(rows: &Rows<Self>, index: usize) -> Vec<f32> {
        let values = |w: Self| (0..BLOCK).map(move |j| w.value(j) as f32 * w.scale.to_f32());
        rows.row(index).iter().copied().flat_map(values).collect()
    }

    fn multiply(weights: &Rows<Self>, inputs: &Rows<Q8>) -> Vec<f32> {
        let mut out = vec![0.0; inputs.count() * weights.count()];
        multiply_q4(&weights.items, &inputs.items, weights.depth, &mut out);
        out
    }
}

#[vectorize]
fn multiply_q4(weights: &[Q4], inputs: &[Q8], depth: usize, out: &mut [f32]) {
    let rows = weights.len() / depth;
    for (input, out) in inputs.chunks_exact(depth).zip(out.chunks_exact_mut(rows)) {
        for (row, y) in weights.chunks_exact(depth).zip(out) {
            let mut total = 0.0;
            for (w, x) in row.iter().zip(input) {
                let mut sum = 0;
                for j in 0..BLOCK / 2 {
                    sum += ((w.nibbles[j] & 15) as i32 - 8) * x.values[j] as i32
                        + ((w.nibbles[j] >> 4) as i32 - 8) * x.values[j + BLOCK / 2] as i32;
                }
                total += sum as f32 * w.scale.to_f32() * x.scale.to_f32();
            }
            *y = total;
        }
    }
}
