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

/// The names and the labels in some code, but for those of fragments.
pub fn names(text: &str) -> BTreeSet<String> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![text]);
    while let Some(text) = pending.pop() {
        let mut is_fragment = false;
        for token in tokens(text, 0..text.len()) {
            let is_name = (token.class == Class::Word && !is_fragment) || token.is_lifetime();
            found.extend(is_name.then(|| token.name().replace("r#", "")));
            pending.extend(token.group());
            is_fragment = token.text == "$";
        }
    }
    found
}

/// The text with its doc comments as the attributes that a macro sees, unless one is a block.
pub fn with_doc_attributes(text: &str, depth: usize) -> Option<String> {
    if !["///", "//!", "/**", "/*!"].iter().any(|it| text.contains(it)) {
        return Some(text.to_owned());
    }
    let (mut all, mut copied) = (String::new(), 0);
    for token in tokens(text, 0..text.len()).iter().map(Some).chain([None]) {
        let between = &text[copied..token.map_or(text.len(), |it| it.bytes.start)];
        for line in Some(between).filter(|it| !it.contains("/*"))?.split_inclusive('\n') {
            let comment = line.trim_start();
            match comment.get(..3).filter(|_| !comment.starts_with("////")) {
                Some("///") => all += &format!("#[doc = {:?}]\n", comment[3..].trim_end()),
                Some("//!") => all += &format!("#![doc = {:?}]\n", comment[3..].trim_end()),
                _ => all += line,
            }
        }
        let Some(token) = token else { break };
        match token.group() {
            Some(inside) => {
                let inside = with_doc_attributes(inside, depth.checked_sub(1)?)?;
                all.extend([&token.text[..1], &inside, &token.text[token.text.len() - 1..]]);
            }
            None => all += token.text,
        }
        copied = token.bytes.end;
    }
    Some(all)
}

/// What a macro has written.
pub struct Written {
    /// As Rust.
    pub text: String,
    /// Text has no hygiene, so each of these may stand for two variables or labels.
    pub shared_names: BTreeSet<String>,
    /// With the bounds of its fragments.
    marked: String,
    /// For each bound, the length of the text before it.
    bounds: Vec<usize>,
}

impl Written {
    pub(super) fn new(marked: String, shared_names: BTreeSet<String>) -> Self {
        let (mut text, mut bounds) = (String::new(), Vec::new());
        for piece in marked.split(|c| (char::from(TYPE)..=char::from(END)).contains(&c)) {
            text.push_str(piece);
            bounds.push(text.len());
        }
        bounds.pop();
        Self { text, shared_names, marked, bounds }
    }

    /// The input of a call, given the bytes of the text between its brackets.
    pub fn input(&self, inside: Range<usize>) -> &str {
        let place = |byte| byte + self.bounds.partition_point(|&bound| bound <= byte);
        &self.marked[place(inside.start - 1) + 1..place(inside.end)]
    }
}
