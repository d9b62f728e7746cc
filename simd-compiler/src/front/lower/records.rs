//! Structs and tuples in memory, in registers and outside the loop.
//!
//! A slice of records is one array for each type of lane that it holds, all over the same bytes.

use quote::quote;

use super::state::View;
use super::{Flow, Guess, Lowering, Place, Val, refuse};
use crate::front::draft::{Array, Elements, HostId, HostType, Input, Probe, Step};
use crate::front::items::{Field, Shape};
use crate::front::layout::Layout;
use crate::front::limits::MAX_UNROLLED;
use crate::front::refusal::Reason;
use crate::front::tree::{Expr, Operator};
use crate::front::{Length, Scalar, Type, TypeId, unknown};
use crate::ir::{Binary, Compare, Ty, Value};

/// A record within an array, or with a length a run of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Records {
    pub array: Array,
    pub ty: TypeId,
    /// Its position is the sum of these counts, each times its invariant number of bytes.
    pub terms: Vec<[Value; 2]>,
    pub length: Option<Value>,
}

impl<'t, 'a> Lowering<'t, 'a> {
    /// Whether it is a struct, a tuple or a fieldless enum, or arrays of them.
    pub(super) fn holds_records(&self, ty: TypeId) -> bool {
        match &self.function.types[ty] {
            Type::Sequence(element, length) => length.is_constant() && self.holds_records(*element),
            Type::Record(record) => {
                record.definition.path.is_some() && !record.definition.is_packed
            }
            Type::Tuple(_) => self.is_plain(ty),
            _ => false,
        }
    }

    /// Whether it holds nothing but numbers, and nothing happens when it is dropped.
    pub(super) fn is_plain(&self, ty: TypeId) -> bool {
        self.function.types.all_records(ty, &|definition| !definition.has_drop)
    }

    /// Whether it is or holds a struct whose fields are a guess.
    pub(super) fn is_guessed(&self, ty: TypeId) -> bool {
        self.is_plain(ty) && !self.function.types.all_records(ty, &|it| it.item.is_some())
    }

    pub(super) fn layout(&mut self, ty: TypeId) -> Option<Layout> {
        if self.is_guessed(ty) {
            self.has_guessed_layout = true;
            if self.version.measures_layouts {
                return None;
            }
        }
        let chosen = |index| {
            self.consulted.borrow_mut().insert(index);
            self.candidates.chosen[index]
        };
        let layout = Layout::of(&self.function.types, ty, &chosen)?;
        self.premise(Guess::Layout(self.function.types.root(ty)));
        Some(layout)
    }

    /// The size of a type, or the offset of one of its fields. Rust code measures what is not known.
    fn bytes_of(&mut self, ty: TypeId, field: Option<usize>, at: &Expr) -> Flow<Value> {
        if let Some(layout) = self.layout(ty) {
            return Ok(self.draft.size(field.map_or(layout.size, |field| layout.offsets[field])));
        }
        let types = &self.function.types;
        let is_hidden = |field: usize| {
            types.record(ty).is_some_and(|it| !it.definition.members()[field].is_visible)
        };
        if !self.holds_records(ty) || field.is_some_and(is_hidden) {
            return self.refuse_private(ty, field.unwrap_or(0), at);
        }
        let (step, span) = (Step::Measure(types.root(ty), field), syn::spanned::Spanned::span(at));
        let id = self.draft.host(step, HostType::Known(Scalar::Usize), quote!(), span);
        Ok(self.draft.input(Input::Read(id), Ty::U64))
    }

    fn refuse_private<T>(&self, ty: TypeId, field: usize, at: &Expr) -> Flow<T> {
        let types = &self.function.types;
        let name = types.record(ty).map(|it| it.definition.name.clone()).unwrap_or_default();
        refuse(at, Reason::PrivateField(name, unknown::quoted(&types.member(ty, field))))
    }

    /// `length` elements of an array of records from `first` on, or else that one element.
    pub(super) fn records(
        &mut self,
        array: Array,
        ty: TypeId,
        first: Value,
        length: Option<Value>,
        at: &'t Expr<'a>,
    ) -> Flow<Place> {
        self.draft.elements.insert(array, Elements { ty, scalar: Scalar::U8, depth: 0 });
        let terms = vec![[first, self.bytes_of(ty, None, at)?]];
        self.placed(Records { array, ty, terms, length }, at)
    }

    /// The same place, as lanes if it has no fields.
    fn placed(&mut self, mut records: Records, at: &'t Expr<'a>) -> Flow<Place> {
        let (types, mut ty) = (&self.function.types, records.ty);
        let mut extents = Vec::from_iter(records.length);
        while let Type::Sequence(element, length) = &types[ty] {
            let Some(extent) = self.extent(length, at) else {
                return refuse(at, Reason::VaryingField);
            };
            if extents.is_empty() {
                (records.ty, records.length) = (*element, Some(extent));
            }
            extents.push(extent);
            ty = *element;
        }
        let Some(scalar) = self.scalar(ty).or(types.tag(ty)) else {
            return match types.fields(ty) {
                Some(_) => Ok(Place::Records(records)),
                None => Err(unknown::explain(self.function, at, ty).into()),
            };
        };
        if types.tag(ty).is_some() && self.layout(ty).is_none() {
            return Err(unknown::explain(self.function, at, ty).into());
        }
        if let Some(part) =
            extents.is_empty().then(|| self.word_part(&records, scalar, at)).flatten()
        {
            return Ok(part);
        }
        let width = self.draft.size(crate::front::draft::stored_as(scalar).bytes().into());
        let mut offset = self.draft.size(0);
        for [count, bytes] in records.terms {
            let graph = &mut self.draft.graph;
            let stride = graph.binary(Binary::Div, bytes, width);
            let (whole, lanes) = (
                graph.binary(Binary::Mul, stride, width),
                graph.binary(Binary::Mul, count, stride),
            );
            offset = graph.binary(Binary::Add, offset, lanes);
            let is_aligned = graph.compare(Compare::Eq, whole, bytes);
            self.guard(is_aligned);
        }
        Ok(Place::Memory(View { array: self.lanes_of(records.array, scalar, at), offset, extents }))
    }

    pub(super) fn lanes_of(&mut self, whole: Array, scalar: Scalar, at: &'t Expr<'a>) -> Array {
        let (step, ty) = (Step::Lanes(whole, scalar), self.draft.elements[&whole].ty);
        let lanes = Array::Host(self.draft.host(
            step,
            HostType::Known(scalar),
            quote!(),
            syn::spanned::Spanned::span(at),
        ));
        self.draft.elements.insert(lanes, Elements { ty, scalar, depth: 0 });
        if self.layout(ty).is_none_or(|it| it.has_padding && self.is_guessed(ty)) {
            self.draft.opaque_gaps.insert(lanes);
        }
        self.note_rows(whole, at);
        lanes
    }

    /// Nothing compares the index of a row with those of the lanes, so with both neither may change.
    pub(super) fn note_rows(&mut self, whole: Array, at: &'t Expr<'a>) {
        let parts = |is_it: &dyn Fn(&Step) -> bool| {
            let all = self.draft.hosts.iter().enumerate().filter(|(_, host)| is_it(&host.step));
            Vec::from_iter(all.map(|(id, _)| (Array::Host(HostId(id)), at)))
        };
        let rows = parts(&|step| matches!(*step, Step::Row(of, _) if Array::Host(of) == whole));
        let lanes = parts(&|step| matches!(*step, Step::Lanes(of, _) if of == whole));
        if !rows.is_empty() && !lanes.is_empty() {
            self.findings.aliases.extend(rows.into_iter().chain(lanes));
        }
    }

    /// `length` records of a run from `first` on, or else that one record.
    pub(super) fn part_of_run(
        &mut self,
        run: &Records,
        first: Value,
        length: Option<Value>,
        at: &'t Expr<'a>,
    ) -> Flow<Place> {
        let terms = [run.terms.clone(), vec![[first, self.bytes_of(run.ty, None, at)?]]].concat();
        self.placed(Records { terms, length, ..*run }, at)
    }

    /// The field at a position of a struct or a tuple of type `ty`.
    pub(super) fn member(
        &mut self,
        base: Place,
        ty: TypeId,
        position: usize,
        at: &'t Expr<'a>,
    ) -> Flow<Place> {
        let Some(&field) = self.function.types.fields(ty).as_ref().and_then(|it| it.get(position))
        else {
            return Err(unknown::explain(self.function, at, ty).into());
        };
        match base {
            Place::Records(mut records) if field.is_inline => {
                records
                    .terms
                    .push([self.draft.size(1), self.bytes_of(records.ty, Some(position), at)?]);
                let ty =
                    self.function.types.fields(records.ty).map_or(field.ty, |it| it[position].ty);
                self.placed(Records { ty, ..records }, at)
            }
            Place::Records(_) | Place::Memory(_) | Place::WordPart(_) => {
                refuse(at, Reason::VaryingField)
            }
            Place::Host { id, .. } => {
                self.require_initialised(ty, at)?;
                let step = self.step_to(id, ty, position, at)?;
                Ok(self.host(step, HostType::Inferred(field.ty), quote!(), at))
            }
            Place::Chosen(options, index) => {
                let options =
                    options.into_iter().map(|option| self.member(option, ty, position, at));
                Ok(Place::Chosen(options.collect::<Flow<_>>()?, index))
            }
            Place::Local(..) | Place::Temporary(_) => self.part(base, position, at),
        }
    }

    /// How code beside the loop gets to a field, which may be private to the module of a helper.
    fn step_to(&mut self, id: HostId, ty: TypeId, position: usize, at: &'t Expr<'a>) -> Flow<Step> {
        let types = &self.function.types;
        let member = types.record(ty).map(|record| &record.definition.members()[position]);
        let by_name = Step::Field(id, types.member(ty, position));
        let Some(member) = member.filter(|it| !it.is_visible) else { return Ok(by_name) };
        if let Some(layout) = self.layout(ty) {
            self.confirm_type(&Place::Host { id, derefs: 0 }, at)?;
            return Ok(Step::Private(id, layout.offsets[position]));
        }
        let is_lane = types.fields(ty).is_some_and(|it| self.scalar(it[position].ty).is_some());
        match member.getter.clone() {
            Some((name, is_reference)) if is_reference || is_lane => Ok(Step::Getter(id, name)),
            _ if self.is_own() && matches!(at.kind, crate::front::tree::Kind::Field(..)) => {
                Ok(by_name)
            }
            _ if self.is_twinned(ty, position) => {
                self.confirm_type(&Place::Host { id, derefs: 0 }, at)?;
                Ok(Step::Twinned(id, position))
            }
            _ => self.refuse_private(ty, position, at),
        }
    }

    /// Whether a private field holds only numbers, so that to misplace it could not be unsafe.
    fn is_twinned(&self, ty: TypeId, position: usize) -> bool {
        let types = &self.function.types;
        let is_data = |field: Field| {
            field.is_inline && types.all_records(field.ty, &|it| it.path.is_some() && !it.has_drop)
        };
        types.record(ty).is_some_and(|it| it.definition.twin.is_some())
            && types.fields(ty).is_some_and(|it| is_data(it[position]))
    }

    fn host_type(&self, id: HostId) -> Option<TypeId> {
        if let HostType::Inferred(ty) = self.draft.hosts[id.0].ty { Some(ty) } else { None }
    }

    /// Has rustc confirm the type of a record outside the loop.
    pub(super) fn confirm_type(&mut self, place: &Place, at: &Expr) -> Flow<()> {
        let &Place::Host { id, .. } = place else { return Ok(()) };
        match self.host_type(id).and_then(|ty| self.function.types.record(ty)) {
            Some(record) if record.definition.path.is_none() => {
                refuse(at, Reason::PrivateType(record.definition.name.clone()))
            }
            record => {
                record.into_iter().for_each(|_| self.probe(place, Probe::IsRecord, at));
                Ok(())
            }
        }
    }

    /// The discriminant of a fieldless enum outside the loop.
    pub(super) fn tag_of(&mut self, place: &Place, at: &Expr) -> Flow<Option<Place>> {
        let &Place::Host { id, .. } = place else { return Ok(None) };
        let Some((ty, tag)) =
            self.host_type(id).and_then(|ty| Some((ty, self.function.types.tag(ty)?)))
        else {
            return Ok(None);
        };
        self.confirm_type(place, at)?;
        Ok(self
            .layout(ty)
            .map(|_| self.host(Step::Private(id, 0), HostType::Known(tag), quote!(), at)))
    }

    /// The value of a record outside the loop, unless it is to stay where it is.
    pub(super) fn read_outer_record(
        &mut self,
        id: HostId,
        derefs: usize,
        at: &'t Expr<'a>,
    ) -> Flow<Option<Val>> {
        let Some(ty) = self.host_type(id).filter(|&ty| self.function.types.record(ty).is_some())
        else {
            return Ok(None);
        };
        let (place, types) = (Place::Host { id, derefs: 0 }, &self.function.types);
        let variable = if let Step::Variable(it) = self.draft.hosts[id.0].step {
            Some(&self.function.variables[it.0])
        } else {
            None
        };
        if derefs == 0 && variable.is_some_and(|it| it.is_reference && !it.is_mutable) {
            return Ok(Some(Val::Ref(Place::Host { id, derefs: 1 })));
        }
        if types.tag(ty).is_some() {
            // One that the loop does not change is matched by Rust code.
            let tag = if self.is_own() && !variable.is_some_and(|it| it.is_mutable) {
                None
            } else {
                self.tag_of(&place, at)?
            };
            return tag.map(|tag| self.read(&tag, at)).transpose();
        }
        if !self.is_plain(ty) {
            return Ok(None);
        }
        self.confirm_type(&place, at)?;
        let is_copy = derefs > 0
            || self.is_accumulator(id)
            || variable.map_or_else(|| self.is_inline(id), |it| it.is_plain);
        let whole = self.read_fields(&place, ty, at)?;
        Ok(Some(if is_copy { whole } else { whole.frozen() }))
    }

    /// Whether a place outside the loop is a field that holds its value itself.
    fn is_inline(&self, id: HostId) -> bool {
        let types = &self.function.types;
        let Step::Field(parent, member) = &self.draft.hosts[id.0].step else {
            return !matches!(self.draft.hosts[id.0].step, Step::Row(..) | Step::Bound(..));
        };
        let field = self
            .host_type(*parent)
            .and_then(|ty| types.record(ty)?.fields.as_ref()?.get(types.position(ty, member)?));
        field.is_some_and(|it| it.is_inline)
    }

    /// A `MaybeUninit` may hold no number, or part of a pointer, so no lane may take its bytes.
    fn require_initialised(&self, ty: TypeId, at: &Expr) -> Flow<()> {
        match self.function.types.record(ty).is_some_and(|it| it.definition.may_be_uninit) {
            true => refuse(at, Reason::ReadsUninit),
            false => Ok(()),
        }
    }

    fn read_fields(&mut self, place: &Place, ty: TypeId, at: &'t Expr<'a>) -> Flow<Val> {
        self.require_initialised(ty, at)?;
        let count = self.function.types.fields(ty).map_or(0, |it| it.len());
        let field = |position| {
            let field = self.member(place.clone(), ty, position, at)?;
            match self.tag_of(&field, at)? {
                Some(tag) => self.read(&tag, at),
                None => self.read(&field, at).map(Val::thawed),
            }
        };
        Ok(Val::group((0..count).map(field).collect::<Flow<_>>()?))
    }

    pub(super) fn read_records(&mut self, records: &Records, at: &'t Expr<'a>) -> Flow<Val> {
        let place = Place::Records(records.clone());
        match records.length {
            _ if !self.is_plain(records.ty) => {
                Err(unknown::explain(self.function, at, records.ty).into())
            }
            None => self.read_fields(&place, records.ty, at),
            Some(_) => match self.items(&place, at)? {
                Some(items) => Ok(Val::group(items)),
                None => refuse(at, Reason::LongLocalArray),
            },
        }
    }

    /// Assigns to a whole struct. Says whether the place is one.
    pub(super) fn assign_record(
        &mut self,
        place: &Place,
        items: &[Val],
        at: &'t Expr<'a>,
    ) -> Flow<bool> {
        let ty = match *place {
            Place::Records(Records { ty, length: None, .. }) => Some(ty),
            Place::Host { id, .. } => {
                self.host_type(id).filter(|&ty| self.function.types.record(ty).is_some())
            }
            _ => None,
        };
        let Some(ty) = ty else { return Ok(false) };
        if !self.is_plain(ty)
            || self.function.types.fields(ty).is_none_or(|it| it.len() != items.len())
        {
            return refuse(at, Reason::CarriesNonNumber(unknown::quoted(at)));
        }
        let is_complete = self.function.types.record(ty).is_none_or(|it| it.definition.is_complete);
        if !is_complete && self.layout(ty).is_none_or(|it| it.has_padding) {
            return Err(unknown::explain(self.function, at, ty).into());
        }
        self.confirm_type(place, at)?;
        if matches!(*place, Place::Host { id, derefs: 0 } if !self.is_accumulator(id)) {
            self.probe(place, Probe::IsPlain, at);
        }
        for (position, item) in items.iter().enumerate() {
            let field = self.member(place.clone(), ty, position, at)?;
            // What the field gets must fill it, since it may be in the spare room of a `Vec`.
            let value = match &field {
                Place::Memory(view) => self.whole_element(item.clone(), &view.extents, at)?,
                Place::Records(run)
                    if self.function.types.fields(run.ty).is_some_and(|it| it.is_empty()) =>
                {
                    continue;
                }
                _ => item.clone(),
            };
            self.assign(&field, value, at)?;
        }
        Ok(true)
    }

    /// A struct's literal, whose `values` are in the order written.
    pub(super) fn construct(
        &mut self,
        ty: TypeId,
        mut values: Vec<(usize, Val)>,
        rest: Option<Place>,
        at: &'t Expr<'a>,
    ) -> Flow<Val> {
        let Some(record) = self.function.types.record(ty) else {
            return Err(unknown::explain(self.function, at, ty).into());
        };
        if record.definition.has_drop {
            return refuse(at, Reason::UnsupportedExpression("a value whose type has a `Drop`"));
        }
        let field = |position| match (values.iter().position(|it| it.0 == position), &rest) {
            (Some(written), _) => Ok(values.swap_remove(written).1),
            (_, Some(rest)) => {
                self.member(rest.clone(), ty, position, at).and_then(|it| self.read(&it, at))
            }
            _ => refuse(at, Reason::ArgumentCount),
        };
        Ok(Val::group((0..record.definition.members().len()).map(field).collect::<Flow<_>>()?))
    }

    /// What a derived `Default` gives.
    pub(super) fn default_of(&mut self, ty: TypeId, at: &'t Expr<'a>) -> Flow<Val> {
        let types = &self.function.types;
        match (&types[ty], types.fields(ty), self.scalar(ty)) {
            (.., Some(scalar)) => Ok(self.zero(scalar)),
            (_, Some(fields), _) => Ok(Val::group(
                fields.iter().map(|it| self.default_of(it.ty, at)).collect::<Flow<_>>()?,
            )),
            (&Type::Sequence(element, Length::Fixed(length @ ..=MAX_UNROLLED)), ..) => {
                Ok(Val::group(vec![self.default_of(element, at)?; length as usize]))
            }
            _ => match types.record(ty).map(|it| &it.definition.shape) {
                Some(&Shape::Enum { tag, default: Some(value), .. }) => {
                    Ok(Val::Lane(self.draft.graph.integer(tag.lane(), value), tag))
                }
                _ => Err(unknown::explain(self.function, at, ty).into()),
            },
        }
    }

    /// What a derived `PartialEq` or `PartialOrd` gives: the first fields that differ decide.
    pub(super) fn compare_fields(
        &mut self,
        operator: Operator,
        [left, right]: [Val; 2],
        at: &'t Expr<'a>,
    ) -> Flow<Val> {
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        self.flatten_lanes(left, &mut ours, at)?;
        self.flatten_lanes(right, &mut theirs, at)?;
        let strict = match operator {
            Operator::Lt | Operator::Le => Some(Operator::Lt),
            Operator::Gt | Operator::Ge => Some(Operator::Gt),
            _ => None,
        };
        if let ([a], [b]) = (&ours[..], &theirs[..]) {
            return self.operate(operator, *a, *b, at);
        }
        let mut holds = self.draft.graph.boolean(strict != Some(operator));
        for (a, b) in ours.into_iter().zip(theirs).rev() {
            let is_equal = self.test(Operator::Eq, a, b, at)?;
            holds = self.draft.and(is_equal, holds);
            if let Some(strict) = strict {
                let decides = self.test(strict, a, b, at)?;
                holds = self.draft.or(decides, holds);
            }
        }
        Ok(Val::truth(if operator == Operator::Ne { self.draft.not(holds) } else { holds }))
    }

    fn flatten_lanes(
        &mut self,
        value: Val,
        lanes: &mut Vec<(Value, Scalar)>,
        at: &'t Expr<'a>,
    ) -> Flow<()> {
        match self.owned(value, at)? {
            Val::Group { items, .. } => {
                items.into_iter().try_for_each(|item| self.flatten_lanes(item, lanes, at))
            }
            other => self.lane(other, at).map(|lane| lanes.push(lane)),
        }
    }

    /// A copy of what a value is, or refers to through any number of references.
    pub(super) fn owned(&mut self, value: Val, at: &'t Expr<'a>) -> Flow<Val> {
        let place = match self.peel(Place::Temporary(Box::new(value))) {
            Place::Host { id, derefs } => Place::Host { id, derefs: derefs + 1 },
            other => other,
        };
        let place = self.tag_of(&place, at)?.unwrap_or(place);
        self.read(&place, at).map(Val::thawed)
    }
}
