//! What the bounds of a generic type say of its methods' results, where no `impl` is known.

use super::Inference;
use crate::front::items::Bound;
use crate::front::tree::MethodCall;
use crate::front::{Length, Scalar, Type, TypeId};

/// A call of a method, whose result may need a bound.
pub struct Call<'a> {
    pub name: &'a syn::Ident,
    pub receiver: TypeId,
    pub result: TypeId,
}

impl Inference<'_, '_> {
    /// Types the results that nothing else has. Says whether there were any.
    pub(super) fn apply_bounds(&mut self) -> bool {
        let calls = std::mem::take(&mut self.method_calls);
        calls.into_iter().filter_map(|call| self.apply_bound(call)).count() > 0
    }

    /// Whether the method is of one of the crate's traits, which is a bound of the receiver.
    pub(super) fn has_in_bound(&self, call: &MethodCall) -> bool {
        let subject = self.function.generic_name(self.types, call.receiver.ty);
        let (Some(subject), Some(reader), Some(generics)) =
            (subject, self.function.reader, self.function.generics)
        else {
            return false;
        };
        let has_it = |it: Bound| reader.source().member(it.item?, &call.name);
        reader.source().has_trait_member(&call.name)
            && reader.bounds_on(subject, generics).into_iter().find_map(has_it).is_some()
    }

    /// The receiver must have one bound with the method, and no more.
    fn apply_bound(&mut self, Call { name, receiver, result }: Call) -> Option<()> {
        let (reader, generics) = (self.function.reader?, self.function.generics?);
        let subject = self.function.generic_name(self.types, receiver)?.to_owned();
        let is_open = match &self.types[result] {
            Type::Unknown(hints) => hints.name.is_none(),
            ty => matches!(ty, Type::Sequence(_, Length::Assumed)),
        };
        let name = is_open.then(|| name.to_string())?;
        let (source, mut bounds) = (reader.source(), reader.bounds_on(&subject, generics));
        bounds.retain(|it| match (it.item, name.as_str()) {
            (Some(id), name) => source.member(id, name).is_some(),
            (None, "as_") => it.name == "AsPrimitive",
            (None, "into") => it.name == "Into",
            _ => false,
        });
        bounds.dedup_by(|a, b| a.name == b.name && a.argument == b.argument);
        let [Bound { item, argument, .. }] = &bounds[..] else { return None };
        let argument = argument.as_deref().and_then(|name| self.number_named(name));
        let Some(id) = *item else { return argument.map(|it| self.types.unify(result, it)) };
        let owner = self.resolver(|it| it.owner(id))?;
        self.types.unify(owner.self_type, receiver);
        if let (Some(argument), [(_, own), _]) = (argument, &owner.origin.bindings[..]) {
            self.types.unify(*own, argument);
        }
        let method = source.member(id, &name)?;
        let signature = self.resolver(|it| it.signature(method, Some(&owner)))?;
        self.types.escape(signature.result);
        self.types.unify(result, signature.result);
        self.types.key(result).map(drop)
    }

    fn number_named(&mut self, name: &str) -> Option<TypeId> {
        let candidate = self.function.options.candidates.iter().position(|it| it == name);
        let ty = candidate.map(Type::Candidate).or(Scalar::named(name).map(Type::Scalar))?;
        Some(self.types.add(ty))
    }
}
