//! Numbers that each iteration computes from those that an earlier one left.

use super::{Binary, Compare, Graph, Op, Reduce, Ty, Unary, Value};

/// The most bytes that the totals of one scan take, so that the shortest vector holds them all.
pub const MAX_LAG_BYTES: usize = 16;

/// `total[i] = rule(total[i - lag])`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Scan {
    /// How a total follows from the earlier one.
    pub rule: Rule,
    /// The invariant totals before iteration 0, earliest first. Their number is the lag.
    pub firsts: Vec<Value>,
}

/// One step of a [`Scan`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// `(total × factor) ∘ input`. Steps may be grouped in any way, which changes how floats round.
    Associative {
        /// The `∘`.
        op: Reduce,
        /// No NaN, if `op` is `Least` or `Greatest`.
        input: Value,
        /// An integer, which needs an integer sum. Or a `bool`: where it is false, the total starts
        /// again from the input.
        factor: Option<Value>,
    },
    /// Any formula. Each lane waits for the one before.
    Serial {
        /// Numbers of the total's type, and `bool`s.
        inputs: Vec<Value>,
        /// The last one gives the new total.
        strokes: Vec<Stroke>,
    },
}

/// An operation of a [`Rule::Serial`], on the results of the strokes at these positions. Each gives
/// a number of the total's type, or a `bool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stroke {
    /// The earlier total.
    Total,
    /// The input at this position.
    Input(usize),
    /// Of a number.
    Unary(Unary, usize),
    /// Of numbers.
    Binary(Binary, usize, usize),
    /// See [`Op::Compare`].
    Compare(Compare, usize, usize),
    /// See [`Op::MulAdd`].
    MulAdd(usize, usize, usize),
    /// Between numbers.
    Select(usize, usize, usize),
}

impl Scan {
    /// How many iterations back it reads.
    pub fn lag(&self) -> u32 {
        self.firsts.len() as u32
    }

    pub(super) fn operands_mut(&mut self) -> Vec<&mut Value> {
        let mut operands: Vec<&mut Value> = match &mut self.rule {
            Rule::Associative { input, factor, .. } => [input].into_iter().chain(factor).collect(),
            Rule::Serial { inputs, .. } => inputs.iter_mut().collect(),
        };
        operands.extend(&mut self.firsts);
        operands
    }

    pub(super) fn is_well_formed(&self, graph: &Graph, ty: Ty) -> bool {
        let is_start = |&first: &Value| graph.ty(first) == ty && graph.is_known_before(first);
        let is_typed = match self.rule {
            Rule::Associative { op, input, factor } => {
                let scales = |factor| factor == ty && ty.is_integer() && op == Reduce::Add;
                op.accepts(ty)
                    && graph.ty(input) == ty
                    && factor.is_none_or(|it| graph.ty(it) == Ty::Bool || scales(graph.ty(it)))
            }
            Rule::Serial { ref inputs, .. } => {
                inputs.iter().all(|&input| [ty, Ty::Bool].contains(&graph.ty(input)))
            }
        };
        is_typed
            && ty != Ty::Bool
            && (1..=MAX_LAG_BYTES).contains(&(self.firsts.len() * ty.bytes() as usize))
            && self.firsts.iter().all(is_start)
    }
}

impl Rule {
    /// The total after `total`, given the bits of the operands.
    pub(super) fn eval(
        &self,
        graph: &Graph,
        ty: Ty,
        total: u64,
        bits: impl Fn(Value) -> u64,
    ) -> u64 {
        match *self {
            Self::Associative { op, input, factor } => match factor
                .map(|it| (graph.ty(it), bits(it)))
            {
                Some((Ty::Bool, 0)) => bits(input),
                Some((Ty::Bool, _)) | None => op.eval(ty, total, bits(input)),
                Some((_, factor)) => op.eval(ty, Binary::Mul.eval(ty, total, factor), bits(input)),
            },
            Self::Serial { ref inputs, ref strokes } => {
                let mut all: Vec<u64> = Vec::new();
                for &stroke in strokes {
                    all.push(match stroke {
                        Stroke::Total => total,
                        Stroke::Input(index) => bits(inputs[index]),
                        Stroke::Unary(op, a) => op.eval(ty, all[a]),
                        Stroke::Binary(op, a, b) => op.eval(ty, all[a], all[b]),
                        Stroke::Compare(op, a, b) => op.eval(ty, all[a], all[b]).into(),
                        Stroke::MulAdd(a, b, c) => super::eval::mul_add(ty, all[a], all[b], all[c]),
                        Stroke::Select(test, a, b) => all[if all[test] != 0 { a } else { b }],
                    });
                }
                all[all.len() - 1]
            }
        }
    }
}

impl Graph {
    /// Whether it has a [`Rule::Serial`].
    pub fn has_serial_scan(&self) -> bool {
        let is_serial = |scan: &Scan| matches!(scan.rule, Rule::Serial { .. });
        self.values().any(|value| matches!(&self[value].op, Op::Scan(scan) if is_serial(scan)))
    }
}
