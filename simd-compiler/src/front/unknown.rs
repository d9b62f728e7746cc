//! The errors for types that no lane holds, or that nothing shows.

use quote::ToTokens;

use super::tree::{Expr, Function, Kind};
use super::{Hints, Scalar, Type, TypeId, refusal};

const CANNOT_TELL: &str = "the macro cannot tell the type of";
const NO_LANE: &str = "is not a number or a `bool`";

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

pub fn is_about_types(error: &syn::Error) -> bool {
    let message = error.to_string();
    message.contains(CANNOT_TELL) || message.contains(NO_LANE)
}

fn candidates_fix(name: &str) -> String {
    format!(
        "if `{name}` is a number, list what it may be: `#[vectorize(types({name} = [f32, f64]))]`; \
    if it is a struct, keep each field in a slice of its own; if it is an enum, test it with `matches!`"
    )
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
fn example(hints: &Hints) -> &'static str {
    if hints.fallback == Some(Scalar::I32) { "u32" } else { "f32" }
}

/// Why `expr`, of type `ty`, is no lane.
pub fn explain(function: &Function, expr: &Expr, ty: TypeId) -> syn::Error {
    let text = quoted(expr);
    let Type::Unknown(hints) = &function.types[ty] else {
        return refusal(
            expr,
            format!("`{text}` {NO_LANE}, so no lane can hold it"),
            "work on its numbers",
        );
    };
    let (example, origin) = (example(hints), origin(function, ty));
    let text = origin.map_or(text, quoted);
    let fix = match (&hints.name, &expr.kind) {
        (Some(name), _) => candidates_fix(name),
        _ if origin.is_some() => format!(
            "state its type before the loop, in a line such as `let _: {example} = {text};`"
        ),
        (_, Kind::Index(sequence, _)) => return explain_elements(function, sequence, ty),
        (_, Kind::Variable(_)) => {
            format!("declare it with its type, such as `let {text}: {example}`")
        }
        _ => format!("give it a type, such as `let value: {example} = {text};`"),
    };
    refusal(expr, format!("{CANNOT_TELL} `{text}`"), &fix)
}

/// Why the elements of a sequence, of type `element`, are no lanes.
pub fn explain_elements(function: &Function, mut sequence: &Expr, element: TypeId) -> syn::Error {
    while let Kind::Index(inner, _) | Kind::Borrow(inner) = &sequence.kind {
        sequence = inner;
    }
    let text = quoted(sequence);
    let (problem, fix) = match &function.types[element] {
        Type::Unknown(Hints { name: Some(name), .. }) => {
            (format!("{CANNOT_TELL} the elements of `{text}`, `{name}`"), candidates_fix(name))
        }
        Type::Unknown(hints) => (
            format!("{CANNOT_TELL} the elements of `{text}`"),
            match sequence.kind {
                Kind::Variable(_) | Kind::Field(..) | Kind::Path(_) => format!(
                    "state their type before the loop, in a line such as `let _: &[{}] = &{text};`",
                    example(hints)
                ),
                _ => format!(
                    "bind them before the loop, in a line such as `let values: &[{}] = &{text};`",
                    example(hints)
                ),
            },
        ),
        Type::Sequence(..) => (
            format!(
                "each iteration uses a different row of `{text}`, and the rows are not known to be arrays"
            ),
            "loop over a row innermost, or give the rows a type such as `[f32; 3]`".into(),
        ),
        _ => (
            format!("an element of `{text}` {NO_LANE}, nor an array of them"),
            "keep each field in a slice of its own, or use arrays such as `[f32; 2]`".into(),
        ),
    };
    refusal(sequence, problem, &fix)
}
