//! The program that `simd-model` runs under QEMU.
//!
//! Without arguments it checks every variant of every case against the scalar function, and lists
//! the cases. With names of cases it runs those, each between the two markers.

mod case;
mod cases;
mod data;
#[path = "../../../sweep/src/markers.rs"]
mod markers;
#[allow(dead_code)]
mod others;

/// Only the kernels that the cases name are compiled to machine code.
#[allow(dead_code)]
#[path = "../../../../simd-examples/src/kernels"]
mod examples {
    pub mod audio;
    pub mod maps;
    pub mod math;
    pub mod nests;
    pub mod pixels;
    pub mod quantised;
    pub mod reductions;
    pub mod search;
    pub mod structs;
    pub mod types;

    use super::vectorize;
}

use case::Case;
#[cfg(feature = "plain")]
use simd_benchmark_attributes::plain as vectorize;
use simd_core::__private::{choose, observe};
#[cfg(not(feature = "plain"))]
use simd_core::vectorize;
use simd_core::{Target, with_target};

fn main() {
    let names: Vec<String> = std::env::args().skip(1).collect();
    let cases = cases::EXAMPLES.iter().chain(cases::OTHERS).flatten();
    if names.is_empty() {
        return cases.for_each(survey);
    }
    // The first dispatch detects the CPU.
    choose(&[]);
    for name in names {
        let case = cases.clone().find(|case| case.name == name).expect("the name of a case");
        (case.run)(&mut None);
    }
}

/// Prints what the case is, the variant that dispatch picks, and all variants that this CPU runs.
fn survey(case: &Case) {
    let run = || {
        let mut outputs = Some(Vec::new());
        let ((), variant) = observe(|| (case.run)(&mut outputs));
        (outputs.unwrap_or_default(), variant.expect("a dispatcher"))
    };
    let (expected, _) = with_target(Target::Scalar, run);
    let checked = |(outputs, variant): (Vec<data::Output>, Target)| {
        assert_eq!(outputs.len(), expected.len(), "{} on {variant}", case.name);
        for (got, want) in outputs.iter().zip(&expected) {
            assert!(got.agrees_with(want), "{} on {variant}: {got:?}, not {want:?}", case.name);
        }
        variant
    };
    let is_example = cases::EXAMPLES.iter().flatten().any(|example| example.name == case.name);
    print!("{} {is_example} {} {}", case.name, case.elements, checked(run()));
    for target in Target::available().skip(1) {
        if checked(with_target(target, run)) == target {
            print!(" {target}");
        }
    }
    println!();
}
