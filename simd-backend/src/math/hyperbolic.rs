//! `sinh` and `cosh`: `|x| = n ln 2 + r`, and the addition formulas, which need no division.
//!
//! 2ⁿ⁻¹ may overflow where the result does not, so both compute half of the result.

use super::coefficients::{COSH, LN_2, SINH};
use super::exp::{self, Reduced};
use super::lane::Lane;

pub fn sinh(x: Lane) -> Lane {
    let Parts { rising, falling, r, sinh_tail, cosh_tail } = split(x);
    let (sinh_n, cosh_n) = (rising - falling, rising + falling);
    let half = sinh_n + cosh_n.mul_add(r, cosh_n.mul_add(sinh_tail, sinh_n * cosh_tail));
    // Halving would lose the last bit of a subnormal.
    (half + half).flip_sign(x.sign_bit()).unless(x.abs().lt(1e-20), x)
}

pub fn cosh(x: Lane) -> Lane {
    let Parts { rising, falling, r, sinh_tail, cosh_tail } = split(x);
    let (sinh_n, cosh_n) = (rising - falling, rising + falling);
    // `cosh_n` may be rounded, so the leading term takes its two powers one by one.
    let half = rising + sinh_n.mul_add(r + sinh_tail, cosh_n.mul_add(cosh_tail, falling));
    half + half
}

struct Parts<'g> {
    /// `2ⁿ / 4`
    rising: Lane<'g>,
    /// `2⁻ⁿ / 4`, or something else that is negligible.
    falling: Lane<'g>,
    r: Lane<'g>,
    /// `sinh r − r`
    sinh_tail: Lane<'g>,
    /// `cosh r − 1`
    cosh_tail: Lane<'g>,
}

fn split(x: Lane) -> Parts {
    let [_, ln2_low] = x.parts(&LN_2);
    let clamped = x.abs().at_most(x.by_width(89.5, 710.6));
    let Reduced { shifted, n, r } = exp::reduce(clamped, x.bias() - 2);
    let rising = shifted.as_exponent();
    // The limit keeps the exponent from wrapping.
    let bounded = rising.at_most((1_u64 << 40) as f64).bits();
    let falling = (bounded.constant(2 * x.bits_of(0.25)) - bounded).float();
    let r = n.mul_add(-ln2_low, r);
    let square = r * r;
    let sinh_tail = r * square * square.polynomial(&SINH);
    Parts { rising, falling, r, sinh_tail, cosh_tail: square * square.polynomial(&COSH) }
}
