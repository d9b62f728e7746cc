//! A decoder block in the style of Llama, with 8-bit linear layers and a 16-bit cache.

use fastrand::Rng;
use half::f16;

use super::math::softmax;
use super::quantised::{quantise, to_f16};
use super::reductions::rms_norm;
use super::vectorize;

/// The sizes of a block.
#[derive(Clone, Copy)]
pub struct Shape {
    /// The number of attention heads.
    pub heads: usize,
    /// Values in each head; an even number.
    pub head_size: usize,
    /// The width of the feed-forward layer.
    pub hidden: usize,
}

impl Shape {
    /// Values in each token.
    pub fn width(self) -> usize {
        self.heads * self.head_size
    }
}

/// The keys and values of the tokens so far, token by token.
#[derive(Default)]
pub struct Cache {
    keys: Vec<f16>,
    values: Vec<f16>,
}

/// The weights of a block.
pub struct Block {
    shape: Shape,
    frequencies: Vec<f32>,
    attention_norm: Vec<f32>,
    query: Matrix,
    key: Matrix,
    value: Matrix,
    output: Matrix,
    feed_forward_norm: Vec<f32>,
    gate: Matrix,
    up: Matrix,
    down: Matrix,
}

impl Block {
    /// A block with random weights.
    pub fn seeded(shape: Shape, seed: u64) -> Self {
        let (width, pairs) = (shape.width(), shape.head_size / 2);
        let rng = &mut Rng::with_seed(seed);
        Self {
            shape,
            frequencies: (0..pairs).map(|i| 1e-4_f32.powf(i as f32 / pairs as f32)).collect(),
            attention_norm: (0..width).map(|_| 0.5 + rng.f32()).collect(),
            query: Matrix::random(width, width, rng),
            key: Matrix::random(width, width, rng),
            value: Matrix::random(width, width, rng),
            output: Matrix::random(width, width, rng),
            feed_forward_norm: (0..width).map(|_| 0.5 + rng.f32()).collect(),
            gate: Matrix::random(shape.hidden, width, rng),
            up: Matrix::random(shape.hidden, width, rng),
            down: Matrix::random(width, shape.hidden, rng),
        }
    }

    /// Transforms in place the tokens that follow those in the cache, and adds them to it.
    pub fn forward(&self, tokens: &mut [f32], cache: &mut Cache) {
        let attended = self.attention(&normalise(tokens, &self.attention_norm), cache);
        add_to(tokens, &self.output.apply(&Matrix::quantise(&attended, self.shape.width())));

        let x = normalise(tokens, &self.feed_forward_norm);
        let mut hidden = self.up.apply(&x);
        silu_gate(&mut hidden, &self.gate.apply(&x));
        add_to(tokens, &self.down.apply(&Matrix::quantise(&hidden, self.shape.hidden)));
    }

    fn attention(&self, x: &Matrix, cache: &mut Cache) -> Vec<f32> {
        let (width, head_size) = (self.shape.width(), self.shape.head_size);
        let earlier = cache.keys.len() / width;
        let (mut queries, mut keys) = (self.query.apply(x), self.key.apply(x));
        for vectors in [&mut queries, &mut keys] {
            for (i, token) in vectors.chunks_exact_mut(width).enumerate() {
                rotate(token, earlier + i, &self.frequencies);
            }
        }
        append(&mut cache.keys, &keys);
        append(&mut cache.values, &self.value.apply(x));

        let mut attended = vec![0.0; queries.len()];
        let mut scores = vec![0.0; cache.keys.len() / width];
        let heads = queries.chunks_exact(head_size).zip(attended.chunks_exact_mut(head_size));
        for (i, (query, out)) in heads.enumerate() {
            let (token, offset) = (i / self.shape.heads, i % self.shape.heads * head_size);
            let visible = &mut scores[..=earlier + token];
            score(query, &cache.keys[offset..], width, visible);
            softmax(visible);
            weigh(visible, &cache.values[offset..], width, out);
        }
        attended
    }
}

/// Rows of bytes, each with its own scale.
struct Matrix {
    bytes: Vec<i8>,
    scales: Vec<f32>,
}

impl Matrix {
    /// Weights that keep the variance of their input.
    fn random(rows: usize, columns: usize, rng: &mut Rng) -> Self {
        let step = (3.0 / columns as f32).sqrt() / 127.0;
        let bytes = (0..rows * columns).map(|_| rng.i8(-127..=127)).collect();
        Self { bytes, scales: (0..rows).map(|_| step * (0.75 + 0.5 * rng.f32())).collect() }
    }

    fn quantise(values: &[f32], columns: usize) -> Self {
        let mut bytes = vec![0; values.len()];
        let rows = values.chunks_exact(columns).zip(bytes.chunks_exact_mut(columns));
        let scales = rows.map(|(row, out)| quantise(row, out)).collect();
        Self { bytes, scales }
    }

    /// This layer's outputs for each row of `x`.
    fn apply(&self, x: &Self) -> Vec<f32> {
        let mut out = vec![0.0; x.scales.len() * self.scales.len()];
        linear(&x.bytes, &x.scales, &self.bytes, &self.scales, &mut out);
        out
    }
}

fn normalise(tokens: &[f32], weights: &[f32]) -> Matrix {
    let width = weights.len();
    let mut normalised = vec![0.0; tokens.len()];
    for (token, out) in tokens.chunks_exact(width).zip(normalised.chunks_exact_mut(width)) {
        rms_norm(token, weights, out);
    }
    Matrix::quantise(&normalised, width)
}

fn append(cache: &mut Vec<f16>, values: &[f32]) {
    let start = cache.len();
    cache.resize(start + values.len(), f16::ZERO);
    to_f16(values, &mut cache[start..]);
}

#[vectorize]
fn linear(x: &[i8], x_scales: &[f32], weights: &[i8], scales: &[f32], out: &mut [f32]) {
    let outputs = scales.len();
    let inputs = weights.len() / outputs;
    for token in 0..x_scales.len() {
        for row in 0..outputs {
            let mut sum = 0;
            for i in 0..inputs {
                sum += x[token * inputs + i] as i32 * weights[row * inputs + i] as i32;
            }
            out[token * outputs + row] = sum as f32 * x_scales[token] * scales[row];
        }
    }
}

/// The rotary embedding: turns each pair of each head by an angle that grows with the position.
#[vectorize]
fn rotate(token: &mut [f32], position: usize, frequencies: &[f32]) {
    for head in token.chunks_exact_mut(2 * frequencies.len()) {
        for (pair, frequency) in head.chunks_exact_mut(2).zip(frequencies) {
            let (sin, cos) = (position as f32 * frequency).sin_cos();
            let (a, b) = (pair[0], pair[1]);
            pair[0] = a * cos - b * sin;
            pair[1] = a * sin + b * cos;
        }
    }
}

#[vectorize]
fn score(query: &[f32], keys: &[f16], stride: usize, scores: &mut [f32]) {
    let scale = (query.len() as f32).sqrt().recip();
    for (t, score) in scores.iter_mut().enumerate() {
        let key = &keys[t * stride..][..query.len()];
        *score = query.iter().zip(key).map(|(q, k)| q * k.to_f32()).sum::<f32>() * scale;
    }
}

#[vectorize]
fn weigh(weights: &[f32], values: &[f16], stride: usize, out: &mut [f32]) {
    for (t, weight) in weights.iter().enumerate() {
        for (y, value) in out.iter_mut().zip(&values[t * stride..]) {
            *y += weight * value.to_f32();
        }
    }
}

#[vectorize]
fn silu_gate(values: &mut [f32], gates: &[f32]) {
    for (value, &gate) in values.iter_mut().zip(gates) {
        *value *= gate / (1.0 + (-gate).exp());
    }
}

#[vectorize]
fn add_to(tokens: &mut [f32], update: &[f32]) {
    for (x, dx) in tokens.iter_mut().zip(update) {
        *x += dx;
    }
}
