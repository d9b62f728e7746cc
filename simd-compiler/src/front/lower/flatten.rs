//! The items of `flat_map` and `flatten`.

use std::cell::RefCell;

use super::iterate::Walk;
use super::{Flow, Lowering, Place, Val, refuse};
use crate::front::Type;
use crate::front::chain::Source;
use crate::front::flattening::flattened_type;
use crate::front::refusal::Reason;
use crate::front::site::head;
use crate::front::tree::{Expr, Kind};
use crate::ir::{Compare, Value};

pub(super) struct Flattened<'t, 'a> {
    pub inner: Walk<'t, 'a>,
    function: Option<&'t Expr<'a>>,
    call: &'t Expr<'a>,
    /// How many items each of the inner ones gives.
    length: u64,
    /// Those of the latest inner item.
    current: RefCell<Vec<Val>>,
}

impl<'t, 'a> Lowering<'t, 'a> {
    pub(super) fn flattened(
        &mut self,
        inner: Walk<'t, 'a>,
        function: Option<&'t Expr<'a>>,
        call: &'t Expr<'a>,
    ) -> Flow<Walk<'t, 'a>> {
        let Some(length) = self.function.flattened_length(call) else { return unknown(call) };
        let current = RefCell::default();
        Ok(Walk::Flattened(Box::new(Flattened { inner, function, call, length, current })))
    }

    /// The items are asked for in order, from the first.
    pub(super) fn flattened_item(
        &mut self,
        flattened: &Flattened<'t, 'a>,
        index: Value,
        owner: &'t Expr<'a>,
    ) -> Flow<Val> {
        let Flattened { inner, call, length, current, .. } = flattened;
        let Some(index) = self.draft.graph.constant(index) else { return unknown(call) };
        if index % length == 0 {
            let number = self.draft.size(index / length);
            let item = self.item(inner, number, owner)?;
            current.replace(self.parts(flattened, item)?);
        }
        let item = current.borrow().get((index % length) as usize).cloned();
        item.map_or_else(|| unknown(call), Ok)
    }

    /// All that an item gives.
    fn parts(&mut self, flattened: &Flattened<'t, 'a>, item: Val) -> Flow<Vec<Val>> {
        let &Flattened { function, call, length, .. } = flattened;
        let made = match (function, flattened_type(call, &self.function.types)) {
            (None, _) => item,
            (Some(function), Some(Type::Sequence(..))) => {
                self.call(function, vec![(item, call)])?
            }
            (Some(function), _) => {
                // The chain's own closures would run between the items, so they must not write.
                let id = self.function.callable_named(function);
                let body = id.map(|id| (id, &self.function.callables[id.0].body));
                let Some((id, body)) = body.filter(|_| !self.function.may_write(function)) else {
                    return unknown(call);
                };
                let run = |this: &mut Self| this.chain_items(body, length, call);
                self.inline(id, function, vec![(item, call)], run)?
            }
        };
        let is_by_value = matches!(made, Val::Group { is_frozen: false, .. });
        let sequence = self.peel(Place::Temporary(Box::new(made)));
        let count = self.length(&sequence, call)?;
        let walk = if is_by_value { Walk::Values } else { Walk::Elements };
        self.exactly(&walk(sequence, call), count, length, call)
    }

    /// The items of the chain in which a block ends.
    fn chain_items(
        &mut self,
        block: &'t crate::front::tree::Block<'a>,
        length: u64,
        call: &'t Expr<'a>,
    ) -> Flow<Val> {
        block.statements.iter().try_for_each(|statement| self.statement(statement))?;
        let Some(tail) = block.tail.as_deref() else { return unknown(call) };
        if let Kind::Block(inner) = &tail.kind {
            return self.chain_items(inner, length, call);
        }
        let source = Source::read(tail, &self.function.types)?;
        match self.inner_walk(&source)? {
            (walk, Some(count)) if !source.filters() && !source.ends_early() => {
                self.exactly(&walk, count, length, call).map(Val::group)
            }
            _ => unknown(call),
        }
    }

    /// The `count` items of a walk. The user's loop takes over unless there are `length`.
    fn exactly(
        &mut self,
        walk: &Walk<'t, 'a>,
        count: Value,
        length: u64,
        call: &'t Expr<'a>,
    ) -> Flow<Vec<Val>> {
        let wanted = self.draft.size(length);
        self.exit_unless(count, Compare::Eq, wanted);
        let item = |number| {
            let number = self.draft.size(number);
            self.item(walk, number, call)
        };
        (0..length).map(item).collect()
    }
}

fn unknown<T>(call: &Expr) -> Flow<T> {
    refuse(&head(call), Reason::UnknownFlattening)
}
