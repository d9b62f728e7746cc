//! Takes a sum apart, and sorts its terms into rows.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::fields::Field;
use super::rows::Monomial;
use super::{LEAST_BYTES, Roller, is_spaced};
use crate::ir::{Binary, Compare, Elements, FastMap, Node, Op, PIECE_BYTES, StreamId, Ty, Value};
use crate::passes::Range;

/// The most loads of one term, and how deep in it they may be.
const MAX_LEAVES: usize = 24;
const MAX_DEPTH: u32 = 24;

/// A value but for the positions that it loads from.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Shape {
    Load(StreamId),
    /// The bit of its byte at which it starts, unless it is only one; its width; its shift.
    Field(StreamId, Ty, [u32; 3]),
    /// A lane operation, with the shapes of its operands.
    Operation(Node, Vec<usize>),
    Other(Value),
}

#[derive(Clone)]
struct Form {
    shape: usize,
    /// The stream and the first bit of each of its loads.
    leaves: Rc<[(StreamId, i64)]>,
    depth: u32,
}

#[derive(Default)]
pub(super) struct Shapes {
    numbers: FastMap<Shape, usize>,
    forms: FastMap<Value, Form>,
}

/// A value that is added, or with `Sub` subtracted.
type Term = (Binary, Value);

pub(super) fn is_lane_operation(op: &Op) -> bool {
    use Op::*;
    matches!(
        op,
        Unary(..)
            | Binary(..)
            | Compare(..)
            | Select(..)
            | Cast(_)
            | SaturatingCast(_)
            | Bitcast(_)
            | Gather(..)
    )
}

impl Roller<'_> {
    /// The sum of `inputs` with block sums, if it has any. Marks the additions that are part of it.
    pub(super) fn sum(&mut self, inputs: &[Value], is_inside: &mut [bool]) -> Option<Value> {
        let total = Some(self.graph.ty(*inputs.first()?)).filter(|ty| ty.is_integer())?;
        let terms = self.terms(inputs, total, is_inside);
        (terms.len() > 1).then_some(())?;
        let mut groups: BTreeMap<_, Vec<Value>> = BTreeMap::new();
        for (sign, term) in terms {
            groups.entry((sign == Binary::Sub, self.form(term).shape)).or_default().push(term);
        }
        let (mut rest, mut monomials, mut bytes) = (Vec::new(), Vec::new(), 0);
        for ((is_negative, _), mut terms) in groups {
            let sign = if is_negative { Binary::Sub } else { Binary::Add };
            for (row, size) in self.rows(&mut terms, total) {
                monomials.extend(row.into_iter().map(|monomial| (sign, monomial)));
                bytes += size;
            }
            rest.extend(terms.into_iter().map(|term| (sign, term)));
        }
        (bytes >= LEAST_BYTES).then_some(())?;
        rest.extend(self.totals(monomials, total)?);
        let zero = self.graph.integer(total, 0);
        Some(rest.into_iter().fold(zero, |sum, (sign, term)| {
            let term = self.graph.cast(term, total);
            self.graph.binary(sign, sum, term)
        }))
    }

    /// Whether `value` is what it would be if it were computed in the type of the sum.
    pub(super) fn is_linear(&self, value: Value, total: Ty) -> bool {
        let Node { ref op, ty } = self.graph[value];
        let exact = match *op {
            _ if !ty.is_integer() => None,
            Op::Cast(a) if self.graph.ty(a).is_integer() => Some(self.range(a)),
            Op::Binary(op, a, b) => Range::exact(op, ty, self.range(a), self.range(b)),
            _ => None,
        };
        exact.is_some_and(|range| ty.bits() >= total.bits() || range.fits(ty))
    }

    fn terms(&mut self, inputs: &[Value], total: Ty, is_inside: &mut [bool]) -> Vec<Term> {
        let (mut terms, mut pending) = (Vec::new(), Vec::new());
        pending.extend(inputs.iter().map(|&input| (Binary::Add, input, 2)));
        while let Some((sign, value, most_uses)) = pending.pop() {
            // What others read too is computed anyway.
            let is_own = inputs.contains(&value)
                || self.uses.get(value.index()).is_some_and(|&uses| uses <= most_uses);
            let opposite = if sign == Binary::Add { Binary::Sub } else { Binary::Add };
            let waiting = pending.len();
            match self.graph[value].op {
                _ if !is_own => {}
                Op::Binary(op @ (Binary::Add | Binary::Sub), a, b)
                    if self.is_linear(value, total) =>
                {
                    pending.extend([
                        (if op == Binary::Sub { opposite } else { sign }, b, 1),
                        (sign, a, 1),
                    ]);
                }
                Op::Cast(a)
                    if self.is_linear(value, total)
                        && matches!(
                            self.graph[a].op,
                            Op::Binary(Binary::Add | Binary::Sub, ..)
                        ) =>
                {
                    pending.push((sign, a, 1));
                }
                Op::Select(condition, a, b) if self.graph.ty(value) == total => {
                    if let Some((base, term)) = self.conditional(condition, [a, b]) {
                        [a, b].iter().for_each(|arm| is_inside[arm.index()] |= *arm != base);
                        terms.push((sign, term));
                        pending.push((sign, base, 2));
                    }
                }
                _ => {}
            }
            if pending.len() == waiting {
                terms.push((sign, value));
            } else {
                is_inside[value.index()] = true;
            }
        }
        terms
    }

    /// A choice between two changes of one number, as that number and a term.
    fn conditional(&mut self, condition: Value, arms: [Value; 2]) -> Option<(Value, Value)> {
        let (graph, ty) = (&mut self.graph, self.kernel.graph.ty(arms[0]));
        let zero = graph.integer(ty, 0);
        let readings = |arm: Value| match graph[arm].op {
            Op::Binary(op @ (Binary::Add | Binary::Sub), base, term) => {
                [(arm, Binary::Add, zero), (base, op, term)]
            }
            _ => [(arm, Binary::Add, zero); 2],
        };
        let pairs = readings(arms[0]).into_iter().flat_map(|a| readings(arms[1]).map(|b| [a, b]));
        let pair @ [(base, ..), _] = pairs.into_iter().find(|[a, b]| a.0 == b.0)?;
        let [a, b] = pair.map(|(_, op, term)| graph.binary(op, zero, term));
        Some((base, graph.select(condition, a, b)))
    }

    pub(super) fn field(&self, value: Value) -> Option<Field> {
        self.fields.get(value.index()).copied().flatten()
    }

    /// The one bit that a comparison tests, and whether it holds where that is set.
    pub(super) fn tested_bit(&self, value: Value) -> Option<(Field, bool)> {
        let Op::Compare(op, a, b) = self.graph[value].op else { return None };
        let (field, is_first) =
            self.field(a).map(|it| (it, true)).or(self.field(b).map(|it| (it, false)))?;
        let other =
            self.graph.constant(if is_first { b } else { a }).filter(|_| field.width == 1)?;
        let holds = |bits| {
            let (a, b) = if is_first { (bits, other) } else { (other, bits) };
            Compare::eval(op, self.graph.ty(self.graph[value].op.operands()[0]), a, b)
        };
        (holds(0) != holds(1 << field.shift)).then(|| (field, !holds(0)))
    }

    /// Whether all values of its shape have its operation, on operands of one shape each.
    pub(super) fn is_modelled(&self, value: Value) -> bool {
        let own = self.shapes.numbers.get(&Shape::Other(value));
        self.shapes.forms.get(&value).is_some_and(|form| Some(&form.shape) != own)
    }

    /// Describes values in the graph's order, so that no description recurses far.
    pub(super) fn describe(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| drop(self.form(value)));
    }

    fn form(&mut self, value: Value) -> Form {
        if let Some(form) = self.shapes.forms.get(&value) {
            return form.clone();
        }
        let (node, mut leaves, mut depth) = (self.graph[value].clone(), Vec::new(), 0);
        let mut shape = if let Some((Field { stream, first, .. }, is_set)) = self.tested_bit(value)
        {
            leaves.push((stream, first));
            Shape::Field(stream, Ty::Bool, [0, 1, is_set.into()])
        } else if let Some(Field { stream, first, width, shift, .. }) = self.field(value) {
            leaves.push((stream, first));
            Shape::Field(
                stream,
                node.ty,
                [if width == 1 { 0 } else { first as u32 % 8 }, width, shift],
            )
        } else if let Op::Load(stream, offset) = node.op {
            leaves.push((stream, offset * i64::from(node.ty.bits())));
            Shape::Load(stream)
        } else if is_lane_operation(&node.op) {
            let (mut operands, any) = (Vec::new(), self.graph.boolean(false));
            let op = node.op.map_operands(|operand| {
                let form = self.form(operand);
                operands.push(form.shape);
                leaves.extend(form.leaves.iter());
                depth = depth.max(form.depth + 1);
                any
            });
            Shape::Operation(Node { op, ..node }, operands)
        } else {
            Shape::Other(value)
        };
        if leaves.len() > MAX_LEAVES || depth > MAX_DEPTH {
            (shape, leaves, depth) = (Shape::Other(value), Vec::new(), 0);
        }
        let next = self.shapes.numbers.len();
        let shape = *self.shapes.numbers.entry(shape).or_insert(next);
        let form = Form { shape, leaves: leaves.into(), depth };
        self.shapes.forms.insert(value, form.clone());
        form
    }

    /// Takes rows out of terms of one shape. Gives each with the bytes that it stands for.
    fn rows(&mut self, terms: &mut Vec<Value>, total: Ty) -> Vec<(Vec<Monomial>, usize)> {
        let leaves = self.form(terms[0]).leaves;
        let counted = self.counted_word(terms[0]);
        let lengths = match counted {
            Some(word) => vec![PIECE_BYTES / self.graph.ty(word).bytes() as usize],
            None => vec![16, 8],
        };
        let mut rows = Vec::new();
        if !leaves.iter().any(|&(stream, _)| is_spaced(self.kernel, stream)) {
            return rows;
        }
        for length in lengths {
            // Any of the loads may be the one that goes through memory in order.
            for leading in 0..leaves.len() {
                let forms = &self.shapes.forms;
                terms.sort_by_key(|term| (forms[term].leaves[leading], forms[term].leaves.clone()));
                let mut start = 0;
                while let Some(row) = terms.get(start..start + length) {
                    match if counted.is_some() {
                        self.bit_counts(row, total)
                    } else {
                        self.row(row, total)
                    } {
                        Some(row) => {
                            terms.drain(start..start + length);
                            rows.push((row, if counted.is_some() { PIECE_BYTES } else { length }));
                        }
                        None => start += length,
                    }
                }
            }
        }
        rows
    }

    /// One block sum for each weight.
    fn totals(&mut self, monomials: Vec<(Binary, Monomial)>, total: Ty) -> Option<Vec<Term>> {
        let (mut terms, mut sums) = (Vec::new(), BTreeMap::<_, (Vec<Elements>, i128)>::new());
        for (sign, Monomial { weight, elements, count, repeats, magnitude }) in monomials {
            let Some(value) = elements else {
                let count = self.graph.integer(total, (count >> repeats).into());
                terms.push((sign, self.graph.binary(Binary::Mul, weight, count)));
                continue;
            };
            let sum = sums.entry((sign == Binary::Sub, weight, repeats)).or_default();
            sum.0.push(Elements { value, count });
            sum.1 = sum.1.saturating_add(magnitude.saturating_mul(count.into()));
        }
        for ((is_negative, weight, repeats), (inputs, magnitude)) in sums {
            let may_wrap = total.bits() <= 32 && repeats == 0;
            (may_wrap || magnitude <= i32::MAX.into()).then_some(())?;
            let (sum, amount) = (
                self.graph.add(Op::Across(inputs), Ty::I32),
                self.graph.integer(Ty::I32, repeats.into()),
            );
            let sum = self.graph.binary(Binary::Shr, sum, amount);
            let sum = self.graph.cast(sum, total);
            terms.push((
                if is_negative { Binary::Sub } else { Binary::Add },
                self.graph.binary(Binary::Mul, sum, weight),
            ));
        }
        Some(terms)
    }
}
