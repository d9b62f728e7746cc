//! The fields and the operators of structs.

use super::Inference;
use super::members::{Found, Query};
use crate::front::items::{Derived, Field, Meaning, Obstacle, Trait, is_library};
use crate::front::limits::MAX_RECORD_DEPTH;
use crate::front::tree::{Expr, Operator};
use crate::front::{Scalar, Type, TypeId};

impl<'a> Inference<'_, 'a> {
    /// Those of a struct or a tuple.
    pub(super) fn fields(&mut self, ty: TypeId) -> Option<Vec<Field>> {
        if self.types.record(ty).is_some_and(|it| it.fields.is_none()) {
            self.resolver(|it| it.read_fields(ty));
        }
        self.types.fields(ty)
    }

    pub(super) fn field_type(&mut self, ty: TypeId, member: &syn::Member) -> Option<TypeId> {
        Some(self.fields(ty)?.get(self.types.position(ty, member)?)?.ty)
    }

    /// Reads the fields of all the records that a value holds or a sequence has, for their layout.
    pub(super) fn complete(&mut self, ty: TypeId, depth: usize) {
        if depth == MAX_RECORD_DEPTH || !self.completed.insert(self.types.root(ty)) {
            return;
        }
        match self.types[ty] {
            Type::Sequence(part, _)
            | Type::Elements(part)
            | Type::Iterator(part)
            | Type::Optional(part) => self.complete(part, depth + 1),
            Type::Record(_) | Type::Tuple(_) => {
                let fields = self.fields(ty).unwrap_or_default();
                let is_held = |it: &Field| {
                    it.is_inline
                        && !matches!(&self.types[it.ty], Type::Sequence(_, length) if !length.is_constant())
                };
                for field in Vec::from_iter(fields.into_iter().filter(is_held)) {
                    self.complete(field.ty, depth + 1);
                }
            }
            _ => {}
        }
    }

    pub(super) fn derives(&mut self, ty: TypeId, name: &str) -> bool {
        self.completed.clear();
        self.complete(ty, 0);
        self.types.derives(ty, name)
    }

    /// An operator whose operands are visited. Says whether one of them is a record.
    pub(super) fn overloaded(
        &mut self,
        expr: &Expr<'a>,
        (of, method): (&str, &str),
        operands: &[TypeId],
        result: TypeId,
    ) -> bool {
        if !operands.iter().any(|&it| self.is_record(it)) {
            return false;
        }
        if self.is_settled(expr) {
            return true;
        }
        let of = Some(Trait::Standard(of.to_owned()));
        let found = self.members(&Query {
            name: method,
            owner: operands[0],
            of,
            arguments: operands,
            is_method: false,
        });
        self.call_one_of(expr, found, operands, result)
    }

    pub(super) fn binary_operator(
        &mut self,
        expr: &Expr<'a>,
        operator: Operator,
        operands: [TypeId; 2],
    ) -> bool {
        if !operator.is_comparison() {
            let name = format!("{operator:?}");
            return self.overloaded(expr, (&name, &name.to_lowercase()), &operands, expr.ty);
        }
        if !operands.iter().any(|&it| self.is_record(it)) {
            return false;
        }
        self.is(expr.ty, Scalar::BOOL);
        let of = if matches!(operator, Operator::Eq | Operator::Ne) {
            "PartialEq"
        } else {
            "PartialOrd"
        };
        let is_alike = self.types.fits(&[(operands[0], operands[1])]).is_some();
        if is_alike && operands.iter().any(|&it| self.is_record(it) && self.derives(it, of)) {
            self.types.unify(operands[0], operands[1]);
            return self.mean(expr, Meaning::Derived(Derived::Comparison));
        }
        // An `impl` that writes `ne` is left alone.
        let has_ne = self.function.reader.is_some_and(|it| !it.source().named("ne").is_empty());
        let method = if operator == Operator::Ne && !has_ne {
            "eq".into()
        } else {
            format!("{operator:?}").to_lowercase()
        };
        self.function
            .negated
            .extend((operator == Operator::Ne && !has_ne).then_some(expr.extent.start));
        self.overloaded(expr, (of, &method), &operands, expr.ty)
    }

    pub(super) fn assigning_operator(
        &mut self,
        expr: &Expr<'a>,
        operator: Operator,
        operands: [TypeId; 2],
    ) -> bool {
        let (name, unit) = (format!("{operator:?}"), self.types.fresh());
        self.overloaded(
            expr,
            (&format!("{name}Assign"), &format!("{}_assign", name.to_lowercase())),
            &operands,
            unit,
        )
    }

    /// `base[index]`, where the base is a record.
    pub(super) fn indexing(&mut self, expr: &Expr<'a>, base: &Expr<'a>, index: TypeId) {
        let methods = [("Index", "index"), ("IndexMut", "index_mut")];
        if !self.place_by_method(expr, methods, &[base.ty, index])
            && !self.function.reader.is_some_and(|it| it.source().macros_mention("Index"))
        {
            self.ask_for_deref(base, None);
        }
    }

    /// `sum` of records, if the type's `Sum` is a fold with `+`.
    pub(super) fn sum(&mut self, expr: &Expr<'a>) {
        let Some(source) =
            self.function.reader.map(|it| it.source()).filter(|_| !self.is_settled(expr))
        else {
            return;
        };
        let (ty, items) = (expr.ty, self.types.fresh());
        let of = Some(Trait::Standard("Sum".to_owned()));
        let sums = self.members(&Query {
            name: "sum",
            owner: ty,
            of,
            arguments: &[items],
            is_method: false,
        });
        let start_of = |id| crate::front::items::start_of_sum(source.body(id)?);
        let sums = sums.unwrap_or_default();
        let is_fold = !sums.is_empty()
            && sums
                .iter()
                .all(|it| start_of(it.id).is_some() && start_of(it.id) == start_of(sums[0].id));
        let is_of_values =
            |it: &Found| source[it.id].owner.is_some_and(|it| !source.header(it).contains('&'));
        let (takes_values, takes_only_values) =
            (sums.iter().any(is_of_values), sums.iter().all(is_of_values));
        let is_default = |start: syn::Expr| {
            ["Self::default()", "Default::default()"]
                .contains(&crate::front::spelling(&start).as_str())
        };
        let is_zero =
            |it: &Found| is_library(source, it.id) || start_of(it.id).is_some_and(is_default);
        if sums.first().is_some_and(is_zero)
            && self.derives(ty, "Default")
            && source
                .named("default")
                .iter()
                .all(|&it| source[it].owner.is_none_or(|it| source.header(it).contains(" for ")))
        {
            self.function.sums_from_zero.insert(expr.extent.start);
        }
        let of = Some(Trait::Standard("Add".to_owned()));
        let found = self.members(&Query {
            name: "add",
            owner: ty,
            of,
            arguments: &[ty, ty],
            is_method: false,
        });
        match self.typed_callees(found, &[ty, ty], ty) {
            Ok(callees)
                if is_fold
                    && (callees.len() == 1 || takes_only_values)
                    && self.derives(ty, "Copy") =>
            {
                self.mean(expr, Meaning::Sum(callees, ty, takes_values))
            }
            _ => self.stumble(expr, Obstacle::Unwritten, &[]),
        };
    }
}
