//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};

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
    /// Measure what the attribute gains on your own workload, which is run several times
    Profile(Profile),
    /// Add the attribute to the functions that gain: by the last profile, or else by the model
    Fix(Fix),
}

/// What every command prints.
#[derive(Args, Clone)]
pub struct Console {
    /// Print no progress
    #[arg(long, short)]
    pub quiet: bool,
    /// Coloring
    #[arg(long, value_name = "WHEN", env = "CARGO_TERM_COLOR", default_value_t = ColorChoice::Auto)]
    pub color: ColorChoice,
}

#[derive(Args)]
pub struct Profile {
    /// Also try the attribute on every other function that would take it, in a copy
    #[arg(long)]
    pub all: bool,
    /// Also list the functions that take little time or never run
    #[arg(long, short)]
    pub verbose: bool,
    /// What to write to standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
    #[command(flatten)]
    pub console: Console,
    /// The cargo command that runs the workload, such as `run --release -- input.png`
    #[arg(last = true, required = true, value_name = "run|test|bench")]
    pub workload: Vec<OsString>,
}

#[derive(Args)]
pub struct Fix {
    /// Fix only functions whose name contains this
    #[arg(value_name = "FUNCTION")]
    pub filter: Option<String>,
    /// Fix code even if the working directory is dirty or has staged changes
    #[arg(long)]
    pub allow_dirty: bool,
    /// Fix code even if the working directory has staged changes
    #[arg(long)]
    pub allow_staged: bool,
    /// Fix code even if a VCS was not detected
    #[arg(long)]
    pub allow_no_vcs: bool,
    #[command(flatten)]
    pub console: Console,
    #[command(flatten)]
    pub build: Build,
}

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    pub request: Request,
    /// What to write to standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Show every loop, those that are cold or plainly not vector work too
    #[arg(long, short)]
    pub verbose: bool,
    #[command(flatten)]
    pub console: Console,
    #[command(flatten)]
    pub build: Build,
}

/// What to find out about each crate.
#[derive(Args, Clone, Default, Hash)]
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
    /// The names of the functions that a profile has chosen. Only their attributes are then wanted.
    #[arg(skip)]
    pub measured: Option<Vec<String>>,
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
    /// Package to work on
    #[arg(long, short, value_name = "SPEC")]
    package: Vec<String>,
    /// All packages in the workspace
    #[arg(long)]
    workspace: bool,
    /// Exclude packages
    #[arg(long, value_name = "SPEC")]
    exclude: Vec<String>,
    /// Only the library
    #[arg(long)]
    lib: bool,
    /// This binary, and the library that it uses
    #[arg(long, value_name = "NAME")]
    bin: Vec<String>,
    /// This example, and the library that it uses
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
    pub target: Option<String>,
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
    /// Assert that `Cargo.lock` will remain unchanged
    #[arg(long)]
    locked: bool,
    /// Run without accessing the network
    #[arg(long)]
    pub offline: bool,
    /// Equivalent to specifying both --locked and --offline
    #[arg(long)]
    pub frozen: bool,
    /// Accepted for habit's sake: the build is always a release build
    #[arg(long = "release", hide = true)]
    _release: bool,
    /// Number of parallel jobs
    #[arg(long, short, value_name = "N", allow_hyphen_values = true)]
    jobs: Option<String>,
}

impl Console {
    /// Makes the choice of colour hold for both streams.
    pub fn apply(&self) {
        match self.color {
            ColorChoice::Auto => anstream::ColorChoice::Auto,
            ColorChoice::Always => anstream::ColorChoice::Always,
            ColorChoice::Never => anstream::ColorChoice::Never,
        }
        .write_global();
    }

    /// Prints a line of progress, as cargo does.
    pub fn status(&self, verb: &str, message: &str) {
        if !self.quiet {
            crate::console::status(verb, message);
        }
    }

    pub fn cargo_arguments(&self) -> impl Iterator<Item = String> {
        let color = (self.color != ColorChoice::Auto).then(|| format!("--color={}", self.color));
        color.into_iter().chain(self.quiet.then(|| "--quiet".into()))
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
