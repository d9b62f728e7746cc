//! How the code around a kernel names the user's places.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};

use super::HostCode;
use crate::expand::{lanewise, records, spell};
use crate::front::Type;
use crate::front::draft::{HostId, HostType, Step};
use crate::front::tree::Function;

impl HostCode<'_, '_, '_> {
    /// The root of a place that is reached through fields alone.
    pub(super) fn root(&self, id: HostId) -> HostId {
        match self.context.draft.hosts[id.0].step {
            Step::Field(parent, _) => self.root(parent),
            _ => id,
        }
    }

    /// Whether it is a constant or a static, or a field of one. A constant has no address, and a
    /// `static mut` must not be borrowed.
    pub(super) fn is_in_item(&self, id: HostId) -> bool {
        matches!(self.context.draft.hosts[self.root(id).0].step, Step::Outside(_))
    }

    /// A `Place` for a lane or a pointer to one. The user's code names it too, so it is valid.
    pub(super) fn place(&mut self, id: HostId) -> TokenStream {
        let path = self.path(id);
        match self.context.draft.hosts[id.0].step {
            _ if self.is_in_item(id) => quote!(__simd::Place::of(&{ #path })),
            Step::Field(..) => quote!((unsafe { __simd::Place::at(&raw const #path) })),
            _ => quote!(__simd::Place::of(&#path)),
        }
    }

    /// A raw pointer may dangle until the user's loop follows it, and may lead anywhere.
    pub(super) fn require_reference(&mut self, id: HostId) {
        if self.context.draft.hosts[id.0].derefs > 0 && self.references.insert(id) {
            let place = self.place(id);
            self.require(quote!(!#place.holds_raw_pointer()));
        }
    }

    pub(super) fn matched(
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

    pub(super) fn dereferenced(&mut self, id: HostId) -> TokenStream {
        let stars = (0..self.context.draft.hosts[id.0].derefs).map(|_| quote!(*));
        let path = self.path(id);
        quote!(#(#stars)* #path)
    }

    pub(super) fn slice(&mut self, id: HostId) -> TokenStream {
        let (path, span) = (self.path(id), spell::at(self.context.draft.hosts[id.0].span));
        let Function { types, lazy_tables, .. } = self.context.function;
        if let HostType::Inferred(ty) = self.context.draft.hosts[id.0].ty
            && lazy_tables.iter().any(|&it| types.root(it) == types.root(ty))
        {
            let table = quote_spanned!(span=> __simd::Table::made(&#path));
            self.require(quote!(#table.is_some()));
            return quote!(#table.unwrap_or_default());
        }
        if !self.is_in_item(id) {
            return quote_spanned!(span=> __simd::slice(&#path));
        }
        // The user's code indexes the same item, be it a `static mut`.
        quote_spanned!(span=> unsafe { __simd::unexecuted! { __simd::slice(&{ #path }); } &#path[..] })
    }

    /// The user's place. It is checked to be a slice before it is indexed.
    pub(super) fn slice_mut(&mut self, id: HostId) -> TokenStream {
        let (check, path) = (self.slice(id), self.writing(|this| this.path(id)));
        if matches!(self.context.draft.hosts[id.0].ty, HostType::Inferred(ty) if matches!(self.context.function.types[ty], Type::Elements(_)))
        {
            return quote_spanned!(spell::at(self.context.draft.hosts[id.0].span)=> #path.__simd_unvisited());
        }
        quote_spanned!(spell::at(self.context.draft.hosts[id.0].span)=> { let _ = #check; &mut #path[..] })
    }

    pub(super) fn writing(&mut self, name: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        let outer = std::mem::replace(&mut self.is_writing, true);
        let place = name(self);
        self.is_writing = outer;
        place
    }

    pub(super) fn path(&mut self, id: HostId) -> TokenStream {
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
}
