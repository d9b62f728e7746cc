//! The call of rustc that cargo asked for, and variations on it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use simd_compiler::target::Target;

#[derive(Clone, Deserialize, Hash, Serialize)]
pub struct Invocation {
    program: String,
    arguments: Vec<String>,
    /// What the paths of the sources are relative to.
    pub directory: PathBuf,
    /// The variables that cargo set for it.
    environment: BTreeMap<String, String>,
}

/// The assembly of a crate, and what LLVM said while it optimised it.
pub struct Compiled {
    pub assembly: String,
    pub remarks: String,
}

impl Invocation {
    /// The call that this process stands in for, with the variables that pass `is_cargos`.
    pub fn of_process(is_cargos: impl Fn(&(String, String)) -> bool) -> Result<Self> {
        let mut arguments = std::env::args().skip(1);
        let program = arguments.next().context("cargo names rustc")?;
        // Cargo puts a long command line in a file.
        let expanded =
            |argument: String| match argument.strip_prefix('@').map(std::fs::read_to_string) {
                Some(Ok(lines)) => lines.lines().map(str::to_owned).collect(),
                _ => vec![argument],
            };
        let (arguments, directory) =
            (arguments.flat_map(expanded).collect(), std::env::current_dir()?);
        Ok(Self {
            program,
            arguments,
            directory,
            environment: variables().filter(is_cargos).collect(),
        })
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.current_dir(&self.directory).envs(&self.environment);
        command
    }

    /// Exactly what cargo asked for.
    pub fn unchanged(&self) -> Command {
        let mut command = self.command();
        command.args(&self.arguments);
        command
    }

    /// The same with more arguments.
    pub fn with(&self, more: impl IntoIterator<Item = String>) -> Self {
        Self { arguments: self.arguments.iter().cloned().chain(more).collect(), ..self.clone() }
    }

    /// The same with some arguments replaced.
    pub fn replacing(&self, new: impl Fn(&str) -> Option<String>) -> Self {
        let arguments = self.arguments.iter().map(|old| new(old).unwrap_or_else(|| old.clone()));
        Self { arguments: arguments.collect(), ..self.clone() }
    }

    pub fn root(&self) -> Result<&Path> {
        self.arguments
            .iter()
            .find(|it| is_root(it))
            .map(Path::new)
            .context("the crate's first file is no `.rs` file")
    }

    /// The compiler's version and its target.
    pub fn toolchain(&self) -> Result<(String, Option<&str>)> {
        Ok((output(self.command().arg("-vV"))?.0, self.values("--target", "").next()))
    }

    pub fn package(&self) -> &str {
        self.environment.get("CARGO_PKG_NAME").map_or("", String::as_str)
    }

    /// The values that follow each `option` and start with `prefix`, without it.
    fn values<'a>(&'a self, option: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        let pairs = self.arguments.windows(2).filter(move |pair| pair[0] == option);
        pairs.filter_map(move |pair| pair[1].strip_prefix(prefix))
    }

    pub fn crate_name(&self) -> &str {
        self.values("--crate-name", "").next().unwrap_or_default()
    }

    /// Whether it is a build script or a macro.
    pub fn runs_in_build(&self) -> bool {
        let is_macro = self.values("--crate-type", "proc-macro").next().is_some();
        is_macro || self.crate_name().starts_with("build_script_")
    }

    /// What only build scripts and macros use is not.
    pub fn is_optimised(&self) -> bool {
        self.values("-C", "opt-level=").next().is_some()
    }

    /// Where rustc lists the crate's sources. Cargo's questions about rustc itself have none.
    pub fn dependency_file(&self) -> Option<PathBuf> {
        let directory = self.values("--out-dir", "").next()?;
        let suffix = self.values("-C", "extra-filename=").next().unwrap_or_default();
        Some(Path::new(directory).join(format!("{}{suffix}.d", self.crate_name())))
    }

    /// What cargo asked for. A selected crate yields only what other crates can use, so that it
    /// needs no linker.
    pub fn build(&self, is_selected: bool) -> Command {
        let is_final = |kind: &str| is_selected && ["bin", "cdylib", "staticlib"].contains(&kind);
        let only_check = is_selected && self.values("--crate-type", "").all(is_final);
        let mut command = self.command();
        command.args(self.arguments.iter().enumerate().map(|(at, argument)| match argument {
            _ if only_check && argument.starts_with("--emit=") => "--emit=dep-info,metadata",
            _ if only_check || at == 0 || self.arguments[at - 1] != "--crate-type" => argument,
            kind if is_final(kind) => "rlib",
            kind => kind,
        }));
        command
    }

    /// The crate's configuration, one `name` or `name="value"` a line.
    pub fn configuration(&self) -> Result<String> {
        Ok(output(self.with_root(Path::new("-")).arg("--print=cfg"))?.0)
    }

    /// What the macro would make of these arguments.
    pub fn source_build(&self) -> Option<simd_compiler::source::Build> {
        let build = simd_compiler::source::Build::from_arguments(self.arguments.iter().cloned())?;
        Some(build.with_variables(|name| self.environment.get(name).cloned()))
    }

    /// The same crate from another root file, with no outputs chosen. Link-time optimisation is
    /// off, since it would put off the loop vectoriser until the link.
    pub fn with_root(&self, root: &Path) -> Command {
        let mut command = self.command();
        let mut arguments = self.arguments.iter();
        while let Some(argument) = arguments.next() {
            let is_output =
                ["--emit=", "--json=", "--error-format="].iter().any(|p| argument.starts_with(p));
            let setting = match argument.as_str() {
                "-C" | "--codegen" => arguments.next().map(String::as_str),
                other => other.strip_prefix("-C").or(other.strip_prefix("--codegen=")),
            };
            if let Some(setting) = setting {
                let name = setting.split('=').next().unwrap_or_default().replace('_', "-");
                if !["lto", "linker-plugin-lto", "incremental"].contains(&name.as_str()) {
                    command.arg(format!("-C{setting}"));
                }
            } else if argument == "--out-dir" {
                arguments.next();
            } else if is_root(argument) {
                command.arg(root);
            } else if !is_output {
                command.arg(argument);
            }
        }
        command.arg("-Ccodegen-units=1");
        command
    }

    /// A library of our own, which can use the crate's dependencies.
    pub fn sibling(&self, root: &Path) -> Command {
        let mut command = self.command();
        command.arg(root).args(["--crate-type=lib", "--edition=2024", "--cap-lints=allow"]);
        command.args(["-Copt-level=3", "-Ccodegen-units=1"]);
        for option in ["--target", "--sysroot", "--extern", "-L"] {
            command.args(self.values(option, "").flat_map(|value| [option, value]));
        }
        command
    }

    /// The compiled crates that this one names.
    pub fn libraries(&self) -> impl Iterator<Item = &Path> {
        self.values("--extern", "").filter_map(|value| Some(Path::new(value.split_once('=')?.1)))
    }

    /// Their source files.
    pub fn dependencies_files(&self) -> Vec<String> {
        let files = |library: &Path| {
            let name = library.file_stem()?.to_str()?.strip_prefix("lib")?;
            source_files(&library.with_file_name(format!("{name}.d"))).ok()
        };
        self.libraries().filter_map(files).flatten().collect()
    }

    /// The name under which the crate knows simd-core, if it depends on it.
    pub fn core_crate(&self) -> Option<&str> {
        let is_core = |path: &str| {
            let name = Path::new(path).file_name().unwrap_or_default();
            name.to_string_lossy().starts_with("libsimd_core-")
        };
        let mut crates = self.values("--extern", "").filter_map(|value| value.split_once('='));
        crates.find(|(_, path)| is_core(path)).map(|(name, _)| name)
    }
}

/// Whether an argument names the crate's first file.
pub fn is_root(argument: &str) -> bool {
    argument.ends_with(".rs") && !argument.starts_with('-')
}

/// The variables of this process that are Unicode.
pub fn variables() -> impl Iterator<Item = (String, String)> {
    std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
}

/// Compiles to assembly with a target's features.
pub fn assemble(command: &mut Command, target: Target, scratch: &Path) -> Result<Compiled> {
    let directory = tempfile::tempdir_in(scratch)?;
    let file = directory.path().join("crate.s");
    let features = target.stable_features().replace(',', ",+");
    command.arg(format!("-Ctarget-feature=+{features}")).arg("--out-dir").arg(directory.path());
    let (_, remarks) = output(command.arg(format!("--emit=asm={}", file.display())))?;
    Ok(Compiled { assembly: String::from_utf8_lossy(&std::fs::read(file)?).into_owned(), remarks })
}

/// What a command that must succeed prints on its two streams.
pub fn output(command: &mut Command) -> Result<(String, String)> {
    let output = command.output().context("cannot start rustc")?;
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    ensure!(output.status.success(), "rustc rejects a copy of the crate:\n{stderr}");
    Ok((stdout, stderr))
}

/// Every file that rustc read for the crate, its root first.
pub fn source_files(dependency_file: &Path) -> Result<Vec<String>> {
    let rules = std::fs::read_to_string(dependency_file)?;
    let files = rules.lines().filter(|line| !line.starts_with('#'));
    Ok(files
        .filter_map(|line| line.strip_suffix(':'))
        .map(|file| file.replace(r"\ ", " "))
        .collect())
}
