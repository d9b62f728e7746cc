//! Loops whose iterations pass something on.
#![allow(clippy::needless_range_loop, reason = "the spelling is the point")]

use std::hint::black_box;

use super::vectorize;
use crate::{Case, Data};

#[vectorize]
fn prefix_sum(x: &[u32], out: &mut [u32]) {
    let mut total = 0u32;
    for (&v, out) in x.iter().zip(out) {
        total = total.wrapping_add(v);
        *out = total;
    }
}

#[vectorize]
fn float_prefix_sum(x: &[f32], out: &mut [f32]) {
    let mut total = 0.0;
    for (&v, out) in x.iter().zip(out) {
        total += v;
        *out = total;
    }
}

#[vectorize]
fn wide_prefix_sum(x: &mut [u64]) {
    for i in 1..x.len() {
        x[i] = x[i].wrapping_add(x[i - 1]);
    }
}

#[vectorize]
fn undo_png_sub(row: &mut [u8]) {
    for i in 3..row.len() {
        row[i] = row[i].wrapping_add(row[i - 3]);
    }
}

#[vectorize]
fn hold_last_value(x: &[f32], out: &mut [f32]) {
    let mut held = 0.0;
    for (&v, out) in x.iter().zip(out) {
        if v > 0.5 {
            held = v;
        }
        *out = held;
    }
}

#[vectorize]
fn polynomial_hash(text: &[u8]) -> u32 {
    text.iter().fold(0u32, |h, &c| h.wrapping_mul(31).wrapping_add(c as u32))
}

#[vectorize]
fn wide_polynomial_hash(text: &[u8]) -> u64 {
    text.iter().fold(0u64, |h, &c| h.wrapping_mul(31).wrapping_add(c as u64))
}

#[vectorize]
fn adler32(data: &[u8]) -> u32 {
    let (mut a, mut b) = (1u32, 0u32);
    for &byte in data {
        a = (a + byte as u32) % 65521;
        b = (b + a) % 65521;
    }
    b << 16 | a
}

#[vectorize]
fn filter_words(x: &[u32], out: &mut Vec<u32>) {
    out.clear();
    out.extend(x.iter().copied().filter(|v| v & 1 == 0));
}

#[vectorize]
fn filter_bytes(x: &[u8], out: &mut [u8]) -> usize {
    let mut len = 0;
    for &v in x {
        if v < 128 {
            out[len] = v;
            len += 1;
        }
    }
    len
}

#[vectorize]
fn filter_by_a_bitmap(x: &[u32], keep: &[u8]) -> Vec<u32> {
    let mut out = Vec::with_capacity(x.len());
    for i in 0..x.len() {
        if keep[i / 8] >> (i % 8) & 1 != 0 {
            out.push(x[i]);
        }
    }
    out
}

#[vectorize]
fn filter_without_a_branch(x: &[u32], out: &mut [u32]) -> usize {
    let mut len = 0;
    for &v in x {
        out[len] = v;
        len += (v & 1 == 0) as usize;
    }
    len
}

#[vectorize]
fn expansion(x: &[f32], queue: &[u32], out: &mut [u32]) {
    let mut next = 0;
    for i in 0..x.len() {
        if x[i] > 0.5 {
            out[i] = queue[next];
            next += 1;
        }
    }
}

#[vectorize]
fn pack_bits(x: &[f32], bits: &mut [u8]) {
    for i in 0..x.len() {
        bits[i / 8] |= ((x[i] > 0.5) as u8) << (i % 8);
    }
}

#[vectorize]
fn pack_words(x: &[f32], words: &mut [u64]) {
    for (chunk, out) in x.chunks_exact(64).zip(words) {
        let mut word = 0u64;
        for (i, &v) in chunk.iter().enumerate() {
            word |= u64::from(v > 0.5) << i;
        }
        *out = word;
    }
}

#[vectorize]
fn masked_sum(x: &[u32], valid: &[u8]) -> u32 {
    let mut total = 0u32;
    for i in 0..x.len() {
        if valid[i / 8] >> (i % 8) & 1 != 0 {
            total = total.wrapping_add(x[i]);
        }
    }
    total
}

#[vectorize]
fn masked_sum_by_a_moving_bit(x: &[u32], valid: &[u64]) -> u32 {
    let mut total = 0u32;
    for (chunk, &word) in x.chunks_exact(64).zip(valid) {
        let mut bit = 1u64;
        for &v in chunk {
            if word & bit != 0 {
                total = total.wrapping_add(v);
            }
            bit <<= 1;
        }
    }
    total
}

#[vectorize]
fn float_histogram(x: &[f32], low: f32, scale: f32, counts: &mut [u32]) {
    let last = counts.len() - 1;
    for &v in x {
        counts[(((v - low) * scale) as usize).min(last)] += 1;
    }
}

#[vectorize]
fn byte_histogram(x: &[u8], counts: &mut [u32]) {
    for &v in x {
        counts[v as usize] += 1;
    }
}

#[vectorize]
fn scatter(x: &[f32], places: &[u8], out: &mut [f32]) {
    for (&v, &place) in x.iter().zip(places) {
        out[place as usize] = v * 2.0;
    }
}

#[vectorize]
fn lag_of_four(echo: &mut [f32], x: &[f32]) {
    for i in 4..echo.len() {
        echo[i] = echo[i - 4] + x[i];
    }
}

#[vectorize]
fn beside_a_recurrence(level: &mut [f32], x: &[f32], out: &mut [u32]) {
    for i in 1..x.len() {
        out[i] = (x[i] * x[i]).to_bits();
        level[i] = level[i - 1] * 0.5 + x[i];
    }
}

pub(crate) fn cases() -> Vec<Case> {
    macro_rules! cases {
        (|$data:ident| $($name:ident($($argument:expr),*),)*) => {
            vec![$(Case {
                name: stringify!($name),
                run: |$data: &mut Data| _ = black_box($name($($argument),*)),
            }),*]
        };
    }
    cases! { |it|
        prefix_sum(it.words, &mut it.out_words),
        float_prefix_sum(it.floats, &mut it.out_floats),
        wide_prefix_sum(&mut it.wide),
        undo_png_sub(&mut it.out_bytes),
        hold_last_value(it.floats, &mut it.out_floats),
        polynomial_hash(it.bytes),
        wide_polynomial_hash(it.bytes),
        adler32(it.bytes),
        filter_words(it.words, &mut it.kept),
        filter_bytes(it.bytes, &mut it.out_bytes),
        filter_by_a_bitmap(it.words, it.bytes),
        filter_without_a_branch(it.words, &mut it.out_words),
        expansion(it.floats, it.words, &mut it.out_words),
        pack_bits(it.floats, &mut it.out_bytes),
        pack_words(it.floats, &mut it.wide),
        masked_sum(it.words, it.bytes),
        masked_sum_by_a_moving_bit(it.words, &it.wide),
        float_histogram(it.floats, black_box(0.0), black_box(200.0), &mut it.out_words[..black_box(200)]),
        byte_histogram(it.bytes, &mut it.out_words),
        scatter(it.floats, it.bytes, &mut it.out_floats),
        lag_of_four(&mut it.out_floats, it.floats),
        beside_a_recurrence(&mut it.out_floats, it.floats, &mut it.out_words),
    }
}
