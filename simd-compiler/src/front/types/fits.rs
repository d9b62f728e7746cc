//! Whether an `impl` is for a type.

use std::collections::HashMap;

use super::{Length, Type, TypeId, Types};
use crate::front::Scalar;

#[derive(Default)]
struct Matching {
    parameters: HashMap<TypeId, TypeId>,
    choices: Vec<(usize, Scalar)>,
}

impl Types {
    /// Whether the first of each pair, whose unknown parts are generic parameters, can be the second.
    /// It gives the choices in `types(…)` under which they are.
    pub fn fits(&self, pairs: &[(TypeId, TypeId)]) -> Option<Vec<(usize, Scalar)>> {
        let mut matching = Matching::default();
        let fits =
            pairs.iter().all(|&(pattern, actual)| self.matches(pattern, actual, &mut matching));
        fits.then_some(matching.choices)
    }

    fn matches(&self, pattern: TypeId, actual: TypeId, matching: &mut Matching) -> bool {
        let (pattern, actual) = (self.root(pattern), self.root(actual));
        match (&self[pattern], &self[actual]) {
            _ if pattern == actual => true,
            // A type that has a name is no parameter, but one that the source does not show.
            (Type::Unknown(hints), Type::Unknown(other)) if hints.name.is_some() => {
                other.fallback.is_none()
            }
            (Type::Unknown(hints), _) if hints.name.is_some() => false,
            (Type::Unknown(hints), Type::Scalar(scalar))
            | (Type::Scalar(scalar), Type::Unknown(hints))
                if hints.fallback.is_some() =>
            {
                hints.fallback.is_some_and(|it| {
                    if it.is_float() { scalar.is_float() } else { scalar.is_integer() }
                })
            }
            (Type::Unknown(hints), other) | (other, Type::Unknown(hints))
                if hints.fallback.is_some() && !matches!(other, Type::Unknown(_)) =>
            {
                matches!(other, Type::Candidate(_))
            }
            (Type::Unknown(_), _) => match matching.parameters.remove(&pattern) {
                Some(earlier) => {
                    let agrees = self.matches(earlier, actual, matching);
                    matching.parameters.insert(pattern, earlier);
                    agrees
                }
                None => matching.parameters.insert(pattern, actual).is_none(),
            },
            (_, Type::Unknown(_)) => true,
            (&Type::Scalar(scalar), &Type::Candidate(index)) => {
                let earlier = matching.choices.iter().find(|it| it.0 == index).map(|it| it.1);
                matching.choices.extend(earlier.is_none().then_some((index, scalar)));
                earlier.is_none_or(|earlier| earlier == scalar)
            }
            (Type::Scalar(a), Type::Scalar(b)) => a == b,
            (Type::Candidate(a), Type::Candidate(b)) => a == b,
            (Type::Record(a), Type::Record(b)) if !a.definition.is(&b.definition) => false,
            (Type::Sequence(_, Length::Fixed(a)), Type::Sequence(_, Length::Fixed(b)))
                if a != b =>
            {
                false
            }
            (a, b) => {
                let (ours, theirs) = (a.parts(), b.parts());
                std::mem::discriminant(a) == std::mem::discriminant(b)
                    && ours.len() == theirs.len()
                    && ours.into_iter().zip(theirs).all(|(a, b)| self.matches(a, b, matching))
            }
        }
    }

    /// A text that two types share only if they are one. `None` unless all of it is known.
    pub fn key(&self, id: TypeId) -> Option<String> {
        let head = match &self[id] {
            Type::Scalar(scalar) => scalar.to_string(),
            Type::Candidate(index) => index.to_string(),
            Type::Record(record) => {
                format!("{}{:?}", record.definition.name, record.definition.item)
            }
            Type::Sequence(_, Length::Fixed(length)) => format!("[{length}]"),
            Type::Sequence(_, Length::Named(length)) => format!("[{length}]"),
            Type::Sequence(_, Length::Dynamic | Length::Piece(_)) => "[]".to_owned(),
            Type::Tuple(_) => String::new(),
            _ => return None,
        };
        let parts = self[id].parts().into_iter().map(|part| self.key(part));
        Some(format!("{head}({})", parts.collect::<Option<Vec<_>>>()?.join(",")))
    }

    /// The type, or the one that Rust gives to such a literal.
    pub fn with_fallback(&mut self, id: TypeId) -> TypeId {
        match self[id] {
            Type::Unknown(super::Hints { fallback: Some(scalar), .. }) => self.scalar(scalar),
            _ => id,
        }
    }

    /// Gives two arrays one length. Says whether either had one.
    pub fn share_length(&mut self, a: TypeId, b: TypeId) -> bool {
        [(a, b), (b, a)].into_iter().any(|(known, other)| {
            match (self[known].clone(), self[other].clone()) {
                (Type::Sequence(_, length), Type::Sequence(element, _)) if length.is_constant() => {
                    self.require(other, Type::Sequence(element, length));
                    true
                }
                _ => false,
            }
        })
    }
}
