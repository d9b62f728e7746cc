//! Running values that the loop reads as it goes.

use simd_harness::differential;

macro_rules! prefix_sums {
    ($($name:ident: $int:ident,)*) => {$(
        #[differential]
        fn $name(x: &[$int], inclusive: &mut [$int], exclusive: &mut [$int], mut total: $int) -> $int {
            for i in 0..x.len() {
                exclusive[i] = total;
                total = total.wrapping_add(x[i]);
                inclusive[i] = total;
            }
            total
        }
    )*};
}

prefix_sums! { prefix_u8: u8, prefix_i16: i16, prefix_u32: u32, prefix_i64: i64, }

#[differential]
#[check(small)]
fn float_prefix_sum(x: &mut [f32]) -> f32 {
    let mut total = 0.0;
    x.iter_mut().for_each(|v| {
        total += *v;
        *v = total;
    });
    total
}

#[differential]
fn offsets_of_bytes(lengths: &[u8]) -> Vec<u32> {
    let mut end = 0u32;
    let ends = lengths.iter().map(|&length| {
        end += length as u32;
        end
    });
    ends.collect()
}

#[differential]
#[check(small)]
fn ramp(samples: &mut [f64]) {
    let mut ramp = 0.0;
    for s in samples {
        ramp += 2.0;
        *s *= ramp;
    }
}

#[differential]
#[check(any_zero)]
fn drawdown(prices: &[f32], out: &mut [f32], mut peak: f32) -> f32 {
    for (&price, out) in prices.iter().zip(out) {
        if price > peak {
            peak = price;
        }
        *out = peak - price;
    }
    peak
}

#[differential]
fn best_profit_and_running_xor(x: &[i16], parity: &mut [i16]) -> i16 {
    let (mut low, mut best, mut xor) = (i16::MAX, 0i16, 0);
    for i in 0..x.len() {
        low = low.min(x[i]);
        best = best.max(x[i].saturating_sub(low));
        xor ^= x[i];
        parity[i] = xor;
    }
    best
}

#[differential]
fn hold_last_value(src: &[f32], dst: &mut [f32], mut held: f32) -> f32 {
    for k in 0..src.len() {
        if src[k] > 0.0 {
            held = src[k];
        }
        dst[k] = held;
    }
    held
}

#[differential]
fn longest_run(text: &[u8]) -> (u16, u16) {
    let (mut run, mut longest) = (0u16, 0);
    for &byte in text {
        run = if byte & 7 != 0 { run + 1 } else { 0 };
        longest = longest.max(run);
    }
    (run, longest)
}

#[differential]
#[check(small)]
fn sums_of_groups(x: &[f32], #[with(rng.range(0..5) == 0)] starts: &[bool], out: &mut [f32]) {
    let mut total = 0.0;
    for i in 0..x.len() {
        if starts[i] {
            total = 0.0;
        }
        total += x[i];
        out[i] = total;
    }
}

#[differential]
fn commas_outside_quotes(#[with(rng.pick(b"\",ab"))] text: &[u8]) -> (usize, bool) {
    let (mut commas, mut is_quoted) = (0, false);
    for &byte in text {
        if byte == b'"' {
            is_quoted = !is_quoted;
        } else if byte == b',' && !is_quoted {
            commas += 1;
        }
    }
    (commas, is_quoted)
}

#[differential]
fn hysteresis(x: &[i32], on: &mut [bool]) -> bool {
    let mut state = false;
    for (&v, on) in x.iter().zip(on) {
        state = if state { v > -3 } else { v > 3 };
        *on = state;
    }
    state
}

#[differential]
fn ranks(x: &[i32], rank: &mut [usize], #[with(rng.range(0..9))] mut count: usize) -> usize {
    for i in 0..x.len() {
        rank[i] = count;
        if x[i] > 0 {
            count += 1;
        }
    }
    count
}

#[differential]
fn stop_at_a_budget(
    #[with(rng.range(0..8))] costs: &[u32],
    spent: &mut [u32],
    #[with(rng.range(3 * n as u32..=5 * n as u32))] budget: u32,
) -> u32 {
    let mut total = 0;
    for i in 0..costs.len() {
        total += costs[i];
        if total > budget {
            break;
        }
        spent[i] = total;
    }
    total
}

#[differential]
#[check(panics)]
fn totals_into_a_short_slice(x: &[u16], #[len(n - n / 9)] out: &mut [u16]) {
    let mut total = 0u16;
    for i in 0..x.len() {
        total = total.saturating_add(x[i] >> 9);
        out[i] = total;
    }
}

#[differential]
#[check(small, tolerance = 1e-5)]
fn cumulative_weights(#[with(rng.between(-1.0, 1.0) as f32)] x: &[f32], out: &mut [f32]) -> f32 {
    let mut total = 0.0;
    for i in 0..x.len() {
        total += x[i].exp();
        out[i] = total;
    }
    total
}

macro_rules! delta_decoders {
    ($($name:ident: $int:ident, $lag:literal,)*) => {$(
        #[differential]
        fn $name(x: &mut [$int]) {
            for i in $lag..x.len() {
                x[i] = x[i].wrapping_add(x[i - $lag]);
            }
        }
    )*};
}

delta_decoders! {
    delta_u64_by_1: u64, 1, delta_u64_by_2: u64, 2, delta_u32_by_3: u32, 3, delta_u16_by_7: u16, 7,
    delta_u8_by_3: u8, 3, delta_u8_by_4: u8, 4,
}

#[differential]
fn suffix_minimum(x: &mut [i32]) {
    for i in (1..x.len()).rev() {
        x[i - 1] = x[i - 1].min(x[i]);
    }
}

#[differential]
fn fill_gaps(#[with(rng.range(0..3))] x: &mut [u8]) {
    for i in 1..x.len() {
        if x[i] == 0 {
            x[i] = x[i - 1];
        }
    }
}

#[differential]
fn saturating_sum(#[with(rng.range(0..=(150_000 / (n + 600)) as u8))] x: &[u8]) -> u16 {
    x.iter().fold(0u16, |total, &v| total.saturating_add(v as u16))
}

#[differential]
fn polynomial_hash(text: &[u8]) -> u32 {
    text.iter().fold(7u32, |h, &c| h.wrapping_mul(31).wrapping_add(c as u32))
}

#[differential]
fn hash_with_any_factor(x: &[u64], factor: u64, mut h: u64) -> u64 {
    for i in 0..x.len() {
        h = h.wrapping_add(x[i]).wrapping_mul(factor);
    }
    h
}

#[differential]
fn hash_of_each_prefix(x: &[u16], out: &mut [u16]) {
    let mut h = 5381u16;
    for (&c, out) in x.iter().zip(out) {
        h = (h << 5).wrapping_add(h).wrapping_sub(c);
        *out = h;
    }
}

#[differential]
fn leading_digits(
    #[with(if rng.rare() { b' ' } else { rng.range(b'0'..=b'9') })] text: &[u8],
) -> u32 {
    let mut number = 0u32;
    for &c in text {
        if !c.is_ascii_digit() {
            break;
        }
        number = number.wrapping_mul(10).wrapping_add((c - b'0') as u32);
    }
    number
}

#[differential]
fn nibbles_that_count(x: &[u8]) -> u32 {
    let mut word = 0u32;
    for &v in x {
        if v > 9 {
            word = word << 4 | (v & 15) as u32;
        }
    }
    word
}

#[differential]
fn two_sums(data: &[u8], mut a: u32, mut b: u32) -> (u32, u32) {
    for &x in data {
        a = a.wrapping_add(x as u32);
        b = b.wrapping_add(a);
    }
    (a, b)
}

#[differential]
fn two_sums_of_words(data: &[i32]) -> (i32, i32) {
    data.iter().fold((0, 0), |(a, b): (i32, i32), &x| (a.wrapping_add(x), b.wrapping_add(a)))
}

#[differential]
fn adler32(data: &[u8]) -> u32 {
    const MODULUS: u32 = 65521;
    let (mut a, mut b) = (1u32, 0u32);
    for &byte in data {
        a = (a + byte as u32) % MODULUS;
        b = (b + a) % MODULUS;
    }
    b << 16 | a
}

#[differential]
fn fletcher(data: &[u16], #[with(rng.range(1..=65535))] modulus: u32) -> (u32, u32) {
    let (mut a, mut b) = (0u32, 0u32);
    for i in 0..data.len() {
        a = (a + data[i] as u32) % modulus;
        b = (a + b) % modulus;
    }
    (a, b)
}

#[differential]
fn positions_on_a_ring(steps: &[u8], out: &mut [u16]) -> u16 {
    let mut at = 0u16;
    for (&step, out) in steps.iter().zip(out) {
        at = (at + step as u16) % 360;
        *out = at;
    }
    at
}

#[differential]
fn bits_that_move(x: &[i32], valid: u64, start: u8) -> (i32, u64, u8, i16) {
    let (mut total, mut bit, mut ring, mut signed) = (0i32, 1u64, start, i16::MIN);
    for &v in x {
        if valid & bit != 0 || ring & 1 != 0 {
            total = total.wrapping_add(v ^ signed as i32);
        }
        bit <<= 1;
        ring = ring.rotate_left(3);
        signed >>= 2;
    }
    (total, bit, ring, signed)
}

#[differential]
fn the_scan_adapter(x: &[u8], start: u32) -> Vec<u32> {
    let ends = x.iter().scan(start, |end, &length| {
        *end = end.wrapping_add(length as u32);
        Some(*end)
    });
    ends.collect()
}

#[differential]
fn a_scan_with_two_totals_that_ends(
    #[with(rng.range(0..8))] x: &[u32],
    out: &mut [u32],
    #[with(rng.range(3 * n as u32..=5 * n as u32))] budget: u32,
) {
    let step = |(total, greatest): &mut (u32, u32), &v: &u32| {
        (*total, *greatest) = (*total + v, v.max(*greatest));
        (*total <= budget).then_some(*total - *greatest)
    };
    for (rest, out) in x.iter().scan((0, 0), step).zip(out) {
        *out = rest;
    }
}
