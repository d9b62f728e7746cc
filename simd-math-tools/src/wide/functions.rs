//! The elementary functions, from their power series.

use std::sync::LazyLock;

use super::{Wide, exponent, pi};

pub static PI: LazyLock<Wide> = LazyLock::new(|| pi::to_wide(&pi::FIXED));
pub static LN_2: LazyLock<Wide> = LazyLock::new(|| (Wide::ONE / 3.0).atanh() * 2.0);
pub static LN_10: LazyLock<Wide> = LazyLock::new(|| Wide::new(10.0).ln());

/// The sum of terms that each come from the one before and their own number, from 1.
fn series(first: Wide, next: impl Fn(Wide, f64) -> Wide) -> Wide {
    let (mut sum, mut term, mut number) = (first, first, 1.0);
    while term.high.abs() > sum.high.abs() * 1e-33 {
        term = next(term, number);
        sum = sum + term;
        number += 1.0;
    }
    sum
}

impl Wide {
    /// `(m, n)` such that `e^self = m * 2^n`.
    pub fn exp_parts(self) -> (Self, i32) {
        let n = (self.high / LN_2.high).round();
        let r = self - *LN_2 * n;
        (series(Self::ONE, |term, k| term * r / k), n as i32)
    }

    pub fn exp(self) -> Self {
        let (m, n) = self.exp_parts();
        m.scale(n)
    }

    pub fn exp_m1(self) -> Self {
        if self.high.abs() > 0.5 {
            return self.exp() - 1.0;
        }
        series(self, |term, k| term * self / (k + 1.0))
    }

    /// For arguments up to about 1.
    pub fn sinh(self) -> Self {
        series(self, |term, k| term * self * self / (2.0 * k * (2.0 * k + 1.0)))
    }

    /// For arguments up to about 1.
    pub fn cosh(self) -> Self {
        series(Self::ONE, |term, k| term * self * self / (2.0 * k * (2.0 * k - 1.0)))
    }

    pub fn tanh(self) -> Self {
        let t = (self * 2.0).exp_m1();
        t / (t + 2.0)
    }

    /// For arguments well below 1.
    pub fn atanh(self) -> Self {
        self.odd_harmonic_series(self * self)
    }

    /// `self * (1 + ratio / 3 + ratio² / 5 + …)`
    fn odd_harmonic_series(self, ratio: Self) -> Self {
        series(self, |term, k| term * ratio * (2.0 * k - 1.0) / (2.0 * k + 1.0))
    }

    pub fn ln(self) -> Self {
        let mut k = exponent(self.high);
        k += i32::from(self.scale(-k).high > 1.5);
        let m = self.scale(-k);
        *LN_2 * f64::from(k) + ((m - 1.0) / (m + 1.0)).atanh() * 2.0
    }

    pub fn ln_1p(self) -> Self {
        if self.high.abs() > 0.25 {
            return (self + 1.0).ln();
        }
        let ratio = self / (self + 2.0);
        (self / (self * 0.5 + 1.0)).odd_harmonic_series(ratio * ratio)
    }

    /// For arguments up to π.
    pub fn sin(self) -> Self {
        series(self, |term, k| -term * self * self / (2.0 * k * (2.0 * k + 1.0)))
    }

    /// For arguments up to π.
    pub fn cos(self) -> Self {
        series(Self::ONE, |term, k| -term * self * self / (2.0 * k * (2.0 * k - 1.0)))
    }

    /// For arguments within ±1.
    pub fn asin(self) -> Self {
        let cosine_squared = (Self::ONE - self) * (self + 1.0);
        if cosine_squared.high == 0.0 {
            return *PI * 0.5 * self;
        }
        (self / cosine_squared.sqrt()).atan()
    }

    /// For arguments whose square is finite.
    pub fn atan(self) -> Self {
        if self.high.abs() < 0.25 {
            return self.odd_harmonic_series(-self * self);
        }
        let tangent_of_half = self / ((self * self + 1.0).sqrt() + 1.0);
        tangent_of_half.atan() * 2.0
    }

    /// For arguments up to about 20. This series has no cancellation.
    pub fn erf(self) -> Self {
        let square = self * self;
        series(self, |term, k| term * square / (k + 0.5)) * (-square).exp() * 2.0 / PI.sqrt()
    }
}
