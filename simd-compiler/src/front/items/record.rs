//! Structs and fieldless enums.

use std::rc::Rc;

use proc_macro2::TokenStream;
use simd_source::ItemId;

use crate::front::{Scalar, Type, TypeId, Types};

/// A [`Definition`] with its generic arguments.
#[derive(Clone, Debug)]
pub struct Record {
    pub definition: Rc<Definition>,
    /// A constant stands for an array of that length.
    pub arguments: Vec<TypeId>,
    /// They are read when they are first needed, since a type may lead to itself.
    pub fields: Option<Vec<Field>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub ty: TypeId,
    /// Whether it holds its value itself, and no reference or `Box`.
    pub is_inline: bool,
}

#[derive(Debug)]
pub struct Definition {
    /// Another crate's struct has none, and its fields are a guess.
    pub item: Option<ItemId>,
    pub name: String,
    /// How generated code names it, if it can.
    pub path: Option<TokenStream>,
    /// For each generic parameter but the lifetimes, whether it is a constant.
    pub parameters: Vec<bool>,
    pub shape: Shape,
    pub derives: Vec<&'static str>,
    /// Whether its fields stand in the order written.
    pub is_ordered: bool,
    /// Whether it certainly has no other fields.
    pub is_complete: bool,
    pub is_packed: bool,
    /// That of `repr(align(…))`, or 1.
    pub alignment: u64,
    /// Whether a like struct is laid out as it is.
    pub has_twins: bool,
    /// The types of its fields as the loop can name them, if some are private.
    pub twin: Option<TokenStream>,
    pub has_drop: bool,
    pub has_deref: bool,
    /// Whether it is a `MaybeUninit`, which a loop may only write.
    pub may_be_uninit: bool,
}

#[derive(Debug)]
pub enum Shape {
    Struct(Vec<Member>),
    /// An enum whose variants hold data. Only Rust code can match it.
    Variants,
    Enum {
        tag: Scalar,
        variants: Vec<(syn::Ident, i128)>,
        default: Option<i128>,
    },
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: syn::Member,
    /// Whether code beside the loop may name it.
    pub is_visible: bool,
    /// Or else a method that it may call, which only gives the field, and whether by reference.
    pub getter: Option<(syn::Ident, bool)>,
}

impl Definition {
    pub fn members(&self) -> &[Member] {
        if let Shape::Struct(members) = &self.shape { members } else { &[] }
    }

    pub fn position(&self, name: &syn::Member) -> Option<usize> {
        let text = |member: &syn::Member| match member {
            syn::Member::Named(name) => syn::ext::IdentExt::unraw(name).to_string(),
            syn::Member::Unnamed(index) => index.index.to_string(),
        };
        self.members().iter().position(|member| text(&member.name) == text(name))
    }

    pub fn is(&self, other: &Self) -> bool {
        self.item == other.item && self.name == other.name
    }
}

impl Types {
    pub fn record(&self, id: TypeId) -> Option<&Record> {
        if let Type::Record(record) = &self[id] { Some(record) } else { None }
    }

    /// The type of a fieldless enum's discriminant.
    pub fn tag(&self, id: TypeId) -> Option<Scalar> {
        match self.record(id)?.definition.shape {
            Shape::Enum { tag, .. } => Some(tag),
            Shape::Struct(_) | Shape::Variants => None,
        }
    }

    /// Those of a struct or a tuple.
    pub fn fields(&self, id: TypeId) -> Option<Vec<Field>> {
        match &self[id] {
            Type::Tuple(parts) => {
                Some(parts.iter().map(|&ty| Field { ty, is_inline: true }).collect())
            }
            Type::Record(record) if self.tag(id).is_none() => record.fields.clone(),
            _ => None,
        }
    }

    /// The position of a field in a struct or a tuple.
    pub fn position(&self, id: TypeId, member: &syn::Member) -> Option<usize> {
        match (&self[id], member) {
            (Type::Record(record), _) => record.definition.position(member),
            (_, syn::Member::Unnamed(index)) => Some(index.index as usize),
            _ => None,
        }
    }

    /// The name of the field at a position of a struct or a tuple.
    pub fn member(&self, id: TypeId, position: usize) -> syn::Member {
        let member = self.record(id).and_then(|it| it.definition.members().get(position));
        member.map_or_else(|| position.into(), |member| member.name.clone())
    }

    /// Whether `test` holds for each record that a value of this type holds, and all else in it is
    /// numbers.
    pub fn all_records(&self, id: TypeId, test: &dyn Fn(&Definition) -> bool) -> bool {
        self.records_within(id, test, 0)
    }

    fn records_within(&self, id: TypeId, test: &dyn Fn(&Definition) -> bool, depth: usize) -> bool {
        let holds = |ty| {
            depth < crate::front::limits::MAX_RECORD_DEPTH
                && self.records_within(ty, test, depth + 1)
        };
        let fields_hold =
            || self.fields(id).is_some_and(|all| all.iter().all(|it| it.is_inline && holds(it.ty)));
        match &self[id] {
            Type::Scalar(_) | Type::Candidate(_) => true,
            Type::Sequence(element, length) => length.is_constant() && holds(*element),
            Type::Tuple(_) => fields_hold(),
            Type::Record(it) => test(&it.definition) && (self.tag(id).is_some() || fields_hold()),
            _ => false,
        }
    }

    /// Whether a trait does on this type what `derive` writes, all the way down.
    pub fn derives(&self, id: TypeId, name: &str) -> bool {
        self.all_records(id, &|definition| definition.derives.contains(&name))
    }
}
