//! Closures and functions that a loop calls.

use simd_harness::differential;

#[differential]
fn local_closure(x: &mut [f32], low: f32, high: f32) {
    let span = high - low;
    let mix = |t: f32| low + span * t;
    let square = |t| t * t;
    for v in x {
        *v = mix(square(*v)) - mix(0.5);
    }
}

#[differential]
fn closure_that_indexes(#[len(n + 1)] x: &[u8], y: &mut [i16]) {
    let at = |i: usize| i16::from(x[i]);
    for i in 0..y.len() {
        y[i] = at(i + 1) - at(i);
    }
}

#[differential]
fn named_closure_in_a_chain(text: &[u8]) -> usize {
    let is_small = |b: &&u8| **b < 4;
    text.iter().filter(is_small).count()
}

#[differential]
fn local_functions(a: &[u8], b: &[u8], c: &[u8], out: &mut [u8]) {
    fn paeth(a: u8, b: u8, c: u8) -> u8 {
        let p = a as i16 + b as i16 - c as i16;
        let (pa, pb, pc) = (distance(p, a), distance(p, b), distance(p, c));
        if pa <= pb && pa <= pc {
            return a;
        }
        if pb <= pc { b } else { c }
    }

    for i in 0..out.len() {
        out[i] = paeth(a[i], b[i], c[i]);
    }

    fn distance(p: i16, to: u8) -> i16 {
        (p - i16::from(to)).abs()
    }
}

#[differential]
fn helper_with_tuples_and_references(a: &mut [i32], b: &mut [i32]) {
    fn sorted(a: i32, b: i32) -> (i32, i32) {
        if a < b { (a, b) } else { (b, a) }
    }
    fn halve(v: &mut i32) {
        *v /= 2;
    }

    for (a, b) in a.iter_mut().zip(b) {
        (*a, *b) = sorted(*a, *b);
        halve(a);
    }
}

mod colour {
    const KNEE: f32 = 0.5;

    #[simd_core::lanewise]
    pub fn compress(v: f32) -> f32 {
        if v < KNEE { v } else { KNEE + soften(v - KNEE) }
    }

    #[simd_core::lanewise]
    fn soften(excess: f32) -> f32 {
        excess / (1.0 + excess)
    }

    #[simd_core::lanewise]
    pub fn div255(v: u16) -> u8 {
        ((v as u32 + 128 + ((v as u32 + 128) >> 8)) >> 8) as u8
    }

    #[simd_core::lanewise]
    pub fn ratio(a: u32, b: u32) -> u32 {
        a / b
    }
}

use colour::div255 as normalise;

#[differential]
fn lanewise_with_private_items(x: &mut [f32]) {
    for v in x {
        *v = colour::compress(*v);
    }
}

#[differential]
fn lanewise_renamed_and_as_a_path(x: &[u16]) -> Vec<u8> {
    x.iter().copied().map(normalise).collect()
}

#[differential]
#[check(panics)]
fn lanewise_that_panics(x: &mut [u32], #[with(if rng.rare() { 0 } else { 3 })] d: &[u32]) {
    for (x, &d) in x.iter_mut().zip(d) {
        *x = crate::helpers::colour::ratio(*x, d);
    }
}

#[differential]
mod helpers_with_constants_whose_types_do_not_show {
    const BITS: u8 = 12;

    #[lanewise]
    fn fixed(x: f32) -> i32 {
        (x * (1 << BITS) as f32 + 0.5) as i32
    }

    #[lanewise]
    fn scale(v: u8) -> u8 {
        ((i32::from(v) * fixed(1.402) + BITS as i32) >> BITS).min(255) as u8
    }

    #[vectorize]
    fn call(x: &mut [u8]) {
        x.iter_mut().for_each(|v| *v = scale(*v));
    }
}
