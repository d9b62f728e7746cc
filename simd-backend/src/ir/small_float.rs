//! The 8- and 16-bit float formats.

use super::Ty;

/// A float format that lanes hold as raw bits and compute with as `f32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum SmallFloat {
    /// `half::f16`.
    F16,
    /// `half::bf16`.
    Bf16,
    /// `float8::F8E4M3`.
    E4M3,
    /// `float8::F8E5M2`.
    E5M2,
}

impl SmallFloat {
    /// The type of its raw bits.
    pub fn storage(self) -> Ty {
        match self {
            Self::F16 | Self::Bf16 => Ty::U16,
            Self::E4M3 | Self::E5M2 => Ty::U8,
        }
    }

    /// How many bits follow the exponent.
    pub fn fraction_bits(self) -> u32 {
        match self {
            Self::F16 => 10,
            Self::Bf16 => 7,
            Self::E4M3 => 3,
            Self::E5M2 => 2,
        }
    }

    /// The exponent field of 1.0.
    pub fn bias(self) -> i32 {
        match self {
            Self::F16 | Self::E5M2 => 15,
            Self::Bf16 => 127,
            Self::E4M3 => 7,
        }
    }

    /// The bits of the greatest finite number.
    pub fn max_finite(self) -> u16 {
        match self {
            Self::F16 => 0x7bff,
            Self::Bf16 => 0x7f7f,
            Self::E4M3 => 0x7e,
            Self::E5M2 => 0x7b,
        }
    }

    /// See [`Op::Decode`](super::Op::Decode).
    pub fn decode(self, bits: u16) -> f32 {
        let sign = self.storage().sign_bit() as u16;
        let magnitude = bits & !sign;
        let value = if magnitude <= self.max_finite() {
            let binade = (magnitude >> self.fraction_bits()).saturating_sub(1);
            let steps = magnitude - (binade << self.fraction_bits());
            (f64::from(steps) * self.spacing(binade.into())) as f32
        } else if magnitude == self.max_finite() + 1 && self != Self::E4M3 {
            f32::INFINITY
        } else if self.storage() == Ty::U8 {
            return f32::from_bits(0x7fff_e000);
        } else {
            f32::NAN
        };
        if bits & sign == 0 { value } else { -value }
    }

    /// See [`Op::Encode`](super::Op::Encode). Ties go to even, and the 8-bit formats saturate.
    pub fn encode(self, value: f32) -> u16 {
        let sign = if value.is_sign_negative() { self.storage().sign_bit() as u16 } else { 0 };
        let magnitude = value.abs().to_bits();
        if value.is_nan() {
            return match self {
                Self::F16 => sign | 0x7e00 | (magnitude >> 13) as u16 & 0x3ff,
                Self::Bf16 => sign | 0x0040 | (magnitude >> 16) as u16,
                Self::E4M3 => sign | 0x7f,
                Self::E5M2 => sign | 0x7e | (magnitude >> 21) as u16 & 1,
            };
        }
        let binade = ((magnitude >> 23) as i32 - 127 + self.bias() - 1).max(0);
        let steps = (f64::from(value.abs()) / self.spacing(binade)).round_ties_even() as u16;
        let limit = self.max_finite() + u16::from(self.storage() == Ty::U16);
        let rounded = (binade << self.fraction_bits()) + i32::from(steps);
        sign | rounded.min(limit.into()) as u16
    }

    /// The gap between neighbours. Binade 0 has the subnormals and the least normal exponent.
    fn spacing(self, binade: i32) -> f64 {
        let exponent = binade + 1 - self.bias() - self.fraction_bits() as i32;
        f64::from_bits(((exponent + 1023) as u64) << 52)
    }
}
