//! The counts at which a kernel pays.

/// The counts of inner loops that are priced. Each stands for those up to the next.
const ROUNDS: [u64; 7] = [1, 2, 4, 8, 16, 64, 256];

/// From which count a kernel is faster than the user's loop. That may depend on the inner count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Threshold(Vec<BreakEven>);

/// A part of a [`Threshold`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BreakEven {
    /// It holds from this many rounds of the longest inner loop, up to those of the next part.
    pub rounds: u64,
    /// The least count that pays, if any does.
    pub count: Option<u64>,
}

impl Default for Threshold {
    /// That of a kernel which always runs.
    fn default() -> Self {
        Self(vec![BreakEven { rounds: 0, count: Some(1) }])
    }
}

impl Threshold {
    pub(super) fn new(depends_on_rounds: bool, count: impl Fn(u64) -> Option<u64>) -> Self {
        let priced = if depends_on_rounds { &ROUNDS[..] } else { &ROUNDS[..1] };
        let mut steps: Vec<_> =
            priced.iter().map(|&rounds| BreakEven { rounds, count: count(rounds) }).collect();
        steps[0].rounds = 0;
        // A test of the inner count is not worth its time for a small difference.
        steps.dedup_by(|later, earlier| match (&mut earlier.count, later.count) {
            (Some(kept), Some(count)) if kept.abs_diff(count) <= 2 + *kept / 4 => {
                *kept = count.max(*kept);
                true
            }
            (kept, count) => *kept == count,
        });
        Self(steps)
    }

    /// The same, but for no smaller count than this.
    pub(crate) fn at_least(mut self, least: u64) -> Self {
        self.0
            .iter_mut()
            .flat_map(|step| &mut step.count)
            .for_each(|count| *count = least.max(*count));
        self
    }

    /// Its parts, by rising rounds. The first holds from 0.
    pub fn steps(&self) -> &[BreakEven] {
        &self.0
    }

    /// The least count that pays for some inner count, if any does.
    pub fn least(&self) -> Option<u64> {
        self.0.iter().filter_map(|step| step.count).min()
    }
}
