//! Portable conversions.

use super::float::{self, Format};
use super::{Portable, R, clamped, exact, wrapped};
use crate::vector::isa::Conversion;
use crate::vector::isa::element::*;

impl<const N: usize> Conversion for Portable<N> {
    plain! {
        fn to_float<T: Element>(a: R<N>) -> R<N> {
            match T::KIND {
                I32 => a.map(|a: i32| a as f32),
                U32 => a.map(|a: u32| a as f32),
                I64 => a.map(|a: i64| a as f64),
                _ => a.map(|a: u64| a as f64),
            }
        }

        fn to_integer<T: Element>(a: R<N>) -> R<N> {
            match T::KIND {
                I32 => a.map(|a: f32| a as i32),
                U32 => a.map(|a: f32| a as u32),
                I64 => a.map(|a: f64| a as i64),
                _ => a.map(|a: f64| a as u64),
            }
        }

        fn widen<T: Element, const HIGH: bool>(a: R<N>) -> R<N> {
            R::from_fn::<T::Double>(|lane| convert(a.half::<T>(HIGH)[lane]))
        }

        fn widening_mul<T: Element, const HIGH: bool>(a: R<N>, b: R<N>) -> R<N> {
            let (a, b) = (a.half::<T>(HIGH), b.half::<T>(HIGH));
            R::from_fn::<T::Double>(|lane| wrapped(exact(a[lane]) * exact(b[lane])))
        }

        fn add_pairs<T: Element>(a: R<N>) -> R<N> {
            let a = a.lanes::<T>();
            R::from_fn::<T::Double>(|lane| wrapped(exact(a[2 * lane]) + exact(a[2 * lane + 1])))
        }

        fn narrow<T: Element>(a: R<N>, b: R<N>) -> R<N> { a.join(b, convert::<T, T::Half>) }

        fn saturating_narrow<T: Element, U: Element>(a: R<N>, b: R<N>) -> R<N> {
            a.join(b, |a: T| clamped::<U>(exact(a)))
        }

        fn decode_f16<const HIGH: bool>(a: R<N>) -> R<N> {
            let a = a.half::<u16>(HIGH);
            R::from_fn(|lane| Format::HALF.convert(a[lane].into(), Format::SINGLE) as u32)
        }

        fn encode_f16(a: R<N>, b: R<N>) -> R<N> {
            a.join(b, |a: u32| Format::SINGLE.convert(a.into(), Format::HALF) as u16)
        }
    }
}

impl<const N: usize> R<N> {
    #[inline]
    fn half<T: Element>(&self, high: bool) -> &[T] {
        &self.lanes()[if high { N / T::BYTES / 2 } else { 0 }..]
    }

    /// The lanes of both registers, through a function that halves their width.
    #[inline]
    fn join<T: Element, U: Element>(self, other: Self, op: impl Fn(T) -> U) -> Self {
        let (a, b) = (self.lanes(), other.lanes());
        Self::from_fn(|lane| op(if lane < a.len() { a[lane] } else { b[lane - a.len()] }))
    }
}

/// Rust's `as` between two integers or two floats.
#[inline]
fn convert<T: Element, U: Element>(a: T) -> U {
    if T::FLOAT { float::from_f64(float::to_f64(a)) } else { U::from_word(a.to_word()) }
}
