//! Sinks the stores before and after a nest's inner loop into its last round, which makes the nest perfect.

use std::collections::BTreeSet;

use crate::front::draft::{AddressId, Array, stored_as};
use crate::front::lower::Lowering;
use crate::ir::{Kernel, Op, StreamId};

/// Says whether the body then stands for the nest. The dependences show that nothing else touches
/// an element that such a store writes, so none can tell when it is written.
pub fn sink(lowering: &mut Lowering, body: &mut Kernel, loaded: &BTreeSet<AddressId>) -> bool {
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
