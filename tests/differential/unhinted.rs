//! Shapes of library code: outputs that are not initialised, iterators that outlive their loop, and
//! generic parameters whose bounds show what they may be.

use std::mem::MaybeUninit;

use num_traits::{Float, FromPrimitive, MulAdd};
use simd_core::vectorize;
use simd_harness::differential;

use crate::on_each_target;

#[differential]
fn fills_spare_capacity(x: &[i16], y: &[i16]) -> Vec<i32> {
    let count = x.len().min(y.len());
    let mut out: Vec<i32> = Vec::with_capacity(count);
    for (slot, (&a, &b)) in out.spare_capacity_mut().iter_mut().zip(x.iter().zip(y)) {
        *slot.write(i32::from(a) * i32::from(b)) ^= 5;
    }
    // SAFETY: the loop wrote that many.
    unsafe { out.set_len(count) };
    out
}

#[differential]
mod writes_some_slots {
    #[vectorize]
    fn positive(x: &[i32], out: &mut [MaybeUninit<[i32; 2]>]) {
        for i in 0..x.len() {
            if x[i] > 0 {
                out[i] = MaybeUninit::new([x[i], x[i] >> 3]);
            }
        }
    }

    fn run(x: &[i32]) -> Vec<[i32; 2]> {
        let mut out = vec![MaybeUninit::new([7; 2]); x.len()];
        positive(x, &mut out);
        // SAFETY: all began with a value.
        out.iter().map(|slot| unsafe { slot.assume_init() }).collect()
    }
}

#[differential]
#[check(iterations = n / 2)]
fn borrowed_on_both_sides_of_a_zip(x: &mut [u8], #[len(n / 2)] y: &[u8], z: &[u8]) -> [usize; 3] {
    let mut first = x.iter_mut();
    let mut second = y.iter();
    let mut third = z.iter();
    for ((a, b), c) in first.by_ref().zip(&mut second).zip(&mut third) {
        *a = b ^ c;
    }
    [first.len(), second.len(), third.len()]
}

#[differential]
#[check(iterations = n / 3 * 3)]
fn borrowed_row_by_row(x: &[u16], out: &mut [u32]) -> usize {
    let mut rest = x.iter();
    let width = x.len() / 3;
    for row in 0..3 {
        for (i, &v) in rest.by_ref().take(width).enumerate() {
            out[row * width + i] = u32::from(v) + row as u32;
        }
    }
    rest.len()
}

#[differential]
fn borrowed_until_a_break(
    #[with(if i + 2 == n { 0 } else { 1 + i as u8 % 9 })] x: &[u8],
) -> [usize; 2] {
    let (mut rest, mut sum) = (x.iter(), 0);
    for &v in &mut rest {
        if v == 0 {
            break;
        }
        sum += usize::from(v);
    }
    [sum, rest.len()]
}

/// The first iteration has no previous element, so it would be peeled.
#[differential]
#[check(iterations = 0)]
fn borrowed_with_an_edge(x: &[u8], out: &mut [u8]) -> usize {
    let mut rest = x.iter();
    for (i, &v) in rest.by_ref().enumerate() {
        out[i] = v ^ x[i.saturating_sub(1)];
    }
    rest.len()
}

trait Sample: num_traits::Float {}
impl<T: num_traits::Float> Sample for T {}

struct Gain<T>(T);

impl<T: Sample> Gain<T> {
    #[vectorize]
    fn rectify(&self, x: &mut [T]) {
        for v in x {
            *v = v.abs() * self.0;
        }
    }

    #[vectorize(types(T = [f32]))]
    fn root(&self, x: &mut [T]) {
        for v in x {
            *v = v.sqrt() * self.0;
        }
    }
}

#[test]
fn a_supertrait_shows_floats() {
    on_each_target(|_| {
        let mut x = [-3.0f32; 301];
        Gain(0.5).rectify(&mut x);
        assert_eq!(x, [1.5; 301]);
    });
    on_each_target(|_| {
        let mut x = [-3.0f64; 301];
        Gain(2.0).rectify(&mut x);
        assert_eq!(x, [6.0; 301]);
    });
}

#[test]
fn a_listed_parameter_of_the_impl_has_the_methods_of_its_bounds() {
    on_each_target(|_| {
        let mut x = [9.0f32; 301];
        Gain(0.5).root(&mut x);
        assert_eq!(x, [1.5; 301]);
    });
}

fn shaped<T: Float + FromPrimitive + MulAdd<Output = T>>(v: T) -> T {
    let half = T::from(0.5).unwrap();
    MulAdd::mul_add(v.max(T::zero()), half, T::one()) * T::from(3).unwrap()
}

#[vectorize]
fn narrowed<T: Float + FromPrimitive + MulAdd<Output = T>>(x: &[T], out: &mut [f32]) {
    for (y, &v) in out.iter_mut().zip(x) {
        let offset: T = num_traits::NumCast::from(7).unwrap();
        *y = (shaped(v) - offset * T::from_f32(0.25).unwrap()).to_f32().unwrap();
    }
}

#[test]
fn helpers_call_the_traits_of_their_bounds() {
    for (x, expected) in [(4.0f64, 7.25), (-4.0, 1.25)] {
        on_each_target(|_| {
            let mut out = [0.0; 301];
            narrowed(&[x; 301], &mut out);
            assert_eq!(out, [expected; 301]);
        });
    }
}

#[differential]
mod usual_numbers_of_a_bound {
    #[vectorize]
    fn total<T: num_traits::Num + Copy>(x: &[T]) -> T {
        x.iter().fold(T::zero(), |sum, &v| sum + v)
    }

    fn of_integers(x: &[i32]) -> i32 {
        total(x)
    }
}

trait Depth: Copy {
    fn inverted(self) -> Self;
}

impl Depth for u8 {
    fn inverted(self) -> Self {
        255 - self
    }
}

impl Depth for u16 {
    fn inverted(self) -> Self {
        self ^ 1023
    }
}

impl Depth for char {
    fn inverted(self) -> Self {
        self.to_ascii_uppercase()
    }
}

#[vectorize]
fn invert<P>(mut x: [P; 301]) -> [P; 301]
where
    P: Depth,
{
    for v in &mut x {
        *v = v.inverted();
    }
    x
}

#[test]
fn impls_show_numbers_and_other_types_run_as_written() {
    on_each_target(|_| assert_eq!(invert([5u8; 301]), [250; 301]));
    on_each_target(|_| assert_eq!(invert([5u16; 301]), [1018; 301]));
    assert_eq!(invert(['a'; 301]), ['A'; 301]);
}

#[differential]
fn vectors_made_by_methods(x: &[i16]) -> (i64, u8, u16, i16) {
    let mut repeated = [0].repeat(x.len());
    for i in 0..x.len() {
        repeated[i] = i64::from(x[i]) + 1;
    }
    let joined = [[1u8], [2]].concat().repeat(x.len());
    let mut resized = Vec::new();
    resized.resize(x.len(), 3u16);
    let copied = Vec::from(x);
    (
        repeated.iter().sum(),
        joined.iter().fold(0, |all, it| all ^ it),
        resized.iter().fold(0, |all, it| all ^ it),
        copied.iter().fold(0, |all, it| all | it),
    )
}

trait CastFrom<T>: Copy + 'static {
    fn cast_from(value: T) -> Self;
}

trait Pixel: num_traits::AsPrimitive<u8> + num_traits::AsPrimitive<u32> + CastFrom<u32> {}

impl Pixel for u8 {}
impl Pixel for u16 {}

impl<T: Pixel> CastFrom<T> for u32 {
    fn cast_from(value: T) -> Self {
        value.as_()
    }
}

impl<T: Pixel> CastFrom<T> for u8 {
    fn cast_from(value: T) -> Self {
        value.as_()
    }
}

impl CastFrom<i8> for u32 {
    fn cast_from(value: i8) -> Self {
        value.unsigned_abs().into()
    }
}

impl CastFrom<u32> for u8 {
    fn cast_from(value: u32) -> Self {
        value.min(255) as u8
    }
}

impl CastFrom<u32> for u16 {
    fn cast_from(value: u32) -> Self {
        value as u16 ^ 1
    }
}

#[vectorize]
fn tripled<T: Pixel>(mut x: [T; 301]) -> [T; 301] {
    for v in &mut x {
        *v = T::cast_from(u32::cast_from(*v) * 3);
    }
    x
}

#[test]
fn a_numbers_function_comes_from_the_impl_for_its_argument() {
    on_each_target(|_| assert_eq!(tripled([100u8; 301]), [255; 301]));
    on_each_target(|_| assert_eq!(tripled([100u16; 301]), [301; 301]));
}

#[differential]
fn a_pattern_takes_the_names_of_the_chains(out: &mut [u8], x: &[u8], y: &[u8]) {
    let a = x.iter().copied().zip(y.iter().copied());
    let b = y.iter().rev().copied();
    for (out, ((a, next), b)) in out.iter_mut().zip(a.zip(b)) {
        *out = a.wrapping_sub(next) ^ b;
    }
}
