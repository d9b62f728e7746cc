//! Runs every race under criterion, then prints the report.
//!
//! To criterion, an iteration is a round of all contenders and its value is one call of ours. So its
//! filters and baselines work as usual, and the contenders still take turns.

use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};
use simd_benchmarks::report::Report;
use simd_benchmarks::{Race, kernels};

const SWEEPS: u32 = 4;
const SWEEP: Duration = Duration::from_millis(10);

fn main() -> io::Result<()> {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .nresamples(1001)
        .warm_up_time(Duration::from_millis(5))
        .measurement_time(Duration::from_millis(40))
        .configure_from_args();
    let (kernels, mut measured) = (kernels(), Vec::new());
    for kernel in &kernels {
        let mut group = criterion.benchmark_group(kernel.name);
        group.sampling_mode(SamplingMode::Flat);
        for size in kernel.sizes() {
            // Criterion calls this for each sample, and never if the filter rules it out.
            let mut race = None;
            group.bench_function(size.to_string(), |bencher| {
                let race = race.get_or_insert_with(|| {
                    kernel.assert_agreement();
                    Race::new(kernel, size)
                });
                bencher.iter_custom(|rounds| {
                    Duration::from_secs_f64((0..rounds).map(|_| race.round()).sum())
                });
            });
            measured.extend(race.map(|race| (kernel, size, race.times())));
        }
    }

    // A busy neighbour on the same core can outlast a race, so the quick ones run again later.
    for _ in 0..SWEEPS {
        for (kernel, size, times) in measured.iter_mut().filter(|(.., times)| times.are_quick()) {
            let (mut race, start) = (Race::new(kernel, *size), Instant::now());
            while start.elapsed() < SWEEP {
                race.round();
            }
            times.keep_best(&race.times());
        }
    }

    let mut report = Report::default();
    measured.into_iter().for_each(|(kernel, size, times)| report.add(kernel, size, times));
    print!("{report}");
    report.save(Path::new(env!("CARGO_TARGET_TMPDIR")))
}
