//! Types of a user's own, with no attribute.

use std::ops::{Add, AddAssign, Mul, MulAssign};

use super::pixels::mix;

/// A complex number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Complex {
    /// Its real part.
    pub re: f32,
    /// Its imaginary part.
    pub im: f32,
}

impl MulAssign for Complex {
    fn mul_assign(&mut self, by: Self) {
        let Self { re, im } = *self;
        *self = Self { re: re * by.re - im * by.im, im: re * by.im + im * by.re };
    }
}

/// A pixel with straight alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[allow(missing_docs, reason = "the channels explain themselves")]
pub struct Rgba {
    pub r: u8,
    pub g: u8,
    pub b: u8,
    pub a: u8,
}

impl Rgba {
    /// This pixel, drawn over an opaque one.
    pub fn over(self, under: Self) -> Self {
        let channel = |own, other| mix(own, other, self.a);
        Self {
            r: channel(self.r, under.r),
            g: channel(self.g, under.g),
            b: channel(self.b, under.b),
            a: u8::MAX,
        }
    }
}

/// A point or a direction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[allow(missing_docs, reason = "the coordinates explain themselves")]
pub struct Vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl Vec3 {
    /// Its Euclidean length.
    pub fn length(self) -> f32 {
        (self.x * self.x + self.y * self.y + self.z * self.z).sqrt()
    }
}

impl Mul<f32> for Vec3 {
    type Output = Self;

    fn mul(self, by: f32) -> Self {
        Self { x: self.x * by, y: self.y * by, z: self.z * by }
    }
}

/// A number from −1 to just below 1, in steps of 2⁻¹⁵. Its arithmetic saturates.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(transparent)]
pub struct Q15(i16);

impl Q15 {
    /// From so many steps.
    pub const fn from_bits(bits: i16) -> Self {
        Self(bits)
    }

    /// Its number of steps.
    pub const fn to_bits(self) -> i16 {
        self.0
    }
}

impl Add for Q15 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Q15 {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Mul for Q15 {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let product = i32::from(self.0) * i32::from(other.0);
        Self(((product + (1 << 14)) >> 15).min(i16::MAX.into()) as i16)
    }
}
