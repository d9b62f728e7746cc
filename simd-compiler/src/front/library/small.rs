//! The methods of the `half` and `float8` crates' types.

use super::Lanes;
use super::{BOOL, Method, Role, SAME, methods};
use crate::front::Scalar;
use crate::front::tree::Operator;
use crate::ir::{Binary, Value};
use crate::ir::{Compare, SmallFloat, Ty, Unary};

pub(super) fn method(format: SmallFloat, name: &str) -> Option<Method> {
    let is_half = matches!(format, SmallFloat::F16 | SmallFloat::Bf16);
    shared_method(name).or_else(|| half_method(name).filter(|_| is_half))
}

fn shared_method(name: &str) -> Option<Method> {
    methods! { name;
        "to_f32" | "to_f32_const" => () -> Role::Is(Scalar::F32), |l, [a]| l.decode(a);
        "to_f64" | "to_f64_const" => () -> Role::Is(Scalar::F64), |l, [a]| {
            let single = l.decode(a);
            l.graph.cast(single, Ty::F64)
        };
        "to_bits" => () -> Role::Unsigned, |_l, [a]| a;
        "is_nan" => () -> BOOL, |l, [a]| l.is_small_nan(a);
    }
}

fn half_method(name: &str) -> Option<Method> {
    methods! { name;
        "is_finite" => () -> BOOL, |l, [a]| {
            let wide = l.decode(a);
            l.against_infinity(Compare::Lt, wide)
        };
        "is_infinite" => () -> BOOL, |l, [a]| {
            let wide = l.decode(a);
            l.against_infinity(Compare::Eq, wide)
        };
        "is_sign_negative" => () -> BOOL, |l, [a]| l.has_sign(a);
        "is_sign_positive" => () -> BOOL, |l, [a]| {
            let has_sign = l.has_sign(a);
            l.unary(Unary::Not, has_sign)
        };
        "clamp" => (SAME, SAME) -> SAME, |l, [a, low, high]| {
            let is_ordered = l.compare_bits(Operator::Le, low, high);
            let is_invalid = l.unary(Unary::Not, is_ordered);
            l.panics.push(is_invalid);
            let is_below = l.compare_bits(Operator::Lt, a, low);
            let is_above = l.compare_bits(Operator::Gt, a, high);
            let raised = l.select(is_below, low, a);
            l.select(is_above, high, raised)
        };
        "copysign" => (SAME) -> SAME, |l, [a, sign]| {
            let (magnitude, sign) = (l.with(Binary::And, a, 0x7fff), l.with(Binary::And, sign, 0x8000));
            l.or(magnitude, sign)
        };
        "max" => (SAME) -> SAME, |l, [a, b]| l.replaced_if(Operator::Lt, a, b);
        "min" => (SAME) -> SAME, |l, [a, b]| l.replaced_if(Operator::Gt, a, b);
    }
}

impl Lanes<'_> {
    fn magnitude_bits(&mut self, a: Value) -> Value {
        let magnitude = self.with(Binary::And, a, (self.ty().mask() >> 1).into());
        self.graph.cast(magnitude, self.ty().signed())
    }

    /// Of the E5M2 bytes that decode to NaN, `float8` counts one pair as such, and orders the
    /// others above infinity.
    fn is_small_nan(&mut self, a: Value) -> Value {
        let magnitude = self.magnitude_bits(a);
        let infinity = match self.scalar.small() {
            Some(SmallFloat::E5M2) => return self.is(magnitude, Compare::Eq, 0x7e),
            Some(SmallFloat::F16) => 0x7c00,
            Some(SmallFloat::Bf16) => 0x7f80,
            _ => return self.is(magnitude, Compare::Eq, 0x7f),
        };
        let infinity = self.graph.integer(Ty::I16, infinity);
        self.lt(infinity, magnitude)
    }

    /// A comparison as the crates make it, by sign and magnitude.
    pub(super) fn compare_bits(&mut self, operator: Operator, a: Value, b: Value) -> Value {
        let [ours, theirs] = [a, b].map(|bits| {
            let (magnitude, is_negative) = (self.magnitude_bits(bits), self.has_sign(bits));
            let negated = self.unary(Unary::Neg, magnitude);
            self.select(is_negative, negated, magnitude)
        });
        let signed = Scalar::Primitive(self.ty().signed());
        let holds = self.as_type(signed, |it| it.operator(operator, ours, theirs));
        let [first, second] = [a, b].map(|bits| self.is_small_nan(bits));
        let (is_unordered, holds) = (self.or(first, second), holds.expect("integers compare"));
        let is_ordered = self.unary(Unary::Not, is_unordered);
        if operator == Operator::Ne {
            self.or(is_unordered, holds)
        } else {
            self.and(is_ordered, holds)
        }
    }

    /// `b` if `a` is a NaN or if the comparison holds, and else `a`.
    fn replaced_if(&mut self, operator: Operator, a: Value, b: Value) -> Value {
        let (is_nan, is_beaten) = (self.is_small_nan(a), self.compare_bits(operator, a, b));
        let yields = self.or(is_nan, is_beaten);
        self.select(yields, b, a)
    }
}
