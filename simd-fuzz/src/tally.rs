//! Sums up the verdicts of a campaign.

use std::collections::BTreeMap;

use crate::batch::Case;
use crate::subject::Subject;
use crate::verdict::{Failure, Verdict};

/// Fewer functions than this may all be odd by chance.
const LEAST_SAMPLE: usize = 25;

pub struct Tally<S> {
    /// Whether every verdict is printed, or only failures.
    verbose: bool,
    pub judged: usize,
    vectorised: usize,
    scalar: usize,
    refused: usize,
    rejected: usize,
    invalid: usize,
    by_target: BTreeMap<String, usize>,
    pub failures: Vec<(Case<S>, Failure)>,
}

impl<S: Subject> Tally<S> {
    pub fn new(verbose: bool) -> Self {
        Self {
            verbose,
            judged: 0,
            vectorised: 0,
            scalar: 0,
            refused: 0,
            rejected: 0,
            invalid: 0,
            by_target: BTreeMap::new(),
            failures: Vec::new(),
        }
    }

    pub fn add(&mut self, case: Case<S>, verdict: Verdict) {
        if self.verbose || matches!(verdict, Verdict::Failed(_)) {
            let summary = verdict.to_string().lines().take(2).collect::<Vec<_>>().join(" ");
            println!("seed {} [{}]: {summary}", case.seed, case.function.labels().join("; "));
        }
        self.judged += 1;
        match verdict {
            Verdict::Passed(targets) if targets.is_empty() => self.scalar += 1,
            Verdict::Passed(targets) => {
                self.vectorised += 1;
                targets.into_iter().for_each(|name| *self.by_target.entry(name).or_default() += 1);
            }
            Verdict::Refused(_) => self.refused += 1,
            Verdict::Rejected(_) => self.rejected += 1,
            Verdict::Invalid(_) => self.invalid += 1,
            Verdict::Failed(failure) => self.failures.push((case, failure)),
        }
    }

    /// Whether so little vector code ran that agreement shows nothing.
    pub fn is_vacuous(&self) -> bool {
        self.judged >= LEAST_SAMPLE
            && self.vectorised * 100 < self.judged * S::LEAST_VECTORISED_PERCENT
    }
}

impl<S> std::fmt::Display for Tally<S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { judged, vectorised, scalar, refused, rejected, invalid, .. } = self;
        writeln!(f, "{judged} functions")?;
        writeln!(f, "{vectorised:>7} agreed and ran vector code")?;
        for (target, count) in &self.by_target {
            writeln!(f, "{count:>15} on {target}")?;
        }
        writeln!(f, "{scalar:>7} agreed, but no input got past the guards and exits")?;
        writeln!(f, "{refused:>7} were refused, as they may be")?;
        if *rejected > 0 {
            writeln!(f, "{rejected:>7} shadow a known name, and rustc rejected the macro's guess")?;
        }
        if *invalid > 0 {
            writeln!(f, "{invalid:>7} were not valid Rust without the attribute either")?;
        }
        write!(f, "{:>7} failed", self.failures.len())
    }
}
