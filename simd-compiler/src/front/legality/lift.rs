//! Lifts the inner loops that only add to the outer loop's totals out of the body, as axes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::carried::Results;
use crate::front::draft::{Draft, HostId, Input};
use crate::front::lower::{Lowering, Slot};
use crate::ir::{Binary, LoopId, Op, Reduce, Value};

/// What lifting assumes of the reductions that are then found.
#[derive(Default)]
pub struct Lifted {
    pub axes: Vec<LoopId>,
    /// A place that took each row's own total with this operator, and the start of that total.
    subtotals: Vec<(HostId, Binary, Value)>,
}

/// One place's share of an inner loop.
struct Share {
    node: Value,
    slot: usize,
    joined_by: Option<Binary>,
}

/// Gives each carried place its value after one round of those loops.
pub fn lift(lowering: &mut Lowering) -> Lifted {
    let mut tops = lowering.tops.clone();
    tops.retain(|&host, &mut top| lowering.draft.input_of(top) == Some(Input::Carried(host)));
    let mut lifted = Lifted::default();
    while lift_one(lowering, &tops, &mut lifted).is_some() {}
    lifted
}

fn lift_one(
    lowering: &mut Lowering,
    tops: &BTreeMap<HostId, Value>,
    lifted: &mut Lifted,
) -> Option<()> {
    let mut shares = Vec::new();
    for (&host, &top) in tops {
        let next = lowering.last_value(Slot::Host(host))?;
        shares.push((host, top, share(&lowering.draft, top, next)?));
    }
    let node = shares.first()?.2.node;
    let Op::Loop(inner) = lowering.draft.graph[node].op.clone() else { return None };
    let is_fit = |(_, top, share): &(HostId, Value, Share)| {
        let start = inner.carried[share.slot].start;
        if share.joined_by.is_some() {
            lowering.draft.graph.constant(start).is_some()
        } else {
            start == *top
        }
    };
    let slots: BTreeSet<usize> =
        shares.iter().filter(|it| it.2.node == node).map(|it| it.2.slot).collect();
    // Neither a place's value before the loop nor a value that stays behind has a meaning at a point.
    let is_lost = |value: Value| match lowering.draft.graph[value].op {
        Op::LoopCarried(id, slot) => id == inner.id && !slots.contains(&slot),
        _ => tops.values().any(|&top| top == value),
    };
    let is_axis = inner.trips.is_some()
        && inner.proceed.is_none()
        && shares.len() == slots.len()
        && shares.iter().all(is_fit)
        && !lowering
            .draft
            .beneath(slots.iter().map(|&slot| inner.carried[slot].next), |_| false)
            .into_iter()
            .any(is_lost);
    is_axis.then_some(())?;
    let graph = &mut lowering.draft.graph;
    let running: HashMap<Value, Value> = shares
        .iter()
        .map(|&(_, top, ref share)| {
            (graph.add(Op::LoopCarried(inner.id, share.slot), graph.ty(top)), top)
        })
        .collect();
    for (host, _, Share { slot, joined_by, .. }) in shares {
        let carried = inner.carried[slot];
        let next = lowering.draft.substitute(&[carried.next], &running)[0];
        *lowering.state.get_mut(&Slot::Host(host))?.lane_mut(&[])? = next;
        lifted.subtotals.extend(joined_by.map(|op| (host, op, carried.start)));
    }
    lifted.axes.push(inner.id);
    Some(())
}

/// `next` as the result of a loop, or as that joined to `top`.
fn share(draft: &Draft, top: Value, next: Value) -> Option<Share> {
    let (result, joined_by) = match draft.graph[next].op {
        Op::Binary(op, a, b) if a == top => (b, Some(op)),
        Op::Binary(op, a, b) if b == top => (a, Some(op)),
        _ => (next, None),
    };
    let Op::LoopResult(node, slot) = draft.graph[result].op else { return None };
    Some(Share { node, slot, joined_by })
}

impl Lifted {
    /// Whether each row's total was a reduction with the operator that joined it, whose start counts
    /// the same once as many times. It then becomes part of the whole's start.
    pub fn confirm(&self, draft: &mut Draft, results: &mut Results) -> bool {
        self.subtotals.iter().all(|&(host, joined_by, start)| {
            let Some((reduction, _)) = results.reductions.iter_mut().find(|it| it.1 == host) else {
                return false;
            };
            let is_repeatable = match (reduction.op, joined_by) {
                (Reduce::Add, Binary::Add) | (Reduce::Xor, Binary::Xor) => {
                    [0, reduction.op.identity(draft.graph.ty(start))]
                        .map(Some)
                        .contains(&draft.graph.constant(start))
                }
                (Reduce::Min, Binary::Min)
                | (Reduce::Max, Binary::Max)
                | (Reduce::And, Binary::And)
                | (Reduce::Or, Binary::Or) => true,
                _ => false,
            };
            reduction.start = draft.graph.binary(joined_by, reduction.start, start);
            is_repeatable
        })
    }
}
