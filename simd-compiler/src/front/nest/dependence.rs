//! Which points of a nest with several axes touch one element, where one of them writes it.
//!
//! Two accesses with the same strides meet at one distance, which their positions show, provided
//! that no two points share a position. That is checked at run time, as is that any other two
//! accesses never meet.

use super::{Axis, AxisId, Schedule};
use crate::front::draft::{Affine, Draft, Polynomial, intern};
use crate::front::legality::Reach;
use crate::front::lower::Access;
use crate::ir::{Binary, Value};

/// A longer distance is taken for two parts of an array that do not overlap.
const MAX_DISTANCE: u64 = 1 << 10;

/// Each is checked before the nest runs, and their number is the square of that of the accesses.
const MAX_INTERLEAVINGS: usize = 256;

#[derive(Clone, Default)]
pub struct Dependences {
    distances: Vec<Distance>,
    /// The axes along which some store stays in place.
    stationary: Vec<AxisId>,
    /// Grids of a count and a stride for each dimension, in which no two points may share a position.
    pub grids: Vec<Vec<[Value; 2]>>,
    pub interleavings: Vec<Interleaving>,
}

/// An access touches what a store touches this many points later, along each axis.
#[derive(Clone, PartialEq)]
struct Distance {
    along: Vec<i64>,
    is_load: bool,
}

/// Two accesses that must never meet: they lie apart, or in different parts of each period.
#[derive(Clone, PartialEq)]
pub struct Interleaving {
    pub whole: [Reach; 2],
    /// A stride that both have, and the accesses without the axis that has it.
    pub periodic: Option<(Value, [Reach; 2])>,
}

impl Dependences {
    /// Gives `None` unless the body stands for the user's loops. Where those were `fused` to make
    /// it, that takes points that are independent. Nor may there be too much to check.
    pub fn of(
        draft: &mut Draft,
        axes: &[Axis],
        accesses: &[Access],
        is_fused: bool,
    ) -> Option<Self> {
        let mut found = Self::default();
        // For each set of strides, the longest distances along its axes and then in elements.
        let mut margins: Vec<(Vec<Polynomial>, Vec<u64>)> = Vec::new();
        let strides =
            |position: &Affine| Vec::from_iter(axes.iter().map(|axis| axis.stride(position)));
        for store in accesses.iter().filter(|access| access.is_store) {
            let ours = draft.addresses[store.address.0].clone();
            let own = strides(&ours.position);
            // Two axes with one stride share positions, so the check of the grid would always fail.
            if (1..own.len()).any(|axis| !own[axis].is_zero() && own[..axis].contains(&own[axis])) {
                return None;
            }
            for axis in (0..axes.len()).filter(|&axis| own[axis].is_zero()) {
                intern(&mut found.stationary, AxisId(axis));
            }
            let mut margin = vec![0; axes.len() + 1];
            for other in accesses {
                let theirs = draft.addresses[other.address.0].clone();
                if theirs.array != ours.array || theirs == ours {
                    continue;
                }
                let [a, b] = [&ours.position, &theirs.position];
                let moves_alike = a.step == b.step && a.inner == b.inner;
                let Some(mut along) =
                    moves_alike.then(|| decompose(b.first.plus(&a.first, -1), &own)).flatten()
                else {
                    intern(
                        &mut found.interleavings,
                        Interleaving::of(draft, axes, [a.min(b), a.max(b)]),
                    );
                    if found.interleavings.len() > MAX_INTERLEAVINGS {
                        return None;
                    }
                    continue;
                };
                margin
                    .iter_mut()
                    .zip(&along)
                    .for_each(|(most, d)| *most = d.unsigned_abs().max(*most));
                if along.pop() == Some(0) {
                    intern(&mut found.distances, Distance { along, is_load: !other.is_store });
                }
            }
            intern(&mut margins, (own, margin));
        }
        for (strides, margin) in margins {
            let grid = grid(draft, axes, &strides, &margin);
            intern(&mut found.grids, grid);
        }
        (!is_fused || found.distances.is_empty()).then_some(found)
    }

    /// Whether a schedule keeps the order of every two points that depend on each other. All
    /// schedules keep the order of the axes that get no lanes.
    pub fn permit(&self, schedule: &Schedule) -> bool {
        let is_kept = |Distance { along, is_load }: &Distance| {
            let direction = |axes: &[AxisId]| {
                axes.iter().map(|axis| along[axis.0].signum()).find(|&sign| sign != 0)
            };
            let original = along.iter().map(|d| d.signum()).find(|&sign| sign != 0);
            match (direction(&schedule.lanes), direction(&schedule.around)) {
                (None, _) => true,
                _ if !self.stationary.is_empty() || schedule.lanes.len() > 1 => false,
                // A step's loads go before its stores.
                (Some(sign), None) => *is_load && sign > 0,
                (_, sign) => sign == original,
            }
        };
        !schedule.lanes.iter().any(|axis| self.stationary.contains(axis))
            && self.distances.iter().all(is_kept)
    }

    /// Whether the points may run in any order.
    pub(super) fn are_none(&self) -> bool {
        self.distances.is_empty() && self.stationary.is_empty()
    }

    pub(super) fn distances(&self) -> impl Iterator<Item = &[i64]> {
        self.distances.iter().map(|distance| &distance.along[..])
    }
}

/// A gap as a multiple of each stride, and then the elements that are left. Any such sum is sound,
/// and the shortest is likeliest to pass the check of its grid.
fn decompose(mut gap: Polynomial, strides: &[Polynomial]) -> Option<Vec<i64>> {
    let mut order: Vec<usize> =
        (0..strides.len()).filter(|&axis| !strides[axis].is_zero()).collect();
    let size = |stride: &Polynomial| {
        stride.leading().map(|(atoms, factor)| (atoms.len(), factor.unsigned_abs()))
    };
    order.sort_by_key(|&axis| std::cmp::Reverse(size(&strides[axis])));
    let mut along = vec![0; strides.len()];
    for &axis in &order {
        let (atoms, factor) = strides[axis].leading()?;
        let (amount, factor) = (i128::from(gap.coefficient(atoms)), i128::from(factor));
        // The next row's previous element is one row on, not most of a row.
        let half = if Some(&axis) == order.last() { 0 } else { factor.abs() / 2 * amount.signum() };
        along[axis] = i64::try_from((amount + half) / factor).ok()?;
        gap = gap.plus(&strides[axis], along[axis].wrapping_neg());
    }
    along.push(gap.as_constant()?);
    along.iter().all(|distance| distance.unsigned_abs() <= MAX_DISTANCE).then_some(along)
}

/// The points of a store, and those of the accesses within a margin of it.
fn grid(
    draft: &mut Draft,
    axes: &[Axis],
    strides: &[Polynomial],
    margin: &[u64],
) -> Vec<[Value; 2]> {
    let mut grid = vec![[draft.size(margin[axes.len()] + 1), draft.size(1)]];
    for ((axis, stride), &margin) in axes.iter().zip(strides).zip(margin) {
        if !stride.is_zero() {
            let margin = draft.size(margin);
            grid.push([
                draft.graph.binary(Binary::Add, axis.count, margin),
                draft.evaluate(stride),
            ]);
        }
    }
    grid
}

impl Interleaving {
    fn of(draft: &mut Draft, axes: &[Axis], pair: [&Affine; 2]) -> Self {
        let shared = axes.iter().filter(|axis| axis.stride(pair[0]) == axis.stride(pair[1]));
        let widest = shared.max_by_key(|axis| {
            axis.stride(pair[0])
                .leading()
                .map(|(atoms, factor)| (atoms.len(), factor.unsigned_abs()))
        });
        let periodic = widest.filter(|axis| !axis.stride(pair[0]).is_zero()).map(|axis| {
            let within = pair.map(|position| Reach::of(draft, &axis.removed_from(position), 0));
            (draft.evaluate(&axis.stride(pair[0])), within)
        });
        Self { whole: pair.map(|position| Reach::of(draft, position, 0)), periodic }
    }
}
