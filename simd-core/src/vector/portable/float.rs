//! The float operations that `core` lacks, in integer arithmetic.

use crate::vector::isa::element::Element;

#[inline]
pub fn to_f64<T: Element>(a: T) -> f64 {
    if T::BITS == 32 { f32::from_word(a.to_word()).into() } else { f64::from_word(a.to_word()) }
}

#[inline]
pub fn from_f64<T: Element>(a: f64) -> T {
    T::from_word(if T::BITS == 32 { (a as f32).to_word() } else { a.to_word() })
}

pub fn sqrt<T: Element>(a: T) -> T {
    let value = to_f64(a);
    if value < 0.0 {
        return from_f64(f64::NAN);
    } else if value == 0.0 || !value.is_finite() {
        return a;
    }
    let mut square = Number::of(a).normalised();
    if square.exponent % 2 != 0 {
        square = Number { size: square.size << 1, exponent: square.exponent - 1, ..square };
    }
    let root = square.size.isqrt();
    let size = root | u128::from(root * root != square.size);
    Number { size, exponent: square.exponent / 2, ..square }.rounded()
}

pub fn mul_add<T: Element>(a: T, b: T, c: T) -> T {
    let [x, y, z] = [a, b, c].map(to_f64);
    if !x.is_finite() || !y.is_finite() || x == 0.0 || y == 0.0 {
        return from_f64(x * y + z);
    } else if !z.is_finite() {
        return c;
    }
    let (a, b) = (Number::of(a), Number::of(b));
    let (negative, exponent) = (a.negative != b.negative, a.exponent + b.exponent);
    let product = Number { negative, size: a.size * b.size, exponent };
    if z == 0.0 { product } else { product.plus(Number::of(c)) }.rounded()
}

/// `±size * 2^exponent`. The lowest bit of a long `size` may stand for all that was dropped.
#[derive(Clone, Copy)]
struct Number {
    negative: bool,
    size: u128,
    exponent: i32,
}

impl Number {
    fn of<T: Element>(a: T) -> Self {
        Format::of::<T>().decode(a.to_word())
    }

    fn rounded<T: Element>(self) -> T {
        T::from_word(Format::of::<T>().encode(self))
    }

    /// The same nonzero number with 126 bits, which leaves room for a carry.
    fn normalised(self) -> Self {
        let shift = self.size.leading_zeros() - 2;
        Self { size: self.size << shift, exponent: self.exponent - shift as i32, ..self }
    }

    /// The sum of two nonzero numbers.
    fn plus(self, other: Self) -> Self {
        let (a, b) = (self.normalised(), other.normalised());
        let (large, small) =
            if (a.exponent, a.size) > (b.exponent, b.size) { (a, b) } else { (b, a) };
        let shift = (large.exponent - small.exponent).min(127);
        let kept = small.size >> shift;
        let term = kept | u128::from(kept << shift != small.size);
        let size = if a.negative == b.negative { large.size + term } else { large.size - term };
        Self { negative: large.negative && size != 0, size, ..large }
    }
}

/// The widths of an IEEE 754 format's fields.
#[derive(Clone, Copy)]
pub struct Format {
    exponent: u32,
    fraction: u32,
}

impl Format {
    pub const HALF: Self = Self { exponent: 5, fraction: 10 };
    pub const SINGLE: Self = Self { exponent: 8, fraction: 23 };
    const DOUBLE: Self = Self { exponent: 11, fraction: 52 };

    fn of<T: Element>() -> Self {
        if T::BITS == 32 { Self::SINGLE } else { Self::DOUBLE }
    }

    /// The nearest value in another format.
    pub fn convert(self, bits: u64, to: Self) -> u64 {
        let number = self.decode(bits);
        if bits & self.infinity() != self.infinity() {
            return to.encode(number);
        }
        let is_nan = number.size != 1 << self.fraction;
        to.sign(number.negative) | to.infinity() | u64::from(is_nan) << (to.fraction - 1)
    }

    fn sign(self, negative: bool) -> u64 {
        u64::from(negative) << (self.exponent + self.fraction)
    }

    fn infinity(self) -> u64 {
        ((1 << self.exponent) - 1) << self.fraction
    }

    /// The exponent of the least subnormal.
    fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent - 1)) - self.fraction as i32
    }

    fn decode(self, bits: u64) -> Number {
        let magnitude = bits & !self.sign(true);
        let binade = (magnitude >> self.fraction).saturating_sub(1);
        Number {
            negative: magnitude != bits,
            size: (magnitude - (binade << self.fraction)).into(),
            exponent: self.least_exponent() + binade as i32,
        }
    }

    /// Rounds to nearest, with ties to even.
    fn encode(self, Number { negative, size, exponent }: Number) -> u64 {
        let Some(top) = size.checked_ilog2() else { return self.sign(negative) };
        let unit = (exponent + top as i32 - self.fraction as i32).max(self.least_exponent());
        let units = match unit - exponent {
            shift @ ..=0 => size << -shift,
            shift @ 1..128 => (size + (1 << (shift - 1)) - 1 + (size >> shift & 1)) >> shift,
            _ => 0,
        };
        let magnitude = (((unit - self.least_exponent()) as u128) << self.fraction) + units;
        self.sign(negative) | magnitude.min(self.infinity().into()) as u64
    }
}
