//! Patterns: what they bind, and when they match.

use super::{Flow, Guess, Lowering, Place, Slot, Val, refuse};
use crate::front::refusal::Reason;
use crate::front::tree::{Expr, Kind, Operator, Pat, PatKind, Variable};
use crate::front::{Scalar, unknown};
use crate::ir::{Compare, Value};

impl<'t, 'a> Lowering<'t, 'a> {
    /// The value that a pattern is matched against.
    pub(super) fn subject(&mut self, expr: &'t Expr<'a>) -> Flow<Val> {
        if let Kind::Callable(_) = expr.kind { Ok(Val::Unusable) } else { self.value(expr) }
    }

    /// Declares the variables of a `let` with no value.
    pub(super) fn declare(&mut self, pat: &'t Pat<'a>) {
        match &pat.kind {
            PatKind::Bind(variable, _) => {
                _ = self.state.insert(Slot::Local(*variable), Val::Nothing)
            }
            PatKind::Typed(inner, names) => {
                self.guess_names(names);
                self.declare(inner);
            }
            PatKind::Tuple(parts)
            | PatKind::Struct(_, _, parts)
            | PatKind::Array { elements: parts, .. } => {
                parts.iter().for_each(|part| self.declare(part));
            }
            _ => {}
        }
    }

    /// As [`Lowering::bind`], for a pattern that this guard follows.
    pub(super) fn bind_guarded(
        &mut self,
        pat: &'t Pat<'a>,
        guard: Option<&Expr>,
        value: Val,
        at: &'t Expr<'a>,
    ) -> Flow<Value> {
        self.has_writing_guard = guard.is_some_and(|guard| self.function.may_write(guard));
        let matches = self.bind(pat, value, at);
        self.has_writing_guard = false;
        matches
    }

    /// Binds the pattern's variables, and gives the condition that it matches. `at` gave the value.
    pub(super) fn bind(&mut self, pat: &'t Pat<'a>, value: Val, at: &'t Expr<'a>) -> Flow<Value> {
        if let PatKind::Value(_)
        | PatKind::Or(_)
        | PatKind::Present(_)
        | PatKind::Absent
        | PatKind::Struct(..)
        | PatKind::Variant(..)
        | PatKind::Unsupported(_) = pat.kind
            && !(matches!(pat.kind, PatKind::Struct(..))
                && self.function.types.record(pat.ty).is_some())
            && let Some(matches) = self.bind_outside(pat, &value, at)?
        {
            if self.has_writing_guard && matches!(pat.kind, PatKind::Or(_)) {
                self.exit_if(matches);
            }
            return Ok(matches);
        }
        let always = self.draft.graph.boolean(true);
        match &pat.kind {
            PatKind::Wild => Ok(always),
            PatKind::Bind(variable, within) => {
                if let Variable { name, is_refutable: true, .. } =
                    &self.function.variables[variable.0]
                {
                    self.guess(Guess::Binding(name.clone()));
                }
                self.state.insert(Slot::Local(*variable), value.clone());
                within.as_deref().map_or(Ok(always), |within| self.bind(within, value, at))
            }
            PatKind::Typed(inner, names) => {
                self.guess_names(names);
                self.bind(inner, value, at)
            }
            PatKind::Reference(inner) => {
                let value =
                    if let Val::Ref(place) = &value { self.read(place, at)? } else { value };
                self.bind(inner, value, at)
            }
            PatKind::Tuple(fields) if fields.is_empty() => Ok(always),
            PatKind::Tuple(fields) => {
                let (group, by_reference) = self.whole(value);
                let part = |this: &mut Self, index: usize| match group {
                    Place::Host { .. } => {
                        this.field(group.clone(), &index.into(), fields[index].ty, at)
                    }
                    _ => this.part(group.clone(), index, at),
                };
                self.bind_parts(fields, part, by_reference, at)
            }
            PatKind::Variant(name, members, parts) => {
                self.bind_variant(pat, (name, members, parts), &value, at)
            }
            PatKind::Struct(position, names, parts) => {
                self.confirm_name(*position);
                let (record, by_reference) = self.whole(value);
                let part = |this: &mut Self, index: usize| {
                    let field = this.function.types.position(pat.ty, &names[index]);
                    this.member(record.clone(), pat.ty, field.unwrap_or(usize::MAX), at)
                };
                self.bind_parts(parts, part, by_reference, at)
            }
            &PatKind::Array { ref elements, rest } => {
                let (group, by_reference) = self.whole(value);
                let count = elements.len() - usize::from(rest.is_some());
                let (length, wanted) = (self.length(&group, at)?, self.draft.size(count as u64));
                let test = if rest.is_some() { Compare::Le } else { Compare::Eq };
                let fits = self.draft.graph.compare(test, wanted, length);
                // Elements are read whether or not the pattern matches.
                self.exit_unless(wanted, Compare::Le, length);
                let part = |this: &mut Self, index: usize| {
                    let mut position = this.draft.size(index as u64);
                    if rest == Some(index) {
                        let others = this.difference(length, wanted);
                        return this.slice(&group, position, others, at);
                    } else if rest.is_some_and(|rest| index > rest) {
                        let from_end = this.draft.size((elements.len() - index) as u64);
                        position = this.difference(length, from_end);
                    }
                    this.element(&group, position, at)
                };
                let matches = self.bind_parts(elements, part, by_reference, at)?;
                Ok(self.draft.and(fits, matches))
            }
            PatKind::Present(inner) => {
                let (is_present, payload) = self.unpack(value, at)?;
                let matches = self.bind(inner, payload, at)?;
                Ok(self.draft.and(is_present, matches))
            }
            PatKind::Absent => {
                let (is_present, _) = self.unpack(value, at)?;
                Ok(self.draft.not(is_present))
            }
            PatKind::Value(expected) => {
                if self.function.types.fields(expected.ty).is_some() {
                    // A constant in a pattern has a derived `PartialEq`.
                    let both = [value, self.value(expected)?];
                    let is_equal = self.compare_fields(Operator::Eq, both, at)?;
                    return self.truth(is_equal, at);
                }
                let (actual, expected) = (self.lane(value, at)?, self.operand(expected)?);
                self.test(Operator::Eq, actual, expected, at)
            }
            PatKind::Range { start, end, is_inclusive } => {
                let actual = self.lane(value, at)?;
                self.is_in_range(actual, [start.as_deref(), end.as_deref()], *is_inclusive, at)
            }
            PatKind::Or(cases) if !pat.declares(&|_| true) => {
                cases.iter().try_fold(self.draft.not(always), |any, case| {
                    let matches = self.bind(case, value.clone(), at)?;
                    // A guard runs once for each alternative that matches.
                    if self.has_writing_guard {
                        let twice = self.draft.and(any, matches);
                        self.exit_if(twice);
                    }
                    Ok(self.draft.or(any, matches))
                })
            }
            PatKind::Or(_) | PatKind::Unsupported(_) => {
                refuse(pat.syntax, Reason::UnsupportedPattern)
            }
        }
    }

    /// The place of a value that is taken apart, and whether its parts bind by reference.
    fn whole(&mut self, value: Val) -> (Place, bool) {
        let by_reference = matches!(value, Val::Ref(_));
        (self.peel(Place::Temporary(Box::new(value))), by_reference)
    }

    fn bind_parts(
        &mut self,
        pats: &'t [Pat<'a>],
        part: impl Fn(&mut Self, usize) -> Flow<Place>,
        by_reference: bool,
        at: &'t Expr<'a>,
    ) -> Flow<Value> {
        let mut all = self.draft.graph.boolean(true);
        for (index, pat) in
            pats.iter().enumerate().filter(|(_, pat)| !matches!(pat.kind, PatKind::Wild))
        {
            let place = part(self, index)?;
            let takes_value = !by_reference || matches!(pat.kind, PatKind::Reference(_));
            let value = if takes_value { self.read(&place, at)? } else { Val::Ref(place) };
            let matches = self.bind(pat, value, at)?;
            all = self.draft.and(all, matches);
        }
        Ok(all)
    }

    pub(super) fn test(
        &mut self,
        operator: Operator,
        a: (Value, Scalar),
        b: (Value, Scalar),
        at: &'t Expr<'a>,
    ) -> Flow<Value> {
        let holds = self.operate(operator, a, b, at)?;
        self.truth(holds, at)
    }

    pub(super) fn is_in_range(
        &mut self,
        (value, scalar): (Value, Scalar),
        bounds: [Option<&'t Expr<'a>>; 2],
        is_inclusive: bool,
        at: &'t Expr<'a>,
    ) -> Flow<Value> {
        let [start, end] = bounds.map(|bound| bound.map(|bound| self.operand(bound)).transpose());
        let (start, end) = (start?, end?);
        let constant = |bound: Option<(Value, Scalar)>| {
            self.draft
                .graph
                .integer_constant(bound.filter(|bound| bound.1 == scalar && scalar.is_integer())?.0)
        };
        if let (Some(low), Some(high)) =
            (constant(start), constant(end).map(|end| end - i128::from(!is_inclusive)))
            && low <= high
        {
            return Ok(self.lanes(scalar, |lanes| lanes.is_between(value, low, high)));
        }
        let below = if is_inclusive { Operator::Le } else { Operator::Lt };
        let mut within = self.draft.graph.boolean(true);
        for (operator, bound) in [(Operator::Ge, start), (below, end)] {
            let Some(bound) = bound else { continue };
            let holds = self.test(operator, (value, scalar), bound, at)?;
            within = self.draft.and(within, holds);
        }
        Ok(within)
    }

    /// Whether an `Option` is present, and its payload.
    pub(super) fn optional(&mut self, expr: &'t Expr<'a>) -> Flow<(Value, Val)> {
        let value = self.value(expr)?;
        self.unpack(value, expr)
    }

    pub(super) fn unpack(&mut self, value: Val, at: &'t Expr<'a>) -> Flow<(Value, Val)> {
        if let Some(parts) = self.unpack_outside(&value, at)? {
            return Ok(parts);
        }
        let (place, by_reference) = self.whole(value);
        match self.held(&place) {
            Some(Val::Optional { is_present, payload }) if by_reference => {
                Ok((is_present, payload.frozen()))
            }
            Some(Val::Optional { is_present, payload }) => Ok((is_present, *payload)),
            _ => refuse(at, Reason::OpaqueScrutinee(unknown::quoted(at))),
        }
    }
}
