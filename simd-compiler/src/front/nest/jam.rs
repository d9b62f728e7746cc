//! Runs several rounds of a loop around the kernel in one call (unroll and jam).
//!
//! An access that walks down a column then covers a row of a tile, which is one load or store: that is
//! how a transpose runs. What the rounds have in common is one value of the graph, and is loaded and
//! decoded once: that makes a register tile.

use std::collections::HashMap;

use super::{Axis, AxisId, Nest, OUTERMOST, Schedule};
use crate::front::draft::{Address, AddressId, Draft, Input, Polynomial, intern, stored_as};
use crate::front::legality::accessed;
use crate::ir::{Binary, InnerLoop, Kernel, MAX_WIDE_RECORD, Node, Op, Store, StreamId, Ty, Value};

/// The least rows of a transposed tile, and the least bytes in each.
const LEAST_ROWS: u32 = 8;
const LEAST_BYTES: u32 = 16;
/// The rounds of a register tile.
const TILE_ROUNDS: u64 = 4;

impl Nest<'_, '_> {
    /// The schedule, if the points are independent and some access lies along the outer axis.
    pub(super) fn jammed_schedule(&self) -> Option<Schedule> {
        let (draft, body) = (&self.context.draft, &self.body);
        let [outer, inner] = self.axes[..] else { return None };
        let mut sizes = Vec::new();
        for id in accessed(draft, body) {
            let Address { array, position } = &draft.addresses[id.0];
            match inner.stride(position).as_constant().map(i64::unsigned_abs) {
                Some(0 | 1) => {}
                // A whole record is read, and the bounds of a tile's are not those of its rows'.
                Some(stride) if stride <= MAX_WIDE_RECORD as u64 => return None,
                _ if matches!(outer.stride(position).as_constant(), Some(1 | -1)) => {
                    sizes.push(stored_as(draft.elements[array].scalar).bytes())
                }
                _ => return None,
            }
        }
        let is_plain = self.dependences.are_none()
            && body.reductions.is_empty()
            && draft.pointers.is_empty()
            && !self.findings.has_inner_loop;
        let rows = LEAST_ROWS.max(LEAST_BYTES / sizes.into_iter().min()?);
        let (around, lanes) = (vec![OUTERMOST], vec![AxisId(1)]);
        is_plain.then(|| Schedule {
            around,
            lanes,
            within: Vec::new(),
            jammed: rows.into(),
            is_padded: false,
        })
    }

    /// A schedule as a register tile, if the points are independent and its rounds share an operand.
    pub fn register_tile(&self, schedule: &Schedule) -> Option<Schedule> {
        let (draft, body) = (&self.context.draft, &self.body);
        let axis = self.axes[schedule.around.last()?.0];
        let is_shared = |id: AddressId| axis.stride(&draft.addresses[id.0].position).is_zero();
        let ends_by_lane = |it| matches!(&draft.graph[it].op, Op::Loop(it) if it.proceed.is_some());
        let is_plain = schedule.jammed == 1
            && self.dependences.are_none()
            && self.tiles().is_none()
            && body.reductions.is_empty()
            && draft.pointers.is_empty()
            && !draft.beneath(body.roots(), |_| false).into_iter().any(ends_by_lane);
        (is_plain && accessed(draft, body).into_iter().any(is_shared)).then(|| Schedule {
            jammed: TILE_ROUNDS,
            is_padded: true,
            ..schedule.clone()
        })
    }

    /// The body for all the rounds of a call, which share each inner loop. A round that repeats
    /// another loads before either stores, and so stores the same.
    pub(super) fn jammed(&mut self, schedule: &Schedule) -> Kernel {
        let (draft, body) = (&mut self.context.draft, &self.body);
        let axis = self.axes[schedule.around.last().expect("a loop is jammed").0];
        let distances = distances(draft, axis, schedule);
        let (rounds, counter) = (distances.len(), axis.counter(draft));
        let moved = |draft: &mut Draft, id: StreamId, round: usize| {
            let mut address = draft.addresses[id.0].clone();
            let distance = draft.polynomial(distances[round]);
            let distance = distance.unwrap_or_else(|| Polynomial::atom(distances[round]));
            let position = &mut address.position;
            position.first = position.first.plus(&axis.stride(position).times(&distance), 1);
            StreamId(intern(&mut draft.addresses, address))
        };
        let mut copies: Vec<HashMap<Value, Value>> = vec![HashMap::new(); rounds];
        for value in draft.beneath(body.roots(), |_| false) {
            let Node { op: old, ty } = draft.graph[value].clone();
            let ops = Vec::from_iter(copies.iter().map(|copy| old.map_operands(|it| copy[&it])));
            for (round, copy) in copies.iter_mut().enumerate() {
                let op = match ops[round] {
                    _ if value == counter => {
                        Op::Binary(Binary::Add, counter, draft.graph.cast(distances[round], ty))
                    }
                    Op::Load(id, offset) => Op::Load(moved(draft, id, round), offset),
                    Op::LoopCarried(id, slot) => Op::LoopCarried(id, slot * rounds + round),
                    Op::LoopResult(node, slot) => Op::LoopResult(node, slot * rounds + round),
                    Op::Loop(ref inner) => {
                        let carried = |slot: usize| match &ops[slot % rounds] {
                            Op::Loop(own) => own.carried[slot / rounds],
                            _ => unreachable!("{value} is a loop in every round"),
                        };
                        let carried = (0..inner.carried.len() * rounds).map(carried).collect();
                        Op::Loop(Box::new(InnerLoop { carried, ..**inner }))
                    }
                    ref op => op.clone(),
                };
                copy.insert(value, if op == old { value } else { draft.graph.add(op, ty) });
            }
        }
        let mut stores = Vec::new();
        for (round, copy) in copies.iter().enumerate() {
            stores.extend(body.stores.iter().map(|store| Store {
                stream: moved(draft, store.stream, round),
                offset: store.offset,
                value: copy[&store.value],
                mask: store.mask.map(|mask| copy[&mask]),
            }));
        }
        Kernel { stores, ..body.clone() }
    }
}

/// How far each round of a call is from its first.
fn distances(draft: &mut Draft, axis: Axis, schedule: &Schedule) -> Vec<Value> {
    let distance = |round| {
        let distance = draft.size(round);
        if !schedule.is_padded || round == 0 {
            return distance;
        }
        let (first, one) = (draft.input(Input::Round(axis.id), Ty::U64), draft.size(1));
        let last = draft.graph.binary(Binary::Sub, axis.count, one);
        let later = draft.graph.binary(Binary::Sub, last, first);
        draft.graph.binary(Binary::Min, distance, later)
    };
    (0..schedule.jammed).map(distance).collect()
}
