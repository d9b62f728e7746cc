//! A copy of simd-core, with which to try the attribute in a crate that does not depend on it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use cargo_metadata::Message;
use serde::{Deserialize, Serialize};

use crate::cargo::{self, Workspace};
use crate::cli::Console;
use crate::wrapper::{self, Role};

const OWN_SOURCE: &str = env!("CARGO_MANIFEST_DIR");

#[derive(Clone, Deserialize, Serialize)]
pub struct Library {
    file: PathBuf,
    /// So that a rebuilt copy rebuilds what uses it.
    stamp: u64,
    /// Where its own dependencies are.
    directories: Vec<PathBuf>,
}

/// The source that came with this program's, unless that is from a registry.
fn source() -> Option<PathBuf> {
    let own = Path::new(OWN_SOURCE);
    own.ends_with(env!("CARGO_PKG_NAME")).then(|| own.with_file_name("simd-core"))
}

impl Library {
    /// It shares the target directory, so the macro need not be built again for a real dependency.
    pub fn build(
        workspace: &Workspace,
        target: Option<&str>,
        is_offline: bool,
        console: &Console,
    ) -> Result<Self> {
        let package = workspace.directory.join("library");
        let manifest = package.join("Cargo.toml");
        fs::create_dir_all(&package)?;
        let dependency = match source() {
            Some(path) => format!("path = {}", serde_json::to_string(&path)?),
            None => format!("version = \"={}\"", env!("CARGO_PKG_VERSION")),
        };
        // The odd setting keeps these artefacts apart from those of the user's own dependency.
        let text = format!(
            "[package]\nname = \"library\"\nedition = \"2024\"\n[lib]\npath = \"lib.rs\"\n[workspace]\n\
             [dependencies]\nsimd-core.{dependency}\n[profile.release]\ncodegen-units = 15\n"
        );
        if fs::read_to_string(&manifest).ok().as_ref() != Some(&text) {
            fs::write(package.join("lib.rs"), "")?;
            if let Some(Ok(lock)) = source().map(|it| fs::read(it.with_file_name("Cargo.lock"))) {
                fs::write(package.join("Cargo.lock"), lock)?;
            }
            fs::write(&manifest, text)?;
        }
        let mut command = workspace.cargo("build", console);
        command.args(["--release", "--package=simd-core", "--manifest-path"]).arg(manifest);
        command
            .args(target.map(|it| format!("--target={it}")))
            .args(is_offline.then_some("--offline"));
        command
            .env("CARGO_PROFILE_RELEASE_LTO", "false")
            .env("CARGO_PROFILE_RELEASE_PANIC", "unwind");
        wrapper::install(&mut command, Role::Library)?;
        let files = cargo::messages(command)?.into_iter().flat_map(|message| match message {
            Message::CompilerArtifact(it) => it.filenames,
            _ => Vec::new(),
        });
        let files = Vec::from_iter(files.map(PathBuf::from));
        // Cargo names a link to the library that any other build may replace, and its metadata.
        let file = files.iter().rfind(|it| it.extension().is_some_and(|it| it == "rmeta"));
        let file = file.context("cargo built no library")?.with_extension("rlib");
        let mut directories =
            Vec::from_iter(files.iter().filter_map(|it| it.parent()).map(PathBuf::from));
        directories.retain(|it| it.ends_with("deps"));
        directories.sort();
        directories.dedup();
        Ok(Self { stamp: cargo::file_stamp(&file), file, directories })
    }

    /// For any crate that links it, through others too.
    pub fn search_arguments(&self) -> impl Iterator<Item = String> {
        self.directories.iter().flat_map(|it| ["-L".into(), format!("dependency={}", it.display())])
    }

    /// For a crate that names it.
    pub fn arguments(&self) -> impl Iterator<Item = String> {
        self.search_arguments()
            .chain(["--extern".into(), format!("simd_core={}", self.file.display())])
    }
}

/// The command that adds simd-core from where this program came from.
pub fn cargo_add(package: Option<&str>) -> String {
    let origin = match source() {
        Some(path) => match git_url().filter(|_| path.iter().any(|part| part == "checkouts")) {
            Some(url) => format!(" --git {url}"),
            None if path.to_string_lossy().contains(' ') => {
                format!(" --path \"{}\"", path.display())
            }
            None => format!(" --path {}", path.display()),
        },
        None => String::new(),
    };
    let package = package.map_or(String::new(), |name| format!(" --package {name}"));
    format!("cargo add simd-core{origin}{package}")
}

fn git_url() -> Option<String> {
    let list = Command::new(cargo::program()).args(["install", "--list"]).output().ok()?.stdout;
    let list = String::from_utf8(list).ok()?;
    let line = list.lines().find(|line| line.starts_with(concat!(env!("CARGO_PKG_NAME"), " ")))?;
    Some(line.split_once('(')?.1.split(['?', '#', ')']).next()?.to_owned())
}
