//! The loops of `simd-sweep`, beside LLVM's code for the same source with no target flags.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::cores::Core;
use crate::guest::{Builder, Guest};
use crate::llvm::Listing;
use crate::{measure, tool, trace};

/// A loop misses if it runs below this share of plain Rust's speed.
const LEAST_RATIO: f64 = 0.9;
/// But a call of under so many cycles may lose so many. They are 20 ns and 2 ns at 3 GHz.
const SHORT_CALL: f64 = 60.0;
const SHORT_LOSS: f64 = 6.0;

/// One of that package's programs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loops {
    Sweep,
    /// These two have few, so all are printed.
    Within,
    Passing,
}

fn is_miss(ours: f64, plain: f64) -> bool {
    if plain < SHORT_CALL { ours > plain + SHORT_LOSS } else { plain / ours < LEAST_RATIO }
}

/// Prints the misses among the loops whose names contain one of the `filters`, or among all.
pub fn run(loops: Loops, cores: &[Core], filters: &[String], prints_code: bool) -> Result<()> {
    let mut cargo = Command::new("cargo");
    cargo.current_dir(env!("CARGO_MANIFEST_DIR"));
    cargo.args(["build", "--package=simd-sweep", "--target=aarch64-unknown-linux-gnu"]);
    cargo.arg(match loops {
        Loops::Sweep => "--bin=simd-sweep",
        Loops::Within => "--bin=within",
        Loops::Passing => "--bin=passing",
    });
    cargo.args(["--release", "--message-format=json-render-diagnostics"]);
    let (guest, cache) = (Guest::built_by(&mut cargo)?, Builder::new(Vec::new())?.folder);
    for &core in cores {
        let model = core.model().context("that core has no model")?;
        let mut qemu = guest.command(core);
        let points = tool::output(qemu.arg("--trace").args(filters))?;
        let traces = trace::record(qemu.stdout(std::process::Stdio::null()))?;
        ensure!(traces.len() == 2 * points.lines().count(), "QEMU's log lacks the guest's markers");
        let listing = Listing::of(&traces)?;
        let (mut misses, mut logarithms) = (0, 0.0);
        for (point, pair) in points.lines().zip(traces.chunks(2)) {
            let cycles = |trace| listing.cycles(trace, model, &cache);
            let (ours, plain) = (cycles(&pair[0])?, cycles(&pair[1])?);
            logarithms += (plain / ours).ln();
            misses += usize::from(is_miss(ours, plain));
            if is_miss(ours, plain) || !filters.is_empty() || loops != Loops::Sweep {
                println!("{core} {point}: {ours:.0}/{plain:.0}");
            }
            for trace in pair.iter().filter(|_| prints_code) {
                measure::print_blocks(trace, &listing);
                println!();
            }
        }
        let points = traces.len() / 2;
        let mean = (logarithms / points as f64).exp();
        println!("{core}: {misses} of {points} counts miss. Geometric mean: {mean:.2}×\n");
    }
    println!("Each entry is a count, and the modelled cycles with and without the attribute.");
    Ok(())
}
