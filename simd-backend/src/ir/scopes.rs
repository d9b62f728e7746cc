//! Where each value can change: from lane to lane, and from round to round of an inner loop.

use super::{FastMap, Kernel, LoopId, Op, Stride, Value};

/// The scope of every value of a kernel.
#[derive(Clone, Debug)]
pub struct Scopes {
    varies: Vec<bool>,
    /// The inner loops whose rounds each value depends on, innermost first.
    loops: Vec<Vec<LoopId>>,
    nodes: FastMap<LoopId, Value>,
}

impl Scopes {
    /// Analyses a kernel.
    pub fn new(kernel: &Kernel) -> Self {
        let graph = &kernel.graph;
        let mut scopes = Self { varies: Vec::new(), loops: Vec::new(), nodes: FastMap::default() };
        for value in graph.values() {
            if let Op::Loop(inner) = &graph[value].op {
                scopes.nodes.insert(inner.id, value);
            }
        }
        for value in graph.values() {
            let op = &graph[value].op;
            let (mut varies, mut loops) = match *op {
                Op::Iteration
                | Op::Bit(..)
                | Op::Pattern(_)
                | Op::Across(_)
                | Op::PlacedBit(..)
                | Op::Previous { .. }
                | Op::Scan(_)
                | Op::Earlier(_)
                | Op::Loop(_) => (true, Vec::new()),
                Op::LoopCounter(id) => (false, vec![id]),
                Op::LoopCarried(id, _) => (true, vec![id]),
                Op::Load(stream, _) => {
                    let stream = &kernel.signature.streams[stream.0];
                    let loops = stream.inner_strides.iter().map(|&(id, _)| id).collect();
                    (stream.stride != Stride::Constant(0), loops)
                }
                Op::Piece(ref piece) => {
                    let strides = &kernel.signature.streams[piece.stream.0].inner_strides;
                    (true, strides.iter().map(|&(id, _)| id).collect())
                }
                _ => (false, Vec::new()),
            };
            for operand in op.operands() {
                varies |= scopes.varies[operand.index()];
                loops.extend(&scopes.loops[operand.index()]);
            }
            if let Op::Loop(inner) = op {
                loops.retain(|&id| id != inner.id);
            }
            // A loop's node comes before that of the loop around it.
            loops.sort_by_key(|id| (scopes.nodes.get(id), *id));
            loops.dedup();
            scopes.varies.push(varies);
            scopes.loops.push(loops);
        }
        scopes
    }

    /// Whether all lanes agree on it, though it may change with the rounds of an inner loop.
    pub fn is_uniform(&self, value: Value) -> bool {
        !self.varies[value.index()]
    }

    /// Whether it is the same throughout the kernel. That includes a load with a stride of 0,
    /// which is in bounds only if the count is not 0.
    pub fn is_invariant(&self, value: Value) -> bool {
        self.is_uniform(value) && self.inner_loop(value).is_none()
    }

    /// The innermost loop whose body holds it. For an [`Op::Loop`], that is the loop around it.
    pub fn inner_loop(&self, value: Value) -> Option<LoopId> {
        self.loops[value.index()].first().copied()
    }

    /// The [`Op::Loop`] of this name.
    pub fn loop_node(&self, id: LoopId) -> Option<Value> {
        self.nodes.get(&id).copied()
    }
}
