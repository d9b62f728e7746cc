//! A doctest that is compiled by itself reaches rustc on its standard input, so it is cut from the
//! documentation again.

use crate::words;

/// The program of the fenced block around a line, counted from 1, which must have this word.
pub fn program(documentation: &str, line: usize, word: &str) -> Option<String> {
    let lines = Vec::from_iter(documentation.lines().map(|line| {
        let line = line.trim_start();
        line.strip_prefix("///").or(line.strip_prefix("//!")).unwrap_or(line).trim_start()
    }));
    let (before, after) = lines.split_at_checked(line.checked_sub(1)?)?;
    let is_fence = |line: &&str| line.starts_with("```") || line.starts_with("~~~");
    let first = before.iter().rposition(is_fence)? + 1;
    let end = before.len() + after.iter().position(is_fence)?;
    let shown = |line: &&str| match line.strip_prefix('#') {
        Some(rest) if rest.is_empty() || rest.starts_with([' ', '#']) => format!("{rest}\n"),
        _ => format!("{line}\n"),
    };
    let code = String::from_iter(lines[first..end].iter().map(shown));
    let has_main =
        crate::outline::outline(&code, 0..code.len()).entries.iter().any(|it| it.name == "main");
    let program = if has_main { code } else { format!("fn main() {{\n{code}}}") };
    words(after.first()?).any(|it| it == word).then_some(program)
}
