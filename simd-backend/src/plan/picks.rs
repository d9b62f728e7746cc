//! Picks: argmin, argmax and last assignments.
//!
//! Each lane holds a contest among its own iterations, and remembers its winner's number, key and
//! payloads. The numbers break ties between lanes at the end.

use super::builder::{BODY, Depth, ENTER, SETUP, tree};
use super::{Idiom, Planner};
use crate::ir::{Binary, Compare, Contest, Graph, LoopId, Op, Pick, Reduce, Ty, Value};
use crate::vector::{Inst, Lanes, Reg, StageKind, Stmt};

/// What each lane knows of its winner, as columns that have the parts of a single vector.
#[derive(Clone)]
pub(super) struct Winners {
    /// The signed number of the iteration, or −1, and then one column for each of `remembered`.
    columns: Vec<Vec<Reg>>,
}

const NUMBER: usize = 0;
const KEY: usize = 1;

/// A step of this many vectors first asks whether it has a new best key at all.
const SCREENED_VECTORS: u32 = 4;

/// The name of the loop that asks. No stream moves with it.
const SCREEN: LoopId = LoopId(usize::MAX);

/// The key, if there is one, and the other payloads that the winner's number does not give.
fn remembered(graph: &Graph, pick: &Pick) -> Vec<Value> {
    let key = pick.contest.map(|contest| contest.key);
    let others = pick.payloads.iter().copied().filter(|&p| Some(p) != key && !is_index(graph, p));
    key.into_iter().chain(others).collect()
}

/// Whether an integer is the iteration's number, apart from casts and invariant terms or factors.
fn is_index(graph: &Graph, value: Value) -> bool {
    graph.ty(value).is_integer()
        && match graph[value].op {
            Op::Iteration => true,
            Op::Cast(a) => is_index(graph, a),
            Op::Binary(Binary::Add | Binary::Sub | Binary::Mul, a, b) => [(a, b), (b, a)]
                .iter()
                .any(|&(a, b)| graph.is_known_before(b) && is_index(graph, a)),
            _ => false,
        }
}

/// The operator that finds the best key.
fn extremum(contest: Contest, ty: Ty) -> Reduce {
    match (contest.greater_wins, ty.is_float()) {
        (true, true) => Reduce::Greatest,
        (false, true) => Reduce::Least,
        (true, false) => Reduce::Max,
        (false, false) => Reduce::Min,
    }
}

impl Planner<'_> {
    pub(super) fn start_picks(&mut self) {
        for pick in &self.kernel.picks {
            self.idioms.insert(Idiom::Pick);
            let winners = self.no_winners(pick, SETUP, Lanes(0));
            self.winners.push(winners);
        }
    }

    /// The width at which a pick decides who wins.
    fn contest_bits(&self, pick: &Pick) -> u32 {
        let decisive = pick.contest.map(|contest| contest.key).or(pick.mask);
        decisive.or(pick.payloads.first().copied()).map_or(32, |value| self.own_bits(value))
    }

    /// The parts that a single vector has at this width.
    fn parts_per_vector(&self, bits: u32) -> u32 {
        self.lanes.div_ceil(self.machine.lanes(bits))
    }

    /// Variables for a contest that records iterations' numbers less `bias`.
    fn no_winners(&mut self, pick: &Pick, depth: Depth, bias: Lanes) -> Winners {
        self.narrowest = self.narrowest.min(self.contest_bits(pick));
        let number_ty = Ty::integer(true, self.contest_bits(pick).max(32));
        let mut none = self.code.constant(number_ty, u64::MAX);
        if bias != Lanes(0) {
            let bias = self.code.vector(Inst::LaneCount(bias), number_ty);
            none = self.code.binary(Binary::Sub, none, bias);
        }
        let mut starts = vec![none];
        for value in remembered(self.graph, pick) {
            starts.push(match (pick.contest, self.graph.ty(value)) {
                (Some(contest), _) if value == contest.key => self.number(contest.start, 0),
                (_, Ty::Bool) => self.code.constant(number_ty.unsigned(), 0),
                (_, ty) => self.code.constant(ty, 0),
            });
        }
        let columns = starts.into_iter().map(|start| {
            let bits = self.code.ty(start).bits();
            self.narrowest = self.narrowest.min(bits);
            (0..self.parts_per_vector(bits)).map(|_| self.code.variable(depth, start)).collect()
        });
        Winners { columns: columns.collect() }
    }

    /// An unrolled step holds several contests, so that they do not wait for each other. Each
    /// records the numbers of the first, which saves an addition for every vector.
    pub(super) fn picks(&mut self) {
        let vectors = self.step.shape.lanes.div_ceil(self.lanes);
        for (index, pick) in self.kernel.picks.iter().enumerate() {
            let is_screened = self.machine.tuning().screens_extrema
                && vectors >= SCREENED_VECTORS
                && self.step.shape.kind == StageKind::Whole
                && pick.mask.is_none();
            if let Some(contest) = pick.contest.filter(|contest| is_screened && !contest.tie_wins) {
                self.compete_if_ahead(pick, contest, self.winners[index].clone(), vectors);
                continue;
            }
            let contests = pick.contest.map_or(1, |_| self.step.shape.accumulators.min(vectors));
            let mut variables = vec![self.winners[index].clone()];
            for rival in 1..contests {
                variables.push(self.no_winners(pick, ENTER, Lanes(rival * self.lanes)));
            }
            let mut current = variables.clone();
            for vector in 0..vectors {
                let rival = vector % contests;
                self.compete(pick, &mut current[rival as usize], vector, vector - rival);
            }
            variables.iter().zip(&current).for_each(|(to, from)| self.update_winners(to, from));
            self.step.rivals.push(variables);
        }
    }

    /// In most data a new best key is rare, and looking for one takes a third of the work of a
    /// contest. So the contest is a loop that runs while the step has one: once, or not at all.
    fn compete_if_ahead(
        &mut self,
        pick: &Pick,
        contest: Contest,
        variables: Winners,
        vectors: u32,
    ) {
        let (start, keys) = (self.number(contest.start, 0), self.all_parts(contest.key));
        let (best, op) = (self.code.variable(ENTER, start), extremum(contest, self.code.ty(start)));
        // From `best`, each step would wait for a whole chain after every new one.
        let leaders = keys.into_iter().fold(start, |leaders, key| self.combine(op, leaders, key));

        let mut changed = variables.columns.concat();
        changed.push(best);
        changed.iter().for_each(|&variable| self.code.changes_at(variable, BODY + 1));
        self.code.open();
        let is_ahead = self.beats(contest, false, leaders, best);
        self.code.push(Stmt::BreakIfNone(vec![is_ahead]));
        let mut winners = variables.clone();
        (0..vectors).for_each(|vector| self.compete(pick, &mut winners, vector, vector));
        let overall = self.combine(op, best, leaders);
        let values = winners.columns.concat().into_iter().chain([self.across_lanes(op, overall)]);
        self.code.assign(changed.iter().copied().zip(values).collect());
        let body = self.code.close();
        self.code.push(Stmt::Loop { id: SCREEN, trips: None, rare: true, body });
        changed.iter().for_each(|&variable| self.code.changes_at(variable, BODY));
        self.step.rivals.push(vec![variables]);
    }

    fn update_winners(&mut self, variables: &Winners, values: &Winners) {
        let pairs = variables.columns.concat().into_iter().zip(values.columns.concat());
        self.step.updates.extend(pairs);
    }

    /// Lets one vector of the step compete, under the numbers of another.
    fn compete(&mut self, pick: &Pick, winners: &mut Winners, vector: u32, numbered_as: u32) {
        let bits = self.contest_bits(pick);
        let count = self.parts_per_vector(bits);
        let mut wins = Vec::new();
        let mut is_masked = false;
        for lane in 0..count.min(self.parts(bits).end) {
            let part = vector * count + lane;
            let (mask, effective) =
                (pick.mask.map(|m| self.mask(m, bits, part)), self.effective(bits, part));
            let mut mask = self.code.both(mask, effective);
            is_masked = mask.is_some();
            if let Some(contest) = pick.contest {
                let key = self.number(contest.key, part);
                let best = winners.columns[KEY][lane as usize];
                let beats = self.beats(contest, contest.tie_wins, key, best);
                mask = Some(self.code.and(beats, mask));
            }
            wins.extend(mask);
        }

        let values = remembered(self.graph, pick);
        for (column, regs) in winners.columns.iter_mut().enumerate() {
            let (ty, count) = (self.code.ty(regs[0]), regs.len() as u32);
            // A plain minimum or maximum does not wait for the comparison.
            let shortcut = pick.contest.filter(|contest| {
                column == KEY && !is_masked && !(contest.tie_wins && ty.is_float())
            });
            for (lane, reg) in self.parts(ty.bits()).zip(regs) {
                let new = if column == NUMBER {
                    let numbers = self.iteration(ty.bits(), numbered_as * count + lane);
                    self.code.bitcast(numbers, ty)
                } else {
                    self.as_vector(values[column - 1], ty.bits(), vector * count + lane)
                };
                *reg = if let Some(contest) = shortcut {
                    self.combine(extremum(contest, ty), *reg, new)
                } else {
                    let mask = (!wins.is_empty()).then(|| self.resize_all(&wins, ty.bits(), lane));
                    let leading = self.leading(ty.bits());
                    self.code
                        .both(mask, leading)
                        .map_or(new, |mask| self.code.select(mask, new, *reg))
                };
            }
        }
    }

    fn beats(&mut self, contest: Contest, tie_wins: bool, key: Reg, best: Reg) -> Reg {
        let (low, high) = if contest.greater_wins { (best, key) } else { (key, best) };
        self.code.compare(if tie_wins { Compare::Le } else { Compare::Lt }, low, high)
    }

    /// Merges the contests of an unrolled stage into the one that lasts.
    pub(super) fn merge_rivals(&mut self) {
        for (index, mut rivals) in std::mem::take(&mut self.step.rivals).into_iter().enumerate() {
            let Some(contest) = self.kernel.picks[index].contest else { continue };
            for (rival, winners) in (0..).zip(&mut rivals) {
                for numbers in &mut winners.columns[NUMBER] {
                    *numbers = self.add_iterations(*numbers, Lanes(rival * self.lanes));
                }
            }
            let merged = tree(rivals, |a, b| self.merge(contest, a, &b));
            self.update_winners(&self.winners[index].clone(), &merged);
        }
    }

    fn merge(&mut self, contest: Contest, mut held: Winners, rival: &Winners) -> Winners {
        let pairs = |column: usize| {
            held.columns[column].iter().copied().zip(rival.columns[column].iter().copied())
        };
        let takes_tie = pairs(NUMBER).map(|(held, rival)| {
            let (first, second) = if contest.tie_wins { (held, rival) } else { (rival, held) };
            self.code.compare(Compare::Lt, first, second)
        });
        let takes_tie: Vec<Reg> = takes_tie.collect();
        let wins = (0..).zip(pairs(KEY)).map(|(part, (best, key))| {
            let takes_tie = self.resize_all(&takes_tie, self.code.ty(key).bits(), part);
            let ties = self.code.compare(Compare::Eq, key, best);
            let wins_tie = self.code.and(ties, Some(takes_tie));
            let beats = self.beats(contest, false, key, best);
            self.code.binary(Binary::Or, beats, wins_tie)
        });
        let wins: Vec<Reg> = wins.collect();
        for (column, rivals) in held.columns.iter_mut().zip(&rival.columns) {
            for (part, (reg, &rival)) in (0..).zip(column.iter_mut().zip(rivals)) {
                let mask = self.resize_all(&wins, self.code.ty(rival).bits(), part);
                *reg = self.code.select(mask, rival, *reg);
            }
        }
        held
    }

    pub(super) fn finish_picks(&mut self) -> Vec<Reg> {
        let mut results = Vec::new();
        for (pick, winners) in self.kernel.picks.iter().zip(self.winners.clone()) {
            let winner = self.winning_number(pick, &winners);
            results.push(self.code.bitcast(winner, Ty::U32));
            let is_winner = self.equal_to(&winners.columns[NUMBER], winner);
            let values = remembered(self.graph, pick);
            for payload in &pick.payloads {
                let Some(column) = values.iter().position(|value| value == payload) else {
                    results.push(self.index_at(*payload, winner));
                    continue;
                };
                let column = &winners.columns[1 + column];
                let bits = self.code.ty(column[0]).bits();
                let candidates = (0..)
                    .zip(column)
                    .map(|(part, &reg)| (self.resize_all(&is_winner, bits, part), reg));
                let candidates: Vec<(Reg, Reg)> = candidates.collect();
                let value = self.broadcast(&candidates);
                let is_bool = self.graph.ty(*payload) == Ty::Bool;
                results.push(if is_bool { self.code.bitcast(value, Ty::U8) } else { value });
            }
        }
        results
    }

    /// A value that [`is_index`], in the iteration whose number is in every lane of `number`.
    fn index_at(&mut self, value: Value, number: Reg) -> Reg {
        let ty = self.graph.ty(value);
        let source = match self.graph[value].op {
            _ if self.graph.is_known_before(value) => return self.number(value, 0),
            Op::Binary(op, a, b) => {
                let [a, b] = [a, b].map(|operand| self.index_at(operand, number));
                return self.code.binary(op, a, b);
            }
            Op::Cast(a) => self.index_at(a, number),
            _ => number,
        };
        let resized = self.resize(self.code.ty(source).bits(), ty.bits(), 0, &|_, _| source);
        self.code.bitcast(resized, ty)
    }

    fn equal_to(&mut self, regs: &[Reg], value: Reg) -> Vec<Reg> {
        regs.iter().map(|&reg| self.code.compare(Compare::Eq, reg, value)).collect()
    }

    fn across_parts(&mut self, op: Reduce, regs: Vec<Reg>) -> Reg {
        let combined = tree(regs, |a, b| self.combine(op, a, b));
        self.across_lanes(op, combined)
    }

    /// The first or the last iteration that has the best key. As unsigned, −1 is after all
    /// numbers, and as signed it is before them.
    fn winning_number(&mut self, pick: &Pick, winners: &Winners) -> Reg {
        let mut numbers = winners.columns[NUMBER].clone();
        let Some(contest) = pick.contest else { return self.across_parts(Reduce::Max, numbers) };
        let keys = &winners.columns[KEY];
        let best = self.across_parts(extremum(contest, self.code.ty(keys[0])), keys.clone());
        let is_best = self.equal_to(keys, best);
        let ty = self.code.ty(numbers[0]);
        let (op, order) =
            if contest.tie_wins { (Reduce::Max, ty) } else { (Reduce::Min, ty.unsigned()) };
        let none = self.code.constant(ty, u64::MAX);
        for (part, number) in (0..).zip(&mut numbers) {
            let is_best = self.resize_all(&is_best, ty.bits(), part);
            let candidate = self.code.select(is_best, *number, none);
            *number = self.code.bitcast(candidate, order);
        }
        let winner = self.across_parts(op, numbers);
        self.code.bitcast(winner, ty)
    }
}
