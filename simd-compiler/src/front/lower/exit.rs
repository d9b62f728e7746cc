//! Where the user's loop must take over, found as cheaply as can be: once before the loop if the
//! condition is invariant, as a bound on the count if it is affine, and else in every lane.

use super::Lowering;
use super::{Flow, Stop};
use crate::front::draft::{Input, Limit, intern};
use crate::ir::{Compare, Ty, Value};

impl Lowering<'_, '_> {
    /// The current code leaves the loop.
    pub(super) fn exit(&mut self) {
        let always = self.draft.graph.boolean(true);
        let path = std::mem::replace(&mut self.path, always);
        self.exit_if(path);
        self.path = path;
    }

    /// As [`Lowering::exit`], in place of a value.
    pub(super) fn leave_loop<T>(&mut self) -> Flow<T> {
        self.exit();
        Err(Stop::Left)
    }

    /// The current code leaves the loop if `condition` holds.
    pub(super) fn exit_if(&mut self, condition: Value) {
        let exits = self.draft.and(self.path, condition);
        if self.draft.is_invariant(exits) {
            let stays = self.draft.not(exits);
            return self.guard(stays);
        }
        for (part, truth) in self.draft.conjuncts(condition, false) {
            let holds = self.draft.conjunction([(part, truth)]);
            if self.draft.is_invariant(part) {
                self.guard(holds);
            } else if let Some(limits) =
                self.draft.limits_for(part, truth).filter(|_| self.may_limit())
            {
                self.limit(limits);
            } else {
                let fails = self.draft.not(holds);
                let exits = self.draft.and(self.path, fails);
                intern(&mut self.findings.exits, exits);
                self.findings.failures.insert(exits, fails);
            }
        }
    }

    pub fn guard(&mut self, holds: Value) {
        if self.draft.graph.constant(holds) != Some(1) {
            intern(&mut self.findings.guards, holds);
        }
    }

    /// `constant`, with a guard that the input has that value.
    pub fn known(&mut self, input: Input, ty: Ty, constant: i128) -> Value {
        let (actual, constant) =
            (self.draft.input(input, ty), self.draft.graph.integer(ty, constant));
        let agrees = self.draft.graph.compare(Compare::Eq, actual, constant);
        self.guard(agrees);
        constant
    }

    /// Whether the current code runs only at some positions, as at the edges of a stencil.
    fn is_positional(&mut self) -> bool {
        self.draft.variation(self.path).iteration
    }

    /// Whether the current code may impose a limit on all iterations, also those that skip it.
    /// Such a limit may fail in the first few, and then only a loop can try again.
    pub(super) fn may_limit(&mut self) -> bool {
        self.version.may_retry || !self.is_positional()
    }

    pub(super) fn limit(&mut self, limits: Vec<Limit>) {
        self.findings.peels |= self.version.may_retry && self.is_positional();
        limits.into_iter().for_each(|limit| _ = intern(&mut self.findings.limits, limit));
    }
}
