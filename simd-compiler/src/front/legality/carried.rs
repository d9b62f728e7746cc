//! Values that pass from one iteration to the next. Each must be a kind that lanes can work out
//! without waiting for each other: a counter, a reduction, a pick, the previous element's value,
//! or what `running.rs` makes a scan of.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::reduction::{self, Contender, Dependents};
use super::running;
use crate::front::draft::{Draft, HostId, Input, Step};

use crate::front::lower::{Lowering, Outcome, Slot};
use crate::front::refusal::{CarryRule, Reason, Refusable, Refusal, Running, refusal};
use crate::front::site::Site;
use crate::front::unknown;
use crate::ir::Compare;
use crate::ir::{Contest, Op, Pick, Reduction, Value};

/// A variable that grows by the same amount in every iteration.
#[derive(Clone, Copy)]
pub struct Induction {
    pub host: HostId,
    pub start: Value,
    pub step: Value,
}

/// The results of a kernel, and the places that take them.
#[derive(Default)]
pub struct Results {
    pub reductions: Vec<(Reduction, HostId)>,
    /// With a place for each payload.
    pub picks: Vec<(Pick, Vec<HostId>)>,
    /// What stands for the variables that hold the previous iteration's value.
    pub previous: HashMap<Value, Value>,
    /// The other variables, in case the loop reads them as it goes.
    pub running: Vec<running::Running>,
    /// Those of them that only a scan gives a result.
    pub recurrences: Vec<HostId>,
}

/// A place that the loop writes.
struct Variable {
    host: HostId,
    start: Value,
    top: Value,
    next: Value,
    dependents: Dependents,
}

/// Runs the iteration until every place that it writes has a value for the top of an iteration.
pub fn settle<'t, 'a>(
    lowering: &mut Lowering<'t, 'a>,
    site: &Site<'t, 'a>,
) -> Refusable<(Outcome, Vec<Induction>)> {
    lowering.tops.clear();
    let mut outcome = lowering.iteration(site)?;
    let mut inductions = inductions(lowering);
    lowering.cursors = cursors(lowering);
    loop {
        let written = lowering.findings.writes.keys().copied();
        let new: Vec<HostId> = written.filter(|host| !lowering.tops.contains_key(host)).collect();
        if new.is_empty() {
            inductions.retain(|induction| lowering.findings.writes.contains_key(&induction.host));
            return Ok((outcome, inductions));
        }
        for host in new {
            let Some(ty) = lowering.host_scalar(host).map(|scalar| scalar.lane()) else { continue };
            let draft = &mut lowering.draft;
            let top = match inductions.iter().find(|induction| induction.host == host) {
                Some(induction) => {
                    let iteration = draft.iteration();
                    draft.stepped(induction.start, induction.step, iteration)
                }
                None => draft.input(Input::Carried(host), ty),
            };
            lowering.tops.insert(host, top);
        }
        outcome = lowering.iteration(site)?;
    }
}

/// Finds them after a run in which every place began with its value before the loop.
fn inductions(lowering: &mut Lowering) -> Vec<Induction> {
    let written: BTreeSet<HostId> = lowering.findings.writes.keys().copied().collect();
    let induction = |&host: &HostId| {
        let ty = lowering.host_scalar(host).filter(|scalar| scalar.is_integer())?.lane();
        let next = lowering.last_value(Slot::Host(host))?;
        let draft = &mut lowering.draft;
        let start = draft.input(Input::Read(host), ty);
        let growth = draft.polynomial(next)?.plus(&draft.polynomial(start)?, -1);
        let step = draft.evaluate(&growth);
        let step = draft.graph.cast(step, ty);
        (draft.is_invariant(step) && !reads_any(draft, step, &written)).then_some(Induction {
            host,
            start,
            step,
        })
    };
    written.iter().filter_map(induction).collect()
}

/// Likewise, the places to which an iteration only adds.
fn cursors(lowering: &mut Lowering) -> BTreeSet<HostId> {
    let mut written: BTreeSet<HostId> = lowering.findings.writes.keys().copied().collect();
    written.retain(|&host| {
        let Some(next) = lowering.last_value(Slot::Host(host)) else { return false };
        let draft = &mut lowering.draft;
        let start = draft.input(Input::Read(host), draft.graph.ty(next));
        let dependents = Dependents::new(draft, start, next);
        let is_choice = |value: Value| matches!(draft.graph[value].op, Op::Select(..));
        let mut arms = vec![next];
        while let Some(arm) = arms.pop_if(|arm| dependents.has(*arm)) {
            arms.extend(
                draft.graph[arm].op.operands().into_iter().skip(1).filter(|_| is_choice(arm)),
            );
            arms.sort();
            arms.dedup();
        }
        arms.is_empty()
    });
    written
}

/// Whether an invariant depends on these places, be it only through an index.
fn reads_any(draft: &Draft, value: Value, places: &BTreeSet<HostId>) -> bool {
    draft.beneath([value], |_| false).into_iter().filter_map(|part| draft.input_of(part)).any(
        |input| {
            matches!(input, Input::Read(host) if places.contains(&host))
                || draft
                    .prerequisites(input)
                    .into_iter()
                    .any(|index| reads_any(draft, index, places))
        },
    )
}

pub fn classify(lowering: &mut Lowering, is_strict: bool) -> Refusable<Results> {
    let mut pending = BTreeMap::new();
    for host in lowering.findings.writes.keys().copied().collect::<Vec<_>>() {
        let (top, Some(next)) = (lowering.tops[&host], lowering.last_value(Slot::Host(host)))
        else {
            continue;
        };
        let draft = &mut lowering.draft;
        if draft.input_of(top) == Some(Input::Carried(host)) {
            let start = draft.input(Input::Read(host), draft.graph.ty(top));
            pending.insert(
                host,
                Variable { host, start, top, next, dependents: Dependents::new(draft, top, next) },
            );
        }
    }
    separate_extremes(lowering, &mut pending);
    for (host, follower) in lowering.findings.followers.clone() {
        let Some(leader) = pending.get(&follower.leader) else { continue };
        let (moves, index) = reduction::assigned(&mut lowering.draft, leader.next, leader.top);
        let Some(element) = lowering.followed(&follower, index) else { continue };
        let draft = &mut lowering.draft;
        let ty = draft.graph.ty(element);
        let [start, top] = [Input::Read(host), Input::Carried(host)].map(|it| draft.input(it, ty));
        let next = draft.graph.select(moves, element, top);
        pending.insert(
            host,
            Variable { host, start, top, next, dependents: Dependents::new(draft, top, next) },
        );
    }

    let mut results = Results::default();
    let replaced: Vec<Variable> =
        take(&mut pending, |variable| !variable.dependents.has(variable.next));
    if !replaced.is_empty() {
        let pick = Pick {
            mask: None,
            contest: None,
            payloads: replaced.iter().map(|it| it.next).collect(),
        };
        results.picks.push((pick, replaced.iter().map(|it| it.host).collect()));
    }
    let unchanged = take(&mut pending, |variable| variable.next == variable.top);
    let starts = unchanged.iter().map(|variable| (variable.top, variable.start)).collect();
    results.previous = previous_values(&mut lowering.draft, replaced, starts);
    for &Variable { host, start, top, next, .. } in pending.values() {
        let next = lowering.draft.substitute(&[next], &results.previous)[0];
        results.running.push(running::Running { host: Some(host), top, next, firsts: vec![start] });
    }
    for host in pending.keys().copied().collect::<Vec<_>>() {
        results.picks.extend(contest(lowering, &mut pending, host, is_strict));
    }
    for (pick, hosts) in &mut results.picks {
        let is_place = |host: &HostId| !lowering.findings.followers.contains_key(host);
        (pick.payloads, *hosts) = pick
            .payloads
            .iter()
            .zip(&*hosts)
            .filter(|it| is_place(it.1))
            .map(|(&payload, &host)| (payload, host))
            .unzip();
    }
    for variable in pending.into_values() {
        let Variable { host, start, top, next, ref dependents } = variable;
        if lowering.findings.followers.contains_key(&host) {
            continue;
        }
        if let Some(found) = reduction::recognise(lowering, dependents, top, next, start, is_strict)
        {
            results.reductions.push((found, host));
            continue;
        }
        let (mask, value) = reduction::assigned(&mut lowering.draft, next, top);
        let dependents = |root| Dependents::new(&lowering.draft, top, root).has(root);
        if dependents(mask) || dependents(value) {
            results.recurrences.push(host);
            continue;
        }
        results
            .picks
            .push((Pick { mask: Some(mask), contest: None, payloads: vec![value] }, vec![host]));
    }
    Ok(results)
}

/// Drops the `else` of `if x < low { low = x } else if x > high { high = x }`. It makes no
/// difference once `low <= high`, which the first iterations bring about.
fn separate_extremes(lowering: &mut Lowering, pending: &mut BTreeMap<HostId, Variable>) {
    let mut firsts = Vec::new();
    for variable in pending.values() {
        let (condition, value) =
            reduction::assigned(&mut lowering.draft, variable.next, variable.top);
        let found = Contender::find(&mut lowering.draft, condition, variable.top);
        let is_plain = |it: &Contender| {
            it.key == value && it.best == variable.top && !it.tie_wins && !it.is_negated
        };
        firsts.extend(
            found.filter(is_plain).map(|it| (variable.host, condition, variable.start, it)),
        );
    }
    for &(host, _, start, second) in &firsts {
        let draft = &mut lowering.draft;
        let Some(&(_, _, other_start, _)) = firsts.iter().find(|(_, condition, _, first)| {
            let is_always_tried = draft.graph.constant(first.mask) == Some(1);
            is_always_tried
                && first.key == second.key
                && first.greater_wins != second.greater_wins
                && draft.conjuncts(second.mask, true) == [(*condition, false)]
        }) else {
            continue;
        };
        let order = |own, other| if second.greater_wins { (other, own) } else { (own, other) };
        let ((low, high), (lesser, greater)) =
            (order(start, other_start), order(second.key, second.best));
        let wins = draft.graph.compare(Compare::Lt, lesser, greater);
        let (top, next) = (second.best, draft.graph.select(wins, second.key, second.best));
        pending.insert(
            host,
            Variable { host, start, top, next, dependents: Dependents::new(draft, top, next) },
        );
        let is_ordered = draft.graph.compare(Compare::Le, low, high);
        lowering.guard(is_ordered);
        lowering.findings.peels |= lowering.version().may_retry;
    }
}

fn take(
    all: &mut BTreeMap<HostId, Variable>,
    mut test: impl FnMut(&Variable) -> bool,
) -> Vec<Variable> {
    all.extract_if(.., |_, variable| test(variable)).map(|(_, variable)| variable).collect()
}

/// Those that depend on each other in a cycle are left out, for the caller to refuse.
fn previous_values(
    draft: &mut Draft,
    mut variables: Vec<Variable>,
    mut previous: HashMap<Value, Value>,
) -> HashMap<Value, Value> {
    let is_ready = |draft: &Draft, variable: &Variable, all: &[Variable]| {
        let reads = draft.beneath([variable.next], |_| false);
        all.iter().all(|other| !reads.contains(&other.top))
    };
    while let Some(index) =
        variables.iter().position(|variable| is_ready(draft, variable, &variables))
    {
        let Variable { start, top, next, .. } = variables.swap_remove(index);
        let value = draft.substitute(&[next], &previous)[0];
        previous.insert(
            top,
            draft.graph.add(Op::Previous { value, first: start }, draft.graph.ty(top)),
        );
    }
    previous
}

/// The pick that `host` leads, if it keeps the best key so far and a reduction will not do.
fn contest(
    lowering: &mut Lowering,
    pending: &mut BTreeMap<HostId, Variable>,
    host: HostId,
    is_strict: bool,
) -> Option<(Pick, Vec<HostId>)> {
    let &Variable { start, top, next, .. } = pending.get(&host)?;
    let draft = &mut lowering.draft;
    let (condition, value) = reduction::assigned(draft, next, top);
    let contender = Contender::find(draft, condition, top)?;
    let [rival, first] = [value, start]
        .map(|it| draft.substitute(&[contender.best], &HashMap::from([(top, it)]))[0]);
    let moves = |value: Value| {
        matches!(draft.graph[value].op, Op::Iteration | Op::Load(..) | Op::Gather(..))
            || matches!(draft.input_of(value), Some(Input::Carried(_)))
    };
    let is_follower = lowering.findings.followers.contains_key(&host);
    if (rival != contender.key && !is_follower)
        || draft.beneath([first], |_| false).into_iter().any(moves)
    {
        return None;
    }
    if rival != contender.key {
        // Most likely they are one element under two names, as in `x > a[best]` with `x` from `a`.
        let bits = draft.graph.ty(rival).unsigned();
        let [rival, key] = [rival, contender.key].map(|it| draft.graph.bitcast(it, bits));
        lowering.findings.exits.push(draft.graph.compare(Compare::Ne, rival, key));
    }
    let parts = BTreeSet::from_iter(draft.conjuncts(condition, true));
    let mut members = Vec::new();
    for variable in pending.values() {
        let (own, payload) = reduction::assigned(draft, variable.next, variable.top);
        if BTreeSet::from_iter(draft.conjuncts(own, true)) == parts {
            members.push((variable.host, payload));
        }
    }
    // Only a pick says which of two equal zeros is kept.
    let needs_order = is_strict && draft.graph.ty(top).is_float();
    if members.len() == 1 && contender.best == top && !needs_order {
        return None;
    }
    contender.exclude_nan(lowering, first);
    take(pending, |variable| members.iter().any(|member| member.0 == variable.host));
    let Contender { key, greater_wins, tie_wins, mask, .. } = contender;
    let (hosts, payloads) = members.into_iter().unzip();
    let contest = Some(Contest { key, start: first, greater_wins, tie_wins });
    let mask = Some(mask).filter(|&mask| lowering.draft.graph.constant(mask) != Some(1));
    Some((Pick { mask, contest, payloads }, hosts))
}

fn name_and_place(lowering: &Lowering, host: HostId) -> (Running, proc_macro2::TokenStream) {
    let host = lowering.findings.followers.get(&host).map_or(host, |follower| follower.leader);
    let write = lowering.findings.writes[&host];
    match write.method() {
        Some(call) if crate::front::chain::Terminal::named(write).is_some() => {
            (Running::ResultOf(call.name.clone()), crate::front::site::head(write))
        }
        _ => (Running::Place(unknown::quoted(write)), quote::ToTokens::to_token_stream(write)),
    }
}

pub fn recurrence(lowering: &Lowering, host: HostId, is_strict: bool) -> Refusal {
    let (running, at) = name_and_place(lowering, host);
    let rule = match lowering.host_scalar(host) {
        Some(scalar) if scalar.small().is_some() => CarryRule::NoSmallFloats,
        Some(scalar) if scalar.is_float() && is_strict => CarryRule::StrictReductions,
        _ => CarryRule::Reductions,
    };
    refusal(&at, Reason::Recurrence(running, rule))
}

/// When the user's loop must take over. A check under a branch on a running result, such as a
/// look-up for each new maximum, is made in every iteration: to exit too soon is harmless.
pub fn exits(lowering: &mut Lowering, known: &HashMap<Value, Value>) -> Option<Value> {
    let (draft, findings) = (&mut lowering.draft, &lowering.findings);
    let is_running = |draft: &Draft, root| {
        draft.beneath([root], |_| false).into_iter().any(|value| {
            matches!(draft.input_of(value), Some(Input::Carried(_))) && !known.contains_key(&value)
        })
    };
    let join = |draft: &mut Draft, all: Vec<Value>| all.into_iter().reduce(|a, b| draft.or(a, b));
    let exact = join(draft, findings.exits.clone())?;
    if !is_running(draft, exact) {
        return Some(exact);
    }
    let mut widened = findings.exits.clone();
    for exit in &mut widened {
        let Some(&fails) = findings.failures.get(exit) else { continue };
        let mut parts = draft.conjuncts(*exit, true);
        parts.retain(|part| !is_running(draft, part.0));
        *exit = draft.conjunction(parts.into_iter().chain([(fails, true)]));
    }
    join(draft, widened)
}

/// Refuses a kernel in which something reads a result that only the end of the loop gives.
pub fn check_unread(lowering: &Lowering, roots: Vec<Value>) -> Refusable<()> {
    let draft = &lowering.draft;
    for value in draft.beneath(roots, |_| false) {
        let unknown = match draft.input_of(value) {
            Some(Input::Read(host)) => {
                Some(host).filter(|host| matches!(draft.hosts[host.0].step, Step::Payload(_)))
            }
            Some(Input::Carried(host)) => Some(host),
            _ => None,
        };
        if let Some(host) = unknown {
            let (running, at) = name_and_place(lowering, host);
            return Err(refusal(&at, Reason::RunningValueUsed(running)));
        }
    }
    Ok(())
}
