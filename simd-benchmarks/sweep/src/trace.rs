//! One call of each loop at a few counts, marked so that `simd-model` can find it in QEMU's log.

use std::hint::black_box;

use crate::buffers::Buffers;
use crate::case::{Case, Size};
use crate::markers::{trace_ends, trace_starts};

const COUNTS: [usize; 4] = [4, 16, 100, 512];
const NESTED_COUNTS: [(usize, usize); 4] = [(8, 3), (20, 8), (20, 31), (4, 64)];
/// The log holds the making of the buffers too.
const LENGTH: usize = 4096;

/// Prints each loop's name and count, and calls it with the attribute and then without.
pub fn run(pairs: impl Iterator<Item = (Case, Case)>) {
    let mut buffers = Buffers::seeded(0, LENGTH);
    // The first dispatch detects the CPU.
    simd_core::__private::choose(&[]);
    for (ours, plain) in pairs {
        let sizes = if ours.is_nest { NESTED_COUNTS } else { COUNTS.map(|count| (count, 0)) };
        for size in sizes.map(|(count, inner)| Size { count, inner }) {
            println!("{} {size}", ours.name);
            for run in black_box([ours.run, plain.run]) {
                trace_starts();
                run(&mut buffers, size);
                trace_ends();
            }
        }
    }
}
