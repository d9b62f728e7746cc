//! `cargo vectorize fix`: adds the attribute to the functions that gain.

mod edit;
mod vcs;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use crate::cargo::Workspace;
use crate::cli::{Fix, Request};
use crate::console::warn;
use crate::library::cargo_add;
use crate::model::{Advice, Function};
use crate::profile::Kept;
use crate::report::Job;
use crate::rustc::Invocation;

/// A file's text, before and after.
struct Change {
    path: PathBuf,
    old: String,
    new: String,
}

pub fn run(options: &Fix) -> Result<()> {
    let Fix { console, build, .. } = options;
    console.apply();
    let workspace = Workspace::find(build.manifest_path.as_deref())?;
    vcs::check(workspace.root(), options)?;
    let crates = with_dependency(workspace.build(build, console)?, &workspace)?;
    let profile = Kept::load(&workspace);
    let covers_all = |profile: &&Kept| {
        crates.iter().all(|it| it.root().is_ok_and(|root| profile.covers(&root.to_string_lossy())))
    };
    let measured = profile.as_ref().filter(covers_all).map(Kept::names);
    let request =
        Request { filter: options.filter.clone(), all: true, measured, ..Request::default() };
    let report = Job::new(&workspace, &request, build, console).report(&crates)?;

    let chosen = choose(&report.functions, profile.as_ref(), &workspace);
    if chosen.is_empty() {
        let hint =
            if profile.is_some() { "" } else { "; `cargo vectorize profile --all` may find some" };
        console.status("Unchanged", &format!("no other function is known to gain{hint}"));
        return Ok(());
    }
    let changes = changes(&chosen, &workspace)?;
    let applied = changes.iter().try_for_each(|it| write(&it.path, &it.new));
    if let Err(error) = applied.and_then(|()| workspace.build(build, console)) {
        for Change { path, old, .. } in &changes {
            if fs::read_to_string(path).ok().as_ref() != Some(old) {
                write(path, old)?;
            }
        }
        bail!(
            "the crate does not build with the attributes, so its files are as they were: {error:#}"
        );
    }
    if let Some(profile) = profile {
        profile.follow(&workspace)?;
    }
    for (Function { function, file, .. }, evidence) in &chosen {
        console.status("Fixed", &format!("`{function}` in {file} ({evidence})"));
    }
    Ok(())
}

fn write(path: &PathBuf, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

/// The crates that can name the attribute. For the others it says how to mend that.
fn with_dependency(crates: Vec<Invocation>, workspace: &Workspace) -> Result<Vec<Invocation>> {
    let (ready, others): (Vec<_>, Vec<_>) =
        crates.into_iter().partition(|it| it.core_crate().is_some());
    let advice = |invocation: &Invocation| {
        let name = invocation.package();
        match workspace.dependency(name).and_then(|it| it.condition) {
            Some(condition) => format!(
                "`{name}` has simd-core only under `cfg({condition})`, which this build lacks"
            ),
            None => {
                let line = cargo_add((workspace.metadata.packages.len() > 1).then_some(name));
                format!("`{name}` does not depend on simd-core; to add it, run\n\n    {line}\n")
            }
        }
    };
    let mut advice = Vec::from_iter(others.iter().map(advice));
    advice.sort();
    advice.dedup();
    let last = advice.pop_if(|_| ready.is_empty());
    advice.iter().for_each(|message| warn(message));
    last.map_or(Ok(ready), |message| Err(anyhow::Error::msg(message)))
}

/// The functions that gain, each with the evidence.
fn choose<'a>(
    functions: &'a [Function],
    profile: Option<&Kept>,
    workspace: &Workspace,
) -> Vec<(&'a Function, String)> {
    let evidence = |function: &Function| match profile.filter(|it| it.covers(&function.file)) {
        Some(profile) => profile.gain(function).map(|gain| format!("{gain:.1}× measured")),
        None if function.verdict != Advice::Add => None,
        None => {
            Some(function.gain.map_or("a matrix product".into(), |it| format!("{it:.1}× modelled")))
        }
    };
    let is_editable = |function: &Function| {
        let path = workspace.root().join(&function.file);
        let packages =
            workspace.metadata.packages.iter().filter_map(|it| it.manifest_path.parent());
        let mut homes = packages.chain([&*workspace.metadata.workspace_root]);
        homes.any(|home| path.starts_with(home)) && !path.starts_with(&workspace.directory)
    };
    let candidates =
        functions.iter().filter(|it| it.attribute.is_some() && it.confirmed && is_editable(it));
    let mut chosen = Vec::from_iter(candidates.filter_map(|it| Some((it, evidence(it)?))));
    for (it, _) in chosen.extract_if(.., |(it, _)| !it.scalar_lines.is_empty()) {
        warn(&format!(
            "`{0}` would gain, but needs `#[scalar]` too: see `cargo vectorize report --all {0}`",
            it.function
        ));
    }
    chosen
}

fn changes(chosen: &[(&Function, String)], workspace: &Workspace) -> Result<Vec<Change>> {
    let mut by_file: BTreeMap<PathBuf, Vec<_>> = BTreeMap::new();
    for (function, _) in chosen {
        let path = fs::canonicalize(workspace.root().join(&function.file))?;
        by_file
            .entry(path)
            .or_default()
            .extend(function.attribute.as_deref().map(|it| (function.extent, it)));
    }
    let change = |(path, attributes): (PathBuf, Vec<_>)| {
        let old = fs::read_to_string(&path)?;
        let new = edit::annotated(&old, attributes)
            .with_context(|| format!("{} has changed meanwhile", path.display()))?;
        Ok(Change { path, old, new })
    };
    by_file.into_iter().map(change).collect()
}
