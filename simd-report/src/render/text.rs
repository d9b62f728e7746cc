//! Snippets in rustc's style, then a table.

use annotate_snippets::{Annotation, AnnotationKind, Level, Renderer, Snippet};

use super::words::{HEADINGS, legend};
use crate::model::{Extent, HotLoop, Loop, Report, Verdict};

pub fn text(report: &Report) -> String {
    if report.loops.is_empty() {
        return String::new();
    }
    let snippets: String = report.loops.iter().map(|entry| snippet(entry) + "\n\n").collect();
    format!("{snippets}{}\n{}\n", table(report), legend(report.cpu.as_deref()))
}

fn snippet(entry: &Loop) -> String {
    let title = format!("this loop of `{}` {}", entry.function, entry.headline());
    let mut group = Level::NOTE.primary_title(title).element(source(entry));

    let mut notes: Vec<(String, String)> = Vec::new();
    let llvm = |verdict: &Verdict| {
        let text = verdict.description() + &listing(verdict.hot_loop.as_ref());
        (format!("LLVM with {}", verdict.target), text)
    };
    if let Some(refusal) = &entry.refusal {
        notes.extend(refusal.at.is_none().then(|| ("reason".into(), refusal.reason.clone())));
        notes.extend(refusal.help.iter().map(|help| ("help".into(), help.clone())));
    }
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
    notes.extend(entry.footnotes().into_iter().map(|(name, text)| (name.to_owned(), text)));
    for (name, text) in notes {
        let text = text.replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}");
        group = group.element(Level::NOTE.with_name(name).message(text));
    }
    Renderer::styled().render(&[group])
}

/// The loop's first line, and the tokens at fault if it is refused.
fn source(entry: &Loop) -> Snippet<'_, Annotation<'_>> {
    let offset = |line: usize, column: usize| {
        let lines = entry.source.split_inclusive('\n');
        let start: usize = lines.take(line - entry.extent.line).map(str::len).sum();
        start + entry.source[start..].chars().take(column - 1).map(char::len_utf8).sum::<usize>()
    };
    let bytes = |at: Extent| offset(at.line, at.column)..offset(at.end_line, at.end_column);
    let whole = bytes(entry.extent);
    let header = entry.source[whole.clone()].lines().next().unwrap_or_default();
    let header = whole.start..whole.start + header.trim_end_matches([' ', '{']).len();
    let fault = entry.refusal.iter().filter_map(|refusal| {
        Some(AnnotationKind::Context.span(bytes(refusal.at?)).label(&refusal.reason))
    });
    Snippet::source(&entry.source)
        .path(&entry.file)
        .line_start(entry.extent.line)
        .annotation(AnnotationKind::Primary.span(header))
        .annotations(fault)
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
