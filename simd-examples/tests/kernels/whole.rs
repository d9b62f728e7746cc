//! The two programs that are made of many kernels.

use simd_examples::kernels::thumbnail::thumbnail;
use simd_examples::kernels::transformer::{Block, Cache, Shape};

use crate::assert_agrees;

const SHAPE: Shape = Shape { heads: 2, head_size: 20, hidden: 72 };
const TOKENS: usize = 11;

/// A sum that rounds differently can move an activation to the next of its 255 steps.
const TOLERANCE: f64 = 0.05;

fn tokens() -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(2);
    (0..TOKENS * SHAPE.width()).map(|_| rng.f32() * 2.0 - 1.0).collect()
}

fn transform(batch: usize) -> Vec<f32> {
    let (block, mut cache, mut tokens) = (Block::seeded(SHAPE, 1), Cache::default(), tokens());
    tokens.chunks_mut(batch * SHAPE.width()).for_each(|batch| block.forward(batch, &mut cache));
    tokens
}

fn greatest_difference(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap().into()
}

#[test]
fn the_transformer_block_agrees() {
    assert_agrees(TOLERANCE, || transform(TOKENS));
}

#[test]
fn tokens_give_the_same_one_by_one_as_in_a_batch() {
    let together = transform(TOKENS);
    assert!(greatest_difference(&together, &transform(1)) < TOLERANCE);
    let effect = greatest_difference(&together, &tokens());
    assert!((1.0..10.0).contains(&effect), "the block moves a value by up to {effect}");
}

#[test]
fn the_image_pipeline_agrees() {
    let mut rgb = vec![0; 3 * 70 * 9];
    fastrand::Rng::with_seed(3).fill(&mut rgb);
    assert_agrees(0.0, || [45, 101].map(|size| thumbnail(&rgb, 70, size).samples));
}
