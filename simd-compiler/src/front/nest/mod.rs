//! A loop and the loops within it as axes, and the kernels that its schedules make of it.
//!
//! A nest's body says what happens at one point of its axes. It does not say in which order the
//! points run, nor which of them run side by side: a [`Schedule`] does.

mod dependence;
mod jam;
mod print;
mod roll;
mod schedule;

pub use dependence::{Dependences, Interleaving};
pub use roll::roll;
pub use schedule::{Calls, Schedule, TILE, Tiles};

use super::draft::{Affine, Array, Draft, HostId, Input, Polynomial};
use super::legality::{Context, Hazards, Induction, Reach};
use super::lower::{Findings, Outcome};
use crate::ir::{Kernel, LoopId, Op, Ty, Value};

/// An index into [`Nest::axes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AxisId(pub usize);

/// The loop that the user's code resumes. A nest runs some of its iterations, each of them whole.
pub const OUTERMOST: AxisId = AxisId(0);

#[derive(Clone, Copy)]
pub struct Axis {
    /// Its name among the draft's loops.
    pub id: LoopId,
    /// An invariant `u64` that is not 0. A loop whose count varies is no axis, but part of the body.
    pub count: Value,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The draft counts it in [`Op::Iteration`], and moves by [`Affine::step`].
    Outermost,
    InnerLoop,
    /// Like statements side by side.
    Statements,
}

#[derive(Clone)]
pub struct Nest<'t, 'a> {
    pub context: Context<'t, 'a>,
    pub findings: Findings<'t, 'a>,
    pub outcome: Outcome,
    /// In the user's order, outermost first.
    pub axes: Vec<Axis>,
    /// The effects at one point, in the draft's values and addresses. Reductions run over all axes.
    /// Only a nest of one axis has an exit or a pick.
    pub body: Kernel,
    pub dependences: Dependences,
    pub hazards: Hazards,
    /// Positions that must stay below these lengths, beside those that the body accesses.
    pub limits: Vec<(Reach, Value)>,
    /// Arrays that are known to hold whole records.
    pub dense: Vec<Array>,
    pub inductions: Vec<Induction>,
    /// The place of each reduction.
    pub totals: Vec<HostId>,
    /// The places of each pick's payloads.
    pub picked: Vec<Vec<HostId>>,
    /// Whether it takes some variable strides for 1, or for the length of a row.
    pub is_speculative: bool,
    /// See [`Plan::assumed`](super::legality::Plan::assumed).
    pub assumed: Vec<(super::tree::VariableId, i128)>,
}

impl Axis {
    /// The axes of a loop that holds these.
    pub fn all(draft: &mut Draft, inner: &[LoopId]) -> Vec<Self> {
        let count = draft.input(Input::Count, Ty::U64);
        let outermost = Self::new(draft, count, Origin::Outermost);
        let inner =
            inner.iter().map(|&id| Self { id, count: draft.trips[&id], origin: Origin::InnerLoop });
        std::iter::once(outermost).chain(inner).collect()
    }

    fn new(draft: &mut Draft, count: Value, origin: Origin) -> Self {
        // A run that was abandoned may have named more loops than the last.
        let unused = draft.trips.keys().map(|id| id.0 + 1).fold(draft.loops, usize::max);
        draft.loops = unused + 1;
        draft.trips.insert(LoopId(unused), count);
        Self { id: LoopId(unused), count, origin }
    }

    /// Its point's number in the body, as a `u32`.
    fn counter(self, draft: &mut Draft) -> Value {
        let op =
            if self.origin == Origin::Outermost { Op::Iteration } else { Op::LoopCounter(self.id) };
        draft.graph.add(op, Ty::U32)
    }

    /// A position at its first point.
    fn removed_from(self, position: &Affine) -> Affine {
        let mut rest = position.clone();
        match self.origin {
            Origin::Outermost => rest.step = Polynomial::default(),
            _ => drop(rest.inner.remove(&self.id)),
        }
        rest
    }

    /// How far a position moves from one point to the next along it, in elements.
    pub fn stride(self, position: &Affine) -> Polynomial {
        match self.origin {
            Origin::Outermost => position.step.clone(),
            _ => position.inner.get(&self.id).cloned().unwrap_or_default(),
        }
    }
}
