//! What LLVM's loop vectoriser makes of the scalar source.
//!
//! A remark names the innermost source position of a loop, which is nearly always in one of
//! `core`'s iterators. So every function gets LLVM's attribute `no-inline-line-tables`, under which
//! inlined code takes the position of its call. Every remark then points into the user's own loop.
//! That works only if LLVM does the inlining, and rustc leaves it to LLVM in an incremental build.

mod isolate;
mod remark;
mod scope;
mod verdict;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
pub use isolate::isolate;
pub use remark::Remark;
pub use scope::{Scope, encloses};
use simd_compiler::target::Target;
pub use verdict::{elements_per_pass, settle, verdict};

use crate::rustc::{self, Invocation};
use crate::source::Mirror;

const ATTRIBUTES_FILE: &str = "attributes.csv";

/// A position in one of the mirror's edited files. The column counts bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub file: usize,
    pub line: usize,
    pub column: usize,
}

impl Location {
    /// For MSVC, rustc gives only lines, and every column is 0.
    pub fn is_in(self, region: &Range<Self>) -> bool {
        let start =
            if self.column == 0 { Self { column: 0, ..region.start } } else { region.start };
        (start..region.end).contains(&self)
    }
}

/// Compiles the mirror.
pub struct Compiler<'a> {
    invocation: &'a Invocation,
    mirror: &'a Mirror,
    root: PathBuf,
    scratch: &'a Path,
}

/// The mirror, compiled with one target's features.
pub struct Build {
    pub remarks: Vec<Remark>,
    pub assembly: String,
}

impl<'a> Compiler<'a> {
    /// Lists the crate's functions, because LLVM takes their attributes by name.
    pub fn new(
        invocation: &'a Invocation,
        mirror: &'a Mirror,
        root: &str,
        scratch: &'a Path,
    ) -> Result<Self> {
        let compiler = Self { invocation, mirror, root: mirror.path(root)?, scratch };
        let mut command = compiler.command("names");
        command.args(["-Cno-prepopulate-passes", "--emit=llvm-ir=-", "--out-dir"]).arg(scratch);
        let (module, _) = rustc::output(&mut command)?;
        // The second attribute keeps LLVM from merging two functions that are alike.
        let attributes =
            module.lines().filter_map(defined_symbol).enumerate().map(|(number, name)| {
                format!("{name},no-inline-line-tables=true\n{name},vectorize-report={number}\n")
            });
        fs::write(compiler.attributes_file(), attributes.collect::<String>())?;
        Ok(compiler)
    }

    pub fn build(&self, target: Target) -> Result<Build> {
        let mut command = self.command(target.name());
        command.args(["-Cremark=loop-vectorize", "-Cremark=loop-unroll"]);
        // rustc splits `llvm-args` at spaces, and has no way to escape one.
        let mut attributes = self.attributes_file().display().to_string();
        if attributes.contains(char::is_whitespace) {
            command.current_dir(self.scratch);
            attributes = ATTRIBUTES_FILE.into();
        }
        command.arg(format!("-Cllvm-args=-forceattrs-csv-path={attributes}"));
        let compiled = rustc::assemble(&mut command, target, self.scratch)?;
        let remarks = compiled.remarks.lines().filter_map(Remark::parse).collect();
        Ok(Build { remarks, assembly: compiled.assembly })
    }

    fn command(&self, cache: &str) -> Command {
        let mut command = self.invocation.with_root(&self.root);
        command.arg(format!("-Cincremental={}", self.scratch.join(cache).display()));
        command
            .args(["--cap-lints=allow", "-Cdebuginfo=line-tables-only"])
            .args(self.mirror.rustc_arguments());
        command
    }

    fn attributes_file(&self) -> PathBuf {
        self.scratch.join(ATTRIBUTES_FILE)
    }
}

fn defined_symbol(line: &str) -> Option<&str> {
    let (_, rest) = line.strip_prefix("define ")?.split_once('@')?;
    Some(rest.split_once('(')?.0.trim_matches('"'))
}
