//! The types of what is done with raw pointers.

use super::Inference;
use crate::front::library::plain_pointer_method;
use crate::front::tree::MethodCall;
use crate::front::{Length, Scalar, Type, TypeId};

impl Inference<'_, '_> {
    /// Says whether the method makes a pointer, or is one of a pointer's.
    pub(super) fn pointer_method(&mut self, call: &MethodCall, result: TypeId) -> bool {
        let receiver = call.receiver.ty;
        let target = match (call.name.as_str(), &self.types[receiver]) {
            ("as_ptr" | "as_mut_ptr", &Type::Sequence(element, _)) => element,
            ("cast", Type::Pointer(_)) => call.type_argument.unwrap_or_else(|| self.types.fresh()),
            (name, _) => {
                let arguments = Vec::from_iter(call.arguments.iter().map(|argument| argument.ty));
                return self.pointer_operation(name, receiver, &arguments, result);
            }
        };
        self.types.require(result, Type::Pointer(target));
        true
    }

    /// `align_to`, with the type of the middle part written out.
    pub(super) fn aligned_parts(&mut self, call: &MethodCall, result: TypeId) -> bool {
        let ("align_to" | "align_to_mut", Some(wide), &Type::Sequence(element, _)) =
            (call.name.as_str(), call.type_argument, &self.types[call.receiver.ty])
        else {
            return false;
        };
        let parts =
            [element, wide, element].map(|it| self.types.add(Type::Sequence(it, Length::Dynamic)));
        self.types.require(result, Type::Tuple(parts.into()));
        true
    }

    pub(super) fn pointer_operation(
        &mut self,
        name: &str,
        pointer: TypeId,
        arguments: &[TypeId],
        result: TypeId,
    ) -> bool {
        let Type::Pointer(target) = self.types[pointer] else { return false };
        match (plain_pointer_method(name), arguments) {
            (name @ ("add" | "sub" | "offset"), &[count]) => {
                self.is(count, if name == "offset" { Scalar::Isize } else { Scalar::Usize });
                self.types.unify(result, pointer);
            }
            ("cast_mut" | "cast_const", []) => self.types.unify(result, pointer),
            ("read", []) => self.types.unify(result, target),
            ("write", &[value]) => self.types.unify(value, target),
            _ => return false,
        }
        true
    }
}
