//! Crates for the tests to report on.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;

/// A workspace in a directory that has a space in its name, as its temporary directory has.
///
/// All share a target directory and a lock file, so that the macro is built once.
pub struct Project {
    pub root: PathBuf,
}

impl Project {
    pub fn new(name: &str, files: &[(&str, &str)]) -> Self {
        let root = projects().join(name);
        for (path, text) in files {
            let path = root.join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        if !files.is_empty() {
            fs::copy(workspace().join("Cargo.lock"), root.join("Cargo.lock")).unwrap();
        }
        Self { root }
    }

    /// One package, whose manifest ends with `rest`.
    pub fn library(name: &str, source: &str, rest: &str) -> Self {
        let manifest = manifest(name) + "[workspace]\n" + rest;
        Self::new(name, &[("Cargo.toml", &manifest), ("src/lib.rs", source)])
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Runs `cargo vectorize` with this standard input.
    pub fn command(&self, arguments: &[&str], input: &str) -> Output {
        let mut child = Command::new(env!("CARGO_BIN_EXE_cargo-vectorize"))
            .args(["vectorize", arguments[0], "--manifest-path"])
            .arg(self.root.join("Cargo.toml"))
            .args(&arguments[1..])
            .env("CARGO_TARGET_DIR", projects().join("target"))
            .env("TMPDIR", projects())
            .env("GIT_CEILING_DIRECTORIES", projects())
            .env_remove("CARGO_TERM_COLOR")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap()
    }

    /// What a run that must succeed prints on standard output.
    pub fn success(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments, "");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// What a run that must fail prints.
    pub fn failure(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments, "");
        assert!(!output.status.success() && output.stdout.is_empty());
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn text(&self, arguments: &[&str]) -> String {
        self.success(&[&["report"], arguments].concat())
    }

    pub fn error(&self, arguments: &[&str]) -> String {
        self.failure(&[&["report"], arguments].concat())
    }

    pub fn loops(&self, arguments: &[&str]) -> Vec<Value> {
        let text = self.text(&[arguments, &["--format=json"]].concat());
        let report: Value = serde_json::from_str(&text).unwrap();
        assert_eq!(report["version"], 1);
        report["loops"].as_array().unwrap().clone()
    }
}

pub fn projects() -> PathBuf {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("report projects");
    fs::create_dir_all(&directory).unwrap();
    directory
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn core_dependency() -> String {
    format!("[dependencies]\nsimd-core.path = {:?}\n", workspace().join("simd-core"))
}

pub fn manifest(name: &str) -> String {
    format!("[package]\nname = \"{name}\"\nedition = \"2021\"\n")
}

/// Each loop's function and line, and whether LLVM vectorises it.
pub fn verdicts(loops: &[Value]) -> Vec<(&str, u64, Option<bool>)> {
    let verdict = |entry| {
        let entry: &Value = entry;
        let (function, line) = (entry["function"].as_str(), entry["line"].as_u64());
        (function.unwrap(), line.unwrap(), entry["llvm"]["vectorized"].as_bool())
    };
    loops.iter().map(verdict).collect()
}
