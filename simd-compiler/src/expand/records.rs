//! Rust code that confirms what the crate's source was taken to say of its types and functions.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::spell;
use crate::front::items::{Shape, identifier};
use crate::front::layout::Layout;
use crate::front::{Candidates, Scalar, Type, TypeId, Types};

/// Whether a type, and each within it, is laid out as the macro has worked out.
pub fn has_layout(types: &Types, candidates: Candidates, id: TypeId) -> TokenStream {
    let Some(layout) = Layout::of(types, id, &|index| candidates.chosen[index]) else {
        return quote!(false);
    };
    let (ty, size) = (spell::ty(types, candidates, id), Literal::u64_unsuffixed(layout.size));
    let mut conditions = vec![quote!(__simd::is_plain_data::<#ty>(#size))];
    let definition = types.record(id).map(|record| &record.definition);
    match (&types[id], definition.map(|it| &it.shape)) {
        (Type::Scalar(_) | Type::Candidate(_), _) => return quote!(true),
        (&Type::Sequence(element, _), _) => conditions.push(has_layout(types, candidates, element)),
        (_, Some(Shape::Enum { tag, variants, .. })) => {
            let tag = tag.path();
            conditions.extend(variants.iter().map(|(name, value)| {
                let (name, value) = (spell::ours(quote!(#name)), Literal::i128_unsuffixed(*value));
                // The size is confirmed, and such an enum is nothing but its discriminant.
                quote!(unsafe { *__simd::field::<#ty, #tag>(&<#ty>::#name, 0) } == #value)
            }));
        }
        _ => {
            let fields = types.fields(id).unwrap_or_default();
            let is_visible =
                |index: usize| definition.is_none_or(|it| it.members()[index].is_visible);
            let is_fixed = fields.len() < 2 || definition.is_some_and(|it| it.is_ordered);
            let parts =
                Vec::from_iter(fields.iter().map(|it| spell::chosen(types, candidates, it.ty)));
            for (index, (field, &offset)) in fields.iter().zip(&layout.offsets).enumerate() {
                let (member, offset) = (syn::Index::from(index), Literal::u64_unsuffixed(offset));
                if is_visible(index) {
                    let actual = offset_of(types, candidates, id, index);
                    conditions.push(quote!(#actual == #offset));
                } else if !is_fixed {
                    // Nothing can name the field. A struct of the same fields is laid out alike.
                    conditions.push(quote!({ struct __Twin(#(#parts),*); ::core::mem::offset_of!(__Twin, #member) == #offset }));
                }
                conditions.push(has_layout(types, candidates, field.ty));
            }
        }
    }
    quote!((#((#conditions))&&*))
}

/// The offset of a field, whose type rustc confirms if it is one that a kernel can read.
pub fn offset_of(types: &Types, candidates: Candidates, id: TypeId, index: usize) -> TokenStream {
    let (ty, member) = (spell::ty(types, candidates, id), types.member(id, index));
    let field = types
        .fields(id)
        .map(|fields| fields[index].ty)
        .filter(|&it| types.fields(it).is_none_or(|it| !it.is_empty()));
    let (field, member) = (
        field.map_or(quote!(_), |it| spell::ty(types, candidates, it)),
        spell::ours(quote!(#member)),
    );
    quote!({ __simd::same_field::<#ty, #field, _>(|__record| &raw const __record.#member); ::core::mem::offset_of!(#ty, #member) })
}

/// The offset of a field in a struct of the same fields. It leaves the block if their sizes differ.
pub fn offset_in_twin(
    types: &Types,
    record: &TokenStream,
    id: TypeId,
    position: usize,
) -> TokenStream {
    let (fields, position) =
        (types.record(id).and_then(|it| it.definition.twin.as_ref()), syn::Index::from(position));
    quote!({
        struct __Twin(#fields);
        if ::core::alloc::Layout::new::<__Twin>() != ::core::alloc::Layout::new::<#record>() { break '__vector 0; }
        ::core::mem::offset_of!(__Twin, #position)
    })
}

/// Compiles only if a path names the function that the crate's source shows.
pub fn same_item(
    types: &Types,
    written: &syn::ExprPath,
    meant: &syn::ExprPath,
    arguments: &[TypeId],
) -> TokenStream {
    let (none, span) = (Candidates { all: &[], chosen: &[] }, spell::at(written.span()));
    if arguments.is_empty() {
        return quote_spanned!(span=> __simd::same_callee(__simd::type_of_value(&#meant), &#written););
    }
    let arguments = arguments.iter().map(|&it| types.lane(it).map(|_| spell::ty(types, none, it)));
    let arguments = arguments.collect::<Option<Vec<_>>>().into_iter();
    arguments.map(|it| quote_spanned!(span=> let _ = __simd::same_function(#meant::<#(#it),*>, #written);)).collect()
}

/// The methods that the prelude's traits give to numbers. Which comes first depends on the receiver.
const PRELUDE_METHODS: &str = "clamp clone clone_from clone_into cmp default eq from ge gt into le \
    lt max min ne partial_cmp to_owned to_string try_from try_into";

/// Whether a number has no method of its own that a trait's would come after.
pub fn lacks_method(scalar: Scalar, name: &str) -> TokenStream {
    if PRELUDE_METHODS.split_whitespace().any(|it| it == name) {
        return quote!(false);
    }
    let (ty, name, module) = (scalar.path(), identifier(name), format_ident!("__inherent"));
    // No trait of the user's is in scope in a module of our own.
    let own = if scalar.small().is_some() { return quote!(false) } else { &ty };
    quote!({
        mod #module {
            pub trait Decoy { fn #name() {} }
            impl Decoy for #own {}
            #[inline(always)]
            pub fn is_decoy() -> bool { ::core::any::Any::type_id(&<#own>::#name) == ::core::any::Any::type_id(&<#own as Decoy>::#name) }
        }
        #module::is_decoy()
    })
}
