//! `cargo vectorize`: reports what the attribute would do, measures it, and adds it.
//!
//! The program has two roles. As a cargo command it starts a build in a target directory of its
//! own. That build calls it back as a wrapper of rustc, where it sees the very arguments and
//! environment that cargo chose for each crate.

mod advice;
mod analysis;
mod assembly;
mod cargo;
mod cli;
mod console;
mod fix;
mod library;
mod llvm;
mod mca;
mod model;
mod ours;
mod profile;
mod render;
mod report;
mod rustc;
mod source;
mod wrapper;
mod writeback;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::process::ExitCode;

use clap::Parser;
use cli::{Cli, Command};

fn main() -> ExitCode {
    let outcome = wrapper::run().unwrap_or_else(|| match Cli::parse() {
        Cli::Vectorize(Command::Report(options)) => report::run(&options),
        Cli::Vectorize(Command::Profile(options)) => profile::run(&options),
        Cli::Vectorize(Command::Fix(options)) => fix::run(&options),
    });
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if let Some(&cargo::Failed(code)) = error.downcast_ref() {
        return ExitCode::from(code);
    }
    console::error(&format!("{error:#}"));
    ExitCode::FAILURE
}

/// The same in every run of this program.
fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
