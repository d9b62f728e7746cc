//! How a scene is built and judged.

use simd_compiler::target::Arch;

use super::{Edition, FOREIGN_TARGETS, NATIVE_TARGET, Scene};
use crate::choices::{Choices, Tree};
use crate::subject::Subject;
use crate::toolchain::Build;
use crate::verdict::{FailureKind, Leeway, Verdict};

/// A `compile_error!` has no code, and nothing else marks it. These errors of rustc's own have no
/// code either: syntax, macro lookup, and the lints that scenes forbid or that are denied anyway.
const RUSTC_WORDINGS: [&str; 18] = [
    "expected ",
    "unexpected ",
    "no rules expected",
    "cannot find ",
    "recursion limit",
    "macro expansion ",
    "let chains ",
    "removing an expression",
    "unreachable ",
    "unused ",
    "unnecessary ",
    "variable ",
    "value assigned",
    "usage of an `unsafe`",
    "literal out of range",
    "this operation will panic",
    "this arithmetic operation",
    "creating a ",
];

/// How rustc says that a name is not what was guessed: a type, a bound, a method or a constant does
/// not fit, or the name is ambiguous. A borrow that fails, say, is never that.
const WRONG_GUESS_CODES: [&str; 8] =
    ["E0034", "E0061", "E0080", "E0271", "E0277", "E0308", "E0599", "E0659"];

impl Subject for Scene {
    const BATCH: u64 = 250;
    const BUILDS: &[Build] = &[Build::Wrapping];
    const LEAST_VECTORISED_PERCENT: usize = 33;
    const RUNNER: &str = "simd_fuzz_runner::scene::{Case, run}";

    fn generate(choices: Choices) -> Self {
        super::scene(choices)
    }

    fn tree(&self) -> &Tree {
        &self.tree
    }

    fn source(&self) -> &str {
        &self.source
    }

    fn labels(&self) -> &[&'static str] {
        &self.twists
    }

    fn vector_copy(&self, arch: Arch) -> String {
        let (native, foreign) = match arch {
            Arch::X86_64 => ("avx2", "neon, sve"),
            Arch::Aarch64 => ("neon, sve", "avx2"),
        };
        let source = self.source.replace(NATIVE_TARGET, native).replace(FOREIGN_TARGETS, foreign);
        format!("// {}\n{source}", self.rustc_flags().join(" "))
    }

    fn runner_case(&self, number: usize, seed: u64) -> String {
        format!("Case::{:?}({seed}, plain{number}::call, vector{number}::call)", self.element)
    }

    fn rustc_flags(&self) -> &'static [&'static str] {
        match self.edition {
            Edition::E2018 => &["--edition=2018"],
            Edition::E2021 => &["--edition=2021"],
            Edition::E2024 => &["--edition=2024"],
        }
    }

    /// Only rustc can expand the macros that a scene declares.
    fn verdict_of_expansion(&self, _: Arch) -> Option<Verdict> {
        None
    }

    fn verdict_of_errors(&self, plain: &[&str], vector: &[&str]) -> Option<Verdict> {
        if let Some(error) = plain.first() {
            return Some(Verdict::Invalid(error.to_string()));
        }
        let first = vector.first()?;
        let mut uncoded = vector.iter().filter_map(|error| error.strip_prefix("error: "));
        let own = uncoded.find(|text| !RUSTC_WORDINGS.iter().any(|start| text.starts_with(start)));
        let is_wrong_guess =
            |error: &&str| WRONG_GUESS_CODES.iter().any(|code| error.contains(code));
        let is_our_check = |error: &&str| error.contains("`#[vectorize]`");
        Some(match (own, self.leeway) {
            (Some(text), _) if text.contains(" panicked") => FailureKind::MacroPanic.with(text),
            (Some(text), Leeway::None) => FailureKind::WrongRefusal.with(text),
            (Some(text), _) => Verdict::Refused(text.to_owned()),
            (None, Leeway::Rejection) if vector.iter().any(is_wrong_guess) => {
                Verdict::Rejected(first.to_string())
            }
            (None, Leeway::Refusal) if vector.iter().any(is_our_check) => {
                Verdict::Rejected(first.to_string())
            }
            (None, _) => FailureKind::RustcError.with(first),
        })
    }
}
