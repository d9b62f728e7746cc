//! Operations made of others, for the lane types at which a back end has no instruction.

use super::element::Element;
use super::{Accumulate, Arithmetic, Conversion, Register};

inlined! {
    /// Applies a function to the words of each pair of integer lanes.
    pub fn lane_by_lane<I: Arithmetic, T: Element>(
        mut a: I::Register,
        b: I::Register,
        op: impl Fn(u64, u64) -> u64,
    ) -> I::Register {
        for_lanes!(lane in I::BYTES / T::BYTES => {
            let word = op(I::lane::<T>(&a, lane).to_word(), I::lane::<T>(&b, lane).to_word());
            I::set_lane(&mut a, lane, T::from_word(word));
        });
        a
    }

    pub fn div<I: Arithmetic, T: Element>(a: I::Register, b: I::Register) -> I::Register {
        lane_by_lane::<I, T>(a, b, |a, b| match T::SIGNED {
            true => (a as i64).checked_div(b as i64).unwrap_or(0) as u64,
            false => a.checked_div(b).unwrap_or(0),
        })
    }

    pub fn mul_high<I: Arithmetic, T: Element>(a: I::Register, b: I::Register) -> I::Register {
        let exact = |word: u64| if T::SIGNED { i128::from(word as i64) } else { word.into() };
        lane_by_lane::<I, T>(a, b, |a, b| (exact(a).wrapping_mul(exact(b)) >> T::BITS) as u64)
    }

    pub fn add_lanes<S: Accumulate, T: Element, A: Element>(
        total: Register<S>,
        a: Register<S>,
    ) -> Register<S> {
        if const { T::BITS >= A::BITS } {
            S::Isa::add::<A>(total, a)
        } else {
            S::add_lanes::<T::Double, A>(total, S::Isa::add_pairs::<T>(a))
        }
    }

    pub fn add_products<S: Accumulate, T: Element, U: Element, A: Element>(
        total: Register<S>,
        a: Register<S>,
        b: Register<S>,
    ) -> Register<S> {
        let total = add_half_of_products::<S, T, U, A, false>(total, a, b);
        add_half_of_products::<S, T, U, A, true>(total, a, b)
    }

    fn add_half_of_products<S: Accumulate, T: Element, U: Element, A: Element, const HIGH: bool>(
        total: Register<S>,
        a: Register<S>,
        b: Register<S>,
    ) -> Register<S> {
        if const { T::KIND == U::KIND } {
            S::add_lanes::<T::Double, A>(total, S::Isa::widening_mul::<T, HIGH>(a, b))
        } else {
            // A product of mixed signs fits the signed type of twice the width.
            let (a, b) = (S::Isa::widen::<T, HIGH>(a), S::Isa::widen::<U, HIGH>(b));
            let products = S::Isa::mul::<T::Double>(a, b);
            S::add_lanes::<<T::Double as Element>::AsSigned, A>(total, products)
        }
    }
}
