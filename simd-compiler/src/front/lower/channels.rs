//! Guesses at a number of channels that the source does not show. A guard confirms each.

use super::{Guessing, Lowering};
use crate::front::Length;
use crate::front::draft::{Input, intern};
use crate::front::tree::Expr;
use crate::ir::{Binary, Compare, Op, Value};

impl Lowering<'_, '_> {
    /// The guess at this multiple of the const parameter.
    pub(super) fn guessed(&self, multiple: Option<u64>) -> Option<u64> {
        multiple
            .filter(|_| self.version.guessing != Guessing::Nothing)?
            .checked_mul(self.version.unit as u64)
    }

    /// The length of an array, or the guess at it.
    pub(super) fn likely_length(&self, length: &Length) -> Option<u64> {
        let is_parameter = |name| self.function.const_parameter().is_some_and(|it| *it == name);
        match length {
            Length::Fixed(length) => Some(*length),
            Length::Named(name) => {
                let is_guessed =
                    self.version.guessing == Guessing::Counts || is_parameter(name.to_string());
                self.guessed(is_guessed.then_some(1))
            }
            _ => None,
        }
    }

    /// Likewise, the size of a chunk.
    pub(super) fn likely_size(&self, size: &Expr) -> Option<u64> {
        let unknown = (self.version.guessing == Guessing::Counts).then_some(1);
        self.function.constant(size).or(self.guessed(self.function.multiple(size).or(unknown)))
    }

    /// The guess at an invariant count, which a guard confirms.
    pub(super) fn channels(&mut self, count: Value) -> Option<u64> {
        if self.version.guessing != Guessing::Counts || !self.draft.is_invariant(count) {
            return None;
        }
        // The slices of a `zip` are likely to be as long as the one whose length is known.
        let is_least = |value| matches!(self.draft.graph[value].op, Op::Binary(Binary::Min, ..));
        let lengths = self.draft.beneath([count], |value| !is_least(value));
        let known = lengths.into_iter().filter_map(|value| self.draft.graph.constant(value)).min();
        let guess = known.unwrap_or(self.version.unit as u64);
        if let (None, Some(input @ Input::Read(_))) = (known, self.draft.input_of(count)) {
            // It may be a stride as well.
            intern(&mut self.version.units, input);
        }
        let guessed = self.draft.size(guess);
        let agrees = self.draft.graph.compare(Compare::Eq, count, guessed);
        self.guard(agrees);
        Some(guess)
    }
}
