//! The check that stands in for the borrow checker where a loop uses raw pointers.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::host::memory_name;
use crate::front::legality::Plan;

/// The condition that nothing that is written through a raw pointer is used under another name,
/// nor the other way round. `reaches` are the streams', and `places` are from
/// [`super::host::HostCode::pointable_places`].
pub fn are_apart(plan: &Plan, reaches: &[TokenStream], places: &[(Ident, bool)]) -> TokenStream {
    let streams = plan.arguments.streams.iter().zip(reaches).map(|((array, _), reach)| {
        let memory = memory_name(*array);
        (*array, quote!(#memory.reached(#reach, __count)))
    });
    let tables = plan.arguments.tables.iter().map(|&array| {
        let memory = memory_name(array);
        (array, quote!(#memory.extent()))
    });
    let arrays = streams
        .chain(tables)
        .map(|(array, extent)| (Some(array), plan.hazards.written.contains(&array), extent));
    let places = places.iter().map(|(name, is_written)| (None, *is_written, quote!(#name)));
    let all = Vec::from_iter(arrays.chain(places));
    let is_pointer =
        |array: &Option<_>| array.is_some_and(|it| plan.context.draft.pointers.contains(&it));
    let mut tests = Vec::new();
    for (index, (ours, we_write, first)) in all.iter().enumerate() {
        for (theirs, they_write, second) in &all[..index] {
            if ours != theirs
                && (is_pointer(ours) || is_pointer(theirs))
                && (*we_write || *they_write)
            {
                tests.push(quote!(#first.is_apart_from(#second)));
            }
        }
    }
    quote!(__count > 1 #(&& #tests)*)
}
