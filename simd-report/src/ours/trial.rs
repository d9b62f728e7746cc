//! Tries the attribute on the functions that lack it.
//!
//! The macro sees no types. It takes `self.items.iter()` for the iterator of a slice, and leaves it
//! to rustc to object if `items` is a set. So only rustc can confirm that a loop would be accepted.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};

use super::{Asker, Finding};
use crate::model::Refusal;
use crate::rustc::Invocation;
use crate::source::{Edits, Mirror};

pub struct Trial<'a> {
    pub asker: &'a Asker<'a>,
    /// With simd-core at hand.
    pub invocation: &'a Invocation,
    /// The crate's files, its root first.
    pub paths: &'a [String],
    pub scratch: &'a Path,
}

/// An error of rustc's, with the candidate and the loop that it is in.
struct Objection {
    message: String,
    place: Option<(usize, Option<usize>)>,
}

impl Trial<'_> {
    /// Refuses each loop that rustc objects to, until the crate compiles with all that are left.
    pub fn confirm(&self, findings: &mut [Finding]) -> Result<()> {
        let candidates = (0..findings.len()).filter(|&it| findings[it].is_candidate());
        self.admit(candidates.collect(), findings)
    }

    /// Adds these to the ones that are confirmed.
    fn admit(&self, mut batch: Vec<usize>, findings: &mut [Finding]) -> Result<()> {
        while !batch.is_empty() {
            let objections = self.objections(&batch, findings)?;
            let Some(first) = objections.first() else { break };
            if objections.iter().all(|it| it.place.is_none()) {
                // An attribute has broken some other function, so only halving finds which.
                if let [only] = batch[..] {
                    findings[only].refuse(None, &Refusal::new(&first.message, None), self.asker);
                    return Ok(());
                }
                let second = batch.split_off(batch.len() / 2);
                return self.admit(batch, findings).and_then(|()| self.admit(second, findings));
            }
            for Objection { message, place } in objections {
                let Some((number, within)) = place else { continue };
                findings[number].refuse(within, &Refusal::new(&message, None), self.asker);
            }
            batch.retain(|&number| findings[number].is_candidate());
        }
        batch.into_iter().for_each(|number| findings[number].is_confirmed = true);
        Ok(())
    }

    /// A copy of the crate in which the chosen candidates have their attributes.
    pub fn mirror(
        &self,
        findings: &[Finding],
        is_chosen: impl Fn(usize) -> bool,
    ) -> Result<Mirror> {
        let mut mirror = Mirror::new(self.scratch.join("trial"), self.paths)?;
        let core = self.invocation.core_crate().context("simd-core is at hand")?;
        for (number, file) in self.asker.files.iter().enumerate() {
            let chosen = findings
                .iter()
                .enumerate()
                .filter(|(at, it)| it.file_number == number && is_chosen(*at));
            let insertions = chosen.flat_map(|(_, finding)| insertions(finding, core)).collect();
            mirror.edit(file, Edits { insertions, ..Edits::default() })?;
        }
        Ok(mirror)
    }

    fn objections(&self, batch: &[usize], findings: &[Finding]) -> Result<Vec<Objection>> {
        let mirror =
            self.mirror(findings, |it| batch.contains(&it) || findings[it].is_confirmed)?;
        let mut command = self.invocation.with_root(&mirror.path(&self.paths[0])?);
        command.args(["--emit=metadata", "--error-format=json", "--out-dir"]).arg(self.scratch);
        command.args(mirror.rustc_arguments());
        let output = command.output().context("cannot start rustc")?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        let errors =
            stderr.lines().filter_map(|line| serde_json::from_str::<Diagnostic>(line).ok());
        let mut objections = Vec::new();
        for error in errors.filter(|it| it.level == DiagnosticLevel::Error) {
            let place = locate(&error).and_then(|(file, offset)| {
                let holds = |bytes: &Range<usize>| mirror.bytes(file, bytes).contains(&offset);
                let is_there = |it: &Finding| it.file_number == file && holds(&it.function.bytes);
                let number = *batch.iter().rfind(|&&it| is_there(&findings[it]))?;
                let loops = &findings[number].loops;
                let around =
                    (0..loops.len()).filter(|&it| loops[it].is_taken() && holds(&loops[it].bytes));
                Some((number, around.min_by_key(|&it| loops[it].bytes.len())))
            });
            objections.push(Objection { message: error.message, place });
        }
        if objections.is_empty() && !output.status.success() {
            objections
                .push(Objection { message: "rustc fails with the attribute".into(), place: None });
        }
        Ok(objections)
    }
}

/// They add no line.
fn insertions(finding: &Finding, core: &str) -> Vec<(usize, String)> {
    let mut all = vec![(finding.function.signature, format!("#[{}] ", finding.attribute(core)))];
    for bytes in finding.loops.iter().filter(|it| it.needs_scalar).map(|it| &it.bytes) {
        let is_chain = finding.file.is_chain(bytes);
        let [open, close] = if is_chain { ["({ #[scalar] ", "})"] } else { ["{ #[scalar] ", "}"] };
        all.extend([(bytes.start, open.to_owned()), (bytes.end, close.to_owned())]);
    }
    all
}

/// The number of the edited file that an error is in, and its offset there.
fn locate(error: &Diagnostic) -> Option<(usize, usize)> {
    let primary = error.spans.iter().find(|it| it.is_primary);
    let mut calls = std::iter::successors(primary, |span| Some(&span.expansion.as_ref()?.span));
    calls.find_map(|span| Some((Mirror::file_number(&span.file_name)?, span.byte_start as usize)))
}
