//! Loops, and the ways out of them.

use super::Selector;
use super::builder::{lanes, whole};
use crate::emit::scalable::machine::{Condition, Label, MAIN_HEAT, Op, Operand, Size, Var, View};
use crate::ir::{LoopId, ParamId};
use crate::vector::{Lanes, Reg, Stage, StageKind, Stmt, unordered_from};

/// The stage that is being lowered.
pub struct Running {
    pub step: Lanes,
    /// Whether the steps must keep the number of iterations done up to date.
    reads_done: bool,
    /// Where a step goes to end the stage without being counted.
    end: Label,
    /// Where each exact exit goes, and its masks.
    exact_exits: Vec<(Label, Vec<Reg>)>,
}

impl<'a> Selector<'a> {
    pub(super) fn function(&mut self) {
        let program = self.program;
        self.place_cursors(true);
        self.start_appends();
        self.block(&program.setup);
        for (index, stage) in program.stages.iter().enumerate() {
            self.lower_stage(stage, index == 0);
        }
        self.place_cursors(false);
        self.block(&program.finish);

        let mut results = vec![whole(self.done)];
        for &(reg, _) in &program.results {
            let low_bits = Operand::Reg(self.var(reg), View::Scalar(Size::D));
            let word = self.asm.scalar(Op::Fmov, vec![low_bits]);
            // Equal results still need an output each.
            results.push(whole(self.asm.snapshot(word)));
        }
        if !self.detours.is_empty() {
            let end = self.asm.label();
            self.asm.jump(end);
            self.asm.code.insts.append(&mut self.detours);
            self.asm.place(end);
        }
        self.asm.push(Op::Exit, results);
    }

    /// The number of iterations before this step.
    pub(super) fn read_done(&mut self) -> Var {
        if let Some(stage) = &mut self.stage {
            stage.reads_done = true;
        }
        self.done
    }

    fn branch_if(&mut self, a: Var, condition: Condition, b: Operand, to: Label) {
        self.asm.push(Op::Cmp, vec![whole(a), b]);
        self.asm.branch(condition, to);
    }

    /// `a - b`, after a branch that is taken if that is negative.
    fn difference_or(&mut self, a: Var, b: Var, negative: Label) -> Var {
        let difference = self.asm.scalar(Op::Subs, vec![whole(a), whole(b)]);
        self.asm.branch(Condition::Lo, negative);
        difference
    }

    /// Subtracts from `counter` and goes to `top` if the condition then holds.
    pub(super) fn count_down(
        &mut self,
        counter: Var,
        by: Operand,
        condition: Condition,
        top: Label,
    ) {
        self.asm.update(Op::Subs, vec![whole(counter), whole(counter), by], None);
        self.asm.branch(condition, top);
    }

    fn lower_stage(&mut self, stage: &'a Stage, is_first: bool) {
        let [top, end, counted, skip] = [(); 4].map(|()| self.asm.label());
        let (count, done) = (self.count, self.done);
        let step = self.asm.scaled(stage.step.0.into());
        if let Some(window) = self.program.window {
            let lanes = match stage.kind {
                StageKind::Predicated => self.lesser(step, count),
                _ => step,
            };
            self.branch_if(self.param(window), Condition::Lo, whole(lanes), skip);
        }
        // The last position at which a whole step starts, and how far off that is.
        let bounds = match stage.kind {
            StageKind::Whole => {
                let last = self.difference_or(count, step, skip);
                let distance = if is_first { last } else { self.difference_or(last, done, skip) };
                Some((last, self.asm.variable(distance)))
            }
            StageKind::Predicated => {
                self.branch_if(done, Condition::Hs, whole(count), skip);
                None
            }
            StageKind::Overlapping | StageKind::Aligning(_) => {
                unreachable!("a scalable target has predicates instead")
            }
        };
        self.place_cursors(is_first);
        self.block(&stage.enter);

        self.asm.heat = if is_first { MAIN_HEAT } else { 1 };
        self.asm.place(top);
        self.stage =
            Some(Running { step: stage.step, reads_done: false, end, exact_exits: vec![] });
        if self.has_sve2() {
            self.interleaved_from = unordered_from(self.program, &self.roles, stage).map(Size::of);
        }
        self.block(&stage.body);
        self.interleaved_from = None;
        self.advance_cursors(stage.step);
        let Running { reads_done, exact_exits, .. } = self.stage.take().expect("it was just set");
        let countdown = bounds.filter(|_| !reads_done);
        if let Some((_, distance)) = countdown {
            self.count_down(distance, whole(step), Condition::Hs, top);
        } else {
            self.asm.update(Op::Add, vec![whole(done), whole(done), whole(step)], None);
            match bounds {
                Some((last, _)) => self.branch_if(done, Condition::Ls, whole(last), top),
                None => self.branch_if(done, Condition::Lo, whole(count), top),
            }
        }

        self.asm.heat = 0;
        if stage.kind == StageKind::Predicated {
            self.asm.assign(done, count);
        }
        self.asm.place(end);
        self.recover_done(countdown);
        self.asm.place(counted);
        let main_path = self.asm.code.insts.len();
        for (label, masks) in exact_exits {
            self.asm.place(label);
            self.recover_done(countdown);
            self.stop_at_first(&masks, counted);
        }
        self.detours.extend(self.asm.code.insts.drain(main_path..));
        self.block(&stage.leave);
        self.asm.place(skip);
    }

    fn lesser(&mut self, a: Var, b: Var) -> Var {
        self.asm.push(Op::Cmp, vec![whole(a), whole(b)]);
        self.asm.scalar(Op::Csel, vec![whole(a), whole(b), Operand::If(Condition::Lo)])
    }

    fn recover_done(&mut self, countdown: Option<(Var, Var)>) {
        if let Some((last, distance)) = countdown {
            self.asm.update(Op::Sub, vec![whole(self.done), whole(last), whole(distance)], None);
        }
    }

    /// Counts the lanes before the first set one, and leaves nothing for later stages.
    fn stop_at_first(&mut self, masks: &[Reg], then: Label) {
        let (count, done, found) = (self.count, self.done, self.asm.label());
        for (index, &mask) in masks.iter().enumerate() {
            let before = self.asm.logic(Op::Brkb, self.size(mask), &[self.var(mask)]);
            self.asm.update(
                Op::Incp,
                vec![whole(done), lanes(before, self.size(mask))],
                Some(done),
            );
            if index + 1 < masks.len() {
                self.test(&[mask]);
                self.asm.branch(Condition::Any, found);
            }
        }
        self.asm.place(found);
        self.asm.push(Op::Cmp, vec![whole(done), whole(count)]);
        let lesser = vec![whole(done), whole(done), whole(count), Operand::If(Condition::Lo)];
        self.asm.update(Op::Csel, lesser, None);
        self.asm.assign(count, done);
        self.asm.jump(then);
    }

    /// Sets the flags by whether any lane of the masks is set.
    fn test(&mut self, masks: &[Reg]) {
        let mut masks: Vec<Var> = masks.iter().map(|&mask| self.var(mask)).collect();
        while masks.len() > 2 {
            let union = |pair: &[Var]| match pair {
                [alone] => *alone,
                _ => self.asm.logic(Op::Orr, Size::B, pair),
            };
            masks = masks.chunks(2).map(union).collect();
        }
        if let [mask] = masks[..] {
            let all = self.asm.all(Size::B);
            self.asm.push(Op::Ptest, vec![whole(all), lanes(mask, Size::B)]);
        } else {
            self.asm.logic(Op::Orrs, Size::B, &masks);
        }
    }

    pub(super) fn leave(&mut self, masks: &[Reg], exact: bool) {
        self.test(masks);
        let stage = self.stage.as_mut().expect("only the body of a stage leaves it");
        let mut to = stage.end;
        if exact {
            to = self.asm.label();
            stage.exact_exits.push((to, masks.to_vec()));
        }
        self.asm.branch(Condition::Any, to);
    }

    pub(super) fn break_if_none(&mut self, masks: &[Reg]) {
        self.test(masks);
        self.asm.branch(Condition::None, *self.breaks.last().expect("only inner loops break"));
    }

    pub(super) fn inner_loop(
        &mut self,
        id: LoopId,
        trips: Option<ParamId>,
        rare: bool,
        body: &'a [Stmt],
    ) {
        let [top, end] = [(); 2].map(|()| self.asm.label());
        let rounds = trips.map(|trips| {
            self.branch_if(self.param(trips), Condition::Eq, Operand::Integer(0), end);
            self.asm.variable(self.param(trips))
        });
        let outer_cursors = self.cursors.clone();
        let mut moves = Vec::new();
        for (index, stream) in self.program.signature.streams.iter().enumerate() {
            for &(_, stride) in stream.inner_strides.iter().filter(|(mover, _)| *mover == id) {
                self.cursors[index] = self.asm.variable(self.cursors[index]);
                let bytes = self.asm.times(self.param(stride), stream.element.bytes().into());
                moves.push((index, bytes));
            }
        }

        let (heat, was_cold) = (self.asm.heat, self.asm.is_cold);
        self.asm.heat += u32::from(!rare);
        self.asm.place(top);
        self.breaks.push(end);
        let (rest, detour) = if rare { self.set_aside(body) } else { (body, None) };
        self.block(rest);
        self.breaks.pop();
        for (index, bytes) in moves {
            self.advance(self.cursors[index], bytes);
        }
        if let Some(rounds) = rounds {
            self.count_down(rounds, Operand::Integer(1), Condition::Ne, top);
        }
        if rounds.is_none() || detour.is_some() {
            self.asm.jump(if rounds.is_none() { top } else { end });
        }
        if let Some(start) = detour {
            self.detours.extend(self.asm.code.insts.drain(start..));
        }
        (self.asm.heat, self.asm.is_cold) = (heat, was_cold);
        self.asm.place(end);
        self.cursors = outer_cursors;
    }

    /// Lowers a rare loop up to its test, after which the usual case falls out of it. Returns the
    /// other statements, and the position from which the code is a detour.
    fn set_aside(&mut self, body: &'a [Stmt]) -> (&'a [Stmt], Option<usize>) {
        for (index, stmt) in body.iter().enumerate() {
            if let Stmt::BreakIfNone(masks) = stmt {
                self.block(&body[..index]);
                self.test(masks);
                let cold = self.asm.label();
                self.asm.branch(Condition::Any, cold);
                let start = self.asm.code.insts.len();
                (self.asm.heat, self.asm.is_cold) = (0, true);
                self.asm.place(cold);
                return (&body[index + 1..], Some(start));
            }
        }
        (body, None)
    }
}
