//! Compiling a piece of source against `simd-core`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};

/// The triple for AArch64 tests.
pub const AARCH64: &str = "aarch64-unknown-linux-gnu";
/// The triple for x86-64 tests.
pub const X86_64: &str = "x86_64-unknown-linux-gnu";

/// The assembly of a library that has `source` as its root.
pub(crate) fn compile(triple: &str, source: &str) -> String {
    let executable = std::env::current_exe().expect("own path");
    let target_dir = executable.ancestors().nth(3).expect("a test in TARGET/PROFILE/deps");
    build_simd_core(triple, target_dir);

    let built = target_dir.join(triple).join("release");
    let scratch = tempfile::tempdir().expect("a temporary folder");
    let mut rustc = Command::new("rustc")
        .args(["-", "--crate-type=lib", "--edition=2024", "-O", "-Ccodegen-units=1", "-Dwarnings"])
        .args(["--target", triple, "--emit=asm=-"])
        .arg(format!("--extern=simd_core={}", built.join("libsimd_core.rlib").display()))
        .arg(format!("-Ldependency={}", built.join("deps").display()))
        .arg(format!("-Ldependency={}", target_dir.join("release/deps").display()))
        .args(["--out-dir".as_ref(), scratch.path()])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("rustc on the PATH");
    let mut stdin = rustc.stdin.take().expect("a pipe");
    write!(stdin, "#[allow(unused_imports)] use simd_core::{{lanewise, vectorize}}; {source}")
        .expect("rustc reads its input");
    drop(stdin);
    let output = rustc.wait_with_output().expect("rustc ends");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).expect("text")
}

fn build_simd_core(triple: &str, target_dir: &Path) {
    static BUILT: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
    if !built.contains(triple) {
        let output = Command::new(env!("CARGO"))
            .args(["build", "--release", "--package=simd-core", "--target", triple])
            .args(["--target-dir".as_ref(), target_dir])
            .output()
            .expect("cargo");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        built.insert(triple.to_owned());
    }
}
