//! What a call leaves behind, as a flat list that is the same for both versions' types.

use float8::{F8E4M3, F8E5M2};
use half::{bf16, f16};

/// One number in a result or a buffer.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    /// An integer, a `bool`, a length or an enum's tag.
    Integer(i128),
    /// A float, and its signed distance from zero in steps of its own type.
    Float(f64, i64),
}

/// How far floats may stray. The default allows nothing but another NaN for a NaN.
#[derive(Clone, Copy, Debug, Default)]
pub struct Closeness {
    /// Whether +0 and −0 are equal.
    pub any_zero: bool,
    /// How many steps apart two floats may be.
    pub ulps: u64,
    /// The share of the expected magnitude, or of 1 if that is more, by which they may differ.
    pub tolerance: f64,
}

impl Closeness {
    /// Whether `actual` is close enough.
    pub fn accepts(self, expected: Value, actual: Value) -> bool {
        match (expected, actual) {
            (Value::Integer(expected), Value::Integer(actual)) => expected == actual,
            (Value::Float(expected, from), Value::Float(actual, to)) => {
                if expected.is_nan() || actual.is_nan() {
                    expected.is_nan() && actual.is_nan()
                } else if from == to {
                    self.any_zero || expected.to_bits() == actual.to_bits()
                } else {
                    from.abs_diff(to) <= self.ulps
                        || (expected - actual).abs() / expected.abs().max(1.0) < self.tolerance
                }
            }
            _ => false,
        }
    }
}

/// A type whose values the harness compares.
pub trait Observe {
    /// Appends every number in `self`.
    fn observe(&self, values: &mut Vec<Value>);
}

macro_rules! observe_integers {
    ($($int:ty)*) => {$(
        impl Observe for $int {
            fn observe(&self, values: &mut Vec<Value>) {
                values.push(Value::Integer(*self as i128));
            }
        }
    )*};
}
observe_integers!(bool char u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

macro_rules! observe_floats {
    ($($float:ty: $widen:expr),*) => {$(
        impl Observe for $float {
            fn observe(&self, values: &mut Vec<Value>) {
                let bits = u64::from(self.to_bits());
                let sign = 1 << (8 * size_of::<Self>() - 1);
                let steps = (bits & !sign) as i64;
                values.push(Value::Float($widen(*self), if bits & sign == 0 { steps } else { -steps }));
            }
        }
    )*};
}
observe_floats!(
    f32: f64::from, f64: f64::from, f16: f64::from, bf16: f64::from,
    F8E4M3: |x: Self| x.to_f64(), F8E5M2: |x: Self| x.to_f64()
);

macro_rules! observe_tuples {
    ($(($($field:tt $name:ident),*))*) => {$(
        impl<$($name: Observe),*> Observe for ($($name,)*) {
            fn observe(&self, values: &mut Vec<Value>) {
                $(self.$field.observe(values);)*
            }
        }
    )*};
}
observe_tuples! {
    (0 A, 1 B) (0 A, 1 B, 2 C) (0 A, 1 B, 2 C, 3 D) (0 A, 1 B, 2 C, 3 D, 4 E)
    (0 A, 1 B, 2 C, 3 D, 4 E, 5 F)
}

impl Observe for () {
    fn observe(&self, _: &mut Vec<Value>) {}
}

impl<T: Observe> Observe for [T] {
    fn observe(&self, values: &mut Vec<Value>) {
        for element in self {
            element.observe(values);
        }
    }
}

impl<T: Observe, const N: usize> Observe for [T; N] {
    fn observe(&self, values: &mut Vec<Value>) {
        self.as_slice().observe(values);
    }
}

impl<T: Observe> Observe for Vec<T> {
    fn observe(&self, values: &mut Vec<Value>) {
        (self.len(), self.as_slice()).observe(values);
    }
}

impl Observe for str {
    fn observe(&self, values: &mut Vec<Value>) {
        (self.len(), self.as_bytes()).observe(values);
    }
}

impl<T: Observe + ?Sized> Observe for &T {
    fn observe(&self, values: &mut Vec<Value>) {
        T::observe(self, values);
    }
}

impl<T: Observe> Observe for Option<T> {
    fn observe(&self, values: &mut Vec<Value>) {
        self.as_ref().ok_or(()).observe(values);
    }
}

impl<T: Observe, E: Observe> Observe for Result<T, E> {
    fn observe(&self, values: &mut Vec<Value>) {
        match self {
            Ok(value) => (true, value).observe(values),
            Err(error) => (false, error).observe(values),
        }
    }
}

impl<T: Observe> Observe for std::num::Wrapping<T> {
    fn observe(&self, values: &mut Vec<Value>) {
        self.0.observe(values);
    }
}

impl<T: Observe> Observe for num_complex::Complex<T> {
    fn observe(&self, values: &mut Vec<Value>) {
        self.re.observe(values);
        self.im.observe(values);
    }
}
