//! Marked calls, for `scripts/model`.

use std::hint::black_box;

#[path = "markers.rs"]
mod markers;

/// Ours and plain Rust.
type Pair<Data> = [fn(&mut Data); 2];

/// If the arguments ask for a trace, prints the name of each case that they want and calls its pair.
pub fn run<Data>(data: &mut Data, cases: impl Iterator<Item = (&'static str, Pair<Data>)>) -> bool {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let Some((_, filters)) = arguments.split_first().filter(|it| it.0 == "--trace") else {
        return false;
    };
    // The first dispatch detects the CPU.
    simd_core::__private::choose(&[]);
    for (name, pair) in cases {
        if filters.is_empty() || filters.iter().any(|filter| name.contains(filter)) {
            println!("{name}");
            for run in black_box(pair) {
                markers::trace_starts();
                run(data);
                markers::trace_ends();
            }
        }
    }
    true
}
