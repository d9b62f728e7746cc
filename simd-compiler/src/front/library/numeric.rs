//! The traits of `num-traits`. On a number, each method does what the number's own does.

use crate::front::Scalar;
use crate::front::guess::Callee;
use crate::front::named::last_name;
use crate::front::tree::{Expr, Kind, MethodCall};

pub const IS_ON: bool = cfg!(feature = "num-traits");

/// The numbers that implement a trait.
#[derive(Clone, Copy)]
enum Numbers {
    All,
    Floats,
    Integers,
    Signed,
}

const ROUNDING: &str = "floor ceil round trunc fract abs signum recip powi min max to_degrees \
    to_radians is_sign_positive is_sign_negative epsilon min_value max_value min_positive_value";
const CLASSES: &str = "is_nan is_infinite is_finite clamp nan infinity neg_infinity neg_zero";
const ANALYSIS: &str = "mul_add sqrt cbrt powf exp exp2 exp_m1 ln ln_1p log log2 log10 hypot \
    sin cos sin_cos tan asin acos atan atan2 sinh cosh tanh";
const BITS: &str = "count_ones count_zeros leading_ones leading_zeros trailing_ones trailing_zeros \
    rotate_left rotate_right swap_bytes reverse_bits to_be to_le from_be from_le pow";
const CONSTANTS: &str = "E PI TAU SQRT_2 LN_2 LN_10 LOG2_E LOG10_E FRAC_1_PI FRAC_2_PI \
    FRAC_1_SQRT_2 FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8";

const TRAITS: [(&str, Numbers, &[&str]); 19] = [
    ("Float", Numbers::Floats, &[ROUNDING, CLASSES, ANALYSIS, "copysign"]),
    ("Real", Numbers::Floats, &[ROUNDING, ANALYSIS]),
    ("FloatCore", Numbers::Floats, &[ROUNDING, CLASSES]),
    ("FloatConst", Numbers::Floats, &[CONSTANTS]),
    ("Signed", Numbers::Signed, &["abs signum is_positive is_negative"]),
    ("PrimInt", Numbers::Integers, &[BITS]),
    ("Bounded", Numbers::All, &["min_value max_value"]),
    ("Zero", Numbers::All, &["zero is_zero"]),
    ("One", Numbers::All, &["one is_one"]),
    ("AsPrimitive", Numbers::All, &["as_"]),
    ("MulAdd", Numbers::Floats, &["mul_add"]),
    ("Saturating", Numbers::Integers, &["saturating_add saturating_sub"]),
    ("SaturatingAdd", Numbers::Integers, &["saturating_add"]),
    ("SaturatingSub", Numbers::Integers, &["saturating_sub"]),
    ("SaturatingMul", Numbers::Integers, &["saturating_mul"]),
    ("WrappingAdd", Numbers::Integers, &["wrapping_add"]),
    ("WrappingSub", Numbers::Integers, &["wrapping_sub"]),
    ("WrappingMul", Numbers::Integers, &["wrapping_mul"]),
    ("WrappingNeg", Numbers::Integers, &["wrapping_neg"]),
];

/// Its methods that no number has of its own.
pub const ON_ANY_NUMBER: [&str; 3] = ["as_", "is_one", "is_zero"];

/// Its traits that only convert, or that only gather others.
const OTHER_TRAITS: &str = "FromPrimitive Integer Num NumAssign NumAssignRef NumCast NumRef \
    ToPrimitive Unsigned";

pub fn is_trait(name: &str) -> bool {
    TRAITS.iter().map(|it| it.0).chain(OTHER_TRAITS.split(' ')).any(|it| it == name)
}

/// The traits that have a function of this name.
pub fn traits_with(name: &str) -> Vec<&'static str> {
    let has = |lists: &[&str]| lists.iter().flat_map(|list| list.split(' ')).any(|it| it == name);
    TRAITS.iter().filter(|it| IS_ON && has(it.2)).map(|it| it.0).collect()
}

pub fn is_implemented(name: &str, number: Scalar) -> bool {
    let (is_float, is_integer) = (number.is_float(), number.is_integer());
    TRAITS.iter().filter(|it| it.0 == name).any(|it| match it.1 {
        Numbers::All => is_float || is_integer,
        Numbers::Floats => is_float,
        Numbers::Integers => is_integer,
        Numbers::Signed => is_float || (is_integer && number.lane().is_signed()),
    })
}

/// The trait through which a path such as `Float::abs` names its function.
pub fn trait_in(path: &syn::ExprPath) -> Option<&'static str> {
    let owner = &path.path.segments.iter().rev().nth(1)?.ident;
    traits_with(&last_name(path)).into_iter().find(|name| owner == name)
}

/// A conversion that gives an `Option`. Its value is that of `as`, and to a float it always has one.
#[derive(Clone, Copy, PartialEq)]
pub enum Cast {
    /// `NumCast::from`.
    FromAny,
    /// `from_f32` and its kin.
    From(Scalar),
    /// `to_f32` and its kin.
    To(Scalar),
}

impl Cast {
    pub fn owner(self) -> &'static str {
        match self {
            Self::FromAny => "NumCast",
            Self::From(_) => "FromPrimitive",
            Self::To(_) => "ToPrimitive",
        }
    }
}

/// The operand and the callee of the conversion that a call such as `unwrap` takes apart.
pub fn unwrapped_cast<'t, 'a>(
    call: &'t MethodCall<'a>,
) -> Option<(&'t Expr<'a>, Callee<'a>, Cast)> {
    match (&call.receiver.kind, call.cast?) {
        (Kind::Convert(value, path), cast) => Some((value, Callee::Path(path), cast)),
        (Kind::Method(inner), cast) => Some((&inner.receiver, Callee::Method(inner.syntax), cast)),
        _ => None,
    }
}
