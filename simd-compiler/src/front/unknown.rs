//! The errors for types that no lane holds, or that nothing shows.

use quote::ToTokens;

use super::refusal::{Reason, Refusal, Subject, TypeProblem, refusal};
use super::tree::{Expr, Function, Kind};
use super::{Hints, Scalar, Type, TypeId};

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

/// A type that the literals beside a value allow.
fn example(hints: &Hints) -> Scalar {
    if hints.fallback == Some(Scalar::I32) { Scalar::U32 } else { Scalar::F32 }
}

/// Why `expr`, of type `ty`, is no lane.
pub fn explain(function: &Function, expr: &Expr, ty: TypeId) -> Refusal {
    let text = quoted(expr);
    let Type::Unknown(hints) = &function.types[ty] else {
        return refusal(expr, Reason::Type(text, TypeProblem::NoLane));
    };
    let (example, origin) = (example(hints), origin(function, ty));
    let text = origin.map_or(text, quoted);
    let problem = match (&hints.name, &expr.kind) {
        (Some(name), _) => TypeProblem::Opaque(name.clone()),
        _ if origin.is_some() => TypeProblem::Unknown(Subject::FieldOrItem, example),
        (_, Kind::Index(sequence, _)) => return explain_elements(function, sequence, ty),
        (_, Kind::Variable(_)) => TypeProblem::Unknown(Subject::Variable, example),
        _ => TypeProblem::Unknown(Subject::Temporary, example),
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
        Type::Unknown(hints) => TypeProblem::UnknownElements(subject, example(hints)),
        Type::Sequence(..) => TypeProblem::RowsAreNoArrays,
        _ => TypeProblem::ElementIsNoLane,
    };
    refusal(sequence, Reason::Type(quoted(sequence), problem))
}
