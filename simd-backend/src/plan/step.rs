//! One stage: the order of work in its step, its exit, and which of its lanes count.

use std::ops::Range;

use super::accumulators::Slots;
use super::builder::BODY;
use super::inner::{OpenLoop, Rounds};
use super::linear::Deferred;
use super::picks::Winners;
use super::shape::StageShape;
use super::{Idiom, Planner};
use crate::ir::{Compare, FastMap, LoopId, StreamId, Ty, Value};
use crate::vector::{Inst, Lanes, Reg, RegTy, Stage, StageKind, Stmt};

/// What is known within one step.
pub(super) struct Step {
    pub shape: StageShape,
    /// The register of each value, at a width and for a part.
    pub lowered: FastMap<(Value, u32, u32), Reg>,
    /// The fields of each record, by its offset and its part.
    pub records: FastMap<(StreamId, i64, u32), Vec<Reg>>,
    /// Likewise, each row once it is transposed.
    pub rows: FastMap<(StreamId, i64, u32), Vec<Reg>>,
    pub loops: FastMap<LoopId, Rounds>,
    /// The inner loops that are being lowered, outermost first.
    pub open_loops: Vec<OpenLoop>,
    /// The accumulators of each set.
    pub slots: Vec<Slots>,
    /// For each pick, the contests that unrolling added.
    pub rivals: Vec<Vec<Winners>>,
    /// Each [`Op::Previous`](crate::ir::Op::Previous) whose value has yet to be saved.
    pub unsaved: Vec<Value>,
    /// The parts of each scan.
    pub scans: FastMap<Value, Vec<Reg>>,
    /// The scans whose totals wait for the end of the stage.
    pub deferred: Vec<Deferred>,
    /// The assignments that end the step.
    pub updates: Vec<(Reg, Reg)>,
    /// Whether the values being lowered have several elements in each iteration.
    pub is_within_block: bool,
    /// In a predicated step with an exit, the lanes before it, at the narrowest width.
    before_exit: Option<Reg>,
}

impl Step {
    pub fn new(shape: StageShape) -> Self {
        Self {
            shape,
            lowered: FastMap::default(),
            records: FastMap::default(),
            rows: FastMap::default(),
            loops: FastMap::default(),
            open_loops: Vec::new(),
            slots: Vec::new(),
            rivals: Vec::new(),
            unsaved: Vec::new(),
            scans: FastMap::default(),
            deferred: Vec::new(),
            updates: Vec::new(),
            is_within_block: false,
            before_exit: None,
        }
    }

    /// For the code before and after the stages, which sees single vectors.
    pub fn outside(lanes: u32) -> Self {
        Self::new(StageShape::plain(lanes, StageKind::Whole))
    }
}

impl Planner<'_> {
    pub(super) fn stage(&mut self, shape: StageShape) -> Stage {
        self.step = Step::new(shape);
        self.code.open();
        self.broadcast_primed_totals();
        self.code.open();
        self.body();
        let body = self.code.close();

        self.step.updates.clear();
        self.code.open_epilogue();
        self.merge_accumulators();
        self.collapse_scans();
        self.merge_rivals();
        self.assign_updates();
        let leave = self.code.close();
        Stage { step: Lanes(shape.lanes), kind: shape.kind, enter: self.code.close(), body, leave }
    }

    /// Every load comes before every store, and every effect after the test of the exit.
    fn body(&mut self) {
        self.leave_if_primed();
        self.lower_milestones(None);
        self.choose_deferred_scans();
        let stop = self.kernel.exit.and_then(|exit| self.test_exit(exit));
        let mut effects = self.stores();
        effects.extend(self.appends());
        effects.extend(self.scatters());
        effects.extend(self.bit_stores());
        effects.extend(self.reductions());
        self.save_finals();
        self.picks();
        self.advance_counters();
        self.save_previous_values();
        effects.into_iter().for_each(|effect| self.code.push(effect));
        self.assign_updates();
        stop.into_iter().for_each(|stop| self.code.push(stop));
    }

    fn assign_updates(&mut self) {
        self.code.assign(std::mem::take(&mut self.step.updates));
    }

    pub(super) fn lower_milestones(&mut self, scope: Option<LoopId>) {
        for &value in self.facts.milestones.get(&scope).into_iter().flatten() {
            self.all_parts(value);
        }
    }

    /// Leaves before any effect. A predicated step instead has the effects of the lanes before
    /// the exit, and ends with the statement that this returns.
    fn test_exit(&mut self, exit: Value) -> Option<Stmt> {
        self.idioms.insert(Idiom::EarlyExit);
        let has_effects = self.kernel.has_effects();
        let is_predicated = self.step.shape.kind == StageKind::Predicated;
        let finishes_step = has_effects && is_predicated;
        let bits = match self.facts.mask_bits(exit) {
            Some(bits) if !finishes_step => bits,
            _ => self.narrowest_bits(),
        };
        let mut masks = Vec::new();
        for part in self.parts(bits) {
            let (mask, present) = (self.mask(exit, bits, part), self.present(bits, part));
            masks.push(self.code.and(mask, present));
        }
        if finishes_step {
            self.step.before_exit = Some(self.code.emit(Inst::Before(masks[0]), RegTy::Mask(bits)));
            return Some(Stmt::Leave { masks, exact: true });
        }
        let exact = !has_effects && (is_predicated || !self.machine.is_scalable());
        self.code.push(Stmt::Leave { masks, exact });
        None
    }

    /// The width of the lanes of which a single vector is one register.
    pub(super) fn narrowest_bits(&self) -> u32 {
        self.machine.lanes(1) / self.lanes
    }

    /// The parts of a value of this width.
    pub(super) fn parts(&self, bits: u32) -> Range<u32> {
        0..self.step.shape.lanes.div_ceil(self.machine.lanes(bits))
    }

    /// How far into the step a part begins.
    pub(super) fn first_lane(&self, bits: u32, part: u32) -> Lanes {
        Lanes(part * self.machine.lanes(bits))
    }

    /// Whether the step is too short to fill a register of this width.
    pub(super) fn is_partial(&self, bits: u32) -> bool {
        self.step.shape.lanes < self.machine.lanes(bits)
    }

    /// The lanes that the step fills, unless it fills all. A narrowed mask may set the others.
    pub(super) fn leading(&mut self, bits: u32) -> Option<Reg> {
        self.is_partial(bits).then(|| {
            let ty = Ty::integer(false, bits);
            let numbers = self.code.vector(Inst::LaneNumbers(Lanes(0)), ty);
            let count = self.code.vector(Inst::LaneCount(Lanes(self.step.shape.lanes)), ty);
            self.code.compare(Compare::Lt, numbers, count)
        })
    }

    /// The lanes of a part that hold an iteration, unless all do.
    pub(super) fn present(&mut self, bits: u32, part: u32) -> Option<Reg> {
        let leading = self.leading(bits);
        let is_predicated = self.step.shape.kind == StageKind::Predicated;
        let active = is_predicated.then(|| self.active(bits, part));
        self.code.both(leading, active)
    }

    /// The lanes whose effects happen, perhaps in another step too, unless all do.
    pub(super) fn effective(&mut self, bits: u32, part: u32) -> Option<Reg> {
        let present = self.present(bits, part);
        let before_exit = self.step.before_exit.map(|mask| self.resize_all(&[mask], bits, part));
        self.code.both(present, before_exit)
    }

    /// The lanes whose effects happen in no other step, unless all do.
    pub(super) fn fresh(&mut self, bits: u32, part: u32) -> Option<Reg> {
        let effective = self.effective(bits, part);
        let repeats =
            matches!(self.step.shape.kind, StageKind::Overlapping | StageKind::Aligning(_));
        let active = repeats.then(|| self.active(bits, part));
        self.code.both(effective, active)
    }

    fn active(&mut self, bits: u32, part: u32) -> Reg {
        let active = Inst::Active(self.first_lane(bits, part));
        self.code.emit_within(BODY, active, RegTy::Mask(bits))
    }
}
