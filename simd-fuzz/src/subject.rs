//! What the batches, the campaign and the shrinker need of a generator.

use simd_compiler::target::Arch;

use crate::choices::{Choices, Tree};
use crate::toolchain::Build;
use crate::verdict::Verdict;

/// In a subject's text, a line that starts so names the file that the next lines are in.
pub const FILE: &str = "// file ";
/// These stand for the name of its module in a batch, and for its number there.
pub const OWN_MODULE: &str = "OWN_MODULE";
pub const NUMBER: &str = "NUMBER";

/// A generated function, with whatever it needs around it.
pub trait Subject: Clone + Send {
    /// How many are judged together.
    const BATCH: u64;
    /// Batches take these in turn.
    const BUILDS: &[Build];
    /// A run in which fewer ran vector code shows nothing.
    const LEAST_VECTORISED_PERCENT: usize;
    /// The import that gives a batch its `run`.
    const RUNNER: &str;

    fn generate(choices: Choices) -> Self;

    /// The decisions that made it.
    fn tree(&self) -> &Tree;

    /// The text that the shrinker makes shorter.
    fn source(&self) -> &str;

    /// What is special about it, for the tally.
    fn labels(&self) -> &[&'static str];

    /// The text of its module. Each attribute of ours has its full path and a line to itself.
    fn vector_copy(&self, arch: Arch) -> String;

    /// The argument of `run` for the modules `plain{number}` and `vector{number}`.
    fn runner_case(&self, number: usize, seed: u64) -> String;

    /// Those with equal flags share a program.
    fn rustc_flags(&self) -> &'static [&'static str];

    /// The verdict, if it needs no compiler.
    fn verdict_of_expansion(&self, arch: Arch) -> Option<Verdict>;

    /// The verdict, if rustc has errors for either copy.
    fn verdict_of_errors(&self, plain: &[&str], vector: &[&str]) -> Option<Verdict>;
}
