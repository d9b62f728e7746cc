//! Indices that are clamped or mirrored at the edges of a slice, and affine between them.
//!
//! The kernel runs the interior with plain loads, and leaves the edges to the user's loop.

use std::collections::HashMap;

use super::Lowering;
use crate::front::draft::{Draft, Limit};
use crate::ir::{Binary, Compare, Op, Unary, Value};

impl Lowering<'_, '_> {
    /// An index that equals this one in every iteration that the kernel runs.
    pub(super) fn away_from_edges(&mut self, index: Value) -> Value {
        let draft = &mut self.draft;
        if !self.version.may_retry || draft.variation(index).data || draft.affine(index).is_some() {
            return index;
        }
        let (mut interior, mut limits) = (HashMap::new(), Vec::new());
        for value in draft.beneath([index], |_| false) {
            let op = draft.graph[value].op.map_operands(|operand| interior[&operand]);
            let same = draft.graph.add(op, draft.graph.ty(value));
            let (simpler, needed) = choice(draft, same).unwrap_or((same, Vec::new()));
            interior.insert(value, simpler);
            limits.extend(needed);
        }
        if draft.affine(interior[&index]).is_none_or(|(position, _)| position.step.is_zero()) {
            return index;
        }
        self.limit(limits);
        self.findings.peels = true;
        interior[&index]
    }

    /// For each choice by position between data and a constant, the data. Limits keep the kernel there.
    pub fn interior_choices(&mut self, roots: Vec<Value>) -> HashMap<Value, Value> {
        let mut interior = HashMap::new();
        for value in self.draft.beneath(roots, |_| false) {
            let draft = &mut self.draft;
            let Op::Select(mut condition, mut then, mut otherwise) = draft.graph[value].op else {
                continue;
            };
            if let Op::Unary(Unary::Not, opposite) = draft.graph[condition].op {
                (condition, then, otherwise) = (opposite, otherwise, then);
            }
            let truth = draft.is_invariant(otherwise);
            let (variation, arm) =
                (draft.variation(condition), if truth { then } else { otherwise });
            if self.version.may_retry
                && (variation.iteration && !variation.data)
                && truth != draft.is_invariant(then)
                && let Some(limits) = draft.limits_for(condition, truth)
            {
                interior.insert(value, draft.substitute(&[arm], &interior)[0]);
                self.limit(limits);
                self.findings.peels = true;
            }
        }
        interior
    }
}

/// What a clamp or a choice gives in the interior, and where that is.
fn choice(draft: &mut Draft, value: Value) -> Option<(Value, Vec<Limit>)> {
    if !draft.variation(value).iteration {
        return None;
    }
    let (simpler, holds) = match draft.graph[value].op {
        Op::Binary(op @ (Binary::Min | Binary::Max), a, b) => {
            let (moving, bound) = if draft.is_invariant(b) { (a, b) } else { (b, a) };
            let (low, high) = if op == Binary::Min { (moving, bound) } else { (bound, moving) };
            (moving, draft.graph.compare(Compare::Le, low, high))
        }
        Op::Binary(Binary::SaturatingSub, a, b) if !draft.graph.ty(a).is_signed() => {
            (draft.graph.binary(Binary::Sub, a, b), draft.graph.compare(Compare::Le, b, a))
        }
        Op::Select(condition, then, otherwise) => return arm(draft, condition, then, otherwise),
        _ => return None,
    };
    Some((simpler, draft.limits_for(holds, true)?))
}

fn arm(
    draft: &mut Draft,
    condition: Value,
    then: Value,
    otherwise: Value,
) -> Option<(Value, Vec<Limit>)> {
    let (op, a, b) = match draft.graph[condition].op {
        Op::Unary(Unary::Not, opposite) => return arm(draft, opposite, otherwise, then),
        Op::Compare(op, a, b) => (op, a, b),
        _ => return None,
    };
    // 0 and 1 are taken for the lower edge, and any other bound for the upper one.
    let (moving, bound) = if draft.is_invariant(b) { (a, b) } else { (b, a) };
    let is_lower = draft.graph.constant(bound).is_some_and(|edge| edge <= 1);
    if matches!(op, Compare::Eq | Compare::Ne) {
        let (low, high) = if is_lower { (bound, moving) } else { (moving, bound) };
        let differs = draft.graph.compare(Compare::Lt, low, high);
        let arm = if op == Compare::Ne { then } else { otherwise };
        return Some((arm, draft.limits_for(differs, true)?));
    }
    let truth = match [then, otherwise].map(|arm| draft.variation(arm).iteration) {
        [true, false] => true,
        [false, true] => false,
        _ => is_lower == (bound == a),
    };
    Some((if truth { then } else { otherwise }, draft.limits_for(condition, truth)?))
}
