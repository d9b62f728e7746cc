//! Fuses each product that an inner loop adds to a float sum. The planner does the same for the
//! kernel's own reductions.

use std::collections::BTreeSet;

use crate::ir::{Binary, Graph, InnerLoop, Kernel, Op, Unary, Value};

pub(super) fn fuse_sums(kernel: &mut Kernel) {
    let live = kernel.live_values();
    let mut fused = BTreeSet::new();
    for &node in &live {
        let Op::Loop(inner) = &kernel.graph[node].op else { continue };
        let is_float = |&slot: &usize| kernel.graph.ty(inner.carried[slot].start).is_float();
        for slot in (0..inner.carried.len()).filter(is_float) {
            fused.extend(partial_sums(&kernel.graph, &live, inner, slot).into_iter().flatten());
        }
    }
    if fused.is_empty() {
        return;
    }
    // The rule sees the live values in order, each with its operands replaced.
    let mut originals = live.into_iter();
    kernel.rewrite(|graph, value| match originals.next() {
        Some(original) if fused.contains(&original) => fuse(graph, value).unwrap_or(value),
        _ => value,
    });
}

/// The values through which a carried value passes in a round, if the loop only adds to it.
fn partial_sums(
    graph: &Graph,
    live: &[Value],
    inner: &InnerLoop,
    slot: usize,
) -> Option<BTreeSet<Value>> {
    let mut sums = BTreeSet::new();
    for &value in live {
        let is_sum = |operand| sums.contains(&operand);
        let continues = match graph[value].op {
            Op::LoopCarried(id, own) if (id, own) == (inner.id, slot) => true,
            Op::Loop(ref own) if own.id == inner.id => break,
            ref op if !op.operands().into_iter().any(is_sum) => continue,
            Op::Binary(Binary::Add, a, b) => is_sum(a) != is_sum(b),
            Op::Binary(Binary::Sub, _, b) => !is_sum(b),
            Op::Select(_, a, b) => is_sum(a) && is_sum(b),
            _ => false,
        };
        continues.then(|| sums.insert(value))?;
    }
    let mut slots = inner.carried.iter().enumerate();
    slots.all(|(own, carried)| sums.contains(&carried.next) == (own == slot)).then_some(sums)
}

/// No partial sum is a product, so one among the operands is the term.
fn fuse(graph: &mut Graph, sum: Value) -> Option<Value> {
    let Op::Binary(op, left, right) = graph[sum].op else { return None };
    let factors = |term: Value| match graph[term].op {
        Op::Binary(Binary::Mul, a, b) => Some((a, b)),
        _ => None,
    };
    let (total, (a, b)) = match factors(right) {
        Some(factors) => (left, factors),
        None => (right, factors(left).filter(|_| op == Binary::Add)?),
    };
    let a = if op == Binary::Sub { graph.unary(Unary::Neg, a) } else { a };
    Some(graph.mul_add(a, b, total))
}
