//! Times the builds of one loop in turns, so that all meet the same disturbances.

use std::hint::black_box;
use std::time::Instant;

use crate::buffers::Buffers;
use crate::case::{Case, Size};

/// Nanoseconds: long enough to hide the clock, and short enough that most turns see no interrupt.
const TURN: f64 = 10_000.0;
/// On one set of buffers, a short call would wait for the stores of the call before it.
const SETS: usize = 4;
const SHORT: usize = 256;
/// Elements in each buffer.
const LENGTH: usize = 1 << 16;

pub struct Racer([Buffers; SETS]);

impl Racer {
    pub fn new() -> Self {
        Self(std::array::from_fn(|set| Buffers::seeded(set, LENGTH)))
    }

    /// The nanoseconds of one call of each case, in its fastest turn.
    pub fn times<const N: usize>(&mut self, cases: [&Case; N], size: Size, turns: u32) -> [f64; N] {
        let calls = cases.map(|case| {
            let guess = self.turn(case, size, SETS).min(self.turn(case, size, SETS));
            (TURN / guess).ceil() as usize
        });
        let mut best = [f64::MAX; N];
        for _ in 0..turns {
            for ((best, case), calls) in best.iter_mut().zip(cases).zip(calls) {
                *best = best.min(self.turn(case, size, calls));
            }
        }
        best
    }

    #[inline(never)]
    fn turn(&mut self, case: &Case, size: Size, calls: usize) -> f64 {
        let last_set = if size.count * size.inner.max(1) <= SHORT { SETS - 1 } else { 0 };
        let (run, start) = (black_box(case.run), Instant::now());
        (0..calls).for_each(|call| run(&mut self.0[call & last_set], size));
        start.elapsed().as_secs_f64() * 1e9 / calls as f64
    }
}
