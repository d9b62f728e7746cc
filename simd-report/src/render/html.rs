//! One page that needs no other file and no script. `maud` escapes every text that it is given.

use maud::{DOCTYPE, Markup, PreEscaped, html as markup};

use super::words::{HEADINGS, cycles, legend};
use crate::model::{HotLoop, Loop, Report, Verdict, Width};

pub fn html(report: &Report) -> String {
    let page = markup! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Vectorisation report" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { "Vectorisation report" }
                @if report.loops.is_empty() {
                    p { "No loop matches." }
                } @else {
                    (summary(report))
                    (chart(report))
                }
                @for (number, entry) in report.loops.iter().enumerate() { (section(number, entry)) }
            }
        }
    };
    page.into_string() + "\n"
}

fn summary(report: &Report) -> Markup {
    markup! {
        .scroll { table {
            tr { @for heading in HEADINGS { th { (heading) } } }
            @for (number, entry) in report.loops.iter().enumerate() {
                @let [function, rest @ ..] = entry.row();
                tr {
                    td { a href={ "#loop" (number) } { code { (function) } } }
                    @for cell in rest { td { (cell) } }
                }
            }
        } }
        p .quiet { (legend(report.cpu.as_deref())) }
    }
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

fn chart(report: &Report) -> Markup {
    let is_modelled = report.loops.iter().any(|entry| bars(entry, true).is_some());
    let rows = report.loops.iter().filter_map(|entry| Some((entry, bars(entry, is_modelled)?)));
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
fn prose(text: &str) -> Markup {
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
                            @if let Some(refusal) = &entry.refusal {
                                (prose(&refusal.reason))
                                @if let Some(help) = &refusal.help { .quiet { "help: " (prose(help)) } }
                            } @else {
                                (entry.headline())
                            }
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
