//! How long a scan makes each iteration wait for the one before.

use super::Work;
use crate::ir::{Binary, Graph, Op, Reduce, Rule, Scan, Stroke, Ty, Unary};
use crate::target::Operation::{self, *};

fn binary(op: Binary, ty: Ty) -> Operation {
    match (op, ty.is_float()) {
        (Binary::Mul, true) => FloatMultiply,
        (Binary::Div, _) => ScalarFloatDivide,
        (_, true) => FloatAdd,
        (Binary::Mul, false) => ScalarMultiply,
        (_, false) => ScalarSimple,
    }
}

/// The scalar instructions of one step, which wait for each other.
pub fn operations(graph: &Graph, scan: &Scan) -> Vec<Operation> {
    let ty = graph.ty(scan.firsts[0]);
    match scan.rule {
        // A value that is held takes one choice.
        Rule::Associative { op: Reduce::Or, factor: Some(_), .. } => vec![ScalarSimple],
        Rule::Associative { op, factor, .. } => {
            let combines = binary(op.binary().unwrap_or(Binary::Min), ty);
            let chooses =
                !ty.is_float() && matches!(op, Reduce::Min | Reduce::Max | Reduce::SaturatingAdd);
            let scales = factor
                .map(|it| if graph.ty(it) == Ty::Bool { ScalarSimple } else { ScalarMultiply });
            [combines].into_iter().chain(chooses.then_some(ScalarSimple)).chain(scales).collect()
        }
        Rule::Serial { ref strokes, .. } => {
            let operation = |stroke: &Stroke| match *stroke {
                Stroke::Total | Stroke::Input(_) => None,
                Stroke::Binary(op, ..) => Some(binary(op, ty)),
                Stroke::MulAdd(..) => Some(FloatMultiply),
                Stroke::Unary(Unary::Sqrt, _) => Some(ScalarFloatDivide),
                Stroke::Compare(..) => Some(binary(Binary::Sub, ty)),
                Stroke::Unary(..) | Stroke::Select(..) => Some(ScalarSimple),
            };
            strokes.iter().filter_map(operation).collect()
        }
    }
}

/// The cycles from one total to the next that follows from it.
pub fn latency(graph: &Graph, scan: &Scan, work: &Work) -> u64 {
    operations(graph, scan).into_iter().map(|operation| work.latency(operation)).sum()
}

/// The cycles for which a step of this many iterations waits for its serial scans.
pub fn of_step(graph: &Graph, iterations: u64, work: &Work) -> u64 {
    let wait = |value| match &graph[value].op {
        Op::Scan(scan) if matches!(scan.rule, Rule::Serial { .. }) => {
            // Each round also moves the totals on by some lanes.
            let round = latency(graph, scan, work) + work.latency(Permute) + work.latency(Shuffle);
            round * iterations.div_ceil(scan.lag().into())
        }
        _ => 0,
    };
    graph.values().map(wait).max().unwrap_or(0)
}
