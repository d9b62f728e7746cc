//! Structs that are read as a slice through their `Deref`.

use super::Inference;
use super::members::Query;
use crate::front::chain::Pieces;
use crate::front::guess::Method;
use crate::front::items::{Home, Meaning, Obstacle, Trait};
use crate::front::tree::{Expr, Syntax};
use crate::front::{Type, TypeId};

/// Methods of slices that no trait of the standard library's gives to such a struct.
const OF_SLICES: &str = "as_mut_ptr as_mut_slice as_ptr as_slice copy_from_slice fill first get \
    get_mut get_unchecked get_unchecked_mut is_empty iter iter_mut len split_at split_at_mut swap to_vec";

pub fn is_of_slices(method: &str) -> bool {
    OF_SLICES.split(' ').any(|it| it == method) || Pieces::named(method).is_some()
}

impl<'a> Inference<'_, 'a> {
    /// Notes that a struct lacks a method, or else `[…]`, so that the next reading follows its `Deref`.
    pub(super) fn ask_for_deref(&mut self, receiver: &Expr<'a>, method: Option<Method>) {
        let record = self.types.record(receiver.ty).map(|it| &it.definition);
        let item = record.filter(|it| it.has_deref && it.path.is_some()).and_then(|it| it.item);
        let rival = if method.is_some() { "Iterator" } else { "Index" };
        if let (Some(id), Syntax::Expr(syntax), Home::Own) = (item, receiver.syntax, &self.home)
            && !self.resolver(|it| it.may_implement(id, rival))
        {
            self.function.coerced.insert(syntax, method);
        }
    }

    /// The `*` that rustc adds to a value of this type.
    pub(super) fn coercion(&mut self, expr: &Expr<'a>, of: TypeId) {
        self.place_by_method(expr, [("Deref", "deref"), ("DerefMut", "deref_mut")], &[of]);
        if self.is_last_round && !matches!(self.types[expr.ty], Type::Sequence(..)) {
            self.mean(expr, Meaning::Refused(Obstacle::Unwritten));
        }
    }

    /// A place that one trait's method gives to read, and another's to write. Says whether the type may have them.
    pub(super) fn place_by_method(
        &mut self,
        expr: &Expr<'a>,
        [reading, writing]: [(&str, &str); 2],
        operands: &[TypeId],
    ) -> bool {
        if self.is_settled(expr) {
            return true;
        }
        let mut callees = |(of, name): (&str, &str)| {
            let of = Some(Trait::Standard(of.to_owned()));
            let query =
                Query { name, owner: operands[0], of, arguments: operands, is_method: false };
            let found = self.members(&query);
            self.typed_callees(found, operands, expr.ty)
        };
        match (callees(reading), callees(writing)) {
            (Ok(shared), Ok(exclusive)) => {
                self.mean(expr, Meaning::Indexes(shared, Some(exclusive)))
            }
            (Ok(shared), Err(Obstacle::Unwritten))
                if !self
                    .function
                    .reader
                    .is_some_and(|it| it.source().macros_mention(writing.0)) =>
            {
                self.mean(expr, Meaning::Indexes(shared, None))
            }
            (Err(Obstacle::TooLarge), _) => self.mean(expr, Meaning::Refused(Obstacle::TooLarge)),
            (Err(obstacle), _) => {
                self.stumble(expr, obstacle, &[expr.ty]) && obstacle != Obstacle::Unwritten
            }
            (_, Err(obstacle)) => self.stumble(expr, obstacle, &[expr.ty]),
        }
    }
}
