//! What the macro knows of Rust's libraries. To add a method, add a row to its type's table.

mod float;
mod integer;
mod lanes;
pub mod numeric;
mod operator;
mod operator_method;
mod slice;
mod small;

pub use lanes::Lanes;
pub use operator_method::OperatorMethod;
pub use slice::{Amount, SlicePart, converted_type};

use super::Scalar;
use crate::ir::{Math, Value};

/// The type of a method's parameter or result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The receiver's.
    Same,
    Is(Scalar),
    /// The unsigned integer of the receiver's size.
    Unsigned,
    Signed,
}

const SAME: Role = Role::Same;
const BOOL: Role = Role::Is(Scalar::BOOL);
const U32: Role = Role::Is(Scalar::U32);

/// A method of a lane type.
#[derive(Clone, Copy)]
pub struct Method {
    /// After the receiver.
    pub parameters: &'static [Role],
    pub result: Role,
    pub body: Body,
}

#[derive(Clone, Copy)]
pub enum Body {
    /// Takes the receiver and then the arguments.
    Exact(fn(&mut Lanes, &[Value]) -> Value),
    Math(Math),
}

/// One row per method: `"name" (parameters) -> result = |lanes, [receiver, arguments]| value;`
macro_rules! methods {
    ($name:expr; $($key:pat => ($($role:expr),*) -> $result:expr, |$lanes:ident, $values:pat_param| $body:expr;)*) => {
        match $name {
            $($key => Some($crate::front::library::Method {
                parameters: &[$($role),*],
                result: $result,
                body: $crate::front::library::Body::Exact(|$lanes, values| {
                    let $values = *values else { unreachable!("the caller checks the arity") };
                    $body
                }),
            }),)*
            _ => None,
        }
    };
}
use methods;

impl Role {
    pub fn of(self, receiver: Scalar) -> Scalar {
        match self {
            Self::Same => receiver,
            Self::Is(scalar) => scalar,
            Self::Unsigned => receiver.unsigned(),
            Self::Signed => receiver.signed(),
        }
    }
}

impl Method {
    pub fn of(receiver: Scalar, name: &str) -> Option<Self> {
        match receiver {
            Scalar::Small(format) => small::method(format, name),
            Scalar::BOOL => None,
            _ if receiver.is_float() => float::method(name),
            _ if integer::signedness(name).is_some_and(|it| it != receiver.lane().is_signed()) => {
                None
            }
            Scalar::U8 => integer::ascii_method(name).or_else(|| integer::method(name)),
            _ => integer::method(name),
        }
    }

    /// The method of that name on any type. All of one name have one signature.
    pub fn named(name: &str) -> Option<Self> {
        let receivers =
            [Scalar::F32, Scalar::U8, Scalar::I32, Scalar::Small(crate::ir::SmallFloat::F16)];
        receivers.into_iter().find_map(|receiver| Self::of(receiver, name))
    }
}

/// Whether a value that has this method is most likely a number.
pub fn is_method_of_numbers(name: &str) -> bool {
    Method::named(name).is_some()
        || checked_operation(name).is_some()
        || matches!(name, "into" | "as_")
        || name.ends_with("e_bytes")
}

/// For `checked_add`, `overflowing_shl` and their kin: the operation, and whether the result is an `Option`.
pub fn checked_operation(name: &str) -> Option<(&str, bool)> {
    match name.split_once('_')? {
        (
            "checked",
            it @ ("add" | "sub" | "mul" | "div" | "rem" | "shl" | "shr" | "neg" | "abs"),
        ) => Some((it, true)),
        ("overflowing", it @ ("add" | "sub" | "mul" | "shl" | "shr" | "neg" | "abs")) => {
            Some((it, false))
        }
        _ => None,
    }
}

/// The method of a raw pointer that does the same as this one, wherever both are allowed.
pub fn plain_pointer_method(name: &str) -> &str {
    match name {
        "wrapping_add" | "wrapping_sub" | "wrapping_offset" => &name["wrapping_".len()..],
        "read_unaligned" => "read",
        "write_unaligned" => "write",
        _ => name,
    }
}

/// Something that a path may name. That is a guess, for rustc to check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    /// A method, called as a function.
    Method(Scalar, String),
    /// `cmp::min`, `cmp::max`, `Ord::min` or `Ord::max`, which work as the methods do.
    Ordering {
        name: String,
        is_trait: bool,
    },
    From(Scalar),
    TryFrom(Scalar),
    FromBits(Scalar),
    FromF32(Scalar),
    FromBytes {
        integer: Scalar,
        is_big_endian: bool,
    },
    /// With its value, for an integer.
    Constant(Scalar, Option<i128>),
    /// A function of `simd_core::scalar`.
    Helper(String),
    Erf,
    /// `mem::swap`.
    Swap,
    /// `mem::replace`.
    Replace,
    /// A function of `ptr` that reads or writes, as the method of this name does.
    Pointer(String),
    /// A function of `hint`.
    Hint(&'static str),
    /// `iter::repeat` or `iter::repeat_n`.
    Repeat {
        is_counted: bool,
    },
    /// `mem::take`.
    Take,
    /// `array::from_fn`, with the length in its turbofish.
    FromFn(Option<u64>),
    /// `From::from`, to an array from a tuple.
    FromTuple,
    /// `try_from` or `try_into`, from a slice to an array of this length or to a reference to one.
    ToArray {
        length: u64,
        is_reference: bool,
    },
    /// `size_of`, of this type.
    SizeOf(Scalar),
    /// `iter::zip`.
    Zip,
    /// `Some` or `Ok`.
    Present,
    /// `None`.
    Absent,
    /// `Err`.
    Error,
    /// `Vec::new` or `Vec::with_capacity`.
    NewVec,
}

impl Item {
    pub fn at(path: &syn::ExprPath) -> Option<Self> {
        if let Some(item) = slice::array_function(path) {
            return Some(item);
        }
        let own_type = path.qself.as_ref().map(|qself| super::resolve::spelling(&qself.ty));
        let segments = path.path.segments.iter().map(|segment| segment.ident.to_string());
        let names: Vec<String> = own_type.into_iter().chain(segments).collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        if let [.., owner, "consts", name] | [.., owner, name] = names[..]
            && let Some(scalar) = Scalar::named(owner)
        {
            return Self::associated(scalar, name);
        }
        Some(match names[..] {
            ["Some" | "Ok"] => Self::Present,
            ["None"] => Self::Absent,
            ["Err"] => Self::Error,
            ["swap"] | [.., "mem", "swap"] => Self::Swap,
            [name @ ("read_unaligned" | "write_unaligned")] => Self::Pointer(name.to_owned()),
            [.., "ptr", name @ ("read" | "read_unaligned" | "write" | "write_unaligned")] => {
                Self::Pointer(name.to_owned())
            }
            [.., "iter", name @ ("repeat" | "repeat_n")] => {
                Self::Repeat { is_counted: name == "repeat_n" }
            }
            [.., "mem", "take"] => Self::Take,
            ["replace"] | [.., "mem", "replace"] => Self::Replace,
            ["size_of"] | [.., "mem", "size_of"] => {
                let written = super::resolve::spelling(&path.path.segments.last()?.arguments);
                Self::SizeOf(Scalar::named(written.strip_prefix("::<")?.strip_suffix('>')?)?)
            }
            [.., "Vec", "new" | "with_capacity"] => Self::NewVec,
            ["zip"] | [.., "iter" | "Iterator", "zip"] => Self::Zip,
            ["erf"] | [.., "simd_core" | "scalar", "erf"] => Self::Erf,
            [name @ ("min" | "max")] | [.., "cmp" | "Ord", name @ ("min" | "max")] => {
                Self::Ordering { name: name.to_owned(), is_trait: names.contains(&"Ord") }
            }
            [name] | [.., "scalar", name] if crate::passes::Helper::lookup(name).is_some() => {
                Self::Helper(name.to_owned())
            }
            _ => return None,
        })
    }

    pub fn associated(scalar: Scalar, name: &str) -> Option<Self> {
        let ty = scalar.lane();
        Some(match name {
            "from" => Self::From(scalar),
            "try_from" if scalar.is_integer() => Self::TryFrom(scalar),
            "from_bits" => Self::FromBits(scalar),
            "from_f32" | "from_f32_const" if scalar.small().is_some() => Self::FromF32(scalar),
            "from_le_bytes" | "from_ne_bytes" | "from_be_bytes" => {
                Self::FromBytes { integer: scalar, is_big_endian: name == "from_be_bytes" }
            }
            "MIN" if scalar.is_integer() => Self::Constant(scalar, Some(ty.min_value())),
            "MAX" if scalar.is_integer() => Self::Constant(scalar, Some(ty.max_value())),
            "BITS" => Self::Constant(Scalar::U32, Some(ty.bits().into())),
            _ if name.ends_with("DIGITS") || name == "RADIX" => Self::Constant(Scalar::U32, None),
            _ if name.ends_with("_EXP") => Self::Constant(Scalar::I32, None),
            _ if name.starts_with(char::is_uppercase) => Self::Constant(scalar, None),
            _ => Self::Method(scalar, name.to_owned()),
        })
    }
}
