//! The call of rustc that cargo asked for, and variations on it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use simd_compiler::target::Target;

pub struct Invocation {
    program: String,
    arguments: Vec<String>,
}

/// The assembly of a crate, and what LLVM said while it optimised it.
pub struct Compiled {
    pub assembly: String,
    pub remarks: String,
}

impl Invocation {
    pub fn from_arguments() -> Result<Self> {
        let mut arguments = std::env::args().skip(1);
        let program = arguments.next().context("cargo names rustc")?;
        Ok(Self { program, arguments: arguments.collect() })
    }

    /// The values that follow each `option` and start with `prefix`, without it.
    fn values<'a>(&'a self, option: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        let pairs = self.arguments.windows(2).filter(move |pair| pair[0] == option);
        pairs.filter_map(move |pair| pair[1].strip_prefix(prefix))
    }

    pub fn crate_name(&self) -> &str {
        self.values("--crate-name", "").next().unwrap_or_default()
    }

    /// Build scripts, macros and what only they use are not.
    pub fn is_optimised(&self) -> bool {
        let is_macro = self.values("--crate-type", "proc-macro").next().is_some();
        let is_script = self.crate_name().starts_with("build_script_");
        self.values("-C", "opt-level=").next().is_some() && !is_macro && !is_script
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
        let mut command = Command::new(&self.program);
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
        simd_compiler::source::Build::from_arguments(self.arguments.iter().cloned())
    }

    /// The same crate from another root file, with no outputs chosen.
    pub fn with_root(&self, root: &Path) -> Command {
        let mut command = Command::new(&self.program);
        let mut arguments = self.arguments.iter();
        while let Some(argument) = arguments.next() {
            let is_output =
                ["--emit=", "--json=", "--error-format="].iter().any(|p| argument.starts_with(p));
            if argument == "--out-dir" {
                arguments.next();
            } else if argument.ends_with(".rs") && !argument.starts_with('-') {
                command.arg(root);
            } else if !is_output {
                command.arg(argument);
            }
        }
        command.args(["--cap-lints=allow", "-Ccodegen-units=1"]);
        command
    }

    /// A library of our own, which can use the crate's dependencies.
    pub fn sibling(&self, root: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command.arg(root).args(["--crate-type=lib", "--edition=2024", "--cap-lints=allow"]);
        command.args(["-Copt-level=3", "-Ccodegen-units=1"]);
        for option in ["--target", "--sysroot", "--extern", "-L"] {
            command.args(self.values(option, "").flat_map(|value| [option, value]));
        }
        command
    }

    /// The source files of the crates that this one names.
    pub fn dependencies_files(&self) -> Vec<String> {
        let files = |value: &str| {
            let library = Path::new(value.split_once('=')?.1);
            let name = library.file_stem()?.to_str()?.strip_prefix("lib")?;
            source_files(&library.with_file_name(format!("{name}.d"))).ok()
        };
        self.values("--extern", "").filter_map(files).flatten().collect()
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
    ensure!(output.status.success(), "rustc rejects the report's copy of the crate:\n{stderr}");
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
