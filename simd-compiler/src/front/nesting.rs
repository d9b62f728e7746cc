//! Which loops lie within which, through the closures and the nested functions that they call.

use std::collections::HashSet;

use super::Type;
use super::items::Meaning;
use super::site::is_site;
use super::tree::{Callable, CallableId, CallableKind, Expr, Function, Kind, Syntax};

/// The loops next to one, with no other between.
pub struct Neighbours<'t, 'a> {
    /// Those that make its operands, and so run once.
    pub before: Vec<&'t Expr<'a>>,
    /// Those that run in each iteration.
    pub within: Vec<&'t Expr<'a>>,
}

pub fn outermost<'t, 'a>(function: &'t Function<'a>) -> Vec<&'t Expr<'a>> {
    sites(function, function.callables[0].body.children())
}

pub fn neighbours<'t, 'a>(function: &'t Function<'a>, site: &'t Expr<'a>) -> Neighbours<'t, 'a> {
    let (mut pending, mut repeated) = match &site.kind {
        Kind::For(_, source, body) => (vec![&**source], body.children()),
        Kind::While(..) => (Vec::new(), site.children()),
        _ => (site.children(), Vec::new()),
    };
    let mut before = Vec::new();
    while let Some(expr) = pending.pop() {
        match expr.kind {
            _ if is_site(expr, function) => before.push(expr),
            Kind::Callable(_) | Kind::Variable(_) => repeated.push(expr),
            _ => pending.extend(expr.children()),
        }
    }
    Neighbours { before, within: sites(function, repeated) }
}

/// The crate's functions that a loop calls, and that hold loops of their own.
pub fn helpers_with_loops<'t, 'a>(
    function: &'t Function<'a>,
    site: &'t Expr<'a>,
) -> Vec<&'t Callable<'a>> {
    let meanings =
        function.reached(site).into_iter().filter_map(|it| function.meanings.get(&it.extent.start));
    let helpers = meanings.flat_map(Meaning::callees).map(|it| &*function.callables[it.id.0]);
    let is_loop = |part: &Expr| is_site(part, function);
    helpers
        .filter(|it| {
            it.body.children().into_iter().any(|part| function.any_reached(part, &is_loop))
        })
        .collect()
}

fn sites<'t, 'a>(function: &'t Function<'a>, mut pending: Vec<&'t Expr<'a>>) -> Vec<&'t Expr<'a>> {
    let (mut found, mut entered) = (Vec::new(), HashSet::from([CallableId(0)]));
    while let Some(expr) = pending.pop() {
        let mut called = None;
        match expr.kind {
            _ if is_site(expr, function) => found.push(expr),
            _ if is_named_closure(function, expr) => {}
            Kind::Callable(id) => called = Some(id),
            Kind::Variable(id) => called = function.variables[id.0].closure,
            _ => pending.extend(expr.children()),
        }
        let callable = called.filter(|&id| entered.insert(id)).map(|id| &function.callables[id.0]);
        if let Some(ours) = callable.filter(|it| !matches!(it.kind, CallableKind::Lanewise(_))) {
            pending.extend(ours.body.children());
        }
    }
    found
}

/// The closures that are written as arguments of rayon's methods. Those take closures of any kind.
pub fn parallel_closures(function: &Function) -> Vec<CallableId> {
    let bodies = function.callables[0].body.children().into_iter();
    let calls = bodies.flat_map(|expr| function.reached(expr)).filter_map(Expr::method);
    let parallel =
        calls.filter(|call| matches!(function.types[call.receiver.ty], Type::Parallel(_)));
    let closure = |argument: &Expr| match (&argument.kind, argument.syntax) {
        (&Kind::Callable(id), Syntax::Expr(syn::Expr::Closure(_))) => Some(id),
        _ => None,
    };
    parallel.flat_map(|call| &call.arguments).filter_map(closure).collect()
}

/// Such a closure counts where it is used.
fn is_named_closure(function: &Function, expr: &Expr) -> bool {
    matches!((&expr.kind, expr.syntax), (&Kind::Callable(id), Syntax::Expr(syn::Expr::Closure(_)))
        if function.variables.iter().any(|variable| variable.closure == Some(id)))
}
