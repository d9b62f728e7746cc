//! The types of factors and of sums.

/// A number that is nothing but its bits. Kernels are chosen by its format, at compile time.
pub trait Element: Copy + 'static {
    const FORMAT: Format;
}

macro_rules! formats {
    ($($format:ident: $element:ty),*) => {
        #[derive(Clone, Copy, Debug)]
        pub enum Format {
            $($format),*
        }

        $(impl Element for $element {
            const FORMAT: Format = Format::$format;
        })*
    };
}
formats! {
    I8: i8, U8: u8, I16: i16, U16: u16, I32: i32,
    E4M3: E4M3, E5M2: E5M2, F16: F16, Bf16: Bf16, F32: f32, F64: f64
}

/// A type that products are added up in: `i32` (wrapping), `f32` or `f64`.
pub trait Sum: Factor<Self> {
    /// What changes no sum when added to it: −0.0 for floats.
    const IDENTITY: Self;

    /// `self + other`.
    fn plus(self, other: Self) -> Self;

    /// `self * other`.
    fn times(self, other: Self) -> Self;

    /// The magnitude of `self - other`.
    fn distance(self, other: Self) -> Self;
}

macro_rules! float_sums {
    ($($float:ty),*) => {$(
        impl Sum for $float {
            const IDENTITY: Self = -0.0;

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self + other
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self * other
            }

            #[inline(always)]
            fn distance(self, other: Self) -> Self {
                (self - other).abs()
            }
        }
    )*};
}
float_sums!(f32, f64);

impl Sum for i32 {
    const IDENTITY: Self = 0;

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        self.wrapping_mul(other)
    }

    #[inline(always)]
    fn distance(self, other: Self) -> Self {
        self.wrapping_sub(other).wrapping_abs()
    }
}

/// An element of an operand, which converts exactly to `C` before it is multiplied.
pub trait Factor<C>: Element {
    /// The same value as a `C`.
    fn widen(self) -> C;
}

macro_rules! primitive_factors {
    ($($sum:ty: $($factor:ty),*;)*) => {$($(
        impl Factor<$sum> for $factor {
            #[inline(always)]
            fn widen(self) -> $sum {
                self.into()
            }
        }
    )*)*};
}
primitive_factors! {
    i32: i8, u8, i16, u16, i32;
    f32: i8, u8, i16, f32;
    f64: f32, f64;
}

macro_rules! small_floats {
    ($($(#[$doc:meta])* $name:ident($bits:ty) = $decode:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        #[repr(transparent)]
        pub struct $name(pub $bits);

        impl Factor<f32> for $name {
            #[inline]
            fn widen(self) -> f32 {
                $decode(self.0)
            }
        }
    )*};
}
small_floats! {
    /// The bits of an IEEE half-precision float.
    F16(u16) = decode_f16;
    /// The bits of a bfloat16.
    Bf16(u16) = |bits| f32::from_bits(u32::from(bits) << 16);
    /// The bits of an 8-bit float with four exponent bits.
    E4M3(u8) = decode_e4m3;
    /// The bits of an 8-bit float with five exponent bits.
    E5M2(u8) = |bits| decode_f16(u16::from(bits) << 8);
}

#[inline]
fn decode_f16(bits: u16) -> f32 {
    let magnitude = u32::from(bits & 0x7FFF);
    let unsigned = match magnitude {
        ..0x0400 => (magnitude as f32 / (1 << 24) as f32).to_bits(),
        0x0400..0x7C00 => (magnitude << 13) + ((127 - 15) << 23),
        _ => magnitude << 13 | f32::INFINITY.to_bits(),
    };
    f32::from_bits(u32::from(bits & 0x8000) << 16 | unsigned)
}

/// Moved into the fields of an `f16`, whose bias is 8 more, the bits stand for 2⁻⁸ of their value.
#[inline]
fn decode_e4m3(bits: u8) -> f32 {
    match u16::from(bits & 0x7F) {
        0x7F => f32::NAN,
        magnitude => decode_f16(u16::from(bits & 0x80) << 8 | magnitude << 7) * 256.0,
    }
}
