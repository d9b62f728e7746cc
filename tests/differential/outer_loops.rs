//! Nests whose lanes run across the outer loop. Each sum keeps its order, but may fuse its products.
#![allow(clippy::needless_range_loop, reason = "as users write them")]

use simd_harness::differential;

fn taps(n: usize) -> usize {
    n % 6
}

#[differential]
#[check(small)]
fn fir(
    out: &mut [f32],
    #[len((n + taps(n)).saturating_sub(1))] x: &[f32],
    #[len(taps(n))] h: &[f32],
) {
    for i in 0..out.len() {
        let mut sum = 0.0;
        for t in 0..h.len() {
            sum += x[i + t] * h[t];
        }
        out[i] = sum;
    }
}

#[differential(strict)]
fn strict_fir_by_windows(
    out: &mut [f32],
    #[len(n + taps(n))] x: &[f32],
    #[len(taps(n) + 1)] h: &[f32],
) {
    for (y, window) in out.iter_mut().zip(x.windows(h.len())) {
        *y = window.iter().zip(h).map(|(x, h)| x * h).sum();
    }
}

#[differential]
fn convolution(out: &mut [i32], #[len(n + taps(n))] x: &[i16], #[len(taps(n))] h: &[i8]) {
    for i in 0..out.len() {
        let mut sum = 0;
        for (t, &tap) in h.iter().enumerate() {
            sum += i32::from(x[i + h.len() - t]) * i32::from(tap);
        }
        out[i] = sum >> 4;
    }
}

#[differential]
#[check(small, panics)]
fn fir_past_the_end(out: &mut [f32], #[len(n + 2)] x: &[f32], #[len(taps(n))] h: &[f32]) {
    for i in 0..out.len() {
        let mut sum = 0.0;
        for t in 0..h.len() {
            sum += x[i + t] * h[t];
        }
        out[i] = sum;
    }
}

#[differential]
#[check(small, iterations = 2 * n)]
fn convolution_2d(
    #[len(2 * n)] out: &mut [f32],
    #[len(4 * (n + 2))] image: &[f32],
    #[len(9)] weights: &[f32],
    #[with(1 + n % 3)] side: usize,
) {
    let width = out.len() / 2;
    for y in 0..2 {
        for x in 0..width {
            let mut sum = 0.0;
            for dy in 0..side {
                for dx in 0..side {
                    sum += image[(y + dy) * (width + 2) + x + dx] * weights[dy * side + dx];
                }
            }
            out[y * width + x] = sum;
        }
    }
}

#[differential]
fn column_sums(out: &mut [u32], #[len(n * taps(n))] table: &[u8], #[with(taps(n))] rows: usize) {
    let width = out.len();
    for j in 0..width {
        let mut sum = 0;
        for i in 0..rows {
            sum += u32::from(table[i * width + j]);
        }
        out[j] = sum;
    }
}

#[differential]
fn horner(out: &mut [f64], xs: &[f64], #[len(taps(n))] coefficients: &[f64]) {
    for (y, &x) in out.iter_mut().zip(xs) {
        *y = coefficients.iter().rev().fold(0.0, |sum, &c| sum * x + c);
    }
}

#[differential]
fn mandelbrot(
    out: &mut [u32],
    #[with(rng.between(-2.0, 1.0) as f32)] reals: &[f32],
    #[with(rng.between(-1.0, 1.0) as f32)] imaginary: f32,
    #[with(rng.range(0..12))] limit: u32,
) {
    for (count, &real) in out.iter_mut().zip(reals) {
        let (mut x, mut y, mut steps) = (0.0_f32, 0.0_f32, 0);
        while steps < limit && x * x + y * y <= 4.0 {
            (x, y) = (x * x - y * y + real, 2.0 * x * y + imaginary);
            steps += 1;
        }
        *count = steps;
    }
}

#[differential]
fn loop_with_a_break(out: &mut [u16], xs: &[u16]) {
    for (y, &x) in out.iter_mut().zip(xs) {
        let (mut rest, mut digits) = (x, 1);
        loop {
            rest /= 10;
            if rest == 0 {
                break;
            }
            digits += 1;
        }
        *y = digits;
    }
}

#[differential]
fn return_from_the_loop_of_a_helper(shades: &mut [u32], points: &[f32], y: f32) {
    fn escape_time(x: f32, y: f32, limit: u32) -> Option<u32> {
        let (mut re, mut im) = (0.0, 0.0);
        for i in 0..limit {
            if re * re + im * im > 4.0 {
                return Some(i);
            }
            (re, im) = (re * re - im * im + x, 2.0 * re * im + y);
        }
        None
    }

    for (shade, &x) in shades.iter_mut().zip(points) {
        *shade = match escape_time(x / 64.0, y / 64.0, 20) {
            None => 0,
            Some(rounds) => 255 - rounds,
        };
    }
}

#[differential]
fn inner_loops_that_give_values(x: &mut [u16]) {
    'next: for v in x {
        let (mut rest, leading);
        rest = *v;
        loop {
            if rest < 10 {
                leading = rest;
                break;
            } else if rest % 7 == 0 {
                continue 'next;
            }
            rest /= 10;
        }
        let mut bits = 0;
        *v = loop {
            if leading >> bits == 0 {
                break bits;
            }
            bits += 1;
        };
    }
}

#[differential]
#[check(small)]
fn stride_that_is_usually_one(
    out: &mut [f32],
    #[len(2 * n + 3)] x: &[f32],
    #[len(3)] taps: &[f32],
    #[with(if n == 40 { 2 } else { 1 })] stride: usize,
) {
    for i in 0..out.len() {
        let mut most = f32::MIN;
        for t in 0..taps.len() {
            most = most.max(x[stride * i + t] + taps[t] + 0.25);
        }
        out[i] = most;
    }
}

/// `(1 + 2⁻¹²)² − 1` keeps its last term only if the product is not rounded.
#[test]
fn a_filter_fuses_its_products_unless_it_is_strict() {
    use simd_core::{Target, vectorize, with_target};

    macro_rules! filter {
        ($name:ident $(, $option:ident)?) => {
            #[vectorize($($option)?)]
            fn $name(out: &mut [f32], x: &[f32], h: &[f32]) {
                for i in 0..out.len() {
                    let mut sum = -1.0;
                    for t in 0..h.len() {
                        sum += x[i + t] * h[t];
                    }
                    out[i] = sum;
                }
            }
        };
    }
    filter!(relaxed);
    filter!(exact, strict);

    let factor = 1.0 + 0.5f32.powi(12);
    for target in Target::available().skip(1) {
        let mut out = [0.0; 256];
        with_target(target, || relaxed(&mut out, &[factor; 256], &[factor]));
        assert_eq!(out, [factor.mul_add(factor, -1.0); 256], "{target}");
        with_target(target, || exact(&mut out, &[factor; 256], &[factor]));
        assert_eq!(out, [factor * factor - 1.0; 256], "{target}");
    }
}
