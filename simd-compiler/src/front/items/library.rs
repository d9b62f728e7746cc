//! What some types and functions of other crates do, as source that is read like the user's own.

use std::fmt::Write;
use std::sync::LazyLock;

use proc_macro2::TokenStream;
use quote::quote;
use simd_source::{Crate, ItemId};

use crate::front::library::numeric;

const DECLARATIONS: &str = "
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)] #[repr(transparent)]
pub struct Wrapping<T>(pub T);
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)] #[repr(transparent)]
pub struct Saturating<T>(pub T);
#[derive(Clone, Copy, Default, PartialEq)] #[repr(C)]
pub struct Complex<T> { pub re: T, pub im: T }
#[repr(transparent)]
pub struct MaybeUninit<T>(T);
pub type Complex32 = Complex<f32>;
pub type Complex64 = Complex<f64>;

impl<T> Neg for Wrapping<T> { fn neg(self) -> Self { Self(self.0.wrapping_neg()) } }
impl<T> Neg for Saturating<T> { fn neg(self) -> Self { Self(self.0.saturating_neg()) } }
impl<T> Neg for Complex<T> { fn neg(self) -> Self { Self::new(-self.re, -self.im) } }
impl<T> Not for Wrapping<T> { fn not(self) -> Self { Self(!self.0) } }
impl<T> Not for Saturating<T> { fn not(self) -> Self { Self(!self.0) } }
impl<T> From<T> for Complex<T> { fn from(re: T) -> Self { Self::new(re, T::default()) } }
impl<T> Sum for Wrapping<T> { fn sum(all: I) -> Self { all.fold(Self(0), |a, b| a + b) } }
impl<T> Sum for Saturating<T> { fn sum(all: I) -> Self { all.fold(Self(0), |a, b| a + b) } }
impl<T> Sum for Complex<T> { fn sum(all: I) -> Self { all.fold(Self::ZERO, |a, b| a + b) } }

pub fn zero<T>() -> T { 0u8 as T }
pub fn one<T>() -> T { 1u8 as T }
pub fn clamp<T>(x: T, least: T, most: T) -> T {
    debug_assert!(least <= most);
    if x < least { least } else if x > most { most } else { x }
}

impl<T> Wrapping<T> { pub fn reverse_bits(self) -> Self { Self(self.0.reverse_bits()) } }

impl<T> MaybeUninit<T> {
    pub fn new(value: T) -> Self { Self(value) }
    pub fn write(&mut self, value: T) -> &mut T { self.0 = value; &mut self.0 }
}

impl<T> Complex<T> {
    pub const ZERO: Self = Self::new(0.0, 0.0);
    pub const ONE: Self = Self::new(1.0, 0.0);
    pub const I: Self = Self::new(0.0, 1.0);
    pub fn new(re: T, im: T) -> Self { Self { re, im } }
    pub fn zero() -> Self { Self::ZERO }
    pub fn one() -> Self { Self::ONE }
    pub fn i() -> Self { Self::I }
    pub fn cis(angle: T) -> Self { Self::new(angle.cos(), angle.sin()) }
    pub fn from_polar(r: T, angle: T) -> Self { Self::new(r * angle.cos(), r * angle.sin()) }
    pub fn conj(&self) -> Self { Self::new(self.re, -self.im) }
    pub fn norm_sqr(&self) -> T { self.re * self.re + self.im * self.im }
    pub fn l1_norm(&self) -> T { self.re.abs() + self.im.abs() }
    pub fn norm(self) -> T { self.re.hypot(self.im) }
    pub fn arg(self) -> T { self.im.atan2(self.re) }
    pub fn scale(&self, by: T) -> Self { Self::new(self.re * by, self.im * by) }
    pub fn unscale(&self, by: T) -> Self { Self::new(self.re / by, self.im / by) }
    pub fn inv(&self) -> Self { self.conj().unscale(self.norm_sqr()) }
    pub fn is_nan(self) -> bool { self.re.is_nan() || self.im.is_nan() }
    pub fn is_finite(self) -> bool { self.re.is_finite() && self.im.is_finite() }
}";

/// For each operator: what it makes of `a` and `b` when both are complex, when only `a` is, and
/// when only `b` is.
const COMPLEX: [(&str, [&str; 3]); 4] = [
    ("Add", ["a.re + b.re, a.im + b.im", "a.re + b, a.im", "a + b.re, b.im"]),
    ("Sub", ["a.re - b.re, a.im - b.im", "a.re - b, a.im", "a - b.re, 0.0 - b.im"]),
    (
        "Mul",
        [
            "a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re",
            "a.re * b, a.im * b",
            "a * b.re, a * b.im",
        ],
    ),
    (
        "Div",
        [
            "(a.re * b.re + a.im * b.im) / b.norm_sqr(), (a.im * b.re - a.re * b.im) / b.norm_sqr()",
            "a.re / b, a.im / b",
            "a * b.re / b.norm_sqr(), 0.0 - a * b.im / b.norm_sqr()",
        ],
    ),
];

/// The functions of `libm` for `f64`, each with the method that it is and how many more arguments that
/// takes. Those for `f32` end in `f`.
const LIBM: [(&str, &str, usize); 30] = [
    ("acos", "acos", 0),
    ("asin", "asin", 0),
    ("atan", "atan", 0),
    ("cbrt", "cbrt", 0),
    ("ceil", "ceil", 0),
    ("cos", "cos", 0),
    ("cosh", "cosh", 0),
    ("exp", "exp", 0),
    ("exp2", "exp2", 0),
    ("floor", "floor", 0),
    ("log10", "log10", 0),
    ("log2", "log2", 0),
    ("round", "round", 0),
    ("sin", "sin", 0),
    ("sinh", "sinh", 0),
    ("sqrt", "sqrt", 0),
    ("tan", "tan", 0),
    ("tanh", "tanh", 0),
    ("trunc", "trunc", 0),
    ("expm1", "exp_m1", 0),
    ("fabs", "abs", 0),
    ("log", "ln", 0),
    ("log1p", "ln_1p", 0),
    ("atan2", "atan2", 1),
    ("copysign", "copysign", 1),
    ("fmax", "max", 1),
    ("fmin", "min", 1),
    ("hypot", "hypot", 1),
    ("pow", "powf", 1),
    ("fma", "mul_add", 2),
];

fn is_of_libm(name: &str) -> bool {
    LIBM.iter().any(|it| name.strip_prefix(it.0).is_some_and(|rest| matches!(rest, "" | "f")))
}

pub fn source() -> &'static str {
    static SOURCE: LazyLock<String> = LazyLock::new(|| {
        let mut text = DECLARATIONS.to_owned();
        for name in ["Wrapping", "Saturating"] {
            let (own, prefix) = (format!("{name}<T>"), name.to_lowercase());
            let methods = ["Add", "Sub", "Mul", "Div"]
                .map(|it| (it, format!("a.0.{prefix}_{}(b)", it.to_lowercase())));
            let remainder = if name == "Wrapping" { "a.0.wrapping_rem(b)" } else { "a.0 % b" };
            let others = [
                ("Rem", remainder),
                ("BitAnd", "a.0 & b"),
                ("BitOr", "a.0 | b"),
                ("BitXor", "a.0 ^ b"),
            ];
            for (operator, value) in methods.into_iter().chain(others.map(|it| (it.0, it.1.into())))
            {
                let with_bare = format!("{name}({value})");
                binary(
                    &mut text,
                    operator,
                    [&own, &own, &own],
                    &format!("let b = b.0; {with_bare}"),
                );
                binary(&mut text, operator, [&own, "T", &own], &with_bare);
            }
        }
        for shift in ["Shl", "Shr"] {
            let value = format!("Wrapping(a.0.wrapping_{}(b as u32))", shift.to_lowercase());
            binary(&mut text, shift, ["Wrapping<T>", "usize", "Wrapping<T>"], &value);
        }
        for (operator, values) in COMPLEX {
            let own = "Complex<T>";
            for ([left, right], value) in
                [[own, own], [own, "T"], ["T", own]].into_iter().zip(values)
            {
                binary(&mut text, operator, [left, right, own], &format!("Complex::new({value})"));
            }
        }
        for (name, method, more) in LIBM {
            let others = &["y", "z"][..more];
            for (ty, suffix) in [("f32", "f"), ("f64", "")] {
                let typed = String::from_iter(others.iter().map(|it| format!(", {it}: {ty}")));
                let others = others.join(", ");
                let _ = writeln!(
                    text,
                    "pub fn {name}{suffix}(x: {ty}{typed}) -> {ty} {{ x.{method}({others}) }}"
                );
            }
        }
        text
    });
    &SOURCE
}

/// An operator on `a` and `b`, and its assigning form.
fn binary(text: &mut String, operator: &str, [left, right, result]: [&str; 3], value: &str) {
    let method = operator.to_lowercase();
    let _ = writeln!(
        text,
        "impl<T> {operator}<{right}> for {left} {{
            fn {method}(self, b: {right}) -> {result} {{ let a = self; {value} }}
        }}"
    );
    if left == result {
        let _ = writeln!(
            text,
            "impl<T> {operator}Assign<{right}> for {left} {{
                fn {method}_assign(&mut self, b: {right}) {{ let a = *self; *self = {{ {value} }}; }}
            }}"
        );
    }
}

pub fn is_library(source: &Crate, id: ItemId) -> bool {
    source[id].scope == source.library()
}

/// The name here of what a path outside the crate is taken to name.
pub fn name_of(path: &[String], has_complex: bool) -> Option<&str> {
    let name = path.last()?.as_str();
    let is_from = |module: &str| path.len() == 1 || path[path.len() - 2].ends_with(module);
    let is_known = match name {
        "Wrapping" | "Saturating" => is_from("num"),
        "MaybeUninit" => is_from("mem"),
        "clamp" | "one" | "zero" => {
            numeric::IS_ON
                && matches!(path[0].as_str(), "num" | "num_traits")
                && path.len() == 2 + usize::from(is_from("identities"))
        }
        "Complex" | "Complex32" | "Complex64" => {
            has_complex && (is_from("complex") || is_from("num"))
        }
        _ => path.len() == 2 && path[0] == "libm" && is_of_libm(name),
    };
    is_known.then_some(name)
}

pub fn path_to(name: &str) -> Option<TokenStream> {
    match name {
        "Wrapping" => Some(quote!(::core::num::Wrapping)),
        "Saturating" => Some(quote!(::core::num::Saturating)),
        "MaybeUninit" => Some(quote!(::core::mem::MaybeUninit)),
        "clamp" | "one" | "zero" => {
            let name = super::identifier(name);
            Some(quote!(__simd::numeric::#name))
        }
        "Complex" => Some(quote!(__simd::Complex)),
        _ if is_of_libm(name) => {
            let name = super::identifier(name);
            Some(quote!(::libm::#name))
        }
        _ => None,
    }
}
