//! The loops that pass through if they have no kernel and another loop has, as outer loops and calls do.

use super::chain::{Terminal, is_adapter};
use super::limits::MAX_UNROLLED;
use super::nesting::helpers_with_loops;
use super::site::{Site, is_site};
use super::tree::{Expr, Function, Kind};
use super::{Length, Type};

/// Methods that take as long as a slice is.
const OVER_WHOLE_SLICES: [&str; 6] =
    ["clone_from_slice", "copy_from_slice", "copy_within", "extend_from_slice", "fill", "to_vec"];

pub fn may_pass<'t, 'a>(function: &'t Function<'a>, site: &'t Expr<'a>) -> bool {
    matches!(Terminal::named(site), Some((Terminal::Retain(_), _)))
        || ends_foreign_chain(function, site)
        || collects_no_numbers(function, site)
        || calls_long_loop(function, site)
}

/// Whether each iteration calls something that runs a loop of no constant count: a helper, `vec!`, or a
/// method that goes over a whole slice.
fn calls_long_loop<'t, 'a>(function: &'t Function<'a>, site: &'t Expr<'a>) -> bool {
    let is_long = |expr: &Expr| match (&expr.kind, expr.method()) {
        (Kind::VecMacro { length, .. }, _) => length.is_some(),
        (_, Some(call)) if OVER_WHOLE_SLICES.contains(&call.name.as_str()) => {
            let mut slices = call.arguments.iter().chain([&call.receiver]);
            matches!(function.types[call.receiver.ty], Type::Sequence(..))
                && !slices.any(|it| function.is_short(it))
        }
        _ => false,
    };
    let is_long_loop = |expr: &Expr| {
        is_site(expr, function)
            && Site::read(expr, function).is_ok_and(|it| {
                it.expected_trips(function).is_none_or(|trips| trips > MAX_UNROLLED)
            })
    };
    let mut helpers = helpers_with_loops(function, site).into_iter();
    let repeated = match &site.kind {
        Kind::For(_, _, body) => body.children(),
        Kind::While(..) => site.children(),
        _ => {
            let parts = function.reached(site).into_iter();
            parts.filter(|it| function.callable_named(it).is_some()).collect()
        }
    };
    repeated.into_iter().any(|part| function.any_reached(part, &is_long))
        || helpers.any(|it| {
            it.body.children().into_iter().any(|it| function.any_reached(it, &is_long_loop))
        })
}

/// Whether it is a method of an iterator that a function has made.
fn ends_foreign_chain(function: &Function, site: &Expr) -> bool {
    let mut root = Terminal::named(site).map(|it| it.1);
    while let Some(call) = root.and_then(Expr::method).filter(|it| is_adapter(&it.name)) {
        root = Some(&call.receiver);
    }
    root.is_some_and(|root| {
        let callee = if let Kind::Call(callee, _) = &root.kind { callee } else { root };
        matches!(function.types[root.ty], Type::Iterator(_))
            && function.meanings.contains_key(&callee.extent.start)
    })
}

/// Whether it is a `collect` into a map or a set, or of slices or strings.
fn collects_no_numbers(function: &Function, site: &Expr) -> bool {
    let types = &function.types;
    matches!(Terminal::named(site), Some((Terminal::Collect, _)))
        && match &types[site.ty] {
            &Type::Sequence(item, _) => {
                matches!(types[item], Type::Sequence(_, Length::Dynamic) | Type::Text)
            }
            other => matches!(other, Type::Unknown(_)),
        }
}

impl Function<'_> {
    /// Whether it is a sequence of a constant length that would unroll.
    fn is_short(&self, sequence: &Expr) -> bool {
        match self.types[sequence.ty] {
            Type::Sequence(_, Length::Fixed(length) | Length::Piece(Some(length))) => Some(length),
            _ => self.sliced_length(sequence),
        }
        .is_some_and(|length| length <= MAX_UNROLLED)
    }
}
