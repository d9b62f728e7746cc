//! Rolls like statements up into an axis: those on each field of a record, or those of a loop that
//! was unrolled by hand. Lanes can then run over single elements, which takes no shuffles.

use std::collections::HashMap;

use super::{Axis, Nest, Origin};
use crate::front::draft::{Address, AddressId, Draft, Polynomial, intern};
use crate::front::legality::{accessed, loaded};
use crate::ir::{Kernel, Op, Store, StreamId, Value};

const MAX_STATEMENTS: i64 = 64;

/// Gives a nest of one axis a second, if its whole body is copies of a shorter one that tile its steps.
pub fn roll(nest: &mut Nest) {
    let (draft, body) = (&mut nest.context.draft, &nest.body);
    let is_positional = |value| {
        matches!(
            draft.graph[value].op,
            Op::Iteration | Op::Bit(..) | Op::PlacedBit(..) | Op::Previous { .. } | Op::Scan(_)
        )
    };
    let step = |id: AddressId| draft.addresses[id.0].position.step.as_constant();
    let Some(steps) = accessed(draft, body).into_iter().map(step).collect::<Option<Vec<_>>>()
    else {
        return;
    };
    // The user's loop cannot resume between two statements.
    let is_plain = nest.axes.len() == 1
        && body.exit.is_none()
        && body.picks.is_empty()
        && body.finals.is_empty()
        && body.recurrences.is_empty()
        && !body.places_by_data()
        && body.bit_stores.is_empty()
        && !nest.findings.repeats
        && !nest.findings.crosses
        && nest.hazards.distances.is_empty()
        && steps.iter().any(|&step| step != 0)
        && !draft.beneath(body.roots(), |_| false).into_iter().any(is_positional);
    let divides = |copies: &i64| is_plain && steps.iter().all(|step| step % copies == 0);
    let found = (2..=MAX_STATEMENTS).rev().filter(divides).find_map(|copies| {
        let first = first_copy(draft, body, copies)?;
        reads_ahead(draft, &first, copies).then_some((first, copies))
    });
    let Some((mut first, copies)) = found else { return };
    let count = draft.size(copies as u64);
    let axis = Axis::new(draft, count, Origin::Statements);
    draft.readdress(&mut first, HashMap::new(), |address| {
        let stride = share(address, copies);
        address
            .position
            .inner
            .extend((stride != 0).then(|| (axis.id, Polynomial::constant(stride))));
    });
    nest.axes.push(axis);
    nest.body = first;
}

/// How far an address moves from one copy to the next.
fn share(address: &Address, copies: i64) -> i64 {
    address.position.step.offset() / copies
}

/// The statements of which the body has so many copies.
fn first_copy(draft: &mut Draft, body: &Kernel, copies: i64) -> Option<Kernel> {
    let mut first = Kernel { stores: Vec::new(), ..body.clone() };
    let mut rest = body.stores.clone();
    rest.sort_by_key(|store| {
        let position = &draft.addresses[store.stream.0].position;
        position.first.offset().wrapping_mul(position.step.offset().signum())
    });
    while let Some(&store) = rest.first() {
        first.stores.push(store);
        for copy in 0..copies {
            let mut moved = |value| moved(draft, &[value], copy, copies)[0];
            let (value, mask) = (moved(store.value), store.mask.map(moved));
            let stream = moved_address(draft, store.stream, copy, copies);
            rest.remove(rest.iter().position(|it| *it == Store { stream, value, mask, ..store })?);
        }
    }
    for reduction in &mut first.reductions {
        let all = std::mem::take(&mut reduction.inputs);
        reduction.inputs = all[..all.len() / copies as usize].to_vec();
        let rebuilt = (0..copies).flat_map(|copy| moved(draft, &reduction.inputs, copy, copies));
        rebuilt.eq(all).then_some(())?;
    }
    Some(first)
}

fn moved_address(draft: &mut Draft, id: StreamId, copy: i64, copies: i64) -> StreamId {
    let mut address = draft.addresses[id.0].clone();
    address.position.first =
        address.position.first.plus(&Polynomial::constant(share(&address, copies)), copy);
    StreamId(intern(&mut draft.addresses, address))
}

/// What values of the first copy are in another.
fn moved(draft: &mut Draft, roots: &[Value], copy: i64, copies: i64) -> Vec<Value> {
    let mut loads = HashMap::new();
    for value in draft.beneath(roots.iter().copied(), |_| false) {
        if let Op::Load(address, offset) = draft.graph[value].op {
            let load = Op::Load(moved_address(draft, address, copy, copies), offset);
            loads.insert(value, draft.graph.add(load, draft.graph.ty(value)));
        }
    }
    draft.substitute(roots, &loads)
}

/// Whether no copy loads what an earlier one stores. Accesses that move differently are checked to
/// lie apart.
fn reads_ahead(draft: &Draft, first: &Kernel, copies: i64) -> bool {
    let is_ahead = |store: &Address, load: &Address| {
        let (ours, theirs, stride) = (&store.position, &load.position, share(store, copies));
        let is_ahead =
            |gap: i64| gap.checked_rem(stride).is_some_and(|rest| rest != 0 || gap / stride >= 0);
        store.array != load.array
            || (&ours.step, &ours.inner) != (&theirs.step, &theirs.inner)
            || theirs.first.plus(&ours.first, -1).as_constant().is_some_and(is_ahead)
    };
    let loads = loaded(draft, first);
    first.stores.iter().all(|store| {
        loads
            .iter()
            .all(|load| is_ahead(&draft.addresses[store.stream.0], &draft.addresses[load.0]))
    })
}
