//! Loop versioning: the kernels that one loop gets, each under its own assumptions.

use super::recurrent::{self, Carrying};
use super::{Plan, read};
use crate::front::Candidates;
use crate::front::draft::Input;
use crate::front::lower::{Axes, Guessing, Lowering, Version};
use crate::front::nest::{self, Nest};
use crate::front::refusal::Refusable;
use crate::front::site::Site;
use crate::front::tree::Function;
use crate::ir::{Stream, Stride};
use crate::pack::pack;
use crate::stage::Stage;

/// The most invariant conditions for whose truths a loop gets kernels of their own.
const MAX_SWITCHES: usize = 3;

/// The usual numbers of a sound's channels and of a picture's planes.
const PLANES: [i128; 3] = [2, 3, 4];

/// The kernels whose lanes are a loop's own iterations, in the order in which they are tried.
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
    let plain = Version { may_retry: site.terminal.is_none() && !repeats, ..Version::default() };
    let fresh = |version| Lowering::new(function, candidates, site.expr.extent.start, version);
    let plans_of = |mut lowering| with_edges(&mut lowering, site, is_strict).unwrap_or_default();
    let mut lowering = fresh(plain.clone());
    let general = with_edges(&mut lowering, site, is_strict);
    if let Some(unrolling) = lowering.unrolling.of_blocks().filter(|_| !lowering.has_guessed_layout)
    {
        let plans = plans_of(fresh(plain.clone()).with_unrolling(unrolling));
        if !plans.is_empty() && plans.iter().all(|plan| plan.has_block_sums) {
            return Ok(plans);
        }
    }
    let general = match general {
        Err(refusal) if recurrent::may_have_channels(&refusal.reason) => {
            let with_channels = |unit| {
                let version = Version { unit, guessing: Guessing::Counts, ..plain.clone() };
                single(&mut fresh(version), site, is_strict).ok()
            };
            let plans = recurrent::with_guessed_channels(with_channels);
            return if plans.is_empty() { Err(refusal) } else { Ok(plans) };
        }
        general => general?,
    };
    let mut plans = Vec::new();
    // A stride that is a variable is often 1, and plain loads are several times faster.
    let units = Vec::from_iter(general.iter().flat_map(stride_variables));
    if !units.is_empty() {
        let unit_strides = plans_of(lowering.again(Version { units, ..plain.clone() }));
        plans.extend(unit_strides.into_iter().filter(Plan::is_dense));
    }
    // A const parameter that decides a stride is often the size of a pixel.
    if function.const_parameter().is_some() && general.iter().any(Plan::has_dynamic_stride) {
        for unit in recurrent::PIXEL_SIZES {
            let guessed =
                plans_of(fresh(Version { unit, guessing: Guessing::Parameter, ..plain.clone() }));
            plans.extend(guessed.into_iter().filter(|plan| !plan.has_dynamic_stride()));
        }
    }
    // So is a lag that is a variable often the size of a pixel.
    if let [lag] = Vec::from_iter(general.iter().flat_map(recurrent::lag_variables))[..] {
        for unit in recurrent::PIXEL_SIZES {
            let guessed =
                plans_of(lowering.again(Version { units: vec![lag], unit, ..plain.clone() }));
            plans.extend(guessed.into_iter().filter(recurrent::is_carried_in_registers));
        }
    }
    plans.extend(general);
    if lowering.has_guessed_layout {
        plans.extend(plans_of(lowering.again(Version { measures_layouts: true, ..plain })));
    }
    Ok(plans)
}

/// Those of a loop that picks among rows that are slices of their own, for a few usual numbers of them.
pub fn with_few_rows<'t, 'a>(
    function: &'t Function<'a>,
    candidates: Candidates<'t>,
    site: &Site<'t, 'a>,
    is_strict: bool,
) -> Vec<Plan<'t, 'a>> {
    let with_rows = |unit| {
        let version = Version { unit, guessing: Guessing::Counts, ..Version::default() };
        let mut lowering = Lowering::new(function, candidates, site.expr.extent.start, version);
        single(&mut lowering, site, is_strict).ok()
    };
    PLANES.into_iter().filter_map(with_rows).collect()
}

/// The loop and those within it as a nest of several axes, if they can run in another order.
pub fn nest<'t, 'a>(
    function: &'t Function<'a>,
    candidates: Candidates<'t>,
    site: &Site<'t, 'a>,
    is_strict: bool,
) -> Option<Nest<'t, 'a>> {
    let version = || Version { axes: Axes::Inner, ..Version::default() };
    let fresh = || Lowering::new(function, candidates, site.expr.extent.start, version());
    let read = |lowering: &mut _| read(lowering, site, is_strict, Carrying::Across).ok();
    let mut lowering = fresh();
    let plain = read(&mut lowering);
    let has_block_sums = |nest: &Nest| {
        let mut nest = nest.clone();
        nest.schedules().pop().is_some_and(|schedule| nest.scheduled(schedule).has_block_sums)
    };
    let of_blocks =
        lowering.unrolling.of_blocks().and_then(|it| read(&mut fresh().with_unrolling(it)));
    of_blocks.filter(has_block_sums).or(plain).inspect(|nest| Stage::Legality.print(|| nest))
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
    let version = Version { may_retry: false, ..lowering.version().clone() };
    Ok(switched(&mut lowering.again(version), site, is_strict).unwrap_or(plans))
}

/// One kernel, or one for each truth of the conditions that decide which slices the loop uses.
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
pub(super) fn split<'t, 'a, T>(
    lowering: &Lowering<'t, 'a>,
    build: impl Fn(&mut Lowering<'t, 'a>) -> Vec<T>,
) -> Vec<T> {
    let (Lowering { draft, findings, .. }, truths) = (lowering, &lowering.version().truths);
    let is_always_used = |array| {
        findings
            .accesses
            .iter()
            .any(|it| !it.is_switched && draft.addresses[it.address.0].array == array)
    };
    let is_open = |condition| truths.iter().all(|assumed| assumed.0 != condition);
    let switch = findings.switches.iter().find(|it| is_open(it.0) && !is_always_used(it.1));
    let Some(&(condition, _)) = switch.filter(|_| truths.len() < MAX_SWITCHES) else {
        return Vec::new();
    };
    let half = |truth| {
        let truths = [&truths[..], &[(condition, truth)]].concat();
        build(&mut lowering.again(Version { truths, ..lowering.version().clone() }))
    };
    [true, false].into_iter().flat_map(half).collect()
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
