//! Borrows a kernel's memory, and makes sure that what it writes is nothing else that it names.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::HostCode;
use super::memory_name;
use crate::expand::{invariant, spell};
use crate::front::draft::{Array, HostId, Input, Step};
use crate::front::layout::Layout;
use crate::front::legality::Context;
use crate::ir::Value;

impl HostCode<'_, '_, '_> {
    /// The memory of an array of records, whose type rustc confirms.
    pub(super) fn records(
        &mut self,
        whole: Array,
        is_written: bool,
        output: &TokenStream,
    ) -> TokenStream {
        let Context { draft, function, candidates, .. } = self.context;
        let (memory, element) = (self.memory(whole, is_written, output), draft.elements[&whole].ty);
        let is_guess = !function.types.all_records(element, &|it| it.item.is_some());
        let layout = Layout::of(&function.types, element, &|index| candidates.chosen[index]);
        let (ty, freeze) = (
            self.spell(element),
            (is_guess || layout.is_none_or(|it| it.has_padding)).then(|| quote!(.frozen())),
        );
        quote!(#memory.of::<#ty>() #freeze)
    }

    /// A [`Step::Lanes`], borrowed for one expression.
    pub(super) fn lanes(&mut self, id: HostId, is_written: bool) -> TokenStream {
        let (whole, lane) = (self.context.draft.whole(Array::Host(id)), self.written(id));
        let (memory, ty) = (
            self.memory(whole, is_written, &quote!()),
            self.spell(self.context.draft.elements[&whole].ty),
        );
        quote!(#memory.of::<#ty>().lanes::<#lane>())
    }

    /// Requires that what is written is nothing else that the loop names. Two paths from one
    /// variable can meet, through a `Deref` or a union. rustc proves the `borrowed` arrays apart.
    pub fn require_unaliased(&mut self, borrowed: &[HostId], written: &[HostId]) {
        let draft = &self.context.draft;
        let read = self.defined.iter().filter_map(|&value| match draft.input_of(value)? {
            Input::Read(id) => Some(id),
            _ => None,
        });
        let whole = |id: HostId| match draft.hosts[id.0].step {
            Step::Cell(whole, _)
            | Step::Payload(whole)
            | Step::Dropped(whole, _)
            | Step::Pushed(whole)
            | Step::Edge(whole, _)
            | Step::Cast(whole, _) => whole,
            _ => id,
        };
        let whole = |id: HostId| match draft.whole(Array::Host(whole(id))) {
            Array::Host(records) => records,
            _ => id,
        };
        let written: BTreeSet<HostId> = written.iter().copied().map(whole).collect();
        let used: BTreeSet<HostId> =
            read.map(whole).chain(borrowed.iter().chain(&written).copied()).collect();
        for &ours in &written {
            self.require_reference(ours);
            let root = self.root(ours);
            for &theirs in &used {
                let is_new = theirs != ours && !(written.contains(&theirs) && theirs < ours);
                if is_new
                    && self.root(theirs) == root
                    && matches!(draft.hosts[root.0].step, Step::Variable(_))
                    && !(borrowed.contains(&ours) && borrowed.contains(&theirs))
                {
                    let [ours, theirs] =
                        [[ours, theirs], [theirs, ours]].map(|[id, other]| self.extent(id, other));
                    self.require(quote!(#ours.is_apart_from(#theirs)));
                }
            }
        }
    }

    /// Notes the bytes of the places that the kernel keeps in registers, and that a raw pointer
    /// might lead to. Gives their names, and whether each is `written`.
    pub fn pointable_places(&mut self, written: &[HostId]) -> Vec<(Ident, bool)> {
        let Context { draft, function, .. } = self.context;
        let read = self.defined.iter().filter_map(|&value| match draft.input_of(value)? {
            Input::Read(id) => Some(id),
            _ => None,
        });
        let mut places = Vec::new();
        for used in read.chain(written.iter().copied()).collect::<BTreeSet<_>>() {
            let (mut id, is_written) = (used, written.contains(&used));
            if let Step::Payload(whole)
            | Step::Cast(whole, _)
            | Step::Edge(whole, _)
            | Step::Matches(whole, _)
            | Step::Bound(whole, ..) = draft.hosts[id.0].step
            {
                id = whole;
            }
            let extent = match draft.hosts[id.0].step {
                Step::Cell(array, _) => {
                    let Array::Host(array) = draft.whole(Array::Host(array)) else { continue };
                    let slice = self.slice(array);
                    quote!(__simd::Extent::of(#slice))
                }
                Step::Variable(variable)
                    if function.variables[variable.0].is_plain
                        && !function.variables[variable.0].is_mutable =>
                {
                    continue;
                }
                Step::Field(..) if self.is_in_item(id) => {
                    let path = self.path(id);
                    quote!(unsafe { __simd::Place::of(&#path).extent() })
                }
                Step::Variable(_) | Step::Field(..) | Step::Private(..) => self.extent(id, id),
                Step::Getter(parent, _) | Step::Twinned(parent, _) => self.extent(parent, parent),
                // No run of two elements lies within a lone `static`.
                _ => continue,
            };
            let name = format_ident!("__extent{}", used.0);
            self.push(quote!(let #name = #extent;));
            places.push((name, is_written));
        }
        places
    }

    /// The bytes of a place that `other` may share.
    pub(super) fn extent(&mut self, id: HostId, other: HostId) -> TokenStream {
        let draft = &self.context.draft;
        let is_array = |id| {
            draft.elements.contains_key(&Array::Host(id))
                && !draft.pointers.contains(&Array::Host(id))
        };
        let (path, place) = (self.path(id), self.dereferenced(id));
        // The user's code uses the same places.
        if !is_array(id) {
            return quote!((unsafe { __simd::Place::at(&raw const #place) }).referent().referent().extent());
        }
        let may_be_anywhere = is_array(other) || draft.hosts[other.0].derefs > 0;
        let extent = if may_be_anywhere { quote!(of) } else { quote!(within) };
        quote!((unsafe { __simd::Extent::#extent(&#path) }))
    }

    /// Starts the second part: borrows the rows on the way to the `used` places, mutably beside
    /// those on the way to the `written` ones. A row that the first part read counts as used.
    pub fn borrow_rows(&mut self, used: impl IntoIterator<Item = HostId>, written: &[HostId]) {
        let draft = &self.context.draft;
        let needed: BTreeSet<HostId> = used
            .into_iter()
            .chain(written.iter().chain(self.rows.keys()).copied())
            .flat_map(|id| draft.ancestry(id))
            .collect();
        let changed: BTreeSet<HostId> = written.iter().flat_map(|&id| draft.ancestry(id)).collect();
        let mut families: BTreeMap<HostId, Vec<(HostId, TokenStream)>> = BTreeMap::new();
        for &id in &needed {
            match draft.hosts[id.0].step {
                Step::Row(parent, index) => {
                    families.entry(parent).or_default().push((id, self.value(index)))
                }
                Step::Cell(_, index) => drop(self.value(index)),
                _ => {}
            }
        }
        self.rows.clear();
        for (parent, rows) in families.into_iter().filter(|(parent, _)| changed.contains(parent)) {
            let (all, indices) = (self.slice_mut(parent), rows.iter().map(|row| &row.1));
            let names: Vec<Ident> =
                rows.iter().map(|(id, _)| format_ident!("__row{}", id.0)).collect();
            self.push(quote! {
                let ::core::result::Result::Ok([#(#names),*]) =
                    <[_]>::get_disjoint_mut(#all, [#(#indices as ::core::primitive::usize),*])
                else { break '__vector 0 };
            });
            self.rows.extend(rows.iter().map(|row| row.0).zip(names));
        }
    }

    pub(super) fn memory(
        &mut self,
        array: Array,
        is_written: bool,
        output: &TokenStream,
    ) -> TokenStream {
        let access = if is_written { quote!(exclusive) } else { quote!(shared) };
        match array {
            Array::Host(id) if self.context.draft.pointers.contains(&array) => {
                let (pointer, span) =
                    (self.path(id), spell::at(self.context.draft.hosts[id.0].span));
                self.require(quote_spanned!(span=> __simd::Pointer::is_aligned(#pointer)));
                quote_spanned!(span=> __simd::Pointer::around(#pointer))
            }
            Array::Host(id) => {
                let slice = if is_written { self.slice_mut(id) } else { self.slice(id) };
                quote_spanned!(spell::at(self.context.draft.hosts[id.0].span)=> __simd::Memory::#access(#slice))
            }
            Array::Leaf(index) => {
                let leaf = spell::leaf(index);
                quote!(#leaf.#access())
            }
            Array::Output => output.clone(),
            Array::Spare(id) => {
                let (path, room) = (self.path(id), format_ident!("__room{}", id.0));
                self.push(quote! {
                    let ::core::option::Option::Some(mut #room) =
                        __simd::Growing(#path.__simd_receiver()).vector() else { break '__vector 0 };
                });
                let most = self.pushes[&id].elements as usize;
                quote!(#room.spare(__count, #most))
            }
            Array::Buffer(..) => unreachable!("a nest makes its own buffers"),
        }
    }

    /// Defines [`memory_name`] as the array's lanes. `Array::Output` is `output`.
    pub fn borrow(&mut self, array: Array, is_written: bool, output: &TokenStream) {
        let (elements, whole) =
            (self.context.draft.elements[&array], self.context.draft.whole(array));
        let (name, scalar) = (memory_name(array), elements.scalar.path());
        if let (Array::Host(id), true) = (array, self.ragged.contains(&array)) {
            let (rows, ty) = (self.slice(id), self.spell(elements.ty));
            return self.push(quote!(let #name = __simd::Rows(#rows).of::<#ty>();));
        }
        let flatten = (0..elements.depth).map(|_| quote!(.flatten()));
        let retype = (!self.context.consulted.is_empty()).then(|| quote!(.retype()));
        if whole == array {
            let (memory, ty) = (self.memory(array, is_written, output), self.spell(elements.ty));
            self.push(quote!(let #name: __simd::Memory<'_, #ty> = #memory;));
        } else {
            let records = memory_name(whole);
            if self.records.insert(whole) {
                let memory = self.records(whole, is_written, output);
                self.push(quote!(let #records = #memory;));
            }
            self.push(quote!(let #name = #records.lanes::<#scalar>();));
        }
        // A `Deref` on the way may give another slice each time, and gathers trust the length.
        let draft = &self.context.draft;
        let is_length = |&value: &Value| draft.input_of(value) == Some(Input::Length(array));
        if let Some(length) =
            self.defined.iter().copied().find(is_length).filter(|_| draft.tables.contains(&array))
        {
            let length = invariant::name(length);
            self.require(quote!(#name.size() == #length));
        }
        self.push(quote!(let #name: __simd::Memory<'_, #scalar> = #name #(#flatten)* #retype;));
    }
}
