//! Iterator chains: each adapter and each ending.

use simd_harness::differential;

#[differential]
#[check(small)]
fn zip_map_sum(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

#[differential]
#[check(small)]
fn sum_within_an_expression(a: &[f64], b: &[f64]) -> f64 {
    1.0 + a.iter().zip(b.iter()).map(|(&x, &y)| (x - y).powi(2)).sum::<f64>().sqrt()
}

#[differential]
fn range_map_sum(x: &[u8], y: &[u8]) -> u32 {
    (0..x.len()).map(|i| u32::from(x[i].abs_diff(y[i]))).sum()
}

#[differential]
fn product(#[with(if rng.rare() { 2.0 } else { rng.pick(&[1.0, -1.0]) })] x: &[f32]) -> f32 {
    x.iter().product()
}

#[differential]
fn filter_map_sum(x: &[i32]) -> i64 {
    x.iter().filter(|&&v| v > 0).map(|&v| v as i64).sum()
}

#[differential]
fn filter_count(x: &[u8], needle: u8) -> usize {
    x.iter().filter(|b| **b == needle).count()
}

#[differential]
fn two_filters(a: &[i16], b: &[i16]) -> usize {
    a.iter().zip(b).filter(|(a, b)| a < b).filter(|&(a, _)| *a != 0).count()
}

#[differential]
fn filter_guards_a_division(x: &[u32]) -> u64 {
    x.iter().cloned().filter(|&d| d != 0).map(|d| u64::from(1_000_000 / d)).sum()
}

#[differential]
fn fold(x: &[u32]) -> u32 {
    x.iter().fold(7, |hash, &v| hash ^ v.rotate_left(5))
}

#[differential]
#[check(any_zero)]
fn fold_with_a_path(x: &[f32]) -> f32 {
    x.iter().copied().fold(f32::NEG_INFINITY, f32::max)
}

#[differential]
fn fold_of_a_tuple(x: &[i16]) -> (i16, i16) {
    x.iter().fold((i16::MAX, i16::MIN), |(low, high), &v| (low.min(v), high.max(v)))
}

#[differential]
#[check(any_zero)]
fn reduce(x: &[f64]) -> Option<f64> {
    x.iter().cloned().reduce(f64::min)
}

#[differential]
fn reduce_with_a_closure(x: &[u16]) -> u16 {
    x.iter().map(|v| v >> 1).reduce(|a, b| a | b).unwrap_or(0)
}

#[differential]
fn map_with_paths(x: &[i8]) -> Option<i32> {
    x.iter().copied().map(i32::from).map(i32::abs).max()
}

#[differential]
fn min_of_references(x: &[u8]) -> Option<u8> {
    x.iter().min().copied()
}

/// `min` gives the first of equals and `max` the last, which the address shows.
#[differential]
#[check(iterations = 2 * n)]
fn extremes_point_into_the_slice(x: &[i32]) -> Option<(usize, usize)> {
    let (least, most) = (x.iter().min()?, x.iter().max()?);
    let offset = |element: &i32| std::ptr::from_ref(element).addr() - x.as_ptr().addr();
    Some((offset(least), offset(most)))
}

/// The user's loop takes over at the first `i32::MIN` that passes the filter.
#[differential]
#[check(iterations = n / 4)]
fn filtered_max_may_be_none(
    #[with(if rng.rare() { i32::MIN } else { 1 })] x: &[i32],
) -> Option<i32> {
    x.iter().copied().filter(|v| v % 2 == 0).max()
}

#[differential]
fn for_each(out: &mut [f32], x: &[f32]) {
    out.iter_mut().zip(x).for_each(|(o, x)| *o = x.max(0.5));
}

#[differential]
fn for_each_with_a_captured_total(x: &[u16]) -> u64 {
    let mut total = 0;
    x.iter().enumerate().for_each(|(i, &v)| {
        if i % 2 == 1 {
            return;
        }
        total += v as u64;
    });
    total
}

#[differential]
fn filter_for_each(x: &mut [f32]) {
    x.iter_mut().filter(|v| v.is_nan()).for_each(|v| *v = 0.0);
}

#[differential]
fn any(#[with(if rng.rare() { f32::NAN } else { 1.0 })] x: &[f32]) -> bool {
    x.iter().any(|v| v.is_nan())
}

#[differential]
fn all(
    #[with(i as u32)] a: &[u32],
    #[with((i + usize::from(rng.rare())) as u32)] b: &[u32],
) -> bool {
    a.iter().zip(b).all(|(a, b)| a == b)
}

#[differential]
fn chain_in_a_condition(#[with(if rng.rare() { 200 } else { 65 })] x: &[u8]) -> u8 {
    if !x.is_empty() && x.iter().all(u8::is_ascii) { x[0] } else { 0 }
}

#[differential]
fn position(#[with(if rng.rare() { b'\n' } else { b'a' })] text: &[u8]) -> Option<usize> {
    text.iter().position(|&b| b == b'\n')
}

#[differential]
fn position_from_the_back(#[with(u16::from(rng.rare()))] x: &[u16]) -> Option<usize> {
    x.iter().rev().position(|&v| v != 0)
}

#[differential]
fn position_after_a_filter(
    #[with(if rng.rare() { 99 } else { rng.small() })] x: &[i32],
) -> Option<usize> {
    x.iter().filter(|v| **v >= 0).position(|&v| v == 99)
}

#[differential]
fn find(#[with(if rng.rare() { 100 + i as i64 } else { rng.small() })] x: &[i64]) -> Option<i64> {
    x.iter().find(|&&v| v > 50).copied()
}

#[differential]
fn enumerate_find(#[with(if rng.rare() { -1.5 } else { 2.0 })] x: &[f32]) -> Option<(usize, f32)> {
    x.iter().map(|v| v * 2.0).enumerate().find(|(_, v)| *v < 0.0)
}

#[differential]
fn take_while_count(
    #[with(i as u8)] a: &[u8],
    #[with(i as u8 ^ u8::from(rng.rare()))] b: &[u8],
) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

#[differential]
fn take_while_sum(#[with(if rng.rare() { 0 } else { rng.range(1..99) })] x: &[u32]) -> u32 {
    x.iter().take_while(|&&v| v != 0).sum()
}

#[differential]
fn skip_and_take(
    #[len(n + 2)] x: &[i32],
    #[with(rng.range(0..5))] skipped: usize,
    #[with(n)] taken: usize,
) -> i32 {
    x.iter().skip(skipped).take(taken).fold(0, |a, b| a.wrapping_add(*b))
}

#[differential]
fn enumerate_before_skip(x: &mut [u32]) {
    for (i, v) in x.iter_mut().enumerate().skip(2) {
        *v = i as u32;
    }
}

#[differential]
fn enumerate_after_skip_and_rev(x: &mut [u32]) {
    for (i, v) in x.iter_mut().skip(2).rev().enumerate() {
        *v = i as u32;
    }
}

#[differential]
fn rev_of_an_uneven_zip(out: &mut [u16], #[len(n + 5)] x: &[u16]) {
    for (i, (o, v)) in out.iter_mut().zip(x).enumerate().rev() {
        *o = v ^ i as u16;
    }
}

#[differential]
fn zip_with_a_shifted_self(x: &[i16]) -> usize {
    x.iter().zip(x.iter().skip(1)).filter(|(a, b)| (**a < 0) != (**b < 0)).count()
}

#[differential]
#[check(small)]
fn step_by(#[len(3 * n)] x: &[f32]) -> f32 {
    x.iter().skip(1).step_by(3).sum()
}

#[differential]
#[check(panics)]
fn step_by_a_variable(
    #[len(2 * n)] x: &[u32],
    #[with(if rng.rare() { 0 } else { 2 })] step: usize,
) -> u32 {
    x.iter().step_by(step).fold(0, |a, b| a ^ b)
}

#[differential]
fn collect(x: &[u8]) -> Vec<f32> {
    x.iter().map(|&v| v as f32 / 255.0).collect()
}

#[differential]
fn collect_with_a_turbofish(a: &[i32], #[len(n + 1)] b: &[i32]) -> Vec<bool> {
    a.iter().zip(b).map(|(a, b)| a <= b).collect::<Vec<_>>()
}

#[differential]
fn collect_from_an_owned_vector(x: Vec<f32>) -> Vec<i16> {
    let samples: Vec<i16> = x.into_iter().map(|v| (v * 32767.0) as i16).collect();
    samples
}

#[differential]
#[check(panics)]
fn extend_keeps_what_came_before_a_panic(
    out: &mut Vec<i32>,
    #[with(if rng.rare() { 0 } else { 7 })] x: &[i32],
) {
    out.extend(x.iter().map(|d| 1000 / d));
}

#[differential]
#[check(small)]
fn chain_kept_in_a_let(a: &[f32], b: &[f32]) -> f32 {
    let pairs = a.iter().zip(b);
    let gaps = pairs.map(|(a, b)| (a - b).abs());
    let count = a.len() as f32;
    gaps.sum::<f32>() + count
}

#[differential]
fn str_bytes(text: &str) -> usize {
    text.bytes().filter(|b| b.is_ascii_whitespace()).count()
}

#[differential]
fn str_as_bytes(text: &str) -> usize {
    let mut characters = 0;
    for &b in text.as_bytes() {
        characters += usize::from((b as i8) >= -0x40);
    }
    characters
}

#[differential]
#[check(small, iterations = n / 4)]
fn kept_chunks_and_their_remainder(a: &[f32], b: &[f32]) -> f32 {
    let (mut sum, mut tail) = (0.0, 0.0);
    let mut chunks = a.chunks_exact(4);
    let others = b.chunks_exact(4);
    let rest = others.remainder();
    for (p, q) in chunks.by_ref().zip(others) {
        sum += p[0] * q[1] + p[2] * q[3];
    }
    for (p, q) in chunks.remainder().iter().zip(rest) {
        tail += p * q;
    }
    sum + tail
}

#[differential]
#[check(iterations = n / 3)]
fn kept_mutable_chunks(x: &mut [u8]) -> usize {
    let mut chunks = x.chunks_exact_mut(3);
    for pixel in &mut chunks {
        pixel.swap(0, 2);
    }
    let rest = chunks.into_remainder();
    rest.fill(7);
    rest.len()
}

#[differential]
#[check(panics, iterations = n / 2)]
fn kept_chain_panics_when_it_is_made(
    x: &mut [i32],
    y: &[i32],
    #[with(if n == 3 { 0 } else { 2 })] step: usize,
) -> i32 {
    let it = y.iter().step_by(step);
    let it = it.map(|v| v >> 8);
    x.fill(1);
    it.fold(0, i32::wrapping_add)
}

#[differential]
fn collect_while(#[with(if rng.rare() { 0 } else { 1 + i as u8 % 9 })] x: &[u8]) -> Vec<u16> {
    x.iter().take_while(|&&b| b != 0).enumerate().map(|(i, &b)| i as u16 ^ u16::from(b)).collect()
}

#[differential]
#[check(iterations = 2 * n)]
fn boxed_and_extended(x: &[u8]) -> (Vec<u8>, Vec<u32>) {
    let boxed = x.iter().map(|v| v ^ 1).collect::<Box<[u8]>>();
    let mut numbers = vec![1];
    numbers.extend((numbers.len()..=x.len()).map(|i| i as u32 * 2));
    (boxed.into(), numbers)
}
