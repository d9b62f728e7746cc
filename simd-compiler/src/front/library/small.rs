//! The methods of the `half` and `float8` crates' types.

use super::{BOOL, Method, Role, SAME, methods};
use crate::front::Scalar;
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
        "is_nan" => () -> BOOL, |l, [a]| {
            let wide = l.decode(a);
            l.ne(wide, wide)
        };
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
