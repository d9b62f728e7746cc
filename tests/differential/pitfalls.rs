//! Inputs that have broken other vectorisers.

use simd_core::vectorize;
use simd_harness::{Guarded, differential, vector_bytes};

use crate::on_each_target;

#[test]
fn a_nan_at_each_position_of_a_minimum() {
    #[vectorize]
    fn minima(x: &[f32], start: f32) -> [f32; 2] {
        let (mut by_method, mut by_if) = (start, start);
        for &v in x {
            by_method = by_method.min(v);
            if v < by_if {
                by_if = v;
            }
        }
        [by_method, by_if]
    }

    on_each_target(|target| {
        let len = vector_bytes(target) + 15;
        for at in 0..len {
            let mut x: Vec<f32> = (0..len).map(|i| 1.0 + i.abs_diff(at) as f32).collect();
            x[at] = f32::NAN;
            assert_eq!(minima(&x, 1e9), [2.0, 2.0], "{target}, NaN at {at}");
            let [by_method, by_if] = minima(&x, f32::NAN);
            assert!(by_method == 2.0 && by_if.is_nan(), "{target}, NaN at {at} and first");
        }
        assert!(minima(&vec![f32::NAN; len], f32::NAN).iter().all(|least| least.is_nan()));
    });
}

#[differential]
fn signed_zero_in_a_select(
    #[with(rng.pick(&[0.0, -0.0, f32::NAN]))] a: &mut [f32],
    #[with(rng.pick(&[0.0, -0.0, f32::NAN]))] b: &[f32],
) {
    for (a, &b) in a.iter_mut().zip(b) {
        *a = if *a > b { *a } else { b };
    }
}

#[differential]
#[check(iterations = 3 * n)]
fn identity_of_a_sum(#[with(-0.0)] x: &[f32], #[with(1.0)] ones: &[f32]) -> [f32; 3] {
    let mut from_zero = 0.0;
    for v in x {
        from_zero += v;
    }
    [x.iter().sum(), from_zero, x.iter().zip(ones).map(|(a, b)| a * b).sum()]
}

#[differential]
fn float_to_integer(
    #[with(rng.pick(&[f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 3e9, -3e9, -1.0, 256.0]))]
    x: &[f32],
    words: &mut [i32],
    bytes: &mut [u8],
) {
    for i in 0..x.len() {
        words[i] = x[i] as i32;
        bytes[i] = x[i] as u8;
    }
}

#[differential]
fn rounding_of_halves(
    #[with(rng.pick(&[0.5, 2.5, -0.5, 0.499_999_97, -0.3, 8_388_609.0]))] x: &mut [f32],
) {
    for v in x {
        *v = v.round();
    }
}

#[differential]
fn stored_products_are_not_fused(
    #[with(1.0 + 1.0 / 4096.0)] a: &[f32],
    #[with(-1.0 - 1.0 / 2048.0)] c: &mut [f32],
) {
    for i in 0..a.len() {
        c[i] = a[i] * a[i] + c[i];
    }
}

#[differential]
#[check(iterations = 2 * n)]
fn widening_does_not_saturate(
    #[with(-128)] low: &[i8],
    #[with(127)] high: &[i8],
    #[with(255)] full: &[u8],
) -> (i32, i32) {
    let signed = low.iter().zip(low).map(|(&a, &b)| a as i32 * b as i32).sum();
    let mixed = full.iter().zip(high).map(|(&a, &b)| a as i32 * b as i32).sum();
    (signed, mixed)
}

#[test]
fn narrow_counters_do_not_overflow() {
    #[vectorize]
    fn count(x: &[u8], needle: u8) -> usize {
        x.iter().filter(|&&b| b == needle).count()
    }

    // Unoptimised code is too slow under an emulator for more than overflows a 16-bit lane.
    let len = if cfg!(debug_assertions) { 100_000 } else { 8_000_000 };
    let x = vec![7; len];
    on_each_target(|target| assert_eq!(count(&x, 7), len, "{target}"));
}

#[differential]
fn rounding_shift_wraps(
    #[with(if rng.any() { u32::MAX - rng.range(0..256) } else { rng.any() })] x: &[u32],
    y: &mut [u16],
) {
    for (x, y) in x.iter().zip(y) {
        *y = (x.wrapping_add(128) >> 8).min(65535) as u16;
    }
}

#[differential]
fn zip_stops_at_the_shorter(
    #[len(n + 59)] long: &mut [f32],
    short: &[f32],
    #[len(n + 1)] third: &[f32],
) {
    for ((a, b), c) in long.iter_mut().zip(short).zip(third) {
        *a = b + c;
    }
}

#[differential]
#[check(panics)]
fn indexing_panics_at_the_shorter(#[len(n + 59)] long: &mut [f32], short: &[f32]) {
    for i in 0..long.len() {
        long[i] = short[i];
    }
}

#[differential]
fn inactive_lanes_do_not_divide(#[with(rng.any::<i32>() / 2)] a: &mut [i32], b: &[i32]) {
    for (a, &b) in a.iter_mut().zip(b) {
        *a = if b == 0 { 0 } else { *a / b };
    }
}

#[differential]
fn inactive_lanes_do_not_load(out: &mut [f32], #[len(n - n / 8)] t: &[f32]) {
    for i in 0..out.len() {
        out[i] = if i < t.len() { t[i] } else { 1.0 };
    }
}

#[differential]
fn inactive_lanes_do_not_gather(out: &mut [u32], at: &[usize], #[len(6)] t: &[u32]) {
    for (o, &i) in out.iter_mut().zip(at) {
        if i < t.len() {
            *o = t[i];
        }
    }
}

#[test]
fn inactive_lanes_do_not_store() {
    #[vectorize]
    fn replace(x: &mut [u8], from: u8, to: u8) {
        for v in x {
            if *v == from {
                *v = to;
            }
        }
    }

    let mut zeros = Guarded::new(4096);
    on_each_target(|_| zeros.write_protected(|x| replace(&mut x[1..], 1, 2)));
}

#[differential]
fn backward_range_is_empty(x: &mut [u8], #[with(if n % 2 == 1 { 0 } else { n + 1 })] from: usize) {
    for i in from..x.len() {
        x[i] = 1;
    }
}

#[differential]
#[check(panics)]
fn stencil_on_short_slices(x: &[f32], y: &mut [f32]) {
    for i in 1..x.len().wrapping_sub(1) {
        y[i] = x[i - 1] + x[i + 1];
    }
}

#[differential]
fn invariant_is_not_read_without_iterations(x: &mut [f32], #[len(n.min(1))] k: &[f32]) {
    for v in x {
        *v *= k[0];
    }
}

#[differential]
#[check(panics)]
fn invariant_is_read_only_where_reached(
    #[with(u8::from(rng.rare()))] x: &mut [u8],
    #[len(n % 2)] k: &[u8],
) {
    for v in x {
        *v += 2;
        if *v == 3 {
            *v = k[0];
        }
    }
}

#[differential]
fn invariant_is_among_the_stores(
    #[len(n + 1)] x: &mut [f32],
    #[with(if n % 2 == 1 { 0 } else { n / 2 })] pivot: usize,
) {
    for i in 1..x.len() {
        x[i] /= x[pivot];
    }
}

#[differential]
fn offset_stores_do_not_collide(
    #[len(n + 9)] out: &mut [i32],
    x: &[i32],
    #[with(rng.range(0..9))] k: usize,
) {
    for i in 0..x.len() {
        out[i + k] ^= x[i];
    }
}

#[differential]
#[check(iterations = n)]
fn overlapping_stores_of_an_inner_loop(#[len(n + 2)] out: &mut [i32], x: &[i32]) {
    for k in 0..3 {
        for i in 0..x.len() {
            out[i + k] ^= x[i] >> k;
        }
    }
}

#[differential]
fn reassignment_is_no_reduction(a: &[f32], out: &mut [f32]) -> f32 {
    let mut t = 0.0;
    for i in 0..a.len() {
        t = a[i];
        t = t * t;
        out[i] = t;
    }
    t
}

#[test]
fn the_first_match_wins_at_each_position() {
    #[vectorize]
    fn first_zero(x: &[u8]) -> Option<usize> {
        x.iter().position(|&b| b == 0)
    }

    on_each_target(|target| {
        let mut x = vec![1; 5 * vector_bytes(target) + 3];
        for at in (0..x.len()).rev() {
            x[at] = 0;
            assert_eq!(first_zero(&x), Some(at), "{target}");
        }
    });
}
