//! `cargo vectorize profile`: runs the user's workload with probes in each vectorised function.

mod instrument;
mod kept;
pub mod model;
#[allow(dead_code, reason = "it is compiled here to be linted, and for its constants")]
mod probe;
mod records;
mod survey;
mod workload;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
pub use instrument::Setup;
use instrument::Unit;
pub use kept::Kept;
use workload::Workload;

use crate::cargo::Workspace;
use crate::cli::{Format, Profile};
use crate::console::{self, warn};
use crate::library::Library;
use crate::render;

/// A short workload is timed again, since the best of several times is steadier.
const MAX_ROUNDS: usize = 3;
const ENOUGH_TIME: Duration = Duration::from_secs(10);
/// Below the share that is worth the attribute, since a survey's probes slow the workload.
const SURVEYED_SHARE: f64 = 0.002;

pub fn run(options: &Profile) -> Result<()> {
    options.console.apply();
    let mut workload = Workload::new(options)?;
    let workspace = Workspace::find(workload.manifest().as_deref())?;
    let mut setup = prepare(options, &workload, &workspace)?;
    let scratch = tempfile::tempdir()?;
    let mut runs = 0..;
    let mut run = |setup: &Setup, kind| {
        let directory = scratch.path().join(runs.next().unwrap_or(0u8).to_string());
        fs::create_dir(&directory)?;
        workload.run(&workspace, setup, kind, &directory)?;
        records::read(&directory)
    };

    let mut counted = run(&setup, probe::COUNTING)?;
    let surveyed = Unit::current(&setup, workspace.root()).into_iter().flat_map(|it| it.surveyed);
    let mut cold = BTreeSet::from_iter(surveyed);
    if !cold.is_empty() {
        cold.retain(|place| counted.inclusive_share(place) < SURVEYED_SHARE);
        options.console.status("Trying", "the attribute on the functions that take time");
        setup.cold = Some(cold);
        counted = run(&setup, probe::COUNTING)?;
    }
    let (start, mut rounds) = (Instant::now(), Vec::new());
    while !counted.is_empty() && rounds.len() < MAX_ROUNDS && start.elapsed() < ENOUGH_TIME {
        options.console.status("Timing", "the workload again, twice");
        let [first, second] = probe::TURNS;
        match run(&setup, first).and_then(|it| Ok(it.merged(run(&setup, second)?))) {
            Ok(round) => rounds.push(round),
            Err(error) => {
                warn(&format!("the workload fails when it is run again to be timed: {error:#}"));
                break;
            }
        }
    }

    let units = Unit::current(&setup, workspace.root());
    let profile = records::summarise(&units, &counted, &rounds);
    if counted.is_empty() {
        warn(match options.all {
            true => "the workload calls no function that has the attribute or would take it",
            false => {
                "the workload calls no function under `#[vectorize]`; `--all` tries the others"
            }
        });
    }
    if options.all && workload.is_optimised() && !rounds.is_empty() {
        Kept::new(&units, &profile).save(&workspace)?;
    }
    console::print(&match options.format {
        Format::Text => render::profile::text(&profile, options.verbose),
        Format::Json => serde_json::to_string_pretty(&profile)? + "\n",
        Format::Html => render::profile::html(&profile, options.verbose),
    })
}

fn prepare(options: &Profile, workload: &Workload, workspace: &Workspace) -> Result<Setup> {
    if !workload.is_optimised() {
        warn("this is a debug build, whose times say little; add `--release`");
    }
    let members = workspace.metadata.packages.iter();
    let members = members.filter(|it| !it.targets.iter().any(|it| it.is_proc_macro()));
    let dependencies = members.map(|it| (it.name.to_string(), workspace.dependency(&it.name)));
    let dependencies: BTreeMap<_, _> = dependencies.collect();
    let lacks_core =
        dependencies.values().any(|it| it.as_ref().is_none_or(|it| it.condition.is_some()));
    let build = || {
        Library::build(
            workspace,
            workload.target().as_deref(),
            workload.is_offline(),
            &options.console,
        )
    };
    let library = (options.all && lacks_core).then(build).transpose();
    Ok(Setup {
        tries_all: options.all,
        cold: None,
        is_optimised: workload.is_optimised(),
        notes: workspace.notes().join("profile"),
        probes: workspace.directory.join("probes"),
        dependencies,
        library: library.context("cannot build simd-core, which `--all` needs")?,
    })
}
