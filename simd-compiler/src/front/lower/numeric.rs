//! The functions of `num-traits`.

use quote::{format_ident, quote};

use super::call::Argument;
use super::{Flow, Guess, Lowering, Val};
use crate::front::draft::{HostType, Step};
use crate::front::guess::Callee;
use crate::front::library::numeric::{self, Cast};
use crate::front::named::last_name;
use crate::front::tree::{Expr, MethodCall, Operator};
use crate::front::{Scalar, Type, TypeId, unknown};

impl<'t, 'a> Lowering<'t, 'a> {
    /// Whether only that crate can give the receiver this method.
    pub(super) fn is_numeric(&self, call: &MethodCall) -> bool {
        let name = call.name.as_str();
        let is_only_theirs = match self.function.types[call.receiver.ty] {
            Type::Scalar(_) | Type::Candidate(_) if numeric::ON_ANY_NUMBER.contains(&name) => true,
            // An integer has these from `Ord`.
            Type::Candidate(index) if self.candidates.all[index].is_parameter => {
                !matches!(name, "min" | "max" | "clamp")
                    || self.scalar(call.receiver.ty).is_some_and(Scalar::is_float)
            }
            _ => false,
        };
        (is_only_theirs && !numeric::traits_with(name).is_empty())
            || numeric::unwrapped_cast(call).is_some()
    }

    pub(super) fn numeric_method(
        &mut self,
        call: &'t MethodCall<'a>,
        at: &'t Expr<'a>,
    ) -> Flow<Option<Val>> {
        if let Some((value, callee, cast)) = numeric::unwrapped_cast(call) {
            let (lane, (number, from)) = (self.scalar_of(at)?, self.operand(value)?);
            let [given, taken] =
                [(at.ty, lane), (value.ty, from)].map(|it| (self.spelled(it.0, it.1), it.1));
            let other = (cast == Cast::FromAny).then(|| taken.0.clone());
            let (owner, own) = if let Cast::To(_) = cast { taken } else { given };
            self.guess(Guess::Numeric {
                callee,
                traits: vec![cast.owner()],
                owner,
                lane: own,
                other,
            });
            let cast = self.lanes(from, |lanes| lanes.checked_cast(number, lane));
            return Ok(cast.map(|cast| Val::Lane(cast, lane)));
        }
        let operands = Vec::from_iter([&call.receiver].into_iter().chain(&call.arguments));
        let arguments = operands.iter().map(|&operand| Ok((self.value(operand)?, operand)));
        let arguments = arguments.collect::<Flow<_>>()?;
        self.numeric(Callee::Method(call.syntax), &[call.receiver.ty], at.ty, arguments, at)
    }

    pub(super) fn numeric(
        &mut self,
        callee: Callee<'a>,
        parameters: &[TypeId],
        result: TypeId,
        arguments: Vec<Argument<'t, 'a>>,
        at: &'t Expr<'a>,
    ) -> Flow<Option<Val>> {
        let lanes = arguments.into_iter().map(|(value, at)| self.lane(value, at));
        let lanes = lanes.collect::<Flow<Vec<_>>>()?;
        let (name, written) = match callee {
            // It stands for whichever trait the helper's bounds name.
            Callee::Path(path) if !self.is_own() => (last_name(path), None),
            Callee::Path(path) => (last_name(path), numeric::trait_in(path)),
            Callee::Method(call) => (call.method.to_string(), None),
        };
        let scalar = |ty| self.scalar(ty).ok_or_else(|| unknown::explain(self.function, at, ty));
        let own = *parameters.first().unwrap_or(&result);
        let (lane, to) = (scalar(own)?, (name == "as_").then(|| scalar(result)).transpose()?);
        let mut traits = written.map_or_else(|| numeric::traits_with(&name), |it| vec![it]);
        traits.retain(|name| numeric::is_implemented(name, lane));
        if lane.is_integer()
            && written.is_none()
            && matches!(name.as_str(), "min" | "max" | "clamp")
        {
            traits.push("Ord");
        }
        let Some(&first) = traits.first() else { return Ok(None) };
        let (owner, other) = (self.spelled(own, lane), to.map(|to| self.spelled(result, to)));
        self.guess(Guess::Numeric { callee, traits, owner, lane, other });
        let mut number = |value: u8| {
            let value = self.lanes(lane, |it| {
                if lane.is_float() { it.float(value.into()) } else { it.int(value.into()) }
            });
            (value, lane)
        };
        Ok(match (name.as_str(), lanes.as_slice(), to) {
            (_, &[(value, _)], Some(to)) => {
                self.lanes(lane, |it| it.cast(value, to)).map(|it| Val::Lane(it, to))
            }
            ("zero" | "one", [], _) => Some(Val::Lane(number((name == "one").into()).0, lane)),
            ("is_zero" | "is_one", &[value], _) => {
                let expected = number((name == "is_one").into());
                Some(self.operate(Operator::Eq, value, expected, at)?)
            }
            (_, [], _) => {
                let (ty, owner, name) =
                    (lane.path(), format_ident!("{first}"), format_ident!("{name}"));
                let code = quote!((<#ty as __simd::numeric::#owner>::#name()));
                let constant =
                    self.host(Step::Outside(code.to_string()), HostType::Known(lane), code, at);
                Some(self.read(&constant, at)?)
            }
            _ => self.lane_method(&name, &lanes, at),
        })
    }
}
