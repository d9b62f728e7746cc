//! Writes whose positions the iterations compute, and pushes onto a `Vec`.

use quote::quote;

use super::state::View;
use super::{Flow, Lowering, Place, Slot, Val, memory, refuse};
use crate::front::draft::{Array, HostId, HostType, Probe, Pushing, Step, stored_as};
use crate::front::refusal::Reason;
use crate::front::tree::{Expr, MethodCall};
use crate::front::{Scalar, Type, TypeId, unknown};
use crate::ir::{Binary, Compare, Op, Scatter, TableId, Ty, Value};

/// A write at a position that moves by no fixed step.
#[derive(Clone, Copy)]
pub struct Placed<'t, 'a> {
    pub array: Array,
    /// In lanes, as a `u64`.
    pub position: Value,
    /// It has a mask, and no operator yet.
    pub scatter: Scatter,
    /// The gather of what it overwrites.
    pub old: Value,
    /// How many of the iteration's other accesses come before it.
    pub after: usize,
    pub expr: &'t Expr<'a>,
}

/// The most that an iteration pushes onto one `Vec`.
#[derive(Clone, Copy, Default)]
pub struct Growth {
    pub elements: u64,
    pub lanes: u64,
}

impl<'t, 'a> Lowering<'t, 'a> {
    /// The array as a table. It is another one after each scatter, so that no two reads across a
    /// write are taken for one.
    pub(super) fn table(&mut self, array: Array) -> TableId {
        let writes = self.findings.placed.iter().filter(|it| it.array == array).count();
        let tables = &mut self.draft.tables;
        let known = (0..tables.len()).filter(|&id| tables[id] == array).nth(writes);
        TableId(known.unwrap_or_else(|| {
            tables.push(array);
            tables.len() - 1
        }))
    }

    pub(super) fn scatter(&mut self, view: &View, value: Value, at: &'t Expr<'a>) -> Flow<()> {
        if self.inner_depth > 0
            || !self.findings.axes.is_empty()
            || view.array == Array::Output
            || self.draft.whole(view.array) != view.array
        {
            return memory::refuse_scatter(at);
        }
        let index = match view.array {
            Array::Spare(_) => self.draft.graph.cast(view.offset, Ty::U32),
            _ => self.table_index(view, at)?,
        };
        let (table, ty) =
            (self.table(view.array), stored_as(self.draft.elements[&view.array].scalar));
        let (value, old) =
            (self.draft.graph.cast(value, ty), self.draft.graph.add(Op::Gather(table, index), ty));
        self.findings.placed.push(Placed {
            array: view.array,
            position: view.offset,
            scatter: Scatter { table, index, value, mask: Some(self.path), op: None },
            old,
            after: self.findings.accesses.len(),
            expr: at,
        });
        Ok(())
    }

    /// `push`, or an extension by a few elements, if its receiver is a sequence outside the loop.
    pub(super) fn push_call(
        &mut self,
        vector: &Place,
        call: &'t MethodCall<'a>,
    ) -> Flow<Option<Val>> {
        let (&Place::Host { id, derefs: 0 }, [item], &Type::Sequence(element, _)) =
            (vector, &call.arguments[..], &self.function.types[call.receiver.ty])
        else {
            return Ok(None);
        };
        let method = match call.name.as_str() {
            "push" => Pushing::Push,
            "extend" => Pushing::Extend(element),
            _ => Pushing::ExtendFromSlice,
        };
        if method != Pushing::Push && self.function.hides_growth(&call.name) {
            self.function.reader.inspect(|reader| reader.insist());
            return refuse(&call.syntax.method, Reason::UnknownMethod(call.name.clone()));
        }
        self.probe(vector, Probe::Push(method), &call.receiver);
        let items = match method {
            Pushing::Push => Some(vec![self.value(item)?]),
            _ if !matches!(self.function.types[item.ty], Type::Sequence(..)) => None,
            _ => match self.target(item)? {
                // It may be a wrapper with an iterator of its own.
                Place::Host { .. } if method != Pushing::ExtendFromSlice => None,
                source => self.items(&source, item)?,
            },
        };
        let Some(items) = items else { return Ok(None) };
        for item in items {
            self.push(id, element, item, &call.receiver)?;
        }
        Ok(Some(Val::Nothing))
    }

    /// One step of `retain`: an element that passes moves up to those before it.
    pub(super) fn retain(
        &mut self,
        vector: &'t Expr<'a>,
        test: &'t Expr<'a>,
        at: &'t Expr<'a>,
    ) -> Flow<()> {
        let elements =
            self.host(Step::Collection, HostType::Inferred(vector.ty), quote!((*__vector)), vector);
        let kept = self.host(Step::Accumulator, HostType::Known(Scalar::Usize), quote!(), at);
        let (length, index) = (self.length(&elements, vector)?, self.draft.iteration());
        self.exit_unless(index, Compare::Lt, length);
        let element = self.element(&elements, index, vector)?;
        let verdict = self.call(test, vec![(Val::Ref(element.clone()), at)])?;
        let passes = self.truth(verdict, test)?;
        let keep = |this: &mut Self| {
            let (item, count) = (this.read(&element, vector)?, this.read(&kept, at)?);
            let (count, one) = (this.lane(count, at)?.0, this.draft.size(1));
            let place = this.element(&elements, count, vector)?;
            this.assign(&place, item, vector)?;
            let next = this.draft.graph.binary(Binary::Add, count, one);
            this.assign(&kept, Val::size(next), at).map(|()| Val::Nothing)
        };
        self.branch(passes, keep, |_| Ok(Val::Nothing)).map(drop)
    }

    /// Stores an item in a `Vec`'s spare room, after those that the loop has pushed.
    pub(super) fn push(
        &mut self,
        vector: HostId,
        element: TypeId,
        item: Val,
        at: &'t Expr<'a>,
    ) -> Flow<()> {
        let array = Array::Spare(vector);
        let Some(extents) = self.describe(array, element, at) else {
            return Err(unknown::explain_elements(self.function, at, element).into());
        };
        let item = self.whole_element(item, &extents, at)?;
        let growth = self.findings.pushes.entry(vector).or_default();
        (growth.elements, growth.lanes) = (growth.elements + 1, growth.lanes + lanes(&item));
        let span = syn::spanned::Spanned::span(at);
        let cursor =
            self.draft.host(Step::Pushed(vector), HostType::Known(Scalar::Usize), quote!(), span);
        let Some(count) = self.last_value(Slot::Host(cursor)).filter(|_| self.inner_depth == 0)
        else {
            return refuse(at, Reason::GrowsCollection("push".into()));
        };
        let (one, graph) = (self.draft.size(1), &mut self.draft.graph);
        let offset =
            extents.iter().fold(count, |size, &extent| graph.binary(Binary::Mul, size, extent));
        let next = graph.binary(Binary::Add, count, one);
        self.assign(&Place::Memory(View { array, offset, extents }), item, at)?;
        self.assign_host(cursor, 0, Val::size(next), at)
    }
}

fn lanes(item: &Val) -> u64 {
    if let Val::Group { items, .. } = item { items.iter().map(lanes).sum() } else { 1 }
}
