//! Looks for loops and counts at which the attribute makes a function slower.
//!
//! Run it as `scripts/sweep`. Arguments keep the loops whose names contain one of them, and then
//! every count is printed.

mod buffers;
mod case;
mod markers;
mod race;
mod shapes;
mod trace;

use case::{Case, Size};
use race::Racer;

/// The loops under one attribute.
macro_rules! build {
    ($name:ident, $attribute:path, [$($file:ident)*]) => {
        #[path = "loops"]
        #[allow(clippy::duplicate_mod, reason = "the same source under another attribute")]
        #[allow(clippy::needless_range_loop, clippy::manual_memcpy, reason = "the spelling is the point")]
        #[allow(clippy::unnecessary_cast, reason = "it is needed for other types")]
        mod $name {
            use $attribute as vectorize;
            pub mod awkward;
            $(pub mod $file;)*
        }
    };
}

build!(ours, simd_core::vectorize, [flat records nests]);
build!(plain, simd_benchmark_attributes::plain, [flat records nests]);
build!(multiversioned, simd_benchmark_attributes::multiversioned, []);

/// Each loop of the sweep, with the attribute and without.
fn pairs() -> impl Iterator<Item = (Case, Case)> {
    let ours = [ours::flat::cases(), ours::records::cases(), ours::nests::cases()];
    let plain = [plain::flat::cases(), plain::records::cases(), plain::nests::cases()];
    std::iter::zip(ours.into_iter().flatten(), plain.into_iter().flatten())
}

const COUNTS: [usize; 17] = [1, 2, 3, 4, 5, 7, 8, 12, 16, 23, 32, 47, 64, 100, 256, 1000, 4096];
const OUTER_COUNTS: [usize; 6] = [1, 3, 8, 20, 64, 1000];
const INNER_COUNTS: [usize; 9] = [1, 2, 3, 5, 8, 12, 16, 31, 64];

/// A loop misses if it runs below this share of plain Rust's speed.
const LEAST_RATIO: f64 = 0.9;
/// But a call of under so many nanoseconds may lose so many.
const SHORT_CALL: f64 = 20.0;
const SHORT_LOSS: f64 = 2.0;

fn main() {
    let mut filters: Vec<String> = std::env::args().skip(1).collect();
    let is_traced = filters.extract_if(.., |it| it == "--trace").count() > 0;
    let is_wanted =
        |case: &Case| filters.is_empty() || filters.iter().any(|it| case.name.contains(it));
    if is_traced {
        return trace::run(pairs().filter(|it| is_wanted(&it.0)));
    }
    let mut racer = Racer::new();
    awkward(&mut racer, &is_wanted);
    sweep(&mut racer, &is_wanted, !filters.is_empty());
}

fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

fn awkward(racer: &mut Racer, is_wanted: &dyn Fn(&Case) -> bool) {
    let rivals = plain::awkward::cases().into_iter().zip(multiversioned::awkward::cases());
    let cases = ours::awkward::cases().into_iter().zip(rivals).filter(|it| is_wanted(&it.0));
    let mut gains = Vec::new();
    for (ours, (plain, multiversioned)) in cases {
        if gains.is_empty() {
            println!("| Loop | Ours | Over plain Rust | Over `multiversion` |\n|---|--:|--:|--:|");
        }
        let size = Size { count: 4000, inner: 0 };
        let [time, plain, multiversioned] = racer.times([&ours, &plain, &multiversioned], size, 60);
        let (name, ratios) = (ours.name, [plain / time, multiversioned / time]);
        println!("| `{name}` | {time:.0} ns | {:.2}× | {:.2}× |", ratios[0], ratios[1]);
        gains.push(ratios[0].min(ratios[1]));
    }
    if !gains.is_empty() {
        println!("\nGeometric mean over the better of the two: {:.2}×\n", geometric_mean(&gains));
    }
}

fn is_miss([ours, plain]: [f64; 2]) -> bool {
    if plain < SHORT_CALL { ours > plain + SHORT_LOSS } else { plain / ours < LEAST_RATIO }
}

fn sweep(racer: &mut Racer, is_wanted: &dyn Fn(&Case) -> bool, prints_all: bool) {
    let (mut loops, mut misses, mut ratios) = (0, 0, Vec::new());
    for (ours, plain) in pairs().filter(|it| is_wanted(&it.0)) {
        let nested = |count| INNER_COUNTS.map(|inner| Size { count, inner });
        let sizes = match ours.is_nest {
            true => OUTER_COUNTS.map(nested).concat(),
            false => COUNTS.map(|count| Size { count, inner: 0 }).into(),
        };
        let mut line = String::new();
        for size in sizes {
            let mut times = racer.times([&ours, &plain], size, 8);
            if is_miss(times) {
                times = racer.times([&ours, &plain], size, 60);
            }
            ratios.push(times[1] / times[0]);
            misses += usize::from(is_miss(times));
            if prints_all || is_miss(times) {
                line += &format!("  {size}: {:.1}/{:.1}", times[0], times[1]);
            }
        }
        loops += 1;
        if !line.is_empty() {
            println!("{}{line}", ours.name);
        }
    }
    if loops > 0 {
        let (points, mean) = (ratios.len(), geometric_mean(&ratios));
        println!("\nEach entry is a count, and the nanoseconds with and without the attribute.");
        println!("{misses} of {points} counts of {loops} loops miss. Geometric mean: {mean:.2}×");
    }
}
