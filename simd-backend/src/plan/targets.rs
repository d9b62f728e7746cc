//! Which targets have something of their own to offer a kernel.

use super::arm::halved_sum;
use super::bitmaps::WORD_BITS;
use super::memory::{is_record_stride, store_groups};
use crate::ir::{Binary, Graph, Kernel, Op, Reduce, SmallFloat, Stride, Ty, Value};
use crate::passes::{Ranges, SmallFloatProduct, Term, Weighted};
use crate::target::{Capability, Target};

/// Whether `target` can have lanes within an iteration. Those plans fill one block or two.
pub fn can_pack(target: Target) -> bool {
    !target.is_scalable() && target.register_bits() <= 256
}

/// Whether `target` can run an optimised kernel, and in another way than its parent does.
pub fn has_own_code(kernel: &Kernel, target: Target) -> bool {
    let Some(parent) = target.row().parent else { return true };
    if target.is_streaming() {
        // One vector at a time does not repay the change of mode.
        return target.has(Capability::MultiVector)
            && !kernel.has_block_sums()
            && may_gain_from_streaming(kernel)
            && is_legal_when_streaming(kernel);
    }
    // A step's bits move as one word.
    if kernel.has_bitmaps() && target.register_bits() / 8 > WORD_BITS {
        return false;
    }
    if kernel.has_block_sums() {
        return gains_in_block_sums(kernel, target, parent);
    }
    let (own, inherited) = (target.row(), parent.row());
    if (own.instruction_set, own.register_bits)
        != (inherited.instruction_set, inherited.register_bits)
    {
        return true;
    }
    let graph = &kernel.graph;
    let bits = |value| graph.ty(value).bits();
    let adds = |capability| target.has(capability) && !parent.has(capability);
    let multiplies = |format| {
        let mut products =
            sum_inputs(kernel).filter_map(|input| SmallFloatProduct::of(graph, input, target));
        products.any(|product| product.factors[0].0 == format)
    };
    let sums_bytes = |(input, term)| match term {
        Term::Product(a, _) => bits(a) == 8,
        Term::Narrow(a) | Term::AbsDiff(a, _) => bits(a) == 8 && bits(input) >= 32,
        Term::Count(_) => false,
    };
    let multiplies_bytes = |(_, term)| matches!(term, Term::Product(a, _) if bits(a) == 8);
    let mixes_signs = |(_, term)| matches!(term, Term::Product(a, b) if bits(a) == 8 && graph.ty(a) != graph.ty(b));
    // Only these sums end in a step of twice the width.
    let doubles_width = |(input, term)| match term {
        Term::Product(a, _) | Term::Narrow(a) | Term::AbsDiff(a, _) => {
            bits(input) == 64 && bits(a) != 16
        }
        Term::Count(_) => bits(input) == 64,
    };
    let rounds = |value: Value| {
        matches!(graph[value].op, Op::Binary(Binary::RoundingShr | Binary::RoundingAverage, ..))
            || halved_sum(graph, value).is_some()
    };
    adds(Capability::ByteDot) && narrow_terms(kernel).any(sums_bytes)
        || adds(Capability::MixedByteDot) && narrow_terms(kernel).any(mixes_signs)
        || adds(Capability::QuadDot) && narrow_terms(kernel).any(multiplies_bytes)
        || adds(Capability::PairwiseAccumulate) && narrow_terms(kernel).any(doubles_width)
        || adds(Capability::EvenOddLanes) && has_paired_lanes(kernel)
        || adds(Capability::FixedPoint) && graph.values().any(rounds)
        || adds(Capability::F16MultiplyAdd) && multiplies(SmallFloat::F16)
        || adds(Capability::Bf16MultiplyAdd) && multiplies(SmallFloat::Bf16)
        || adds(Capability::Fp8MultiplyAdd)
            && (multiplies(SmallFloat::E4M3) || multiplies(SmallFloat::E5M2))
}

/// Scalable targets leave block sums to their parents.
fn gains_in_block_sums(kernel: &Kernel, target: Target, parent: Target) -> bool {
    let graph = &kernel.graph;
    let sums = Vec::from_iter(graph.values().filter(|&it| matches!(graph[it].op, Op::Across(_))));
    let terms =
        sums.iter().flat_map(|&sum| graph[sum].op.operands()).filter_map(|it| Term::of(graph, it));
    let products = Vec::from_iter(
        terms.filter_map(|it| if let Term::Product(a, b) = it { Some([a, b]) } else { None }),
    );
    let ranges = Ranges::new(graph);
    let is_mixed = |pair: &[Value; 2]| {
        graph.ty(pair[0]).bits() == 8
            && [Ty::I8, Ty::U8].iter().all(|&ty| pair.iter().any(|&it| !ranges.of(it).fits(ty)))
    };
    let is_reused =
        |factor: &Value| products.iter().filter(|it| it.contains(factor)).nth(1).is_some();
    let adds = |capability| target.has(capability) && !parent.has(capability);
    // Filling four blocks from four places costs what a single dot product would gain.
    let fills_four_blocks = || {
        let is_bytes = |value| {
            match &graph[value].op {
            Op::Piece(piece) => piece.offsets.len() == 1 || graph.ty(value).bits() == 8,
            Op::Across(inputs) => inputs.iter().all(|it| {
                matches!(Term::of(graph, it.value), Some(Term::Product(a, _)) if graph.ty(a).bits() == 8 && it.count == 16)
            }),
            _ => true,
        }
        };
        let has_loop = graph.values().any(|it| matches!(graph[it].op, Op::Loop(_)));
        graph.values().all(is_bytes) && (has_loop || products.iter().flatten().any(is_reused))
    };
    !target.is_scalable()
        && (adds(Capability::ByteDot)
            || adds(Capability::QuadDot) && fills_four_blocks()
            || adds(Capability::MixedByteDot) && products.iter().any(is_mixed)
            || adds(Capability::ByteMatrix) && products.iter().flatten().any(is_reused))
}

fn sum_inputs(kernel: &Kernel) -> impl Iterator<Item = Value> {
    let sums = kernel.reductions.iter().filter(|sum| sum.op == Reduce::Add && !sum.ordered);
    sums.flat_map(|sum| sum.inputs.iter().copied())
}

/// The inputs of integer sums that have a narrow term, each with that term.
fn narrow_terms(kernel: &Kernel) -> impl Iterator<Item = (Value, Term)> {
    let graph = &kernel.graph;
    let integers = sum_inputs(kernel).filter(|&input| graph.ty(input).is_integer());
    integers.filter_map(|input| Some((input, Term::of(graph, Weighted::of(graph, input).term?)?)))
}

/// Whether it has a saturating narrow, or a widening multiply that is no part of a dot product.
pub(super) fn has_paired_lanes(kernel: &Kernel) -> bool {
    let graph = &kernel.graph;
    let mut in_dot_products = Vec::new();
    for (_, term) in narrow_terms(kernel) {
        if let Term::Product(a, b) = term {
            in_dot_products.push([Some(a), Some(b)]);
        }
    }
    graph.values().any(|value| match graph[value].op {
        Op::SaturatingCast(_) => true,
        Op::Binary(Binary::Mul, a, b) => {
            let halves = [a, b].map(|factor| half_width_source(graph, factor));
            halves[0].is_some()
                && (halves[1].is_some() || graph.constant(b).is_some())
                && !in_dot_products.contains(&halves)
        }
        _ => false,
    })
}

/// The integer of half the width of which `value` is an extension.
pub(super) fn half_width_source(graph: &Graph, value: Value) -> Option<Value> {
    let Op::Cast(source) = graph[value].op else { return None };
    let (from, to) = (graph.ty(source), graph.ty(value));
    (from.is_integer() && to.is_integer() && from.bits() * 2 == to.bits()).then_some(source)
}

/// Arithmetic in Z registers is slower there than in NEON, and the core waits long for any result.
/// That leaves SME2's saturating narrows, in a loop that neither searches nor folds in order.
fn may_gain_from_streaming(kernel: &Kernel) -> bool {
    let graph = &kernel.graph;
    let waits =
        |value: Value| matches!(&graph[value].op, Op::Loop(inner) if inner.proceed.is_some());
    graph.values().any(|value| matches!(graph[value].op, Op::SaturatingCast(_)))
        && kernel.exit.is_none()
        && kernel.picks.is_empty()
        && !kernel.places_by_data()
        && !kernel.has_bitmaps()
        && !graph.values().any(|value| matches!(graph[value].op, Op::Scan(_)))
        && !kernel.reductions.iter().any(|fold| fold.ordered)
        && !graph.values().any(waits)
}

/// Streaming mode has no gathers and no scatters.
fn is_legal_when_streaming(kernel: &Kernel) -> bool {
    let streams = &kernel.signature.streams;
    let is_dense = |stride| matches!(stride, Stride::Constant(-1..=1));
    let loads_are_dense = kernel.graph.values().all(|value| match kernel.graph[value].op {
        Op::Gather(..) => false,
        Op::Load(stream, _) => {
            is_dense(streams[stream.0].stride) || is_record_stride(streams[stream.0].stride)
        }
        _ => true,
    });
    let stores_are_dense = store_groups(kernel).iter().all(|group| {
        let stride = streams[group.stream.0].stride;
        is_dense(stride) || group.fields.len() > 1 && is_record_stride(stride)
    });
    loads_are_dense && stores_are_dense
}
