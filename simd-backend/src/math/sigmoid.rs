//! `tanh` and `erf`: an odd polynomial near zero, and beyond it 1 less something exponential.

use super::coefficients::{ERF_FAR, ERF_NEAR, LOG2_E, TANH};
use super::exp::exp2_parts;
use super::lane::Lane;

pub fn tanh(x: Lane) -> Lane {
    let (a, square) = (x.abs(), x * x);
    let near = (a * square).mul_add(square.polynomial(&TANH), a);

    let [log2_e] = x.parts(&LOG2_E);
    let (fraction, shifted) = exp2_parts(a.at_most(20.0) * (2.0 * log2_e), x.bias());
    let far = x.constant(1.0) - x.constant(2.0) / fraction.mul_add(shifted.as_exponent(), 1.0);

    far.unless(a.lt(0.5625), near).flip_sign(x.sign_bit())
}

pub fn erf(x: Lane) -> Lane {
    let a = x.abs();
    let near = a.mul_add((x * x).polynomial(&ERF_NEAR), a);

    let t = a.at_most(x.by_width(4.0, 6.0)) - 1.0;
    // This offset also sets the sign bit of the power of two.
    let negative_bias = 3 * x.bias() + 2;
    let (fraction, shifted) = exp2_parts(t.polynomial(&ERF_FAR), negative_bias);
    let far = fraction.mul_add(shifted.as_exponent(), 1.0);

    far.unless(a.lt(1.0), near).flip_sign(x.sign_bit())
}
