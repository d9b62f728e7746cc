//! Portable arithmetic.

use super::{Portable, R, clamped, exact, float, wrapped};
use crate::vector::isa::element::*;
use crate::vector::isa::{Arithmetic, Registers, composed};

/// Applies an expression to the lanes of one or two registers. Integers take part as `i128`.
macro_rules! each {
    (floats |$a:ident $(, $b:ident)?| $float:expr) => {
        match T::KIND {
            F32 => each!(@f32, |$a $(, $b)?| $float),
            F64 => each!(@f64, |$a $(, $b)?| $float),
            _ => unsupported(),
        }
    };
    (integers |$a:ident $(, $b:ident)?| $integer:expr) => {
        each!(@T, |$a $(, $b)?| {
            let $a = exact($a);
            $(let $b = exact($b);)?
            wrapped::<T>($integer)
        })
    };
    (|$a:ident $(, $b:ident)?| $integer:expr, $float:expr) => {
        match T::FLOAT {
            true => each!(floats |$a $(, $b)?| $float),
            false => each!(integers |$a $(, $b)?| $integer),
        }
    };
    (@$lane:ty, |$a:ident| $value:expr) => { $a.map(|$a: $lane| $value) };
    (@$lane:ty, |$a:ident, $b:ident| $value:expr) => { $a.zip($b, |$a: $lane, $b| $value) };
}

impl<const N: usize> Arithmetic for Portable<N> {
    plain! {
        fn add<T: Element>(a: R<N>, b: R<N>) -> R<N> { each!(|a, b| a + b, a + b) }
        fn sub<T: Element>(a: R<N>, b: R<N>) -> R<N> { each!(|a, b| a - b, a - b) }
        fn mul<T: Element>(a: R<N>, b: R<N>) -> R<N> { each!(|a, b| a.wrapping_mul(b), a * b) }
        fn neg<T: Element>(a: R<N>) -> R<N> { each!(|a| -a, -a) }
        fn abs<T: Element>(a: R<N>) -> R<N> { each!(|a| a.abs(), a.abs()) }

        fn div<T: Element>(a: R<N>, b: R<N>) -> R<N> {
            if T::FLOAT { each!(floats |a, b| a / b) } else { composed::div::<Self, T>(a, b) }
        }

        fn mul_add<T: Element>(a: R<N>, b: R<N>, c: R<N>) -> R<N> {
            if T::FLOAT {
                R::from_fn::<T>(|i| float::mul_add(a.lanes()[i], b.lanes()[i], c.lanes()[i]))
            } else {
                Self::add::<T>(Self::mul::<T>(a, b), c)
            }
        }

        fn min<T: Element>(a: R<N>, b: R<N>) -> R<N> {
            each!(|a, b| a.min(b), if a < b || b.is_nan() { a } else { b })
        }

        fn max<T: Element>(a: R<N>, b: R<N>) -> R<N> {
            each!(|a, b| a.max(b), if a > b || b.is_nan() { a } else { b })
        }

        fn equal<T: Element>(a: R<N>, b: R<N>) -> R<N> { compare::<T, N>(a, b, T::eq) }
        fn less<T: Element>(a: R<N>, b: R<N>) -> R<N> { compare::<T, N>(a, b, T::lt) }
        fn less_or_equal<T: Element>(a: R<N>, b: R<N>) -> R<N> { compare::<T, N>(a, b, T::le) }

        fn sqrt<T: Element>(a: R<N>) -> R<N> { a.map(float::sqrt::<T>) }
        fn floor<T: Element>(a: R<N>) -> R<N> { round::<T, N>(a, |_, rest| rest < 0.0) }
        fn ceil<T: Element>(a: R<N>) -> R<N> { round::<T, N>(a, |_, rest| rest > 0.0) }
        fn trunc<T: Element>(a: R<N>) -> R<N> { round::<T, N>(a, |_, _| false) }
        fn round<T: Element>(a: R<N>) -> R<N> { round::<T, N>(a, |_, rest| rest.abs() >= 0.5) }

        fn round_ties_even<T: Element>(a: R<N>) -> R<N> {
            round::<T, N>(a, |whole, rest| rest.abs() > 0.5 || rest.abs() == 0.5 && whole % 2 != 0)
        }

        fn copysign<T: Element>(a: R<N>, b: R<N>) -> R<N> { each!(floats |a, b| a.copysign(b)) }
        fn shl<T: Element>(a: R<N>, b: R<N>) -> R<N> { each!(integers |a, b| a << (b & 63)) }
        fn shr<T: Element>(a: R<N>, b: R<N>) -> R<N> { each!(integers |a, b| a >> (b & 63)) }
        fn shl_by<T: Element>(a: R<N>, amount: u32) -> R<N> { each!(integers |a| a << amount) }
        fn shr_by<T: Element>(a: R<N>, amount: u32) -> R<N> { each!(integers |a| a >> amount) }

        fn rounding_shr_by<T: Element>(a: R<N>, amount: u32) -> R<N> {
            each!(integers |a| (a + (1 << (amount - 1))) >> amount)
        }

        fn saturating_add<T: Element>(a: R<N>, b: R<N>) -> R<N> {
            a.zip(b, |a: T, b| clamped::<T>(exact(a) + exact(b)))
        }

        fn saturating_sub<T: Element>(a: R<N>, b: R<N>) -> R<N> {
            a.zip(b, |a: T, b| clamped::<T>(exact(a) - exact(b)))
        }

        fn abs_diff<T: Element>(a: R<N>, b: R<N>) -> R<N> { each!(integers |a, b| (a - b).abs()) }
        fn mul_high<T: Element>(a: R<N>, b: R<N>) -> R<N> { composed::mul_high::<Self, T>(a, b) }

        fn rounding_average<T: Element>(a: R<N>, b: R<N>) -> R<N> {
            each!(integers |a, b| (a + b + 1) >> 1)
        }

        fn count_ones<T: Element>(a: R<N>) -> R<N> {
            each!(integers |a| (a as u64 & T::ONES).count_ones().into())
        }

        fn leading_zeros<T: Element>(a: R<N>) -> R<N> {
            each!(integers |a| ((a as u64 & T::ONES).leading_zeros() - (64 - T::BITS)).into())
        }

        fn reduce<T: Element, const OP: u8>(a: R<N>) -> R<N> {
            let lanes = a.lanes::<T>();
            lanes[1..].iter().fold(Self::splat(lanes[0]), |total, &lane| {
                Self::combine::<T, OP>(total, Self::splat(lane))
            })
        }
    }
}

#[inline]
fn compare<T: Element, const N: usize>(a: R<N>, b: R<N>, holds: impl Fn(&T, &T) -> bool) -> R<N> {
    a.zip(b, |a, b| T::AsUnsigned::from_word(if holds(&a, &b) { u64::MAX } else { 0 }))
}

/// Rounds to a whole number: away from zero if `goes_out` says so of the whole part and the rest.
#[inline]
fn round<T: Element, const N: usize>(a: R<N>, goes_out: impl Fn(i64, f64) -> bool) -> R<N> {
    a.map(|a: T| {
        let value = float::to_f64(a);
        if value.is_nan() || value.abs() >= (1u64 << 52) as f64 {
            return a;
        }
        let whole = value as i64;
        let size = whole.abs() + i64::from(goes_out(whole, value - whole as f64));
        float::from_f64((size as f64).copysign(value))
    })
}
