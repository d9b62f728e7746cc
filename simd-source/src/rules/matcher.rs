//! The left side of a rule, and what it captures of a call.

use std::collections::HashMap;

use super::Unsure;
use super::fragments::Specifier;
use super::trees::{MAX_NESTING, trees};
use crate::lexer::{Class, Token};

pub struct Matcher(Vec<Part>);

enum Part {
    Token(String),
    Group(Class, Matcher),
    Fragment(String, Specifier),
    Repeated(Matcher, Repetition),
}

/// What follows a `$(…)`.
pub struct Repetition {
    pub separator: Option<String>,
    least: usize,
    most: usize,
}

/// A name, and the round of each repetition around it.
type Key<'m> = (&'m str, Vec<usize>);

pub enum Capture {
    Text(String),
    Rounds(usize),
}

pub struct Captures<'m>(HashMap<Key<'m>, Capture>);

#[derive(Default)]
struct Attempt<'m> {
    found: Vec<(Key<'m>, Capture)>,
    rounds: Vec<usize>,
    /// A round has taken only plain tokens, which rustc also offers to what follows the repetition.
    is_greedy: bool,
}

impl Repetition {
    /// With the trees that follow it.
    pub fn parse<'a, 't>(all: &'a [Token<'t>]) -> Option<(Self, &'a [Token<'t>])> {
        let bounds = |at: usize| match all.get(at)?.text {
            "*" => Some((at, 0, usize::MAX)),
            "+" => Some((at, 1, usize::MAX)),
            "?" => Some((at, 0, 1)),
            _ => None,
        };
        let (at, least, most) = bounds(0).or_else(|| bounds(1))?;
        let separator = all[..at].first().map(|it| it.text.to_owned());
        Some((Self { separator, least, most }, &all[at + 1..]))
    }
}

impl Matcher {
    pub fn parse(text: &str, depth: usize) -> Option<Self> {
        let (all, mut parts) = (trees(text), Vec::new());
        let within =
            |it: &Token| Self::parse(it.group().filter(|_| depth < MAX_NESTING)?, depth + 1);
        let mut rest = &all[..];
        while let [first, after @ ..] = rest {
            let part;
            (part, rest) = match (first.text, after) {
                ("$", [name, _, specifier, after @ ..]) if name.class == Class::Word => (
                    Part::Fragment(name.name().to_owned(), Specifier::named(specifier.text)),
                    after,
                ),
                ("$", [group, after @ ..]) => {
                    let (repetition, after) = Repetition::parse(after)?;
                    (Part::Repeated(within(group)?, repetition), after)
                }
                _ if first.group().is_some() => (Part::Group(first.class, within(first)?), after),
                (text, _) => (Part::Token(text.to_owned()), after),
            };
            parts.push(part);
        }
        Some(Self(parts))
    }

    /// `None` if rustc goes on to the next rule.
    pub(super) fn captures(
        &self,
        text: &str,
        all: &[Token],
    ) -> Result<Option<Captures<'_>>, Unsure> {
        let mut attempt = Attempt::default();
        match attempt.sequence(self, text, all)? {
            Some(taken) if taken == all.len() => {
                Ok(Some(Captures(attempt.found.into_iter().collect())))
            }
            _ if attempt.is_greedy => Err(Unsure),
            _ => Ok(None),
        }
    }

    fn names(&self) -> Vec<&str> {
        let names = self.0.iter().flat_map(|part| match part {
            Part::Token(_) => Vec::new(),
            Part::Fragment(name, _) => vec![name.as_str()],
            Part::Group(_, within) | Part::Repeated(within, _) => within.names(),
        });
        names.collect()
    }
}

/// How many trees a matcher takes, if it fits.
type Taken = Result<Option<usize>, Unsure>;

impl<'m> Attempt<'m> {
    fn sequence(&mut self, matcher: &'m Matcher, text: &str, all: &[Token]) -> Taken {
        let mut at = 0;
        for part in &matcher.0 {
            let Some(taken) = self.part(part, text, &all[at..])? else { return Ok(None) };
            at += taken;
        }
        Ok(Some(at))
    }

    fn part(&mut self, part: &'m Part, text: &str, all: &[Token]) -> Taken {
        match part {
            Part::Token(expected) => Ok(all.first().filter(|it| it.text == expected).map(|_| 1)),
            Part::Group(class, matcher) => {
                let group = all.first().filter(|it| it.class == *class).and_then(Token::group);
                let Some(text) = group else { return Ok(None) };
                let within = trees(text);
                Ok((self.sequence(matcher, text, &within)? == Some(within.len())).then_some(1))
            }
            Part::Fragment(name, specifier) => {
                let Some(taken) = specifier.length(text, all)? else { return Ok(None) };
                let own = &all[..taken];
                let text = own.last().map_or("", |last| &text[own[0].bytes.start..last.bytes.end]);
                let capture = Capture::Text(specifier.wrapped(text, own));
                self.found.push(((name, self.rounds.clone()), capture));
                Ok(Some(taken))
            }
            Part::Repeated(matcher, repetition) => self.repeated(matcher, repetition, text, all),
        }
    }

    fn repeated(
        &mut self,
        matcher: &'m Matcher,
        how: &Repetition,
        text: &str,
        all: &[Token],
    ) -> Taken {
        let (mut at, mut round) = (0, 0);
        while round < how.most {
            let start = match (&how.separator, all.get(at)) {
                (Some(separator), Some(next)) if round > 0 && next.text == separator => at + 1,
                (Some(_), _) if round > 0 => break,
                _ => at,
            };
            let known = self.found.len();
            self.rounds.push(round);
            let taken = self.sequence(matcher, text, &all[start..])?;
            self.rounds.pop();
            let Some(taken) = taken.filter(|taken| start + taken > at) else {
                self.found.truncate(known);
                break;
            };
            self.is_greedy |=
                !self.found[known..].iter().any(|it| matches!(it.1, Capture::Text(_)));
            (at, round) = (start + taken, round + 1);
        }
        let count = |name| ((name, self.rounds.clone()), Capture::Rounds(round));
        self.found.extend(matcher.names().into_iter().map(count));
        Ok((round >= how.least).then_some(at))
    }
}

impl Captures<'_> {
    /// What a name stands for in these rounds. One that repeats less deeply is the same in all of the
    /// inner ones.
    pub fn get<'c>(&'c self, name: &'c str, rounds: &[usize]) -> Option<&'c Capture> {
        let all: &HashMap<Key<'c>, Capture> = &self.0;
        let mut found = (0..=rounds.len()).map(|depth| all.get(&(name, rounds[..depth].to_vec())));
        let last = found.next_back()?;
        last.or_else(|| found.flatten().find(|it| matches!(it, Capture::Text(_))))
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0
            .values()
            .filter_map(|it| if let Capture::Text(text) = it { Some(&**text) } else { None })
    }
}
