//! Generates loops, compiles them with and without the attribute, and compares the two.

mod batch;
mod campaign;
mod choices;
mod expansion;
mod generate;
mod shrink;
mod toolchain;
mod verdict;

use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use clap::{Args, Parser, Subcommand};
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
    /// Print the function of a seed
    Show { seed: u64 },
    /// Time the macro on loop bodies of these many operations
    Time {
        #[arg(default_values_t = [50, 500])]
        operations: Vec<usize>,
    },
}

#[derive(Args)]
struct Run {
    /// The first function's seed; the others follow it
    #[arg(long, default_value_t = 0)]
    seed: u32,
    /// How many functions
    #[arg(long, default_value_t = 300)]
    count: u32,
    /// Cross-compile, with cargo's CARGO_TARGET_<TRIPLE>_LINKER and _RUNNER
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
}

fn main() -> Result<()> {
    match Cli::parse().command {
        Command::Run(options) => run(&options)?,
        Command::Show { seed } => print!("{}", campaign::case(seed).function.source),
        Command::Time { operations } => {
            for count in operations {
                println!("{count} operations: {:.1?}", expansion::time(count));
            }
        }
    }
    Ok(())
}

fn run(options: &Run) -> Result<()> {
    let toolchain = Toolchain::new(options.target.as_deref(), &options.profile)?;
    let jobs = options.jobs.map_or_else(std::thread::available_parallelism, Ok)?;
    let first = u64::from(options.seed);
    let tally = campaign::run(&toolchain, first..first + u64::from(options.count), jobs.get())?;
    println!("{tally}");
    for (case, failure) in tally.failures.iter().take(options.shrink).cloned() {
        println!("\n{}", campaign::minimise(&toolchain, case, failure)?);
    }
    ensure!(tally.failures.is_empty(), "repeat a failure with `--seed SEED --count 1`");
    ensure!(!tally.is_vacuous(), "most functions ran no vector code");
    Ok(())
}
