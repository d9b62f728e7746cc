//! Names for types and targets that mean the same in any of the user's scopes.

use proc_macro2::{Delimiter, Group, Ident, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};

use crate::front::{Candidates, Length, Scalar, Type, TypeId, Types};
use crate::ir::Ty;
use crate::target::{Arch, Target};

pub fn lane(ty: Ty) -> TokenStream {
    Scalar::Primitive(ty).path()
}

/// A lane type or an array of them, with candidates under the user's names.
pub fn ty(types: &Types, candidates: Candidates, id: TypeId) -> TokenStream {
    let name = |index: usize| candidates.all.get(index).map(|it| &it.name);
    with_candidates(types, id, &|index| name(index).map_or(quote!(_), |name| quote!(#name)))
}

/// As [`ty`], with the types that are chosen for the candidates.
pub fn chosen(types: &Types, candidates: Candidates, id: TypeId) -> TokenStream {
    with_candidates(types, id, &|index| candidates.chosen[index].path())
}

fn with_candidates(
    types: &Types,
    id: TypeId,
    candidate: &dyn Fn(usize) -> TokenStream,
) -> TokenStream {
    let ty = |id| with_candidates(types, id, candidate);
    match &types[id] {
        &Type::Scalar(own) => own.path(),
        &Type::Candidate(index) => candidate(index),
        Type::Tuple(parts) => {
            let parts = parts.iter().copied().map(ty);
            quote!((#(#parts,)*))
        }
        Type::Record(record) => {
            let argument = |(&id, &is_constant): (&TypeId, &bool)| match (&types[id], is_constant) {
                (Type::Sequence(_, Length::Fixed(value)), true) => {
                    Literal::u64_unsuffixed(*value).into_token_stream()
                }
                (Type::Sequence(_, Length::Named(value)), true) => value.clone(),
                (_, false) if types.all_records(id, &|_| true) || types.record(id).is_some() => {
                    ty(id)
                }
                _ => quote!(_),
            };
            let arguments =
                record.arguments.iter().zip(&record.definition.parameters).map(argument);
            record.definition.path.as_ref().map_or(quote!(_), |path| {
                if record.arguments.is_empty() {
                    path.clone()
                } else {
                    quote!(#path<#(#arguments),*>)
                }
            })
        }
        Type::Sequence(element, length) => {
            let element = ty(*element);
            match length {
                Length::Fixed(length) => {
                    let length = Literal::u64_unsuffixed(*length);
                    quote!([#element; #length])
                }
                Length::Named(length) => quote!([#element; #length]),
                Length::Assumed | Length::Dynamic | Length::Piece(_) => quote!([#element]),
            }
        }
        _ => quote!(_),
    }
}

pub fn target(target: Target) -> TokenStream {
    let name = format_ident!("{target:?}");
    quote!(__simd::Target::#name)
}

/// The attribute that keeps an item to builds that can run an architecture's kernels.
pub fn only_on(arch: Arch) -> TokenStream {
    let needs = match arch {
        Arch::Aarch64 => {
            quote!(target_arch = "aarch64", target_feature = "neon", target_endian = "little")
        }
        Arch::X86_64 => quote!(target_arch = "x86_64", target_feature = "sse2"),
    };
    quote!(#[cfg(all(#needs, target_pointer_width = "64"))])
}

pub fn leaf(index: usize) -> Ident {
    format_ident!("__leaf{index}")
}

/// A span of generated code, which lints ignore, whose errors point at the user's.
pub fn at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// The tokens as generated code, which lints ignore. Only `$crate` needs its own span.
pub fn ours(tokens: TokenStream) -> TokenStream {
    let respan = |mut token| {
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), ours(group.stream())).into();
        }
        if !matches!(&token, TokenTree::Ident(name) if name == "$crate") {
            token.set_span(at(token.span()));
        }
        token
    };
    tokens.into_iter().map(respan).collect()
}

/// The tokens in brackets that have this span.
pub fn bracketed(delimiter: Delimiter, span: Span, tokens: TokenStream) -> TokenStream {
    let mut group = Group::new(delimiter, tokens);
    group.set_span(span);
    TokenTree::from(group).into()
}
