//! A method inherits `#[track_caller]` from its trait, where the attribute cannot see it.

use crate::front::items::{Reader, Sources};

/// Whether the function may be a method of a trait that tracks its caller: `Index`, `IndexMut`, or
/// one of the crate's.
pub fn may_inherit(function: &syn::ItemFn, sources: &Sources) -> bool {
    let name = &function.sig.ident;
    if !matches!(function.vis, syn::Visibility::Inherited) {
        return false;
    }
    if function.sig.receiver().is_some() && (name == "index" || name == "index_mut") {
        return true;
    }
    let reader = Reader::new(sources.clone(), name);
    let (source, name) = (reader.source(), syn::ext::IdentExt::unraw(name).to_string());
    let is_of_trait = |owner| source[owner].kind == simd_source::Kind::Trait;
    let mut namesakes = source.named(&name).iter().map(|&id| &source[id]);
    if namesakes.any(|it| it.owner.is_some_and(is_of_trait) && it.has_attribute("track_caller")) {
        return true;
    }
    let opened = reader.open();
    match opened.location.writer {
        Some(call) => source.may_write(call, "track_caller"),
        // The function's place in the crate is not known, but its file is.
        None if source.files().all(|file| !file.is_file()) => sources.positions.iter().any(|it| {
            std::fs::read_to_string(&it.file).is_ok_and(|text| text.contains("track_caller"))
        }),
        None => false,
    }
}
