//! `cargo vectorize report`: what the attribute does with each loop, beside LLVM's own verdict.
//!
//! The program has two roles. As a cargo command it starts a release build in a target directory
//! of its own. That build calls it back as a wrapper of rustc, and there it analyses each crate
//! with the very arguments and environment that cargo chose.

mod analysis;
mod assembly;
mod cargo;
mod cli;
mod llvm;
mod mca;
mod model;
mod ours;
mod render;
mod rustc;
mod source;
mod wrapper;
mod writeback;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use annotate_snippets::renderer::AnsiColor;
use anyhow::Result;
use clap::Parser;
use cli::{Cli, Command, Format, Options};

fn main() -> ExitCode {
    let outcome = match std::env::var_os(wrapper::RUN_VARIABLE) {
        Some(directory) => wrapper::run(directory.as_ref()),
        None => {
            let Cli::Vectorize(Command::Report(options)) = Cli::parse();
            report(&options)
        }
    };
    outcome.unwrap_or_else(|error| {
        let red = AnsiColor::BrightRed.on_default().bold();
        anstream::eprintln!("{red}error{red:#}: {error:#}");
        ExitCode::FAILURE
    })
}

fn report(options: &Options) -> Result<ExitCode> {
    options.stream_color().write_global();
    let Some(report) = cargo::analyse(options)? else {
        // Cargo has said why.
        return Ok(ExitCode::from(101));
    };
    if report.loops.is_empty() {
        warn(if options.request.all {
            "no loop matches"
        } else {
            "no loop under `#[vectorize]` matches; `--all` lists the other loops too"
        });
    }
    let text = match options.format {
        Format::Text => render::text(&report),
        Format::Json => serde_json::to_string_pretty(&report)? + "\n",
        Format::Html => render::html(&report),
    };
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}

fn warn(message: &str) {
    let yellow = AnsiColor::Yellow.on_default().bold();
    anstream::eprintln!("{yellow}warning{yellow:#}: {message}");
}
