//! Starts the build, and gathers what the wrapper finds in it.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use cargo_metadata::MetadataCommand;

use crate::cli::Options;
use crate::model::{Loop, Report};
use crate::wrapper::{self, Job, Outcome};
use crate::{mca, warn};

/// `None` if cargo failed.
pub fn analyse(options: &Options) -> Result<Option<Report>> {
    let mut metadata = MetadataCommand::new();
    if let Some(path) = &options.build.manifest_path {
        metadata.manifest_path(path);
    }
    let metadata = match metadata.no_deps().verbose(true).exec() {
        Err(cargo_metadata::Error::CargoMetadata { .. }) => return Ok(None),
        metadata => metadata?,
    };

    let mca = options.request.cpu.as_ref().and_then(|_| mca::find());
    if options.request.cpu.is_some() && mca.is_none() {
        warn("llvm-mca is not on the PATH, so no cycles are modelled");
    }
    let cpu = options.request.cpu.clone().filter(|_| mca.is_some());
    let run = tempfile::tempdir()?;
    let job = Job { request: options.request.clone(), mca };
    fs::write(run.path().join(wrapper::JOB_FILE), serde_json::to_vec(&job)?)?;
    let results = run.path().join(wrapper::RESULTS_DIRECTORY);
    fs::create_dir(&results)?;

    let mut build = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    build.args(["build", "--release"]).args(options.build.arguments());
    if let Some(path) = &options.build.manifest_path {
        build.arg("--manifest-path").arg(path);
    }
    let selection = format!("{:?} {:?}", std::env::current_dir()?, build.get_args());
    let directory = metadata.target_directory.join("vectorize");
    let status = build
        .arg(format!("--color={}", options.color))
        .args(options.request.quiet.then_some("--quiet"))
        .arg(format!("--target-dir={directory}"))
        .env("CARGO_BUILD_BUILD_DIR", &directory)
        .env("RUSTC_WORKSPACE_WRAPPER", std::env::current_exe()?)
        .env(wrapper::RUN_VARIABLE, run.path())
        .env(wrapper::SELECTION_VARIABLE, selection)
        // Link-time optimisation would put off the loop vectoriser until the link.
        .env("CARGO_PROFILE_RELEASE_LTO", "off")
        .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "3")
        .status()
        .context("cannot start cargo")?;
    if !status.success() {
        return Ok(None);
    }

    let mut loops: Vec<Loop> = Vec::new();
    for file in fs::read_dir(results)? {
        let outcome: Outcome = serde_json::from_slice(&fs::read(file?.path())?)?;
        loops.extend(outcome.map_err(anyhow::Error::msg)?);
    }
    // Two crates may share a file, and a function reports the loops of one that it holds and calls.
    let place = |entry: &Loop| (entry.file.clone(), entry.extent);
    loops.sort_by_key(|entry| (place(entry), !entry.annotated, entry.llvm.vectorized.is_none()));
    loops.dedup_by_key(|entry| place(entry));
    Ok(Some(Report { version: Report::VERSION, cpu, loops }))
}
