//! What the crate's source says of a name, a method or an operator in the tree.

use std::rc::Rc;

use proc_macro2::TokenStream;
use simd_source::{ItemId, ScopeId};

use crate::front::tree::CallableId;
use crate::front::{Scalar, TypeId};

/// Whose names some code uses.
#[derive(Clone, Default)]
pub enum Home {
    /// Those of the function that has the attribute, which generated code can repeat.
    #[default]
    Own,
    /// A `#[lanewise]` function's, which it confirms itself.
    Lanewise(crate::front::tree::HelperKey),
    /// Those of another item of the crate, which only the source shows.
    Crate(Rc<Origin>),
}

/// One use of an item, with a type for each of its generic parameters.
#[derive(Clone)]
pub struct Origin {
    pub scope: ScopeId,
    /// Its `impl` or trait.
    pub owner: Option<ItemId>,
    /// `Self` too. A constant parameter stands for an array of that length.
    pub bindings: Vec<(String, TypeId)>,
    /// The function's own parameters, which hide the crate's items.
    pub opaque: Vec<String>,
    /// The crate's traits whose methods the bounds, or the `impl` itself, bring in.
    pub bounds: Vec<ItemId>,
    /// Whether a bound is a trait of which nothing is known.
    pub has_unknown_bounds: bool,
    /// Whether one is a trait of `num-traits`.
    pub has_numeric_bounds: bool,
    /// The text of a generic function or of a trait's own method, where a method may be a bound's.
    pub generic_text: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trait {
    Crate(ItemId),
    /// One of the standard library's, by its name.
    Standard(String),
    Foreign,
}

/// What a path names, before types are known.
#[derive(Clone)]
pub enum Mention {
    /// A function, a constant or a static, with the arguments of its turbofish.
    Item(ItemId, Vec<TypeId>),
    /// A tuple struct or a unit struct of this type.
    Constructor(TypeId),
    /// A member of a type, or of a trait for a type.
    Associated { owner: TypeId, of: Option<Trait>, name: String, arguments: Vec<TypeId> },
    /// A constant parameter.
    Length(TypeId),
}

/// What a node does, now that types are known.
#[derive(Clone)]
pub enum Meaning {
    /// It calls one of these.
    Calls(Vec<Callee>),
    /// `[…]` calls `index`, or `index_mut` if there is one. A `*` that rustc adds calls `deref` likewise.
    Indexes(Vec<Callee>, Option<Vec<Callee>>),
    /// `sum` of this type calls this `+`. It starts from an empty sum of values, or else of references.
    Sum(Vec<Callee>, TypeId, bool),
    Constant(Constant),
    Constructor,
    /// The variant of a fieldless enum that has this discriminant.
    Variant(i128, Scalar),
    /// The length of this array type, and its value if that is known.
    Length(TypeId, Option<u64>),
    Derived(Derived),
    Refused(Obstacle),
}

impl Meaning {
    pub fn callees(&self) -> &[Callee] {
        match self {
            Self::Calls(callees) | Self::Indexes(callees, _) | Self::Sum(callees, ..) => callees,
            _ => &[],
        }
    }
}

/// A function whose types fit a call, but for references and the choices in `types(…)`.
#[derive(Clone)]
pub struct Callee {
    pub id: CallableId,
    /// The choices under which it applies.
    pub choices: Vec<(usize, Scalar)>,
    /// For an operator or a conversion, which of its operands are references. `None` if no other
    /// `impl` can differ from it in just that.
    pub references: Option<Vec<bool>>,
    /// The lane type has a method of this name too, and the two must agree.
    pub has_rival: bool,
}

#[derive(Clone, Default)]
pub struct Constant {
    /// Its integers in order, if they could be worked out.
    pub values: Option<Rc<[i128]>>,
    /// How the loop can name a table that a helper names.
    pub place: Option<TokenStream>,
    /// Its value, as a function.
    pub callees: Vec<Callee>,
}

/// What `derive` or the standard library writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Derived {
    Clone,
    Default,
    Comparison,
    /// `From` between numbers, or from a type to itself.
    Conversion,
}

/// Why the source does not show what something does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// Nothing fits, so a macro writes it or it is another crate's.
    Unwritten,
    Ambiguous,
    TooLarge,
    /// An attribute may rewrite it, or its code is not Rust's.
    Rewritten,
}
