//! π in fixed point, long enough to reduce the largest `f64`.

use std::sync::LazyLock;

use num_bigint::{BigInt, Sign};

use super::{Wide, exponent, scale};

/// The number of bits after the point.
pub const POINT: i32 = 1400;

/// By Machin's formula.
pub static FIXED: LazyLock<BigInt> = LazyLock::new(|| arccot(5) * 16 - arccot(239) * 4);

fn arccot(x: i32) -> BigInt {
    let (mut sum, mut power, mut divisor) = (BigInt::ZERO, from_float(1.0) / x, 1);
    while power != BigInt::ZERO {
        sum += &power / divisor;
        power /= -x * x;
        divisor += 2;
    }
    sum
}

/// The exact value of a finite float.
pub fn from_float(x: f64) -> BigInt {
    let unit = exponent(x) - 52;
    BigInt::from(scale(x, -unit) as i64) << (POINT + unit)
}

/// A float next to `fixed`, and all but always the nearest.
pub fn to_float(fixed: &BigInt) -> f64 {
    let dropped = fixed.bits().saturating_sub(64);
    let leading = (fixed.magnitude() >> dropped).iter_u64_digits().next().unwrap_or(0);
    let magnitude = scale(leading as f64, dropped as i32 - POINT);
    if fixed.sign() == Sign::Minus { -magnitude } else { magnitude }
}

pub fn to_wide(fixed: &BigInt) -> Wide {
    let high = to_float(fixed);
    Wide::new(high) + to_float(&(fixed - from_float(high)))
}
