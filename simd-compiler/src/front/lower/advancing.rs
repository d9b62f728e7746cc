//! Slices outside the loop to which it assigns a part of themselves, as in `rest = &rest[4..]`.
//!
//! Such a slice stays the array that it was before the loop. What the loop has cut from each end is
//! a number that it carries, and mostly a counter.

use quote::quote;

use super::call::unknown_function;
use super::state::View;
use super::{Flow, Guess, Lowering, Place, Slot, Val, refuse};
use crate::front::draft::{Array, End, HostId, HostType, Input, Step};
use crate::front::library::Item;
use crate::front::refusal::Reason;
use crate::front::tree::{Expr, Kind, MethodCall};
use crate::front::{Scalar, Type, TypeId, unknown};
use crate::ir::{Binary, Compare, Ty, Value};

impl<'t, 'a> Lowering<'t, 'a> {
    /// How many slices any run has found to be shortened.
    pub(super) fn shortened_slices(&self) -> usize {
        self.draft.hosts.iter().filter(|it| matches!(it.step, Step::Dropped(_, End::Front))).count()
    }

    pub(super) fn dropped(&self, slice: HostId, end: End) -> Option<HostId> {
        self.draft.hosts.iter().position(|host| host.step == Step::Dropped(slice, end)).map(HostId)
    }

    /// For a slice that the loop shortens, a reference to what is left of it now.
    pub(super) fn remaining(&mut self, place: Place, at: &'t Expr<'a>) -> Flow<Place> {
        let Place::Host { id, .. } = place else { return Ok(place) };
        let [Some(front), Some(back)] = [End::Front, End::Back]
            .map(|end| self.dropped(id, end).and_then(|count| self.last_value(Slot::Host(count))))
        else {
            return Ok(place);
        };
        let length = self.length(&place, at)?;
        let left = [front, back].into_iter().fold(length, |left, cut| self.difference(left, cut));
        let part = self.slice(&place, front, left, at)?;
        Ok(match at.kind {
            Kind::Deref(_) => part,
            _ => Place::Temporary(Box::new(Val::Ref(part))),
        })
    }

    /// Whether a place is a run of the elements of this slice.
    pub(super) fn is_part_of(&mut self, part: &Place, slice: HostId) -> bool {
        let HostType::Inferred(ty) = self.draft.hosts[slice.0].ty else { return false };
        let is_slice =
            matches!(&self.function.types[ty], Type::Sequence(_, length) if !length.is_constant());
        matches!(self.peel(part.clone()), Place::Memory(View { array, extents, .. })
            if is_slice && array == Array::Host(slice) && extents.len() == self.draft.elements[&array].depth + 1)
    }

    /// Assigns such a part to the slice.
    pub(super) fn shorten(
        &mut self,
        slice: HostId,
        derefs: usize,
        part: Place,
        at: &'t Expr<'a>,
    ) -> Flow<()> {
        let Place::Memory(View { offset, extents, .. }) = self.peel(part) else {
            unreachable!("a part of a slice is in memory")
        };
        let Some(front) = self.in_elements(offset, &extents[1..]) else {
            return refuse(at, Reason::CarriesNonNumber(unknown::quoted(at)));
        };
        let length = self.length(&Place::Host { id: slice, derefs }, at)?;
        let end = self.draft.graph.binary(Binary::Add, front, extents[0]);
        let back = self.difference(length, end);
        self.cut(slice, End::Front, derefs, front, at)?;
        self.cut(slice, End::Back, derefs, back, at)
    }

    /// Sets how many elements are gone from one end.
    pub(super) fn cut(
        &mut self,
        slice: HostId,
        end: End,
        derefs: usize,
        count: Value,
        at: &'t Expr<'a>,
    ) -> Flow<()> {
        self.draft.hosts[slice.0].derefs = derefs;
        let (ty, span) = (HostType::Known(Scalar::Usize), syn::spanned::Spanned::span(at));
        let id = self.draft.host(Step::Dropped(slice, end), ty, quote!(), span);
        self.assign_host(id, derefs, Val::size(count), at)
    }

    /// An offset in lanes as one in elements, which have these extents.
    fn in_elements(&mut self, offset: Value, extents: &[Value]) -> Option<Value> {
        extents.iter().try_fold(offset, |offset, &extent| {
            let extent = self.draft.graph.constant(extent)? as i64;
            let quotient = self.draft.polynomial(offset)?.divided_by(extent)?;
            Some(self.draft.evaluate(&quotient))
        })
    }

    /// `next` of a slice's iterator outside the loop. The user's loop takes over at its end.
    pub(super) fn next_element(
        &mut self,
        call: &'t MethodCall<'a>,
        element: TypeId,
        at: &'t Expr<'a>,
    ) -> Flow<Option<Val>> {
        let Place::Host { id, derefs } = self.assignable(&call.receiver)? else { return Ok(None) };
        let array = Array::Host(id);
        let Some(inner) = self.describe(array, element, at) else {
            return Err(unknown::explain_elements(self.function, &call.receiver, element).into());
        };
        self.guess(Guess::Next(element));
        let (length, zero, one) = (
            self.draft.input(Input::Length(array), Ty::U64),
            self.draft.size(0),
            self.draft.size(1),
        );
        let index = self
            .dropped(id, End::Front)
            .and_then(|it| self.last_value(Slot::Host(it)))
            .unwrap_or(zero);
        self.exit_unless(index, Compare::Lt, length);
        let all =
            Place::Memory(View { array, offset: zero, extents: [vec![length], inner].concat() });
        let payload = Box::new(Val::Ref(self.element(&all, index, at)?));
        let next = self.draft.graph.binary(Binary::Add, index, one);
        self.cut(id, End::Front, derefs, next, &call.receiver)?;
        Ok(Some(Val::Optional { is_present: self.draft.graph.boolean(true), payload }))
    }

    /// `mem::take`, of a number or of a slice.
    pub(super) fn take(&mut self, path: &'a syn::ExprPath, reference: &'t Expr<'a>) -> Flow<Val> {
        self.guess(Guess::Function(path, Item::Take, Vec::new()));
        let place = match &reference.kind {
            Kind::Borrow(place) => self.assignable(place)?,
            _ => {
                let reference_place = self.assignable(reference)?;
                self.deref(reference_place, reference)?
            }
        };
        let (old, new) = if let Some(scalar) = self.scalar(reference.ty) {
            (self.read(&place, reference)?, self.zero(scalar))
        } else {
            let left = self.remaining(place.clone(), reference)?;
            let (left, zero) = (self.peel(left), self.draft.size(0));
            let (Place::Host { .. }, Some(view)) = (&place, self.view(&left, reference)?) else {
                return unknown_function(reference);
            };
            let nothing = self.slice(&left, zero, zero, reference)?;
            (Val::Ref(Place::Memory(view)), Val::Ref(nothing))
        };
        self.assign(&place, new, reference).map(|()| old)
    }
}
