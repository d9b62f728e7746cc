//! What evaluating an expression may do beside giving its value, as far as its syntax shows.

use super::items::Meaning;
use super::library::Item;
use super::named::last_name;
use super::tree::{CallableId, CallableKind, Expr, Function, Kind, Operator};
use super::{Type, Types};

/// Methods that the macro knows, and that write through their receiver.
const WRITING: &str = "clone_from_slice copy_from_slice copy_within fill next reverse rotate_left \
    rotate_right sort sort_unstable swap swap_with_slice";

/// Parts of the names of those that may panic.
const PANICKING: [&str; 12] = [
    "isqrt",
    "next_multiple_of",
    "chunks",
    "clamp",
    "div",
    "expect",
    "ilog",
    "rem",
    "split_at",
    "step_by",
    "unwrap",
    "windows",
];

impl Function<'_> {
    /// Whether evaluating or calling `expr` may assign to something.
    pub fn may_write(&self, expr: &Expr) -> bool {
        self.any_reached(expr, &|part| writes(part, &self.types))
    }

    /// Whether evaluating or calling `expr` may assign to something or panic. Overflow does not count.
    pub fn may_have_effects(&self, expr: &Expr) -> bool {
        self.any_reached(expr, &|part| writes(part, &self.types) || may_panic(part))
    }

    /// Whether it may matter which of a place and a value is evaluated first. The borrow checker
    /// lets one change what the other reads only through a variable that both name.
    pub fn may_interfere(&self, place: &Expr, value: &Expr) -> bool {
        let is_indirect = |part: &Expr| match &part.kind {
            Kind::Index(_, index) => self.any_reached(index, &|it| {
                !matches!(
                    it.kind,
                    Kind::Variable(_) | Kind::Literal(_) | Kind::Binary(..) | Kind::Cast(..)
                )
            }),
            kind => matches!(kind, Kind::Method(_) | Kind::Call(..)) || writes(part, &self.types),
        };
        let is_indirect = self.any_reached(place, &is_indirect);
        self.any_reached(place, &|part| {
            let Kind::Variable(id) = part.kind else { return false };
            (is_indirect || self.variables[id.0].is_mutable)
                && self.any_reached(
                    value,
                    &|it| matches!(it.kind, Kind::Variable(other) if other == id),
                )
        })
    }

    /// Whether it is a closure that owns its captures, so that it cannot be made or passed twice.
    pub fn owns_captures(&self, expr: &Expr) -> bool {
        let kind = self.callable_named(expr).map(|id| self.callables[id.0].kind);
        kind == Some(CallableKind::Closure { moves: true })
    }

    /// Whether `test` holds for a part of `expr`, or of a closure or function that it names.
    pub fn any_reached(&self, expr: &Expr, test: &dyn Fn(&Expr) -> bool) -> bool {
        self.reached(expr).into_iter().any(test)
    }
}

impl<'a> Function<'a> {
    /// The parts of `expr`, and of the closures and functions that it names.
    pub fn reached<'t>(&'t self, expr: &'t Expr<'a>) -> Vec<&'t Expr<'a>> {
        let (mut parts, mut visited, mut next) = (vec![expr], Vec::<CallableId>::new(), 0);
        while let Some(&part) = parts.get(next) {
            next += 1;
            parts.extend(part.children());
            let callees =
                self.meanings.get(&part.extent.start).into_iter().flat_map(Meaning::callees);
            for id in self.callable_named(part).into_iter().chain(callees.map(|it| it.id)) {
                if !visited.contains(&id) {
                    visited.push(id);
                    parts.extend(self.callables[id.0].body.children());
                }
            }
        }
        parts
    }

    /// The closure or function that `expr` is or names.
    pub fn callable_named(&self, expr: &Expr) -> Option<CallableId> {
        match expr.kind {
            Kind::Callable(id) => Some(id),
            Kind::Variable(id) => self.variables[id.0].closure,
            _ => None,
        }
    }
}

fn writes(expr: &Expr, types: &Types) -> bool {
    let is_lane = expr.method().is_some_and(|call| {
        matches!(types[call.receiver.ty], Type::Scalar(_) | Type::Candidate(_))
    });
    match &expr.kind {
        Kind::Assign(..) | Kind::Format(_) | Kind::Unsupported(..) => true,
        Kind::Method(call) => {
            (WRITING.split(' ').any(|name| name == call.name) && !is_lane)
                || call.name.ends_with("_assign")
                || call.name.starts_with("write")
                || call.name.starts_with("make_")
        }
        Kind::Path(path) => {
            matches!(
                Item::at(path),
                Some(Item::Swap | Item::Replace | Item::Take | Item::Pointer(_))
            ) || last_name(path).ends_with("_assign")
        }
        _ => false,
    }
}

fn may_panic(expr: &Expr) -> bool {
    let is_partial = |name: &str| PANICKING.iter().any(|part| name.contains(part));
    match &expr.kind {
        Kind::Index(..) | Kind::Assert(..) | Kind::Panic(_) => true,
        Kind::Binary(Operator::Div | Operator::Rem, _, divisor) => {
            !matches!(divisor.kind, Kind::Literal(_))
        }
        Kind::Method(call) => is_partial(&call.name),
        Kind::Path(path) => is_partial(&last_name(path)),
        _ => false,
    }
}
