//! Vector operations that change the lane type.

use super::isa::Conversion;
use super::{Integer, Lane, Simd, Vector, Widen};

/// Wraps the result of register operations, for which a vector at hand proves the features.
macro_rules! vector {
    ($register:expr) => {
        // SAFETY: a vector proves the features.
        unsafe { Vector::new($register) }
    };
}

impl<T: Lane, S: Simd> Vector<T, S> {
    /// The same bits as lanes of any other type.
    #[inline(always)]
    #[must_use]
    pub fn bitcast<U: Lane>(self) -> Vector<U, S> {
        vector!(self.register())
    }

    /// Rust's `as` to a type of the same width: a float saturates, and NaN gives 0.
    #[inline(always)]
    #[must_use]
    pub fn cast<U: Lane>(self) -> Vector<U, S> {
        const { assert!(T::BITS == U::BITS, "`cast` keeps the width; see `widen` and `narrow`") };
        if const { T::FLOAT == U::FLOAT } {
            self.bitcast()
        } else if U::FLOAT {
            vector!(S::Isa::to_float::<T>(self.register()))
        } else {
            vector!(S::Isa::to_integer::<U>(self.register()))
        }
    }
}

impl<T: Widen, S: Simd> Vector<T, S> {
    /// The first and the second half of the lanes, at twice the width.
    #[inline(always)]
    #[must_use]
    pub fn widen(self) -> [Vector<T::Wide, S>; 2] {
        let a = self.register();
        [vector!(S::Isa::widen::<T, false>(a)), vector!(S::Isa::widen::<T, true>(a))]
    }

    /// The lanes of two wider vectors, by Rust's `as`: integers truncate and floats round.
    #[inline(always)]
    #[must_use]
    pub fn narrow([low, high]: [Vector<T::Wide, S>; 2]) -> Self {
        vector!(S::Isa::narrow::<T::Wide>(low.register(), high.register()))
    }
}

impl<T: Integer + Widen, S: Simd> Vector<T, S> {
    /// The lanes of two integer vectors of twice the width and either signedness, clamped to `T`.
    #[inline(always)]
    #[must_use]
    pub fn saturating_narrow<W: Integer>([low, high]: [Vector<W, S>; 2]) -> Self {
        const { assert!(W::BITS == 2 * T::BITS, "the lanes must be twice as wide") };
        vector!(S::Isa::saturating_narrow::<W, T>(low.register(), high.register()))
    }

    /// The exact products of the first and of the second half of the lanes.
    #[inline(always)]
    #[must_use]
    pub fn widening_mul(self, other: Self) -> [Vector<T::Wide, S>; 2] {
        let (a, b) = (self.register(), other.register());
        let low = vector!(S::Isa::widening_mul::<T, false>(a, b));
        [low, vector!(S::Isa::widening_mul::<T, true>(a, b))]
    }
}

/// Sums of narrower lanes. Which lane of the total takes which term is unspecified, so only its
/// [`reduce_add`](Vector::reduce_add) has a meaning.
impl<T: Integer, S: Simd> Vector<T, S> {
    /// Adds the lanes of a narrower vector.
    #[inline(always)]
    #[must_use]
    pub fn add_lanes<A: Integer>(self, a: Vector<A, S>) -> Self {
        const { assert!(A::BITS < T::BITS, "the terms must be narrower than the total") };
        vector!(S::add_lanes::<A, T>(self.register(), a.register()))
    }

    /// Adds the exact products of two narrower vectors, which have one width and any signedness.
    #[inline(always)]
    #[must_use]
    pub fn add_products<A: Integer, B: Integer>(self, a: Vector<A, S>, b: Vector<B, S>) -> Self {
        const { assert!(A::BITS == B::BITS, "the factors must have one width") };
        const { assert!(A::BITS < T::BITS, "the factors must be narrower than the total") };
        vector!(S::add_products::<A, B, T>(self.register(), a.register(), b.register()))
    }

    /// Adds the distances between bytes.
    #[inline(always)]
    #[must_use]
    pub fn add_abs_diffs(self, a: Vector<u8, S>, b: Vector<u8, S>) -> Self {
        const { assert!(T::BITS > 8, "the total must be wider than a byte") };
        vector!(S::add_abs_diffs::<T>(self.register(), a.register(), b.register()))
    }
}

/// Half-precision floats, which vectors hold as `u16` bit patterns.
impl<S: Simd> Vector<u16, S> {
    /// The first and the second half of the lanes, read as `f16`.
    #[inline(always)]
    #[must_use]
    pub fn decode_f16(self) -> [Vector<f32, S>; 2] {
        let a = self.register();
        [vector!(S::Isa::decode_f16::<false>(a)), vector!(S::Isa::decode_f16::<true>(a))]
    }

    /// The lanes of two vectors, rounded to the nearest `f16`.
    #[inline(always)]
    #[must_use]
    pub fn encode_f16([low, high]: [Vector<f32, S>; 2]) -> Self {
        vector!(S::Isa::encode_f16(low.register(), high.register()))
    }
}

/// Sums of the products of half-precision floats. Which lane of the total takes which product is
/// unspecified, and each addition rounds once.
impl<S: Simd> Vector<f32, S> {
    /// Adds the products of `f16` bit patterns.
    #[inline(always)]
    #[must_use]
    pub fn add_f16_products(self, a: Vector<u16, S>, b: Vector<u16, S>) -> Self {
        let (total, a, b) = (self.register(), a.register(), b.register());
        vector!(S::add_f16_products::<true>(S::add_f16_products::<false>(total, a, b), a, b))
    }

    /// Adds the products of `bf16` bit patterns.
    #[inline(always)]
    #[must_use]
    pub fn add_bf16_products(self, a: Vector<u16, S>, b: Vector<u16, S>) -> Self {
        let (total, a, b) = (self.register(), a.register(), b.register());
        vector!(S::add_bf16_products::<true>(S::add_bf16_products::<false>(total, a, b), a, b))
    }
}
