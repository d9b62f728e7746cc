//! Operations that change the lane type.

use super::arithmetic::Arithmetic;
use super::element::Element;

/// Conversions. `T` is the operands' lane type unless a description says otherwise, and `HIGH`
/// chooses the second half of the lanes over the first.
pub trait Conversion: Arithmetic {
    /// Rust's `as` from an integer to the float of its width.
    unsafe fn to_float<T: Element>(a: Self::Register) -> Self::Register;
    /// Rust's `as` to the integer `T` from the float of its width.
    unsafe fn to_integer<T: Element>(a: Self::Register) -> Self::Register;

    /// Half of the integer or `f32` lanes at twice the width. A mask widens as a signed integer.
    unsafe fn widen<T: Element, const HIGH: bool>(a: Self::Register) -> Self::Register;
    /// The exact products of half of the integer lanes.
    unsafe fn widening_mul<T: Element, const HIGH: bool>(
        a: Self::Register,
        b: Self::Register,
    ) -> Self::Register;
    /// The exact sums of neighbouring integer lanes.
    unsafe fn add_pairs<T: Element>(a: Self::Register) -> Self::Register;

    /// The lanes of both registers at half the width: integers truncate and `f64` rounds.
    unsafe fn narrow<T: Element>(a: Self::Register, b: Self::Register) -> Self::Register;
    /// The integer lanes of both registers, clamped to the type `N` of half the width.
    unsafe fn saturating_narrow<T: Element, N: Element>(
        a: Self::Register,
        b: Self::Register,
    ) -> Self::Register;

    /// Half of the lanes of `f16` bit patterns, as `f32`.
    unsafe fn decode_f16<const HIGH: bool>(a: Self::Register) -> Self::Register;
    /// The `f32` lanes of both registers, rounded to `f16` bit patterns.
    unsafe fn encode_f16(a: Self::Register, b: Self::Register) -> Self::Register;

    inlined! {
        /// The leading integer lanes as the wider type `W`, extended by their own signedness.
        fn extend<T: Element, W: Element>(a: Self::Register) -> Self::Register {
            let mut a = Self::widen::<T, false>(a);
            if const { W::BITS >= 4 * T::BITS } {
                a = Self::widen::<T::Double, false>(a);
            }
            if const { W::BITS == 8 * T::BITS } {
                a = Self::widen::<<T::Double as Element>::Double, false>(a);
            }
            a
        }

        /// The lanes of two masks at half the width.
        fn narrow_mask<T: Element>(a: Self::Register, b: Self::Register) -> Self::Register {
            Self::narrow::<T::AsSigned>(a, b)
        }
    }
}
