//! Expands the user's `macro_rules!`, for the front end alone: the call
//! stays in the code. Only plain rules are followed, and only where hygiene makes no difference.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Group, Ident, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::visit::Visit;

use super::macros::{identifiers, names_in};

/// Code with these may declare what outlives it, or is made once for each copy.
const ITEM_WORDS: &str =
    "const enum extern fn impl macro_rules mod static struct trait type union use";

pub struct Expansion {
    pub code: syn::Expr,
    /// The names that the rule itself has. They mean what they do at the definition.
    pub own_names: Vec<Ident>,
    pub is_local: bool,
}

type Fragments = HashMap<Ident, TokenStream>;

/// Why a rule gives no expansion.
enum Miss {
    /// The next rule may.
    Differs,
    /// rustc may take it or pass it over.
    Unknown,
}

/// A macro from outside the function sees none of its variables, and has a `number` that tells its own apart.
pub fn expand(rules: TokenStream, call: &syn::Macro, number: Option<usize>) -> Option<Expansion> {
    let tokens = Vec::from_iter(rules);
    let rules = Vec::from_iter(tokens.chunks(5));
    // rustc keeps a fragment that was passed on opaque, which may make it take another rule.
    if rules.len() > 1 && has(call.tokens.clone(), &is_opaque) {
        return None;
    }
    for rule in rules {
        let [TokenTree::Group(matcher), _, _, TokenTree::Group(body), ..] = rule else {
            return None;
        };
        let mut fragments = Fragments::new();
        match matches(matcher.stream(), call.tokens.clone(), &mut fragments) {
            Ok(()) => return transcribed(body.stream(), call, &fragments, number),
            Err(Miss::Differs) => {}
            Err(Miss::Unknown) => return None,
        }
    }
    None
}

fn is_opaque(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::None)
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(it) if it.as_char() == mark)
}

fn has(tokens: TokenStream, test: &impl Fn(&TokenTree) -> bool) -> bool {
    let is_within =
        |token: &TokenTree| matches!(token, TokenTree::Group(it) if has(it.stream(), test));
    tokens.into_iter().any(|token| test(&token) || is_within(&token))
}

fn matches(
    matcher: TokenStream,
    mut input: TokenStream,
    found: &mut Fragments,
) -> Result<(), Miss> {
    let matcher = Vec::from_iter(matcher);
    let mut rest = &matcher[..];
    while let [expected, after @ ..] = rest {
        if is_mark(expected, '$') {
            let [TokenTree::Ident(name), _, TokenTree::Ident(kind), after @ ..] = after else {
                return Err(Miss::Unknown);
            };
            let fragment;
            (fragment, input) = take_fragment(&kind.to_string(), input)?;
            found.insert(name.unraw(), fragment);
            rest = after;
            continue;
        }
        let mut tokens = input.into_iter();
        match (expected, tokens.next().ok_or(Miss::Differs)?) {
            (TokenTree::Group(ours), TokenTree::Group(theirs))
                if ours.delimiter() == theirs.delimiter() =>
            {
                matches(ours.stream(), theirs.stream(), found)?;
            }
            // Several marks may be one token to rustc.
            (TokenTree::Punct(ours), TokenTree::Punct(theirs))
                if ours.as_char() == theirs.as_char() =>
            {
                let is_joint = ours.spacing() == Spacing::Joint
                    && !after.first().is_some_and(|it| is_mark(it, '$'));
                if is_joint != (theirs.spacing() == Spacing::Joint)
                    && !matches!(ours.as_char(), ',' | ';')
                {
                    return Err(Miss::Unknown);
                }
            }
            (_, given) if given.to_string() == expected.to_string() => {}
            _ => return Err(Miss::Differs),
        }
        (rest, input) = (after, tokens.collect());
    }
    if input.is_empty() { Ok(()) } else { Err(Miss::Differs) }
}

/// A fragment from the start of the input, and what follows it.
fn take_fragment(kind: &str, input: TokenStream) -> Result<(TokenStream, TokenStream), Miss> {
    let first = input.clone().into_iter().next().ok_or(Miss::Differs)?;
    let is_plain = !matches!(first, TokenTree::Punct(_)) && first.to_string() != "_";
    let parse = |input: ParseStream| {
        let opaque = |tokens| Group::new(Delimiter::None, tokens).into_token_stream();
        let fragment = match kind {
            "expr" if first.to_string() != "_" => {
                opaque(input.parse::<syn::Expr>()?.into_token_stream())
            }
            "literal" => opaque(input.parse::<syn::Lit>()?.into_token_stream()),
            "ty" => opaque(input.parse::<syn::Type>()?.into_token_stream()),
            "block" => opaque(input.parse::<syn::Block>()?.into_token_stream()),
            "ident" if is_plain => input.call(Ident::parse_any)?.into_token_stream(),
            "tt" if is_plain => input.parse::<TokenTree>()?.into(),
            // The marks up to the next comma, which are one operator in any valid call.
            "tt" => input.step(|cursor| {
                let (mut marks, mut rest) = (TokenStream::new(), *cursor);
                while let Some((mark, next)) = rest.punct().filter(|it| it.0.as_char() != ',') {
                    (_, rest) = (mark.to_tokens(&mut marks), next);
                    if mark.spacing() == Spacing::Alone {
                        break;
                    }
                }
                let is_one = syn::parse2::<syn::BinOp>(marks.clone()).is_ok();
                is_one.then_some((marks, rest)).ok_or_else(|| cursor.error("an operator"))
            })?,
            _ => return Err(input.error("another fragment")),
        };
        Ok((fragment, input.parse()?))
    };
    parse.parse2(input).map_err(|_| Miss::Unknown)
}

/// The body with its fragments in place, or with nothing for them.
fn substitute(body: TokenStream, fragments: Option<&Fragments>) -> Option<TokenStream> {
    let (mut code, mut tokens) = (TokenStream::new(), body.into_iter());
    while let Some(token) = tokens.next() {
        match token {
            _ if is_mark(&token, '$') => {
                let TokenTree::Ident(name) = tokens.next()? else { return None };
                match fragments {
                    Some(all) => code.extend(all.get(&name.unraw())?.clone()),
                    None => code.extend(quote!(())),
                }
            }
            TokenTree::Group(group) => {
                let mut copy =
                    Group::new(group.delimiter(), substitute(group.stream(), fragments)?);
                copy.set_span(group.span());
                copy.to_tokens(&mut code);
            }
            other => other.to_tokens(&mut code),
        }
    }
    Some(code)
}

fn transcribed(
    mut body: TokenStream,
    call: &syn::Macro,
    fragments: &Fragments,
    number: Option<usize>,
) -> Option<Expansion> {
    if let Some(number) = number {
        body = renamed(body.clone(), &parsed(body, fragments)?.1, number);
    }
    let (own, (code, bound)) = (substitute(body.clone(), None)?, parsed(body, fragments)?);
    // A name of the caller's that the code binds may outlive it, or be the rule's own as well.
    let given = names_in(call.tokens.clone());
    let is_clear = bound.iter().all(|name| !given.contains(name))
        && !has(own.clone(), &|it| is_mark(it, '\''));
    is_clear.then(|| Expansion { code, own_names: names_in(own), is_local: number.is_none() })
}

/// The code of a rule, and the names that it binds.
fn parsed(body: TokenStream, fragments: &Fragments) -> Option<(syn::Expr, Vec<Ident>)> {
    let code = substitute(body, Some(fragments))?;
    crate::front::limits::check_size(&code).ok()?;
    let is_item = |name: &Ident| ITEM_WORDS.split(' ').any(|word| name == word);
    if identifiers(code.clone()).iter().any(is_item) {
        return None;
    }
    let code = syn::parse2(code.clone()).or_else(|_| syn::parse2(quote!({ #code }))).ok()?;
    let mut bound = Bound::default();
    bound.visit_expr(&code);
    Some((code, bound.0))
}

/// The body with new names for these variables. Fields, methods and fragments keep theirs.
fn renamed(body: TokenStream, variables: &[Ident], number: usize) -> TokenStream {
    let (mut code, mut before) = (TokenStream::new(), [None, None]);
    for token in body {
        let is_member = matches!(before, [_, Some('$')] | [None, Some('.')]);
        before = [
            before[1].filter(|&it| it == '.'),
            if let TokenTree::Punct(it) = &token { Some(it.as_char()) } else { None },
        ];
        match token {
            TokenTree::Ident(name) if !is_member && variables.contains(&name.unraw()) => {
                quote::format_ident!("{name}_in_macro_{number}", span = name.span())
                    .to_tokens(&mut code);
            }
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), renamed(group.stream(), variables, number))
                    .to_tokens(&mut code);
            }
            other => other.to_tokens(&mut code),
        }
    }
    code
}

#[derive(Default)]
struct Bound(Vec<Ident>);

impl Visit<'_> for Bound {
    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        let name = binding.ident.unraw();
        self.0.extend((!name.to_string().starts_with(char::is_uppercase)).then_some(name));
        syn::visit::visit_pat_ident(self, binding);
    }

    /// `matches!` binds too.
    fn visit_macro(&mut self, call: &syn::Macro) {
        if call.path.segments.last().is_some_and(|last| last.ident == "matches") {
            let pattern = call.tokens.clone().into_iter().skip_while(|it| !is_mark(it, ','));
            let pattern = syn::Pat::parse_multi
                .parse2(pattern.skip(1).take_while(|it| it.to_string() != "if").collect());
            match pattern {
                Ok(pattern) => self.visit_pat(&pattern),
                Err(_) => self.0.extend(names_in(call.tokens.clone())),
            }
        }
    }
}
