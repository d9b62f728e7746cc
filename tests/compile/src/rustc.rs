//! Compiling a piece of source against `simd-core`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

/// The triple for AArch64 tests.
pub const AARCH64: &str = "aarch64-unknown-linux-gnu";
/// The triple for x86-64 tests.
pub const X86_64: &str = "x86_64-unknown-linux-gnu";

/// The triple of this machine.
pub fn host() -> String {
    let triple = output_of(Command::new("rustc").args(["--print", "host-tuple"]));
    triple.expect("rustc knows its host").trim().to_owned()
}

/// Compiles `source`, in which `vectorize` and `lanewise` are in scope, as a release build would.
///
/// Returns what rustc prints: its standard output, or its errors.
pub fn compile(triple: &str, source: &str, arguments: &[&str]) -> Result<String, String> {
    let executable = std::env::current_exe().expect("own path");
    let target_dir = executable.ancestors().nth(3).expect("a test in TARGET/PROFILE/deps");
    build_simd_core(triple, target_dir);

    let scratch = tempfile::tempdir().expect("a temporary folder");
    let imports = "#[allow(unused_imports)] use simd_core::{lanewise, vectorize};";
    fs::write(scratch.path().join("case.rs"), format!("{source}\n{imports}")).expect("room");
    let built = target_dir.join(cross(triple).unwrap_or_default()).join("release");
    output_of(
        Command::new("rustc")
            .current_dir(&scratch)
            .args(["case.rs", "-O", "-Ccodegen-units=1", "--target", triple])
            .arg(format!("--extern=simd_core={}", built.join("libsimd_core.rlib").display()))
            .arg(format!("-Ldependency={}", built.join("deps").display()))
            .arg(format!("-Ldependency={}", target_dir.join("release/deps").display()))
            .args(
                arguments.iter().all(|it| !it.starts_with("--edition")).then_some("--edition=2024"),
            )
            .args(arguments),
    )
}

/// Naming the host would build everything for it a second time.
fn cross(triple: &str) -> Option<&str> {
    Some(triple).filter(|&triple| triple != host())
}

fn build_simd_core(triple: &str, target_dir: &Path) {
    static BUILT: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
    if !built.contains(triple) {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--release", "--package=simd-core"]);
        cargo.args(cross(triple).map(|triple| format!("--target={triple}")));
        output_of(cargo.arg("--target-dir").arg(target_dir)).unwrap_or_else(|log| panic!("{log}"));
        built.insert(triple.to_owned());
    }
}

/// The standard output of a command that succeeds, or the standard error of one that fails.
pub fn output_of(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}
