//! Which of a function's legal kernels it gets.
//!
//! Every innermost loop is vectorised or refused, unless a loop around it takes it in. A loop that
//! holds others offers a kernel for each of its schedules, and keeps those that are cheaper than
//! leaving the lanes to the loops within.

mod choose;
mod price;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use choose::Offers;
use price::{Priced, Timing};

use crate::front::legality::{self, Contraction, Plan};
use crate::front::nest::OUTERMOST;
use crate::front::origins::Origins;
use crate::front::refusal::{Reason, Refusable, Refusal, TypeProblem};
use crate::front::site::{Site, holds_scalar_loop};
use crate::front::tree::{Expr, Function};
use crate::front::{Candidate, Candidates, Scalar, nesting, passing};
use crate::stage::Stage;
use crate::target::Arch;

/// The longest loop of a vectorised helper for which the lanes go across its calls.
const MOST_ROUNDS_OF_A_HELPER: u64 = 24;

/// The side of a codec's transform.
const SMALL_BLOCK: u64 = 8;

/// What became of one loop.
pub struct Decision<'t, 'a> {
    pub expr: &'t Expr<'a>,
    pub verdict: Verdict<'t, 'a>,
}

pub enum Verdict<'t, 'a> {
    /// The first plan whose guards hold runs.
    Vectorised(Site<'t, 'a>, Vec<Plan<'t, 'a>>),
    /// A nest that is a matrix product, and the kernels of its outer loop for when it is too small.
    Contracted(Vec<Contraction<'t, 'a>>, Option<(Site<'t, 'a>, Vec<Plan<'t, 'a>>)>),
    Refused(Refusal),
}

type Decisions<'t, 'a> = Vec<Rc<Decision<'t, 'a>>>;

/// What became of some loops and of all those within them, and how long each of the former takes.
#[derive(Clone, Default)]
struct Scheduled<'t, 'a> {
    decisions: Decisions<'t, 'a>,
    /// Those that serve where a loop around them does most of the work, which spares much code.
    essential: Decisions<'t, 'a>,
    timings: Vec<Rc<Timing<'t, 'a>>>,
}

struct Scheduler<'t, 'a> {
    function: &'t Function<'a>,
    candidates: &'t [Candidate],
    combinations: &'t [Vec<Scalar>],
    is_strict: bool,
    targets: Priced,
    origins: Origins<'t, 'a>,
    /// The loops that use a slice to which the loop around them stores single elements.
    after_stores: HashSet<*const Expr<'a>>,
    /// A loop in a closure may lie within several others.
    known: HashMap<*const Expr<'a>, Scheduled<'t, 'a>>,
}

/// Decides about every loop of a function. Inner loops come before those around them.
pub fn decide<'t, 'a>(
    function: &'t Function<'a>,
    candidates: &'t [Candidate],
    combinations: &'t [Vec<Scalar>],
    is_strict: bool,
    arch: Option<Arch>,
) -> Decisions<'t, 'a> {
    let mut scheduler = Scheduler {
        function,
        candidates,
        combinations,
        is_strict,
        targets: Priced::on(arch),
        origins: Origins::new(function, Vec::new()),
        after_stores: HashSet::new(),
        known: HashMap::new(),
    };
    let mut decisions = scheduler.all(nesting::outermost(function)).decisions;
    let position = |decision: &Rc<Decision>| {
        let extent = &decision.expr.extent;
        (extent.end, std::cmp::Reverse(extent.start))
    };
    decisions.sort_by_key(position);
    decisions.dedup_by_key(|decision| position(decision));
    let is_call = |decision: &Rc<Decision>| {
        matches!(decision.verdict, Verdict::Refused(_))
            && passing::may_pass(function, decision.expr)
    };
    if !decisions.iter().all(is_call) {
        decisions.retain(|decision| !is_call(decision));
    }
    for plan in decisions.iter().flat_map(|decision| decision.plans()) {
        Stage::Schedule.print(|| format!("{:?}\n{}", plan.schedule, plan.kernel));
    }
    decisions
}

fn covers(plan: &Plan, choice: Candidates) -> bool {
    plan.context.covers(choice)
}

/// Whether a nest is too small in every way to repay the packing of a matrix product.
fn is_small_block(plan: &Plan) -> bool {
    choose::is_unrolled(plan) && plan.counts[OUTERMOST.0].is_some_and(|count| count <= SMALL_BLOCK)
}

impl<'t, 'a> Decision<'t, 'a> {
    fn long_plan(&self) -> Option<&Plan<'t, 'a>> {
        self.plans().last().filter(|plan| !plan.is_speculative && plan.most_rounds.is_none())
    }

    fn takes_all_counts(&self) -> bool {
        matches!(self.verdict, Verdict::Contracted(..)) || self.long_plan().is_some()
    }

    fn has_long_lanes(&self) -> bool {
        matches!(self.verdict, Verdict::Contracted(..))
            || self.long_plan().is_some_and(|plan| plan.schedule.lanes[0] == OUTERMOST)
    }

    fn plans(&self) -> &[Plan<'t, 'a>] {
        match &self.verdict {
            Verdict::Vectorised(_, plans) | Verdict::Contracted(_, Some((_, plans))) => plans,
            _ => &[],
        }
    }
}

impl<'t, 'a> Scheduler<'t, 'a> {
    fn all(&mut self, sites: Vec<&'t Expr<'a>>) -> Scheduled<'t, 'a> {
        let mut all = Scheduled::default();
        for expr in sites {
            let key = std::ptr::from_ref(expr);
            if !self.known.contains_key(&key) {
                // A recursive call finds this.
                self.known.insert(key, Scheduled::default());
                let scheduled = self.site(expr);
                self.known.insert(key, scheduled);
            }
            all.decisions.extend_from_slice(&self.known[&key].decisions);
            all.essential.extend_from_slice(&self.known[&key].essential);
            all.timings.extend_from_slice(&self.known[&key].timings);
        }
        for decisions in [&mut all.decisions, &mut all.essential] {
            decisions.sort_by_key(Rc::as_ptr);
            decisions.dedup_by_key(|decision| Rc::as_ptr(decision));
        }
        all
    }

    fn site(&mut self, expr: &'t Expr<'a>) -> Scheduled<'t, 'a> {
        let neighbours = nesting::neighbours(self.function, expr);
        let stored = self.origins.stored_singly(expr);
        let after_stores = neighbours.within.iter().filter(|it| self.origins.uses_any(it, &stored));
        self.after_stores.extend(after_stores.map(|&it| std::ptr::from_ref(it)));
        let (mut scheduled, inner) = (self.all(neighbours.before), self.all(neighbours.within));
        let site = Site::read(expr, self.function);
        let trips = site.as_ref().ok().and_then(|site| site.expected_trips(self.function));
        let (verdict, keeps_inner) = self.verdict(expr, site, &inner);
        let decision = verdict.map(|verdict| Rc::new(Decision { expr, verdict }));
        let takes_all = decision.as_ref().is_some_and(|decision| decision.takes_all_counts());
        if keeps_inner {
            scheduled.decisions.extend_from_slice(if takes_all {
                &inner.essential
            } else {
                &inner.decisions
            });
            scheduled.essential.extend(inner.essential);
        }
        let is_essential =
            !keeps_inner || decision.as_ref().is_some_and(|decision| decision.has_long_lanes());
        scheduled.essential.extend(decision.clone().filter(|_| is_essential));
        scheduled.decisions.extend(decision.clone());
        scheduled.timings.push(Rc::new(Timing::new(decision, trips, inner.timings, self.targets)));
        scheduled
    }

    /// What becomes of a loop, unless it passes through, and whether the loops within keep their own.
    fn verdict(
        &self,
        expr: &'t Expr<'a>,
        site: Refusable<Site<'t, 'a>>,
        inner: &Scheduled<'t, 'a>,
    ) -> (Option<Verdict<'t, 'a>>, bool) {
        let is_innermost = inner.decisions.is_empty();
        let is_refused = |decision: &Rc<Decision>| matches!(decision.verdict, Verdict::Refused(_));
        let is_inner_fine = !is_innermost && !inner.decisions.iter().any(is_refused);
        let helpers = nesting::helpers_with_loops(self.function, expr);
        let is_nest = !is_innermost || !helpers.is_empty();
        let mut own = site.as_ref().map_err(Refusal::clone).and_then(|site| self.own_plans(site));
        let is_block = own.iter().flatten().flatten().any(is_small_block);
        let products = if is_nest && !is_block { self.contractions(expr) } else { None };
        // A helper that is vectorised itself serves all but short rows.
        let is_served = helpers.iter().any(|it| it.is_vectorised);
        for plan in own
            .iter_mut()
            .flatten()
            .flatten()
            .filter(|it| is_served && !it.rounds.is_empty() && !it.has_block_sums)
        {
            plan.limit_rounds(MOST_ROUNDS_OF_A_HELPER);
            if plan.constant_rounds().is_some_and(|rounds| rounds > MOST_ROUNDS_OF_A_HELPER) {
                plan.findings.guards.push(plan.context.draft.graph.boolean(false));
            }
        }
        let refusal = own.as_ref().err().cloned();
        let reordered = match &site {
            Ok(site) if is_nest && products.is_none() => self.reordered_plans(site),
            _ => Vec::new(),
        };
        let picks_rows = matches!(
            refusal,
            Some(Refusal { reason: Reason::Type(_, TypeProblem::RowsAreNoArrays), .. })
        );
        if let Ok(site) = &site
            && picks_rows
            && !is_innermost
            && !is_inner_fine
            && reordered.is_empty()
        {
            own = Ok(self.plans_for_few_rows(site));
        }
        let offers = Offers { own: own.unwrap_or_default(), reordered };
        let choice = offers.choose(is_inner_fine.then_some(&inner.timings), self.targets);
        let vectorised = site.ok().zip(Some(choice.plans).filter(|plans| !plans.is_empty()));
        match (products, vectorised, refusal) {
            // The loops within run where the product's guards fail.
            (Some(products), by_loop, _) => {
                (Some(Verdict::Contracted(products, by_loop)), is_inner_fine)
            }
            (_, Some((site, plans)), _) => {
                (Some(Verdict::Vectorised(site, plans)), is_inner_fine && choice.needs_inner)
            }
            _ if holds_scalar_loop(expr, self.function) => (None, true),
            (.., Some(refusal))
                if (is_innermost && !is_served)
                    || (!is_inner_fine && matches!(refusal.reason, Reason::PastLimit(_))) =>
            {
                (Some(Verdict::Refused(refusal)), false)
            }
            _ => (None, true),
        }
    }

    /// What `make` gives for each choice of types that an earlier one's does not cover. It must succeed
    /// for all that the user has listed, or else for one.
    fn for_each_choice<T, E>(
        &self,
        covers: impl Fn(&T, Candidates<'t>) -> bool,
        make: impl Fn(Candidates<'t>) -> Result<Vec<T>, E>,
    ) -> Result<Vec<Vec<T>>, E> {
        let (mut made, mut failure) = (Vec::<Vec<T>>::new(), None);
        for chosen in self.combinations {
            let choice = Candidates { all: self.candidates, chosen };
            if made.iter().flatten().any(|it| covers(it, choice)) {
                continue;
            }
            match make(choice) {
                Ok(all) => made.push(all),
                Err(error) if self.candidates.iter().any(|it| it.is_implied) => {
                    failure.get_or_insert(error);
                }
                Err(error) => return Err(error),
            }
        }
        failure.filter(|_| made.is_empty()).map_or(Ok(made), Err)
    }

    /// For each choice of types that matters, the kernels whose lanes are the loop's iterations.
    fn own_plans(&self, site: &Site<'t, 'a>) -> Refusable<Vec<Vec<Plan<'t, 'a>>>> {
        let mut plans = self.for_each_choice(covers, |choice| {
            legality::plan(self.function, choice, site, self.is_strict)
        })?;
        let follows_store = self.after_stores.contains(&std::ptr::from_ref(site.expr));
        plans.iter_mut().flatten().for_each(|plan| plan.kernel.follows_store = follows_store);
        Ok(plans)
    }

    fn plans_for_few_rows(&self, site: &Site<'t, 'a>) -> Vec<Vec<Plan<'t, 'a>>> {
        let plans = |choice| {
            let all = legality::with_few_rows(self.function, choice, site, self.is_strict);
            if all.is_empty() { Err(()) } else { Ok(all) }
        };
        self.for_each_choice(covers, plans).unwrap_or_default()
    }

    /// Likewise, those of the schedules of the nest that it heads.
    fn reordered_plans(&self, site: &Site<'t, 'a>) -> Vec<Vec<Plan<'t, 'a>>> {
        self.for_each_choice(covers, |choice| self.schedules(site, choice).ok_or(()))
            .unwrap_or_default()
    }

    fn schedules(&self, site: &Site<'t, 'a>, choice: Candidates<'t>) -> Option<Vec<Plan<'t, 'a>>> {
        let mut nest = legality::nest(self.function, choice, site, self.is_strict)?;
        let mut all =
            Vec::from_iter(nest.schedules().into_iter().map(|it| nest.clone().scheduled(it)));
        let has_block_sums = all.iter().any(|plan| plan.has_block_sums);
        // Prices know nothing of caches, which lanes across a long stride would waste.
        all.retain(Plan::is_dense);
        // In the user's order it would only spare checks, which such a body does not notice.
        all.retain(|plan| !(plan.findings.has_inner_loop && plan.schedule.is_users_order()));
        for schedule in nest.schedules().iter().filter(|_| has_block_sums) {
            let tile = nest.register_tile(schedule).map(|it| nest.clone().scheduled(it));
            if let Some(tile) = tile.filter(|tile| tile.has_block_sums) {
                let untiled = all.extract_if(.., |it| it.schedule == *schedule).next();
                all.push(Plan { untiled: untiled.map(Box::new), ..tile });
            }
        }
        all.retain_mut(Plan::keep_within_rows);
        Some(all).filter(|all| !all.is_empty())
    }

    fn contractions(&self, nest: &'t Expr<'a>) -> Option<Vec<Contraction<'t, 'a>>> {
        let products = |choice| {
            let found = legality::contractions(self.function, choice, nest, self.is_strict);
            if found.is_empty() { Err(()) } else { Ok(found) }
        };
        let covers = |it: &Contraction, choice| it.context.covers(choice);
        Some(self.for_each_choice(covers, products).ok()?.into_iter().flatten().collect())
    }
}
