//! The types of calls that stand for an operator or for `as`.

use super::Inference;
use crate::front::guess::Conversion;
use crate::front::library::OperatorMethod;
use crate::front::named::NamedCall;
use crate::front::tree::MethodCall;
use crate::front::{Scalar, Type, TypeId};

impl Inference<'_, '_> {
    /// Says whether the path is such a function.
    pub(super) fn named_function(
        &mut self,
        path: &syn::ExprPath,
        arguments: &[TypeId],
        result: TypeId,
    ) -> bool {
        if let Some(NamedCall::Numeric) = self.function.named_call(path) {
            return self.numeric_function(path, arguments, result);
        }
        match (self.function.named_call(path), arguments) {
            (Some(NamedCall::Default), _) => self.escape([result]),
            (Some(NamedCall::Assume), &[holds]) => self.is(holds, Scalar::BOOL),
            (Some(NamedCall::Select), &[test, then, otherwise]) => {
                self.is(test, Scalar::BOOL);
                [then, otherwise].into_iter().for_each(|arm| self.types.unify(arm, result));
            }
            (Some(NamedCall::Convert(Conversion::Clone)), &[value]) => {
                self.types.unify(value, result)
            }
            (Some(NamedCall::Convert(how)), &[value]) => {
                let written = written_target(path, how).map(Type::Scalar);
                written.into_iter().for_each(|ty| self.types.require(result, ty));
                self.escape([value, result]);
            }
            _ => return self.operator_or_cast(path, arguments, result),
        }
        true
    }

    fn operator_or_cast(
        &mut self,
        path: &syn::ExprPath,
        arguments: &[TypeId],
        result: TypeId,
    ) -> bool {
        let (Some(named), Some(&first)) = (self.function.named_call(path), arguments.first())
        else {
            return false;
        };
        if let Some(owner) = self.function.owner_type(path) {
            // `T::cast_from(x)` gives a `T`, and `T::widen(x)` takes one.
            let gives = matches!(named, NamedCall::Cast)
                && crate::front::named::last_name(path).contains("from");
            self.types.require(if gives { result } else { first }, owner);
        }
        self.named_operands(named, arguments, result);
        true
    }

    /// Says whether it is such a method.
    pub(super) fn named_method(&mut self, call: &MethodCall, result: TypeId) -> bool {
        let Some(named) = self.function.named_method(call, self.types) else { return false };
        call.type_argument.into_iter().for_each(|written| self.types.unify(result, written));
        let operands = [&call.receiver].into_iter().chain(&call.arguments).map(|it| it.ty);
        self.named_operands(named, &Vec::from_iter(operands), result);
        true
    }

    fn named_operands(&mut self, named: NamedCall, operands: &[TypeId], result: TypeId) {
        use OperatorMethod::{Assign, Binary};
        let NamedCall::Operator(method) = named else {
            return self.escape(operands.iter().copied().chain([result]));
        };
        if let (Binary(operator) | Assign(operator), &[left, right]) = (method, operands)
            && !operator.is_shift()
        {
            self.types.unify(left, right);
        }
        match method {
            Binary(operator) if operator.is_comparison() => self.is(result, Scalar::BOOL),
            Assign(_) => {}
            OperatorMethod::Compare { is_partial } => {
                let order = self.types.add(Type::Ordering);
                self.types.require(
                    result,
                    if is_partial { Type::Optional(order) } else { Type::Ordering },
                );
                operands.iter().for_each(|&other| self.types.unify(other, operands[0]));
            }
            _ => self.types.unify(result, operands[0]),
        }
    }
}

/// The `f32` of `Into::<f32>::into` or `transmute::<u32, f32>`.
fn written_target(path: &syn::ExprPath, how: Conversion) -> Option<Scalar> {
    let segment = path.path.segments.iter().rev().nth((how == Conversion::Into).into())?;
    let syn::PathArguments::AngleBracketed(list) = &segment.arguments else { return None };
    Scalar::named(&crate::front::spelling(list.args.last()?))
}
