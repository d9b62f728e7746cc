//! What the back ends know about a lane type.

use core::fmt::Debug;
use core::ops::{Add, Mul};

/// The facts of a lane type. It is implemented for the ten primitive numbers only, so any bits are
/// a value.
pub trait Element: Copy + Debug + Default + PartialOrd + Send + Sync + 'static {
    /// Which type it is. A `match` on a constant integer, unlike one on an enum, loses its other
    /// arms in an unoptimised build too.
    const KIND: u8;
    /// The size.
    const BYTES: usize = size_of::<Self>();
    /// The width.
    const BITS: u32 = 8 * Self::BYTES as u32;
    /// Whether it is a float.
    const FLOAT: bool = Self::KIND >= F32;
    /// Whether it is a signed integer.
    const SIGNED: bool = Self::KIND <= I64;
    /// All of its bits.
    const ONES: u64 = u64::MAX >> (64 - Self::BITS);
    /// Its highest bit.
    const TOP_BIT: u64 = 1 << (Self::BITS - 1);
    /// The word of the greatest integer.
    const MAX_WORD: u64 = Self::ONES >> Self::SIGNED as u32;
    /// The word of the least integer.
    const MIN_WORD: u64 = if Self::SIGNED { !Self::MAX_WORD } else { 0 };

    /// The unsigned integer of the same width.
    type AsUnsigned: Element;
    /// The signed integer of the same width.
    type AsSigned: Element;
    /// The same kind of number at twice the width, or itself if there is none.
    type Double: Element;
    /// The same kind of number at half the width, or itself if there is none.
    type Half: Element;

    /// Its bits. A signed integer extends its sign.
    fn to_word(self) -> u64;
    /// The value of a word's low bits.
    fn from_word(word: u64) -> Self;
}

/// A float lane type.
pub trait FloatElement: Element + Add<Output = Self> + Mul<Output = Self> {}

impl FloatElement for f32 {}
impl FloatElement for f64 {}

macro_rules! elements {
    ($($kind:ident = $id:literal: $ty:ident, $unsigned:ty, $signed:ty, $double:ty, $half:ty
        $(, $to:ident $from:ident)?;)*) => {$(
        pub const $kind: u8 = $id;

        impl Element for $ty {
            const KIND: u8 = $kind;
            type AsUnsigned = $unsigned;
            type AsSigned = $signed;
            type Double = $double;
            type Half = $half;

            #[inline(always)]
            fn to_word(self) -> u64 {
                self$(.$to())? as u64
            }

            #[inline(always)]
            fn from_word(word: u64) -> Self {
                $($ty::$from)?(word as _)
            }
        }
    )*};
}

elements! {
    I8 = 0: i8, u8, i8, i16, i8;
    I16 = 1: i16, u16, i16, i32, i8;
    I32 = 2: i32, u32, i32, i64, i16;
    I64 = 3: i64, u64, i64, i64, i32;
    U8 = 4: u8, u8, i8, u16, u8;
    U16 = 5: u16, u16, i16, u32, u8;
    U32 = 6: u32, u32, i32, u64, u16;
    U64 = 7: u64, u64, i64, u64, u32;
    F32 = 8: f32, u32, i32, f64, f32, to_bits from_bits;
    F64 = 9: f64, u64, i64, f64, f32, to_bits from_bits;
}

/// The low bits of `word` in each lane of a 64-bit word.
#[inline(always)]
pub const fn repeated_word<T: Element>(word: u64) -> u64 {
    (word & T::ONES).wrapping_mul(const { u64::MAX / T::ONES })
}

/// The end of an operation that was given a lane type it does not take.
#[cold]
pub fn unsupported() -> ! {
    unreachable!("the operation does not take this lane type")
}
