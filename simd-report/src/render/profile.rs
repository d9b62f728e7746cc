//! A profile, as text and as a page.

use std::collections::BTreeMap;

use maud::html as markup;

use super::html::{page, prose};
use super::table::Table;
use super::words::count;
use crate::model::Advice;
use crate::profile::model::{Function, Profile, Reason};

pub fn text(profile: &Profile, is_verbose: bool) -> String {
    table(profile, is_verbose).text()
        + &notes(profile, is_verbose).iter().map(|it| format!("{it}\n")).collect::<String>()
}

pub fn html(profile: &Profile, is_verbose: bool) -> String {
    let body = markup! {
        (table(profile, is_verbose).html(|_| None))
        @for note in notes(profile, is_verbose) { p .quiet { (prose(&note)) } }
    };
    page("Vectorisation profile", body)
}

fn is_shown(function: &Function, is_verbose: bool) -> bool {
    is_verbose || function.verdict != Advice::Cold || function.annotated && function.calls > 0
}

fn percent(share: f64) -> String {
    format!("{:.1$}%", share * 100.0, usize::from(share > 0.0 && share < 0.095))
}

fn table(profile: &Profile, is_verbose: bool) -> Table {
    let row = |it: &Function| {
        let main = it.loops.iter().max_by_key(|it| it.iterations);
        let cells = [
            Some(it.function.clone()),
            Some(format!("{}:{}", it.file, it.line)),
            Some(it.calls.to_string()),
            main.map(|it| it.usual_count.to_string()),
            main.map(|_| percent(it.vector_share)),
            it.time_share.map(percent),
            it.speed_up.map(|gain| format!("{gain:.2}×")),
            Some(it.verdict.to_string()),
            rest(it),
        ];
        cells.map(|cell| cell.unwrap_or("-".into()))
    };
    let headings = [
        "function",
        "place",
        "calls",
        "count",
        "vector",
        "time",
        "speed-up",
        "verdict",
        "why not vector",
    ];
    Table::new(headings, profile.functions.iter().filter(|it| is_shown(it, is_verbose)).map(row))
}

/// Why iterations did not run in vector code, for each reason that matters.
fn rest(function: &Function) -> Option<String> {
    if function.calls > 0 && function.loops.is_empty() {
        return Some("no kernel was reached".into());
    }
    let all: u64 = function.loops.iter().map(|it| it.iterations).sum();
    let mut shares: BTreeMap<Reason, f64> = BTreeMap::new();
    for part in function.loops.iter().flat_map(|it| &it.scalar) {
        *shares.entry(part.reason).or_default() += part.iterations as f64 / all as f64;
    }
    let parts = shares.into_iter().filter(|&(_, share)| share >= 0.01).map(|(reason, share)| {
        let words = match reason {
            Reason::Types => "other types or layouts",
            Reason::Short => "too short to pay",
            Reason::Check => "a check of values fails",
            Reason::Bounds => "a bounds check fails",
            Reason::Dependence => "accesses overlap",
            Reason::Remainder => "remainder",
            Reason::Exit => "early exit",
        };
        format!("{} {words}", percent(share))
    });
    Some(Vec::from_iter(parts).join(", ")).filter(|it| !it.is_empty())
}

fn notes(profile: &Profile, is_verbose: bool) -> Vec<String> {
    let mut notes = Vec::new();
    let hidden = profile.functions.iter().filter(|it| !is_shown(it, is_verbose)).count();
    if hidden > 0 {
        notes.push(format!(
            "Not shown: {} with little or none of the time. `--verbose` shows them.",
            count(hidden as u64, "function")
        ));
    }
    let chosen = || profile.functions.iter().filter(|it| it.annotated || it.verdict == Advice::Add);
    if let Some(seconds) = profile.seconds {
        notes.push(format!("`count` is the usual one of the busiest loop. `time` is the share of {seconds:.3} s of CPU, with no attribute."));
    }
    if profile.seconds.is_some() && chosen().next().is_some() {
        let whole = 1.0 / (1.0 - chosen().map(Function::saving).sum::<f64>());
        let added = chosen().filter(|it| !it.annotated).count() as u64;
        notes.push(match added {
            0 => format!("The attribute makes the workload about {whole:.2}× as fast."),
            _ => format!("`cargo vectorize fix` adds the attribute to {}, for about {whole:.2}× on the workload.", count(added, "function")),
        });
    }
    notes
}
