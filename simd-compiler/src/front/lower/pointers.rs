//! Raw pointers. One is a pair: a reference to a sequence, and an index into that.
//!
//! The sequence is a slice where the pointer is seen to come from one, and the index is then
//! checked like any other. Otherwise it is the pointer's own place, an array that nothing bounds.
//! A pointer to bytes that is cast to a wider number has a zero of that type as a third part.

use quote::{ToTokens, quote};

use super::call::Argument;
use super::state::View;
use super::{Axes, Flow, Guess, Lowering, Place, Slot, Val, refuse};
use crate::front::draft::{Array, End, HostId, HostType, Probe, Step};
use crate::front::guess::Method;
use crate::front::library::plain_pointer_method;
use crate::front::refusal::Reason;
use crate::front::tree::{Expr, MethodCall};
use crate::front::{Scalar, Type, TypeId, identifiers, unknown};
use crate::ir::{Binary, Compare, Ty, Value};

/// The position of a pointer's own element in its array, which leaves room for negative offsets.
/// `simd-core` subtracts the same.
const MIDDLE: u64 = 1 << 40;

fn pointer(sequence: Place, index: Value) -> Val {
    Val::group(vec![Val::Ref(sequence), Val::size(index)])
}

fn parts(pointer: Val, at: &Expr) -> Flow<(Place, Value)> {
    match pointer {
        Val::Group { items, .. } => match &items[..] {
            [Val::Ref(sequence), Val::Lane(index, _)] => Some((sequence.clone(), *index)),
            _ => None,
        },
        _ => None,
    }
    .map_or_else(|| refuse(at, Reason::UnsupportedExpression("this raw pointer")), Ok)
}

/// The pointer to bytes that it was cast from, and the zero.
fn uncast(pointer: &Val) -> Option<(Val, Value, Scalar)> {
    let Val::Group { items, .. } = pointer else { return None };
    let [sequence, index, Val::Lane(zero, wide)] = &items[..] else { return None };
    Some((Val::group(vec![sequence.clone(), index.clone()]), *zero, *wide))
}

impl<'t, 'a> Lowering<'t, 'a> {
    /// What a place outside the loop points to, if it is a raw pointer.
    fn target_type(&self, id: HostId) -> Option<TypeId> {
        let HostType::Inferred(ty) = self.draft.hosts[id.0].ty else { return None };
        if let Type::Pointer(target) = self.function.types[ty] { Some(target) } else { None }
    }

    pub(super) fn is_pointer(&self, id: HostId) -> bool {
        self.target_type(id).is_some()
    }

    /// The value of a pointer outside the loop.
    pub(super) fn outer_pointer(&mut self, id: HostId, at: &'t Expr<'a>) -> Val {
        let moved = self.dropped(id, End::Front).and_then(|it| self.last_value(Slot::Host(it)));
        let index = moved.unwrap_or_else(|| self.draft.size(0));
        pointer(self.slice_behind(id, at).unwrap_or(Place::Host { id, derefs: 0 }), index)
    }

    /// The slice whose `as_ptr()` a variable holds, with a guard that it still begins there.
    fn slice_behind(&mut self, id: HostId, at: &'t Expr<'a>) -> Option<Place> {
        let Step::Variable(variable) = self.draft.hosts[id.0].step else { return None };
        let slice = self.function.variables[variable.0].points_into?;
        let (own, variable) =
            (self.draft.hosts[id.0].tokens.clone(), &self.function.variables[slice.0]);
        let is_sequence = matches!(self.function.types[variable.ty], Type::Sequence(..));
        if !is_sequence || !self.function.is_nameable(slice, self.position) {
            return None;
        }
        let name = variable.name.to_token_stream();
        let is_same =
            self.outside_truth(quote!(::core::ptr::eq(#own, __simd::slice(&#name).as_ptr())), at);
        self.guard(is_same);
        Some(self.host(Step::Variable(slice), HostType::Inferred(variable.ty), name, at))
    }

    /// `as_ptr` or `as_mut_ptr`.
    pub(super) fn start_of_slice(&mut self, sequence: Place, call: &'t MethodCall<'a>) -> Val {
        let zero = self.draft.size(0);
        match sequence {
            Place::Host { .. } => {
                self.probe(&sequence, Probe::AsPointer(call.syntax.method.clone()), &call.receiver)
            }
            _ => self.confirm_slice_method(
                &sequence,
                Method::of_slice(&call.name, 0),
                &call.receiver,
            ),
        }
        pointer(sequence, zero)
    }

    /// `as` or `cast`, to a type that is written out.
    pub(super) fn cast_pointer(&mut self, from: &'t Expr<'a>, at: &'t Expr<'a>) -> Flow<Val> {
        let types = &self.function.types;
        let [own, wanted] = [from, at].map(|it| match types[it.ty] {
            Type::Pointer(target) => self.scalar(target),
            _ => None,
        });
        let is_written = !identifiers(at.to_token_stream()).iter().any(|it| it == "_");
        let value = self.value(from)?;
        match (own, wanted) {
            (Some(own), Some(wanted)) if is_written && own == wanted => Ok(value),
            (Some(Scalar::U8), Some(wide))
                if is_written && (wide.is_integer() || wide.is_float()) =>
            {
                let (sequence, index) = parts(value, at)?;
                Ok(Val::group(vec![Val::Ref(sequence), Val::size(index), self.zero(wide)]))
            }
            _ => refuse(at, Reason::UnsupportedExpression("this cast of a raw pointer")),
        }
    }

    /// The places of the bytes of a wider number.
    fn bytes_at(&mut self, bytes: Val, wide: Scalar, at: &'t Expr<'a>) -> Flow<Vec<Place>> {
        let (sequence, first) = parts(bytes, at)?;
        let byte = |offset: u32| {
            let offset = self.draft.size(offset.into());
            let index = self.draft.graph.binary(Binary::Add, first, offset);
            self.pointee(pointer(sequence.clone(), index), at)
        };
        (0..wide.lane().bytes()).map(byte).collect()
    }

    /// The element that a pointer leads to.
    pub(super) fn pointee(&mut self, pointer: Val, at: &'t Expr<'a>) -> Flow<Place> {
        if let Some((bytes, _, wide)) = uncast(&pointer) {
            let bytes = self.bytes_at(bytes, wide, at)?.into_iter().map(Val::Ref);
            let number = self.join_bytes(wide, false, Val::group(bytes.collect()), at)?;
            return Ok(Place::Temporary(Box::new(number)));
        }
        let (mut sequence, mut index) = parts(pointer, at)?;
        if let Place::Host { id, .. } = sequence
            && let Some(target) = self.target_type(id)
        {
            let array = Array::Host(id);
            let Some(inner) = self.describe(array, target, at) else {
                return Err(unknown::explain(self.function, at, target).into());
            };
            if self.version.axes == Axes::All {
                return refuse(at, Reason::UnboundedPointer(unknown::quoted(at)));
            }
            self.draft.pointers.insert(array);
            let [offset, middle, length] = [0, MIDDLE, 2 * MIDDLE].map(|it| self.draft.size(it));
            sequence =
                Place::Memory(View { array, offset, extents: [vec![length], inner].concat() });
            index = self.draft.graph.binary(Binary::Add, index, middle);
        } else {
            let length = self.length(&sequence, at)?;
            self.exit_unless(index, Compare::Lt, length);
        }
        self.element(&sequence, index, at)
    }

    pub(super) fn pointer_method(
        &mut self,
        call: &'t MethodCall<'a>,
        at: &'t Expr<'a>,
    ) -> Flow<Option<Val>> {
        if let ("cast", Some(list)) = (call.name.as_str(), &call.syntax.turbofish)
            && let Some(syn::GenericArgument::Type(syn::Type::Path(name))) = list.args.first()
            && let Some(target) = call.type_argument.and_then(|ty| self.function.types.lane(ty))
        {
            self.guess(Guess::TypeName(&name.path, target));
            return self.cast_pointer(&call.receiver, at).map(Some);
        }
        let receiver = self.value(&call.receiver)?;
        let arguments =
            Vec::from_iter(self.values(&call.arguments)?.into_iter().zip(&call.arguments));
        self.pointer_operation(&call.name, receiver, &arguments, at)
    }

    pub(super) fn pointer_operation(
        &mut self,
        name: &str,
        receiver: Val,
        arguments: &[Argument<'t, 'a>],
        at: &'t Expr<'a>,
    ) -> Flow<Option<Val>> {
        let name = plain_pointer_method(name);
        if let Some((bytes, zero, wide)) = uncast(&receiver) {
            match (name, arguments) {
                ("add" | "sub" | "offset", [(count, count_at)]) => {
                    let count = self.lane(count.clone(), count_at)?.0;
                    let (count, size) = (
                        self.draft.graph.cast(count, Ty::U64),
                        self.draft.size(wide.lane().bytes().into()),
                    );
                    let count = Val::size(self.draft.graph.binary(Binary::Mul, count, size));
                    let moved = self.pointer_operation(name, bytes, &[(count, count_at)], at)?;
                    let (sequence, index) = parts(moved.unwrap_or(Val::Unusable), at)?;
                    return Ok(Some(Val::group(vec![
                        Val::Ref(sequence),
                        Val::size(index),
                        Val::Lane(zero, wide),
                    ])));
                }
                ("write", [(value, value_at)]) => {
                    let (value, scalar) = self.lane(value.clone(), value_at)?;
                    let values = self.lanes(scalar, |lanes| lanes.split_bytes(value));
                    for (place, byte) in self.bytes_at(bytes, scalar, at)?.iter().zip(values) {
                        self.assign(place, Val::Lane(byte, Scalar::U8), at)?;
                    }
                    return Ok(Some(Val::Nothing));
                }
                _ => {}
            }
        }
        Ok(Some(match (name, arguments) {
            ("add" | "sub" | "offset", [(count, count_at)]) => {
                let ((sequence, index), count) =
                    (parts(receiver, at)?, self.lane(count.clone(), count_at)?.0);
                let (op, count) = (
                    if name == "sub" { Binary::Sub } else { Binary::Add },
                    self.draft.graph.cast(count, Ty::U64),
                );
                pointer(sequence, self.draft.graph.binary(op, index, count))
            }
            ("cast_mut" | "cast_const", []) => receiver,
            ("read", []) => {
                let element = self.pointee(receiver, at)?;
                self.read(&element, at)?
            }
            ("write", [(value, _)]) => {
                let element = self.pointee(receiver, at)?;
                self.assign(&element, value.clone(), at)?;
                Val::Nothing
            }
            _ => return Ok(None),
        }))
    }

    /// Assigns to a pointer outside the loop one that is made from it.
    pub(super) fn move_pointer(
        &mut self,
        own: HostId,
        derefs: usize,
        pointer: Val,
        at: &'t Expr<'a>,
    ) -> Flow<()> {
        match parts(pointer, at)? {
            (Place::Host { id, .. }, index) if id == own => {
                self.cut(own, End::Front, derefs, index, at)
            }
            _ => refuse(at, Reason::CarriesNonNumber(unknown::quoted(at))),
        }
    }
}
