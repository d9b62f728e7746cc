//! A load of what an iteration has stored a few iterations before can be a value in a register.

use quote::quote;

use super::running::Running;
use crate::front::draft::{AddressId, Array, HostId, HostType, Input, Step, stored_as};
use crate::front::lower::{Lowering, Slot};
use crate::ir::{MAX_RECORD, Op, StreamId, Value};

/// From this distance on, whole vectors pass through memory.
pub const LEAST_DISTANCE: u64 = 8;

/// Each such load, as a running value.
pub fn forwarded(lowering: &mut Lowering, expected_trips: Option<u64>) -> Vec<Running> {
    let loads = lowering.findings.accesses.iter().filter(|access| !access.is_store);
    let loads = std::collections::BTreeSet::from_iter(loads.map(|access| access.address));
    loads.into_iter().filter_map(|load| forward(lowering, load, expected_trips)).collect()
}

fn forward(
    lowering: &mut Lowering,
    load: AddressId,
    expected_trips: Option<u64>,
) -> Option<Running> {
    let (draft, findings) = (&lowering.draft, &lowering.findings);
    let theirs = draft.addresses[load.0].clone();
    let step =
        theirs.position.step.as_constant().filter(|step| (1..=MAX_RECORD).contains(&step.abs()))?;
    let (Array::Host(array), true) = (theirs.array, draft.whole(theirs.array) == theirs.array)
    else {
        return None;
    };
    let is_cell =
        |id: &HostId| matches!(draft.hosts[id.0].step, Step::Cell(whole, _) if whole == array);
    if !theirs.position.inner.is_empty()
        || !draft.pointers.is_empty()
        || findings.writes.keys().any(is_cell)
    {
        return None;
    }
    // One store, and no other, may write what it reads.
    let mut source = None;
    for store in findings.accesses.iter().filter(|access| access.is_store) {
        let ours = &draft.addresses[store.address.0];
        if ours.array != theirs.array {
            continue;
        }
        let gap = ours.position.first.plus(&theirs.position.first, -1).as_constant()?;
        if ours.position.step != theirs.position.step || !ours.position.inner.is_empty() {
            return None;
        }
        if gap % step == 0
            && source
                .replace((store.address, gap / step, store.expr))
                .is_some_and(|it| it.0 != store.address)
        {
            return None;
        }
    }
    let (store, lag, at) = source?;
    // A loop that ends within the lag never reads its own stores.
    let most = expected_trips.unwrap_or(u64::MAX).min(LEAST_DISTANCE);
    if !(1..most as i64).contains(&lag) {
        return None;
    }
    let stored = lowering.last_value(Slot::Memory(store))?;
    let scalar = lowering.draft.elements[&theirs.array].scalar;
    let element = lowering.lane_type(theirs.array);
    let draft = &mut lowering.draft;
    let first = |earlier: i64| -> Value {
        let position = theirs.position.first.offset().wrapping_add(earlier * step);
        let index = draft.evaluate(&theirs.position.first.with_offset(position));
        let span = syn::spanned::Spanned::span(at);
        let cell =
            draft.host(Step::Cell(array, index), HostType::Inferred(element), quote!(), span);
        let first = draft.input(Input::Read(cell), scalar.lane());
        draft.graph.cast(first, stored_as(scalar))
    };
    let firsts = (0..lag).map(first).collect();
    let top = draft.graph.add(Op::Load(StreamId(load.0), 0), stored_as(scalar));
    Some(Running { host: None, top, next: draft.graph.cast(stored, stored_as(scalar)), firsts })
}
