//! Small tools for source text.

/// Drops parentheses that enclose the whole expression.
pub fn bare(expression: &str) -> &str {
    let Some(inner) = expression.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) else {
        return expression;
    };
    let depth = inner.chars().try_fold(0u32, |depth, character| match character {
        '(' => Some(depth + 1),
        ')' => depth.checked_sub(1),
        _ => Some(depth),
    });
    if depth.is_some() { inner } else { expression }
}

/// A tuple of values or types, nested where `Debug` would not cover it. One item stands alone.
pub fn tuple(items: &[String]) -> String {
    match items {
        [item] => item.clone(),
        _ if items.len() > 12 => tuple(&items.chunks(12).map(tuple).collect::<Vec<_>>()),
        _ => format!("({})", items.join(", ")),
    }
}

/// Indents the lines between one that ends in `{` and one that starts with `}`.
pub fn indent(source: &str) -> String {
    let mut depth = 0;
    let mut indented = String::new();
    for line in source.lines().filter(|line| !line.is_empty()) {
        depth -= usize::from(line.starts_with('}'));
        indented.extend([&"    ".repeat(depth), line, "\n"]);
        depth += usize::from(line.ends_with('{'));
    }
    indented
}

/// `base + offset`, without a zero.
pub fn plus(base: &str, offset: usize) -> String {
    if offset == 0 { base.to_owned() } else { format!("{base} + {offset}") }
}
