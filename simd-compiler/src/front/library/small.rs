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
            let [own, least, most] = [a, low, high].map(|it| l.decode(it));
            let (is_ordered, is_below, is_above) = (l.le(least, most), l.lt(own, least), l.lt(most, own));
            let is_invalid = l.unary(Unary::Not, is_ordered);
            l.panics.push(is_invalid);
            let raised = l.select(is_below, low, a);
            l.select(is_above, high, raised)
        };
        "copysign" => (SAME) -> SAME, |l, [a, sign]| {
            let (magnitude, sign) = (l.with(Binary::And, a, 0x7fff), l.with(Binary::And, sign, 0x8000));
            l.or(magnitude, sign)
        };
        "max" => (SAME) -> SAME, |l, [a, b]| {
            let (own, other) = (l.decode(a), l.decode(b));
            let (is_nan, is_beaten) = (l.ne(own, own), l.lt(own, other));
            let yields = l.or(is_nan, is_beaten);
            l.select(yields, b, a)
        };
        "min" => (SAME) -> SAME, |l, [a, b]| {
            let (own, other) = (l.decode(a), l.decode(b));
            let (is_nan, is_beaten) = (l.ne(own, own), l.lt(other, own));
            let yields = l.or(is_nan, is_beaten);
            l.select(yields, b, a)
        };
    }
}

/// Of the E5M2 bytes that decode to NaN, `float8` counts one pair as such, and orders the others
/// above infinity.
impl Lanes<'_> {
    fn is_small_nan(&mut self, a: Value) -> Value {
        if self.scalar.small() == Some(SmallFloat::E5M2) {
            let magnitude = self.with(Binary::And, a, 0x7f);
            return self.is(magnitude, Compare::Eq, 0x7e);
        }
        let wide = self.decode(a);
        self.ne(wide, wide)
    }

    pub(super) fn compare_e5m2(&mut self, operator: Operator, a: Value, b: Value) -> Option<Value> {
        let [ours, theirs] = [a, b].map(|bits| {
            let (magnitude, is_negative) =
                (self.with(Binary::And, bits, 0x7f), self.has_sign(bits));
            let magnitude = self.graph.cast(magnitude, Ty::I8);
            let negated = self.unary(Unary::Neg, magnitude);
            self.select(is_negative, negated, magnitude)
        });
        let holds =
            self.as_type(Scalar::Primitive(Ty::I8), |it| it.operator(operator, ours, theirs))?;
        let [first, second] = [a, b].map(|bits| self.is_small_nan(bits));
        let (is_unordered, otherwise) =
            (self.or(first, second), self.graph.boolean(operator == Operator::Ne));
        Some(self.select(is_unordered, otherwise, holds))
    }
}
