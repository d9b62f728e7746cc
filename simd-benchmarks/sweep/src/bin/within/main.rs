//! Times the inner loops of codecs, beside plain Rust, `multiversion` and code written by hand.
//!
//! Run it with `cargo run --release -p simd-sweep --bin within`.

use std::hint::black_box;
use std::time::Instant;

use base64_simd::{AsOut, STANDARD};

#[path = "../../traced.rs"]
mod traced;

#[path = "."]
mod ours {
    use simd_core::vectorize;
    pub mod loops;
}

/// The same source under another attribute. Ours reads no helper from a file that it sees twice.
macro_rules! rival {
    ($name:ident) => {
        #[path = "."]
        #[allow(clippy::duplicate_mod, reason = "it has another attribute")]
        mod $name {
            use simd_benchmark_attributes::$name as vectorize;
            pub mod loops;
        }
    };
}
rival!(plain);
rival!(multiversioned);

const SIDE: usize = 64;
const COUNT: usize = SIDE * SIDE;
const CALLS: u32 = 16;
const TURNS: usize = 200;

type Run = fn(&mut Data);

struct Case {
    name: &'static str,
    is_in_mean: bool,
    run: Run,
}

/// Random inputs, and room for outputs.
#[derive(Clone, PartialEq)]
struct Data {
    bytes: Vec<u8>,
    text: Vec<u8>,
    coefficients: Vec<i16>,
    floats: Vec<f32>,
    samples: Vec<u16>,
    out_bytes: Vec<u8>,
    out_floats: Vec<f32>,
    total: u32,
}

fn all<T>(element: impl FnMut() -> T) -> Vec<T> {
    std::iter::repeat_with(element).take(COUNT).collect()
}

/// The nanoseconds of one call of each, in its fastest turn. They must all do the same.
fn race(runs: &[Run], data: &Data) -> Vec<f64> {
    let outcome = |run: &Run| {
        let mut data = data.clone();
        run(&mut data);
        data
    };
    assert!(runs.iter().all(|run| outcome(run) == outcome(&runs[0])), "the results differ");
    let (mut data, mut best) = (data.clone(), vec![f64::MAX; runs.len()]);
    for _ in 0..TURNS {
        for (run, best) in runs.iter().zip(&mut best) {
            let start = Instant::now();
            (0..CALLS).for_each(|_| black_box(run)(&mut data));
            *best = best.min(start.elapsed().as_secs_f64() * 1e9 / f64::from(CALLS));
        }
    }
    best
}

/// A crate's own code for a case.
fn peer(case: &str) -> Option<(&'static str, Run)> {
    fn paeth(data: &mut Data, size: u8) {
        let whole = COUNT - COUNT % usize::from(size);
        let (above, row) = (&data.bytes[..whole], &mut data.out_bytes[..whole]);
        png::benchable_apis::unfilter(png::Filter::Paeth, size, above, row);
    }
    Some(match case {
        "Paeth, 3 bytes" => ("png", |it| paeth(it, 3)),
        "Paeth, 4 bytes" => ("png", |it| paeth(it, 4)),
        "To base64" => ("base64-simd", |it| {
            let _ = STANDARD.encode(&it.bytes[..COUNT / 4 * 3], it.out_bytes[..].as_out());
        }),
        "From base64" => ("base64-simd", |it| {
            STANDARD.decode(&it.text, it.out_bytes[..].as_out()).expect("it is base64");
        }),
        _ => return None,
    })
}

fn main() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut data = Data {
        bytes: all(|| random.u8(..)),
        text: all(|| random.alphanumeric() as u8),
        coefficients: all(|| random.i16(-20..20)),
        floats: all(|| random.f32()),
        samples: all(|| random.u16(..)),
        out_bytes: all(|| random.u8(..)),
        out_floats: vec![0.0; COUNT],
        total: 0,
    };
    let pairs = ours::loops::cases().into_iter().zip(plain::loops::cases());
    if traced::run(&mut data, pairs.map(|(ours, plain)| (ours.name, [ours.run, plain.run]))) {
        return;
    }
    println!("| Loop | Ours | Over plain Rust | Over `multiversion` | Over a crate's own |");
    println!("|---|--:|--:|--:|---|");
    let rivals = plain::loops::cases().into_iter().zip(multiversioned::loops::cases());
    let mut gains = Vec::new();
    for (ours, (plain, multiversioned)) in ours::loops::cases().into_iter().zip(rivals) {
        let (name, peer) = (ours.name, peer(ours.name));
        let runs = [ours.run, plain.run, multiversioned.run].into_iter().chain(peer.map(|it| it.1));
        let times = race(&Vec::from_iter(runs), &data);
        let over = |rival: usize| times[rival] / times[0];
        let peer = peer.map_or(String::new(), |(name, _)| format!("{:.2}× `{name}` ", over(3)));
        println!("| {name} | {:.0} ns | {:.2}× | {:.2}× | {peer}|", times[0], over(1), over(2));
        gains.extend(ours.is_in_mean.then(|| over(1).min(over(2))));
    }
    let mean = gains.iter().product::<f64>().powf(1.0 / gains.len() as f64);
    println!("\nThe first {} have a geometric mean of {mean:.2}× the better rival.", gains.len());
}
