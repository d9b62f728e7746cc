//! Lane types.

/// The type of one lane. Every target has 64-bit pointers, so `usize` is [`Ty::U64`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[expect(missing_docs, reason = "they are Rust's primitive types")]
pub enum Ty {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
}

impl Ty {
    /// Every type.
    pub const ALL: [Self; 11] = {
        use Ty::*;
        [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64]
    };

    /// The integer type of this width, which is 8, 16, 32 or 64.
    pub fn integer(signed: bool, bits: u32) -> Self {
        match (signed, bits) {
            (true, 8) => Self::I8,
            (true, 16) => Self::I16,
            (true, 32) => Self::I32,
            (true, 64) => Self::I64,
            (false, 8) => Self::U8,
            (false, 16) => Self::U16,
            (false, 32) => Self::U32,
            (false, 64) => Self::U64,
            _ => unreachable!("no integer lane has {bits} bits"),
        }
    }

    /// The width; 1 for `bool`.
    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::I8 | Self::U8 => 8,
            Self::I16 | Self::U16 => 16,
            Self::I32 | Self::U32 | Self::F32 => 32,
            Self::I64 | Self::U64 | Self::F64 => 64,
        }
    }

    /// The size in memory.
    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// Whether it is `f32` or `f64`.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether it is a signed or an unsigned integer.
    pub fn is_integer(self) -> bool {
        !self.is_float() && self != Self::Bool
    }

    /// Whether it is a signed integer.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The unsigned integer of the same size.
    pub fn unsigned(self) -> Self {
        Self::integer(false, self.bytes() * 8)
    }

    /// The signed integer of the same size.
    pub fn signed(self) -> Self {
        Self::integer(true, self.bytes() * 8)
    }

    /// All of its bits set.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// The least value of an integer type.
    pub fn min_value(self) -> i128 {
        if self.is_signed() { -(1 << (self.bits() - 1)) } else { 0 }
    }

    /// The greatest value of an integer type.
    pub fn max_value(self) -> i128 {
        self.min_value() + i128::from(self.mask())
    }

    /// The integer that `bits` stands for in this type.
    pub fn integer_value(self, bits: u64) -> i128 {
        let value = i128::from(bits & self.mask());
        if value > self.max_value() { value - (1 << self.bits()) } else { value }
    }

    /// The bits of an integer, wrapped to this type.
    pub fn integer_bits(self, value: i128) -> u64 {
        value as u64 & self.mask()
    }

    /// The number that `bits` stands for in this float type.
    pub fn float_value(self, bits: u64) -> f64 {
        if self == Self::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
    }

    /// The bits of a number, rounded to this float type.
    pub fn float_bits(self, value: f64) -> u64 {
        if self == Self::F32 { (value as f32).to_bits().into() } else { value.to_bits() }
    }

    /// Its highest bit alone.
    pub fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// The name in Rust.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::I8 => "i8",
            Self::I16 => "i16",
            Self::I32 => "i32",
            Self::I64 => "i64",
            Self::U8 => "u8",
            Self::U16 => "u16",
            Self::U32 => "u32",
            Self::U64 => "u64",
            Self::F32 => "f32",
            Self::F64 => "f64",
        }
    }
}

impl std::fmt::Display for Ty {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
