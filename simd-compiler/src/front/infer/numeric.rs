//! The types of the functions of `num-traits`.

use super::Inference;
use crate::front::TypeId;
use crate::front::library::numeric::{self, Cast};
use crate::front::named::last_name;
use crate::front::tree::MethodCall;

impl<'a> Inference<'_, 'a> {
    pub(super) fn numeric_function(
        &mut self,
        path: &syn::ExprPath,
        arguments: &[TypeId],
        result: TypeId,
    ) -> bool {
        if let Some(owner) = self.function.owner_type(path) {
            self.types.require(*arguments.first().unwrap_or(&result), owner);
        }
        if let Some(&owner) = self.function.numeric_owners.get(&std::ptr::from_ref(path)) {
            self.types.unify(*arguments.first().unwrap_or(&result), owner);
        }
        arguments
            .split_first()
            .is_none_or(|(&first, rest)| self.scalar_method(&last_name(path), first, rest, result))
    }

    /// `T::from(x).unwrap()` takes any number, so a literal has its default type.
    pub(super) fn numeric_cast(&mut self, call: &MethodCall<'a>, result: TypeId) {
        let Some((value, _, cast)) = numeric::unwrapped_cast(call) else { return };
        self.visit(value);
        match cast {
            Cast::FromAny => {}
            Cast::From(from) => self.is(value.ty, from),
            Cast::To(to) => return self.is(result, to),
        }
        self.types.unify(result, call.receiver.ty);
    }
}
