//! True recurrences, of which several run side by side: the channels of a pixel, or the iterations
//! within a lag. Nothing is known of their formulas, and the back end packs them into one register.

use std::collections::HashMap;

use super::Plan;
use super::carried::Results;
use super::running::Running;
use crate::front::draft::{Draft, HostId, Input};
use crate::front::lower::{Lowering, Slot};
use crate::front::refusal::{Reason, Refusable};
use crate::ir::{Kernel, MAX_RECORD, Op, Recurrence};

/// The values of a variable lag, or of a variable count of channels, that get kernels of their own.
pub const PIXEL_SIZES: [i128; 2] = [3, 4];

/// How the values that pass between iterations are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Carrying {
    /// As reductions, picks and scans, so that the lanes can be iterations.
    Across,
    /// As recurrences, all of them.
    Within,
}

/// Whether a recurrence has stopped a plan, or runs lane by lane or through memory in it. More
/// scans than a structure load has fields are slow too.
pub fn may_improve(plan: &Refusable<Plan>) -> bool {
    match plan {
        Ok(Plan { kernel: Kernel { graph, window, .. }, .. }) => {
            let scans = graph.values().filter(|&value| matches!(graph[value].op, Op::Scan(_)));
            graph.has_serial_scan() || window.is_some() || scans.count() > MAX_RECORD as usize
        }
        Err(refusal) => matches!(
            refusal.reason,
            Reason::Recurrence(..) | Reason::RunningValueUsed(_) | Reason::ReadsEarlierWrite(..)
        ),
    }
}

/// Every variable that is no counter, as a running value.
pub fn variables(lowering: &mut Lowering) -> Results {
    let mut results = Results::default();
    for host in lowering.findings.writes.keys().copied().collect::<Vec<_>>() {
        let (top, next) = (lowering.tops[&host], lowering.last_value(Slot::Host(host)));
        let draft = &mut lowering.draft;
        if let Some(next) = next.filter(|_| draft.input_of(top) == Some(Input::Carried(host))) {
            let firsts = vec![draft.input(Input::Read(host), draft.graph.ty(top))];
            results.running.push(Running { host: Some(host), top, next, firsts });
        }
    }
    results
}

/// Makes a recurrence of each running value that is read, and a final of each variable.
pub fn resolve(
    draft: &mut Draft,
    kernel: &mut Kernel,
    totals: &mut Vec<HostId>,
    all: Vec<Running>,
) {
    let roots = kernel.roots().into_iter().chain(all.iter().map(|running| running.next));
    let (read, mut markers) = (draft.beneath(roots, |_| false), HashMap::new());
    for Running { host, top, next, firsts } in all {
        kernel.finals.extend(host.map(|_| next));
        totals.extend(host);
        if read.contains(&top) {
            let earlier = Op::Earlier(kernel.recurrences.len());
            markers.insert(top, draft.graph.add(earlier, draft.graph.ty(top)));
            kernel.recurrences.push(Recurrence { firsts, next });
        }
    }
    draft.replace(kernel, &markers);
}

/// The variables that are the distance from a store back to a load, as `size` is in `x[i - size]`.
pub fn lag_variables(plan: &Plan) -> Vec<Input> {
    let draft = &plan.context.draft;
    let variable = |distance: &super::dependence::Distance| {
        let atoms = draft.beneath([distance.elements], |_| false);
        match Vec::from_iter(atoms.into_iter().filter_map(|atom| draft.input_of(atom)))[..] {
            [input @ Input::Read(host)] if !plan.findings.writes.contains_key(&host) => Some(input),
            _ => None,
        }
    };
    let loads = plan.hazards.distances.iter().filter(|it| it.other != super::Other::Store);
    let mut variables = Vec::from_iter(loads.filter_map(variable));
    variables.dedup();
    variables
}

/// Whether it has what a short lag becomes, if it is more than a copy.
pub fn is_carried_in_registers(plan: &Plan) -> bool {
    let (kernel, graph) = (&plan.kernel, &plan.kernel.graph);
    let is_scan = |value| matches!(graph[value].op, Op::Scan(_));
    !kernel.recurrences.is_empty() || graph.values().any(is_scan) && !graph.has_serial_scan()
}

/// Whether a loop might not be refused for this if it were known how many channels it has.
pub fn may_have_channels(reason: &Reason) -> bool {
    matches!(reason, Reason::InnerLoopStores | Reason::LongLocalArray | Reason::CarriesNonNumber(_))
}

/// The kernels of a loop over pixels whose number of channels is not known, as a const parameter is not.
pub fn with_guessed_channels<'t, 'a>(
    plan_for: impl Fn(i128) -> Option<Plan<'t, 'a>>,
) -> Vec<Plan<'t, 'a>> {
    let mut plans: Vec<Plan> = Vec::new();
    for size in PIXEL_SIZES {
        let plan = plan_for(size);
        let recurrences = plan.as_ref().map_or(0, |plan| plan.kernel.recurrences.len());
        // With no more of them than before, the source has shown the number.
        if recurrences == plans.last().map_or(0, |plan| plan.kernel.recurrences.len()) {
            break;
        }
        plans.extend(plan.filter(|_| recurrences > 0));
    }
    plans
}
