//! Builds the program that QEMU runs, and asks it for its cases.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use cargo_metadata::{Message, MetadataCommand};

use crate::cores::{Core, Features};
use crate::tool;

pub struct Builder {
    /// All, if it is empty.
    cases: Vec<String>,
    pub folder: PathBuf,
}

impl Builder {
    pub fn new(cases: Vec<String>) -> Result<Self> {
        let metadata =
            MetadataCommand::new().current_dir(env!("CARGO_MANIFEST_DIR")).no_deps().exec()?;
        Ok(Self { cases, folder: metadata.target_directory.join("model").into() })
    }

    /// With the attribute, or else left to LLVM with these features.
    pub fn build(&self, rival: Option<Features>) -> Result<Guest> {
        let mut cargo = cargo(rival.is_some());
        cargo.args(["--release", "--message-format=json-render-diagnostics", "--"]);
        cargo.args(rival.map(Features::flag));
        if !self.cases.is_empty() {
            cargo.env("SIMD_MODEL_CASES", self.cases.join(","));
        }
        Guest::built_by(&mut cargo)
    }

    /// Checks every variant that the core runs against the scalar function.
    pub fn survey(&self, guest: &Guest, core: Core) -> Result<Vec<Case>> {
        let list = tool::output(&mut guest.command(core))?;
        let cases = list.lines().map(|line| Case::parse(line).context("a garbled list of cases"));
        let cases = cases.collect::<Result<Vec<_>>>()?;
        match self.cases.iter().find(|name| cases.iter().all(|case| case.name != **name)) {
            Some(name) => bail!("there is no case `{name}` in model/guest/src/cases.rs"),
            None => Ok(cases),
        }
    }
}

/// The start of a command that builds the guest.
pub fn cargo(is_plain: bool) -> Command {
    let mut cargo = Command::new("cargo");
    cargo.current_dir(env!("CARGO_MANIFEST_DIR")).env_remove("SIMD_MODEL_CASES");
    cargo.args(["rustc", "--package=simd-model-guest", "--target=aarch64-unknown-linux-gnu"]);
    cargo.args(is_plain.then_some("--features=plain"));
    cargo
}

pub struct Guest(tempfile::TempPath);

impl Guest {
    /// The program of a command that prints its messages as JSON.
    pub fn built_by(cargo: &mut Command) -> Result<Self> {
        for message in Message::parse_stream(tool::output(cargo)?.as_bytes()) {
            if let Message::CompilerArtifact(artifact) = message?
                && let Some(path) = artifact.executable
            {
                // The next build overwrites it.
                let copy = tempfile::NamedTempFile::new()?.into_temp_path();
                std::fs::copy(path, &copy)?;
                return Ok(Self(copy));
            }
        }
        bail!("cargo built no program")
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn command(&self, core: Core) -> Command {
        let mut qemu = Command::new("qemu-aarch64");
        qemu.env("QEMU_CPU", core.qemu_cpu()).env_remove("SIMD_TARGET").arg(self.path());
        qemu
    }
}

pub struct Case {
    pub name: String,
    /// Whether the kernel is from `simd-examples`.
    pub is_example: bool,
    pub elements: u32,
    /// The variant that dispatch picks.
    pub picked: String,
    pub variants: Vec<String>,
}

impl Case {
    fn parse(line: &str) -> Option<Self> {
        let mut words = line.split(' ').map(str::to_owned);
        let (name, is_example) = (words.next()?, words.next()?.parse().ok()?);
        let (elements, picked) = (words.next()?.parse().ok()?, words.next()?);
        Some(Self { name, is_example, elements, picked, variants: words.collect() })
    }

    pub fn is_matrix_product(&self) -> bool {
        self.name.starts_with("matmul")
    }

    /// Whether the log of a scalar loop would take minutes.
    pub fn is_huge(&self) -> bool {
        self.elements > 1 << 20
    }
}
