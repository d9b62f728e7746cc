//! Arm speed without Arm silicon.
//!
//! QEMU runs one call of each kernel and logs the instructions that it executes. Their number is
//! the *counted* figure. llvm-mca then schedules that same sequence on a model of a core, which
//! gives the *modelled* cycles. So no hot loop is guessed, and dispatch, guards and tails count.

mod cores;
mod goals;
mod guest;
mod llvm;
mod measure;
mod sweep;
mod table;
mod tool;
mod trace;
#[path = "../../../simd-report/src/writeback.rs"]
mod writeback;

use anyhow::Result;
use clap::Parser;
use cores::Core;
use sweep::Loops;

/// Counts instructions under QEMU and models cycles with llvm-mca, for our code and for LLVM's.
///
/// Run it as `scripts/model`.
#[derive(Parser)]
struct Arguments {
    /// Only these cases of guest/src/cases.rs
    cases: Vec<String>,
    /// Only these cores
    #[arg(long, value_delimiter = ',')]
    core: Vec<Core>,
    /// Print the blocks of instructions that ran, each with how often
    #[arg(long)]
    asm: bool,
    /// Model the loops of `scripts/sweep` instead, on N1 and V2 unless cores are named
    #[arg(long)]
    sweep: bool,
    /// Likewise, the codecs' loops of the `within` benchmark
    #[arg(long, conflicts_with = "sweep")]
    within: bool,
    /// Likewise, the scans and filters of the `passing` benchmark
    #[arg(long, conflicts_with_all = ["sweep", "within"])]
    passing: bool,
}

fn main() -> Result<()> {
    let Arguments { cases, core, asm, sweep, within, passing } = Arguments::parse();
    let chosen = [(sweep, Loops::Sweep), (within, Loops::Within), (passing, Loops::Passing)];
    if let Some((_, loops)) = chosen.into_iter().find(|it| it.0) {
        return sweep::run(
            loops,
            if core.is_empty() { &[Core::N1, Core::V2] } else { &core },
            &cases,
            asm,
        );
    }
    let builder = guest::Builder::new(cases)?;
    let cores = if core.is_empty() { Core::ALL.to_vec() } else { core };
    let mut tables = Vec::new();
    for core in cores {
        let table = measure::on(core, &builder, asm)?;
        table::print_details(&table);
        tables.push(table);
    }
    table::print_overview(&tables);
    goals::print(&tables);
    Ok(())
}
