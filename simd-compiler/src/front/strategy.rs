//! Which loops of a function get the lanes.
//!
//! Every innermost loop is vectorised or refused, unless a loop around it takes it in. A loop that
//! holds others passes through where they are the better choice.

use std::collections::HashMap;
use std::rc::Rc;

use super::legality::{self, Contraction, Plan};
use super::refusal::{Reason, Refusable, Refusal};
use super::site::{Site, is_site};
use super::tree::{CallableId, CallableKind, Expr, Function, Kind, Syntax};
use super::{Candidate, Candidates, Scalar};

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

struct Strategy<'t, 'a> {
    function: &'t Function<'a>,
    candidates: &'t [Candidate],
    combinations: &'t [Vec<Scalar>],
    is_strict: bool,
    callables: HashMap<CallableId, Decisions<'t, 'a>>,
}

impl Decision<'_, '_> {
    fn is_refused(&self) -> bool {
        matches!(self.verdict, Verdict::Refused(_))
    }
}

/// Decides about every loop of a function. Inner loops come before those around them.
pub fn decide<'t, 'a>(
    function: &'t Function<'a>,
    candidates: &'t [Candidate],
    combinations: &'t [Vec<Scalar>],
    is_strict: bool,
) -> Decisions<'t, 'a> {
    let mut strategy =
        Strategy { function, candidates, combinations, is_strict, callables: HashMap::new() };
    let mut decisions = strategy.callable(CallableId(0));
    let position = |decision: &Rc<Decision>| {
        let extent = &decision.expr.extent;
        (extent.end, std::cmp::Reverse(extent.start))
    };
    decisions.sort_by_key(position);
    decisions.dedup_by_key(|decision| position(decision));
    decisions
}

impl<'t, 'a> Strategy<'t, 'a> {
    fn callable(&mut self, id: CallableId) -> Decisions<'t, 'a> {
        if let Some(known) = self.callables.get(&id) {
            return known.clone();
        }
        // A recursive call finds this.
        self.callables.insert(id, Vec::new());
        let callable = &self.function.callables[id.0];
        let is_ours = !matches!(callable.kind, CallableKind::Lanewise(_));
        let decisions = if is_ours { self.all(callable.body.children()) } else { Vec::new() };
        self.callables.insert(id, decisions.clone());
        decisions
    }

    /// Such a closure counts where it is used.
    fn is_named_closure(&self, expr: &Expr) -> bool {
        matches!((&expr.kind, expr.syntax), (&Kind::Callable(id), Syntax::Expr(syn::Expr::Closure(_)))
            if self.function.variables.iter().any(|variable| variable.closure == Some(id)))
    }

    fn all(&mut self, mut pending: Vec<&'t Expr<'a>>) -> Decisions<'t, 'a> {
        let mut decisions = Vec::new();
        while let Some(expr) = pending.pop() {
            match expr.kind {
                _ if is_site(expr, self.function) => decisions.extend(self.site(expr)),
                _ if self.is_named_closure(expr) => {}
                Kind::Callable(id) => decisions.extend(self.callable(id)),
                Kind::Variable(id) => {
                    decisions.extend(
                        self.function.variables[id.0]
                            .closure
                            .into_iter()
                            .flat_map(|id| self.callable(id)),
                    );
                }
                _ => pending.extend(expr.children()),
            }
        }
        decisions.sort_by_key(Rc::as_ptr);
        decisions.dedup_by_key(|decision| Rc::as_ptr(decision));
        decisions
    }

    /// The parts of a site that run once, and those that run in each iteration.
    fn parts(&self, site: &'t Expr<'a>) -> (Vec<&'t Expr<'a>>, Vec<&'t Expr<'a>>) {
        let (mut pending, mut repeated) = match &site.kind {
            Kind::For(_, source, body) => (vec![&**source], body.children()),
            Kind::While(..) => (Vec::new(), site.children()),
            _ => (site.children(), Vec::new()),
        };
        let mut once = Vec::new();
        while let Some(expr) = pending.pop() {
            match expr.kind {
                _ if is_site(expr, self.function) => once.push(expr),
                Kind::Callable(_) | Kind::Variable(_) => repeated.push(expr),
                _ => pending.extend(expr.children()),
            }
        }
        (once, repeated)
    }

    fn site(&mut self, expr: &'t Expr<'a>) -> Decisions<'t, 'a> {
        let (once, repeated) = self.parts(expr);
        let mut decisions = self.all(once);
        let decision = |verdict| Rc::new(Decision { expr, verdict });
        let own = Site::read(expr, self.function).and_then(|site| Ok((self.plans(&site)?, site)));
        let (is_good, has_inner_loop) = match &own {
            Ok((plans, _)) => (
                plans.iter().all(|plan| plan.is_speculative || plan.suits_outer_loop()),
                // The user's loop would round the remainder differently.
                plans
                    .iter()
                    .any(|plan| plan.findings.has_inner_loop || plan.findings.math.is_some()),
            ),
            Err(_) => (false, true),
        };
        let inner = if is_good && !has_inner_loop { Vec::new() } else { self.all(repeated) };
        let is_inner_fine =
            !inner.is_empty() && !inner.iter().any(|decision| decision.is_refused());
        let contractions = if inner.is_empty() { None } else { self.contractions(expr) };
        match (contractions, own) {
            (Some(contractions), own) => {
                // They run where the product's guards fail.
                decisions.extend(inner.into_iter().filter(|_| is_inner_fine));
                let by_loop = own.ok().filter(|_| is_good).map(|(plans, site)| (site, plans));
                decisions.push(decision(Verdict::Contracted(contractions, by_loop)));
            }
            (_, Ok((plans, site))) if is_good || !is_inner_fine => {
                // They speed up the remainder, which is all there is when the outer loop is short.
                decisions.extend(inner.into_iter().filter(|_| is_inner_fine && has_inner_loop));
                decisions.push(decision(Verdict::Vectorised(site, plans)));
            }
            (_, Ok((mut plans, site))) => {
                decisions.extend(inner);
                plans.retain(|plan| plan.is_speculative && plan.suits_outer_loop());
                if !plans.is_empty() {
                    decisions.push(decision(Verdict::Vectorised(site, plans)));
                }
            }
            (_, Err(error))
                if inner.is_empty()
                    || (!is_inner_fine && matches!(error.reason, Reason::PastLimit(_))) =>
            {
                decisions.push(decision(Verdict::Refused(error)))
            }
            _ => decisions.extend(inner),
        }
        decisions
    }

    fn choices(&self) -> impl Iterator<Item = Candidates<'t>> + use<'t> {
        let all = self.candidates;
        self.combinations.iter().map(move |chosen| Candidates { all, chosen })
    }

    fn plans(&self, site: &Site<'t, 'a>) -> Refusable<Vec<Plan<'t, 'a>>> {
        let mut plans: Vec<Plan> = Vec::new();
        for candidates in self.choices() {
            if !plans.iter().any(|plan| plan.context.covers(candidates)) {
                plans.extend(legality::plan(self.function, candidates, site, self.is_strict)?);
            }
        }
        Ok(plans)
    }

    fn contractions(&self, nest: &'t Expr<'a>) -> Option<Vec<Contraction<'t, 'a>>> {
        let mut nests: Vec<Contraction> = Vec::new();
        for choice in self.choices() {
            if !nests.iter().any(|nest| nest.context.covers(choice)) {
                let found = legality::contractions(self.function, choice, nest, self.is_strict);
                nests.extend(Some(found).filter(|found| !found.is_empty())?);
            }
        }
        Some(nests)
    }
}
