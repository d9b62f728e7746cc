//! Judges many functions with one program, since rustc's start and the link cost the most.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::expansion;
use crate::generate::Function;
use crate::toolchain::{Build, Toolchain};
use crate::verdict::{FailureKind, Verdict};

/// A function, and the seed of its inputs.
#[derive(Clone)]
pub struct Case {
    pub seed: u64,
    pub function: Function,
}

/// One way to build and run cases.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub toolchain: &'a Toolchain,
    pub build: Build,
}

impl Judge<'_> {
    /// One verdict for each case.
    pub fn verdicts(self, cases: &[Case]) -> Result<Vec<Verdict>> {
        let arch = self.toolchain.arch;
        let early: Vec<_> =
            cases.iter().map(|case| expansion::verdict(&case.function, arch)).collect();
        self.complete(cases, early)
    }

    /// Fills in the verdicts that are missing.
    fn complete(self, cases: &[Case], known: Vec<Option<Verdict>>) -> Result<Vec<Verdict>> {
        let open = cases.iter().zip(&known).filter(|(_, verdict)| verdict.is_none());
        let open: Vec<Case> = open.map(|(case, _)| case.clone()).collect();
        let mut found = self.build_and_run(&open)?.into_iter();
        Ok(known.into_iter().filter_map(|verdict| verdict.or_else(|| found.next())).collect())
    }

    fn build_and_run(self, cases: &[Case]) -> Result<Vec<Verdict>> {
        if cases.is_empty() {
            return Ok(Vec::new());
        }
        let directory = tempfile::tempdir()?;
        self.write_sources(directory.path(), cases)?;
        let mut rustc = self.toolchain.rustc(directory.path(), self.build);
        let output = rustc.output().context("cannot start rustc")?;
        let errors = String::from_utf8_lossy(&output.stderr);
        if output.status.success() {
            let verdicts = self.run(directory.path(), cases.len())?.into_iter().enumerate();
            let checked = |(number, verdict)| match (new_warning(&errors, number), verdict) {
                (Some(warning), Verdict::Passed(_)) => FailureKind::Warning.with(warning),
                (_, verdict) => verdict,
            };
            return Ok(verdicts.map(checked).collect());
        }

        let blame = |number| {
            let mut all =
                messages(&errors, "vector", number).chain(messages(&errors, "plain", number));
            all.find(|text| text.starts_with("error"))
                .map(|text| FailureKind::RustcError.with(text))
        };
        let blamed: Vec<_> = (0..cases.len()).map(blame).collect();
        if blamed.iter().any(Option::is_some) {
            self.complete(cases, blamed)
        } else if cases.len() == 1 {
            Ok(vec![FailureKind::RustcError.with(errors)])
        } else {
            let (first, second) = cases.split_at(cases.len() / 2);
            Ok(self.build_and_run(first)?.into_iter().chain(self.build_and_run(second)?).collect())
        }
    }

    fn write_sources(self, directory: &Path, cases: &[Case]) -> Result<()> {
        let (mut modules, mut table) = (String::new(), String::new());
        for (number, Case { seed, function }) in cases.iter().enumerate() {
            let attribute = expansion::arguments(function, self.toolchain.arch);
            let attribute = format!("#[simd_core::vectorize({attribute})]");
            for (name, attribute) in [("plain", ""), ("vector", &attribute)] {
                let text =
                    format!("use {{float8::*, half::*}};\n{attribute}\npub {}", function.source);
                fs::write(directory.join(format!("{name}{number}.rs")), text)?;
                modules += &format!("mod {name}{number};\n");
            }
            table += &format!("Case {{ seed: {seed}, call: {} }},\n", caller(function, number));
        }
        let main = format!(
            "use simd_fuzz_runner::{{Data::*, *}};\n{modules}fn main() {{ run(&[\n{table}]) }}"
        );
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

/// A closure that draws the arguments, and calls one copy of the function.
fn caller(Function { arguments, .. }: &Function, number: usize) -> String {
    let lets: String =
        arguments.iter().map(|(name, value)| format!("let {name} = {value};\n")).collect();
    let names: String = arguments.iter().map(|(name, _)| format!("{name}, ")).collect();
    let function = format!("if x.is_plain() {{ plain{number}::f }} else {{ vector{number}::f }}");
    format!("|x| {{\n{lets}x.record(&{function}({names}));\n}}")
}

/// What rustc says of one copy of a function, without the positions.
fn messages<'e>(errors: &'e str, copy: &str, number: usize) -> impl Iterator<Item = &'e str> {
    let file = format!("{copy}{number}.rs:");
    errors.lines().filter_map(move |line| Some(line.strip_prefix(&file)?.split_once(' ')?.1))
}

/// A warning that the plain copy does not get.
fn new_warning(errors: &str, number: usize) -> Option<&str> {
    messages(errors, "vector", number)
        .find(|&text| messages(errors, "plain", number).all(|plain| plain != text))
}
