//! Compiles one crate for a profile, within the wrapper.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::survey::{self, Place};
use crate::digest;
use crate::library::Library;
use crate::ours::{Asker, Dependency, Trial};
use crate::rustc::{self, Invocation};
use crate::source::{Configuration, File, Function, Mirror};
use crate::wrapper::compile;

/// Tells the macro to write its probes.
const PROBES_VARIABLE: &str = "CARGO_VECTORIZE_PROBES";

#[derive(Clone, Deserialize, Serialize)]
pub struct Setup {
    pub tries_all: bool,
    /// The functions that are not worth trying, once a survey has found them.
    pub cold: Option<BTreeSet<Place>>,
    /// If so, what is not optimised serves only build scripts and macros.
    pub is_optimised: bool,
    /// Where each [`Unit`] is written.
    pub notes: PathBuf,
    /// Where the crate of the probes is built.
    pub probes: PathBuf,
    /// Of each member.
    pub dependencies: BTreeMap<String, Option<Dependency>>,
    pub library: Option<Library>,
}

/// A crate as it was compiled.
#[derive(Deserialize, Serialize)]
pub struct Unit {
    setup: u64,
    /// The functions that were timed. If there are any, none was tried.
    pub surveyed: BTreeSet<Place>,
    /// Each file, with the digest of its text.
    pub sources: BTreeMap<String, u64>,
    pub functions: Vec<Probed>,
}

#[derive(Deserialize, Serialize)]
pub struct Probed {
    pub package: String,
    pub function: String,
    pub file: String,
    /// From its first attribute to its signature.
    pub lines: RangeInclusive<usize>,
    /// The one that it was tried with.
    pub attribute: Option<String>,
}

pub fn text_digest(path: &Path) -> u64 {
    digest(fs::read(path).ok())
}

impl Unit {
    /// Cargo does not compile a fresh crate again, so these are all that still match their sources.
    pub fn current(setup: &Setup, root: &Path) -> Vec<Self> {
        let files = fs::read_dir(&setup.notes).into_iter().flatten().flatten();
        let units =
            files.filter_map(|it| serde_json::from_slice::<Self>(&fs::read(it.path()).ok()?).ok());
        let is_current = |unit: &Self| {
            unit.sources.iter().all(|(path, &then)| text_digest(&root.join(path)) == then)
        };
        units.filter(|unit| unit.setup == setup.stage() && is_current(unit)).collect()
    }
}

impl Setup {
    fn stage(&self) -> u64 {
        digest((self.tries_all, &self.cold))
    }

    pub fn covers(&self, invocation: &Invocation) -> bool {
        // These are members in simd-core's own workspace, and cannot use it.
        let is_beneath = ["simd-core", "simd-targets"].contains(&invocation.package());
        !is_beneath
            && !invocation.runs_in_build()
            && (invocation.is_optimised() || !self.is_optimised)
    }

    /// With these, rustc finds what a profiled crate depends on.
    pub fn search_arguments(&self) -> impl Iterator<Item = String> {
        let own = ["-L".into(), format!("dependency={}", self.probes.display())];
        own.into_iter().chain(self.library.iter().flat_map(Library::search_arguments))
    }

    pub fn compile(&self, asked: &Invocation) -> Result<()> {
        let plain = asked.with(self.search_arguments());
        let scratch = tempfile::tempdir()?;
        let dependency_file = plain.dependency_file().context("a crate has sources")?;
        // Integration tests and benchmarks are workloads.
        let tries = self.tries_all && std::env::var_os("CARGO_TARGET_TMPDIR").is_none();
        let rules = scratch.path().join("rules.d");
        let mut check = plain.with_root(plain.root()?);
        check
            .arg(format!("--emit=dep-info={}", rules.display()))
            .args(tries.then_some("--emit=metadata"));
        if !check.arg("--out-dir").arg(scratch.path()).stderr(Stdio::null()).status()?.success() {
            return compile(plain.unchanged());
        }
        let paths = rustc::source_files(&rules)?;
        let configuration = Configuration::new(&plain.configuration()?);
        let files =
            Vec::from_iter(paths.iter().filter_map(|path| File::read(path, &configuration)));
        let probed = |file: &File, function: &Function, attribute| {
            let start = file.extent(&(function.bytes.start..function.signature));
            let (package, name) = (plain.package().to_owned(), function.name.clone());
            Probed {
                package,
                function: name,
                file: file.path.clone(),
                lines: start.line..=start.end_line,
                attribute,
            }
        };
        let all = files.iter().flat_map(|file| file.functions.iter().map(move |it| (file, it)));
        let annotated = all.filter(|(_, it)| it.arguments.is_some());
        let mut functions = Vec::from_iter(annotated.map(|(file, it)| probed(file, it, None)));

        let mut invocation = plain.with(["--cap-lints=allow".into()]);
        let of_copy = |original: &Invocation, mirror: Mirror| -> Result<Invocation> {
            let root = mirror.path(&paths[0])?.display().to_string();
            let copy = original.replacing(|it| rustc::is_root(it).then(|| root.clone()));
            Ok(copy.with(mirror.original_names(&paths)?).with(["--cap-lints=allow".into()]))
        };
        let surveys = tries && self.cold.is_none();
        let surveyed = if surveys { survey::places(&files) } else { BTreeSet::new() };
        if !surveyed.is_empty() {
            invocation = of_copy(&plain, survey::mirror(&files, &paths, scratch.path())?)?;
        } else if tries {
            let library = self.library.iter().filter(|_| plain.core_crate().is_none());
            let with_core = plain.with(library.flat_map(Library::arguments));
            let dependency = self.dependencies.get(plain.package()).and_then(Option::as_ref);
            let asker = Asker::new(&plain, (&files, &configuration), dependency)?.for_this_arch();
            let mut findings = asker.findings(|file, it| {
                let is_cold = self.cold.iter().any(|all| all.contains(&survey::place(file, it)));
                it.arguments.is_none() && !it.is_in_tests && !is_cold
            });
            findings.retain(|it| with_core.core_crate().is_some() && it.may_pay());
            let trial = Trial {
                asker: &asker,
                invocation: &with_core,
                paths: &paths,
                scratch: scratch.path(),
            };
            trial.confirm(&mut findings)?;
            findings.retain(|it| it.is_confirmed);
            if !findings.is_empty() {
                invocation = of_copy(&with_core, trial.mirror(&findings, |_| true)?)?;
            }
            functions.extend(
                findings
                    .iter()
                    .map(|it| probed(it.file, it.function, Some(it.spelt_attribute(dependency)))),
            );
        }
        let mut command = invocation.unchanged();
        command.arg(format!("--extern=simd_probe={}", self.probe_crate(&plain)?.display()));
        command.env(PROBES_VARIABLE, "1");
        compile(command)?;
        // Cargo must watch the real files, and not their copies.
        fs::copy(rules, &dependency_file)?;

        let sources = paths.iter().map(|path| (path.clone(), text_digest(path.as_ref()))).collect();
        let unit = Unit { setup: self.stage(), surveyed, sources, functions };
        fs::create_dir_all(&self.notes)?;
        Ok(fs::write(
            self.notes.join(format!("{:016x}", digest(dependency_file))),
            serde_json::to_vec(&unit)?,
        )?)
    }

    /// Builds it once for each compiler and target.
    fn probe_crate(&self, invocation: &Invocation) -> Result<PathBuf> {
        const SOURCE: &str = include_str!("probe.rs");
        let key = format!("{:016x}", digest((SOURCE, invocation.toolchain()?)));
        let file = self.probes.join(format!("libsimd_probe-{key}.rlib"));
        fs::create_dir_all(&self.probes)?;
        let lock = fs::File::create(self.probes.join("lock"))?;
        lock.lock()?;
        if !file.exists() {
            let source = self.probes.join("simd_probe.rs");
            fs::write(&source, SOURCE)?;
            let mut command = invocation.sibling(&source);
            command.args([format!("-Cmetadata={key}"), format!("-Cextra-filename=-{key}")]);
            rustc::output(command.arg("--out-dir").arg(&self.probes))?;
        }
        Ok(file)
    }
}
