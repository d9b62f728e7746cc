//! Times loops whose iterations pass something on, beside plain Rust and `multiversion`.
//!
//! Run it with `cargo run --release -p simd-sweep --bin passing --features arrow`.

use std::hint::black_box;
use std::time::Instant;

#[cfg(feature = "arrow")]
mod arrow;
#[path = "../../traced.rs"]
mod traced;

#[path = "."]
mod ours {
    use simd_core::vectorize;
    pub mod loops;
}

#[path = "."]
#[allow(clippy::duplicate_mod, reason = "the same source under another attribute")]
mod plain {
    use simd_benchmark_attributes::plain as vectorize;
    pub mod loops;
}

#[path = "."]
#[allow(clippy::duplicate_mod, reason = "the same source under another attribute")]
mod multiversioned {
    use simd_benchmark_attributes::multiversioned as vectorize;
    pub mod loops;
}

const COUNT: usize = 4096;
/// A turn goes through this many inputs, which is more than a branch predictor can learn.
const INPUTS: usize = 24;
const TURNS: usize = 40;

struct Case {
    name: &'static str,
    run: fn(&mut Data),
}

/// One set of random inputs, and room for outputs.
#[derive(Default)]
struct Data {
    /// Which of the inputs these are.
    input: usize,
    bytes: &'static [u8],
    words: &'static [u32],
    floats: &'static [f32],
    wide: Vec<u64>,
    out_bytes: Vec<u8>,
    out_words: Vec<u32>,
    out_floats: Vec<f32>,
    kept: Vec<u32>,
}

fn all<T>(count: usize, element: impl FnMut() -> T) -> Vec<T> {
    std::iter::repeat_with(element).take(count).collect()
}

fn main() {
    let mut random = fastrand::Rng::with_seed(1);
    let bytes = all(COUNT * INPUTS, || random.u8(..)).leak();
    let words = all(COUNT * INPUTS, || random.u32(..)).leak();
    let floats = all(COUNT * INPUTS, || random.f32()).leak();
    let mut data = Data {
        wide: all(COUNT, || random.u64(..)),
        out_bytes: vec![1; COUNT],
        out_words: vec![0; COUNT],
        out_floats: vec![0.0; COUNT],
        kept: Vec::with_capacity(2 * COUNT),
        bytes: &bytes[..COUNT],
        words: &words[..COUNT],
        floats: &floats[..COUNT],
        ..Data::default()
    };
    let pairs = ours::loops::cases().into_iter().zip(plain::loops::cases());
    if traced::run(&mut data, pairs.map(|(ours, plain)| (ours.name, [ours.run, plain.run]))) {
        return;
    }
    // The nanoseconds of one call of each, in its fastest turn.
    let mut race = |runs: [fn(&mut Data); 3]| {
        let mut best = [f64::MAX; 3];
        for turn in 0..3 * TURNS {
            let start = Instant::now();
            for input in 0..INPUTS {
                let range = input * COUNT..(input + 1) * COUNT;
                (data.bytes, data.words) = (&bytes[range.clone()], &words[range.clone()]);
                (data.input, data.floats) = (input, &floats[range]);
                black_box(runs[turn % 3])(&mut data);
            }
            let time = start.elapsed().as_secs_f64() * 1e9 / INPUTS as f64;
            best[turn % 3] = best[turn % 3].min(time);
        }
        best
    };

    println!("| Loop | Ours | Over plain Rust | Over `multiversion` |\n|---|--:|--:|--:|");
    let cases = ours::loops::cases();
    let rivals = plain::loops::cases().into_iter().zip(multiversioned::loops::cases());
    for (ours, (plain, multiversioned)) in cases.iter().zip(rivals) {
        let [time, plain, multiversioned] = race([ours.run, plain.run, multiversioned.run]);
        let (name, ratios) = (ours.name, [plain / time, multiversioned / time]);
        println!("| `{name}` | {time:.0} ns | {:.2}× | {:.2}× |", ratios[0], ratios[1]);
    }
    let adler32: fn(&mut Data) = |data| _ = black_box(simd_adler32::adler32(&data.bytes));
    let peers = [("adler32", "simd-adler32", adler32)].into_iter();
    #[cfg(feature = "arrow")]
    let peers = peers.chain(arrow::peers(words, bytes));
    println!();
    for (name, owner, peer) in peers {
        let ours = cases.iter().find(|case| case.name == name).expect("it is a case").run;
        let [time, peer, _] = race([ours, peer, peer]);
        println!("`{name}` runs at {:.2}× the speed of `{owner}`.", peer / time);
    }
}
