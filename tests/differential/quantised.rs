//! Integer idioms reach their instructions from plain Rust, and their near misses do not.

use simd_core::scalar::*;
use simd_harness::differential;

#[differential(neon, dotprod, sve, avx2)]
#[check(
    variants(neon, dotprod, sve, avx2),
    executes(neon = "smull v", dotprod = "sdot v", sve = "sdot z")
)]
fn signed_dot(a: &[i8], b: &[i8]) -> i32 {
    a.iter().zip(b).map(|(&x, &y)| i32::from(x) * i32::from(y)).sum()
}

#[differential(neon, dotprod, sve, avx2)]
#[check(executes(dotprod = "udot v", sve = "udot z"))]
fn squared_distance(a: &[u8], b: &[u8]) -> u64 {
    let mut total = 0;
    for i in 0..a.len() {
        let difference = a[i] as i32 - b[i] as i32;
        total += (difference * difference) as u64;
    }
    total
}

#[differential(neon, i8mm, sve, avx2)]
#[check(variants(i8mm), executes(i8mm = "usdot v"))]
fn mixed_dot(weights: &[i8], pixels: &[u8]) -> i32 {
    weights.iter().zip(pixels).fold(0, |sum, (&w, &p)| sum + (w as i16 * p as i16) as i32)
}

#[differential(neon, dotprod, sve, avx2)]
#[check(executes(dotprod = "sdot v", sve = "sdot z"))]
fn nibble_dot(packed: &[u8], low: &[i8], high: &[i8]) -> i32 {
    let mut sum = 0;
    for i in 0..packed.len() {
        let (x, y) = ((packed[i] & 15) as i32 - 8, (packed[i] >> 4) as i32 - 8);
        sum += x * low[i] as i32 + y * high[i] as i32;
    }
    sum
}

#[differential(neon, sve, avx2)]
#[check(executes(sve = "sdot z"))]
fn wide_dot(a: &[i16], b: &[i16]) -> i64 {
    a.iter().zip(b).map(|(&x, &y)| x as i64 * y as i64).sum()
}

/// The product wraps before it widens.
#[differential(neon, sve, avx2)]
#[check(executes(sve = "mul z"))]
fn wrapped_products(a: &[i8], b: &[i8]) -> i32 {
    a.iter().zip(b).map(|(&x, &y)| x.wrapping_mul(y) as i32).sum()
}

#[differential(neon, sve, avx2)]
#[check(executes(neon = "uab", sve = "uabd z"))]
fn absolute_differences(a: &[u8], b: &[u8]) -> u32 {
    a.iter().zip(b).map(|(&x, &y)| if x > y { x - y } else { y - x } as u32).sum()
}

#[differential(neon, sve, sve2, avx2)]
#[check(executes(neon = "urhadd v", neon = "uqadd v", sve2 = "urhadd z", sve2 = "uqadd z"))]
fn average_and_brighten(out: &mut [u8], a: &[u8], b: &[u8], light: u8) {
    for i in 0..out.len() {
        let average = (1 + a[i] as u32 + b[i] as u32) >> 1;
        out[i] = (average + light as u32).min(255) as u8;
    }
}

#[differential(neon, sve, avx2)]
#[check(executes(sve = "smulh z"))]
fn high_product(samples: &mut [i16], gain: i16) {
    for sample in samples {
        *sample = ((*sample as i32 * gain as i32) >> 16) as i16;
    }
}

#[differential(neon, sve, sve2, avx2)]
#[check(executes(neon = "sqxtun v", sve2 = "sqxtunb z"))]
fn clamp_with_ifs(out: &mut [u8], wide: &[i16]) {
    for (y, &x) in out.iter_mut().zip(wide) {
        *y = if x > 255 {
            255
        } else if x < 0 {
            0
        } else {
            x as u8
        };
    }
}

/// Negative numbers wrap.
#[differential(neon, sve, sve2, avx2)]
#[check(avoids(neon = "sqxt", neon = "uqxt", sve2 = "sqxt", sve2 = "uqxt"))]
fn half_a_clamp(out: &mut [u8], wide: &[i16]) {
    for (y, &x) in out.iter_mut().zip(wide) {
        *y = x.min(255) as u8;
    }
}

#[differential(neon, sve, sve2, sme2, avx2)]
#[check(executes(neon = "uqxtn v", sve2 = "uqxtnb z", sme2 = "uqcvt z"))]
fn saturate_words_to_halves(out: &mut [u16], wide: &[u32]) {
    for (y, &x) in out.iter_mut().zip(wide) {
        *y = x.min(65535) as u16;
    }
}

#[differential(neon, sve, sve2, sme2, avx2)]
#[check(executes(sme2 = "uqcvt z"))]
fn saturate_by_four(bytes: &mut [u8], words: &[u32], halves: &mut [u16], doubles: &[u64]) {
    for i in 0..bytes.len() {
        bytes[i] = narrow_u32_to_u8(words[i]);
        halves[i] = doubles[i].clamp(0, 0xffff) as u16;
    }
}

#[differential(neon, sve, sve2, sme2, avx2)]
#[check(executes(neon = "uqrshrn v", sve2 = "uqrshrnb z", sme2 = "uqrshr z"))]
fn round_words_to_halves(out: &mut [u16], wide: &[u32]) {
    for (y, &x) in out.iter_mut().zip(wide) {
        *y = ((u64::from(x) + 128) >> 8).min(65535) as u16;
    }
}

#[differential(neon, sve, sme2, avx2)]
#[check(executes(sme2 = "uqrshr z"))]
fn round_words_to_bytes(out: &mut [u8], wide: &[u32]) {
    for (y, &x) in out.iter_mut().zip(wide) {
        *y = round_narrow_u32_to_u8(x, 20);
    }
}

#[differential(neon, sve, sme2, avx2)]
#[check(executes(sme2 = "uqrshr z"))]
fn round_doubles_to_halves(out: &mut [u16], wide: &[u64]) {
    for (y, &x) in out.iter_mut().zip(wide) {
        *y = (x.saturating_add(1 << 39) >> 40).min(65535) as u16;
    }
}

/// At `u32::MAX` the bias wraps, which a rounding shift does not.
#[differential(neon, sve, sve2, sme2, avx2)]
#[check(avoids(neon = "uqrshr", neon = "urshr", sve2 = "uqrshr", sme2 = "uqrshr"))]
fn wrapping_bias(out: &mut [u16], wide: &[u32]) {
    for (y, &x) in out.iter_mut().zip(wide) {
        *y = (x.wrapping_add(128) >> 8).min(65535) as u16;
    }
}

#[differential(neon, sve, sme2, avx2)]
#[check(executes(sme2 = "uqcvtn z"))]
fn saturate_and_interleave(out: &mut [[u8; 4]], r: &[u32], g: &[u32], b: &[u32], a: &[u32]) {
    for i in 0..out.len() {
        out[i][0] = r[i].min(255) as u8;
        out[i][1] = g[i].min(255) as u8;
        out[i][2] = b[i].min(255) as u8;
        out[i][3] = a[i].min(255) as u8;
    }
}

#[differential(neon, sve, sme2, avx2)]
#[check(executes(sme2 = "uqrshrn z"))]
fn round_and_interleave(out: &mut [[u8; 4]], r: &[u32], g: &[u32], b: &[u32], a: &[u32]) {
    for i in 0..out.len() {
        out[i][0] = round_narrow_u32_to_u8(r[i], 8);
        out[i][1] = round_narrow_u32_to_u8(g[i], 8);
        out[i][2] = round_narrow_u32_to_u8(b[i], 8);
        out[i][3] = round_narrow_u32_to_u8(a[i], 8);
    }
}

#[differential(neon, sve, avx2)]
fn helpers(out: &mut [i16], a: &[i32], b: &[i16], #[with(rng.range(0..35))] shift: u32) {
    for i in 0..out.len() {
        let scaled = round_narrow_i32_to_i16(mul_high_i32(a[i], 0x5a82_799a), shift);
        out[i] = rounding_average_i16(scaled, b[i]);
    }
}

#[differential(neon, sve, avx2)]
#[check(avoids(sve = "udiv z", sve = "sdiv z", sve = "fdiv z"))]
fn blend(out: &mut [u8], source: &[u8], alpha: &[u8]) {
    for i in 0..out.len() {
        let a = alpha[i] as u32;
        out[i] = ((source[i] as u32 * a + out[i] as u32 * (255 - a) + 127) / 255) as u8;
    }
}

#[differential(neon, sve, avx2)]
fn divisions(out: &mut [i32], a: &[i32], b: &[u8], #[with(rng.range(1..1000))] divisor: i32) {
    for i in 0..out.len() {
        let small = (a[i] as u16).checked_div(b[i] as u16).unwrap_or(0) as i32;
        out[i] = (a[i] / 7) ^ (a[i] % -16) ^ (a[i] % divisor) ^ small;
    }
}

#[differential(neon, sve, avx2)]
fn quantise(signed: &mut [i8], unsigned: &mut [u8], values: &[f32]) {
    for i in 0..values.len() {
        signed[i] = values[i].round().clamp(-127.0, 127.0) as i8;
        unsigned[i] = values[i].clamp(0.0, 255.0).round() as u8;
    }
}

#[differential(neon, sve, sve2, avx2)]
#[check(iterations = 3 * n, executes(neon = "sqrdmulh v", neon = "uhadd v", neon = "fcvtas v"))]
#[check(executes(sve2 = "sqrdmulh z", sve2 = "uhadd z"))]
fn one_instruction_on_arm(
    a: &mut [i16],
    b: &[i16],
    c: &mut [u8],
    d: &[u8],
    x: &[f32],
    y: &mut [i32],
) {
    for (a, &b) in a.iter_mut().zip(b) {
        *a = ((*a as i32 * b as i32 + (1 << 14)) >> 15).clamp(-32768, 32767) as i16;
    }
    for (c, &d) in c.iter_mut().zip(d) {
        *c = ((*c as u16 + d as u16) / 2) as u8;
    }
    for (y, x) in y.iter_mut().zip(x) {
        *y = x.round() as i32;
    }
}

#[differential(neon, i8mm, sve, avx2)]
#[check(avoids(i8mm = "usdot", i8mm = "sdot"))]
fn a_clamped_product_is_no_dot_product(a: &[u8], b: &[i8]) -> i32 {
    a.iter().zip(b).map(|(&x, &y)| (x as i32 * y as i32).max(-999) * 70_001 % 3).sum()
}
