//! Words that have one bit for each iteration.

use simd_harness::differential;

#[differential]
#[check(panics)]
fn pack_into_bytes(
    x: &[i32],
    #[len(n / 8 + 1)] bits: &mut [u8],
    #[with(rng.range(0..20))] offset: usize,
) {
    for (i, &v) in x.iter().enumerate() {
        bits[(offset + i) / 8] |= ((v > 0) as u8) << ((offset + i) % 8);
    }
}

#[differential]
fn set_or_clear(x: &[u8], #[len(n.div_ceil(64))] words: &mut [u64]) {
    for i in 0..x.len() {
        if x[i] & 1 == 0 {
            words[i >> 6] |= 1 << (i & 63);
        } else {
            words[i >> 6] &= !(1 << (i & 63));
        }
    }
}

#[differential]
#[check(iterations = n / 64 * 64)]
fn pack_word_by_word(x: &[f32], #[len(n / 64)] words: &mut [u64]) {
    for (chunk, out) in x.chunks_exact(64).zip(words) {
        let mut word = 0u64;
        for (i, &v) in chunk.iter().enumerate() {
            word |= u64::from(v < 0.5) << i;
        }
        *out = word;
    }
}

#[differential]
fn bits_that_wrap_within_a_word(x: &[i16]) -> (u32, u64) {
    let (mut parity, mut sum) = (0u32, 0u64);
    for i in 0..x.len() {
        if x[i] < 0 {
            parity ^= 1 << (i % 32);
        }
        sum = sum.wrapping_add(((x[i] == 1) as u64) << ((i + 5) % 64));
    }
    (parity, sum)
}

#[differential]
#[check(panics)]
fn sum_of_the_valid(
    x: &[i32],
    #[len(n / 8 + 1)] valid: &[u8],
    #[with(rng.range(0..20))] offset: usize,
) -> i32 {
    let mut total = 0i32;
    for i in 0..x.len() {
        let at = offset + i;
        if valid[at / 8] & (1 << (at % 8)) != 0 {
            total = total.wrapping_add(x[i]);
        }
    }
    total
}

#[differential]
fn filter_by_a_bitmap(x: &[u16], #[len(n.div_ceil(64))] keep: &[u64]) -> Vec<u16> {
    x.iter()
        .enumerate()
        .filter(|(i, _)| keep[i / 64] >> (i % 64) & 1 == 1)
        .map(|(_, &v)| v)
        .collect()
}

#[differential]
fn unpack(#[len(n.div_ceil(16))] bits: &[u16], pattern: u8, out: &mut [u8]) {
    for (i, out) in out.iter_mut().enumerate() {
        *out = (bits[i / 16] >> (i % 16) & 1) as u8 + 2 * (pattern >> (i % 8) & 1);
    }
}

#[differential]
fn bit_of_another_word(#[len(n)] bits: &[u8], out: &mut [bool], marks: &mut [u32]) {
    for i in 0..out.len() {
        out[i] = bits[i / 4] >> (i % 8) & 1 != 0 || bits[i / 8] >> ((i + 1) % 8) & 1 != 0;
        marks[i / 32] |= 3 << (i % 32);
    }
}
