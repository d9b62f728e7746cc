//! Operations on each lane, and reductions.

use super::element::{Element, FloatElement, unsupported};
use super::registers::Registers;
use operator::*;

/// The operators of reductions, as values of a constant generic.
#[expect(missing_docs, reason = "they are named after the operations")]
pub mod operator {
    pub const ADD: u8 = 0;
    pub const MUL: u8 = 1;
    pub const AND: u8 = 2;
    pub const OR: u8 = 3;
    pub const XOR: u8 = 4;
    pub const MIN: u8 = 5;
    pub const MAX: u8 = 6;
    pub const LESSER: u8 = 7;
    pub const GREATER: u8 = 8;
}

macro_rules! declare {
    ($($(#[$doc:meta])* $name:ident($($register:ident),* $(; $amount:ident)?);)*) => {$(
        $(#[$doc])*
        unsafe fn $name<T: Element>(
            $($register: Self::Register,)* $($amount: u32)?
        ) -> Self::Register;
    )*};
}

/// Arithmetic that keeps the lane type. Integers wrap, and floats follow IEEE 754.
pub trait Arithmetic: Registers {
    declare! {
        /// `a + b`.
        add(a, b);
        /// `a - b`.
        sub(a, b);
        /// `a * b`.
        mul(a, b);
        /// `a / b`. An integer division by zero, or one that overflows, gives any value.
        div(a, b);
        /// `a * b + c`, rounded once.
        mul_add(a, b, c);
        /// `-a`.
        neg(a);
        /// The magnitude of a signed integer or a float.
        abs(a);
        /// The lesser. A NaN loses to a number, and either zero may win a tie.
        min(a, b);
        /// The greater. A NaN loses to a number, and either zero may win a tie.
        max(a, b);
        /// The mask of `a == b`.
        equal(a, b);
        /// The mask of `a < b`.
        less(a, b);
        /// The mask of `a <= b`.
        less_or_equal(a, b);

        /// Floats: the square root.
        sqrt(a);
        /// Floats: rounds down.
        floor(a);
        /// Floats: rounds up.
        ceil(a);
        /// Floats: rounds towards zero.
        trunc(a);
        /// Floats: rounds to nearest, ties away from zero.
        round(a);
        /// Floats: rounds to nearest, ties to even.
        round_ties_even(a);
        /// Floats: the magnitude of `a` with the sign of `b`.
        copysign(a, b);

        /// Integers: `a << b`. An amount outside `0..BITS` gives any value.
        shl(a, b);
        /// Integers: `a >> b`. An amount outside `0..BITS` gives any value.
        shr(a, b);
        /// Integers: `a << amount`, for an amount in `0..BITS`.
        shl_by(a; amount);
        /// Integers: `a >> amount`, for an amount in `0..BITS`.
        shr_by(a; amount);
        /// Integers: `a / 2^amount` to nearest, ties up, for an amount in `1..BITS`.
        rounding_shr_by(a; amount);
        /// Integers: the sum, clamped to the type.
        saturating_add(a, b);
        /// Integers: the difference, clamped to the type.
        saturating_sub(a, b);
        /// Integers: `|a - b|`, to be read as unsigned.
        abs_diff(a, b);
        /// Integers: the upper half of the exact product.
        mul_high(a, b);
        /// Integers: `(a + b + 1) >> 1`, without overflow.
        rounding_average(a, b);
        /// Integers: the number of set bits.
        count_ones(a);
        /// Integers: the number of leading zero bits.
        leading_zeros(a);
    }

    /// All lanes combined in any order, in every lane.
    unsafe fn reduce<T: Element, const OP: u8>(a: Self::Register) -> Self::Register;

    inlined! {
        /// The mask of `a != b`.
        fn not_equal<T: Element>(a: Self::Register, b: Self::Register) -> Self::Register {
            Self::not(Self::equal::<T>(a, b))
        }

        /// Floats: `if a < b { a } else { b }`.
        fn lesser<T: Element>(a: Self::Register, b: Self::Register) -> Self::Register {
            Self::select::<T>(Self::less::<T>(a, b), a, b)
        }

        /// Floats: `if a > b { a } else { b }`.
        fn greater<T: Element>(a: Self::Register, b: Self::Register) -> Self::Register {
            Self::select::<T>(Self::less::<T>(b, a), a, b)
        }

        /// Integers: `first, first + 1, …`.
        fn lane_numbers<T: Element>(first: u64) -> Self::Register {
            let mut result = Self::words(0);
            for_lanes!(lane in Self::BYTES / T::BYTES => {
                Self::set_lane(&mut result, lane, T::from_word(first.wrapping_add(lane as u64)));
            });
            result
        }

        /// The mask of the first `count` lanes, of which there are fewer than 128.
        fn leading_mask<T: Element>(count: usize) -> Self::Register {
            let count = Self::splat(T::AsSigned::from_word(count.min(127) as u64));
            Self::less::<T::AsSigned>(Self::lane_numbers::<T::AsSigned>(0), count)
        }

        /// A reduction's operator on each lane.
        fn combine<T: Element, const OP: u8>(
            a: Self::Register,
            b: Self::Register,
        ) -> Self::Register {
            match OP {
                ADD => Self::add::<T>(a, b),
                MUL => Self::mul::<T>(a, b),
                AND => Self::and(a, b),
                OR => Self::or(a, b),
                XOR => Self::xor(a, b),
                MIN => Self::min::<T>(a, b),
                MAX => Self::max::<T>(a, b),
                LESSER => Self::lesser::<T>(a, b),
                GREATER => Self::greater::<T>(a, b),
                _ => unsupported(),
            }
        }

        /// Adds or multiplies the inputs into `total`, lane by lane and then input by input.
        fn fold_in_order<T: FloatElement, const OP: u8, const N: usize>(
            mut total: T,
            inputs: [Self::Register; N],
        ) -> T {
            for_lanes!(lane in Self::BYTES / T::BYTES => {
                for_lanes!(input in N => {
                    let value = Self::lane(&inputs[input], lane);
                    total = if const { OP == ADD } { total + value } else { total * value };
                });
            });
            total
        }
    }
}
