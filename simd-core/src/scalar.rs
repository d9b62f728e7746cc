//! Fixed-point operations on single numbers, which [`vectorize`](crate::vectorize) turns into the
//! instructions of the same meaning.
//!
//! Each is computed in unbounded precision, so none overflows or panics.
//!
//! ```
//! use simd_core::scalar::round_narrow_u32_to_u16;
//!
//! assert_eq!(round_narrow_u32_to_u16(384, 8), 2);
//! assert_eq!(round_narrow_u32_to_u16(u32::MAX, 8), u16::MAX);
//! ```

macro_rules! narrowing {
    ($($from:ident => $to:ident: $narrow:ident, $round_narrow:ident;)*) => {$(
        #[doc = concat!("`x` clamped to the range of `", stringify!($to), "`.")]
        #[inline]
        #[must_use]
        pub const fn $narrow(x: $from) -> $to {
            if x < $to::MIN as $from {
                $to::MIN
            } else if x > $to::MAX as $from {
                $to::MAX
            } else {
                x as $to
            }
        }

        #[doc = concat!("`x / 2^shift`, rounded to nearest with ties up, and clamped to the range of `", stringify!($to), "`.")]
        #[inline]
        #[must_use]
        pub const fn $round_narrow(x: $from, shift: u32) -> $to {
            if shift == 0 {
                return $narrow(x);
            }
            let halves = x.unbounded_shr(shift - 1);
            $narrow(halves - (halves >> 1))
        }
    )*};
}

narrowing! {
    i16 => i8: narrow_i16_to_i8, round_narrow_i16_to_i8;
    i16 => u8: narrow_i16_to_u8, round_narrow_i16_to_u8;
    u16 => u8: narrow_u16_to_u8, round_narrow_u16_to_u8;
    i32 => i8: narrow_i32_to_i8, round_narrow_i32_to_i8;
    i32 => u8: narrow_i32_to_u8, round_narrow_i32_to_u8;
    u32 => u8: narrow_u32_to_u8, round_narrow_u32_to_u8;
    i32 => i16: narrow_i32_to_i16, round_narrow_i32_to_i16;
    i32 => u16: narrow_i32_to_u16, round_narrow_i32_to_u16;
    u32 => u16: narrow_u32_to_u16, round_narrow_u32_to_u16;
    u64 => u16: narrow_u64_to_u16, round_narrow_u64_to_u16;
    i64 => i32: narrow_i64_to_i32, round_narrow_i64_to_i32;
    u64 => u32: narrow_u64_to_u32, round_narrow_u64_to_u32;
}

macro_rules! averages {
    ($($int:ident: $name:ident;)*) => {$(
        /// `(a + b + 1) >> 1`.
        #[inline]
        #[must_use]
        pub const fn $name(a: $int, b: $int) -> $int {
            (a | b) - ((a ^ b) >> 1)
        }
    )*};
}

averages! {
    u8: rounding_average_u8;
    u16: rounding_average_u16;
    i16: rounding_average_i16;
}

macro_rules! high_products {
    ($($int:ident in $wide:ident: $name:ident;)*) => {$(
        #[doc = concat!("The upper half of the `", stringify!($wide), "` product.")]
        #[inline]
        #[must_use]
        pub const fn $name(a: $int, b: $int) -> $int {
            ((a as $wide * b as $wide) >> $int::BITS) as $int
        }
    )*};
}

high_products! {
    i16 in i32: mul_high_i16;
    u16 in u32: mul_high_u16;
    i32 in i64: mul_high_i32;
    u32 in u64: mul_high_u32;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_keeps_the_carry_at_every_shift() {
        let exact = |x: i128, shift: u32| (x + (1 << shift >> 1)) >> shift;
        for shift in 0..70 {
            for x in [i32::MIN, -385, -384, -129, -128, -1, 0, 1, 127, 128, 32767, i32::MAX] {
                let (signed, unsigned) = (exact(x.into(), shift), exact((x as u32).into(), shift));
                assert_eq!(round_narrow_i32_to_i8(x, shift), signed.clamp(-128, 127) as i8);
                assert_eq!(round_narrow_i32_to_u16(x, shift), signed.clamp(0, 65535) as u16);
                assert_eq!(round_narrow_u32_to_u8(x as u32, shift), unsigned.min(255) as u8);
            }
        }
    }

    #[test]
    fn averages_and_products_do_not_overflow() {
        assert_eq!(rounding_average_u8(255, 254), 255);
        assert_eq!(rounding_average_i16(i16::MIN, i16::MAX), 0);
        assert_eq!(mul_high_i16(i16::MIN, i16::MIN), 1 << 14);
        assert_eq!(mul_high_i32(-1, 1), -1);
        assert_eq!(mul_high_u32(u32::MAX, u32::MAX), u32::MAX - 1);
    }
}
