//! Which AArch64 instructions a closure executes, from QEMU's log of the code that it translates.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::process::{self, Command};
use std::{env, fs, thread};

use simd_core::{Target, with_target};

/// Tells a logged process which of its test's assertions to run.
const ASSERTION: &str = "SIMD_HARNESS_ASSERTION";
/// Where QEMU logs, and where the logged process leaves the part that is the closure's.
const LOG: &str = "QEMU_LOG_FILENAME";

thread_local! {
    static ASSERTIONS: Cell<usize> = const { Cell::new(0) };
}

/// Asserts that, under `target`, `f` executes an instruction that begins with each of `executes`
/// and none that begins with one of `avoids`. Instructions read as in `sdot z0.s, z1.b, z2.b`.
///
/// The calling test is started again in a QEMU of its own. Put `executes` in its name and mark it
/// `#[ignore]`: `scripts/test-arm` runs such tests once, on a CPU that has every target.
#[track_caller]
pub fn assert_instructions(target: Target, executes: &[&str], avoids: &[&str], f: impl FnOnce()) {
    let assertion = ASSERTIONS.replace(ASSERTIONS.get() + 1).to_string();
    match env::var(ASSERTION) {
        Ok(wanted) if wanted == assertion => with_target(target, || log_and_exit(f)),
        Ok(_) => {}
        Err(_) => {
            let code = disassemble(&log_of(&assertion));
            let find = |start: &str| code.iter().find(|line| line.starts_with(start));
            for start in executes {
                assert!(find(start).is_some(), "{target} executed no `{start}`");
            }
            for start in avoids {
                assert_eq!(find(start), None, "{target} must not execute `{start}`");
            }
        }
    }
}

fn log_and_exit(f: impl FnOnce()) -> ! {
    let path = env::var(LOG).expect("the path of the log");
    let logged = || fs::metadata(&path).expect("QEMU's log").len() as usize;
    let start = logged();
    f();
    let end = logged();
    let log = fs::read(&path).expect("QEMU's log");
    fs::write(path + ".part", &log[start..end]).expect("a writable folder");
    process::exit(0)
}

fn log_of(assertion: &str) -> String {
    let test = thread::current().name().expect("a test's thread").to_owned();
    let folder = tempfile::tempdir().expect("a temporary folder");
    let mut qemu = Command::new("qemu-aarch64");
    qemu.env(ASSERTION, assertion).env("QEMU_LOG", "in_asm").env(LOG, folder.path().join("log"));
    qemu.arg(env::current_exe().expect("own path")).args(["--include-ignored", "--exact", &test]);
    output_of(&mut qemu);
    fs::read_to_string(folder.path().join("log.part")).expect("the same assertion in both runs")
}

/// QEMU's own disassembler knows neither SVE nor SME.
fn disassemble(log: &str) -> Vec<String> {
    let words: BTreeSet<u32> = log
        .lines()
        .filter(|line| line.starts_with("0x"))
        .filter_map(|line| u32::from_str_radix(line.split_whitespace().nth(1)?, 16).ok())
        .collect();
    assert!(!words.is_empty(), "QEMU logged no instruction");
    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    fs::write(&file, bytes.map(|byte| format!("{byte}\n")).collect::<String>()).expect("room");
    let mut llvm = Command::new("llvm-mc-22");
    llvm.args(["--disassemble", "-triple=aarch64", "-mattr=+all"]).arg(file.path());
    output_of(&mut llvm).lines().map(|line| line.trim().replace('\t', " ")).collect()
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(output.status.success(), "{command:?}: {}\n{stdout}{stderr}", output.status);
    stdout.into_owned()
}
