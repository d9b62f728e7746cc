//! Sequences: their lengths, elements and sub-slices, and loads and stores.

use quote::quote;

use super::state::View;
use super::{Access, Flow, Lowering, Place, Slot, Val, refuse};
use crate::front::draft::{
    self, Address, AddressId, Array, Elements, HostId, HostType, Input, Step, intern,
};
use crate::front::items::Home;
use crate::front::refusal::{Reason, TypeProblem};
use crate::front::tree::{Expr, Kind};
use crate::front::{Length, Scalar, Type, TypeId, unknown};
use crate::ir::{Binary, Compare, Op, Ty, Value};

/// An element whose index is a place that the loop carries.
#[derive(Clone)]
pub struct Follower<'t, 'a> {
    pub leader: HostId,
    view: View,
    pub expr: &'t Expr<'a>,
}

/// Where a lane is.
enum Location {
    Cell(HostId),
    Stream(AddressId),
    Scattered,
}

impl<'t, 'a> Lowering<'t, 'a> {
    /// Notes that an array's elements are of type `ty`, and gives the extents within one of them.
    /// Gives `None` unless they are lanes or arrays of lanes.
    pub(super) fn describe(&mut self, array: Array, ty: TypeId, at: &Expr) -> Option<Vec<Value>> {
        let (mut extents, mut inner) = (Vec::new(), ty);
        while let Type::Sequence(element, length) = &self.function.types[inner] {
            extents.push(self.extent(length, at)?);
            inner = *element;
        }
        let elements = Elements { ty, scalar: self.scalar(inner)?, depth: extents.len() };
        self.draft.elements.insert(array, elements);
        Some(extents)
    }

    /// The length of an array.
    pub(super) fn extent(&mut self, length: &Length, at: &Expr) -> Option<Value> {
        match length {
            Length::Fixed(length) => Some(self.draft.size(*length)),
            Length::Named(name) if !matches!(self.home, Home::Lanewise(_)) => {
                let (step, ty) = (Step::Outside(name.to_string()), HostType::Known(Scalar::Usize));
                let id =
                    self.draft.host(step, ty, quote!((#name)), syn::spanned::Spanned::span(at));
                Some(self.measured(Input::Read(id), length))
            }
            _ => None,
        }
    }

    /// An input that is the length of a sequence, as a constant if its type suggests one.
    fn measured(&mut self, input: Input, length: &Length) -> Value {
        match self.likely_length(length) {
            Some(length) => self.known(input, Ty::U64, length.into()),
            None => self.draft.input(input, Ty::U64),
        }
    }

    /// A sequence in memory as a run of records, if that is what its elements are.
    fn run(&mut self, sequence: &Place, at: &'t Expr<'a>) -> Flow<Option<Place>> {
        let &Place::Host { id, .. } = sequence else { return Ok(None) };
        let ((element, length), first) = (self.host_sequence(id, at)?, self.draft.size(0));
        self.holds_records(element)
            .then(|| self.records(Array::Host(id), element, first, Some(length), at))
            .transpose()
    }

    /// The element type and the length of a sequence outside the loop.
    fn host_sequence(&mut self, id: HostId, at: &'t Expr<'a>) -> Flow<(TypeId, Value)> {
        let input = Input::Length(Array::Host(id));
        if let HostType::Inferred(ty) = self.draft.hosts[id.0].ty
            && let Type::Sequence(element, length) = &self.function.types[ty]
        {
            return Ok((*element, self.measured(input, length)));
        }
        refuse(at, Reason::NotIndexable)
    }

    /// A sequence in memory as a view, unless its elements are no lanes.
    pub(super) fn view(&mut self, place: &Place, at: &'t Expr<'a>) -> Flow<Option<View>> {
        Ok(match *place {
            Place::Memory(ref view) if !view.extents.is_empty() => Some(view.clone()),
            Place::Host { id, .. } => {
                let (array, (element, length)) = (Array::Host(id), self.host_sequence(id, at)?);
                let extents =
                    self.describe(array, element, at).map(|inner| [vec![length], inner].concat());
                extents.map(|extents| View { array, offset: self.draft.size(0), extents })
            }
            _ => None,
        })
    }

    pub(super) fn length(&mut self, sequence: &Place, at: &'t Expr<'a>) -> Flow<Value> {
        match (self.held(sequence), sequence) {
            (Some(Val::Group { items, .. }), _) => Ok(self.draft.size(items.len() as u64)),
            (_, Place::Memory(view)) if !view.extents.is_empty() => Ok(view.extents[0]),
            (_, &Place::Records(super::records::Records { length: Some(length), .. })) => {
                Ok(length)
            }
            (_, &Place::Host { id, .. }) => Ok(self.host_sequence(id, at)?.1),
            (_, Place::Chosen(options, _)) if !options.is_empty() => self.length(&options[0], at),
            _ => Err(unknown::explain(self.function, at, at.ty).into()),
        }
    }

    /// `sequence[index]`, for a number or a range, with its bounds check.
    pub(super) fn index(
        &mut self,
        sequence: Place,
        index: &'t Expr<'a>,
        at: &'t Expr<'a>,
    ) -> Flow<Place> {
        let length = self.length(&sequence, at)?;
        let Kind::Range { start, end, is_inclusive } = &index.kind else {
            let index = self.size_of(index)?;
            let index =
                if matches!(sequence, Place::Host { .. } | Place::Memory(_) | Place::Records(_)) {
                    self.away_from_edges(index)
                } else {
                    index
                };
            if let Some(element) = self.follow(&sequence, index, at)? {
                return Ok(element);
            }
            self.exit_unless(index, Compare::Lt, length);
            return self.element(&sequence, index, at);
        };
        let start = start.as_deref().map_or(Ok(None), |start| self.size_of(start).map(Some))?;
        let start = start.unwrap_or(self.draft.size(0));
        let mut end = end.as_deref().map_or(Ok(length), |end| self.size_of(end))?;
        if *is_inclusive {
            self.exit_unless(end, Compare::Lt, length);
            let one = self.draft.size(1);
            end = self.draft.graph.binary(Binary::Add, end, one);
        }
        let count = self.difference(end, start);
        self.exit_unless(end, Compare::Le, length);
        // With both ends in bounds, they are in order exactly if the count does not wrap.
        self.exit_unless(start, Compare::Le, length);
        if end != length {
            self.exit_unless(count, Compare::Le, length);
        }
        self.slice(&sequence, start, count, at)
    }

    /// The element at an index that the loop carries, as `x[best]`, is a carried value of its own.
    fn follow(&mut self, sequence: &Place, index: Value, at: &'t Expr<'a>) -> Flow<Option<Place>> {
        let Some(Input::Carried(leader)) = self.draft.input_of(index) else { return Ok(None) };
        if self.cursors.contains(&leader) {
            return Ok(None);
        }
        let (Some(view), Some(scalar)) = (self.view(sequence, at)?, self.scalar(at.ty)) else {
            return Ok(None);
        };
        let (Array::Host(_), [_]) = (view.array, view.extents.as_slice()) else { return Ok(None) };
        let start = self.draft.input(Input::Read(leader), Ty::U64);
        self.exit_unless(start, Compare::Lt, view.extents[0]);
        let Place::Memory(first) = self.element(sequence, start, at)? else { return Ok(None) };
        let Location::Cell(cell) = self.locate(&first, false, at)? else { return Ok(None) };
        self.findings.gathers.push((view.array, at));
        self.findings.followers.insert(cell, Follower { leader, view, expr: at });
        let top = self.draft.input(Input::Carried(cell), scalar.lane());
        Ok(Some(Place::Temporary(Box::new(Val::Lane(top, scalar)))))
    }

    /// A follower's element when its leader is `index`.
    pub fn followed(&mut self, follower: &Follower<'t, 'a>, index: Value) -> Option<Value> {
        let Follower { view, expr, .. } = follower;
        self.exit_unless(index, Compare::Lt, view.extents[0]);
        let element = self.element(&Place::Memory(view.clone()), index, expr).ok()?;
        self.lane(Val::Ref(element), expr).ok().map(|lane| lane.0)
    }

    /// `a - b`, with the terms that cancel gone.
    pub(super) fn difference(&mut self, a: Value, b: Value) -> Value {
        let difference = self.draft.graph.binary(Binary::Sub, a, b);
        let ty = self.draft.graph.ty(a);
        match self.draft.polynomial(difference) {
            Some(terms) if terms.atoms().all(|atom| self.draft.is_invariant(atom)) => {
                let wide = self.draft.evaluate(&terms);
                self.draft.graph.cast(wide, ty)
            }
            _ => difference,
        }
    }

    pub(super) fn size_of(&mut self, expr: &'t Expr<'a>) -> Flow<Value> {
        match self.operand(expr)? {
            (size, Scalar::Usize) => Ok(size),
            _ => refuse(expr, Reason::NotUsize),
        }
    }

    pub(super) fn exit_unless(&mut self, a: Value, op: Compare, b: Value) {
        let holds = self.draft.graph.compare(op, a, b);
        let fails = self.draft.not(holds);
        self.exit_if(fails);
    }

    /// An element whose index is in bounds.
    pub(super) fn element(
        &mut self,
        sequence: &Place,
        index: Value,
        at: &'t Expr<'a>,
    ) -> Flow<Place> {
        if let Some(mut view) = self.view(sequence, at)? {
            self.advance(&mut view, index);
            view.extents.remove(0);
            return Ok(Place::Memory(view));
        }
        match (sequence, self.held(sequence), self.draft.graph.constant(index)) {
            (&Place::Host { id, .. }, ..) => self.row(id, index, at),
            (Place::Records(run), ..) if run.length.is_some() => {
                self.part_of_run(run, index, None, at)
            }
            (Place::Chosen(options, choice), ..) => {
                let elements = options.iter().map(|option| self.element(option, index, at));
                Ok(Place::Chosen(elements.collect::<Flow<_>>()?, *choice))
            }
            (_, Some(Val::Group { items, .. }), Some(index)) if index < items.len() as u64 => {
                self.part(sequence.clone(), index as usize, at)
            }
            (_, Some(Val::Group { items, .. }), _) => {
                let options =
                    (0..items.len()).map(|position| self.part(sequence.clone(), position, at));
                Ok(Place::Chosen(options.collect::<Flow<_>>()?, index))
            }
            _ => Err(unknown::explain(self.function, at, at.ty).into()),
        }
    }

    fn row(&mut self, rows: HostId, index: Value, at: &'t Expr<'a>) -> Flow<Place> {
        let ty = self.host_sequence(rows, at)?.0;
        if self.draft.is_invariant(index)
            && !(self.holds_records(ty) && self.is_plain(ty) && !self.is_guessed(ty))
        {
            let row = self.host(Step::Row(rows, index), HostType::Inferred(ty), quote!(), at);
            self.note_rows(Array::Host(rows), at);
            return Ok(row);
        }
        if self.holds_records(ty) {
            return self.records(Array::Host(rows), ty, index, None, at);
        }
        self.ragged_row((rows, ty), index, at)
            .ok_or_else(|| unknown::explain_elements(self.function, at, ty).into())
    }

    fn advance(&mut self, view: &mut View, elements: Value) {
        let scale = |size, &extent| self.draft.graph.binary(Binary::Mul, size, extent);
        let lanes = view.extents[1..].iter().fold(elements, scale);
        view.offset = self.draft.graph.binary(Binary::Add, view.offset, lanes);
    }

    /// A sub-slice that is in bounds.
    pub(super) fn slice(
        &mut self,
        sequence: &Place,
        start: Value,
        count: Value,
        at: &'t Expr<'a>,
    ) -> Flow<Place> {
        if let Some(mut view) = self.view(sequence, at)? {
            self.advance(&mut view, start);
            view.extents[0] = count;
            return Ok(Place::Memory(view));
        }
        if let Place::Records(run) = sequence {
            return self.part_of_run(run, start, Some(count), at);
        }
        if let Some(run) = self.run(sequence, at)? {
            return self.slice(&run, start, count, at);
        }
        let constant = |value| self.draft.graph.constant(value).map(|value| value as usize);
        if let (Some(Val::Group { items, .. }), Some(start), Some(count)) =
            (self.held(sequence), constant(start), constant(count))
        {
            let items = items.into_iter().skip(start).take(count).collect();
            return Ok(Place::Temporary(Box::new(Val::Group { items, is_frozen: true })));
        }
        match *sequence {
            Place::Host { id, .. } => {
                let element = self.host_sequence(id, at)?.0;
                Err(unknown::explain_elements(self.function, at, element).into())
            }
            _ => refuse(at, Reason::VaryingLocalSlice),
        }
    }

    /// The type of an array's lanes.
    pub fn lane_type(&self, array: Array) -> TypeId {
        let mut ty = self.draft.elements[&array].ty;
        while let Type::Sequence(element, _) = self.function.types[ty] {
            ty = element;
        }
        ty
    }

    fn locate(&mut self, view: &View, is_store: bool, at: &'t Expr<'a>) -> Flow<Location> {
        let Some((position, limits)) = self.draft.affine(view.offset) else {
            return Ok(Location::Scattered);
        };
        let is_outside = matches!(self.draft.whole(view.array), Array::Host(_));
        let is_cell = is_outside
            && position.is_invariant()
            && !self.draft.pointers.contains(&view.array)
            && !self.is_ragged(view.array);
        if let (Array::Host(array), true) = (view.array, is_cell) {
            self.limit(limits);
            let step = Step::Cell(array, self.draft.evaluate(&position.first));
            let ty = self.lane_type(view.array);
            let span = syn::spanned::Spanned::span(at);
            let is_part = self.draft.whole(view.array) != view.array;
            let ty = if is_part { self.draft.hosts[array.0].ty } else { HostType::Inferred(ty) };
            let cell = self.draft.host(step, ty, quote!(#at), span);
            self.findings.cells.insert(cell);
            self.findings
                .switches
                .extend(self.branches.iter().map(|&condition| (condition, view.array)));
            return Ok(Location::Cell(cell));
        }
        if is_outside {
            if !is_store && !position.only_grows() && !self.may_limit() {
                return Ok(Location::Scattered);
            }
            self.limit(limits);
            self.findings
                .switches
                .extend(self.branches.iter().map(|&condition| (condition, view.array)));
        } else {
            self.findings.limits.extend(limits);
        }
        let address =
            AddressId(intern(&mut self.draft.addresses, Address { array: view.array, position }));
        self.findings.accesses.push(Access {
            address,
            is_store,
            is_switched: !self.branches.is_empty(),
            is_repeated: self.inner_depth > 0,
            is_certain: self.inner_depth == 0 && self.draft.graph.constant(self.path) == Some(1),
            expr: at,
        });
        Ok(Location::Stream(address))
    }

    pub(super) fn load(&mut self, view: &View, at: &'t Expr<'a>) -> Flow<Val> {
        let slot = match self.locate(view, false, at)? {
            Location::Cell(id) if self.promised_element(view).is_some() => {
                let (scalar, value) = (
                    self.draft.elements[&view.array].scalar,
                    self.promised_element(view).unwrap_or_default(),
                );
                return Ok(Val::Lane(self.known(Input::Read(id), scalar.lane(), value), scalar));
            }
            Location::Cell(id) => Slot::Host(id),
            Location::Stream(address) => Slot::Memory(address),
            Location::Scattered => return self.gather(view, at),
        };
        Ok(self.current(slot).unwrap_or(Val::Unusable))
    }

    /// What the crate's source says that a constant table holds at a constant position.
    fn promised_element(&self, view: &View) -> Option<i128> {
        let Array::Host(table) = view.array else { return None };
        self.promised.get(&table)?.get(self.draft.graph.constant(view.offset)? as usize).copied()
    }

    /// A lane's position as a `u32`, held within its array.
    pub(super) fn table_index(&mut self, view: &View, at: &'t Expr<'a>) -> Flow<Value> {
        if self.draft.pointers.contains(&view.array) {
            return refuse(at, Reason::UnboundedPointer(unknown::quoted(at)));
        }
        if self.is_ragged(view.array) {
            return refuse(at, Reason::Type(unknown::quoted(at), TypeProblem::RowsAreNoArrays));
        }
        let ty = self.draft.elements[&view.array].ty;
        let inner = self.describe(view.array, ty, at).unwrap_or_default();
        let length = match view.array {
            Array::Host(id) if self.draft.whole(view.array) == view.array => {
                self.host_sequence(id, at)?.1
            }
            other => self.draft.input(Input::Length(other), Ty::U64),
        };
        let lanes = inner
            .into_iter()
            .fold(length, |size, extent| self.draft.graph.binary(Binary::Mul, size, extent));
        let (one, most) = (self.draft.size(1), self.draft.size(i32::MAX as u64));
        let last = self.draft.graph.binary(Binary::Sub, lanes, one);
        let is_addressable = self.draft.graph.compare(Compare::Le, last, most);
        self.guard(is_addressable);
        // Lanes that exit or do not run may hold any index, so all are clamped.
        let last = self.draft.graph.cast(last, Ty::U32);
        let index = self.draft.graph.cast(view.offset, Ty::U32);
        self.findings
            .switches
            .extend(self.branches.iter().map(|&condition| (condition, view.array)));
        Ok(self.draft.graph.binary(Binary::Min, index, last))
    }

    fn gather(&mut self, view: &View, at: &'t Expr<'a>) -> Flow<Val> {
        let (index, table) = (self.table_index(view, at)?, self.table(view.array));
        let scalar = self.draft.elements[&view.array].scalar;
        self.findings.gathers.push((view.array, at));
        let stored = self.draft.graph.add(Op::Gather(table, index), draft::stored_as(scalar));
        Ok(Val::Lane(self.draft.loaded(stored, scalar), scalar))
    }

    pub(super) fn store(
        &mut self,
        view: &View,
        (value, scalar): (Value, Scalar),
        at: &'t Expr<'a>,
    ) -> Flow<()> {
        if scalar != self.draft.elements[&view.array].scalar {
            return Err(unknown::explain(self.function, at, at.ty).into());
        }
        if self.is_ragged(view.array) {
            return refuse_scatter(at);
        }
        if let Array::Host(id) = view.array
            && !self.draft.pointers.contains(&view.array)
        {
            self.check_writable(id, 0, at)?;
        }
        match self.locate(view, true, at)? {
            Location::Cell(id) => self.assign_host(id, 0, Val::Lane(value, scalar), at),
            Location::Stream(address) => {
                let is_stored = Val::truth(self.draft.graph.boolean(true));
                self.state.insert(Slot::Memory(address), Val::Lane(value, scalar));
                self.state.insert(Slot::Stored(address), is_stored);
                Ok(())
            }
            Location::Scattered => self.scatter(view, value, at),
        }
    }
}

pub(super) fn refuse_scatter(at: &Expr) -> Flow<()> {
    refuse(at, Reason::Scatter(unknown::quoted(at)))
}
