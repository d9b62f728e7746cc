//! The part of a `simd-fuzz` batch that is compiled once: inputs, guard pages and the comparison.
//!
//! A batch takes the number of the first case to run, and prints these lines for each:
//!
//! ```text
//! try what it is about to call
//! pass the targets whose vector code ran
//! fail the difference
//! ```
//!
//! After a crash, the last `try` names the culprit.
#![cfg(unix)]

mod arguments;
mod data;
mod region;
pub mod scene;
mod variant;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use arguments::Arguments;
pub use data::{Data, Element};
use simd_core::__private::trace;
use simd_core::{Target, with_target};
use variant::Variant;

/// The inputs that each function gets.
const TRIALS: u32 = 16;

/// A case that takes longer counts as hung.
const TIME_LIMIT_SECONDS: u32 = 120;

/// One function, with and without the attribute.
pub struct Case {
    /// Decides the inputs.
    pub seed: u64,
    /// Calls the copy that [`Arguments::is_plain`] asks for, and records the result.
    pub call: fn(&Arguments),
}

/// The `main` of a batch.
pub fn run(cases: &[Case]) {
    std::panic::set_hook(Box::new(|_| {}));
    let variants = Variant::available();
    let mut arguments = Arguments::default();
    report(cases, |case| check(case, &variants, &mut arguments));
}

/// Prints the verdict on each case that the program's argument asks for.
fn report<C>(cases: &[C], mut check: impl FnMut(&C) -> Result<Vec<Target>, String>) {
    let first = std::env::args().nth(1).map_or(0, |first| first.parse().expect("a case number"));
    for case in &cases[first..] {
        // SAFETY: `alarm` touches no memory. Its signal ends the process.
        unsafe { libc::alarm(TIME_LIMIT_SECONDS) };
        match check(case) {
            Ok(ran) => {
                let names: Vec<String> = ran.iter().map(Target::to_string).collect();
                println!("pass {}", names.join(" "));
            }
            Err(difference) => println!("fail {}", difference.replace('\n', " ")),
        }
    }
}

/// Gives the targets whose vector code ran, or the first difference.
fn check(
    case: &Case,
    variants: &[Variant],
    arguments: &mut Arguments,
) -> Result<Vec<Target>, String> {
    let mut ran = Vec::new();
    let mut folded = Vec::new();
    for trial in 0..TRIALS {
        arguments.begin_trial(case.seed, trial);
        println!("try the plain function, in trial {trial}");
        let expected = call(case, arguments);
        arguments.keep_buffers_as_expected();
        let inputs = format!("trial {trial} with {}", arguments.describe());
        for variant in variants {
            if folded.contains(&variant.target) {
                continue;
            }
            println!("try {variant}, in {inputs}");
            variant.set_vector_length();
            arguments.rewind();
            let (actual, runs) = with_target(variant.target, || trace(|| call(case, arguments)));
            let difference = if overflowed(&expected) {
                None
            } else if actual == expected {
                arguments.buffer_difference()
            } else {
                Some(describe_difference(&expected, &actual))
            };
            if let Some(difference) = difference {
                return Err(format!("{variant}, in {inputs}: {difference}"));
            }
            let mut own_runs = runs.iter().filter(|run| run.variant == variant.target).peekable();
            if own_runs.peek().is_none() && !runs.is_empty() && !ran.contains(&variant.target) {
                // It dispatches to another target's code, which has its own turn. The first
                // trials are long enough to reach any code of its own.
                folded.push(variant.target);
            } else if own_runs.any(|run| run.iterations > 0) && !ran.contains(&variant.target) {
                ran.push(variant.target);
            }
        }
    }
    Ok(ran)
}

/// What the function returned, or how it panicked.
fn call(case: &Case, arguments: &Arguments) -> String {
    match catch_unwind(AssertUnwindSafe(|| (case.call)(arguments))) {
        Ok(()) => arguments.take_result(),
        Err(payload) => {
            let formatted = payload.downcast_ref::<String>().map(String::as_str);
            let message = formatted.or(payload.downcast_ref::<&str>().copied());
            format!("a panic: {}", message.unwrap_or_default())
        }
    }
}

/// Whether this is a panic that a release build would not have, and so vector code need not.
fn overflowed(result: &str) -> bool {
    let is_division = result.contains("divide") || result.contains("remainder");
    result.starts_with("a panic: attempt to") && result.ends_with("with overflow") && !is_division
}

/// Shows two results around the place where they part.
fn describe_difference(expected: &str, actual: &str) -> String {
    let common = expected.chars().zip(actual.chars()).take_while(|(a, b)| a == b).count();
    let excerpt =
        |text: &str| -> String { text.chars().skip(common.saturating_sub(80)).take(160).collect() };
    format!("expected `{}`, got `{}`", excerpt(expected), excerpt(actual))
}
