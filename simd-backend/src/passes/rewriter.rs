//! Applies rules to a kernel, and to every node that those rules make.

use super::float_range::FloatRange;
use super::{Range, Ranges};
use crate::ir::{Binary, Compare, Graph, Kernel, Node, Op, Stride, Ty, Unary, Value};

/// Gives a better value that equals this one, whose operands are already rewritten.
pub(super) type Rule = fn(&mut Rewriter, Value) -> Option<Value>;

/// A kernel whose graph only grows, with what is known of each value.
pub(super) struct Rewriter {
    pub kernel: Kernel,
    rules: &'static [Rule],
    ranges: Ranges,
    origins: Vec<u32>,
    rewritten: Vec<Option<Value>>,
}

impl std::ops::Index<Value> for Rewriter {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.kernel.graph[value]
    }
}

impl Rewriter {
    pub fn new(kernel: Kernel) -> Self {
        let (ranges, origins, rewritten) = Default::default();
        let mut rewriter = Self { kernel, rules: &[], ranges, origins, rewritten };
        rewriter.analyse_new_values();
        rewriter
    }

    /// Makes these the rules for new nodes.
    pub fn set_rules(&mut self, rules: &'static [Rule]) {
        self.rules = rules;
        self.rewritten.fill(None);
    }

    /// Rewrites the whole kernel.
    pub fn apply(&mut self, rules: &'static [Rule]) {
        self.set_rules(rules);
        self.rebuild(|r, old, op| r.add(op, r.ty(old)));
    }

    /// Replaces each live value by what `build` makes of it and of its operation on the
    /// replacements of its operands.
    pub fn rebuild(&mut self, mut build: impl FnMut(&mut Self, Value, Op) -> Value) {
        let mut replacements: Vec<Value> = self.graph().values().collect();
        for old in self.kernel.live_values() {
            let op = self[old].op.map_operands(|operand| replacements[operand.index()]);
            replacements[old.index()] = build(self, old, op);
        }
        for root in self.kernel.roots_mut() {
            *root = replacements[root.index()];
        }
    }

    /// The kernel, without dead nodes.
    pub fn finish(mut self) -> Kernel {
        self.kernel.prune();
        self.kernel
    }

    /// The value of `op`, as the rules leave it.
    pub fn add(&mut self, op: Op, ty: Ty) -> Value {
        let value = self.add_verbatim(op, ty);
        if let Some(known) = self.rewritten[value.index()] {
            return known;
        }
        // Rules that lead back to this node stop here.
        self.rewritten[value.index()] = Some(value);
        let rules = if self[value].op.is_leaf() && !matches!(self[value].op, Op::Bit(..)) {
            &[]
        } else {
            self.rules
        };
        let result = rules.iter().find_map(|rule| rule(self, value)).unwrap_or(value);
        self.rewritten[value.index()] = Some(result);
        result
    }

    /// The value of `op`, with no rule applied.
    pub fn add_verbatim(&mut self, op: Op, ty: Ty) -> Value {
        let value = self.kernel.graph.add(op, ty);
        self.analyse_new_values();
        value
    }

    fn analyse_new_values(&mut self) {
        let graph = &self.kernel.graph;
        for value in graph.values_from(self.origins.len()) {
            let Node { ref op, ty } = graph[value];
            let widest = |a: Value, b: Value| self.origins[a.index()].max(self.origins[b.index()]);
            let inherited = match *op {
                Op::Const(_) | Op::Param(_) => 0,
                Op::Load(stream, _) => {
                    let stream = &self.kernel.signature.streams[stream.0];
                    let stays = stream.stride == Stride::Constant(0);
                    if stays && stream.inner_strides.is_empty() { 0 } else { 64 }
                }
                Op::Unary(_, a) | Op::Cast(a) | Op::SaturatingCast(a) | Op::Bitcast(a) => {
                    widest(a, a)
                }
                Op::Binary(_, a, b) | Op::Compare(_, a, b) => widest(a, b),
                Op::Select(c, a, b) | Op::MulAdd(c, a, b) => widest(a, b).max(widest(c, c)),
                _ => 64,
            };
            self.origins.push(match ty {
                Ty::Bool => inherited,
                Ty::F32 | Ty::F64 if inherited > 0 => ty.bits(),
                _ => inherited.min(ty.bits()),
            });
            self.ranges.push(graph, value);
            self.rewritten.push(None);
        }
    }
}

/// What is known.
impl Rewriter {
    pub fn graph(&self) -> &Graph {
        &self.kernel.graph
    }

    pub fn ty(&self, value: Value) -> Ty {
        self[value].ty
    }

    pub fn range(&self, value: Value) -> Range {
        self.ranges.of(value)
    }

    pub fn float_range(&self, value: Value) -> FloatRange {
        self.ranges.of_float(value)
    }

    /// An integer constant's value.
    pub fn constant(&self, value: Value) -> Option<i128> {
        self.graph().integer_constant(value)
    }

    /// The width of the widest varying input that it is computed from, or 0 if there is none.
    pub fn origin_bits(&self, value: Value) -> u32 {
        self.origins[value.index()]
    }

    /// Whether it is computed once, before the loop.
    pub fn is_invariant(&self, value: Value) -> bool {
        self.origin_bits(value) == 0
    }

    /// Whether an integer can be had in lanes of `ty` without packing wider ones.
    pub fn is_born_in(&self, value: Value, ty: Ty) -> bool {
        self.origin_bits(value) <= ty.bits() && self.range(value).fits(ty)
    }

    /// The operands of `value`, if it is `op`.
    pub fn operands(&self, value: Value, op: Binary) -> Option<(Value, Value)> {
        match self[value].op {
            Op::Binary(found, a, b) if found == op => Some((a, b)),
            _ => None,
        }
    }

    /// The operands of `value`, if it is `op` of integers and does not wrap.
    pub fn exact_operands(&self, value: Value, op: Binary) -> Option<(Value, Value)> {
        let (a, b) = self.operands(value, op).filter(|_| self.ty(value).is_integer())?;
        self.is_exact(op, a, b).then_some((a, b))
    }

    /// The operands of `value`, if it is `op` of an integer and a constant.
    pub fn with_constant(&self, value: Value, op: Binary) -> Option<(Value, i128)> {
        let (a, b) = self.operands(value, op)?;
        Some((a, self.constant(b)?))
    }

    /// The operands of `value`, if it is a right shift by a constant that its type allows.
    pub fn shifted_right(&self, value: Value) -> Option<(Value, u32)> {
        let (a, amount) = self.with_constant(value, Binary::Shr)?;
        (1..self.ty(a).bits().into()).contains(&amount).then_some((a, amount as u32))
    }

    /// Whether `op` of these integers never wraps.
    pub fn is_exact(&self, op: Binary, a: Value, b: Value) -> bool {
        let ty = self.ty(a);
        Range::exact(op, ty, self.range(a), self.range(b)).is_some_and(|range| range.fits(ty))
    }

    /// The operand of a cast between integers.
    pub fn cast_from(&self, value: Value) -> Option<Value> {
        let Op::Cast(a) = self[value].op else { return None };
        (self.ty(a).is_integer() && self.ty(value).is_integer()).then_some(a)
    }

    /// The same number before any casts between integers.
    pub fn uncast(&self, value: Value) -> Value {
        self.ranges.uncast(self.graph(), value)
    }

    /// Whether two integers are plainly the same number, whatever their types.
    pub fn same(&self, a: Value, b: Value) -> bool {
        self.uncast(a) == self.uncast(b)
            || self.constant(a).is_some_and(|a| Some(a) == self.constant(b))
    }
}

/// Building.
impl Rewriter {
    pub fn integer(&mut self, ty: Ty, value: i128) -> Value {
        self.add(Op::Const(ty.integer_bits(value)), ty)
    }

    pub fn float(&mut self, ty: Ty, value: f64) -> Value {
        self.add(Op::Const(ty.float_bits(value)), ty)
    }

    pub fn unary(&mut self, op: Unary, a: Value) -> Value {
        self.add(Op::Unary(op, a), self.ty(a))
    }

    pub fn binary(&mut self, op: Binary, a: Value, b: impl Operand) -> Value {
        let b = b.beside(self, a);
        self.add(Op::Binary(op, a, b), self.ty(a))
    }

    pub fn compare(&mut self, op: Compare, a: Value, b: impl Operand) -> Value {
        let b = b.beside(self, a);
        self.add(Op::Compare(op, a, b), Ty::Bool)
    }

    /// `bound < a`.
    pub fn exceeds(&mut self, a: Value, bound: impl Operand) -> Value {
        let bound = bound.beside(self, a);
        self.compare(Compare::Lt, bound, a)
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: impl Operand) -> Value {
        let otherwise = otherwise.beside(self, then);
        self.add(Op::Select(condition, then, otherwise), self.ty(then))
    }

    pub fn cast(&mut self, a: Value, to: Ty) -> Value {
        self.add(Op::Cast(a), to)
    }

    pub fn bitcast(&mut self, a: Value, to: Ty) -> Value {
        self.add(Op::Bitcast(a), to)
    }

    /// `op` of two integers that are first cast to `ty`.
    pub fn binary_in(&mut self, ty: Ty, op: Binary, a: Value, b: Value) -> Value {
        let (a, b) = (self.cast(a, ty), self.cast(b, ty));
        self.binary(op, a, b)
    }

    /// An integer held to the range of `ty`, in its own type.
    pub fn clamp(&mut self, mut value: Value, ty: Ty) -> Value {
        if self.range(value).min < ty.min_value() {
            value = self.binary(Binary::Max, value, ty.min_value());
        }
        if self.range(value).max > ty.max_value() {
            value = self.binary(Binary::Min, value, ty.max_value());
        }
        value
    }
}

/// A value, or a number that takes the type of the operand beside it.
pub(super) trait Operand {
    fn beside(self, r: &mut Rewriter, other: Value) -> Value;
}

impl Operand for Value {
    fn beside(self, _: &mut Rewriter, _: Value) -> Value {
        self
    }
}

impl Operand for i128 {
    fn beside(self, r: &mut Rewriter, other: Value) -> Value {
        r.integer(r.ty(other), self)
    }
}

impl Operand for f64 {
    fn beside(self, r: &mut Rewriter, other: Value) -> Value {
        r.float(r.ty(other), self)
    }
}

/// The exponent of a power of two.
pub(super) fn log2(number: i128) -> Option<i128> {
    (number > 0 && number.count_ones() == 1).then(|| number.ilog2().into())
}
