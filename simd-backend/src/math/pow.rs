//! `xʸ = e^(y ln x)`. The exponential magnifies the error of the product by up to 2¹⁰, so the
//! logarithm is carried as a sum of two floats.

use super::coefficients::{ATANH, LN_2, TWO_THIRDS};
use super::lane::Lane;
use super::{exp, log};
use crate::ir::Unary;

pub fn powf<'g>(x: Lane<'g>, y: Lane<'g>) -> Lane<'g> {
    match (x.known(), y.known()) {
        (_, Some(1.0)) => x,
        (_, Some(2.0)) => x * x,
        (_, Some(3.0)) => x * x * x,
        (_, Some(-1.0)) => x.constant(1.0) / x,
        (_, Some(0.5)) => x.unary(Unary::Sqrt).abs().unless(x.eq(f64::NEG_INFINITY), f64::INFINITY),
        (Some(2.0), _) => exp::exp2(y),
        _ => general(x, y),
    }
}

fn general<'g>(x: Lane<'g>, y: Lane<'g>) -> Lane<'g> {
    let a = x.abs();
    let (ln_high, ln_low) = precise_ln(a);
    let ln_high = ln_high.only_if(a.lt(f64::INFINITY), a).unless(a.eq(0.0), f64::NEG_INFINITY);
    let (product, product_low) = exact_product(y, ln_high);
    // x⁰ and 1ʸ are 1 even if the other argument is infinite or NaN.
    let magnitude = exp::exp_of_sum(product, Some(y.mul_add(ln_low, product_low)))
        .unless(y.eq(0.0) | a.eq(1.0), 1.0);

    let rounded = y.unary(Unary::RoundEven);
    let half = y * 0.5;
    let is_odd = rounded.eq(y) & half.unary(Unary::RoundEven).ne(half);
    let sign = x.bits() & y.constant(-0.0).bits().only_if(is_odd, 0);
    let has_no_real_root = x.lt(0.0) & a.lt(f64::INFINITY) & rounded.ne(y);
    magnitude.flip_sign(sign).nan_if(has_no_real_root)
}

/// `k ln 2 + 2 atanh s`, where `s = f / (2 + f)`, to about 11 bits more than a float holds.
fn precise_ln(x: Lane) -> (Lane, Lane) {
    let (k, f) = log::reduce(x);
    let reciprocal = f.constant(1.0) / (f + 2.0);
    let s = f * reciprocal;
    let s_low = (-s).mul_add(f, s.mul_add(-2.0, f)) * reciprocal;

    let (square, square_low) = exact_product(s, s);
    let (cube, cube_low) = exact_product(square, s);
    let cube_low = square_low.mul_add(s, cube_low);
    let [two_thirds, two_thirds_low] = x.parts(&TWO_THIRDS);
    let polynomial = square.polynomial(&ATANH);
    let factor = square.mul_add(polynomial, two_thirds);
    let factor_low = square.mul_add(polynomial, x.constant(two_thirds) - factor) + two_thirds_low;

    let atanh = cube.mul_add(factor, s + s);
    let low = cube.mul_add(factor, (s + s) - atanh);
    let low = cube.mul_add(factor_low, cube_low.mul_add(factor, low));
    // The derivative of 2 atanh s is 2 (1 + s² + s⁴ + …).
    let low = s_low.mul_add(square.mul_add(2.0, 2.0).mul_add(square, 2.0), low);

    let [ln2, ln2_low] = x.parts(&LN_2);
    let high = k.mul_add(ln2, atanh);
    (high, k.mul_add(ln2_low, low) + (k.mul_add(ln2, -high) + atanh))
}

fn exact_product<'g>(a: Lane<'g>, b: Lane<'g>) -> (Lane<'g>, Lane<'g>) {
    let product = a * b;
    (product, a.mul_add(b, -product))
}
