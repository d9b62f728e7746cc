//! How a generated function is built and judged.

use simd_compiler::target::Arch;

use super::Function;
use crate::choices::{Choices, Tree};
use crate::expansion;
use crate::subject::Subject;
use crate::toolchain::Build;
use crate::verdict::{FailureKind, Verdict};

impl Subject for Function {
    const BATCH: u64 = 25;
    const BUILDS: &[Build] = {
        use Build::*;
        &[Optimised, Wrapping, Wrapping, Checked, Wrapping, Wrapping]
    };
    const LEAST_VECTORISED_PERCENT: usize = 50;
    const RUNNER: &str = "simd_fuzz_runner::{Data::*, *}";

    fn generate(choices: Choices) -> Self {
        super::function(choices)
    }

    fn tree(&self) -> &Tree {
        &self.tree
    }

    fn source(&self) -> &str {
        &self.source
    }

    fn labels(&self) -> &[&'static str] {
        if self.near_miss { &["near-miss"] } else { &[] }
    }

    fn vector_copy(&self, arch: Arch) -> String {
        let attribute = format!("#[simd_core::vectorize({})]", expansion::arguments(self, arch));
        format!("use {{float8::*, half::*}};\n{attribute}\npub {}", self.source)
    }

    /// Its closure draws the arguments, and calls one copy of the function.
    fn runner_case(&self, number: usize, seed: u64) -> String {
        let lets: String =
            self.arguments.iter().map(|(name, value)| format!("let {name} = {value};\n")).collect();
        let names: String = self.arguments.iter().map(|(name, _)| format!("{name}, ")).collect();
        let copy = format!("if x.is_plain() {{ plain{number}::f }} else {{ vector{number}::f }}");
        format!("Case {{ seed: {seed}, call: |x| {{\n{lets}x.record(&{copy}({names}));\n}} }}")
    }

    fn rustc_flags(&self) -> &'static [&'static str] {
        &["--edition=2024", "--cap-lints=warn"]
    }

    fn verdict_of_expansion(&self, arch: Arch) -> Option<Verdict> {
        expansion::verdict(self, arch)
    }

    fn verdict_of_errors(&self, plain: &[&str], vector: &[&str]) -> Option<Verdict> {
        vector.first().or(plain.first()).map(|error| FailureKind::RustcError.with(error))
    }
}
