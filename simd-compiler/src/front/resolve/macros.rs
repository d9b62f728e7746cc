//! The arguments of the standard macros that loops use.

use std::collections::HashMap;

use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Expr, Pat, Token};

use crate::front::tree::Operator;

#[allow(clippy::large_enum_variant, reason = "each is in a box of its own")]
pub enum Known {
    Matches(Expr, Pat, Option<Expr>),
    /// The message is evaluated only on the way to a panic, so it is dropped.
    Assert {
        condition: Condition,
        is_debug: bool,
    },
    Vec {
        elements: Vec<Expr>,
        length: Option<Expr>,
    },
    Panic,
    /// Formats its arguments, which tells nothing about their types.
    Format,
}

#[allow(clippy::large_enum_variant, reason = "it is part of a `Known`")]
pub enum Condition {
    Holds(Expr),
    Compares(Operator, Expr, Expr),
}

/// Owns what was parsed, so that the tree can borrow it as it borrows the function.
#[derive(Default)]
pub struct Macros(HashMap<*const syn::Macro, Box<Known>>);

impl Macros {
    pub fn get(&self, call: &syn::Macro) -> Option<&Known> {
        self.0.get(&std::ptr::from_ref(call)).map(|known| &**known)
    }
}

impl Visit<'_> for Macros {
    fn visit_macro(&mut self, call: &syn::Macro) {
        let Some(known) = parse(call).map(Box::new) else { return };
        let within: Vec<&Expr> = match &*known {
            Known::Matches(value, _, guard) => [value].into_iter().chain(guard).collect(),
            Known::Assert { condition: Condition::Holds(a), .. } => vec![a],
            Known::Assert { condition: Condition::Compares(_, a, b), .. } => vec![a, b],
            Known::Vec { elements, length } => elements.iter().chain(length).collect(),
            Known::Panic | Known::Format => Vec::new(),
        };
        within.into_iter().for_each(|expr| self.visit_expr(expr));
        self.0.insert(call, known);
    }
}

fn parse(call: &syn::Macro) -> Option<Known> {
    let path = super::spelling(&call.path);
    let name = ["std::", "core::", "alloc::"]
        .iter()
        .find_map(|root| path.trim_start_matches("::").strip_prefix(root))
        .unwrap_or(&path);
    let is_debug = name.starts_with("debug_");
    let assertion = |operator: Option<Operator>| {
        let list = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok()?;
        let mut arguments = list.into_iter();
        let first = arguments.next()?;
        let condition = match operator {
            Some(operator) => Condition::Compares(operator, first, arguments.next()?),
            None => Condition::Holds(first),
        };
        Some(Known::Assert { condition, is_debug })
    };
    match name {
        "assert" | "debug_assert" => assertion(None),
        "assert_eq" | "debug_assert_eq" => assertion(Some(Operator::Eq)),
        "assert_ne" | "debug_assert_ne" => assertion(Some(Operator::Ne)),
        "matches" => matches.parse2(call.tokens.clone()).ok(),
        "vec" => vec.parse2(call.tokens.clone()).ok(),
        "panic" | "unreachable" | "todo" | "unimplemented" => Some(Known::Panic),
        "print" | "println" | "eprint" | "eprintln" | "format" | "write" | "writeln" => {
            Some(Known::Format)
        }
        _ => None,
    }
}

fn matches(input: ParseStream) -> syn::Result<Known> {
    let value = input.parse()?;
    input.parse::<Token![,]>()?;
    let pat = Pat::parse_multi_with_leading_vert(input)?;
    let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
    input.parse::<Option<Token![,]>>()?;
    Ok(Known::Matches(value, pat, guard))
}

fn vec(input: ParseStream) -> syn::Result<Known> {
    let mut elements = Vec::new();
    while !input.is_empty() {
        elements.push(input.parse()?);
        if input.parse::<Option<Token![;]>>()?.is_some() {
            return Ok(Known::Vec { elements, length: Some(input.parse()?) });
        }
        input.parse::<Option<Token![,]>>()?;
    }
    Ok(Known::Vec { elements, length: None })
}
