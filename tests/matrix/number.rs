//! Element types behind one interface, so that the tests are compiled once and not for each pair.

use float8::{F8E4M3, F8E5M2};
use half::{bf16, f16};
use simd_core::__private::matrix::{Bf16, E4M3, E5M2, F16};

/// An element type. An `f64` holds each of its values.
#[derive(Clone, Copy)]
pub struct Number {
    pub name: &'static str,
    pub size: usize,
    /// The least and greatest value of an integer.
    pub limits: Option<(i64, i64)>,
    /// Rounds or saturates a value that does not fit.
    pub write: unsafe fn(*mut u8, f64),
    pub read: unsafe fn(*const u8) -> f64,
}

pub trait Described {
    const NUMBER: Number;
}

macro_rules! describe {
    ($name:ty as $stored:ty, $limits:expr, $encode:expr, $decode:expr) => {
        impl Described for $name {
            const NUMBER: Number = Number {
                name: stringify!($name),
                size: size_of::<Self>(),
                limits: $limits,
                // SAFETY: callers pass the place of an element.
                write: |to, value| unsafe { *to.cast::<$stored>() = $encode(value) },
                // SAFETY: likewise.
                read: |from| $decode(unsafe { *from.cast::<$stored>() }),
            };
        }
    };
    ($($int:ty),*) => {$(
        describe!($int as $int, Some((Self::MIN as _, Self::MAX as _)), |x| x as Self, f64::from);
    )*};
}
describe!(f32 as f32, None, |x| x as f32, f64::from);
describe!(f64 as f64, None, f64::from, f64::from);
describe!(F16 as f16, None, f16::from_f64_const, f16::to_f64_const);
describe!(Bf16 as bf16, None, bf16::from_f64, bf16::to_f64);
describe!(E4M3 as F8E4M3, None, F8E4M3::from_f64, |x: F8E4M3| x.to_f64());
describe!(E5M2 as F8E5M2, None, F8E5M2::from_f64, |x: F8E5M2| x.to_f64());
describe!(i8, u8, i16, u16, i32);

/// Whether they are the same number, with the same sign if zero, or both NaN.
pub fn same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}
