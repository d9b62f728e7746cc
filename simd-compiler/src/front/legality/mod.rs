//! Shows that a loop's iterations can run side by side, and makes its kernel.

mod arguments;
mod bins;
mod bitmap;
mod borrows;
mod carried;
mod contraction;
mod dependence;
mod forward;
mod gathers;
mod lift;
mod placing;
mod pointers;
mod recurrent;
mod reduction;
mod residue;
mod rule;
mod running;
mod sink;
mod words;

use std::collections::HashMap;

pub use arguments::{Arguments, Layout, Reach, accessed, finish, loaded};
pub use carried::Induction;
pub use contraction::{Contraction, Finish, Operand, Pairing, Tiles, contractions};
pub use dependence::{Distance, Hazards, Other};
use recurrent::Carrying;
pub use words::merge as merge_words;

use super::draft::Step;
use super::draft::{Array, Draft, HostId, Input, Limit};
use super::limits::MAX_OPERATIONS;
use super::lower::{
    self, Findings, Guessing, Leaf, Lowering, Mode, Outcome, Slot, Unrolling, Winner,
};
use super::nest::{self, Axis, AxisId, Calls, Dependences, Nest, OUTERMOST, Schedule};
use super::refusal::{Reason, Refusable, refusal};
use super::site::{Site, head};
use super::tree::Function;
use super::tree::VariableId;
use super::{Candidates, unknown};
use crate::ir::Stream;
use crate::ir::{
    Binary, Compare, Contest, Kernel, MAX_RECORD, Op, Pick, Reduce, Store, StreamId, Stride, Ty,
    Value,
};
use crate::pack::pack;
use crate::passes::Ranges;
use crate::stage::Stage;

/// The most invariant conditions for whose truths a loop gets kernels of their own.
const MAX_SWITCHES: usize = 3;

/// What Rust code needs in order to evaluate a draft's invariants.
#[derive(Clone)]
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
    pub schedule: Schedule,
    /// The count of each of the nest's axes, where the source shows it.
    pub counts: Vec<Option<u64>>,
    /// The invariant counts of the innermost loops that did not unroll.
    pub rounds: Vec<Value>,
    /// See [`Plan::limit_rounds`].
    pub most_rounds: Option<u64>,
    /// Without these, one call runs the loop's iterations as its own.
    pub calls: Option<Calls>,
    /// Each stream's reach is that of all calls.
    pub arguments: Arguments,
    /// Positions that must stay below these lengths, beside those of the streams.
    pub limits: Vec<(Reach, Value)>,
    pub hazards: Hazards,
    pub inductions: Vec<Induction>,
    /// The place of each reduction, and then of each final.
    pub totals: Vec<HostId>,
    /// The places of each pick's payloads. The pick of [`Outcome::winner`] comes after these.
    pub picked: Vec<Vec<HostId>>,
    /// Whether it takes some variable strides for 1, or for the length of a row.
    pub is_speculative: bool,
    /// The variables among those, each with the value that it is taken to have.
    pub assumed: Vec<(VariableId, i128)>,
    /// Whether its registers run along the elements of an iteration too.
    pub has_block_sums: bool,
    /// For a register tile, the plan that runs where it has too few rounds.
    pub untiled: Option<Box<Self>>,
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

impl<'t, 'a> Lowering<'t, 'a> {
    fn unrolling(
        function: &'t Function<'a>,
        candidates: Candidates<'t>,
        site: &Site,
        mode: Mode,
        unrolling: Unrolling,
    ) -> Self {
        let mut lowering = Self::new(function, candidates, site.expr.extent.start, mode);
        lowering.unrolling = unrolling;
        lowering
    }
}

impl Plan<'_, '_> {
    /// Whether its lanes use whole cache lines.
    pub fn is_dense(&self) -> bool {
        let is_close =
            |stride| matches!(stride, Stride::Constant(step) if step.abs() <= MAX_RECORD);
        // Lanes within such a record would leave part of a vector empty.
        let is_ragged = |stream: &Stream| {
            let is_odd = |size: i64| size * i64::from(stream.element.bytes()) % 16 != 0;
            stream.inner_strides.is_empty() && stream.record_size().is_some_and(is_odd)
        };
        self.schedule.jammed > 1
            || self.has_block_sums
            || self.kernel.signature.streams.iter().all(|it| is_close(it.stride) || is_ragged(it))
    }

    fn has_dynamic_stride(&self) -> bool {
        self.kernel.signature.streams.iter().any(|it| matches!(it.stride, Stride::Dynamic(_)))
    }

    /// The longest of [`Plan::rounds`], if the source shows them all.
    pub fn constant_rounds(&self) -> Option<u64> {
        let counts = self.rounds.iter().map(|&count| self.context.draft.graph.constant(count));
        counts.collect::<Option<Vec<_>>>()?.into_iter().max()
    }

    /// Makes it a short schedule, which runs only while the inner counts are at most this.
    pub fn limit_rounds(&mut self, most: u64) {
        let draft = &mut self.context.draft;
        let bound = draft.size(most);
        for &count in &self.rounds {
            if draft.graph.constant(count).is_none() {
                self.findings.guards.push(draft.graph.compare(Compare::Le, count, bound));
            }
        }
        self.most_rounds = Some(most);
        if self.schedule.lanes == [AxisId(self.counts.len() - 1)]
            && self.schedule.lanes != [OUTERMOST]
        {
            self.kernel.expected_trips.get_or_insert(most);
        }
    }

    /// Whether it counts iterations in 32 bits.
    pub fn is_counted(&self) -> bool {
        let graph = &self.kernel.graph;
        self.calls.is_some()
            || self.kernel.has_bitmaps()
            || !self.kernel.picks.is_empty()
            || graph.values().any(|value| matches!(graph[value].op, Op::Iteration | Op::Scan(_)))
    }
}

/// The kernels of a loop: one, or one for each truth of the conditions that decide which slices it uses.
pub fn plan<'t, 'a>(
    function: &'t Function<'a>,
    candidates: Candidates<'t>,
    site: &Site<'t, 'a>,
    is_strict: bool,
) -> Refusable<Vec<Plan<'t, 'a>>> {
    let repeats = site
        .source
        .as_ref()
        .is_some_and(|source| source.cycles() || source.flattens() || source.scans());
    let mode = if site.terminal.is_some() || repeats { Mode::Chain } else { Mode::Loop };
    let start = |unrolling| Lowering::unrolling(function, candidates, site, mode, unrolling);
    let mut lowering = start(Unrolling::default());
    let general = with_edges(&mut lowering, site, is_strict);
    if let Some(unrolling) = lowering.unrolling.of_blocks()
        && let Ok(plans) = with_edges(&mut start(unrolling), site, is_strict)
        && plans.iter().all(|plan| plan.has_block_sums)
        && !lowering.has_guessed_layout
    {
        return Ok(plans);
    }
    let general = match general {
        Err(refusal) if recurrent::may_have_channels(&refusal.reason) => {
            let fresh = || start(Unrolling::default());
            let plans = recurrent::with_guessed_channels(fresh, site, is_strict);
            return if plans.is_empty() { Err(refusal) } else { Ok(plans) };
        }
        general => general?,
    };
    // A stride that is a variable is often 1, and plain loads are several times faster.
    lowering.units = general.iter().flat_map(stride_variables).collect();
    let mut plans = Vec::new();
    if !lowering.units.is_empty() {
        lowering.mode = mode;
        plans = with_edges(&mut lowering, site, is_strict).unwrap_or_default();
        plans.retain(Plan::is_dense);
    }
    // A const parameter that decides a stride is often the size of a pixel.
    if function.const_parameter().is_some() && general.iter().any(Plan::has_dynamic_stride) {
        for size in recurrent::PIXEL_SIZES {
            let mut lowering = start(Unrolling::default());
            (lowering.unit, lowering.guessing) = (size, Guessing::Parameter);
            let guessed = with_edges(&mut lowering, site, is_strict).unwrap_or_default();
            plans.extend(guessed.into_iter().filter(|plan| !plan.has_dynamic_stride()));
        }
    }
    // So is a lag that is a variable often the size of a pixel.
    lowering.units = general.iter().flat_map(recurrent::lag_variables).collect();
    if lowering.units.len() == 1 {
        for size in recurrent::PIXEL_SIZES {
            (lowering.mode, lowering.unit) = (mode, size);
            let guessed = with_edges(&mut lowering, site, is_strict).unwrap_or_default();
            plans.extend(guessed.into_iter().filter(recurrent::is_carried_in_registers));
        }
    }
    plans.extend(general);
    if lowering.has_guessed_layout {
        (lowering.mode, lowering.units, lowering.measures_layouts) = (mode, Vec::new(), true);
        plans.extend(with_edges(&mut lowering, site, is_strict).unwrap_or_default());
    }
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

/// The variables that are the steps of a plan's accesses, as `stride` is in `x[i * stride]` and in
/// `step_by(stride)`, unless they are the lengths of rows.
fn stride_variables(plan: &Plan) -> Vec<Input> {
    let draft = &plan.context.draft;
    let lengths = draft.beneath(draft.trips.values().copied(), |_| false);
    let is_dynamic = |(stream, _): &(&Stream, _)| matches!(stream.stride, Stride::Dynamic(_));
    let streams =
        plan.kernel.signature.streams.iter().zip(&plan.arguments.streams).filter(is_dynamic);
    let atoms = draft.beneath(streams.map(|(_, (_, reach))| reach.step), |_| false);
    let variable = |&atom| match draft.input_of(atom) {
        Some(input @ Input::Read(host)) if !plan.findings.writes.contains_key(&host) => Some(input),
        Some(input @ Input::Step(leaf))
            if !plan.findings.has_inner_loop && !draft.inputs.contains(&Input::Width(leaf)) =>
        {
            Some(input)
        }
        _ => None,
    };
    atoms.difference(&lengths).filter_map(variable).collect()
}

/// The loop with its own iterations in the lanes.
fn single<'t, 'a>(
    lowering: &mut Lowering<'t, 'a>,
    site: &Site<'t, 'a>,
    is_strict: bool,
) -> Refusable<Plan<'t, 'a>> {
    let mut attempt = |carrying| -> Refusable<Plan> {
        let mut nest = read(lowering, site, is_strict, carrying)?;
        nest::roll(&mut nest);
        Stage::Legality.print(|| &nest);
        let schedule = nest.own_schedule();
        Ok(nest.scheduled(schedule))
    };
    let across = attempt(Carrying::Across);
    if !recurrent::may_improve(&across) {
        return across;
    }
    let within = attempt(Carrying::Within).ok();
    let packs = |Plan { kernel, .. }: &Plan| {
        !kernel.recurrences.is_empty() && pack(kernel, kernel.exit).is_some()
    };
    within.filter(packs).map_or(across, Ok)
}

/// The loop and those within it as a nest of several axes, if they can run in another order.
pub fn nest<'t, 'a>(
    function: &'t Function<'a>,
    candidates: Candidates<'t>,
    site: &Site<'t, 'a>,
    is_strict: bool,
) -> Option<Nest<'t, 'a>> {
    let start = |unrolling| Lowering::unrolling(function, candidates, site, Mode::Nest, unrolling);
    let mut lowering = start(Unrolling::default());
    let plain = read(&mut lowering, site, is_strict, Carrying::Across).ok();
    let has_block_sums = |nest: &Nest| {
        let mut nest = nest.clone();
        nest.schedules().pop().is_some_and(|schedule| nest.scheduled(schedule).has_block_sums)
    };
    let of_blocks = lowering.unrolling.of_blocks();
    let of_blocks =
        of_blocks.and_then(|it| read(&mut start(it), site, is_strict, Carrying::Across).ok());
    of_blocks.filter(has_block_sums).or(plain).inspect(|nest| Stage::Legality.print(|| nest))
}

fn read<'t, 'a>(
    lowering: &mut Lowering<'t, 'a>,
    site: &Site<'t, 'a>,
    is_strict: bool,
    carrying: Carrying,
) -> Refusable<Nest<'t, 'a>> {
    let (outcome, inductions) = carried::settle(lowering, site)?;
    check_winner(lowering, outcome)?;
    let is_nest = lowering.mode == Mode::Nest;
    let lifted = if is_nest { lift::lift(lowering) } else { lift::Lifted::default() };
    let mut results = match carrying {
        Carrying::Across => carried::classify(lowering, is_strict)?,
        Carrying::Within => recurrent::variables(lowering),
    };
    let in_own_order = || refusal(&head(site.expr), Reason::DependentRounds);
    if !lifted.confirm(&mut lowering.draft, &mut results) {
        return Err(in_own_order());
    }
    let (appends, scatters) = placing::classify(lowering, &results)?;
    let (reductions, mut totals): (_, Vec<_>) = results.reductions.into_iter().unzip();
    let (mut picks, mut picked): (Vec<_>, _) = results.picks.into_iter().unzip();
    picks.extend(outcome.winner.map(|winner| winning_pick(&mut lowering.draft, winner)));
    let exits = carried::exits(lowering, &results.previous);
    let mut kernel = Kernel {
        exit: exits.filter(|&exit| lowering.draft.graph.constant(exit) != Some(0)),
        stores: stores(lowering),
        appends,
        scatters,
        reductions,
        picks,
        expected_trips: site.expected_trips(lowering.function),
        has_constant_trips: site.has_constant_trips(lowering.function),
        narrow_positions: narrow_positions(lowering),
        may_fuse: !is_strict,
        ..Kernel::default()
    };
    lowering.draft.replace(&mut kernel, &results.previous);
    // A nest can have no exit, and a narrow index into a table needs none.
    kernel.exit.take_if(|exit| is_nest && Ranges::new(&lowering.draft.graph).of(*exit).max == 0);
    if !is_nest {
        results.running.extend(forward::forwarded(lowering, kernel.expected_trips));
        for running in results.running.iter_mut().filter(|running| running.host.is_none()) {
            running.next = lowering.draft.substitute(&[running.next], &results.previous)[0];
        }
        if carrying == Carrying::Within {
            recurrent::resolve(&mut lowering.draft, &mut kernel, &mut totals, results.running);
            let interior = lowering.interior_choices(kernel.roots());
            lowering.draft.replace(&mut kernel, &interior);
        } else {
            let all = (results.running, &results.recurrences[..]);
            running::resolve(lowering, &mut kernel, (&mut totals, &mut picked), all, is_strict)?;
        }
    } else if !results.recurrences.is_empty() {
        return Err(in_own_order());
    }
    carried::check_unread(lowering, kernel.roots())?;
    if kernel.exit.is_some() && lowering.findings.has_unbounded_loop {
        // It might never end in a lane that the user's loop does not reach.
        lowering.cuts_loops_short = true;
        return read(lowering, site, is_strict, carrying);
    }
    if !is_nest {
        bitmap::find(lowering, &mut kernel);
        bins::narrow(lowering, &mut kernel);
    }
    let words = gathers::merge(lowering, &kernel);
    lowering.draft.replace(&mut kernel, &words);
    if lowering.mode == Mode::Loop
        && lowering.findings.math.is_none()
        && dependence::may_cross(lowering)
    {
        (lowering.findings.crosses, lowering.findings.peels) = (true, true);
    }
    let narrow = narrow_inputs(lowering, &kernel);
    lowering.draft.replace(&mut kernel, &narrow);
    check_kernel(lowering, &mut kernel, site, is_strict)?;
    let loaded = loaded(&lowering.draft, &kernel);
    if !sink::stores(lowering, &mut kernel, &loaded)
        || !sink::totals(lowering, &mut kernel, &totals)
    {
        return Err(in_own_order());
    }
    let placed = placing::written(lowering, &kernel);
    let accesses = dependence::accesses(lowering, &loaded);
    borrows::check(lowering, &accesses)?;
    pointers::check_reads(lowering, &kernel, &accesses)?;
    let axes =
        Axis::all(&mut lowering.draft, &[&lowering.findings.axes[..], &lifted.axes].concat());
    let (hazards, dependences) = if is_nest {
        let dependences =
            Dependences::of(&mut lowering.draft, &axes, &accesses, lowering.findings.is_fused);
        let dependences = dependences.filter(|_| is_perfect(lowering, &kernel, &lifted));
        (dependence::beside_streams(lowering, &accesses)?, dependences.ok_or_else(in_own_order)?)
    } else {
        (dependence::analyse(lowering, &accesses, placed)?, Dependences::default())
    };
    let is_dense = |(leaf, kind): (usize, &Leaf)| {
        matches!(kind, Leaf::Cursor { is_dense: true }).then_some(Array::Leaf(leaf))
    };
    let dense: Vec<Array> = lowering
        .leaves
        .iter()
        .enumerate()
        .filter_map(is_dense)
        .chain([Array::Output])
        .chain(lowering.findings.pushes.keys().map(|&id| Array::Spare(id)))
        .collect();
    let limits = own_limits(lowering, &kernel);
    if site.source.is_none() && limits.is_empty() && accessed(&lowering.draft, &kernel).is_empty() {
        return Err(refusal(&head(site.expr), Reason::Uncounted));
    }
    let assumed = |input: &Input| match *input {
        Input::Read(host) => match lowering.draft.hosts[host.0].step {
            Step::Variable(id) => Some((id, lowering.unit)),
            _ => None,
        },
        _ => None,
    };
    Ok(Nest {
        context: Context::of(lowering),
        findings: lowering.findings.clone(),
        outcome,
        axes,
        body: kernel,
        dependences,
        hazards,
        limits,
        dense,
        inductions,
        totals,
        picked,
        assumed: lowering.units.iter().filter_map(assumed).collect(),
        is_speculative: !lowering.units.is_empty() || lowering.guessing != Guessing::Nothing,
    })
}

/// Whether the body has inner axes, and all of its effects happen at each of their
/// points. Nothing may stop it part of the way, since it would have run later points already.
fn is_perfect(lowering: &Lowering, body: &Kernel, lifted: &lift::Lifted) -> bool {
    let findings = &lowering.findings;
    let is_of_one_kind = match (findings.axes.is_empty(), lifted.axes.is_empty()) {
        (false, true) => !body.stores.is_empty(),
        (true, false) => body.stores.is_empty() && !body.reductions.is_empty(),
        _ => false,
    };
    is_of_one_kind
        && body.exit.is_none()
        && body.picks.is_empty()
        && !body.places_by_data()
        && findings.pushes.is_empty()
        && !findings.has_unbounded_loop
        && body.reductions.iter().all(|reduction| !reduction.ordered)
}

/// The user's chain makes the winning item a second time, so that must have no effect.
fn check_winner(lowering: &Lowering, outcome: Outcome) -> Refusable<()> {
    let stores = lowering.findings.accesses.iter().filter(|it| it.is_store).map(|it| it.expr);
    match stores
        .chain(lowering.findings.placed.iter().map(|it| it.expr))
        .chain(lowering.findings.writes.values().copied())
        .next()
    {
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
    // Where two meet, the one that is behind comes from the later iteration.
    stores.sort_by_key(|store| {
        let position = &lowering.draft.addresses[store.stream.0].position;
        match position.step.as_constant() {
            Some(step @ (1 | -1)) => position.first.offset().saturating_mul(-step),
            _ => 0,
        }
    });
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
        if let Some(start) = start.filter(|_| {
            !lowering.findings.repeats && !lowering.findings.peels && !lowering.findings.starts_late
        }) {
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
        // A gather's guard refuses any longer table.
        let (short, most) =
            (draft.graph.cast(length, Ty::U32), draft.graph.integer(Ty::U32, 1 << 31));
        let short = draft.graph.binary(Binary::Min, short, most);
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
    let used = accessed(draft, kernel);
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

fn narrow_positions(lowering: &Lowering) -> u64 {
    let limits = lowering.findings.limits.iter().filter(|it| !it.value.is_invariant());
    limits.filter(|it| lowering.draft.graph.constant(it.length) == Some(1 << 32)).count() as u64
}
