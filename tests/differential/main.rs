//! Every test that runs vector code. `scripts/test-arm` repeats them on each emulated CPU.
#![allow(
    clippy::assign_op_pattern,
    clippy::manual_abs_diff,
    clippy::manual_memcpy,
    clippy::manual_swap,
    clippy::needless_late_init,
    clippy::needless_range_loop,
    clippy::obfuscated_if_else,
    clippy::ptr_arg,
    clippy::too_many_arguments,
    clippy::multiple_bound_locations,
    clippy::unnecessary_fold,
    clippy::unnecessary_lazy_evaluations,
    reason = "the loops are spelt in every way that users spell them"
)]

mod bitmaps;
mod blocks;
mod casts;
mod chains;
mod configured;
mod contractions;
mod control;
mod crate_items;
mod dependences;
mod dispatch;
mod domain;
mod extremes;
mod flattening;
mod generic;
mod guesses;
mod harness;
mod helpers;
mod huge;
mod implied;
mod inner_items;
mod library;
mod loops;
mod memory;
mod named;
mod nests;
mod operations;
mod other_crates;
mod outer_loops;
mod passing;
mod pitfalls;
mod places;
mod placing;
mod pointers;
mod quantised;
mod ragged;
mod records;
mod reductions;
mod regressions;
mod respelt;
mod scalable;
mod scans;
mod slices;
mod small_floats;
mod structs;
mod thresholds;
mod unhinted;
mod wide;
mod within;
mod wrappers;

use simd_core::__private::trace;
use simd_core::{Target, with_target};

/// Runs `test` under each base target of this CPU, and asserts that its vector code did some work.
fn on_each_target(mut test: impl FnMut(Target)) {
    for target in [Target::Neon, Target::Sve, Target::Avx2] {
        if target.is_available() {
            let ((), kernels) = with_target(target, || trace(|| test(target)));
            let worked = kernels.iter().any(|run| run.variant == target && run.iterations > 0);
            assert!(worked, "no {target} code ran");
        }
    }
}
