//! Faults that the fuzzer and reviews have found, each reduced to a small loop.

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
                (v, steps) = (if v == 1 { v } else { v.wrapping_sub(2) }, steps + 1);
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

#[differential]
#[check(iterations = n)]
fn element_of_a_row_that_may_be_the_written_one(#[len(3 * n)] all: &mut [f32], k: usize) {
    let n = all.len() / 3;
    let mut rows: Vec<&mut [f32]> = Vec::from_iter(all.chunks_exact_mut(n.max(1)));
    for i in 0..rows.len() {
        for j in 0..n {
            rows[i][j] /= rows[k % 3][0];
        }
    }
}

#[differential]
#[check(panics)]
fn inner_condition_that_panics(
    #[with(if n < 60 && rng.rare() { 99 } else { rng.range(0..4) })] x: &mut [u32],
) {
    let tree = [1u32, 1, 1, 0, 0, 0, 0];
    let tree: &[u32] = &tree;
    for v in x {
        let mut k = *v;
        while tree[k as usize] != 0 {
            k = k * 2 + 1;
        }
        *v = k;
    }
}

#[differential]
fn next_round_reads_what_this_one_stored(
    #[len(n + 99)] a: &mut [u32],
    #[len(n + 3)] x: &[u32],
    #[with(if n < 60 { 0 } else { 99 })] ahead: usize,
    #[with(3)] rounds: usize,
) {
    for i in 0..a.len() - 99 {
        for j in 0..rounds {
            a[i] = a[i + ahead].wrapping_add(x[i + j]);
        }
    }
}

#[differential]
fn map_sees_no_item_without_a_partner(
    #[len(n + 1)]
    #[with(i32::from(i < n))]
    a: &[i32],
    b: &[i32],
) -> i32 {
    a.iter().map(|v| 1000 / v).zip(b).fold(0, |all, (p, q)| all ^ p ^ q)
}

#[differential]
fn inner_search_stops_calling(out: &mut [i32], x: &[[i8; 4]]) {
    for (o, pixel) in out.iter_mut().zip(x) {
        let mut calls = 0;
        let _ = pixel.iter().any(|&v| {
            calls += 1;
            v > 5
        });
        *o = calls;
    }
}

#[test]
fn a_macro_argument_keeps_its_precedence() {
    macro_rules! scaled {
        ($factor:expr, $then:expr) => {
            #[vectorize]
            fn scale(x: &mut [i32]) -> i32 {
                for v in x {
                    *v = $then(*v * $factor);
                }
                2 * $factor
            }
        };
    }
    scaled!(1 + 2, |v: i32| v + 1);

    on_each_target(|_| {
        let mut x = [2; 99];
        assert_eq!((scale(&mut x), x), (6, [7; 99]));
    });
}

#[test]
fn a_short_last_chunk_rounds_as_the_others_do() {
    #[vectorize]
    fn squash(out: &mut [f32], x: &[f32]) {
        for (out, x) in out.chunks_mut(4).zip(x.chunks(4)) {
            for (o, v) in out.iter_mut().zip(x) {
                *o = v.tanh();
            }
        }
    }

    on_each_target(|_| {
        for step in 1..50 {
            let mut out = [0.0; 101];
            squash(&mut out, &[0.002 * step as f32; 101]);
            assert_eq!(out, [out[0]; 101]);
        }
    });
}

#[differential]
fn records_as_wide_as_a_register(x: &[[i64; 4]]) -> i64 {
    x.iter().fold(0, |sum, record| sum.wrapping_add(record[2]))
}
