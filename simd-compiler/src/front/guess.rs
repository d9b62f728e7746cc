//! What the front end takes the user's names to mean. Generated code has rustc confirm each guess.

use super::library::{Item, OperatorMethod};
use super::tree::{CallableId, Order};
use super::{Scalar, TypeId};

/// A guess, and the closure or function outside the loop in whose scope it was made.
#[derive(Clone, PartialEq)]
pub struct Guessed<'a> {
    pub guess: Guess<'a>,
    pub within: Option<CallableId>,
}

#[derive(Clone, PartialEq)]
pub enum Guess<'a> {
    TypeName(&'a syn::Path, Scalar),
    /// The type is this one of the crate's.
    Type(&'a syn::Type, TypeId),
    /// The first path names the crate's function that the second does, with these generic arguments.
    Item(&'a syn::ExprPath, &'a syn::ExprPath, Vec<TypeId>),
    /// The number has no method of this name of its own.
    NoInherent(Scalar, String),
    /// The struct has no `Index` of its own.
    NoIndex(TypeId),
    /// The records of this type are laid out as the macro works out.
    Layout(TypeId),
    /// With the types of its arguments.
    Function(&'a syn::ExprPath, Item, Vec<Scalar>),
    /// The path is the standard library's conversion between these types.
    Conversion {
        path: &'a syn::ExprPath,
        from: Spelled,
        to: Spelled,
        how: Conversion,
    },
    /// What `casts(…)` lists has these types, and does what `as` does.
    Cast {
        callee: Callee<'a>,
        from: Spelled,
        to: Spelled,
        lanes: [Scalar; 2],
    },
    /// The callee is an operator's own method, for operands of these types.
    Operator {
        callee: Callee<'a>,
        method: OperatorMethod,
        operands: Vec<Spelled>,
    },
    /// The callee is the function of its name in one of these traits of `num-traits`.
    Numeric {
        callee: Callee<'a>,
        traits: Vec<&'static str>,
        owner: Spelled,
        lane: Scalar,
        /// The other type of a conversion.
        other: Option<Spelled>,
    },
    /// No method of the user's comes before this one of the lane type's, which takes `&mut self`.
    Alone(syn::Ident, Scalar),
    /// Only `Iterator` gives `next` to the iterators of slices with these elements.
    Next(TypeId),
    /// The path is `Default::default`, of this type or else of a candidate.
    Default(&'a syn::ExprPath, Option<Scalar>),
    /// The macro of this name is the standard library's.
    Macro(syn::Ident),
    /// The pattern binds a variable, and names no constant.
    Binding(syn::Ident),
    /// The name is that of this closure or nested function.
    Callee(&'a syn::ExprPath, CallableId),
    /// No method of the user's comes before the standard library's on a receiver of this type.
    Method(Method, TypeId),
    /// Under macro hygiene, whether a name sees a binding that is spelled alike.
    Hygiene {
        binding: syn::Ident,
        mention: syn::Ident,
        is_visible: bool,
    },
    /// Nothing happens when the value of this path is dropped.
    Discarded(&'a syn::ExprPath),
    /// A closure's capture leads, at the loop, where it led when the closure was made.
    Capture(&'a syn::Expr, Order),
    /// A closure's name for an item, which may mean another at the loop. It is read through
    /// [`outside_name`].
    Outside(&'a syn::ExprPath, Order),
    /// A number in a field of what a `move` closure owns. It is copied where the closure is made, and
    /// read likewise.
    Copied(&'a syn::Expr, Order),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Conversion {
    From,
    TryFrom,
    Into,
    Clone,
    Transmute,
}

/// A lane's type, as generated code writes it.
#[derive(Clone, PartialEq)]
pub enum Spelled {
    Lane(Scalar),
    /// A name in `types(…)`.
    Candidate(syn::Path),
}

/// How the user calls something.
#[derive(Clone, Copy, PartialEq)]
pub enum Callee<'a> {
    Path(&'a syn::ExprPath),
    Method(&'a syn::ExprMethodCall),
}

/// A call of a method that the macro knows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Method {
    pub name: String,
    /// Beside the receiver.
    pub arity: usize,
    pub owner: Owner,
}

/// How the standard library provides a method, which decides what can come before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// A slice or a string has it, and takes `&self`.
    Slice,
    /// A slice has it, and takes `&mut self`.
    MutableSlice,
    /// The receiver's own type has it, and takes `self`.
    Value,
    /// The receiver's own type has it, and takes `&self`.
    Borrowed,
}

impl Method {
    /// A method of slices or strings.
    pub fn of_slice(name: &str, arity: usize) -> Self {
        let writes = name.contains("_mut")
            || name.ends_with("_from_slice")
            || ["copy_within", "fill", "reverse", "rotate_", "sort", "swap"]
                .iter()
                .any(|it| name.starts_with(it));
        let owner = if writes { Owner::MutableSlice } else { Owner::Slice };
        Self { name: name.to_owned(), arity, owner }
    }
}

/// The variable that refers to the item of a [`Guess::Outside`].
pub fn outside_name(mention: Order) -> syn::Ident {
    quote::format_ident!("__outside{}", mention.0)
}

/// The variable that holds the state of the `scan` whose first argument is at this position.
pub fn state_name(start: Order) -> syn::Ident {
    quote::format_ident!("__state{}", start.0)
}
