//! Patterns, and the variables that they declare.

use quote::ToTokens;

use super::{Meaning, Resolver, written};
use crate::front::holder::Holder;
use crate::front::tree::{Kind, Pat, PatKind, Syntax, Variable, VariableId};

impl<'a> Resolver<'a> {
    pub(super) fn pattern(&mut self, pat: &'a syn::Pat) -> Pat<'a> {
        let variant = match pat {
            syn::Pat::Path(unit) => self.variant_pattern(&unit.path, Vec::new(), pat),
            syn::Pat::Ident(name)
                if self.is_refutable && name.ident.to_string().starts_with(char::is_uppercase) =>
            {
                let path = self.function.reader.and_then(|it| it.keep_path(&name.ident));
                path.and_then(|unit| self.variant_pattern(&unit.path, Vec::new(), pat))
            }
            syn::Pat::TupleStruct(tuple) if !tuple.elems.iter().rev().skip(1).any(is_rest) => {
                let parts = tuple.elems.iter().enumerate().filter(|it| !is_rest(it.1));
                self.variant_pattern(
                    &tuple.path,
                    parts.map(|(at, part)| (at.into(), part)).collect(),
                    pat,
                )
            }
            syn::Pat::Struct(named) if named.fields.iter().all(|it| it.attrs.is_empty()) => self
                .variant_pattern(
                    &named.path,
                    named.fields.iter().map(|it| (it.member.clone(), &*it.pat)).collect(),
                    pat,
                ),
            _ => None,
        };
        variant.unwrap_or_else(|| self.other_pattern(pat))
    }

    fn other_pattern(&mut self, pat: &'a syn::Pat) -> Pat<'a> {
        let kind = match pat {
            syn::Pat::Paren(inner) => return self.pattern(&inner.pat),
            syn::Pat::Type(typed) => return self.typed_pattern(typed),
            syn::Pat::Wild(_) | syn::Pat::Rest(_) => PatKind::Wild,
            syn::Pat::Ident(binding) => self.binding(binding),
            syn::Pat::Reference(reference) => {
                PatKind::Reference(Box::new(self.pattern(&reference.pat)))
            }
            syn::Pat::Tuple(tuple) if !tuple.elems.iter().any(is_rest) => {
                PatKind::Tuple(self.patterns(&tuple.elems))
            }
            syn::Pat::Slice(slice) => {
                let is_named_rest = |pat: &syn::Pat| matches!(pat, syn::Pat::Ident(it) if it.subpat.as_ref().is_some_and(|it| is_rest(&it.1)));
                let rest = slice.elems.iter().position(|pat| is_rest(pat) || is_named_rest(pat));
                PatKind::Array { elements: self.patterns(&slice.elems), rest }
            }
            syn::Pat::Lit(literal) => self.value_pattern(Kind::Literal(&literal.lit), pat),
            syn::Pat::Path(path) => self.path_pattern(path, pat),
            syn::Pat::Range(range) => PatKind::Range {
                start: self.optional_child(&range.start),
                end: self.optional_child(&range.end),
                is_inclusive: matches!(range.limits, syn::RangeLimits::Closed(_)),
            },
            syn::Pat::Or(or) => PatKind::Or(self.patterns(&or.cases)),
            syn::Pat::TupleStruct(variant) => {
                let has_rest = variant.elems.iter().rev().skip(1).any(is_rest);
                let names = (0..variant.elems.len()).map(syn::Member::from).collect();
                if let Some(pattern) = (!has_rest)
                    .then(|| self.struct_pattern(&variant.path, names, &variant.elems, pat))
                    .flatten()
                {
                    return pattern;
                }
                let mut fields = self.patterns(&variant.elems);
                match (super::spelling(&variant.path).as_str(), fields.as_slice()) {
                    ("Some" | "Ok", [_]) => PatKind::Present(Box::new(fields.remove(0))),
                    ("Err", [Pat { kind: PatKind::Wild, .. }]) => PatKind::Absent,
                    _ => PatKind::Unsupported(fields),
                }
            }
            syn::Pat::Struct(fields) => {
                let names = fields.fields.iter().map(|field| field.member.clone()).collect();
                let parts = || fields.fields.iter().map(|field| &*field.pat);
                let is_plain = fields.fields.iter().all(|field| field.attrs.is_empty());
                if let Some(pattern) = is_plain
                    .then(|| self.struct_pattern(&fields.path, names, parts(), pat))
                    .flatten()
                {
                    return pattern;
                }
                PatKind::Unsupported(self.patterns(parts()))
            }
            syn::Pat::Tuple(syn::PatTuple { elems, .. }) => {
                PatKind::Unsupported(self.patterns(elems))
            }
            syn::Pat::Macro(_) | syn::Pat::Verbatim(_) => {
                self.obscure();
                PatKind::Unsupported(Vec::new())
            }
            _ => PatKind::Unsupported(Vec::new()),
        };
        Pat { kind, ty: self.types.fresh(), syntax: pat }
    }

    fn struct_pattern(
        &mut self,
        path: &'a syn::Path,
        names: Vec<syn::Member>,
        parts: impl IntoIterator<Item = &'a syn::Pat>,
        syntax: &'a syn::Pat,
    ) -> Option<Pat<'a>> {
        let (position, is_standard) =
            (self.position, ["Some", "Ok", "Err"].iter().any(|name| path.is_ident(name)));
        self.position.0 += 1;
        let ty = (!is_standard).then(|| self.struct_type(path, position)).flatten()?;
        let is_guess = self.types.record(ty).is_none() && !matches!(syntax, syn::Pat::Struct(_));
        let ty = Some(ty).filter(|_| !is_guess)?;
        Some(Pat { kind: PatKind::Struct(position, names, self.patterns(parts)), ty, syntax })
    }

    fn path_pattern(&mut self, path: &'a syn::ExprPath, syntax: &'a dyn ToTokens) -> PatKind<'a> {
        let kind = |this: &mut Self| this.seen_path(path).unwrap_or(Kind::Path(path));
        PatKind::Value(Box::new(self.node(Syntax::Other(syntax), kind)))
    }

    fn patterns(&mut self, all: impl IntoIterator<Item = &'a syn::Pat>) -> Vec<Pat<'a>> {
        all.into_iter().map(|pat| self.pattern(pat)).collect()
    }

    pub(super) fn typed_pattern(&mut self, typed: &'a syn::PatType) -> Pat<'a> {
        let inner = self.pattern(&typed.pat);
        if let PatKind::Bind(variable, _) = inner.kind {
            self.function.variables[variable.0].is_plain = written::is_plain(&typed.ty);
            self.function.variables[variable.0].holder = Holder::of_type(&typed.ty);
            self.function.variables[variable.0].is_reference =
                matches!(*typed.ty, syn::Type::Reference(_));
        }
        let (ty, names) = self.written(&typed.ty);
        Pat { kind: PatKind::Typed(Box::new(inner), names), ty, syntax: typed }
    }

    fn value_pattern(&mut self, kind: Kind<'a>, syntax: &'a dyn ToTokens) -> PatKind<'a> {
        PatKind::Value(Box::new(self.node(Syntax::Other(syntax), |_| kind)))
    }

    fn binding(&mut self, binding: &'a syn::PatIdent) -> PatKind<'a> {
        let name = &binding.ident;
        if name == "None" {
            return PatKind::Absent;
        }
        if let Some(&Meaning::Constant(index)) = self.lookup(name, false) {
            return self.value_pattern(Kind::Constant(index), name);
        }
        // No variable may hide a constant, so a name that a variable has is not a constant's.
        let may_be_constant = self.is_refutable
            && binding.by_ref.is_none()
            && binding.mutability.is_none()
            && binding.subpat.is_none()
            && !self.bindings.contains(&std::ptr::from_ref(binding))
            && !matches!(self.lookup(name, false), Some(Meaning::Variable(_)));
        let is_capitalised = name.to_string().starts_with(char::is_uppercase);
        if (self.is_in_crate() && self.is_refutable)
            || (self.is_own() && may_be_constant && is_capitalised)
        {
            match (
                self.is_seen_constant(name),
                self.function.reader.and_then(|it| it.keep_path(name)),
            ) {
                (Some(true), Some(path)) => return self.path_pattern(path, name),
                (None, _) if self.is_in_crate() => return PatKind::Unsupported(Vec::new()),
                _ => {}
            }
        }
        if may_be_constant && !self.is_in_crate() && is_capitalised {
            return self.value_pattern(Kind::ConstantPattern(name), name);
        }
        if binding.by_ref.is_some() && binding.mutability.is_some() {
            let variable = self.declare_variable(name, false);
            let ty = self.function.variables[variable.0].ty;
            let bound = Pat { kind: PatKind::Bind(variable, None), ty, syntax: binding };
            return PatKind::Unsupported(vec![bound]);
        }
        let within = binding.subpat.as_ref().map(|(_, pat)| Box::new(self.pattern(pat)));
        PatKind::Bind(self.declare_variable(name, binding.mutability.is_some()), within)
    }

    /// A pattern that may fail to match, in which a capitalised name is a constant.
    pub(super) fn refutable_pattern(&mut self, pat: &'a syn::Pat) -> Pat<'a> {
        self.is_refutable = true;
        let pat = self.pattern(pat);
        self.is_refutable = false;
        pat
    }

    /// Notes an arm's lone name as a binding, where a constant would make no sense: the arm must
    /// match all that is left, or its guard tests the name.
    pub(super) fn note_binding(&mut self, arm: &'a syn::Arm, is_last: bool) {
        let syn::Pat::Ident(binding) = &arm.pat else { return };
        let is_binding = match &arm.guard {
            Some((_, guard)) => super::names_in(guard.to_token_stream())
                .contains(&syn::ext::IdentExt::unraw(&binding.ident)),
            None => {
                is_last
                    && super::names_in(arm.body.to_token_stream())
                        .contains(&syn::ext::IdentExt::unraw(&binding.ident))
            }
        };
        self.bindings.extend(is_binding.then_some(std::ptr::from_ref(binding)));
    }

    pub(super) fn declare_variable(&mut self, name: &syn::Ident, is_mutable: bool) -> VariableId {
        let id = VariableId(self.function.variables.len());
        self.function.variables.push(Variable {
            name: name.clone(),
            ty: self.types.fresh(),
            scope: self.position..super::OPEN,
            is_mutable,
            is_plain: false,
            is_reference: false,
            holder: Holder::Unknown,
            is_refutable: self.is_refutable,
            closure: None,
            points_into: None,
            literal: None,
            multiple: None,
        });
        self.declare(name, Meaning::Variable(id));
        id
    }
}

fn is_rest(pat: &syn::Pat) -> bool {
    matches!(pat, syn::Pat::Rest(_))
}
