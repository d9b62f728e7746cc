//! `cargo vectorize report`: gathers the analysis of each selected crate, and keeps it for a rerun.

use std::cell::{OnceCell, RefCell};
use std::fs;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::cargo::{Workspace, file_stamp};
use crate::cli::{Build, Console, Format, Options, Request};
use crate::console::{self, warn};
use crate::library::Library;
use crate::model::{Function, Loop, Report};
use crate::render::{self, Detail};
use crate::rustc::{self, Invocation};
use crate::{analysis, digest, mca};

/// What is known of one crate.
#[derive(Default, Deserialize, Serialize)]
pub struct Part {
    pub functions: Vec<Function>,
    pub loops: Vec<Loop>,
    pub warnings: Vec<String>,
}

pub struct Job<'a> {
    pub workspace: &'a Workspace,
    pub request: &'a Request,
    pub console: &'a Console,
    /// The name of llvm-mca.
    pub mca: Option<String>,
    build: &'a Build,
    library: OnceCell<Option<Library>>,
    warnings: RefCell<Vec<String>>,
}

pub fn run(options: &Options) -> Result<()> {
    let Options { request, console, build, .. } = options;
    console.apply();
    let workspace = Workspace::find(build.manifest_path.as_deref())?;
    let job = Job::new(&workspace, request, build, console);
    let report = job.report(&workspace.build(build, console)?)?;
    if report.loops.is_empty() {
        warn(if request.all {
            "no loop matches"
        } else {
            "no loop under `#[vectorize]` matches; `--all` lists the other loops too"
        });
    }
    let detail = match options.verbose || request.filter.is_some() {
        true => Detail::Everything,
        false if request.asm || !request.all => Detail::Listed,
        false => Detail::Brief,
    };
    console::print(&match options.format {
        Format::Text => render::text(&report, detail),
        Format::Json => serde_json::to_string_pretty(&report)? + "\n",
        Format::Html => render::html(&report, detail),
    })
}

impl<'a> Job<'a> {
    pub fn new(
        workspace: &'a Workspace,
        request: &'a Request,
        build: &'a Build,
        console: &'a Console,
    ) -> Self {
        let mca = request.cpu.as_ref().and_then(|_| mca::find());
        Self {
            workspace,
            request,
            console,
            mca,
            build,
            library: OnceCell::new(),
            warnings: RefCell::default(),
        }
    }

    /// Notes a warning, which a cached rerun repeats.
    pub fn warn(&self, message: String) {
        self.warnings.borrow_mut().push(message);
    }

    /// The same crate with simd-core at hand, unless that cannot be built.
    pub fn with_core(&self, invocation: &Invocation) -> Option<Invocation> {
        if invocation.core_crate().is_some() {
            return Some(invocation.clone());
        }
        let library = self.library.get_or_init(|| {
            let Build { target, offline, frozen, .. } = self.build;
            let built = Library::build(
                self.workspace,
                target.as_deref(),
                *offline || *frozen,
                self.console,
            );
            built
                .map_err(|error| {
                    warn(&format!("cannot build simd-core, so rustc confirms nothing: {error:#}"))
                })
                .ok()
        });
        Some(invocation.with(library.as_ref()?.arguments()))
    }

    pub fn report(&self, crates: &[Invocation]) -> Result<Report> {
        let mut cpu = self.request.cpu.clone();
        if let Some(name) = cpu.take_if(|name| mca::is_only_named(name)) {
            warn(&format!(
                "llvm-mca has no model of `{name}`, only that of Apple's core of 2013, so no cycles are modelled; `cargo vectorize profile` measures"
            ));
        } else if cpu.take_if(|_| self.mca.is_none()).is_some() {
            warn("llvm-mca is not on the PATH, so no cycles are modelled");
        }
        let (mut functions, mut loops) = (Vec::new(), Vec::new());
        for invocation in crates {
            let part = self.part(invocation)?;
            part.warnings.iter().for_each(|message| warn(message));
            functions.extend(part.functions);
            loops.extend(part.loops);
        }
        // Two crates may share a file, and a function reports the loops of one that it holds and calls.
        let place = |entry: &Loop| (entry.file.clone(), entry.extent);
        loops
            .sort_by_key(|entry| (place(entry), !entry.annotated, entry.llvm.vectorized.is_none()));
        loops.dedup_by_key(|entry| place(entry));
        // What is added to a shared file must suit each crate.
        functions.sort_by_key(|it| (it.file.clone(), it.extent, it.attribute.is_some()));
        functions.dedup_by_key(|it| (it.file.clone(), it.extent));
        functions.retain(|function| loops.iter().any(|entry| function.holds(entry)));
        crate::advice::rank(&mut functions, &loops);
        Ok(Report { version: Report::VERSION, cpu, functions, loops })
    }

    fn part(&self, invocation: &Invocation) -> Result<Part> {
        // The macro's compiler opens files as rustc names them.
        std::env::set_current_dir(&invocation.directory)?;
        let paths =
            rustc::source_files(&invocation.dependency_file().context("a crate has sources")?)?;
        let texts = Vec::from_iter(paths.iter().map(|path| digest(fs::read(path).ok())));
        let program = std::env::current_exe()?;
        let stamps = Vec::from_iter(invocation.libraries().chain([&*program]).map(file_stamp));
        let stamp =
            digest((invocation, texts, stamps, self.workspace.dependency(invocation.package())));

        let name = digest((invocation.dependency_file(), self.request, &self.mca));
        let file = self.workspace.notes().join(format!("report-{name:016x}.json"));
        let kept =
            fs::read(&file).ok().and_then(|it| serde_json::from_slice::<(u64, Part)>(&it).ok());
        if let Some((_, part)) = kept.filter(|it| it.0 == stamp) {
            return Ok(part);
        }
        let part = analysis::analyse(invocation, self, &paths)?;
        let part = Part { warnings: self.warnings.take(), ..part };
        if !matches!(self.library.get(), Some(None)) {
            fs::create_dir_all(self.workspace.notes())?;
            fs::write(file, serde_json::to_vec(&(stamp, &part))?)?;
        }
        Ok(part)
    }
}
