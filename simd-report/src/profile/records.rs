//! Reads what the probes wrote, and sums it up for each function.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};

use super::instrument::{Probed, Unit};
use super::model::{Function, Loop, Profile, Reason, Scalar};
use super::survey::Place;
use crate::model::{Advice, Report};

/// Calls, their nanoseconds, and the nanoseconds and number of the probed calls within them.
type Sums = [f64; 4];
type WrittenLoop = (usize, Vec<[u64; 2]>, u64, Vec<u64>);
type WrittenFunction = (Vec<u8>, Vec<u8>, usize, u64, Vec<[Sums; 2]>, Vec<WrittenLoop>);

/// A function's file, the line of its attribute, and its name.
type Key = (String, usize, String);

/// All the processes of one run, or of two.
#[derive(Default)]
pub struct Run {
    seconds: f64,
    parts: BTreeMap<Key, Vec<WrittenFunction>>,
}

pub fn read(directory: &Path) -> Result<Run> {
    let mut run = Run::default();
    for file in std::fs::read_dir(directory)? {
        let (seconds, functions): (f64, Vec<WrittenFunction>) =
            serde_json::from_slice(&std::fs::read(file?.path())?)
                .context("a process left half a record")?;
        run.seconds += seconds;
        for function in functions {
            let [name, file] =
                [&function.0, &function.1].map(|it| String::from_utf8_lossy(it).into_owned());
            run.parts.entry((file, function.2, name)).or_default().push(function);
        }
    }
    Ok(run)
}

impl Run {
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// Of a surveyed function, with the functions that it calls.
    pub fn inclusive_share(&self, (file, line): &Place) -> f64 {
        let slots = self.slots(&(file.clone(), *line, String::new()));
        slots.as_flattened().iter().map(|sums| sums[1]).sum::<f64>() / 1e9 / self.seconds.max(1e-6)
    }

    pub fn merged(mut self, other: Self) -> Self {
        self.seconds += other.seconds;
        other
            .parts
            .into_iter()
            .for_each(|(key, parts)| self.parts.entry(key).or_default().extend(parts));
        self
    }

    /// For each slot, vectorised and original.
    fn slots(&self, key: &Key) -> Vec<[Sums; 2]> {
        let slots = self.parts.get(key).into_iter().flatten().map(|part| part.4.clone());
        let sum = slots.reduce(|mut all, more| {
            let sums = all.as_flattened_mut().as_flattened_mut();
            sums.iter_mut()
                .zip(more.as_flattened().as_flattened())
                .for_each(|(sum, part)| *sum += part);
            all
        });
        sum.unwrap_or_default()
    }
}

/// A function's seconds in one run, vectorised and original. Each slot counts at its best round.
fn seconds(rounds: &[Vec<[Sums; 2]>]) -> Option<[f64; 2]> {
    let first = rounds.first()?;
    // Probed functions within it answer for their own time, unless its kernels have taken them in.
    let within = |side: usize| {
        let sum = |field: usize| first.iter().map(|slot| slot[side][field]).sum::<f64>();
        sum(3) / sum(0)
    };
    let is_exclusive = within(0) >= 0.9 * within(1);
    let mean = |&[calls, time, time_within, _]: &Sums| {
        (calls > 0.0).then(|| (time - if is_exclusive { time_within } else { 0.0 }) / calls)
    };
    let slot = |(number, sides): (usize, &[Sums; 2])| {
        let best =
            |side| rounds.iter().filter_map(|it| mean(&it.get(number)?[side])).reduce(f64::min);
        let calls = (sides[0][0] + sides[1][0]) / 2.0;
        // What the clock cannot resolve may even come out negative.
        Some([best(0)?, best(1)?].map(|nanoseconds| nanoseconds.max(1.0) * calls / 1e9))
    };
    first.iter().enumerate().filter_map(slot).reduce(|a, b| [a[0] + b[0], a[1] + b[1]])
}

fn loops(parts: &[WrittenFunction]) -> Vec<Loop> {
    let mut by_line: BTreeMap<usize, Vec<&WrittenLoop>> = BTreeMap::new();
    parts.iter().flat_map(|part| &part.5).for_each(|it| by_line.entry(it.0).or_default().push(it));
    let sum = |(line, copies): (usize, Vec<&WrittenLoop>)| {
        let total =
            |part: &dyn Fn(&WrittenLoop) -> u64| copies.iter().map(|it| part(it)).sum::<u64>();
        let sizes =
            (0..copies[0].1.len()).map(|bits| [0, 1].map(|field| total(&|it| it.1[bits][field])));
        let [runs, iterations] = [0, 1].map(|field| sizes.clone().map(|it| it[field]).sum::<u64>());
        let mut below = 0;
        let middle = sizes.clone().find(|size| {
            below += size[1];
            below * 2 > iterations
        });
        let scalar = Reason::ALL
            .map(|reason| Scalar { reason, iterations: total(&|it| it.3[reason as usize]) });
        let mut scalar = Vec::from_iter(scalar.into_iter().filter(|it| it.iterations > 0));
        scalar.sort_by_key(|it| std::cmp::Reverse(it.iterations));
        let usual_count = middle.map_or(0, |[runs, iterations]| iterations / runs);
        Loop { line, runs, iterations, usual_count, vector_iterations: total(&|it| it.2), scalar }
    };
    by_line.into_iter().map(sum).collect()
}

/// Each of the `rounds` is two timed runs.
pub fn summarise(units: &[Unit], counted: &Run, rounds: &[Run]) -> Profile {
    let mut known = Vec::from_iter(units.iter().flat_map(|unit| &unit.functions));
    known.sort_by_key(|it| (&it.file, it.lines.end(), &it.function));
    known.dedup_by_key(|it| (&it.file, it.lines.end(), &it.function));
    let is_at = |it: &Probed, (file, line, name): &Key| {
        it.file == *file && it.lines.contains(line) && it.function.rsplit("::").next() == Some(name)
    };
    let mut keys = Vec::from_iter(
        counted.parts.keys().map(|key| (key.clone(), known.iter().find(|it| is_at(it, key)))),
    );
    let uncalled = known.iter().filter(|it| !counted.parts.keys().any(|key| is_at(it, key)));
    keys.extend(uncalled.map(|it| ((it.file.clone(), 0, it.function.clone()), Some(it))));

    let times = |key: &Key| seconds(&Vec::from_iter(rounds.iter().map(|round| round.slots(key))));
    let times = Vec::from_iter(keys.iter().map(|(key, _)| times(key)));
    // Half of the calls in a timed run had the attribute.
    let saved: f64 = times.iter().flatten().map(|[ours, original]| original - ours).sum();
    let probed: f64 = times.iter().flatten().map(|[_, original]| original).sum();
    let whole =
        rounds.iter().map(|round| ((round.seconds + saved) / 2.0).max(probed)).reduce(f64::min);

    let function = |((key, source), time): ((Key, Option<&&Probed>), Option<[f64; 2]>)| {
        let parts = counted.parts.get(&key).map_or(&[][..], Vec::as_slice);
        let loops = loops(parts);
        let iterations: u64 = loops.iter().map(|it| it.iterations).sum();
        let vector: u64 = loops.iter().map(|it| it.vector_iterations).sum();
        let attribute = source.and_then(|it| it.attribute.clone());
        Function {
            package: source.map(|it| it.package.clone()),
            function: source.map_or(key.2, |it| it.function.clone()),
            file: key.0,
            line: source.map_or(key.1, |it| *it.lines.end()),
            annotated: attribute.is_none(),
            attribute,
            verdict: Advice::Measure,
            calls: parts.iter().map(|part| part.3).sum(),
            vector_share: vector as f64 / iterations.max(1) as f64,
            time_share: time.zip(whole).map(|([_, original], whole)| original / whole),
            speed_up: time.map(|[ours, original]| original / ours),
            loops,
        }
        .judged()
    };
    let mut functions = Vec::from_iter(keys.into_iter().zip(times).map(function));
    functions.sort_by(|a, b| {
        (a.calls == 0).cmp(&(b.calls == 0)).then(b.saving().total_cmp(&a.saving()))
    });
    Profile { version: Report::VERSION, seconds: whole, functions }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interrupted_slot_counts_at_its_best() {
        let round = |first: f64, second: f64| {
            [first, second].map(|ours| [[2.0, ours, 0.0, 0.0], [2.0, 4e9, 0.0, 0.0]]).into()
        };
        assert_eq!(seconds(&[round(1e9, 90e9), round(70e9, 1e9)]), Some([2.0, 8.0]));
    }

    #[test]
    fn a_callee_keeps_its_own_time_unless_it_is_inlined() {
        let original = [1.0, 10e9, 8e9, 5.0];
        assert_eq!(seconds(&[vec![[[1.0, 4e9, 2e9, 5.0], original]]]), Some([2.0, 2.0]));
        assert_eq!(seconds(&[vec![[[1.0, 4e9, 0.0, 0.0], original]]]), Some([4.0, 10.0]));
    }
}
