//! A kernel borrows all of its arrays at once, and the user's loop one element at a time.

use crate::front::Type;
use crate::front::draft::{Array, HostId, HostType, Step};
use crate::front::holder::Holder;
use crate::front::lower::{Access, Lowering};
use crate::front::refusal::{Reason, Refusable, refusal};

/// Refuses the arrays that rustc would not lend, where the source shows that.
pub fn check(lowering: &Lowering, accesses: &[Access]) -> Refusable<()> {
    let draft = &lowering.draft;
    let host = |access: &Access| match draft.whole(draft.addresses[access.address.0].array) {
        Array::Host(id) => Some(id),
        _ => None,
    };
    let mut arrays: Vec<(HostId, &Access)> = Vec::new();
    for (id, access) in accesses.iter().filter_map(|it| Some((host(it)?, it))) {
        if !arrays.iter().any(|it| it.0 == id && it.1.is_store == access.is_store) {
            arrays.push((id, access));
        }
    }
    for &(id, access) in &arrays {
        let is_shared_with = |other| {
            let is_common = |parent| draft.ancestry(id).any(|it| it == parent);
            let is_within = |outer, inner| draft.ancestry(inner).any(|it| it == outer);
            !is_within(id, other)
                && [id, other].into_iter().flat_map(|it| draft.ancestry(it)).any(|step| {
                    dereferenced(lowering, step)
                        .is_some_and(|it| is_common(it) && is_within(it, other))
                })
        };
        let reason = if is_unaligned(lowering, id) {
            Reason::PackedArray
        } else if access.is_store && arrays.iter().any(|other| is_shared_with(other.0)) {
            Reason::FieldsBehindDeref
        } else {
            continue;
        };
        lowering.function.reader.inspect(|reader| reader.insist());
        return Err(refusal(access.expr, reason));
    }
    Ok(())
}

/// The place whose `Deref` leads to this field, which borrows all of it.
fn dereferenced(lowering: &Lowering, field: HostId) -> Option<HostId> {
    let (function, hosts) = (lowering.function, &lowering.draft.hosts);
    let Step::Field(parent, ref member) = hosts[field.0].step else { return None };
    let HostType::Inferred(ty) = hosts[parent.0].ty else { return None };
    let is_guard = matches!(hosts[parent.0].step, Step::Variable(id) if function.variables[id.0].holder == Holder::Guard);
    (is_guard || function.lacks_field(ty, member)).then_some(parent)
}

/// Whether the array lies in a struct that is packed more tightly than its lanes are aligned.
fn is_unaligned(lowering: &Lowering, array: HostId) -> bool {
    let (draft, types) = (&lowering.draft, &lowering.function.types);
    let (Some(elements), Some(reader)) =
        (draft.elements.get(&Array::Host(array)), lowering.function.reader)
    else {
        return false;
    };
    let is_array = |id: HostId| matches!(draft.hosts[id.0].ty, HostType::Inferred(ty) if matches!(&types[ty], Type::Sequence(_, length) if length.is_constant()));
    let packing = |id: HostId| {
        let Step::Field(parent, ref member) = draft.hosts[id.0].step else { return None };
        let HostType::Inferred(ty) = draft.hosts[parent.0].ty else { return None };
        let field = *types.fields(ty)?.get(types.position(ty, member)?)?;
        let item = &reader.source()[types.record(ty)?.definition.item?];
        let packed = item.representations().iter().find_map(|it| it.strip_prefix("packed"))?;
        field.is_inline.then(|| packed.trim_matches(['(', ')']).parse().unwrap_or(1))
    };
    is_array(array)
        && packing(array).is_some_and(|bytes: u32| bytes * 8 < elements.scalar.lane().bits())
}
