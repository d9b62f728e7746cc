//! Inputs that are cheap to make under a logging emulator, and outputs to compare.

use float8::F8E4M3;
use half::{bf16, f16};

use crate::examples::audio::Limiter;
use crate::examples::quantised::Block;
use crate::examples::types::{Complex, Q15, Rgba, Vec3};

pub trait Sample {
    /// Floats are multiples of 1/8 between −2 and 2, so that sums of their products are exact.
    fn from_noise(noise: u32) -> Self;
}

/// Pseudo-random values, which live as long as the process.
pub fn any<T: Sample>(seed: u32, length: usize) -> &'static mut [T] {
    each(length, |index| {
        let noise = (index as u32 + 1).wrapping_mul(0x9e37_79b1_u32.wrapping_mul(2 * seed + 1));
        T::from_noise(noise ^ noise >> 15)
    })
}

pub fn each<T>(length: usize, value: impl Fn(usize) -> T) -> &'static mut [T] {
    Vec::from_iter((0..length).map(value)).leak()
}

#[derive(Debug)]
pub enum Output {
    Exact(i128),
    Float(f64),
}

impl Output {
    /// Sums may be reordered, and elementary functions differ in their last bits.
    pub fn agrees_with(&self, expected: &Self) -> bool {
        match (self, expected) {
            (Self::Exact(a), Self::Exact(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => {
                a == b || a.is_nan() && b.is_nan() || (a - b).abs() <= 1e-4 * b.abs().max(1e-2)
            }
            _ => false,
        }
    }
}

pub trait Observe {
    fn observe(&self, _outputs: &mut Vec<Output>) {}
}

macro_rules! numbers {
    ($($($ty:ty),*: |$noise:ident| $sample:expr, |$value:ident| $output:expr;)*) => {$($(
        impl Sample for $ty {
            fn from_noise($noise: u32) -> Self {
                $sample
            }
        }

        impl Observe for $ty {
            fn observe(&self, outputs: &mut Vec<Output>) {
                let $value = *self;
                outputs.push($output);
            }
        }
    )*)*};
}

numbers! {
    u8, i8, u16, i16, u32, i32, u64, i64, usize: |noise| noise as _, |x| Output::Exact(x as i128);
    bool: |noise| noise & 1 != 0, |x| Output::Exact(x.into());
    f32, f64: |noise| Self::from(noise as i8 >> 3) / 8.0, |x| Output::Float(x as _);
    f16: |noise| Self::from_bits(noise as u16 & 0x8700 | 0x3800), |x| Output::Float(x.into());
    bf16: |noise| Self::from_bits(noise as u16 & 0x80e0 | 0x3f00), |x| Output::Float(x.into());
    F8E4M3: |noise| Self::from_bits(noise as u8 & 0x8e | 0x30), |x| Output::Float(x.to_f64());
}

impl<T: Sample, const K: usize> Sample for [T; K] {
    fn from_noise(noise: u32) -> Self {
        std::array::from_fn(|field| T::from_noise(noise.rotate_right(5 * field as u32)))
    }
}

macro_rules! structs {
    ($($ty:ident { $($field:ident)* })*) => {$(
        impl Sample for $ty {
            fn from_noise(noise: u32) -> Self {
                let [$($field),*] = Sample::from_noise(noise);
                Self { $($field),* }
            }
        }

        impl Observe for $ty {
            fn observe(&self, outputs: &mut Vec<Output>) {
                [$(self.$field),*].observe(outputs);
            }
        }
    )*};
}

structs!(Complex { re im } Rgba { r g b a } Vec3 { x y z });

impl Sample for Q15 {
    fn from_noise(noise: u32) -> Self {
        Self::from_bits(Sample::from_noise(noise))
    }
}

impl Observe for Q15 {
    fn observe(&self, outputs: &mut Vec<Output>) {
        self.to_bits().observe(outputs);
    }
}

impl Sample for Block {
    fn from_noise(noise: u32) -> Self {
        Self { scale: Sample::from_noise(noise), nibbles: Sample::from_noise(noise) }
    }
}

impl<T: Observe> Observe for [T] {
    fn observe(&self, outputs: &mut Vec<Output>) {
        self.iter().for_each(|value| value.observe(outputs));
    }
}

impl<T: Observe, const K: usize> Observe for [T; K] {
    fn observe(&self, outputs: &mut Vec<Output>) {
        self[..].observe(outputs);
    }
}

impl<T: Observe> Observe for Option<T> {
    fn observe(&self, outputs: &mut Vec<Output>) {
        self.as_slice().observe(outputs);
    }
}

impl<A: Observe, B: Observe> Observe for (A, B) {
    fn observe(&self, outputs: &mut Vec<Output>) {
        self.0.observe(outputs);
        self.1.observe(outputs);
    }
}

// No kernel writes these.
impl Observe for () {}
impl Observe for str {}
impl Observe for Block {}
impl Observe for Limiter {}
