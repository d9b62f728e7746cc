//! Cargo builds the runner once. Each batch then takes one call of rustc.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use cargo_metadata::Message;
use simd_compiler::target::Arch;

const RUNNER_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/runner");

/// The crates that a batch names.
const CRATES: [&str; 4] = ["simd_core", "simd_fuzz_runner", "half", "float8"];

/// How a batch is compiled.
#[derive(Clone, Copy)]
pub enum Build {
    /// Unoptimised, with arithmetic that wraps as vector code's does. It is the cheapest.
    Wrapping,
    /// Unoptimised with overflow checks, which the code around a kernel must never trip.
    Checked,
    /// It exposes a wrong `asm!` declaration.
    Optimised,
}

impl Build {
    fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Wrapping => &["-Coverflow-checks=off"],
            Self::Checked => &["-Coverflow-checks=on"],
            // The oracle must be scalar: LLVM's own vectoriser can read past a strided slice.
            Self::Optimised => &["-Copt-level=3", "-Cno-vectorize-loops"],
        }
    }
}

/// Compiles and starts programs for one platform.
pub struct Toolchain {
    pub arch: Arch,
    rustc_arguments: Vec<String>,
    /// The emulator and its arguments, if there is one.
    launcher: Vec<String>,
}

impl Toolchain {
    /// Builds the runner. For a `triple`, the linker and the emulator are those that cargo's
    /// environment variables name.
    pub fn new(triple: Option<&str>, profile: &str) -> Result<Self> {
        let target: Vec<String> =
            triple.iter().map(|triple| format!("--target={triple}")).collect();
        let build = Command::new("cargo")
            .args(["build", "--message-format=json-render-diagnostics", "--profile", profile])
            .args(&target)
            .current_dir(RUNNER_DIRECTORY)
            .stderr(Stdio::inherit())
            .output()
            .context("cannot start cargo")?;
        ensure!(build.status.success(), "the runner does not build");

        let mut rustc_arguments = target;
        let mut search_paths = BTreeSet::new();
        for message in Message::parse_stream(&build.stdout[..]) {
            let Message::CompilerArtifact(artifact) = message? else { continue };
            let (name, file) = (&artifact.target.name, &artifact.filenames[0]);
            if CRATES.contains(&name.as_str()) {
                rustc_arguments.push(format!("--extern={name}={file}"));
            }
            search_paths
                .extend(file.parent().filter(|path| path.ends_with("deps")).map(Into::into));
        }
        rustc_arguments.extend(
            search_paths.iter().map(|path: &PathBuf| format!("-Ldependency={}", path.display())),
        );

        let setting = |key: &str| {
            let triple = triple?.to_uppercase().replace('-', "_");
            std::env::var(format!("CARGO_TARGET_{triple}_{key}")).ok()
        };
        rustc_arguments.extend(setting("LINKER").map(|linker| format!("-Clinker={linker}")));
        let launcher = setting("RUNNER").unwrap_or_default();
        let launcher = launcher.split_whitespace().map(str::to_owned).collect();
        let is_arm = triple.unwrap_or(std::env::consts::ARCH).starts_with("aarch64");
        Ok(Self {
            arch: if is_arm { Arch::Aarch64 } else { Arch::X86_64 },
            rustc_arguments,
            launcher,
        })
    }

    /// Compiles `main.rs` in the directory to `main`.
    pub fn rustc(&self, directory: &Path, build: Build) -> Command {
        let mut rustc = Command::new("rustc");
        rustc
            .args(["main.rs", "--error-format=short"])
            .args(["-Ccodegen-units=1", "-Cstrip=debuginfo"])
            .args(build.flags())
            .args(&self.rustc_arguments)
            .env("CARGO_MANIFEST_DIR", RUNNER_DIRECTORY)
            .current_dir(directory);
        rustc
    }

    /// Runs what [`Self::rustc`] built.
    pub fn program(&self, directory: &Path) -> Command {
        let mut words = self.launcher.iter().map(PathBuf::from).chain([directory.join("main")]);
        let mut program = Command::new(words.next().expect("the path is there"));
        program.args(words).current_dir(directory);
        program
    }
}
