//! Judges a range of seeds on every core.

use std::ops::Range;
use std::sync::{Mutex, mpsc};

use anyhow::Result;
use simd_compiler::target::Arch;

use crate::batch::{Case, Judge};
use crate::choices::Choices;
use crate::generate::Function;
use crate::shrink;
use crate::subject::Subject;
use crate::tally::Tally;
use crate::toolchain::Toolchain;
use crate::verdict::{Failure, Verdict};

pub fn case<S: Subject>(seed: u64) -> Case<S> {
    Case { seed, function: S::generate(Choices::random(seed)) }
}

/// The seed alone decides how a function is built, so that a failure repeats in any range.
fn judge<S: Subject>(toolchain: &Toolchain, seed: u64) -> Judge<'_> {
    Judge { toolchain, build: S::BUILDS[(seed / S::BATCH) as usize % S::BUILDS.len()] }
}

/// Prints each failure as it is found, and with `verbose` every other verdict too.
pub fn run<S: Subject>(
    toolchain: &Toolchain,
    seeds: Range<u64>,
    jobs: usize,
    verbose: bool,
) -> Result<Tally<S>> {
    let batches = (seeds.start / S::BATCH..seeds.end.div_ceil(S::BATCH))
        .map(|batch| seeds.start.max(batch * S::BATCH)..seeds.end.min((batch + 1) * S::BATCH));
    let batches = &Mutex::new(batches);
    let next_batch = || batches.lock().expect("no thread panics with the lock").next();
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for sender in std::iter::repeat_n(sender, jobs) {
            scope.spawn(move || {
                std::iter::from_fn(next_batch).try_for_each(|batch| {
                    let cases: Vec<Case<S>> = batch.clone().map(case).collect();
                    let verdicts = judge::<S>(toolchain, batch.start).verdicts(&cases);
                    sender.send((cases, verdicts)).ok()
                })
            });
        }
        let mut tally = Tally::new(verbose);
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
    let mut tally = Tally::new(false);
    for case in seeds.map(case::<Function>) {
        if let Some(verdict) = case.function.verdict_of_expansion(arch) {
            tally.add(case, verdict);
        }
    }
    tally.failures.len()
}

/// A small function that fails in the same way, with its attribute.
pub fn minimise<S: Subject>(
    toolchain: &Toolchain,
    case: Case<S>,
    failure: Failure,
) -> Result<String> {
    let Case { seed, function } = case;
    let (kind, arch) = (failure.kind, toolchain.arch);
    let shows_in_expansion = function.verdict_of_expansion(arch).is_some();
    let (small, failure) = shrink::shrink((function, failure), |functions: &[S]| {
        let verdicts: Vec<Option<Verdict>> = if shows_in_expansion {
            functions.iter().map(|function| function.verdict_of_expansion(arch)).collect()
        } else {
            let cases: Vec<_> =
                functions.iter().map(|f| Case { seed, function: f.clone() }).collect();
            judge::<S>(toolchain, seed).verdicts(&cases)?.into_iter().map(Some).collect()
        };
        let same_kind = |verdict| match verdict {
            Some(Verdict::Failed(failure)) if failure.kind == kind => Some(failure),
            _ => None,
        };
        Ok(verdicts.into_iter().map(same_kind).collect())
    })?;
    Ok(format!("seed {seed} shrinks to this, and {failure}\n{}", small.vector_copy(arch)))
}
