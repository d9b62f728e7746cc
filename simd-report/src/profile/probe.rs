//! The crate `simd_probe`, which a profiled build links. It uses nothing but `std`.
//!
//! A run either counts iterations or compares times. In the latter, calls take turns with the attribute and without
//! it. A second run swaps the turns, so each call is timed both ways and a drift in speed cancels.

use std::cell::Cell;
use std::ffi::{c_int, c_long};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64};
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

/// A letter for the kind of run, and then the directory for its records.
pub const RUN_VARIABLE: &str = "CARGO_VECTORIZE_RECORDS";
pub const COUNTING: char = 'c';
/// The two timed runs.
pub const TURNS: [char; 2] = ['a', 'b'];

/// Calls are dealt into so many slots, so that an interruption spoils only one.
const SLOTS: usize = 61;
/// So many calls in a row run the same way, which keeps branches predicted.
const TURN: u64 = 64;
/// After so many calls of a function that takes under [`CHEAP`] nanoseconds, only a sample is timed.
const ALWAYS_TIMED: u64 = 4096;
const CHEAP: i64 = 2000;
const ONE_IN: i64 = 8;
/// The clock takes less than this, unless it is interrupted.
const CLOCK_NANOSECONDS: i64 = 200;
/// After so many nanoseconds without a reading of the clock, another process may have had the CPU.
const LONG_GAP: i64 = 200_000;

static RUN: OnceLock<Option<(char, PathBuf)>> = OnceLock::new();
static IS_COUNTING: AtomicBool = AtomicBool::new(false);
/// The nanoseconds that went on reading the clock.
static OVERHEAD: AtomicI64 = AtomicI64::new(0);
static FUNCTIONS: Mutex<Vec<&'static Function>> = Mutex::new(Vec::new());
static LOOPS: Mutex<Vec<&'static Loop>> = Mutex::new(Vec::new());

thread_local! {
    static IS_ORIGINAL: Cell<bool> = const { Cell::new(false) };
    static CLOCK: Cell<Clock> = const { Cell::new(Clock { read: 0, compared: [0; 2], lost: 0 }) };
    static IS_TIMED: Cell<bool> = const { Cell::new(false) };
    /// The time and the number of the probed calls within the current one.
    static WITHIN: Cell<(i64, i64)> = const { Cell::new((0, 0)) };
}

unsafe extern "C" {
    safe fn atexit(function: extern "C" fn()) -> c_int;
    safe fn clock() -> c_long;
}

/// In nanoseconds.
#[derive(Clone, Copy)]
struct Clock {
    read: i64,
    /// The wall's time and the CPU's, when both were last read.
    compared: [i64; 2],
    lost: i64,
}

/// The time, less that for which the process did not run. The CPU's clock is too slow to read for
/// each call, and on Windows `clock` is not that.
fn now() -> i64 {
    static START: OnceLock<Instant> = OnceLock::new();
    let wall = START.get_or_init(Instant::now).elapsed().as_nanos() as i64;
    let Clock { read, mut compared, mut lost } = CLOCK.get();
    if wall - read > LONG_GAP && !cfg!(windows) {
        let cpu = (clock() as f64 * 1e3) as i64;
        lost += ((wall - compared[0]) - (cpu - compared[1])).clamp(0, wall - read);
        compared = [wall, cpu];
    }
    CLOCK.set(Clock { read: wall, compared, lost });
    wall - lost
}

#[inline(always)]
pub fn is_counting() -> bool {
    IS_COUNTING.load(Relaxed)
}

#[inline(always)]
pub fn is_original() -> bool {
    IS_ORIGINAL.get()
}

pub struct Function {
    name: &'static str,
    file: &'static str,
    line: u32,
    calls: AtomicU64,
    is_cheap: AtomicBool,
    /// For each slot, vectorised and original: calls, their time, and what [`WITHIN`] holds.
    times: [[[AtomicI64; 4]; 2]; SLOTS],
}

/// A call in progress.
pub struct Call {
    outer: (bool, bool, (i64, i64)),
    /// Its sums, how many calls it stands for, and two readings of the clock in a row.
    timing: Option<(&'static [AtomicI64; 4], i64, [i64; 2])>,
}

impl Function {
    pub const fn new(name: &'static str, file: &'static str, line: u32) -> Self {
        let times = [const { [const { [const { AtomicI64::new(0) }; 4] }; 2] }; SLOTS];
        Self { name, file, line, calls: AtomicU64::new(0), is_cheap: AtomicBool::new(false), times }
    }

    #[inline(never)]
    pub fn enter(&'static self) -> Call {
        let run = RUN.get_or_init(start).as_ref();
        let turn = run.and_then(|(kind, _)| TURNS.iter().position(|it| it == kind));
        let number = self.calls.fetch_add(1, Relaxed);
        if number == 0 {
            FUNCTIONS.lock().unwrap().push(self);
        } else if number == ALWAYS_TIMED {
            let total: i64 = self.times.iter().flatten().map(|sums| sums[1].load(Relaxed)).sum();
            self.is_cheap.store(total < CHEAP * ALWAYS_TIMED as i64, Relaxed);
        }
        // This sequence has no period for the workload to fall in step with.
        let side = turn.map_or(0, |turn| ((number / TURN).count_ones() as usize + turn) % 2);
        let weight = if self.is_cheap.load(Relaxed) { ONE_IN } else { 1 };
        let is_drawn = number.wrapping_mul(0x9E37_79B9_7F4A_7C15) <= u64::MAX / weight as u64;
        let sums = &self.times[(number % SLOTS as u64) as usize][side];
        // A timed caller subtracts what its callees really took. A sample of them would be too rough.
        let is_timed = is_drawn || IS_TIMED.get();
        let weight = if is_drawn { weight } else { 0 };
        let outer =
            (IS_ORIGINAL.replace(side == 1), IS_TIMED.replace(is_timed), WITHIN.replace((0, 0)));
        Call { outer, timing: is_timed.then(|| (sums, weight, [now(), now()])) }
    }
}

impl Drop for Call {
    #[inline(never)]
    fn drop(&mut self) {
        let (was_original, was_timed, (mut outer_time, outer_calls)) = self.outer;
        if let Some((sums, weight, [first, start])) = self.timing {
            let elapsed = now() - start;
            let clock = (start - first).clamp(0, CLOCK_NANOSECONDS);
            let (time_within, calls_within) = WITHIN.get();
            for (sum, part) in sums.iter().zip([1, elapsed - clock, time_within, calls_within]) {
                sum.fetch_add(part * weight, Relaxed);
            }
            outer_time += elapsed + 2 * clock;
            OVERHEAD.fetch_add(3 * clock, Relaxed);
        }
        IS_TIMED.set(was_timed);
        IS_ORIGINAL.set(was_original);
        WITHIN.set((outer_time, outer_calls + 1));
    }
}

/// How far a loop came on the way to its kernel.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Reached {
    Types,
    Threshold,
    Conditions,
    Bounds,
    Dependence,
    Remainder,
    Exit,
    Repeat,
}

/// The furthest that any of a loop's kernels came.
#[derive(Clone, Copy)]
pub struct Progress {
    reached: Reached,
    count: usize,
}

impl Progress {
    /// A loop with no count of its own has about `usize::MAX`, until its bounds cut that.
    const UNCOUNTED: usize = usize::MAX >> 8;

    #[inline(always)]
    pub fn new(count: usize) -> Self {
        Self { reached: Reached::Types, count }
    }

    #[inline(always)]
    pub fn reach(&mut self, stage: Reached, count: usize) {
        if stage > self.reached {
            self.reached = stage;
        }
        if self.count > Self::UNCOUNTED {
            self.count = count;
        }
    }
}

pub struct Loop {
    function: &'static Function,
    line: u32,
    is_listed: AtomicBool,
    /// The runs and their iterations, for each number of bits in a count.
    counts: [[AtomicU64; 2]; 65],
    vector: AtomicU64,
    /// The other iterations, by what was [`Reached`].
    scalar: [AtomicU64; 7],
}

impl Loop {
    pub const fn new(function: &'static Function, line: u32) -> Self {
        Self {
            function,
            line,
            is_listed: AtomicBool::new(false),
            counts: [const { [const { AtomicU64::new(0) }; 2] }; 65],
            vector: AtomicU64::new(0),
            scalar: [const { AtomicU64::new(0) }; 7],
        }
    }

    #[cold]
    #[inline(never)]
    pub fn count(&'static self, Progress { reached, count }: Progress, done: usize) {
        if !self.is_listed.swap(true, Relaxed) {
            LOOPS.lock().unwrap().push(self);
        }
        // The user's loop is not probed, so where it may stop early it is taken to run once.
        let (reached, rest) = match (reached, count.saturating_sub(done)) {
            (Reached::Repeat, _) if done > 0 => (Reached::Remainder, 0),
            (Reached::Repeat, rest) => (Reached::Remainder, rest.min(1)),
            (Reached::Exit, 32..) => (reached, 1),
            (_, rest) => (reached, if rest > Progress::UNCOUNTED { 1 } else { rest }),
        };
        let (done, rest) = (done as u64, rest as u64);
        let [runs, iterations] = &self.counts[64 - (done + rest).leading_zeros() as usize];
        runs.fetch_add(1, Relaxed);
        iterations.fetch_add(done + rest, Relaxed);
        self.vector.fetch_add(done, Relaxed);
        self.scalar[reached as usize].fetch_add(rest, Relaxed);
    }
}

fn start() -> Option<(char, PathBuf)> {
    let run = std::env::var(RUN_VARIABLE).ok()?;
    let kind = run.chars().next()?;
    IS_COUNTING.store(kind == COUNTING, Relaxed);
    atexit(write_record);
    Some((kind, run[1..].into()))
}

/// Writes the JSON that `records.rs` reads. Texts are lists of bytes, which need no escapes.
extern "C" fn write_record() {
    let Some(Some((_, directory))) = RUN.get() else { return };
    let loops = LOOPS.lock().unwrap();
    let function = |function: &&Function| {
        let own = loops.iter().filter(|it| std::ptr::eq(it.function, *function));
        let own = own.map(|Loop { line, counts, vector, scalar, .. }| {
            format!("[{line}, {counts:?}, {vector:?}, {scalar:?}]")
        });
        let Function { name, file, line, calls, times, .. } = function;
        let (name, file, own) = (name.as_bytes(), file.as_bytes(), Vec::from_iter(own).join(","));
        format!("[{name:?}, {file:?}, {line}, {calls:?}, {times:?}, [{own}]]")
    };
    let functions = Vec::from_iter(FUNCTIONS.lock().unwrap().iter().map(function)).join(",");
    let seconds = clock() as f64 / if cfg!(windows) { 1e3 } else { 1e6 };
    let seconds = seconds - OVERHEAD.load(Relaxed) as f64 / 1e9;
    // Each library that the process has loaded may have its own copy of this crate.
    let name = format!("{}-{:p}", std::process::id(), &RUN);
    let _ = std::fs::write(directory.join(name), format!("[{seconds:?}, [{functions}]]"));
}
