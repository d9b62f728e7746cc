//! The angle and the length of a point.

use super::coefficients::{ATAN, HALF_PI};
use super::lane::Lane;
use crate::ir::{Binary, Unary};

pub fn atan(x: Lane) -> Lane {
    let a = x.abs();
    let is_steep = a.gt(1.0);
    let z = a.unless(is_steep, x.constant(-1.0) / a);
    angle(x.constant(1.0).only_if(is_steep, 0.0), z, z * z).flip_sign(x.sign_bit())
}

pub fn atan2<'g>(y: Lane<'g>, x: Lane<'g>) -> Lane<'g> {
    let (run, rise) = (x.abs(), y.abs());
    // A NaN on either side reaches the quotient.
    let (lesser, greater) = (rise.unless(run.lt(rise), run), run.unless(rise.gt(run), rise));
    let ratio = (lesser / greater).unless(run.eq(rise), x.constant(1.0).unless(run.eq(0.0), 0.0));

    let is_steep = run.lt(rise);
    let right_angles = x.constant(0.0).unless(x.signed().lt(0), 2.0).unless(is_steep, 1.0);
    let z = ratio.unless(is_steep, -ratio).flip_sign(x.sign_bit());
    angle(right_angles, z, ratio * ratio).flip_sign(y.sign_bit())
}

/// A number of right angles, plus the arctangent of a `z` within ±1.
fn angle<'g>(right_angles: Lane<'g>, z: Lane<'g>, square: Lane<'g>) -> Lane<'g> {
    let [high, low] = z.parts(&HALF_PI);
    let tail = (z * square).mul_add(square.polynomial(&ATAN), right_angles * low);
    right_angles.mul_add(high, z + tail)
}

/// Scales by one of four powers of two, so that no square overflows or loses bits that matter.
pub fn hypot<'g>(x: Lane<'g>, y: Lane<'g>) -> Lane<'g> {
    let greater = x.abs().binary(Binary::Max, y.abs());
    let unit = greater.quarter_of_range() | (1 << (x.width() - 4));
    let reciprocal = (unit.constant(2 * x.bits_of(1.0)) - unit).float();
    let (a, b) = (x * reciprocal, y * reciprocal);
    let length = a.mul_add(a, b * b).unary(Unary::Sqrt) * unit.float();
    // An infinity wins over a NaN.
    length.unless(greater.eq(f64::INFINITY), greater)
}
