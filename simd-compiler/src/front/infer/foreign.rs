//! Structs whose definitions cannot be read, as far as a function's use of their fields shows them.
//!
//! rustc confirms the type and the offset of each field, and the size of the whole.

use std::rc::Rc;

use syn::Member as Name;

use super::Inference;
use crate::front::items::{Definition, Field, Member, Record, Shape, identifier};
use crate::front::{Scalar, Type, TypeId};
use crate::ir::Ty;

/// Fields that usually come together, in this order and of one type.
const CONVENTIONS: [&[&str]; 6] = [
    &["r", "g", "b", "a"],
    &["red", "green", "blue", "alpha"],
    &["x", "y", "z", "w"],
    &["re", "im"],
    &["left", "right"],
    &["u", "v"],
];

/// One use of a field of a type that is unknown.
pub struct FieldUse {
    pub of: TypeId,
    pub name: Name,
    pub ty: TypeId,
    /// It is part of a literal that names all of the fields.
    pub is_among_all: bool,
}

impl Inference<'_, '_> {
    /// The type of a field of a type that is unknown.
    pub(super) fn unknown_field(
        &mut self,
        of: TypeId,
        name: &Name,
        ty: TypeId,
        is_among_all: bool,
    ) {
        let is_same =
            |it: &&FieldUse| it.name == *name && self.types.root(it.of) == self.types.root(of);
        let earlier = self.field_uses.iter().filter(is_same).map(|it| (it.ty, it.is_among_all));
        let earlier = Vec::from_iter(earlier);
        earlier.iter().for_each(|it| self.types.unify(it.0, ty));
        if earlier.iter().all(|it| is_among_all && !it.1) {
            self.field_uses.push(FieldUse { of, name: name.clone(), ty, is_among_all });
        }
        self.escape([ty]);
    }

    /// Makes records of the unknown elements of sequences whose fields are used. Says whether there were any.
    pub(super) fn guess_structs(&mut self) -> bool {
        let elements = Vec::from_iter(self.types.elements());
        let guessed = elements.into_iter().filter_map(|ty| self.guess_struct(ty));
        guessed.count() > 0
    }

    fn guess_struct(&mut self, ty: TypeId) -> Option<()> {
        let Type::Unknown(hints) = &self.types[ty] else { return None };
        let path = hints.path.clone().filter(|_| self.function.reader.is_some())?;
        let mut uses = Vec::from_iter(
            self.field_uses.iter().filter(|it| self.types.root(it.of) == self.types.root(ty)),
        );
        uses.sort_by_key(|it| !it.is_among_all);
        let is_complete = uses.first()?.is_among_all;
        let mut used: Vec<(Name, TypeId)> = Vec::new();
        for it in uses {
            used.extend(
                used.iter().all(|known| known.0 != it.name).then(|| (it.name.clone(), it.ty)),
            );
        }
        let last = path.segments.last()?;
        let convention = conventional(
            &last.ident.to_string(),
            &Vec::from_iter(used.iter().map(|it| it.0.clone())),
            is_complete,
        );
        let names =
            convention.clone().unwrap_or_else(|| used.iter().map(|it| it.0.clone()).collect());
        let shown = used.iter().find_map(|it| self.types.lane(it.1));
        let common = shown
            .or_else(|| convention.as_ref().and(lane_in_name(last)))
            .map(|it| self.types.scalar(it));
        let mut field = |name: &Name| {
            let own = used.iter().find(|it| it.0 == *name).map(|it| it.1);
            let ty = own.unwrap_or_else(|| self.types.fresh());
            common
                .into_iter()
                .filter(|_| convention.is_some())
                .for_each(|common| self.types.unify(ty, common));
            (
                Member { name: name.clone(), is_visible: own.is_some(), getter: None },
                Field { ty, is_inline: true },
            )
        };
        let (members, fields): (Vec<_>, _) = names.iter().map(&mut field).unzip();
        let definition = Rc::new(Definition {
            item: None,
            name: crate::front::spelling(&path),
            path: Some(quote::quote!(#path)),
            parameters: Vec::new(),
            is_ordered: convention.is_some(),
            is_complete,
            shape: Shape::Struct(members),
            derives: Vec::new(),
            is_packed: false,
            alignment: 1,
            has_twins: false,
            twin: None,
            has_drop: false,
            has_deref: false,
            may_be_uninit: false,
        });
        self.types.replace(
            ty,
            Type::Record(Rc::new(Record {
                definition,
                arguments: Vec::new(),
                fields: Some(fields),
            })),
        );
        Some(())
    }
}

/// The fields that a struct of this name is likely to have, if those that are used follow a convention.
fn conventional(name: &str, used: &[Name], is_complete: bool) -> Option<Vec<Name>> {
    let named = |text: &&str| Name::Named(identifier(text));
    let position = |all: &[&str], it: &Name| all.iter().position(|own| named(own) == *it);
    let all =
        CONVENTIONS.into_iter().find(|all| used.iter().all(|it| position(all, it).is_some()))?;
    // A colour's name spells its channels, and a vector's counts them.
    let letters = name.to_lowercase();
    let spelt = Vec::from_iter(
        letters.chars().map_while(|letter| all.iter().find(|it| it.starts_with(letter))).map(named),
    );
    let counted = name.chars().find_map(|it| it.to_digit(5)).map_or(0, |count| count as usize);
    let least = if all[0].starts_with('r') { 3 } else { 2 };
    let count = used.iter().filter_map(|it| position(all, it)).max()? + 1;
    let count = if is_complete { count } else { count.max(counted).max(least) };
    let is_spelt = spelt.len() >= 3 && used.iter().all(|it| spelt.contains(it));
    let names: Vec<Name> =
        if is_spelt { spelt } else { all.iter().take(count).map(named).collect() };
    (!is_complete || names.len() == used.len()).then_some(names)
}

/// The lane that `Rgb<f32>` or `RGBA8` shows.
fn lane_in_name(name: &syn::PathSegment) -> Option<Scalar> {
    let text = crate::front::spelling(name);
    match text.split_once('<') {
        Some((_, argument)) => Scalar::named(argument.trim_end_matches('>').rsplit(':').next()?),
        None if text.ends_with("16") => Some(Scalar::Primitive(Ty::U16)),
        None => text.ends_with('8').then_some(Scalar::U8),
    }
}
