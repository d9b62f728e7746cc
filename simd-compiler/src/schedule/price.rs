//! How long a nest takes under a plan, or under the decisions about the loops within it.
//!
//! All variants share the choice, so a time is the sum over one usual target of each architecture
//! that is built. It is a function of `rounds`, which stands for every inner count that the source
//! does not show.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Decision, Verdict};
use crate::backend::{Counts, Estimate, Prepared};
use crate::front::Candidates;
use crate::front::legality::Plan;
use crate::front::nest::AxisId;
use crate::ir::{Stream, Stride};
use crate::target::{Arch, Target};

/// The targets on which plans are compared.
#[derive(Clone, Copy)]
pub struct Priced(&'static [Target]);

impl Priced {
    pub fn on(arch: Option<Arch>) -> Self {
        Self(match arch {
            Some(Arch::Aarch64) => &[Target::Dotprod],
            Some(Arch::X86_64) => &[Target::Avx2],
            None => &[Target::Avx2, Target::Dotprod],
        })
    }
}

/// A plan's estimates.
pub struct Price(Vec<Estimate>);

/// The time of a loop, beside that which it takes with no attribute.
#[derive(Clone, Copy, Default)]
pub struct Time {
    pub ours: f64,
    pub original: f64,
}

impl Price {
    pub fn of(plan: &Plan, targets: Priced) -> Self {
        let has_code = !plan.kernel.roots().is_empty();
        let prepared = has_code.then(|| Prepared::new(&plan.kernel));
        Self(
            prepared
                .iter()
                .flat_map(|it| targets.0.iter().map(|&target| it.estimate(target)))
                .collect(),
        )
    }

    /// For so many `iterations` of the outermost loop.
    pub fn time(&self, plan: &Plan, iterations: u64, rounds: u64) -> Time {
        let count = |axis: &AxisId| {
            plan.counts[axis.0].unwrap_or(if axis.0 == 0 { iterations } else { rounds })
        };
        let points = |axes: &[AxisId]| axes.iter().map(count).fold(1, u64::saturating_mul);
        let within = &plan.schedule.within;
        // An estimate takes all of a kernel's loops to be equally long.
        let rounds =
            within.last().map(count).or(plan.constant_rounds()).unwrap_or(rounds).clamp(1, 1 << 10);
        let share = points(within) as f64 / (rounds as f64).powi(within.len() as i32);
        let calls = points(&plan.schedule.around) as f64 * share / plan.schedule.jammed as f64;
        let calls = if scatters_a_tile(plan) { 1.1 * calls } else { calls };
        let counts = Counts { iterations: points(&plan.schedule.lanes).min(1 << 24), rounds };
        let total = |time: fn(&Estimate, Counts) -> crate::backend::Cost| {
            self.0.iter().map(|estimate| time(estimate, counts).0 as f64 * calls).sum()
        };
        let original = total(Estimate::original);
        Time {
            ours: if plan.hazards.always_fails { original } else { total(Estimate::kernel) },
            original,
        }
    }
}

/// Prices know nothing of caches, so a tile that stores to another line in each lane is charged more.
fn scatters_a_tile(plan: &Plan) -> bool {
    let is_spaced = |it: &Stream| it.writable && it.stride != Stride::Constant(1);
    plan.schedule.is_padded && plan.kernel.signature.streams.iter().any(is_spaced)
}

/// The time of a loop that has been decided, for the loop around it. Most are never asked.
pub struct Timing<'t, 'a> {
    decision: Option<Rc<Decision<'t, 'a>>>,
    trips: Option<u64>,
    inner: Vec<Rc<Self>>,
    targets: Priced,
    prices: Vec<OnceCell<Price>>,
}

impl<'t, 'a> Timing<'t, 'a> {
    pub fn new(
        decision: Option<Rc<Decision<'t, 'a>>>,
        trips: Option<u64>,
        inner: Vec<Rc<Self>>,
        targets: Priced,
    ) -> Self {
        let prices = decision.iter().flat_map(|it| it.plans()).map(|_| OnceCell::new()).collect();
        Self { decision, trips, inner, targets, prices }
    }

    /// Of running each of these loops once.
    pub fn total(all: &[Rc<Self>], types: Candidates, rounds: u64) -> Time {
        all.iter().map(|timing| timing.time(types, rounds)).fold(Time::default(), |sum, time| {
            Time { ours: sum.ours + time.ours, original: sum.original + time.original }
        })
    }

    fn time(&self, types: Candidates, rounds: u64) -> Time {
        let iterations = self.trips.unwrap_or(rounds);
        let plans = match self.decision.as_deref() {
            // No lanes across a product beat its tiles.
            Some(Decision { verdict: Verdict::Contracted(..), .. }) => return Time::default(),
            decision => decision.map_or(&[][..], Decision::plans),
        };
        let runs = |plan: &Plan| {
            plan.context.covers(types)
                && !plan.is_speculative
                && plan.most_rounds.is_none_or(|most| rounds <= most)
        };
        if let Some((plan, price)) = plans.iter().zip(&self.prices).find(|(plan, _)| runs(plan)) {
            let time =
                price.get_or_init(|| Price::of(plan, self.targets)).time(plan, iterations, rounds);
            return Time { ours: time.ours.min(time.original), ..time };
        }
        let Time { ours, original } = Self::total(&self.inner, types, rounds);
        Time { ours: ours * iterations as f64, original: original * iterations as f64 }
    }
}
