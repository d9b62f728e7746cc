//! A user's crate under the strictest lints. `scripts/test-outside` builds it.
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, unused_qualifications, unused_results, clippy::pedantic)]

use simd_core::{Target, vectorize, with_target};

/// The dot product.
#[must_use]
#[vectorize(neon, sve, i8mm, avx2)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sum = 0.0;
    for i in 0..a.len() {
        sum += a[i] * b[i];
    }
    sum
}

#[simd_core::lanewise]
fn brighten(level: u8) -> u8 {
    level.saturating_add(40)
}

#[vectorize]
fn brighten_all(levels: &mut [u8]) {
    for level in levels {
        *level = brighten(*level);
    }
}

fn main() {
    for target in Target::available() {
        let product = with_target(target, || dot(&[1.5; 1000], &[2.0; 1000]));
        assert_eq!(product.to_bits(), 3000f32.to_bits());
        let mut levels = [230; 1000];
        with_target(target, || brighten_all(&mut levels));
        assert_eq!(levels, [255; 1000]);
        println!("{target}: ok");
    }
}
