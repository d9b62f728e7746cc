//! Places that outlive an iteration, which the Rust code around a kernel reads and writes.

use proc_macro2::{Span, TokenStream};

use super::{Array, Draft, Input};
use crate::front::guess::Method;
use crate::front::tree::{HelperKey, Order, VariableId};
use crate::front::{Scalar, TypeId};
use crate::ir::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct HostId(pub usize);

/// A place outside the loop.
#[derive(Clone, Debug)]
pub struct Host {
    pub step: Step,
    pub ty: HostType,
    /// How to name it, for a root, or the pattern of its step.
    pub tokens: TokenStream,
    /// Where the user first names it.
    pub span: Span,
    /// How many `*` an assignment to it needs.
    pub derefs: usize,
}

/// The type of a [`Host`].
#[derive(Clone, Copy, Debug)]
pub enum HostType {
    Inferred(TypeId),
    Known(Scalar),
}

/// How to get to a place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Variable(VariableId),
    /// An expression with this text, such as a constant's name.
    Outside(String),
    /// A constant that a `#[lanewise]` function names in this way.
    Exported(HelperKey, String),
    /// Whether the path with this text names that `#[lanewise]` function.
    IsHelper(HelperKey, String),
    /// The running result of a chain.
    Accumulator,
    /// The state of the `scan` whose first argument is at this position.
    State(Order),
    /// The `Vec` that a chain's items are pushed onto.
    Collection,
    /// How many items the loop has pushed onto a `Vec`.
    Pushed(HostId),
    Field(HostId, syn::Member),
    /// A field at this offset, which is private to another module.
    Private(HostId, u64),
    /// A private number at this position of a struct, read where a like struct has it.
    Twinned(HostId, usize),
    /// A private field, through a method that does nothing but give it.
    Getter(HostId, syn::Ident),
    /// The bytes of an array of records, as lanes of this type.
    Lanes(Array, Scalar),
    /// The size of a type, or the offset of one of its fields.
    Measure(TypeId, Option<usize>),
    /// An element that is no lane, at an invariant index.
    Row(HostId, Value),
    /// The length of the first of its rows.
    Width(HostId),
    /// A lane at an invariant position.
    Cell(HostId, Value),
    /// What an `Option` holds. It is only written, which makes the `Option` present.
    Payload(HostId),
    /// Whether it matches the pattern with this text.
    Matches(HostId, String),
    /// What that pattern binds to this name. A lane is zero if there is no match.
    Bound(HostId, String, syn::Ident),
    /// How many elements the loop has cut from one end of a slice, by assigning a part of it to it.
    Dropped(HostId, End),
    /// One bound of a range.
    Edge(HostId, End),
    /// A string's bytes.
    Bytes(HostId),
    /// A number of any type, converted with `as`.
    Cast(HostId, Scalar),
    /// Whether a place is what it was taken for.
    Probe(HostId, Probe),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Probe {
    /// These give what the slice's do. A `Vec` or a `String` has its own.
    Len,
    IsEmpty,
    AsSlice,
    AsBytes,
    /// `as_ptr` or `as_mut_ptr`.
    AsPointer(syn::Ident),
    /// No method of the user's comes before the standard library's.
    Method(Method),
    /// No method of the user's comes before this one of a `Vec`.
    Push(Pushing),
    /// It is a range that includes its end.
    IsInclusive,
    /// It is a range that lacks this end.
    IsOpen(End),
    /// It is a lane itself, and no reference to one.
    IsPlain,
    /// It is the record that it was taken for, or leads to one.
    IsRecord,
}

/// The methods that add to the end of a `Vec`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pushing {
    Push,
    ExtendFromSlice,
    /// With the type of the elements.
    Extend(TypeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Front,
    Back,
}

impl Step {
    pub fn parent(&self) -> Option<HostId> {
        match *self {
            Self::Variable(_)
            | Self::Outside(_)
            | Self::Exported(..)
            | Self::IsHelper(..)
            | Self::Measure(..)
            | Self::Collection
            | Self::State(_)
            | Self::Accumulator => None,
            Self::Lanes(whole, _) => {
                if let Array::Host(parent) = whole {
                    Some(parent)
                } else {
                    None
                }
            }
            Self::Field(parent, _)
            | Self::Private(parent, _)
            | Self::Twinned(parent, _)
            | Self::Getter(parent, _)
            | Self::Row(parent, _)
            | Self::Width(parent)
            | Self::Cell(parent, _)
            | Self::Payload(parent)
            | Self::Pushed(parent)
            | Self::Matches(parent, _)
            | Self::Bound(parent, ..)
            | Self::Dropped(parent, _)
            | Self::Edge(parent, _)
            | Self::Bytes(parent)
            | Self::Cast(parent, _)
            | Self::Probe(parent, _) => Some(parent),
        }
    }
}

impl Draft {
    pub fn host(&mut self, step: Step, ty: HostType, tokens: TokenStream, span: Span) -> HostId {
        HostId(self.hosts.iter().position(|host| host.step == step).unwrap_or_else(|| {
            self.hosts.push(Host { step, ty, tokens, span, derefs: 0 });
            self.hosts.len() - 1
        }))
    }

    /// The values that Rust code needs in order to get an input.
    pub fn prerequisites(&self, input: Input) -> Vec<Value> {
        let index = |id: HostId| match self.hosts[id.0].step {
            Step::Row(_, index) | Step::Cell(_, index) => Some(index),
            _ => None,
        };
        match input {
            Input::Read(id) | Input::Length(Array::Host(id)) => {
                self.ancestry(id).filter_map(index).collect()
            }
            Input::Computed(value) => vec![value],
            Input::Power(base, exponent) => vec![base, exponent],
            _ => Vec::new(),
        }
    }

    /// The array of records that some lanes are part of, or else the array itself.
    pub fn whole(&self, array: Array) -> Array {
        let Array::Host(id) = array else { return array };
        if let Step::Lanes(whole, _) = self.hosts[id.0].step { whole } else { array }
    }

    /// The place, its parent, and so on up to its root.
    pub fn ancestry(&self, id: HostId) -> impl Iterator<Item = HostId> {
        std::iter::successors(Some(id), |id| self.hosts[id.0].step.parent())
    }
}
