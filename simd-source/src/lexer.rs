//! Tokens, with each pair of brackets as one.
//!
//! A macro is usually built without optimisation, where `syn` would need seconds for a large crate.
//! This skips a function's body in one pass over its bytes.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A name, a keyword or a number.
    Word,
    /// A string, a character or a lifetime.
    Quoted,
    Mark(u8),
    /// By its opening bracket.
    Group(u8),
}

#[derive(Clone, Debug)]
pub struct Token<'t> {
    pub class: Class,
    pub text: &'t str,
    pub bytes: Range<usize>,
}

impl<'t> Token<'t> {
    /// The bytes between a group's brackets.
    pub fn inside(&self) -> Range<usize> {
        self.bytes.start + 1..self.bytes.end - 1
    }

    /// The text between a group's brackets.
    pub fn group(&self) -> Option<&'t str> {
        matches!(self.class, Class::Group(_)).then(|| &self.text[1..self.text.len() - 1])
    }

    /// A word without its `r#`.
    pub fn name(&self) -> &'t str {
        self.text.trim_start_matches("r#")
    }
}

/// The tokens in these bytes of `text`, up to a bracket or a quote that is not closed.
pub fn tokens(text: &str, bytes: Range<usize>) -> Vec<Token<'_>> {
    let (all, mut start, mut tokens) = (&text.as_bytes()[..bytes.end], bytes.start, Vec::new());
    while start < all.len() {
        let (class, end) = match all[start] {
            b' ' | b'\t' | b'\r' | b'\n' => (None, Some(start + 1)),
            b'/' if is_comment(all, start) => (None, Some(after_comment(all, start))),
            b'"' | b'\'' => (Some(Class::Quoted), after_quote(all, start)),
            open @ (b'(' | b'[' | b'{') => (Some(Class::Group(open)), after_group(all, start)),
            byte if is_letter(byte) => (Some(Class::Word), Some(after_word(all, start))),
            mark => (Some(Class::Mark(mark)), Some(start + 1)),
        };
        let Some(end) = end else { break };
        if let Some(class) = class {
            tokens.push(Token { class, text: &text[start..end], bytes: start..end });
        }
        start = end;
    }
    tokens
}

/// The names and numbers in a piece of source, those of its comments and strings included.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn is_letter(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | 0x80..)
}

fn after_word(all: &[u8], mut at: usize) -> usize {
    if matches!(all[at..], [b'r', b'#', first, ..] if is_letter(first)) {
        at += 2;
    }
    while at < all.len() && is_letter(all[at]) {
        at += 1;
    }
    at
}

fn is_comment(all: &[u8], at: usize) -> bool {
    at + 1 < all.len() && matches!(all[at + 1], b'/' | b'*')
}

fn after_comment(all: &[u8], mut at: usize) -> usize {
    let end = all.len();
    if all[at + 1] == b'/' {
        while at < end && all[at] != b'\n' {
            at += 1;
        }
        return at;
    }
    let mut depth = 0;
    while at + 1 < end {
        match (all[at], all[at + 1]) {
            (b'/', b'*') => (depth, at) = (depth + 1, at + 2),
            (b'*', b'/') if depth == 1 => return at + 2,
            (b'*', b'/') => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    end
}

fn after_quote(all: &[u8], start: usize) -> Option<usize> {
    let quote = all[start];
    if quote == b'\'' && is_letter(*all.get(start + 1)?) {
        let end = after_word(all, start + 1);
        return Some(end + usize::from(all.get(end) == Some(&quote)));
    }
    let hashes = all[..start].iter().rev().take_while(|&&byte| byte == b'#').count();
    let is_raw = quote == b'"' && all[..start - hashes].ends_with(b"r");
    let closing = &all[start - if is_raw { hashes } else { 0 }..start];
    let (mut at, end) = (start + 1, all.len());
    while at < end {
        match all[at] {
            b'\\' if !is_raw => at += 2,
            byte if byte == quote && all[at + 1..].starts_with(closing) => {
                return Some(at + 1 + closing.len());
            }
            _ => at += 1,
        }
    }
    None
}

fn after_group(all: &[u8], mut at: usize) -> Option<usize> {
    let (mut depth, end) = (0, all.len());
    while at < end {
        match all[at] {
            b'(' | b'[' | b'{' => (depth, at) = (depth + 1, at + 1),
            b')' | b']' | b'}' if depth == 1 => return Some(at + 1),
            b')' | b']' | b'}' => (depth, at) = (depth - 1, at + 1),
            b'/' if is_comment(all, at) => at = after_comment(all, at),
            b'"' | b'\'' => at = after_quote(all, at)?,
            _ => at += 1,
        }
    }
    None
}
