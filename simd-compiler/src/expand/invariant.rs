//! Rust code for a draft's invariants.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::spell;
use crate::ir::{Binary, Compare, Graph, Op, Ty, Unary, Value};

pub fn name(value: Value) -> Ident {
    format_ident!("__v{}", value.index())
}

/// A constant, or the variable that holds the value.
pub fn operand(graph: &Graph, value: Value) -> TokenStream {
    let (ty, Some(bits)) = (graph.ty(value), graph.constant(value)) else {
        return quote::ToTokens::to_token_stream(&name(value));
    };
    let written = spell::lane(ty);
    let raw: Literal =
        format!("{bits}{}", ty.unsigned()).parse().expect("it is an integer literal");
    match ty {
        Ty::Bool => quote::ToTokens::to_token_stream(&(bits != 0)),
        _ if ty.is_float() => quote!(#written::from_bits(#raw)),
        _ if ty.is_signed() => quote!((#raw as #written)),
        _ => quote!(#raw),
    }
}

/// The value of an operation that [`crate::front::draft`] leaves to Rust code. None of them panics.
pub fn operation(graph: &Graph, value: Value) -> TokenStream {
    let (op, ty) = (&graph[value].op, graph.ty(value));
    let own = spell::lane(ty);
    let operands: Vec<TokenStream> =
        op.operands().into_iter().map(|it| operand(graph, it)).collect();
    match (op, operands.as_slice()) {
        (Op::Unary(Unary::Not, _), [a]) => quote!(!#a),
        (Op::Unary(Unary::Neg, _), [a]) if ty.is_float() => quote!(-#a),
        (Op::Unary(Unary::Neg, _), [a]) => quote!(#own::wrapping_neg(#a)),
        (Op::Unary(Unary::Abs, _), [a]) if ty.is_float() => quote!(#own::abs(#a)),
        (Op::Unary(Unary::Abs, _), [a]) => quote!(#own::wrapping_abs(#a)),
        (&Op::Binary(op, ..), [a, b]) => binary(op, ty, a, b),
        (Op::Compare(Compare::Eq, ..), [a, b]) => quote!(#a == #b),
        (Op::Compare(Compare::Ne, ..), [a, b]) => quote!(#a != #b),
        (Op::Compare(Compare::Lt, ..), [a, b]) => quote!(#a < #b),
        (Op::Compare(Compare::Le, ..), [a, b]) => quote!(#a <= #b),
        (Op::Select(..), [condition, a, b]) => quote!(if #condition { #a } else { #b }),
        (&Op::Bitcast(from), [a]) if graph.ty(from).is_float() => {
            let float = spell::lane(graph.ty(from));
            quote!(#float::to_bits(#a) as #own)
        }
        (Op::Bitcast(_), [a]) if ty.is_float() => quote!(#own::from_bits(#a as _)),
        (Op::Cast(_) | Op::Bitcast(_), [a]) => quote!(#a as #own),
        _ => unreachable!("{op:?} is no invariant"),
    }
}

/// `base` to the power of a `u32`, by the squarings that Rust's libraries use.
pub fn power(ty: Ty, base: &TokenStream, exponent: &TokenStream) -> TokenStream {
    let times = |a: TokenStream| binary(Binary::Mul, ty, &a, &quote!(__square));
    let (own, product, square) =
        (spell::lane(ty), times(quote!(__product)), times(quote!(__square)));
    quote!({
        let (mut __product, mut __square, mut __rest) = (1 as #own, #base, #exponent);
        while __rest != 0 {
            if __rest & 1 != 0 { __product = #product; }
            (__square, __rest) = (#square, __rest >> 1);
        }
        __product
    })
}

fn binary(op: Binary, ty: Ty, a: &TokenStream, b: &TokenStream) -> TokenStream {
    use Binary::*;
    let own = spell::lane(ty);
    let method = |name: &str| {
        let name = format_ident!("{name}");
        quote!(#own::#name(#a, #b))
    };
    match (op, ty.is_float()) {
        (And, _) => quote!(#a & #b),
        (Or, _) => quote!(#a | #b),
        (Xor, _) => quote!(#a ^ #b),
        (Add, true) => quote!(#a + #b),
        (Sub, true) => quote!(#a - #b),
        (Mul, true) => quote!(#a * #b),
        (Div, true) => quote!(#a / #b),
        (Min, true) => method("min"),
        (Max, true) => method("max"),
        (CopySign, _) => method("copysign"),
        (Add, _) => method("wrapping_add"),
        (Sub, _) => method("wrapping_sub"),
        (Mul, _) => method("wrapping_mul"),
        (Div, _) => quote!(#own::checked_div(#a, #b).unwrap_or(0)),
        (Min, _) => quote!(if #a < #b { #a } else { #b }),
        (Max, _) => quote!(if #a < #b { #b } else { #a }),
        (Shl, _) => quote!(#own::wrapping_shl(#a, #b as _)),
        (Shr, _) => quote!(#own::wrapping_shr(#a, #b as _)),
        (SaturatingAdd, _) => method("saturating_add"),
        (SaturatingSub, _) => method("saturating_sub"),
        (AbsDiff, _) => quote!(#own::abs_diff(#a, #b) as #own),
        (MulHigh | RoundingAverage | RoundingShr, _) => unreachable!("{op:?} is no invariant"),
    }
}
