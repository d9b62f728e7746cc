//! Chains in which an item of a leaf gives several items: `flat_map`, `flatten` and `cycle`.
//!
//! An iteration takes a *period* of items, for which each `flat_map` takes a whole number of its own.

use super::chain::{Adapter, Source, Terminal};
use super::limits::MAX_UNROLLED;
use super::refusal::{Reason, Refusable, refusal};
use super::site::expected_items;
use super::tree::{Expr, Function, Kind, MethodCall};
use super::{Length, Type, Types};

/// The type of what a call of `flat_map` or `flatten` takes apart.
pub(super) fn flattened_type<'y>(call: &Expr, types: &'y Types) -> Option<&'y Type> {
    let call = call.method()?;
    match types[call.arguments.first().unwrap_or(&call.receiver).ty] {
        Type::Function(_, made) | Type::Iterator(made) | Type::Elements(made) => Some(&types[made]),
        _ => None,
    }
}

impl<'a> Function<'a> {
    /// How many items a `flat_map` or `flatten` seems to make of each. Lowering checks that.
    pub fn flattened_length(&self, call: &Expr) -> Option<u64> {
        let length = match flattened_type(call, &self.types)? {
            &Type::Sequence(_, Length::Fixed(length) | Length::Piece(Some(length))) => length,
            _ => {
                let id = self.callable_named(call.method()?.arguments.first()?)?;
                let made = self.result_of(self.callables[id.0].body.tail.as_deref()?);
                expected_items(&Source::read(made, &self.types).ok()?, self)?
            }
        };
        (1..=MAX_UNROLLED).contains(&length).then_some(length)
    }

    /// The expression that gives the value of a block, or of any other expression.
    fn result_of<'t>(&self, expr: &'t Expr<'a>) -> &'t Expr<'a> {
        match &expr.kind {
            Kind::Block(block) => block.tail.as_deref().map_or(expr, |tail| self.result_of(tail)),
            _ => expr,
        }
    }

    /// The length of a sub-slice with constant bounds.
    pub(super) fn sliced_length(&self, slice: &Expr) -> Option<u64> {
        match &slice.kind {
            Kind::Borrow(inner) => self.sliced_length(inner),
            Kind::Index(_, range) => {
                let Kind::Range { start, end: Some(end), is_inclusive } = &range.kind else {
                    return None;
                };
                let start = start.as_ref().map_or(Some(0), |start| self.constant(start))?;
                self.constant(end)?.checked_add((*is_inclusive).into())?.checked_sub(start)
            }
            _ => None,
        }
    }
}

impl Source<'_, '_> {
    pub fn flattens(&self) -> bool {
        self.any(&|part| matches!(part, Self::Adapted { adapter: Adapter::FlatMap(_), .. }))
    }

    pub fn cycles(&self) -> bool {
        self.any(&|part| matches!(part, Self::Adapted { adapter: Adapter::Cycle, .. }))
    }

    /// How many items an iteration takes.
    pub fn period(&self, function: &Function) -> u64 {
        match self {
            Self::Zip(left, right, _) => {
                let (left, right) = (left.period(function), right.period(function));
                let mut multiples = (1..=right.min(MAX_UNROLLED)).map(|it| left.saturating_mul(it));
                multiples.find(|multiple| multiple % right == 0).unwrap_or(u64::MAX)
            }
            Self::Adapted { inner, adapter: Adapter::FlatMap(_), call } => inner
                .period(function)
                .saturating_mul(function.flattened_length(call).unwrap_or(u64::MAX)),
            Self::Adapted { inner, .. } => inner.period(function),
            _ => 1,
        }
    }

    /// Refuses an adapter of this source that would part a period, or that no leaf could follow.
    pub(super) fn allow_after_repeats(&self, adapter: Adapter, call: &MethodCall) -> Refusable<()> {
        let name = &call.syntax.method;
        let earlier = match adapter {
            Adapter::Cycle if !self.is_whole_slice() => {
                return Err(refusal(name, Reason::UnknownCycle));
            }
            Adapter::FlatMap(_) => return self.require_positions(name),
            Adapter::Skip(_) | Adapter::StepBy(_) | Adapter::Rev if self.flattens() => "flat_map",
            Adapter::StepBy(_) | Adapter::Rev if self.cycles() => "cycle",
            _ => return Ok(()),
        };
        Err(refusal(name, Reason::AfterRepeats(call.name.clone(), earlier)))
    }

    fn is_whole_slice(&self) -> bool {
        match self {
            Self::Adapted { inner, adapter: Adapter::Copied, .. } => inner.is_whole_slice(),
            _ => matches!(self, Self::Elements { .. } | Self::Bytes { .. }),
        }
    }

    /// Refuses a period that is too long or not known, and a terminal that takes its items from the leaves.
    pub(super) fn check_repeats(
        &self,
        function: &Function,
        terminal: Option<Terminal>,
        head: &proc_macro2::TokenStream,
    ) -> Refusable<()> {
        if self.period(function) > MAX_UNROLLED {
            return Err(refusal(head, Reason::UnknownFlattening));
        }
        let earlier = self.flattens().then_some("flat_map").or(self.cycles().then_some("cycle"));
        if let Some(earlier) = earlier.filter(|_| self.scans()) {
            return Err(refusal(head, Reason::AfterRepeats("scan".into(), earlier)));
        }
        match (terminal, earlier.or(self.scans().then_some("scan"))) {
            (Some(Terminal::Reduce(_) | Terminal::Extreme { .. }), Some(earlier)) => {
                Err(refusal(head, Reason::AfterRepeats(head.to_string(), earlier)))
            }
            _ => Ok(()),
        }
    }
}
