//! Types as the user wrote them.

use quote::ToTokens;
use syn::{GenericArgument, PathArguments};

use super::{Meaning, Resolver};
use crate::front::items::Home;
use crate::front::tree::TypeNames;
use crate::front::{Hints, Length, Scalar, Type, TypeId};

/// Types that read as what they point to.
const POINTERS: [&str; 7] = ["Box", "Rc", "Arc", "Cow", "AsRef", "AsMut", "Pin"];

/// The function's own code is taken to mean the standard library's by these, which rustc confirms.
const CONTAINERS: [&str; 6] = ["Box", "Option", "Result", "String", "Vec", "str"];

impl<'a> Resolver<'a> {
    /// The type, and the names in it that are taken for lane types.
    pub(super) fn written(&mut self, ty: &'a syn::Type) -> (TypeId, TypeNames<'a>) {
        let mut names = Vec::new();
        (self.read_type(ty, &mut names), names)
    }

    fn read_type(&mut self, ty: &'a syn::Type, names: &mut TypeNames<'a>) -> TypeId {
        let ty = match ty {
            syn::Type::Paren(syn::TypeParen { elem, .. })
            | syn::Type::Group(syn::TypeGroup { elem, .. }) => return self.read_type(elem, names),
            syn::Type::Reference(reference) => {
                self.pointers += 1;
                return self.read_type(&reference.elem, names);
            }
            syn::Type::Path(path) if path.qself.is_none() => {
                return self.named_type(&path.path, names);
            }
            syn::Type::ImplTrait(bounds) => match bounds.bounds.first() {
                Some(syn::TypeParamBound::Trait(bound)) if self.is_in_crate() => {
                    let Some(function) = self.function_bound(&bound.path) else {
                        return self.types.fresh();
                    };
                    function
                }
                Some(syn::TypeParamBound::Trait(bound)) => {
                    return self.standard_type(&bound.path, names);
                }
                _ => Type::Foreign,
            },
            syn::Type::Infer(_) => return self.types.fresh(),
            syn::Type::Slice(slice) => {
                Type::Sequence(self.read_type(&slice.elem, names), Length::Dynamic)
            }
            syn::Type::Array(array) => {
                let element = self.read_type(&array.elem, names);
                return self.array(element, &array.len);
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
            self.function.variables[variable.0].is_plain = true;
            self.function.variables[variable.0].multiple = Some(1);
            self.types.unify(self.function.variables[variable.0].ty, ty);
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
                    let pointee = self.standard_type(&bound.path, &mut Vec::new());
                    self.unseen.entry(name.clone()).or_insert(pointee);
                }
            }
        }
    }

    /// What a bound such as `Fn(f32) -> f32` says.
    pub(super) fn function_bound(&mut self, bound: &'a syn::Path) -> Option<Type> {
        let PathArguments::Parenthesized(signature) = &bound.segments.last()?.arguments else {
            return None;
        };
        let result = match &signature.output {
            syn::ReturnType::Type(_, ty) => self.written(ty).0,
            syn::ReturnType::Default => self.types.fresh(),
        };
        Some(Type::Function(signature.inputs.iter().map(|ty| self.written(ty).0).collect(), result))
    }

    /// An array of this element and of this length, which may be a helper's constant parameter.
    pub(super) fn array(&mut self, element: TypeId, length: &syn::Expr) -> TypeId {
        let parameter = if let syn::Expr::Path(name) = length {
            self.constant_parameter(&name.path)
        } else {
            None
        };
        let length = if parameter.is_some() { Length::Assumed } else { self.length(length) };
        let array = self.types.add(Type::Sequence(element, length));
        let open = parameter.filter(|&parameter| !self.types.share_length(array, parameter));
        self.function.open_lengths.extend(open.map(|parameter| (array, parameter)));
        array
    }

    pub(super) fn length(&mut self, length: &syn::Expr) -> Length {
        match length {
            syn::Expr::Group(group) => self.length(&group.expr),
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(literal), .. }) => {
                literal.base10_parse().map_or(Length::Dynamic, Length::Fixed)
            }
            _ => match self.evaluate(length, Some(Scalar::Usize)).and_then(|it| it.try_into().ok())
            {
                Some(length) => Length::Fixed(length),
                None if !self.is_in_crate() => Length::Named(length.to_token_stream()),
                None => match length {
                    syn::Expr::Path(name) => {
                        self.named_length(&name.path).unwrap_or(Length::Dynamic)
                    }
                    _ => Length::Dynamic,
                },
            },
        }
    }

    pub(super) fn named_type(&mut self, path: &'a syn::Path, names: &mut TypeNames<'a>) -> TypeId {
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
        // An alias in the `impl` around the function names the same parameters.
        let is_own_parameter = matches!(&self.home, Home::Crate(origin)
            if path.segments.first().is_some_and(|it| origin.opaque.iter().any(|own| it.ident == own)));
        let candidates =
            if is_own_parameter { &self.function.options.candidates } else { self.candidates };
        if let Some(index) = candidates.iter().position(|name| *name == spelling) {
            return self.types.add(Type::Candidate(index));
        }
        let is_known =
            |name: String| Scalar::named(&name).is_some() || CONTAINERS.contains(&name.as_str());
        let is_standard =
            self.is_own() && path.segments.last().is_some_and(|it| is_known(it.ident.to_string()));
        let seen = (!is_standard).then(|| self.seen_type(path, names)).flatten();
        seen.unwrap_or_else(|| self.standard_type(path, names))
    }

    /// A type that goes by the name of one of the standard library's, or else an unknown one.
    fn standard_type(&mut self, path: &'a syn::Path, names: &mut TypeNames<'a>) -> TypeId {
        let (Some(last), spelling) = (path.segments.last(), super::spelling(path)) else {
            return self.types.fresh();
        };
        let name = if self.is_in_crate() {
            self.standard_name(path).unwrap_or_default()
        } else {
            last.ident.to_string()
        };
        if let Some(scalar) = Scalar::named(&name) {
            names.extend((!self.is_in_crate()).then_some((path, scalar)));
            return self.types.scalar(scalar);
        }
        let argument = first_type_argument(&last.arguments).map(|ty| self.read_type(ty, names));
        let ty = match (name.as_str(), argument) {
            (name, Some(pointee)) if POINTERS.contains(&name) => {
                self.pointers += 1;
                return pointee;
            }
            ("LazyLock", Some(table)) if matches!(self.types[table], Type::Sequence(..)) => {
                self.pointers += 1;
                self.function.lazy_tables.push(table);
                return table;
            }
            ("PhantomData", _) => Type::Tuple(Vec::new()),
            ("Vec", Some(element)) => Type::Sequence(element, Length::Dynamic),
            ("Option" | "Result", Some(payload)) => Type::Optional(payload),
            ("Range" | "RangeInclusive", Some(item)) => Type::Range(item),
            ("Iter" | "IterMut", Some(item)) => Type::Elements(item),
            (name, Some(item)) if name.ends_with("Iterator") => Type::Iterator(item),
            ("str" | "String", None) => Type::Text,
            ("char" | "u128" | "i128", None) => Type::Foreign,
            _ => {
                let (name, path) = (Some(spelling.clone()), self.foreign_path(path));
                let hints = Hints { escapes: true, name, path, fallback: None };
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

pub(super) fn first_type_argument(arguments: &PathArguments) -> Option<&syn::Type> {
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
