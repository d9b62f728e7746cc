//! Generates loops, compiles them with and without the attribute, and compares the two.

#[macro_use]
mod choices;

mod batch;
mod campaign;
mod expansion;
mod generate;
#[cfg(test)]
mod limits;
mod scene;
mod shrink;
mod subject;
mod tally;
mod toolchain;
mod verdict;

use std::num::NonZeroUsize;
use std::ops::Range;

use anyhow::{Result, ensure};
use clap::{Args, Parser, Subcommand};
use generate::Function;
use scene::{CrateScene, Scene};
use simd_compiler::target::Arch;
use subject::Subject;
use toolchain::Toolchain;

#[derive(Parser)]
#[command(about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Compare generated functions on every target and vector length
    Run(Run),
    /// Compare simple loops amid scopes, macros, traits and effects that could be misread
    Scenes(Run),
    /// Compare loops over the structs, helpers and constants of crates with several files
    Crates(Run),
    /// Only expand generated functions, which finds panics and wrong refusals much sooner
    Expand {
        #[command(flatten)]
        seeds: Seeds,
        /// For AArch64 instead of x86-64
        #[arg(long)]
        arm: bool,
    },
    /// Print the function of a seed
    Show {
        seed: u64,
        /// That of `scenes` instead of `run`
        #[arg(long)]
        scene: bool,
        /// That of `crates`
        #[arg(long = "crate", conflicts_with = "scene")]
        whole_crate: bool,
    },
    /// Time the macro on loop bodies of these many operations
    Time {
        #[arg(default_values_t = [50, 500])]
        operations: Vec<usize>,
    },
}

#[derive(Args)]
struct Seeds {
    /// The first function's seed; the others follow it
    #[arg(long, default_value_t = 0)]
    seed: u32,
    /// How many functions
    #[arg(long, default_value_t = 300)]
    count: u32,
}

impl Seeds {
    fn range(&self) -> Range<u64> {
        self.seed.into()..u64::from(self.seed) + u64::from(self.count)
    }
}

#[derive(Args)]
struct Run {
    #[command(flatten)]
    seeds: Seeds,
    /// Cross-compile, with cargo's `CARGO_TARGET_<TRIPLE>_LINKER` and `_RUNNER`
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// The cargo profile of the macro and of simd-core
    #[arg(long, default_value = "dev")]
    profile: String,
    /// How many batches to judge at once [default: the number of cores]
    #[arg(long, short)]
    jobs: Option<NonZeroUsize>,
    /// How many of the failures to shrink
    #[arg(long, default_value_t = 1)]
    shrink: usize,
    /// Print every verdict, not only the failures
    #[arg(long, short)]
    verbose: bool,
}

fn main() -> Result<()> {
    match Cli::parse().command {
        Command::Run(options) => run::<Function>(&options)?,
        Command::Scenes(options) => run::<Scene>(&options)?,
        Command::Crates(options) => run::<CrateScene>(&options)?,
        Command::Expand { seeds, arm } => {
            let failed =
                campaign::expand(seeds.range(), if arm { Arch::Aarch64 } else { Arch::X86_64 });
            ensure!(failed == 0, "{failed} functions failed");
        }
        Command::Show { seed, whole_crate: true, .. } => show::<CrateScene>(seed),
        Command::Show { seed, scene: false, .. } => show::<Function>(seed),
        Command::Show { seed, scene: true, .. } => show::<Scene>(seed),
        Command::Time { operations } => {
            for count in operations {
                println!("{count} operations: {:.1?}", expansion::time(count));
            }
        }
    }
    Ok(())
}

fn show<S: Subject>(seed: u64) {
    print!("{}", campaign::case::<S>(seed).function.vector_copy(Arch::X86_64));
}

fn run<S: Subject>(options: &Run) -> Result<()> {
    let toolchain = Toolchain::new(options.target.as_deref(), &options.profile)?;
    let jobs = options.jobs.map_or_else(std::thread::available_parallelism, Ok)?;
    let tally = campaign::run::<S>(&toolchain, options.seeds.range(), jobs.get(), options.verbose)?;
    println!("{tally}");
    for (case, failure) in tally.failures.iter().take(options.shrink).cloned() {
        println!("\n{}", campaign::minimise(&toolchain, case, failure)?);
    }
    ensure!(tally.failures.is_empty(), "repeat a failure with `--seed SEED --count 1`");
    ensure!(!tally.is_vacuous(), "most functions ran no vector code");
    Ok(())
}
