//! Shows that a loop's iterations can run side by side, and makes its kernel.

mod arguments;
mod carried;
mod contraction;
mod dependence;
mod flatten;
mod gathers;
mod reduction;
mod words;

use std::collections::HashMap;

use arguments::Layout;
pub use arguments::{Arguments, Reach};
pub use carried::Induction;
pub use contraction::{Contraction, Finish, Operand, Tiles, contractions};
pub use dependence::{Hazards, Other};

use super::draft::{Array, Draft, HostId, Input, Limit};
use super::limits::MAX_OPERATIONS;
use super::lower::{self, Findings, Leaf, Lowering, Mode, Outcome, Slot, Winner};
use super::refusal::{Reason, Refusable, refusal};
use super::site::{Site, head};
use super::tree::Function;
use super::{Candidates, unknown};
use crate::ir::Stream;
use crate::ir::{
    Binary, Contest, Kernel, MAX_RECORD, Op, ParamId, Pick, Reduce, Store, StreamId, Stride, Ty,
    Value,
};
use std::collections::BTreeSet;

/// The most invariant conditions for whose truths a loop gets kernels of their own.
const MAX_SWITCHES: usize = 3;
/// An outer loop with no more iterations than this leaves the lanes to its inner loops.
const FEW_TRIPS: u64 = 8;

/// What Rust code needs in order to evaluate a draft's invariants.
pub struct Context<'t, 'a> {
    pub function: &'t Function<'a>,
    pub candidates: Candidates<'t>,
    /// The candidates that must be as chosen. It holds for any choice of the others.
    pub consulted: Vec<usize>,
    pub draft: Draft,
    pub leaves: Vec<Leaf>,
}

/// One kernel of a loop, and all that must happen around it.
pub struct Plan<'t, 'a> {
    pub context: Context<'t, 'a>,
    pub findings: Findings<'t, 'a>,
    pub outcome: Outcome,
    pub kernel: Kernel,
    /// How many of the kernel's iterations stand for one of the loop's.
    pub fields: u64,
    pub arguments: Arguments,
    /// Positions that must stay below these lengths, beside those of the streams.
    pub limits: Vec<(Reach, Value)>,
    pub hazards: Hazards,
    pub inductions: Vec<Induction>,
    /// The place of each reduction.
    pub totals: Vec<HostId>,
    /// The places of each pick's payloads. The pick of [`Outcome::winner`] comes after these.
    pub picked: Vec<Vec<HostId>>,
    /// Whether it takes some variable strides for 1.
    pub is_speculative: bool,
}

impl<'t, 'a> Context<'t, 'a> {
    /// Whether it holds for this choice of types too.
    pub fn covers(&self, other: Candidates) -> bool {
        self.consulted.iter().all(|&index| self.candidates.chosen[index] == other.chosen[index])
    }

    fn of(lowering: &Lowering<'t, 'a>) -> Self {
        let Lowering { function, candidates, .. } = *lowering;
        Self {
            function,
            candidates,
            consulted: lowering.consulted.borrow().iter().copied().collect(),
            draft: lowering.draft.clone(),
            leaves: lowering.leaves.clone(),
        }
    }
}

impl Plan<'_, '_> {
    fn is_dense(&self) -> bool {
        let is_close =
            |stride| matches!(stride, Stride::Constant(step) if step.abs() <= MAX_RECORD);
        // Lanes within such a record would leave part of a vector empty.
        let is_ragged = |stream: &Stream| {
            let is_odd = |size: i64| size * i64::from(stream.element.bytes()) % 16 != 0;
            stream.inner_strides.is_empty() && stream.record_size().is_some_and(is_odd)
        };
        self.kernel.signature.streams.iter().all(|it| is_close(it.stride) || is_ragged(it))
    }

    /// Whether it is likely to beat kernels for the loops within it.
    pub fn suits_outer_loop(&self) -> bool {
        let streams = &self.kernel.signature.streams;
        let is_dense = self.findings.gathers.is_empty() && self.is_dense();
        let is_long = self.kernel.expected_trips.is_none_or(|trips| trips > FEW_TRIPS);
        if self.findings.has_inner_loop {
            let moves_twice = |stream: &Stream| {
                !stream.inner_strides.is_empty() && stream.stride != Stride::Constant(0)
            };
            is_dense && is_long && streams.iter().any(moves_twice)
        } else {
            (is_dense && is_long) || self.findings.most_unrolled <= MAX_RECORD as u64
        }
    }

    /// Whether it counts iterations in 32 bits.
    pub fn is_counted(&self) -> bool {
        let graph = &self.kernel.graph;
        !self.kernel.picks.is_empty()
            || graph.values().any(|value| graph[value].op == Op::Iteration)
    }
}

/// The kernels of a loop: one, or one for each truth of the conditions that decide which slices it uses.
pub fn plan<'t, 'a>(
    function: &'t Function<'a>,
    candidates: Candidates<'t>,
    site: &Site<'t, 'a>,
    is_strict: bool,
) -> Refusable<Vec<Plan<'t, 'a>>> {
    let mode = if site.terminal.is_some() { Mode::Chain } else { Mode::Loop };
    let mut lowering = Lowering::new(function, candidates, site.expr.extent.start, mode);
    let general = with_edges(&mut lowering, site, is_strict)?;
    // A stride that is a variable is often 1, and plain loads are several times faster.
    lowering.units = general.iter().flat_map(stride_variables).collect();
    let mut plans = Vec::new();
    if !lowering.units.is_empty() {
        lowering.mode = mode;
        plans = with_edges(&mut lowering, site, is_strict).unwrap_or_default();
        plans.retain(Plan::is_dense);
    }
    plans.extend(general);
    Ok(plans)
}

fn with_edges<'t, 'a>(
    lowering: &mut Lowering<'t, 'a>,
    site: &Site<'t, 'a>,
    is_strict: bool,
) -> Refusable<Vec<Plan<'t, 'a>>> {
    let plans = switched(lowering, site, is_strict)?;
    if !plans.iter().any(|plan| plan.findings.peels && plan.findings.math.is_some()) {
        return Ok(plans);
    }
    // The user's loop would round differently at the edges, so the kernel runs them too if it can.
    lowering.mode = Mode::Chain;
    Ok(switched(lowering, site, is_strict).unwrap_or(plans))
}

fn switched<'t, 'a>(
    lowering: &mut Lowering<'t, 'a>,
    site: &Site<'t, 'a>,
    is_strict: bool,
) -> Refusable<Vec<Plan<'t, 'a>>> {
    let plan = single(lowering, site, is_strict)?;
    // The whole loop is legal, so a half of it can only be too trivial for a kernel.
    let halves = split(lowering, |half| switched(half, site, is_strict).unwrap_or_default());
    Ok(if halves.is_empty() { vec![plan] } else { halves })
}

/// What `build` makes under each truth of a condition that, in the last run, decided whether a
/// slice is used.
fn split<'t, 'a, T>(
    lowering: &mut Lowering<'t, 'a>,
    build: impl Fn(&mut Lowering<'t, 'a>) -> Vec<T>,
) -> Vec<T> {
    let Lowering { draft, findings, assumed, .. } = &*lowering;
    let is_always_used = |array| {
        findings
            .accesses
            .iter()
            .any(|it| !it.is_switched && draft.addresses[it.address.0].array == array)
    };
    let is_open = |condition| assumed.iter().all(|assumed| assumed.0 != condition);
    let switch = findings.switches.iter().find(|it| is_open(it.0) && !is_always_used(it.1));
    let Some(&(condition, _)) = switch.filter(|_| assumed.len() < MAX_SWITCHES) else {
        return Vec::new();
    };
    let mut built = Vec::new();
    for truth in [true, false] {
        lowering.assumed.push((condition, truth));
        built.extend(build(lowering));
        lowering.assumed.pop();
    }
    built
}

/// The variables that are the steps of a plan's accesses, as `stride` is in `x[i * stride]`, unless
/// they are the lengths of rows.
fn stride_variables(plan: &Plan) -> BTreeSet<HostId> {
    let draft = &plan.context.draft;
    let lengths = draft.beneath(draft.trips.values().copied(), |_| false);
    let is_dynamic = |(stream, _): &(&Stream, _)| matches!(stream.stride, Stride::Dynamic(_));
    let streams =
        plan.kernel.signature.streams.iter().zip(&plan.arguments.streams).filter(is_dynamic);
    let atoms = draft.beneath(streams.map(|(_, (_, reach))| reach.step), |_| false);
    let variable = |&atom| match draft.input_of(atom) {
        Some(Input::Read(host)) if !plan.findings.writes.contains_key(&host) => Some(host),
        _ => None,
    };
    atoms.difference(&lengths).filter_map(variable).collect()
}

fn single<'t, 'a>(
    lowering: &mut Lowering<'t, 'a>,
    site: &Site<'t, 'a>,
    is_strict: bool,
) -> Refusable<Plan<'t, 'a>> {
    let (outcome, inductions) = carried::settle(lowering, site)?;
    check_winner(lowering, outcome)?;
    let results = carried::classify(lowering, is_strict)?;
    let (reductions, totals) = results.reductions.into_iter().unzip();
    let (mut picks, picked): (Vec<_>, _) = results.picks.into_iter().unzip();
    picks.extend(outcome.winner.map(|winner| winning_pick(&mut lowering.draft, winner)));
    let exits = carried::exits(lowering, &results.previous);
    let mut kernel = Kernel {
        exit: exits.filter(|&exit| lowering.draft.graph.constant(exit) != Some(0)),
        stores: stores(lowering),
        reductions,
        picks,
        expected_trips: site.expected_trips(lowering.function),
        has_constant_trips: site.has_constant_trips(lowering.function),
        ..Kernel::default()
    };
    if kernel.exit.is_some() && lowering.findings.has_unbounded_loop {
        // It might never end in a lane that the user's loop does not reach.
        lowering.cuts_loops_short = true;
        return single(lowering, site, is_strict);
    }
    replace(&mut lowering.draft, &mut kernel, &results.previous);
    carried::check_unread(lowering, kernel.roots())?;
    let words = gathers::merge(lowering, &kernel);
    replace(&mut lowering.draft, &mut kernel, &words);
    let narrow = narrow_inputs(lowering, &kernel);
    replace(&mut lowering.draft, &mut kernel, &narrow);
    check_kernel(lowering, &mut kernel, site, is_strict)?;
    let hazards = dependence::analyse(lowering, &arguments::loaded(&lowering.draft, &kernel))?;
    let is_dense = |(leaf, kind): (usize, &Leaf)| {
        matches!(kind, Leaf::Cursor { is_dense: true }).then_some(Array::Leaf(leaf))
    };
    let dense: Vec<Array> =
        lowering.leaves.iter().enumerate().filter_map(is_dense).chain([Array::Output]).collect();
    let limits = own_limits(lowering, &kernel);
    let arguments = arguments::finish(
        &mut lowering.draft,
        &mut kernel,
        &Layout { written: &hazards.written, dense: &dense },
    );
    if site.source.is_none() && limits.is_empty() && arguments.streams.is_empty() {
        return Err(refusal(&head(site.expr), Reason::Uncounted));
    }
    if !hazards.distances.is_empty() {
        kernel.window = Some(ParamId(kernel.signature.params.len()));
        kernel.signature.params.push(Ty::U64);
    }
    words::merge(&mut kernel);
    let fields = flatten::flatten(&mut kernel);
    let (context, findings) = (Context::of(lowering), lowering.findings.clone());
    Ok(Plan {
        context,
        findings,
        outcome,
        kernel,
        fields,
        arguments,
        limits,
        hazards,
        inductions,
        totals,
        picked,
        is_speculative: !lowering.units.is_empty(),
    })
}

fn replace(draft: &mut Draft, kernel: &mut Kernel, replacements: &HashMap<Value, Value>) {
    let new = draft.substitute(&kernel.roots(), replacements);
    kernel.roots_mut().into_iter().zip(new).for_each(|(root, new)| *root = new);
}

/// The user's chain makes the winning item a second time, so that must have no effect.
fn check_winner(lowering: &Lowering, outcome: Outcome) -> Refusable<()> {
    let stores = lowering.findings.accesses.iter().filter(|it| it.is_store).map(|it| it.expr);
    match stores.chain(lowering.findings.writes.values().copied()).next() {
        Some(write) if outcome.winner.is_some() => Err(refusal(write, Reason::WinnerWrites)),
        _ => Ok(()),
    }
}

fn winning_pick(draft: &mut Draft, Winner { key, mask, greater_wins, tie_wins }: Winner) -> Pick {
    let ty = draft.graph.ty(key);
    let worst = match (ty.is_float(), greater_wins) {
        (true, true) => Reduce::Greatest,
        (true, false) => Reduce::Least,
        (false, true) => Reduce::Max,
        (false, false) => Reduce::Min,
    };
    let start = draft.graph.add(Op::Const(worst.identity(ty)), ty);
    let mask = Some(mask).filter(|&mask| draft.graph.constant(mask) != Some(1));
    Pick {
        mask,
        contest: Some(Contest { key, start, greater_wins, tie_wins }),
        payloads: Vec::new(),
    }
}

/// The iteration's stores. Each names its address as its stream.
fn stores(lowering: &mut Lowering) -> Vec<Store> {
    let mut stores = Vec::new();
    for slot in lowering.state.keys().copied().collect::<Vec<_>>() {
        let Slot::Memory(address) = slot else { continue };
        let (Some(mut value), Some(mut mask)) =
            (lowering.last_value(slot), lowering.last_value(Slot::Stored(address)))
        else {
            continue;
        };
        let draft = &mut lowering.draft;
        if draft.graph.constant(mask) != Some(1) {
            let (old, changes);
            old = draft.load(address);
            (changes, value) = reduction::assigned(draft, value, old);
            mask = draft.and(mask, changes);
        }
        if draft.graph.ty(value) == Ty::Bool {
            value = draft.graph.cast(value, Ty::U8);
        }
        let mask = Some(mask).filter(|&mask| draft.graph.constant(mask) != Some(1));
        stores.push(Store { stream: StreamId(address.0), offset: 0, value, mask });
    }
    stores
}

/// Equal values for 64-bit inputs that show how small they are, so that their lanes can be narrow.
fn narrow_inputs(lowering: &mut Lowering, kernel: &Kernel) -> HashMap<Value, Value> {
    let live = lowering.draft.beneath(kernel.roots(), |_| false);
    let mut replacements = HashMap::new();
    let narrowed = |draft: &mut Draft, value| {
        let (low, most) =
            (draft.graph.cast(value, Ty::U32), draft.graph.integer(Ty::U32, i32::MAX.into()));
        let low = draft.graph.binary(Binary::And, low, most);
        draft.graph.cast(low, draft.graph.ty(value))
    };
    for (index, leaf) in lowering.leaves.clone().into_iter().enumerate() {
        let Leaf::Counter { value: Some(value), start, .. } = leaf else { continue };
        let ty = lowering.draft.graph.ty(value);
        let first = lowering.draft.input(Input::First(index), ty);
        let is_index = |address: &super::draft::Address| {
            address.position.first.atoms().any(|atom| atom == first)
        };
        if let Some(start) = start.filter(|_| !lowering.findings.peels) {
            replacements.insert(first, lowering.known(Input::First(index), ty, start.into()));
        } else if ty.bits() == 64
            && live.contains(&value)
            && (start.is_some() || lowering.draft.addresses.iter().any(is_index))
            && let Some((position, _)) = lowering.draft.affine(value)
        {
            lowering
                .findings
                .limits
                .push(Limit { value: position, length: lowering.draft.size(1 << 31) });
            replacements.insert(value, narrowed(&mut lowering.draft, value));
        }
    }
    for (array, _) in lowering.findings.gathers.clone() {
        let draft = &mut lowering.draft;
        let length = draft.input(Input::Length(array), Ty::U64);
        let short = draft.graph.cast(length, Ty::U32);
        replacements.insert(length, draft.graph.cast(short, Ty::U64));
    }
    replacements
}

fn check_kernel(
    lowering: &Lowering,
    kernel: &mut Kernel,
    site: &Site,
    is_strict: bool,
) -> Refusable<()> {
    let (draft, findings) = (&lowering.draft, &lowering.findings);
    let live = draft.beneath(kernel.roots(), |_| false);
    if live.len() > MAX_OPERATIONS {
        return Err(lower::too_large(&head(site.expr)));
    }
    kernel.runs_to_end = live.iter().any(|&value| matches!(draft.graph[value].op, Op::Math(..)));
    if let Some(math) = findings.math.filter(|_| is_strict) {
        return Err(refusal(&head(math), Reason::InexactUnderStrict(unknown::quoted(&head(math)))));
    }
    Ok(())
}

/// The limits that no stream's own bounds imply.
fn own_limits(lowering: &mut Lowering, kernel: &Kernel) -> Vec<(Reach, Value)> {
    let draft = &mut lowering.draft;
    let mut used = arguments::loaded(draft, kernel);
    used.extend(kernel.stores.iter().map(|store| super::draft::AddressId(store.stream.0)));
    let mut limits = Vec::new();
    for limit in &lowering.findings.limits {
        let is_implied = used.iter().map(|id| &draft.addresses[id.0]).any(|address| {
            address.position == limit.value
                && draft.elements[&address.array].depth == 0
                && draft.input_of(limit.length) == Some(Input::Length(address.array))
        });
        if !is_implied {
            limits.push((Reach::of(draft, &limit.value, 0), limit.length));
        }
    }
    limits
}
