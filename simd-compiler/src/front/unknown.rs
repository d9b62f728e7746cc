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

/// A name for a new variable that holds the expression.
fn name_for(expr: &Expr) -> String {
    match &expr.kind {
        Kind::Field(_, syn::Member::Named(name)) => name.to_string(),
        Kind::Variable(_) => quoted(expr),
        Kind::Deref(inner) | Kind::Borrow(inner) | Kind::Index(inner, _) => name_for(inner),
        _ => "value".into(),
    }
}

fn candidates_fix(name: &str) -> String {
    format!("if it is a number, list what it may be: `#[vectorize(types({name} = [f32, f64]))]`")
}

/// Why `expr`, of type `ty`, is no lane.
pub fn explain(function: &Function, expr: &Expr, ty: TypeId) -> syn::Error {
    let text = quoted(expr);
    let Type::Unknown(Hints { name, fallback, .. }) = &function.types[ty] else {
        return refusal(
            expr,
            format!("`{text}` {NO_LANE}, so no lane can hold it"),
            "work on its numbers",
        );
    };
    let example = if *fallback == Some(Scalar::I32) { "i32" } else { "f32" };
    let fix = match (name, &expr.kind) {
        (Some(name), _) => candidates_fix(name),
        (_, Kind::Index(sequence, _)) => return explain_elements(function, sequence, ty),
        (_, Kind::Variable(_)) => {
            format!("declare it with its type, such as `let {text}: {example}`")
        }
        (_, Kind::Field(..) | Kind::Path(_) | Kind::Deref(_)) => {
            format!(
                "add a line such as `let {}: {example} = {text};` before the loop",
                name_for(expr)
            )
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
    let (text, name) = (quoted(sequence), name_for(sequence));
    let (problem, fix) = match &function.types[element] {
        Type::Unknown(Hints { name: Some(name), .. }) => {
            (format!("{CANNOT_TELL} the elements of `{text}`, `{name}`"), candidates_fix(name))
        }
        Type::Unknown(_) => (
            format!("{CANNOT_TELL} the elements of `{text}`"),
            format!("add a line such as `let {name}: &[f32] = &{text};` before the loop"),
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
