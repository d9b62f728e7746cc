//! Types as far as a macro can know them, and their unification.
//!
//! References and smart pointers are erased: `&f32` is `f32`. A conflict is not an error, since the
//! user's code may be right in ways that we cannot see. Nothing here is trusted: generated code
//! names the type of all that it reads and writes, and rustc checks it.

mod fits;

use std::rc::Rc;

use proc_macro2::TokenStream;

use super::Scalar;
use super::items::Record;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(usize);

#[derive(Clone, Debug)]
pub enum Type {
    Unknown(Hints),
    Scalar(Scalar),
    /// The name at this position in `types(…)`.
    Candidate(usize),
    /// A slice, an array or a `Vec`.
    Sequence(TypeId, Length),
    Tuple(Vec<TypeId>),
    /// A struct or a fieldless enum whose definition is known.
    Record(Rc<Record>),
    /// An `Option`, or a `Result` with any error.
    Optional(TypeId),
    Range(TypeId),
    /// A raw pointer.
    Pointer(TypeId),
    /// A slice's own iterator, which no adapter has wrapped.
    Elements(TypeId),
    Iterator(TypeId),
    /// One of rayon's iterators. It is no loop of ours, but its closures may hold some.
    Parallel(TypeId),
    Function(Vec<TypeId>, TypeId),
    Text,
    /// `cmp::Ordering`. Within an iteration it is its `i8`.
    Ordering,
    /// Known to be none of the above.
    Foreign,
}

/// What is known of a type that is not.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// What Rust falls back on, if it is the type of a literal.
    pub fallback: Option<Scalar>,
    /// Code that we cannot see may decide it, so the fallback may not apply.
    pub escapes: bool,
    /// The alias or parameter by which the user wrote it.
    pub name: Option<String>,
    /// How the loop can name it, if it may be a struct whose definition cannot be read.
    pub path: Option<syn::Path>,
}

#[derive(Clone, Debug)]
pub enum Length {
    /// Only use shows that this is a sequence.
    Assumed,
    Dynamic,
    /// A slice that was cut to a constant length: this one, if the function shows it. It is a hint.
    Piece(Option<u64>),
    Fixed(u64),
    /// An array whose length is a constant that we cannot evaluate.
    Named(TokenStream),
}

impl Length {
    /// Whether it is that of an array.
    pub fn is_constant(&self) -> bool {
        matches!(self, Self::Fixed(_) | Self::Named(_))
    }
}

#[derive(Clone, Debug)]
enum Entry {
    Is(Type),
    Same(TypeId),
}

#[derive(Clone, Debug, Default)]
pub struct Types {
    entries: Vec<Entry>,
    /// Whether a struct that has `Deref` stands where another type is wanted.
    pub has_coercion: bool,
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        match &self.entries[self.root(id).0] {
            Entry::Is(ty) => ty,
            Entry::Same(_) => unreachable!("a root is no link"),
        }
    }
}

impl Types {
    pub fn add(&mut self, ty: Type) -> TypeId {
        self.entries.push(Entry::Is(ty));
        TypeId(self.entries.len() - 1)
    }

    pub fn fresh(&mut self) -> TypeId {
        self.add(Type::Unknown(Hints::default()))
    }

    pub fn scalar(&mut self, scalar: Scalar) -> TypeId {
        self.add(Type::Scalar(scalar))
    }

    /// The representative of all that was unified with `id`.
    pub fn root(&self, mut id: TypeId) -> TypeId {
        while let Entry::Same(next) = self.entries[id.0] {
            id = next;
        }
        id
    }

    pub fn unify(&mut self, a: TypeId, b: TypeId) {
        // The older type becomes the root, which keeps chains of links short.
        let (a, b) = (self.root(a), self.root(b));
        let (a, b) = if a.0 <= b.0 { (a, b) } else { (b, a) };
        if a == b || self.contains(a, b) || self.contains(b, a) {
            return;
        }
        self.has_coercion |= self.may_coerce(a, b) || self.may_coerce(b, a);
        match (self[a].clone(), self[b].clone()) {
            (Type::Unknown(first), Type::Unknown(second)) => {
                let hints = Hints {
                    fallback: first.fallback.or(second.fallback),
                    escapes: first.escapes || second.escapes,
                    name: first.name.or(second.name),
                    path: first.path.or(second.path),
                };
                self.entries[a.0] = Entry::Is(Type::Unknown(hints));
                self.entries[b.0] = Entry::Same(a);
            }
            (_, Type::Unknown(hints)) => self.decide(b, &hints, a),
            (Type::Unknown(hints), _) => self.decide(a, &hints, b),
            (Type::Record(first), Type::Record(second)) => {
                if first.definition.is(&second.definition) {
                    let (kept, other) = if first.fields.is_some() { (a, b) } else { (b, a) };
                    self.entries[other.0] = Entry::Same(kept);
                    first
                        .arguments
                        .iter()
                        .zip(&second.arguments)
                        .for_each(|(&x, &y)| self.unify(x, y));
                }
            }
            (Type::Record(_), _) | (_, Type::Record(_)) => {}
            (first, second) => {
                let (ours, theirs) = (first.parts(), second.parts());
                if ours.len() == theirs.len() {
                    ours.into_iter().zip(theirs).for_each(|(x, y)| self.unify(x, y));
                }
                match (first, second) {
                    (Type::Sequence(_, Length::Assumed), Type::Sequence(..)) => {
                        self.entries[a.0] = Entry::Same(b);
                    }
                    (Type::Sequence(..), Type::Sequence(_, Length::Assumed)) => {
                        self.entries[b.0] = Entry::Same(a);
                    }
                    _ => {}
                }
            }
        }
    }

    pub fn has_deref(&self, id: TypeId) -> bool {
        self.record(id).is_some_and(|it| it.definition.has_deref)
    }

    fn may_coerce(&self, from: TypeId, to: TypeId) -> bool {
        self.has_deref(from)
            && match &self[to] {
                Type::Unknown(hints) => hints.name.is_some(),
                other => !matches!(other, Type::Record(_)),
            }
    }

    fn decide(&mut self, unknown: TypeId, hints: &Hints, known: TypeId) {
        self.entries[unknown.0] = Entry::Same(known);
        if hints.escapes {
            self.escape(known);
        }
    }

    /// The lane type that it is, whatever the choices in `types(…)`.
    pub fn lane(&self, id: TypeId) -> Option<Scalar> {
        if let Type::Scalar(scalar) = self[id] { Some(scalar) } else { None }
    }

    /// The type of each sequence's elements.
    pub fn elements(&self) -> impl Iterator<Item = TypeId> {
        self.entries.iter().filter_map(|entry| match *entry {
            Entry::Is(Type::Sequence(element, _)) => Some(element),
            _ => None,
        })
    }

    /// Puts a fuller description of a type in its place.
    pub fn replace(&mut self, id: TypeId, ty: Type) {
        let root = self.root(id);
        self.entries[root.0] = Entry::Is(ty);
    }

    /// Unifies `id` with a new type.
    pub fn require(&mut self, id: TypeId, ty: Type) {
        let other = self.add(ty);
        self.unify(id, other);
    }

    /// Notes that code which we cannot see uses the type.
    pub fn escape(&mut self, id: TypeId) {
        let root = self.root(id);
        match &mut self.entries[root.0] {
            Entry::Is(Type::Unknown(hints)) => hints.escapes = true,
            _ => self[root].parts().into_iter().for_each(|part| self.escape(part)),
        }
    }

    /// Gives literals that nothing constrains their default types, as Rust does.
    pub fn apply_fallbacks(&mut self) {
        for entry in &mut self.entries {
            if let Entry::Is(Type::Unknown(Hints {
                fallback: Some(scalar), escapes: false, ..
            })) = *entry
            {
                *entry = Entry::Is(Type::Scalar(scalar));
            }
        }
    }

    /// What iterating over `id` yields. An unknown type is taken for a sequence.
    pub fn item(&mut self, id: TypeId) -> TypeId {
        match self[id] {
            Type::Sequence(item, _)
            | Type::Range(item)
            | Type::Elements(item)
            | Type::Iterator(item)
            | Type::Parallel(item)
            | Type::Optional(item) => item,
            _ => {
                let item = self.fresh();
                self.escape(item);
                self.require(id, Type::Sequence(item, Length::Assumed));
                item
            }
        }
    }

    fn contains(&self, outer: TypeId, inner: TypeId) -> bool {
        let holds = |part| self.root(part) == inner || self.contains(part, inner);
        self[outer].parts().into_iter().any(holds)
    }
}

impl Type {
    fn parts(&self) -> Vec<TypeId> {
        match self {
            Self::Sequence(part, _)
            | Self::Optional(part)
            | Self::Range(part)
            | Self::Pointer(part)
            | Self::Parallel(part)
            | Self::Elements(part)
            | Self::Iterator(part) => vec![*part],
            Self::Tuple(parts) => parts.clone(),
            Self::Record(record) => record.arguments.clone(),
            Self::Function(parameters, result) => [parameters.as_slice(), &[*result]].concat(),
            _ => Vec::new(),
        }
    }
}
