//! Each case states the shape that an expression must take. It is also interpreted before and
//! after the passes, for every kind of target.

mod idioms;
mod legalise;
pub mod notation;
mod oracle;
mod random;

use super::optimise;
use crate::ir::Kernel;

/// Checks a table of `input => expected` lines, where `=> same` is a near miss that must stay.
fn check_table(table: &str, transform: impl Fn(&Kernel) -> Kernel) {
    let mut faults = Vec::new();
    for case in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (input, expected) = case.split_once(" => ").expect("a case has an arrow");
        let kernel = notation::parse(input);
        oracle::assert_passes_keep_meaning(&kernel, 0, 300);
        let actual = notation::print(&transform(&optimise(&kernel)));
        if actual != if expected == "same" { input } else { expected } {
            faults.push(format!("{input} => {actual}\n    expected {expected}"));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
