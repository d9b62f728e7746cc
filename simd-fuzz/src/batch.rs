//! Judges many functions with one program, since rustc's start and the link cost the most.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::expansion;
use crate::generate::Function;
use crate::toolchain::Toolchain;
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
    pub optimised: bool,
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
        let mut rustc = self.toolchain.rustc(directory.path(), self.optimised);
        let output = rustc.output().context("cannot start rustc")?;
        if output.status.success() {
            return self.run(directory.path(), cases.len());
        }

        let errors = String::from_utf8_lossy(&output.stderr);
        let blame = |number| {
            let file = format!("case{number}.rs:");
            errors
                .lines()
                .find(|line| line.starts_with(&file))
                .map(|line| FailureKind::RustcError.with(line))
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
            fs::write(directory.join(format!("case{number}.rs")), self.module(function))?;
            modules += &format!("mod case{number};\n");
            table += &format!("Case {{ seed: {seed}, call: case{number}::call }},\n");
        }
        let main = format!("use simd_fuzz_runner::*;\n{modules}fn main() {{ run(&[\n{table}]) }}");
        Ok(fs::write(directory.join("main.rs"), main)?)
    }

    fn module(self, function: &Function) -> String {
        let Function { source, arguments, .. } = function;
        let attribute = expansion::arguments(function, self.toolchain.arch);
        let lets = arguments.iter().map(|(name, value)| format!("let {name} = {value};\n"));
        let lets: String = lets.collect();
        let names: String = arguments.iter().map(|(name, _)| format!("{name}, ")).collect();
        let plain = source.replacen("fn f(", "fn plain(", 1);
        format!(
            "use simd_fuzz_runner::{{Arguments, Data::*}};
use {{float8::*, half::*}};
#[simd_core::vectorize({attribute})]
{source}{plain}pub fn call(x: &Arguments) {{
{lets}x.record(&if x.is_plain() {{ plain }} else {{ f }}({names}));
}}"
        )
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
