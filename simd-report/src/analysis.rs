//! The report on one crate.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use simd_compiler::target::{Arch, Target};

use crate::advice::{self, Traits};
use crate::assembly::{Body, Listing};
use crate::llvm::{self, Location, Scope};
use crate::mca::Model;
use crate::model::{self, HotLoop, Loop, Verdict, Width};
use crate::ours::{self, Asker, Dependency, Finding, Kernels, Planned, Trial};
use crate::report::{Job, Part};
use crate::rustc::{self, Invocation};
use crate::source::{Configuration, File, Function, Mirror, words};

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
    /// Whether its vector code covers loops within it too.
    is_nest: bool,
}

impl Site {
    fn new(
        (package, file, function): (&str, &File, &Function),
        (found, has_inner): (ours::Loop, bool),
        locate: impl Fn(&Range<usize>) -> Range<Location>,
        arch: Arch,
    ) -> Self {
        let entry = Loop {
            package: package.to_owned(),
            function: function.name.clone(),
            file: file.path.clone(),
            extent: file.extent(&found.bytes),
            source: file.lines(&found.bytes),
            annotated: function.arguments.is_some(),
            fallback_of: None,
            refusal: found.blockers.first().cloned(),
            blockers: found.blockers,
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
        let is_nest = found.plans.iter().any(|plan| has_inner || plan.is_nest());
        Self { entry, plans: found.plans, best, region, calls, is_generic, is_chain, is_nest }
    }

    /// Models the gain of each variant. Gives the cycles of the best, without the attribute and with it.
    fn price(&mut self) -> Option<[f64; 2]> {
        let cycles = |plan: &Planned, ours: &Option<HotLoop>, llvm: &Verdict| {
            let [theirs, own] = plan.cycles(llvm)?;
            // llvm-mca knows the CPU, but sees only the main stage.
            let pace =
                |hot: &Option<HotLoop>| hot.as_ref()?.cycles_per_element.filter(|_| plan.is_long());
            Some(
                pace(&llvm.hot_loop)
                    .zip(pace(ours))
                    .map_or([theirs, own], |(a, b)| [own * a / b, own]),
            )
        };
        for (plan, variant) in self.plans.iter().zip(&mut self.entry.variants) {
            let both = variant.llvm.as_ref().and_then(|llvm| cycles(plan, &variant.hot_loop, llvm));
            variant.gain = both.map(|[theirs, own]| theirs / own);
        }
        let best = self.entry.best()?;
        let plan = self.plans.iter().find(|plan| plan.target.name() == best.target)?;
        cycles(plan, &best.hot_loop, self.entry.rival())
    }

    /// Whether a machine loop at this site's positions looks like that of an inlined function.
    fn disowns(&self, body: &Body, scope: &Scope) -> bool {
        if self.is_chain {
            // A chain has one position anyway. The closures of an accepted one hold no loop.
            let is_own = |outer: &BTreeSet<Location>| outer.iter().all(|&at| scope.owns(at));
            self.entry.refusal.is_some() && body.enclosing.iter().any(is_own)
        } else {
            // Inlined code has the position of its call. In a nest, that call is an inner chain.
            let is_call = |at: &Location| self.calls.iter().any(|call| at.is_in(call));
            !self.is_nest && body.positions.len() == 1 && body.positions.iter().all(is_call)
        }
    }
}

/// `paths` are the crate's files, its root first.
pub fn analyse(invocation: &Invocation, job: &Job, paths: &[String]) -> Result<Part> {
    let configuration = Configuration::new(&invocation.configuration()?);
    let files: Vec<File> =
        paths.iter().filter_map(|path| File::read(path, &configuration)).collect();
    let dependency = job.workspace.dependency(invocation.package());
    let asker = Asker::new(invocation, (&files, &configuration), dependency.as_ref())?;
    let asker = if job.request.measured.is_some() { asker.for_this_arch() } else { asker };
    let model = job.mca.as_deref().zip(job.request.cpu.as_deref());
    let model = model.map(|(program, cpu)| Model { program, arch: asker.arch, cpu });
    model.iter().try_for_each(Model::check)?;

    let scratch = tempfile::tempdir()?;
    let findings = ask_macro(&asker, invocation, job, paths, scratch.path())?;
    let isolated = |guesses| -> Result<Mirror> {
        let mut mirror = Mirror::new(scratch.path().join("mirror"), paths)?;
        for (number, file) in files.iter().enumerate() {
            let own = findings.iter().filter(|it| it.file_number == number);
            let own = Vec::from_iter(own.map(|it| it.function));
            mirror.edit(file, llvm::isolate(file, number, &own, guesses))?;
        }
        Ok(mirror)
    };
    let guesses =
        job.request.measured.is_none() && findings.iter().any(|it| it.function.is_generic());
    let mut mirror = isolated(guesses)?;
    if guesses {
        let mut check = invocation.with_root(&mirror.path(&paths[0])?);
        check.args(["--emit=metadata", "--cap-lints=allow", "--out-dir"]).arg(scratch.path());
        if rustc::output(&mut check).is_err() {
            mirror = isolated(false)?;
        }
    }
    let (mut functions, mut sites) = (Vec::new(), Vec::new());
    for finding in findings {
        let own = sites.len()..sites.len() + finding.loops.len();
        functions.push((outline(&finding, invocation.package(), dependency.as_ref()), own));
        let place = (invocation.package(), finding.file, finding.function);
        let locate = |bytes: &Range<usize>| mirror.locations(finding.file_number, bytes);
        let regions = Vec::from_iter(finding.loops.iter().map(|it| locate(&it.bytes)));
        let have_inner = regions.iter().map(|own| regions.iter().any(|it| llvm::encloses(own, it)));
        let loops = finding.loops.into_iter().zip(have_inner);
        sites.extend(loops.map(|it| Site::new(place, it, locate, asker.arch)));
    }
    if sites.is_empty() {
        return Ok(Part::default());
    }
    if job.request.measured.is_none() {
        let compiler = llvm::Compiler::new(invocation, &mirror, &paths[0], scratch.path())?;
        let measurer = Measurer { model, keeps_instructions: job.request.asm };
        compare(&mut sites, (&compiler, &measurer), (invocation, asker.arch), job, scratch.path())?;
    }
    mark_fallbacks(&mut sites);
    doubt_calls_kept_apart(&mut sites);

    let judged = functions.into_iter().map(|((function, traits), own)| {
        let cycles = Vec::from_iter(sites[own.clone()].iter_mut().map(Site::price));
        let priced = Vec::from_iter(sites[own].iter().map(|site| &site.entry).zip(cycles));
        let (verdict, reason, gain) = advice::judge(&traits, &priced);
        model::Function { verdict, reason, gain, ..function }
    });
    let functions = judged.collect();
    Ok(Part {
        functions,
        loops: sites.into_iter().map(|site| site.entry).collect(),
        ..Part::default()
    })
}

/// A function's entry before its verdict.
fn outline(
    finding: &Finding,
    package: &str,
    dependency: Option<&Dependency>,
) -> (model::Function, Traits) {
    let Finding { file, function, .. } = finding;
    let is_annotated = function.arguments.is_some();
    let scalar = finding.loops.iter().filter(|it| it.needs_scalar && finding.is_candidate());
    let entry = model::Function {
        package: package.to_owned(),
        function: function.name.clone(),
        file: file.path.clone(),
        extent: file.extent(&(function.signature..function.bytes.end)),
        annotated: is_annotated,
        verdict: model::Advice::Skip,
        reason: String::new(),
        gain: None,
        attribute: finding.is_candidate().then(|| finding.spelt_attribute(dependency)),
        scalar_lines: scalar.map(|it| file.extent(&it.bytes).line).collect(),
        confirmed: is_annotated || finding.is_confirmed,
    };
    (
        entry,
        Traits { is_annotated, is_cold: function.is_cold(), is_promising: finding.is_promising() },
    )
}

/// Adds LLVM's side for each target, and the hot loops.
fn compare(
    sites: &mut [Site],
    (compiler, measurer): (&llvm::Compiler, &Measurer),
    (invocation, arch): (&Invocation, Arch),
    job: &Job,
    scratch: &Path,
) -> Result<()> {
    let planned = sites.iter().flat_map(|site| site.plans.iter().map(|plan| plan.target));
    let targets = planned.chain(sites.iter().map(|site| site.best));
    let targets: BTreeSet<Target> = targets.filter(|target| target.arch() == arch).collect();
    // Some targets differ only in features that stable Rust cannot give to LLVM.
    let mut builds = HashMap::new();
    for target in targets {
        job.console
            .status("Comparing", &format!("{} with LLVM on {target}", invocation.crate_name()));
        let build = match builds.entry(target.stable_features()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(compiler.build(target)?),
        };
        add_verdicts(sites, target, build, measurer)?;
        if let Some(model) = &measurer.model {
            let (name, runs) = (target.name(), model.runs(target)?);
            let variants = sites.iter_mut().flat_map(|site| &mut site.entry.variants);
            variants.filter(|it| it.target == name).for_each(|it| it.runs_on_cpu = Some(runs));
        }
        if let Some(invocation) = measurer.is_wanted().then(|| job.with_core(invocation)).flatten()
        {
            add_hot_loops(sites, target, &invocation, scratch, measurer)?;
        }
    }
    Ok(())
}

fn ask_macro<'a>(
    asker: &Asker<'a>,
    invocation: &Invocation,
    job: &Job,
    paths: &[String],
    scratch: &Path,
) -> Result<Vec<Finding<'a>>> {
    for file in asker.files {
        let path = &file.path;
        if file.hides_attribute {
            job.warn(format!("{path}: functions that a macro writes are not in the report"));
        }
        for name in asker.helpers.ambiguous_in(file) {
            job.warn(format!(
                "{path}: several helpers are named `{name}`, so the report may inline the wrong one"
            ));
        }
    }
    let measured = job.request.measured.as_ref();
    let mut findings = asker.findings(|_, function| {
        if measured.is_some_and(|names| !names.contains(&function.name)) {
            return false;
        }
        let matches = job.request.filter.as_ref().is_none_or(|name| function.name.contains(name));
        matches && (job.request.all || function.arguments.is_some())
    });
    if measured.is_none() {
        findings.iter_mut().for_each(|finding| finding.find_every_blocker(asker));
    }
    if findings.iter().any(Finding::is_candidate)
        && let Some(invocation) = &job.with_core(invocation)
    {
        job.console
            .status("Trying", &format!("the attribute in a copy of {}", invocation.crate_name()));
        Trial { asker, invocation, paths, scratch }.confirm(&mut findings)?;
    }
    Ok(findings)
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
        let scope = Scope::new(&site.region, site.is_nest, &regions, &build.remarks);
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
        } else if site.entry.refusal.is_none() {
            // A refused loop may call anything, whose instructions are not the loop's own.
            llvm::settle(&mut verdict, &listing.census(|at| at.is_in(&site.region)));
        }
        verdict.target = target.to_string();
        if let Some(body) = body {
            verdict.calls = body.has_call;
            // The iterator of a refused loop may hide loops of its own.
            let is_countable = verdict.vectorized.is_some()
                && !verdict.from_assembly
                && site.entry.refusal.is_none();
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
    let core = invocation.core_crate().context("simd-core is at hand")?;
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
    let nests = sites.iter().filter(|site| site.is_nest);
    let nests = Vec::from_iter(nests.map(|site| (site.region.clone(), site.entry.extent.line)));
    for site in sites {
        let around = nests.iter().filter(|(nest, _)| llvm::encloses(nest, &site.region));
        site.entry.fallback_of = around.map(|&(_, line)| line).min();
    }
}

/// The copy forbids inlining a reported function, so a call of one may be why LLVM gave up.
fn doubt_calls_kept_apart(sites: &mut [Site]) {
    let short_name = |entry: &Loop| entry.function.rsplit("::").next().map(str::to_owned);
    let names: BTreeSet<String> = sites.iter().filter_map(|site| short_name(&site.entry)).collect();
    for Site { entry, .. } in sites {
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
