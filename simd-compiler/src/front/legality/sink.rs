//! Sinks the effects before and after a nest's inner loop into its last round, which makes the nest perfect.

use std::collections::BTreeSet;

use crate::front::draft::{AddressId, Array, HostId, stored_as};
use crate::front::lower::{Lowering, Slot, Subtotal};
use crate::ir::{Kernel, Op, StreamId};

/// Says whether the body then stands for the nest. The dependences show that nothing else touches
/// an element that such a store writes, so none can tell when it is written.
pub fn stores(lowering: &mut Lowering, body: &mut Kernel, loaded: &BTreeSet<AddressId>) -> bool {
    let axes = lowering.findings.axes.clone();
    for store in &mut body.stores {
        let address = lowering.draft.addresses[store.stream.0].clone();
        if axes.iter().all(|id| address.position.inner.contains_key(id)) {
            continue;
        }
        let (&[id], false) = (&axes[..], lowering.findings.is_fused) else { return false };
        if matches!(address.array, Array::Buffer(..)) {
            continue;
        }
        let (is_last, draft) = (lowering.is_last_round(id), &mut lowering.draft);
        if let Some(mask) = store.mask {
            store.mask = Some(draft.and(mask, is_last));
        } else if loaded.contains(&AddressId(store.stream.0)) {
            // Writing back what is there is quicker than a mask. Where it is not read, the last write wins.
            let old = draft
                .graph
                .add(Op::Load(store.stream, 0), stored_as(draft.elements[&address.array].scalar));
            store.value = draft.graph.select(is_last, store.value, old);
        }
    }
    let is_buffer =
        |id: StreamId| matches!(lowering.draft.addresses[id.0].array, Array::Buffer(..));
    body.stores
        .retain(|store| !is_buffer(store.stream) || loaded.contains(&AddressId(store.stream.0)));
    true
}

/// Says whether each of the `totals` takes its inputs either at every point, or once beside the inner loop.
pub fn totals(lowering: &mut Lowering, body: &mut Kernel, totals: &[HostId]) -> bool {
    let (axes, subtotals) = (lowering.findings.axes.clone(), lowering.findings.subtotals.clone());
    if axes.is_empty() {
        return true;
    }
    let is_running = |value| matches!(lowering.draft.graph[value].op, Op::LoopCarried(id, _) if axes.contains(&id));
    if lowering.draft.beneath(body.roots(), |_| false).into_iter().any(is_running)
        || subtotals.iter().any(|it| !totals.contains(&it.host))
        || (lowering.findings.is_fused && !totals.is_empty())
    {
        return false;
    }
    body.reductions.iter_mut().zip(totals).all(|(reduction, &host)| {
        // Innermost first.
        let own = Vec::from_iter(subtotals.iter().filter(|it| it.host == host));
        if let (&[id], []) = (&axes[..], &own[..]) {
            let (is_last, ty) = (lowering.is_last_round(id), lowering.draft.graph.ty(reduction.start));
            let nothing = lowering.draft.graph.add(Op::Const(reduction.op.identity(ty)), ty);
            reduction.inputs.iter_mut().for_each(|input| *input = lowering.draft.select(is_last, *input, nothing));
            return true;
        }
        let (top, end) = (lowering.tops[&host], lowering.last_value(Slot::Host(host)));
        let draft = &mut lowering.draft;
        // No loop adds anything before or after the one within it.
        let is_alone = |it: &&Subtotal| {
            let is_start = it.before == top || matches!(draft.graph[it.before].op, Op::LoopCarried(id, _) if axes.contains(&id));
            is_start && Some(draft.substitute(&[it.after], &[(it.before, top)].into())[0]) == end
        };
        own.len() == axes.len() && own.iter().all(is_alone)
    })
}
