//! The stages whose output can be printed, to see what each makes of a loop.

use std::fmt::Display;
use std::sync::LazyLock;

/// Lists the stages to print on standard error, by their names in any case, or is `all`.
const SWITCH: &str = "SIMD_PRINT_AFTER";

/// In the order in which they run. None calls a later one.
#[derive(Clone, Copy, Debug)]
pub enum Stage {
    /// Makes a nest of a loop, with its dependences.
    Legality,
    /// Prices a nest's schedules, and makes a kernel of each that it keeps.
    Schedule,
    /// Finds idioms, narrows lanes and expands elementary functions.
    Passes,
    /// Expands what a target has no instruction for.
    Legalise,
    /// Makes a vector program.
    Plan,
    /// Prices an iteration, and finds the counts at which the program pays.
    Cost,
}

impl Stage {
    /// Prints this stage's output, if it is asked for.
    pub fn print<T: Display>(self, output: impl FnOnce() -> T) {
        static WANTED: LazyLock<Option<String>> = LazyLock::new(|| std::env::var(SWITCH).ok());
        let is_named =
            |name: &str| name == "all" || name.eq_ignore_ascii_case(&format!("{self:?}"));
        if WANTED.as_ref().is_some_and(|names| names.split(',').any(is_named)) {
            eprintln!("// After {self:?}\n{}", output());
        }
    }
}
