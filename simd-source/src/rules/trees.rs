//! Token trees as a macro sees them: an operator or a literal is one, and so is a fragment that another
//! macro has passed on.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::lexer::{Class, Token, tokens};

/// Brackets that nest more deeply are not followed.
pub const MAX_NESTING: usize = 64;

/// These characters begin a fragment that has been parsed, and which no later macro can take apart.
pub const TYPE: u8 = 1;
pub const EXPRESSION: u8 = 2;
pub const LITERAL: u8 = 3;
pub const OTHER: u8 = 4;
/// This ends each of them.
pub const END: u8 = 5;

const OPERATORS: [&str; 25] = [
    "!=", "%=", "&&", "&=", "*=", "+=", "-=", "->", "..", "...", "..=", "/=", "::", "<-", "<<",
    "<<=", "<=", "==", "=>", ">=", ">>", ">>=", "^=", "|=", "||",
];

const KEYWORDS: &str = "as async await break const continue crate dyn else enum extern false fn for if \
    impl in let loop match mod move mut pub ref return self Self static struct super trait true type \
    unsafe use where while _";

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.split(' ').any(|it| it == word)
}

impl Token<'_> {
    pub fn is_lifetime(&self) -> bool {
        self.text.starts_with('\'') && !self.text.ends_with('\'')
    }

    pub fn is_fragment(&self) -> bool {
        matches!(self.class, Class::Mark(TYPE..END))
    }
}

pub fn trees(text: &str) -> Vec<Token<'_>> {
    let (all, mut trees) = (tokens(text, 0..text.len()), Vec::new());
    let mut rest = &all[..];
    while let Some(first) = rest.first() {
        let (class, count) = tree(text, rest);
        let bytes = first.bytes.start..rest[count - 1].bytes.end;
        trees.push(Token { class, text: &text[bytes.clone()], bytes });
        rest = &rest[count..];
    }
    trees
}

/// The tree that the tokens begin with, and how many of them it has.
fn tree(text: &str, all: &[Token]) -> (Class, usize) {
    let first = &all[0];
    let touching = |at: usize| all.get(at).filter(|it| it.bytes.start == all[at - 1].bytes.end);
    let is = |at, texts: &[&str]| touching(at).is_some_and(|it| texts.contains(&it.text));
    let is_number = |it: &Token| it.text.starts_with(|c: char| c.is_ascii_digit());
    match first.class {
        _ if first.is_fragment() => {
            let mut depth = 0;
            let ends = |it: &Token| {
                depth += i32::from(it.is_fragment()) - i32::from(it.class == Class::Mark(END));
                depth == 0
            };
            (first.class, all.iter().position(ends).map_or(all.len(), |last| last + 1))
        }
        Class::Mark(_) => {
            let joined = |it: &Token| &text[first.bytes.start..it.bytes.end];
            let is_longer =
                |&at: &usize| touching(at).is_some_and(|it| OPERATORS.contains(&joined(it)));
            (first.class, 1 + (1..).take_while(is_longer).count())
        }
        Class::Word if is_number(first) => {
            let mut count = 1;
            if is(1, &["."]) {
                count = match touching(2) {
                    Some(next) if is_number(next) => 3,
                    Some(next) if next.class == Class::Word || next.text == "." => 1,
                    _ => 2,
                };
            }
            let has_exponent = all[count - 1].text.ends_with(['e', 'E'])
                && !first.text.contains(['x', 's'])
                && is(count, &["-", "+"])
                && touching(count + 1).is_some();
            (Class::Quoted, count + 2 * usize::from(has_exponent))
        }
        Class::Word if matches!(first.text, "b" | "br" | "c" | "cr" | "r") => {
            let quote = 1 + (1..).take_while(|&at| is(at, &["#"])).count();
            match touching(quote) {
                Some(it) if it.class == Class::Quoted => (Class::Quoted, quote + 1),
                _ => (Class::Word, 1),
            }
        }
        class => (class, 1),
    }
}

/// The names in some code that may be those of variables or labels.
pub fn variables(text: &str) -> BTreeSet<String> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![text]);
    while let Some(text) = pending.pop() {
        let all = trees(text);
        let text_at = |at: usize| all.get(at).map_or("", |it| it.text);
        for (at, token) in all.iter().enumerate() {
            let (before, after) = (text_at(at.wrapping_sub(1)), text_at(at + 1));
            let is_variable = token.class == Class::Word
                && !matches!(before, "." | "$" | "::" | "fn")
                && !matches!(after, "::" | "!")
                && !is_keyword(token.text);
            let is_label =
                token.is_lifetime() && (after == ":" || matches!(before, "break" | "continue"));
            if is_variable || is_label {
                found.insert(token.name().to_owned());
            } else if token.is_fragment() {
                pending.push(token.text[1..].trim_end_matches(char::from(END)));
            } else if before != "#" {
                pending.extend(token.group());
            }
        }
    }
    found
}

/// What a macro has written.
pub struct Written {
    /// As Rust.
    pub text: String,
    /// With the bounds of its fragments.
    marked: String,
    /// For each bound, the length of the text before it.
    bounds: Vec<usize>,
}

impl Written {
    pub(super) fn new(marked: String) -> Self {
        let (mut text, mut bounds) = (String::new(), Vec::new());
        for piece in marked.split(|c| (char::from(TYPE)..=char::from(END)).contains(&c)) {
            text.push_str(piece);
            bounds.push(text.len());
        }
        bounds.pop();
        Self { text, marked, bounds }
    }

    /// The input of a call, given the bytes of the text between its brackets.
    pub fn input(&self, inside: Range<usize>) -> &str {
        let place = |byte| byte + self.bounds.partition_point(|&bound| bound <= byte);
        &self.marked[place(inside.start - 1) + 1..place(inside.end)]
    }
}
