//! Tries the attribute on the functions that lack it.
//!
//! The macro sees no types. It takes `self.items.iter()` for the iterator of a slice, and leaves it
//! to rustc to object if `items` is a set. So only rustc can confirm that a loop would be accepted.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};

use super::{Findings, Loop};
use crate::model::Refusal;
use crate::rustc::Invocation;
use crate::source::{Edits, File, Function, Mirror};
use crate::warn;
use crate::wrapper::Job;

/// Turns each loop that rustc objects to into a refused one. `paths` starts with the crate's root.
pub fn try_attribute(
    findings: &mut [Findings],
    invocation: &Invocation,
    job: &Job,
    paths: &[String],
    scratch: &Path,
) -> Result<()> {
    let mut functions = findings.iter().flat_map(|(_, functions)| functions);
    if !functions.any(|(function, loops)| is_candidate(function, loops)) {
        return Ok(());
    }
    let name = invocation.crate_name();
    let Some(core) = invocation.core_crate() else {
        warn(&format!(
            "`{name}` does not depend on simd-core, so rustc cannot check what the macro guesses about types"
        ));
        return Ok(());
    };
    job.status("Trying", &format!("the attribute on the other loops of {name}"));
    let mut mirror = Mirror::new(scratch.join("trial"), paths)?;
    for (file, functions) in findings.iter() {
        let candidates = functions.iter().filter(|(function, loops)| is_candidate(function, loops));
        let insertions =
            candidates.flat_map(|(function, loops)| annotate(file, function, loops, core));
        mirror.edit(file, Edits { insertions: insertions.collect(), ..Edits::default() })?;
    }
    let mut command = invocation.with_root(&mirror.path(&paths[0])?);
    command.args(["--emit=metadata", "--error-format=json", "--out-dir"]).arg(scratch);
    let output = command.args(mirror.rustc_arguments()).output().context("cannot start rustc")?;

    for line in String::from_utf8_lossy(&output.stderr).lines() {
        let Some((number, offset, error)) = locate_error(line) else { continue };
        let holds = |bytes: &Range<usize>| mirror.bytes(number, bytes).contains(&offset);
        let mut functions = findings[number].1.iter_mut();
        let Some((_, loops)) = functions.rfind(|(function, _)| holds(&function.bytes)) else {
            continue;
        };
        let is_in_a_loop = loops.iter().any(|found| holds(&found.bytes));
        let blamed = loops.iter_mut().filter(|found| !is_in_a_loop || holds(&found.bytes));
        for found in blamed.filter(|found| found.refusal.is_none()) {
            let refusal = Some(Refusal::new(&error.message, None));
            *found = Loop { bytes: found.bytes.clone(), refusal, ..Loop::default() };
        }
    }
    Ok(())
}

fn is_candidate(function: &Function, loops: &[Loop]) -> bool {
    function.arguments.is_none()
        && !function.is_lanewise
        && loops.iter().any(|found| found.refusal.is_none())
}

/// The attribute, and `#[scalar]` on each loop that the macro refuses by itself.
fn annotate(file: &File, function: &Function, loops: &[Loop], core: &str) -> Vec<(usize, String)> {
    let mut insertions = vec![(function.bytes.start, format!("#[{core}::vectorize] "))];
    for Loop { bytes, .. } in loops.iter().filter(|found| found.refusal.is_some()) {
        let is_chain = file.is_chain(bytes);
        let [open, close] = if is_chain { ["({ #[scalar] ", "})"] } else { ["{ #[scalar] ", "}"] };
        insertions.extend([(bytes.start, open.to_owned()), (bytes.end, close.to_owned())]);
    }
    insertions
}

/// An error in one of the mirror's edited files, after the file's number and the error's offset.
fn locate_error(line: &str) -> Option<(usize, usize, Diagnostic)> {
    // The macro's own errors have no code. They are about loops that the report does not list.
    let error =
        serde_json::from_str::<Diagnostic>(line).ok().filter(|error| error.code.is_some())?;
    let primary =
        error.spans.iter().find(|it| it.is_primary && error.level == DiagnosticLevel::Error);
    let mut calls = std::iter::successors(primary, |span| Some(&span.expansion.as_ref()?.span));
    let (number, offset) =
        calls.find_map(|span| Some((Mirror::file_number(&span.file_name)?, span.byte_start)))?;
    Some((number, offset as usize, error))
}
