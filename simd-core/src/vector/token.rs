//! The tokens that prove CPU features, and the vectors that they make.

use core::fmt::Debug;

use super::isa::{Accumulate, Memory, Registers};
use super::{Integer, Lane, Vector};

mod sealed {
    pub trait Sealed {}
}

/// Proof that the CPU has an instruction set. The trait is sealed.
///
/// Every [`Vector`] descends from a token, which is why its operations are safe.
pub trait Simd: sealed::Sealed + Accumulate + Copy + Debug + Send + Sync + 'static {
    /// Calls `code` with the token's features enabled.
    ///
    /// Vector operations become single instructions only where they are inlined into this call, so
    /// mark the functions between `code` and the operations `#[inline(always)]`.
    fn run<R>(self, code: impl FnOnce() -> R) -> R;

    /// `value` in every lane.
    #[inline(always)]
    fn splat<T: Lane>(self, value: T) -> Vector<T, Self> {
        // SAFETY: `self` proves the features.
        unsafe { Vector::new(Self::Isa::splat(value)) }
    }

    /// `lane(0), lane(1), …`.
    #[inline(always)]
    fn vector_from_fn<T: Lane>(self, mut lane: impl FnMut(usize) -> T) -> Vector<T, Self> {
        let mut vector = self.splat(T::default());
        for (index, value) in vector.as_mut_slice().iter_mut().enumerate() {
            *value = lane(index);
        }
        vector
    }

    /// The first elements of a slice.
    ///
    /// # Panics
    ///
    /// If it has fewer than [`Vector::LANES`].
    #[inline(always)]
    #[track_caller]
    fn load<T: Lane>(self, from: &[T]) -> Vector<T, Self> {
        let from = &from[..Vector::<T, Self>::LANES];
        // SAFETY: `self` proves the features, and `from` has an element for each lane.
        unsafe { Vector::new(Self::Isa::load(from.as_ptr(), 0)) }
    }

    /// The first elements of a slice of any length, and `fill` in the lanes past its end.
    #[inline(always)]
    fn load_partial<T: Lane>(self, from: &[T], fill: T) -> Vector<T, Self> {
        let count = from.len().min(Vector::<T, Self>::LANES);
        let mut vector = self.splat(fill);
        vector.as_mut_slice()[..count].copy_from_slice(&from[..count]);
        vector
    }

    /// The elements at `0, stride, 2 * stride, …`.
    ///
    /// # Panics
    ///
    /// If the last of them is out of bounds.
    #[inline(always)]
    #[track_caller]
    fn load_strided<T: Lane>(self, from: &[T], stride: usize) -> Vector<T, Self> {
        let lanes = Vector::<T, Self>::LANES;
        let from = &from[..=stride.saturating_mul(lanes - 1)];
        // SAFETY: `self` proves the features, and `from` reaches the last lane's element.
        unsafe {
            Vector::new(Self::Isa::load_strided::<T, T>(from.as_ptr(), 0, stride as isize, lanes))
        }
    }

    /// The first records of a slice, with one vector for each of their 2 to 4 fields.
    ///
    /// # Panics
    ///
    /// If it has fewer than [`Vector::LANES`].
    #[inline(always)]
    #[track_caller]
    fn load_records<T: Lane, const K: usize>(self, from: &[[T; K]]) -> [Vector<T, Self>; K] {
        const { assert!(2 <= K && K <= 4, "a record has 2 to 4 fields") };
        let from = from[..Vector::<T, Self>::LANES].as_flattened();
        // SAFETY: `self` proves the features, `from` has a record for each lane, and a vector is
        // a transparent wrapper of its register.
        unsafe { core::mem::transmute_copy(&Self::Isa::load_records::<T, K>(from.as_ptr(), 0)) }
    }

    /// `table[index % N]` for each lane, from a table that is held in registers. `N` is a power of
    /// two, and the table has at most 256 bytes, or 64 if its elements are wider than a byte.
    #[inline(always)]
    fn look_up<T: Lane, I: Integer<Unsigned = I>, const N: usize>(
        self,
        table: &[T; N],
        indices: Vector<I, Self>,
    ) -> Vector<T, Self> {
        const {
            assert!(T::BITS == I::BITS, "the indices must be as wide as the elements");
            assert!(N.is_power_of_two(), "the table's length must be a power of two");
            assert!(N * T::BYTES <= if T::BYTES == 1 { 256 } else { 64 }, "too long; see `gather`");
        };
        super::moves::look_up(table, indices & self.splat(I::from_word(N as u64 - 1)))
    }

    /// `table[index]` for each lane. The indices are unsigned, and as wide as the elements.
    ///
    /// # Panics
    ///
    /// If an index is out of bounds.
    #[inline(always)]
    #[track_caller]
    fn gather<T: Lane, I: Integer<Unsigned = I>>(
        self,
        table: &[T],
        indices: Vector<I, Self>,
    ) -> Vector<T, Self> {
        const { assert!(T::BITS == I::BITS, "the indices must be as wide as the elements") };
        let length = table.len() as u64;
        let fit = length > I::MAX_WORD || indices.lt(self.splat(I::from_word(length))).all();
        assert!(fit, "an index is out of bounds");
        // SAFETY: `self` proves the features, and every index is in bounds.
        unsafe { Vector::new(Self::Isa::gather::<T, T>(table.as_ptr(), indices.register())) }
    }
}

/// Plain Rust that runs anywhere, and the reference for the other tokens. Its vectors have `BYTES`
/// bytes, which is any positive multiple of 8.
#[derive(Clone, Copy, Debug, Default)]
pub struct Portable<const BYTES: usize>;

impl<const BYTES: usize> sealed::Sealed for Portable<BYTES> {}

impl<const BYTES: usize> Simd for Portable<BYTES> {
    #[inline(always)]
    fn run<R>(self, code: impl FnOnce() -> R) -> R {
        code()
    }
}

macro_rules! tokens {
    (#[$cfg:meta] $($(#[$doc:meta])* $name:ident: $features:literal;)*) => {$(
        $(#[$doc])*
        #[$cfg]
        #[derive(Clone, Copy, Debug)]
        #[non_exhaustive]
        pub struct $name;

        #[$cfg]
        impl $name {
            /// The token, if this CPU has the features.
            #[inline]
            pub fn new() -> Option<Self> {
                crate::Target::$name.is_available().then_some(Self)
            }

            /// The token, unchecked.
            ///
            /// # Safety
            ///
            /// The CPU must have the features.
            #[inline(always)]
            pub const unsafe fn new_unchecked() -> Self {
                Self
            }
        }

        #[$cfg]
        impl sealed::Sealed for $name {}

        #[$cfg]
        impl Simd for $name {
            #[inline(always)]
            fn run<R>(self, code: impl FnOnce() -> R) -> R {
                #[inline]
                #[target_feature(enable = $features)]
                fn enabled<R>(code: impl FnOnce() -> R) -> R {
                    code()
                }
                // SAFETY: `self` proves the features.
                unsafe { enabled(code) }
            }
        }
    )*};
}

tokens! {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    /// 32-byte vectors on x86-64 with AVX2, FMA and F16C.
    Avx2: "avx2,fma,f16c";
    /// 64-byte vectors on x86-64 with AVX-512's F, CD, BW, DQ and VL, and POPCNT, BMI1 and BMI2.
    Avx512: "popcnt,bmi1,bmi2,avx512f,avx512cd,avx512bw,avx512dq,avx512vl";
    /// [`Avx512`], with VPDPBUSD for sums of products of bytes.
    Avx512Vnni: "popcnt,bmi1,bmi2,avx512f,avx512cd,avx512bw,avx512dq,avx512vl,avx512vnni";
}

tokens! {
    #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
    /// 16-byte vectors on AArch64.
    Neon: "neon";
    /// [`Neon`], with SDOT and UDOT for sums of bytes and of their products.
    Dotprod: "neon,dotprod";
    /// [`Dotprod`], with USDOT for products of mixed signs.
    I8mm: "neon,dotprod,i8mm";
    /// [`Neon`], with BFMLAL for products of `bf16`.
    Bf16: "neon,bf16";
}
