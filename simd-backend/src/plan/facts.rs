//! What is known about each value before lowering.

use crate::ir::{Binary, FastMap, Graph, Kernel, LoopId, Op, Scopes, StreamId, Stride, Ty, Value};
use crate::passes::Ranges;

/// The width of a mask that no comparison gives a width to.
pub(super) const DEFAULT_MASK_BITS: u32 = 32;

/// Lowering recurses through operands, but never through more of them than this.
const MAX_RECURSION: u32 = 48;

pub(super) struct Facts {
    pub scopes: Scopes,
    pub ranges: Ranges,
    /// No register has narrower lanes.
    pub narrowest: u32,
    /// Whether a step needs the iterations' numbers.
    pub counts_iterations: bool,
    /// Whether an iteration's inputs are all in memory and parameters, and steps of any length are
    /// independent. Only then may an iteration run twice.
    pub is_stateless: bool,
    /// The loads from memory that the kernel may write, by their stream and offset.
    pub written_loads: FastMap<(StreamId, i64), Value>,
    /// For each load that has neighbours, the offsets of its row.
    pub rows: FastMap<(StreamId, i64), std::ops::Range<i64>>,
    /// The products of the iteration's number and a factor that is known before the loop.
    pub inductions: FastMap<Value, Value>,
    /// The carried values that are read after their loop.
    pub loop_results: Vec<(Value, usize)>,
    /// For each scope, the values to lower first and in this order, which bounds the recursion.
    pub milestones: FastMap<Option<LoopId>, Vec<Value>>,
    pub block_sums: Vec<Value>,
    /// Whether each value has several elements, and whether it differs between iterations.
    elements: Vec<(bool, bool)>,
    mask_bits: Vec<Option<u32>>,
}

/// Whether an integer is the iteration's number, wrapped to its type.
fn is_iteration(graph: &Graph, value: Value) -> bool {
    let source = if let Op::Cast(source) = graph[value].op { source } else { value };
    graph[source].op == Op::Iteration
}

impl Facts {
    pub fn new(kernel: &Kernel) -> Self {
        let graph = &kernel.graph;
        let mut facts = Self {
            scopes: Scopes::new(kernel),
            ranges: Ranges::new(graph),
            narrowest: 64,
            counts_iterations: !kernel.picks.is_empty(),
            is_stateless: kernel.window.is_none()
                && kernel.finals.is_empty()
                && !kernel.places_by_data()
                && !kernel.has_bitmaps(),
            written_loads: FastMap::default(),
            rows: super::rows::loaded_rows(kernel),
            inductions: FastMap::default(),
            loop_results: Vec::new(),
            milestones: FastMap::default(),
            block_sums: Vec::new(),
            elements: vec![(false, false); graph.values().len()],
            mask_bits: vec![None; graph.values().len()],
        };
        let mut heights = vec![0; graph.values().len()];
        for value in kernel.live_values() {
            let (op, ty) = (&graph[value].op, graph.ty(value));
            let operands = op.operands();
            match *op {
                Op::Iteration => facts.counts_iterations = true,
                Op::Previous { .. } | Op::Scan(_) => facts.is_stateless = false,
                Op::Load(stream, offset) if kernel.signature.streams[stream.0].writable => {
                    facts.written_loads.insert((stream, offset), value);
                }
                Op::Binary(Binary::Mul, a, b) if ty.is_integer() => {
                    let mut orders = [(a, b), (b, a)].into_iter();
                    let found =
                        orders.find(|&(a, b)| is_iteration(graph, a) && graph.is_known_before(b));
                    facts.inductions.extend(found.map(|(_, factor)| (value, factor)));
                }
                Op::LoopResult(node, slot) => facts.loop_results.push((node, slot)),
                Op::Across(_) => facts.block_sums.push(value),
                _ => {}
            }
            facts.elements[value.index()] = match op {
                Op::Piece(piece) => {
                    let stride = kernel.signature.streams[piece.stream.0].stride;
                    (piece.offsets.len() > 1, stride != Stride::Constant(0))
                }
                Op::Pattern(_) => (true, false),
                Op::Across(_) => (false, true),
                _ => operands
                    .iter()
                    .map(|it| facts.elements[it.index()])
                    .fold((false, false), |a, b| (a.0 || b.0, a.1 || b.1)),
            };

            let bits = if ty == Ty::Bool { DEFAULT_MASK_BITS } else { ty.bits() };
            facts.narrowest = facts.narrowest.min(bits);
            if ty == Ty::Bool && !facts.scopes.is_uniform(value) {
                facts.mask_bits[value.index()] = Some(match op {
                    Op::Compare(_, a, _) => graph.ty(*a).bits(),
                    Op::Bit(..) => super::bitmaps::WORD_BITS,
                    Op::LoopResult(..) => DEFAULT_MASK_BITS,
                    _ => {
                        let widths = operands.iter().filter_map(|&mask| facts.mask_bits(mask));
                        widths.min().unwrap_or(DEFAULT_MASK_BITS)
                    }
                });
            }

            let height = operands.iter().map(|operand| heights[operand.index()] + 1).max();
            match height {
                Some(MAX_RECURSION..)
                    if !matches!(op, Op::Loop(_)) && !facts.elements[value.index()].0 =>
                {
                    facts.milestones.entry(facts.scopes.inner_loop(value)).or_default().push(value);
                }
                _ => heights[value.index()] = height.unwrap_or(0),
            }
        }
        facts.is_stateless &= !facts.counts_iterations;
        facts
    }

    /// Whether an input of a block sum, or a part of one, has the same elements in all iterations.
    pub fn is_shared(&self, value: Value) -> bool {
        !self.elements[value.index()].1
    }

    /// The width at which a `bool` is computed, unless all lanes agree on it and any will do.
    pub fn mask_bits(&self, value: Value) -> Option<u32> {
        self.mask_bits[value.index()]
    }
}
