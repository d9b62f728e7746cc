//! A kernel borrows all of its arrays at once, and the user's loop one element at a time.

use crate::front::Type;
use crate::front::draft::{Array, HostId, HostType, Step};
use crate::front::holder::Holder;
use crate::front::lower::{Access, Lowering};
use crate::front::refusal::{Reason, Refusable, refusal};
use crate::front::tree::Expr;

/// Refuses the arrays that rustc would not lend, where the source shows that.
pub fn check(lowering: &Lowering, accesses: &[Access]) -> Refusable<()> {
    let draft = &lowering.draft;
    let host = |array| if let Array::Host(id) = draft.whole(array) { Some(id) } else { None };
    let streamed =
        accesses.iter().map(|it| (draft.addresses[it.address.0].array, it.is_store, it.expr));
    let scattered = lowering.findings.placed.iter().map(|it| (it.array, true, it.expr));
    let mut arrays: Vec<(HostId, bool, &Expr)> = Vec::new();
    for (array, is_store, expr) in streamed.chain(scattered) {
        if let Some(id) = host(array)
            && !arrays.iter().any(|it| (it.0, it.1) == (id, is_store))
        {
            arrays.push((id, is_store, expr));
        }
    }
    let gathered = draft.tables.iter().filter_map(|&table| host(table));
    let all = Vec::from_iter(arrays.iter().map(|it| it.0).chain(gathered));
    for &(id, is_store, expr) in &arrays {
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
        } else if is_store && all.iter().copied().any(is_shared_with) {
            Reason::FieldsBehindDeref
        } else {
            continue;
        };
        lowering.function.reader.inspect(|reader| reader.insist());
        return Err(refusal(expr, reason));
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
