//! What differs with 512-bit vectors: masked tails, permutes across four blocks, and byte products.
//!
//! `--cfg simd_every_target` builds these variants for every other test too.

use std::io::Write;

use simd_core::__private::trace;
use simd_core::{Target, vectorize, with_target};
use simd_harness::differential;

/// No emulator that the scripts use has these targets. Writing to the stream gets past the capture.
#[test]
fn says_which_targets_did_not_run() {
    for target in [Target::Avx512, Target::Avx512Vnni] {
        let is_missing = cfg!(target_arch = "x86_64") && !target.is_available();
        assert!(!target.is_available() || Target::Avx2.is_available());
        if is_missing {
            writeln!(std::io::stderr(), "{target} did not run: this CPU lacks it").unwrap();
        }
    }
}

#[test]
fn a_short_count_runs_narrower_code() {
    #[vectorize(neon, avx2, avx512)]
    fn scale(x: &mut [f32]) {
        x.iter_mut().for_each(|v| *v = v.sqrt() * 0.5);
    }

    /// No parameter bounds this count.
    #[vectorize(neon, avx2, avx512)]
    fn scale_rows(rows: &mut [Vec<f32>]) {
        let x = &mut rows[0];
        x.iter_mut().for_each(|v| *v = v.sqrt() * 0.5);
    }

    let variant = |n| trace(|| scale(&mut vec![4.0; n])).1[0].variant;
    let done = |n| trace(|| scale_rows(&mut [vec![4.0; n]])).1[0].iterations;
    if Target::Avx512.is_available() && std::env::var_os("SIMD_TARGET").is_none() {
        assert_eq!((variant(33), variant(1025)), (Target::Avx2, Target::Avx512));
        // Only the wider kernel masks its tail.
        assert_eq!((done(33), done(1025)), (32, 1025));
        assert_eq!(with_target(Target::Avx512, || (variant(33), done(33))), (Target::Avx512, 33));
    }
}

#[differential(avx512, neon)]
#[check(variants(avx512))]
fn masked_bytes(out: &mut [u8], a: &[u8], b: &[i16]) {
    for i in 0..out.len() {
        if a[i] > 9 {
            out[i] = (b[i] >> (a[i] & 7)).clamp(0, 255) as u8;
        }
    }
}

#[differential(avx512, neon)]
#[check(variants(avx512))]
fn wide_conversions(out: &mut [i64], a: &[f64], b: &[u64]) {
    for i in 0..out.len() {
        out[i] = ((a[i] + b[i] as f64) as i64).wrapping_mul(b[i] as i64).max(-7);
    }
}

#[differential(avx512, neon)]
#[check(variants(avx512))]
fn records(out: &mut [[u16; 4]], pixels: &[[u8; 3]]) {
    for (y, &[r, g, b]) in out.iter_mut().zip(pixels) {
        *y = [b as u16 * 257, g as u16 + r as u16, r as u16, 1];
    }
}

#[differential(avx512, neon)]
#[check(variants(avx512))]
fn running_sum(values: &mut [u16]) -> u16 {
    let mut sum = 0u16;
    for value in values {
        sum = sum.wrapping_add(*value);
        *value = sum;
    }
    sum
}

#[differential(avx512, neon)]
#[check(variants(avx512))]
fn compress(out: &mut [u32], values: &[u32]) -> usize {
    let mut kept = 0;
    for &value in values {
        if value & 2 != 0 {
            out[kept] = value;
            kept += 1;
        }
    }
    kept
}

#[differential(avx512, neon)]
#[check(variants(avx512))]
fn search(a: &[u8], b: &[u32]) -> Option<usize> {
    a.iter().zip(b).position(|(&x, &y)| x == 200 && y > 1000)
}

#[differential(avx512, avx512vnni, neon)]
#[check(variants(avx512, avx512vnni))]
fn byte_products(a: &[i8], b: &[i8], c: &[u8]) -> (i32, i32, u32) {
    let (mut signed, mut mixed, mut unsigned) = (0, 0, 0);
    for i in 0..a.len() {
        signed += a[i] as i32 * b[i] as i32;
        mixed += a[i] as i32 * c[i] as i32;
        unsigned += c[i] as u32 * c[i] as u32;
    }
    (signed, mixed, unsigned)
}
