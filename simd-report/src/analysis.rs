//! The report on one crate.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use simd_compiler::source::Build;
use simd_compiler::target::{Arch, Target};

use crate::assembly::{Body, Listing};
use crate::llvm::{self, Location, Scope};
use crate::mca::Model;
use crate::model::{HotLoop, Loop, Verdict, Width};
use crate::ours::{self, Findings, Kernels, Planned};
use crate::rustc::Invocation;
use crate::source::{Configuration, File, Function, Helpers, Mirror, words};
use crate::warn;
use crate::wrapper::Job;

/// A loop, and its entry in the making.
struct Site {
    entry: Loop,
    /// The entry's variants, in the same order.
    plans: Vec<Planned>,
    /// Whose features LLVM gets for the entry's own verdict.
    best: Target,
    region: Range<Location>,
    /// Those of the calls in it.
    calls: Vec<Range<Location>>,
    is_generic: bool,
    /// A chain of iterator methods, not a `for`, `while` or `loop`.
    is_chain: bool,
}

impl Site {
    fn new(
        file: &File,
        function: &Function,
        found: ours::Loop,
        locate: impl Fn(&Range<usize>) -> Range<Location>,
        arch: Arch,
    ) -> Self {
        let entry = Loop {
            package: std::env::var("CARGO_PKG_NAME").unwrap_or_default(),
            function: function.name.clone(),
            file: file.path.clone(),
            extent: file.extent(&found.bytes),
            source: file.lines(&found.bytes),
            annotated: function.arguments.is_some(),
            fallback_of: None,
            refusal: found.refusal,
            kernels: found.kernels,
            guards: found.guards,
            variants: found.plans.iter().map(Planned::describe).collect(),
            llvm: Verdict::default(),
        };
        let mut targets = found.plans.iter().map(|plan| plan.target).chain(Target::ALL);
        let best =
            targets.find(|target| target.arch() == arch).expect("each architecture has a target");
        let (is_generic, is_chain) = (function.is_generic(), file.is_chain(&found.bytes));
        let region = locate(&found.bytes);
        let calls = function.calls(&found.bytes).iter().map(locate).collect();
        Self { entry, plans: found.plans, best, region, calls, is_generic, is_chain }
    }

    /// Whether its vector code covers the loops within it too.
    fn is_nest(&self) -> bool {
        self.plans.iter().any(Planned::is_nest)
    }

    /// Whether a machine loop at this site's positions looks like that of an inlined function.
    fn disowns(&self, body: &Body, scope: &Scope) -> bool {
        if self.is_chain {
            // A chain has one position anyway. The closures of an accepted one hold no loop.
            let is_own = |outer: &BTreeSet<Location>| outer.iter().all(|&at| scope.owns(at));
            self.entry.refusal.is_some() && body.enclosing.iter().any(is_own)
        } else {
            // Inlined code has the position of its call. In a nest, that call is an inner chain.
            let is_call = |at| self.calls.iter().any(|call| call.contains(at));
            !self.is_nest() && body.positions.len() == 1 && body.positions.iter().all(is_call)
        }
    }
}

/// `paths` are the crate's files, its root first.
pub fn analyse(invocation: &Invocation, job: &Job, paths: &[String]) -> Result<Vec<Loop>> {
    let configuration = Configuration::new(&invocation.configuration()?);
    let arch = configuration.arch().context("only x86-64 and AArch64 have vector targets")?;
    let model = job.mca.as_deref().zip(job.request.cpu.as_deref());
    let model = model.map(|(program, cpu)| Model { program, arch, cpu });
    model.iter().try_for_each(Model::check)?;

    let scratch = tempfile::tempdir()?;
    let files: Vec<File> =
        paths.iter().filter_map(|path| File::read(path, &configuration)).collect();
    let helpers = Helpers::new(&files, &invocation.dependencies_files(), &configuration);
    let build =
        invocation.source_build().map(|build| Build { configuration: configuration.0, ..build });
    let mut findings =
        Vec::from_iter(files.iter().map(|file| ask_macro(file, (&build, &helpers), job, arch)));
    ours::try_attribute(&mut findings, invocation, job, paths, scratch.path())?;
    let mut mirror = Mirror::new(scratch.path().join("mirror"), paths)?;
    let mut sites = Vec::new();
    for (number, (file, functions)) in findings.into_iter().enumerate() {
        let reported = Vec::from_iter(functions.iter().map(|&(function, _)| function));
        mirror.edit(file, llvm::isolate(file, number, &reported))?;
        for (function, loops) in functions {
            sites.extend(loops.into_iter().map(|found| {
                Site::new(file, function, found, |bytes| mirror.locations(number, bytes), arch)
            }));
        }
    }
    if sites.is_empty() {
        return Ok(Vec::new());
    }

    let compiler = llvm::Compiler::new(invocation, &mirror, &paths[0], scratch.path())?;
    let measurer = Measurer { model, keeps_instructions: job.request.asm };
    let planned = sites.iter().flat_map(|site| site.plans.iter().map(|plan| plan.target));
    let targets = planned.chain(sites.iter().map(|site| site.best));
    let targets: BTreeSet<Target> = targets.filter(|target| target.arch() == arch).collect();
    // Some targets differ only in features that stable Rust cannot give to LLVM.
    let mut builds = HashMap::new();
    for target in targets {
        job.status("Comparing", &format!("{} with LLVM on {target}", invocation.crate_name()));
        let build = match builds.entry(target.stable_features()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(compiler.build(target)?),
        };
        add_verdicts(&mut sites, target, build, &measurer)?;
        if let Some(model) = &measurer.model {
            let (name, runs) = (target.name(), model.runs(target)?);
            let variants = sites.iter_mut().flat_map(|site| &mut site.entry.variants);
            variants.filter(|it| it.target == name).for_each(|it| it.runs_on_cpu = Some(runs));
        }
        if measurer.is_wanted() {
            add_hot_loops(&mut sites, target, invocation, scratch.path(), &measurer)?;
        }
    }
    mark_fallbacks(&mut sites);
    let mut loops: Vec<Loop> = sites.into_iter().map(|site| site.entry).collect();
    doubt_calls_kept_apart(&mut loops);
    Ok(loops)
}

fn ask_macro<'a>(
    file: &'a File,
    (build, helpers): (&Option<Build>, &Helpers),
    job: &Job,
    arch: Arch,
) -> Findings<'a> {
    if file.hides_attribute {
        warn(&format!("{}: functions that a macro writes are not in the report", file.path));
    }
    let is_wanted = |function: &&Function| {
        let matches = job.request.filter.as_ref().is_none_or(|name| function.name.contains(name));
        matches && (job.request.all || function.arguments.is_some())
    };
    for name in helpers.ambiguous_in(file) {
        warn(&format!(
            "{}: several helpers are named `{name}`, so the report may inline the wrong one",
            file.path
        ));
    }
    let helpers = helpers.seen_from(file);
    let wanted = file.functions.iter().filter(is_wanted);
    let found =
        wanted.map(|function| (function, ours::loops(file, function, (build, &helpers), arch)));
    (file, found.filter(|(_, loops)| !loops.is_empty()).collect())
}

fn add_verdicts(
    sites: &mut [Site],
    target: Target,
    build: &llvm::Build,
    measurer: &Measurer,
) -> Result<()> {
    let regions: Vec<Range<Location>> = sites.iter().map(|site| site.region.clone()).collect();
    let listing = Listing::parse(&build.assembly);

    for site in sites {
        let variant = site.plans.iter().position(|plan| plan.target == target);
        if variant.is_none() && site.best != target {
            continue;
        }
        let scope = Scope::new(&site.region, site.is_nest(), &regions, &build.remarks);
        let remarks = Vec::from_iter(build.remarks.iter().filter(|it| scope.owns(it.location)));
        let mut verdict = llvm::verdict(&remarks);
        if remarks.is_empty() && site.is_generic {
            verdict.reason =
                Some("the function is generic, and no remark points to an instance of it".into());
        }
        let body = listing.hot_loop(|body| scope.owns_most(body));
        if verdict.vectorized.is_some() && body.as_ref().is_some_and(|it| site.disowns(it, &scope))
        {
            let reason =
                Some("its remarks may be about a loop in a function that is called here".into());
            verdict = Verdict { reason, remarks: verdict.remarks, ..Verdict::default() };
        }
        verdict.target = target.to_string();
        if let Some(body) = body {
            verdict.calls = body.has_call;
            // The iterator of a refused loop may hide loops of its own.
            let is_countable = verdict.vectorized.is_some() && site.entry.refusal.is_none();
            let elements = llvm::elements_per_pass(&remarks).filter(|_| is_countable);
            verdict.hot_loop =
                measurer.is_wanted().then(|| measurer.measure(body, elements)).transpose()?;
        }
        if let Some(variant) = variant {
            site.entry.variants[variant].llvm = Some(verdict.clone());
        }
        if site.best == target {
            site.entry.llvm = verdict;
        }
    }
    Ok(())
}

fn add_hot_loops(
    sites: &mut [Site],
    target: Target,
    invocation: &Invocation,
    scratch: &Path,
    measurer: &Measurer,
) -> Result<()> {
    let Some(core) = invocation.core_crate() else {
        warn("add simd-core as a dependency to see the instructions and cycles of its variants");
        return Ok(());
    };
    let pairs = sites.iter_mut().flat_map(|site| site.plans.iter().zip(&mut site.entry.variants));
    let (plans, variants): (Vec<_>, Vec<_>) =
        pairs.filter(|(plan, _)| plan.target == target).unzip();
    let kernels = Kernels::compile(&plans, target, core, invocation, scratch)?;
    for ((plan, variant), body) in plans.iter().zip(variants).zip(kernels.hot_loops()) {
        variant.hot_loop = body.map(|body| measurer.measure(body, plan.step())).transpose()?;
    }
    Ok(())
}

fn mark_fallbacks(sites: &mut [Site]) {
    let nests = sites.iter().filter(|site| site.is_nest());
    let nests = Vec::from_iter(nests.map(|site| (site.region.clone(), site.entry.extent.line)));
    for site in sites {
        let around = nests.iter().filter(|(nest, _)| llvm::encloses(nest, &site.region));
        site.entry.fallback_of = around.map(|&(_, line)| line).min();
    }
}

/// The copy forbids inlining a reported function, so a call of one may be why LLVM gave up.
fn doubt_calls_kept_apart(loops: &mut [Loop]) {
    let short_name = |entry: &Loop| entry.function.rsplit("::").next().map(str::to_owned);
    let names: BTreeSet<String> = loops.iter().filter_map(short_name).collect();
    for entry in loops {
        let own_name = short_name(entry);
        let Some(callee) = words(&entry.source)
            .find(|&word| names.contains(word) && own_name.as_deref() != Some(word))
        else {
            continue;
        };
        let variants = entry.variants.iter_mut().filter_map(|variant| variant.llvm.as_mut());
        for verdict in variants.chain([&mut entry.llvm]) {
            if verdict.remarks.iter().any(|remark| remark.contains("call instruction")) {
                let reason =
                    format!("the loop calls `{callee}`, which the report keeps from being inlined");
                (verdict.vectorized, verdict.reason) = (None, Some(reason));
            }
        }
    }
}

struct Measurer<'a> {
    model: Option<Model<'a>>,
    keeps_instructions: bool,
}

impl Measurer<'_> {
    fn is_wanted(&self) -> bool {
        self.model.is_some() || self.keeps_instructions
    }

    fn measure(&self, body: Body, elements: Option<Width>) -> Result<HotLoop> {
        let cycles_per_element = match self.model.as_ref().zip(elements) {
            Some((model, elements)) => model.cycles_per_element(&body, elements)?,
            None => None,
        };
        let instructions = if self.keeps_instructions { body.instructions } else { Vec::new() };
        Ok(HotLoop { elements, cycles_per_element, instructions })
    }
}
