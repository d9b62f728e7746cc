//! Recognises a reduction in how a variable's next value comes from its last.

use std::collections::{BTreeSet, HashMap};

use crate::front::draft::Draft;
use crate::front::lower::Lowering;
use crate::ir::{Binary, Compare, Op, Reduce, Reduction, Ty, Unary, Value};

/// The values between a variable's value at the top of an iteration and some root.
pub struct Dependents(BTreeSet<Value>);

impl Dependents {
    pub fn new(draft: &Draft, top: Value, root: Value) -> Self {
        let mut found = BTreeSet::from([top]);
        for value in draft.beneath([root], |value| value <= top) {
            if draft.graph[value].op.operands().iter().any(|operand| found.contains(operand)) {
                found.insert(value);
            }
        }
        Self(found)
    }

    pub fn has(&self, value: Value) -> bool {
        self.0.contains(&value)
    }

    /// All but the top value itself, operands first.
    pub fn after(&self, top: Value) -> impl Iterator<Item = Value> {
        self.0.iter().copied().filter(move |&value| value != top)
    }
}

/// `next` as `if mask { value } else { old }`.
pub fn assigned(draft: &mut Draft, next: Value, old: Value) -> (Value, Value) {
    let is_choice = |value| match draft.graph[value].op {
        Op::Select(..) => true,
        Op::Binary(Binary::And | Binary::Or, ..) => draft.graph.ty(value) == Ty::Bool,
        _ => false,
    };
    let mut choices = draft.beneath([next], |value| !is_choice(value));
    choices.retain(|&value| is_choice(value));
    let (always, never) = (draft.graph.boolean(true), draft.graph.boolean(false));
    let mut found = HashMap::from([(old, (never, old))]);
    for choice in choices {
        let (condition, then, otherwise) = match draft.graph[choice].op {
            Op::Select(condition, then, otherwise) => (condition, then, otherwise),
            // A truth that is set to a constant has become plain logic.
            Op::Binary(op, a, b) => {
                let (test, kept) = if found.contains_key(&a) { (b, a) } else { (a, b) };
                if op == Binary::Or { (test, always, kept) } else { (test, kept, never) }
            }
            _ => continue,
        };
        if choice == old || !(found.contains_key(&then) || found.contains_key(&otherwise)) {
            continue;
        }
        let [(first_mask, first), (second_mask, second)] =
            [then, otherwise].map(|arm| found.get(&arm).copied().unwrap_or((always, arm)));
        let value = match () {
            () if first_mask == never => second,
            () if second_mask == never => first,
            () => draft.graph.select(condition, first, second),
        };
        found.insert(choice, (draft.select(condition, first_mask, second_mask), value));
    }
    found.get(&next).copied().unwrap_or((always, next))
}

/// A condition of the form `mask && key beats best`.
#[derive(Clone, Copy)]
pub struct Contender {
    pub mask: Value,
    pub key: Value,
    pub best: Value,
    pub greater_wins: bool,
    pub tie_wins: bool,
    /// It is a negated comparison, which a NaN wins.
    pub is_negated: bool,
}

impl Contender {
    /// `best` is the only part of the condition that depends on `top`.
    pub fn find(draft: &mut Draft, condition: Value, top: Value) -> Option<Self> {
        let dependents = Dependents::new(draft, top, condition);
        let parts = draft.conjuncts(condition, true);
        let (tests, others): (Vec<_>, Vec<_>) =
            parts.into_iter().partition(|part| dependents.has(part.0));
        let [(test, truth)] = tests[..] else { return None };
        let Op::Compare(op @ (Compare::Lt | Compare::Le), a, b) = draft.graph[test].op else {
            return None;
        };
        let (lesser, greater) = if truth { (a, b) } else { (b, a) };
        let greater_wins = dependents.has(lesser);
        let (key, best) = if greater_wins { (greater, lesser) } else { (lesser, greater) };
        let (mask, tie_wins) = (draft.conjunction(others), (op == Compare::Le) == truth);
        (!dependents.has(key)).then_some(Self {
            mask,
            key,
            best,
            greater_wins,
            tie_wins,
            is_negated: !truth,
        })
    }

    /// Leaves NaNs to the user's loop, if they would win.
    pub fn exclude_nan(&self, lowering: &mut Lowering, start: Value) {
        let draft = &mut lowering.draft;
        if self.is_negated && draft.graph.ty(self.key).is_float() {
            let is_nan = draft.graph.compare(Compare::Ne, self.key, self.key);
            let start_is_nan = draft.graph.compare(Compare::Ne, start, start);
            let exits = draft.and(self.mask, is_nan);
            lowering.findings.exits.push(exits);
            if draft.is_invariant(start_is_nan) {
                let is_number = draft.not(start_is_nan);
                lowering.guard(is_number);
            } else {
                lowering.findings.exits.push(start_is_nan);
            }
        }
    }
}

/// The operator and the inputs that lead from the top value to some value.
type Steps = (Option<Reduce>, Vec<Value>);

/// As [`recognise`], for an update that may have folded away, as `+= 0` does.
pub fn recognise_update(
    lowering: &mut Lowering,
    dependents: &Dependents,
    top: Value,
    next: Value,
    start: Value,
) -> Option<Reduction> {
    let ty = lowering.draft.graph.ty(top);
    if next == top && ty.is_integer() {
        let inputs = vec![lowering.draft.graph.integer(ty, 0)];
        return Some(Reduction { op: Reduce::Add, start, inputs, ordered: false });
    }
    recognise(lowering, dependents, top, next, start, true)
}

pub fn recognise(
    lowering: &mut Lowering,
    dependents: &Dependents,
    top: Value,
    next: Value,
    start: Value,
    is_strict: bool,
) -> Option<Reduction> {
    let ty = lowering.draft.graph.ty(top);
    let (op, inputs) = match ty {
        Ty::Bool if dependents.after(top).any(|it| is_carried(&lowering.draft, it)) => return None,
        Ty::Bool => logic(&mut lowering.draft, top, next)?,
        _ => {
            let mut chain = Chain {
                known: HashMap::from([(top, (None, Vec::new()))]),
                dependents,
                top,
                contenders: Vec::new(),
                is_strict,
            };
            for value in dependents.after(top) {
                let steps = chain.steps(&mut lowering.draft, value);
                chain.known.extend(steps.map(|steps| (value, steps)));
            }
            let steps = chain.known.remove(&next)?;
            chain.contenders.iter().for_each(|contender| contender.exclude_nan(lowering, start));
            steps
        }
    };
    let op = op?;
    let ordered = is_strict && ty.is_float() && matches!(op, Reduce::Add | Reduce::Mul);
    Some(Reduction { op, start, inputs, ordered })
}

/// Whether a value brings something from another iteration.
pub fn is_carried(draft: &Draft, value: Value) -> bool {
    matches!(draft.graph[value].op, Op::Previous { .. } | Op::Scan(_))
}

/// A `bool` has two values, so its next one shows the operator.
fn logic(draft: &mut Draft, top: Value, next: Value) -> Option<Steps> {
    let [if_false, if_true] = [false, true].map(|truth| {
        let truth = draft.graph.boolean(truth);
        draft.substitute(&[next], &HashMap::from([(top, truth)]))[0]
    });
    let differ = draft.graph.binary(Binary::Xor, if_false, if_true);
    let (op, input) = match [if_false, if_true, differ].map(|value| draft.graph.constant(value)) {
        [Some(0), ..] => (Reduce::And, if_true),
        [_, Some(1), _] => (Reduce::Or, if_false),
        [.., Some(1)] => (Reduce::Xor, if_false),
        _ => return None,
    };
    Some((Some(op), vec![input]))
}

struct Chain<'d> {
    known: HashMap<Value, Steps>,
    dependents: &'d Dependents,
    top: Value,
    contenders: Vec<Contender>,
    is_strict: bool,
}

impl Chain<'_> {
    fn steps(&mut self, draft: &mut Draft, value: Value) -> Option<Steps> {
        let is_free = |value| !self.dependents.has(value);
        match draft.graph[value].op {
            Op::Binary(Binary::Sub, total, input) if is_free(input) => {
                self.then(total, Reduce::Add, draft.graph.unary(Unary::Neg, input))
            }
            Op::Binary(op, a, b) if is_free(a) || is_free(b) => {
                let (total, input) = if is_free(b) { (a, b) } else { (b, a) };
                self.then(total, operator(op, draft.graph.ty(value))?, input)
            }
            Op::MulAdd(a, b, total) if is_free(a) && is_free(b) && !self.is_strict => {
                self.then(total, Reduce::Add, draft.graph.binary(Binary::Mul, a, b))
            }
            Op::Select(condition, then, otherwise)
                if is_free(condition) && !is_free(then) && !is_free(otherwise) =>
            {
                self.either(draft, condition, then, otherwise)
            }
            Op::Select(condition, then, otherwise) if is_free(then) => {
                self.best(draft, condition, then, otherwise)
            }
            Op::Select(condition, then, otherwise) if is_free(otherwise) => {
                let fails = draft.not(condition);
                self.best(draft, fails, otherwise, then)
            }
            _ => None,
        }
    }

    fn then(&self, total: Value, op: Reduce, input: Value) -> Option<Steps> {
        let (earlier, inputs) = self.known.get(&total)?;
        earlier
            .is_none_or(|earlier| earlier == op)
            .then(|| (Some(op), [&inputs[..], &[input]].concat()))
    }

    /// Past their common start, two arms' inputs are chosen in pairs, padded with the identity.
    fn either(
        &self,
        draft: &mut Draft,
        condition: Value,
        then: Value,
        otherwise: Value,
    ) -> Option<Steps> {
        let ((first_op, first), (second_op, second)) =
            (self.known.get(&then)?, self.known.get(&otherwise)?);
        let op = first_op.or(*second_op).filter(|&op| second_op.is_none_or(|other| other == op))?;
        let ty = draft.graph.ty(then);
        let identity = draft.graph.add(Op::Const(op.identity(ty)), ty);
        let pair = |index: usize| {
            let [a, b] =
                [first, second].map(|inputs| inputs.get(index).copied().unwrap_or(identity));
            draft.graph.select(condition, a, b)
        };
        Some((Some(op), (0..first.len().max(second.len())).map(pair).collect()))
    }

    /// `if rival beats total { rival } else { total }`.
    fn best(
        &mut self,
        draft: &mut Draft,
        condition: Value,
        rival: Value,
        total: Value,
    ) -> Option<Steps> {
        let contender = Contender::find(draft, condition, self.top)
            .filter(|it| it.key == rival && it.best == total)?;
        let ty = draft.graph.ty(rival);
        let op = match (ty.is_float(), contender.greater_wins) {
            (false, false) => Reduce::Min,
            (false, true) => Reduce::Max,
            (true, false) => Reduce::Least,
            (true, true) => Reduce::Greatest,
        };
        self.contenders.push(contender);
        let identity = draft.graph.add(Op::Const(op.identity(ty)), ty);
        self.then(total, op, draft.graph.select(contender.mask, rival, identity))
    }
}

pub fn operator(op: Binary, ty: Ty) -> Option<Reduce> {
    Some(match op {
        Binary::Add => Reduce::Add,
        Binary::Mul => Reduce::Mul,
        Binary::And => Reduce::And,
        Binary::Or => Reduce::Or,
        Binary::Xor => Reduce::Xor,
        Binary::Min => Reduce::Min,
        Binary::Max => Reduce::Max,
        Binary::SaturatingAdd if !ty.is_signed() => Reduce::SaturatingAdd,
        _ => return None,
    })
}
