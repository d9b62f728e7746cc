//! The types that a lane can have.

use super::isa::element::{Element, FloatElement};

/// A number that vectors hold: an integer of 8 to 64 bits, `f32` or `f64`. The trait is sealed.
pub trait Lane: Element {}

/// An integer lane.
pub trait Integer: Lane {
    /// The unsigned integer of the same width.
    type Unsigned: Integer;
}

/// A lane with a sign: a signed integer or a float.
pub trait Signed: Lane {}

/// `f32` or `f64`.
pub trait Float: Signed + FloatElement {}

/// A lane with a counterpart of twice the width.
pub trait Widen: Lane {
    /// The counterpart, which holds every value of this type.
    type Wide: Lane;
}

macro_rules! implement {
    ($name:ident: $($ty:ty),*) => { $(impl $name for $ty {})* };
    ($name:ident::$associated:ident: $($ty:ty => $value:ty),*) => {
        $(impl $name for $ty { type $associated = $value; })*
    };
}

implement!(Lane: i8, i16, i32, i64, u8, u16, u32, u64, f32, f64);
implement!(Signed: i8, i16, i32, i64, f32, f64);
implement!(Float: f32, f64);
implement!(Integer::Unsigned: i8 => u8, i16 => u16, i32 => u32, i64 => u64);
implement!(Integer::Unsigned: u8 => u8, u16 => u16, u32 => u32, u64 => u64);
implement!(Widen::Wide: i8 => i16, i16 => i32, i32 => i64, u8 => u16, u16 => u32, u32 => u64);
implement!(Widen::Wide: f32 => f64);
