//! Runs scenes, and gives them a log of effects.
//!
//! Results, panics with their locations and the written buffer all go to that log, in order. Two
//! copies agree if their logs do.

use std::cell::RefCell;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, Location, catch_unwind};

use fastrand::Rng;
use simd_core::__private::trace;
use simd_core::{Target, with_target};

/// The lengths of `a`, `b` and `out`, and the value of `k`.
const TRIALS: [([usize; 3], i8); 8] = [
    ([300, 300, 300], 3),
    ([150, 150, 70], 5),
    ([70, 150, 150], 2),
    ([128, 64, 128], 0),
    ([65, 65, 64], 7),
    ([64, 64, 64], 1),
    ([3, 3, 3], 4),
    ([0, 0, 0], 6),
];

thread_local! {
    static LOG: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Logs a value.
pub fn note(value: &dyn Debug) {
    let text = format!("{value:?}");
    LOG.with_borrow_mut(|log| log.push(text));
}

/// Logs that the value was evaluated.
pub fn traced<T>(name: &str, value: T) -> T {
    note(&name);
    value
}

/// Logs the location that a panic would have.
#[track_caller]
pub fn note_caller() {
    note(&position(Location::caller()));
}

/// The two copies differ only in the names of their files.
fn position(location: &Location<'_>) -> String {
    let file = location.file();
    let is_copy = file.starts_with("plain") || file.starts_with("vector");
    format!("{}:{}:{}", if is_copy { "scene" } else { file }, location.line(), location.column())
}

/// Logs when it is cloned or dropped.
pub struct Loud(pub &'static str);

impl Loud {
    /// Gives the value back, so that a temporary `Loud` can be part of any expression.
    pub fn pass<T>(&self, value: T) -> T {
        traced(self.0, value)
    }
}

impl Clone for Loud {
    fn clone(&self) -> Self {
        note(&("clone", self.0));
        Self(self.0)
    }
}

impl Drop for Loud {
    fn drop(&mut self) {
        note(&("drop", self.0));
    }
}

/// One copy of a scene. It takes `a`, `b`, `out` and `k`.
pub type Entry<T> = fn(&[T], &[T], &mut [T], T);

/// The seed of the inputs, the plain copy and the vectorised one, by their element type.
#[allow(missing_docs)]
pub enum Case {
    I32(u64, Entry<i32>, Entry<i32>),
    U8(u64, Entry<u8>, Entry<u8>),
    I64(u64, Entry<i64>, Entry<i64>),
    F32(u64, Entry<f32>, Entry<f32>),
}

/// The `main` of a batch.
pub fn run(cases: &[Case]) {
    std::panic::set_hook(Box::new(|panic| {
        note(&("panic", panic.payload_as_str(), panic.location().map(position)));
    }));
    crate::report(cases, |case| match *case {
        Case::I32(seed, plain, vector) => check(seed, plain, vector, i32::from),
        Case::U8(seed, plain, vector) => check(seed, plain, vector, i8::unsigned_abs),
        Case::I64(seed, plain, vector) => check(seed, plain, vector, i64::from),
        Case::F32(seed, plain, vector) => check(seed, plain, vector, f32::from),
    });
}

/// Gives the targets whose vector code ran, or the first difference.
fn check<T: Copy + Debug>(
    seed: u64,
    plain: Entry<T>,
    vector: Entry<T>,
    element: fn(i8) -> T,
) -> Result<Vec<Target>, String> {
    let mut rng = Rng::with_seed(seed);
    let mut ran = Vec::new();
    for (lengths, k) in TRIALS {
        // Small whole numbers keep float sums exact in any order. The first are positive, so that
        // a search gets some way.
        let mut draw = |index| element(if index < 40 { rng.i8(1..20) } else { rng.i8(-20..40) });
        let [a, b, out] = lengths.map(|length| (0..length).map(&mut draw).collect::<Vec<_>>());
        let log = |entry: Entry<T>| {
            let mut out = out.clone();
            // The hook has logged any panic.
            let _ = catch_unwind(AssertUnwindSafe(|| entry(&a, &b, &mut out, element(k))));
            note(&("out", out));
            LOG.take().join(", ")
        };
        for target in Target::available() {
            let inputs = format!("{target}, with lengths {lengths:?} and k = {k}");
            println!("try {inputs}");
            // Both copies run equally often, so that their statics keep in step.
            let expected = log(plain);
            let (actual, runs) = with_target(target, || trace(|| log(vector)));
            if actual != expected {
                return Err(format!(
                    "{inputs}: {}",
                    crate::describe_difference(&expected, &actual)
                ));
            }
            let did_work = runs.iter().any(|run| run.variant == target && run.iterations > 0);
            if did_work && !ran.contains(&target) {
                ran.push(target);
            }
        }
    }
    Ok(ran)
}
