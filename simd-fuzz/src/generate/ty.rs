//! The element types.

use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    Usize,
    F32,
    F64,
    Bool,
    F16,
    Bf16,
    E4M3,
    E5M2,
}

use Ty::*;

impl Ty {
    pub const INTEGERS: [Self; 9] = [I32, U8, U32, I8, U16, I16, U64, I64, Usize];
    pub const FLOATS: [Self; 2] = [F32, F64];
    pub const SMALL_FLOATS: [Self; 4] = [F16, Bf16, E4M3, E5M2];

    pub fn bits(self) -> u32 {
        match self {
            U8 | I8 | Bool | E4M3 | E5M2 => 8,
            U16 | I16 | F16 | Bf16 => 16,
            U32 | I32 | F32 => 32,
            U64 | I64 | Usize | F64 => 64,
        }
    }

    pub fn is_integer(self) -> bool {
        Self::INTEGERS.contains(&self)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64)
    }

    /// Whether it is `f32` or `f64`.
    pub fn is_float(self) -> bool {
        Self::FLOATS.contains(&self)
    }

    pub fn is_small_float(self) -> bool {
        Self::SMALL_FLOATS.contains(&self)
    }

    /// Whether `as` converts it to every other such type.
    pub fn is_number(self) -> bool {
        self.is_integer() || self.is_float()
    }

    /// The integer type of that width and sign.
    pub fn integer(bits: u32, signed: bool) -> Self {
        let found = Self::INTEGERS.iter().find(|ty| ty.bits() == bits && ty.is_signed() == signed);
        *found.expect("there are integers of 8 to 64 bits")
    }

    /// An integer type's values.
    pub fn range(self) -> RangeInclusive<i128> {
        let count = 1 << self.bits();
        if self.is_signed() { -count / 2..=count / 2 - 1 } else { 0..=count - 1 }
    }

    /// Whether it implements `From<source>`, for two numbers.
    pub fn is_from(self, source: Self) -> bool {
        let keeps_sign = self.is_float() || self.is_signed() || !source.is_signed();
        let keeps_fraction = self.is_float() || source.is_integer();
        self != Usize && source.bits() < self.bits() && keeps_sign && keeps_fraction
    }
}

impl std::fmt::Display for Ty {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            E4M3 | E5M2 => write!(f, "F8{self:?}"),
            _ => f.write_str(&format!("{self:?}").to_lowercase()),
        }
    }
}
