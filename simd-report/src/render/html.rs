//! One page that needs no other file and no script. `maud` escapes every text that it is given.

use maud::{DOCTYPE, Markup, PreEscaped, html as markup};

use super::overview::{Detail, Overview};
use super::words::{cycles, legend, loop_table};
use crate::model::{Function, HotLoop, Loop, Report, Verdict, Width};

pub fn page(title: &str, body: Markup) -> String {
    let page = markup! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { h1 { (title) } (body) }
        }
    };
    page.into_string() + "\n"
}

pub fn html(report: &Report, detail: Detail) -> String {
    // A page has room for more than a terminal.
    let overview =
        Overview::new(report, if detail == Detail::Brief { Detail::Listed } else { detail });
    let loops = overview.loops();
    let anchor = |number: usize| format!("#loop{number}");
    let first_loop =
        |function: &Function| loops.iter().position(|it| function.holds(it)).map(anchor);
    let body = markup! {
        @if report.loops.is_empty() { p { "No loop matches." } }
        (overview.verdicts().html(|row| first_loop(overview.taken[row])))
        (overview.blockers().html(|row| first_loop(overview.blocked[row])))
        @for note in overview.notes() { p .quiet { (prose(&note)) } }
        @if !loops.is_empty() {
            h2 { "Loops" }
            (loop_table(&loops).html(|row| Some(anchor(row))))
            p .quiet { (legend(report.cpu.as_deref())) }
            (chart(&loops))
        }
        @for (number, entry) in loops.iter().enumerate() { (section(number, entry)) }
    };
    page("Vectorisation report", body)
}

/// Our bar and LLVM's: elements per cycle where cycles are modelled, and else elements per step.
fn bars(entry: &Loop, is_modelled: bool) -> Option<[f64; 2]> {
    let (best, rival) = (entry.best(), entry.rival());
    let best = best.filter(|_| entry.fallback_of.is_none())?;
    if is_modelled {
        let (ours, theirs) = (cycles(best.hot_loop.as_ref())?, cycles(rival.hot_loop.as_ref())?);
        return Some([ours, theirs].map(f64::recip));
    }
    let scalar = (rival.vectorized == Some(false)).then_some((Width::ONE, 1));
    let shapes = [best.lanes.zip(best.unroll)?, rival.width.zip(rival.interleave).or(scalar)?];
    Some(shapes.map(|(width, times)| f64::from(width.count * times)))
}

fn chart(loops: &[&Loop]) -> Markup {
    let is_modelled = loops.iter().any(|entry| bars(entry, true).is_some());
    let rows = loops.iter().filter_map(|entry| Some((entry, bars(entry, is_modelled)?)));
    markup! {
        h2 { @if is_modelled { "Elements per cycle, modelled" } @else { "Elements per step" } }
        p .quiet {
            span .key.ours {} " ours " span .key.llvm {} " LLVM. "
            "Each pair has its own scale. Fallbacks, and loops that lack a figure, are left out."
        }
        .chart {
            @for (entry, bars) in rows {
                div { code { (entry.function) } span .quiet { ":" (entry.extent.line) } }
                div {
                    @for (value, side) in bars.into_iter().zip(["ours", "llvm"]) {
                        @let percent = (85.0 * value / bars[0].max(bars[1])).round();
                        .row {
                            span .bar.(side) style={ "width:" (percent) "%" } {}
                            ((value * 100.0).round() / 100.0)
                        }
                    }
                }
            }
        }
    }
}

/// A message, with what it has in backticks as code.
pub fn prose(text: &str) -> Markup {
    markup! {
        @for (number, part) in text.split('`').enumerate() {
            @if number % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

fn section(number: usize, entry: &Loop) -> Markup {
    markup! {
        section id={ "loop" (number) } {
            h2 { code { (entry.function) } " " span .quiet { (entry.place()) " " (entry.headline()) } }
            pre {
                @for (line, text) in (entry.extent.line..).zip(entry.source.lines()) {
                    span .line { (line) } (text) "\n"
                }
            }
            table .verdicts {
                tr { th { "target" } th { "ours" } th { "LLVM" } }
                @for (variant, verdict) in entry.comparisons() {
                    tr {
                        td { (variant.target) }
                        td {
                            (variant.description())
                            @for warning in &variant.warnings { .slow { "slow: " (warning) } }
                            (listing(variant.hot_loop.as_ref()))
                        }
                        (llvm(verdict))
                    }
                }
                @if entry.best().is_none() {
                    tr {
                        td { (entry.llvm.target) }
                        td {
                            @for refusal in &entry.blockers {
                                div { (prose(&refusal.reason)) }
                                @if let Some(help) = &refusal.help { .quiet { "help: " (prose(help)) } }
                            }
                            @if entry.blockers.is_empty() { (entry.headline()) }
                        }
                        (llvm(&entry.llvm))
                    }
                }
            }
            @for (name, text) in entry.footnotes() { p .quiet { (name) ": " (prose(&text)) } }
        }
    }
}

fn llvm(verdict: &Verdict) -> Markup {
    markup! {
        td {
            (prose(&verdict.description()))
            (listing(verdict.hot_loop.as_ref()))
            @if !verdict.remarks.is_empty() {
                details .quiet {
                    summary { "remarks" }
                    @for remark in &verdict.remarks { div { (remark) } }
                }
            }
        }
    }
}

fn listing(hot_loop: Option<&HotLoop>) -> Markup {
    let instructions = hot_loop.map(|hot| hot.instructions.join("\n")).unwrap_or_default();
    markup! { @if !instructions.is_empty() { pre { (instructions) } } }
}
