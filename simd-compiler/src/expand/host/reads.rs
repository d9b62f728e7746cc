//! Reads of the user's places, and the results that go back to them.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::HostCode;
use crate::expand::{checks, lanewise, records, spell};
use crate::front::draft::{Array, End, HostId, HostType, Probe, Pushing, Step};
use crate::front::guess::Owner;
use crate::front::{Scalar, Type};

impl HostCode<'_, '_, '_> {
    pub(super) fn to_raw(&self, ty: HostType, mut value: TokenStream) -> TokenStream {
        let (written, scalar, is_renamed) = self.scalar(ty);
        let own = scalar.path();
        if is_renamed {
            value = quote!(__simd::retype::<#written, #own, #own>(&#value));
        }
        if matches!(scalar, Scalar::Primitive(_)) {
            value
        } else {
            quote!(<#own as __simd::Lane>::into_raw(#value))
        }
    }

    pub(super) fn out_of_raw(&self, ty: HostType, mut value: TokenStream) -> TokenStream {
        let (written, scalar, is_renamed) = self.scalar(ty);
        let own = scalar.path();
        if !matches!(scalar, Scalar::Primitive(_)) {
            value = quote!(<#own as __simd::Lane>::from_raw(#value));
        }
        if is_renamed { quote!(__simd::retype::<#own, #written, #own>(&#value)) } else { value }
    }

    pub(super) fn read(&mut self, id: HostId) -> TokenStream {
        let host = &self.context.draft.hosts[id.0];
        let span = spell::at(host.span);
        let value = match host.step {
            Step::Cast(number, to) => {
                let (number, to) = (self.path(number), to.path());
                quote_spanned!(span=> #number as #to)
            }
            Step::Width(rows) => {
                let rows = self.slice(rows);
                quote_spanned!(span=> __simd::Rows(#rows).width())
            }
            Step::Edge(range, end) => {
                let (range, written) = (self.path(range), self.scalar(host.ty).0);
                let index = usize::from(end == End::Back);
                quote_spanned!(span=> *__simd::Interval::<#written>::edge(&#range, #index))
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

    pub(super) fn probe(&mut self, id: HostId, probe: &Probe, span: Span) -> TokenStream {
        let (path, is_in_item) = (self.path(id), self.is_in_item(id));
        let mut is_plain = || {
            let (place, ty) = (self.place(id), self.written(id));
            (quote!(#place.is::<#ty>()), ty)
        };
        match probe {
            Probe::IsPlain => is_plain().0,
            Probe::IsInclusive => {
                quote_spanned!(span=> ::core::matches!(__simd::Interval::bounds(&#path)[1], ::core::ops::Bound::Included(_)))
            }
            Probe::IsOpen(end) => {
                let index = usize::from(*end == End::Back);
                quote_spanned!(span=> ::core::matches!(__simd::Interval::bounds(&#path)[#index], ::core::ops::Bound::Unbounded))
            }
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
            Probe::Push(method) => {
                let call = match *method {
                    Pushing::Push => quote!(push[&self](() = __simd::conjure())),
                    Pushing::ExtendFromSlice => {
                        quote!(extend_from_slice[&self](() = __simd::conjure()))
                    }
                    Pushing::Extend(element) => {
                        let element = self.spell(element);
                        quote!(extend[&self](impl ::core::marker::Sized = ::core::iter::empty::<#element>()))
                    }
                };
                quote!(__simd::is_standard(__simd::owner_method!(Extend, #path, #call)))
            }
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

    /// A slice of an array's elements, checked against their type, as a slice of its lanes.
    pub(super) fn flattened(&self, array: Array, slice: TokenStream) -> TokenStream {
        let elements = self.context.draft.elements[&array];
        let ty = self.spell(elements.ty);
        (0..elements.depth).fold(
            quote!({ let __elements: &[#ty] = #slice; __elements }),
            |it, _| quote!(<[_]>::as_flattened(#it)),
        )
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
