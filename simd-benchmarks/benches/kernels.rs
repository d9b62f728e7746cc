//! Runs every race under criterion, then prints the report.
//!
//! To criterion, an iteration is a round of all contenders and its value is one call of ours. So its
//! filters and baselines work as usual, and the contenders still take turns.

use std::io;
use std::path::Path;
use std::time::Duration;

use criterion::{Criterion, SamplingMode};
use simd_benchmarks::report::Report;
use simd_benchmarks::{Race, kernels};

fn main() -> io::Result<()> {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .nresamples(1001)
        .warm_up_time(Duration::from_millis(5))
        .measurement_time(Duration::from_millis(100))
        .configure_from_args();
    let mut report = Report::default();
    for kernel in kernels() {
        let mut group = criterion.benchmark_group(kernel.name);
        group.sampling_mode(SamplingMode::Flat);
        for size in kernel.sizes() {
            // Criterion calls this for each sample, and never if the filter rules it out.
            let mut race = None;
            group.bench_function(size.to_string(), |bencher| {
                let race = race.get_or_insert_with(|| {
                    kernel.assert_agreement();
                    Race::new(&kernel, size)
                });
                bencher.iter_custom(|rounds| {
                    Duration::from_secs_f64((0..rounds).map(|_| race.round()).sum())
                });
            });
            if let Some(race) = race {
                report.add(&kernel, size, race.times());
            }
        }
    }
    print!("{report}");
    report.save(Path::new(env!("CARGO_TARGET_TMPDIR")))
}
