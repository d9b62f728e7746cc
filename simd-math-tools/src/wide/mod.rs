//! Numbers of about 104 bits. They use only IEEE arithmetic, so every platform agrees on them.

mod functions;
pub mod pi;

use std::ops::{Add, Div, Mul, Neg, Sub};

pub use functions::{LN_2, LN_10, PI};

/// The unevaluated sum of two floats, of which the first is the sum rounded.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Wide {
    pub high: f64,
    pub low: f64,
}

/// `x * 2^exponent`, for any exponent.
pub fn scale(x: f64, exponent: i32) -> f64 {
    let step = exponent.clamp(-1000, 1000);
    let scaled = x * f64::from_bits(((1023 + step) as u64) << 52);
    if step == exponent { scaled } else { scale(scaled, exponent - step) }
}

/// `floor(log2(|x|))` of a finite number that is not zero.
pub fn exponent(x: f64) -> i32 {
    match x.abs().to_bits() {
        bits if bits >> 52 == 0 => -1011 - bits.leading_zeros() as i32,
        bits => (bits >> 52) as i32 - 1023,
    }
}

impl Wide {
    pub const ONE: Self = Self::new(1.0);

    pub const fn new(high: f64) -> Self {
        Self { high, low: 0.0 }
    }

    fn exact_sum(a: f64, b: f64) -> Self {
        let high = a + b;
        let b_part = high - a;
        Self { high, low: (a - (high - b_part)) + (b - b_part) }
    }

    pub fn scale(self, exponent: i32) -> Self {
        Self { high: scale(self.high, exponent), low: scale(self.low, exponent) }
    }

    pub fn sqrt(self) -> Self {
        let root = Self::new(self.high.sqrt());
        root + (self - root * root) / (root * 2.0)
    }
}

impl From<f64> for Wide {
    fn from(value: f64) -> Self {
        Self::new(value)
    }
}

impl Neg for Wide {
    type Output = Self;

    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

impl<T: Into<Self>> Add<T> for Wide {
    type Output = Self;

    fn add(self, other: T) -> Self {
        let other = other.into();
        let highs = Self::exact_sum(self.high, other.high);
        let lows = Self::exact_sum(self.low, other.low);
        let partial = Self::exact_sum(highs.high, highs.low + lows.high);
        Self::exact_sum(partial.high, partial.low + lows.low)
    }
}

impl<T: Into<Self>> Sub<T> for Wide {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        self + -other.into()
    }
}

impl<T: Into<Self>> Mul<T> for Wide {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        let other = other.into();
        let high = self.high * other.high;
        let cross = self.high * other.low + self.low * other.high;
        Self::exact_sum(high, self.high.mul_add(other.high, -high) + cross)
    }
}

impl<T: Into<Self>> Div<T> for Wide {
    type Output = Self;

    fn div(self, other: T) -> Self {
        let other = other.into();
        let first = self.high / other.high;
        Self::exact_sum(first, (self - other * first).high / other.high)
    }
}
