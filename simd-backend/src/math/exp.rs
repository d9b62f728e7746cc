//! The exponentials: `x = n ln 2 + r`, so `eˣ = 2ⁿ eʳ`.

use super::coefficients::{EXP, EXP_M1, EXP2, LN_2, LOG2_E};
use super::lane::Lane;

pub fn exp(x: Lane) -> Lane {
    exp_of_sum(x, None)
}

/// `e^(x + correction)`, where the correction is a few ULPs of `x` or `x` is out of range.
pub fn exp_of_sum<'g>(x: Lane<'g>, correction: Option<Lane<'g>>) -> Lane<'g> {
    let limit = x.by_width(120.0, 800.0);
    let correction = correction.map(|c| c.only_if(x.abs().lt(limit), 0.0));
    let [_, ln2_low] = x.parts(&LN_2);
    let Reduced { shifted, n, r } = reduce(x.at_most(limit).at_least(-limit), 2 * x.bias());
    let r = match correction {
        Some(correction) => r + n.mul_add(-ln2_low, correction),
        None => n.mul_add(-ln2_low, r),
    };
    scale(r.polynomial(&EXP).mul_add(r, 1.0).mul_add(r, 1.0), shifted)
}

pub fn exp2(x: Lane) -> Lane {
    let limit = x.by_width(170.0, 1150.0);
    let (fraction, shifted) = exp2_parts(x.at_most(limit).at_least(-limit), 2 * x.bias());
    scale(fraction, shifted)
}

/// `2^(x − n)` for the nearest integer `n`, and a float with `n + offset` in its low bits.
pub fn exp2_parts(x: Lane, offset: i128) -> (Lane, Lane) {
    let shifted = x + x.shifter(offset);
    let r = x - (shifted - x.shifter(offset));
    (r.polynomial(&EXP2).mul_add(r, 1.0), shifted)
}

pub fn exp_m1(x: Lane) -> Lane {
    let [_, ln2_low] = x.parts(&LN_2);
    let clamped = x.at_most(x.by_width(89.0, 710.0)).at_least(-40.0);
    // 2ⁿ may overflow where the result does not, so this computes half of the result.
    let Reduced { shifted, n, r: r_high } = reduce(clamped, x.bias() - 1);
    let half_power = shifted.as_exponent();
    let r_low = n * -ln2_low;
    let r = r_high + r_low;
    let tail = (r * r).mul_add(r.polynomial(&EXP_M1), r_low);
    // Where the leading terms cancel, their sum is exact.
    let half = half_power.mul_add(tail, half_power.mul_add(r_high, half_power - 0.5));
    // Halving would lose the sign of a zero and the last bit of a subnormal.
    (half + half).unless(x.abs().lt(1e-20), x)
}

pub struct Reduced<'g> {
    /// Has `n + offset` in its low bits.
    pub shifted: Lane<'g>,
    pub n: Lane<'g>,
    /// `x` less `n` times the leading part of ln 2, exactly.
    pub r: Lane<'g>,
}

pub fn reduce(x: Lane, offset: i128) -> Reduced {
    let ([log2_e], [ln2_high]) = (x.parts(&LOG2_E), x.parts(&LN_2));
    let shifted = x.mul_add(log2_e, x.shifter(offset));
    let n = shifted - x.shifter(offset);
    Reduced { shifted, n, r: n.mul_add(-ln2_high, x) }
}

/// `fraction * 2ⁿ`, where `shifted` holds `n` and twice the bias. Two factors that share the
/// exponent reach past both ends of the range, and only the last product rounds.
fn scale<'g>(fraction: Lane<'g>, shifted: Lane<'g>) -> Lane<'g> {
    let first = shifted.bits() >> 1;
    let second = shifted.bits() - first;
    fraction * first.as_exponent() * second.as_exponent()
}
