//! Parts of slices, and arrays that are made from them or by a function.

use super::call::Argument;
use super::{Flow, Guess, Lowering, Place, Val, refuse};
use crate::front::library::{Amount, Item, SlicePart};
use crate::front::refusal::Reason;
use crate::front::tree::{Expr, Kind, MethodCall};
use crate::front::{Length, Scalar, Type, TypeId};
use crate::ir::{Compare, Value};

impl<'t, 'a> Lowering<'t, 'a> {
    /// The length of an array of this type.
    fn array_length(&mut self, ty: TypeId, at: &Expr) -> Option<Value> {
        match &self.function.types[ty] {
            Type::Sequence(_, length) if matches!(length, Length::Fixed(_)) || self.is_own() => {
                self.extent(length, at)
            }
            _ => None,
        }
    }

    /// `first`, `split_last_chunk` and their kin, and `get` with a range.
    pub(super) fn slice_part(
        &mut self,
        sequence: Place,
        call: &'t MethodCall<'a>,
        at: &'t Expr<'a>,
    ) -> Flow<Option<Val>> {
        if let ("get" | "get_mut", [range]) = (call.name.as_str(), call.arguments.as_slice()) {
            return self.get_range(&sequence, range, at);
        }
        let types = &self.function.types;
        let (Some(part), &Type::Optional(payload)) = (SlicePart::named(&call.name), &types[at.ty])
        else {
            return Ok(None);
        };
        let count = match (part.amount, &types[payload], call.arguments.as_slice()) {
            (Amount::One, _, []) => Some(self.draft.size(1)),
            (Amount::Argument, _, [count]) => Some(self.size_of(count)?),
            (_, Type::Tuple(pair), []) => {
                pair.get(usize::from(part.is_last)).and_then(|&it| self.array_length(it, at))
            }
            _ => self.array_length(payload, at),
        };
        let Some(count) = count else { return Ok(None) };
        let (length, zero) = (self.length(&sequence, &call.receiver)?, self.draft.size(0));
        let others = self.difference(length, count);
        let (own, theirs) = if part.is_last { (others, zero) } else { (zero, count) };
        let mut payload = Val::Ref(match part.amount {
            Amount::One => self.element(&sequence, own, at)?,
            _ => self.slice(&sequence, own, count, at)?,
        });
        if part.gives_rest {
            let rest = Val::Ref(self.slice(&sequence, theirs, others, at)?);
            payload = Val::group(part.in_order(payload, rest));
        }
        let test = if part.amount == Amount::All { Compare::Eq } else { Compare::Le };
        let is_present = self.draft.graph.compare(test, count, length);
        Ok(Some(Val::Optional { is_present, payload: Box::new(payload) }))
    }

    /// The user's loop runs the iterations in which it gives `None`.
    fn get_range(
        &mut self,
        sequence: &Place,
        range: &'t Expr<'a>,
        at: &'t Expr<'a>,
    ) -> Flow<Option<Val>> {
        let payload = Box::new(Val::Ref(self.index(sequence.clone(), range, at)?));
        Ok(Some(Val::Optional { is_present: self.draft.graph.boolean(true), payload }))
    }

    /// Notes that `expr` is a reference. If `try_into` gives it, then that makes no copy.
    pub(super) fn borrow_arrays(&mut self, expr: &Expr) {
        match &expr.kind {
            Kind::Try(inner) => self.borrow_arrays(inner),
            Kind::Method(call) => match call.name.as_str() {
                "try_into" => _ = self.borrowed_arrays.insert(expr.extent.start),
                "unwrap" | "expect" | "ok" | "map_err" => self.borrow_arrays(&call.receiver),
                _ => {}
            },
            _ => {}
        }
    }

    /// A slice's conversion to `result`, which holds an array or a reference to one.
    pub(super) fn as_array(
        &mut self,
        sequence: &Place,
        result: TypeId,
        is_reference: bool,
        at: &'t Expr<'a>,
    ) -> Flow<Option<Val>> {
        let Type::Optional(array) = self.function.types[result] else { return Ok(None) };
        let Some(wanted) = self.array_length(array, at) else { return Ok(None) };
        let (length, zero) = (self.length(sequence, at)?, self.draft.size(0));
        self.exit_unless(length, Compare::Eq, wanted);
        let whole = self.slice(sequence, zero, wanted, at)?;
        let payload = match is_reference {
            true => Some(Val::Ref(whole)),
            false => self.items(&whole, at)?.map(|items| Val::Group { items, is_frozen: true }),
        };
        let is_present = self.draft.graph.boolean(true);
        Ok(payload.map(|payload| Val::Optional { is_present, payload: Box::new(payload) }))
    }

    /// A call of one of the library's functions that make an array.
    pub(super) fn array_function(
        &mut self,
        item: Item,
        path: &'a syn::ExprPath,
        callee: &'t Expr<'a>,
        (argument, at): Argument<'t, 'a>,
    ) -> Flow<Option<Val>> {
        let types = &self.function.types;
        let Type::Function(ref parameters, result) = types[callee.ty] else { return Ok(None) };
        let elements = match &types[parameters[0]] {
            Type::Tuple(fields) => fields.clone(),
            &Type::Sequence(element, _) => vec![element],
            _ => Vec::new(),
        };
        // Where the path leaves the elements' type out, any shows which function it names.
        let is_open = crate::front::identifiers(quote::quote!(#path)).iter().any(|it| it == "_");
        let lane = |ty| self.scalar(ty).or(is_open.then_some(Scalar::U8));
        let Some(elements) = elements.into_iter().map(lane).collect() else { return Ok(None) };
        self.guess(Guess::Function(path, item.clone(), elements));
        match (item, argument) {
            (Item::FromTuple, tuple @ Val::Group { .. }) => Ok(Some(tuple)),
            (Item::ToArray { is_reference, .. }, slice) => {
                let sequence = self.peel(Place::Temporary(Box::new(slice)));
                self.as_array(&sequence, result, is_reference, at)
            }
            (Item::FromFn(_), _) => {
                let length = self.array_length(result, at);
                let length = length.and_then(|length| self.draft.graph.constant(length));
                let Some(length) = length.filter(|&it| self.unrolling.takes_array(it)) else {
                    return refuse(callee, Reason::LongLocalArray);
                };
                let item = |index| {
                    let index = Val::size(self.draft.size(index));
                    self.call(at, vec![(index, at)])
                };
                Ok(Some(Val::group((0..length).map(item).collect::<Flow<_>>()?)))
            }
            _ => Ok(None),
        }
    }
}
