//! The user's workspace, and builds of it in a target directory of our own.

use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use anyhow::{Context, Result};
use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{DependencyKind, Message, Metadata, MetadataCommand};

use crate::cli::{Build, Console};
use crate::digest;
use crate::ours::Dependency;
use crate::rustc::Invocation;
use crate::wrapper::{self, Role};

/// A program has failed with this status, and has said why.
#[derive(Debug)]
pub struct Failed(pub u8);

impl std::fmt::Display for Failed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "cargo ended with status {}", self.0)
    }
}

impl std::error::Error for Failed {}

pub fn succeeded(status: ExitStatus) -> Result<()> {
    let code = status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(101);
    if status.success() { Ok(()) } else { Err(Failed(code).into()) }
}

pub struct Workspace {
    pub metadata: Metadata,
    /// Our target directory.
    pub directory: PathBuf,
    /// Where the command was started, which decides cargo's configuration.
    start: PathBuf,
}

impl Workspace {
    pub fn find(manifest: Option<&Path>) -> Result<Self> {
        let mut command = MetadataCommand::new();
        if let Some(path) = manifest {
            command.manifest_path(path);
        }
        let metadata = match command.no_deps().verbose(true).exec() {
            Err(cargo_metadata::Error::CargoMetadata { .. }) => return Err(Failed(101).into()),
            metadata => metadata?,
        };
        let directory = metadata.target_directory.join("vectorize").into();
        Ok(Self { metadata, directory, start: std::env::current_dir()? })
    }

    pub fn root(&self) -> &Path {
        self.metadata.workspace_root.as_std_path()
    }

    /// Where we keep what we know of this workspace. Several may share a target directory.
    pub fn notes(&self) -> PathBuf {
        self.directory.join(format!("notes-{:016x}", digest(self.root())))
    }

    /// How a member depends on simd-core, if more than its tests do.
    pub fn dependency(&self, package: &str) -> Option<Dependency> {
        let package = self.metadata.packages.iter().find(|it| it.name.as_str() == package)?;
        let mut all = package.dependencies.iter();
        let core = all.find(|it| it.name == "simd-core" && it.kind == DependencyKind::Normal)?;
        let name = core.rename.as_deref().unwrap_or(&core.name);
        let switch = package.features.iter().find(|(_, it)| it.contains(&format!("dep:{name}")));
        let platform = core.target.as_ref().map(ToString::to_string);
        let conditions = [
            switch.map(|(feature, _)| format!("feature = {feature:?}")),
            platform.and_then(|it| Some(it.strip_prefix("cfg(")?.strip_suffix(')')?.to_owned())),
        ];
        let conditions = Vec::from_iter(conditions.into_iter().flatten());
        Some(Dependency {
            name: name.replace('-', "_"),
            condition: match &conditions[..] {
                [_, _] => Some(format!("all({})", conditions.join(", "))),
                _ => conditions.first().cloned(),
            },
            has_complex: core.features.iter().any(|it| it == "num-complex"),
        })
    }

    pub fn cargo(&self, subcommand: &str, console: &Console) -> Command {
        let mut command = Command::new(program());
        command.current_dir(&self.start).arg(subcommand).args(console.cargo_arguments());
        command.arg("--target-dir").arg(&self.directory);
        command.env("CARGO_BUILD_BUILD_DIR", &self.directory);
        command
    }

    /// Builds the selected crates, and gives the call of rustc for each.
    pub fn build(&self, build: &Build, console: &Console) -> Result<Vec<Invocation>> {
        let mut command = self.cargo("build", console);
        command.arg("--release").args(build.arguments());
        if let Some(path) = &build.manifest_path {
            command.arg("--manifest-path").arg(path);
        }
        command.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "3");
        let selection = digest((&self.start, &build.manifest_path, build.arguments()));
        wrapper::install(&mut command, Role::Record { selection })?;
        let notes = messages(command)?.into_iter().filter_map(|message| match message {
            Message::CompilerMessage(it) => wrapper::recorded(&it.message.message),
            _ => None,
        });
        Ok(notes.collect())
    }
}

pub fn program() -> std::ffi::OsString {
    std::env::var_os("CARGO").unwrap_or("cargo".into())
}

/// Runs a build. Its errors are shown, and its warnings are not.
pub fn messages(mut command: Command) -> Result<Vec<Message>> {
    command.arg("--message-format=json-diagnostic-rendered-ansi").stdout(Stdio::piped());
    let mut cargo = command.spawn().context("cannot start cargo")?;
    let stream = BufReader::new(cargo.stdout.take().context("cargo has no output")?);
    let mut all = Vec::new();
    for message in Message::parse_stream(stream) {
        let message = message?;
        if let Message::CompilerMessage(it) = &message
            && matches!(it.message.level, DiagnosticLevel::Error | DiagnosticLevel::Ice)
        {
            anstream::eprint!("{}", it.message.rendered.as_deref().unwrap_or_default());
        }
        all.push(message);
    }
    succeeded(cargo.wait()?).map(|()| all)
}

/// Changes whenever a file is written.
pub fn file_stamp(path: &Path) -> u64 {
    digest(std::fs::metadata(path).and_then(|it| Ok((it.len(), it.modified()?))).ok())
}
