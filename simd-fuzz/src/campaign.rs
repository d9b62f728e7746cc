//! Judges a range of seeds on every core, and sums up.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, mpsc};

use anyhow::Result;
use simd_compiler::target::Arch;

use crate::batch::{Case, Judge};
use crate::choices::Choices;
use crate::generate::{self, Function};
use crate::toolchain::{Build, Toolchain};
use crate::verdict::{Failure, Verdict};
use crate::{expansion, shrink};

const BATCH: u64 = 25;

/// Batches take these in turn.
const BUILDS: [Build; 6] = {
    use Build::*;
    [Optimised, Wrapping, Wrapping, Checked, Wrapping, Wrapping]
};

#[derive(Default)]
pub struct Tally {
    judged: usize,
    vectorised: usize,
    near_misses: usize,
    refused: usize,
    by_target: BTreeMap<String, usize>,
    pub failures: Vec<(Case, Failure)>,
}

pub fn case(seed: u64) -> Case {
    Case { seed, function: generate::function(Choices::random(seed)) }
}

/// The seed alone decides how a function is built, so that a failure repeats in any range.
fn judge(toolchain: &Toolchain, seed: u64) -> Judge<'_> {
    Judge { toolchain, build: BUILDS[(seed / BATCH) as usize % BUILDS.len()] }
}

/// Prints each failure as it is found.
pub fn run(toolchain: &Toolchain, seeds: Range<u64>, jobs: usize) -> Result<Tally> {
    let batches = (seeds.start / BATCH..seeds.end.div_ceil(BATCH))
        .map(|batch| seeds.start.max(batch * BATCH)..seeds.end.min((batch + 1) * BATCH));
    let batches = &Mutex::new(batches);
    let next_batch = || batches.lock().expect("no thread panics with the lock").next();
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for sender in std::iter::repeat_n(sender, jobs) {
            scope.spawn(move || {
                std::iter::from_fn(next_batch).try_for_each(|batch| {
                    let cases: Vec<Case> = batch.clone().map(case).collect();
                    let verdicts = judge(toolchain, batch.start).verdicts(&cases);
                    sender.send((cases, verdicts)).ok()
                })
            });
        }
        let mut tally = Tally::default();
        for (cases, verdicts) in receiver {
            cases.into_iter().zip(verdicts?).for_each(|(case, verdict)| tally.add(case, verdict));
            eprintln!("{} of {} judged", tally.judged, seeds.end - seeds.start);
        }
        tally.failures.sort_by_key(|(case, _)| case.seed);
        Ok(tally)
    })
}

/// Prints each failure of the macro itself, and counts them.
pub fn expand(seeds: Range<u64>, arch: Arch) -> usize {
    let mut tally = Tally::default();
    for case in seeds.map(case) {
        if let Some(verdict) = expansion::verdict(&case.function, arch) {
            tally.add(case, verdict);
        }
    }
    tally.failures.len()
}

/// A small function that fails in the same way, with its attribute.
pub fn minimise(toolchain: &Toolchain, case: Case, failure: Failure) -> Result<String> {
    let Case { seed, function } = case;
    let kind = failure.kind;
    let (small, failure) = shrink::shrink((function, failure), |functions: &[Function]| {
        let verdicts: Vec<Option<Verdict>> = if kind.is_of_expansion() {
            functions.iter().map(|function| expansion::verdict(function, toolchain.arch)).collect()
        } else {
            let cases: Vec<_> =
                functions.iter().map(|f| Case { seed, function: f.clone() }).collect();
            judge(toolchain, seed).verdicts(&cases)?.into_iter().map(Some).collect()
        };
        let same_kind = |verdict| match verdict {
            Some(Verdict::Failed(failure)) if failure.kind == kind => Some(failure),
            _ => None,
        };
        Ok(verdicts.into_iter().map(same_kind).collect())
    })?;
    let attribute = expansion::arguments(&small, toolchain.arch);
    Ok(format!(
        "seed {seed} shrinks to this, and {failure}\n#[vectorize({attribute})]\n{}",
        small.source
    ))
}

impl Tally {
    fn add(&mut self, case: Case, verdict: Verdict) {
        self.judged += 1;
        self.near_misses += usize::from(case.function.near_miss);
        match verdict {
            Verdict::Passed(targets) => {
                self.vectorised += usize::from(!targets.is_empty());
                targets.into_iter().for_each(|name| *self.by_target.entry(name).or_default() += 1);
            }
            Verdict::Refused => self.refused += 1,
            Verdict::Failed(failure) => {
                let summary = failure.to_string().lines().take(2).collect::<Vec<_>>().join(" ");
                println!("seed {}: {summary}", case.seed);
                self.failures.push((case, failure));
            }
        }
    }

    /// Whether so little vector code ran that agreement shows nothing.
    pub fn is_vacuous(&self) -> bool {
        self.judged >= BATCH as usize && self.vectorised * 2 < self.judged
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { judged, vectorised, near_misses, refused, .. } = self;
        let failed = self.failures.len();
        let scalar = judged - vectorised - refused - failed;
        writeln!(f, "{judged} functions, {near_misses} of them near-misses")?;
        writeln!(f, "{vectorised:>7} agreed and ran vector code")?;
        for (target, count) in &self.by_target {
            writeln!(f, "{count:>15} on {target}")?;
        }
        writeln!(f, "{scalar:>7} agreed, but no input got past the guards and exits")?;
        writeln!(f, "{refused:>7} were refused, as near-misses may be")?;
        write!(f, "{failed:>7} failed")
    }
}
