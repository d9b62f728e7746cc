//! Reference values, and the distance of a result from one.

use super::Function;
use crate::Precision;
use crate::wide::{PI, Wide, exponent, pi, scale};

/// `value * 2^scale`, which keeps its precision among the subnormals.
#[derive(Clone, Copy)]
pub(super) struct Exact {
    value: Wide,
    scale: i32,
}

impl From<(Wide, i32)> for Exact {
    fn from((value, scale): (Wide, i32)) -> Self {
        Self { value: if value.high < 0.0 { -value } else { value }, scale }
    }
}

impl From<Wide> for Exact {
    fn from(value: Wide) -> Self {
        (value, 0).into()
    }
}

/// What a function should give for one input.
#[derive(Clone, Copy)]
pub(super) enum Expected {
    /// This value, with its sign; or any NaN.
    Precisely(f64),
    Near {
        is_negative: bool,
        magnitude: Exact,
    },
}

impl Expected {
    #[inline]
    pub fn new(function: &Function, format: Precision, [x, y]: [f64; 2]) -> Self {
        let libm = (function.libm)(x, y);
        let is_special = |v: f64| v == 0.0 || !v.is_finite();
        let has_special_input = is_special(x) || (!function.is_unary() && is_special(y));
        let overflows = libm.abs() >= scale(1.0, format.max_exponent() + 1);
        if is_special(libm) || overflows || (has_special_input && libm.abs() == 1.0) {
            return Self::Precisely(format.round(libm));
        }
        let needs_more_bits = format == Precision::Double && !has_special_input;
        let magnitude =
            if needs_more_bits { (function.exact)(x, y) } else { Wide::new(libm).into() };
        Self::Near { is_negative: libm < 0.0, magnitude }
    }

    /// In units of the last place of the exact result. A wrong sign or kind is infinitely wrong.
    #[inline]
    pub fn error(self, format: Precision, result: f64) -> f64 {
        match self {
            Self::Precisely(value) if value.is_nan() && result.is_nan() => 0.0,
            Self::Precisely(value) if value.to_bits() == result.to_bits() => 0.0,
            Self::Near { is_negative, magnitude }
                if !result.is_nan() && result.is_sign_negative() == is_negative =>
            {
                magnitude.distance(format, result.abs())
            }
            _ => f64::INFINITY,
        }
    }
}

impl Exact {
    #[inline]
    fn distance(self, format: Precision, result: f64) -> f64 {
        let Wide { high, low } = self.value;
        let binade = exponent(if low < 0.0 { high.next_down() } else { high }) + self.scale;
        let ulp = binade.max(1 - format.max_exponent()) + 1 - format.digits();
        // An infinity stands for the first power of two that is out of range.
        let result = match result {
            f64::INFINITY => scale(1.0, format.max_exponent() + 1 - ulp),
            _ => scale(result, -ulp),
        };
        let Wide { high, low } = self.value.scale(self.scale - ulp);
        (high - result + low).abs()
    }
}

/// `±sin(|x| + right_angles π/2)`
pub(super) fn sine(x: f64, right_angles: i32) -> Wide {
    let right_angle = &*pi::FIXED / 2;
    let shifted = pi::from_float(x.abs()) + &right_angle * (right_angles + 1);
    pi::to_wide(&(shifted % &*pi::FIXED - right_angle)).sin()
}

pub(super) fn sinh(x: f64) -> (Wide, i32) {
    if x.abs() < 1.0 { (Wide::new(x).sinh(), 0) } else { hyperbolic(x, -1.0) }
}

/// `(e^|x| + sign e^−|x|) / 2`
pub(super) fn hyperbolic(x: f64, sign: f64) -> (Wide, i32) {
    let (m, n) = Wide::new(x.abs()).exp_parts();
    (m + (Wide::new(sign) / m).scale(-2 * n), n - 1)
}

pub(super) fn erf(x: f64) -> (Wide, i32) {
    // So close to zero, it is linear.
    let lift = if x.abs() < 1e-200 { 200 } else { 0 };
    (Wide::new(scale(x.abs(), lift).min(8.0)).erf(), -lift)
}

pub(super) fn atan2(y: f64, x: f64) -> (Wide, i32) {
    let fraction = |v: f64| Wide::new(scale(v.abs(), -exponent(v)));
    let gap = exponent(y) - exponent(x);
    let angle = match gap {
        ..-200 if x > 0.0 => return (fraction(y) / fraction(x), gap),
        _ if y.abs() <= x.abs() => (fraction(y) / fraction(x)).scale(gap).atan(),
        _ => *PI * 0.5 - (fraction(x) / fraction(y)).scale(-gap).atan(),
    };
    (if x < 0.0 { *PI - angle } else { angle }, 0)
}

pub(super) fn hypot(x: f64, y: f64) -> (Wide, i32) {
    let common = exponent(x).max(exponent(y));
    let [x, y] = [x, y].map(|v| Wide::new(scale(v, -common)));
    ((x * x + y * y).sqrt(), common)
}
