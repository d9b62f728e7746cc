//! Runs the macro in this process, with its checkers on, to learn of refusals and panics.

use std::cell::Cell;
use std::panic::{catch_unwind, set_hook, take_hook};
use std::sync::Once;
use std::time::{Duration, Instant};

use simd_compiler::target::{Arch, Target};
use simd_compiler::{Environment, Error, Reason};

use crate::generate::{self, Function};
use crate::verdict::{FailureKind, Verdict};

thread_local! {
    /// While the macro runs on this thread, the text of its panic.
    static PANIC: Cell<Option<String>> = const { Cell::new(None) };
}

/// Few CPUs run AVX-512, so only one function in so many names it, unless the variable is set.
const WIDER_SHARE: usize = 8;
const EVERY_TARGET: &str = "SIMD_FUZZ_EVERY_TARGET";

/// The attribute's arguments: the targets of the architecture.
pub fn arguments(function: &Function, arch: Arch) -> String {
    let has_wider = function.source.len().is_multiple_of(WIDER_SHARE)
        || std::env::var_os(EVERY_TARGET).is_some();
    let is_named =
        |target: &Target| target.arch() == arch && (has_wider || target.narrower().is_none());
    let targets = Target::ALL.into_iter().filter(is_named).map(Target::name);
    targets.chain(function.strict.then_some("strict")).collect::<Vec<_>>().join(", ")
}

/// The verdict on a function that need not be compiled.
pub fn verdict(function: &Function, arch: Arch) -> Option<Verdict> {
    match quietly(|| refusal(&arguments(function, arch), &function.source)) {
        Ok(None) => None,
        // A random condition may make a loop always leave at once.
        Ok(Some(error))
            if function.near_miss || error.reason() == Some(&Reason::NoSecondIteration) =>
        {
            Some(Verdict::Refused(error.to_string()))
        }
        Ok(Some(error)) => Some(FailureKind::WrongRefusal.with(error.to_string())),
        Err(panic) => Some(FailureKind::MacroPanic.with(panic)),
    }
}

/// The least time that a bare `#[vectorize]` takes on a body of that many operations.
pub fn time(operations: usize) -> Duration {
    let source = generate::long_body(operations);
    let run = |_| {
        let start = Instant::now();
        assert!(refusal("", &source).is_none());
        start.elapsed()
    };
    (0..7).map(run).min().unwrap_or_default()
}

fn refusal(arguments: &str, source: &str) -> Option<Error> {
    let [arguments, item] = [arguments, source].map(|text| text.parse().expect("it is Rust"));
    let expansion = simd_compiler::vectorize(arguments, item, &Environment::default());
    expansion.errors.into_iter().next()
}

/// Catches a panic, and gives its message and place instead of printing them.
fn quietly<T>(run: impl FnOnce() -> T + std::panic::UnwindSafe) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = take_hook();
        set_hook(Box::new(move |info| match PANIC.take() {
            Some(_) => PANIC.set(Some(info.to_string())),
            None => print(info),
        }));
    });
    PANIC.set(Some(String::new()));
    let result = catch_unwind(run);
    let panic = PANIC.take().unwrap_or_default();
    result.map_err(|_| panic)
}
