//! A language model in the style of Llama. `simd-chat` runs it on real weights.

mod attention;
mod formats;
mod linear;

use std::convert::Infallible;

use attention::{Angles, Memory, attend};
pub use formats::{BLOCK, Format, Item, Q4, Q8, Rows};
use linear::Linear;
pub use linear::{OneThread, Threads};

use super::vectorize;

/// The sizes of a model.
#[derive(Clone, Copy)]
pub struct Shape {
    /// How many tokens it knows.
    pub vocabulary: usize,
    /// How many layers it has.
    pub layers: usize,
    /// Values in each token.
    pub width: usize,
    /// The width of the feed-forward layers.
    pub hidden: usize,
    /// Heads of queries.
    pub heads: usize,
    /// Heads of keys and values; a divisor of `heads`.
    pub key_heads: usize,
    /// Values in each head; an even number.
    pub head_size: usize,
    /// The longest period of the rotary positions, over 2π.
    pub rope_base: f32,
    /// What is added to a mean square before it divides.
    pub epsilon: f32,
    /// Whether the embedding is the output layer too.
    pub is_tied: bool,
}

/// An array of weights.
#[derive(Clone, Copy)]
pub enum Tensor {
    /// A row for each token.
    Embedding,
    /// A part of the layer with this number.
    Layer(usize, Part),
    /// The gains after the last layer.
    Norm,
    /// The output layer, unless the embedding is.
    Output,
}

/// The weights of a layer, in the order of their use.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "they have their usual names")]
pub enum Part {
    AttentionNorm,
    Query,
    Key,
    Value,
    AttentionOutput,
    FeedForwardNorm,
    Gate,
    Up,
    Down,
}

/// What a model remembers of the tokens so far.
#[derive(Default)]
pub struct Cache {
    tokens: usize,
    memories: Vec<Memory>,
}

/// A model whose matrices are made of `F`.
pub struct Model<F, T = OneThread> {
    shape: Shape,
    threads: T,
    embedding: Linear<F>,
    layers: Vec<Layer<F>>,
    norm: Vec<f32>,
    output: Option<Linear<F>>,
}

struct Layer<F> {
    attention_norm: Vec<f32>,
    query_key_value: Linear<F>,
    attention_output: Linear<F>,
    feed_forward_norm: Vec<f32>,
    gate_and_up: Linear<F>,
    down: Linear<F>,
}

impl<F: Format, T: Threads> Model<F, T> {
    /// `read` gives the values of a tensor, which must have these dimensions.
    pub fn load<E>(
        shape: Shape,
        threads: T,
        mut read: impl FnMut(Tensor, &[usize]) -> Result<Vec<f32>, E>,
    ) -> Result<Self, E> {
        let Shape { vocabulary, width, hidden, .. } = shape;
        let [queries, keys] = [shape.heads, shape.key_heads].map(|heads| heads * shape.head_size);
        let linear = |parts: &[Vec<f32>], width| Linear::new(&parts.concat(), width, &threads);
        let embedding = linear(&[read(Tensor::Embedding, &[vocabulary, width])?], width);
        let layer = |number| {
            let mut read = |part, sizes: &[usize]| read(Tensor::Layer(number, part), sizes);
            let attention = [
                read(Part::Query, &[queries, width])?,
                read(Part::Key, &[keys, width])?,
                read(Part::Value, &[keys, width])?,
            ];
            let gated = [read(Part::Gate, &[hidden, width])?, read(Part::Up, &[hidden, width])?];
            Ok(Layer {
                attention_norm: read(Part::AttentionNorm, &[width])?,
                query_key_value: linear(&attention, width),
                attention_output: linear(
                    &[read(Part::AttentionOutput, &[width, queries])?],
                    queries,
                ),
                feed_forward_norm: read(Part::FeedForwardNorm, &[width])?,
                gate_and_up: linear(&gated, width),
                down: linear(&[read(Part::Down, &[width, hidden])?], hidden),
            })
        };
        let layers = (0..shape.layers).map(layer).collect::<Result<_, E>>()?;
        let norm = read(Tensor::Norm, &[width])?;
        let output = (!shape.is_tied).then(|| read(Tensor::Output, &[vocabulary, width]));
        let output = output.transpose()?.map(|weights| linear(&[weights], width));
        Ok(Self { shape, threads, embedding, layers, norm, output })
    }

    /// A model whose random weights keep the variance of their input.
    pub fn seeded(shape: Shape, threads: T, seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let Ok(model) = Self::load::<Infallible>(shape, threads, |_, sizes| {
            let mut weight = || match *sizes {
                [_, width] => (rng.f32() - 0.5) * (12.0 / width as f32).sqrt(),
                _ => rng.f32() + 0.5,
            };
            Ok((0..sizes.iter().product()).map(|_| weight()).collect())
        });
        model
    }

    /// The states of one or more tokens that follow those in the cache. Adds them to it.
    pub fn read(&self, tokens: &[u32], cache: &mut Cache) -> Vec<f32> {
        let rows = tokens.iter().flat_map(|&token| self.embedding.row(token as usize));
        let mut states = Vec::from_iter(rows);
        self.transform(&mut states, cache);
        states
    }

    /// Passes embedded tokens through the layers.
    pub fn transform(&self, states: &mut [f32], cache: &mut Cache) {
        let Self { shape, threads, .. } = self;
        let first = cache.tokens;
        cache.tokens += states.len() / shape.width;
        cache.memories.resize(shape.layers * shape.key_heads, Memory::default());
        let angles = Angles::new(shape, first..cache.tokens);
        for (layer, memories) in self.layers.iter().zip(cache.memories.chunks_mut(shape.key_heads))
        {
            let x = normalise(states, &layer.attention_norm, shape.epsilon);
            let mut x = layer.query_key_value.apply(&x, threads);
            let x = attend(shape, &mut x, &angles, memories, threads);
            add_to(states, &layer.attention_output.apply(&x, threads));

            let x = normalise(states, &layer.feed_forward_norm, shape.epsilon);
            let x = gate(&layer.gate_and_up.apply(&x, threads), shape.hidden);
            add_to(states, &layer.down.apply(&x, threads));
        }
    }

    /// For each state, the score of each token that might follow.
    pub fn logits(&self, states: &[f32]) -> Vec<f32> {
        let output = self.output.as_ref().unwrap_or(&self.embedding);
        output.apply(&normalise(states, &self.norm, self.shape.epsilon), &self.threads)
    }

    /// Reads one or more tokens, and gives the likeliest one to follow.
    pub fn next(&self, tokens: &[u32], cache: &mut Cache) -> u32 {
        let states = self.read(tokens, cache);
        greatest(&self.logits(&states[states.len() - self.shape.width..])) as u32
    }

    /// Among how many tokens it hesitates, on average, for all but the first of two or more.
    pub fn perplexity(&self, tokens: &[u32]) -> f64 {
        /// Tokens whose logits are held at once.
        const BATCH: usize = 64;
        let (mut cache, mut surprise) = (Cache::default(), 0.0);
        for (given, following) in
            tokens[..tokens.len() - 1].chunks(BATCH).zip(tokens[1..].chunks(BATCH))
        {
            let mut logits = self.logits(&self.read(given, &mut cache));
            for (scores, &token) in logits.chunks_exact_mut(self.shape.vocabulary).zip(following) {
                super::math::softmax(scores);
                surprise -= f64::from(scores[token as usize]).ln();
            }
        }
        (surprise / (tokens.len() - 1) as f64).exp()
    }
}

#[vectorize]
fn normalise(states: &[f32], gains: &[f32], epsilon: f32) -> Vec<f32> {
    let (width, mut out) = (gains.len(), vec![0.0; states.len()]);
    for (state, out) in states.chunks_exact(width).zip(out.chunks_exact_mut(width)) {
        let mean_square = state.iter().map(|x| x * x).sum::<f32>() / width as f32;
        let scale = (mean_square + epsilon).sqrt().recip();
        for ((y, x), gain) in out.iter_mut().zip(state).zip(gains) {
            *y = x * scale * gain;
        }
    }
    out
}

/// Each token has `hidden` gates, and then as many values.
#[vectorize]
fn gate(tokens: &[f32], hidden: usize) -> Vec<f32> {
    let mut out = vec![0.0; tokens.len() / 2];
    for (token, out) in tokens.chunks_exact(2 * hidden).zip(out.chunks_exact_mut(hidden)) {
        let (gates, values) = token.split_at(hidden);
        for ((y, &gate), value) in out.iter_mut().zip(gates).zip(values) {
            *y = value * gate / (1.0 + (-gate).exp());
        }
    }
    out
}

#[vectorize]
fn add_to(states: &mut [f32], update: &[f32]) {
    for (x, dx) in states.iter_mut().zip(update) {
        *x += dx;
    }
}

#[vectorize]
fn greatest(scores: &[f32]) -> usize {
    let (mut best, mut best_score) = (0, f32::NEG_INFINITY);
    for (token, &score) in scores.iter().enumerate() {
        if score > best_score {
            (best, best_score) = (token, score);
        }
    }
    best
}
