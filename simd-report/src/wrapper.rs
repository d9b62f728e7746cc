//! Stands between cargo and rustc for each crate of the workspace.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use annotate_snippets::renderer::AnsiColor;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::analysis;
use crate::cli::Request;
use crate::model::Loop;
use crate::rustc::{self, Invocation};

/// Names the directory of this run, and so differs from run to run.
pub const RUN_VARIABLE: &str = "CARGO_VECTORIZE_RUN";
/// Changes whenever the user may have selected other packages.
pub const SELECTION_VARIABLE: &str = "CARGO_VECTORIZE_SELECTION";
pub const JOB_FILE: &str = "job.json";
pub const RESULTS_DIRECTORY: &str = "results";

/// What a crate's file of results holds. A failure here would be buried in cargo's own error.
pub type Outcome = Result<Vec<Loop>, String>;

#[derive(Deserialize, Serialize)]
pub struct Job {
    pub request: Request,
    /// The name of llvm-mca.
    pub mca: Option<String>,
}

impl Job {
    /// Prints a line of progress, as cargo does.
    pub fn status(&self, verb: &str, message: &str) {
        let green = AnsiColor::BrightGreen.on_default().bold();
        if !self.request.quiet {
            anstream::eprintln!("{green}{verb:>12}{green:#} {message}");
        }
    }
}

pub fn run(directory: &Path) -> Result<ExitCode> {
    // Cargo adds colour to a pipe only through rustc, but strips it again where it is unwanted.
    anstream::ColorChoice::Always.write_global();
    let invocation = Invocation::from_arguments()?;
    let is_selected =
        std::env::var_os("CARGO_PRIMARY_PACKAGE").is_some() && invocation.is_optimised();
    if !invocation.build(is_selected).status().context("cannot start rustc")?.success() {
        return Ok(ExitCode::FAILURE);
    }
    let Some(dependency_file) = invocation.dependency_file() else { return Ok(ExitCode::SUCCESS) };
    if !is_selected {
        rebuild_when_changed(&dependency_file, SELECTION_VARIABLE)?;
        return Ok(ExitCode::SUCCESS);
    }
    rebuild_when_changed(&dependency_file, RUN_VARIABLE)?;

    let job = serde_json::from_slice(&fs::read(directory.join(JOB_FILE))?)?;
    let loops = analysis::analyse(&invocation, &job, &rustc::source_files(&dependency_file)?);
    let outcome: Outcome = loops.map_err(|error| format!("{error:#}"));
    let name = dependency_file.file_name().context("a dependency file has a name")?;
    fs::write(directory.join(RESULTS_DIRECTORY).join(name), serde_json::to_vec(&outcome)?)?;
    Ok(ExitCode::SUCCESS)
}

/// Tells cargo that the crate depends on a variable, as rustc does for `env!`.
fn rebuild_when_changed(dependency_file: &Path, variable: &str) -> Result<()> {
    let value = std::env::var(variable)?.replace('\\', r"\\");
    let mut file = fs::OpenOptions::new().append(true).open(dependency_file)?;
    Ok(writeln!(file, "\n# env-dep:{variable}={value}")?)
}
