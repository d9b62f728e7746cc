//! Which of a loop's plans it keeps, and up to which inner count each runs.

use std::rc::Rc;

use super::SMALL_BLOCK;
use super::price::{Price, Priced, Timing};
use crate::front::legality::Plan;
use crate::front::nest::OUTERMOST;
use crate::stage::Stage;

/// The inner counts at which plans are compared. The last stands for all longer ones.
const ROUNDS: [u64; 10] = [4, 6, 8, 12, 16, 24, 32, 48, 64, 256];
/// The count of an outer loop of which nothing is known.
const ITERATIONS: u64 = 256;
/// Prices are rough, so one counts as lower only if it is below this share of the other.
const CLEARLY: f64 = 0.8;

/// A loop's legal plans, for each choice of types.
pub struct Offers<'t, 'a> {
    /// Those whose lanes are its own iterations.
    pub own: Vec<Vec<Plan<'t, 'a>>>,
    /// Those of the nest that it heads.
    pub reordered: Vec<Vec<Plan<'t, 'a>>>,
}

pub struct Choice<'t, 'a> {
    /// In the order in which they are tried.
    pub plans: Vec<Plan<'t, 'a>>,
    /// Whether kernels for the loops within still have work to do.
    pub needs_inner: bool,
}

/// Plans that stand or fall together, and their time at each of [`ROUNDS`].
struct Offer<'t, 'a> {
    plans: Vec<Plan<'t, 'a>>,
    times: [f64; ROUNDS.len()],
}

impl<'t, 'a> Offers<'t, 'a> {
    /// `inner` are the loops within, unless they are no way to vectorise the nest.
    pub fn choose(
        self,
        inner: Option<&Vec<Rc<Timing<'t, 'a>>>>,
        targets: Priced,
    ) -> Choice<'t, 'a> {
        let Self { own, mut reordered } = self;
        let mut choice = Choice { plans: Vec::new(), needs_inner: false };
        let mut groups = Vec::new();
        for plans in own {
            let covers = |others: &Vec<Plan>| {
                plans.first().is_some_and(|it| others[0].context.covers(it.context.candidates))
            };
            let others = reordered.iter().position(covers).map(|found| reordered.remove(found));
            groups.push((plans, others.unwrap_or_default()));
        }
        groups.extend(reordered.into_iter().map(|plans| (Vec::new(), plans)));
        for (own, reordered) in groups {
            // Any other kernel would hand a recurrence on through memory, which has no price.
            let recurs = own.last().is_some_and(|plan| !plan.kernel.recurrences.is_empty());
            if recurs || inner.is_none() && reordered.is_empty() {
                choice.needs_inner |= recurs && !own.last().is_some_and(takes_in_all);
                choice.plans.extend(own);
                continue;
            }
            let plans = cheapest(own, reordered, inner.map(Vec::as_slice), targets);
            choice.needs_inner |= !plans.last().is_some_and(takes_in_all);
            for mut plan in plans {
                let untiled = plan.untiled.take();
                choice.plans.extend([plan].into_iter().chain(untiled.map(|it| *it)));
            }
        }
        choice
    }
}

/// Whether the loops within have unrolled into a plan that always runs. Otherwise their kernels
/// speed up what it leaves, and round elementary functions there as it does.
fn takes_in_all(plan: &Plan) -> bool {
    is_unrolled(plan) && !plan.is_speculative && plan.findings.math.is_none()
}

pub fn is_unrolled(plan: &Plan) -> bool {
    !plan.findings.has_inner_loop && plan.rounds.is_empty()
}

fn cheapest<'t, 'a>(
    own: Vec<Plan<'t, 'a>>,
    reordered: Vec<Plan<'t, 'a>>,
    inner: Option<&[Rc<Timing<'t, 'a>>]>,
    targets: Priced,
) -> Vec<Plan<'t, 'a>> {
    let (speculative, general): (Vec<_>, Vec<_>) =
        own.into_iter().partition(|plan| plan.is_speculative);
    let first = general.first().or(reordered.first()).expect("every choice of types has a plan");
    let (types, constant) = (first.context.candidates, first.constant_rounds());
    let rounds = ROUNDS.map(|rounds| constant.unwrap_or(rounds));
    let iterations = first.counts[OUTERMOST.0].unwrap_or(ITERATIONS);
    let own_price = general.first().map(|plan| (plan, Price::of(plan, targets)));
    let mut best = rounds.map(|rounds| {
        let Some(inner) = inner.map(|inner| Timing::total(inner, types, rounds)) else {
            return f64::INFINITY;
        };
        let original = |(plan, price): &(&Plan, Price)| price.time(plan, iterations, 1).original;
        match &own_price {
            // A block sum runs along the loops within, and spares them their own sums across lanes.
            Some((plan, _)) if is_unrolled(plan) && plan.has_block_sums => f64::INFINITY,
            // Loops that gain nothing are not worth a second look in each iteration.
            Some((plan, _)) if is_unrolled(plan) && inner.ours >= CLEARLY * inner.original => {
                f64::INFINITY
            }
            Some(own) if is_unrolled(own.0) => original(own) * inner.ours / inner.original,
            _ => inner.ours * iterations as f64,
        }
    });
    Stage::Schedule.print(|| format!("the loops within take {best:.0?} at {rounds:?} rounds"));
    let mut own_price = own_price.map(|(_, price)| price);
    let groups =
        [general, speculative].into_iter().chain(reordered.into_iter().map(|plan| vec![plan]));
    let mut offers = Vec::new();
    for plans in groups.filter(|plans| !plans.is_empty()) {
        let price = own_price.take().unwrap_or_else(|| Price::of(&plans[0], targets));
        let times = rounds.map(|rounds| price.time(&plans[0], iterations, rounds).ours);
        Stage::Schedule.print(|| format!("{:?} takes {times:.0?}", plans[0].schedule));
        // The stride of a small block is that of the picture around it.
        let is_futile = plans[0].is_speculative && iterations <= SMALL_BLOCK;
        if inner.is_none() || !(plans[0].hazards.always_fails || is_futile) {
            offers.push(Offer { plans, times });
        }
    }
    // The long schedule comes first, and each later one must improve on all before it.
    offers.sort_by(|a, b| {
        let [a, b] =
            [a, b].map(|offer| (offer.plans[0].is_speculative, offer.times[ROUNDS.len() - 1]));
        a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))
    });
    let mut kept: Vec<Plan> = Vec::new();
    for mut offer in offers {
        // A second tile would only exchange rows and columns, whose counts are both unknown.
        if kept.first().is_some_and(|plan| plan.schedule.is_padded) {
            break;
        }
        let Some(span) = offer.span(&best) else { continue };
        if span < ROUNDS.len() {
            offer.plans.iter_mut().for_each(|plan| plan.limit_rounds(ROUNDS[span - 1]));
        }
        if !offer.plans[0].is_speculative {
            best[..span].copy_from_slice(&offer.times[..span]);
            kept.retain(|plan| {
                span < ROUNDS.len() && plan.most_rounds.is_none_or(|most| most > ROUNDS[span - 1])
            });
        }
        kept.splice(..0, offer.plans);
    }
    kept
}

impl Offer<'_, '_> {
    /// For how many of [`ROUNDS`] it should run in place of what takes the `best` times so far.
    fn span(&self, best: &[f64; ROUNDS.len()]) -> Option<usize> {
        let (plan, long) = (&self.plans[0], ROUNDS.len() - 1);
        let is_below = |share: f64| move |&at: &usize| self.times[at] < share * best[at];
        // Its guard is a test of the inner count, and how it rounds must not depend on that.
        let can_be_short = !plan.rounds.is_empty()
            && plan.constant_rounds().is_none()
            && plan.findings.math.is_none();
        // Prices know nothing of caches, which lanes across long rows would waste.
        let is_cached = plan.is_dense() || !can_be_short || best[long].is_infinite();
        // So would the loops within, if they walk down the columns that these lanes lie across.
        let crosses_columns = plan.is_dense()
            && plan.schedule.lanes == [OUTERMOST]
            && !plan.schedule.around.is_empty();
        let is_interchange = crosses_columns && plan.schedule.jammed == 1;
        (0..=long).find(is_below(if is_interchange { 1.0 } else { CLEARLY }))?;
        if is_cached && is_below(1.0 / CLEARLY)(&long) {
            return Some(ROUNDS.len());
        }
        (0..long).rfind(is_below(1.0)).map(|last| last + 1).filter(|_| can_be_short)
    }
}
