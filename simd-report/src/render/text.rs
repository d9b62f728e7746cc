//! The verdicts, and then each loop in rustc's style.

use annotate_snippets::{Annotation, AnnotationKind, Level, Renderer, Snippet};

use super::overview::{Detail, Overview};
use super::words::{legend, loop_table};
use crate::model::{Extent, HotLoop, Loop, Report, Verdict};

const TWO_SCREENS: usize = 80;

pub fn text(report: &Report, detail: Detail) -> String {
    let overview = Overview::new(report, detail);
    let notes: String = overview.notes().iter().map(|note| format!("{note}\n")).collect();
    let lead = overview.verdicts().text() + &overview.blockers().text() + &notes;
    let loops = overview.loops();
    if loops.is_empty() {
        return lead;
    }
    let snippets: String = loops.iter().map(|entry| snippet(entry) + "\n\n").collect();
    let whole = format!(
        "{lead}\n{snippets}{}{}\n",
        loop_table(&loops).text(),
        legend(report.cpu.as_deref())
    );
    match detail {
        Detail::Brief if whole.lines().count() > TWO_SCREENS => {
            lead + "`cargo vectorize report --all FUNCTION` shows a function's loops, and every blocker.\n"
        }
        _ => whole,
    }
}

fn snippet(entry: &Loop) -> String {
    let title = format!("this loop of `{}` {}", entry.function, entry.headline());
    let mut group = Level::NOTE.primary_title(title).element(source(entry));

    let mut notes: Vec<(String, String)> = Vec::new();
    let llvm = |verdict: &Verdict| {
        let text = verdict.description() + &listing(verdict.hot_loop.as_ref());
        (format!("LLVM with {}", verdict.target), text)
    };
    for refusal in &entry.blockers {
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
    let fault = entry.blockers.iter().filter_map(|refusal| {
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
