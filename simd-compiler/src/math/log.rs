//! The logarithms: `x = 2ᵏ (1 + f)` with `1 + f` between √½ and √2.

use std::f64::consts::FRAC_1_SQRT_2;

use super::coefficients::{LN, LN_2, LOG2_E, LOG10_2, LOG10_E};
use super::lane::Lane;

pub fn ln(x: Lane) -> Lane {
    let (k, f) = reduce(x);
    with_special_values(natural(k, f), x)
}

pub fn log2(x: Lane) -> Lane {
    let (k, f) = reduce(x);
    let [high, low] = x.parts(&LOG2_E);
    let tail = f * (f * f.polynomial(&LN)).mul_add(high, low);
    with_special_values(k + f.mul_add(high, tail), x)
}

pub fn log10(x: Lane) -> Lane {
    let (k, f) = reduce(x);
    let ([high, low], [octave_high, octave_low]) = (x.parts(&LOG10_E), x.parts(&LOG10_2));
    let tail = f.mul_add((f * f.polynomial(&LN)).mul_add(high, low), k * octave_low);
    with_special_values(k.mul_add(octave_high, f.mul_add(high, tail)), x)
}

pub fn ln_1p(x: Lane) -> Lane {
    let sum = x + 1.0;
    let offset = sum.bits() - x.bits_of(FRAC_1_SQRT_2);
    let exponent = offset & (-1 << x.fraction_bits());
    // `f = 2⁻ᵏ x − (1 − 2⁻ᵏ)` keeps the bits that the sum lost. 2⁻ᵏ itself may be subnormal.
    let four_scaled = (x.constant(4.0).bits() - exponent).float();
    let f = (x.bits() - exponent).float() - four_scaled.mul_add(-0.25, 1.0);
    let result = natural(exponent_of(offset), f);
    // A zero keeps its sign.
    with_special_values((result.bits() | x.sign_bit()).float(), sum)
}

/// `k` and `f`, of a positive finite number. They are finite for any other.
pub fn reduce(x: Lane) -> (Lane, Lane) {
    let digits = x.fraction_bits();
    let is_subnormal = x.lt(x.by_width(f32::MIN_POSITIVE.into(), f64::MIN_POSITIVE));
    // The exponent field of a subnormal goes below zero.
    let normalised = (x * (1_u64 << digits) as f64).bits() - (digits << digits);
    let offset = x.bits().unless(is_subnormal, normalised) - x.bits_of(FRAC_1_SQRT_2);
    let mantissa = (offset & ((1 << digits) - 1)) + x.bits_of(FRAC_1_SQRT_2);
    (exponent_of(offset), mantissa.float() - 1.0)
}

/// The signed number above the fraction's bits, as a float.
fn exponent_of(offset: Lane) -> Lane {
    let digits = offset.fraction_bits();
    if offset.width() == 32 {
        return (offset.signed() >> digits).convert();
    }
    // AVX2 has neither that shift nor that conversion for 64 bits.
    let shifter = offset.shifter(1 << (63 - digits));
    ((offset >> digits) ^ offset.bits_of(shifter)).float() - shifter
}

/// `k ln 2 + ln(1 + f)`. Where the two cancel, the last addition is exact.
fn natural<'g>(k: Lane<'g>, f: Lane<'g>) -> Lane<'g> {
    let [high, low] = f.parts(&LN_2);
    let (square, polynomial) = (f * f, f.polynomial(&LN));
    // ln 2 happens to lie within a thirtieth of an ULP of an `f32`.
    let rest = match f.width() {
        32 => square.mul_add(polynomial, f),
        _ => f + square.mul_add(polynomial, k * low),
    };
    k.mul_add(high, rest)
}

/// `logarithm` where `x` is positive and finite, and otherwise what IEEE 754 prescribes.
fn with_special_values<'g>(logarithm: Lane<'g>, x: Lane<'g>) -> Lane<'g> {
    let not_positive = x.constant(f64::NEG_INFINITY).unless(x.lt(0.0), f64::NAN);
    logarithm.only_if(x.lt(f64::INFINITY), x).unless(x.le(0.0), not_positive)
}
