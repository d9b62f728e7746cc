//! Items that a loop's body or a helper declares for itself.

use simd_harness::differential;

#[differential]
fn in_the_body(x: &mut [u32]) {
    for v in x {
        use std::cmp::min;
        static STEPS: [u32; 4] = [3, 1, 4, 15];
        type Half = u16;
        *v = min(*v as Half as u32, *v >> 16) + STEPS[*v as usize & 3];
    }
}

const DIGITS: [u8; 20] = [1; 20];
static WEIGHTS: [u8; 4] = [2; 4];

fn digit(v: u8) -> u8 {
    const DIGITS: [u8; 20] =
        [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71];
    static WEIGHTS: [u8; 4] = [9, 8, 7, 6];
    DIGITS[v as usize] + WEIGHTS[v as usize & 3]
}

#[differential]
#[check(panics)]
fn tables_of_a_helper(#[with(if rng.rare() { 20 } else { rng.range(0..20) })] x: &mut [u8]) {
    for v in x {
        *v = digit(*v) + DIGITS[*v as usize & 15] + WEIGHTS[*v as usize & 3];
    }
}

macro_rules! signed {
    (-$x:expr) => {
        $x.wrapping_neg()
    };
    (+$x:expr) => {
        $x
    };
}

fn folded(pixel: [i32; 3]) -> i32 {
    pixel.into_iter().reduce(|a, b| signed!(-a) ^ signed!(+b)).unwrap()
}

#[differential]
fn array_reduced_in_a_helper(pixels: &[[i32; 3]], out: &mut [i32]) {
    for (y, &pixel) in out.iter_mut().zip(pixels) {
        *y = folded(pixel);
    }
}
