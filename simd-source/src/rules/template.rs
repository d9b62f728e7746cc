//! The right side of a rule.

use super::matcher::{Capture, Captures, Repetition};
use super::trees::{MAX_NESTING, trees};
use crate::lexer::{Class, Token};

#[derive(Default)]
pub struct Template(Vec<Piece>);

enum Piece {
    Text(String),
    Fragment(String),
    Repeated(Template, Option<String>),
}

impl Template {
    pub fn parse(text: &str, depth: usize) -> Option<Self> {
        let (all, mut pieces, mut copied) = (trees(text), Vec::new(), 0);
        let within =
            |it: &Token| Self::parse(it.group().filter(|_| depth < MAX_NESTING)?, depth + 1);
        let mut rest = &all[..];
        while let [first, after @ ..] = rest {
            let mut copy = |end| pieces.push(Piece::Text(text[copied..end].to_owned()));
            if first.text == "$" {
                copy(first.bytes.start);
                let (next, after) = after.split_first()?;
                let piece;
                (piece, rest) = match next.class {
                    _ if next.text == "crate" => (Piece::Text("crate".to_owned()), after),
                    Class::Word => (Piece::Fragment(next.name().to_owned()), after),
                    _ => {
                        let (repetition, after) = Repetition::parse(after)?;
                        (Piece::Repeated(within(next)?, repetition.separator), after)
                    }
                };
                pieces.push(piece);
                copied = all[all.len() - rest.len() - 1].bytes.end;
                continue;
            }
            if first.group().is_some_and(|inside| inside.contains('$')) {
                copy(first.inside().start);
                pieces.extend(within(first)?.0);
                copied = first.inside().end;
            }
            rest = after;
        }
        pieces.push(Piece::Text(text[copied..].to_owned()));
        Some(Self(pieces))
    }

    /// `None` if that takes more than `room` bytes.
    pub fn fill(&self, captures: &Captures, room: usize) -> Option<String> {
        let mut writer = Writer { captures, room, rounds: Vec::new(), text: String::new() };
        writer.write(self).map(|()| writer.text)
    }

    /// How often it repeats, within these rounds of the repetitions around it.
    fn count(&self, captures: &Captures, rounds: &[usize]) -> Option<usize> {
        self.0.iter().find_map(|piece| match piece {
            Piece::Text(_) => None,
            Piece::Fragment(name) => match captures.get(name, rounds)? {
                Capture::Text(_) => None,
                &Capture::Rounds(count) => Some(count),
            },
            Piece::Repeated(within, _) => within.count(captures, rounds),
        })
    }
}

struct Writer<'w> {
    captures: &'w Captures<'w>,
    room: usize,
    rounds: Vec<usize>,
    text: String,
}

impl Writer<'_> {
    fn write(&mut self, template: &Template) -> Option<()> {
        for piece in &template.0 {
            match piece {
                Piece::Text(text) => self.push(text)?,
                Piece::Fragment(name) => match self.captures.get(name, &self.rounds)? {
                    Capture::Text(text) => self.push(text)?,
                    Capture::Rounds(_) => return None,
                },
                Piece::Repeated(within, separator) => {
                    for round in 0..within.count(self.captures, &self.rounds)? {
                        self.push(separator.as_deref().filter(|_| round > 0).unwrap_or_default())?;
                        self.rounds.push(round);
                        self.write(within)?;
                        self.rounds.pop();
                    }
                }
            }
        }
        Some(())
    }

    /// Two tokens that would read as one are kept apart.
    fn push(&mut self, next: &str) -> Option<()> {
        let is_visible = |c: &char| !c.is_control() || c.is_whitespace();
        let ends = self.text.chars().rfind(is_visible).zip(next.chars().find(is_visible));
        let is_word = |c: char| c.is_alphanumeric() || "_'\"#".contains(c);
        let is_mark = |c: char| "!%&*+-./:<=>^|".contains(c);
        let would_join = |(a, b): (char, char)| {
            (is_word(a) && is_word(b)) || (is_mark(a) && is_mark(b)) || (a.is_numeric() && b == '.')
        };
        self.text.extend(ends.is_some_and(would_join).then_some(' '));
        self.text.push_str(next);
        // Each piece counts, so that repetitions of nothing end too.
        self.room = self.room.checked_sub(next.len() + 1)?;
        Some(())
    }
}
