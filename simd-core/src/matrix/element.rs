//! The types of factors and of sums.

/// A type that products are added up in: `i32` (wrapping), `f32` or `f64`.
pub trait Sum: Copy + 'static {
    /// What changes no sum when added to it: −0.0 for floats.
    const IDENTITY: Self;

    /// `self + a * b`.
    fn plus_product(self, a: Self, b: Self) -> Self;
}

macro_rules! float_sums {
    ($($float:ty),*) => {$(
        impl Sum for $float {
            const IDENTITY: Self = -0.0;

            #[inline(always)]
            fn plus_product(self, a: Self, b: Self) -> Self {
                self + a * b
            }
        }
    )*};
}
float_sums!(f32, f64);

impl Sum for i32 {
    const IDENTITY: Self = 0;

    #[inline(always)]
    fn plus_product(self, a: Self, b: Self) -> Self {
        self.wrapping_add(a.wrapping_mul(b))
    }
}

/// An element of an operand, which converts exactly to `C` before it is multiplied.
pub trait Factor<C>: Copy + 'static {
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
