//! Judges many functions with one program, since rustc's start and the link cost the most.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::subject::{FILE, NUMBER, OWN_MODULE, Subject};
use crate::toolchain::{Build, Toolchain};
use crate::verdict::{FailureKind, Verdict};

/// A function, and the seed of its inputs.
#[derive(Clone)]
pub struct Case<S> {
    pub seed: u64,
    pub function: S,
}

/// One way to build and run cases.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub toolchain: &'a Toolchain,
    pub build: Build,
}

impl Judge<'_> {
    /// One verdict for each case.
    pub fn verdicts<S: Subject>(self, cases: &[Case<S>]) -> Result<Vec<Verdict>> {
        let arch = self.toolchain.arch;
        let mut verdicts: Vec<_> =
            cases.iter().map(|case| case.function.verdict_of_expansion(arch)).collect();
        let mut programs = BTreeMap::<_, Vec<usize>>::new();
        for number in (0..cases.len()).filter(|&number| verdicts[number].is_none()) {
            programs.entry(cases[number].function.rustc_flags()).or_default().push(number);
        }
        for numbers in programs.into_values() {
            let cases: Vec<_> = numbers.iter().map(|&number| cases[number].clone()).collect();
            for (number, verdict) in numbers.into_iter().zip(self.build_and_run(&cases)?) {
                verdicts[number] = Some(verdict);
            }
        }
        Ok(verdicts.into_iter().flatten().collect())
    }

    /// Fills in the verdicts that are missing.
    fn complete<S: Subject>(
        self,
        cases: &[Case<S>],
        known: Vec<Option<Verdict>>,
    ) -> Result<Vec<Verdict>> {
        let open = cases.iter().zip(&known).filter(|(_, verdict)| verdict.is_none());
        let open: Vec<_> = open.map(|(case, _)| case.clone()).collect();
        let mut found = self.build_and_run(&open)?.into_iter();
        Ok(known.into_iter().filter_map(|verdict| verdict.or_else(|| found.next())).collect())
    }

    /// The cases must all take the same flags.
    fn build_and_run<S: Subject>(self, cases: &[Case<S>]) -> Result<Vec<Verdict>> {
        let Some(first) = cases.first() else { return Ok(Vec::new()) };
        let directory = tempfile::tempdir()?;
        self.write_sources(directory.path(), cases)?;
        let mut rustc = self.toolchain.rustc(directory.path(), self.build);
        let output =
            rustc.args(first.function.rustc_flags()).output().context("cannot start rustc")?;
        let errors = String::from_utf8_lossy(&output.stderr);
        if output.status.success() {
            let verdicts = self.run(directory.path(), cases.len())?.into_iter().enumerate();
            let checked = |(number, verdict)| match (new_warning(&errors, number), verdict) {
                (Some(warning), Verdict::Passed(_)) => FailureKind::Warning.with(warning),
                (_, verdict) => verdict,
            };
            return Ok(verdicts.map(checked).collect());
        }

        let blame = |(number, case): (usize, &Case<S>)| {
            let [plain, vector] = ["plain", "vector"].map(|copy| {
                let all = messages(&errors, copy, number);
                all.filter(|text| text.starts_with("error")).collect::<Vec<_>>()
            });
            case.function.verdict_of_errors(&plain, &vector)
        };
        let blamed: Vec<_> = cases.iter().enumerate().map(blame).collect();
        if blamed.iter().any(Option::is_some) {
            self.complete(cases, blamed)
        } else if cases.len() == 1 {
            let errors = errors.lines().filter(|line| !line.contains("warning"));
            Ok(vec![FailureKind::RustcError.with(errors.collect::<Vec<_>>().join("\n"))])
        } else {
            let (first, second) = cases.split_at(cases.len() / 2);
            Ok(self.build_and_run(first)?.into_iter().chain(self.build_and_run(second)?).collect())
        }
    }

    fn write_sources<S: Subject>(self, directory: &Path, cases: &[Case<S>]) -> Result<()> {
        let (mut modules, mut table) = (String::new(), String::new());
        for (number, Case { seed, function }) in cases.iter().enumerate() {
            let vector = function.vector_copy(self.toolchain.arch);
            for (name, text) in [("plain", &plain_copy(&vector)), ("vector", &vector)] {
                write_module(
                    directory,
                    &format!("{name}{number}"),
                    &text.replace(NUMBER, &number.to_string()),
                )?;
                modules += &format!("mod {name}{number};\n");
            }
            table += &format!("{},\n", function.runner_case(number, *seed));
        }
        let runner = S::RUNNER;
        let main = format!("use {runner};\n{modules}fn main() {{ run(&[\n{table}]) }}");
        Ok(fs::write(directory.join("main.rs"), main)?)
    }

    /// Runs the program, and again after each case that crashes it.
    fn run(self, directory: &Path, count: usize) -> Result<Vec<Verdict>> {
        let mut verdicts = Vec::new();
        while verdicts.len() < count {
            let mut program = self.toolchain.program(directory);
            let output =
                program.arg(verdicts.len().to_string()).output().context("cannot start a batch")?;
            let mut attempt = None;
            let report = String::from_utf8_lossy(&output.stdout);
            for (word, text) in report.lines().filter_map(|line| line.split_once(' ')) {
                attempt = (word == "try").then_some(text);
                match word {
                    "pass" => verdicts.push(Verdict::Passed(
                        text.split_whitespace().map(str::to_owned).collect(),
                    )),
                    "fail" => verdicts.push(FailureKind::Difference.with(text)),
                    _ => {}
                }
            }
            if verdicts.len() < count {
                let stderr = String::from_utf8_lossy(&output.stderr);
                let attempt = attempt.with_context(|| format!("a batch does not run: {stderr}"))?;
                verdicts.push(FailureKind::Crash.with(format!("{attempt}: {}", output.status)));
            }
        }
        Ok(verdicts)
    }
}

fn write_module(directory: &Path, name: &str, text: &str) -> Result<()> {
    let text = format!("{name}.rs\n{}", text.replace(OWN_MODULE, name));
    for (path, text) in text.split(FILE).filter_map(|file| file.split_once('\n')) {
        let path = directory.join(path);
        fs::create_dir_all(path.parent().unwrap_or(directory))?;
        fs::write(path, text)?;
    }
    Ok(())
}

/// Empties the lines of our attributes, so that all else keeps its line and column.
fn plain_copy(source: &str) -> String {
    let is_ours = |line: &str| line.starts_with("#[simd_core::") || line == "#[scalar]";
    source.lines().flat_map(|line| [if is_ours(line.trim()) { "" } else { line }, "\n"]).collect()
}

/// What rustc says of one copy of a function, without the positions.
fn messages<'e>(errors: &'e str, copy: &str, number: usize) -> impl Iterator<Item = &'e str> {
    let module = format!("{copy}{number}");
    errors.lines().filter_map(move |line| {
        Some(line.strip_prefix(&module)?.strip_prefix(['.', '/'])?.split_once(' ')?.1)
    })
}

/// A warning that the plain copy does not get. rustc leaves its help out within some macros.
fn new_warning(errors: &str, number: usize) -> Option<&str> {
    let said = |copy| messages(errors, copy, number).filter_map(|it| it.split(": help").next());
    said("vector").find(|&text| said("plain").all(|plain| plain != text))
}
