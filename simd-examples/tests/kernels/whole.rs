//! The two programs that are made of many kernels.

use float8::F8E4M3;
use half::bf16;
use simd_examples::kernels::llama::{Cache, Format, Model, OneThread, Q4, Q8, Shape, Threads};
use simd_examples::kernels::thumbnail::thumbnail;

use crate::assert_agrees;

const SHAPE: Shape = Shape {
    vocabulary: 41,
    layers: 2,
    width: 64,
    hidden: 32,
    heads: 4,
    key_heads: 2,
    head_size: 8,
    rope_base: 1e4,
    epsilon: 1e-5,
    is_tied: false,
};
const TOKENS: [u32; 7] = [3, 40, 0, 17, 17, 29, 8];

/// Cuts each matrix into bands as three threads would.
struct ThreeBands;

impl Threads for ThreeBands {
    fn count(&self) -> usize {
        3
    }

    fn map<R: Send>(&self, count: usize, job: impl Fn(usize) -> R + Send + Sync) -> Vec<R> {
        OneThread.map(count, job)
    }
}

fn logits<F: Format>(threads: impl Threads, batch: usize) -> Vec<f32> {
    let (model, mut cache) = (Model::<F, _>::seeded(SHAPE, threads, 1), Cache::default());
    TOKENS.chunks(batch).flat_map(|tokens| model.logits(&model.read(tokens, &mut cache))).collect()
}

fn mean_difference(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f32>() / a.len() as f32
}

/// A sum that rounds differently can move an activation to the next step of its format.
#[test]
fn the_language_model_agrees_in_each_format() {
    assert_agrees(0.01, || logits::<bf16>(OneThread, 6));
    assert_agrees(0.1, || logits::<Q8>(OneThread, 6));
    assert_agrees(0.1, || logits::<Q4>(OneThread, 6));
    assert_agrees(0.5, || logits::<F8E4M3>(OneThread, 6));
}

#[test]
fn batches_and_bands_change_no_logit() {
    let together = logits::<bf16>(OneThread, TOKENS.len());
    assert!(mean_difference(&together, &logits::<bf16>(ThreeBands, 1)) < 1e-3);
    assert!(mean_difference(&together, &logits::<bf16>(ThreeBands, 4)) < 1e-3);
}

#[test]
fn each_format_keeps_the_logits_as_well_as_its_bits_allow() {
    let exact = logits::<bf16>(OneThread, 4);
    let error = |logits: Vec<f32>| mean_difference(&exact, &logits);
    assert!(error(vec![0.0; exact.len()]) > 0.7);
    assert!(error(logits::<Q8>(OneThread, 4)) < 0.04);
    assert!(error(logits::<F8E4M3>(OneThread, 4)) < 0.2);
    assert!(error(logits::<Q4>(OneThread, 4)) < 0.35);
}

#[test]
fn a_model_is_least_perplexed_by_its_own_choice() {
    let model = Model::<bf16>::seeded(SHAPE, OneThread, 1);
    let choice = model.next(&[5], &mut Cache::default());
    let perplexity = |&token: &u32| model.perplexity(&[5, token]);
    let tokens = 0..SHAPE.vocabulary as u32;
    assert_eq!(tokens.min_by(|a, b| perplexity(a).total_cmp(&perplexity(b))), Some(choice));
}

#[test]
fn the_image_pipeline_agrees() {
    let mut rgb = vec![0; 3 * 70 * 9];
    fastrand::Rng::with_seed(3).fill(&mut rgb);
    assert_agrees(0.0, || [45, 101].map(|size| thumbnail(&rgb, 70, size).samples));
}
