//! The methods of `Option` and `Result`, and those of `bool` that make one.

use super::method::method_of;
use super::{Flow, Guess, Lowering, Val};
use crate::front::Type;
use crate::front::guess::Owner;
use crate::front::tree::{Expr, Kind, MethodCall};

impl<'t, 'a> Lowering<'t, 'a> {
    pub(super) fn optional_method(
        &mut self,
        call: &'t MethodCall<'a>,
        at: &'t Expr<'a>,
    ) -> Flow<Option<Val>> {
        let (is_present, payload) = self.optional(&call.receiver)?;
        if let Type::Optional(ty) = self.function.types[call.receiver.ty]
            && matches!(call.name.as_str(), "is_some" | "is_none" | "is_ok" | "is_err")
            && self.scalar(ty).is_some()
        {
            self.guess(Guess::Method(method_of(call, Owner::Borrowed), call.receiver.ty));
        }
        if call.name == "ok_or" {
            call.arguments.iter().for_each(|error| self.discard(error));
        }
        let optional = |payload| Val::Optional { is_present, payload: Box::new(payload) };
        let types = &self.function.types;
        let is_sequence = matches!(types[call.receiver.ty], Type::Optional(held)
            if matches!(types[held], Type::Sequence(..)));
        let nothing = |_: &mut Self| Ok(Val::Nothing);
        let is_lazy =
            |argument: &Expr| argument.is_inert() || matches!(argument.kind, Kind::Callable(_));
        Ok(Some(match (call.name.as_str(), call.arguments.as_slice()) {
            ("unwrap" | "expect" | "unwrap_unchecked", arguments)
                if arguments.iter().all(Expr::is_inert) =>
            {
                self.branch(is_present, |_| Ok(payload), Self::leave_loop)?
            }
            ("ok" | "ok_or", arguments) if arguments.iter().all(Expr::is_inert) => {
                optional(payload)
            }
            // It is computed either way, and may overflow.
            ("ok_or", [error]) if self.scalar(error.ty).is_some() => {
                self.value(error)?;
                optional(payload)
            }
            // The user's loop makes the error.
            ("map_err" | "ok_or_else", [function]) if is_lazy(function) => {
                self.branch(is_present, |_| Ok(optional(payload)), Self::leave_loop)?
            }
            ("as_ref" | "as_deref", []) if is_sequence && matches!(payload, Val::Ref(_)) => {
                optional(payload)
            }
            ("is_some" | "is_ok", []) => Val::truth(is_present),
            ("is_none" | "is_err", []) => Val::truth(self.draft.not(is_present)),
            ("is_some_and" | "is_ok_and" | "is_none_or", [test]) => {
                let otherwise = Val::truth(self.draft.graph.boolean(call.name == "is_none_or"));
                self.branch(
                    is_present,
                    |this| this.call(test, vec![(payload, at)]),
                    |_| Ok(otherwise),
                )?
            }
            ("copied" | "cloned", []) => {
                optional(self.branch(is_present, |this| this.copied(payload, at), nothing)?)
            }
            ("map", [function]) => optional(self.branch(
                is_present,
                |this| this.call(function, vec![(payload, at)]),
                nothing,
            )?),
            ("unwrap_or", [other]) => {
                let other = self.value(other)?;
                self.branch(
                    is_present,
                    |this| this.copied(payload, at),
                    |this| this.copied(other, at),
                )?
            }
            ("unwrap_or_default", []) => {
                let zero = self.zero(self.scalar_of(at)?);
                self.branch(is_present, |_| Ok(payload), |_| Ok(zero))?
            }
            ("and_then", [function]) => {
                let absent = self.absent();
                self.branch(
                    is_present,
                    |this| this.call(function, vec![(payload, at)]),
                    |_| Ok(absent),
                )?
            }
            ("filter", [test]) => {
                let (fails, item) =
                    (Val::truth(self.draft.graph.boolean(false)), payload.clone().borrowed());
                let passes = self.branch(
                    is_present,
                    |this| {
                        let verdict = this.call(test, vec![(item, at)])?;
                        this.truth(verdict, test).map(Val::truth)
                    },
                    |_| Ok(fails),
                )?;
                Val::Optional { is_present: self.truth(passes, test)?, payload: Box::new(payload) }
            }
            ("or", [other]) => {
                let other = self.value(other)?;
                let own = Val::Optional {
                    is_present: self.draft.graph.boolean(true),
                    payload: Box::new(payload),
                };
                self.merge(is_present, own, other)
            }
            ("or_else", [otherwise]) => {
                let own = Val::Optional {
                    is_present: self.draft.graph.boolean(true),
                    payload: Box::new(payload),
                };
                self.branch(is_present, |_| Ok(own), |this| this.instead(otherwise))?
            }
            ("unwrap_or_else", [otherwise]) => self.branch(
                is_present,
                |this| this.settled(payload, at),
                |this| this.instead(otherwise).and_then(|value| this.settled(value, at)),
            )?,
            ("map_or_else", [otherwise, function]) => self.branch(
                is_present,
                |this| this.call(function, vec![(payload, at)]),
                |this| this.instead(otherwise),
            )?,
            ("map_or", [other, function]) => {
                let other = self.value(other)?;
                self.branch(
                    is_present,
                    |this| this.call(function, vec![(payload, at)]),
                    |_| Ok(other),
                )?
            }
            _ => return Ok(None),
        }))
    }

    /// Calls the function for an absent value. That of a `Result` takes the error, which no lane holds.
    fn instead(&mut self, function: &'t Expr<'a>) -> Flow<Val> {
        let id = self.function.callable_named(function);
        let count = id.map_or(0, |id| self.function.callables[id.0].parameters.len());
        self.call(function, vec![(Val::Unusable, function); count])
    }

    /// `then_some` and `then`.
    pub(super) fn then(&mut self, call: &'t MethodCall<'a>) -> Flow<Option<Val>> {
        let ([argument], is_present) = (call.arguments.as_slice(), self.condition(&call.receiver)?)
        else {
            return Ok(None);
        };
        let payload = match call.name == "then" {
            true => self.branch(
                is_present,
                |this| this.call(argument, Vec::new()),
                |_| Ok(Val::Nothing),
            )?,
            false => self.value(argument)?,
        };
        Ok(Some(Val::Optional { is_present, payload: Box::new(payload) }))
    }
}
