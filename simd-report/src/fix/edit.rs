//! Puts attributes into a file's text, and leaves every other byte alone.

use crate::model::Extent;

/// Each goes before the function at its extent: on a line of its own, if the function starts one.
pub fn annotated(text: &str, mut attributes: Vec<(Extent, &str)>) -> Option<String> {
    attributes.sort();
    attributes.dedup_by_key(|it| it.0);
    let body = text.trim_start_matches('\u{FEFF}');
    let mut lines = Vec::from_iter(body.split_inclusive('\n').map(str::to_owned));
    for (at, attribute) in attributes.into_iter().rev() {
        // The last line may have no ending.
        let ended = lines.get(..at.line)?.iter().rfind(|line| line.ends_with('\n'));
        let ending = if ended.is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" };
        let line = &mut lines[at.line - 1];
        let (offset, _) = line.char_indices().nth(at.column - 1)?;
        let new = match &line[..offset] {
            indent if indent.trim().is_empty() => format!("{attribute}{ending}{indent}"),
            _ => format!("{attribute} "),
        };
        line.insert_str(offset, &new);
    }
    Some(text[..text.len() - body.len()].to_owned() + &lines.concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_layout_of_the_file_is_kept() {
        let at = |line, column| (Extent { line, column, end_line: 9, end_column: 9 }, "#[v]");
        let text = "\u{FEFF}fn a() {} /* é */ fn b() {}\r\n\tfn c() {}";
        assert_eq!(
            annotated(text, vec![at(2, 2), at(1, 1), at(1, 19)]).unwrap(),
            "\u{FEFF}#[v]\r\nfn a() {} /* é */ #[v] fn b() {}\r\n\t#[v]\r\n\tfn c() {}"
        );
        assert_eq!(annotated(text, vec![at(3, 1)]), None);
    }
}
