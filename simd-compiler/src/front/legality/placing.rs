//! Makes each write at a computed position an append if it follows a cursor, and else a scatter.

use std::collections::{BTreeSet, HashMap};

use super::carried::Results;
use super::reduction::{self, Dependents};
use crate::front::draft::{
    Address, Affine, Array, Draft, HostId, Input, Limit, Polynomial, Step, intern,
};
use crate::front::lower::{Lowering, Placed};
use crate::front::refusal::{Reason, Refusable, Refusal, refusal};
use crate::front::unknown;
use crate::ir::{Binary, Bitmap, Compare, Kernel, Op, Reduce, Scatter, Store, StreamId, Ty, Value};

/// A variable that grows by 1 in some iterations.
#[derive(Clone, Copy)]
struct Cursor {
    top: Value,
    start: Value,
    moves: Value,
}

/// A kernel's appends, whose streams are addresses, and its scatters.
pub fn classify(
    lowering: &mut Lowering,
    results: &Results,
) -> Refusable<(Vec<Store>, Vec<Scatter>)> {
    check_pushes(lowering)?;
    let mut writes: Vec<Placed> = Vec::new();
    for mut write in lowering.findings.placed.clone() {
        separate_update(lowering, &mut write)?;
        match writes.iter_mut().rfind(|last| last.array == write.array) {
            Some(last)
                if last.position == write.position
                    && last.scatter.op.or(write.scatter.op).is_none() =>
            {
                overwrite(&mut lowering.draft, &mut last.scatter, write.scatter);
            }
            _ => writes.push(write),
        }
    }
    let (mut appends, mut scatters) = (Vec::new(), Vec::new());
    for write in &writes {
        let is_alone = writes.iter().filter(|other| other.array == write.array).count() == 1;
        let is_cell = |id: &HostId| matches!(lowering.draft.hosts[id.0].step, Step::Cell(array, _) if Array::Host(array) == write.array);
        let is_shared =
            lowering.findings.cells.iter().any(is_cell) || !lowering.draft.pointers.is_empty();
        match (is_alone && !is_shared).then(|| append(lowering, results, write)).flatten() {
            Some(store) => appends.push(store),
            None if is_shared || others(lowering, write).next().is_some() => {
                return Err(refused(write));
            }
            None => {
                let mask =
                    write.scatter.mask.filter(|&it| lowering.draft.graph.constant(it) != Some(1));
                scatters.push(Scatter { mask, ..write.scatter });
            }
        }
    }
    lowering.findings.repeats |= !appends.is_empty() || !lowering.findings.pushes.is_empty();
    Ok((appends, scatters))
}

fn refused(write: &Placed) -> Refusal {
    refusal(write.expr, Reason::Scatter(unknown::quoted(write.expr)))
}

/// A `Vec` that the loop pushes onto does not show those items until the kernel ends.
fn check_pushes(lowering: &Lowering) -> Refusable<()> {
    let draft = &lowering.draft;
    for (host, at) in &lowering.findings.writes {
        if let Step::Pushed(vector) = draft.hosts[host.0].step
            && (draft.inputs.contains(&Input::Length(Array::Host(vector)))
                || !draft.pointers.is_empty())
        {
            return Err(refusal(at, Reason::ReadsGrowingVec(unknown::quoted(at))));
        }
    }
    Ok(())
}

/// The accesses with fixed steps to the array of a write, each with its position in the iteration.
fn others<'l>(
    lowering: &'l Lowering,
    write: &'l Placed,
) -> impl Iterator<Item = (usize, bool, &'l Affine)> {
    let accesses = lowering.findings.accesses.iter().enumerate();
    accesses.filter_map(|(order, access)| {
        let address = &lowering.draft.addresses[access.address.0];
        (address.array == write.array).then_some((order, access.is_store, &address.position))
    })
}

/// Finds the operator of a write whose value or mask comes from the element that it overwrites.
fn separate_update(lowering: &mut Lowering, write: &mut Placed) -> Refusable<()> {
    let (draft, old) = (&mut lowering.draft, write.old);
    let parts = write.scatter.mask.map_or(Vec::new(), |mask| draft.conjuncts(mask, true));
    let (tests, others): (Vec<_>, Vec<_>) =
        parts.into_iter().partition(|part| Dependents::new(draft, old, part.0).has(part.0));
    let wins = draft.conjunction(tests);
    let next = draft.graph.select(wins, write.scatter.value, old);
    let dependents = Dependents::new(draft, old, next);
    if !dependents.has(next) {
        return Ok(());
    }
    let mask = Some(draft.conjunction(others));
    let found = reduction::recognise_update(lowering, &dependents, old, next, old);
    let graph = &mut lowering.draft.graph;
    let found = found
        .filter(|it| it.inputs.len() == 1 || graph.ty(old).is_integer())
        .ok_or_else(|| refused(write))?;
    let value = found.inputs.into_iter().reduce(|a, b| graph.combine(found.op, a, b));
    write.scatter = Scatter {
        value: value.ok_or_else(|| refused(write))?,
        mask,
        op: Some(found.op),
        ..write.scatter
    };
    Ok(())
}

/// Joins two writes of one element, as from the arms of an `if`.
fn overwrite(draft: &mut Draft, first: &mut Scatter, second: Scatter) {
    let always = draft.graph.boolean(true);
    let [ours, theirs] = [first.mask, second.mask].map(|mask| mask.unwrap_or(always));
    first.value = draft.graph.select(theirs, second.value, first.value);
    first.mask = Some(draft.or(ours, theirs));
}

/// The cursor that a position follows, and its invariant distance from it.
fn cursor_of(
    draft: &mut Draft,
    results: &Results,
    position: Value,
) -> Option<(Cursor, Polynomial)> {
    let position = draft.polynomial(position)?;
    let (top, host) = position.atoms().find_map(|atom| match draft.input_of(atom)? {
        Input::Carried(host) => Some((atom, host)),
        _ => None,
    })?;
    let distance = position.plus(&Polynomial::atom(top), -1);
    let (sum, _) = results.reductions.iter().find(|it| it.1 == host && it.0.op == Reduce::Add)?;
    // A slice has fewer than 2³¹ elements here, so neither kind of cursor wraps within it.
    let never_wraps =
        draft.graph.ty(top) == Ty::U64 || draft.graph.ty(top) == Ty::U32 && distance.is_zero();
    let &[step] = &sum.inputs[..] else { return None };
    (never_wraps && distance.atoms().all(|atom| draft.is_invariant(atom))).then_some(())?;
    Some((Cursor { top, start: sum.start, moves: is_one(draft, step)? }, distance))
}

/// Whether a number is 1, if it is plainly 0 otherwise.
pub fn is_one(draft: &mut Draft, number: Value) -> Option<Value> {
    match draft.graph[number].op {
        _ if draft.graph.ty(number) == Ty::Bool => Some(number),
        Op::Const(bits @ (0 | 1)) => Some(draft.graph.boolean(bits == 1)),
        Op::Cast(source) if !draft.graph.ty(source).is_float() => is_one(draft, source),
        Op::Select(condition, a, b) => {
            let (then, otherwise) = (is_one(draft, a)?, is_one(draft, b)?);
            Some(draft.select(condition, then, otherwise))
        }
        _ => None,
    }
}

fn append(lowering: &mut Lowering, results: &Results, write: &Placed) -> Option<Store> {
    let Scatter { value, mask: Some(mask), op: None, .. } = write.scatter else { return None };
    let draft = &mut lowering.draft;
    let (cursor, distance) = cursor_of(draft, results, write.position)?;
    let first = distance.plus(&draft.polynomial(cursor.start)?, 1);
    let (differs, own) =
        (draft.graph.binary(Binary::Xor, mask, cursor.moves), draft.evaluate(&first));
    let is_exact = draft.graph.constant(differs) == Some(0);

    // In place, the cursor must not overtake what is still to be read.
    let mut reads = Vec::new();
    for (order, is_store, position) in others(lowering, write) {
        let is_ahead =
            position.step.as_constant().is_some_and(|step| step >= 1) && position.inner.is_empty();
        (is_ahead && !is_store).then_some(())?;
        reads.push((
            if order < write.after { Compare::Le } else { Compare::Lt },
            position.first.clone(),
        ));
    }
    let (exits, limits) = bounded_exits(lowering, cursor);
    // A write in every iteration leaves one more item, which the user's next iteration overwrites.
    let is_overwritten = lowering.draft.graph.constant(mask) == Some(1)
        && lowering.findings.exits.iter().all(|exit| exits.contains(exit))
        && lowering.findings.math.is_none();
    (is_exact || is_overwritten).then_some(())?;

    lowering.findings.spares_last |= !is_exact;
    lowering.findings.exits.retain(|exit| !exits.contains(exit));
    lowering.findings.limits.extend(limits);
    for (order, read) in reads {
        let read = lowering.draft.evaluate(&read);
        let is_behind = lowering.draft.graph.compare(order, own, read);
        lowering.guard(is_behind);
    }
    let position = Affine { first, step: Polynomial::constant(1), ..Affine::default() };
    let address = intern(&mut lowering.draft.addresses, Address { array: write.array, position });
    Some(Store { stream: StreamId(address), offset: 0, value, mask: Some(cursor.moves) })
}

/// The exits that cannot happen within some limits, since a cursor moves by at most 1 at a time.
fn bounded_exits(lowering: &mut Lowering, cursor: Cursor) -> (BTreeSet<Value>, Vec<Limit>) {
    let draft = &mut lowering.draft;
    let (iteration, one) = (draft.iteration(), draft.size(1));
    let furthest = HashMap::from([(cursor.top, draft.stepped(cursor.start, one, iteration))]);
    let (mut exits, mut limits) = (BTreeSet::new(), Vec::new());
    for &exit in &lowering.findings.exits {
        let found = draft.conjuncts(exit, true).into_iter().find_map(|(part, truth)| {
            let at_start =
                draft.substitute(&[part], &HashMap::from([(cursor.top, cursor.start)]))[0];
            let bounded = draft.substitute(&[part], &furthest)[0];
            (bounded != part && draft.is_invariant(at_start))
                .then(|| draft.limits_for(bounded, !truth))?
        });
        exits.extend(found.is_some().then_some(exit));
        limits.extend(found.into_iter().flatten());
    }
    (exits, limits)
}

/// The arrays that appends and scatters write. Forgets the reads that became part of an update.
pub fn written(lowering: &mut Lowering, kernel: &Kernel) -> BTreeSet<Array> {
    let draft = &lowering.draft;
    let written = BTreeSet::from_iter(lowering.findings.placed.iter().map(|write| write.array));
    let gathered = BTreeSet::from_iter(
        draft.beneath(kernel.roots(), |_| false).into_iter().filter_map(|value| {
            if let Op::Gather(table, _) | Op::Bit(Bitmap::Table(table), _) = draft.graph[value].op {
                Some(draft.tables[table.0])
            } else {
                None
            }
        }),
    );
    let follows = !lowering.findings.followers.is_empty();
    lowering
        .findings
        .gathers
        .retain(|(array, _)| follows || gathered.contains(array) || !written.contains(array));
    written
}
