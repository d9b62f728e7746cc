//! The methods of `f32` and `f64`.

use super::{BOOL, Body, Lanes, Method, Role, SAME, methods};
use crate::front::Scalar;
use crate::ir::Unary::*;
use crate::ir::{Binary, Compare, Math, Ty, Value};

pub(super) fn method(name: &str) -> Option<Method> {
    if let Some(function) = elementary(name) {
        let parameters: &[Role] = if function.arity() == 2 { &[SAME] } else { &[] };
        return Some(Method { parameters, result: SAME, body: Body::Math(function) });
    }
    methods! { name;
        "abs" => () -> SAME, |l, [a]| l.unary(Abs, a);
        "sqrt" => () -> SAME, |l, [a]| l.unary(Sqrt, a);
        "floor" => () -> SAME, |l, [a]| l.unary(Floor, a);
        "ceil" => () -> SAME, |l, [a]| l.unary(Ceil, a);
        "trunc" => () -> SAME, |l, [a]| l.unary(Trunc, a);
        "round" => () -> SAME, |l, [a]| l.unary(Round, a);
        "round_ties_even" => () -> SAME, |l, [a]| l.unary(RoundEven, a);
        "fract" => () -> SAME, |l, [a]| {
            let whole = l.unary(Trunc, a);
            l.sub(a, whole)
        };
        "min" => (SAME) -> SAME, |l, [a, b]| l.min(a, b);
        "max" => (SAME) -> SAME, |l, [a, b]| l.max(a, b);
        "clamp" => (SAME, SAME) -> SAME, |l, [a, low, high]| {
            let is_ordered = l.le(low, high);
            let is_invalid = l.unary(Not, is_ordered);
            l.panics.push(is_invalid);
            let is_below = l.lt(a, low);
            let raised = l.select(is_below, low, a);
            let is_above = l.lt(high, raised);
            l.select(is_above, high, raised)
        };
        "mul_add" => (SAME, SAME) -> SAME, |l, [a, b, c]| l.graph.mul_add(a, b, c);
        "copysign" => (SAME) -> SAME, |l, [a, sign]| l.graph.binary(Binary::CopySign, a, sign);
        "rem_euclid" => (SAME) -> SAME, |l, [a, b]| {
            let (rest, zero, period) = (l.float_remainder(a, b), l.float(0.0), l.unary(Abs, b));
            let (is_negative, raised) = (l.lt(rest, zero), l.add(rest, period));
            l.select(is_negative, raised, rest)
        };
        "div_euclid" => (SAME) -> SAME, |l, [a, b]| {
            let (rest, ratio) = (l.float_remainder(a, b), l.div(a, b));
            let (quotient, zero, one) = (l.unary(Trunc, ratio), l.float(0.0), l.float(1.0));
            let (is_negative, is_forward) = (l.lt(rest, zero), l.lt(zero, b));
            let (below, above) = (l.sub(quotient, one), l.add(quotient, one));
            let adjusted = l.select(is_forward, below, above);
            l.select(is_negative, adjusted, quotient)
        };
        "recip" => () -> SAME, |l, [a]| l.reciprocal(a);
        "signum" => () -> SAME, |l, [a]| {
            let (one, is_nan) = (l.float(1.0), l.ne(a, a));
            let signed = l.graph.binary(Binary::CopySign, one, a);
            l.select(is_nan, a, signed)
        };
        "powi" => (Role::Is(Scalar::I32)) -> SAME, |l, [a, n]| {
            let (one, magnitude) = (l.float(1.0), l.unary(Abs, n));
            let magnitude = l.graph.cast(magnitude, Ty::U32);
            let power = l.power(a, magnitude, one);
            let (is_negative, inverse) = (l.is(n, Compare::Lt, 0), l.reciprocal(power));
            l.select(is_negative, inverse, power)
        };
        "to_radians" => () -> SAME, |l, [a]| l.scale(a, 1f32.to_radians(), 1f64.to_radians());
        "to_degrees" => () -> SAME, |l, [a]| l.scale(a, 1f32.to_degrees(), 1f64.to_degrees());
        "is_nan" => () -> BOOL, |l, [a]| l.ne(a, a);
        "is_finite" => () -> BOOL, |l, [a]| l.against_infinity(Compare::Lt, a);
        "is_infinite" => () -> BOOL, |l, [a]| l.against_infinity(Compare::Eq, a);
        "is_normal" => () -> BOOL, |l, [a]| {
            let (magnitude, least) = (l.unary(Abs, a), l.least_normal());
            let (is_large, is_finite) = (l.le(least, magnitude), l.against_infinity(Compare::Lt, a));
            l.and(is_large, is_finite)
        };
        "is_subnormal" => () -> BOOL, |l, [a]| {
            let (magnitude, least, zero) = (l.unary(Abs, a), l.least_normal(), l.float(0.0));
            let (is_small, is_some) = (l.lt(magnitude, least), l.lt(zero, magnitude));
            l.and(is_small, is_some)
        };
        "is_sign_negative" => () -> BOOL, |l, [a]| l.has_sign(a);
        "is_sign_positive" => () -> BOOL, |l, [a]| {
            let has_sign = l.has_sign(a);
            l.unary(Not, has_sign)
        };
        "to_bits" => () -> Role::Unsigned, |l, [a]| l.graph.bitcast(a, l.ty().unsigned());
    }
}

fn elementary(name: &str) -> Option<Math> {
    Some(match name {
        "exp" => Math::Exp,
        "exp2" => Math::Exp2,
        "exp_m1" => Math::ExpM1,
        "ln" => Math::Ln,
        "log2" => Math::Log2,
        "log10" => Math::Log10,
        "ln_1p" => Math::Ln1p,
        "sin" => Math::Sin,
        "cos" => Math::Cos,
        "tan" => Math::Tan,
        "asin" => Math::Asin,
        "acos" => Math::Acos,
        "atan" => Math::Atan,
        "sinh" => Math::Sinh,
        "cosh" => Math::Cosh,
        "tanh" => Math::Tanh,
        "cbrt" => Math::Cbrt,
        "powf" => Math::Powf,
        "atan2" => Math::Atan2,
        "hypot" => Math::Hypot,
        _ => return None,
    })
}

impl Lanes<'_> {
    /// `a % b`. While the quotient's whole part fits the significand, the rounded division gives it
    /// or one more, and one fused step leaves the exact rest. The user's loop takes larger ones.
    pub(super) fn float_remainder(&mut self, a: Value, b: Value) -> Value {
        let digits = if self.ty() == Ty::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
        let (whole, period) = (self.unary(Abs, a), self.unary(Abs, b));
        let (ratio, most) = (self.div(whole, period), self.float((1u64 << digits) as f64));
        let is_too_large = self.le(most, ratio);
        self.panics.push(is_too_large);
        let (times, zero) = (self.unary(Trunc, ratio), self.float(0.0));
        let times = self.unary(Neg, times);
        let rest = self.graph.mul_add(times, period, whole);
        let (is_overshot, raised) = (self.lt(rest, zero), self.add(rest, period));
        let rest = self.select(is_overshot, raised, rest);
        // An infinite period would make a NaN.
        let is_whole = self.lt(whole, period);
        let rest = self.select(is_whole, whole, rest);
        self.graph.binary(Binary::CopySign, rest, a)
    }

    fn least_normal(&mut self) -> Value {
        self.float(if self.ty() == Ty::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE })
    }

    fn reciprocal(&mut self, a: Value) -> Value {
        let one = self.float(1.0);
        self.div(one, a)
    }

    fn scale(&mut self, a: Value, single: f32, double: f64) -> Value {
        let factor = self.float(if self.ty() == Ty::F32 { single.into() } else { double });
        self.mul(a, factor)
    }

    pub(super) fn against_infinity(&mut self, op: Compare, a: Value) -> Value {
        let infinity = self.graph.float(self.graph.ty(a), f64::INFINITY);
        let magnitude = self.unary(Abs, a);
        self.graph.compare(op, magnitude, infinity)
    }

    pub(super) fn has_sign(&mut self, a: Value) -> Value {
        let bits = self.graph.bitcast(a, self.ty().signed());
        self.is(bits, Compare::Lt, 0)
    }

    /// The integer whose order is that of `total_cmp`.
    pub fn total_order(&mut self, a: Value) -> Value {
        let (signed, unsigned) = (self.ty().signed(), self.ty().unsigned());
        let bits = self.graph.bitcast(a, signed);
        let signs = self.with(Binary::Shr, bits, (signed.bits() - 1).into());
        let signs = self.graph.cast(signs, unsigned);
        let magnitude_mask = self.with(Binary::Shr, signs, 1);
        let magnitude_mask = self.graph.cast(magnitude_mask, signed);
        self.xor(bits, magnitude_mask)
    }
}
