//! The arguments of the standard macros that loops use.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Expr, Pat, Token};

use super::rules::{self, Expansion};
use crate::front::attributes::may_change_code;
use crate::front::tree::Operator;

/// How deep the calls of the user's own macros are followed, and how many of them.
const MAX_DEPTH: usize = 4;
const MAX_EXPANSIONS: usize = 1000;

#[allow(clippy::large_enum_variant, reason = "each is in a box of its own")]
pub enum Known {
    Matches(Expr, Pat, Option<Expr>),
    Assert {
        condition: Condition,
        message: Message,
        is_debug: bool,
    },
    Vec {
        elements: Vec<Expr>,
        length: Option<Expr>,
    },
    Panic(Message),
    Format(Message),
    Configuration,
    /// A call of a macro that the function or its crate defines.
    Defined(Expansion),
}

/// The arguments of a macro that formats.
#[derive(Default)]
pub struct Message {
    pub values: Vec<Expr>,
    /// The values that are widths or precisions, and so `usize`s.
    pub counted_values: Vec<usize>,
    /// The variables that are.
    pub counted_names: TokenStream,
}

impl Message {
    fn new(arguments: impl IntoIterator<Item = Expr>) -> Self {
        let (mut message, mut format, mut names) = (Self::default(), None, Vec::new());
        for argument in arguments {
            let (name, value) = match argument {
                Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) if format.is_none() => {
                    format = Some((text, message.values.len()));
                    continue;
                }
                Expr::Assign(named) => (named.left.to_token_stream().to_string(), *named.right),
                value => (String::new(), value),
            };
            names.push(name);
            message.values.push(value);
        }
        let Some((format, first)) = format else { return message };
        let mut next = first;
        for placeholder in placeholders(&format.value()) {
            let (value, style) = placeholder.split_once(':').unwrap_or((placeholder, ""));
            message.counted_values.extend(style.contains(".*").then_some(next));
            next += usize::from(style.contains(".*")) + usize::from(value.is_empty());
            for (end, _) in style.match_indices('$') {
                let is_name = |c: char| c.is_alphanumeric() || c == '_';
                let count = style[..end].rsplit(|c| !is_name(c)).next().unwrap_or_default();
                let name = count.trim_start_matches('0');
                match (count.parse::<usize>(), names.iter().position(|it| it == name)) {
                    (Ok(index), _) => message.counted_values.push(first.saturating_add(index)),
                    (_, Some(index)) => message.counted_values.push(index),
                    _ => identifier(name, &format).to_tokens(&mut message.counted_names),
                }
            }
        }
        message
    }
}

/// What stands between the braces of a format string.
fn placeholders(format: &str) -> impl Iterator<Item = &str> {
    let parts = format.split("{{").flat_map(|part| part.split('{').skip(1));
    parts.filter_map(|part| Some(part.split_once('}')?.0.trim()))
}

/// The name with this text, as if written where the string is.
fn identifier(text: &str, string: &syn::LitStr) -> Option<Ident> {
    let is_word = text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_alphanumeric() || c == '_');
    let mut name: Ident = syn::parse_str(Some(text).filter(|_| is_word)?).ok()?;
    name.set_span(string.span());
    Some(name)
}

/// Every identifier among the tokens.
pub fn identifiers(tokens: TokenStream) -> Vec<Ident> {
    let within = |token| match token {
        TokenTree::Group(group) => identifiers(group.stream()),
        TokenTree::Ident(name) => vec![name],
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(within).collect()
}

/// Every name but those of fields and methods, without `r#`. A format string's captures count.
pub fn names_in(tokens: TokenStream) -> Vec<Ident> {
    let (mut names, mut dots) = (Vec::new(), 0);
    for token in tokens {
        match &token {
            TokenTree::Group(group) => names.extend(names_in(group.stream())),
            TokenTree::Ident(name) if dots != 1 => names.push(syn::ext::IdentExt::unraw(name)),
            TokenTree::Literal(literal) => {
                if let syn::Lit::Str(string) = syn::Lit::new(literal.clone()) {
                    let format = string.value();
                    let words = placeholders(&format)
                        .flat_map(|it| it.split([':', '$', '.', '<', '>', '^']));
                    names.extend(words.filter_map(|word| identifier(word, &string)));
                }
            }
            _ => {}
        }
        let is_dot = matches!(token, TokenTree::Punct(dot) if dot.as_char() == '.');
        dots = if is_dot { dots + 1 } else { 0 };
    }
    names
}

#[allow(clippy::large_enum_variant, reason = "it is part of a `Known`")]
pub enum Condition {
    Holds(Expr),
    Compares(Operator, Expr, Expr),
}

/// Owns what was parsed, so that the tree can borrow it as it borrows the function.
#[derive(Default)]
pub struct Macros(BTreeMap<*const syn::Macro, Box<Known>>);

impl Macros {
    pub const NONE: &Self = &Self(BTreeMap::new());

    pub fn get(&self, call: &syn::Macro) -> Option<&Known> {
        self.0.get(&std::ptr::from_ref(call)).map(|known| &**known)
    }
}

impl Macros {
    /// Parses the calls in a function. `outer` gives the rules of a macro of the crate's. It is asked
    /// only about calls that a kernel may hold, which in a helper are all.
    pub fn read(&mut self, function: &syn::ItemFn, is_helper: bool, outer: Outer) {
        let definitions = Vec::new();
        Reader {
            macros: self,
            outer,
            may_be_inlined: is_helper,
            definitions,
            depth: 0,
            expansions: 0,
        }
        .visit_item_fn(function);
    }
}

type Outer<'o> = &'o dyn Fn(&Ident) -> Option<TokenStream>;

struct Reader<'m> {
    macros: &'m mut Macros,
    outer: Outer<'m>,
    may_be_inlined: bool,
    /// Those in scope, each with its rules unless an attribute may change them.
    definitions: Vec<(Ident, Option<TokenStream>)>,
    depth: usize,
    expansions: usize,
}

impl Reader<'_> {
    fn expand(
        &mut self,
        rules: Option<TokenStream>,
        call: &syn::Macro,
        is_local: bool,
    ) -> Option<Known> {
        let rules = rules.filter(|_| self.depth < MAX_DEPTH && self.expansions < MAX_EXPANSIONS)?;
        self.expansions += 1;
        rules::expand(rules, call, (!is_local).then_some(self.expansions)).map(Known::Defined)
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_block(&mut self, block: &syn::Block) {
        let outer = self.definitions.clone();
        syn::visit::visit_block(self, block);
        self.definitions = outer;
    }

    fn visit_expr(&mut self, expr: &Expr) {
        let outer = self.may_be_inlined;
        self.may_be_inlined |=
            matches!(expr, Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_) | Expr::Closure(_));
        syn::visit::visit_expr(self, expr);
        self.may_be_inlined = outer;
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        let rules = (!may_change_code(&item.attrs)).then(|| item.mac.tokens.clone());
        self.definitions.extend(item.ident.clone().map(|name| (name, rules)));
    }

    /// With `#[macro_use]` it may define any macro anew.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {
        self.definitions.iter_mut().for_each(|definition| definition.1 = None);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let known = match self.definitions.iter().rfind(|it| call.path.is_ident(&it.0)).cloned() {
            Some((_, rules)) => self.expand(rules, call, true).or_else(|| parse(call)),
            None => parse(call).or_else(|| {
                let name = call.path.get_ident().filter(|_| self.may_be_inlined)?;
                self.expand((self.outer)(name), call, false)
            }),
        };
        let Some(known) = known.map(Box::new) else { return };
        let within: Vec<&Expr> = match &*known {
            Known::Matches(value, _, guard) => [value].into_iter().chain(guard).collect(),
            Known::Assert { condition: Condition::Holds(a), message, .. } => {
                [a].into_iter().chain(&message.values).collect()
            }
            Known::Assert { condition: Condition::Compares(_, a, b), message, .. } => {
                [a, b].into_iter().chain(&message.values).collect()
            }
            Known::Defined(expansion) => vec![&expansion.code],
            Known::Configuration => Vec::new(),
            Known::Vec { elements, length } => elements.iter().chain(length).collect(),
            Known::Panic(message) | Known::Format(message) => message.values.iter().collect(),
        };
        let depth = usize::from(matches!(*known, Known::Defined(_)));
        self.depth += depth;
        within.into_iter().for_each(|expr| self.visit_expr(expr));
        self.depth -= depth;
        self.macros.0.insert(call, known);
    }
}

/// Whether it goes by the name of one of the standard library's that the front end knows.
pub fn is_standard_macro(call: &syn::Macro) -> bool {
    parse(call).is_some()
}

fn parse(call: &syn::Macro) -> Option<Known> {
    let path = super::spelling(&call.path);
    let name = ["std::", "core::", "alloc::"]
        .iter()
        .find_map(|root| path.trim_start_matches("::").strip_prefix(root))
        .unwrap_or(&path);
    let is_debug = name.starts_with("debug_");
    let list = || call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok();
    let message = || list().map(Message::new).unwrap_or_default();
    let assertion = |operator: Option<Operator>| {
        let mut arguments = list()?.into_iter();
        let first = arguments.next()?;
        let condition = match operator {
            Some(operator) => Condition::Compares(operator, first, arguments.next()?),
            None => Condition::Holds(first),
        };
        Some(Known::Assert { condition, message: Message::new(arguments), is_debug })
    };
    match name {
        "assert" | "debug_assert" => assertion(None),
        "assert_eq" | "debug_assert_eq" => assertion(Some(Operator::Eq)),
        "assert_ne" | "debug_assert_ne" => assertion(Some(Operator::Ne)),
        "cfg" => Some(Known::Configuration),
        "matches" => matches.parse2(call.tokens.clone()).ok(),
        "vec" => vec.parse2(call.tokens.clone()).ok(),
        "panic" | "unreachable" | "todo" | "unimplemented" => Some(Known::Panic(message())),
        // Error libraries agree on this name for a `return`. Only the user's loop runs it.
        "bail" | "anyhow::bail" | "eyre::bail" => Some(Known::Panic(message())),
        "print" | "println" | "eprint" | "eprintln" | "format" | "write" | "writeln" => {
            Some(Known::Format(message()))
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
