//! The methods that give a part of a slice, and the functions that make an array.

use syn::{GenericArgument, PathArguments, Type};

use super::Item;

/// A method that gives a part of a slice if the slice is long enough.
#[derive(Clone, Copy)]
pub struct SlicePart {
    pub amount: Amount,
    pub is_last: bool,
    /// Whether it gives a pair, with the other elements.
    pub gives_rest: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Amount {
    One,
    /// An array.
    Chunk,
    /// An array that leaves nothing.
    All,
    /// As many elements as its argument says.
    Argument,
}

impl SlicePart {
    pub fn named(name: &str) -> Option<Self> {
        let name = name.replace("_mut", "");
        let part = name.strip_prefix("split_");
        let amount = match (part.unwrap_or(&name), part.is_some()) {
            ("first" | "last", _) => Amount::One,
            ("first_chunk" | "last_chunk", _) => Amount::Chunk,
            ("as_array", false) => Amount::All,
            ("at_checked", true) => Amount::Argument,
            _ => return None,
        };
        Some(Self { amount, is_last: name.contains("last"), gives_rest: part.is_some() })
    }

    pub fn arity(self) -> usize {
        (self.amount == Amount::Argument).into()
    }

    /// The pair that it gives. `split_last` has the element first, and `split_last_chunk` the rest.
    pub fn in_order<T>(self, taken: T, rest: T) -> Vec<T> {
        if self.is_last && self.amount == Amount::Chunk {
            vec![rest, taken]
        } else {
            vec![taken, rest]
        }
    }
}

fn argument(segment: &syn::PathSegment, index: usize) -> Option<&GenericArgument> {
    let PathArguments::AngleBracketed(list) = &segment.arguments else { return None };
    list.args.get(index)
}

fn literal(length: &syn::Expr) -> Option<u64> {
    match length {
        syn::Expr::Group(group) => literal(&group.expr),
        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(it), .. }) => it.base10_parse().ok(),
        _ => None,
    }
}

/// The `T` of `<T>::from`, `<T>::try_from` or `TryInto::<T>::try_into`.
pub fn converted_type(path: &syn::ExprPath) -> Option<&Type> {
    let mut segments = path.path.segments.iter().rev();
    if segments.next()?.ident != "try_into" {
        return path.qself.as_ref().map(|qself| &*qself.ty);
    }
    if let GenericArgument::Type(ty) = argument(segments.next()?, 0)? { Some(ty) } else { None }
}

pub(super) fn array_function(path: &syn::ExprPath) -> Option<Item> {
    let mut segments = path.path.segments.iter().rev();
    let last = segments.next()?;
    if last.ident == "from_fn" {
        let length = argument(last, 1).and_then(|length| match length {
            GenericArgument::Const(length) => literal(length),
            _ => None,
        });
        let is_of_arrays =
            path.qself.is_none() && segments.next().is_none_or(|it| it.ident == "array");
        return is_of_arrays.then_some(Item::FromFn(length));
    }
    let (to, is_reference) = match converted_type(path)? {
        Type::Reference(reference) => (&*reference.elem, true),
        other => (other, false),
    };
    let Type::Array(array) = to else { return None };
    match last.ident.to_string().as_str() {
        "from" if !is_reference => Some(Item::FromTuple),
        "try_from" | "try_into" => {
            Some(Item::ToArray { length: literal(&array.len)?, is_reference })
        }
        _ => None,
    }
}
