//! Types as the user wrote them.

use quote::ToTokens;
use syn::{GenericArgument, PathArguments};

use super::{Meaning, Resolver};
use crate::front::tree::TypeNames;
use crate::front::{Hints, Length, Scalar, Type, TypeId};

/// Types that read as what they point to.
const POINTERS: [&str; 7] = ["Box", "Rc", "Arc", "Cow", "AsRef", "AsMut", "Pin"];

impl<'a> Resolver<'a> {
    /// The type, and the names in it that are taken for lane types.
    pub(super) fn written(&mut self, ty: &'a syn::Type) -> (TypeId, TypeNames<'a>) {
        let mut names = Vec::new();
        (self.read_type(ty, &mut names), names)
    }

    fn read_type(&mut self, ty: &'a syn::Type, names: &mut TypeNames<'a>) -> TypeId {
        let ty = match ty {
            syn::Type::Paren(syn::TypeParen { elem, .. })
            | syn::Type::Group(syn::TypeGroup { elem, .. })
            | syn::Type::Reference(syn::TypeReference { elem, .. }) => {
                return self.read_type(elem, names);
            }
            syn::Type::Path(path) if path.qself.is_none() => {
                return self.named_type(&path.path, names);
            }
            syn::Type::ImplTrait(bounds) => match bounds.bounds.first() {
                Some(syn::TypeParamBound::Trait(bound)) => {
                    return self.named_type(&bound.path, names);
                }
                _ => Type::Foreign,
            },
            syn::Type::Infer(_) => return self.types.fresh(),
            syn::Type::Slice(slice) => {
                Type::Sequence(self.read_type(&slice.elem, names), Length::Dynamic)
            }
            syn::Type::Array(array) => {
                Type::Sequence(self.read_type(&array.elem, names), self.length(&array.len))
            }
            syn::Type::Tuple(tuple) => {
                Type::Tuple(tuple.elems.iter().map(|part| self.read_type(part, names)).collect())
            }
            syn::Type::Ptr(pointer) => Type::Pointer(self.read_type(&pointer.elem, names)),
            syn::Type::BareFn(_) | syn::Type::TraitObject(_) => Type::Foreign,
            _ => Type::Unknown(Hints { escapes: true, ..Hints::default() }),
        };
        self.types.add(ty)
    }

    /// Notes the types that a function's generic parameters show.
    pub(super) fn generics(&mut self, generics: &'a syn::Generics) {
        for parameter in generics.const_params() {
            let (variable, ty) =
                (self.declare_variable(&parameter.ident, false), self.written(&parameter.ty).0);
            self.variables[variable.0].is_plain = true;
            self.types.unify(self.variables[variable.0].ty, ty);
        }
        let clauses = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let clauses = clauses.filter_map(|predicate| match predicate {
            syn::WherePredicate::Type(it) => Some((super::spelling(&it.bounded_ty), &it.bounds)),
            _ => None,
        });
        let parameters = generics.type_params().map(|it| (it.ident.to_string(), &it.bounds));
        for (name, bounds) in parameters.chain(clauses) {
            for bound in bounds {
                if let syn::TypeParamBound::Trait(bound) = bound
                    && bound
                        .path
                        .segments
                        .last()
                        .is_some_and(|last| POINTERS.iter().any(|it| last.ident == it))
                {
                    let pointee = self.named_type(&bound.path, &mut Vec::new());
                    self.unseen.entry(name.clone()).or_insert(pointee);
                }
            }
        }
    }

    pub(super) fn length(&self, length: &syn::Expr) -> Length {
        match length {
            syn::Expr::Group(group) => self.length(&group.expr),
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(literal), .. }) => {
                literal.base10_parse().map_or(Length::Dynamic, Length::Fixed)
            }
            _ => Length::Named(length.to_token_stream()),
        }
    }

    pub(super) fn named_type(&mut self, path: &'a syn::Path, names: &mut TypeNames<'a>) -> TypeId {
        let Some(last) = path.segments.last() else { return self.types.fresh() };
        let name = last.ident.to_string();
        if let Some(ident) = path.get_ident()
            && let Some(&Meaning::Alias(aliased)) = self.lookup(ident, true)
        {
            // An alias may name itself, which rustc will report.
            let index = self.names.iter().rposition(|name| name.ident == *ident).unwrap_or(0);
            let hidden = self.names.split_off(index);
            let ty = self.read_type(aliased, &mut Vec::new());
            self.names.extend(hidden);
            if let Type::Scalar(scalar) = self.types[ty] {
                names.push((path, scalar));
            }
            return ty;
        }
        let spelling = super::spelling(path);
        if let Some(index) = self.candidates.iter().position(|name| *name == spelling) {
            return self.types.add(Type::Candidate(index));
        }
        if let Some(scalar) = Scalar::named(&name) {
            names.push((path, scalar));
            return self.types.scalar(scalar);
        }
        let argument = first_type_argument(&last.arguments).map(|ty| self.read_type(ty, names));
        let ty = match (name.as_str(), argument) {
            (name, Some(pointee)) if POINTERS.contains(&name) => return pointee,
            ("Vec", Some(element)) => Type::Sequence(element, Length::Dynamic),
            ("Option" | "Result", Some(payload)) => Type::Optional(payload),
            ("Range" | "RangeInclusive", Some(item)) => Type::Range(item),
            ("Iter" | "IterMut", Some(item)) => Type::Elements(item),
            (name, Some(item)) if name.ends_with("Iterator") => Type::Iterator(item),
            ("str" | "String", None) => Type::Text,
            ("char" | "u128" | "i128", None) => Type::Foreign,
            _ => {
                let hints = Hints { escapes: true, name: Some(spelling.clone()), fallback: None };
                let types = &mut self.types;
                return *self
                    .unseen
                    .entry(spelling)
                    .or_insert_with(|| types.add(Type::Unknown(hints)));
            }
        };
        self.types.add(ty)
    }
}

fn first_type_argument(arguments: &PathArguments) -> Option<&syn::Type> {
    let PathArguments::AngleBracketed(arguments) = arguments else { return None };
    arguments.args.iter().find_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        GenericArgument::AssocType(binding) => Some(&binding.ty),
        _ => None,
    })
}

/// Whether a value of this type is certainly no reference.
pub(super) fn is_plain(ty: &syn::Type) -> bool {
    match ty {
        syn::Type::Group(group) => is_plain(&group.elem),
        syn::Type::Path(path) => {
            path.path.segments.last().is_some_and(|last| last.arguments.is_none())
        }
        _ => false,
    }
}
