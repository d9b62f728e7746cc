//! Sums modulo an invariant, as in Adler-32. They run in 64 bits, and are reduced where they are read.

use std::collections::HashMap;

use super::reduction;
use super::rule::Update;
use crate::front::draft::{Affine, Limit, Polynomial};
use crate::front::lower::Lowering;
use crate::ir::{Binary, Compare, Graph, Op, Reduce, Ty, Value};
use crate::passes::Ranges;

/// A wide sum that is congruent to the user's.
#[derive(Clone)]
pub struct Residue {
    /// Of the user's type.
    pub modulus: Value,
    /// What an iteration adds, as `u64`s.
    pub inputs: Vec<Value>,
    /// A bound on the sum after `n` iterations: the coefficients of 1, `n`, `n²` and so on.
    bound: Vec<u128>,
}

/// For each value that is a residue, the wide sum of which it is the remainder.
pub type Residues = HashMap<Value, (Value, Residue)>;

/// The most that a modulus, and so a first value, may be.
const MAX_MODULUS: u64 = 1 << 32;

/// A kernel that could run fewer iterations before its sums overflow is of no use.
const LEAST_COUNT: u128 = 1 << 15;

impl Residue {
    /// Recognises `(top + inputs) % modulus`, and guards that the user's own sum cannot overflow.
    pub fn of(
        lowering: &mut Lowering,
        update: &Update,
        start: Value,
        known: &Residues,
    ) -> Option<Self> {
        let (sum, modulus) = remainder_of(&lowering.draft.graph, update.next)?;
        let ty = lowering.draft.graph.ty(sum);
        if ty.is_signed() || !lowering.draft.is_invariant(modulus) {
            return None;
        }
        let inner = Update::new(&lowering.draft, update.top, sum);
        let found =
            reduction::recognise_update(lowering, &inner.dependents, update.top, sum, start)
                .filter(|found| found.op == Reduce::Add)?;
        let graph = &mut lowering.draft.graph;
        let (ranges, wide_modulus) = (Ranges::new(graph), graph.cast(modulus, Ty::U64));
        let (mut residue, mut most) =
            (Self { modulus, inputs: Vec::new(), bound: vec![MAX_MODULUS.into()] }, wide_modulus);
        for input in found.inputs {
            let (wide, bound) = match known.get(&input).filter(|it| it.1.modulus == modulus) {
                Some((wide, other)) => {
                    residue.grow_by(&other.bound);
                    (*wide, wide_modulus)
                }
                None => {
                    let bound =
                        Some(ranges.of(input).max).filter(|&max| max < MAX_MODULUS.into())?;
                    residue.grow_by(&[bound as u128]);
                    (graph.cast(input, Ty::U64), graph.integer(Ty::U64, bound))
                }
            };
            residue.inputs.push(wide);
            most = graph.binary(Binary::Add, most, bound);
        }
        let fits = |&bits: &u32| {
            let step = |sum: u128, &term| sum.checked_mul(1 << bits)?.checked_add(term);
            residue.bound.iter().rev().try_fold(0, step).is_some_and(|sum| sum <= u64::MAX.into())
        };
        let count = 1 << (LEAST_COUNT.ilog2()..63).rev().find(fits)?;
        let [greatest, largest] =
            [ty.max_value(), MAX_MODULUS.into()].map(|it| graph.integer(Ty::U64, it));
        let one = graph.integer(Ty::U64, 1);
        let most = graph.binary(Binary::Sub, most, one);
        let guards = [
            graph.compare(Compare::Lt, start, modulus),
            graph.compare(Compare::Le, wide_modulus, largest),
            graph.compare(Compare::Le, most, greatest),
        ];
        guards.into_iter().for_each(|holds| lowering.guard(holds));
        let iteration = Affine { step: Polynomial::constant(1), ..Affine::default() };
        lowering
            .findings
            .limits
            .push(Limit { value: iteration, length: lowering.draft.size(count) });
        lowering.findings.repeats = true;
        Some(residue)
    }

    /// Notes that each iteration adds up to this polynomial.
    fn grow_by(&mut self, addend: &[u128]) {
        self.bound.resize(self.bound.len().max(addend.len() + 1), 0);
        self.bound[1..].iter_mut().zip(addend).for_each(|(own, term)| *own += term);
    }

    /// The user's value, from the wide sum.
    pub fn reduced(&self, graph: &mut Graph, wide: Value) -> Value {
        let modulus = graph.cast(self.modulus, Ty::U64);
        let quotient = graph.binary(Binary::Div, wide, modulus);
        let multiple = graph.binary(Binary::Mul, quotient, modulus);
        let remainder = graph.binary(Binary::Sub, wide, multiple);
        graph.cast(remainder, graph.ty(self.modulus))
    }
}

/// The `a` and `b` of `a - a / b * b`.
fn remainder_of(graph: &Graph, value: Value) -> Option<(Value, Value)> {
    let Op::Binary(Binary::Sub, a, product) = graph[value].op else { return None };
    let Op::Binary(Binary::Mul, quotient, b) = graph[product].op else { return None };
    (graph.ty(a).is_integer() && graph[quotient].op == Op::Binary(Binary::Div, a, b))
        .then_some((a, b))
}
