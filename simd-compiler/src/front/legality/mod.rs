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
mod ragged;
mod recurrent;
mod reduction;
mod residue;
mod rule;
mod running;
mod sink;
mod versions;

use std::collections::HashMap;

pub use arguments::{Arguments, Layout, Reach, accessed, finish, loaded};
pub use carried::Induction;
pub use contraction::{Contraction, Finish, Operand, Pairing, Tiles, contractions};
pub use dependence::{Distance, Hazards, Other};
use recurrent::Carrying;
pub use versions::{nest, plan, with_few_rows};

use super::draft::{Array, Draft, HostId, Input, Limit, Step};
use super::limits::MAX_OPERATIONS;
use super::lower::{
    self, Axes, Findings, Guessing, Leaf, Lowering, Outcome, Slot, Version, Winner,
};
use super::nest::{Axis, AxisId, Calls, Dependences, Nest, OUTERMOST, Schedule};
use super::refusal::{Reason, Refusable, refusal};
use super::site::{Site, head};
use super::tree::{Function, VariableId};
use super::{Candidates, unknown};
use crate::ir::{
    Binary, Compare, Contest, Kernel, MAX_RECORD, Op, Pick, Reduce, Store, Stream, StreamId,
    Stride, Ty, Value,
};
use crate::passes::Ranges;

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
    /// The indices of rows that are slices of their own, and the length that those must have.
    pub rows: Vec<(Array, Reach, Value)>,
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

fn read<'t, 'a>(
    lowering: &mut Lowering<'t, 'a>,
    site: &Site<'t, 'a>,
    is_strict: bool,
    carrying: Carrying,
) -> Refusable<Nest<'t, 'a>> {
    let (outcome, inductions) = carried::settle(lowering, site)?;
    check_winner(lowering, outcome)?;
    let is_nest = lowering.version().axes == Axes::Inner;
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
        *lowering =
            lowering.again(Version { cuts_loops_short: true, ..lowering.version().clone() });
        return read(lowering, site, is_strict, carrying);
    }
    if !is_nest {
        bitmap::find(lowering, &mut kernel);
        bins::narrow(lowering, &mut kernel);
    }
    let words = gathers::merge(lowering, &kernel);
    lowering.draft.replace(&mut kernel, &words);
    if lowering.version().may_retry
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
            Step::Variable(id) => Some((id, lowering.version().unit)),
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
        assumed: lowering.version().units.iter().filter_map(assumed).collect(),
        is_speculative: !lowering.version().units.is_empty()
            || lowering.version().guessing != Guessing::Nothing,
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
