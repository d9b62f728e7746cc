//! Calls that stand for an operator or for `as`.

use super::call::{Argument, unknown_function};
use super::{Flow, Guess, Lowering, Place, Val};
use crate::front::guess::{Callee, Conversion, Spelled};
use crate::front::library::{Item, OperatorMethod};
use crate::front::named::NamedCall;
use crate::front::tree::{Expr, Kind, MethodCall};
use crate::front::{Scalar, Type, TypeId, unknown};
use crate::ir::{Unary, Value};

/// A call's callee, the types of its operands and of its result, and where it is.
struct Call<'t, 'a> {
    callee: Callee<'a>,
    operands: Vec<TypeId>,
    result: TypeId,
    at: &'t Expr<'a>,
}

impl<'t, 'a> Lowering<'t, 'a> {
    /// How generated code writes `ty`, whose lanes are of this type.
    pub(super) fn spelled(&self, ty: TypeId, scalar: Scalar) -> Spelled {
        match self.function.types[ty] {
            Type::Candidate(index) => Spelled::Candidate(self.candidates.all[index].name.clone()),
            _ => Spelled::Lane(scalar),
        }
    }

    /// The types of these arguments of a function.
    pub(super) fn parameters(&self, callee: &Expr, lanes: &[(Value, Scalar)]) -> Vec<Spelled> {
        let Type::Function(parameters, _) = &self.function.types[callee.ty] else {
            return Vec::new();
        };
        parameters.iter().zip(lanes).map(|(&ty, lane)| self.spelled(ty, lane.1)).collect()
    }

    pub(super) fn named_function(
        &mut self,
        named: NamedCall,
        path: &'a syn::ExprPath,
        callee: &'t Expr<'a>,
        arguments: Vec<Argument<'t, 'a>>,
    ) -> Flow<Val> {
        let Type::Function(operands, result) = self.function.types[callee.ty].clone() else {
            return unknown_function(callee);
        };
        if let NamedCall::Numeric = named {
            let value = self.numeric(Callee::Path(path), &operands, result, arguments, callee)?;
            return value.map_or_else(|| unknown_function(callee), Ok);
        }
        let call = Call { callee: Callee::Path(path), operands, result, at: callee };
        self.named(named, &call, arguments)?.map_or_else(|| unknown_function(callee), Ok)
    }

    pub(super) fn named_method(
        &mut self,
        call: &'t MethodCall<'a>,
        at: &'t Expr<'a>,
    ) -> Flow<Option<Val>> {
        let Some(named) = self.function.named_method(call, &self.function.types) else {
            return Ok(None);
        };
        // Such a method borrows its receiver, so it sees what the argument's code does to it.
        let receiver = match named {
            NamedCall::Operator(OperatorMethod::Assign(_)) => {
                Val::Ref(self.assigned(&call.receiver)?)
            }
            _ => self.value(&call.receiver)?,
        };
        let mut arguments = vec![(receiver, &call.receiver)];
        arguments.extend(self.values(&call.arguments)?.into_iter().zip(&call.arguments));
        let operands = arguments.iter().map(|argument| argument.1.ty).collect();
        let call = Call { callee: Callee::Method(call.syntax), operands, result: at.ty, at };
        self.named(named, &call, arguments)
    }

    /// The place that a method of `&mut self` changes. A variable that is not `mut` refers to it.
    pub(super) fn assigned(&mut self, receiver: &'t Expr<'a>) -> Flow<Place> {
        let place = self.place(receiver)?;
        if let Some(value) = self.held(&place) {
            self.is_reference(&value, receiver);
        }
        match receiver.kind {
            Kind::Variable(id) if !self.function.variables[id.0].is_mutable => {
                self.deref(place, receiver)
            }
            _ => Ok(place),
        }
    }

    /// The functions of the standard traits and of `hint` that take lanes.
    fn standard_function(
        &mut self,
        named: NamedCall,
        call: &Call<'t, 'a>,
        lanes: &[(Value, Scalar)],
        mut operands: Vec<Spelled>,
    ) -> Flow<Option<Val>> {
        let Callee::Path(path) = call.callee else { return Ok(None) };
        if let NamedCall::Assume = named {
            self.guess(Guess::Function(path, Item::Hint("assert_unchecked"), Vec::new()));
            return Ok(Some(Val::Nothing));
        }
        let explain = || unknown::explain(self.function, call.at, call.result);
        let to = self.scalar(call.result).ok_or_else(explain)?;
        Ok(match (named, lanes) {
            (NamedCall::Default, []) => {
                self.guess(Guess::Default(path, Some(to)));
                Some(self.zero(to))
            }
            (NamedCall::Convert(how), &[(value, from)]) => {
                let types = (operands.remove(0), self.spelled(call.result, to));
                self.guess(Guess::Conversion { path, from: types.0, to: types.1, how });
                let is_bitwise = from != Scalar::BOOL
                    && to != Scalar::BOOL
                    && from.lane().bits() == to.lane().bits();
                match how {
                    Conversion::Transmute => {
                        is_bitwise.then(|| self.draft.graph.bitcast(value, to.lane()))
                    }
                    _ => self.lanes(from, |lanes| lanes.convert(value, to)),
                }
                .map(|value| Val::Lane(value, to))
            }
            _ => None,
        })
    }

    fn named(
        &mut self,
        named: NamedCall,
        call: &Call<'t, 'a>,
        arguments: Vec<Argument<'t, 'a>>,
    ) -> Flow<Option<Val>> {
        if let (NamedCall::Select, Callee::Path(path), [(test, at), (then, _), (otherwise, _)]) =
            (named, call.callee, &arguments[..])
        {
            self.guess(Guess::Function(path, Item::Hint("select_unpredictable"), vec![Scalar::U8]));
            let test = self.truth(test.clone(), at)?;
            let (then, otherwise) =
                (self.settled(then.clone(), at)?, self.settled(otherwise.clone(), at)?);
            return Ok(Some(self.merge(test, then, otherwise)));
        }
        let lanes = arguments.iter().map(|(value, at)| self.lane(value.clone(), at));
        let lanes = lanes.collect::<Flow<Vec<_>>>()?;
        let types = call.operands.iter().zip(&lanes).map(|(&ty, lane)| self.spelled(ty, lane.1));
        let (mut operands, callee) = (Vec::from_iter(types), call.callee);
        let method = match (named, lanes.as_slice()) {
            (NamedCall::Operator(method), _) => method,
            (NamedCall::Cast, &[(value, from)]) => {
                let explain = || unknown::explain(self.function, call.at, call.result);
                let to = self.scalar(call.result).ok_or_else(explain)?;
                let types = (operands.remove(0), self.spelled(call.result, to));
                self.guess(Guess::Cast { callee, from: types.0, to: types.1, lanes: [from, to] });
                let is_plain = from.small().is_none() && to.small().is_none();
                let cast = self.lanes(from, |lanes| lanes.cast(value, to)).filter(|_| is_plain);
                return Ok(cast.map(|value| Val::Lane(value, to)));
            }
            _ => return self.standard_function(named, call, &lanes, operands),
        };
        self.guess(Guess::Operator { callee, method, operands });
        Ok(match (method, lanes.as_slice(), &arguments[0]) {
            (OperatorMethod::Binary(operator), &[a, b], _) => {
                Some(self.operate(operator, a, b, call.at)?)
            }
            (OperatorMethod::Assign(operator), &[a, b], (Val::Ref(place), name)) => {
                let (place, new) =
                    (self.peel(place.clone()), self.operate(operator, a, b, call.at)?);
                self.assign(&place, new, name)?;
                Some(Val::Nothing)
            }
            (OperatorMethod::Compare { is_partial }, &[a, b], _) => {
                Some(self.ordering(a, b, is_partial, call.at)?)
            }
            (OperatorMethod::Neg, &[(a, scalar)], _) => {
                self.lanes(scalar, |lanes| lanes.negate(a)).map(|it| Val::Lane(it, scalar))
            }
            (OperatorMethod::Not, &[(a, scalar)], _)
                if scalar.is_integer() || scalar == Scalar::BOOL =>
            {
                Some(Val::Lane(self.draft.graph.unary(Unary::Not, a), scalar))
            }
            _ => None,
        })
    }
}
