//! Finds the rule by which a running value's next total follows from an earlier one.

use std::collections::HashMap;

use super::reduction::{self, Dependents};
use crate::front::draft::Draft;
use crate::ir::{Binary, Compare, Graph, Op, Reduce, Rule, Stroke, Ty, Unary, Value};
use crate::passes::Ranges;

/// How an iteration gets from `top` to `next`.
pub struct Update {
    pub top: Value,
    pub next: Value,
    pub dependents: Dependents,
}

/// A value as `(total × factor) ∘ input`. With no operator yet, the input counts only where the
/// factor drops the total.
#[derive(Clone, Copy)]
struct Form {
    op: Option<Reduce>,
    factor: Value,
    input: Value,
}

impl Update {
    pub fn new(draft: &Draft, top: Value, next: Value) -> Self {
        Self { top, next, dependents: Dependents::new(draft, top, next) }
    }

    fn is_free(&self, value: Value) -> bool {
        !self.dependents.has(value)
    }

    /// The form of `next`, from that of `top`, of any value that does not depend on it, and of each
    /// operation in between.
    fn form(
        &self,
        graph: &mut Graph,
        own: Form,
        free: Value,
        step: impl Fn(&mut Graph, Value, &dyn Fn(Value) -> Option<Form>) -> Option<Form>,
    ) -> Option<Form> {
        let mut known = HashMap::from([(self.top, own)]);
        for value in self.dependents.after(self.top) {
            let of = |input| match self.is_free(input) {
                true => Some(Form { op: None, factor: free, input }),
                false => known.get(&input).copied(),
            };
            let form = step(graph, value, &of)?;
            known.insert(value, form);
        }
        known.get(&self.next).copied()
    }

    /// One operator, where some iterations start again. With none, the last value is held.
    pub fn segmented(&self, graph: &mut Graph) -> Option<(Option<Reduce>, Value, Value)> {
        let ty = graph.ty(self.top);
        let own =
            Form { op: None, factor: graph.boolean(true), input: graph.add(Op::Const(0), ty) };
        let input_for = |graph: &mut Graph, form: Form, op: Reduce| {
            let identity = graph.add(Op::Const(op.identity(ty)), ty);
            match form.op {
                Some(own) => (own == op).then_some(form.input),
                None => Some(graph.select(form.factor, identity, form.input)),
            }
        };
        let never = graph.boolean(false);
        let form = self.form(graph, own, never, |graph, value, of| match graph[value].op {
            Op::Binary(op, a, b) if self.is_free(b) || (self.is_free(a) && op.commutes()) => {
                let (total, mut operand) = if self.is_free(b) { (a, b) } else { (b, a) };
                if op == Binary::Sub {
                    operand = graph.unary(Unary::Neg, operand);
                }
                let op = reduction::operator(if op == Binary::Sub { Binary::Add } else { op }, ty)?;
                let before = input_for(graph, of(total)?, op)?;
                Some(Form { op: Some(op), input: graph.combine(op, before, operand), ..of(total)? })
            }
            Op::Select(condition, a, b) if self.is_free(condition) => {
                let (a, b) = (of(a)?, of(b)?);
                let op = a.op.or(b.op);
                let [then, otherwise] =
                    [a, b].map(|arm| op.map_or(Some(arm.input), |op| input_for(graph, arm, op)));
                let factor = graph.select(condition, a.factor, b.factor);
                Some(Form { op, factor, input: graph.select(condition, then?, otherwise?) })
            }
            _ => None,
        })?;
        Some((form.op, form.input, form.factor))
    }

    /// `total * factor + input`, of integers.
    pub fn affine(&self, graph: &mut Graph) -> Option<Rule> {
        let ty = Some(graph.ty(self.top)).filter(|ty| ty.is_integer())?;
        let (zero, one, ranges) = (graph.integer(ty, 0), graph.integer(ty, 1), Ranges::new(graph));
        let own = Form { op: None, factor: one, input: zero };
        let both = |graph: &mut Graph, op, a: Form, b: Form| Form {
            factor: graph.binary(op, a.factor, b.factor),
            input: graph.binary(op, a.input, b.input),
            ..own
        };
        let scaled = |graph: &mut Graph, op, a: Form, by: Value| {
            both(graph, op, a, Form { factor: by, input: by, ..own })
        };
        let form = self.form(graph, own, zero, |graph, value, of| match graph[value].op {
            Op::Binary(op @ (Binary::Add | Binary::Sub), a, b) => {
                Some(both(graph, op, of(a)?, of(b)?))
            }
            Op::Binary(op @ (Binary::Mul | Binary::Shl), a, b) if self.is_free(b) => {
                Some(scaled(graph, op, of(a)?, b))
            }
            Op::Binary(Binary::Mul, a, b) if self.is_free(a) => {
                Some(scaled(graph, Binary::Mul, of(b)?, a))
            }
            // Bits that fill the room which a shift has made.
            Op::Binary(Binary::Or | Binary::Xor, a, b) if self.is_free(a) || self.is_free(b) => {
                let (total, bits) = if self.is_free(b) { (of(a)?, b) } else { (of(b)?, a) };
                let room =
                    (graph.constant(total.factor)? | graph.constant(total.input)?).trailing_zeros();
                ranges.of(bits).within(0, (1 << room) - 1).then(|| {
                    both(graph, Binary::Add, total, Form { factor: zero, input: bits, ..own })
                })
            }
            Op::Unary(Unary::Neg, a) => {
                Some(both(graph, Binary::Sub, Form { factor: zero, ..own }, of(a)?))
            }
            Op::Select(condition, a, b) if self.is_free(condition) => {
                let (a, b) = (of(a)?, of(b)?);
                let factor = graph.select(condition, a.factor, b.factor);
                Some(Form { factor, input: graph.select(condition, a.input, b.input), ..own })
            }
            _ => None,
        })?;
        let factor = Some(form.factor).filter(|&factor| factor != one);
        Some(Rule::Associative { op: Reduce::Add, input: form.input, factor })
    }

    /// Any update of a `bool`, as a byte: it is kept or dropped, and then perhaps flipped.
    pub fn logical(&self, draft: &mut Draft) -> Option<Rule> {
        if self.dependents.after(self.top).any(|value| reduction::is_carried(draft, value)) {
            return None;
        }
        let [if_false, if_true] = [false, true].map(|truth| {
            let truth = draft.graph.boolean(truth);
            draft.substitute(&[self.next], &HashMap::from([(self.top, truth)]))[0]
        });
        let keeps = draft.graph.binary(Binary::Xor, if_false, if_true);
        let factor = Some(keeps).filter(|&keeps| draft.graph.constant(keeps) != Some(1));
        Some(Rule::Associative {
            op: Reduce::Xor,
            input: draft.graph.cast(if_false, Ty::U8),
            factor,
        })
    }

    /// The value at the top of an iteration, of bits that only move by a constant.
    pub fn moved(&self, graph: &mut Graph, start: Value) -> Option<Value> {
        let (ty, bits) = (graph.ty(start), graph.ty(start).bits());
        let shift = |value: Value| match graph[value].op {
            Op::Binary(op @ (Binary::Shl | Binary::Shr), a, by) if a == self.top => {
                Some((op, graph.constant(by).filter(|&by| by < bits.into())?))
            }
            _ => None,
        };
        let (op, by) = match graph[self.next].op {
            Op::Binary(Binary::Or, a, b) if !ty.is_signed() => match (shift(a)?, shift(b)?) {
                ((Binary::Shl, left), (Binary::Shr, right))
                | ((Binary::Shr, right), (Binary::Shl, left))
                    if left + right == bits.into() =>
                {
                    (None, left)
                }
                _ => return None,
            },
            _ => shift(self.next).map(|(op, by)| (Some(op), by))?,
        };
        let [by, width, last] =
            [by as u32, bits, bits - 1].map(|it| graph.integer(Ty::U32, it.into()));
        let iteration = graph.add(Op::Iteration, Ty::U32);
        let shifted = |graph: &mut Graph, op, amount| {
            let amount = graph.cast(amount, ty);
            graph.binary(op, start, amount)
        };
        let Some(op) = op else {
            let left = graph.binary(Binary::Mul, iteration, by);
            let [left, right] =
                [left, graph.unary(Unary::Neg, left)].map(|it| graph.binary(Binary::And, it, last));
            let (high, low) =
                (shifted(graph, Binary::Shl, left), shifted(graph, Binary::Shr, right));
            return Some(graph.binary(Binary::Or, high, low));
        };
        let steps = graph.binary(Binary::Min, iteration, width);
        let distance = graph.binary(Binary::Mul, steps, by);
        let amount = graph.binary(Binary::Min, distance, last);
        let moved = shifted(graph, op, amount);
        if op == Binary::Shr && ty.is_signed() {
            return Some(moved);
        }
        let (remains, zero) = (graph.compare(Compare::Lt, distance, width), graph.integer(ty, 0));
        Some(graph.select(remains, moved, zero))
    }

    /// The operations as they are, if all work at the total's width and every target has them.
    pub fn serial(&self, graph: &Graph) -> Option<Rule> {
        let ty = Some(graph.ty(self.top)).filter(|&ty| ty != Ty::Bool)?;
        let (mut inputs, mut strokes) = (Vec::new(), vec![Stroke::Total]);
        let mut positions = HashMap::from([(self.top, 0)]);
        for value in self.dependents.after(self.top) {
            let mut at = |operand: Value| {
                [ty, Ty::Bool].contains(&graph.ty(operand)).then(|| {
                    *positions.entry(operand).or_insert_with(|| {
                        strokes.push(Stroke::Input(inputs.len()));
                        inputs.push(operand);
                        strokes.len() - 1
                    })
                })
            };
            let stroke = match graph[value].op {
                Op::Compare(op, a, b) => Stroke::Compare(op, at(a)?, at(b)?),
                _ if graph.ty(value) != ty => return None,
                Op::Unary(op @ (Unary::Neg | Unary::Not | Unary::Abs | Unary::Sqrt), a) => {
                    Stroke::Unary(op, at(a)?)
                }
                Op::Binary(op, a, b) if is_native(op, ty) => Stroke::Binary(op, at(a)?, at(b)?),
                Op::MulAdd(a, b, c) => Stroke::MulAdd(at(a)?, at(b)?, at(c)?),
                Op::Select(test, a, b) => Stroke::Select(at(test)?, at(a)?, at(b)?),
                _ => return None,
            };
            positions.insert(value, strokes.len());
            strokes.push(stroke);
        }
        Some(Rule::Serial { inputs, strokes })
    }
}

fn is_native(op: Binary, ty: Ty) -> bool {
    use Binary::*;
    match op {
        Add | Sub | Mul | And | Or | Xor | Shl | Shr | Min | Max | SaturatingAdd
        | SaturatingSub => true,
        Div => ty.is_float(),
        _ => false,
    }
}
