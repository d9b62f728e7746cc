//! Each lane operation on each type that has it.

use simd_harness::differential;

macro_rules! integer_tests {
    ($($module:ident: $int:ident $unsigned:ident,)*) => {$(
        mod $module {
            use super::*;

            #[differential]
            fn arithmetic(a: &[$int], b: &[$int], w: &mut [$int], x: &mut [$int], y: &mut [$int], z: &mut [$unsigned]) {
                for i in 0..a.len() {
                    let (a, b) = (a[i], b[i]);
                    w[i] = a.wrapping_mul(b).wrapping_sub(a).wrapping_add(b.wrapping_neg());
                    x[i] = a.saturating_add(b) ^ a.saturating_sub(b).wrapping_mul(3) ^ a.saturating_mul(b);
                    y[i] = a.min(b) ^ (a.max(b) >> 1) ^ a.clamp(3, 100) ^ b.wrapping_pow(3);
                    z[i] = a.abs_diff(b);
                }
            }

            #[differential]
            fn bits(a: &[$int], b: &[$int], x: &mut [$int], y: &mut [$int], z: &mut [$int], k: u32) {
                for i in 0..a.len() {
                    let (a, amount) = (a[i], b[i] as u32);
                    x[i] = a.wrapping_shl(amount) ^ a.wrapping_shr(amount) ^ (a << 3 | !b[i] & a >> 5);
                    y[i] = a.rotate_left(amount) ^ a.rotate_right(3) ^ a.wrapping_shr(k);
                    z[i] = (a.count_ones() + 2 * a.leading_zeros()) as $int;
                }
            }

            #[differential]
            fn division(a: &[$int], #[with(rng.any::<$int>() | 2)] b: &[$int], x: &mut [$int], y: &mut [$int]) {
                for i in 0..a.len() {
                    x[i] = a[i].wrapping_div(b[i]) ^ (a[i] % 10);
                    y[i] = a[i].wrapping_rem(b[i]) ^ (a[i] / 7) ^ (a[i] / 4);
                }
            }

            comparison_test!($int);
        }
    )*};
}

macro_rules! comparison_test {
    ($ty:ty) => {
        #[differential]
        fn comparisons(a: &[$ty], b: &[$ty], flags: &mut [u8]) {
            for ((a, b), flags) in a.iter().zip(b).zip(flags) {
                *flags = (a == b) as u8
                    | ((a != b) as u8) << 1
                    | ((a < b) as u8) << 2
                    | ((a <= b) as u8) << 3
                    | ((a > b) as u8) << 4
                    | ((a >= b) as u8) << 5;
            }
        }
    };
}

integer_tests! {
    on_u8: u8 u8, on_u16: u16 u16, on_u32: u32 u32, on_u64: u64 u64,
    on_i8: i8 u8, on_i16: i16 u16, on_i32: i32 u32, on_i64: i64 u64,
}

macro_rules! float_tests {
    ($($module:ident: $float:ident $bits:ident,)*) => {$(
        mod $module {
            use super::*;

            #[differential]
            fn arithmetic(a: &[$float], b: &[$float], w: &mut [$float], x: &mut [$float], y: &mut [$float], z: &mut [$float]) {
                for i in 0..a.len() {
                    w[i] = (a[i] + b[i]) * -a[i] - b[i] / 3.0;
                    x[i] = a[i].mul_add(b[i], x[i]);
                    y[i] = a[i].abs().sqrt().copysign(if b[i] < 0.0 { -1.0 } else { 1.0 });
                    z[i] = a[i].recip() * b[i].signum();
                }
            }

            #[differential]
            fn rounding(a: &[$float], v: &mut [$float], w: &mut [$float], x: &mut [$float], y: &mut [$float], z: &mut [$float]) {
                for (i, a) in a.iter().enumerate() {
                    v[i] = a.floor();
                    w[i] = a.ceil();
                    x[i] = a.round();
                    y[i] = a.round_ties_even();
                    z[i] = a.trunc();
                }
            }

            #[differential]
            #[check(any_zero)]
            fn extremes(a: &[$float], b: &[$float], x: &mut [$float], y: &mut [$float], z: &mut [$float]) {
                for i in 0..a.len() {
                    x[i] = a[i].min(b[i]);
                    y[i] = $float::max(a[i], b[i]);
                    z[i] = a[i].clamp(-1.0, 2.5);
                }
            }

            #[differential]
            fn classes_and_bits(a: &[$float], class: &mut [u8], mantissa: &mut [$float]) {
                for i in 0..a.len() {
                    class[i] = u8::from(a[i].is_nan()) + 2 * u8::from(a[i].is_finite()) + 4 * u8::from(a[i].is_infinite());
                    let fraction: $bits = a[i].to_bits() & ((1 << ($float::MANTISSA_DIGITS - 1)) - 1);
                    mantissa[i] = $float::from_bits(fraction | (1.0 as $float).to_bits());
                }
            }

            #[differential]
            #[check(small)]
            fn integer_powers(a: &[$float], x: &mut [$float]) {
                for (x, a) in x.iter_mut().zip(a) {
                    *x = a.powi(2) + a.powi(5) - a.powi(0);
                }
            }

            comparison_test!($float);
        }
    )*};
}

float_tests! { on_f32: f32 u32, on_f64: f64 u64, }

#[differential]
fn plain_integer_operators(a: &[i32], b: &[i32], x: &mut [i32]) {
    for i in 0..a.len() {
        x[i] = -a[i] * b[i] + a[i].abs() - b[i].signum() + a[i].pow(2);
    }
}

#[differential]
fn compound_assignments(x: &mut [u32], #[with(rng.range(1..9))] k: &[u32]) {
    for (x, &k) in x.iter_mut().zip(k) {
        *x >>= k;
        *x /= k;
        *x %= 1000;
        *x *= k;
        *x += k;
        *x -= 1;
        *x <<= k;
        *x |= k;
        *x &= 0xff_fff7;
        *x ^= k;
    }
}

#[differential]
fn pointer_sized(x: &mut [usize], y: &[isize]) {
    for (x, &y) in x.iter_mut().zip(y) {
        *x = (*x / 3).wrapping_add((y >> 2).unsigned_abs());
    }
}

#[differential]
fn invariant_divisor(x: &mut [i32], #[with(rng.any::<i32>() | 2)] d: i32) {
    for x in x {
        *x = x.wrapping_div(d);
    }
}

#[differential]
fn booleans(a: &[bool], b: &[bool], x: &[f32], out: &mut [bool], invert: bool) {
    for i in 0..a.len() {
        out[i] = (a[i] && !b[i] || x[i] > 0.0) ^ invert ^ (a[i] == b[i]) & (out[i] | b[i]);
    }
}

#[differential]
fn ascii_classes(#[with(rng.range(0..=255))] text: &[u8], classes: &mut [u16]) {
    for (b, class) in text.iter().zip(classes) {
        *class = b.is_ascii_alphabetic() as u16
            | (b.is_ascii_alphanumeric() as u16) << 1
            | (b.is_ascii_control() as u16) << 2
            | (b.is_ascii_digit() as u16) << 3
            | (b.is_ascii_graphic() as u16) << 4
            | (b.is_ascii_hexdigit() as u16) << 5
            | (b.is_ascii_lowercase() as u16) << 6
            | (b.is_ascii_punctuation() as u16) << 7
            | (b.is_ascii_uppercase() as u16) << 8
            | (b.is_ascii_whitespace() as u16) << 9;
    }
}

#[differential]
fn ascii_case(#[with(rng.range(0..=255))] text: &mut [u8]) {
    for b in text {
        *b = if *b < b'a' { b.to_ascii_lowercase() } else { b.to_ascii_uppercase() };
    }
}

#[differential]
fn named_constants(x: &mut [f32], y: &mut [i16]) {
    for (x, y) in x.iter_mut().zip(y) {
        *x = (*x * std::f32::consts::PI).min(f32::MAX) + f32::EPSILON;
        *y = std::cmp::max(*y, i16::MIN + 1);
    }
}

#[differential]
#[check(panics, iterations = 2 * n)]
fn bit_positions(
    #[with(if n < 60 { rng.any() } else { rng.range(1..30000) })] x: &mut [i16],
    pixels: &mut [[u64; 3]],
) {
    for v in x {
        *v = v.reverse_bits() ^ (v.ilog2() + 32 * v.trailing_ones()) as i16;
    }
    for pixel in pixels {
        pixel.reverse();
        pixel[0] = pixel[0].reverse_bits();
    }
}

/// Only the dividend must fit a float.
#[differential(neon, sve, avx2)]
#[check(iterations = 2 * n)]
fn divisors_wider_than_the_dividend(
    xs: &mut [u32],
    bytes: &mut [i8],
    #[with(rng.any::<i64>() | 1)] modulus: i64,
    #[with(rng.any::<i64>() >> (i % 64) | 1)] divisors: &[i64],
) {
    for x in xs.iter_mut() {
        *x = (*x as i64 % modulus) as u32;
    }
    for (x, &divisor) in bytes.iter_mut().zip(divisors) {
        *x = (*x as i64 / divisor) as i8;
    }
}
