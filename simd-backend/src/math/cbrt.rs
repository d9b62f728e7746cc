//! The cube root, with no division: if `e = 1 − |x| y³`, then `∛x = x y² (1 − e)^(−⅔)`.
//!
//! For an infinite `x`, `e` is −∞. So is the polynomial, because it has an even number of terms and
//! all are positive, and the result has the right sign.

use super::coefficients::CBRT;
use super::lane::Lane;

/// The bits in the fraction of a guess: so few that its square is exact.
const GUESS_BITS: i128 = 11;
/// The octaves by which a guess is lowered, which centres `e` on zero.
const CENTRING: f64 = 0.068;

pub fn cbrt(x: Lane) -> Lane {
    let y = guess_inverse(x.abs());
    let root = x * (y * y);
    // Taking `e` from the rounded root makes up for two thirds of that rounding.
    let e = (-root.abs()).mul_add(y, 1.0);
    root.mul_add(e * e.polynomial(&CBRT), root)
}

/// `1 / ∛a` within 3.5%. A float's bits are nearly its logarithm, so this takes −⅓ of them.
fn guess_inverse(a: Lane) -> Lane {
    let is_subnormal = a.lt(a.by_width(f32::MIN_POSITIVE.into(), f64::MIN_POSITIVE));
    let lift = 18;
    let normal = a.unless(is_subnormal, a * (1_u64 << (3 * lift)) as f64);

    // The integer sits in the low bits of a float, because few targets divide or convert 64 bits.
    let (dropped, octave) = (a.fraction_bits() - GUESS_BITS, f64::from(1 << GUESS_BITS));
    let shifter = a.shifter(0);
    let logarithm = ((normal.bits() >> dropped) | a.bits_of(shifter)).float();
    let offset = (shifter + a.bias() as f64 * octave) * 4.0 / 3.0 - CENTRING * octave;
    let offset = a.constant(offset).unless(is_subnormal, offset + f64::from(lift) * octave);
    (logarithm.mul_add(-1.0 / 3.0, offset).bits() << dropped).float()
}
