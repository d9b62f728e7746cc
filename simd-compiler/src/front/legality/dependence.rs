//! Whether iterations that run side by side may touch one element, where one of them writes it.

use std::collections::BTreeSet;

use super::arguments::Reach;
use super::forward::LEAST_DISTANCE;
use crate::front::Type;
use crate::front::draft::{
    Address, AddressId, Affine, Array, Draft, End, Host, HostId, Polynomial, Step, intern,
};
use crate::front::lower::{Access, Lowering};
use crate::front::refusal::{Reason, Refusable, Refusal, refusal};
use crate::front::tree::{Expr, Kind};
use crate::front::unknown;
use crate::ir::{Binary, Compare, Op, Value};

/// A dependence at a constant distance below this would leave too few lanes to be of use.
const LEAST_WINDOW: u64 = 4;

/// Two accesses with one step, whose distance bounds the lanes of a step at run time.
#[derive(Clone, Copy, PartialEq)]
pub struct Distance {
    /// From the store to the other access.
    pub elements: Value,
    /// That or its negation, whichever the distance the other way has too.
    pub either_way: Value,
    pub step: Value,
    pub other: Other,
}

/// What the access beside a store is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Other {
    LoadBefore,
    LoadAfter,
    Store,
}

/// What must be checked at run time.
#[derive(Clone, Default)]
pub struct Hazards {
    pub written: BTreeSet<Array>,
    pub distances: Vec<Distance>,
    /// Pairs that must have no element in common.
    pub apart: Vec<[Reach; 2]>,
    /// Whether one of those pairs is seen to meet within a few iterations.
    pub always_fails: bool,
}

/// The stores, and the loads whose value in memory the kernel uses, in program order.
pub fn accesses<'t, 'a>(
    lowering: &Lowering<'t, 'a>,
    loaded: &BTreeSet<AddressId>,
) -> Vec<Access<'t, 'a>> {
    let is_live = |access: &Access| access.is_store || loaded.contains(&access.address);
    lowering.findings.accesses.iter().copied().filter(is_live).collect()
}

/// Whether a store moves past another access to its slice: one that stays in place, or that comes
/// the other way. They meet once at most, so kernels can run on both sides of that.
pub fn may_cross(lowering: &Lowering) -> bool {
    let (draft, findings) = (&lowering.draft, &lowering.findings);
    let step = |access: &Access| {
        let Address { array, position } = &draft.addresses[access.address.0];
        Some((*array, position.step.as_constant().filter(|_| position.inner.is_empty())?.signum()))
    };
    let cell = |id: &HostId| match draft.hosts[id.0].step {
        Step::Cell(array, _) => Some((Array::Host(array), 0)),
        _ => None,
    };
    let all =
        findings.accesses.iter().filter_map(step).chain(findings.cells.iter().filter_map(cell));
    let all = BTreeSet::from_iter(all);
    let mut stores = findings.accesses.iter().filter(|access| access.is_store).filter_map(step);
    stores.any(|(array, sign)| {
        sign != 0 && (all.contains(&(array, 0)) || all.contains(&(array, -sign)))
    })
}

/// What a nest of several axes must check beside its [`crate::front::nest::Dependences`].
pub fn beside_streams(lowering: &mut Lowering, accesses: &[Access]) -> Refusable<Hazards> {
    let stores = accesses.iter().filter(|access| access.is_store);
    let written = stores.map(|store| lowering.draft.addresses[store.address.0].array).collect();
    let mut hazards = Hazards { written, ..Hazards::default() };
    hazards.cells(lowering, accesses);
    hazards.check_unchanged(lowering)?;
    Ok(hazards)
}

/// What a loop whose iterations get the lanes must check. Appends and scatters write the `placed` arrays.
pub fn analyse(
    lowering: &mut Lowering,
    accesses: &[Access],
    placed: BTreeSet<Array>,
) -> Refusable<Hazards> {
    let mut hazards = Hazards { written: placed, ..Hazards::default() };
    for (position, store) in accesses.iter().enumerate().filter(|(_, access)| access.is_store) {
        let address = lowering.draft.addresses[store.address.0].clone();
        hazards.written.insert(address.array);
        let (step, zero) =
            (lowering.draft.evaluate(&address.position.step), lowering.draft.size(0));
        let moves = lowering.draft.graph.compare(Compare::Ne, step, zero);
        lowering.guard(moves);
        for (other_position, other) in accesses.iter().enumerate() {
            let kind = match (other.is_store, other_position < position) {
                (true, true) => continue,
                (true, false) => Other::Store,
                (false, true) if !(store.is_repeated && other.is_repeated) => Other::LoadBefore,
                (false, _) => Other::LoadAfter,
            };
            hazards.pair(lowering, store, other, kind)?;
        }
    }
    hazards.cells(lowering, accesses);
    hazards.check_unchanged(lowering)?;
    Ok(hazards)
}

impl Hazards {
    fn pair(
        &mut self,
        lowering: &mut Lowering,
        store: &Access,
        other: &Access,
        kind: Other,
    ) -> Refusable<()> {
        let draft = &mut lowering.draft;
        let [Address { array, position: ours }, Address { array: other_array, position: theirs }] =
            [store, other].map(|access| draft.addresses[access.address.0].clone());
        if array != other_array || ours == theirs {
            return Ok(());
        }
        if ours.step != theirs.step || !theirs.inner.is_empty() {
            self.always_fails |= ours.step == theirs.step && slides_past(draft, &ours, &theirs);
            intern(&mut self.apart, [Reach::of(draft, &ours, 0), Reach::of(draft, &theirs, 0)]);
            return Ok(());
        }
        let gap = theirs.first.plus(&ours.first, -1);
        if let (Some(gap), Some(step)) = (gap.as_constant(), ours.step.as_constant())
            && step != 0
        {
            // The other access touches now what the store touches this many iterations later.
            let (gap, step) = (i128::from(gap), i128::from(step));
            let ahead = gap / step;
            // Of two stores to consecutive elements, the kernel makes the one that is ahead first.
            let is_in_order = if kind == Other::Store { step.abs() == 1 } else { ahead > 0 };
            if gap % step != 0 || is_in_order {
                return Ok(());
            }
            if ahead.unsigned_abs() < LEAST_WINDOW.into() {
                return Err(conflict(store, other, ahead.unsigned_abs()));
            }
        }
        let elements = draft.evaluate(&gap);
        let distance = Distance {
            elements,
            either_way: elements.min(draft.evaluate(&ours.first.plus(&theirs.first, -1))),
            step: draft.evaluate(&ours.step),
            other: kind,
        };
        intern(&mut self.distances, distance);
        Ok(())
    }

    /// A lane at an invariant position is kept in a register, so nothing else may write it, nor
    /// touch it if it is written itself.
    fn cells(&mut self, lowering: &mut Lowering, accesses: &[Access]) {
        let (draft, findings) = (&mut lowering.draft, &lowering.findings);
        let mut others: Vec<(Address, bool)> = accesses
            .iter()
            .map(|access| (draft.addresses[access.address.0].clone(), access.is_store))
            .collect();
        for cell in &findings.cells {
            let Step::Cell(array, index) = draft.hosts[cell.0].step else { continue };
            let (array, is_written) = (Array::Host(array), findings.writes.contains_key(cell));
            let position = draft.affine(index).map_or_else(Affine::default, |found| found.0);
            for (other, _) in others
                .iter()
                .filter(|(other, is_store)| other.array == array && (is_written || *is_store))
            {
                let is_fixed_gap =
                    other.position.first.plus(&position.first, -1).as_constant().is_some();
                if !(other.position.is_invariant() && is_fixed_gap) {
                    intern(
                        &mut self.apart,
                        [Reach::of(draft, &position, 0), Reach::of(draft, &other.position, 0)],
                    );
                }
            }
            self.written.extend(is_written.then_some(array));
            others.push((Address { array, position }, is_written));
        }
    }

    fn check_unchanged(&self, lowering: &Lowering) -> Refusable<()> {
        let (draft, findings) = (&lowering.draft, &lowering.findings);
        if let Some((_, gather)) =
            findings.gathers.iter().find(|(array, _)| self.written.contains(array))
        {
            return Err(refusal(gather, Reason::GatherOfWritten(unknown::quoted(gather))));
        }
        let hosts = self
            .written
            .iter()
            .filter_map(|array| if let Array::Host(id) = array { Some(*id) } else { None });
        let changed: BTreeSet<_> = hosts
            .chain(findings.writes.keys().copied())
            .flat_map(|id| draft.ancestry(id))
            .collect();
        let is_changed = |array: &Array| {
            self.written.contains(array) || matches!(array, Array::Host(id) if changed.contains(id))
        };
        // What `*` makes of a slice that the loop shortens is the part that it was at the time.
        let is_part = |array: &Array, alias: &Expr| {
            let is_cut = |host: &Host| matches!(host.step, Step::Dropped(id, End::Back) if *array == Array::Host(id));
            matches!(alias.kind, Kind::Deref(_))
                && !self.written.contains(array)
                && draft.hosts.iter().any(is_cut)
        };
        if let Some((_, alias)) = findings
            .aliases
            .iter()
            .find(|(array, alias)| is_changed(array) && !is_part(array, alias))
        {
            let text = unknown::quoted(alias);
            let reason = match lowering.function.types[alias.ty] {
                Type::Sequence(..) => Reason::MayCopySequence(text),
                _ => Reason::MayCopyValue(text),
            };
            return Err(refusal(alias, reason));
        }
        Ok(())
    }
}

/// Whether an inner loop begins or ends next to a store that moves with it.
fn slides_past(draft: &mut Draft, store: &Affine, load: &Affine) -> bool {
    let mut gaps = vec![load.first.plus(&store.first, -1)];
    for (id, stride) in &load.inner {
        // The slices of a `zip` are taken to be equally long.
        let counts = match draft.graph[draft.trips[id]].op {
            Op::Binary(Binary::Min, a, b) => vec![a, b],
            _ => vec![draft.trips[id]],
        };
        let spans = counts.into_iter().filter_map(|count| draft.polynomial(count));
        let spans = Vec::from_iter(spans.map(|count| stride.times(&count).plus(stride, -1)));
        gaps.extend(Vec::from_iter(
            gaps.iter().flat_map(|gap| spans.iter().map(|span| gap.plus(span, 1))),
        ));
    }
    gaps.iter().filter_map(Polynomial::as_constant).any(|gap| gap.unsigned_abs() < LEAST_DISTANCE)
}

fn conflict(store: &Access, other: &Access, distance: u128) -> Refusal {
    let (ours, theirs) = (unknown::quoted(store.expr), unknown::quoted(other.expr));
    if other.is_store {
        return refusal(other.expr, Reason::WritesCollide(ours, theirs));
    }
    refusal(other.expr, Reason::ReadsEarlierWrite(theirs, distance))
}
