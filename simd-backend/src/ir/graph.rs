//! The graph of values, and the way to build one.

use super::hash::FastMap;
use super::logic::Logic;
use super::{Binary, Compare, Op, Reduce, Ty, Unary};

/// A node of a [`Graph`]. Operands come before their users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);

impl Value {
    /// Its position in the graph, for side tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An operation and the type of its result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    /// The operation.
    pub op: Op,
    /// The result's type.
    pub ty: Ty,
}

/// Values in dependency order. Equal nodes are one value.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    nodes: Vec<Node>,
    known: FastMap<Node, Value>,
    pub(super) logic: Logic,
}

impl std::ops::Index<Value> for Graph {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}

impl Graph {
    /// The value of `op`. That is a constant or one of the values that `op` depends on, where it
    /// plainly equals one; nothing is reshaped.
    pub fn add(&mut self, op: Op, ty: Ty) -> Value {
        let node = Node { op, ty };
        if let Some(&value) = self.known.get(&node) {
            return value;
        }
        self.fold(&node).unwrap_or_else(|| self.push(node))
    }

    /// Appends a node that is new and does not fold.
    pub(super) fn push(&mut self, node: Node) -> Value {
        let value = Value(self.nodes.len() as u32);
        if node.ty == Ty::Bool {
            self.logic.define(value, &node.op);
        }
        self.nodes.push(node.clone());
        self.known.insert(node, value);
        value
    }

    /// Every value, operands first.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + use<> {
        self.values_from(0)
    }

    /// Every value but the first `index`.
    pub fn values_from(
        &self,
        index: usize,
    ) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + use<> {
        (index as u32..self.nodes.len() as u32).map(Value)
    }

    /// A value's type.
    pub fn ty(&self, value: Value) -> Ty {
        self[value].ty
    }

    /// Whether it depends on parameters and constants alone, and so exists even with no iterations.
    pub fn is_known_before(&self, value: Value) -> bool {
        let mut pending = std::collections::BTreeSet::from([value]);
        while let Some(value) = pending.pop_last() {
            match &self[value].op {
                Op::Const(_) | Op::Param(_) => {}
                Op::Gather(..)
                | Op::PlacedBit(..)
                | Op::Previous { .. }
                | Op::Scan(_)
                | Op::Loop(_) => return false,
                op if op.is_leaf() => return false,
                op => pending.extend(op.operands()),
            }
        }
        true
    }

    /// A constant's bits.
    pub fn constant(&self, value: Value) -> Option<u64> {
        match self[value].op {
            Op::Const(bits) => Some(bits),
            _ => None,
        }
    }

    /// An integer constant's value.
    pub fn integer_constant(&self, value: Value) -> Option<i128> {
        let ty = self.ty(value);
        self.constant(value).filter(|_| ty.is_integer()).map(|bits| ty.integer_value(bits))
    }

    /// A float constant's value.
    pub fn float_constant(&self, value: Value) -> Option<f64> {
        let ty = self.ty(value);
        self.constant(value).filter(|_| ty.is_float()).map(|bits| ty.float_value(bits))
    }

    /// An integer constant, wrapped to `ty`.
    pub fn integer(&mut self, ty: Ty, value: i128) -> Value {
        self.add(Op::Const(ty.integer_bits(value)), ty)
    }

    /// A float constant, rounded to `ty`.
    pub fn float(&mut self, ty: Ty, value: f64) -> Value {
        self.add(Op::Const(ty.float_bits(value)), ty)
    }

    /// `true` or `false`.
    pub fn boolean(&mut self, value: bool) -> Value {
        self.add(Op::Const(value.into()), Ty::Bool)
    }

    /// See [`Op::Unary`].
    pub fn unary(&mut self, op: Unary, a: Value) -> Value {
        self.add(Op::Unary(op, a), self.ty(a))
    }

    /// See [`Op::Binary`].
    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.add(Op::Binary(op, a, b), self.ty(a))
    }

    /// See [`Op::Compare`].
    pub fn compare(&mut self, op: Compare, a: Value, b: Value) -> Value {
        self.add(Op::Compare(op, a, b), Ty::Bool)
    }

    /// See [`Op::MulAdd`].
    pub fn mul_add(&mut self, a: Value, b: Value, c: Value) -> Value {
        self.add(Op::MulAdd(a, b, c), self.ty(a))
    }

    /// See [`Op::Select`].
    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.add(Op::Select(condition, then, otherwise), self.ty(then))
    }

    /// `total ∘ input`.
    pub fn combine(&mut self, op: Reduce, total: Value, input: Value) -> Value {
        if let Some(binary) = op.binary() {
            return self.binary(binary, total, input);
        }
        let (low, high) = if op == Reduce::Least { (input, total) } else { (total, input) };
        let wins = self.compare(Compare::Lt, low, high);
        self.select(wins, input, total)
    }

    /// See [`Op::Cast`].
    pub fn cast(&mut self, a: Value, to: Ty) -> Value {
        self.add(Op::Cast(a), to)
    }

    /// See [`Op::Bitcast`].
    pub fn bitcast(&mut self, a: Value, to: Ty) -> Value {
        self.add(Op::Bitcast(a), to)
    }
}
