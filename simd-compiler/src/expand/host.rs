//! The Rust code around a kernel that names the user's places.
//!
//! It has two parts. The first reads invariants, under short shared borrows. The second borrows all
//! of the kernel's memory at once, so that rustc proves the arrays disjoint. Both stand in a block
//! labelled `'__vector`, which they leave with 0 if the kernel must not run.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use super::{checks, invariant, lanewise, records, spell};
use crate::front::draft::{Array, Draft, End, HostId, HostType, Input, Probe, Step};
use crate::front::guess::Owner;
use crate::front::layout::Layout;
use crate::front::legality::{Context, Reach};
use crate::front::lower::{Growth, Leaf};
use crate::front::{Scalar, Type};
use crate::ir::{Op, Value};

pub struct Host<'c, 't, 'a> {
    context: &'c Context<'t, 'a>,
    pub code: TokenStream,
    /// What an iteration may push onto each `Vec`.
    pub pushes: BTreeMap<HostId, Growth>,
    defined: BTreeSet<Value>,
    /// The variables that refer to rows.
    rows: BTreeMap<HostId, Ident>,
    /// The places that are known to be no raw pointers.
    references: BTreeSet<HostId>,
    /// The arrays of records that are borrowed.
    records: BTreeSet<Array>,
    /// Whether the place being named is about to be written.
    is_writing: bool,
}

pub fn memory_name(array: Array) -> Ident {
    match array {
        Array::Host(id) => format_ident!("__memory{}", id.0),
        Array::Leaf(index) => format_ident!("__leaf_memory{index}"),
        Array::Buffer(number, _) => format_ident!("__buffer{number}"),
        Array::Spare(id) => format_ident!("__spare{}", id.0),
        Array::Output => format_ident!("__output"),
    }
}

impl<'c, 't, 'a> Host<'c, 't, 'a> {
    /// Begins with the test that the candidates are the chosen types.
    pub fn new(context: &'c Context<'t, 'a>) -> Self {
        let mut host = Self {
            context,
            code: TokenStream::new(),
            pushes: BTreeMap::new(),
            defined: BTreeSet::new(),
            rows: BTreeMap::new(),
            references: BTreeSet::new(),
            records: BTreeSet::new(),
            is_writing: false,
        };
        for &index in &context.consulted {
            let name = &context.candidates.all[index].name;
            let chosen = spell::scalar(context.candidates.chosen[index]);
            host.require(quote!(__simd::is_same_type::<#name, #chosen>()));
        }
        host
    }

    pub fn draft(&self) -> &'c Draft {
        &self.context.draft
    }

    pub fn push(&mut self, code: TokenStream) {
        self.code.extend(code);
    }

    pub fn require(&mut self, holds: TokenStream) {
        self.push(quote!(if !(#holds) { break '__vector 0; }));
    }

    /// Code for an invariant, after the statements that compute it.
    pub fn value(&mut self, value: Value) -> TokenStream {
        let draft = &self.context.draft;
        for part in draft.beneath([value], |part| self.defined.contains(&part)) {
            let code = match draft.graph[part].op {
                _ if self.defined.contains(&part) => continue,
                Op::Const(_) => continue,
                Op::Param(id) => self.input(draft.inputs[id.0]),
                _ => invariant::operation(&draft.graph, part),
            };
            let (name, ty) = (invariant::name(part), spell::lane(draft.graph.ty(part)));
            self.push(quote!(let #name: #ty = #code;));
            self.defined.insert(part);
        }
        invariant::operand(&draft.graph, value)
    }

    /// Reads the inputs of these values now, while the user's places are not borrowed.
    pub fn prepare(&mut self, values: impl IntoIterator<Item = Value>) {
        let draft = &self.context.draft;
        for part in draft.beneath(values, |_| false) {
            if draft.input_of(part).is_some_and(|input| !matches!(input, Input::Round(_))) {
                self.value(part);
            }
        }
    }

    pub fn reach(&mut self, reach: &Reach) -> TokenStream {
        let (first, step, extra) = (self.value(reach.first), self.value(reach.step), reach.extra);
        reach.inner.iter().fold(
            quote!(__simd::Reach::new(#first, #step, #extra)),
            |reach, &[stride, rounds]| {
                let (stride, rounds) = (self.value(stride), self.value(rounds));
                quote!(#reach.across(#stride, #rounds))
            },
        )
    }

    fn spell(&self, ty: crate::front::TypeId) -> TokenStream {
        spell::ty(&self.context.function.types, self.context.candidates, ty)
    }

    /// The type as the user's code has it, the lane type that it is, and whether they are named differently.
    fn scalar(&self, ty: HostType) -> (TokenStream, Scalar, bool) {
        match ty {
            HostType::Known(scalar) => (spell::scalar(scalar), scalar, false),
            HostType::Inferred(ty) => match self.context.function.types[ty] {
                Type::Candidate(index) => {
                    (self.spell(ty), self.context.candidates.chosen[index], true)
                }
                Type::Scalar(scalar) => (self.spell(ty), scalar, false),
                _ => unreachable!("only lanes are read and written"),
            },
        }
    }

    fn to_raw(&self, ty: HostType, mut value: TokenStream) -> TokenStream {
        let (written, scalar, is_renamed) = self.scalar(ty);
        let own = spell::scalar(scalar);
        if is_renamed {
            value = quote!(__simd::retype::<#written, #own, #own>(&#value));
        }
        if matches!(scalar, Scalar::Primitive(_)) {
            value
        } else {
            quote!(<#own as __simd::Lane>::into_raw(#value))
        }
    }

    fn out_of_raw(&self, ty: HostType, mut value: TokenStream) -> TokenStream {
        let (written, scalar, is_renamed) = self.scalar(ty);
        let own = spell::scalar(scalar);
        if !matches!(scalar, Scalar::Primitive(_)) {
            value = quote!(<#own as __simd::Lane>::from_raw(#value));
        }
        if is_renamed { quote!(__simd::retype::<#own, #written, #own>(&#value)) } else { value }
    }

    fn input(&mut self, input: Input) -> TokenStream {
        match input {
            Input::Read(id) => self.read(id),
            Input::Length(lanes @ Array::Host(id)) if self.context.draft.whole(lanes) != lanes => {
                let memory = self.lanes(id, false);
                quote!(#memory.size())
            }
            Input::Length(Array::Host(id)) => {
                let slice = self.slice(id);
                quote!(<[_]>::len(#slice) as _)
            }
            Input::Length(Array::Leaf(index)) => {
                let leaf = spell::leaf(index);
                quote!(#leaf.shared().size())
            }
            Input::First(index) => {
                let leaf = spell::leaf(index);
                let Leaf::Counter { ty, .. } = self.context.leaves[index] else {
                    return quote!(#leaf.first());
                };
                let ty = ty.map_or(HostType::Known(Scalar::Usize), HostType::Inferred);
                let written = self.scalar(ty).0;
                self.to_raw(ty, quote!(__simd::Counter::<#written>::first(&#leaf)))
            }
            Input::Step(index) | Input::Width(index) => {
                let leaf = spell::leaf(index);
                if matches!(input, Input::Step(_)) {
                    quote!(#leaf.step())
                } else {
                    quote!(#leaf.width())
                }
            }
            Input::Computed(value) => self.value(value),
            Input::Power(base, exponent) => {
                let ty = self.context.draft.graph.ty(base);
                invariant::power(ty, &self.value(base), &self.value(exponent))
            }
            Input::Subtotal(index) => format_ident!("__result{index}").into_token_stream(),
            Input::Count => quote!(__count as _),
            Input::Round(id) => {
                let round = format_ident!("__round{}", id.0);
                quote!(#round as _)
            }
            Input::Carried(_)
            | Input::Length(Array::Output | Array::Spare(_) | Array::Buffer(..)) => {
                unreachable!("{input:?} is no invariant")
            }
        }
    }

    fn read(&mut self, id: HostId) -> TokenStream {
        let host = &self.context.draft.hosts[id.0];
        let span = spell::at(host.span);
        let value = match host.step {
            Step::Cast(number, to) => {
                let (number, to) = (self.path(number), spell::scalar(to));
                quote_spanned!(span=> #number as #to)
            }
            Step::Dropped(..) | Step::Pushed(_) => return quote!(0),
            Step::Measure(ty, Some(field)) => {
                records::offset_of(&self.context.function.types, self.context.candidates, ty, field)
            }
            Step::Measure(ty, None) => {
                let ty = self.spell(ty);
                quote!(::core::mem::size_of::<#ty>())
            }
            Step::Cell(lanes, index)
                if matches!(self.context.draft.hosts[lanes.0].step, Step::Lanes(..)) =>
            {
                let (memory, index) = (self.lanes(lanes, false), self.value(index));
                quote!(*match #memory.checked(#index) {
                    ::core::option::Option::Some(__lane) => __lane,
                    ::core::option::Option::None => break '__vector 0,
                })
            }
            Step::Probe(place, ref probe) => self.probe(place, probe, span),
            Step::Matches(subject, _) => {
                return self.matched(subject, &host.tokens, quote!(true), quote!(false));
            }
            Step::Bound(subject, _, ref name) => {
                let name = spell::ours(quote!(#name));
                let written = self.scalar(host.ty).0;
                let value = self
                    .to_raw(host.ty, quote_spanned!(span=> *__simd::read::<#written, _, _>(#name)));
                return self.matched(
                    subject,
                    &host.tokens,
                    value,
                    quote!(::core::default::Default::default()),
                );
            }
            Step::IsHelper(key, _) => {
                let (function, identity) = (&host.tokens, lanewise::exported(key, None));
                quote!(__simd::item_identity(&#function) == #identity)
            }
            Step::Cell(array, index) => {
                let (elements, index) = (self.slice(array), self.value(index));
                let lanes = self.flattened(Array::Host(array), elements);
                let written = self.scalar(host.ty).0;
                quote!(*match <[#written]>::get(#lanes, #index as ::core::primitive::usize) {
                    ::core::option::Option::Some(__lane) => __lane,
                    ::core::option::Option::None => break '__vector 0,
                })
            }
            _ => {
                self.require_reference(id);
                let (written, place) = (self.scalar(host.ty).0, self.dereferenced(id));
                let borrowed = match host.step {
                    _ if self.is_in_item(id) => quote_spanned!(span=> &{ #place }),
                    Step::Field(..) => {
                        quote_spanned!(span=> __simd::Place::at(&raw const #place).copy().get())
                    }
                    _ => quote_spanned!(span=> &#place),
                };
                quote_spanned!(span=> *__simd::read::<#written, _, _>(#borrowed))
            }
        };
        let raw = self.to_raw(host.ty, value);
        // The user's code reads the same place, be it a `static mut` or a field of a union.
        quote!(unsafe { #raw })
    }

    fn probe(&mut self, id: HostId, probe: &Probe, span: Span) -> TokenStream {
        let (path, is_in_item) = (self.path(id), self.is_in_item(id));
        let mut is_plain = || {
            let (place, ty) = (self.place(id), self.written(id));
            (quote!(#place.is::<#ty>()), ty)
        };
        match probe {
            Probe::IsPlain => is_plain().0,
            Probe::IsRecord => {
                let ty = self.written(id);
                quote_spanned!(span=> { __simd::unexecuted! { __simd::read::<#ty, _, _>(&{ #path }); } true })
            }
            Probe::Method(method) if method.owner == Owner::Value => {
                let (is_plain, ty) = is_plain();
                let is_standard = checks::is_standard_on(method, &ty);
                quote!(#is_plain || #is_standard)
            }
            Probe::Method(method) => {
                let probe = checks::slice_method(method, &path);
                quote!(__simd::is_standard(#probe))
            }
            Probe::Push => quote! {
                __simd::is_standard(__simd::owner_method!(Extend, #path, push[&self](() = __simd::conjure())))
            },
            Probe::AsBytes => {
                quote_spanned!(span=> __simd::are_same_bytes(#path.as_bytes(), __simd::bytes(&#path)))
            }
            // Each use of a constant may have an address of its own.
            Probe::AsSlice | Probe::AsPointer(_) if is_in_item => quote!(true),
            Probe::AsPointer(name) => {
                let slice = self.slice(id);
                quote_spanned!(span=> ::core::ptr::eq(#path.#name(), <[_]>::as_ptr(#slice)))
            }
            Probe::AsSlice | Probe::Len | Probe::IsEmpty => {
                let slice = self.slice(id);
                match probe {
                    Probe::Len => quote_spanned!(span=> #path.len() == <[_]>::len(#slice)),
                    Probe::IsEmpty => {
                        quote_spanned!(span=> #path.is_empty() == <[_]>::is_empty(#slice))
                    }
                    _ => quote_spanned!(span=> ::core::ptr::eq::<[_]>(#path.as_slice(), #slice)),
                }
            }
        }
    }

    fn written(&self, id: HostId) -> TokenStream {
        match self.context.draft.hosts[id.0].ty {
            HostType::Inferred(ty) => self.spell(ty),
            HostType::Known(scalar) => spell::scalar(scalar),
        }
    }

    /// The memory of an array of records, whose type rustc confirms.
    fn records(&mut self, whole: Array, is_written: bool, output: &TokenStream) -> TokenStream {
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
    fn lanes(&mut self, id: HostId, is_written: bool) -> TokenStream {
        let (whole, lane) = (self.context.draft.whole(Array::Host(id)), self.written(id));
        let (memory, ty) = (
            self.memory(whole, is_written, &quote!()),
            self.spell(self.context.draft.elements[&whole].ty),
        );
        quote!(#memory.of::<#ty>().lanes::<#lane>())
    }

    /// The root of a place that is reached through fields alone.
    fn root(&self, id: HostId) -> HostId {
        match self.context.draft.hosts[id.0].step {
            Step::Field(parent, _) => self.root(parent),
            _ => id,
        }
    }

    /// Whether it is a constant or a static, or a field of one. A constant has no address, and a
    /// `static mut` must not be borrowed.
    fn is_in_item(&self, id: HostId) -> bool {
        matches!(self.context.draft.hosts[self.root(id).0].step, Step::Outside(_))
    }

    /// A `Place` for a lane or a pointer to one. The user's code names it too, so it is valid.
    fn place(&mut self, id: HostId) -> TokenStream {
        let path = self.path(id);
        match self.context.draft.hosts[id.0].step {
            _ if self.is_in_item(id) => quote!(__simd::Place::of(&{ #path })),
            Step::Field(..) => quote!((unsafe { __simd::Place::at(&raw const #path) })),
            _ => quote!(__simd::Place::of(&#path)),
        }
    }

    /// A raw pointer may dangle until the user's loop follows it, and may lead anywhere.
    fn require_reference(&mut self, id: HostId) {
        if self.context.draft.hosts[id.0].derefs > 0 && self.references.insert(id) {
            let place = self.place(id);
            self.require(quote!(!#place.holds_raw_pointer()));
        }
    }

    fn matched(
        &mut self,
        subject: HostId,
        pattern: &TokenStream,
        then: TokenStream,
        otherwise: TokenStream,
    ) -> TokenStream {
        let subject = self.path(subject);
        // A string literal is a reference itself.
        let borrow = (!pattern.to_string().starts_with(['"'])).then(|| quote!(&));
        // No lint may fire here, since the user's crate may forbid it.
        let pattern = spell::ours(pattern.clone());
        quote!((match #borrow #subject { #pattern if true => #then, _ => #otherwise }))
    }

    /// A slice of an array's elements, checked against their type, as a slice of its lanes.
    fn flattened(&self, array: Array, slice: TokenStream) -> TokenStream {
        let elements = self.context.draft.elements[&array];
        let ty = self.spell(elements.ty);
        (0..elements.depth).fold(
            quote!({ let __elements: &[#ty] = #slice; __elements }),
            |it, _| quote!(<[_]>::as_flattened(#it)),
        )
    }

    fn dereferenced(&mut self, id: HostId) -> TokenStream {
        let stars = (0..self.context.draft.hosts[id.0].derefs).map(|_| quote!(*));
        let path = self.path(id);
        quote!(#(#stars)* #path)
    }

    fn slice(&mut self, id: HostId) -> TokenStream {
        let (path, span) = (self.path(id), spell::at(self.context.draft.hosts[id.0].span));
        if !self.is_in_item(id) {
            return quote_spanned!(span=> __simd::slice(&#path));
        }
        // The user's code indexes the same item, be it a `static mut`.
        quote_spanned!(span=> unsafe { __simd::unexecuted! { __simd::slice(&{ #path }); } &#path[..] })
    }

    /// The user's place. It is checked to be a slice before it is indexed.
    fn slice_mut(&mut self, id: HostId) -> TokenStream {
        let (check, path) = (self.slice(id), self.writing(|this| this.path(id)));
        if matches!(self.context.draft.hosts[id.0].ty, HostType::Inferred(ty) if matches!(self.context.function.types[ty], Type::Elements(_)))
        {
            return quote_spanned!(spell::at(self.context.draft.hosts[id.0].span)=> #path.__simd_unvisited());
        }
        quote_spanned!(spell::at(self.context.draft.hosts[id.0].span)=> { let _ = #check; &mut #path[..] })
    }

    fn writing(&mut self, name: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        let outer = std::mem::replace(&mut self.is_writing, true);
        let place = name(self);
        self.is_writing = outer;
        place
    }

    fn path(&mut self, id: HostId) -> TokenStream {
        let host = &self.context.draft.hosts[id.0];
        let span = spell::at(host.span);
        match &host.step {
            Step::Accumulator => quote!(__total),
            Step::Exported(key, name) => {
                let constant = lanewise::exported(*key, Some(name));
                quote!((*#constant))
            }
            Step::Field(parent, member) => {
                let parent = self.path(*parent);
                quote_spanned!(span=> #parent.#member)
            }
            &Step::Private(parent, offset) => {
                let (record, field, path) =
                    (self.written(parent), self.written(id), self.path(parent));
                let offset = proc_macro2::Literal::u64_unsuffixed(offset);
                let is_pointer = matches!(self.context.draft.hosts[parent.0].step, Step::Variable(id) if !self.context.function.variables[id.0].is_mutable);
                let star = is_pointer.then(|| quote!(*));
                // The record's layout is confirmed before the block is entered.
                match self.is_writing {
                    true => {
                        quote_spanned!(span=> (*unsafe { __simd::field_mut::<#record, #field>(&mut #star #path, #offset) }))
                    }
                    false => {
                        quote_spanned!(span=> (*unsafe { __simd::field::<#record, #field>(__simd::read::<#record, _, _>(&#path), #offset) }))
                    }
                }
            }
            &Step::Twinned(parent, position) => {
                let (record, field, path) =
                    (self.written(parent), self.written(id), self.path(parent));
                let HostType::Inferred(ty) = self.context.draft.hosts[parent.0].ty else {
                    unreachable!("a record is no lane")
                };
                let offset =
                    records::offset_in_twin(&self.context.function.types, &record, ty, position);
                // The field is where it is in a struct of the same fields, and is only read.
                quote_spanned!(span=> (*unsafe { __simd::field::<#record, #field>(__simd::read::<#record, _, _>(&#path), #offset) }))
            }
            Step::Getter(parent, name) => {
                let (record, path) = (self.written(*parent), self.path(*parent));
                let value =
                    quote_spanned!(span=> <#record>::#name(__simd::read::<#record, _, _>(&#path)));
                let is_lane = matches!(host.ty, HostType::Inferred(ty) if matches!(self.context.function.types[ty], Type::Scalar(_) | Type::Candidate(_)));
                if is_lane { value } else { quote!((*#value)) }
            }
            Step::Bound(subject, _, name) => {
                let part = self.matched(
                    *subject,
                    &host.tokens,
                    spell::ours(quote!(#name)),
                    quote!(break '__vector 0),
                );
                quote!((*#part))
            }
            Step::Bytes(text) => {
                let text = self.path(*text);
                quote_spanned!(span=> (*__simd::bytes(&#text)))
            }
            &Step::Row(rows, index) => {
                if !self.rows.contains_key(&id) {
                    let (rows, index, name) =
                        (self.slice(rows), self.value(index), format_ident!("__row{}", id.0));
                    self.push(quote! {
                        let ::core::option::Option::Some(#name) = <[_]>::get(#rows, #index as ::core::primitive::usize)
                        else { break '__vector 0 };
                    });
                    self.rows.insert(id, name);
                }
                let name = &self.rows[&id];
                quote!((*#name))
            }
            _ => host.tokens.clone(),
        }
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
    fn extent(&mut self, id: HostId, other: HostId) -> TokenStream {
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

    fn memory(&mut self, array: Array, is_written: bool, output: &TokenStream) -> TokenStream {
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
        let (name, scalar) = (memory_name(array), spell::scalar(elements.scalar));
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

    /// The statement that gives a place a kernel's result.
    pub fn assignment(&mut self, id: HostId, raw: TokenStream) -> TokenStream {
        let host = &self.context.draft.hosts[id.0];
        let value = self.out_of_raw(host.ty, raw);
        if let Step::Payload(option) = host.step {
            let place = self.dereferenced(option);
            return quote_spanned!(spell::at(host.span)=> #place = ::core::option::Option::Some(#value););
        }
        if let Step::Pushed(vector) = host.step {
            // The kernel has stored that many items in the room. No other place is named while it is borrowed.
            let room = format_ident!("__room{}", vector.0);
            self.push(quote!(unsafe { #room.grow(#value) };));
            return quote!();
        }
        if let Step::Dropped(slice, end) = host.step {
            let cut = if end == End::Front { quote!(drop_front) } else { quote!(drop_back) };
            let place = self.dereferenced(slice);
            return match self.context.draft.hosts[slice.0].ty {
                HostType::Inferred(ty)
                    if matches!(self.context.function.types[ty], Type::Elements(_)) =>
                {
                    quote_spanned!(spell::at(host.span)=> __simd::pass_front((#place).__simd_iterator(), #value);)
                }
                _ => {
                    quote_spanned!(spell::at(host.span)=> __simd::Shrinks::#cut(&mut #place, #value);)
                }
            };
        }
        // rustc reports the user's own assignment, and once is enough.
        if matches!(host.step, Step::Variable(id) if host.derefs == 0 && !self.context.function.variables[id.0].is_mutable)
        {
            return quote!(let _ = #value;);
        }
        let Step::Cell(array, index) = host.step else {
            let place = self.writing(|this| this.dereferenced(id));
            return quote_spanned!(spell::at(host.span)=> #place = #value;);
        };
        if let Step::Lanes(..) = self.context.draft.hosts[array.0].step {
            let (memory, index) = (self.lanes(array, true), self.value(index));
            // The layout is confirmed, so a field of this type is there.
            return quote!(if let ::core::option::Option::Some(__lane) = #memory.checked(#index) { unsafe { *__lane = #value }; });
        }
        let depth = self.context.draft.elements[&Array::Host(array)].depth;
        let lanes =
            (0..depth).fold(self.slice_mut(array), |it, _| quote!(<[_]>::as_flattened_mut(#it)));
        let index = self.value(index);
        quote!((#lanes)[#index as ::core::primitive::usize] = #value;)
    }
}
