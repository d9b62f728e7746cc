//! Conditional stores that may as well put back what their elements hold. Most targets have no
//! masked store of narrow lanes or of rows, and a filter across an edge consists of those.

use std::collections::BTreeSet;

use crate::front::draft::{Address, AddressId, Array, stored_as};
use crate::front::lower::Lowering;

/// The elements that an iteration reads and may write, where it has several such in one slice.
///
/// The kernel has the only access to that slice. Its loads are among the accesses, so no other
/// lane's store comes between one and the store that puts it back.
pub fn rewritable(lowering: &Lowering) -> BTreeSet<AddressId> {
    let (draft, accesses) = (&lowering.draft, &lowering.findings.accesses);
    let [loaded, stored] = [false, true].map(|is_store| {
        let own = accesses.iter().filter(|access| access.is_store == is_store);
        BTreeSet::from_iter(own.map(|access| access.address))
    });
    let is_rewritable = |id: &AddressId| {
        let Address { array, position } = &draft.addresses[id.0];
        let step = position.step.as_constant();
        let is_masked_well =
            stored_as(draft.elements[array].scalar).bits() >= 32 && matches!(step, Some(1 | -1));
        let others = stored.iter().filter(|other| *other != id).map(|it| &draft.addresses[it.0]);
        let others = Vec::from_iter(others.filter(|other| other.array == *array));
        // Such stores are made in order, and would have to be loaded in order too.
        let meets = |other: &&Address| {
            let gap = other.position.first.plus(&position.first, -1).as_constant();
            gap.zip(step).is_some_and(|(gap, step)| gap.checked_rem(step).is_none_or(|it| it == 0))
        };
        matches!(draft.whole(*array), Array::Host(_) | Array::Leaf(_))
            && draft.pointers.is_empty()
            && !is_masked_well
            && !others.is_empty()
            && !others.iter().any(meets)
    };
    stored.intersection(&loaded).copied().filter(is_rewritable).collect()
}
