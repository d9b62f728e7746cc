//! Values that a loop accumulates.

use simd_harness::differential;

macro_rules! integer_tests {
    ($($name:ident: $int:ident,)*) => {$(
        #[differential]
        fn $name(x: &[$int], start: $int) -> [$int; 7] {
            let (mut sum, mut product, mut low, mut high) = (start, start | 1, $int::MAX, $int::MIN);
            let (mut and, mut or, mut xor) = (!0, 0, start);
            for &v in x {
                sum = sum.wrapping_add(v);
                product = product.wrapping_mul(v | 1);
                low = low.min(v);
                if v > high {
                    high = v;
                }
                and &= v | 0x5a;
                or |= v & 0x5a;
                xor ^= v;
            }
            [sum, product, low, high, and, or, xor]
        }
    )*};
}

integer_tests! {
    all_of_u8: u8, all_of_u16: u16, all_of_u32: u32, all_of_u64: u64,
    all_of_i8: i8, all_of_i16: i16, all_of_i32: i32, all_of_i64: i64,
}

#[differential]
#[check(small)]
fn three_sums(a: &[f32], b: &[f32]) -> f32 {
    let (mut dot, mut aa, mut bb) = (0.0f32, 0.0f32, 0.0f32);
    for (x, y) in a.iter().zip(b) {
        dot += x * y;
        aa = x.mul_add(*x, aa);
        bb = y * y + bb;
    }
    dot / (aa * bb).sqrt()
}

#[differential]
#[check(tolerance = 1e-4)]
fn inexact_sum(#[with(rng.between(0.0, 1.0) as f32)] x: &[f32]) -> f32 {
    x.iter().map(|v| v * v).sum()
}

#[differential]
#[check(small)]
fn subtraction_and_two_updates(a: &[f64], b: &[f64], mut balance: f64) -> f64 {
    for i in 0..a.len() {
        balance -= a[i];
        balance = balance + b[i] * 2.0 - 1.0;
    }
    balance
}

#[differential]
#[check(small)]
fn sums_of_mixed_widths(x: &[f32], weight: &[u8]) -> (f64, u32, usize) {
    let mut total = 0.0;
    let mut weights = 0;
    let mut negatives = 0;
    for (&x, &w) in x.iter().zip(weight) {
        total += x as f64 * w as f64;
        weights += w as u32;
        if x < 0.0 {
            negatives += 1;
        }
    }
    (total, weights, negatives)
}

#[differential]
#[check(small)]
fn conditional_sums(x: &[f32], keep: &[bool]) -> (f32, f32) {
    let (mut kept, mut lost) = (0.0, -0.0);
    for i in 0..x.len() {
        if keep[i] {
            kept += x[i];
        } else if x[i] != 0.0 {
            lost += x[i];
        }
    }
    (kept, lost)
}

#[differential]
fn conditional_product(
    #[with(if rng.rare() { 0.5 } else { rng.pick(&[0.0, 1.0, -1.0]) })] x: &[f64],
) -> f64 {
    let mut product = 3.0;
    for &v in x {
        product = if v != 0.0 { product * v } else { product };
    }
    product
}

#[differential]
fn conditional_minimum(x: &[u32], valid: &[u8]) -> u32 {
    let mut least = u32::MAX;
    for (&v, &flag) in x.iter().zip(valid) {
        if flag & 1 != 0 && v < least {
            least = v;
        }
    }
    least
}

#[differential]
fn flags(#[with(if rng.rare() { -1 } else { 1 })] x: &[i32]) -> (bool, bool, bool, bool) {
    let (mut any, mut all, mut parity, mut seen) = (false, true, false, false);
    for &v in x {
        any |= v < 0;
        all = all && v > 0;
        parity ^= v > 0;
        if v == -1 {
            seen = true;
        }
    }
    (any, all, parity, seen)
}

#[differential]
fn reduction_beside_a_store(x: &mut [i16]) -> u32 {
    let mut clipped = 0;
    for v in x.iter_mut() {
        if *v > 1000 {
            *v = 1000;
            clipped += 1;
        }
    }
    clipped
}

#[differential]
#[check(small)]
fn sum_behind_a_reference(x: &[f32], total: &mut f32) {
    for v in x {
        *total += v;
    }
}

#[differential]
#[check(small)]
fn sum_into_one_element(
    x: &[f32],
    #[len(3)] totals: &mut [f32],
    #[with(rng.range(0..3))] k: usize,
) {
    for v in x {
        totals[k] += v;
    }
}

#[differential]
#[check(small)]
fn sums_in_an_array(pixels: &[[f32; 3]]) -> [f32; 3] {
    let mut sum = [0.0; 3];
    for pixel in pixels {
        for c in 0..3 {
            sum[c] += pixel[c];
        }
    }
    sum
}

#[differential]
#[check(panics)]
fn a_panic_leaves_the_partial_sum(x: &[u8], #[len(n - n / 8)] y: &[u8], total: &mut u64) {
    for i in 0..x.len() {
        *total = total.wrapping_add(u64::from(x[i] & y[i]));
    }
}

#[differential(strict)]
fn strict_dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[differential(strict)]
fn strict_conditional_sums(#[with(rng.between(-1e3, 1e3))] x: &[f64]) -> (f64, f32) {
    let (mut positive, mut all) = (0.0, 0.0);
    for &v in x {
        if v > 0.0 {
            positive += v;
            positive += 0.1;
        }
        all -= v as f32;
    }
    (positive, all)
}

#[differential(strict)]
fn strict_product(#[with(rng.between(0.9, 1.1) as f32)] x: &[f32]) -> f32 {
    x.iter().map(|v| v.sqrt()).product()
}

#[differential]
fn argmax_keeps_the_first(x: &[f32]) -> (usize, f32) {
    let mut best = 0;
    let mut max = f32::NEG_INFINITY;
    for (i, &v) in x.iter().enumerate() {
        if v > max {
            max = v;
            best = i;
        }
    }
    (best, max)
}

#[differential]
fn argmin_keeps_the_last(x: &[u8]) -> (usize, u8) {
    let (mut at, mut least) = (usize::MAX, u8::MAX);
    for i in 0..x.len() {
        if x[i] <= least {
            at = i;
            least = x[i];
        }
    }
    (at, least)
}

#[differential]
fn argmin_of_a_computed_value(x: &[i16], ids: &[u32], goal: i16) -> (u32, i32) {
    let mut nearest = (0, i32::MAX);
    for (&v, &id) in x.iter().zip(ids) {
        let distance = (i32::from(v) - i32::from(goal)).abs();
        if distance < nearest.1 {
            nearest = (id, distance);
        }
    }
    nearest
}

#[differential]
fn argmax_as_a_fold(x: &[f64]) -> (usize, f64) {
    x.iter().enumerate().fold((0, f64::MIN), |best, (i, &v)| if v > best.1 { (i, v) } else { best })
}

#[differential]
fn argmax_through_its_index(x: &[i32]) -> usize {
    let mut best = 0;
    for i in 1..x.len() {
        if x[i] > x[best] {
            best = i;
        }
    }
    best
}

#[differential]
fn argmin_of_floats_through_its_index(x: &[f32]) -> usize {
    (0..x.len()).fold(0, |best, i| if x[i] <= x[best] { i } else { best })
}

#[differential]
fn last_match_as_an_option(x: &[u8]) -> Option<usize> {
    let mut last = None;
    for (i, &byte) in x.iter().enumerate() {
        if byte & 15 == 1 {
            last = Some(i);
        }
    }
    last
}

#[differential]
fn argmin_as_an_option(x: &[f32]) -> Option<usize> {
    let (mut nearest, mut least) = (None, f32::INFINITY);
    for (i, &distance) in x.iter().enumerate() {
        if distance < least {
            (nearest, least) = (Some(i), distance);
        }
    }
    nearest
}
