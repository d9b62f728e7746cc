//! The logarithms: `x = 2ᵏ (1 + f)` with `1 + f` between √½ and √2.
//!
//! For an infinite `x`, `f` is infinite. So is the polynomial, and with the right sign, because it
//! has an even number of terms and its odd powers have positive coefficients.

use std::f64::consts::SQRT_2;

use super::coefficients::{LN, LN_2, LOG2_E, LOG10_2, LOG10_E};
use super::lane::Lane;

pub fn ln(x: Lane) -> Lane {
    let (k, f) = reduce(x);
    if_positive(natural(k, f), x)
}

pub fn log2(x: Lane) -> Lane {
    let (k, f) = reduce(x);
    let [high, low] = x.parts(&LOG2_E);
    let tail = f * (f * f.polynomial(&LN)).mul_add(high, low);
    if_positive(k.mul_add(1.0, f.mul_add(high, tail)), x)
}

pub fn log10(x: Lane) -> Lane {
    let (k, f) = reduce(x);
    let ([high, low], [octave_high, octave_low]) = (x.parts(&LOG10_E), x.parts(&LOG10_2));
    let tail = f.mul_add((f * f.polynomial(&LN)).mul_add(high, low), k.times(octave_low));
    if_positive(k.mul_add(octave_high, f.mul_add(high, tail)), x)
}

pub fn ln_1p(x: Lane) -> Lane {
    let sum = x + 1.0;
    let (k, [coarse, fine]) = exponent(sum);
    // `2⁻ᵏ x + (2⁻ᵏ − 1)` keeps the bits that the sum lost.
    let f = (x * coarse).mul_add(fine, coarse.mul_add(fine, -1.0));
    // A zero keeps its sign.
    if_positive((natural(k, f).bits() | x.sign_bit()).float(), sum)
}

/// `k` and `f`.
pub fn reduce(x: Lane) -> (Exponent, Lane) {
    let (k, [coarse, fine]) = exponent(x);
    (k, (x * coarse).mul_add(fine, -1.0))
}

/// `k`, and two factors of 2⁻ᵏ. The first brings any `x`, even a subnormal, well within range.
fn exponent(x: Lane) -> (Exponent, [Lane; 2]) {
    let quarter = x.quarter_of_range();
    let coarse = (quarter ^ (2 * x.bits_of(1.0))).float();
    let fine = quarter.constant(x.bits_of(SQRT_2) + x.bits_of(1.0)) - (x * coarse).bits();
    let fine = fine & x.bits_of(f64::INFINITY);
    (Exponent::in_field(quarter - fine), [coarse, fine.float()])
}

/// The integer `count * unit`. The unit goes into the constants, which saves a shift.
#[derive(Clone, Copy)]
pub struct Exponent<'g> {
    count: Lane<'g>,
    unit: f64,
}

impl<'g> Exponent<'g> {
    /// The signed number above the fraction's bits, which are zero.
    fn in_field(bits: Lane<'g>) -> Self {
        let digits = bits.fraction_bits();
        if bits.width() == 32 {
            return Self { count: bits.signed().convert(), unit: 1.0 / f64::from(1 << digits) };
        }
        // AVX2 cannot convert integers of 64 bits.
        let shifter = bits.shifter(1 << (63 - digits));
        Self { count: ((bits >> digits) ^ bits.bits_of(shifter)).float() - shifter, unit: 1.0 }
    }

    fn times(self, factor: f64) -> Lane<'g> {
        self.count * (self.unit * factor)
    }

    pub fn mul_add(self, factor: f64, term: Lane<'g>) -> Lane<'g> {
        self.count.mul_add(self.unit * factor, term)
    }
}

/// `k ln 2 + ln(1 + f)`. Where the two cancel, the last addition is exact.
fn natural<'g>(k: Exponent<'g>, f: Lane<'g>) -> Lane<'g> {
    let [high, low] = f.parts(&LN_2);
    let (square, polynomial) = (f * f, f.polynomial(&LN));
    // ln 2 happens to lie within a thirtieth of an ULP of an `f32`.
    let rest = match f.width() {
        32 => square.mul_add(polynomial, f),
        _ => f + square.mul_add(polynomial, k.times(low)),
    };
    k.mul_add(high, rest)
}

/// `logarithm`, except that it is −∞ at zero and NaN below.
fn if_positive<'g>(logarithm: Lane<'g>, x: Lane<'g>) -> Lane<'g> {
    logarithm.unless(x.eq(0.0), f64::NEG_INFINITY).nan_if(x.lt(0.0))
}
