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
fn bars(entry: &Loop, is_modelled: bool) -> [Option<f64>; 2] {
    let (best, rival) = (entry.best(), entry.rival());
    if is_modelled {
        let hot_loops = [best.and_then(|best| best.hot_loop.as_ref()), rival.hot_loop.as_ref()];
        return hot_loops.map(|hot_loop| cycles(hot_loop).map(f64::recip));
    }
    let scalar = (rival.vectorized == Some(false)).then_some((Width::ONE, 1));
    let shapes = [
        best.and_then(|best| best.lanes.zip(best.unroll)),
        rival.width.zip(rival.interleave).or(scalar),
    ];
    shapes.map(|shape| shape.map(|(width, times)| f64::from(width.count * times)))
}

fn chart(report: &Report) -> Markup {
    let is_modelled = report.loops.iter().any(|entry| bars(entry, true) != [None; 2]);
    markup! {
        h2 { @if is_modelled { "Elements per cycle, modelled" } @else { "Elements per step" } }
        p .quiet {
            span .key.ours {} " ours " span .key.llvm {} " LLVM. Each pair has its own scale."
        }
        .chart {
            @for entry in &report.loops {
                @let bars = bars(entry, is_modelled);
                @let longest = bars.into_iter().flatten().fold(0.0, f64::max);
                div { code { (entry.function) } span .quiet { ":" (entry.extent.line) } }
                div {
                    @for (bar, side) in bars.into_iter().zip(["ours", "llvm"]) {
                        .row {
                            @if let Some(value) = bar {
                                span .bar.(side) style={ "width:" ((85.0 * value / longest).round()) "%" } {}
                                ((value * 100.0).round() / 100.0)
                            } @else {
                                span .quiet { "no figure" }
                            }
                        }
                    }
                }
            }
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
                                (refusal.reason)
                                @if let Some(help) = &refusal.help { .quiet { "help: " (help) } }
                            } @else {
                                (entry.headline())
                            }
                        }
                        (llvm(&entry.llvm))
                    }
                }
            }
            @for (name, text) in entry.footnotes() { p .quiet { (name) ": " (text) } }
        }
    }
}

fn llvm(verdict: &Verdict) -> Markup {
    markup! {
        td {
            (verdict.description())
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
