//! The source types that fit in a lane.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::ir::{SmallFloat, Ty};

/// A Rust type whose values a lane can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Primitive(Ty),
    Usize,
    Isize,
    /// Held as raw bits.
    Small(SmallFloat),
}

impl Scalar {
    pub const BOOL: Self = Self::Primitive(Ty::Bool);
    pub const U8: Self = Self::Primitive(Ty::U8);
    pub const I32: Self = Self::Primitive(Ty::I32);
    pub const U32: Self = Self::Primitive(Ty::U32);
    pub const F32: Self = Self::Primitive(Ty::F32);
    pub const F64: Self = Self::Primitive(Ty::F64);

    /// The type that usually goes by this name. That is a guess, for rustc to check.
    pub fn named(name: &str) -> Option<Self> {
        use {SmallFloat::*, Ty::*};
        let primitives =
            [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64].map(Self::Primitive);
        let small = [F16, Bf16, E4M3, E5M2].map(Self::Small);
        let mut all = primitives.into_iter().chain([Self::Usize, Self::Isize]).chain(small);
        all.find(|scalar| scalar.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Primitive(ty) => ty.name(),
            Self::Usize => "usize",
            Self::Isize => "isize",
            Self::Small(SmallFloat::F16) => "f16",
            Self::Small(SmallFloat::Bf16) => "bf16",
            Self::Small(SmallFloat::E4M3) => "F8E4M3",
            Self::Small(SmallFloat::E5M2) => "F8E5M2",
        }
    }

    /// The lane that holds it.
    pub fn lane(self) -> Ty {
        match self {
            Self::Primitive(ty) => ty,
            Self::Usize => Ty::U64,
            Self::Isize => Ty::I64,
            Self::Small(format) => format.storage(),
        }
    }

    pub fn small(self) -> Option<SmallFloat> {
        match self {
            Self::Small(format) => Some(format),
            _ => None,
        }
    }

    /// A name for it that means the same in any of the user's scopes.
    pub fn path(self) -> TokenStream {
        let name = format_ident!("{}", self.name());
        if self.small().is_some() {
            quote!(__simd::#name)
        } else {
            quote!(::core::primitive::#name)
        }
    }

    pub fn is_integer(self) -> bool {
        self.small().is_none() && self.lane().is_integer()
    }

    /// Whether it is `f32` or `f64`.
    pub fn is_float(self) -> bool {
        self.lane().is_float()
    }

    /// Whether every value of it is one of `wider` too.
    pub fn fits_in(self, wider: Self) -> bool {
        let (own, other) = (self.lane(), wider.lane());
        match (self.is_float(), wider.is_float()) {
            _ if self == wider => true,
            (_, true) => own.bits() < other.bits(),
            (true, false) => false,
            _ => other.min_value() <= own.min_value() && own.max_value() <= other.max_value(),
        }
    }

    /// The unsigned integer of the same size.
    pub fn unsigned(self) -> Self {
        match self {
            Self::Usize | Self::Isize => Self::Usize,
            _ => Self::Primitive(self.lane().unsigned()),
        }
    }

    /// The signed integer of the same size.
    pub fn signed(self) -> Self {
        match self {
            Self::Usize | Self::Isize => Self::Isize,
            _ => Self::Primitive(self.lane().signed()),
        }
    }
}

impl std::fmt::Display for Scalar {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
