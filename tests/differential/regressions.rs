//! Faults that `simd-fuzz` has found, each reduced to a small loop.

use simd_core::vectorize;
use simd_harness::differential;

use crate::on_each_target;

#[differential]
#[check(iterations = 2 * n, variants(neon, avx2))]
fn filter_that_passes_nothing(x: &[u16]) -> (u16, Option<u16>) {
    let sum = x.iter().filter(|_| false).sum();
    (sum, x.iter().copied().filter(|_| false).max_by_key(|v| v >> 2))
}

#[differential]
fn filter_that_decides_whether_a_slice_is_read(
    x: &[u8],
    keys: &[u8],
    #[with(n % 2 == 1)] skips: bool,
) -> Option<usize> {
    (0..x.len()).filter(|_| !skips).max_by_key(|&i| keys[i])
}

#[differential]
fn variable_that_keeps_its_value(x: &mut [f32], mut kept: f32) -> f32 {
    for v in x {
        kept = if 1.0 < 0.0 { kept.min(*v) } else { kept };
        *v += kept;
    }
    kept
}

#[differential]
#[check(panics)]
fn look_up_for_each_new_maximum(
    x: &[i32],
    #[with(if rng.rare() { 5 } else { rng.range(0..5) })] codes: &[u8],
    #[len(5)] labels: &[u32],
) -> u32 {
    let (mut best, mut label) = (i32::MIN, 0);
    for (&v, &code) in x.iter().zip(codes) {
        if v > best {
            best = v;
            label = labels[code as usize];
        }
    }
    label
}

#[differential]
fn inner_loop_of_its_own_length_before_an_exit(
    #[with(if rng.rare() { u64::MAX } else { rng.range(0..4) })] rounds: &[u64],
    out: &mut [u64],
) {
    for (o, &count) in out.iter_mut().zip(rounds) {
        if count > 100 {
            break;
        }
        for j in 0..count {
            *o = o.wrapping_mul(3) ^ j;
        }
    }
}

#[differential]
#[check(panics)]
fn look_up_after_an_inner_while_loop(
    #[with(if rng.rare() { 1 << 20 } else { rng.range(0..200) })] x: &[u32],
    #[len(9)] palette: &[u8],
    out: &mut [u8],
) {
    for (o, &start) in out.iter_mut().zip(x) {
        let (mut v, mut steps) = (start, 0);
        while v > 0 {
            (v, steps) = (v >> 1, steps + 1);
        }
        *o = palette[steps];
    }
}

#[test]
fn inner_while_loop_that_is_long_or_endless() {
    #[vectorize]
    fn steps_to_zero(x: &[u32]) -> u32 {
        let mut total = 0;
        for &start in x {
            if start % 2 == 1 {
                break;
            }
            let (mut v, mut steps) = (start, 0);
            while v != 0 {
                (v, steps) = (v.wrapping_sub(2), steps + 1);
            }
            total += steps;
        }
        total
    }

    let mut x = [2; 300];
    (x[200], x[201]) = (140_000, 1);
    on_each_target(|target| assert_eq!(steps_to_zero(&x), 70_200, "{target}"));
}

#[differential]
fn update_at_some_positions_of_a_chain(x: &[i32], out: &mut [i32]) {
    x.iter().enumerate().for_each(|(i, v)| {
        if i % 3 != 0 {
            out[i] ^= v;
        }
    });
}
