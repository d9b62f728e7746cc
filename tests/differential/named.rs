//! Options, and operations that go by a name.

use simd_harness::differential;

macro_rules! stirred {
    ($value:expr, $bits:expr) => {{
        let t = $value;
        t ^ t.rotate_left($bits)
    }};
}

#[differential(best_effort)]
fn best_effort(a: &mut [u32], b: &mut [u32]) {
    for v in a.iter_mut() {
        *v ^= 5;
    }
    for v in b {
        *v = std::hint::black_box(*v) / 2;
    }
}

#[differential(best_effort)]
fn best_effort_beside_another_collection(x: &[u8]) -> [u32; 2] {
    let queue = std::collections::VecDeque::from([1u32, 2]);
    [x.iter().map(|&v| u32::from(v)).sum(), queue.iter().sum()]
}

#[differential]
fn macros_of_the_function(#[len(2 * n)] x: &mut [i32], gain: i32) {
    macro_rules! at {
        ($i:expr, $field:literal) => {
            x[2 * $i + $field]
        };
    }
    macro_rules! mix {
        (low $a:ident $op:tt $b:expr) => {{
            let half = $a >> 1;
            half $op ($b & gain)
        }};
        (swap $a:expr, $b:expr) => {
            let first = $a;
            $a = $b;
            $b = first;
        };
    }
    for i in 1..x.len() / 2 + 1 {
        let v = at!(i - 1, 0);
        at!(i - 1, 0) = mix!(low v ^ v | 3);
        mix!(swap at!(i - 1, 0), at!(i - 1, 1));
    }
}

#[differential]
mod scalar_inner_loop {
    #[vectorize]
    fn run(gains: &mut [f32], #[len(12)] cells: &mut [u8]) {
        for gain in gains {
            *gain *= 2.0;
        }
        for row in cells.chunks_mut(4) {
            #[scalar]
            for cell in row {
                *cell = std::hint::black_box(*cell) / 2;
            }
        }
    }
}

#[differential]
#[check(iterations = 3 * n)]
mod from_a_generic_type {
    #[vectorize(types(T = [u8, i16]))]
    fn totals<T: Copy>(x: &[T]) -> (i64, i64, usize)
    where
        i64: From<T>,
        i8: TryFrom<T>,
    {
        let fit = x.iter().filter(|&&v| i8::try_from(v).is_ok()).count();
        (x.iter().map(|&v| i64::from(v)).sum(), x.iter().copied().map(i64::from).sum(), fit)
    }

    fn run(x: &[i16]) -> (i64, i64, usize) {
        totals(x)
    }
}

pub trait Pixel: Copy {
    fn widen(self) -> i32;
    fn cast_from(wide: i32) -> Self;
    #[cfg_attr(not(debug_assertions), allow(dead_code, reason = "its test needs the check"))]
    fn saturate_from(wide: i32) -> Self;
}

macro_rules! pixels {
    ($($pixel:ty)*) => {$(
        impl Pixel for $pixel {
            fn widen(self) -> i32 {
                self.into()
            }

            fn cast_from(wide: i32) -> Self {
                wide as Self
            }

            fn saturate_from(wide: i32) -> Self {
                wide.clamp(0, Self::MAX.into()) as Self
            }
        }
    )*};
}

pixels!(u8 u16);

#[differential]
#[check(iterations = 2 * n)]
mod casts {
    #[vectorize(types(T = [u8, u16]), casts(widen, cast_from))]
    fn blend<T: Pixel>(a: &mut [T], b: &[T]) -> u32 {
        for (x, y) in a.iter_mut().zip(b) {
            *x = T::cast_from(3i32 * x.widen() + Pixel::widen(*y));
        }
        a.iter().zip(b).map(|(x, y)| (x.widen() - y.widen()).unsigned_abs()).sum()
    }

    fn run(a: &mut [u16], b: &[u16]) -> u32 {
        blend(a, b)
    }
}

#[test]
#[cfg(debug_assertions)]
#[should_panic = "`casts(…)` lists `saturate_from`, but it turns -1 into 0, and `as` into 255"]
fn a_false_word_is_found() {
    #[simd_core::vectorize(types(T = [u8]), casts(saturate_from))]
    fn narrow<T: Pixel>(wide: &[i32], out: &mut [T]) {
        for (y, &x) in out.iter_mut().zip(wide) {
            *y = T::saturate_from(x);
        }
    }
    super::on_each_target(|_| narrow(&[0; 64], &mut [0u8; 64]));
}

#[differential]
#[check(small, iterations = 2 * n)]
fn operators_as_paths(x: &[u32]) -> (u32, u32) {
    use std::ops::BitXor;
    (x.iter().copied().fold(0, std::ops::Add::add), x.iter().fold(1, u32::bitxor))
}

#[differential]
#[check(small)]
fn operators_as_methods(x: &[f32], y: &mut [f32], total: &mut f32) -> f32 {
    use std::ops::{Add, AddAssign, Mul, Neg, SubAssign};
    let mut sum = 0f32;
    for (a, b) in x.iter().zip(y) {
        if a.lt(b) {
            b.add_assign(a.mul(2.0).add(*b).neg());
        }
        SubAssign::sub_assign(&mut sum, Mul::mul(a, 3.0));
        total.add_assign(a);
    }
    sum
}

#[differential]
mod operators_of_a_generic_type {
    use std::ops::{BitAnd, Not};

    #[vectorize(types(T = [u8, i32]))]
    fn clear<T: Copy + BitAnd<Output = T> + Not<Output = T>>(x: &mut [T], mask: &[T]) {
        for (v, bits) in x.iter_mut().zip(mask) {
            *v = T::bitand(*v, bits.not());
        }
    }

    fn run(x: &mut [i32], mask: &[i32]) {
        clear(x, mask);
    }
}

#[differential]
#[check(panics)]
fn calls_that_never_return(#[with(if rng.rare() { 200 } else { rng.range(0..100) })] x: &mut [u8]) {
    for v in x {
        *v = match *v {
            0..100 => *v + 1,
            200 => std::panic::panic_any("too large"),
            201 => std::process::exit(1),
            // SAFETY: the arguments have no other value.
            _ => unsafe { std::hint::unreachable_unchecked() },
        };
    }
}

/// Any sign and significand, with an exponent near zero, or now and then an edge.
fn moderate(rng: &mut simd_harness::Rng) -> f32 {
    match rng.rare() {
        true => rng.pick(&[0.0, -0.0, 1e-42, 3e30, f32::INFINITY, f32::NAN]),
        false => f32::from_bits(rng.range(116 << 23..138 << 23u32) | rng.pick(&[0, 1 << 31])),
    }
}

#[differential]
fn float_remainder(
    #[with(moderate(rng))] a: &[f32],
    #[with(moderate(rng))] b: &[f32],
) -> Vec<[f32; 3]> {
    a.iter().zip(b).map(|(a, b)| [a % b, a.rem_euclid(*b), a.div_euclid(*b)]).collect()
}

#[differential]
fn remainder_beside_a_multiple(
    #[with(f64::from(moderate(rng)) * 1.1)] x: &mut [f64],
    times: &[u32],
) {
    for (v, &times) in x.iter_mut().zip(times) {
        *v = (*v * f64::from(times)) % *v;
    }
}

#[differential]
fn a_macro_of_the_module(x: &mut [u32], t: u32) {
    for v in x {
        *v = stirred!(*v ^ t, 7) & stirred!(t, 3);
    }
}
