//! What the report leads with: a line for each function, and a count of those that are folded.

use super::table::Table;
use super::words::count;
use crate::model::{Advice, Function, Loop, Report};

/// How much is shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// What fits two screens.
    Brief,
    /// The loops of every function that is not folded.
    Listed,
    Everything,
}

/// A brief report has at most so many lines of functions that are not known to gain.
const BRIEF_ROWS: usize = 12;
const BRIEF_REASON: usize = 72;

pub struct Overview<'a> {
    /// Those that have the attribute or would take it.
    pub taken: Vec<&'a Function>,
    pub blocked: Vec<&'a Function>,
    folded: Vec<&'a Function>,
    report: &'a Report,
}

impl<'a> Overview<'a> {
    pub fn new(report: &'a Report, detail: Detail) -> Self {
        let mut overview =
            Self { taken: Vec::new(), blocked: Vec::new(), folded: Vec::new(), report };
        let most = if detail == Detail::Brief { BRIEF_ROWS } else { usize::MAX };
        let Self { taken, blocked, folded, .. } = &mut overview;
        for function in &report.functions {
            let measured = taken.iter().filter(|it| it.verdict == Advice::Measure).count();
            match function.verdict {
                _ if function.annotated => taken.push(function),
                Advice::Add => taken.push(function),
                Advice::Measure if measured < most => taken.push(function),
                Advice::Skip if detail != Detail::Brief || report.functions.len() <= most => {
                    taken.push(function)
                }
                Advice::Blocked if blocked.len() < most => blocked.push(function),
                _ if detail != Detail::Everything => folded.push(function),
                _ if function.attribute.is_some() => taken.push(function),
                _ => blocked.push(function),
            }
        }
        overview
    }

    /// Those of the functions that are shown, in their order.
    pub fn loops(&self) -> Vec<&'a Loop> {
        let shown = self.taken.iter().chain(&self.blocked);
        shown
            .flat_map(|function| self.report.loops.iter().filter(|it| function.holds(it)))
            .collect()
    }

    pub fn verdicts(&self) -> Table {
        let row = |it: &&Function| {
            let gain = it.gain.map_or("-".into(), |gain| format!("{gain:.1}×"));
            let mut attribute = it
                .attribute
                .clone()
                .filter(|_| it.verdict <= Advice::Measure)
                .unwrap_or("-".into());
            for line in &it.scalar_lines {
                attribute += &format!(", #[scalar] at line {line}");
            }
            if it.attribute.is_some() && !it.confirmed {
                attribute += " (unconfirmed)";
            }
            [
                it.function.clone(),
                it.place(),
                gain,
                format!("{}: {}", it.verdict, it.reason),
                attribute,
            ]
        };
        Table::new(
            ["function", "place", "gain", "verdict", "attribute"],
            self.taken.iter().map(row),
        )
    }

    pub fn blockers(&self) -> Table {
        let row = |it: &&Function| {
            let mut reason = it.reason.replace('\n', " ");
            if let Some((end, _)) = reason.char_indices().nth(BRIEF_REASON) {
                reason.replace_range(end.., "…");
            }
            [it.function.clone(), it.place(), reason]
        };
        Table::new(["refused", "place", "first blocker"], self.blocked.iter().map(row))
    }

    pub fn notes(&self) -> Vec<String> {
        let kinds = [
            (Advice::Measure, "to measure"),
            (Advice::Blocked, "refused"),
            (Advice::Skip, "whose kernels never pay"),
            (Advice::Cold, "cold"),
            (Advice::NotVectorWork, "plainly not vector work"),
        ];
        let folded = kinds.into_iter().filter_map(|(kind, words)| {
            let number = self.folded.iter().filter(|it| it.verdict == kind).count();
            (number > 0).then(|| format!("{number} {words}"))
        });
        let folded = Vec::from_iter(folded).join(", ");
        let more = count(self.folded.len() as u64, "function");
        let notes = [
            (
                !self.folded.is_empty(),
                format!("Not shown: {more}: {folded}. `--verbose` shows them."),
            ),
            (
                !self.taken.is_empty(),
                "A gain is modelled, for the loops alone. `cargo vectorize profile` measures it."
                    .into(),
            ),
        ];
        notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect()
    }
}

impl Function {
    fn place(&self) -> String {
        format!("{}:{}", self.file, self.extent.line)
    }
}
