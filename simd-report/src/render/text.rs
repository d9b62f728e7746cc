//! Snippets in rustc's style, then a table.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::words::{HEADINGS, legend};
use crate::model::{HotLoop, Loop, Report, Verdict};

pub fn text(report: &Report) -> String {
    if report.loops.is_empty() {
        return String::new();
    }
    let snippets: String = report.loops.iter().map(|entry| snippet(entry) + "\n\n").collect();
    format!("{snippets}{}\n{}\n", table(report), legend(report.cpu.as_deref()))
}

fn snippet(entry: &Loop) -> String {
    let header = entry.source.lines().next().unwrap_or_default();
    let start = header.char_indices().nth(entry.column - 1).map_or(0, |(offset, _)| offset);
    let end = header.trim_end_matches([' ', '{', ';']).len().max(start);
    let source = Snippet::source(&entry.source).path(&entry.file).line_start(entry.line);
    let title = format!("this loop of `{}` {}", entry.function, entry.headline());
    let mut group = Level::NOTE
        .primary_title(title)
        .element(source.annotation(AnnotationKind::Primary.span(start..end)));

    let mut notes: Vec<(String, String)> = Vec::new();
    let llvm = |verdict: &Verdict| {
        let text = verdict.description() + &listing(verdict.hot_loop.as_ref());
        (format!("LLVM with {}", verdict.target), text)
    };
    notes.extend(entry.refusal.iter().map(|reason| ("reason".into(), reason.clone())));
    for (variant, verdict) in entry.comparisons() {
        let text = variant.description() + &listing(variant.hot_loop.as_ref());
        notes.push((variant.target.clone(), text));
        notes.extend(
            variant
                .warnings
                .iter()
                .map(|slow| (format!("slow on {}", variant.target), slow.clone())),
        );
        notes.push(llvm(verdict));
    }
    notes.extend(entry.best().is_none().then(|| llvm(&entry.llvm)));
    notes.extend(entry.guards.iter().map(|guard| ("guard".into(), guard.clone())));
    notes.extend(
        entry.other_targets().filter(|_| entry.annotated).map(|help| ("help".into(), help)),
    );
    for (name, text) in notes {
        let text = text.replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}");
        group = group.element(Level::NOTE.with_name(name).message(text));
    }
    Renderer::styled().render(&[group])
}

fn listing(hot_loop: Option<&HotLoop>) -> String {
    hot_loop.iter().flat_map(|hot| &hot.instructions).map(|text| format!("\n    {text}")).collect()
}

/// In Markdown's form, so that it can be pasted.
fn table(report: &Report) -> String {
    let mut rows = vec![HEADINGS.map(str::to_owned)];
    rows.extend(report.loops.iter().map(Loop::row));
    let widths: [usize; HEADINGS.len()] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    rows.insert(1, widths.map(|width| "-".repeat(width)));
    let line = |row: &[String; HEADINGS.len()]| {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("| {cell:width$} "));
        cells.collect::<String>() + "|\n"
    };
    rows.iter().map(line).collect()
}
