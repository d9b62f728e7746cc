//! The errors for types that no lane holds, or that nothing shows.

use quote::ToTokens;

use super::refusal::{Callee, Reason, Refusal, Subject, TypeProblem, refusal};
use super::tree::{Expr, Function, Kind};
use super::{Hints, Type, TypeId};

/// The expression's source, short enough for a message.
pub fn quoted(expr: &impl ToTokens) -> String {
    let mut text = expr.to_token_stream().to_string().replace('\n', " ");
    for (spaced, tight) in
        [(" .", "."), (". ", "."), (" [", "["), (" (", "("), (" :: ", "::"), ("& ", "&")]
    {
        text = text.replace(spaced, tight);
    }
    if let Some(pointer) = text.strip_prefix("* ") {
        text = format!("*{pointer}");
    }
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

/// The first field or item of this type. A line that gives its type also settles its other uses.
fn origin<'t, 'a>(function: &'t Function<'a>, ty: TypeId) -> Option<&'t Expr<'a>> {
    let mut pending: Vec<_> = function.callables.iter().flat_map(|it| it.body.children()).collect();
    let mut found = Vec::new();
    while let Some(expr) = pending.pop() {
        let is_named = matches!(expr.kind, Kind::Field(..) | Kind::Path(_));
        found.extend(
            (is_named && function.types.root(expr.ty) == function.types.root(ty)).then_some(expr),
        );
        pending.extend(expr.children());
    }
    found.into_iter().min_by_key(|expr| expr.extent.start)
}

/// Why `expr`, of type `ty`, is no lane.
pub fn explain(function: &Function, expr: &Expr, ty: TypeId) -> Refusal {
    let text = quoted(expr);
    let Type::Unknown(hints) = &function.types[ty] else {
        return refusal(expr, Reason::Type(text, TypeProblem::NoLane));
    };
    let origin = origin(function, ty);
    let text = origin.map_or(text, quoted);
    let problem = match (&hints.name, &expr.kind) {
        (Some(name), _) => TypeProblem::Opaque(name.clone()),
        _ if origin.is_some() => TypeProblem::Unknown(Subject::FieldOrItem),
        (_, Kind::Index(sequence, _)) => return explain_elements(function, sequence, ty),
        (_, Kind::Variable(_)) => TypeProblem::Unknown(Subject::Variable),
        _ => TypeProblem::Unknown(Subject::Temporary),
    };
    refusal(expr, Reason::Type(text, problem))
}

/// Why the elements of a sequence, of type `element`, are no lanes.
pub fn explain_elements(function: &Function, mut sequence: &Expr, element: TypeId) -> Refusal {
    while let Kind::Index(inner, _) | Kind::Borrow(inner) = &sequence.kind {
        sequence = inner;
    }
    let subject = match sequence.kind {
        Kind::Variable(_) => Subject::Variable,
        Kind::Field(..) | Kind::Path(_) => Subject::FieldOrItem,
        _ => Subject::Temporary,
    };
    let problem = match &function.types[element] {
        Type::Unknown(Hints { name: Some(name), .. }) => TypeProblem::OpaqueElements(name.clone()),
        Type::Unknown(_) => TypeProblem::UnknownElements(subject),
        Type::Sequence(..) => TypeProblem::RowsAreNoArrays,
        _ => TypeProblem::ElementIsNoLane,
    };
    refusal(sequence, Reason::Type(quoted(sequence), problem))
}

/// Why a call cannot be followed.
pub fn explain_function(callee: &Expr) -> Refusal {
    let name = quoted(callee);
    let kind = match callee.kind {
        Kind::Variable(_) => Callee::Variable,
        _ if name.split("::").any(|part| part.starts_with(char::is_uppercase)) => {
            Callee::Associated
        }
        _ => Callee::Free,
    };
    refusal(callee, Reason::UnknownFunction(name, kind))
}
