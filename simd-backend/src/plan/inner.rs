//! Inner loops. The lanes lie across the outer loop, and all parts run each round together.

use super::builder::{BODY, Depth, Rank};
use super::facts::DEFAULT_MASK_BITS;
use super::{Idiom, Planner};
use crate::ir::{Binary, Graph, InnerLoop, LoopId, Op, Ty, Value, eval};
use crate::vector::{Inst, Reg, RegTy, Stmt};

/// The variables of an inner loop.
pub(super) struct Rounds {
    counter: Reg,
    /// The parts of each carried value.
    carried: Vec<Vec<Reg>>,
}

/// A loop whose body is being lowered.
pub(super) struct OpenLoop {
    id: LoopId,
    /// The parts of the mask of lanes that still run it, if they can stop on their own.
    running: Option<Vec<Reg>>,
}

/// Whether a loop's first round is sure to be its last. The IR has no branches, so that is how it
/// sets aside the work for unusual inputs.
fn is_rare(graph: &Graph, inner: &InnerLoop) -> bool {
    let in_second_round = |value: Value| match graph[value].op {
        Op::LoopCarried(id, slot) if id == inner.id => graph.constant(inner.carried[slot].next),
        _ => graph.constant(value),
    };
    inner
        .proceed
        .is_some_and(|test| eval(graph, &graph[test].op, Ty::Bool, in_second_round) == Some(0))
}

impl Planner<'_> {
    /// The depth of the innermost loop whose body holds a value.
    pub(super) fn loop_depth(&self, value: Value) -> Option<Depth> {
        let id = self.facts.scopes.inner_loop(value)?;
        let position = self.step.open_loops.iter().position(|open| open.id == id);
        Some(BODY + 1 + position.expect("only its own loop uses a value"))
    }

    /// One part of a counter, a carried value or a result.
    pub(super) fn loop_value(&mut self, value: Value, part: u32) -> Reg {
        let (id, slot) = match self.graph[value].op {
            Op::LoopCounter(id) => return self.step.loops[&id].counter,
            Op::LoopCarried(id, slot) => (id, slot),
            Op::LoopResult(node, slot) => (self.inner_loop(node), slot),
            _ => unreachable!("{value} belongs to a loop"),
        };
        self.step.loops[&id].carried[slot][part as usize]
    }

    /// Lowers a loop, unless that is done, outside any open loop that it does not depend on.
    fn inner_loop(&mut self, node: Value) -> LoopId {
        let Op::Loop(inner) = &self.graph[node].op else { unreachable!("{node} is a loop") };
        if !self.step.loops.contains_key(&inner.id) {
            let depth = self.loop_depth(node).unwrap_or(BODY);
            let loops = self.step.open_loops.split_off(depth - BODY);
            let blocks = self.code.suspend(depth);
            let rank = std::mem::take::<Rank>(&mut self.code.rank);
            self.lower_loop(node, inner, depth);
            self.code.rank = rank;
            self.code.resume(blocks);
            self.step.open_loops.extend(loops);
        }
        inner.id
    }

    fn lower_loop(&mut self, node: Value, inner: &InnerLoop, depth: Depth) {
        let rare = is_rare(self.graph, inner);
        self.idioms.extend((!rare).then_some(Idiom::OuterLoop));
        let zero = self.code.constant(Ty::U32, 0);
        let counter = self.code.variable(depth, zero);
        let mut carried: Vec<Vec<Reg>> = Vec::new();
        for value in &inner.carried {
            let bits = self.carried_bits(value.start);
            self.narrowest = self.narrowest.min(bits);
            let variables = self.parts(bits).map(|part| {
                let start = self.any_value(value.start, bits, part);
                self.code.variable(depth, start)
            });
            carried.push(variables.collect());
        }
        let running = inner.proceed.map(|proceed| self.entering(self.own_bits(proceed), depth));
        let mut variables = carried.concat();
        variables.push(counter);
        variables.extend(running.iter().flatten());

        variables.iter().for_each(|&variable| self.code.changes_at(variable, depth + 1));
        self.step.loops.insert(inner.id, Rounds { counter, carried });
        self.step.open_loops.push(OpenLoop { id: inner.id, running });
        self.code.open();
        self.round(node, inner);
        let body = self.code.close();
        self.step.open_loops.pop();
        self.code.push(Stmt::Loop { id: inner.id, trips: inner.trips, rare, body });
        variables.iter().for_each(|&variable| self.code.changes_at(variable, depth));
    }

    fn carried_bits(&self, value: Value) -> u32 {
        match self.graph.ty(value) {
            Ty::Bool => DEFAULT_MASK_BITS,
            ty => ty.bits(),
        }
    }

    /// Variables for the lanes that enter a loop. The others hold anything, and might never stop.
    fn entering(&mut self, bits: u32, depth: Depth) -> Vec<Reg> {
        let outer = self.step.open_loops.iter().rev().find_map(|open| open.running.clone());
        let variables = self.parts(bits).map(|part| {
            let outer = outer.as_ref().map(|outer| self.resize_all(outer, bits, part));
            let present =
                if outer.is_some() { self.leading(bits) } else { self.present(bits, part) };
            let mask = self.code.both(outer, present);
            let mask = mask.unwrap_or_else(|| self.code.emit(Inst::Const(1), RegTy::Mask(bits)));
            self.code.variable(depth, mask)
        });
        variables.collect()
    }

    fn round(&mut self, node: Value, inner: &InnerLoop) {
        self.lower_milestones(Some(inner.id));
        let mut updates = Vec::new();
        let running = inner.proceed.map(|proceed| self.test_proceed(proceed, &mut updates));
        for (slot, value) in inner.carried.iter().enumerate() {
            // Nobody sees what a stopped lane goes on to compute, unless it is a result.
            let is_result = self.facts.loop_results.contains(&(node, slot));
            let bits = self.carried_bits(value.start);
            for part in self.parts(bits) {
                let variable = self.step.loops[&inner.id].carried[slot][part as usize];
                let next = match running.as_ref().filter(|_| is_result) {
                    Some(running) => {
                        let mask = self.resize_all(running, bits, part);
                        let is_old =
                            |old: Value| self.graph[old].op == Op::LoopCarried(inner.id, slot);
                        let counts = self.incremented(value.next).is_some_and(is_old);
                        self.update_where(mask, value.next, counts, variable, part)
                    }
                    None => self.any_value(value.next, bits, part),
                };
                updates.push((variable, next));
            }
        }
        let (counter, one) = (self.step.loops[&inner.id].counter, self.code.constant(Ty::U32, 1));
        updates.push((counter, self.code.binary(Binary::Add, counter, one)));
        self.code.assign(updates);
    }

    /// Stops the lanes in which `proceed` fails, and returns the rest.
    fn test_proceed(&mut self, proceed: Value, updates: &mut Vec<(Reg, Reg)>) -> Vec<Reg> {
        let mut masks = self.all_parts(proceed);
        let open = self.step.open_loops.last_mut().expect("the loop is open");
        for (mask, &variable) in masks.iter_mut().zip(open.running.iter().flatten()) {
            *mask = self.code.binary(Binary::And, variable, *mask);
            updates.push((variable, *mask));
        }
        open.running = Some(masks.clone());
        self.code.push(Stmt::BreakIfNone(masks.clone()));
        masks
    }
}
