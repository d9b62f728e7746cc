//! Crates for the tests to report on.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

/// A workspace in a directory that has a space in its name. Its builds are kept between runs.
pub struct Project {
    pub root: PathBuf,
}

impl Project {
    pub fn new(name: &str, files: &[(&str, &str)]) -> Self {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("report projects").join(name);
        for (path, text) in files {
            let path = root.join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self { root }
    }

    /// One package, whose manifest ends with `rest`.
    pub fn library(name: &str, source: &str, rest: &str) -> Self {
        let manifest = manifest(name) + "[workspace]\n" + rest;
        Self::new(name, &[("Cargo.toml", &manifest), ("src/lib.rs", source)])
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        Command::new(env!("CARGO_BIN_EXE_cargo-vectorize"))
            .args(["vectorize", "report", "--manifest-path"])
            .arg(self.root.join("Cargo.toml"))
            .args(arguments)
            .env_remove("CARGO_TARGET_DIR")
            .env_remove("CARGO_TERM_COLOR")
            .output()
            .unwrap()
    }

    pub fn text(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// What a run that must fail prints.
    pub fn error(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert!(!output.status.success() && output.stdout.is_empty());
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn loops(&self, arguments: &[&str]) -> Vec<Value> {
        let text = self.text(&[arguments, &["--format=json"]].concat());
        let report: Value = serde_json::from_str(&text).unwrap();
        assert_eq!(report["version"], 1);
        report["loops"].as_array().unwrap().clone()
    }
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
