//! Estimates that rank a kernel's Arm variants.
//!
//! Each instruction of the main loop goes to the pipelines that run it on Neoverse V2, as llvm-mca
//! has them, and the busiest group of pipelines sets the time. `simd-model` shows where the ranking
//! is wrong. The scalable emitter prices its own instructions; NEON's are foreseen in `neon`.

mod neon;

pub use neon::time as neon_time;

/// The rounds that an inner loop is taken to run.
pub const USUAL_ROUNDS: u64 = 8;

/// Where a micro-operation can run. The four vector pipelines are numbered 0 to 3.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    /// Any vector pipeline.
    Vector,
    /// Pipelines 0 and 2: integer products, conversions and divisions.
    Multiply,
    /// Pipelines 1 and 3: shifts, saturating narrows and pairwise accumulation.
    Shift,
    /// Pipelines 0 and 1: tables, the data of stores, and moves to scalars.
    Transfer,
    /// Pipeline 0: comparisons that set a predicate.
    Compare,
    Predicate,
    Load,
    Store,
    Scalar,
}

/// How many micro-operations each unit has to run.
#[derive(Clone, Copy, Default)]
pub struct Pressure {
    counts: [u64; Unit::Scalar as usize + 1],
    /// Cycles for which a unit is blocked, or a chain waits, beyond those operations.
    divider_cycles: u64,
    serial_cycles: u64,
}

impl Pressure {
    pub fn of(uses: &[(Unit, u64)]) -> Self {
        let mut pressure = Self::default();
        uses.iter().for_each(|&(unit, count)| pressure.counts[unit as usize] += count);
        pressure
    }

    /// A division or a square root, which blocks one of the multiplying pipelines.
    pub fn division(cycles: u64) -> Self {
        Self { divider_cycles: cycles - 1, ..Self::of(&[(Unit::Multiply, 1)]) }
    }

    /// Work that the next step has to wait for.
    pub fn serial(cycles: u64) -> Self {
        Self { serial_cycles: cycles, ..Self::default() }
    }

    pub fn add(&mut self, other: Self, times: u64) {
        let add = |total: &mut u64, each: u64| {
            *total = total.saturating_add(each.saturating_mul(times)).min(u32::MAX.into());
        };
        self.counts.iter_mut().zip(other.counts).for_each(|(total, each)| add(total, each));
        add(&mut self.divider_cycles, other.divider_cycles);
        add(&mut self.serial_cycles, other.serial_cycles);
    }

    /// Thousandths of a cycle.
    pub fn time(self) -> u64 {
        let [vector, multiply, shift, transfer, compare, predicate, load, store, _] = self.counts;
        let multiply = multiply + self.divider_cycles;
        let mut limits = [
            (vector + multiply + shift + transfer + compare, 4),
            (multiply + compare, 2),
            (shift, 2),
            (transfer + compare, 2),
            (compare.max(predicate).max(self.serial_cycles), 1),
            (load + store, 3),
            (self.counts.iter().sum(), 6),
        ]
        .map(|(work, rate)| work * 1000 / rate);
        limits.sort_unstable();
        // A scheduler is not perfect, so the runner-up gets in the way too.
        let [.., second, first] = limits;
        first + second / 8
    }
}
