//! Slices of structs, tuples and fieldless enums, and their operators.

use std::num::{Saturating, Wrapping};

use num_complex::{Complex, Complex32};
use simd_harness::differential;

use crate::domain::colour::{Blend, Rgba};
use crate::domain::geometry::{Body, Vec3, Vector};
use crate::domain::{Q15, sampled};

#[differential]
fn some_fields(pixels: &mut [Rgba]) {
    for pixel in pixels {
        pixel.r = pixel.r.wrapping_add(pixel.a);
        pixel.b /= 2;
    }
}

#[differential]
#[check(panics)]
fn by_index(#[len(n + n % 3)] pixels: &[Rgba], #[len(n + n % 2)] grey: &mut [u8]) {
    for i in 0..grey.len() {
        grey[i] = pixels[i].luma();
    }
}

#[differential]
fn literals_and_patterns(pixels: &[Rgba], tint: Rgba) -> Vec<Rgba> {
    pixels.iter().map(|&Rgba { r, g, a, .. }| Rgba { r: g, g: r, a: !a, ..tint }).collect()
}

#[differential]
fn methods_that_write_and_take_closures(pixels: &mut [Rgba], most: u8) {
    for pixel in pixels {
        pixel.invert();
        *pixel = pixel.map(|channel| channel.min(most));
    }
}

#[differential]
fn derived_traits(
    #[with(Rgba { r: rng.range(0..2), g: rng.range(0..2), b: 0, a: rng.range(0..2) })]
    pixels: &mut [Rgba],
) -> u32 {
    let (mut count, limit) = (0, Rgba { r: 1, ..Rgba::CLEAR });
    for pixel in pixels {
        count += u32::from(*pixel <= limit) + u32::from(*pixel != Rgba::CLEAR);
        if *pixel > limit {
            *pixel = Rgba::default();
        }
    }
    count
}

#[differential]
fn a_palette(out: &mut [Rgba], codes: &[u8], #[len(256)] palette: &[Rgba]) {
    for (pixel, &code) in out.iter_mut().zip(codes) {
        *pixel = palette[code as usize];
    }
}

#[differential]
fn chunks_of_structs(out: &mut [u8], #[len(2 * n)] pixels: &[Rgba]) {
    for (y, pair) in out.iter_mut().zip(pixels.chunks_exact(2)) {
        *y = pair[0].g.midpoint(pair[1].g);
    }
}

#[differential]
fn enums(under: &mut [u8], modes: &mut [Blend], all: Blend) -> u32 {
    let mut total = 0;
    for (byte, mode) in under.iter_mut().zip(modes) {
        *byte = all.apply(mode.apply(*byte, 77), 3);
        total += *mode as u32;
        if *mode > all || matches!(mode, Blend::Keep) {
            *mode = Blend::default();
        }
    }
    total
}

#[differential]
fn operators(out: &mut [Vec3], points: &[Vec3], centre: Vec3, scale: f32) {
    for (y, point) in out.iter_mut().zip(points) {
        *y = 0.5 * (*point - centre) * scale + (centre - point);
    }
}

#[differential]
#[check(small, any_zero, iterations = 3 * n)]
fn sums_of_structs(points: &[Vec3]) -> [Vec3; 3] {
    let mut total = Vec3::default();
    for &point in points {
        total += point;
    }
    [total, points.iter().fold(total, |sum, point| sum + *point), points.iter().copied().sum()]
}

#[differential]
fn the_nearest(
    #[with(Vec3::new(rng.range(-99..99), rng.range(-99..99), 1))] points: &[Vec3<i32>],
) -> Vec3<i32> {
    let (mut nearest, mut least) = (Vec3::new(0, 0, 0), i32::MAX);
    for point in points {
        if point.dot(*point) < least {
            (nearest, least) = (*point, point.dot(*point));
        }
    }
    nearest
}

#[differential]
fn nested_and_padded(bodies: &mut [Body], step: f32) {
    for body in bodies {
        if !body.is_fixed {
            body.position += body.velocity * step;
        }
    }
}

#[differential]
#[check(small, any_zero)]
fn one_element_beside_the_others(#[len(n + 1)] bodies: &mut [Body]) {
    for j in 1..bodies.len() {
        let pull = bodies[j].position - bodies[0].position;
        bodies[0].velocity += pull;
        bodies[j].velocity.x -= pull.x;
    }
}

#[differential]
fn a_private_newtype(out: &mut [Q15], coarse: &[i8], floats: &mut [f32], gain: Q15) -> Q15 {
    let mut total = Q15::HALF;
    for ((y, &x), float) in out.iter_mut().zip(coarse).zip(floats) {
        let sample: Q15 = x.into();
        *y = if sample < gain { -sample * gain } else { *y + Q15::from(x) * Q15::HALF };
        *float = f32::from(*y);
        total += *y;
    }
    total
}

#[differential]
fn a_private_array_and_its_index(vectors: &mut [Vector<4>]) {
    for vector in vectors {
        vector[1] = vector.total();
    }
}

/// rustc reorders its fields.
#[derive(Clone, Copy)]
pub struct Order {
    kind: u8,
    price: f64,
    digits: [u8; 2],
    count: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Padded(u8, u32, u16);

sampled!(Order { kind price digits count } Padded { 0 1 2 });

#[differential]
fn mixed_fields(orders: &mut [Order]) -> Vec<Padded> {
    let padded = |order: &mut Order| {
        order.price *= f64::from(order.count);
        order.digits[1] = order.kind;
        Padded(order.digits[0], order.count, order.kind.into())
    };
    orders.iter_mut().map(padded).collect()
}

#[differential]
fn tuples(#[with((rng.any(), rng.any(), rng.any()))] entries: &mut [(u8, u32, u16)]) {
    for (small, large, middle) in entries {
        *large ^= u32::from(*small);
        *middle = *large as u16;
    }
}

pub struct Tracked {
    name: String,
    hits: std::cell::Cell<u32>,
    weight: f32,
}

#[differential]
mod beside_other_things_than_numbers {
    use crate::structs::Tracked;

    #[vectorize]
    fn halve(all: &mut [Tracked]) {
        for tracked in all {
            tracked.weight *= 0.5;
        }
    }

    fn run(weights: &[f32]) -> Vec<(f32, u32, usize)> {
        let tracked = |&weight| Tracked { name: "a".into(), hits: 7.into(), weight };
        let mut all = Vec::from_iter(weights.iter().map(tracked));
        halve(&mut all);
        all.iter().map(|it| (it.weight, it.hits.get(), it.name.len())).collect()
    }
}

#[differential]
#[check(iterations = 2 * n)]
fn wrapping(#[with(Wrapping(rng.any()))] values: &mut [Wrapping<i32>], by: usize) -> i32 {
    for value in values.iter_mut() {
        *value = -*value * Wrapping(3) + (*value >> by) - (!*value & Wrapping(5));
        *value ^= 9;
    }
    values.iter().sum::<Wrapping<i32>>().0
}

#[differential]
fn saturating(out: &mut [u8], bytes: &[u8]) {
    for (y, &x) in out.iter_mut().zip(bytes) {
        let mut sum = Saturating(*y) * Saturating(3) - Saturating(x);
        sum += 100;
        *y = sum.0;
    }
}

#[differential]
fn complex(
    #[with(Complex::new(rng.any(), rng.any()))] out: &mut [Complex32],
    #[with(Complex::new(rng.any(), rng.any()))] input: &[Complex<f32>],
    t: f32,
) {
    for (y, x) in out.iter_mut().zip(input) {
        *y *= x.conj() * t + Complex::i();
        *y = *y / x + (t - x) + t / *x - x.inv().scale(x.norm_sqr());
    }
}

#[differential]
#[check(small, any_zero)]
fn complex_dot(
    #[with(Complex::new(rng.any(), rng.any()))] signal: &[Complex<f64>],
) -> Complex<f64> {
    signal.iter().zip(signal.iter().rev()).map(|(a, b)| a * b).sum()
}

#[differential]
fn another_crates_struct(#[len(4 * n)] bytes: &[u8]) -> Vec<[u8; 4]> {
    let pixel = |it: &[u8]| rgb::RGBA8::new(it[0], it[1], it[2], it[3]);
    let mut pixels = Vec::from_iter(bytes.chunks_exact(4).map(pixel));
    let all: &mut [rgb::RGBA8] = &mut pixels;
    for pixel in all {
        let rgb::RGBA8 { r, b, .. } = *pixel;
        *pixel = rgb::RGBA { r: b, g: pixel.g / 2, b: r, a: pixel.a };
    }
    Vec::from_iter(pixels.into_iter().map(<[u8; 4]>::from))
}

/// Its first guess has three fields, so it is measured.
#[differential]
fn another_crates_struct_that_is_not_as_guessed(values: &[u16]) -> u32 {
    use rgb::RGBA16 as Colour;
    let colours = Vec::from_iter(values.iter().map(|&v| Colour::new(0, v, 1, 2)));
    let all: &[Colour] = &colours;
    all.iter().map(|colour| (colour.g ^ 5u16) as u32).sum()
}

#[differential]
#[check(small, any_zero)]
fn sums_and_swaps_within_an_iteration(
    out: &mut [Vec3],
    #[len(3 * n)] corners: &[Vec3],
    others: &mut [Vec3],
) {
    for ((centre, triangle), other) in out.iter_mut().zip(corners.chunks_exact(3)).zip(others) {
        *centre = triangle.iter().copied().sum();
        std::mem::swap(centre, other);
    }
}

#[derive(Clone, Copy)]
pub struct Reading {
    value: f32,
    count: i32,
    level: i16,
    is_valid: bool,
    mode: Blend,
    spare: i8,
}

sampled!(Reading { value count level is_valid mode spare });

/// Its small fields share words.
#[differential]
fn mixed_fields_in_words(readings: &mut [Reading]) -> i32 {
    let mut total = 0i32;
    for reading in readings.iter_mut().filter(|it| it.mode != Blend::Keep) {
        total = total.wrapping_add(reading.count);
        reading.count = i32::from(reading.level) * i32::from(reading.spare);
        if reading.is_valid {
            reading.value += f32::from(reading.spare);
            (reading.level, reading.mode) = (!reading.level, Blend::Replace);
        }
        reading.is_valid = reading.value > 0.0;
    }
    total
}
