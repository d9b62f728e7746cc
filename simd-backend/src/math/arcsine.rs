//! `asin` and `acos`: an odd polynomial up to ½, and beyond it `acos a = 2 asin √((1 − a) / 2)`.

use super::coefficients::{ASIN, HALF_PI};
use super::lane::Lane;
use crate::ir::Unary;

pub fn asin(x: Lane) -> Lane {
    let Reduced { is_far, chord, square } = reduce(x);
    let right_angles = x.constant(1.0).only_if(is_far, 0.0);
    angle(right_angles, x.abs().unless(is_far, -chord), square).flip_sign(x.sign_bit())
}

pub fn acos(x: Lane) -> Lane {
    let Reduced { is_far, chord, square } = reduce(x);
    let right_angles = x.constant(2.0).only_if(x.lt(0.0), 0.0).only_if(is_far, 1.0);
    angle(right_angles, (-x).unless(is_far, chord.flip_sign(x.sign_bit())), square)
}

struct Reduced<'g> {
    is_far: Lane<'g>,
    /// `2 √((1 − |x|) / 2)`, which is NaN outside the domain.
    chord: Lane<'g>,
    /// The square of half of the chord if `x` is far from zero, or else of `x`.
    square: Lane<'g>,
}

fn reduce(x: Lane) -> Reduced {
    let a = x.abs();
    let is_far = a.gt(0.5);
    let chord = a.mul_add(-2.0, 2.0).unary(Unary::Sqrt);
    Reduced { is_far, chord, square: (x * x).unless(is_far, a.mul_add(-0.5, 0.5)) }
}

/// A number of right angles, plus `z + z square P(square)`.
fn angle<'g>(right_angles: Lane<'g>, z: Lane<'g>, square: Lane<'g>) -> Lane<'g> {
    let [high, low] = z.parts(&HALF_PI);
    // With this much of π/2 in the tail, the leading sum never exceeds the result, and so never
    // rounds more coarsely.
    let (leading, rest) = (1.5, (high - 1.5) + low);
    let tail = (z * square).mul_add(square.polynomial(&ASIN), right_angles * rest);
    right_angles.mul_add(leading, z) + tail
}
