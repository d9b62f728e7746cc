//! The command line.

use std::path::PathBuf;

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};
use serde::{Deserialize, Serialize};

#[derive(Parser)]
#[command(name = "cargo", bin_name = "cargo")]
pub enum Cli {
    /// Tools for simd-core's `#[vectorize]`
    #[command(subcommand, version)]
    Vectorize(Command),
}

#[derive(Subcommand)]
pub enum Command {
    /// Show what the attribute does with each loop, and what LLVM does without it
    Report(Options),
}

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    pub request: Request,
    /// What to write to standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Coloring
    #[arg(long, value_name = "WHEN", env = "CARGO_TERM_COLOR", default_value_t = ColorChoice::Auto)]
    pub color: ColorChoice,
    /// Accepted for habit's sake: the report is always about a release build
    #[arg(long = "release", hide = true)]
    _release: bool,
    #[command(flatten)]
    pub build: Build,
}

/// What to find out about each crate.
#[derive(Args, Clone, Deserialize, Serialize)]
pub struct Request {
    /// Report only functions whose name contains this
    #[arg(value_name = "FUNCTION")]
    pub filter: Option<String>,
    /// Also list the loops that have no attribute, and say whether the macro would take them
    #[arg(long)]
    pub all: bool,
    /// Show the instructions of the hot loops
    #[arg(long)]
    pub asm: bool,
    /// Model cycles per element on this CPU with llvm-mca, such as neoverse-v2 or skylake
    #[arg(long)]
    pub cpu: Option<String>,
    /// Print no progress
    #[arg(long, short)]
    pub quiet: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Html,
}

/// The options that go to `cargo build`.
#[derive(Args)]
#[command(next_help_heading = "Cargo options")]
pub struct Build {
    /// Package to report on
    #[arg(long, short, value_name = "SPEC")]
    package: Vec<String>,
    /// Report on all packages in the workspace
    #[arg(long)]
    workspace: bool,
    /// Exclude packages from the report
    #[arg(long, value_name = "SPEC")]
    exclude: Vec<String>,
    /// Report only on the library
    #[arg(long)]
    lib: bool,
    /// Report on this binary, and the library that it uses
    #[arg(long, value_name = "NAME")]
    bin: Vec<String>,
    /// Report on this example, and the library that it uses
    #[arg(long, value_name = "NAME")]
    example: Vec<String>,
    /// Space or comma separated list of features to activate
    #[arg(long, short = 'F')]
    features: Vec<String>,
    /// Activate all available features
    #[arg(long)]
    all_features: bool,
    /// Do not activate the `default` feature
    #[arg(long)]
    no_default_features: bool,
    /// Build for the target triple
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
    /// Assert that `Cargo.lock` will remain unchanged
    #[arg(long)]
    locked: bool,
    /// Run without accessing the network
    #[arg(long)]
    offline: bool,
    /// Equivalent to specifying both --locked and --offline
    #[arg(long)]
    frozen: bool,
    /// Number of parallel jobs
    #[arg(long, short, value_name = "N", allow_hyphen_values = true)]
    jobs: Option<String>,
}

impl Options {
    pub fn stream_color(&self) -> anstream::ColorChoice {
        match self.color {
            ColorChoice::Auto => anstream::ColorChoice::Auto,
            ColorChoice::Always => anstream::ColorChoice::Always,
            ColorChoice::Never => anstream::ColorChoice::Never,
        }
    }
}

impl Build {
    /// All but the manifest's path.
    pub fn arguments(&self) -> Vec<String> {
        let lists = [
            ("package", &self.package[..]),
            ("exclude", &self.exclude),
            ("jobs", self.jobs.as_slice()),
            ("bin", &self.bin),
            ("example", &self.example),
            ("features", &self.features),
            ("target", self.target.as_slice()),
        ];
        let flags = [
            ("workspace", self.workspace),
            ("lib", self.lib),
            ("all-features", self.all_features),
            ("no-default-features", self.no_default_features),
            ("locked", self.locked),
            ("offline", self.offline),
            ("frozen", self.frozen),
        ];
        let lists = lists
            .into_iter()
            .flat_map(|(name, values)| values.iter().map(move |value| format!("--{name}={value}")));
        let flags = flags.into_iter().filter(|&(_, set)| set).map(|(name, _)| format!("--{name}"));
        lists.chain(flags).collect()
    }
}
