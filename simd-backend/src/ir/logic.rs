//! Boolean algebra, by binary decision diagram.
//!
//! Every `bool` value has a function of the opaque conditions beneath it, and equal functions are
//! one diagram. So the path conditions of any `if`/`else` tree merge back into the condition that
//! they split, in whatever order they are joined.

use super::{Binary, FastMap, Graph, Op, Unary, Value};

/// The most work spent on one node. Past it the node is opaque, which keeps the total linear.
const BUDGET: u32 = 256;

/// An index into [`Logic::decisions`], doubled, plus one if negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Function(u32);

const FALSE: Function = Function(0);
const TRUE: Function = Function(1);

impl Function {
    fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }

    fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }
}

/// `if condition { then } else { otherwise }`, where both test only earlier conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Decision {
    condition: Value,
    then: Function,
    otherwise: Function,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Logic {
    /// Numbered from 1, since 0 is the constant.
    decisions: Vec<Decision>,
    unique: FastMap<Decision, Function>,
    choices: FastMap<[Function; 3], Function>,
    functions: FastMap<Value, Function>,
    /// The earliest value of each function.
    earliest: FastMap<Function, Value>,
}

impl Logic {
    pub(super) fn define(&mut self, value: Value, op: &Op) {
        let opaque = Decision { condition: value, then: TRUE, otherwise: FALSE };
        let function = self.function(op).unwrap_or_else(|| self.intern(opaque));
        self.functions.insert(value, function);
        self.earliest.entry(function).or_insert(value);
    }

    fn function(&mut self, op: &Op) -> Option<Function> {
        let of = |value| self.functions.get(&value).copied();
        let choice = match *op {
            Op::Const(bits) => return Some(FALSE.negated_if(bits != 0)),
            Op::Unary(Unary::Not, a) => return Some(of(a)?.negated_if(true)),
            Op::Binary(Binary::And, a, b) => [of(a)?, of(b)?, FALSE],
            Op::Binary(Binary::Or, a, b) => [of(a)?, TRUE, of(b)?],
            Op::Binary(Binary::Xor, a, b) => [of(a)?, of(b)?.negated_if(true), of(b)?],
            Op::Select(condition, a, b) => [of(condition)?, of(a)?, of(b)?],
            _ => return None,
        };
        self.choose(choice, &mut { BUDGET })
    }

    fn choose(&mut self, choice: [Function; 3], budget: &mut u32) -> Option<Function> {
        match choice {
            [TRUE, result, _] | [FALSE, _, result] | [result, TRUE, FALSE] => return Some(result),
            [test, FALSE, TRUE] => return Some(test.negated_if(true)),
            [_, then, otherwise] if then == otherwise => return Some(then),
            _ => {}
        }
        if let Some(&known) = self.choices.get(&choice) {
            return Some(known);
        }
        *budget = budget.checked_sub(1)?;
        let condition = choice.iter().filter_map(|&f| Some(self.top(f)?.condition)).max()?;
        let branches = choice.map(|function| match self.top(function) {
            Some(top) if top.condition == condition => (top.then, top.otherwise),
            _ => (function, function),
        });
        let then = self.choose(branches.map(|branch| branch.0), budget)?;
        let otherwise = self.choose(branches.map(|branch| branch.1), budget)?;
        let result = self.intern(Decision { condition, then, otherwise });
        self.choices.insert(choice, result);
        Some(result)
    }

    fn top(&self, function: Function) -> Option<Decision> {
        let index = (function.0 as usize / 2).checked_sub(1)?;
        Some(self.decisions[index].negated_if(function.is_negated()))
    }

    fn intern(&mut self, decision: Decision) -> Function {
        if decision.then == decision.otherwise {
            return decision.then;
        }
        let negated = decision.otherwise.is_negated();
        let decision = decision.negated_if(negated);
        let function = self.unique.entry(decision).or_insert_with(|| {
            self.decisions.push(decision);
            Function(self.decisions.len() as u32 * 2)
        });
        function.negated_if(negated)
    }
}

impl Decision {
    fn negated_if(self, negate: bool) -> Self {
        let (then, otherwise) = (self.then.negated_if(negate), self.otherwise.negated_if(negate));
        Self { then, otherwise, ..self }
    }
}

impl Graph {
    /// A constant, or a value beneath `op`, that equals it. An equal value from elsewhere will not
    /// do: it may belong to an inner loop, or depend on more than `op` does.
    pub(super) fn fold_logic(&mut self, op: &Op) -> Option<Value> {
        let function = self.logic.function(op)?;
        if function == FALSE || function == TRUE {
            return Some(self.boolean(function == TRUE));
        }
        let earliest = *self.logic.earliest.get(&function)?;
        let mut pending = std::collections::BTreeSet::from_iter(op.operands());
        for _ in 0..BUDGET {
            let value = pending.pop_last().filter(|&value| value >= earliest)?;
            if self.logic.functions.get(&value) == Some(&function) {
                return Some(value);
            }
            if let op @ (Op::Unary(..) | Op::Binary(..) | Op::Select(..)) = &self[value].op {
                pending.extend(op.operands());
            }
        }
        None
    }
}
