//! Patterns against an enum or an `Option` outside the loop, which Rust code matches beforehand.

use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};

use super::{Flow, Lowering, Place, Slot, Val, refuse};
use crate::front::draft::{Array, HostId, HostType, Input, Step};
use crate::front::refusal::Reason;
use crate::front::tree::{Expr, Pat, PatKind, VariableId};
use crate::front::{Scalar, Type, TypeId};
use crate::ir::{Ty, Value};

impl<'t, 'a> Lowering<'t, 'a> {
    /// The place outside the loop that the value refers to, if it is no lane.
    fn opaque(&mut self, value: &Val) -> Option<HostId> {
        match self.peel(Place::Temporary(Box::new(value.clone()))) {
            Place::Host { id, .. } if self.host_scalar(id).is_none() => Some(id),
            _ => None,
        }
    }

    /// As [`Lowering::bind`], if Rust code can do the match.
    pub(super) fn bind_outside(
        &mut self,
        pat: &'t Pat<'a>,
        value: &Val,
        at: &'t Expr<'a>,
    ) -> Flow<Option<Value>> {
        let pattern = pat.syntax.to_token_stream();
        let Some(subject) = self.opaque(value) else { return Ok(None) };
        if !self.is_own() || sets_binding_mode(pattern.clone()) {
            return Ok(None);
        }
        // The pattern's names are repeated at the loop.
        if self.outside_callable(at).is_some()
            && self.function.scope_differs(at.extent.start, self.position)
        {
            self.give_up();
        }
        let all = (0..self.function.variables.len()).map(VariableId);
        for id in all.filter(|&id| pat.declares(&|own| own == id)) {
            let variable = &self.function.variables[id.0];
            let part = self.bound(subject, &pattern, variable.name.clone(), variable.ty, at)?;
            self.state.insert(Slot::Local(id), part);
        }
        Ok(Some(self.matches(subject, pattern, at)))
    }

    /// As [`Lowering::bind`], for a helper's pattern, whose own tokens mean nothing at the loop.
    pub(super) fn bind_variant(
        &mut self,
        pat: &'t Pat<'a>,
        (name, members, parts): (&syn::Ident, &[syn::Member], &'t [Pat<'a>]),
        value: &Val,
        at: &'t Expr<'a>,
    ) -> Flow<Value> {
        let path = self.function.types.record(pat.ty).and_then(|it| it.definition.path.as_ref());
        let (Some(subject), Some(path)) = (self.opaque(value), path) else {
            return refuse(pat.syntax, Reason::UnsupportedPattern);
        };
        self.confirm_type(&Place::Host { id: subject, derefs: 0 }, at)?;
        let (mut matches, payload) =
            (self.matches(subject, quote!(#path::#name { .. }), at), format_ident!("__payload"));
        for (member, part) in
            members.iter().zip(parts).filter(|it| !matches!(it.1.kind, PatKind::Wild))
        {
            let pattern = quote!(#path::#name { #member: #payload, .. });
            let field = self.bound(subject, &pattern, payload.clone(), part.ty, at)?;
            let holds = self.bind(part, field, at)?;
            matches = self.draft.and(matches, holds);
        }
        Ok(matches)
    }

    /// As [`Lowering::optional`], for an `Option` outside the loop.
    pub(super) fn unpack_outside(
        &mut self,
        value: &Val,
        at: &'t Expr<'a>,
    ) -> Flow<Option<(Value, Val)>> {
        let Some(subject) = self.opaque(value) else { return Ok(None) };
        let HostType::Inferred(ty) = self.draft.hosts[subject.0].ty else { return Ok(None) };
        let Type::Optional(payload) = self.function.types[ty] else { return Ok(None) };
        let name = format_ident!("__payload");
        let pattern = quote!(::core::option::Option::Some(#name));
        let payload = self.bound(subject, &pattern, name, payload, at)?;
        Ok(Some((self.matches(subject, pattern, at), payload)))
    }

    fn matches(&mut self, subject: HostId, pattern: TokenStream, at: &'t Expr<'a>) -> Value {
        let step = Step::Matches(subject, pattern.to_string());
        let span = syn::spanned::Spanned::span(at);
        let test = self.draft.host(step, HostType::Known(Scalar::BOOL), pattern, span);
        let matches = self.draft.input(Input::Read(test), Ty::Bool);
        self.findings.aliases.push((Array::Host(subject), at));
        self.findings.switches.push((matches, Array::Host(test)));
        matches
    }

    fn bound(
        &mut self,
        subject: HostId,
        pattern: &TokenStream,
        name: syn::Ident,
        ty: TypeId,
        at: &'t Expr<'a>,
    ) -> Flow<Val> {
        let step = Step::Bound(subject, pattern.to_string(), name);
        let place = self.host(step, HostType::Inferred(ty), pattern.clone(), at);
        if self.scalar(ty).is_some() { self.read(&place, at) } else { Ok(Val::Ref(place)) }
    }
}

/// Generated code matches on a reference, under which these are errors.
fn sets_binding_mode(pattern: TokenStream) -> bool {
    pattern.into_iter().any(|token| match token {
        TokenTree::Group(group) => sets_binding_mode(group.stream()),
        TokenTree::Ident(word) => word == "ref" || word == "mut",
        TokenTree::Punct(mark) => mark.as_char() == '&',
        TokenTree::Literal(_) => false,
    })
}
