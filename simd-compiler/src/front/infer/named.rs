//! The types of calls that stand for an operator or for `as`.

use super::Inference;
use crate::front::library::OperatorMethod;
use crate::front::named::NamedCall;
use crate::front::tree::MethodCall;
use crate::front::{Scalar, TypeId};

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
            _ => self.types.unify(result, operands[0]),
        }
    }
}
