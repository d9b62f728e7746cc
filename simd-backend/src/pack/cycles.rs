//! Shortens the way from a carried register to its next value, which sets a recurrence's speed.

use std::collections::BTreeMap;

use super::{Packing, Port};
use crate::ir::{Binary, FastMap, Graph, Kernel, Node, Op, StreamId, Ty, Value};
use crate::vector::BLOCK_BYTES;

/// A longer sum keeps its shape, since others may share its parts.
const MAX_TERMS: usize = 4;

/// Whether each value depends on a load from one of these streams.
fn dependents(graph: &Graph, is_source: impl Fn(StreamId) -> bool) -> Vec<bool> {
    let mut depends = Vec::new();
    for value in graph.values() {
        let op = &graph[value].op;
        let is_own = matches!(*op, Op::Load(stream, _) if is_source(stream));
        depends.push(is_own || op.operands().iter().any(|it| depends[it.index()]));
    }
    depends
}

/// Whether each value waits for the step before. A register that only delays a load does not.
fn late_values(kernel: &Kernel, ports: &[Port]) -> Vec<bool> {
    let carried = dependents(&kernel.graph, |port| matches!(ports[port.0], Port::Carried { .. }));
    dependents(&kernel.graph, |port| {
        let Port::Carried { next, .. } = ports[port.0] else { return false };
        kernel.stores.iter().any(|store| store.stream == next && carried[store.value.index()])
    })
}

/// Cancels the terms of integer sums, and adds the late ones last.
pub(super) fn regroup_sums(kernel: &mut Kernel, ports: &[Port]) {
    let (old, is_late) = (kernel.graph.clone(), late_values(kernel, ports));
    let (mut sums, mut new) =
        (FastMap::<Value, BTreeMap<Value, i64>>::default(), FastMap::default());
    for value in kernel.live_values() {
        let Node { ref op, ty } = old[value];
        let graph = &mut kernel.graph;
        if let Op::Binary(op @ (Binary::Add | Binary::Sub), a, b) = *op
            && ty.is_integer()
        {
            let terms_of = |it| sums.get(&it).cloned().unwrap_or(BTreeMap::from([(it, 1)]));
            let mut terms = terms_of(a);
            for (term, times) in terms_of(b) {
                *terms.entry(term).or_default() += if op == Binary::Sub { -times } else { times };
            }
            terms.retain(|_, times| *times != 0);
            if terms.len() <= MAX_TERMS && terms.values().all(|times| times.abs() <= 4) {
                let side = |late| {
                    let own = terms.iter().filter(|(term, _)| is_late[term.index()] == late);
                    Vec::from_iter(own.map(|(term, &times)| (new[term], times)))
                };
                let (early, late) = (side(false), side(true));
                new.insert(value, regrouped(graph, ty, early, late));
                sums.insert(value, terms);
                continue;
            }
        }
        new.insert(value, graph.add(op.map_operands(|operand| new[&operand]), ty));
    }
    kernel.roots_mut().into_iter().for_each(|root| *root = new[root]);
    kernel.prune();
}

/// The late terms less the rest where it can, since that may be half of an absolute difference.
fn regrouped(
    graph: &mut Graph,
    ty: Ty,
    early: Vec<(Value, i64)>,
    late: Vec<(Value, i64)>,
) -> Value {
    let sum = |graph: &mut Graph, mut terms: Vec<(Value, i64)>, start: Option<Value>| {
        terms.sort_by_key(|&(_, times)| times < 0);
        terms.into_iter().fold(start, |total, (term, times)| {
            let factor = graph.integer(ty, times.abs().into());
            let term =
                if times.abs() == 1 { term } else { graph.binary(Binary::Mul, term, factor) };
            let op = if times < 0 { Binary::Sub } else { Binary::Add };
            let total = total.or_else(|| (times < 0).then(|| graph.integer(ty, 0)));
            Some(total.map_or(term, |total| graph.binary(op, total, term)))
        })
    };
    let total = match late[..] {
        [(term, 1)] if early.iter().any(|&(_, times)| times < 0) => {
            let negated = early.into_iter().map(|(term, times)| (term, -times)).collect();
            sum(graph, negated, None).map(|rest| graph.binary(Binary::Sub, term, rest))
        }
        _ => {
            let start = sum(graph, early, None);
            sum(graph, late, start)
        }
    };
    total.unwrap_or_else(|| graph.integer(ty, 0))
}

/// Computes narrow unsigned integers in the widest lanes of the cycles, if a block holds those. Then
/// no lane has to move. It runs after the passes, which would narrow them again.
pub fn widen_cycles(kernel: &mut Kernel, packing: &mut Packing) {
    let Some(lag) = packing.lag else { return };
    let (old, is_late) = (kernel.graph.clone(), late_values(kernel, &packing.ports));
    let late = old.values().filter(|value| is_late[value.index()]);
    let bits = late.map(|value| old.ty(value).bits()).fold(8, u32::max);
    if bits > 32 || (lag * packing.fields * bits / 8) as usize > BLOCK_BYTES {
        return;
    }
    let wide = Ty::integer(true, bits);
    let is_narrow =
        |value| matches!(old.ty(value), Ty::U8 | Ty::U16) && old.ty(value).bits() < bits;
    // Each value in its own type, and each narrow one as a wide one too.
    let (mut own, mut widened) = (FastMap::<Value, Value>::default(), FastMap::default());
    for value in kernel.live_values() {
        let (Node { ref op, ty }, graph) = (old[value].clone(), &mut kernel.graph);
        let all_wide = || op.map_operands(|it| *widened.get(&it).unwrap_or(&own[&it]));
        let plain = op.map_operands(|operand| own[&operand]);
        if !is_narrow(value) {
            let op = match *op {
                Op::Compare(..) => all_wide(),
                Op::Cast(_) if ty.is_integer() => all_wide(),
                _ => plain,
            };
            own.insert(value, graph.add(op, ty));
            continue;
        }
        use Binary::*;
        let (result, may_overflow) = match *op {
            Op::Load(port, _) if matches!(packing.ports[port.0], Port::Carried { .. }) => {
                if let Port::Carried { first, next, bits } = &mut packing.ports[port.0] {
                    let streams = &mut kernel.signature.streams;
                    [port, *first, *next].iter().for_each(|it| streams[it.0].element = wide);
                    *bits = Some(ty.bits());
                }
                (graph.add(plain, wide), true)
            }
            Op::Select(..) | Op::Binary(And | Or | Xor | Min | Max | AbsDiff, ..) => {
                (graph.add(all_wide(), wide), false)
            }
            Op::Binary(Add | Sub | Mul, ..) => (graph.add(all_wide(), wide), true),
            Op::Cast(source) if old.ty(source).is_integer() && old.ty(source).bits() == bits => {
                (graph.cast(own[&source], wide), true)
            }
            _ => {
                let narrow = graph.add(plain, ty);
                own.insert(value, narrow);
                widened.insert(value, graph.cast(narrow, wide));
                continue;
            }
        };
        let mask = graph.integer(wide, ty.mask().into());
        let result = if may_overflow { graph.binary(And, result, mask) } else { result };
        own.insert(value, graph.cast(result, ty));
        widened.insert(value, result);
    }
    for store in &mut kernel.stores {
        let is_wide = kernel.signature.streams[store.stream.0].element != old.ty(store.value);
        store.value = if is_wide { widened[&store.value] } else { own[&store.value] };
    }
    kernel.prune();
}
