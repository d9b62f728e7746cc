//! The places in a function where something iterates.

use proc_macro2::TokenStream;
use quote::ToTokens;

use super::chain::{self, Adapter, Pieces, Source, Terminal};
use super::refusal::{Reason, Refusable, refusal};
use super::tree::{Expr, Function, Kind, Syntax};
use super::{Length, Type};

/// A loop, or the call that consumes a chain.
pub struct Site<'t, 'a> {
    pub expr: &'t Expr<'a>,
    /// A `while` loop has none, nor has `retain`.
    pub source: Option<Source<'t, 'a>>,
    pub terminal: Option<Terminal<'t, 'a>>,
}

/// The keyword or the method name that stands for a site in messages.
pub fn head(expr: &Expr) -> TokenStream {
    match expr.syntax {
        Syntax::Expr(syn::Expr::ForLoop(each)) => each.for_token.to_token_stream(),
        Syntax::Expr(syn::Expr::While(repeat)) => repeat.while_token.to_token_stream(),
        Syntax::Expr(syn::Expr::Loop(repeat)) => repeat.loop_token.to_token_stream(),
        Syntax::Expr(syn::Expr::MethodCall(call)) => call.method.to_token_stream(),
        _ => expr.to_token_stream(),
    }
}

pub fn is_site(expr: &Expr, function: &Function) -> bool {
    !expr.is_left_alone && iterates(expr, function)
}

/// Whether an iteration of this loop runs one that the user keeps scalar.
pub fn holds_scalar_loop(expr: &Expr, function: &Function) -> bool {
    let parts = function.reached(expr);
    let is_macro =
        |part: &Expr| matches!(part.syntax, Syntax::Other(_) | Syntax::Expr(syn::Expr::Macro(_)));
    let is_in_macro = |inner: &Expr| {
        parts.iter().any(|part| is_macro(part) && part.extent.contains(&inner.extent.start))
    };
    // Within the loop's own text, it may also come from a macro that the function defines.
    let is_marked = super::identifiers(expr.to_token_stream()).iter().any(|name| name == "scalar");
    let is_kept = |part: &Expr| {
        !is_in_macro(part) && (is_marked || !expr.extent.contains(&part.extent.start))
    };
    parts.iter().any(|part| part.is_left_alone && iterates(part, function) && is_kept(part))
}

fn iterates(expr: &Expr, function: &Function) -> bool {
    let consumes = |call: &super::tree::MethodCall| {
        let is_adapted =
            || call.receiver.method().is_some_and(|inner| chain::is_other_iterator(&inner.name));
        Terminal::of(expr, &function.types).is_some()
            || (chain::is_other_terminal(&call.name)
                && chain::is_iterator(&call.receiver, &function.types))
            || (Terminal::named(expr).is_some() && is_adapted())
    };
    matches!(expr.kind, Kind::For(..) | Kind::While(..)) || expr.method().is_some_and(consumes)
}

impl<'t, 'a> Site<'t, 'a> {
    pub fn read(expr: &'t Expr<'a>, function: &Function) -> Refusable<Self> {
        let (terminal, chain) = match (&expr.kind, Terminal::named(expr)) {
            (Kind::While(..), _) => return Ok(Self { expr, source: None, terminal: None }),
            (_, Some((terminal @ Terminal::Retain(_), _))) => {
                return Ok(Self { expr, source: None, terminal: Some(terminal) });
            }
            (Kind::For(_, source, _), _) => (None, &**source),
            (_, Some((terminal, chain))) => (Some(terminal), chain),
            _ => {
                return Err(refusal(&head(expr), Reason::UnknownTerminal(head(expr).to_string())));
            }
        };
        let source = match terminal {
            Some(_) => Source::consumed(chain, expr, &function.types)?,
            None => Source::resumed(chain, &function.types)?,
        };
        let is_borrowed = |part: &&Expr| {
            matches!((&part.kind, &function.types[part.ty]), (Kind::Borrow(_), Type::Iterator(_)))
        };
        // The borrow decides whether `zip` makes one more item on its left.
        if source.may_overrun(function)
            && let Some(borrowed) = function.reached(chain).into_iter().find(is_borrowed)
        {
            return Err(refusal(borrowed, Reason::BorrowedIterator));
        }
        source.check_repeats(function, terminal, &head(expr))?;
        Ok(Self { expr, source: Some(source), terminal })
    }

    /// The most iterations that it runs, where the source shows that.
    pub fn expected_trips(&self, function: &Function) -> Option<u64> {
        Some(expected_items(self.source.as_ref()?, function)? / self.period(function))
    }

    /// How many items each iteration takes.
    pub fn period(&self, function: &Function) -> u64 {
        self.source.as_ref().map_or(1, |source| source.period(function))
    }

    /// Whether a constant bounds its iterations, be it one whose value only rustc knows.
    pub fn has_constant_trips(&self, function: &Function) -> bool {
        let is_bounded = |part: &Source| match part {
            Source::Counter(Expr { kind: Kind::Range { end: Some(end), .. }, .. }) => {
                function.looks_constant(end)
            }
            Source::Elements { sequence, .. } => {
                matches!(
                    function.types[sequence.ty],
                    Type::Sequence(_, Length::Piece(_) | Length::Named(_))
                )
            }
            _ => false,
        };
        self.source.as_ref().is_some_and(|source| source.any(&is_bounded))
    }
}

pub(super) fn expected_items(source: &Source, function: &Function) -> Option<u64> {
    let length = |sequence: &Expr| match function.types[sequence.ty] {
        Type::Sequence(_, Length::Fixed(length) | Length::Piece(Some(length))) => Some(length),
        _ => function.sliced_length(sequence),
    };
    match source {
        Source::Counter(Expr { kind: Kind::Range { start, end, is_inclusive }, .. }) => {
            let end = end.as_ref()?;
            let measured = end.method().filter(|call| call.name == "len");
            let end = measured.map_or_else(|| function.constant(end), |it| length(&it.receiver))?;
            let span = end.saturating_sub(function.constant(start.as_ref()?)?);
            Some(span.saturating_add((*is_inclusive).into()))
        }
        Source::Elements { sequence, .. } => length(sequence),
        Source::Pieces { kind, sequence, size, .. } => {
            let (length, size) = (length(sequence)?, function.constant(size).filter(|&it| it > 0)?);
            Some(match kind {
                Pieces::Windows => length.saturating_sub(size - 1),
                Pieces::Chunks { is_exact: true, .. } => length / size,
                Pieces::Chunks { .. } => length.div_ceil(size),
            })
        }
        Source::Repeat(call) => function.constant(call.children().get(2)?),
        Source::Zip(left, right, _) => {
            [left, right].into_iter().filter_map(|side| expected_items(side, function)).min()
        }
        Source::Adapted { adapter: Adapter::Take(count), .. } => function.constant(count),
        Source::Adapted { inner, adapter: Adapter::StepBy(step), .. } => {
            let step = function.constant(step).filter(|&step| step > 0)?;
            Some(expected_items(inner, function)?.div_ceil(step))
        }
        Source::Adapted { adapter: Adapter::Skip(_) | Adapter::Cycle, .. } => None,
        Source::Adapted { inner, adapter: Adapter::FlatMap(_), call } => {
            expected_items(inner, function)?.checked_mul(function.flattened_length(call)?)
        }
        Source::Adapted { inner, .. } => expected_items(inner, function),
        _ => None,
    }
}
