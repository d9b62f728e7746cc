//! Causal attention with rotary positions, over a cache of 16-bit keys and values.

use half::f16;

use super::super::math::softmax;
use super::super::quantised::to_f16;
use super::{Shape, Threads, vectorize};

/// The keys and the values of one head, token by token.
#[derive(Clone, Default)]
pub(super) struct Memory {
    keys: Vec<f16>,
    values: Vec<f16>,
}

/// For each of some tokens, the sine and cosine of the angle by which each pair of a head turns.
pub(super) struct Angles {
    first: usize,
    sines: Vec<f32>,
    cosines: Vec<f32>,
}

impl Angles {
    pub fn new(shape: &Shape, positions: std::ops::Range<usize>) -> Self {
        let (first, pairs) = (positions.start, shape.head_size / 2);
        let frequency = |pair: usize| shape.rope_base.powf(-(pair as f32) / pairs as f32);
        let angles = positions.flat_map(|at| (0..pairs).map(move |it| at as f32 * frequency(it)));
        let (sines, cosines) = angles.map(f32::sin_cos).unzip();
        Self { first, sines, cosines }
    }
}

/// Each token has its heads' queries, then their keys, then their values.
pub(super) fn attend(
    shape: &Shape,
    tokens: &mut [f32],
    angles: &Angles,
    memories: &mut [Memory],
    threads: &impl Threads,
) -> Vec<f32> {
    let &Shape { heads, key_heads, head_size, .. } = shape;
    let (stride, pairs) = ((heads + 2 * key_heads) * head_size, head_size / 2);
    for (at, token) in tokens.chunks_exact_mut(stride).enumerate() {
        let (turned, values) = token.split_at_mut((heads + key_heads) * head_size);
        rotate(turned, &angles.sines[at * pairs..][..pairs], &angles.cosines[at * pairs..]);
        for (head, memory) in memories.iter_mut().enumerate() {
            append(&mut memory.keys, &turned[(heads + head) * head_size..][..head_size]);
            append(&mut memory.values, &values[head * head_size..][..head_size]);
        }
    }
    let (tokens, memories, sharing) = (&*tokens, &*memories, heads / key_heads * head_size);
    let attended = threads.map(tokens.len() / stride * key_heads, |job| {
        let (at, head) = (job / key_heads, job % key_heads);
        let queries = &tokens[at * stride + head * sharing..][..sharing];
        let (mut scores, mut out) = (vec![0.0; angles.first + at + 1], vec![0.0; sharing]);
        for (query, out) in queries.chunks_exact(head_size).zip(out.chunks_exact_mut(head_size)) {
            score(query, &memories[head].keys, &mut scores);
            softmax(&mut scores);
            weigh(&scores, &memories[head].values, out);
        }
        out
    });
    attended.concat()
}

fn append(cache: &mut Vec<f16>, values: &[f32]) {
    let start = cache.len();
    cache.resize(start + values.len(), f16::ZERO);
    to_f16(values, &mut cache[start..]);
}

/// Pairs the first half of each head with the second.
#[vectorize]
fn rotate(heads: &mut [f32], sines: &[f32], cosines: &[f32]) {
    for head in heads.chunks_exact_mut(2 * sines.len()) {
        let (first, second) = head.split_at_mut(sines.len());
        for ((a, b), (sin, cos)) in first.iter_mut().zip(second).zip(sines.iter().zip(cosines)) {
            (*a, *b) = (*a * cos - *b * sin, *a * sin + *b * cos);
        }
    }
}

#[vectorize]
fn score(query: &[f32], keys: &[f16], scores: &mut [f32]) {
    let scale = (query.len() as f32).sqrt().recip();
    for (score, key) in scores.iter_mut().zip(keys.chunks_exact(query.len())) {
        *score = query.iter().zip(key).map(|(q, k)| q * k.to_f32()).sum::<f32>() * scale;
    }
}

#[vectorize]
fn weigh(weights: &[f32], values: &[f16], out: &mut [f32]) {
    for (weight, values) in weights.iter().zip(values.chunks_exact(out.len())) {
        for (y, value) in out.iter_mut().zip(values) {
            *y += weight * value.to_f32();
        }
    }
}
