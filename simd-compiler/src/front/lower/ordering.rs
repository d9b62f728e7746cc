//! `cmp::Ordering`, as its `i8`.

use quote::quote;

use super::{Flow, Lowering, Val, refuse};
use crate::front::refusal::Reason;
use crate::front::tree::{Expr, MethodCall, Operator};
use crate::front::{Scalar, spelling};
use crate::ir::{Binary, Compare, Ty, Unary, Value};

const ORDER: Scalar = Scalar::Primitive(Ty::I8);

impl<'t, 'a> Lowering<'t, 'a> {
    /// `cmp` or `partial_cmp`.
    pub(super) fn ordering(
        &mut self,
        a: (Value, Scalar),
        b: (Value, Scalar),
        is_partial: bool,
        at: &'t Expr<'a>,
    ) -> Flow<Val> {
        let (is_less, is_greater) =
            (self.test(Operator::Lt, a, b, at)?, self.test(Operator::Gt, a, b, at)?);
        let [less, greater] = [is_less, is_greater].map(|it| self.draft.graph.cast(it, Ty::I8));
        let order = Val::Lane(self.draft.graph.binary(Binary::Sub, greater, less), ORDER);
        if !is_partial {
            return Ok(order);
        }
        let is_at_most = self.test(Operator::Le, a, b, at)?;
        Ok(Val::Optional {
            is_present: self.draft.or(is_at_most, is_greater),
            payload: Box::new(order),
        })
    }

    pub(super) fn ordering_constant(&mut self, name: &'t Expr<'a>) -> Flow<Val> {
        let text = spelling(name);
        let position = ["Less", "Equal", "Greater"].iter().position(|it| text.ends_with(it));
        let Some(position) = position.filter(|_| self.can_name(name)) else {
            return refuse(name, Reason::ShadowedItem(text));
        };
        let value = position as i8 - 1;
        let is_it = self.outside_truth(quote!((::core::convert::identity::<::core::cmp::Ordering>(#name) as ::core::primitive::i8 == #value)), name);
        self.guard(is_it);
        Ok(Val::Lane(self.draft.graph.integer(Ty::I8, value.into()), ORDER))
    }

    pub(super) fn ordering_method(&mut self, call: &'t MethodCall<'a>) -> Flow<Option<Val>> {
        let (order, zero) = (self.operand(&call.receiver)?.0, self.draft.graph.integer(Ty::I8, 0));
        let graph = &mut self.draft.graph;
        Ok(Some(match (call.name.as_str(), call.arguments.as_slice()) {
            ("is_eq", []) => Val::truth(graph.compare(Compare::Eq, order, zero)),
            ("is_ne", []) => Val::truth(graph.compare(Compare::Ne, order, zero)),
            ("is_lt", []) => Val::truth(graph.compare(Compare::Lt, order, zero)),
            ("is_le", []) => Val::truth(graph.compare(Compare::Le, order, zero)),
            ("is_gt", []) => Val::truth(graph.compare(Compare::Lt, zero, order)),
            ("is_ge", []) => Val::truth(graph.compare(Compare::Le, zero, order)),
            ("reverse", []) => Val::Lane(graph.unary(Unary::Neg, order), ORDER),
            ("then", [other]) => {
                let (is_tie, other) =
                    (graph.compare(Compare::Eq, order, zero), self.operand(other)?.0);
                Val::Lane(self.draft.select(is_tie, other, order), ORDER)
            }
            _ => return Ok(None),
        }))
    }
}
