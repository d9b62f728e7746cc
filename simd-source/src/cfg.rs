//! Conditional compilation.

use std::collections::HashSet;

use crate::lexer::{Class, Token, tokens};

/// The options that `#[cfg]` tests.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Configuration {
    /// Each as `rustc --print cfg` writes it.
    options: HashSet<String>,
    /// Whether those that rustc sets by itself are only guessed.
    is_guessed: bool,
}

impl Configuration {
    /// From what `rustc --print cfg` says.
    pub fn printed(lines: &str) -> Self {
        Self { options: lines.lines().map(str::to_owned).collect(), is_guessed: false }
    }

    pub(crate) fn guessed(options: impl IntoIterator<Item = String>) -> Self {
        let options = options.into_iter().map(|it| option(&tokens(&it, 0..it.len())));
        Self { options: options.collect(), is_guessed: true }
    }

    /// Whether a predicate holds, such as `all(unix, feature = "std")`.
    pub fn holds(&self, predicate: &str) -> bool {
        self.evaluate(predicate, &tokens(predicate, 0..predicate.len()))
    }

    /// As [`Configuration::holds`], with the predicate that confirms the answer if that is a guess.
    pub(crate) fn test(&self, predicate: &str) -> (bool, Option<String>) {
        let holds = self.holds(predicate);
        let predicate = predicate.trim_end().trim_end_matches(',');
        let premise = || if holds { predicate.into() } else { format!("not({predicate})") };
        (holds, self.is_guess(predicate).then(premise))
    }

    fn is_guess(&self, predicate: &str) -> bool {
        let is_builtin = |word: &str| {
            word.starts_with("target_")
                || matches!(word, "unix" | "windows" | "debug_assertions" | "panic" | "clippy")
        };
        predicate.contains('\\') || (self.is_guessed && crate::words(predicate).any(is_builtin))
    }

    fn evaluate(&self, text: &str, predicate: &[Token]) -> bool {
        match predicate {
            [rest @ .., last] if last.text == "," => self.evaluate(text, rest),
            [name, list] if list.class == Class::Group(b'(') => {
                let operands = tokens(text, list.inside());
                let mut results = split(&operands).map(|operand| self.evaluate(text, operand));
                match name.name() {
                    "all" => results.all(|holds| holds),
                    "any" => results.any(|holds| holds),
                    _ => !results.any(|holds| holds),
                }
            }
            [only] if only.text == "true" => true,
            _ => self.options.contains(&option(predicate)),
        }
    }
}

/// A name with any value, without spaces and raw forms.
fn option(parts: &[Token]) -> String {
    let text = String::from_iter(parts.iter().map(|it| it.text));
    let text = text.strip_prefix("r#").unwrap_or(&text);
    match text.split_once('=') {
        Some((name, value)) => format!("{name}={}", value.trim_matches(['r', '#'])),
        None => text.to_owned(),
    }
}

/// The parts between commas.
pub fn split<'l, 't>(list: &'l [Token<'t>]) -> impl Iterator<Item = &'l [Token<'t>]> {
    list.split(|it| it.text == ",").filter(|part| !part.is_empty())
}
