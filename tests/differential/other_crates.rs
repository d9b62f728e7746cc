//! `izip!`, `libm` and the functions of `num-traits`, beside the real crates.

use itertools::izip;
use num_traits::{NumCast, ToPrimitive};
use simd_harness::differential;

#[differential]
#[check(iterations = 2 * n)]
fn zipped(out: &mut [u8], #[len(n + 2)] a: &[u8], #[len(n - n % 2)] b: &[u8]) -> usize {
    for (y, &p, q, i) in izip!(out.iter_mut(), a, b.iter().rev(), 0..a.len()) {
        *y = p.wrapping_sub(*q) ^ i as u8;
    }
    itertools::izip!(a, b).filter(|(p, q)| p < q).count()
}

#[differential]
#[check(any_zero)]
fn exact_functions(x: &mut [f32], y: &[f32]) {
    for (v, &w) in x.iter_mut().zip(y) {
        let root = libm::sqrtf(libm::fabsf(*v));
        let whole = libm::fmaf(libm::floorf(w), 0.5, libm::roundf(*v));
        *v = libm::fmaxf(libm::copysignf(root, w), whole);
    }
}

#[differential]
#[check(tolerance = 1e-14)]
fn approximate_functions(#[with(rng.between(0.1, 4.0))] x: &mut [f64]) {
    for v in x {
        *v = libm::log(*v) + libm::exp(*v);
    }
}

/// Those beside the ends of `i32` and `u8`, and those that no integer holds.
const EDGES: [f32; 7] =
    [-2147483648.0, -2147483904.0, -1.0, 256.0, 2147483648.0, f32::NAN, f32::INFINITY];

#[differential]
#[check(panics)]
fn float_to_byte(
    #[with(if rng.rare() { rng.pick(&EDGES) } else { rng.between(-0.99, 255.99) as f32 })]
    x: &[f32],
    out: &mut [u8],
) {
    for (y, v) in out.iter_mut().zip(x) {
        *y = v.to_u8().unwrap();
    }
}

#[differential]
#[check(panics)]
fn float_to_signed(
    #[with(if rng.rare() { rng.pick(&EDGES) } else { rng.small() })] x: &[f32],
    out: &mut [i32],
) {
    for (y, &v) in out.iter_mut().zip(x) {
        *y = NumCast::from(v).expect("a value that fits");
    }
}

#[differential]
#[check(panics)]
fn integer_to_narrower(
    #[with(if rng.rare() { rng.pick(&[-1, 65536]) } else { rng.range(0..65536) })] x: &[i32],
    out: &mut [u16],
) {
    for (y, v) in out.iter_mut().zip(x) {
        *y = v.to_u16().unwrap();
    }
}

#[differential]
fn free_functions(x: &mut [f32]) {
    for v in x {
        *v = num_traits::clamp(*v, num_traits::zero(), num_traits::one());
    }
}
