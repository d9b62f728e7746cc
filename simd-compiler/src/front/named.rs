//! Calls that stand for an operator or for a conversion.

use super::guess::Conversion;
use super::library::{OperatorMethod, numeric};
use super::tree::{Function, MethodCall};
use super::{Scalar, Type, TypeId, Types, spelling};

/// What such a call does.
#[derive(Clone, Copy)]
pub enum NamedCall {
    Operator(OperatorMethod),
    /// `casts(…)` lists it.
    Cast,
    Convert(Conversion),
    /// `Default::default`.
    Default,
    /// `hint::select_unpredictable`.
    Select,
    /// `hint::assert_unchecked`.
    Assume,
    /// A function of `num-traits`, which only a path names here.
    Numeric,
}

pub fn last_name(path: &syn::ExprPath) -> String {
    path.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

/// What stands before a path's last name: `T` in `T::add` and in `<T as Add>::add`.
pub fn owner_name(path: &syn::ExprPath) -> Option<String> {
    match &path.qself {
        Some(qself) => Some(spelling(&qself.ty)),
        None => Some(
            spelling(path)
                .strip_suffix(&spelling(path.path.segments.last()?))?
                .strip_suffix("::")?
                .to_owned(),
        ),
    }
}

impl Function<'_> {
    /// The name by which the function writes a type that may be generic.
    pub fn generic_name<'n>(&'n self, types: &'n Types, ty: TypeId) -> Option<&'n str> {
        match &types[ty] {
            &Type::Candidate(index) => Some(&self.options.candidates[index]),
            Type::Unknown(hints) => hints.name.as_deref(),
            _ => None,
        }
    }

    /// The lane type or the candidate that the path begins with.
    pub fn owner_type(&self, path: &syn::ExprPath) -> Option<Type> {
        let owner = owner_name(path)?;
        let candidate = self.options.candidates.iter().position(|name| *name == owner);
        candidate.map(Type::Candidate).or(Scalar::named(&owner).map(Type::Scalar))
    }

    pub fn named_call(&self, path: &syn::ExprPath) -> Option<NamedCall> {
        let name = last_name(path);
        if self.options.casts.contains(&name) {
            return Some(NamedCall::Cast);
        }
        let owner = path.path.segments.iter().rev().nth(1).map(|it| it.ident.to_string());
        let standard = match (owner.as_deref().filter(|_| path.qself.is_none()), name.as_str()) {
            (Some("From"), "from") => Some(NamedCall::Convert(Conversion::From)),
            (Some("Into"), "into") => Some(NamedCall::Convert(Conversion::Into)),
            (Some("Clone"), "clone") => Some(NamedCall::Convert(Conversion::Clone)),
            (Some("mem") | None, "transmute") => Some(NamedCall::Convert(Conversion::Transmute)),
            (Some("Default"), "default") => Some(NamedCall::Default),
            (Some("hint") | None, "select_unpredictable") => Some(NamedCall::Select),
            (Some("hint") | None, "assert_unchecked") => Some(NamedCall::Assume),
            _ => None,
        };
        if standard.is_some() {
            return standard;
        }
        let is_generic = matches!(self.owner_type(path), Some(Type::Candidate(_)));
        if (is_generic && !numeric::traits_with(&name).is_empty())
            || numeric::trait_in(path).is_some()
        {
            return Some(NamedCall::Numeric);
        }
        let method = OperatorMethod::named(&name, 2).or(OperatorMethod::named(&name, 1))?;
        let is_of_trait =
            path.path.segments.iter().rev().nth(1).is_some_and(|it| it.ident == method.owner().1);
        (is_of_trait || self.owner_type(path).is_some()).then_some(NamedCall::Operator(method))
    }

    /// Other types than numbers give these names meanings of their own.
    pub fn named_method(&self, call: &MethodCall, types: &Types) -> Option<NamedCall> {
        if call.arguments.is_empty() && self.options.casts.contains(&call.name) {
            return Some(NamedCall::Cast);
        }
        let is_lane = matches!(types[call.receiver.ty], Type::Scalar(_) | Type::Candidate(_));
        let method = OperatorMethod::named(&call.name, 1 + call.arguments.len());
        method.filter(|_| is_lane).map(NamedCall::Operator)
    }
}
